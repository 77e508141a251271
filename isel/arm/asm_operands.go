package arm

import (
	"debug/elf"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/addrmode"
	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// parser reads the operands of an instruction in assembly.
type parser struct {
	*asm.Statement
	thumb, hasD32   bool
	isBlockBranch   bool // it is a branch whose condition the IT block supplies
	isMispredicated bool // in some attempt

	// Of the current attempt:
	record       *table.Inst
	isPredicated bool // its text has a place for a condition
	isShort      bool // only short forms do what its mnemonic says
	namesPC      bool
	reloc        elf.R_ARM
	target       asm.Value
}

func (p *parser) match(mnemonic, operands string) bool {
	if !p.Match(p, mnemonic, operands) {
		return false
	}
	needsPredicate := p.State.Block != 0 && !p.isBlockBranch && p.record.Name != "BREAK"
	// In most of Thumb's wide instructions, the PC's number stands for something else.
	misusesPC := p.thumb && p.namesPC && len(p.Code) == 4 && p.record.Traits&table.TakesPC == 0
	if needsPredicate && !p.isPredicated || misusesPC {
		p.isMispredicated, p.Code = !misusesPC, nil
		return false
	}
	if p.reloc != 0 {
		p.target.Number = 0
		p.Relocate(0, uint32(p.reloc), p.target)
	}
	return true
}

func (p *parser) Begin(t *table.Table, record *table.Inst) bool {
	p.record, p.isPredicated, p.isShort, p.namesPC, p.reloc = record, false, false, false, 0
	// Records with a condition of their own repeat the predicated ones, and have no Thumb encoding.
	if record.Props&mir.ReadsFlags != 0 && record.Props&(mir.Predicable|mir.Terminator) == 0 || record.Name == "CBZ" {
		return false
	}
	if !p.thumb || record.Second.Len > 0 || record.Needs.With&(featureThumb|featureNeon) != 0 {
		return true
	}
	top := table.In(t.Words, t.Forms[record.Forms.Start].Words)[0].Bits >> 24
	return top&0xc == 0xc || top >= 0xf2 && top <= 0xf4 // VFP and NEON, whose words are recoded
}

func (p *parser) Choice() asm.Choice {
	if p.isShort {
		return asm.FirstAlike
	}
	return asm.First
}

// coreNamed returns a core register, or NoReg.
func coreNamed(name string) mir.Reg {
	if n := slices.Index([]string{"a1", "a2", "a3", "a4", "v1", "v2", "v3", "v4", "v5", "sb", "sl", "fp", "ip", "sp", "lr", "pc"}, name); n >= 0 {
		return r0 + mir.Reg(n)
	}
	if n, ok := numbered(name, "r", 16); ok {
		return r0 + mir.Reg(n)
	}
	if n, ok := numbered(name, "v", 9); ok && n > 0 {
		return r4 + mir.Reg(n-1)
	}
	return mir.NoReg
}

// numbered returns the number in the name of a register of a bank that has so many.
func numbered(name, letter string, count int) (int, bool) {
	digits, ok := strings.CutPrefix(name, letter)
	if !ok {
		return 0, false
	}
	n, err := strconv.ParseUint(digits, 10, 8)
	return int(n), err == nil && int(n) < count
}

func (p *parser) core() (mir.Reg, bool) {
	r := coreNamed(p.Word())
	return r, r != mir.NoReg
}

func (p *parser) register(kind *table.Kind) (mir.Operand, bool) {
	if mir.ClassID(kind.Index) == classGpr {
		r, ok := p.core()
		p.namesPC = p.namesPC || r == pc
		return mir.UseOf(r), ok
	}
	name, machine := p.Word(), p.Machine()
	if mir.ClassID(kind.Index) >= classVd { // the record has asked for NEON, which a directive may have allowed
		return vectorNamed(name, mir.ClassID(kind.Index))
	}
	order := machine.Classes[kind.Index].Order
	i := slices.IndexFunc(order, func(r mir.Reg) bool { return machine.Regs[r].Name == name })
	if i < 0 {
		return mir.Operand{}, false
	}
	return mir.UseOf(order[i]), p.hasD32 || p.State.AnyFeature || machine.Regs[order[i]].Units < unit(d16)
}

func vectorNamed(name string, class mir.ClassID) (mir.Operand, bool) {
	if class == classVq {
		n, ok := numbered(name, "q", 16)
		return mir.UseOf(q0 + mir.Reg(n)), ok
	}
	n, ok := numbered(name, "d", 32)
	return mir.UseOf(d0 + mir.Reg(n)), ok
}

// number reads a constant of 32 bits, with or without its mark.
func (p *parser) number() (int64, bool) {
	_ = p.Accept("#") || p.Accept("$")
	k, ok := p.Constant()
	return int64(int32(k)), ok && k >= -1<<32 && k < 1<<32
}

func (p *parser) condition() (cond.Code, int) {
	c, n := conditionAt(p.Rest)
	p.Rest = p.Rest[n:]
	return c, n
}

// predicate reads the suffix of one. In Thumb, that must be the IT block's.
func (p *parser) predicate() bool {
	p.Inst.Pred, _ = p.condition()
	wanted := conditions[cond.Always].number
	if p.isPredicated = true; p.State.Block != 0 && !p.isBlockBranch {
		wanted = int64(p.State.Block >> 4)
	}
	ok := !p.thumb || conditions[p.Inst.Pred].number == wanted
	p.isMispredicated = p.isMispredicated || !ok && (p.Rest[0] == ' ' || p.Rest[0] == '.')
	return ok
}

func (p *parser) Operand(kind *table.Kind, modifier string) (op mir.Operand, ok bool) {
	switch {
	case modifier == "s" && p.State.Block == 0:
		p.Rest, ok = strings.CutPrefix(p.Rest, "s")
		p.isShort, p.Inst.Props = true, mir.WritesFlags
		return op, ok
	case modifier == "s" || modifier == "p":
		p.isShort = modifier == "s"
		return op, p.predicate()
	case modifier == "cc":
		c, _ := p.condition()
		return mir.Operand{Kind: mir.KindCond, Imm: int64(c)}, c != cond.Always && p.State.Block == 0
	case kind == nil:
		return op, false
	case kind.Sort == table.Class && modifier == "":
		return p.register(kind)
	case kind.Sort == table.Mode:
		return p.mode(kind.Name, modifier)
	case modifier == "symbol":
		v, ok := p.Expression()
		_ = p.Accept("(PLT)")
		_, isNear := p.Distance(v, false)
		if !ok || !v.IsAddress() || v.Number != 0 || isNear {
			return op, false
		}
		return mir.Operand{Kind: mir.KindImm, Ref: p.Ref(v)}, true
	case kind.Sort == table.Imm:
		k, ok := p.immediate(modifier)
		return mir.ImmOf(k), ok
	}
	return op, false
}

func (p *parser) immediate(modifier string) (int64, bool) {
	switch modifier {
	case "":
		return p.number()
	case "run", "alignment", "after", "vector", "wide":
		return p.vectorOperand(modifier)
	case "core":
		r, ok := p.core()
		return number(r), ok
	case "back":
		return int64(flag(p.Accept("!"))), true
	case "half":
		return p.half()
	case "list":
		return p.list(func(name string) (int, bool) { return int(coreNamed(name)) - int(r0), coreNamed(name) != mir.NoReg })
	case "slist", "dlist":
		return p.list(func(name string) (int, bool) { return numbered(name, modifier[:1], 32) })
	case "real":
		x, err := strconv.ParseFloat(strings.TrimLeft(p.Rest, " #"), 64)
		p.Rest = ""
		return table.Apply(table.VfpImm, int64(math.Float64bits(x)), 64, 0), err == nil
	}
	return systemRegister(p.Word(), modifier)
}

// systemRegister returns the number for a name, as a modifier in asm_system.rules wants it.
func systemRegister(name, modifier string) (n int64, ok bool) {
	letters := func(text, all string) (set int64, ok bool) {
		for _, letter := range text {
			if i := strings.IndexRune(all, letter); i >= 0 {
				set |= 1 << i
			} else {
				return 0, false
			}
		}
		return set, set != 0
	}
	stem, suffix, _ := strings.Cut(name, "_")
	flagFields := map[string]int64{"": 8, "nzcvq": 8, "g": 4, "nzcvqg": 12}[suffix]
	switch {
	case modifier == "masks":
		return letters(name, "fia")
	case modifier == "control":
		n, ok = map[string]int64{"fpsid": 0, "fpscr": 1, "mvfr2": 5, "mvfr1": 6, "mvfr0": 7, "fpexc": 8, "fpinst": 9, "fpinst2": 10}[name]
	case modifier == "status" && stem == "apsr":
		return flagFields, flagFields != 0
	case modifier == "status" && (stem == "cpsr" || stem == "spsr"):
		if n, ok = letters(suffix, "cxsf"); suffix == "" || suffix == "all" {
			n, ok = 9, true
		}
		n |= int64(flag(stem == "spsr")) << 4
	case modifier == "special":
		if i := slices.Index([]string{"apsr", "iapsr", "eapsr", "xpsr"}, stem); i >= 0 {
			return flagFields<<8 | int64(i), flagFields != 0
		}
		plain, isNonSecure := strings.CutSuffix(name, "_ns")
		n, ok = map[string]int64{
			"ipsr": 5, "epsr": 6, "iepsr": 7, "msp": 8, "psp": 9, "msplim": 10, "psplim": 11,
			"primask": 16, "basepri": 17, "basepri_max": 18, "faultmask": 19, "control": 20,
		}[plain]
		n |= 8<<8 | int64(flag(isNonSecure))<<7
	}
	return n, ok
}

// half reads the operand of MOVW or MOVT.
func (p *parser) half() (int64, bool) {
	p.Accept("#")
	isLower, isUpper := p.Accept(":lower16:"), p.Accept(":upper16:")
	v, ok := p.Expression()
	switch {
	case v.IsConstant() && isUpper:
		return v.Number >> 16 & 0xffff, ok
	case v.IsConstant() && isLower:
		return v.Number & 0xffff, ok
	case v.IsConstant():
		return v.Number, ok
	}
	p.reloc, p.target = elf.R_ARM_MOVW_ABS_NC, v
	if relative, isRelative := p.Relative(v); isRelative {
		p.reloc, p.target = elf.R_ARM_MOVW_PREL_NC, relative
	}
	// The types for MOVT follow those for MOVW, and Thumb's follow ARM's.
	p.reloc += elf.R_ARM(flag(isUpper) + 4*flag(p.thumb))
	k := p.target.Number
	return k & 0xffff, ok && isLower != isUpper && p.target.IsAddress() && k == int64(int16(k))
}

// list reads registers and runs of them in braces.
func (p *parser) list(numberOf func(name string) (int, bool)) (set int64, ok bool) {
	for more := p.Accept("{"); more; more = p.Accept(",") {
		first, isFirst := numberOf(p.Word())
		last, isLast := first, true
		if p.Accept("-") {
			last, isLast = numberOf(p.Word())
		}
		if !isFirst || !isLast || last < first {
			return 0, false
		}
		set |= 2<<last - 1<<first
	}
	return set, set != 0 && p.Accept("}")
}

// shift reads what may follow a register. It returns a register for the amount too, if that is one.
func (p *parser) shift() (s mir.Shift, by mir.Reg, ok bool) {
	name := strings.Replace(p.Word(), "asl", "lsl", 1)
	if name == "rrx" {
		return mir.ROR, mir.NoReg, true
	}
	i, start := slices.Index(shiftNames[:], name), p.Rest
	if s = mir.Shift(i) * mir.LSR; i < 0 {
		return 0, 0, false
	}
	if by, ok = p.core(); ok {
		return s, by, true
	}
	p.Rest = start
	k, ok := p.number()
	if k == 0 {
		return mir.LSL, mir.NoReg, ok
	}
	// The amount 32 is written as 0.
	return s | mir.Shift(k&31), mir.NoReg, ok && k > 0 && (k < 32 || k == 32 && (s == mir.LSR || s == mir.ASR))
}

// step reads what an address adds to its base.
func (p *parser) step() (a mir.Operand, ok bool) {
	start := p.Rest
	isNegative := !p.Accept("+") && p.Accept("-")
	if a.Kind = mir.KindAddress; coreNamed(strings.ToLower((&asm.Scanner{Rest: p.Rest}).Name())) == mir.NoReg {
		p.Rest = start
		a.Imm, ok = p.number()
		return a, ok
	}
	a.Index, ok = p.core()
	if p.Accept(",") {
		var by mir.Reg
		a.Shift, by, ok = p.shift()
		ok = ok && by == mir.NoReg
	}
	if isNegative {
		a.Shift |= mir.Negate
	}
	return a, ok && a.Index != pc
}

func (p *parser) address() (a mir.Operand, ok bool) {
	if !p.Accept("[") {
		return a, false
	}
	base, ok := p.core()
	if ok && p.Accept(",") {
		a, ok = p.step()
	}
	a.Kind, a.Reg = mir.KindAddress, base
	return a, ok && p.Accept("]")
}

func (p *parser) mode(name, modifier string) (a mir.Operand, ok bool) {
	switch {
	case name == "shifted":
		if a.Reg, ok = p.core(); !ok || !p.Accept(",") {
			return a, false
		}
		p.namesPC = p.namesPC || a.Reg == pc
		if a.Shift, a.Index, ok = p.shift(); a.Shift == mir.LSL && a.Index == mir.NoReg {
			return mir.UseOf(a.Reg), ok
		}
		a.Kind = mir.KindShifted
		return a, ok && (!p.thumb || a.Index == mir.NoReg)
	case modifier == "step":
		a, ok = p.step()
	case modifier == "":
		a, ok = p.address()
	}
	return a, ok && p.reaches(name, &a)
}

// reaches reports whether a mode can hold an address or a step.
func (p *parser) reaches(mode string, a *mir.Operand) bool {
	hasIndex := a.Index != mir.NoReg
	switch {
	case mode == "am5", p.thumb && (mode == "pair" || mode == "pair_step"):
		return !hasIndex && addrmode.ReachAM5.Has(a.Imm)
	case p.thumb && (mode == "am2" || mode == "am3"):
		return a.Reg != pc && a.Shift <= 3 && addrmode.ReachThumb2.Has(a.Imm)
	case p.thumb && (mode == "step2" || mode == "step3"):
		return !hasIndex && addrmode.ReachThumbStep.Has(a.Imm)
	case mode == "am2" || mode == "step2":
		return addrmode.ReachAM2.Has(a.Imm)
	case mode == "am3" || mode == "step3" || mode == "pair" || mode == "pair_step":
		return a.Shift&^mir.Negate == 0 && addrmode.ReachAM3.Has(a.Imm)
	}
	return false
}
