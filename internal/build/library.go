package build

import (
	"fmt"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/cond"
)

// libgccNames has the routine for each operation. T stands for the mode of its result and F for
// that of its operand, and S for the "f" that ends the single-precision functions of libm.
var libgccNames = map[dag.Op]string{
	dag.Mul: "__mulT3", dag.UDiv: "__udivT3", dag.SDiv: "__divT3", dag.URem: "__umodT3", dag.SRem: "__modT3",
	dag.FAdd: "__addT3", dag.FSub: "__subT3", dag.FMul: "__mulT3", dag.FDiv: "__divT3",
	dag.FRem: "fmodS", dag.FSqrt: "sqrtS", dag.FMA: "fmaS", dag.FExt: "__extendFT2", dag.FTrunc: "__truncFT2",
	dag.FToS: "__fixFT", dag.FToU: "__fixunsFT", dag.SToF: "__floatFT", dag.UToF: "__floatunFT",
}

var libgccTests = map[cond.Float]abi.Routine{
	cond.Equal: {Name: "__eqF2", Test: cond.EQ}, cond.Unordered: {Name: "__unordF2", Test: cond.NE},
	cond.Less: {Name: "__ltF2", Test: cond.SLT}, cond.Less | cond.Equal: {Name: "__leF2", Test: cond.SLE},
	cond.Greater: {Name: "__gtF2", Test: cond.SGT}, cond.Greater | cond.Equal: {Name: "__geF2", Test: cond.SGE},
}

var libgccModes = map[dag.Type]string{dag.I32: "si", dag.I64: "di", 2 * dag.I64: "ti", dag.F32: "sf", dag.F64: "df"}

// Call returns the value of n as a library computes it. It serves the legaliser.
func (b *Builder) Call(n dag.SDNode) dag.SDValue {
	from, args := b.g.TypeOf(n.Args[0]), n.Args[:len(n.Op.Info().Signature)-1]
	r := abi.Routine{Name: libgccNames[n.Op]}
	if n.Op == dag.FSetCC {
		r, args = libgccTests[cond.Float(b.g.At(n.Args[2]).Imm)], args[:2]
	}
	if r.Name == "" {
		panic(fmt.Sprintf("no instruction, expansion or library routine computes %s.%s", n.Op, n.Type))
	}
	r.Name = strings.Replace(strings.Replace(r.Name, "T", libgccModes[n.Type], 1), "F", libgccModes[from], 1)
	if stem, isMath := strings.CutSuffix(r.Name, "S"); isMath {
		r.Name = b.mathName(stem, kindOf(n.Type))
	}
	if b.Routine != nil {
		b.Routine(b.g, &n, &r)
	}
	v := b.callRoutine(dag.PureCall, r, n.Type, args)
	if n.Op == dag.FSetCC {
		return b.g.SetCC(v, b.g.Const(dag.I32, 0), r.Test)
	}
	return v
}
