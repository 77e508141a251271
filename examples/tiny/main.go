// Command tiny compiles a tiny language to a Linux program. It builds IR with
// github.com/llir/llvm, makes an object with llc.Compile, and links it with cc.
//
//	go run . primes.tiny primes && ./primes
//
// The language has Go's syntax, so that go/parser can read it. A file is a list of
// functions of 64-bit integers, with :=, =, if, for, return, calls and print.
// A variable lasts to the end of its block, and a condition holds if it is not 0.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	llc "github.com/llc-go/llc-go"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: tiny SOURCE PROGRAM")
	}
	if err := build(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func build(ctx context.Context, source, program string) error {
	text, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	module, err := translate(source, string(text))
	if err != nil {
		return err
	}
	object, err := llc.Compile(ctx, []byte(module.String()), llc.Options{FileType: llc.Object, PIC: true})
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "tiny")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "program.o")
	if err := os.WriteFile(path, object, 0o666); err != nil {
		return err
	}
	if out, err := exec.CommandContext(ctx, "cc", path, "-o", program).CombinedOutput(); err != nil {
		return fmt.Errorf("cc: %w\n%s", err, out)
	}
	return nil
}
