package irread

import (
	"math/bits"

	"github.com/llc-go/llc-go/internal/ir"
)

// MaxNesting bounds the recursion over types and constants.
const MaxNesting = 256

// CheckSized makes sure that a value or a place in memory can have type t.
func (b *Builder) CheckSized(t ir.Type, pos int) {
	switch {
	case b.HasSize(t):
	case t.Kind() == ir.KindToken:
		Refuse(pos, "a value of type token")
	case !b.Types.Sized(t):
		FailAt(pos, "expected a type with a size, found %s", b.Types.String(t))
	default:
		FailAt(pos, "this type is past the limit of 2^%d bytes", bits.Len64(ir.MaxSize)-1)
	}
}

// HasSize reports whether CheckSized would accept t.
func (b *Builder) HasSize(t ir.Type) bool {
	return t.Kind() != ir.KindToken && b.Types.Sized(t) && b.Types.Size(t) <= ir.MaxSize
}

// CheckDepth returns t, unless it nests too deeply.
func (b *Builder) CheckDepth(t ir.Type, pos int) ir.Type {
	if b.Types.Depth(t) > ir.MaxTypeDepth {
		FailAt(pos, "this type is nested past the limit of %d levels", ir.MaxTypeDepth)
	}
	return t
}

// IntType returns the integer type of that width.
func IntType(width uint64, pos int) ir.Type {
	if width < 1 || width > ir.MaxIntBits {
		FailAt(pos, "the width of an integer must be from 1 to the limit of %d bits", ir.MaxIntBits)
	}
	return ir.Int(int(width))
}

// CheckLanes checks the length of a vector.
func CheckLanes(lanes int64, pos int) {
	if lanes < 1 || lanes > ir.MaxLanes {
		FailAt(pos, "the length of a vector must be from 1 to the limit of %d lanes", ir.MaxLanes)
	}
}

// VectorType returns a vector type, whose length is already checked.
func (b *Builder) VectorType(lane ir.Type, lanes, pos int) ir.Type {
	if lane.IsAggregate() || lane.Lanes() != 0 || !b.Types.Sized(lane) {
		FailAt(pos, "a vector cannot hold %s", b.Types.String(lane))
	}
	return ir.Vector(lane, lanes)
}

// CheckElement makes sure that an array or a struct can hold t.
func (b *Builder) CheckElement(t ir.Type, pos int) {
	if !t.IsAggregate() && !b.Types.Sized(t) {
		FailAt(pos, "an aggregate cannot hold %s", b.Types.String(t))
	}
}

// Alignment checks a number of bytes and returns its logarithm.
func Alignment(n uint64, pos int) uint8 {
	const maxLog = 32
	if n > 1<<maxLog {
		FailAt(pos, "this alignment is past the limit of 2^%d", maxLog)
	}
	if bits.OnesCount64(n) != 1 {
		FailAt(pos, "alignment %d is not a power of two", n)
	}
	return Log2(int64(n))
}

// Log2 returns the logarithm of a power of two.
func Log2(n int64) uint8 { return uint8(bits.TrailingZeros64(uint64(n))) }
