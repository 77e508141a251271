package prove

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// The laws of sums and products are beyond a solver that works on bits. So vectors that are to be equal
// are first multiplied out here. That can show only that they are equal, never that they differ.

// monomial is a product of atoms: their numbers in order, in two bytes each.
type monomial string

// polynomial gives each monomial an integer coefficient. It is never changed once it is made.
type polynomial map[monomial]*big.Int

// algebra turns vectors into polynomials.
type algebra struct {
	*formula
	byBits bool // the atoms are the bits of vectors, not whole ones
	atoms  map[any]monomial
	isBit  map[monomial]bool
	done   map[lowBits]polynomial
	work   int
}

type lowBits struct {
	of term
	n  int
}

// maxWork bounds how many monomials are made in comparing two vectors.
const maxWork = 1 << 20

// cancelled returns the same goal without the differences that algebra rules out.
func (f *formula) cancelled(goal term, byBits bool) term {
	return f.rewrite(goal, func(old term, n node) term {
		if n.op == opDiffers && f.isIdentity(n.args[0], n.args[1], byBits) {
			return no
		}
		return f.remake(old, n)
	})
}

func (f *formula) isIdentity(x, y term, byBits bool) bool {
	a := algebra{formula: f, byBits: byBits, atoms: map[any]monomial{}, isBit: map[monomial]bool{}, done: map[lowBits]polynomial{}}
	return len(a.low(f.sub(x, y), x.size())) == 0 && a.work < maxWork
}

