package dagtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/dag"
)

// Refines returns an error unless o is an outcome that the graph that gave before allows: poison
// may have become anything. Garbage must not have reached what can be seen of before.
func (o *Outcome) Refines(before *Outcome) error {
	differs := func(got, want Value) bool { return want != nil && (got == nil || got.Cmp(want) != 0) }
	switch {
	case before.Undefined:
		return nil
	case before.Fault != nil:
		return fmt.Errorf("before: %w", before.Fault)
	case o.Fault != nil:
		return o.Fault
	case o.Undefined:
		return fmt.Errorf("an address or a condition is poison")
	case differs(o.Branch, before.Branch):
		return fmt.Errorf("the branch is %v, not %v", o.Branch, before.Branch)
	case !slices.Equal(o.Volatile, before.Volatile):
		return fmt.Errorf("the volatile accesses are %v, not %v", o.Volatile, before.Volatile)
	case len(o.Memory) != len(before.Memory):
		return fmt.Errorf("%d bytes are stored, not %d", len(o.Memory), len(before.Memory))
	}
	for i, want := range before.Roots {
		if differs(o.Roots[i], want) {
			return fmt.Errorf("root %d is %#x, not %#x", i, o.Roots[i], want)
		}
	}
	for _, address := range slices.Sorted(maps.Keys(before.Memory)) {
		if got, stored := o.Memory[address]; !stored || differs(got, before.Memory[address]) {
			return fmt.Errorf("the byte at %#x is %#x, not %#x", address, got, before.Memory[address])
		}
	}
	return nil
}

// Listing returns the nodes in use of a counted graph, one to a line, and then its roots.
func Listing(g *dag.Graph) string {
	var b strings.Builder
	for v := dag.EntryState + 1; int(v) < len(g.Nodes); v++ {
		n := g.At(v)
		if n.Uses == 0 {
			continue
		}
		fmt.Fprintf(&b, "t%d = %v.%v", v, n.Op, n.Type)
		for _, operand := range n.Args {
			if operand != 0 {
				fmt.Fprintf(&b, " t%d", operand)
			}
		}
		if n.Op == dag.WideConst {
			fmt.Fprintf(&b, " %#x", g.Words(v))
		} else if n.Imm != 0 || n.Op == dag.Const {
			fmt.Fprintf(&b, " %#x", n.Imm)
		}
		for i, name := range dag.PromiseNames {
			if n.Promises>>i&1 != 0 {
				b.WriteString(" " + name)
			}
		}
		if n.Chain != 0 {
			fmt.Fprintf(&b, " after t%d", n.Chain)
		}
		b.WriteString("\n")
	}
	fmt.Fprintln(&b, "roots", g.Roots)
	return b.String()
}
