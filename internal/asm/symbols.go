package asm

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
)

// symbol is one definition of a name, or stands for a name that the unit does not define.
type symbol struct {
	*name
	place
	alias string // what relocations call it, if its name will not do

	// An equate has a constant, or else an expression that is read at its place.
	isEquate   bool
	constant   int64
	expression string

	block func() int64 // gives the address of a label of asm goto
	thumb bool
}

// place is a point in the order of statements, which lies before an item of a section.
type place struct {
	section *section
	item    int
	order   int
	pos     int // in the text
}

// name is all that the unit says about a name.
type name struct {
	obj.Symbol
	definitions []*symbol
	undefined   symbol
	size        *symbol // an equate
	isDeclared  bool    // a directive has described it
	thumb       bool    // .thumb_func or .thumb_set has
}

func (s *symbol) address() int64 {
	if s.block != nil {
		return s.block()
	}
	return s.section.addressOf(s.item)
}

func (u *unit) nameOf(text string) *name {
	n := u.names[text]
	if n == nil {
		n = &name{Symbol: obj.Symbol{Name: text}}
		n.undefined.name, u.names[text], u.nameList = n, n, append(u.nameList, n)
	}
	return n
}

// define adds a label, or with an expression an equate. Only those and numeric labels may be defined again.
func (s *Statement) define(text string, isEquate bool) *symbol {
	n := s.unit.nameOf(text)
	if len(n.definitions) > 0 && !isDigit(text[0]) && (!isEquate || !n.definitions[0].isEquate) {
		s.unit.fail(s.pos, "the symbol %q is defined twice", text)
	}
	d := &symbol{name: n, place: s.place, isEquate: isEquate, thumb: s.set().Emit.Thumb}
	n.definitions = append(n.definitions, d)
	return d
}

func (s *Statement) equate(text string) {
	d := s.deferred()
	s.dependent = false
	v, ok := s.Expression()
	if text == "" || !ok && !s.dependent {
		s.unit.fail(s.pos, "a symbol and an expression are expected")
	}
	own := s.define(text, true)
	if own.order++; s.dependent { // it holds from the next statement on
		own.expression, s.Rest = d.expression, ""
	}
	own.constant = v.Number
}

// deferred returns the rest of the statement as an equate without a name.
func (s *Statement) deferred() *symbol {
	return &symbol{place: s.place, isEquate: true, expression: s.Rest}
}

// before returns how many of the definitions come no later than a statement.
func (n *name) before(order int) int {
	return sort.Search(len(n.definitions), func(i int) bool { return n.definitions[i].order > order })
}

func (s *Statement) valueOf(text string) (Value, bool) {
	if text == "." {
		s.dependent = true
		return Value{plus: s.unit.anonymous(s.place)}, true
	}
	n := s.unit.nameOf(text)
	if len(n.definitions) == 0 {
		if k, ok := s.unit.inherited.constants[text]; ok {
			return Value{Number: k}, true
		}
		s.dependent = true
		return Value{plus: &n.undefined}, true
	}
	d := n.definitions[max(n.before(s.order)-1, 0)]
	if !d.isEquate {
		s.dependent = true
		return Value{plus: d}, true
	}
	s.dependent = s.dependent || d.expression != ""
	return s.unit.evaluate(d, s.depth)
}

// maxEvaluations bounds the work on equates that are defined by each other.
const maxEvaluations = 1 << 22

func (u *unit) evaluate(d *symbol, depth int) (Value, bool) {
	if d.expression == "" {
		return Value{Number: d.constant}, true
	}
	if u.evaluations++; u.evaluations > maxEvaluations {
		u.fail(d.pos, "the definitions take more than %d steps to work out", maxEvaluations)
	}
	inner := Statement{unit: u, place: d.place, Scanner: Scanner{d.expression}, depth: depth}
	inner.order--
	v, ok := inner.Expression()
	return v, ok && inner.Done()
}

func (s *Statement) numericLabel(digits string, forward bool) (Value, bool) {
	n := s.unit.nameOf(digits)
	i := n.before(s.order) - 1 + int(truth(forward))
	if s.dependent = true; i < 0 || i == len(n.definitions) {
		s.Problem = "the label " + digits + " is not defined in this piece of assembly"
		return Value{}, false
	}
	return Value{plus: n.definitions[i]}, true
}

