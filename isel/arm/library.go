package arm

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// rtabiNames has the run-time ABI's routine for each of libgcc's, after "__aeabi_".
var rtabiNames = map[string]string{
	"__divsi3": "idiv", "__udivsi3": "uidiv", "__modsi3": "idivmod", "__umodsi3": "uidivmod",
	"__divdi3": "ldivmod", "__udivdi3": "uldivmod", "__moddi3": "ldivmod", "__umoddi3": "uldivmod", "__muldi3": "lmul",

	"__addsf3": "fadd", "__subsf3": "fsub", "__mulsf3": "fmul", "__divsf3": "fdiv", "__extendsfdf2": "f2d",
	"__adddf3": "dadd", "__subdf3": "dsub", "__muldf3": "dmul", "__divdf3": "ddiv", "__truncdfsf2": "d2f",

	"__fixsfsi": "f2iz", "__fixunssfsi": "f2uiz", "__fixsfdi": "f2lz", "__fixunssfdi": "f2ulz",
	"__fixdfsi": "d2iz", "__fixunsdfsi": "d2uiz", "__fixdfdi": "d2lz", "__fixunsdfdi": "d2ulz",
	"__floatsisf": "i2f", "__floatunsisf": "ui2f", "__floatdisf": "l2f", "__floatundisf": "ul2f",
	"__floatsidf": "i2d", "__floatunsidf": "ui2d", "__floatdidf": "l2d", "__floatundidf": "ul2d",

	"__eqsf2": "fcmpeq", "__ltsf2": "fcmplt", "__lesf2": "fcmple", "__gtsf2": "fcmpgt", "__gesf2": "fcmpge", "__unordsf2": "fcmpun",
	"__eqdf2": "dcmpeq", "__ltdf2": "dcmplt", "__ledf2": "dcmple", "__gtdf2": "dcmpgt", "__gedf2": "dcmpge", "__unorddf2": "dcmpun",
}

// routine replaces libgcc's routines by those of the run-time ABI, which always follow the
// base standard. A quotient and its remainder make equal calls, which are one node.
func routine(g *dag.Graph, n *dag.SDNode, r *abi.Routine) {
	name, ok := rtabiNames[r.Name]
	if !ok {
		return
	}
	if n.Type == dag.I32 && (n.Op == dag.SDiv && g.HasTwin(n, dag.SRem) || n.Op == dag.UDiv && g.HasTwin(n, dag.URem)) {
		name += "mod"
	}
	*r = abi.Routine{Name: "__aeabi_" + name, Conv: ir.ConvAAPCS, Second: n.Op == dag.SRem || n.Op == dag.URem, Test: cond.NE}
}
