package ir

// Rounding is a rounding mode, numbered as by llvm.get.rounding.
type Rounding uint8

// The rounding modes.
const (
	TowardZero Rounding = iota
	ToNearest
	Upward
	Downward
	ToNearestAway
)

// A constrained intrinsic is read as the ordinary instruction or intrinsic, with these flags.
// They take the bits of flags that no operation on floats can have.
const (
	Strict     = Volatile // it depends on the floating-point environment, and may change that
	Signalling = InBounds // a comparison that raises the invalid exception for a quiet NaN too
)
