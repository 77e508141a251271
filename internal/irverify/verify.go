// Package irverify checks the rules of the IR that do not depend on how it was written.
//
// A reader vouches for the shape of a function: indices in range, the right number
// of operands, and one terminator at the end of each block. Blocks that the entry
// cannot reach are checked for types but, as in LLVM, not for the order of
// definitions and uses, so later stages must leave them out.
package irverify

import (
	"fmt"

	"github.com/llc-go/llc-go/internal/cfg"
	"github.com/llc-go/llc-go/internal/ir"
)

// Verifier checks functions, one at a time. The zero value is ready to use.
type Verifier struct {
	f     *ir.Func
	graph cfg.Graph
	edges []edgeTally // for each block
	cases []ir.Value

	tieable []bool // for each output of inline assembly, whether an input may still be tied to it
}

// Check returns the first fault in f as an *ir.Error, or nil.
func (v *Verifier) Check(f *ir.Func) error {
	v.f = f
	if err := v.check(); err != nil {
		return err
	}
	return nil
}

// Flow returns the control-flow graph of the function last checked, with its dominators.
func (v *Verifier) Flow() *cfg.Graph { return &v.graph }

func fault(pos ir.Pos, format string, args ...any) *ir.Error {
	return &ir.Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

func (v *Verifier) check() *ir.Error {
	f := v.f
	if err := v.signature(); err != nil {
		return err
	}
	if err := v.buildGraph(); err != nil {
		return err
	}
	for b, block := range f.Blocks {
		reachable, phis := v.graph.Reachable(int32(b)), b != 0
		for i := block.Insts.Start; i < block.Insts.Start+block.Insts.Len; i++ {
			in := &f.Insts[i]
			err := v.types(in, i)
			switch {
			case err != nil:
			case in.Op != ir.Phi:
				if phis = false; reachable {
					err = v.uses(in, ir.Value(block.Insts.Start), ir.Value(i))
				}
			case phis:
				err = v.phi(in)
			default:
				err = fault(in.Pos, "a phi must be at the start of a block other than the entry")
			}
			if err != nil {
				return err
			}
		}
	}
	for i := range f.Consts {
		if c := &f.Consts[i]; c.Op != ir.ConstInt && c.Op != ir.GlobalAddr {
			if err := v.types(c, 0); err != nil {
				return err
			}
		}
	}
	return nil
}
