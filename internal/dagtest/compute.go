package dagtest

import (
	"math"
	"math/big"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
)

// Compute returns the result of an operation from Add to Holds that leaves no bit unspecified,
// Pair aside. from is the type of x, and an operand that n lacks is 0. A division that is
// undefined gives poison. Integers are computed here, and floats and flags by dag.Eval.
func Compute(n *dag.SDNode, from dag.Type, x, y, z Value) Value {
	if n.Op == dag.Select && x != nil {
		return pick(x.Sign() != 0, y, z)
	}
	if x == nil || y == nil || z == nil {
		return nil
	}
	var v *big.Int
	switch op := n.Op; {
	case op <= dag.SubB:
		v = integer(op, from, x, y, z)
	case op <= dag.SMulO:
		v = truth(test(op, from, x, y, z))
	case op == dag.SExt:
		v = signed(from, x)
	case op <= dag.Bitcast:
		v = x
	case op >= dag.FToS && op <= dag.UToF:
		v = convert(op, n.Type, from, x)
	default:
		k, _ := dag.Eval(op, n.Type, from, from.Wrap(int64(x.Uint64())), from.Wrap(int64(y.Uint64())), int64(z.Uint64()))
		v = big.NewInt(k)
	}
	if v == nil {
		return nil
	}
	if v = wrap(n.Type, v); n.Promises != 0 && !keepsPromises(n, from, x, y, v) {
		return nil
	}
	return v
}

// integer may return a number outside the range of t.
func integer(op dag.Op, t dag.Type, x, y, z Value) *big.Int {
	bits, sx, sy := t.Bits(), signed(t, x), signed(t, y)
	switch op {
	case dag.Add, dag.AddC:
		return add(add(x, y), z)
	case dag.Sub, dag.SubB:
		return sub(sub(x, y), z)
	case dag.Mul:
		return mul(x, y)
	case dag.MulHU:
		return shr(mul(x, y), bits)
	case dag.MulHS:
		return shr(mul(sx, sy), bits)
	case dag.UDiv, dag.URem:
		if y.Sign() == 0 {
			return nil
		}
		quotient, rest := new(big.Int).QuoRem(x, y, new(big.Int))
		return pick(op == dag.UDiv, quotient, rest)
	case dag.SDiv, dag.SRem:
		if y.Sign() == 0 {
			return nil
		}
		quotient, rest := new(big.Int).QuoRem(sx, sy, new(big.Int))
		return pick(fitsSigned(t, quotient), pick(op == dag.SDiv, quotient, rest), nil)
	case dag.And:
		return and(x, y)
	case dag.Or:
		return or(x, y)
	case dag.Xor:
		return new(big.Int).Xor(x, y)
	case dag.Shl, dag.Srl, dag.Sra:
		if y.Cmp(big.NewInt(int64(bits))) >= 0 {
			return nil
		} else if op == dag.Shl {
			return shl(x, int(y.Int64()))
		}
		return shr(pick(op == dag.Sra, sx, x), int(y.Int64()))
	case dag.Rotl, dag.Rotr:
		return integer(op+dag.Fshl-dag.Rotl, t, x, x, y)
	case dag.Fshl, dag.Fshr:
		amount := int(new(big.Int).Mod(z, big.NewInt(int64(bits))).Int64())
		if op == dag.Fshl {
			amount = bits - amount
		}
		return shr(or(shl(x, bits), y), amount)
	case dag.SMin, dag.SMax:
		return pick(sx.Cmp(sy) < 0 == (op == dag.SMin), x, y)
	case dag.UMin, dag.UMax:
		return pick(x.Cmp(y) < 0 == (op == dag.UMin), x, y)
	case dag.Abs:
		return new(big.Int).Abs(sx)
	case dag.UAddSat:
		return clamp(add(x, y), zero, ones(bits))
	case dag.USubSat:
		return clamp(sub(x, y), zero, ones(bits))
	case dag.SAddSat, dag.SSubSat:
		return clamp(pick(op == dag.SAddSat, add(sx, sy), sub(sx, sy)), sub(zero, shl(one, bits-1)), ones(bits-1))
	}
	return ofBits(op, bits, x)
}

func clamp(x, least, most *big.Int) *big.Int {
	return pick(x.Cmp(least) < 0, least, pick(x.Cmp(most) > 0, most, x))
}

