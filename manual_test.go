package llc_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/internal/testtool"
)

// TestManual runs each command in the manual's console blocks. The lines shown under it must be among
// those that it prints, in order. Spacing, the lines of built-in rules and what "..." stands for may differ.
func TestManual(t *testing.T) {
	t.Parallel()
	testtool.Need(t, "dot", "graphviz")
	testtool.Need(t, "llvm-objdump-22", "llvm-22")
	dir := t.TempDir()
	run(t, "go", "build", "-o", dir, "./cmd/...")
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("examples")); err != nil {
		t.Fatal(err)
	}
	for _, page := range []string{"docs/explaining.md", "docs/user-rules.md"} {
		text, err := os.ReadFile(page)
		blocks := regexp.MustCompile("(?s)```console(\n.*?)\n```").FindAllStringSubmatch(string(text), -1)
		if err != nil || blocks == nil {
			t.Fatalf("%s has no examples: %v", page, err)
		}
		for _, block := range blocks {
			for _, example := range strings.Split(block[1], "\n$ ")[1:] {
				runExample(t, dir, example)
			}
		}
	}
}

var builtInLine = regexp.MustCompile(`\b((?:isel|dag)/\S+\.rules):\d+`)

func runExample(t *testing.T, dir, example string) {
	command, shown, _ := strings.Cut(example, "\n")
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	if (err != nil) != strings.Contains(shown, "error:") {
		t.Errorf("%s: %v\n%s", command, err, out)
	}
	plainly := func(line string) string {
		return builtInLine.ReplaceAllString(strings.Join(strings.Fields(line), " "), "$1")
	}
	rest := strings.Split(string(out), "\n")
	for line := range strings.Lines(shown) {
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(plainly(line)), `\.\.\.`, ".*") + "$")
		i := slices.IndexFunc(rest, func(got string) bool { return pattern.MatchString(plainly(got)) })
		if i < 0 {
			t.Errorf("%s does not print %q in its place:\n%s", command, line, out)
			return
		}
		rest = rest[i+1:]
	}
}
