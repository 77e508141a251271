package llc_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestAPI makes each change to the exported names a deliberate one. UPDATE_API=1 rewrites the records.
func TestAPI(t *testing.T) {
	t.Parallel()
	var stages []string
	for _, path := range strings.Fields(string(run(t, "go", "list", "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./..."))) {
		if path != module && !strings.Contains(path, "/internal/") {
			stages = append(append(stages, "package "+strings.TrimPrefix(path, module+"/")), exported(t, path)...)
		}
	}
	for record, api := range map[string][]string{"testdata/api.txt": exported(t, "."), "testdata/api-stages.txt": stages} {
		if os.Getenv("UPDATE_API") != "" {
			if err := os.WriteFile(record, []byte(strings.Join(api, "\n")+"\n"), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if recorded := strings.Split(strings.TrimSpace(string(read(t, record))), "\n"); !slices.Equal(api, recorded) {
			t.Errorf("the exported API is not that in %s; if the change is meant, run with UPDATE_API=1.\nnew: %q\ngone: %q",
				record, without(api, recorded), without(recorded, api))
		}
	}
}

var declarations = regexp.MustCompile(`(?ms)^(?:type \w+ (?:struct|interface) \{|(?:const|var) \()$.*?^[})]$|^(?:func|type|var|const) [^\n]*`)

// exported returns the lines of a package's declarations, without comments.
func exported(t *testing.T, path string) (lines []string) {
	for _, declaration := range declarations.FindAllString(string(run(t, "go", "doc", "-all", path)), -1) {
		for line := range strings.Lines(declaration) {
			if code, _, _ := strings.Cut(line, "//"); strings.TrimSpace(code) != "" {
				lines = append(lines, strings.Join(strings.Fields(code), " "))
			}
		}
	}
	return lines
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
