package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/llc-go/llc-go/internal/testtool"
)

func TestProve(t *testing.T) {
	testtool.Need(t, "z3", "z3")
	testscript.Run(t, testscript.Params{Dir: "testdata/z3"})
}
