package meanings

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
	"github.com/llc-go/llc-go/isel/arm"
	"github.com/llc-go/llc-go/isel/riscv"
	"github.com/llc-go/llc-go/isel/x86"
)

// processor is what these tests need to know about a target, beyond its table.
type processor struct {
	name   string
	runsOn string // testdata/THIS.S is its half of the runner
	family func(isel.Config) (*isel.Family, error)

	// The first has most features. The others reach more records and forms. llvm-mc
	// takes its triple from Arch and Environment, and its features from the text.
	configs []isel.Config

	host               string // the GOARCH that needs no emulator
	compiler, emulator tool
	compilerFlags      []string
	misemulated        string // a record that QEMU gets wrong for an input of 0
	emulated           string // QEMU's name for a processor with every feature

	stride   int           // the least bytes between the registers of a bank, in a state
	flags    map[int64]int // the place of each dag flag in the status register
	inverted int64         // the flags that the status register holds inverted
	lastTest cond.Code     // its conditions go from EQ to this

	excuses map[reason]string // for records that have no meaning: a regular expression for their names
	states  map[string]place

	// The usual control word; the bits of it that the runner keeps; and those that any operation on floats may change.
	control, controlBits, raised uint64

	prefix      string // a record that cannot stand alone, and is tested where the last pass adds it
	floatStride int    // the bytes between the registers of the second bank, if more than stride
	numbered    int    // if not 0, a register of more bytes than this has the number of its first so many

	link string   // a register that the runner needs
	tied []string // records whose hinted input the frame stage puts in the output's register

	boxesFloats bool                           // the rest of an f32's register must be ones
	farForms    map[string]int                 // how many of a branch's last forms go further than any function that is built here
	stackForms  map[string]int                 // the number, from 1, of a form that names the stack pointer, and so is not run
	slotReach   int64                          // how far from its base a slot's address can be, if further than nearOffset
	isSplit     func(*instance) bool           // whether the frame stage would have replaced it
	isIndexes   func(in *instance, i int) bool // whether an operand is a vector of them
}

type tool struct{ program, debianPackage string }

const threadRegisters = "+read-tp-tpidrurw,+read-tp-tpidruro,+read-tp-tpidrprw"

// The bases of x86's segments, as in testdata/run.c.
const fsBase, gsBase = 0x1fff0000, 0x1000

// ARM's control word has FPSCR, and above it the APSR. A comparison of floats sets FPSCR's top four bits.
const geShift, armControlBits, armRaised = 48, 0xf3c0009f | 15<<48, 0xf000009f

var (
	x86States = map[string]place{
		"mxcsr": {}, "fs_base": always(fsBase), "gs_base": always(gsBase), "thread": always(threadPointer), "canary": always(threadPointer + 40),
	}
	armStates = map[string]place{
		"fpscr": {}, "ge": {shift: geShift}, "tpidruro": always(threadPointer), "tpidrurw": always(threadPointer + 40), "reserved": always(0),
	}
	riscvStates = map[string]place{"fcsr": {}, "thread": always(threadPointer)}
)

