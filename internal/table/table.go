// Package table holds rule files after they have been checked and compiled: flat
// arrays that the matcher, the encoder, the printer and the prover all read.
// docs/rules.md describes the language.
package table

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// Span is a run of elements in one of a Table's slices.
type Span struct{ Start, Len int32 }

// In returns the elements of all that s covers.
func In[T any](all []T, s Span) []T { return all[s.Start : s.Start+s.Len] }

// Features has a bit for each of Table.Features.
type Features uint64

// Demand says which features must be present, and which absent.
type Demand struct{ With, Without Features }

// MetBy reports whether f has what d asks for.
func (d Demand) MetBy(f Features) bool { return f&d.With == d.With && f&d.Without == 0 }

// Table is a set of rule files.
type Table struct {
	Features   []string
	Directives []string // what the target's encoder supplies
	Modifiers  []string // what its printer supplies
	Kinds      []Kind
	Texts      string
	Insts      []Inst // from mir.FirstTargetOpcode on
	Rules      []Rule

	// Roots gives the Branch at which to start, by the kind of rule and the node's operation.
	Roots    [NumStages][dag.NumOps]int32
	Branches []Branch // Branches[0] is a leaf with no candidates
	Leaves   []Leaf
	Variants []Variant
	Steps    []Step

	Intrinsics []int32 // the variants of that stage, sorted by IntrinsicOf

	Terms    []Term // Terms[0] is unused
	Operands []Operand
	Forms    []Form
	Pieces   []Piece
	Words    []Word
	Fields   []Field

	Meanings Meanings
}

// Inst returns the record of an opcode that is not shared.
func (t *Table) Inst(op mir.Opcode) *Inst { return &t.Insts[op-mir.FirstTargetOpcode] }

// TermID is an index into Table.Terms. 0 is none.
type TermID int32

// TermKind tells what a Term is.
type TermKind uint8

// The kinds of term. The first four are numbers, and the others values of the DAG.
const (
	Number    TermKind = iota // Value
	Read                      // the constant or the operand in Slot
	Call                      // of the Func Code
	Directive                 // of the directive Code
	Variable                  // the value in Slot
	Constant                  // its argument
	Node                      // the dag.Op Code; it is kept in Slot
	Machine                   // the output Value of the instruction Code; if it is made a node, that is kept in Slot
	Lanes                     // a vector; its argument gives each lane, whose number it reads from ScratchSlot
)

// MaxSlots is how many values a rule or a record can name or look at.
const MaxSlots = 24

// ScratchSlot takes the nodes that are not looked at again.
const ScratchSlot = MaxSlots - 1

// MaxOperands is how many operands a record can have.
const MaxOperands = 13

// OpcodeOf returns the opcode of a Machine term.
func OpcodeOf(t *Term) mir.Opcode { return mir.Opcode(t.Code) }

// Term is a node of a guard, a result or a meaning.
type Term struct {
	Kind     TermKind
	Slot     uint8
	Like     uint8 // if Type is 0, the slot whose type it has
	Only     KindID
	Promises dag.Promise
	_        [7]byte
	Type     dag.Type
	Code     uint16
	Args     Span // in Terms
	Value    int64
}

// KindID is an index into Table.Kinds. 0 is none.
type KindID uint8

// Sort tells what an operand kind is.
type Sort uint8

// The sorts of operand kind.
const (
	NoSort Sort = iota
	Flags       // no operand of the machine instruction
	Cond        //
	Label       // successor 0 of the block
	Class       // a register of the class Index
	Imm         // a constant that satisfies Guard, which reads it from slot 0
	Mode        // whatever the target's hook number Index makes of the value
	Memory      // a load with the operation Ops[0], whose address has the kind Parts[0]
	Union       // the first of Parts that fits
)

// Kind is a kind of operand.
type Kind struct {
	Name  string
	Sort  Sort
	Index uint8
	Types dag.TypeSet
	Guard TermID   // of a Memory, it reads the load's alignment from slot 0
	Ops   []dag.Op // the only operations that it can match, if there are any
	Parts []KindID
}

// Text is a run of Table.Texts, so that the large arrays hold no pointers. Equal strings have the same, and "" has the zero one.
type Text Span

// Text returns the string that x stands for.
func (t *Table) Text(x Text) string { return t.Texts[x.Start:][:x.Len] }

