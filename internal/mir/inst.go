package mir

import "github.com/llc-go/llc-go/internal/cond"

// Reg is a register: none, physical (an index into RegFile.Regs) or virtual.
type Reg uint32

// NoReg is the absence of a register, and FirstVirtual the first virtual one.
const (
	NoReg        Reg = 0
	FirstVirtual Reg = 256
)

// IsVirtual reports whether r has yet to be allocated.
func (r Reg) IsVirtual() bool { return r >= FirstVirtual }

// OperandKind tells which fields of an Operand count.
type OperandKind uint8

// The kinds of operand. Reg and Index are NoReg wherever a kind does not use them.
const (
	KindNone    OperandKind = iota
	KindReg                 // Reg
	KindImm                 // Imm, plus the address of Ref if there is one
	KindAddress             // Reg + Ref + Imm ± Index shifted by Shift; any part may be absent
	KindShifted             // Reg shifted by Shift, or by the register Index if there is one
	KindCond                // Imm is a cond.Code
	KindSucc                // Imm is an index into the successors of the instruction's block
	KindRegList             // Imm has a bit for each register's Number; it names no operands for liveness
)

// Role tells how an instruction treats an operand's Reg. Index is always a plain use.
type Role uint8

// The roles. All uses are read before any definition but DefEarly is written.
const (
	Use       Role = iota
	UseFixed       // must be in the physical register With
	UseTied        // must be in the same register as the definition at operand With
	UseHinted      // had better be in the same register as the definition at operand With
	Def
	DefFixed // is written to the physical register With
	DefEarly // shares its register with no use
)

// IsDef reports whether the register is written.
func (r Role) IsDef() bool { return r >= Def }

// Shift is a shift's operation and constant amount, and the sign of an index.
type Shift uint8

// A Shift is one of LSL to ROR, or-ed with an amount below 32 and perhaps with Negate.
const (
	LSL Shift = iota << 5
	LSR
	ASR
	ROR
	Negate
)

// Op returns LSL, LSR, ASR or ROR.
func (s Shift) Op() Shift { return s & ROR }

// Amount returns the constant amount.
func (s Shift) Amount() uint8 { return uint8(s & 31) }

// RefKind tells what a Ref names.
type RefKind uint8

// The things whose addresses are not known until the frame, layout or linker fixes them.
const (
	RefNone    RefKind = iota
	RefSlot            // an index into Frame.Slots
	RefGlobal          // an ir.GlobalID
	RefExtern          // an index into Func.Externs
	RefLiteral         // an index into Func.Literals
	RefTable           // an index into Func.Tables
)

// Ref is a symbolic address: a RefKind and an index. The zero Ref is none.
type Ref uint32

// MakeRef returns the reference of that kind and index.
func MakeRef(kind RefKind, index int) Ref { return Ref(index)<<3 | Ref(kind) }

// Kind tells what r names.
func (r Ref) Kind() RefKind { return RefKind(r & 7) }

// Index returns r's index among the things of its kind.
func (r Ref) Index() int { return int(r >> 3) }

// Operand is one operand of an instruction's record, however many parts it has.
// Physical registers may appear before allocation only if they are reserved.
type Operand struct {
	Kind  OperandKind
	Role  Role
	With  uint8
	Shift Shift
	Reg   Reg
	Index Reg
	Ref   Ref
	Imm   int64
}

// UseOf returns an operand that reads r.
func UseOf(r Reg) Operand { return Operand{Kind: KindReg, Reg: r} }

// DefOf returns an operand that writes r.
func DefOf(r Reg) Operand { return Operand{Kind: KindReg, Role: Def, Reg: r} }

// ImmOf returns an immediate operand.
func ImmOf(v int64) Operand { return Operand{Kind: KindImm, Imm: v} }

// AddressOf returns the address base + offset.
func AddressOf(base Reg, offset int64) Operand {
	return Operand{Kind: KindAddress, Reg: base, Imm: offset}
}

// SlotAddress returns the address of a frame slot.
func SlotAddress(slot int) Operand { return Operand{Kind: KindAddress, Ref: MakeRef(RefSlot, slot)} }

// Opcode is an index into Target.Descs.
type Opcode uint16

// The opcodes that all targets share. The frame stage replaces or removes them.
const (
	OpNone   Opcode = iota
	OpCopy          // def, use: both in one bank. After allocation, a third operand's Imm is the ClassID to move
	OpUndef         // def: any value, but the same one at every use
	OpEntry         // each a DefFixed, of a register that holds a value from the start of the block
	OpKeep          // any defs and uses: emits nothing, and stays in order with memory accesses
	OpSplit         // defs, use, an Imm for each def: see Part. The allocator removes it
	OpJoin          // def, uses: likewise
	OpAsm           // inline assembly: see Asm. It alone stays to the end
	OpSpill         // use, slot address, Imm ClassID
	OpReload        // def, slot address, Imm ClassID
	FirstTargetOpcode
)

// Props are the properties of an instruction that passes need to know.
type Props uint16

// The properties. An instruction starts with those of its Desc.
const (
	MayLoad     Props = 1 << iota // from memory that may change; a load of a literal or from the GOT does not count
	MayStore                      //
	SideEffects                   // is never removed, merged, moved or repeated
	MayTrap                       // must not run on a path on which it did not
	IsCall                        // overwrites RegFile.CallClobbers after reading its uses and before writing its defs
	Terminator                    // ends its block
	IsReturn                      // leaves the function: a return or a tail call
	ReadsFlags                    //
	WritesFlags                   //
	Remat                         // has one def and no virtual uses, keeps the flags, and may be repeated anywhere
	Cheap                         // a Remat that costs no more than a copy
	Predicable                    // may be given a Pred
	Commutes                      // its first two operands after the defs may change places, if both are KindReg
	WordAligned                   // it loads or stores at a multiple of 4
)

// InstID is an index into Func.Insts. 0 is no instruction.
type InstID int32

// Inst is a machine instruction. Its operands are its defs, then the uses of its
// record, then any registers that a call or a return passes.
//
// The flags are not operands. They never live from one block to the next: a
// reader sees the nearest writer before it in its own block.
type Inst struct {
	Op         Opcode
	Props      Props
	NumOps     uint16
	Rule       uint16    // 1 + the index of the rule that chose it, or 0
	Pred       cond.Code // after allocation: it runs only if the flags satisfy this
	State      uint8     // if not 0, Frame.States[State] holds after it
	First      int32     // its first operand in Func.Operands
	Src        int32     // the IR instruction that it came from
	Block      BlockID
	Prev, Next InstID
}

// Is reports whether in has any of the properties p.
func (in *Inst) Is(p Props) bool { return in.Props&p != 0 }

// ChangesFrame reports whether another FrameState holds after in. Such an instruction is never predicated.
func (in *Inst) ChangesFrame() bool { return in.State != 0 }
