package irread

import (
	"math"
	"math/big"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// maxEvaluatedBits bounds a vector in an initialiser, whose lanes are worked out one by one.
const maxEvaluatedBits = 1 << 16

// scalar is the value target - minus + bits. An undefined value counts as zero.
type scalar struct {
	bits          *big.Int // not negative, and never changed
	target, minus ir.GlobalID
	addressBits   int // if there is a symbol, the width of the sum; any bits above it are zero
}

func number(bits *big.Int) scalar { return scalar{bits: bits, target: ir.NoGlobal, minus: ir.NoGlobal} }

func truth(holds bool) scalar {
	if holds {
		return number(big.NewInt(1))
	}
	return number(new(big.Int))
}

func (s scalar) isNumber() bool { return s.target == ir.NoGlobal && s.minus == ir.NoGlobal }

func signed(bits *big.Int, width int) *big.Int {
	if bits.Bit(width-1) == 0 {
		return bits
	}
	return new(big.Int).Sub(bits, PowerOfTwo(width))
}

func cannotEvaluate(c *ir.Inst) {
	FailAt(int(c.Pos), "this %s is not supported in an initialiser: it must come to a number, or to an address or a distance plus a number", c.Op)
}

// evaluator works out the constants of initialisers, whose types are already checked.
type evaluator struct{ *ir.Func }

// evaluate returns the lanes of a vector, or a scalar alone.
func (e evaluator) evaluate(c *ir.Inst) []scalar {
	if c.Type.IsAggregate() {
		cannotEvaluate(c)
	}
	if e.Types.Bits(c.Type) > maxEvaluatedBits {
		FailAt(int(c.Pos), "a vector in an initialiser is past the limit of %d bits", maxEvaluatedBits)
	}
	args := make([][]scalar, c.Args.Len)
	for i, v := range e.Args(c) {
		if i > 0 && v == e.Args(c)[i-1] { // a splat
			args[i] = args[i-1]
		} else {
			args[i] = e.evaluate(e.Def(v))
		}
	}
	width := e.Types.Bits(c.Type.Scalar())
	var whole *big.Int
	if c.Op == ir.BitCast {
		whole = joinLanes(c, args[0], e.operandBits(c, 0))
	}
	lanes := make([]scalar, max(c.Type.Lanes(), 1))
	for i := range lanes {
		if whole != nil {
			lanes[i] = number(new(big.Int).Rsh(whole, uint(i*width)))
		} else {
			lanes[i] = e.lane(c, args, i)
		}
		lanes[i].bits = truncated(lanes[i].bits, width)
		lanes[i].addressBits = min(lanes[i].addressBits, width)
	}
	return lanes
}

// joinLanes returns the bits of a vector of numbers.
func joinLanes(c *ir.Inst, lanes []scalar, width int) *big.Int {
	if len(lanes) == 1 {
		if !lanes[0].isNumber() {
			cannotEvaluate(c)
		}
		return lanes[0].bits
	}
	half := len(lanes) / 2
	high := new(big.Int).Lsh(joinLanes(c, lanes[half:], width), uint(half*width))
	return high.Or(high, joinLanes(c, lanes[:half], width))
}

func (e evaluator) operandType(c *ir.Inst, i int) ir.Type { return e.Def(e.Args(c)[i]).Type.Scalar() }

func (e evaluator) operandBits(c *ir.Inst, i int) int { return e.Types.Bits(e.operandType(c, i)) }

// lane returns the i-th lane of c, not yet cut to its width.
func (e evaluator) lane(c *ir.Inst, args [][]scalar, i int) scalar {
	arg := func(n int) scalar { return args[n][i%len(args[n])] } // a scalar serves every lane
	plain := func(n int) *big.Int {
		if !arg(n).isNumber() {
			cannotEvaluate(c)
		}
		return arg(n).bits
	}
	switch c.Op {
	case ir.Zero, ir.Undef, ir.Poison:
		return truth(false)
	case ir.ConstInt, ir.ConstFloat:
		return number(big.NewInt(c.Imm))
	case ir.ConstWide:
		return number(e.wide(c))
	case ir.GlobalAddr:
		return scalar{new(big.Int), ir.GlobalID(c.Imm), ir.NoGlobal, e.Types.Bits(ir.Ptr)}
	case ir.Aggregate:
		return args[i][0]
	case ir.Trunc, ir.ZExt, ir.PtrToInt, ir.IntToPtr:
		return arg(0)
	case ir.SExt:
		return number(signed(plain(0), e.operandBits(c, 0)))
	case ir.Add:
		return e.sum(c, arg(0), arg(1))
	case ir.Sub:
		y := arg(1)
		return e.sum(c, arg(0), scalar{new(big.Int).Neg(y.bits), y.minus, y.target, y.addressBits})
	case ir.GEP:
		offset := big.NewInt(c.Imm)
		for n := 1; n < len(args); n += 2 {
			offset.Add(offset, new(big.Int).Mul(signed(plain(n), e.operandBits(c, n)), plain(n+1)))
		}
		return e.sum(c, arg(0), number(offset))
	case ir.Select:
		return arg(2 - plain(0).Sign())
	case ir.ExtractElement:
		if index := plain(1); index.Cmp(big.NewInt(int64(len(args[0])))) < 0 {
			return args[0][index.Int64()]
		}
		return truth(false)
	case ir.InsertElement:
		if plain(2).Cmp(big.NewInt(int64(i))) == 0 {
			return arg(1)
		}
		return arg(0)
	case ir.ShuffleVector:
		from := max(int(e.Masks[int(c.Imm)+i]), 0)
		return args[from/len(args[0])][from%len(args[0])]
	case ir.ICmp:
		return truth(compare(cond.Code(c.Imm), plain(0), plain(1), e.operandBits(c, 0)))
	}
	if c.Type.IsFloat() || e.operandType(c, 0).IsFloat() {
		return e.floatOperation(c, plain(0), plain(len(args)-1))
	}
	return number(intOperation(c.Op, plain(0), plain(1), e.operandBits(c, 0)))
}

func (e evaluator) wide(c *ir.Inst) *big.Int {
	n := new(big.Int)
	for i := (e.Types.Bits(c.Type)+63)/64 - 1; i >= 0; i-- {
		n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(e.Words[int(c.Imm)+i]))
	}
	return n
}

