package x86

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// parser reads the operands of an instruction in AT&T's syntax.
type parser struct {
	*asm.Statement
	size     string // the suffix that Intel's "ptr" asks for
	waits    bool   // FWAIT comes first
	mnemonic string
	reading
}

// reading is what an attempt has found that no record can say.
type reading struct {
	segment, addressSize byte // prefixes, or 0
	hasHigh, needsRex    bool // for AH and its like; for SPL and its like

	// The encoder is given placeholders for these, which are then found among its bytes.
	displacement, immediate asm.Value
	immediateType           elf.R_X86_64
	hasDisplacement         bool
	isRelative              bool
	callee                  asm.Value
}

const displacementHolder, immediateHolder = 0x5d4c3b2a, 0x6e5d7c1b

func (p *parser) match(mnemonic, operands string) bool {
	p.mnemonic = mnemonic
	return p.Match(p, mnemonic, operands)
}

func (p *parser) Begin(*table.Table, *table.Inst) bool {
	p.reading = reading{}
	return true
}

func (*parser) Choice() asm.Choice { return asm.FirstAlike }

// namedRegister is a register, and the modifier that prints it by that name.
type namedRegister struct {
	reg      mir.Reg
	modifier string
}

var namedRegisters = sync.OnceValue(func() map[string]namedRegister {
	names := map[string]namedRegister{"ah": {rax, "h"}, "ch": {rcx, "h"}, "dh": {rdx, "h"}, "bh": {rbx, "h"}}
	for n := range mir.Reg(16) {
		for size, modifier := range []string{"b", "w", "l", "q"} {
			names[registerNames[rax+n][size]] = namedRegister{rax + n, modifier}
		}
		digits := strconv.Itoa(int(n))
		names["xmm"+digits], names["ymm"+digits] = namedRegister{xmm0 + n, "x"}, namedRegister{xmm0 + n, "y"}
		names["cr"+digits], names["dr"+digits] = namedRegister{rax + n, "control"}, namedRegister{rax + n, "debug"}
	}
	return names
})

// segments are in the order of their numbers.
var segments = []string{"es", "cs", "ss", "ds", "fs", "gs"}

// stackDepth returns the place on the x87's stack that a name stands for, or -1.
func stackDepth(name string) int {
	if name == "st" {
		return 0
	} else if len(name) == len("st(0)") && strings.HasPrefix(name, "st(") && name[3]-'0' < 8 && name[4] == ')' {
		return int(name[3] - '0')
	}
	return -1
}

// registerName reads the name of a register, or gives "".
func (p *parser) registerName() string {
	if !p.Accept("%") {
		return ""
	}
	return p.Word()
}

func (p *parser) register(kind *table.Kind, modifier string) (mir.Operand, bool) {
	isSource := strings.HasPrefix(modifier, "v")
	if isSource && p.State.Set == legacySet {
		return mir.Operand{}, true
	}
	if modifier = strings.TrimPrefix(modifier, "v"); modifier == "" && strings.HasPrefix(kind.Name, "gr") {
		modifier = "q"
	} else if modifier == "" {
		modifier = "x"
	}
	r := namedRegisters()[p.registerName()]
	if modifier == "b" && r.modifier == "h" {
		r, p.hasHigh = namedRegister{r.reg + 4, "b"}, true
	} else if modifier == "b" && r.modifier == "b" && r.reg >= rsp {
		p.needsRex = true
	}
	return mir.UseOf(r.reg), r.modifier == modifier && (!isSource || p.Accept(","))
}

// otherConditions are further names for those in conditions.
var otherConditions = map[string]string{
	"z": "e", "nz": "ne", "c": "b", "nae": "b", "nc": "ae", "nb": "ae", "na": "be", "nbe": "a",
	"pe": "p", "po": "np", "nge": "l", "nl": "ge", "ng": "le", "nle": "g",
}

// conditionAt returns the condition with the longest name that starts a text, and its length.
func conditionAt(text string) (cond.Code, int) {
	for n := min(3, len(text)); n > 0; n-- {
		for c := range conditions {
			if suffix := conditions[c].suffix; suffix != "" && (suffix == text[:n] || suffix == otherConditions[text[:n]]) {
				return cond.Code(c), n
			}
		}
	}
	return cond.Always, 0
}

