package prove

import (
	"math/bits"

	"github.com/llc-go/llc-go/dag"
)

var commutative = map[string]bool{
	"=": true, "bvadd": true, "bvmul": true, "bvand": true, "bvor": true, "bvxor": true,
	"fp.add" + nearest: true, "fp.mul" + nearest: true,
}

// make returns the term for a node, or a simpler one with the same value. Constants fold, so that the
// mask of a shuffle picks its bytes here, and a case in which a constant is known is often settled here.
func (f *formula) make(n node) term {
	x, y := n.args[0], n.args[1]
	if commutative[n.op] && !y.isLiteral() && (x.isLiteral() || x.id > y.id) {
		n.args[0], n.args[1] = y, x
	}
	if t, folded := compute(n); folded {
		return t
	} else if t, folded = f.simplify(n); folded {
		return t
	}
	return f.intern(n)
}

func truth(b bool) term {
	if b {
		return yes
	}
	return no
}

func (t term) signed() int64 { return dag.Type(t.width).Wrap(int64(t.k)) }

// compute applies an operator to literals of at most 64 bits.
func compute(n node) (term, bool) {
	x, y, w := n.args[0], n.args[1], n.width
	if !x.isLiteral() || !y.isLiteral() || !n.args[2].isLiteral() || w > 64 || x.width > 64 {
		return no, false
	}
	var k uint64
	switch n.op {
	case "not":
		return truth(x == no), true
	case "=":
		return truth(x == y), true
	case opDiffers:
		return truth((x.k^y.k)&n.args[2].k != 0), true
	case "bvult":
		return truth(x.k < y.k), true
	case "bvslt":
		return truth(x.signed() < y.signed()), true
	case "bvadd":
		k = x.k + y.k
	case "bvsub":
		k = x.k - y.k
	case "bvmul":
		k = x.k * y.k
	case "bvudiv":
		if k = ^k; y.k != 0 {
			k = x.k / y.k
		}
	case "bvurem":
		if k = x.k; y.k != 0 {
			k %= y.k
		}
	case "bvand":
		k = x.k & y.k
	case "bvor":
		k = x.k | y.k
	case "bvxor":
		k = x.k ^ y.k
	case "bvnot":
		k = ^x.k
	case "bvshl":
		k = x.k << y.k
	case "bvlshr":
		k = x.k >> y.k
	case "bvashr":
		k = uint64(x.signed() >> y.k)
	case "extract":
		k = x.k >> n.index
	case "concat":
		k = x.k<<y.width | y.k
	case string(unsigned):
		k = x.k
	case string(signed):
		k = uint64(x.signed())
	case opOnes:
		k = uint64(bits.OnesCount64(x.k))
	case opCtz:
		k = uint64(min(bits.TrailingZeros64(x.k), w))
	case opClz:
		k = uint64(w - bits.Len64(x.k))
	default:
		return no, false
	}
	return literal(w, k), true
}

func (t term) is(k int) bool { return t == like(t, k) && t.width > 0 && (k >= 0 || t.width <= 64) }

func (t term) isPower() bool { return t.isLiteral() && bits.OnesCount64(t.k) == 1 }

func (f *formula) simplify(n node) (term, bool) {
	x, y, z := n.args[0], n.args[1], n.args[2]
	switch inner := f.at(x); n.op {
	case "not":
		return inner.args[0], inner.op == "not"
	case "and", "or":
		decisive := truth(n.op == "or")
		switch {
		case x == decisive, y == decisive, inner.op == "not" && inner.args[0] == y, f.at(y).op == "not" && f.at(y).args[0] == x:
			return decisive, true
		case x.isLiteral():
			return y, true
		}
		return x, y.isLiteral() || x == y
	case "ite":
		if x == no {
			return z, true
		}
		return y, x == yes || y == z
	case "fp.neg", "fp.sub" + nearest, "fp.mul" + nearest, "fp.add" + nearest, "fp.fma" + nearest:
		return f.simplifySigns(n)
	case opDiffers:
		if inner.op == "ite" && inner.args[1] == y {
			return f.and(f.not(inner.args[0]), f.apply(opDiffers, inner.args[2], y, z)), true
		}
		return no, x == y || z.is(0)
	case "=":
		return f.simplifyEquality(x, y)
	case "bvult", "bvslt":
		return no, x == y
	case "bvadd":
		if inner.op == n.op && y.isLiteral() && inner.args[1].isLiteral() && n.width <= 64 {
			return f.add(inner.args[0], f.add(inner.args[1], y)), true
		}
		return x, y.is(0)
	case "bvsub", "bvxor", "bvshl", "bvlshr", "bvashr":
		return x, y.is(0)
	case "bvand", "bvor":
		if y.is(0) && n.op == "bvand" || y.is(-1) && n.op == "bvor" {
			return y, true
		}
		return x, y.is(0) || y.is(-1) || x == y
	case "bvnot":
		return inner.args[0], inner.op == n.op
	case "bvmul", "bvudiv", "bvurem":
		return f.simplifyByPower(n.op, x, y)
	case "extract":
		return f.simplifyField(x, n.index, n.width)
	case "concat":
		if low := f.at(y); inner.op == "extract" && low.op == "extract" && inner.args[0] == low.args[0] && inner.index == low.index+low.width {
			return f.field(low.args[0], low.index, n.width), true
		}
	case string(unsigned), string(signed):
		if inner.op == n.op || inner.op == string(unsigned) {
			return f.sorted(n.width, inner.op, inner.args[0]), true
		}
		return literal(n.width, x.k), x.isLiteral() && x.width <= 64 && (n.op == string(unsigned) || x.signed() >= 0)
	}
	return no, false
}

