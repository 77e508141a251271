package mopt

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/mir/mirtest"
)

var update = flag.Bool("update", false, "rewrite the expected listings in testdata")

// stages are the folders of testdata. The estimate gives the later stages their frequencies.
var stages = map[string]func(o *Optimizer, f *mir.Func, optimize bool){
	"estimate": func(o *Optimizer, f *mir.Func, _ bool) { o.estimate(f) },
	"ssa":      (*Optimizer).SSA,
	"moves":    func(o *Optimizer, f *mir.Func, _ bool) { o.estimate(f); o.CleanMoves(f) },
	"late":     func(o *Optimizer, f *mir.Func, optimize bool) { o.estimate(f); o.Late(f, optimize) },
	"stalls":   func(o *Optimizer, f *mir.Func, _ bool) { o.estimate(f); o.FillStalls(f) },
}

// settings may follow the name of a case, as may "O0".
var settings = map[string]func(f *mir.Func){
	"optsize":       func(f *mir.Func) { f.OptSize = true },
	"dynamic":       func(f *mir.Func) { f.Frame.Dynamic = true },
	"returns-twice": func(f *mir.Func) { f.Frame.ReturnsTwice = true },
	"unpredicated":  func(f *mir.Func) { f.Target.MaxPredicated = 0 },
	"aligned":       func(f *mir.Func) { f.Target.LoopAlign = 4 },
	"ret-if":        allowPredicatedReturns,
	"predicable":    allowPredication,
	"outgoing":      func(f *mir.Func) { f.Frame.Slots[0].Kind = mir.SlotOutgoing },
}

func allowPredicatedReturns(f *mir.Func) {
	for i := range f.Insts {
		if f.Insts[i].Op == mirtest.Ret {
			f.Insts[i].Props |= mir.Predicable
		}
	}
}

// allowPredication lets the target predicate returns, calls and flag writers too, as ARM does.
func allowPredication(f *mir.Func) {
	allowPredicatedReturns(f)
	for i := range f.Insts {
		if in := &f.Insts[i]; !in.Is(mir.Terminator) {
			in.Props |= mir.Predicable
		}
	}
}

// TestListings runs the archives in testdata, where each case is followed by the listing that it should become.
func TestListings(t *testing.T) {
	paths, err := filepath.Glob("testdata/*/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no archives: %v", err)
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil || len(archive.Files)%2 != 0 {
			t.Fatalf("%s does not hold pairs of listings: %v", path, err)
		}
		for i := 0; i < len(archive.Files); i += 2 {
			input, want := archive.Files[i], &archive.Files[i+1]
			t.Run(input.Name, func(t *testing.T) {
				got := runListing(t, filepath.Base(filepath.Dir(path)), input)
				if *update {
					want.Data = []byte(got)
				} else if got != string(want.Data) {
					t.Errorf("%s: got\n%swant\n%s", path, got, want.Data)
				}
			})
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func runListing(t *testing.T, stage string, input txtar.File) string {
	f, optimize := readListing(t, string(input.Data)), true
	for _, name := range strings.Fields(input.Name)[1:] {
		if name == "O0" {
			optimize = false
		} else {
			settings[name](f)
		}
	}
	checkPass(t, f, stage == "estimate" || stage == "ssa", func() { stages[stage](new(Optimizer), f, optimize) })
	listing := f.String()
	for _, b := range f.Order {
		if align := f.Blocks[b].Align; align > 0 {
			listing += fmt.Sprintf("; b%d is aligned to %d\n", b, 1<<align)
		}
	}
	return listing
}
