package prove

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
)

// term is an expression of SMT-LIB: a literal, or a node of a formula. Equal expressions are equal terms.
type term struct {
	id    int32  // of its node, or 0 for a literal
	width int32  // of a bit vector; 0 for a Boolean; negated for a float
	k     uint64 // the value of a literal
}

var yes, no = term{k: 1}, term{}

func (t term) isLiteral() bool { return t.id == 0 }
func (t term) size() int       { return int(t.width) }

// node is an operator with its arguments. Besides SMT-LIB's there are those below.
type node struct {
	op    string
	args  [3]term
	arity int
	width int
	index int // the lowest bit of an extract, or the number of a variable
}

const (
	opVariable = "variable"
	opMemory   = "memory"  // the byte at an address, with a ninth bit for poison
	opDiffers  = "differs" // whether two vectors differ in a bit that the third has. It is never negated.
	opOnes     = "ones"
	opCtz      = "ctz"
	opClz      = "clz"
)

var predicateOperators = map[string]bool{
	"=": true, opDiffers: true, "bvult": true, "bvslt": true,
	"fp.eq": true, "fp.lt": true, "fp.gt": true, "fp.isNaN": true, "fp.isZero": true,
}

// formula holds the nodes of one claim.
type formula struct {
	nodes []node
	terms map[node]term
	named map[string]term
}

func newFormula() formula {
	return formula{nodes: make([]node, 1), terms: map[node]term{}, named: map[string]term{}}
}

// at returns the node of a term. That of a literal has no operator.
func (f *formula) at(t term) node { return f.nodes[t.id] }

func (f *formula) intern(n node) term {
	t, known := f.terms[n]
	if !known {
		t = term{id: int32(len(f.nodes)), width: int32(n.width)}
		f.terms[n], f.nodes = t, append(f.nodes, n)
	}
	return t
}

// fresh returns a new variable. A width of 0 makes it a Boolean.
func (f *formula) fresh(width int) term {
	return f.intern(node{op: opVariable, width: width, index: len(f.nodes)})
}

// free returns the variable with that name.
func (f *formula) free(width int, name string) term {
	if _, known := f.named[name]; !known {
		f.named[name] = f.fresh(width)
	}
	return f.named[name]
}

// sorted applies an operator whose result has the given width.
func (f *formula) sorted(width int, op string, args ...term) term {
	n := node{op: op, width: width}
	n.arity = copy(n.args[:], args)
	return f.make(n)
}

// apply is sorted for a predicate, or for an operator whose result has the sort of its last argument.
func (f *formula) apply(op string, args ...term) term {
	if predicateOperators[op] {
		return f.sorted(0, op, args...)
	}
	return f.sorted(args[len(args)-1].size(), op, args...)
}

// rewrite rebuilds a term from its leaves up. change is given each node with its new arguments, and returns what stands for it.
func (f *formula) rewrite(root term, change func(old term, n node) term) term {
	return f.rewriter(change)(root)
}

// rewriter is rewrite for several terms that share parts.
func (f *formula) rewriter(change func(old term, n node) term) func(term) term {
	done := map[term]term{}
	var visit func(t term) term
	visit = func(t term) term {
		result, known := done[t]
		if t.isLiteral() {
			return t
		} else if !known {
			n := f.at(t)
			for i := range n.arity {
				n.args[i] = visit(n.args[i])
			}
			result = change(t, n)
			done[t] = result
		}
		return result
	}
	return visit
}

// remake is make for a node that may be that of old still.
func (f *formula) remake(old term, n node) term {
	if n == f.at(old) {
		return old
	}
	return f.make(n)
}

// substitution returns a function that puts values in the place of terms.
func (f *formula) substitution(values map[term]term) func(term) term {
	return f.rewriter(func(old term, n node) term {
		if value, known := values[old]; known {
			return value
		}
		return f.remake(old, n)
	})
}

// cone returns the nodes that some terms are made of, each after its arguments.
func (f *formula) cone(roots ...term) (all []term) {
	seen := map[int32]bool{0: true}
	var visit func(t term)
	visit = func(t term) {
		if n := &f.nodes[t.id]; !seen[t.id] {
			seen[t.id] = true
			for _, arg := range n.args[:n.arity] {
				visit(arg)
			}
			all = append(all, t)
		}
	}
	for _, t := range roots {
		visit(t)
	}
	return all
}

