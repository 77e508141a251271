package riscv

import (
	"debug/elf"
	_ "embed" // for the table
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/obj"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
)

//go:embed asm.bin
var compiledAssembly string

var assemblyRules = sync.OnceValue(func() *table.Table { return table.Load(compiledAssembly) })

// The instruction sets.
const (
	uncompressed = iota
	compressed
)

// assembler describes the assembler for t. It lets the linker shorten nothing, so its distances are final.
func (p *processor) assembler(t *isel.Target, on map[string]bool) *asm.Target {
	out := &asm.Target{
		Start: asm.State{PIC: p.PIC}, Comment: '#', WordSize: 4, AlignIsLog: true,
		Instruction: p.assemble, Directive: directive, Bound: bound, Print: printForTemplate,
		DataRelocation: func(string, int) uint32 { return 0 },
	}
	if p.has(featureC) {
		out.Start.Set = compressed
	}
	if !on["zicsr"] || !on["zifencei"] { // llvm-mc takes these as part of the base, and GNU as does not
		out.Preface = "\t.option\tarch, +zicsr, +zifencei\n"
	}
	ownModel := *p.model
	ownModel.pcRelative = true
	for _, c := range []table.Features{uncompressed: 0, compressed: featureC} {
		own := &processor{model: &ownModel, features: p.features&^featureC | c}
		set := &asm.InstructionSet{
			Emit: t.Emit, Machine: &t.Machine,
			Tables: func() [2]*table.Table { return [2]*table.Table{assemblyRules(), rules()} },
			Features: func(records *table.Table, all bool) table.Features {
				if all {
					return ^(featureC | featureRv64) | own.features
				}
				return isel.TableFeatures(records, on)&^featureC | c
			},
			Spell: func(_ *table.Inst, modifier string) (string, bool) { return "", modifier == "reach" },
		}
		set.Emit.NewEncoder = func(e *emit.Emitter) emit.Encoder { return &encoder{e, own} }
		if c != 0 {
			set.Emit.MinAlign = 1
		}
		out.Sets = append(out.Sets, set)
	}
	return out
}

// bound allows for the longest way to make a constant, and otherwise for a far branch or an address.
func bound(s *asm.Statement) int {
	if s.Mnemonic == "li" {
		return 32
	}
	return 8
}

func directive(s *asm.Statement) bool {
	switch s.Mnemonic {
	case ".attribute", ".variant_cc":
		s.Next.AnyFeature, s.Rest = true, ""
	case ".option":
		option(s)
	default:
		return false
	}
	return true
}

func option(s *asm.Statement) {
	switch name := s.Word(); name {
	case "push":
		s.PushState()
	case "pop":
		s.PopState()
	case "rvc":
		s.Next.Set = compressed
	case "norvc", "exact":
		s.Next.Set = uncompressed
	case "pic", "nopic":
		s.Next.PIC = name == "pic"
	case "relax", "norelax", "noexact":
	case "arch":
		for _, change := range asm.Split(s.Rest) {
			switch change {
			case "+c":
				s.Next.Set = compressed
			case "-c":
				s.Next.Set = uncompressed
			}
		}
		s.Next.AnyFeature, s.Rest = true, ""
	default:
		s.Fail("the option %q is not known", name)
	}
}

