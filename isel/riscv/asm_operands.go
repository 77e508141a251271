package riscv

import (
	"debug/elf"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// parser reads the operands of an instruction in assembly.
type parser struct {
	*asm.Statement
	isBranch bool
	reloc    elf.R_RISCV // that the last word needs, or 0
	target   asm.Value
}

func (p *parser) Begin(t *table.Table, record *table.Inst) bool {
	p.isBranch, p.reloc = asm.HasLabel(t, record), 0
	return true
}

func (p *parser) Choice() asm.Choice {
	if p.isBranch {
		return asm.First
	}
	return asm.FirstIfAlike
}

// registerNamed returns a register, or NoReg.
func registerNamed(name string) mir.Reg {
	if name == "fp" {
		return s0
	}
	if r := slices.Index(registerNames, name); r > 0 {
		return mir.Reg(r)
	}
	if bank := strings.Index("xf", name[:min(1, len(name))]); bank >= 0 && len(name) > 1 {
		if n, err := strconv.ParseUint(name[1:], 10, 5); err == nil {
			return zero + mir.Reg(32*bank) + mir.Reg(n)
		}
	}
	return mir.NoReg
}

func (p *parser) register(isFloat bool) (mir.Reg, bool) {
	r := registerNamed(p.Word())
	return r, r != mir.NoReg && r >= f0 == isFloat
}

// suffix reads the longest of some endings of a mnemonic, and returns its index or -1.
func (p *parser) suffix(n int, text func(int) string) int {
	best := -1
	for i := range n {
		if strings.HasPrefix(p.Rest, text(i)) && (best < 0 || len(text(i)) > len(text(best))) {
			best = i
		}
	}
	p.Rest = p.Rest[len(text(max(best, 0))):]
	return best
}

func (p *parser) Operand(kind *table.Kind, modifier string) (mir.Operand, bool) {
	switch {
	case modifier == "cc":
		c := p.suffix(len(conditions), func(i int) string { return conditions[i].suffix })
		return mir.Operand{Kind: mir.KindCond, Imm: int64(c)}, cond.Code(c) != cond.Always
	case modifier == "order":
		return mir.ImmOf(int64(p.suffix(4, func(i int) string { return [...]string{"", ".aq", ".rl", ".aqrl"}[i] }))), true
	case kind == nil:
		return mir.Operand{}, false
	case kind.Name == "zero": // which is written as the register
		return mir.ImmOf(0), registerNamed(p.Word()) == zero
	case kind.Sort == table.Class:
		r, ok := p.register(strings.HasPrefix(kind.Name, "fr"))
		return mir.UseOf(r), ok
	case kind.Name == "offset" || strings.HasPrefix(kind.Name, "addr"):
		return p.address()
	case kind.Sort == table.Imm:
		k, ok := p.immediate(kind.Name, modifier)
		return mir.ImmOf(k), ok
	}
	return mir.Operand{}, false
}

func (p *parser) immediate(kind, modifier string) (int64, bool) {
	switch start := p.Rest; modifier {
	case "far":
		v, ok := p.Expression()
		_, isNear := p.Distance(v, false)
		p.reloc, p.target = elf.R_RISCV_JAL, v
		return 0, ok && v.IsAddress() && !isNear
	case "accesses":
		var set int64
		word := p.Word()
		for i, letter := range "iorw" {
			if rest, has := strings.CutPrefix(word, string(letter)); has {
				word, set = rest, set|8>>i
			}
		}
		return set, word == "" && set != 0 || word == "0"
	case "csr":
		if n, isNamed := controlRegisters()[p.Word()]; isNamed {
			return n, true
		}
		p.Rest = start
	case "":
		if p.Accept("%") {
			return p.partOfAddress(kind)
		}
	default:
		return 0, false
	}
	return p.Constant()
}

// addressParts has the relocation of each operator, and the kind of immediate that it can stand for.
var addressParts = []struct {
	name, kind string
	reloc      elf.R_RISCV
}{
	{"hi", "uimm20", elf.R_RISCV_HI20}, {"pcrel_hi", "uimm20", elf.R_RISCV_PCREL_HI20}, {"tprel_hi", "uimm20", elf.R_RISCV_TPREL_HI20},
	{"got_pcrel_hi", "uimm20", elf.R_RISCV_GOT_HI20},
	{"tls_ie_pcrel_hi", "uimm20", elf.R_RISCV_TLS_GOT_HI20}, {"tls_gd_pcrel_hi", "uimm20", elf.R_RISCV_TLS_GD_HI20},
	{"lo", "simm12", elf.R_RISCV_LO12_I}, {"pcrel_lo", "simm12", elf.R_RISCV_PCREL_LO12_I}, {"tprel_lo", "simm12", elf.R_RISCV_TPREL_LO12_I},
}

func (p *parser) partOfAddress(kind string) (int64, bool) {
	name := p.Word()
	if !p.Accept("(") {
		return 0, false
	}
	v, ok := p.Expression()
	for _, part := range addressParts {
		switch {
		case part.name != name || part.kind != kind || !ok || !p.Accept(")"):
		case v.IsConstant() && name == "hi":
			return int64(upper20(v.Number)), true
		case v.IsConstant():
			return low12(v.Number), name == "lo"
		default:
			p.reloc, p.target = part.reloc, v
			return 0, v.IsAddress()
		}
	}
	return 0, false
}

func (p *parser) address() (mir.Operand, bool) {
	start, offset := p.Rest, int64(0)
	isBare := p.Accept("(") && registerNamed(p.Word()) != mir.NoReg
	if p.Rest = start; !isBare {
		var ok bool
		if offset, ok = p.immediate("simm12", ""); !ok || offset != low12(offset) {
			return mir.Operand{}, false
		}
	}
	if !p.Accept("(") {
		return mir.Operand{}, false
	}
	base, ok := p.register(false)
	return mir.AddressOf(base, offset), ok && p.Accept(")")
}

// relocate adds the relocation that an operand asked for.
func (p *parser) relocate() {
	if p.reloc != 0 {
		last := len(p.Code) - 4
		p.Relocate(last, uint32(forStores(p.reloc, p.Code[last:])), p.target)
	}
}

// controlRegisters has the numbers of the CSRs, from the privileged specification.
var controlRegisters = sync.OnceValue(func() map[string]int64 {
	numbers := map[string]int64{}
	for first, names := range map[int64]string{
		0x001: "fflags frm fcsr", 0x008: "vstart vxsat vxrm", 0x00f: "vcsr", 0x015: "seed",
		0x100: "sstatus", 0x104: "sie stvec scounteren", 0x10a: "senvcfg", 0x140: "sscratch sepc scause stval sip", 0x14d: "stimecmp", 0x180: "satp",
		0x200: "vsstatus", 0x204: "vsie vstvec", 0x240: "vsscratch vsepc vscause vstval vsip", 0x280: "vsatp",
		0x300: "mstatus misa medeleg mideleg mie mtvec mcounteren", 0x30a: "menvcfg", 0x320: "mcountinhibit",
		0x340: "mscratch mepc mcause mtval mip", 0x34a: "mtinst mtval2", 0x310: "mstatush", 0x31a: "menvcfgh",
		0x600: "hstatus", 0x602: "hedeleg hideleg hie htimedelta hcounteren hgeie", 0x643: "htval hip hvip", 0x64a: "htinst", 0x680: "hgatp",
		0x747: "mseccfg", 0x7a0: "tselect tdata1 tdata2 tdata3", 0x7b0: "dcsr dpc dscratch0 dscratch1",
		0xb00: "mcycle", 0xb02: "minstret", 0xb80: "mcycleh", 0xb82: "minstreth",
		0xc00: "cycle time instret", 0xc20: "vl vtype vlenb", 0xc80: "cycleh timeh instreth", 0xf11: "mvendorid marchid mimpid mhartid mconfigptr",
	} {
		for i, name := range strings.Fields(names) {
			numbers[name] = first + int64(i)
		}
	}
	for _, run := range []struct {
		name               string
		base, first, limit int64
	}{
		{"pmpcfg*", 0x3a0, 0, 16}, {"pmpaddr*", 0x3b0, 0, 64}, {"mhpmevent*", 0x320, 3, 32},
		{"mhpmcounter*", 0xb00, 3, 32}, {"mhpmcounter*h", 0xb80, 3, 32}, {"hpmcounter*", 0xc00, 3, 32}, {"hpmcounter*h", 0xc80, 3, 32},
	} {
		for n := run.first; n < run.limit; n++ {
			numbers[strings.Replace(run.name, "*", strconv.FormatInt(n, 10), 1)] = run.base + n
		}
	}
	return numbers
})