var processors = []processor{
	{
		name: "x86", runsOn: "x86", family: x86.New, excuses: x86Excuses, states: x86States, control: 0x1f80, controlBits: 0xffff, raised: 0x3f,
		configs: []isel.Config{
			{Arch: "x86_64", CPU: "x86-64-v3"}, {Arch: "x86_64", Environment: "gnu", CPU: "x86-64-v3", PIC: true},
			{Arch: "x86_64", CPU: "x86-64-v2"}, {Arch: "x86_64"},
		},
		host: "amd64", compiler: tool{"x86_64-linux-gnu-gcc", "gcc"}, emulator: tool{"qemu-x86_64", "qemu-user"}, emulated: "max",
		stride: 8, floatStride: 32, flags: map[int64]int{dag.FlagC: 0, dag.FlagP: 2, dag.FlagZ: 6, dag.FlagN: 7, dag.FlagV: 11}, lastTest: cond.PC,
		tied: []string{"ADD32", "ADD64"},
		isIndexes: func(in *instance, i int) bool {
			return strings.HasPrefix(in.Name, "PGATHER") && in.table.Text(in.operands[i].Name) == "n"
		},
	},
	{
		name: "arm", runsOn: "arm", family: arm.New, excuses: armExcuses, states: armStates, controlBits: armControlBits, raised: armRaised,
		configs: []isel.Config{
			{Arch: "armv7", Environment: "gnueabihf", CPU: "cortex-a15"},
			{Arch: "armv7", Environment: "gnueabihf", CPU: "cortex-a15", Features: threadRegisters, PIC: true},
		},
		host: "arm", compiler: tool{"arm-linux-gnueabihf-gcc", "gcc-arm-linux-gnueabihf"}, emulator: tool{"qemu-arm", "qemu-user"}, emulated: "max",
		stride: 4, numbered: 8, flags: map[int64]int{dag.FlagV: 28, dag.FlagC: 29, dag.FlagZ: 30, dag.FlagN: 31}, inverted: dag.FlagC, lastTest: cond.VC,
		link:    "lr",
		isSplit: storesOwnBase,
	},
	{
		name: "thumb2", runsOn: "arm", family: arm.New, excuses: armExcuses, states: armStates, controlBits: armControlBits, raised: armRaised,
		configs: []isel.Config{
			{Arch: "thumbv7", Environment: "gnueabihf", CPU: "cortex-a15"},
			{Arch: "thumbv7", Environment: "gnueabihf", CPU: "cortex-a15", Features: threadRegisters, PIC: true},
		},
		host: "arm", compiler: tool{"arm-linux-gnueabihf-gcc", "gcc-arm-linux-gnueabihf"}, emulator: tool{"qemu-arm", "qemu-user"}, emulated: "max",
		stride: 4, numbered: 8, flags: map[int64]int{dag.FlagV: 28, dag.FlagC: 29, dag.FlagZ: 30, dag.FlagN: 31}, inverted: dag.FlagC, lastTest: cond.VC,
		link: "lr", prefix: "IT", isSplit: storesOwnBase, farForms: map[string]int{"BCC": 1},
		stackForms: map[string]int{"ADDRESS": 2, "LDR": 2, "STR": 2}, slotReach: 4095,
	},
	{
		name: "riscv64", runsOn: "riscv", family: riscv.New, excuses: riscvExcuses, states: riscvStates, controlBits: 0xff, raised: 0x1f,
		configs: []isel.Config{
			{Arch: "riscv64", Features: "+m,+a,+d,+c,+zba,+zbb,+zbs"}, {Arch: "riscv64", Features: "+m,+a,+d", PIC: true},
		},
		host: "riscv64", compiler: tool{"riscv64-linux-gnu-gcc", "gcc-riscv64-linux-gnu"}, emulator: tool{"qemu-riscv64", "qemu-user"},
		emulated:    "rv64,zba=true,zbb=true,zbs=true",
		misemulated: "CTZW", // QEMU 7.2 goes on into the upper half, where the ISA gives 32
		stride:      8, lastTest: cond.ULE, link: "ra", boxesFloats: true, farForms: map[string]int{"J": 1, "BRANCH64": 2},
	},
	{
		name: "riscv32", runsOn: "riscv", family: riscv.New, excuses: riscvExcuses, states: riscvStates, controlBits: 0xff, raised: 0x1f,
		configs: []isel.Config{
			{Arch: "riscv32", Features: "+m,+a,+d,+c,+zba,+zbb,+zbs"}, {Arch: "riscv32", Features: "+m,+a,+d", PIC: true},
		},
		compiler: tool{"riscv64-linux-gnu-gcc", "gcc-riscv64-linux-gnu"}, compilerFlags: []string{"-march=rv32gc", "-mabi=ilp32d"},
		emulator: tool{"qemu-riscv32", "qemu-user"}, emulated: "rv32,zba=true,zbb=true,zbs=true",
		stride: 4, floatStride: 8, lastTest: cond.ULE, link: "ra", boxesFloats: true, farForms: map[string]int{"J": 1, "BRANCH32": 2},
	},
}

