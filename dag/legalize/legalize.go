// Package legalize rewrites a DAG until a target has all of its types and operations.
// docs/legalization.md describes what goes in and what comes out.
package legalize

import (
	_ "embed"
	"sync"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// Library makes calls of support routines.
type Library interface {
	// Call returns the value of n, computed by a pure call. The operands of n are
	// in legalised form, and so is the result.
	Call(n dag.SDNode) dag.SDValue
}

// Target is what legalisation must know of a target, beyond its native operations.
type Target struct {
	Word  dag.Type     // I32 or I64
	Legal dag.TypeSet  // the types that it has, those that are not numbers included
	Rules *table.Table // its expand rules are tried before the generic ones

	// AlignedFloats is set if a float can only be loaded or stored at a multiple of 4.
	AlignedFloats bool

	// AlignedAccesses is set if anything can only be loaded or stored at a multiple of its size.
	AlignedAccesses bool

	// Lower, if it is not nil, sees each operation on vectors before any rule. It returns what replaces it, or 0.
	Lower func(g *dag.Graph, v dag.SDValue) dag.SDValue
}

// Legalizer holds one worker's storage. Its zero value is ready.
type Legalizer struct {
	g       *dag.Graph
	applier *patterns.Applier
	target  *Target
	lib     Library

	setting *table.Setting // the target's
	generic table.Setting  // the same, with the features of the generic rules
	spare   []dag.SDValue  // holds the limbs of the node at hand
	again   bool           // Operations has made nodes that it has not looked at

	shuffles bool // are lowered too
}

//go:embed rules.bin
var rulesData string

var loadRules = sync.OnceValue(func() *table.Table { return table.Load(rulesData) })

// Rules returns the table of the generic expansions.
func Rules() *table.Table { return loadRules() }

func (l *Legalizer) start(a *patterns.Applier, t *Target, lib Library) {
	l.g, l.applier, l.setting, l.target, l.lib = a.Graph, a, a.Setting, t, lib
}

func (l *Legalizer) isLegal(t dag.Type) bool { return t.Set()&l.target.Legal != 0 }
