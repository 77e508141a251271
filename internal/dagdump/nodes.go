package dagdump

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// Block is a block that is being selected.
type Block struct {
	Source  *ir.Func
	Machine *mir.Func
	ID      mir.BlockID
	Graph   *dag.Graph // counted
}

// Label returns that of the IR block, which a switch may turn into several machine blocks. It may be "".
func (b *Block) Label() string { return string(b.Source.Blocks[b.Machine.Blocks[b.ID].Src].Name) }

// Name names the machine block and the IR block.
func (b *Block) Name() string {
	if b.Label() == "" {
		return fmt.Sprint("b", b.ID)
	}
	return fmt.Sprintf("b%d (%%%s)", b.ID, Spell(b.Label()))
}

func (b *Block) title(stage string) string {
	return fmt.Sprintf("%s DAG of @%s, block %s", stage, Spell(b.Source.Global().Name), b.Name())
}

// Tree returns a node with its operands, on one line.
func (b *Block) Tree(v dag.SDValue) string {
	text, separator := fmt.Sprintf("t%d: %s = %s", v, b.Graph.TypeOf(v), b.operation(v)), " "
	for _, arg := range b.Graph.At(v).Args {
		if arg != 0 && b.Graph.TypeOf(arg) != dag.Cond {
			text, separator = fmt.Sprintf("%s%s(%s %s)", text, separator, b.Graph.TypeOf(arg), b.operation(arg)), ", "
		}
	}
	return text
}

// Nodes returns the picture of the nodes in use. A condition is shown as a part of its user.
func (b *Block) Nodes(stage string) (*Picture, error) {
	var nodes []Node
	var operands [][]Operand
	g, exported := b.Graph, b.exported()
	for v := dag.EntryState; int(v) < len(g.Nodes); v++ {
		n := g.At(v)
		if n.Uses == 0 || n.Type == dag.Cond {
			continue
		}
		var list []Operand
		for _, arg := range n.Args {
			switch {
			case arg == 0 || g.TypeOf(arg) == dag.Cond:
			case g.TypeOf(arg) == dag.Flags:
				list = append(list, Operand{arg, Flags})
			default:
				list = append(list, Operand{arg, Data})
			}
		}
		if n.Chain != 0 {
			list = append(list, Operand{n.Chain, Chain})
		}
		nodes = append(nodes, Node{ID: v, Type: n.Type, Operation: b.operation(v), Exported: exported[v]})
		operands = append(operands, list)
	}
	return newPicture(b.title(stage), nodes, operands)
}

func (b *Block) exported() map[dag.SDValue]bool {
	set := map[dag.SDValue]bool{}
	for _, root := range b.Graph.Roots {
		set[root] = true
	}
	return set
}

// operation returns a node's operation, with its promises and attributes in angle brackets.
func (b *Block) operation(v dag.SDValue) string {
	n := b.Graph.At(v)
	var words []string
	for i, name := range dag.PromiseNames {
		if n.Promises>>i&1 != 0 {
			words = append(words, name)
		}
	}
	for _, arg := range n.Args {
		if c := b.Graph.At(arg); c.Type == dag.Cond && (n.Op == dag.FSetCC || n.Op == dag.FCompare) {
			words = append(words, cond.Float(c.Imm).String())
		} else if c.Type == dag.Cond {
			words = append(words, cond.Code(c.Imm).String())
		}
	}
	words = slices.DeleteFunc(append(words, b.reference(n.Ref), b.immediate(v)), func(w string) bool { return w == "" })
	if len(words) == 0 {
		return n.Op.String()
	}
	return fmt.Sprintf("%s<%s>", n.Op, strings.Join(words, " "))
}

func (b *Block) reference(ref mir.Ref) string {
	switch ref.Kind() {
	case mir.RefGlobal:
		return "@" + Spell(b.Source.Module.Globals[ref.Index()].Name)
	case mir.RefExtern:
		return "@" + b.Machine.Externs[ref.Index()]
	case mir.RefSlot:
		return fmt.Sprint("slot", ref.Index())
	case mir.RefTable:
		return fmt.Sprint("table", ref.Index())
	}
	return ""
}

// immediate describes what a node's Imm stands for.
func (b *Block) immediate(v dag.SDValue) string {
	switch n := b.Graph.At(v); {
	case n.Op == dag.Const && n.Type.IsFloat():
		return strconv.FormatFloat(dag.FloatOf(n.Type, n.Imm), 'g', -1, n.Type.Bits())
	case n.Op == dag.Const, n.Op == dag.Part:
		return fmt.Sprint(n.Imm)
	case n.Op == dag.WideConst:
		k := new(big.Int)
		for _, word := range slices.Backward(b.Graph.Words(v)) {
			k.Lsh(k, 64).Or(k, new(big.Int).SetUint64(word))
		}
		return fmt.Sprintf("%#x", k)
	case n.Op == dag.VectorConst:
		content, _ := b.Graph.BytesOf(v)
		return fmt.Sprintf("bytes % x", content[:n.Type.Bits()/8])
	case n.Op == dag.Shuffle:
		return lanesOf(b.Graph.MaskOf(v), n.Type.Lane().Bits()/8)
	case n.Op.IsInstruction():
		opcode, output := n.Opcode()
		return strings.TrimSuffix(fmt.Sprint(b.Machine.Target.Descs[opcode].Name, " output ", output), " output 0")
	case n.Op == dag.Reg, n.Op == dag.Arg, n.Op == dag.Result:
		if n.Imm == 0 || n.Imm != int64(mir.Reg(n.Imm)) {
			return "" // any register will do
		}
		return b.Machine.RegName(mir.Reg(n.Imm))
	case n.Op.IsLoad() || n.Op.IsStore():
		align := fmt.Sprint("align ", uint64(1)<<(n.Imm&dag.AlignMask))
		if n.Imm&dag.Volatile != 0 {
			return "volatile " + align
		}
		return align
	}
	return ""
}

// lanesOf writes a mask as IR does, or by its bytes if it splits lanes of that size.
func lanesOf(mask dag.Mask, size int) string {
	words := []string{"lanes"}
	if !mask.MovesLanes(size) {
		words[0], size = "bytes", 1
	}
	for i := range mask.Size / size {
		if lane, _ := mask.Lane(size, i); lane == dag.AnyByte {
			words = append(words, "_")
		} else {
			words = append(words, strconv.Itoa(lane))
		}
	}
	return strings.Join(words, " ")
}
