package obj

import (
	"path/filepath"
	"testing"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/testtool"
)

// sample returns a module with one of everything. testdata/driver.c checks it.
func sample(tg *target, o Options) *module {
	m := newModule(tg)
	m.options = o
	word := log2(tg.machine.PointerSize)

	answer, dispatch, routine := tg.answer, tg.dispatch, tg.seven
	answer.Literals = []Literal{{Lo: 42, Size: 4}, {Lo: 1, Hi: 2, Size: 16}}
	dispatch.Externs = []string{"routine"}
	routine.Global, routine.Name = ir.NoGlobal, "routine"
	m.function(ir.Global{Name: "answer"}, answer)
	m.function(ir.Global{Name: "dispatch"}, dispatch)
	seven := m.function(ir.Global{Name: "aligned", Align: 6, Visibility: ir.Protected, DSOLocal: true}, tg.seven)
	inline := m.function(ir.Global{Name: "inline_dispatch", Linkage: ir.LinkOnce, Comdat: "inline_dispatch"}, dispatch)
	m.function(ir.Global{Name: "second_answer", Section: "my_code"}, answer)
	m.function(ir.Global{Name: "overridden", Linkage: ir.Weak}, tg.seven)
	elsewhere := m.function(ir.Global{Name: "elsewhere", Linkage: ir.AvailableExternally}, tg.seven)
	private := m.function(ir.Global{Name: "BB1_1", Linkage: ir.Private}, tg.seven)
	odd := m.function(ir.Global{Name: `f(a,"b");`, Linkage: ir.Internal}, tg.seven)
	m.code = append(m.code, routine, routine)

	text := m.variable(ir.Global{Name: ".str", Linkage: ir.Private, Constant: true, UnnamedAddr: true}, "a \"b\"\\\n\xe91\x00")
	m.variable(ir.Global{Name: "string", Linkage: ir.Internal, Constant: true, UnnamedAddr: true, Size: 6, Align: 2}, "hello")
	m.variable(ir.Global{Name: "two_strings", Linkage: ir.Internal, Constant: true, UnnamedAddr: true}, "ab\x00cd\x00")
	m.variable(ir.Global{Name: "double", Linkage: ir.Internal, Constant: true, UnnamedAddr: true, Type: ir.Double, Size: 8, Align: 3}, "\x01")
	numbers := m.variable(ir.Global{Name: "numbers", Align: 2, Size: 16, DSOLocal: true}, "\x01\x00\x00\x00\x02\x00\x00\x00\x03")
	m.variable(ir.Global{Name: "zeros", Align: 7, Size: 1000}, "\x00\x00")
	m.variable(ir.Global{Name: "constant_zeros", Constant: true, Size: 3}, "")
	m.variable(ir.Global{Name: "empty"}, "")
	m.variable(ir.Global{Name: "hidden", Visibility: ir.Hidden}, "h")
	m.variable(ir.Global{Name: "guard", Linkage: ir.LinkOnce, Comdat: "no such symbol"}, "g")
	m.variable(ir.Global{Name: "\x01verbatim"}, "v")
	m.variable(ir.Global{Name: "rel.ro", Linkage: ir.Internal}, "r")
	m.variable(ir.Global{Name: "0", Unnamed: true}, "u")
	m.variable(ir.Global{Name: "in_named", Section: "my data"}, "n")
	m.variable(ir.Global{Name: "constant_in_named", Section: "my data", Constant: true}, "c")
	m.variable(ir.Global{Name: "in_bss", Section: ".bss.mine", Size: 2}, "")
	m.variable(ir.Global{Name: "annotation", Section: metadataSection}, "x")
	common := m.variable(ir.Global{Name: "common", Linkage: ir.Common, Size: 20, Align: 4}, "")
	absent := m.add(ir.Global{Name: "absent", Linkage: ir.ExternWeak})
	sameSymbol := m.add(ir.Global{Name: "verbatim"})
	m.add(ir.Global{Name: "unused"})

	m.alias(ir.Global{Name: "function_alias", Linkage: ir.Weak}, seven, 0)
	second := m.alias(ir.Global{Name: "second_number"}, numbers, 4)
	third := m.alias(ir.Global{Name: "third,number", Linkage: ir.Internal, Size: 4}, second, 4)

	var pointers []ir.Reloc
	for i, id := range []ir.GlobalID{text, third, common, absent, sameSymbol, private, odd, elsewhere} {
		pointers = append(pointers, m.pointer(i, id, 0))
	}
	pointers[2].Addend = -4
	m.variable(ir.Global{Name: "pointers", Constant: true, Align: word}, "", pointers...)
	self := ir.GlobalID(len(m.Globals))
	m.variable(ir.Global{Name: "distances", Constant: true, Align: 2, DSOLocal: true}, "\x05\x00\x00\x00\x00\x00\x00\x00\x06",
		ir.Reloc{Offset: 4, Target: text, Minus: self, Addend: 2, Size: 4},
		ir.Reloc{Offset: 12, Target: third, Minus: numbers, Addend: 1, Size: 4})

	kept := m.variable(ir.Global{Name: "kept", Linkage: ir.Internal}, "k")
	m.variable(ir.Global{Name: usedList, Linkage: ir.Appending, Section: metadataSection}, "", m.pointer(0, kept, 0))
	m.variable(ir.Global{Name: compilerUsedList, Linkage: ir.Appending}, "", m.pointer(0, numbers, 0))
	m.structors(constructorList, []structor{{65535, "c", inline}, {1000, "b", ir.NoGlobal}, {101, "a", ir.NoGlobal}, {101, "x", elsewhere}})
	m.structors(destructorList, []structor{{101, "e", ir.NoGlobal}, {65535, "d", ir.NoGlobal}})
	return m
}

