package asm

import (
	"bytes"
	"sort"
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
)

// Shared is what a module's assembly leaves to that in its functions. Workers only read it.
type Shared struct {
	macros    map[string]*macro
	constants map[string]int64
}

// Module returns the code of a module's assembly, or with asText its text. It panics with an *ir.Error at a fault.
func (a *Assembler) Module(t *Target, lines []ir.AsmText, asText bool) (*obj.Code, Shared) {
	var text []byte
	starts := make([]int, len(lines))
	for i := range lines {
		starts[i], text = len(text), append(append(text, lines[i].Text...), '\n')
	}
	u := a.newUnit(t, &Shared{}, ".Lasm_", func(offset int) ir.Pos {
		i := sort.SearchInts(starts, offset+1) - 1
		return lines[i].At(offset - starts[i])
	})
	u.state.AnyFeature = true // the features of a module are often known only from its functions
	if u.estimating = asText; !asText || t.Bound != nil {
		u.read(string(text), false)
	}
	shared := Shared{macros: u.macros, constants: map[string]int64{}}
	for _, n := range u.nameList {
		if last := len(n.definitions) - 1; last >= 0 && n.definitions[last].isEquate && n.definitions[last].expression == "" {
			shared.constants[n.Name] = n.definitions[last].constant
		}
	}
	if !asText {
		u.settle(0)
		return u.export(), shared
	}
	directives := t.Sets[t.Start.Set].Emit.Directives
	if t.HasDialects && bytes.Contains(text, []byte(".intel_syntax")) {
		text = append(dropPrefixes(text), attSyntax...)
	}
	return &obj.Code{Global: ir.NoGlobal, Section: &u.sections[0].Section, Directives: directives + t.Preface, Text: text}, shared
}

const intelSyntax, attSyntax = "\t.intel_syntax noprefix\n", "\t.att_syntax\n"

// dropPrefixes says outright that Intel's registers have no mark, which LLVM assumes and GNU as does not.
func dropPrefixes(text []byte) []byte {
	return bytes.ReplaceAll(text, []byte(".intel_syntax\n"), []byte(".intel_syntax noprefix\n"))
}

// inline is a statement of inline assembly in a function that is being laid out.
type inline struct {
	unit *unit // or nil if its size is of no interest
	text []byte
}

// Inline reads an OpAsm for the emitter.
func (a *Assembler) Inline(t *Target, shared *Shared, names *obj.Names, site *emit.AsmSite) emit.Assembly {
	source := site.Asm.Source
	id := strconv.Itoa(site.Function) + "0" + strconv.Itoa(site.Number) + strconv.Itoa(len(strconv.Itoa(site.Number)))
	labelName := func(n int) string { return ".Lasm" + id + "_to" + strconv.Itoa(n) }
	isAdded := true // the text at hand is the compiler's
	operand := func(n int) *Operand {
		list := site.Asm.Operands
		if isAdded && n >= mir.FirstExtra {
			list, n = site.Asm.Extra, n-mir.FirstExtra
		}
		if label := n - len(list); n < 0 || label >= len(site.Labels) {
			return nil
		} else if label >= 0 && site.AsText {
			return &Operand{Symbol: string(names.AppendLabel(nil, site.Function, int(site.Labels[label])))}
		} else if label >= 0 {
			return &Operand{Symbol: labelName(label)}
		}
		o := list[n]
		op := &Operand{Parts: site.Operands[o.First:][:o.Count], Bits: o.Bits, Symbol: o.Text}
		if o.Count > 0 && op.Parts[0].Ref.Kind() == mir.RefGlobal {
			op.Symbol = string(names.AppendGlobal(nil, ir.GlobalID(op.Parts[0].Ref.Index())))
		}
		return op
	}
	// What the compiler adds is in the target's own syntax, and has the place of the template's start or end.
	x := &expansion{source: &source.AsmText}
	if site.AsText {
		x.text = append(x.text, t.Preface...)
	}
	x.expand(t, site.Asm.Before, false, id, operand)
	isIntel := source.Intel && t.HasDialects
	if isIntel {
		x.text = append(x.text, intelSyntax...)
	}
	x.text = append(x.text, '\t')
	x.joints = append(x.joints[:0], joint{len(x.text), 0})
	isAdded = false
	x.expand(t, source.Text, isIntel, id, operand)
	isAdded = true
	joints := x.joints
	if x.text = append(x.text, '\n'); isIntel || t.HasDialects && strings.Contains(source.Text, ".intel_syntax") {
		x.text = append(x.text, attSyntax...)
	}
	x.expand(t, site.Asm.After, false, id, operand)
	x.joints = joints
	if site.AsText && t.Bound == nil {
		return &inline{text: dropPrefixes(x.text)}
	}
	u := a.newUnit(t, shared, ".Lasm"+id+"_", x.locate)
	u.estimating = site.AsText
	for i, label := range site.Labels {
		n := u.nameOf(labelName(i))
		n.definitions = append(n.definitions, &symbol{name: n, place: place{section: u.sections[0]}, block: func() int64 { return site.Address(label) }})
	}
	u.read(string(x.text), true)
	if u.estimating && len(site.Labels) == 0 {
		u.settle(0)
	}
	return &inline{u, x.text}
}

func (in *inline) Text() []byte { return in.text }

func (in *inline) Bound() int32 {
	if in.unit == nil {
		return 0
	}
	return int32(in.unit.bound())
}

func (in *inline) Place(start int64) int32 {
	in.unit.settle(start)
	return int32(in.unit.sections[0].end - start)
}

func (in *inline) Code() *obj.Code { return in.unit.export() }