var aliases = sync.OnceValue(func() asm.Aliases {
	a := asm.Aliases{
		"nop/0": "addi zero, zero, 0", "move/2": "mv $0, $1", "not/2": "xori $0, $1, -1", "zext.b/2": "andi $0, $1, 255",
		"seqz/2": "sltiu $0, $1, 1", "snez/2": "sltu $0, zero, $1", "sltz/2": "slt $0, $1, zero", "sgtz/2": "slt $0, zero, $1",
		"sgt/3": "slt $0, $2, $1", "sgtu/3": "sltu $0, $2, $1", "scall/0": "ecall", "sbreak/0": "ebreak",
		"j/1": "jal zero, $0", "jal/1": "jal ra, $0", "jr/1": "jalr zero, $0", "jr/2": "jalr zero, $1($0)",
		"jalr/1": "jalr ra, $0", "jalr/2": "jalr $0, 0($1)", "jalr/3": "jalr $0, $2($1)",
		"fence/0": "fence iorw, iorw", "sfence.vma/0": "sfence.vma zero, zero", "sfence.vma/1": "sfence.vma $0, zero",
		"csrr/2": "csrrs $0, $1, zero", "fmv.x.s/2": "fmv.x.w $0, $1", "fmv.s.x/2": "fmv.w.x $0, $1", ".insn/2": ".insn $1",
		"c.nop/0": "nop", "c.ebreak/0": "ebreak", "c.unimp/0": "unimp", "c.j/1": "j $0", "c.jr/1": "jr $0", "c.jalr/1": "jalr $0",
		"c.addi16sp/2": "addi $0, $0, $1", "c.addi4spn/3": "addi $0, $1, $2",
	}
	each := func(names, key, text string) {
		for name := range strings.FieldsSeq(names) {
			a[strings.ReplaceAll(key, "*", name)] = strings.ReplaceAll(text, "*", name)
		}
	}
	each("eq ne lt ge gt le", "b*z/2", "b* $0, zero, $1")
	each("add and or xor sll srl sra slt ror bset bclr binv bext csrrw csrrs csrrc", "*/3", "*i $0, $1, $2")
	each("add sll srl sra ror", "*w/3", "*iw $0, $1, $2")
	each("w s c wi si ci", "csr*/2", "csrr* zero, $0, $1")
	each("cycle time instret cycleh timeh instreth", "rd*/1", "csrr $0, *")
	each("s d", "fgt.*/3", "flt.* $0, $2, $1")
	each("s d", "fge.*/3", "fle.* $0, $2, $1")
	each("add addi addiw addw sub subw and andi or xor slli srli srai", "c.*/2", "* $0, $0, $1")
	each("li lui mv beqz bnez lw ld sw sd flw fld fsw fsd", "c.*/2", "* $0, $1")
	each("lw ld sw sd flw fld fsw fsd", "c.*sp/2", "* $0, $1")
	for short, csr := range map[string]string{"csr": "fcsr", "sr": "fcsr", "rm": "frm", "flags": "fflags"} {
		a["fr"+short+"/1"] = "csrr $0, " + csr
		for _, i := range []string{"", "i"} {
			a["fs"+short+i+"/1"], a["fs"+short+i+"/2"] = "csrrw"+i+" zero, "+csr+", $0", "csrrw"+i+" $0, "+csr+", $1"
		}
	}
	return a
})

var roundingModes = []string{"rne", "rtz", "rdn", "rup", "rmm", "", "", "dyn"}

func (p *processor) assemble(s *asm.Statement) {
	if strings.HasPrefix(s.Mnemonic, "c.") {
		s.State.Set, s.Width = compressed, 2
	}
	mnemonic, parts := s.Mnemonic, asm.Split(s.Operands)
	stem, _, _ := strings.Cut(mnemonic, ".")
	last := len(parts) - 1
	switch {
	case last < 0:
	case slices.Contains([]string{"fadd", "fsub", "fmul", "fdiv", "fsqrt", "fmadd", "fmsub", "fnmadd", "fnmsub", "fcvt"}, stem):
		assembleRounded(s, parts)
		return
	case stem == "lr" || stem == "sc" || stem == "cbo" || strings.HasPrefix(stem, "amo"):
		parts[last] = strings.TrimPrefix(parts[last], "0")
	case mnemonic == "add" && last == 3 && strings.HasPrefix(parts[3], "%tprel_add"):
		s.State.Set = uncompressed
		if v, ok := s.Evaluate(strings.TrimPrefix(parts[3], "%tprel_add")); ok && v.IsAddress() && match(s, mnemonic, strings.Join(parts[:3], ",")) {
			s.Relocate(0, uint32(elf.R_RISCV_TPREL_ADD), v)
		}
		return
	}
	if !match(s, mnemonic, strings.Join(parts, ",")) && last >= 0 {
		p.assemblePair(s, parts)
	}
}

// maxAliases is the longest chain of them.
const maxAliases = 3

// match assembles one instruction, or what it is an alias of.
func match(s *asm.Statement, mnemonic, operands string) bool {
	if strings.Contains(operands, "%") { // a relocation needs the whole word
		s.State.Set = uncompressed
	}
	p := &parser{Statement: s}
	for n, isAlias := 0, true; isAlias && n <= maxAliases; n++ {
		if s.Match(p, mnemonic, operands) {
			p.relocate()
			return true
		}
		mnemonic, operands, isAlias = aliases().Expand(mnemonic, operands)
	}
	return false
}

