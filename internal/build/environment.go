package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
)

// environmentFunctions has the function of the C library for each intrinsic that no rule builds.
var environmentFunctions = map[ir.Intrinsic]string{
	ir.GetFPEnv: "fegetenv", ir.SetFPEnv: "fesetenv", ir.ResetFPEnv: "fesetenv",
	ir.GetFPMode: "fegetmode", ir.SetFPMode: "fesetmode", ir.ResetFPMode: "fesetmode",
}

const (
	maxEnvironment     = 32 // the size of the largest fenv_t, that of x86-64
	defaultEnvironment = -1 // FE_DFL_ENV and FE_DFL_MODE, in glibc and musl
)

// getRounding returns an ir.Rounding. Soft floats always round to nearest.
func (b *Builder) getRounding() dag.SDValue {
	if mode := b.byFloatRule(ir.GetRounding.String(), dag.I32, b.scratch()); mode != 0 {
		return mode
	}
	return b.g.Const(dag.I32, int64(ir.ToNearest))
}

// environment builds the intrinsics that read or change the rounding mode and the exception flags.
func (b *Builder) environment(in *ir.Inst, id ir.Intrinsic) []dag.SDValue {
	g, name, args := b.g, id.String(), b.f.Args(in)
	switch id {
	case ir.GetRounding:
		return b.one(b.getRounding())
	case ir.SetRounding:
		b.byFloatRule(name, dag.State, b.scalar(args[0]), b.scratch())
		if b.Floats.X87 {
			b.byRule(x87SetRounding, dag.State, b.scalar(args[0]), b.scratch())
		}
	case ir.GetFPEnv, ir.GetFPMode:
		t := b.scalarType(in.Type)
		if v := b.byFloatRule(name, dag.I32); v != 0 {
			return b.one(g.Unary(dag.ZExt, t, v))
		}
		room := b.environmentRoom(t)
		b.callExtern(environmentFunctions[id], 0, room)
		return b.one(b.load(t, room, 0, int64(b.StackAlign), false))
	case ir.SetFPEnv, ir.SetFPMode:
		if v := b.scalar(args[0]); b.byFloatRule(name, dag.State, g.Unary(dag.ZExt, dag.I32, v)) == 0 {
			room := b.environmentRoom(g.TypeOf(v))
			b.store(v, room, 0, int64(b.StackAlign))
			b.callExtern(environmentFunctions[id], 0, room)
		}
	case ir.ResetFPEnv, ir.ResetFPMode: // a register of zeros is the default
		if b.byFloatRule((id-ir.ResetFPEnv+ir.SetFPEnv).String(), dag.State, g.Const(dag.I32, 0)) == 0 {
			b.callExtern(environmentFunctions[id], 0, g.Const(b.Word, defaultEnvironment))
		}
	}
	return nil
}

func (b *Builder) environmentRoom(t dag.Type) dag.SDValue {
	return b.alignedRoom(max(maxEnvironment, int64(t+7)/8), b.StackAlign)
}
