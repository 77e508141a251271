package testtool

import (
	"fmt"
	"os"
	"testing"
)

type recorder struct {
	testing.TB
	said string
}

func (r *recorder) Skipf(format string, args ...any) {
	r.said = "skip: " + fmt.Sprintf(format, args...)
}

func (r *recorder) Fatalf(format string, args ...any) {
	r.said = "fail: " + fmt.Sprintf(format, args...)
}

func TestMissingProgram(t *testing.T) {
	for ci, outcome := range map[string]string{"": "skip", "true": "fail"} {
		t.Setenv("CI", ci)
		r := &recorder{TB: t}
		Need(r, "no-such-program", "some-package")
		if want := outcome + ": no-such-program is missing: install the Debian package some-package"; r.said != want {
			t.Errorf("CI=%s: got %q, want %q", ci, r.said, want)
		}
	}
}

func TestPresentProgram(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	r := &recorder{TB: t}
	if path := Need(r, self, "some-package"); path != self || r.said != "" {
		t.Errorf("got %q and %q, want %q and no message", path, r.said, self)
	}
}