// assembleRounded assembles an instruction that may end in a rounding mode. The compiler's records each have just one.
func assembleRounded(s *asm.Statement, parts []string) {
	const dynamic = 7
	mode := slices.Index(roundingModes, strings.ToLower(parts[len(parts)-1]))
	if mode >= 0 && roundingModes[mode] != "" {
		parts = parts[:len(parts)-1]
	}
	if operands := strings.Join(parts, ","); !match(s, s.Mnemonic, operands) {
		if !match(s, s.Mnemonic, operands+",rtz") {
			return
		} else if mode < 0 {
			mode = dynamic
		}
	}
	if mode >= 0 {
		s.Code[1] = s.Code[1]&^0x70 | byte(mode)<<4
	}
}

// assemblePair assembles the pseudo-instructions that reach a symbol with an AUIPC.
func (p *processor) assemblePair(s *asm.Statement, parts []string) {
	mnemonic, load := s.Mnemonic, byWord(p, "lw", "ld")
	if mnemonic == "la" {
		mnemonic = map[bool]string{false: "lla", true: "lga"}[s.State.PIC]
	}
	high, d, symbol, base := elf.R_RISCV_PCREL_HI20, parts[0], parts[min(1, len(parts)-1)], parts[0]
	switch n := len(parts); {
	case mnemonic == "call" && n == 1:
		high, mnemonic, d, base = elf.R_RISCV_CALL_PLT, "jalr", "ra", "ra"
	case mnemonic == "call" && n == 2:
		high, mnemonic = elf.R_RISCV_CALL_PLT, "jalr"
	case mnemonic == "tail" && n == 1:
		high, mnemonic, d, base = elf.R_RISCV_CALL_PLT, "jalr", "zero", "t1"
	case mnemonic == "jump" && n == 2:
		high, mnemonic, d, symbol, base = elf.R_RISCV_CALL_PLT, "jalr", "zero", parts[0], parts[1]
	case mnemonic == "lla" && n == 2:
		mnemonic = "addi"
	case mnemonic == "la.tls.gd" && n == 2:
		high, mnemonic = elf.R_RISCV_TLS_GD_HI20, "addi"
	case mnemonic == "lga" && n == 2:
		high, mnemonic = elf.R_RISCV_GOT_HI20, load
	case mnemonic == "la.tls.ie" && n == 2:
		high, mnemonic = elf.R_RISCV_TLS_GOT_HI20, load
	case n == 3 && slices.Contains([]string{"sb", "sh", "sw", "sd", "flw", "fld", "fsw", "fsd"}, mnemonic):
		base = parts[2]
	case n != 2 || !slices.Contains([]string{"lb", "lbu", "lh", "lhu", "lw", "lwu", "ld"}, mnemonic):
		return
	}
	v, ok := s.Evaluate(symbol)
	if ok && v.IsConstant() && mnemonic == "addi" {
		match(s, "li", d+","+symbol)
		return
	}
	second := d + ",0(" + base + ")"
	if s.State.Set = uncompressed; mnemonic == "addi" {
		second = d + "," + base + ",0"
	}
	if !ok || !v.IsAddress() || v.Variant != "" && v.Variant != "plt" || !match(s, "auipc", base+",0") {
		return
	}
	first := s.Code
	if s.Code = nil; !match(s, mnemonic, second) {
		return
	}
	low := forStores(elf.R_RISCV_PCREL_LO12_I, s.Code)
	s.Code = append(first, s.Code...)
	if s.Relocate(0, uint32(high), v); high != elf.R_RISCV_CALL_PLT {
		s.Relocs = append(s.Relocs, obj.Reloc{Offset: 4, Type: uint32(low), To: obj.ToCode})
	}
}

// forStores returns the relocation for the low part of an address in an instruction. Each _S follows its _I.
func forStores(low elf.R_RISCV, code []byte) elf.R_RISCV {
	if major := word(binary.LittleEndian.Uint32(code)).major(); major == majorStore || major == majorStoreFloat {
		return low + 1
	}
	return low
}