func (p *parser) Operand(kind *table.Kind, modifier string) (op mir.Operand, ok bool) {
	switch {
	case kind == nil:
	case modifier == "cc":
		c, n := conditionAt(p.Rest)
		p.Rest = p.Rest[n:]
		return mir.Operand{Kind: mir.KindCond, Imm: int64(c)}, n > 0
	case kind.Sort == table.Class:
		return p.register(kind, modifier)
	case kind.Name == "addr" || kind.Name == "sum32":
		op, ok = p.address()
		return op, ok && !strings.HasPrefix(modifier, "v")
	case kind.Sort != table.Imm:
	case modifier == "target":
		p.callee, ok = p.Expression()
		if _, isNear := p.Distance(p.callee, false); ok && !isNear && p.callee.IsAddress() && (p.callee.Variant == "" || p.callee.Variant == "plt") {
			return mir.Operand{Kind: mir.KindImm, Ref: p.Ref(p.callee)}, true
		}
	case modifier == "segment":
		return mir.ImmOf(int64(slices.Index(segments, p.registerName()))), true
	case modifier == "st":
		name := p.registerName()
		if p.Accept("(") {
			name += "(" + p.Word() + ")"
			p.Accept(")")
		}
		return mir.ImmOf(int64(stackDepth(name))), true
	default:
		k, ok := p.number(kind.Name, modifier)
		return mir.ImmOf(k), ok
	}
	return op, false
}

// number reads an immediate. One that fills its size may be written as signed or as unsigned.
func (p *parser) number(kind, modifier string) (int64, bool) {
	if !p.Accept("$") {
		return 0, false
	}
	v, ok := p.Expression()
	if kind == "byte" {
		return v.Number & 0xff, ok && v.IsConstant() && v.Number >= -128 && v.Number < 256
	}
	if modifier == "" && (kind == "simm32" || kind == "any") {
		modifier = p.mnemonic[len(p.mnemonic)-1:]
	}
	width := map[string]int{"b": 8, "w": 16, "l": 32}[modifier]
	if v.IsConstant() {
		if width == 0 {
			return v.Number, ok
		}
		return v.Number << (64 - width) >> (64 - width), ok && v.Number >= -1<<(width-1) && v.Number < 1<<width
	}
	p.immediate, p.immediateType = v, map[string]elf.R_X86_64{"l": elf.R_X86_64_32, "q": elf.R_X86_64_32S, "whole": elf.R_X86_64_64}[modifier]
	return immediateHolder, ok && v.IsAddress() && p.immediateType != 0
}

func (p *parser) address() (a mir.Operand, ok bool) {
	start := p.Rest
	var r reading
	if name := p.registerName(); name != "" {
		if r.segment, start = prefixes[name], strings.TrimPrefix(strings.TrimSpace(p.Rest), ":"); !slices.Contains(segments, name) || !p.Accept(":") {
			return a, false
		}
	}
	p.Rest = start
	isBare := p.Accept("(") && (p.Peek() == '%' || p.Peek() == ',')
	if p.Rest = start; !isBare {
		if r.displacement, ok = p.Expression(); !ok || !r.displacement.IsConstant() && !r.displacement.IsAddress() {
			return a, false
		}
	}
	if p.Accept("(") && !p.addressRegisters(&a, &r) {
		return a, false
	}
	a.Kind, a.Imm = mir.KindAddress, r.displacement.Number
	switch {
	case a.Imm != int64(int32(a.Imm)) && (a.Imm>>32 != 0 || r.addressSize == 0 && p.mnemonic != "leal"):
		return a, false
	case r.isRelative:
		a.Ref = mir.MakeRef(mir.RefExtern, 0)
	case r.displacement.IsAddress():
		a.Imm, r.hasDisplacement = displacementHolder, true
	default:
		a.Imm = int64(int32(a.Imm))
	}
	p.segment, p.addressSize, p.displacement, p.hasDisplacement, p.isRelative = r.segment, r.addressSize, r.displacement, r.hasDisplacement, r.isRelative
	return a, true
}

