package emit

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// A toy whose branches and literals have a short reach, so that small functions need relaxing and many pools.
const toyRules = `format 1
directive pool
imm any
inst SHOW <- k:any   is side_effects
  form "show {k}" 0x01 k:16
inst LITERAL <- k:any   is side_effects
  form "literal {k}" 0x02 pool(k):16
inst STOP   is terminator return
  form "stop" 0x03
inst JUMP <- l:label   is terminator
  form "jump {l}" 0x04 l:8 if fits(l, 8)
  form 0x05 l:32
inst BRANCH <- c:cond l:label   is terminator
  form "branch {c}, {l}" 0x06 c:8 l:8 if fits(l, 8)
  form 0x07 c:8 l:32
`

const (
	opShow = mir.FirstTargetOpcode + iota
	opLiteral
	opStop
	opJump
	opBranch

	toyReach = 1000
)

type toyEncoder struct{ *Emitter }

func (toyEncoder) Print(*mir.Operand, int) {}

func (e toyEncoder) Directive(_ int, args *[table.MaxDirectiveArgs]mir.Operand) int64 {
	return e.Pool(PoolEntry{Bits: uint64(args[0].Imm), Size: 4}, toyReach)
}

// toy is a function of the toy, with its target.
type toy struct {
	mir.Func
	target Target
}

func newToy(t *testing.T, blocks int) *toy {
	rules, err := patterns.Build(patterns.File{Name: "toy", Text: toyRules})
	if err != nil {
		t.Fatal(err)
	}
	f := &toy{target: Target{
		Table: rules, Object: &obj.Machine{PointerSize: 4}, Jump: opJump, CodeMark: "$code", DataMark: "$data",
		NewEncoder: func(e *Emitter) Encoder { return toyEncoder{e} },
		Pad:        func(code []byte, n int) []byte { return append(code, make([]byte, n)...) },
	}}
	machine := &mir.Target{Descs: slices.Clone(mir.SharedDescs[:])}
	for _, in := range rules.Insts {
		machine.Descs = append(machine.Descs, in.Desc)
	}
	f.Reset(machine)
	for range blocks {
		f.Order = append(f.Order, f.NewBlock(0))
	}
	return f
}

func (f *toy) add(b int, op mir.Opcode, operands ...mir.Operand) {
	f.Insert(mir.BlockID(b), 0, f.NewInst(op, 0, operands...))
}

// end gives a block up to two successors. The first of two is taken on EQ.
func (f *toy) end(b int, succs ...int) {
	f.Blocks[b].Succs = mir.Span{Start: int32(len(f.Edges)), Len: int32(len(succs))}
	for _, to := range succs {
		f.Edges = append(f.Edges, mir.Edge{To: mir.BlockID(to)})
	}
	if len(succs) == 0 {
		f.add(b, opStop)
	} else if len(succs) == 2 {
		f.add(b, opBranch, mir.Operand{Kind: mir.KindCond, Imm: int64(cond.EQ)}, mir.Operand{Kind: mir.KindSucc})
	}
}

const maxTrace = 3000

// trace returns the numbers that the function shows, given the outcomes of its branches.
func (f *toy) trace(outcomes *rand.Rand) (shown []int64) {
	for b := mir.BlockID(0); len(shown) < maxTrace; {
		for id := f.Blocks[b].First; id != 0 && !f.Insts[id].Is(mir.Terminator); id = f.Insts[id].Next {
			shown = append(shown, f.Ops(&f.Insts[id])[0].Imm)
		}
		succs := f.Succs(b)
		if len(succs) == 0 {
			break
		}
		if b = succs[0].To; len(succs) == 2 && outcomes.IntN(2) == 1 {
			b = succs[1].To
		}
	}
	return shown[:min(len(shown), maxTrace)]
}

