package obj

import (
	"debug/elf"
	"encoding/hex"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/testtool"
)

// target is a machine with its tools and three hand-made functions.
type target struct {
	name    string
	machine Machine
	mc      []string // flags for llvm-mc
	gnu     string   // the triple of the GNU tools, or "" for the host's
	gas     []string // flags for GNU as
	qemu    string

	// In their texts, {lit} is the first literal's label, and {0} and {1} are local labels.
	answer   Code // returns its literal
	dispatch Code // jumps through its table, and from there to its extern
	seven    Code // returns 7
}

func machineCode(text string) []byte {
	code, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return code
}

var x86 = &target{
	name: "x86-64", mc: []string{"-triple=x86_64-linux-gnu"},
	machine: Machine{
		ELF: elf.EM_X86_64, PointerSize: 8, Rela: true, Nop: []byte{0x90}, TypePrefix: '@',
		Abs32: uint32(elf.R_X86_64_32), Abs64: uint32(elf.R_X86_64_64), Rel32: uint32(elf.R_X86_64_PC32), Rel64: uint32(elf.R_X86_64_PC64),
	},
	answer: Code{
		Text:   []byte("movl {lit}(%rip), %eax\nretq"),
		Bytes:  machineCode("8b0500000000 c3"),
		Relocs: []Reloc{{Offset: 2, Type: uint32(elf.R_X86_64_PC32), To: ToLiteral, Addend: -4}},
	},
	dispatch: Code{
		Text:  []byte("leaq {0}(%rip), %rax\nmovslq (%rax), %rcx\naddq %rcx, %rax\njmpq *%rax\nud2\n{1}: callq routine\nretq"),
		Bytes: machineCode("488d0500000000 486308 4801c8 ffe0 0f0b e800000000 c3"),
		Relocs: []Reloc{
			{Offset: 3, Type: uint32(elf.R_X86_64_PC32), To: ToTables, Addend: -4},
			{Offset: 18, Type: uint32(elf.R_X86_64_PLT32), To: ToExtern, Addend: -4},
		},
		TablesText: []byte("{0}: .long {1}-{0}"), Tables: make([]byte, 4),
		TableRelocs: []Reloc{{Type: uint32(elf.R_X86_64_PC32), To: ToCode, Addend: 17}},
	},
	seven: Code{Text: []byte("movl $7, %eax\nretq"), Bytes: machineCode("b807000000 c3")},
}

var arm = &target{
	name: "arm", mc: []string{"-triple=armv7-linux-gnueabihf"}, gnu: "arm-linux-gnueabihf", qemu: "qemu-arm",
	machine: Machine{
		ELF: elf.EM_ARM, Flags: 5 << 24, PointerSize: 4, Nop: machineCode("00f020e3"), TypePrefix: '%',
		Abs32: uint32(elf.R_ARM_ABS32), Rel32: uint32(elf.R_ARM_REL32),
		Preamble:       ".syntax unified\n.arch armv7-a",
		Attributes:     machineCode("41 13000000 616561626900 01 09000000 060a 0741"),
		AttributesName: ".ARM.attributes", AttributesType: elf.SHT_LOPROC + 3,
	},
	answer: Code{
		Align: 2, Directives: ".arm", Marks: []Mark{{0, "$a"}, {12, "$d"}},
		Text:   []byte("ldr r0, [pc, #4]\nldr r0, [pc, r0]\nbx lr\n.long {lit}-."),
		Bytes:  machineCode("04009fe5 00009fe7 1eff2fe1 00000000"),
		Relocs: []Reloc{{Offset: 12, Type: uint32(elf.R_ARM_REL32), To: ToLiteral}},
	},
	dispatch: Code{
		Align: 2, Directives: ".arm", Marks: []Mark{{0, "$a"}, {20, "$d"}},
		Text:  []byte("ldr r0, [pc, #12]\nadd r0, pc, r0\nldr r1, [r0]\nadd pc, r0, r1\n{1}: b routine\n.long {0}-.+8"),
		Bytes: machineCode("0c009fe5 00008fe0 001090e5 01f080e0 feffffea 08000000"),
		Relocs: []Reloc{
			{Offset: 16, Type: uint32(elf.R_ARM_JUMP24), To: ToExtern},
			{Offset: 20, Type: uint32(elf.R_ARM_REL32), To: ToTables},
		},
		TablesText: []byte("{0}: .long {1}-{0}"), Tables: machineCode("10000000"),
		TableRelocs: []Reloc{{Type: uint32(elf.R_ARM_REL32), To: ToCode}},
	},
	seven: Code{
		Align: 1, Thumb: true, Directives: ".thumb", Marks: []Mark{{0, "$t"}},
		Text: []byte("movs r0, #7\nbx lr"), Bytes: machineCode("0720 7047"),
	},
}

