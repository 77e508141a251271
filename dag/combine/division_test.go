package combine

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// TestWideDivisions stands in for proofs, which the solver cannot find. A reciprocal
// that is too rough goes wrong first next to the largest multiples of the divisor.
func TestWideDivisions(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var g dag.Graph
	w := world{graph: &g, regs: map[int64]outcome{}}
	for _, typ := range []dag.Type{dag.I16, dag.I32, dag.I64} {
		var divisors []int64
		for i := range int64(300) {
			divisors = append(divisors, i+1, -i-1, rng.Int64()>>rng.IntN(63)|1<<rng.IntN(8), 1<<(i/5%64)+i%5-2)
		}
		for _, k := range divisors {
			if k = typ.Wrap(k); k == 0 {
				continue
			}
			for _, op := range []dag.Op{dag.UDiv, dag.SDiv, dag.URem, dag.SRem} {
				text := strings.ReplaceAll(fmt.Sprintf("(%s.%s x.%[2]s %d)", op, typ, k), ".i32", "")
				v := combined(&g, table.Setting{Natives: &noNatives}, nil, text)
				if shown := show(&g, v); strings.Contains(shown, "div") || strings.Contains(shown, "rem") {
					t.Fatalf("%s is still a division: %s", text, shown)
				}
				for _, edge := range []int64{0, -1, int64(typ.Mask() >> 1), -1 << (typ - 1), typ.Wrap(rng.Int64())} {
					rest, _ := dag.Eval(dag.URem+(op-dag.UDiv)%2, typ, typ, edge, k, 0)
					for _, x := range []int64{edge, edge - rest - 1, edge - rest, edge - rest + 1} {
						w.regs['x'] = outcome{bits: typ.Wrap(x)}
						if want, defined := dag.Eval(op, typ, typ, typ.Wrap(x), k, 0); defined && w.eval(v) != (outcome{bits: want}) {
							t.Fatalf("%s is %s, which gives %v for %d", text, show(&g, v), w.eval(v), x)
						}
					}
				}
			}
		}
	}
}
