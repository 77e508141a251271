package irtext_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/ir/irtest"
)

// survive loads any text. It must give a fault with a place and a message of one
// line, or functions whose indices are all in range.
func survive(t *testing.T, src []byte) {
	_, err := irtest.Load(src, func(f *ir.Func) {
		for _, in := range slices.Concat(f.Insts, f.Consts) {
			for _, v := range f.Args(&in) {
				if def := f.Def(v); !f.Types.Sized(def.Type) {
					t.Fatalf("%s takes a value of type %s in\n%s", in.Op, f.Types.String(def.Type), src)
				}
			}
		}
		for b := range ir.BlockID(len(f.Blocks)) {
			if !f.Terminator(b).Op.IsTerminator() {
				t.Fatalf("block %d has no terminator in\n%s", b, src)
			}
		}
	})
	var fault *ir.Error
	if err != nil && (!errors.As(err, &fault) || int(fault.Pos) > len(src) || strings.ContainsAny(fault.Message, "\r\n")) {
		t.Fatalf("the error %#v for\n%s", err, src)
	}
}

func FuzzLoad(f *testing.F) {
	for _, path := range modules(f) {
		f.Add(readFile(f, path))
	}
	for _, c := range slices.Concat(irtest.Cases(f, "testdata/*/*.txtar"), irtest.Cases(f, "../irverify/testdata/valid.txtar")) {
		f.Add(c.Text)
	}
	f.Fuzz(survive)
}

// Changing whole tokens gets further into the parser than changing bytes does.
func TestEveryTokenChanged(t *testing.T) {
	for _, path := range modules(t) {
		all := tokens(string(readFile(t, path)))
		for i := range all {
			before, after := strings.Join(all[:i], " ")+" ", " "+strings.Join(all[i+1:], " ")
			survive(t, []byte(before))
			for _, other := range []string{"", all[i*7%len(all)], all[(i+len(all)/2)%len(all)]} {
				survive(t, []byte(before+other+after))
			}
		}
	}
}
