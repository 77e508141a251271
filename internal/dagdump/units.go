package dagdump

import (
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/sched"
	"github.com/llc-go/llc-go/internal/table"
)

// Cover is the units that selection made of a block. A unit's Tie is the node that it computes.
type Cover struct {
	*sched.Block
	Table *table.Table
	Order []int32 // the scheduler's, from the bottom up; nil before it has run
}

// Units returns the picture of a selected block.
func (b *Block) Units(stage string, c Cover) (*Picture, error) {
	nodes, exported := make([]Node, len(c.Units)), b.exported()
	for i, u := range c.Units {
		v := dag.SDValue(u.Tie)
		nodes[i] = Node{ID: v, Type: b.Graph.TypeOf(v), Operation: b.operation(v), Exported: exported[v], Selected: true}
		for id := u.First; id < u.End; id++ {
			if rule := b.Machine.Insts[id].Rule; rule != 0 {
				nodes[i].Rule = c.Table.RuleName(int32(rule - 1))
			}
			if c.Order == nil {
				nodes[i].Instructions = append(nodes[i].Instructions, b.Instruction(id))
			}
		}
	}
	for i, u := range c.Order {
		nodes[u].Order = len(c.Order) - i
	}
	if c.Order != nil {
		b.listScheduled(c, nodes)
	}
	return newPicture(b.title(stage), nodes, b.dependencies(c))
}

// listScheduled gives each unit the instructions that the scheduler placed for it. It may have
// dropped a test, or repeated a writer of flags, which is then listed with the unit that reads them.
func (b *Block) listScheduled(c Cover, nodes []Node) {
	unitOf := map[mir.InstID]int{}
	for i, u := range c.Units {
		for id := u.First; id < u.End; id++ {
			unitOf[id] = i
		}
	}
	var repeated []string
	for id := b.Machine.Blocks[b.ID].First; id != 0; id = b.Machine.Insts[id].Next {
		if u, isOriginal := unitOf[id]; isOriginal {
			nodes[u].Instructions = append(append(nodes[u].Instructions, repeated...), b.Instruction(id))
			repeated = nil
		} else {
			repeated = append(repeated, b.Instruction(id)+"  ; repeated")
		}
	}
}

// dependencies returns the operands of each unit: the registers that it reads from
// other units, in order, then its flags, and then whatever else it must follow.
func (b *Block) dependencies(c Cover) [][]Operand {
	writer := map[mir.Reg]int32{}
	for i, u := range c.Units {
		for _, op := range b.operandsOf(u) {
			if op.Role.IsDef() && op.Reg.IsVirtual() {
				writer[op.Reg] = int32(i)
			}
		}
	}
	lists := make([][]Operand, len(c.Units))
	for i, u := range c.Units {
		explained := map[int32]int{}
		add := func(dep int32, kind Kind) {
			lists[i] = append(lists[i], Operand{dag.SDValue(c.Units[dep].Tie), kind})
			explained[dep]++
		}
		for _, op := range b.operandsOf(u) {
			for _, r := range [...]mir.Reg{op.Reg, op.Index} {
				if dep, inBlock := writer[r]; inBlock && dep != int32(i) {
					add(dep, Data)
				}
			}
		}
		if u.FlagsFrom != sched.None {
			add(u.FlagsFrom, Flags)
		}
		for _, dep := range c.Deps[u.Deps.Start : u.Deps.Start+u.Deps.Len] {
			if explained[dep] == 0 {
				add(dep, Chain)
			}
			explained[dep]--
		}
	}
	for _, u := range c.Units {
		if u.Before != sched.None {
			lists[u.Before] = append(lists[u.Before], Operand{dag.SDValue(u.Tie), Chain})
		}
	}
	for i := range lists {
		lists[i] = slices.CompactFunc(lists[i], func(x, y Operand) bool { return x == y && x.Kind == Chain })
	}
	return lists
}

func (b *Block) operandsOf(u sched.Unit) (operands []mir.Operand) {
	for id := u.First; id < u.End; id++ {
		operands = append(operands, b.Machine.Ops(&b.Machine.Insts[id])...)
	}
	return operands
}

// numberedGlobal is how machine code, which does not know the module, prints a global.
var numberedGlobal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bglobal\d+`) })

// Instruction returns one of the function's instructions, with the names of the globals in it.
func (b *Block) Instruction(id mir.InstID) string {
	return numberedGlobal().ReplaceAllStringFunc(b.Machine.InstString(id), func(word string) string {
		index, _ := strconv.Atoi(word[len("global"):])
		return b.reference(mir.MakeRef(mir.RefGlobal, index))
	})
}
