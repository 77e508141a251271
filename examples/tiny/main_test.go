package main

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

func TestPrimes(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the program is for Linux")
	}
	program := filepath.Join(t.TempDir(), "primes")
	if err := build(t.Context(), "primes.tiny", program); err != nil {
		t.Fatal(err)
	}
	const want = "2\n3\n5\n7\n11\n13\n17\n19\n1216451004088320000\n"
	if out, err := exec.Command(program).Output(); err != nil || string(out) != want {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"func main() {\n{ x := 1 }\nprint(x) }": "a.tiny:3:7: unknown variable x",
		"func main() { print(1, 2) }":           "a.tiny:1:15: no such function takes 2 arguments",
		"func f() {}":                           "a.tiny: there is no func main()",
	} {
		if _, err := translate("a.tiny", text); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
