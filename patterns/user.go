package patterns

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// userFiles holds what is different for the files that a user adds to a target's.
type userFiles struct {
	firstRule   int32
	hasRegister func(class uint8, name string) bool
}

// allow refuses the statements that only name code of the target, which a file cannot bring along.
func (u *userFiles) allow(keyword token) {
	if u != nil && slices.Contains([]string{"class", "mode", "directive", "modifier"}, keyword.text) {
		keyword.at.fail("only a target can declare a %s, since its code is built in", keyword.text)
	}
}

// overrides reports whether a rule is the user's, and the one that it hides is built in.
func (u *userFiles) overrides(winner, hidden int32) bool {
	return winner >= u.firstRule && hidden < u.firstRule
}

func (u *userFiles) checkRegister(at position, class *table.Kind, name string) {
	if u != nil && u.hasRegister != nil && !u.hasRegister(class.Index, name) {
		at.fail("%s is not one of the registers of %s", name, class.Name)
	}
}

// MaxNesting is how many rules an Applier applies within one another.
const MaxNesting = maxDepth

// Subject returns the node that a rule has matched, while Fired hears of that rule.
func (a *Applier) Subject() dag.SDValue { return a.matchers[a.depth].Nodes[0] }
