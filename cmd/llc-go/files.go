package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// writeOutput writes data to path, or to standard output for "-". If it fails, a
// file that was there is as it was, and none is left that was not.
func writeOutput(path string, data []byte) error {
	var err error
	if path == standardStream {
		path = "standard output"
		_, err = os.Stdout.Write(data)
	} else {
		err = writeFile(path, data)
	}
	if err != nil {
		// The cause alone, as the error may name a temporary file.
		return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}

func writeFile(path string, data []byte) error {
	old, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return createFile(path, data)
	} else if err != nil {
		return err
	}
	info, err := old.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return cmp.Or(err, writeAndClose(old, data))
	}
	if err := old.Close(); err != nil {
		return err
	}
	// Whoever opened /dev/stdout for us would lose sight of a file that was replaced.
	if stdout, err := os.Stdout.Stat(); err == nil && os.SameFile(info, stdout) {
		_, err := os.Stdout.Write(data)
		return err
	}
	return replaceFile(path, info.Mode().Perm(), data)
}

// createFile writes under another name first, so that a run that is killed leaves no part of path.
func createFile(path string, data []byte) error {
	dir, _ := filepath.Split(path) // not cleaned: ".." may follow a link
	if link, err := os.Readlink(path); err == nil {
		if !filepath.IsAbs(link) {
			link = dir + link
		}
		return createFile(link, data)
	}
	// CreateTemp would not leave the mode to the umask.
	f, err := os.OpenFile(fmt.Sprintf("%s.llc-go-%x", dir, rand.Uint64()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err = writeAndClose(f, data); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

// replaceFile writes beside the regular file that path leads to, then takes its place.
func replaceFile(path string, mode fs.FileMode, data []byte) error {
	var f *os.File
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		f, err = os.CreateTemp(filepath.Dir(target), ".llc-go-*")
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		// The file may be written, but its folder may not, or it is in none.
		return os.WriteFile(path, data, mode)
	} else if err != nil {
		return err
	}
	_ = f.Chmod(mode) // some file systems have no modes
	if err = writeAndClose(f, data); err == nil {
		// ext4 would start writing to the disk if the rename replaced a file, which takes as long as a small compilation.
		_ = os.Remove(target)
		err = os.Rename(f.Name(), target)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

func writeAndClose(f *os.File, data []byte) error {
	_, err := f.Write(data)
	return cmp.Or(err, f.Close())
}

// dumpWriter returns a function that writes dumps into dir, or to standard error if dir is "".
func dumpWriter(dir string) func(name string, data []byte) error {
	return func(name string, data []byte) error {
		if dir == "" {
			_, err := os.Stderr.Write(data)
			return err
		}
		if !filepath.IsLocal(name) {
			return fmt.Errorf("the dump %q would lie outside %s", name, dir)
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), data, 0o666)
	}
}
