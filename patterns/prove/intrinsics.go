package prove

import (
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// intrinsics has what a call means for each lane, where LLVM's LangRef says so in terms that the DAG has.
// It gives a target's own intrinsics no meaning, and nor can the DAG state an atomic or a thread-local access.
var intrinsics = map[string]func(c *claim, x, y value) value{
	"llvm.minnum": func(c *claim, x, y value) value { return c.extreme("fp.lt", x, y) },
	"llvm.maxnum": func(c *claim, x, y value) value { return c.extreme("fp.gt", x, y) },
}

// extreme is C's fmin or fmax: it passes over a NaN, and may take either of two zeros.
func (c *claim) extreme(order string, x, y value) value {
	preferred := c.unspecified(x.bits.size(), no)
	isTie, takesFirst := c.apply("fp.eq", c.asFloat(x), c.asFloat(y)), c.equal(preferred, x.bits)
	v := c.choose(c.or(c.isNaN(y), c.apply(order, c.asFloat(x), c.asFloat(y)), c.and(isTie, takesFirst)), x, y)
	v.poison, v.anyNaN, v.choice = c.or(x.poison, y.poison), true, preferred
	return v
}

func meaningOf(rule *table.Rule) func(c *claim, x, y value) value {
	name, _, _ := strings.Cut(rule.Name, "#")
	return intrinsics[name]
}

// HasClaim reports whether there is something to prove of a rule. There is not if it is
// an instruction's own meaning, has been replaced, or is for an intrinsic that has no stated meaning.
func HasClaim(rule *table.Rule) bool {
	return !rule.Plain && rule.Variants.Len > 0 && (rule.Stage != table.Intrinsic || meaningOf(rule) != nil)
}

// intrinsic is match for the pattern of an intrinsic, whose arguments all have its type.
func (c *claim) intrinsic(rule *table.Rule) value {
	t := c.types[0]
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
	if len(args) != 2 {
		giveUp("it has %d arguments, not 2", len(args))
	} else if !t.IsVector() {
		return meaningOf(rule)(c, args[0], args[1])
	}
	return c.vectorOf(t, func(i int) value { return meaningOf(rule)(c, args[0].lanes[i], args[1].lanes[i]) })
}
