package mir

// Units is a set of register units. Two registers overlap exactly when they share one.
type Units uint64

// RegInfo describes a physical register.
type RegInfo struct {
	Name   string
	Number uint8  // in encodings
	DWARF  uint16 // in debug information and unwind tables
	Units  Units
}

// ClassID is an index into RegFile.Classes.
type ClassID uint8

// Class is a set of registers, any of which can hold a value of its size.
//
// Classes of one bank hold the same registers, or a subset, and differ in the
// bytes that count: x86's 32-bit and 64-bit registers. An instruction or an edge
// may read fewer bytes of a virtual register than its class has, never more. A
// value in the narrower of two classes may always be moved as the wider.
type Class struct {
	Name  string
	Bank  uint8
	Size  uint8 // bytes in a spill slot, and its alignment
	Order []Reg // most preferred first

	// Divisible is the class of its registers that have every Part, if its first register does not.
	Divisible ClassID
}

// RegFile describes a target's registers.
type RegFile struct {
	Regs         []RegInfo // Regs[0] is NoReg
	Classes      []Class
	CallClobbers Units // what a callee need not preserve; using any other unit costs a save in the prologue

	// PartOf returns the register that is a part of another, or NoReg. Only a target that names parts needs it.
	PartOf func(r Reg, p Part) Reg
}

// Desc is what machine passes know about an opcode.
type Desc struct {
	Name    string
	Props   Props
	Latency uint8

	// A register use at operand MemOperand may be replaced by the address of a
	// slot, from which the instruction then loads MemSize bytes. MemSize is 0 if none may.
	MemOperand, MemSize uint8

	// FlagForm does the same and also sets N and Z from operand 0. It may be the opcode itself, or OpNone.
	FlagForm Opcode
}

// Target is what the shared machine stages know about a processor.
type Target struct {
	RegFile
	Descs []Desc

	// MaxPredicated is the most instructions that are worth predicating to save
	// a branch. It is 0 if the target has no predication.
	MaxPredicated int

	// SavesTogether is set if one instruction saves any number of registers.
	SavesTogether bool

	// MaxTableEntries is the longest jump table, or 0 if the target sets no limit.
	MaxTableEntries uint64

	// SharesTables is set if jump tables stand apart from the code, so that several jumps can use one.
	SharesTables bool

	// RunsInOrder is set if many of the target's cores issue instructions in their order.
	RunsInOrder bool

	// LoopAlign is log2 of the alignment that pays at the top of a hot inner loop, or 0.
	LoopAlign uint8
}

// SharedDescs describes the opcodes below FirstTargetOpcode.
var SharedDescs = [FirstTargetOpcode]Desc{
	OpNone:   {Name: "none"},
	OpCopy:   {Name: "copy"},
	OpUndef:  {Name: "undef"},
	OpEntry:  {Name: "entry", Props: SideEffects},
	OpKeep:   {Name: "keep", Props: SideEffects},
	OpSplit:  {Name: "split"},
	OpJoin:   {Name: "join"},
	OpAsm:    {Name: "asm", Props: SideEffects | WritesFlags},
	OpSpill:  {Name: "spill", Props: MayStore},
	OpReload: {Name: "reload", Props: MayLoad},
}
