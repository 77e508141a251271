package llc_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	llc "github.com/llc-go/llc-go"
)

// compilesOrIsRefused compiles any input to an object. choice picks the target and the mode.
func compilesOrIsRefused(t *testing.T, src []byte, choice uint8) {
	tg, m := targets[int(choice)%len(targets)], modes[int(choice)/len(targets)%len(modes)]
	_, err := llc.Compile(t.Context(), src, tg.options(m, llc.Object))
	if fault, ok := errors.AsType[*llc.InternalError](err); ok {
		t.Fatalf("%s %s: %v\n%s\n%s", tg.name, m.name, err, src, fault.Trace)
	}
}

func archive(t testing.TB, path string) []txtar.File { return txtar.Parse(read(t, path)).Files }

func FuzzAssembler(f *testing.F) {
	const linesInSeed = 3 // few, since one wrong line hides those after it
	for i, tg := range targets {
		for _, file := range archive(f, tg.assemblyCases()) {
			f.Add(string(file.Data), uint8(i))
			syntax := regexp.MustCompile(`^\.intel_syntax.*\n`).FindString(string(file.Data))
			for lines := range slices.Chunk(strings.SplitAfter(string(file.Data), "\n"), linesInSeed) {
				f.Add(syntax+strings.Join(lines, ""), uint8(i))
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		compilesOrIsRefused(t, fmt.Appendf(nil, `module asm "%s"`, strings.NewReplacer(`\`, `\5C`, `"`, `\22`).Replace(text)), choice)
	})
}

// FuzzCompile starts from single functions of the selection tests, since a change to a small input more often leaves it valid.
func FuzzCompile(f *testing.F) {
	paths, err := filepath.Glob("testdata/*/*.txtar")
	if err != nil || len(paths) == 0 {
		f.Fatalf("there are no seeds: %v", err)
	}
	choice := uint8(0)
	for _, path := range paths {
		for _, function := range regexp.MustCompile(`(?ms)^define .*?^}`).FindAll(archive(f, path)[0].Data, -1) {
			f.Add(function, choice)
			choice++
		}
	}
	f.Fuzz(compilesOrIsRefused)
}