// ofBits computes an operation from Ctlz to BitReverse.
func ofBits(op dag.Op, bits int, x Value) *big.Int {
	switch {
	case x.Sign() == 0 && (op == dag.CtlzNZ || op == dag.CttzNZ):
		return nil
	case op == dag.Ctlz || op == dag.CtlzNZ:
		return big.NewInt(int64(bits - x.BitLen()))
	case op == dag.Cttz || op == dag.CttzNZ:
		return big.NewInt(int64(or(x, shl(one, bits)).TrailingZeroBits()))
	}
	v := new(big.Int)
	for i := range bits {
		switch op {
		case dag.Ctpop:
			v.Add(v, truth(x.Bit(i) != 0))
		case dag.BSwap:
			v.SetBit(v, bits-8-i&^7+i&7, x.Bit(i))
		default:
			v.SetBit(v, bits-1-i, x.Bit(i))
		}
	}
	return v
}

func test(op dag.Op, t dag.Type, x, y, z Value) bool {
	sx, sy := signed(t, x), signed(t, y)
	switch op {
	case dag.Carry:
		return !fitsUnsigned(t, add(add(x, y), z))
	case dag.Borrow:
		return x.Cmp(add(y, z)) < 0
	case dag.SBorrow:
		return sx.Cmp(add(sy, z)) < 0
	case dag.SAddO:
		return !fitsSigned(t, add(sx, sy))
	case dag.SSubO:
		return !fitsSigned(t, sub(sx, sy))
	case dag.UMulO:
		return !fitsUnsigned(t, mul(x, y))
	case dag.SMulO:
		return !fitsSigned(t, mul(sx, sy))
	}
	c := cond.Code(z.Int64())
	order := pick(c.Signed(), sx, x).Cmp(pick(c.Signed(), sy, y))
	return [cond.ULE + 1]bool{
		cond.Always: true, cond.EQ: order == 0, cond.NE: order != 0,
		cond.ULT: order < 0, cond.UGE: order >= 0, cond.UGT: order > 0, cond.ULE: order <= 0,
	}[c.Unsigned()]
}

func convert(op dag.Op, t, from dag.Type, x Value) *big.Int {
	if op == dag.SToF || op == dag.UToF {
		exact := new(big.Float).SetInt(pick(op == dag.SToF, signed(from, x), x))
		f, _ := exact.Float64()
		if single, _ := exact.Float32(); t == dag.F32 {
			f = float64(single)
		}
		return big.NewInt(dag.FloatBits(t, f))
	}
	f := dag.FloatOf(from, int64(x.Uint64()))
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil
	}
	v, _ := big.NewFloat(f).Int(nil)
	return pick(op == dag.FToS && fitsSigned(t, v) || op == dag.FToU && fitsUnsigned(t, v), v, nil)
}

// keepsPromises reports whether the result v of n, on x and y, is as its promises say.
func keepsPromises(n *dag.SDNode, from dag.Type, x, y, v Value) bool {
	exact := func(x, y *big.Int) *big.Int {
		switch n.Op {
		case dag.Add:
			return add(x, y)
		case dag.Sub:
			return sub(x, y)
		case dag.Mul:
			return mul(x, y)
		case dag.Shl:
			return shl(x, int(wrap(from, y).Int64()))
		}
		return x
	}
	isNaN := func(t dag.Type, v Value) bool { return t.IsFloat() && math.IsNaN(dag.FloatOf(t, int64(v.Uint64()))) }
	switch p := n.Promises; {
	case p&dag.NUW != 0 && !fitsUnsigned(n.Type, exact(x, y)),
		p&dag.NSW != 0 && !fitsSigned(n.Type, exact(signed(from, x), signed(from, y))),
		p&dag.Disjoint != 0 && and(x, y).Sign() != 0,
		p&dag.NonNeg != 0 && signed(from, x).Sign() < 0,
		p&dag.NoNaNs != 0 && (isNaN(from, x) || isNaN(from, y) || isNaN(n.Type, v)):
		return false
	case p&dag.Exact == 0:
		return true
	case n.Op == dag.UDiv || n.Op == dag.SDiv:
		return integer(n.Op+dag.URem-dag.UDiv, from, x, y, zero).Sign() == 0
	}
	return and(x, ones(int(y.Int64()))).Sign() == 0
}
