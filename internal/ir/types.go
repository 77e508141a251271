package ir

// Layout is how a target lays data out. All targets are little-endian.
type Layout struct {
	PointerSize    int64
	MaxIntAlign    int64 // an integer is aligned to its size, rounded up to a power of two, or to this if less
	MaxVectorAlign int64 // likewise for a vector; 0 if there is no limit
	FP128Align     int64
}

// Types holds the arrays, structs and function types that Type handles index.
type Types struct {
	Layout Layout
}
