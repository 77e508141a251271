package shuffle

import (
	"slices"
	"testing"
)

func of(lanes ...int) *Mask {
	m := New(len(lanes), func(i int) int { return lanes[i] })
	return &m
}

func TestShapes(t *testing.T) {
	window := func(want int) func(*Mask) (Operands, bool) {
		return func(m *Mask) (Operands, bool) {
			start, operands, ok := m.Window()
			return operands, ok && start == want
		}
	}
	with := func(shape func(*Mask, int) (Operands, bool), n int) func(*Mask) (Operands, bool) {
		return func(m *Mask) (Operands, bool) { return shape(m, n) }
	}
	for _, c := range []struct {
		shape        func(*Mask) (Operands, bool)
		mask, nearly *Mask
		want         Operands
	}{
		{with((*Mask).Zip, 0), of(0, 4, 1, 5), of(0, 4, 5, 1), Operands{X, Y}},
		{with((*Mask).Zip, 1), of(6, Any, 7, 3), of(6, Any, 3, 3), Operands{Y, X}},
		{with((*Mask).Zip, 0), of(0, Zero, 1, Any), of(0, Zero, 1, 5), Operands{X, Zeros}},
		{with((*Mask).Unzip, 1), of(1, 3, 1, 3), of(1, 3, 1, 2), Operands{X, X}},
		{with((*Mask).Transpose, 1), of(1, 5, 3, 7), of(1, 5, 2, 6), Operands{X, Y}},
		{with((*Mask).Reverse, 2), of(5, 4, 7, Any), of(5, 4, 3, Any), Operands{Y, None}},
		{window(3), of(Any, 0, 1, 2), of(Any, 0, 1, 3), Operands{None, X}},
		{window(1), of(5, 6, 7, 0), of(5, 6, 3, 0), Operands{Y, X}},
	} {
		if got, ok := c.shape(c.mask); !ok || got != c.want {
			t.Errorf("%v: got %v and %v, want %v", c.mask.From[:4], got, ok, c.want)
		}
		if _, ok := c.shape(c.nearly); ok {
			t.Errorf("%v matches the shape of %v", c.nearly.From[:4], c.mask.From[:4])
		}
	}
}

func TestWiden(t *testing.T) {
	if got, ok := of(Any, 11, 2, Any, Zero, Any, Any, Any).Widen(2); !ok || !slices.Equal(got.From[:got.Lanes], []int8{5, 1, Zero, Any}) {
		t.Errorf("got %v and %v", got.From[:got.Lanes], ok)
	}
	for _, m := range []*Mask{of(1, 2), of(Any, 2), of(1, Any), of(0, Zero), of(Zero, 1)} {
		if _, ok := m.Widen(2); ok {
			t.Errorf("%v was widened", m.From[:2])
		}
	}
}
