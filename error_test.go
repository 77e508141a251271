package llc

import (
	"testing"

	"github.com/llc-go/llc-go/internal/ir"
)

func TestLocate(t *testing.T) {
	for _, c := range []struct {
		src          string
		pos          ir.Pos
		text, source string
	}{
		{"", 0, "a.ll:1:1: error: bad", ""},
		{"one\ntwo\nthree", 5, "a.ll:2:2: error: bad", "two"},
		{"one\r\ntwo\r\n", 6, "a.ll:2:2: error: bad", "two"},
		{"one\ntwo", 3, "a.ll:1:4: error: bad", "one"},
		{"\ufeffone", 4, "a.ll:1:2: error: bad", "one"},
		{"one\ntwo", 99, "a.ll:2:4: error: bad", "two"},
	} {
		e := locate(&ir.Error{Pos: c.pos, Message: "bad"}, "a.ll", []byte(c.src))
		if e.Error() != c.text || e.Source != c.source {
			t.Errorf("%q at %d: got %q in %q, want %q in %q", c.src, c.pos, e, e.Source, c.text, c.source)
		}
	}
}

func TestErrorWithoutPlace(t *testing.T) {
	if got, want := (&Error{Message: "bad"}).Error(), "<input>: error: bad"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