func (f *formula) simplifyEquality(x, y term) (term, bool) {
	split := func(t term) (base term, offset uint64) {
		if n := f.at(t); n.op == "bvadd" && n.args[1].isLiteral() {
			return n.args[0], n.args[1].k
		}
		return t, 0
	}
	first, second := f.at(x), f.at(y)
	switch base, i := split(x); {
	case x.width == 0 && y == no:
		return f.not(x), true
	case x.width == 0 && y == yes:
		return x, true
	case first.op == "ite" && y.isLiteral() && first.args[1].isLiteral() && first.args[2].isLiteral():
		return f.or(f.and(first.args[0], truth(first.args[1] == y)), f.and(f.not(first.args[0]), truth(first.args[2] == y))), true
	case first.op == string(unsigned) && second.op == first.op && first.args[0].width == second.args[0].width:
		return f.equal(first.args[0], second.args[0]), true
	default:
		other, j := split(y)
		return truth(i == j), base == other
	}
}

// simplifySigns gives floats that differ only in where they are negated the same form. Rounding to nearest treats both signs alike.
func (f *formula) simplifySigns(n node) (term, bool) {
	negated := func(t term) term { return f.apply("fp.neg", t) }
	x, y := n.args[0], n.args[1]
	isNegation := func(t term) bool { return f.at(t).op == "fp.neg" }
	switch {
	case n.op == "fp.neg":
		return f.at(x).args[0], isNegation(x)
	case n.op == "fp.sub"+nearest:
		return f.apply("fp.add"+nearest, x, negated(y)), true
	case n.op == "fp.mul"+nearest && (isNegation(x) || isNegation(y)):
		if isNegation(y) {
			x, y = y, x
		}
		return negated(f.apply(n.op, negated(x), y)), true
	case n.op == "fp.fma"+nearest:
		isNegative := isNegation(x) != isNegation(y)
		for i, t := range n.args[:2] {
			if isNegation(t) {
				n.args[i] = negated(t)
			}
		}
		if n.args[0].id > n.args[1].id {
			n.args[0], n.args[1] = n.args[1], n.args[0]
		}
		if isNegative {
			n.args[0] = negated(n.args[0])
		}
		return f.intern(n), true
	}
	return no, false
}

func (f *formula) simplifyByPower(op string, x, y term) (term, bool) {
	if !y.isPower() {
		return y, y.is(0) && op == "bvmul"
	}
	switch shift := like(y, bits.TrailingZeros64(y.k)); op {
	case "bvmul":
		return f.apply("bvshl", x, shift), true
	case "bvudiv":
		return f.apply("bvlshr", x, shift), true
	}
	return f.bitAnd(x, literal(y.size(), y.k-1)), true
}

func (f *formula) simplifyField(x term, low, width int) (term, bool) {
	n := f.at(x)
	switch from := n.args[0].size(); {
	case width == x.size():
		return x, true
	case n.op == "extract":
		return f.field(n.args[0], n.index+low, width), true
	case n.op == "concat":
		split := n.args[1].size()
		if low >= split {
			return f.field(n.args[0], low-split, width), true
		} else if low+width <= split {
			return f.field(n.args[1], low, width), true
		}
		return f.join(f.field(n.args[1], low, split-low), f.field(n.args[0], 0, low+width-split)), true
	case n.op != string(unsigned) && n.op != string(signed):
	case low < from:
		return f.resize(extension(n.op), f.field(n.args[0], low, from-low), width), true
	case n.op == string(unsigned):
		return literal(width, 0), true
	}
	return no, false
}
