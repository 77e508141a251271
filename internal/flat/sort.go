package flat

import "slices"

// Sorter sorts records by a number, which is several times faster than calling a function to compare them. The zero value is ready.
type Sorter[T any] struct {
	keys []uint64
	old  []T
}

// Sort orders a list by the keys taken as unsigned, and keeps the order of records that have the same.
func (s *Sorter[T]) Sort(list []T, key func(*T) int32) {
	keys := Resized(s.keys, len(list))
	for i := range list {
		keys[i] = uint64(key(&list[i]))<<32 | uint64(i)
	}
	if s.keys = keys; slices.IsSorted(keys) {
		return
	}
	slices.Sort(keys)
	s.old = append(s.old[:0], list...)
	for i, k := range keys {
		list[i] = s.old[uint32(k)]
	}
}
