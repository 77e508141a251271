// Package irtext reads the text form of LLVM IR.
//
// Read goes over the top level twice. The outline finds every name and skips what
// is in brackets, so the order of definitions does not matter; then types, globals
// and signatures are parsed. Bodies are left to Parsers, which only read the
// Source and so may run side by side. What does not depend on the syntax is in
// packages irread and irverify.
package irtext

import (
	"bytes"

	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// Source is a module whose bodies are still text.
type Source struct {
	Module *ir.Module
	Bodies []Body
	Debug  *debuginfo.Module // or nil

	src []byte
	ask func()

	// The ids of each table index the slice beside it; those of globalNames are GlobalIDs.
	globalNames symbols
	intrinsics  []*irread.Intrinsic // nil for an ordinary global
	typeNames   symbols
	namedTypes  []namedType
	groupNames  symbols
	groups      []irread.FuncAttrs
	nodeNames   symbols
	nodes       []metadataNode
	comdatNames symbols

	params  []paramText
	weights []uint32
	debug   debugIndex

	blockNumbers irread.Numberings[*symbols]
}

// Body is the definition of a function.
type Body struct {
	Global ir.GlobalID
	Size   int // bytes of text

	open       int // the place of its opening brace
	firstParam int // in Source.params
}

// paramText is the place of a parameter's name, or of its type if it has none.
type paramText struct {
	pos   ir.Pos
	named bool
}

// Read reads all of src but the bodies of functions. It calls layout once, with
// the module's triple, and returns that call's error as it is. Other errors are
// *ir.Error. The result refers to src, which must not change.
// Read and the Parsers call ask now and then, unless it is nil.
func Read(src []byte, layout func(triple string) (ir.Layout, error), ask func()) (_ *Source, err error) {
	defer irread.Catch(&err)
	checkFormat(src)
	s := &Source{Module: &ir.Module{Types: &ir.Types{}}, src: src, ask: ask}
	for _, names := range []*symbols{&s.globalNames, &s.typeNames, &s.groupNames, &s.nodeNames, &s.comdatNames} {
		names.reset(len(src))
	}
	r := reader{Parser: s.newParser(s.Module.Types)}
	r.outline()
	if s.Module.Types.Layout, err = layout(s.Module.Triple); err != nil {
		return nil, err
	}
	r.definitions()
	return s, nil
}

// checkFormat names the kinds of file that are given in place of text.
func checkFormat(src []byte) {
	irread.CheckFileSize(src)
	for _, format := range []struct{ magic, message string }{
		{"\x7FELF", "this is an ELF file, not LLVM IR"},
		{"\xFF\xFE", "this file is in UTF-16; save it as UTF-8"},
		{"\xFE\xFF", "this file is in UTF-16; save it as UTF-8"},
	} {
		if bytes.HasPrefix(src, []byte(format.magic)) {
			failAt(0, "%s", format.message)
		}
	}
}

// reader is the state of Read. Its Parser's Func is scratch space for constants.
type reader struct {
	*Parser
	globals     []globalText
	moduleFlags []int // the place of the list in each !llvm.module.flags
	marks       markFinder
	data        irread.DataWriter
	paramTypes  flat.Store[ir.Type]
	paramAttrs  flat.Store[ir.ParamAttrs]
	scratch     []byte
}

// extent is the text of a definition: its first token, and the first that is not part of it.
type extent struct{ start, end int }

// globalText is what the outline knows of a global. A function's extent ends at its body.
type globalText struct {
	extent
	name     []byte
	pos      ir.Pos // of the name
	numbered bool
}

// definitions parses what the outline found.
func (r *reader) definitions() {
	for id := range r.s.namedTypes {
		r.resolveType(int32(id), r.s.namedTypes[id].start)
	}
	body := 0
	for id := range r.globals {
		g, e := &r.s.Module.Globals[id], r.globals[id].extent
		r.Poll.Step()
		r.seek(e.start)
		switch r.tok {
		case tDefine:
			r.s.Bodies[body].firstParam = len(r.s.params)
			body++
			fallthrough
		case tDeclare:
			r.function(ir.GlobalID(id), g)
		default:
			r.variableOrAlias(g)
		}
		r.expectEnd(e.end)
	}
	irread.FinishAliases(r.s.Module, func(g *ir.Global) string { return r.spelling(int(g.Pos)) })
	for _, pos := range r.moduleFlags {
		r.readModuleFlags(pos)
	}
	r.findDebugInfo()
}

func (p *Parser) expectEnd(end int) {
	if p.pos != end {
		p.expected("the end of the definition")
	}
}
