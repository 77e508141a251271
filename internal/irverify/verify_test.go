package irverify_test

import (
	"testing"

	"github.com/llc-go/llc-go/internal/ir/irtest"
	"github.com/llc-go/llc-go/internal/irverify"
)

func TestInvalid(t *testing.T) { irtest.Run(t, "testdata/invalid/*.txtar", false) }

func TestValid(t *testing.T) { irtest.Run(t, "testdata/valid.txtar", true) }

func TestLimitOnLeaves(t *testing.T) {
	const message = "a value of type [65537 x i8] is past the limit of 65536 scalars and vectors"
	for _, text := range []string{
		"define void @f(ptr %p) { load [65536 x i8], ptr %p  alloca [65537 x i8]  ret void }",
		"define void @f(ptr %p) { ▸load [65537 x i8], ptr %p  ret void }",
		"define void @f(ptr %p) { store [65537 x i8] ▸zeroinitializer, ptr %p  ret void }",
		"define void @f([65537 x i8] ▸%x) { ret void }",
		"define [65537 x i8] ▸@f() { unreachable }",
	} {
		irtest.NewCase(message, text).Check(t)
	}
}

// A worker keeps one Verifier, and a fault may stop it halfway through a phi.
func TestReuseAfterFault(t *testing.T) {
	var verifier irverify.Verifier
	valid := irtest.Cases(t, "testdata/valid.txtar")
	for _, broken := range irtest.Cases(t, "testdata/invalid/flow.txtar") {
		for _, c := range valid {
			if check(t, &verifier, broken) == nil {
				t.Errorf("%s: no fault found", broken.Name)
			}
			if err := check(t, &verifier, c); err != nil {
				t.Errorf("%s, after %q: %v", c.Name, broken.Name, err)
			}
		}
	}
}

func check(t *testing.T, verifier *irverify.Verifier, c irtest.Case) error {
	source, err := irtest.Read(c.Text)
	if err != nil {
		t.Fatal(err)
	}
	f, err := source.NewParser().Parse(0)
	if err != nil {
		t.Fatal(err)
	}
	return verifier.Check(f)
}