var rv64 = &target{
	name: "rv64", mc: []string{"-triple=riscv64-linux-gnu", "-mattr=+d,+relax", "-target-abi=lp64d"},
	gnu: "riscv64-linux-gnu", gas: []string{"-march=rv64g"}, qemu: "qemu-riscv64",
	machine: Machine{
		ELF: elf.EM_RISCV, Flags: 4, PointerSize: 8, Rela: true, Nop: machineCode("13000000"), TypePrefix: '@',
		Abs32: uint32(elf.R_RISCV_32), Abs64: uint32(elf.R_RISCV_64), Rel32: uint32(elf.R_RISCV_32_PCREL),
	},
	answer: Code{
		Align: 2,
		Text:  []byte("{0}: auipc a0, %pcrel_hi({lit})\nlw a0, %pcrel_lo({0})(a0)\nret"),
		Bytes: machineCode("17050000 03250500 67800000"),
		Relocs: []Reloc{
			{Type: uint32(elf.R_RISCV_PCREL_HI20), To: ToLiteral},
			{Offset: 4, Type: uint32(elf.R_RISCV_PCREL_LO12_I), To: ToCode},
		},
	},
	dispatch: Code{
		Align: 2,
		Text:  []byte("lla a0, {0}\nlw a1, 0(a0)\nadd a0, a0, a1\njr a0\n{1}: tail routine"),
		Bytes: machineCode("17050000 13050500 83250500 3305b500 67000500 17030000 67000300"),
		Relocs: []Reloc{
			{Type: uint32(elf.R_RISCV_PCREL_HI20), To: ToTables},
			{Offset: 4, Type: uint32(elf.R_RISCV_PCREL_LO12_I), To: ToCode},
			{Offset: 20, Type: uint32(elf.R_RISCV_CALL_PLT), To: ToExtern},
			{Offset: 20, Type: uint32(elf.R_RISCV_RELAX), To: ToNothing},
		},
		TablesText: []byte("{0}: .long {1}-{0}"), Tables: make([]byte, 4),
		TableRelocs: []Reloc{{Type: uint32(elf.R_RISCV_32_PCREL), To: ToCode, Addend: 20}},
	},
	seven: Code{Align: 2, Text: []byte("li a0, 7\nret"), Bytes: machineCode("13057000 67800000")},
}

// rv32 is the one ELF32 machine with RELA. Its objects are compared, but not run.
var rv32 = func() *target {
	t := *rv64
	t.name, t.qemu = "rv32", ""
	t.mc, t.gas = []string{"-triple=riscv32"}, []string{"-march=rv32i", "-mabi=ilp32"}
	t.machine.PointerSize, t.machine.Flags, t.machine.Abs64 = 4, 0, 0
	return &t
}()

var targets = []*target{x86, arm, rv64, rv32}

// gnuTool returns the path of the target's "as" or "gcc".
func (tg *target) gnuTool(t *testing.T, tool string) string {
	pkg := map[string]string{"as": "binutils", "gcc": "gcc"}[tool]
	if tg.gnu == "" {
		return testtool.Need(t, tool, pkg)
	}
	return testtool.Need(t, tg.gnu+"-"+tool, pkg+"-"+tg.gnu)
}

// run runs a program that must neither fail nor warn, and returns its output.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	var warnings strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Stderr = &warnings
	out, err := cmd.Output()
	if err != nil || warnings.Len() > 0 {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &warnings)
	}
	return string(out)
}