type structor struct {
	priority uint32
	prints   string
	key      ir.GlobalID
}

func (m *module) structors(name string, list []structor) {
	stride := 3 * m.machine.PointerSize
	data := make([]byte, stride*len(list))
	var relocs []ir.Reloc
	for i, s := range list {
		le.PutUint32(data[i*stride:], s.priority)
		relocs = append(relocs, m.pointer(3*i+1, m.add(ir.Global{Name: "print_" + s.prints, Kind: ir.Function}), 0))
		if s.key != ir.NoGlobal {
			relocs = append(relocs, m.pointer(3*i+2, s.key, 0))
		}
	}
	entry := m.Types.Struct([]ir.Type{ir.I32, ir.Ptr, ir.Ptr}, false)
	m.variable(ir.Global{Name: name, Linkage: ir.Appending, Type: m.Types.Array(entry, int64(len(list)))}, string(data), relocs...)
}

var sectionOptions = map[string]Options{
	"together": {PIC: true},
	"apart":    {PIC: true, FunctionSections: true, DataSections: true},
}

func TestSampleRuns(t *testing.T) {
	for _, tg := range []*target{x86, arm, rv64} {
		t.Run(tg.name, func(t *testing.T) {
			t.Parallel()
			gcc, dir := tg.gnuTool(t, "gcc"), t.TempDir()
			driver, program := filepath.Join(dir, "driver.o"), filepath.Join(dir, "program")
			run(t, gcc, "-c", "-fPIE", "testdata/driver.c", "-o", driver)
			command := []string{program}
			if tg.qemu != "" {
				command = []string{testtool.Need(t, tg.qemu, "qemu-user"), "-L", "/usr/" + tg.gnu, program}
			}
			// gcc finds lld by its unversioned name, which is in LLVM's own folder.
			lld, err := filepath.EvalSymlinks(testtool.Need(t, "ld.lld-22", "lld-22"))
			if err != nil {
				t.Fatal(err)
			}
			for name, o := range sectionOptions {
				for _, producer := range producers {
					object := sample(tg, o).build(t, producer)
					for _, linker := range []string{"bfd", "lld"} {
						run(t, gcc, "-B", filepath.Dir(lld), "-fuse-ld="+linker, "-pie", "-Wl,--gc-sections,-z,text", driver, object, "-o", program)
						if got := run(t, command[0], command[1:]...); got != "abc main de" {
							t.Errorf("%s, %s, %s: the program printed %q", name, producer, linker, got)
						}
						if symbols := describe(t, program); symbols["kept"] == "" || symbols["in_named"] != "" {
							t.Errorf("%s, %s, %s: of the unused variables, llvm.used alone should stay", name, producer, linker)
						}
					}
				}
			}
		})
	}
}

// A second copy of a comdat function is dropped together with its tables.
func TestComdatLinksTwice(t *testing.T) {
	m := newModule(x86)
	dispatch := x86.dispatch
	dispatch.Externs = []string{"routine"}
	m.function(ir.Global{Name: "f", Comdat: "f"}, dispatch)
	object := m.build(t, "direct")
	for program, pkg := range map[string]string{"ld.bfd": "binutils", "ld.lld-22": "lld-22"} {
		run(t, testtool.Need(t, program, pkg), "-shared", object, object, "-o", filepath.Join(t.TempDir(), "f.so"))
	}
}
