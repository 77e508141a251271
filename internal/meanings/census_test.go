package meanings

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// reason is why a record is not run.
type reason string

// The first two are no part of the share that must be run.
const (
	controlFlow reason = "control flow"
	privileged  reason = "privileged"

	movesStack     reason = "moves the stack pointer, which the runner needs"
	threadLocal    reason = "needs a thread-local variable"
	x87Stack       reason = "works on the x87's registers, which a state does not have"
	readsClock     reason = "reads a clock"
	nothingToCheck reason = "has no meaning, or none for one of its outputs"
)

var (
	x86Excuses = map[reason]string{
		privileged: `MONITOR|MWAIT`, movesStack: `PUSH|POP|PROBE`, threadLocal: `TPOFF|DTPOFF|GOTTPOFF`, x87Stack: `\w*X87\w+`, readsClock: `RDTSC`,
		nothingToCheck: `VZEROUPPER_asked|VZEROALL`, // they are calls only to the allocator
	}
	armExcuses = map[reason]string{
		privileged: `MRC|MCR|MRRC|MCRR|TPIDRPRW|PMCCNTR|WFI`, movesStack: `V?PUSH|V?POP|ADDSP|PROBE`, threadLocal: `TPOFF|GOTTPOFF|TLS\w+`,
	}
	riscvExcuses = map[reason]string{readsClock: `RD(CYCLE|TIME)\d+`, movesStack: `PROBE`, threadLocal: `(LOCALEXEC|INITIALEXEC|TLSINDEX)\d+`}
)

// leastShare is the percentage of a target's other records that must be run.
const leastShare = 95

// census counts the records of a target.
type census struct {
	seen                  map[string]bool
	ran, branches, trials int
	notRun                map[reason][]string
}

func (t *target) whyNotRun(r *record) reason {
	for why, names := range t.excuses {
		if regexp.MustCompile("^(?:" + names + ")$").MatchString(r.Name) {
			return why
		}
	}
	switch effect := t.effect(r.Inst); {
	case effect == dag.BrTable, r.Props&(mir.IsCall|mir.IsReturn) != 0, t.hasLabel(r) && !r.hasMeaning(), r.Name == t.prefix:
		return controlFlow
	case effect == dag.SetSP:
		return movesStack
	case !r.hasMeaning(), len(r.openOutputs()) > 0:
		return nothingToCheck
	}
	return ""
}

// add counts a record, and reports whether it is new and can be run.
func (c *census) add(t *target, r *record) bool {
	if c.seen == nil {
		c.seen, c.notRun = map[string]bool{}, map[reason][]string{}
	} else if c.seen[r.Name] {
		return false
	}
	c.seen[r.Name] = true
	switch why := t.whyNotRun(r); {
	case why != "":
		c.notRun[why] = append(c.notRun[why], r.Name)
		return false
	case t.hasLabel(r):
		c.branches++
	default:
		c.ran++
	}
	return true
}

func (c *census) report(t *testing.T) {
	all := len(c.seen) - c.branches - len(c.notRun[controlFlow]) - len(c.notRun[privileged])
	text := fmt.Sprintf("%d of %d records ran against their meanings (%.1f%%). So did %d branches. %d trials. Not run:",
		c.ran, all, 100*float64(c.ran)/float64(all), c.branches, c.trials)
	for _, why := range slices.Sorted(maps.Keys(c.notRun)) {
		text += fmt.Sprintf("\n%s: %s", why, strings.Join(c.notRun[why], " "))
	}
	if t.Log(text); 100*c.ran < leastShare*all {
		t.Errorf("less than %d%% of the records ran", leastShare)
	}
}
