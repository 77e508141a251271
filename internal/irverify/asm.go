package irverify

import (
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
)

// asm checks that the constraints of inline assembly match its arguments and its
// result. What the letters mean is left to the target.
func (v *Verifier) asm(in *ir.Inst) *ir.Error {
	f := v.f
	args, list := f.Args(in), f.Asms[in.Imm].Constraints
	latest, results, consumed, labels := ir.Output, 0, 0, 0
	v.tieable = v.tieable[:0]
	for text := range strings.SplitSeq(list, ",") {
		if list == "" {
			break
		}
		c := ir.SplitConstraint(text)
		switch {
		case c.Codes == "" || strings.ContainsAny(c.Codes[:1], "=~*!"): // a mark that is out of its place
			return fault(in.Pos, "%q is not a valid constraint in a call", text)
		case c.Kind < latest:
			return fault(in.Pos, "constraints must be outputs, then inputs, then labels, then clobbers")
		case c.Kind == ir.Input && !v.tie(c.Codes):
			return fault(in.Pos, "constraint %q must name an output in a register that no other input is tied to", text)
		case c.IsIndirect && consumed < len(args) && f.Def(args[consumed]).Type != ir.Ptr:
			return fault(in.Pos, "constraint %q needs a pointer", text)
		}
		if latest = c.Kind; c.Kind == ir.Output {
			v.tieable = append(v.tieable, !c.IsIndirect || strings.Trim(c.Codes, "moV<>") != "")
		}
		switch {
		case c.Kind == ir.Input || c.IsIndirect:
			consumed++
		case c.Kind == ir.Output:
			results++
		case c.Kind == ir.Label:
			labels++
		}
	}
	if consumed != len(args) {
		return fault(in.Pos, "the constraints take %d arguments, not %d", consumed, len(args))
	}
	wanted := 0
	if span := f.Blocks[in.Block].Insts; f.Terminator(in.Block).Op == ir.CallBr && in == &f.Insts[span.Start+span.Len-2] {
		wanted = len(f.Successors(in.Block)) - 1
	}
	if labels != wanted {
		return fault(in.Pos, "the constraints take %d labels, not %d", labels, wanted)
	}
	if !v.holdsOutputs(in.Type, results) {
		return fault(in.Pos, "asm with %d outputs cannot return %s", results, f.Types.String(in.Type))
	}
	return nil
}

// tie takes the output that an input names by number, if it does, and reports whether that one was free.
func (v *Verifier) tie(codes string) bool {
	if strings.Trim(codes, "0123456789") != "" {
		return true
	}
	n, err := strconv.Atoi(codes)
	if err != nil || n >= len(v.tieable) || !v.tieable[n] {
		return false
	}
	v.tieable[n] = false
	return true
}

func (v *Verifier) holdsOutputs(t ir.Type, outputs int) bool {
	if t.Kind() == ir.KindStruct {
		return outputs > 1 && v.f.Types.Len(t) == outputs
	}
	return outputs <= 1 && (t == ir.Void) == (outputs == 0)
}