// storesOwnBase reports whether an instance is an indexed store of its own base.
func storesOwnBase(in *instance) bool {
	return in.Props&(mir.MayStore|mir.IsCall) == mir.MayStore && in.NumOutputs == 1 && in.ops[0].Reg == in.ops[1].Reg
}

func (p *processor) isHost() bool { return p.host == runtime.GOARCH && runtime.GOOS == "linux" }

// target is a processor with its tables and hooks.
type target struct {
	*processor
	*isel.Target
	object  *isel.Family
	setting table.Setting
	names   *moduleNames

	classTypes []dag.Type
	described  *table.Table // with the `meaning` statements
}

// described has the table with all the meanings, for each kind of runner.
var described = map[string]func() (*table.Table, error){}

func init() {
	for name, base := range isel.Tables() {
		described[name] = sync.OnceValues(func() (*table.Table, error) { return Extend(base) })
	}
}

func (p *processor) open(t *testing.T, config isel.Config) *target {
	family, err := p.family(config)
	if err != nil {
		t.Fatal(err)
	}
	selected, err := family.TargetFor(&ir.Signature{})
	if err != nil {
		t.Fatal(err)
	}
	opened := &target{processor: p, Target: selected, object: family, setting: table.Setting{Features: selected.Features}, names: newModuleNames()}
	if opened.described, err = described[p.runsOn](); err != nil {
		t.Fatal(err)
	}
	for _, k := range selected.Table.Kinds {
		if k.Sort == table.Class {
			opened.classTypes = append(opened.classTypes, firstType(k.Types))
		}
	}
	return opened
}

func firstType(set dag.TypeSet) dag.Type {
	types := []dag.Type{dag.I32, dag.I64, dag.F32, dag.F64, dag.Vector(dag.I8, 64), dag.Vector(dag.I8, 128), dag.Vector(dag.I8, 256)}
	return types[slices.IndexFunc(types, func(t dag.Type) bool { return set&t.Set() != 0 })]
}

func forEachProcessor(t *testing.T, test func(*testing.T, *processor)) {
	for i := range processors {
		t.Run(processors[i].name, func(t *testing.T) {
			t.Parallel()
			test(t, &processors[i])
		})
	}
}

// record is an instruction's record, with its parts at hand.
type record struct {
	*table.Inst
	opcode   mir.Opcode
	operands []table.Operand
	forms    []table.Form
	meaning  *table.Meaning // what statements add, or nil
	table    *table.Table
}

func (t *target) records() []*record {
	all := make([]*record, len(t.Table.Insts))
	for i := range all {
		all[i] = t.record(mir.FirstTargetOpcode + mir.Opcode(i))
	}
	return all
}

func (t *target) record(op mir.Opcode) *record {
	in := t.Table.Inst(op)
	return &record{in, op, table.In(t.Table.Operands, in.Operands), t.Table.FormsOf(in, t.Features), t.described.Meanings.Of[op], t.Table}
}

func (r *record) outputs() []table.Operand { return r.operands[:r.NumOutputs] }

func (r *record) String() string { return r.Position + ": " + r.Name }

// effect returns the operation of a record's side effect, or NoOp.
func (t *target) effect(in *table.Inst) dag.Op { return dag.Op(t.Table.Terms[in.Effect].Code) }

func (t *target) hasLabel(r *record) bool {
	return slices.ContainsFunc(r.operands, func(o table.Operand) bool { return t.Table.Kinds[o.Kind].Sort == table.Label })
}