// execute is trace for the bytes. It also holds them to their marks, and literals to their reach.
func execute(t *testing.T, code obj.Code, outcomes *rand.Rand) (shown []int64) {
	le, memory := binary.LittleEndian, append(code.Bytes, make([]byte, 8)...)
	markAt := func(address int) (name string) {
		for _, m := range code.Marks {
			if int(m.Offset) <= address {
				name = m.Name
			}
		}
		return name
	}
	for pc := 0; len(shown) < maxTrace && memory[pc] != 3; {
		in := memory[pc:]
		if in[0] > 7 || in[0] != 0 && markAt(pc) != "$code" {
			t.Fatalf("ran into data at %d", pc)
		}
		step := [...]int{1, 3, 3, 0, int(int8(in[1])), int(int32(le.Uint32(in[1:]))), 3, 6}[in[0]]
		switch operand := int(le.Uint16(in[1:])); {
		case in[0] == 1:
			shown = append(shown, int64(operand))
		case in[0] == 2 && (operand > toyReach || (pc+operand)%4 != 0 || markAt(pc+operand) != "$data"):
			t.Fatalf("the literal for %d is misplaced at %d", pc, pc+operand)
		case in[0] == 2:
			shown = append(shown, int64(le.Uint32(in[operand:])))
		case in[0] >= 6 && (cond.Code(in[1]) == cond.EQ) == (outcomes.IntN(2) == 0):
			step = [...]int{int(int8(in[2])), int(int32(le.Uint32(in[2:])))}[in[0]-6]
		}
		pc += step
	}
	return shown
}

// check emits f, and compares some runs of its bytes with its own.
func (f *toy) check(t *testing.T, e *Emitter) obj.Code {
	var want [4][]int64
	for seed := range want { // before the emitter inverts any condition
		want[seed] = f.trace(rand.New(rand.NewPCG(uint64(seed), 0)))
	}
	code := e.Function(&f.Func, &f.target, &table.Setting{}, nil, 0)
	for seed := range want {
		if got := execute(t, code, rand.New(rand.NewPCG(uint64(seed), 0))); !slices.Equal(got, want[seed]) {
			t.Fatalf("the bytes show %d numbers that are not the function's %d", len(got), len(want[seed]))
		}
	}
	return code
}

func TestRandomLayouts(t *testing.T) {
	var e Emitter
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		blocks := 3 + r.IntN(40)
		f := newToy(t, blocks)
		for b := range blocks {
			for range 1 + r.IntN(600)>>r.IntN(10) {
				f.add(b, opShow+mir.Opcode(r.IntN(2)), mir.ImmOf(r.Int64N(1+int64(seed)*10)))
			}
			if b > 0 && r.IntN(5) == 0 {
				f.Blocks[b].Align = uint8(1 + r.IntN(4))
			}
			succs := []int{min(b+1, blocks-1), 1 + r.IntN(blocks-1)}
			r.Shuffle(2, func(i, j int) { succs[i], succs[j] = succs[j], succs[i] })
			succs = slices.Compact(succs)
			f.end(b, succs[:min(r.IntN(20), len(succs))]...)
		}
		f.check(t, &e)
	}
}

func TestShortBranchReachesItsLimit(t *testing.T) {
	for shows, want := range map[int]byte{41: 6, 42: 7} { // 126 and 129 bytes from the branch
		f := newToy(t, 3)
		f.end(0, 2, 1)
		for range shows {
			f.add(1, opShow, mir.ImmOf(1))
		}
		f.end(1, 2)
		f.end(2)
		if got := f.check(t, new(Emitter)).Bytes[0]; got != want {
			t.Errorf("over %d instructions: got the form %d, want %d", shows, got, want)
		}
	}
}

// Each branch just reaches over the next, until that one grows. The last is out of reach from the start.
func TestChainOfGrowingBranches(t *testing.T) {
	const branches = 5 * exactRounds
	f := newToy(t, 2*branches+3)
	for b := range 2*branches + 2 {
		shows := [...]int{20, 10}[b%2] // 126 bytes from a branch to its target
		if b == 2*branches+1 {
			shows = 50
		}
		for range shows {
			f.add(b, opShow, mir.ImmOf(0x101))
		}
		if b%2 == 0 && b < 2*branches {
			f.end(b, b+4, b+1)
		} else {
			f.end(b, b+1)
		}
	}
	f.end(2*branches + 2)
	if long := bytes.Count(f.check(t, new(Emitter)).Bytes, []byte{7, byte(cond.EQ)}); long != branches {
		t.Errorf("%d of %d branches grew", long, branches)
	}
}
