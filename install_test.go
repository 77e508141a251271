package llc_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/randomir"
)

// goIn runs the go command without cgo, in a folder and with more environment variables.
func goIn(t *testing.T, dir string, env []string, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), "CGO_ENABLED=0"), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v go %v: %v\n%s", env, args, err, out)
	}
	return out
}

func TestExampleCompiler(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds another module")
	}
	goIn(t, "examples/tiny", nil, "test", ".")
}

func Test32BitHost(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("it builds and runs the command for linux/386")
	}
	command := filepath.Join(t.TempDir(), "llc-go")
	goIn(t, ".", []string{"GOARCH=386"}, "build", "-o", command, "./cmd/llc-go")
	src, _ := randomir.Module(32, "f", 30)
	input := save(t, "in.ll", src)
	for _, tg := range targets {
		for flag, fileType := range map[string]llc.FileType{"-filetype=asm": llc.Assembly, "-filetype=obj": llc.Object} {
			got := run(t, append([]string{command, input, "-o=-", "-relocation-model=pic", "-mtriple=" + tg.triple, flag}, tg.llvmFlags()...)...)
			if !bytes.Equal(got, compile(t, src, tg.options(modes[3], fileType))) {
				t.Errorf("%s %s: the output differs", tg.name, flag)
			}
		}
	}
}

// TestInstall installs the last commit as a release, and runs a new module that imports it. Nothing is fetched:
// the other modules come from this machine's cache.
func TestInstall(t *testing.T) {
	if _, err := os.Stat(".git"); err != nil || testing.Short() {
		t.Skip("it builds the last commit of a checkout")
	}
	const version = "v0.0.1"
	repository, proxy, cache := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "modules")
	run(t, "git", "clone", "-q", "--bare", ".", repository)
	run(t, "git", "-C", repository, "tag", "-f", version)
	release := filepath.Join(proxy, module, "@v", version)
	saveAs(t, release+".mod", string(read(t, "go.mod")))
	saveAs(t, release+".info", `{"Version":"`+version+`"}`)
	saveAs(t, filepath.Join(filepath.Dir(release), "list"), version+"\n")
	run(t, "git", "archive", "--prefix="+module+"@"+version+"/", "-o", release+".zip", "HEAD", ".", ":!examples/tiny")
	others := "file://" + strings.TrimSpace(string(run(t, "go", "env", "GOMODCACHE"))) + "/cache/download"
	for name, source := range map[string][]string{
		"zip": {"GOPROXY=file://" + proxy + "," + others},
		"git": {
			"GOPROXY=" + others, "GONOPROXY=" + module, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Cleanup(func() { _ = os.RemoveAll(cache) }) // both use one path, so the second compiles nothing anew
			dir := t.TempDir()
			env := append(source, "GOMODCACHE="+cache, "GOFLAGS=-modcacherw -mod=mod", "GOSUMDB=off", "GOBIN="+dir)
			saveAs(t, filepath.Join(dir, "go.mod"), "module user\ngo 1.26.0\nrequire "+module+" "+version+"\n")
			saveAs(t, filepath.Join(dir, "main.go"), libraryUser)
			if out := goIn(t, dir, env, "run", "."); !bytes.Contains(out, []byte("retq")) && !bytes.Contains(out, []byte("\tret\n")) {
				t.Errorf("the new module printed %s", out)
			}
			goIn(t, dir, env, "install", module+"/cmd/llc-go")
			if out := run(t, filepath.Join(dir, "llc-go"), "-version"); string(out) != "llc-go version "+version+"\n" {
				t.Errorf("-version printed %q", out)
			}
		})
	}
}

const libraryUser = `package main

import ("context"; "fmt"; llc "github.com/llc-go/llc-go")

func main() {
	out, err := llc.Compile(context.Background(), []byte("define void @f() { ret void }"), llc.Options{Arch: "x86-64"})
	fmt.Println(string(out), err)
}
`

func saveAs(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}
