package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/llc-go/llc-go/isel"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"llc-patterns": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata"})
}

func TestEveryTableHasATarget(t *testing.T) {
	tables := isel.Tables()
	for _, tg := range targets {
		delete(tables, tg.table)
	}
	for name := range tables {
		t.Errorf("no -target names the table of isel/%s", name)
	}
}
