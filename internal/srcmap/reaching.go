package srcmap

import (
	"math"
	"slices"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
)

// reacher finds which claim holds at a point of the IR, for one variable at a time. The ends of the variable's
// fragments cut it into parts, each of which a claim covers or not. A claim is an index into own, or none.
type reacher struct {
	own    []claim
	starts []uint32 // of the parts; the last has no end
	fixed  []int32  // by part: the claim that holds everywhere, or varies
	top    int32    // the block that dominates all the claims

	atStart  []knownClaim // by block and part
	stamp    int32        // counts the variables
	searched []int32      // by block: the last search that came there
	searches int32
	work     []int32
}

type knownClaim struct{ stamp, claim int32 }

const (
	varies   = none - 1
	maxParts = 32
)

func (c *claim) covers(start uint32) bool { return c.To == 0 || c.From <= start && start < c.To }

func (l *Locator) blockOf(inst int32) int32 { return int32(l.source.Insts[inst].Block) }

// beginVariable readies the search among some claims, and reports whether they have few enough parts.
func (l *Locator) beginVariable(claims []claim) bool {
	l.own, l.starts, l.fixed, l.top = claims, append(l.starts[:0], 0), l.fixed[:0], none
	if l.stamp++; l.isOneObject() {
		l.fixed = append(l.fixed, 0)
		return true
	}
	for i := range claims {
		for _, end := range [...]uint32{claims[i].From, claims[i].To} {
			if at, found := slices.BinarySearch(l.starts, end); !found {
				l.starts = slices.Insert(l.starts, at, end)
			}
		}
		if len(l.starts) > maxParts {
			return false
		}
	}
	for _, start := range l.starts {
		l.fixed = append(l.fixed, l.lastingClaim(start))
	}
	return true
}

// isOneObject reports whether the first claim puts the whole variable in memory, and the others only confirm that.
func (l *Locator) isOneObject() bool {
	first := &l.own[0]
	return first.To == 0 && !slices.ContainsFunc(l.own, func(c claim) bool { return !c.isLasting || !l.agree(first, &c) })
}

func (l *Locator) lastingClaim(start uint32) int32 {
	found := int32(none)
	for i := range l.own {
		switch c := &l.own[i]; {
		case !c.covers(start):
		case !c.isLasting || found != none && !l.agree(&l.own[found], c):
			return varies
		case found == none:
			found = int32(i)
		}
	}
	return found
}

// claimsAt fills in the claim of each part ahead of an instruction, and returns the instructions for which the same hold.
func (l *Locator) claimsAt(inst int32, claims []int32) (from, to int32) {
	block := l.blockOf(inst)
	span, n := l.source.Blocks[block].Insts, l.countUpTo(inst)
	for part, c := range l.fixed {
		if c == varies {
			if c = l.lastInBlock(part, n, span); c == varies {
				c = l.claimAtStart(part, block)
			}
		}
		claims[part] = c
	}
	if from, to = span.Start, span.Start+span.Len; n > 0 {
		from = max(from, l.own[n-1].before)
	}
	if n < len(l.own) {
		to = min(to, l.own[n].before)
	}
	return from, to
}

// claimsInDoubt is claimsAt for a step that may stand for any instruction, once the first block has run.
func (l *Locator) claimsInDoubt(claims []int32) {
	for part, c := range l.fixed {
		if claims[part] = c; c == varies {
			if claims[part] = none; len(l.own) == 1 && l.own[0].before == l.source.Blocks[0].Insts.Start && l.own[0].covers(l.starts[part]) {
				claims[part] = 0
			}
		}
	}
}

// countUpTo returns how many claims come before an instruction.
func (l *Locator) countUpTo(inst int32) int {
	low, high := 0, len(l.own)
	for low < high {
		if middle := (low + high) / 2; l.own[middle].before <= inst {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// lastInBlock returns the last of the first n claims that is in a block and covers a part, or varies.
func (l *Locator) lastInBlock(part, n int, block ir.Span) int32 {
	for i := n - 1; i >= 0 && l.own[i].before >= block.Start; i-- {
		if l.fuel--; l.own[i].covers(l.starts[part]) {
			return int32(i)
		}
	}
	return varies
}

// claimAtStart returns the claim on which all paths to a block agree.
func (l *Locator) claimAtStart(part int, block int32) int32 {
	if l.top == none {
		l.beginSearches()
	}
	known := func(b int32) *knownClaim { return &l.atStart[int(b)*len(l.starts)+part] }
	if k := known(block); k.stamp == l.stamp {
		return k.claim
	}
	l.searches++
	l.searched[block], l.work = l.searches, append(l.work[:0], block)
	found := int32(varies)
	for i := 0; i < len(l.work) && found != none; i++ {
		b := l.work[i]
		if l.fuel--; b == l.top || !l.flow.Dominates(l.top, b) || l.fuel < 0 {
			found = none // a path from the entry has no claim
			break
		}
		for _, pred := range l.flow.Preds(b) {
			if l.fuel--; !l.flow.Reachable(pred) {
				continue
			}
			span := l.source.Blocks[pred].Insts
			c := l.lastInBlock(part, l.countUpTo(span.Start+span.Len-1), span)
			if k := known(pred); c == varies && k.stamp == l.stamp {
				c = k.claim
			}
			switch {
			case c == varies && l.searched[pred] != l.searches:
				l.searched[pred], l.work = l.searches, append(l.work, pred)
			case c == varies:
			case found == varies:
				found = c
			case c == none || found != none && !l.agree(&l.own[found], &l.own[c]):
				found = none
			}
		}
	}
	if found < 0 { // which tells nothing of the blocks on the way
		found, l.work = none, l.work[:1]
	}
	for _, b := range l.work {
		*known(b) = knownClaim{l.stamp, found}
	}
	return found
}

func (l *Locator) beginSearches() {
	blocks := len(l.source.Blocks)
	if n := blocks * len(l.starts); n > len(l.atStart) || l.stamp > math.MaxInt32/2 {
		l.atStart, l.stamp = flat.Zeroed(l.atStart, max(n, 2*len(l.atStart))), 1
	}
	if blocks > len(l.searched) || l.searches > math.MaxInt32/2 {
		l.searched, l.searches = flat.Zeroed(l.searched, max(blocks, len(l.searched))), 0
	}
	l.top = l.blockOf(l.own[0].before)
	for i := range l.own {
		for b := l.blockOf(l.own[i].before); !l.flow.Dominates(l.top, b); l.fuel-- {
			l.top = l.flow.IDom(l.top)
		}
	}
}
