// Package flat sizes the slices that a worker reuses from function to function.
//
// Unlike append and slices.Grow, it grows a slice in one step and does not write to the spare
// room, so it leaves little garbage and touches no page that stays unused.
package flat

// Reserve returns s with room for n more elements.
func Reserve[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return append(make([]T, 0, max(len(s)+n, 2*cap(s))), s...)
}

// Emptied returns no elements, with room for n in the storage of s if that has it.
func Emptied[T any](s []T, n int) []T { return Reserve(s[:0], n) }

// Resized returns n elements of any value, in the storage of s if that is large enough.
func Resized[T any](s []T, n int) []T { return Reserve(s[:0], n)[:n] }

// Zeroed returns n zeros, in the storage of s if that is large enough.
func Zeroed[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, max(n, 2*cap(s)))
	}
	clear(s[:n])
	return s[:n]
}
