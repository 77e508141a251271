package build

import (
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/ir"
)

// FloatABI is how a target passes the floats that are carried as integers.
type FloatABI struct {
	X87              bool // it has x86_fp80, which is its long double
	QuadIsLongDouble bool
	QuadInVector     bool // an fp128 is passed as a vector is, and not as an i128
	BoxesShorts      bool // a 16-bit float is passed with ones above it
}

// maxFloatStack is the most stack that the arguments of a routine for floats take: three of 16 bytes.
const maxFloatStack = 48

// mayPassFloatsOnStack reports whether an instruction may call such a routine.
func (b *Builder) mayPassFloatsOnStack(in *ir.Inst) bool {
	if in.Op == ir.CallIntrinsic && ir.Intrinsic(in.Imm) == ir.FMA {
		return true
	}
	return in.Args.Len > 0 && (isCarried(in.Type.Kind()) || isCarried(b.firstKind(in)))
}

// isCarriedScalar reports whether a leaf is passed as one float of a carried kind.
func isCarriedScalar(leaf ir.Type) bool { return isCarried(leaf.Kind()) && leaf.Lanes() < 2 }

// passedFloatType returns the type in which a carried float is passed. Every ABI puts a 16-bit one where a float would go.
func (b *Builder) passedFloatType(k ir.Kind) dag.Type {
	switch {
	case isShort(k):
		return dag.F32
	case k == ir.KindFP128 && b.Floats.QuadInVector:
		return dag.Vector(dag.I64, int(quad))
	}
	return floatTypes[k]
}

// toPassed converts a carried float to its passedFloatType.
func (b *Builder) toPassed(k ir.Kind, v dag.SDValue) dag.SDValue {
	g := b.g
	switch t := b.passedFloatType(k); {
	case t.IsVector():
		if n := g.At(v); n.Op == dag.Pair {
			low, high := g.At(n.Args[0]), g.At(n.Args[1])
			if low.Op == dag.Extract && high.Op == dag.Extract && low.Args[0] == high.Args[0] && g.TypeOf(low.Args[0]) == t &&
				g.IsConst(low.Args[1], 0) && g.IsConst(high.Args[1], 1) {
				return low.Args[0] // it has just come from a call
			}
		}
		return b.gather([]dag.SDValue{g.Part(dag.I64, v, 0), g.Part(dag.I64, v, 1)}, t)
	case !t.IsFloat():
		return v
	case b.Floats.BoxesShorts:
		return g.Unary(dag.Bitcast, t, g.WithConst(dag.Or, g.Unary(dag.AnyExt, dag.I32, v), -1<<16))
	}
	return g.Unary(dag.Bitcast, dag.F32, g.Unary(dag.AnyExt, dag.I32, v))
}

// fromPassed is the reverse of toPassed.
func (b *Builder) fromPassed(k ir.Kind, v dag.SDValue) dag.SDValue {
	if g := b.g; g.TypeOf(v).IsVector() {
		return g.Join(quad, []dag.SDValue{g.Extract(v, 0), g.Extract(v, 1)})
	}
	return b.g.Unary(dag.Trunc, floatTypes[k], b.asInt(v))
}

// pushResults puts the results that are returned on the x87's stack there, the first on top.
func (b *Builder) pushResults(l *abi.List, scalars []dag.SDValue) {
	var values [2]dag.SDValue
	first := len(values)
	for _, p := range l.Parts {
		if p.OnX87 {
			first--
			values[first] = scalars[p.Scalar]
		}
	}
	b.pushX87(values[first:]...)
}

// typed is a scalar with its type in the IR, which says more about how it is passed than that of the DAG.
type typed struct {
	typ   ir.Type
	value dag.SDValue
}

// callTyped is callRoutine for arguments and a result that may be carried floats.
func (b *Builder) callTyped(op dag.Op, name string, result ir.Type, args ...typed) dag.SDValue {
	attrs := func(t ir.Type) (a ir.ParamAttrs) {
		if t == ir.I32 {
			a.Flags = ir.SignExt // as a C int is
		}
		return a
	}
	c, start := b.pushCall(), len(b.pieces)
	b.describeResult(c, ir.ConvC, false, result, attrs(result))
	b.resultRoom(c, b.f.Types.Size(result))
	for _, arg := range args {
		b.describe(&c.args, arg.typ, attrs(arg.typ), false)
		c.values = b.flatten(c.values, arg.typ, b.one(arg.value))
	}
	if b.Convention.Arguments(&c.args); c.demoted || c.args.Indirect || c.args.Stack != 0 || c.results.X87 != 0 {
		op = dag.Call // it uses memory after all
	}
	call := b.makeCall(c, dag.SDNode{Op: op, Ref: b.extern(name)})
	if b.pieces = b.pieces[:start]; c.demoted {
		return b.load(b.scalarType(result), c.values[0], 0, int64(b.StackAlign), false)
	}
	pieces, _ := b.unflatten(result, b.receive(&c.results, call))
	b.pieces = b.pieces[:start]
	return pieces[0]
}

// mathName returns the name of a function of libm, given that of its double form.
func (b *Builder) mathName(stem string, k ir.Kind) string {
	switch {
	case k == ir.KindFloat:
		return stem + "f"
	case k == ir.KindDouble:
		return stem
	case k == ir.KindFP80, b.Floats.QuadIsLongDouble:
		return stem + "l"
	}
	return stem + "f128"
}

// callMath calls a function of libm whose arguments and result are all of one kind.
func (b *Builder) callMath(stem string, k ir.Kind, operands ...dag.SDValue) dag.SDValue {
	var args [3]typed
	for i, v := range operands {
		args[i] = typed{ir.Type(k), v}
	}
	return b.callTyped(dag.PureCall, b.mathName(stem, k), ir.Type(k), args[:len(operands)]...)
}

// modeOf returns libgcc's name for a type.
func modeOf(t ir.Type) string {
	if t.IsFloat() {
		return [...]string{ir.KindFloat: "sf", ir.KindDouble: "df", ir.KindFP80: "xf", ir.KindFP128: "tf"}[t.Kind()]
	}
	return libgccModes[dag.Type(t.IntBits())]
}

func routineName(op dag.Op, result, operand ir.Type) string {
	return strings.Replace(strings.Replace(libgccNames[op], "T", modeOf(result), 1), "F", modeOf(operand), 1)
}
