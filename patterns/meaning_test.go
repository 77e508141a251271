package patterns

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

const undescribed = `format 1
class vr v128
inst A d:gpr <- x:gpr v:vr  form "" 0x00
inst V d:vr <- x:vr  form "" 0x00
`

func TestFaultsOfMeanings(t *testing.T) {
	for _, f := range [][2]string{
		{"meaning Z nothing", "no instruction is called Z"},
		{"meaning A", "expected a name"},
		{"meaning A x = 1", "x is neither an output nor a state"},
		{"meaning A d = d", "d is not defined"},
		{"meaning A d = 1\nmeaning A d = 2", "d already has a meaning"},
		{"meaning MUL d = x * y", "d already has a meaning"},
		{"meaning V d = 0", "d is a vector: give its lanes"},
		{"meaning V d[i:24] = 0", "a lane has 1, 2, 4,"},
		{"meaning V d[i:i] = 0", "i is not defined"},
		{"meaning A d = v + 1", "v is a vector: take a lane"},
		{"meaning A d = ulane(v, 8)", "no function ulane takes 2 arguments"},
		{"meaning A d = halved(x, x)", "no function halved takes 2 arguments"},
		{"meaning A d = sum(1, 2, 3)", "expected a name for the loop's variable"},
		{"meaning A d = sum(j, j, 1)", "j is not defined"},
		{"meaning A d = has(mul)", "has cannot be used here"},
		{"meaning A d = x.i32", "only an operation has types"},
		{"meaning A d = udiv.i32(x, x)", "udiv is not undef, load, store or an operation on floats"},
		{"meaning A d = fadd.i32(x, x)", "fadd cannot have the type i32"},
		{"meaning A d = fadd.float(x, x)", "fadd cannot have the type float"},
		{"meaning A d = stof.f32(x)", "stof takes two types"},

		// The compiler must hear of what it has to keep in order.
		{"meaning A d = load.i8(x)", "for this, A must have the property loads"},
		{"meaning A do store.i8(x, x)", "for this, A must have the property stores"},
		{"meaning A status = x", "for this, A must have the property side_effects"},

		{"state status 4", "status already has 8 bits"},
		{"function f(x) = y", "y is not defined"},
		{"function f(x) = f(x)", "no function f takes 1 arguments"},
		{"function f(x) = x\nfunction f(y) = y", "the name f is taken"},
		{"function when(x) = x", "the name when is taken"},
		{"combine a (abs #k) => halved(k)", "only a meaning statement can call halved"},
	} {
		text := undescribed + f[0]
		expectFault(t, text, 1+strings.Count(text, "\n"), f[1])
	}
}

func TestEndlessDefinitionsAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"function", "f%[2]d(f%[2]d(x))", "the rules have more than"}, {"define", "f%[2]d(f%[2]d(x))", "terms once it is written out"},
		{"function", "f%[2]d(x + 1)", "nested too deeply"},
	} {
		text := "format 1\n" + c[0] + " f0(x) = x\n"
		for i := range 300 {
			text += c[0] + fmt.Sprintf(" f%[1]d(x) = "+c[1]+"\n", i+1, i)
		}
		if _, err := Build(File{"bad.rules", text}); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %s", c[1], err, c[2])
		}
	}
}

// A meaning statement adds terms that nothing else refers to.
func TestMeaningsChangeNoRule(t *testing.T) {
	files := []File{{"toy.rules", toy}, {"a.rules", undescribed}, {"b.rules", "format 1\nfunction halved(x) = x / 2\nmeaning A d = halved(x)"}}
	without, err := Build(files[:2]...)
	with, other := Build(files...)
	if err != nil || other != nil {
		t.Fatal(err, other)
	}
	if len(with.Meanings.Of) != len(without.Meanings.Of)+1 || !reflect.DeepEqual(with.Terms[:len(without.Terms)], without.Terms) {
		t.Error("the meaning is missing, or has changed other terms")
	}
	if with.Terms = without.Terms; !bytes.Equal(with.Marshal(), without.Marshal()) {
		t.Error("the stored table differs")
	}
}