func (f *formula) and(terms ...term) term { return f.chain("and", yes, terms) }
func (f *formula) or(terms ...term) term  { return f.chain("or", no, terms) }
func (f *formula) not(t term) term        { return f.apply("not", t) }
func (f *formula) implies(x, y term) term { return f.or(f.not(x), y) }
func (f *formula) equal(x, y term) term   { return f.apply("=", x, y) }
func (f *formula) ite(c, x, y term) term  { return f.apply("ite", c, x, y) }
func (f *formula) below(x, y term) term   { return f.apply("bvult", x, y) }
func (f *formula) atMost(x, y term) term  { return f.not(f.below(y, x)) }
func (f *formula) less(x, y term) term    { return f.apply("bvslt", x, y) }
func (f *formula) add(x, y term) term     { return f.apply("bvadd", x, y) }
func (f *formula) sub(x, y term) term     { return f.apply("bvsub", x, y) }
func (f *formula) negate(x term) term     { return f.sub(like(x, 0), x) }
func (f *formula) bitAnd(x, y term) term  { return f.apply("bvand", x, y) }
func (f *formula) bitOr(x, y term) term   { return f.apply("bvor", x, y) }
func (f *formula) bitXor(x, y term) term  { return f.apply("bvxor", x, y) }
func (f *formula) bitNot(x term) term     { return f.apply("bvnot", x) }
func (f *formula) isZero(x term) term     { return f.equal(x, like(x, 0)) }
func (f *formula) isTrue(x term) term     { return f.not(f.isZero(x)) }
func (f *formula) isNegative(x term) term { return f.bit(x, x.size()-1) }
func (f *formula) bit(x term, i int) term { return f.equal(f.field(x, i, 1), literal(1, 1)) }

func (f *formula) chain(op string, result term, terms []term) term {
	for _, t := range terms {
		result = f.apply(op, result, t)
	}
	return result
}

// literal returns k modulo 2^width, for a width of at most 64, and otherwise k unsigned.
func literal[T int | int64 | uint64](width int, k T) term {
	return term{width: int32(width), k: uint64(k) & dag.LowMask(width)}
}

// like returns a literal as wide as x.
func like(x term, k int) term { return literal(x.size(), k) }

func word[T int | int64 | uint64](k T) term { return literal(64, k) }

// number returns 1 if c holds, or else 0.
func (f *formula) number(width int, c term) term {
	return f.ite(c, literal(width, 1), literal(width, 0))
}

// lowMask returns n ones.
func (f *formula) lowMask(n term) term { return f.bitNot(f.apply("bvshl", like(n, -1), n)) }

// merge returns the bits of x where mask has ones, and else those of y.
func (f *formula) merge(mask, x, y term) term {
	return f.bitOr(f.bitAnd(x, mask), f.bitAnd(y, f.bitNot(mask)))
}

// field returns width bits of x from the bit low up.
func (f *formula) field(x term, low, width int) term {
	return f.make(node{op: "extract", args: [3]term{x}, arity: 1, width: width, index: low})
}

// join returns its arguments side by side, the lowest first.
func (f *formula) join(pieces ...term) term {
	result := pieces[0]
	for _, piece := range pieces[1:] {
		result = f.sorted(piece.size()+result.size(), "concat", piece, result)
	}
	return result
}

// extension is a way to widen a bit vector.
type extension string

const (
	unsigned extension = "zero_extend"
	signed   extension = "sign_extend"
)

func (f *formula) resize(how extension, x term, to int) term {
	if to <= x.size() {
		return f.field(x, 0, to)
	}
	return f.sorted(to, string(how), x)
}

// reversed returns x with its groups of size bits in the opposite order.
func (f *formula) reversed(x term, size int) term {
	var groups []term
	for low := x.size() - size; low >= 0; low -= size {
		groups = append(groups, f.field(x, low, size))
	}
	return f.join(groups...)
}

// has reports whether some node of a term has one of the operators.
func (f *formula) has(root term, is func(op string) bool) bool {
	return slices.ContainsFunc(f.cone(root), func(t term) bool { return is(f.at(t).op) })
}
