package obj

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/testtool"
)

func readELF(t *testing.T, path string) (*elf.File, []elf.Symbol) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	f, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	symbols, err := f.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	return f, symbols
}

func contents(t *testing.T, s *elf.Section) []byte {
	t.Helper()
	data, err := s.Data()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// describe returns what a file says about each symbol that is no mere label.
func describe(t *testing.T, path string) map[string]string {
	t.Helper()
	f, symbols := readELF(t, path)
	groups := map[elf.SectionIndex]string{}
	for _, s := range f.Sections {
		if s.Type == elf.SHT_GROUP {
			for member := range slices.Chunk(contents(t, s)[4:], 4) {
				groups[elf.SectionIndex(le.Uint32(member))] = " in " + symbols[s.Info-1].Name
			}
		}
	}
	tidy := strings.NewReplacer("STB_", "", "STT_", "", "STV_DEFAULT ", "", "STV_", "", "SHT_", "", "SHF_", "", "0x200000", "RETAIN")
	described := map[string]string{}
	for _, s := range symbols {
		kind := elf.ST_TYPE(s.Info)
		if kind == elf.STT_SECTION || kind == elf.STT_NOTYPE && elf.ST_BIND(s.Info) == elf.STB_LOCAL || strings.HasPrefix(s.Name, ".L") {
			continue
		}
		text := fmt.Sprintf("%v %v %v size %d", elf.ST_BIND(s.Info), kind, elf.ST_VISIBILITY(s.Other), s.Size)
		if s.Section == elf.SHN_COMMON {
			text += fmt.Sprintf(" common, aligned to %d", s.Value)
		} else if s.Section != elf.SHN_UNDEF && s.Section != elf.SHN_ABS {
			section := f.Sections[s.Section]
			text += fmt.Sprintf(" %s %v %v%s", section.Name, section.Type, section.Flags, groups[s.Section])
			if kind == elf.STT_FUNC && f.Machine == elf.EM_ARM && s.Value&1 != 0 {
				text += " Thumb"
			} else if kind == elf.STT_OBJECT && f.Type == elf.ET_REL {
				text += fmt.Sprintf(" at %d, aligned to %d", s.Value, section.Addralign)
			}
		}
		described[s.Name] = tidy.Replace(text)
	}
	return described
}

func TestSampleSymbols(t *testing.T) {
	const code, data = " PROGBITS ALLOC+EXECINSTR", " PROGBITS WRITE+ALLOC"
	for _, c := range []struct {
		options Options
		want    map[string]string // the start of each description
	}{
		{Options{PIC: true}, map[string]string{
			`a"b".c`:          "LOCAL FILE",
			"answer":          "GLOBAL FUNC size 16 .text" + code,
			"aligned":         "GLOBAL FUNC PROTECTED size 4 .text" + code + " Thumb",
			"function_alias":  "WEAK FUNC size 4 .text" + code + " Thumb",
			"routine":         "LOCAL FUNC size 4 .text" + code + " Thumb",
			"inline_dispatch": "WEAK FUNC size 24 .text.inline_dispatch" + code + "+GROUP in inline_dispatch",
			"second_answer":   "GLOBAL FUNC size 16 my_code" + code,
			"elsewhere":       "GLOBAL NOTYPE size 0",
			"absent":          "WEAK NOTYPE size 0",
			"common":          "GLOBAL OBJECT size 20 common, aligned to 16",
			"string":          "LOCAL OBJECT size 6 .rodata.str1.4 PROGBITS ALLOC+MERGE+STRINGS",
			"two_strings":     "LOCAL OBJECT size 6 .rodata PROGBITS",
			"double":          "LOCAL OBJECT size 8 .rodata.cst8 PROGBITS ALLOC+MERGE",
			"constant_zeros":  "GLOBAL OBJECT size 3 .rodata PROGBITS",
			"zeros":           "GLOBAL OBJECT size 1000 .bss NOBITS WRITE+ALLOC at 0, aligned to 128",
			"in_bss":          "GLOBAL OBJECT size 2 .bss.mine NOBITS",
			"hidden":          "GLOBAL OBJECT HIDDEN size 1 .data" + data,
			"guard":           "WEAK OBJECT size 1 .data.guard" + data + "+GROUP in no such symbol",
			"second_number":   "GLOBAL OBJECT size 12 .data" + data + " at 4",
			"third,number":    "LOCAL OBJECT size 4 .data" + data + " at 8",
			"pointers":        "GLOBAL OBJECT size 32 .data.rel.ro" + data,
			"distances":       "GLOBAL OBJECT size 16 .rodata PROGBITS",
			"kept":            "LOCAL OBJECT size 1 .data.kept" + data + "+RETAIN",
			"__unnamed_1":     "GLOBAL OBJECT size 1 .data",
			"unused":          "", "annotation": "", usedList: "", constructorList: "", "print_x": "",
		}},
		{Options{FunctionSections: true}, map[string]string{
			"answer":   "GLOBAL FUNC size 16 .text.answer ",
			"numbers":  "GLOBAL OBJECT size 16 .data ",
			"pointers": "GLOBAL OBJECT size 32 .rodata ",
		}},
		{Options{DataSections: true}, map[string]string{
			"answer":  "GLOBAL FUNC size 16 .text ",
			"numbers": "GLOBAL OBJECT size 16 .data.numbers ",
			"zeros":   "GLOBAL OBJECT size 1000 .bss.zeros ",
			"rel.ro":  "LOCAL OBJECT size 1 .data.GV",
		}},
	} {
		got := describe(t, sample(arm, c.options).build(t, "direct"))
		for name, want := range c.want {
			if !strings.HasPrefix(got[name], want) || want == "" && got[name] != "" {
				t.Errorf("%+v: %s is %q, want %q", c.options, name, got[name], want)
			}
		}
	}
}

// expectSameSymbols compares the direct object with the assembled text.
func expectSameSymbols(t *testing.T, m *module, assemblers ...string) {
	t.Helper()
	want := describe(t, m.build(t, "direct"))
	for _, assembler := range assemblers {
		got := describe(t, m.build(t, assembler))
		all := maps.Clone(want)
		maps.Copy(all, got)
		for name := range all {
			if got[name] != want[name] {
				t.Errorf("%s, %+v: %q is\n%q by %s, but\n%q directly", m.name, m.options, name, got[name], assembler, want[name])
			}
		}
	}
}

func TestAssemblyMatchesObject(t *testing.T) {
	for _, tg := range targets {
		for _, o := range sectionOptions {
			expectSameSymbols(t, sample(tg, o), "llvm-mc", "gas")
		}
	}
}

func TestOddNames(t *testing.T) {
	names := []string{
		`"`, `a\`, `a\nb`, "a;b", "a#b", "a//b", "a/*b", "a-1", "a,b", "a:", "1f", "7", ".7", "$x", "a$b", "r0", "\xff\t\r",
	}
	for _, tg := range targets {
		// GNU as warns of a line end or a register in a name, and on RISC-V drops local names with a space.
		for assembler, more := range map[string][]string{"gas": nil, "llvm-mc": {"x\"\n.globl stray\nstray:\n#", "%rax", "a b"}} {
			for _, linkage := range []ir.Linkage{ir.External, ir.Internal, ir.Private} {
				m := newModule(tg)
				m.options.DataSections = true
				for i, name := range slices.Concat(names, more) {
					m.variable(ir.Global{Name: name, Linkage: linkage}, "", m.pointer(0, ir.GlobalID(i), 1))
				}
				expectSameSymbols(t, m, assembler)
			}
		}
	}
}

func TestLabelsNeverCollide(t *testing.T) {
	m := newModule(x86)
	for _, name := range []string{"BB0_0", "CPI0_0", "GV0", "x", "\x01x", "_x", "a b"} {
		m.add(ir.Global{Name: name, Linkage: ir.Private})
	}
	for _, name := range []string{".LBB0_0", ".L_BB0_0", ".L___x", ".Lx", "__unnamed_1", "0", "c d"} {
		m.add(ir.Global{Name: name, Linkage: ir.Internal})
	}
	m.add(ir.Global{Name: "0", Unnamed: true})
	m.add(ir.Global{Name: "1", Unnamed: true, Linkage: ir.Internal})
	names := NewNames(&m.Module)
	seen := map[string]bool{string(names.AppendLabel(nil, 0, 0)): true, string(names.AppendLiteralLabel(nil, 0, 0)): true}
	for id := range m.Globals {
		spelling := string(names.AppendGlobal(nil, ir.GlobalID(id)))
		if seen[spelling] {
			t.Errorf("%s is used twice", spelling)
		}
		seen[spelling] = true
	}
}

func TestAnyDataSurvivesAssembly(t *testing.T) {
	piece := rapid.OneOf(rapid.StringMatching(`[ -~\n\té]{0,9}\x00{0,5}`), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
	m := newModule(x86)
	for seed := range 300 {
		g := ir.Global{Name: "v" + strconv.Itoa(seed), Defined: true, Section: "all"}
		for i, data := range rapid.SliceOfN(piece, 0, 4).Example(seed) {
			g.Init.Chunks = append(g.Init.Chunks, ir.Chunk{Offset: g.Size, Bytes: []byte(data)})
			g.Size += int64(len(data) + (seed+i)%3)
		}
		m.add(g)
	}
	direct, _ := readELF(t, m.build(t, "direct"))
	for _, assembler := range producers[1:] {
		if f, _ := readELF(t, m.build(t, assembler)); !bytes.Equal(contents(t, f.Section("all")), contents(t, direct.Section("all"))) {
			t.Errorf("%s made other bytes", assembler)
		}
	}
}

func TestLiteralsAreShared(t *testing.T) {
	f, _ := readELF(t, sample(x86, Options{}).build(t, "direct"))
	if s := f.Section(".rodata.cst4"); s.Entsize != 4 || string(contents(t, s)) != "\x2a\x00\x00\x00" {
		t.Errorf(".rodata.cst4 has entries of %d bytes and holds %x", s.Entsize, contents(t, s))
	}
	if got := contents(t, f.Section(".rodata.cst16")); !bytes.Equal(got, machineCode("0100000000000000 0200000000000000")) {
		t.Errorf(".rodata.cst16 holds %x", got)
	}
}

func TestMappingSymbolsAndAttributes(t *testing.T) {
	m := newModule(arm)
	answer := arm.answer
	answer.Literals = []Literal{{Size: 4}}
	m.function(ir.Global{Name: "a"}, arm.seven)
	m.function(ir.Global{Name: "b"}, arm.seven)
	m.function(ir.Global{Name: "c"}, answer)
	m.function(ir.Global{Name: "d"}, arm.seven)
	m.variable(ir.Global{Name: "e", Section: ".text", Constant: true}, "e")
	f, symbols := readELF(t, m.build(t, "direct"))
	var got []string
	for _, s := range symbols {
		if strings.HasPrefix(s.Name, "$") {
			got = append(got, fmt.Sprint(s.Name, s.Value))
		}
	}
	if want := []string{"$t0", "$a8", "$d20", "$t24", "$d28"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := contents(t, f.SectionByType(arm.machine.AttributesType)); !bytes.Equal(got, arm.machine.Attributes) {
		t.Errorf("the attributes are %x", got)
	}
}

func TestManySections(t *testing.T) {
	const count = 66000
	for _, tg := range []*target{x86, arm} {
		m := newModule(tg)
		m.options.DataSections = true
		for i := range count {
			m.variable(ir.Global{Name: "v" + strconv.Itoa(i)}, strconv.Itoa(i))
		}
		linked := filepath.Join(t.TempDir(), "linked")
		run(t, testtool.Need(t, "ld.lld-22", "lld-22"), "--gc-sections", "-e", "v65999", m.build(t, "direct"), "-o", linked)
		if f, _ := readELF(t, linked); string(contents(t, f.Section(".data"))) != "65999" {
			t.Errorf("%s: the last symbol is not in the last section", tg.name)
		}
	}
}

func TestHugeZerosCostNothing(t *testing.T) {
	m := newModule(x86)
	m.variable(ir.Global{Name: "huge", Size: 1 << 40}, "")
	m.variable(ir.Global{Name: "next", Size: 1, Align: 31}, "")
	path := m.build(t, "direct")
	if info, err := os.Stat(path); err != nil || info.Size() > 1000 {
		t.Fatalf("%+v, %v", info, err)
	}
	if got := describe(t, path)["next"]; !strings.HasSuffix(got, "at 1099511627776, aligned to 2147483648") {
		t.Error(got)
	}
}

func TestOutputRepeats(t *testing.T) {
	for _, write := range []func(*module) ([]byte, error){(*module).object, (*module).assembly} {
		outputs := map[string]bool{}
		for range 20 {
			out, err := write(sample(rv64, Options{}))
			if err != nil {
				t.Fatal(err)
			}
			outputs[string(out)] = true
		}
		if len(outputs) != 1 {
			t.Errorf("%d different outputs", len(outputs))
		}
	}
}

// Each module has a good variable, number 0, and the case adds a bad global, number 1.
func TestRefusals(t *testing.T) {
	variable := func(g ir.Global, data string, relocs ...ir.Reloc) func(*module) {
		return func(m *module) { m.variable(g, data, relocs...) }
	}
	for _, c := range []struct {
		want         string
		add          func(*module)
		onlyAssembly bool
	}{
		{want: "limit of 2 GiB", add: variable(ir.Global{Name: "b", Constant: true, Size: 1 << 31}, "")},
		{want: "limit of 2 GiB", add: variable(ir.Global{Name: "b", Align: 31}, "b")},
		{want: "limit of 2^31", add: variable(ir.Global{Name: "b", Align: 32}, "")},
		{want: "limit of 2^32 bytes", add: variable(ir.Global{Name: "b", Size: 1 << 32}, "")},
		{want: "limit of 2^32 bytes", add: variable(ir.Global{Name: "b", Size: 1<<63 - 1, Linkage: ir.Common}, "")},
		{want: "only zeros", add: variable(ir.Global{Name: "b", Section: ".bss.b"}, "b")},
		{want: "zero byte", add: variable(ir.Global{Name: "b", Section: "a\x00b"}, "b")},
		{want: "defined twice", add: variable(ir.Global{Name: "\x01a"}, "b")},
		{want: "appending", add: variable(ir.Global{Name: "b", Linkage: ir.Appending}, "b")},
		{want: "must be an array of", add: variable(ir.Global{Name: constructorList, Linkage: ir.Appending}, "b")},
		{want: "no relocation", add: variable(ir.Global{Name: "b"}, "", ir.Reloc{Minus: ir.NoGlobal, Size: 2})},
		{want: "no relocation", add: variable(ir.Global{Name: "b", Constant: true}, "", ir.Reloc{Target: 1, Minus: 0, Size: 4})},
		{want: "does not lead", add: func(m *module) { m.alias(ir.Global{Name: "b"}, 1, 0) }},
		{want: "does not lead", add: func(m *module) { m.alias(ir.Global{Name: "b"}, 2, 0); m.add(ir.Global{Name: "c"}) }},
		{want: "was not compiled", add: func(m *module) { m.add(ir.Global{Name: "b", Kind: ir.Function, Defined: true}) }},
		{want: "support routine", add: func(m *module) {
			m.add(ir.Global{Name: "b"})
			m.code = []Code{{Global: ir.NoGlobal, Name: "b"}}
		}},
		{want: "cannot spell", add: variable(ir.Global{Name: "b", Section: "x\"\nstray:"}, "b"), onlyAssembly: true},
		{want: "symbol and a section", add: variable(ir.Global{Name: "b", Section: "b"}, "b"), onlyAssembly: true},
		{want: "reserve the name", add: variable(ir.Global{Name: ".Lb"}, "b"), onlyAssembly: true},
	} {
		m := newModule(arm)
		m.variable(ir.Global{Name: "a"}, "a")
		c.add(m)
		refused := func(_ []byte, err error) bool {
			var fault *ir.Error
			if err != nil && (!errors.As(err, &fault) || fault.Pos != 1 || !strings.Contains(fault.Message, c.want)) {
				t.Errorf("got %#v, want %q at global 1", err, c.want)
			}
			return err != nil
		}
		if text, object := refused(m.assembly()), refused(m.object()); !text || object == c.onlyAssembly {
			t.Errorf("%s: assembly refused: %t, object refused: %t", c.want, text, object)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	m := newModule(x86)
	c := Code{Align: 4, Bytes: make([]byte, 400), Text: bytes.Repeat([]byte("\tmovl\t%eax, %ecx\n"), 100)}
	for i := range 5000 {
		text := m.variable(ir.Global{Name: ".str." + strconv.Itoa(i), Linkage: ir.Private, Constant: true, UnnamedAddr: true}, "some message\x00")
		c.Relocs = slices.Repeat([]Reloc{{Type: uint32(elf.R_X86_64_PC32), Index: int32(text)}}, 8)
		m.function(ir.Global{Name: "function_" + strconv.Itoa(i)}, c)
	}
	for name, write := range map[string]func(*ir.Module, *Names, *Machine, Options, []Code) ([]byte, error){"object": WriteELF, "assembly": WriteAssembly} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := write(&m.Module, NewNames(&m.Module), &m.machine, Options{}, m.code); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