func power(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

var minusOne, unit = big.NewInt(-1), polynomial{"": big.NewInt(1)}

func (a *algebra) atom(key any, isBit bool) polynomial {
	if a.atoms[key] == "" {
		a.atoms[key] = monomial(binary.BigEndian.AppendUint16(nil, uint16(len(a.atoms))))
		a.isBit[a.atoms[key]], a.work = isBit, a.work+maxWork>>16
	}
	return polynomial{a.atoms[key]: unit[""]}
}

// accumulate adds p times k times m to a polynomial that is being made.
func (a *algebra) accumulate(sum, p polynomial, k *big.Int, m monomial) polynomial {
	if a.work += len(p); a.work >= maxWork {
		return sum
	}
	for other, coefficient := range p {
		both, term := a.combined(m, other), new(big.Int).Mul(coefficient, k)
		if before := sum[both]; before != nil {
			term.Add(term, before)
		}
		if sum[both] = term; term.Sign() == 0 {
			delete(sum, both)
		}
	}
	return sum
}

// combined multiplies monomials. A bit is its own square.
func (a *algebra) combined(x, y monomial) (both monomial) {
	for x != "" && y != "" {
		if x[:2] > y[:2] {
			x, y = y, x
		}
		if x[:2] != y[:2] || !a.isBit[x[:2]] {
			both += x[:2]
		}
		x = x[2:]
	}
	return both + x + y
}

// plus returns p + k*q.
func (a *algebra) plus(p polynomial, k *big.Int, q polynomial) polynomial {
	sum := polynomial{}
	maps.Copy(sum, p)
	return a.accumulate(sum, q, k, "")
}

func (a *algebra) times(p, q polynomial) polynomial {
	sum := polynomial{}
	for m, k := range q {
		a.accumulate(sum, p, k, m)
	}
	return sum
}

// split returns q and r such that p is q*2^n + r, where the coefficients of r are from 1 to 2^n - 1.
func (a *algebra) split(p polynomial, n int) (q, r polynomial) {
	q, r, a.work = polynomial{}, polynomial{}, a.work+len(p)
	for m, k := range p {
		high := new(big.Int).Rsh(k, uint(n))
		low := new(big.Int).Lsh(high, uint(n))
		if low.Sub(k, low); low.Sign() != 0 {
			r[m] = low
		}
		if high.Sign() != 0 {
			q[m] = high
		}
	}
	return q, r
}

// low returns a polynomial that equals x modulo 2^n, where x has at least n bits.
func (a *algebra) low(x term, n int) polynomial {
	key := lowBits{x, n}
	if a.done[key] == nil {
		_, a.done[key] = a.split(a.expand(x, n), n)
	}
	return a.done[key]
}

func (a *algebra) expand(t term, n int) polynomial {
	op := a.at(t)
	switch x, y := op.args[0], op.args[1]; {
	case t.isLiteral():
		return polynomial{"": new(big.Int).SetUint64(t.k)}
	case op.op == "bvadd":
		return a.plus(a.low(x, n), unit[""], a.low(y, n))
	case op.op == "bvsub":
		return a.plus(a.low(x, n), minusOne, a.low(y, n))
	case op.op == "bvnot":
		return a.plus(polynomial{"": minusOne}, minusOne, a.low(x, n))
	case op.op == "bvmul":
		return a.times(a.low(x, n), a.low(y, n))
	case op.op == "bvshl" && y.isLiteral():
		shift := int(min(y.k, uint64(n)))
		return a.plus(nil, power(shift), a.low(x, n-shift))
	case op.op == "bvshl" && !x.is(1):
		return a.times(a.low(x, n), a.low(a.apply("bvshl", like(x, 1), y), n))
	case op.op == "extract" && op.index == 0, (op.op == string(unsigned) || op.op == string(signed)) && n <= x.size():
		return a.low(x, n)
	case a.byBits:
		return a.slice(t, 0, n)
	}
	return a.atom(t, false)
}

// slice returns the number in n bits of t from bit low up, exactly. Bits past the top are 0.
func (a *algebra) slice(t term, low, n int) polynomial {
	op, n := a.at(t), min(n, t.size()-low)
	x, y := op.args[0], op.args[1]
	// twoPieces puts the piece that starts at the given bit of t above what lies below it.
	twoPieces := func(below term, at int, above func(low, n int) polynomial) polynomial {
		lower := min(max(at-low, 0), n)
		if lower == n {
			return a.slice(below, low, n)
		}
		return a.plus(a.slice(below, low, lower), power(lower), above(max(low-at, 0), n-lower))
	}
	switch shift := int(min(y.k, uint64(t.size()))); {
	case n <= 0:
		return nil
	case t.isLiteral():
		return a.plus(nil, new(big.Int).SetUint64(t.k>>low&(1<<n-1)), unit)
	case op.op == "extract":
		return a.slice(x, op.index+low, n)
	case op.op == string(unsigned):
		return a.slice(x, low, n)
	case op.op == string(signed):
		return twoPieces(x, x.size(), func(_, n int) polynomial {
			return a.plus(nil, new(big.Int).Add(power(n), minusOne), a.slice(x, x.size()-1, 1))
		})
	case op.op == "concat":
		return twoPieces(y, y.size(), func(low, n int) polynomial { return a.slice(x, low, n) })
	case op.op == "bvshl" && y.isLiteral():
		return twoPieces(like(t, 0), shift, func(low, n int) polynomial { return a.slice(x, low, n) })
	case op.op == "bvlshr" && y.isLiteral():
		return a.slice(x, low+shift, n)
	case op.op == "bvashr" && y.isLiteral():
		return a.slice(a.resize(signed, x, x.size()+shift), low+shift, n)
	case op.op == "bvadd", op.op == "bvsub", op.op == "bvmul":
		p := a.low(t, low+n)
		return a.plus(a.floor(p, low), new(big.Int).Neg(power(n)), a.floor(p, low+n))
	case (op.op == "bvand" || op.op == "bvor" || op.op == "bvxor") && y.isLiteral() && t.width <= 64 && y.k>>low&(1<<n-1) == 0:
		if op.op == "bvand" {
			return nil
		}
		return a.slice(x, low, n)
	case op.op == "bvand" && y.isLiteral() && t.width <= 64 && ^y.k>>low&(1<<n-1) == 0:
		return a.slice(x, low, n)
	case n > 1:
		half := n / 2
		return a.plus(a.slice(t, low, half), power(half), a.slice(t, low+half, n-half))
	case op.op == "bvnot":
		return a.plus(unit, minusOne, a.slice(x, low, 1))
	case op.op == "bvand":
		return a.times(a.slice(x, low, 1), a.slice(y, low, 1))
	case op.op == "bvor", op.op == "bvxor":
		p, q, overlap := a.slice(x, low, 1), a.slice(y, low, 1), minusOne
		if op.op == "bvxor" {
			overlap = big.NewInt(-2)
		}
		return a.plus(a.plus(p, unit[""], q), overlap, a.times(p, q))
	}
	return a.atom(lowBits{t, low}, true)
}

// floor returns p / 2^n, rounded down. What does not divide is an atom, unless it is too small to count.
func (a *algebra) floor(p polynomial, n int) polynomial {
	q, r := a.split(p, n)
	// A factor that r shares with 2^n cancels.
	common := n
	for _, k := range r {
		common = min(common, int(k.TrailingZeroBits()))
	}
	r, _ = a.split(r, common)
	n -= common
	var name strings.Builder
	greatest, ofBits := new(big.Int), true
	for _, m := range slices.Sorted(maps.Keys(r)) {
		fmt.Fprintf(&name, "%x*%x+", r[m].Bytes(), string(m))
		for greatest.Add(greatest, r[m]); m != ""; m = m[2:] {
			ofBits = ofBits && a.isBit[m[:2]]
		}
	}
	if ofBits && greatest.BitLen() <= n {
		return q
	}
	return a.plus(q, unit[""], a.atom(fmt.Sprint(name.String(), "/", n), false))
}