// Operand is an output or an input of an instruction.
type Operand struct {
	Kind  KindID
	Role  mir.Role
	With  uint8  // for a tied or hinted input, the output's place among the machine operands
	Class KindID // of the register that it may be, or 0
	Type  dag.Type
	Place int8 // among the machine operands, or -1 for flags
	_     byte
	Term  TermID // an output's meaning, or the value that an input is always given
	Name  Text
	Fixed Text // the register of a fixed role
}

// Inst is the record of an instruction. In its terms, slot i is operand i.
type Inst struct {
	mir.Desc
	Position   string // file:line
	Operands   Span   // the outputs, then the inputs
	NumOutputs uint8
	Traits     Traits
	Needs      Demand
	Effect     TermID // its meaning, if that is a new state of memory
	Where      TermID
	Forms      Span

	// Second has the forms of another instruction set, which replace Forms where SecondNeeds are met.
	Second      Span
	SecondNeeds Demand
}

// FormsOf returns the forms that a record has on a processor.
func (t *Table) FormsOf(in *Inst, f Features) []Form {
	if in.Second.Len > 0 && in.SecondNeeds.MetBy(f) {
		return In(t.Forms, in.Second)
	}
	return In(t.Forms, in.Forms)
}

// NodeKind returns the operation of a node that stands for the instruction.
func (in *Inst) NodeKind() dag.Op {
	switch {
	case in.Props&(mir.MayStore|mir.SideEffects) != 0:
		return dag.Writes
	case in.Props&mir.MayLoad != 0:
		return dag.Reads
	}
	return dag.Instruction
}

// Traits are the properties of an instruction that only selection and the assembler need.
type Traits uint8

// The traits.
const (
	Manual      Traits = 1 << iota // its meanings are not patterns
	ClearsUpper                    // it writes zeros to the rest of its first output's register
	Widens                         // from a register, it only clears the upper part; or with ExtendsSign, only fills it
	ExtendsSign                    // it fills the upper half of its first output's register with copies of bit 31
	KeepsSign                      // it does that if its first two inputs are so
	TakesPC                        // an operand of its wide Thumb forms may be the program counter
)

// Form is one way to write and encode an instruction. The first whose guard holds is used.
type Form struct {
	Guard  TermID
	Pieces Span
	Words  Span
}

// Piece is some text, followed by an operand or a number if Term is not 0.
type Piece struct {
	Text     Text
	Term     TermID
	Modifier uint8 // 1 + an index into Modifiers, or 0
	_        [3]byte
}

// Word is Size bytes of code, lowest first. If Size is 0, its one field is a directive that writes its own bytes.
type Word struct {
	Bits   uint64
	Size   uint8
	_      [7]byte
	Fields Span
}

// Field puts Width bits of a number, from its bit Low up, at bit At of a word.
type Field struct {
	Term           TermID
	At, Width, Low uint8
	_              byte
}

// Stage tells when a rule applies.
type Stage uint8

// The stages.
const (
	Combine Stage = iota
	Expand
	Select
	Intrinsic // its name is that of the intrinsic, "#" and a number
	NumStages
)

// Rule is a rule as it was written, or an instruction's meaning.
type Rule struct {
	Name     Text
	Position Text // file:line
	Stage    Stage
	Plain    bool // it is a meaning
	_        [2]byte
	Variants Span
}

// RuleName returns the name of Rules[rule].
func (t *Table) RuleName(rule int32) string { return t.Text(t.Rules[rule].Name) }

// NamedRule is a Rule with its texts spelled out.
type NamedRule struct {
	Rule
	Name, Position string
}

// Named returns Rules[rule] for a report.
func (t *Table) Named(rule int32) *NamedRule {
	r := t.Rules[rule]
	return &NamedRule{r, t.Text(r.Name), t.Text(r.Position)}
}

// AllRules yields each rule for a report, with its index.
func (t *Table) AllRules(yield func(int32, *NamedRule) bool) {
	for i := int32(0); int(i) < len(t.Rules) && yield(i, t.Named(i)); i++ {
	}
}

// Variant is a rule with one order of the operands that commute.
type Variant struct {
	Rule     int32
	Steps    Span
	Guard    TermID
	Result   TermID
	Memory   int8      // the slot of the first load or store, or -1
	Paired   bool      // it applies only if another of the instruction's outputs is in use
	Total    bool      // it applies to every node with its root's operation and types, if Needs are met
	Siblings [2]dag.Op // if Paired, the operations of those outputs, or NoOp if there are more
	_        [7]byte
	Needs    Demand
}

// Test is what a Step demands of a node.
type Test uint8

// The tests.
const (
	Any     Test = iota
	HasOp        // Op, with Promises
	IsConst      // any Const, whose value it keeps
	Equals       // the Const Value
	Same         // the node in slot Value
)

