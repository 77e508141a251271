package rulegen

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/llc-go/llc-go/internal/rulefiles"
)

func TestGeneratedFilesAreFresh(t *testing.T) {
	const root = "../.."
	for dir := range rulefiles.Sources {
		t.Run(dir, func(t *testing.T) {
			t.Parallel()
			if _, err := os.Stat(filepath.Join(root, dir)); err != nil {
				t.Skip(err)
			}
			files, err := Generate(root, dir)
			if err != nil {
				t.Fatal(err)
			}
			for path, want := range files {
				if got, err := os.ReadFile(filepath.Join(root, path)); err != nil {
					t.Error(err)
				} else if !bytes.Equal(got, want) {
					t.Errorf("%s is stale: run go run ./internal/gentables %s", path, dir)
				}
			}
		})
	}
}
