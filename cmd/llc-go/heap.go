package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	firstHeap  = 32 << 20  // bytes before the first collection, where Go's own choice is 4 MiB
	largeInput = 128 << 10 // bytes from which huge pages repay the collection that it takes to get them
	hugeInput  = 16 << 20  // bytes from which the peak of memory matters more, which they raise by a sixth
)

// prepareHeap lets most runs end without a collection. After the first the usual
// pace returns, which keeps a large run within twice its live data. GOGC overrides this.
func prepareHeap(inputSize int) {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(-1)
	if inputSize >= largeInput && inputSize < hugeInput {
		useHugePages()
	}
	debug.SetGCPercent(100 * firstHeap / (4 << 20))
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
