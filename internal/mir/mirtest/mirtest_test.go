package mirtest

import (
	"testing"

	"github.com/llc-go/llc-go/internal/mir"
)

func TestGeneratedFunctionsAreValidAndIgnoreNoise(t *testing.T) {
	for seed := range uint64(300) {
		f := Generate(seed)
		if err := f.Verify(true); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, f)
		}
		first, err := Run(f, 1)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		f.NewInst(mir.OpKeep, 0) // changes the noise
		if again, _ := Run(f, 1); again != first {
			t.Fatalf("seed %d: the outcome depends on noise\n%s", seed, f)
		}
		if other, _ := Run(f, 2); other == first {
			t.Fatalf("seed %d: the outcome does not depend on the input", seed)
		}
	}
}
