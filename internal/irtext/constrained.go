package irtext

import (
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// constrainedOps are the instructions that have a constrained intrinsic.
var constrainedOps = []ir.Op{ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FRem, ir.FPTrunc, ir.FPExt, ir.FPToUI, ir.FPToSI, ir.UIToFP, ir.SIToFP, ir.FCmp}

const constrainedFunctions = `fma fmuladd sqrt pow powi ldexp sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 log log10 log2
	rint nearbyint lrint llrint maxnum minnum maximum minimum ceil floor round roundeven lround llround trunc`

// constrainedIntrinsic returns the intrinsic whose name, without types, is llvm.experimental.constrained. and then name; or nil.
func constrainedIntrinsic(name string) *intrinsic {
	for _, op := range constrainedOps {
		if name == op.String() {
			return &intrinsic{args: constrainedArgs, op: op}
		}
	}
	switch {
	case name == "fcmps":
		return &intrinsic{args: signallingArgs, op: ir.FCmp}
	case slices.Contains(strings.Fields(constrainedFunctions), name):
		return &intrinsic{id: intrinsicsByName[intrinsicPrefix+name].id, args: constrainedArgs}
	}
	return nil
}

// roundingNames are in the order of ir.Rounding.
var roundingNames = []string{"round.towardzero", "round.tonearest", "round.upward", "round.downward", "round.tonearestaway"}

// assumptionNames only say what an optimiser may assume. The code does the same for all of them.
var assumptionNames = []string{"round.dynamic", "fpexcept.ignore", "fpexcept.maytrap", "fpexcept.strict"}

// floatOption reads the metadata string that is an argument of a constrained intrinsic, or of llvm.fptrunc.round.
func (p *Parser) floatOption(in *ir.Inst, known *intrinsic) {
	p.expect('!')
	pos := p.pos
	text := string(p.stringValue())
	switch mode := slices.Index(roundingNames, text); {
	case known.args == roundingArgs && mode >= 0:
		p.operands = append(p.operands, p.intConstant(ir.I32, uint64(mode), pos))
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
	failAt(pos, "%s is not a valid argument of this intrinsic", p.spelling(pos))
}

// constrain makes a constrained intrinsic the operation that it stands for. The verifier checks its types.
func (p *Parser) constrain(in *ir.Inst, known *intrinsic) {
	if in.Flags |= ir.Strict; known.args == signallingArgs {
		in.Flags |= ir.Signalling
	}
	if known.op == ir.Invalid {
		return
	}
	in.Op = known.op
	valid := len(p.operands) == 1
	if isBinary := in.Op <= ir.FRem || in.Op == ir.FCmp; isBinary {
		valid = len(p.operands) == 2 && p.f.Def(p.operands[0]).Type == p.f.Def(p.operands[1]).Type
	}
	switch {
	case valid && in.Op == ir.FCmp:
		valid = in.Imm != 0 && in.Type == ir.Vector(ir.I1, p.f.Def(p.operands[0]).Type.Lanes())
	case valid && in.Op <= ir.FRem:
		valid = in.Type == p.f.Def(p.operands[0]).Type
	}
	if !valid {
		failAt(int(in.Pos), "the arguments and the result are not those of a constrained %s", in.Op)
	}
}
