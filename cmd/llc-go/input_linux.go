package main

import (
	"io"
	"os"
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
