package llc_test

import (
	"slices"
	"testing"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/randomir"
)

// BenchmarkCompile times the whole pipeline on one core, from text to an object.
func BenchmarkCompile(b *testing.B) {
	random, _ := randomir.Module(1, "f", functionsPerModule)
	for _, tg := range targets {
		for _, m := range []mode{modes[1], modes[3]} {
			o := tg.options(m, llc.Object)
			b.Run(tg.name+"/"+m.name+"/programs", func(b *testing.B) { benchmark(b, o, tg.programs(b, m)) })
			b.Run(tg.name+"/"+m.name+"/random", func(b *testing.B) { benchmark(b, o, []program{{"random", random}}) })
		}
	}
}

func benchmark(b *testing.B, o llc.Options, programs []program) {
	o.Verify, o.Workers, o.Report = false, 1, new(llc.Report)
	instructions := int64(0)
	for _, p := range programs {
		compile(b, p.ir, o)
		counters := o.Report.Counters
		instructions += counters[slices.IndexFunc(counters, func(c llc.Counter) bool { return c.Name == "IR instructions" })].Value
	}
	o.Report = nil
	b.ReportAllocs()
	for b.Loop() {
		for _, p := range programs {
			compile(b, p.ir, o)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(int64(b.N)*instructions), "ns/inst")
}
