package ir

// Ordering is what an atomic operation orders. A stronger one has all the bits of a weaker.
type Ordering uint8

// The orderings. unordered counts as Monotonic.
const (
	Monotonic Ordering = 0
	Acquire   Ordering = 1
	Release   Ordering = 2
	AcqRel    Ordering = Acquire | Release
	SeqCst    Ordering = 4 | AcqRel
)

// Update is the operation of an atomicrmw.
type Update uint8

// The updates, named as in the LangRef.
const (
	UpdateXchg Update = iota
	UpdateAdd
	UpdateSub
	UpdateAnd
	UpdateOr
	UpdateXor
	UpdateNand
	UpdateMax
	UpdateMin
	UpdateUMax
	UpdateUMin
	UpdateUIncWrap
	UpdateUDecWrap
	UpdateUSubCond
	UpdateUSubSat
	UpdateFAdd
	UpdateFSub
	UpdateFMax
	UpdateFMin
	UpdateFMaximum
	UpdateFMinimum
	NumUpdates
)

var updateNames = [NumUpdates]string{
	"xchg", "add", "sub", "and", "or", "xor", "nand", "max", "min", "umax", "umin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat",
	"fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum",
}

func (u Update) String() string { return updateNames[u] }

// Atomic is what an operation from AtomicLoad to Fence says beyond its operands. A weak cmpxchg counts as a strong one.
type Atomic struct {
	Order        Ordering
	Failure      Ordering // of a cmpxchg
	Update       Update   // of an atomicrmw
	SingleThread bool     // its syncscope is "singlethread"; any other counts as the whole system
}

// Imm returns a as the Imm of its instruction.
func (a Atomic) Imm() int64 {
	imm := int64(a.Order) | int64(a.Failure)<<8 | int64(a.Update)<<16
	if a.SingleThread {
		imm |= 1 << 24
	}
	return imm
}

// Atomic is the reverse of Atomic.Imm.
func (in *Inst) Atomic() Atomic {
	return Atomic{Ordering(in.Imm), Ordering(in.Imm >> 8), Update(in.Imm >> 16), in.Imm>>24 != 0}
}

// IsAtomic reports whether op is an atomic access or a fence.
func (op Op) IsAtomic() bool { return op >= AtomicLoad && op <= Fence }

// AccessedType returns the type of what an atomic access reads or writes.
func (f *Func) AccessedType(in *Inst) Type {
	if in.Op == AtomicLoad {
		return in.Type
	}
	return f.Def(f.Args(in)[1]).Type
}
