package meanings

import (
	"runtime"
	"slices"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
	"github.com/llc-go/llc-go/isel/arm"
	"github.com/llc-go/llc-go/isel/x86"
)

// processor is what these tests need to know about a target, beyond its table.
type processor struct {
	name   string // testdata/NAME.s is its half of the runner
	family func(isel.Config) (*isel.Family, error)
	config isel.Config // with every feature
	triple string      // for llvm-mc

	host               string // the GOARCH that needs no emulator
	compiler, emulator tool

	stride   int           // the least bytes between the registers of a bank, in a state
	flags    map[int64]int // the place of each dag flag in the status register
	inverted int64         // the flags that the status register holds inverted
	lastTest cond.Code     // its conditions go from EQ to this

	link string   // a register that the runner needs
	tied []string // records whose hinted input the frame stage puts in the output's register

	isSplit func(*instance) bool // whether the frame stage would have replaced it
}

type tool struct{ program, debianPackage string }

var processors = []processor{
	{
		name: "x86", family: x86.New, config: isel.Config{CPU: "x86-64-v3"}, triple: "x86_64-linux-gnu",
		host: "amd64", compiler: tool{"x86_64-linux-gnu-gcc", "gcc"}, emulator: tool{"qemu-x86_64", "qemu-user"},
		stride: 8, flags: map[int64]int{dag.FlagC: 0, dag.FlagP: 2, dag.FlagZ: 6, dag.FlagN: 7, dag.FlagV: 11}, lastTest: cond.PC,
		tied: []string{"ADD32", "ADD64"},
	},
	{
		name: "arm", family: arm.New, triple: "armv7-linux-gnueabihf",
		config: isel.Config{Arch: "armv7", Environment: "gnueabihf", CPU: "cortex-a15"},
		host:   "arm", compiler: tool{"arm-linux-gnueabihf-gcc", "gcc-arm-linux-gnueabihf"}, emulator: tool{"qemu-arm", "qemu-user"},
		stride: 4, flags: map[int64]int{dag.FlagV: 28, dag.FlagC: 29, dag.FlagZ: 30, dag.FlagN: 31}, inverted: dag.FlagC, lastTest: cond.VC,
		link: "lr",
		isSplit: func(in *instance) bool { // an indexed store of its own base
			return in.Props&mir.MayStore != 0 && in.NumOutputs == 1 && in.ops[0].Reg == in.ops[1].Reg
		},
	},
}

func (p *processor) isHost() bool { return p.host == runtime.GOARCH && runtime.GOOS == "linux" }

// target is a processor with its tables and hooks.
type target struct {
	*processor
	*isel.Target
	object  *isel.Family
	setting table.Setting
	names   *moduleNames
}

func (p *processor) open(t *testing.T, pic bool) *target {
	config := p.config
	config.PIC = pic
	family, err := p.family(config)
	if err != nil {
		t.Fatal(err)
	}
	selected, err := family.TargetFor(&ir.Signature{})
	if err != nil {
		t.Fatal(err)
	}
	return &target{processor: p, Target: selected, object: family, setting: table.Setting{Features: selected.Features}, names: newModuleNames()}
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
	return &record{in, op, table.In(t.Table.Operands, in.Operands), table.In(t.Table.Forms, in.Forms)}
}

func (r *record) outputs() []table.Operand { return r.operands[:r.NumOutputs] }

func (r *record) String() string { return r.Position + ": " + r.Name }

// effect returns the operation of a record's side effect, or NoOp.
func (t *target) effect(in *table.Inst) dag.Op { return dag.Op(t.Table.Terms[in.Effect].Code) }

func (t *target) hasLabel(r *record) bool {
	return slices.ContainsFunc(r.operands, func(o table.Operand) bool { return t.Table.Kinds[o.Kind].Sort == table.Label })
}
