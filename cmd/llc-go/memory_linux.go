package main

import (
	"io"
	"os"
	"runtime"
	"syscall"
)

// readInput returns a file's bytes, which must not be changed. Copying those of a
// large file would be a twentieth of the run, so it is mapped if it can be.
func readInput(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		if data, err := syscall.Mmap(int(f.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE|syscall.MAP_POPULATE); err == nil {
			return data, nil
		}
	}
	return io.ReadAll(f)
}

const hugeHeap = 256 << 20 // bytes of address space, which take memory only once they are used

// useHugePages spares a large run most of its page faults, which are a tenth of its time. The advice
// stays with the addresses, and the collection frees them, still untouched, for the heap to fill.
func useHugePages() {
	_ = syscall.Madvise(make([]byte, hugeHeap), syscall.MADV_HUGEPAGE)
	runtime.GC()
}
