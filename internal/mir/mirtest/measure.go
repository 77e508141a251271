//go:build unix

package mirtest

import (
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/llc-go/llc-go/internal/mir"
)

// Measure benchmarks a pass that has not run yet. It reports, for each of size instructions:
//
//   - ns/inst, the processor time, which other programs disturb less than the time that passes.
//     It includes copying the input, in place of the stage that would have just written it.
//   - B/inst, the storage that the pass and the function that it works on keep.
func Measure(b *testing.B, pass func(*mir.Func), size int, funcs ...*mir.Func) {
	var work mir.Func
	runAll := func() {
		for _, f := range funcs {
			pass(Copy(&work, f))
		}
	}
	before := heapSize()
	runAll()
	kept := heapSize() - before
	b.ReportAllocs()
	start := processorTime(b)
	for b.Loop() {
		runAll()
	}
	b.ReportMetric(float64(processorTime(b)-start)/float64(b.N*size), "ns/inst")
	b.ReportMetric(float64(kept)/float64(size), "B/inst")
}

func heapSize() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