// addressRegisters reads "base, index, scale)", of which any may be missing.
func (p *parser) addressRegisters(a *mir.Operand, r *reading) bool {
	baseName, indexName, scale, ok := p.registerName(), "", int64(1), true
	if r.isRelative = baseName == "rip"; r.isRelative {
		return p.Accept(")")
	}
	if p.Accept(",") {
		if indexName = p.registerName(); p.Accept(",") && p.Peek() != ')' {
			scale, ok = p.Constant()
		}
	}
	base, index := namedRegisters()[baseName], namedRegisters()[indexName]
	size := max(base.modifier, index.modifier)
	if a.Reg, a.Index, a.Shift = base.reg, index.reg, mir.Shift(bits.TrailingZeros64(uint64(scale))); size == "l" {
		r.addressSize = prefixes["addr32"]
	}
	return ok && p.Accept(")") && (size == "l" || size == "q") && a.Index != rsp && slices.Contains([]int64{1, 2, 4, 8}, scale) &&
		(baseName == "" || base.modifier == size) && (indexName == "" || index.modifier == size)
}

var (
	relativeTypes = map[string]elf.R_X86_64{
		"": elf.R_X86_64_PC32, "plt": elf.R_X86_64_PLT32, "gotpcrel": elf.R_X86_64_GOTPCREL,
		"gottpoff": elf.R_X86_64_GOTTPOFF, "tlsgd": elf.R_X86_64_TLSGD, "tlsld": elf.R_X86_64_TLSLD,
	}
	absoluteTypes = map[string]elf.R_X86_64{"tpoff": elf.R_X86_64_TPOFF32, "dtpoff": elf.R_X86_64_DTPOFF32}
)

// finish adds to the bytes of a record what only the text says.
func (p *parser) finish(before []byte) {
	switch {
	case p.callee.IsAddress() && len(p.Relocs) > 0:
		p.Relocs[0].Addend += p.callee.Number
	case p.isRelative:
		p.finishRelative()
	case p.hasDisplacement:
		p.replace(bytes.Index, displacementHolder, elf.R_X86_64_32S, p.displacement)
	}
	if p.immediateType != 0 {
		p.replace(bytes.LastIndex, immediateHolder, p.immediateType, p.immediate)
	}
	size := len(p.Code)
	if p.hasHigh { // those names are what the numbers of SPL to DIL mean without a prefix
		at := len(p.Code) - len(bytes.TrimLeft(p.Code, "\x66\xf2\xf3"))
		if p.needsRex || p.Code[at] != 0x40 {
			p.Problem = "AH, BH, CH and DH cannot be in an instruction that needs a REX prefix"
		}
		p.Code = slices.Delete(p.Code, at, at+1)
	}
	if p.waits {
		before = append(before, 0x9b)
	}
	before = append(before, bytes.Trim([]byte{p.segment, p.addressSize}, "\x00")...)
	p.Code = append(before, p.Code...)
	for i := range p.Relocs {
		p.Relocs[i].Offset += uint32(len(p.Code) - size)
	}
	if distance, isNear := p.Distance(p.displacement, false); p.Problem != "" {
		p.Code = nil
	} else if p.isRelative && isNear {
		binary.LittleEndian.PutUint32(p.Code[p.Relocs[0].Offset:], uint32(distance-int64(len(p.Code))))
		p.Relocs = p.Relocs[1:]
	}
}

const badVariant = "no relocation can express this"

func (p *parser) finishRelative() {
	r, v := p.Relocs[0], p.displacement
	if p.Relocs = nil; v.IsConstant() {
		binary.LittleEndian.PutUint32(p.Code[r.Offset:], uint32(v.Number))
		return
	}
	typ := relativeTypes[v.Variant]
	if typ == 0 {
		p.Problem = badVariant
	} else if typ == elf.R_X86_64_GOTPCREL && p.mnemonic == "movq" && p.Code[1] == 0x8b && v.Number == 0 {
		typ = elf.R_X86_64_REX_GOTPCRELX // which lets the linker do without the GOT
	}
	v.Number = r.Addend
	p.Relocate(int(r.Offset), uint32(typ), v)
}

// replace puts a relocation in the place of a placeholder.
func (p *parser) replace(find func(code, part []byte) int, holder uint32, typ elf.R_X86_64, v asm.Value) {
	at := find(p.Code, binary.LittleEndian.AppendUint32(nil, holder))
	if v.Variant != "" {
		typ = absoluteTypes[v.Variant]
	}
	if typ == 0 || at < 0 {
		p.Problem = badVariant
		return
	}
	clear(p.Code[at : at+4])
	p.Relocate(at, uint32(typ), v)
}
