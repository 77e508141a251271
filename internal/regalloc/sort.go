package regalloc

import (
	"slices"

	"github.com/llc-go/llc-go/internal/flat"
)

// sorter sorts records by a number, and keeps the order of those that have the same.
// Sorting plain integers is several times faster than calling a function to compare records.
type sorter[T any] struct {
	keys []uint64
	old  []T
}

func (s *sorter[T]) sort(list []T, key func(*T) int32) {
	keys := flat.Resized(s.keys, len(list))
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
