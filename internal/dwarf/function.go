// Package dwarf writes DWARF, from a module's metadata and from what package srcmap finds in each function.
//
// It makes bytes, with a field wherever the linker or the assembler knows better. Each unit stands
// by itself: it has its own line table, and its own entries for whatever it mentions.
package dwarf

import (
	dw "debug/dwarf"

	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/obj"
)

// Function is the debug information of one obj.Code.
type Function struct {
	Frame *obj.Frame // for .debug_frame, or nil. The At of its steps are Spots

	// The rest is empty unless it has a subprogram.
	Body        int
	Unit        debuginfo.ID
	Lines       []obj.SourceLine // each File is the ID of a node
	Scopes      []Scope          // the first is the function's own, and parents come before their children
	Ranges      []Range
	Variables   []Variable
	Places      []Place
	Expressions []byte
}

// Range is a stretch of code, without its end.
type Range struct{ From, To obj.Spot }

// Scope is a subprogram, an inlined call, or a block that has variables.
type Scope struct {
	Node      debuginfo.ID
	Parent    int32
	IsBlock   bool
	Call      Call    // if it is an inlined call
	Ranges    ir.Span // in order
	Variables ir.Span // parameters first
}

// Call is the place of a call in the source.
type Call struct {
	File         debuginfo.ID
	Line, Column uint32
}

// Variable is a variable or a label in one Scope.
type Variable struct {
	Node    debuginfo.ID
	Places  ir.Span // a label has one, which is where it starts
	Tag     dw.Tag
	IsFixed bool // its one place holds wherever it is in scope
}

// Place tells where a variable is during a Range.
type Place struct {
	Range
	Expression ir.Span // in Function.Expressions
}

func in[T any](all []T, s ir.Span) []T { return all[s.Start : s.Start+s.Len] }