// anonymous returns a label that no text can name.
func (u *unit) anonymous(at place) *symbol {
	d := u.points[at]
	if d == nil {
		d = &symbol{name: &name{}, place: at}
		u.points[at] = d
	}
	return d
}

// Ref returns the symbol of an address, for a relocation.
func (s *Statement) Ref(v Value) mir.Ref {
	return mir.MakeRef(mir.RefExtern, int(s.extern(v.plus)))
}

func (s *Statement) extern(d *symbol) int32 {
	u := s.unit
	if d.section == nil && strings.HasPrefix(d.Name, ".L") { // the object's writer says so if no other piece defines it
		d.isDeclared, d.Pos = true, u.locate(s.pos)
	}
	if d.alias == "" && (d.Name == "" || isDigit(d.Name[0]) && d.section != nil || d.block != nil) {
		d.alias, u.aliased = u.stem+strconv.Itoa(len(u.aliased)), append(u.aliased, d)
	}
	text := cmp.Or(d.alias, d.Name)
	i, ok := u.externIndex[text]
	if !ok {
		i = int32(len(u.externs))
		u.externIndex[text], u.externs = i, append(u.externs, text)
	}
	return i
}

// Distance returns how far an address is past the start of the statement, if no linker has a say in that.
// One that is insistent does not mind that another module could replace the symbol.
func (s *Statement) Distance(v Value, insistent bool) (int64, bool) {
	d := v.plus
	if !v.IsAddress() || d.section != s.section || v.Variant != "" ||
		!insistent && (d.Bind != elf.STB_LOCAL || d.Type == elf.STT_FUNC && d.thumb != s.set().Emit.Thumb) {
		return 0, false
	}
	return d.address() + v.Number - s.Address(), true
}

// Address returns that of the statement in its section.
func (s *Statement) Address() int64 {
	s.dependent = true
	return s.section.addressOf(s.item)
}

// exportSymbols hands the symbols to the code of the sections that they lie in.
func (u *unit) exportSymbols() {
	for _, d := range u.aliased {
		d.section.code.Symbols = append(d.section.code.Symbols, obj.Symbol{Name: d.alias, Kind: obj.Label, Value: d.address()})
	}
	for _, n := range u.nameList {
		if isDigit(n.Name[0]) && !n.isDeclared || len(n.definitions) == 0 && !n.isDeclared {
			continue
		}
		out, home := n.Symbol, u.sections[0]
		if len(n.definitions) > 0 {
			d := n.definitions[len(n.definitions)-1]
			if d.block != nil {
				continue
			}
			home = u.describe(d, &out)
		}
		if n.size != nil {
			size, ok := u.evaluate(n.size, 0)
			if out.Size = size.Number; !ok || !size.IsConstant() {
				u.fail(n.size.pos, "the size of %q is not a constant", n.Name)
			}
		}
		home.code.Symbols = append(home.code.Symbols, out)
	}
}

// describe fills in the value of a defined symbol, and returns the section whose code lists it.
func (u *unit) describe(d *symbol, out *obj.Symbol) *section {
	v, ok := Value{plus: d}, true
	if out.Pos = u.locate(d.pos); d.isEquate {
		v, ok = u.evaluate(d, 0)
	}
	switch out.Value = v.Number; {
	case !ok || v.minus != nil:
		u.fail(d.pos, "no symbol can have the value of %q", d.Name)
	case v.plus == nil:
		out.Kind = obj.Absolute
	case v.plus.section == nil:
		out.Kind, out.Target = obj.Alias, v.plus.Name
	default:
		out.Kind, out.Value, out.Type = obj.Label, v.Number+v.plus.address(), cmp.Or(out.Type, v.plus.Type)
		d.size = cmp.Or(d.size, v.plus.size)
		if out.Type == elf.STT_FUNC && (v.plus.thumb || d.name.thumb) {
			out.Value |= 1
		}
		return v.plus.section
	}
	return u.sections[0]
}

var symbolTypes = map[string]elf.SymType{
	"function": elf.STT_FUNC, "func": elf.STT_FUNC, "object": elf.STT_OBJECT, "notype": elf.STT_NOTYPE,
	"tls_object": elf.STT_TLS, "tls": elf.STT_TLS, "gnu_indirect_function": elf.STT_LOOS, "gnu_ifunc": elf.STT_LOOS,
}

