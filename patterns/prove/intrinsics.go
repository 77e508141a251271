package prove

import (
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// intrinsic is what a call means for each lane.
type intrinsic struct {
	numArgs int
	lane    func(c *claim, x, y value) value
}

// intrinsics has those that LLVM's LangRef defines on floats. It gives a target's own no meaning,
// and nor can the DAG state an atomic or a thread-local access.
var intrinsics = map[string]intrinsic{
	"llvm.minnum": extreme("fp.lt"), "llvm.minimumnum": extreme("fp.lt"), "llvm.maxnum": extreme("fp.gt"), "llvm.maximumnum": extreme("fp.gt"),
	"llvm.floor": integral("RTN"), "llvm.ceil": integral("RTP"), "llvm.trunc": integral("RTZ"),
	"llvm.roundeven": integral("RNE"), "llvm.rint": integral("RNE"), "llvm.nearbyint": integral("RNE"),
}

// extreme passes over a NaN, and takes -0 as less than +0. The LangRef lets a signalling NaN count as a quiet one.
func extreme(order string) intrinsic {
	return intrinsic{2, func(c *claim, x, y value) value {
		winsTie := c.and(c.apply("fp.eq", c.asFloat(x), c.asFloat(y)), c.equal(c.isNegative(x.bits), truth(order == "fp.lt")))
		v := c.choose(c.or(c.isNaN(y), c.apply(order, c.asFloat(x), c.asFloat(y)), winsTie), x, y)
		v.poison, v.anyNaN = c.or(x.poison, y.poison), true
		return v
	}}
}

func integral(rounding string) intrinsic {
	return intrinsic{1, func(c *claim, x, _ value) value {
		v := c.rounded(x.typ, c.apply(opToIntegral+rounding, c.asFloat(x)))
		v.poison = x.poison
		return v
	}}
}

func meaningOf(rule *table.NamedRule) intrinsic {
	name, _, _ := strings.Cut(rule.Name, "#")
	return intrinsics[name]
}

// HasClaim reports whether there is something to prove of a rule. There is not if it is
// an instruction's own meaning, has been replaced, or is for an intrinsic that has no stated meaning.
func HasClaim(rule *table.NamedRule) bool {
	return !rule.Plain && rule.Variants.Len > 0 && (rule.Stage != table.Intrinsic || meaningOf(rule).lane != nil)
}

// intrinsic is match for the pattern of an intrinsic, whose arguments all have its type.
func (c *claim) intrinsic(rule *table.NamedRule) value {
	t, meaning := c.types[0], meaningOf(rule)
	var args []value
	for i := 1; i < len(c.steps); {
		if step := &c.steps[i]; step.Op == dag.Arg {
			i++
			continue
		}
		c.types[c.steps[i].Slot] = t
		var arg value
		arg, i = c.match(i)
		args = append(args, arg)
	}
	if len(args) != meaning.numArgs {
		giveUp("it has %d arguments, not %d", len(args), meaning.numArgs)
	}
	x, y := args[0], args[len(args)-1]
	if !t.IsVector() {
		return meaning.lane(c, x, y)
	}
	return c.vectorOf(t, func(i int) value { return meaning.lane(c, x.lanes[i], y.lanes[i]) })
}