// module is a module under construction, with its code.
type module struct {
	ir.Module
	*target
	code    []Code
	options Options
}

func newModule(tg *target) *module {
	types := &ir.Types{Layout: ir.Layout{PointerSize: int64(tg.machine.PointerSize), MaxIntAlign: 8}}
	return &module{Module: ir.Module{SourceFile: "dir/a\"b\".c", Types: types}, target: tg}
}

// add adds a global, whose Pos is its ID.
func (m *module) add(g ir.Global) ir.GlobalID {
	g.Pos = ir.Pos(len(m.Globals))
	g.DSOLocal = g.DSOLocal || g.Linkage.IsLocal()
	m.Globals = append(m.Globals, g)
	return ir.GlobalID(g.Pos)
}

// variable defines g, with data at its start.
func (m *module) variable(g ir.Global, data string, relocs ...ir.Reloc) ir.GlobalID {
	g.Defined, g.Size, g.Init.Relocs = true, max(g.Size, int64(len(data))), relocs
	for _, r := range relocs {
		g.Size = max(g.Size, r.Offset+int64(r.Size))
	}
	if g.Type == ir.Void {
		g.Type = m.Types.Array(ir.I8, g.Size)
	}
	if data != "" {
		g.Init.Chunks = []ir.Chunk{{Bytes: []byte(data)}}
	}
	return m.add(g)
}

func (m *module) function(g ir.Global, c Code) ir.GlobalID {
	g.Kind, g.Defined = ir.Function, true
	c.Global = m.add(g)
	m.code = append(m.code, c)
	return c.Global
}

func (m *module) alias(g ir.Global, aliasee ir.GlobalID, offset int64) ir.GlobalID {
	g.Kind, g.Defined = ir.Alias, true
	g.Init.Relocs = []ir.Reloc{m.pointer(0, aliasee, offset)}
	return m.add(g)
}

// pointer returns the field at that index in an array of pointers.
func (m *module) pointer(index int, to ir.GlobalID, addend int64) ir.Reloc {
	size := m.machine.PointerSize
	return ir.Reloc{Offset: int64(index * size), Target: to, Minus: ir.NoGlobal, Addend: addend, Size: uint8(size)}
}

func (m *module) object() ([]byte, error) {
	return WriteELF(&m.Module, NewNames(&m.Module), &m.machine, m.options, m.code)
}

func (m *module) assembly() ([]byte, error) {
	names := NewNames(&m.Module)
	code := make([]Code, len(m.code))
	for i, c := range m.code {
		labels := []string{"{lit}", string(names.AppendLiteralLabel(nil, i, 0))}
		for n := range 2 {
			labels = append(labels, "{"+strconv.Itoa(n)+"}", string(names.AppendLabel(nil, i, n)))
		}
		fill := strings.NewReplacer(labels...)
		code[i] = Code{
			Global: c.Global, Name: c.Name, Align: c.Align, Thumb: c.Thumb, Literals: c.Literals, Directives: c.Directives,
			Text: []byte(fill.Replace(string(c.Text))), TablesText: []byte(fill.Replace(string(c.TablesText))),
		}
	}
	return WriteAssembly(&m.Module, names, &m.machine, m.options, code)
}

// producers are the ways from a module to an object file.
var producers = []string{"direct", "llvm-mc", "gas"}

// build returns the path of the module's object file.
func (m *module) build(t *testing.T, producer string) string {
	t.Helper()
	object := filepath.Join(t.TempDir(), "module.o")
	write, path := m.assembly, object+".s"
	if producer == "direct" {
		write, path = m.object, object
	}
	data, err := write()
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	switch producer {
	case "llvm-mc":
		run(t, testtool.Need(t, "llvm-mc-22", "llvm-22"), append([]string{"-filetype=obj", path, "-o", object}, m.mc...)...)
	case "gas":
		run(t, m.gnuTool(t, "as"), append([]string{path, "-o", object}, m.gas...)...)
	}
	return object
}
