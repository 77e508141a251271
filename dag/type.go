package dag

import "strconv"

// Type is the type of a node's value. Below F32 it is the width of an integer;
// an address is an integer. See Vector for the types past List.
type Type uint16

// The types that have names.
const (
	I1  Type = 1
	I8  Type = 8
	I16 Type = 16
	I32 Type = 32
	I64 Type = 64

	// Bool is the type of a test's outcome, which is 0 or 1, and of a condition, which holds unless it is 0.
	Bool = I32
)

// The types that are not integers.
const (
	F32   Type = 1<<15 + iota
	F64        //
	Flags      // a processor's condition flags: see FlagN
	Cond       // a constant cond.Code or cond.Float
	State      // of memory, after a side effect
	List       // of a call's arguments, or of a pure call's results
)

var typeNames = [...]string{"f32", "f64", "flags", "cond", "state", "list"}

func (t Type) String() string {
	if t.IsInt() {
		return "i" + strconv.Itoa(int(t))
	}
	if t.IsVector() {
		return t.Lane().String() + "x" + strconv.Itoa(t.Lanes())
	}
	return typeNames[t-F32]
}

// IsInt reports whether t is an integer type.
func (t Type) IsInt() bool { return t < F32 }

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool { return t == F32 || t == F64 }

// IsWide reports whether t is an integer of more than 64 bits.
func (t Type) IsWide() bool { return t-(I64+1) < F32-(I64+1) }

// Bits returns the width of an integer, a float or a whole vector, and 64 for any other type.
func (t Type) Bits() int {
	switch {
	case t < F32:
		return int(t)
	case t == F32:
		return 32
	case t >= firstVector:
		return 64 << (int(t-firstVector) / len(laneTypes))
	}
	return 64
}

// Mask returns a one for each of the lowest 64 bits of t, or of its lanes.
func (t Type) Mask() uint64 { return LowMask(t.laneBits()) }

func (t Type) laneBits() int {
	if t < F32 {
		return int(t)
	}
	return int(otherLaneBits[t-F32])
}

var otherLaneBits = [...]uint8{32, 64, 64, 64, 64, 64, 8, 16, 32, 64, 32, 64, 8, 16, 32, 64, 32, 64, 8, 16, 32, 64, 32, 64}

// Wrap returns the form in which a constant of type t is kept: sign-extended from its width.
func (t Type) Wrap(v int64) int64 {
	unused := max(64-t.laneBits(), 0)
	return v << unused >> unused
}

// LowMask returns n ones, for any n that is not negative.
func LowMask(n int) uint64 { return 1<<uint(n) - 1 }

// TypeSet is a set of types, as finely as rules can tell them apart.
type TypeSet uint32

// The sets of one element, and those that lump the integers of other widths.
const (
	SetI32 TypeSet = 1 << iota
	SetI64
	SetF32
	SetF64
	SetFlags
	SetCond
	SetState
	SetList
	SetI8
	SetI16
	SetOdd  // the other integers below 64 bits
	SetWide // those above

	SetInt   = SetI8 | SetI16 | SetI32 | SetI64 | SetOdd | SetWide
	SetFloat = SetF32 | SetF64

	// Each vector type has a bit of its own.
	firstVectorSet = SetWide << 1
	SetIntVector   = firstVectorSet * 0o171717
	SetFloatVector = firstVectorSet * 0o606060
	SetVector      = SetIntVector | SetFloatVector
)

// Set returns the least set that holds t.
func (t Type) Set() TypeSet {
	if t.IsWide() {
		return SetWide
	}
	return typeSets[uint8(t|t>>8)]
}

// typeSets is indexed by the width of an integer, or by 128 + how far another type is past F32.
var typeSets = func() (sets [1 << 8]TypeSet) {
	for t := range I64 {
		sets[t] = SetOdd
	}
	sets[I8], sets[I16], sets[I32], sets[I64] = SetI8, SetI16, SetI32, SetI64
	others := sets[F32>>8:]
	for i := range Type(len(otherLaneBits)) {
		if others[i] = SetF32 << i; (F32 + i).IsVector() {
			others[i] = firstVectorSet << (F32 + i - firstVector)
		}
	}
	return sets
}()

// OnlyType returns the one type in a set, or 0 if it has none or several.
func OnlyType(set TypeSet) Type {
	for _, t := range [...]Type{I32, I64, I8, I16} {
		if t.Set() == set {
			return t
		}
	}
	for t := F32; t < F32+Type(len(otherLaneBits)); t++ {
		if t.Set() == set {
			return t
		}
	}
	return 0
}

// The bits of a value of type Flags. FlagC is set by a borrow, so it means
// "unsigned less" on every target; ARM's carry flag is its complement.
const (
	FlagN = 1 << iota
	FlagZ
	FlagC
	FlagV
	FlagP
)
