// Package testtool finds the outside programs that tests compare against.
package testtool

import (
	"os"
	"os/exec"
	"testing"
)

// Need returns the path of a program. If it is missing, Need skips the test and
// names the Debian package to install; with CI=true it fails the test instead,
// so that CI cannot pass by skipping.
func Need(t testing.TB, program, debianPackage string) (path string) {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		stop := t.Skipf
		if os.Getenv("CI") == "true" {
			stop = t.Fatalf
		}
		stop("%s is missing: install the Debian package %s", program, debianPackage)
	}
	return path
}
