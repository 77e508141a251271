package flat

import (
	"slices"
	"testing"
)

func TestStorageIsKeptUntilItIsTooSmall(t *testing.T) {
	s := []int{1, 2, 3, 4}
	if got := Reserve(s[:2], 2); &got[0] != &s[0] || len(got) != 2 {
		t.Errorf("Reserve left storage that had room: %v", got)
	}
	if got := Reserve(s[:2], 3); !slices.Equal(got, []int{1, 2}) || cap(got) < 8 {
		t.Errorf("Reserve gave %v with room for %d", got, cap(got))
	}
	if got := Zeroed(s[:1], 3); &got[0] != &s[0] || !slices.Equal(s, []int{0, 0, 0, 4}) {
		t.Errorf("Zeroed left %v", s)
	}
	if got := Zeroed(s, 5); !slices.Equal(got, make([]int, 5)) {
		t.Errorf("Zeroed gave %v", got)
	}
}

func TestClonesStayApart(t *testing.T) {
	var store Store[int]
	var clones [][]int
	for i := range 20 {
		clones = append(clones, store.Clone([]int{i, -i}))
	}
	for i, clone := range clones {
		if grown := append(clone, 99); !slices.Equal(grown, []int{i, -i, 99}) {
			t.Errorf("clone %d became %v", i, grown)
		}
	}
}

func TestSortKeepsTheOrderOfEquals(t *testing.T) {
	var sorter Sorter[string]
	for range 2 {
		list := []string{"ccc", "bb", "a", "aa", "b"}
		if sorter.Sort(list, func(s *string) int32 { return int32(len(*s)) }); !slices.Equal(list, []string{"a", "b", "bb", "aa", "ccc"}) {
			t.Errorf("got %v", list)
		}
	}
}
