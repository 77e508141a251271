package build

import (
	"math/bits"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

var plainOps = [ir.NumOps]dag.Op{
	ir.Add: dag.Add, ir.Sub: dag.Sub, ir.Mul: dag.Mul, ir.UDiv: dag.UDiv, ir.SDiv: dag.SDiv, ir.URem: dag.URem, ir.SRem: dag.SRem,
	ir.Shl: dag.Shl, ir.LShr: dag.Srl, ir.AShr: dag.Sra, ir.And: dag.And, ir.Or: dag.Or, ir.Xor: dag.Xor,
	ir.FAdd: dag.FAdd, ir.FSub: dag.FSub, ir.FMul: dag.FMul, ir.FDiv: dag.FDiv, ir.FRem: dag.FRem, ir.FNeg: dag.FNeg,
	ir.Trunc: dag.Trunc, ir.ZExt: dag.ZExt, ir.SExt: dag.SExt, ir.FPTrunc: dag.FTrunc, ir.FPExt: dag.FExt,
	ir.FPToUI: dag.FToU, ir.FPToSI: dag.FToS, ir.UIToFP: dag.UToF, ir.SIToFP: dag.SToF,
	ir.PtrToInt: dag.ZExt, ir.IntToPtr: dag.ZExt, ir.Freeze: dag.Freeze,
}

func promises(flags ir.Flags) dag.Promise {
	p := dag.Promise(flags) & (dag.NUW | dag.NSW | dag.Exact | dag.Disjoint | dag.NonNeg) // the same bits in both
	if flags&ir.NoNaNs != 0 {
		p |= dag.NoNaNs
	}
	if flags&ir.NoSignedZeros != 0 {
		p |= dag.NoSignedZeros
	}
	if flags&ir.Contract != 0 {
		p |= dag.Contract
	}
	return p
}

// evaluate builds an instruction or a constant expression. The pieces that it returns are the last in b.pieces.
func (b *Builder) evaluate(in *ir.Inst, v ir.Value) []dag.SDValue {
	args := b.f.Args(in)
	switch in.Op {
	case ir.Load:
		if state := &b.values[v]; state.stride > 1 && state.flags&(exported|notStrided) == 0 && in.Flags&ir.Volatile == 0 {
			if lanes := b.loadInterleaved(in, int(state.stride)); lanes != nil {
				return lanes
			}
		}
		return b.loadValue(in.Type, b.scalar(args[0]), accessOf(in), b.values[v].flags&(signUser|zeroUser) == signUser)
	case ir.Store:
		if t := b.f.Def(args[0]).Type; t == ir.Ptr || t.IsScalarInt() {
			b.store(b.scalar(args[0]), b.scalar(args[1]), 0, accessOf(in))
		} else if b.MaxVector == 0 || !b.storeInterleaved(in) {
			b.storeValue(t, b.lanes(args[0]), b.scalar(args[1]), accessOf(in))
		}
		return nil
	case ir.GEP:
		if !v.IsConst() && b.values[v].flags&stepped != 0 {
			return b.one(b.steppedAddress(&b.values[v]))
		}
		return b.addresses(in)
	case ir.Alloca:
		return b.one(b.alloca(in, &b.values[v]))
	case ir.Call:
		return b.call(in)
	case ir.CallIntrinsic:
		return b.intrinsic(in)
	case ir.CallAsm:
		return b.asm(in)
	case ir.AtomicLoad, ir.AtomicStore, ir.AtomicRMW, ir.CmpXchg:
		return b.atomic(in, v)
	case ir.Fence:
		b.fence(in.Atomic())
		return nil
	case ir.VAArg:
		return b.varArg(in)
	case ir.BitCast, ir.ExtractValue, ir.InsertValue, ir.ExtractElement, ir.InsertElement, ir.ShuffleVector:
		return b.rearrange(in)
	}
	if in.Type.IsAggregate() || in.Type.Lanes() != 0 {
		if lanes := b.vectorOperation(in); lanes != nil {
			return b.all(lanes)
		}
		return b.eachPiece(in, (*Builder).operation)
	}
	var operands [3]dag.SDValue
	for i, arg := range args {
		operands[i] = b.scalar(arg)
	}
	return b.one(b.operation(in, b.scalarType(in.Type), operands))
}

// eachPiece applies an operation to the first pieces of in's operands, then to the second, and so on.
func (b *Builder) eachPiece(in *ir.Inst, apply func(*Builder, *ir.Inst, dag.Type, [3]dag.SDValue) dag.SDValue) []dag.SDValue {
	var values [3][]dag.SDValue
	args := b.f.Args(in)
	for i, arg := range args {
		values[i] = b.value(arg)
	}
	start := len(b.pieces)
	for i := range len(b.piecesOf(in.Type)) {
		var operands [3]dag.SDValue
		for j := range args {
			operands[j] = values[j][i%len(values[j])]
		}
		var t dag.Type
		if in.Type.IsAggregate() {
			t = b.g.TypeOf(operands[len(args)-1])
		} else {
			t = b.scalarType(in.Type)
		}
		result := apply(b, in, t, operands)
		b.pieces = append(b.pieces[:start+i], result)
	}
	return b.pieces[start:]
}

// toBool and fromBool convert between i1 and dag.Bool. Logic on i1 is done as Bool, so no legalising is left to do.
func (b *Builder) toBool(v dag.SDValue) dag.SDValue   { return b.g.Unary(dag.ZExt, dag.Bool, v) }
func (b *Builder) fromBool(v dag.SDValue) dag.SDValue { return b.g.Unary(dag.Trunc, dag.I1, v) }

func (b *Builder) operation(in *ir.Inst, t dag.Type, operands [3]dag.SDValue) dag.SDValue {
	g, x, y := b.g, operands[0], operands[1]
	n := dag.SDNode{Op: plainOps[in.Op], Promises: promises(in.Flags), Type: t, Args: operands}
	if isFloatOp[in.Op] && b.needsLowering(in) {
		return b.lowerFloat(in, t, x, y)
	}
	switch in.Op {
	case ir.ICmp:
		return b.fromBool(b.compare(x, y, cond.Code(in.Imm)))
	case ir.FCmp:
		n.Op, n.Type, n.Args[2] = dag.FSetCC, dag.Bool, g.Const(dag.Cond, in.Imm)
		if c := cond.Float(in.Imm); c == 0 || c.Invert() == 0 {
			return g.Const(dag.I1, in.Imm)
		}
		return b.fromBool(g.Make(&n))
	case ir.Select:
		if t == dag.I1 {
			return b.fromBool(b.selectBool(b.toBool(x), b.toBool(y), b.toBool(operands[2])))
		}
		n.Op, n.Args[0] = dag.Select, b.toBool(x)
	case ir.And, ir.Or, ir.Xor:
		if t == dag.I1 {
			return b.fromBool(g.Binary(n.Op, b.toBool(x), b.toBool(y)))
		}
	case ir.Trunc:
		n.Promises = 0
	case ir.Mul:
		if t > maxInlineProduct {
			return b.multiply(x, y)
		}
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		if t > 2*b.Word {
			return b.wideDivision(n.Op, x, y)
		}
	case ir.FPToUI, ir.FPToSI:
		return b.floatToInteger(n.Op, t, b.firstKind(in), x)
	case ir.UIToFP, ir.SIToFP:
		return b.integerToFloat(n.Op, in.Type.Kind(), x)
	}
	return g.Make(&n)
}

// selectBool makes logic of a select between truth values. The operand that a select would
// ignore may be poison, but it is still 0 or 1 in a register, which the mask says of it once frozen.
func (b *Builder) selectBool(c, x, y dag.SDValue) dag.SDValue {
	g := b.g
	frozen := func(v dag.SDValue) dag.SDValue {
		// Its Imm keeps it apart from a freeze that already has users, which would know less than later ones.
		v = g.Make(&dag.SDNode{Op: dag.Freeze, Type: dag.Bool, Args: [3]dag.SDValue{v}, Imm: 1})
		if g.At(v).Op == dag.Freeze && g.At(v).Imm == 1 && b.isTest(g.At(v).Args[0]) {
			g.At(v).Known = g.At(g.At(v).Args[0]).Known
		}
		return g.WithConst(dag.And, v, 1)
	}
	switch {
	case g.IsConst(y, 0):
		return g.Binary(dag.And, c, frozen(x))
	case g.IsConst(x, 1):
		return g.Binary(dag.Or, c, frozen(y))
	}
	return g.Select(c, x, y)
}

func (b *Builder) isTest(v dag.SDValue) bool {
	op := b.g.At(v).Op
	return op == dag.SetCC || op == dag.FSetCC
}

// extensionFor returns how a comparison would like its narrow operands to be extended.
func extensionFor(compare *ir.Inst) valueFlags {
	switch c := cond.Code(compare.Imm); {
	case c.Signed():
		return signUser
	case c.Equality():
		return 0
	}
	return zeroUser
}

// compare widens narrow operands at once, since that mostly folds into where they came from.
func (b *Builder) compare(x, y dag.SDValue, c cond.Code) dag.SDValue {
	g := b.g
	if n := g.At(x); n.Type < dag.I32 {
		extend := dag.ZExt
		if from := g.At(n.Args[0]); c.Signed() || n.Op == dag.Trunc && from.Zeros>>n.Type == 0 && dag.Type(from.Signs) > from.Type-n.Type {
			extend = dag.SExt // which keeps the unsigned order too
		}
		x, y = g.Unary(extend, dag.I32, x), g.Unary(extend, dag.I32, y)
	}
	return g.SetCC(x, y, c)
}

func (b *Builder) addresses(in *ir.Inst) []dag.SDValue {
	args := b.f.Args(in)
	if in.Type.Lanes() == 0 {
		address := b.scalar(args[0])
		for i := 1; i < len(args); i += 2 {
			address = b.indexed(address, b.scalar(args[i]), b.f.Def(args[i+1]).Imm)
		}
		return b.one(b.offset(address, in.Imm))
	}
	lanes := make([]dag.SDValue, in.Type.Lanes())
	for lane, base := 0, b.value(args[0]); lane < len(lanes); lane++ {
		lanes[lane] = base[lane%len(base)]
	}
	for i := 1; i < len(args); i += 2 {
		for lane, index := 0, b.value(args[i]); lane < len(lanes); lane++ {
			lanes[lane] = b.indexed(lanes[lane], index[lane%len(index)], b.f.Def(args[i+1]).Imm)
		}
	}
	for _, address := range lanes {
		b.one(b.offset(address, in.Imm))
	}
	return b.pieces[len(b.pieces)-len(lanes):]
}

func (b *Builder) indexed(base, index dag.SDValue, stride int64) dag.SDValue {
	g := b.g
	if g.TypeOf(index) != b.Word {
		index = g.Unary(dag.SExt, b.Word, index)
	}
	switch {
	case stride == 1:
	case stride > 0 && stride&(stride-1) == 0 && bits.Len64(uint64(stride)) <= int(b.Word):
		index = g.WithConst(dag.Shl, index, int64(bits.TrailingZeros64(uint64(stride))))
	default:
		index = g.WithConst(dag.Mul, index, stride)
	}
	// The constant goes last, where an address mode can take it.
	if n := g.At(base); n.Op == dag.Add && g.At(n.Args[1]).Op == dag.Const && b.isFixed(n.Args[0]) {
		k := g.At(n.Args[1]).Imm
		return b.offset(g.Binary(dag.Add, n.Args[0], index), k)
	}
	return g.Binary(dag.Add, base, index)
}

func (b *Builder) isFixed(v dag.SDValue) bool {
	op := b.g.At(v).Op
	return op == dag.Slot || op == dag.Reg
}

// offset returns base + k.
func (b *Builder) offset(base dag.SDValue, k int64) dag.SDValue {
	if k == 0 {
		return base
	}
	return b.g.WithConst(dag.Add, base, k)
}
