package llc

import (
	"fmt"

	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irbitcode"
	"github.com/llc-go/llc-go/internal/irtext"
)

// source is a module whose bodies are still to be read, whatever its form.
type source struct {
	Module    *ir.Module
	Bodies    []body
	NewParser func() parser
	Debug     *debuginfo.Module // or nil

	bitcode *irbitcode.Source // nil for text
}

type body struct {
	Global ir.GlobalID
	Size   int // in the input
}

// parser reads one of a source's bodies. The result is good until the next call.
type parser interface {
	Parse(body int) (*ir.Func, error)
	Debug() *debuginfo.Body // of that body, or nil
}

// readSource tells bitcode from text by its content. Names of blocks are wanted only to be shown.
func readSource(src []byte, nameBlocks bool, ask func(), layout func(triple string) (ir.Layout, error)) (*source, error) {
	if irbitcode.Is(src) {
		s, err := irbitcode.Read(src, layout, ask)
		if err != nil {
			return &source{bitcode: s}, err // which can say whose the fault is
		}
		s.NameBlocks = nameBlocks
		bodies := make([]body, len(s.Bodies))
		for i, b := range s.Bodies {
			bodies[i] = body{b.Global, b.Size}
		}
		return &source{s.Module, bodies, func() parser { return s.NewParser() }, s.Debug, s}, nil
	}
	s, err := irtext.Read(src, layout, ask)
	if err != nil {
		return nil, err
	}
	bodies := make([]body, len(s.Bodies))
	for i, b := range s.Bodies {
		bodies[i] = body{b.Global, b.Size}
	}
	return &source{s.Module, bodies, func() parser { return s.NewParser() }, s.Debug, nil}, nil
}

// locate finds a fault in the input. Bitcode has no lines, so there the message gives the offset, and the global if that is known.
func (c *compilation) locate(fault *ir.Error, src []byte) *Error {
	if c.source == nil || c.source.bitcode == nil {
		return locate(fault, c.Name, src)
	}
	place := fmt.Sprintf("at byte %d", fault.Pos)
	if g := c.source.bitcode.Owner(fault.Pos); g != nil {
		place += ", in " + irbitcode.Spell(g)
	}
	return &Error{File: c.Name, Message: place + ": " + fault.Message}
}