// declared reads the name of a symbol that a directive describes.
func (s *Statement) declared() *name {
	text := s.symbolName()
	s.expect(text != "", "a symbol")
	n := s.unit.nameOf(text)
	n.isDeclared, n.Pos = true, s.unit.locate(s.pos)
	return n
}

// typeName reads the type of a symbol or a section, after any of the marks that may start it.
func (s *Statement) typeName() string {
	_ = slices.ContainsFunc([]string{"@", "%", "#"}, s.Accept)
	return strings.TrimPrefix(strings.ToLower(s.symbolName()), "stt_")
}

// symbolDirective obeys a directive about symbols, and reports whether the statement is one.
func (s *Statement) symbolDirective() bool {
	each := func(change func(*name)) {
		for more := true; more; more = s.Accept(",") {
			change(s.declared())
		}
	}
	switch s.Mnemonic {
	case ".globl", ".global":
		each(func(n *name) { n.Bind = max(n.Bind, elf.STB_GLOBAL) })
	case ".weak":
		each(func(n *name) { n.Bind = elf.STB_WEAK })
	case ".local":
		each(func(n *name) { n.Bind, n.IsLocal = elf.STB_LOCAL, true })
	case ".hidden":
		each(func(n *name) { n.Visibility = elf.STV_HIDDEN })
	case ".protected":
		each(func(n *name) { n.Visibility = elf.STV_PROTECTED })
	case ".internal":
		each(func(n *name) { n.Visibility = elf.STV_INTERNAL })
	case ".type":
		n := s.declared()
		s.Accept(",")
		typ, known := symbolTypes[s.typeName()]
		s.expect(known, "the type of a symbol")
		n.Type = typ
	case ".size":
		n := s.declared()
		s.comma()
		n.size, s.Rest = s.deferred(), ""
	case ".set", ".equ", ".equiv", ".thumb_set":
		text := s.symbolName()
		s.comma()
		if s.equate(text); s.Mnemonic == ".thumb_set" {
			s.unit.nameOf(text).Type, s.unit.nameOf(text).thumb = elf.STT_FUNC, true
		}
	case ".symver":
		s.version()
	case ".comm", ".lcomm":
		s.common()
	default:
		return false
	}
	return true
}

// version obeys .symver.
func (s *Statement) version() {
	target := s.symbolName()
	s.comma()
	versioned, _, _ := strings.Cut(strings.TrimSpace(s.Rest), ",")
	s.expect(target != "" && strings.Contains(versioned, "@"), "a symbol, and a name with a version")
	n := s.unit.nameOf(strings.Trim(versioned, `" `))
	n.Kind, n.Target, n.isDeclared, n.Pos, s.Rest = obj.Version, target, true, s.unit.locate(s.pos), ""
}

// common obeys .comm and .lcomm.
func (s *Statement) common() {
	const defaultAlign = 16
	n := s.declared()
	s.comma()
	size, align := s.count(), int64(defaultAlign)
	if s.Accept(",") {
		align = s.count()
	}
	s.expect(align > 0 && align&(align-1) == 0, "an alignment that is a power of two")
	if n.Size, n.Type = size, elf.STT_OBJECT; s.Mnemonic == ".comm" && !n.IsLocal {
		n.Kind, n.Value, n.Bind = obj.Common, align, elf.STB_GLOBAL
		return
	}
	s.moveTo(s.unit.sectionFor(obj.Section{Name: ".bss"}))
	s.align(align, -1, align)
	s.moveTo(s.section)
	s.define(n.Name, false)
	s.add(&item{code: make([]byte, size)})
}

// MarkThumbFunction makes the next label that of a function.
func (s *Statement) MarkThumbFunction() { s.unit.nextIsFunction = true }

// ThumbBit returns 1 if an address is that of a Thumb function, or else 0.
func (s *Statement) ThumbBit(v Value) int64 {
	return truth(v.plus.Type == elf.STT_FUNC && v.plus.thumb)
}

// Relative turns a symbol less a label of this section into an address, from which a relocation is to subtract the statement's.
func (s *Statement) Relative(v Value) (Value, bool) {
	if v.minus == nil || v.minus.section != s.section {
		return v, false
	}
	v.Number, v.minus = v.Number+s.Address()-v.minus.address(), nil
	return v, true
}
