package irread

import (
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// constrainedOps are the instructions that have a constrained intrinsic.
var constrainedOps = []ir.Op{ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FRem, ir.FPTrunc, ir.FPExt, ir.FPToUI, ir.FPToSI, ir.UIToFP, ir.SIToFP, ir.FCmp}

const constrainedFunctions = `fma fmuladd sqrt pow powi ldexp sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 log log10 Log2
	rint nearbyint lrint llrint maxnum minnum maximum minimum ceil floor round roundeven lround llround trunc`

// constrainedIntrinsic returns the intrinsic whose name, without types, is llvm.experimental.constrained. and then name; or nil.
func constrainedIntrinsic(name string) *Intrinsic {
	for _, op := range constrainedOps {
		if name == op.String() {
			return &Intrinsic{args: constrainedArgs, op: op}
		}
	}
	switch {
	case name == "fcmps":
		return &Intrinsic{args: signallingArgs, op: ir.FCmp}
	case slices.Contains(strings.Fields(constrainedFunctions), name):
		return &Intrinsic{id: intrinsicsByName[IntrinsicPrefix+name].id, args: constrainedArgs}
	}
	return nil
}

// roundingNames are in the order of ir.Rounding.
var roundingNames = []string{"round.towardzero", "round.tonearest", "round.upward", "round.downward", "round.tonearestaway"}

// assumptionNames only say what an optimiser may assume. The code does the same for all of them.
var assumptionNames = []string{"round.dynamic", "fpexcept.ignore", "fpexcept.maytrap", "fpexcept.strict"}

// FloatOption applies the metadata string that is an argument of a constrained intrinsic, or of llvm.fptrunc.round.
func (b *Builder) FloatOption(in *ir.Inst, known *Intrinsic, text string, pos int) {
	switch mode := slices.Index(roundingNames, text); {
	case known.args == roundingArgs && mode >= 0:
		b.Operands = append(b.Operands, b.IntConstant(ir.I32, uint64(mode), pos))
		return
	case known.args != roundingArgs && (mode >= 0 || slices.Contains(assumptionNames, text)):
		return
	}
	for c := cond.Float(1); known.op == ir.FCmp && c.Invert() != 0; c++ {
		if c.String() == text {
			in.Imm = int64(c)
			return
		}
	}
	FailAt(pos, "%.200q is not a valid argument of this intrinsic", text)
}

// constrain makes a constrained intrinsic the operation that it stands for. The verifier checks its types.
func (b *Builder) constrain(in *ir.Inst, known *Intrinsic, argTypes []ir.Type) {
	if in.Flags |= ir.Strict; known.args == signallingArgs {
		in.Flags |= ir.Signalling
	}
	if known.op == ir.Invalid {
		return
	}
	in.Op = known.op
	valid := len(b.Operands) == 1
	if isBinary := in.Op <= ir.FRem || in.Op == ir.FCmp; isBinary {
		valid = len(b.Operands) == 2 && argTypes[0] == argTypes[1]
	}
	switch {
	case valid && in.Op == ir.FCmp:
		valid = in.Imm != 0 && in.Type == ir.Vector(ir.I1, argTypes[0].Lanes())
	case valid && in.Op <= ir.FRem:
		valid = in.Type == argTypes[0]
	}
	if !valid {
		FailAt(int(in.Pos), "the arguments and the result are not those of a constrained %s", in.Op)
	}
}
