package mirtest

import "github.com/llc-go/llc-go/internal/mir"

// Copy makes to a copy of f, in its own storage for all that passes write, and returns it.
func Copy(to, f *mir.Func) *mir.Func {
	c := *f
	c.Insts, c.Operands = append(to.Insts[:0], f.Insts...), append(to.Operands[:0], f.Operands...)
	c.Blocks, c.Order = append(to.Blocks[:0], f.Blocks...), append(to.Order[:0], f.Order...)
	c.Edges, c.Cases = append(to.Edges[:0], f.Edges...), append(to.Cases[:0], f.Cases...)
	c.Regs, c.Classes = append(to.Regs[:0], f.Regs...), append(to.Classes[:0], f.Classes...)
	c.Frame.Slots = append(to.Frame.Slots[:0], f.Frame.Slots...)
	*to = c
	return to
}

// CountInsts returns how many instructions the blocks of the functions hold.
func CountInsts(funcs ...*mir.Func) (n int) {
	for _, f := range funcs {
		for _, b := range f.Order {
			for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
				n++
			}
		}
	}
	return n
}

// Corpus returns the first n functions that Generate gives, all for one target.
func Corpus(t *mir.Target, n uint64) (funcs []*mir.Func) {
	for seed := range n {
		f := Generate(seed)
		f.Target, funcs = t, append(funcs, f)
	}
	return funcs
}
