package ir

// Type is a handle for a type. Scalars and vectors are spelled out in its bits;
// arrays, structs and function types are indices into a Types. Equal types have
// equal handles, and all pointers are one type.
type Type uint32

// Kind is the kind of a type, or of a vector's lanes.
type Kind uint8

// The kinds of type.
const (
	KindVoid Kind = iota
	KindInt
	KindPtr
	KindHalf
	KindBFloat
	KindFloat
	KindDouble
	KindFP80
	KindFP128
	KindLabel
	KindMetadata
	KindToken
	KindArray
	KindStruct
	KindFunc
)

// Limits on types. A reader refuses a type past them.
const (
	MaxIntBits = 1<<15 - 1
	MaxLanes   = 1<<13 - 1
)

const (
	bitsShift  = 4
	lanesShift = 19
)

// The types that need no table.
const (
	Void   = Type(KindVoid)
	Ptr    = Type(KindPtr)
	Float  = Type(KindFloat)
	Double = Type(KindDouble)
	I1     = Type(KindInt) | 1<<bitsShift
	I8     = Type(KindInt) | 8<<bitsShift
	I32    = Type(KindInt) | 32<<bitsShift
	I64    = Type(KindInt) | 64<<bitsShift
)

// Int returns the integer type of that width.
func Int(bits int) Type { return Type(KindInt) | Type(bits)<<bitsShift }

// Vector returns the vector type with that many lanes of a scalar type.
func Vector(lane Type, lanes int) Type { return lane | Type(lanes)<<lanesShift }

// Kind returns t's kind. A vector has the kind of its lanes.
func (t Type) Kind() Kind { return Kind(t & (1<<bitsShift - 1)) }

// IsAggregate reports whether t is an array or a struct.
func (t Type) IsAggregate() bool { return t.Kind() == KindArray || t.Kind() == KindStruct }

// IsFloat reports whether t is a floating-point type or a vector of one.
func (t Type) IsFloat() bool { return t.Kind() >= KindHalf && t.Kind() <= KindFP128 }

// Lanes returns the number of lanes of a vector, and 0 for any other type.
func (t Type) Lanes() int {
	if t.Kind() >= KindArray {
		return 0
	}
	return int(t >> lanesShift)
}

// Scalar returns the type of a vector's lanes, or a scalar type itself.
func (t Type) Scalar() Type { return t & (1<<lanesShift - 1) }

// IntBits returns the width of an integer type, or of an integer vector's lanes.
func (t Type) IntBits() int { return int(t.Scalar() >> bitsShift) }

// Leaf is a scalar or a vector inside an aggregate.
type Leaf struct {
	Type   Type
	Offset int64 // in bytes
}