// sum adds two values, in which symbols may cancel.
func (e evaluator) sum(c *ir.Inst, x, y scalar) scalar {
	width := e.Types.Bits(c.Type.Scalar())
	if !x.isNumber() && x.addressBits != width || !y.isNumber() && y.addressBits != width {
		cannotEvaluate(c) // a carry would pass into the zeros above the address
	}
	if x.target == y.minus {
		x.target, y.minus = ir.NoGlobal, ir.NoGlobal
	}
	if x.minus == y.target {
		x.minus, y.target = ir.NoGlobal, ir.NoGlobal
	}
	if min(x.target, y.target) != ir.NoGlobal || min(x.minus, y.minus) != ir.NoGlobal {
		cannotEvaluate(c)
	}
	return scalar{new(big.Int).Add(x.bits, y.bits), max(x.target, y.target), max(x.minus, y.minus), width}
}

func compare(code cond.Code, x, y *big.Int, width int) bool {
	if code.Signed() {
		x, y = signed(x, width), signed(y, width)
	}
	switch order := x.Cmp(y); code.Unsigned() {
	case cond.EQ:
		return order == 0
	case cond.NE:
		return order != 0
	case cond.ULT:
		return order < 0
	case cond.UGE:
		return order >= 0
	case cond.UGT:
		return order > 0
	default:
		return order <= 0
	}
}

// intOperation gives zero where the result is poison.
func intOperation(op ir.Op, x, y *big.Int, width int) *big.Int {
	z := new(big.Int)
	switch op {
	case ir.Mul:
		return z.Mul(x, y)
	case ir.And:
		return z.And(x, y)
	case ir.Or:
		return z.Or(x, y)
	case ir.Xor:
		return z.Xor(x, y)
	case ir.SDiv, ir.SRem:
		x, y = signed(x, width), signed(y, width)
	case ir.AShr:
		x = signed(x, width)
	}
	switch shift := op >= ir.Shl; {
	case shift && y.Cmp(big.NewInt(int64(width))) >= 0, !shift && y.Sign() == 0:
		return z
	case op == ir.Shl:
		return z.Lsh(x, uint(y.Uint64()))
	case shift:
		return z.Rsh(x, uint(y.Uint64()))
	case op == ir.UDiv || op == ir.SDiv:
		return z.Quo(x, y)
	}
	return z.Rem(x, y)
}

// floatOperation serves float and double. Rounding twice does no harm: a double
// has more than twice the digits of a float.
func (e evaluator) floatOperation(c *ir.Inst, xBits, yBits *big.Int) scalar {
	from, to := e.operandType(c, 0), c.Type.Scalar()
	for _, t := range []ir.Type{from, to} {
		if t.IsFloat() && t != ir.Float && t != ir.Double {
			Refuse(int(c.Pos), c.Op.String()+" of "+e.Types.String(t)+" in an initialiser")
		}
	}
	x, y := math.Float64frombits(xBits.Uint64()), math.Float64frombits(yBits.Uint64())
	if from == ir.Float {
		x, y = float64(math.Float32frombits(uint32(xBits.Uint64()))), float64(math.Float32frombits(uint32(yBits.Uint64())))
	}
	switch c.Op {
	case ir.FAdd:
		x += y
	case ir.FSub:
		x -= y
	case ir.FMul:
		x *= y
	case ir.FDiv:
		x /= y
	case ir.FRem:
		x = math.Mod(x, y)
	case ir.FNeg:
		return number(new(big.Int).Xor(xBits, PowerOfTwo(e.Types.Bits(to)-1)))
	case ir.FCmp:
		return truth(cond.Float(c.Imm)&floatOrder(x, y) != 0)
	case ir.FPToSI, ir.FPToUI:
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return truth(false)
		}
		n, _ := big.NewFloat(x).Int(nil)
		return number(n)
	case ir.SIToFP, ir.UIToFP:
		if c.Op == ir.SIToFP {
			xBits = signed(xBits, from.IntBits())
		}
		exact := new(big.Float).SetInt(xBits)
		if x, _ = exact.Float64(); to == ir.Float {
			single, _ := exact.Float32()
			x = float64(single)
		}
	}
	if to == ir.Float {
		return number(big.NewInt(int64(math.Float32bits(float32(x)))))
	}
	return number(new(big.Int).SetUint64(math.Float64bits(x)))
}

func floatOrder(x, y float64) cond.Float {
	switch {
	case x == y:
		return cond.Equal
	case x < y:
		return cond.Less
	case x > y:
		return cond.Greater
	}
	return cond.Unordered
}
