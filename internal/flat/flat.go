// Package flat sizes and sorts the slices that a worker reuses from function to function.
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

// Store makes lasting copies of slices, many to an allocation. The zero value is ready.
type Store[T any] struct{ room []T }

// Clone returns a copy of s, or nil if s is empty.
func (st *Store[T]) Clone(s []T) []T {
	const mostShared = 1 << 14
	if len(s) == 0 {
		return nil
	}
	if cap(st.room)-len(st.room) < len(s) {
		st.room = make([]T, 0, max(len(s), min(4*cap(st.room), mostShared)))
	}
	st.room = append(st.room, s...)
	return st.room[len(st.room)-len(s) : len(st.room) : len(st.room)]
}