// Checks are further demands of a Step.
type Checks uint8

// The checks.
const (
	CheckTypes Checks = 1 << iota // its type is in Types
	CheckLike                     // its type is that of slot Like
	CheckOnce                     // it has one user
	CheckPlain                    // it is not volatile, and has the chain of the variant's Memory
)

// Step looks at one node of a pattern: the root, or operand Arg of the node in the
// slot From. Step i of a variant keeps its node in Slot, and step 0 is the root.
type Step struct {
	Test     Test
	Checks   Checks
	Op       dag.Op
	Promises dag.Promise
	From     uint8
	Arg      uint8
	Slot     uint8
	Like     uint8 // the first slot that always has the same type; perhaps Slot
	Types    dag.TypeSet
	_        [12]byte // to a power of two, which is quicker to index
	Value    int64
}

// Branch is a node of the decision tree. It follows Path from the root of the match, and looks among its
// Keys for the operation there, or for the type. Key i leads to the Branch at First + i, and any other
// to that at First + Len. A leaf has no Path, and Len Leaves from First on.
type Branch struct {
	Keys  uint64 // Len bytes from the lowest up, each a dag.Op or a TypeKey
	First int32
	Len   uint16
	Path  uint16 // two bits for each operand's number plus 1, lowest first; perhaps with ByType
}

// MaxKeys is how many keys a Branch has room for.
const MaxKeys = 8

// Child returns the index of the Branch for a key.
func (b *Branch) Child(key uint8) int32 {
	const eachByte = 0x0101010101010101
	others := b.Keys ^ uint64(key)*eachByte
	firstZero := bits.TrailingZeros64((others-eachByte)&^others&(0x80*eachByte)) / 8
	return b.First + int32(min(firstZero, int(b.Len)))
}

// ByType marks the Path of a branch on a type.
const ByType = 1 << 15

// TypeKey returns the Key, never 0, for a set of one type.
func TypeKey(set dag.TypeSet) uint8 { return uint8(bits.Len32(uint32(set))) }

// Natives tells which operations a target can select whatever their operands are.
// It has, for each operation and result type, the types that the first operand may have.
type Natives [dag.NumOps][32]dag.TypeSet

// registerTypes are those that a value can have in a register.
const registerTypes = dag.SetI32 | dag.SetI64 | dag.SetFloat | dag.SetVector

func nativeColumn(t dag.TypeSet) int {
	if t&registerTypes == 0 {
		return 0
	}
	return bits.TrailingZeros32(uint32(t)) % 32
}

// Has reports whether op is native with the result type t and a first operand of type from.
func (n *Natives) Has(op dag.Op, t, from dag.Type) bool {
	set := t.Set()
	return set&dag.SetInt&^registerTypes == 0 && n[op][nativeColumn(set)]&from.Set() != 0
}

// Natives returns the operations for which t has a total selection rule, given the features.
func (t *Table) Natives(features Features) *Natives {
	var n Natives
	n.Add(t, Select, features)
	return &n
}

// Add adds the operations for which t has a total rule of a stage.
func (n *Natives) Add(t *Table, stage Stage, features Features) {
	for i := range t.Variants {
		v := &t.Variants[i]
		if !v.Total || t.Rules[v.Rule].Stage != stage || !v.Needs.MetBy(features) {
			continue
		}
		steps := In(t.Steps, v.Steps)
		from := ^dag.TypeSet(0)
		if len(steps) > 1 {
			from = steps[1].Types
		}
		for sets := steps[0].Types &^ (dag.SetInt &^ registerTypes); sets != 0; sets &= sets - 1 {
			n[steps[0].Op][nativeColumn(sets&-sets)] |= from
		}
	}
}

// IntrinsicOf returns the name of the intrinsic that a variant serves.
func (t *Table) IntrinsicOf(variant int32) string {
	name := t.RuleName(t.Variants[variant].Rule)
	return name[:strings.LastIndexByte(name, '#')]
}

// Intrinsic returns the variants for an intrinsic, in the order in which they were written.
func (t *Table) Intrinsic(name string) []int32 {
	start, _ := slices.BinarySearchFunc(t.Intrinsics, name, func(v int32, name string) int { return strings.Compare(t.IntrinsicOf(v), name) })
	end := start
	for end < len(t.Intrinsics) && t.IntrinsicOf(t.Intrinsics[end]) == name {
		end++
	}
	return t.Intrinsics[start:end]
}
