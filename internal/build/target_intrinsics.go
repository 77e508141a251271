package build

import (
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
)

// targetIntrinsic builds a call by the target's rules for its name, which may lack the types at its end.
func (b *Builder) targetIntrinsic(in *ir.Inst) []dag.SDValue {
	full := b.f.TargetIntrinsic(in)
	name := full
	for !b.selector.HasIntrinsic(name) {
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 || !isTypeName(name[dot+1:]) {
			b.refuse("the intrinsic @%s is not supported on this target", full)
		}
		name = name[:dot]
	}
	var args []dag.SDValue
	for _, arg := range b.f.Args(in) {
		args = append(args, b.toUnits(b.f.Def(arg).Type, b.lanes(arg))...)
	}
	if in.Align != 0 { // it stands for the size of an elementtype
		args = append(args, b.g.Const(dag.I32, 1<<(in.Align-1)))
	}
	units, first := b.unitsOf(in.Type), dag.State
	if len(units) > 0 {
		first = units[0].typ
	}
	v := b.selector.Intrinsic(name, first, args)
	results := b.g.AppendList(nil, v)
	fits := v != 0 && (len(results) == len(units) || in.Type == ir.Void)
	for i := 0; fits && i < len(units); i++ {
		t := b.g.TypeOf(results[i])
		fits = t == units[i].typ || t.IsVector() && units[i].typ.IsVector() && t.Bits() == units[i].typ.Bits()
	}
	if !fits {
		b.refuse("the intrinsic @%s is not supported with these arguments and processor features", full)
	}
	start := len(b.pieces)
	for _, leaf := range b.leavesOf(in.Type) {
		results = b.fromUnits(leaf.Type, results)
	}
	return b.pieces[start:]
}

// isTypeName reports whether part of an intrinsic's name spells a type, as v4i32 and p0 do.
func isTypeName(part string) bool {
	part = strings.TrimPrefix(part, "b")
	return len(part) > 1 && strings.IndexByte("vifp", part[0]) >= 0 && part[1]-'0' < 10
}
