package llc_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/internal/testtool"
)

// TestRecipes runs the commands under each heading of docs/recipes.md, in a folder with the files that they name.
func TestRecipes(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the recipes make programs for the host")
	}
	const (
		mainC  = "#include <stdio.h>\nint sum(int, int);\nint main(void) { printf(\"%d\\n\", sum(40, 2)); }\n"
		mainIR = `@format = constant [4 x i8] c"%d\0A\00"
			declare i32 @printf(ptr, ...)
			declare i32 @sum(i32, i32)
			define i32 @main() { %n = call i32 @sum(i32 40, i32 2) call i32 (ptr, ...) @printf(ptr @format, i32 %n) ret i32 0 }`
	)
	recipes := map[string]struct {
		tools []string // each with its Debian package
		files map[string]string
		check string // a command that succeeds if the recipe has
	}{
		"clang": {[]string{"clang-22 clang-22", "cc gcc"}, map[string]string{"app.c": mainC + "int sum(int x, int y) { return x + y; }\n"}, "test $(./app) = 42"},
		"rustc": {[]string{"rustc rustc", "cc gcc"}, map[string]string{
			"main.c": mainC, "sum.rs": "#![no_std]\n#[no_mangle]\npub extern \"C\" fn sum(x: i32, y: i32) -> i32 { x.wrapping_add(y) }\n",
		}, "test $(./app) = 42"},
		"A Makefile": {[]string{"make make", "cc gcc"}, map[string]string{
			"main.ll": mainIR, "sum.ll": "define i32 @sum(i32 %x, i32 %y) { %n = add i32 %x, %y ret i32 %n }",
		}, "make && test $(./app) = 42"},
		"A Cortex-M image": {
			[]string{"ld.lld-22 lld-22", "qemu-system-arm qemu-system-arm"}, nil, "timeout 60 qemu-system-arm -M mps2-an385 -nographic -semihosting -kernel ticks",
		},
	}
	bin := t.TempDir()
	run(t, "go", "build", "-o", bin, "./cmd/llc-go")
	for _, section := range strings.Split(string(read(t, "docs/recipes.md")), "\n## ")[1:] {
		heading, text, _ := strings.Cut(section, "\n")
		t.Run(heading, func(t *testing.T) {
			recipe, known := recipes[heading]
			if !known {
				t.Fatal("this recipe has no files and no check")
			}
			dir := t.TempDir()
			must := func(err error) {
				if err != nil {
					t.Fatal(err)
				}
			}
			must(os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("examples")))
			for name, content := range recipe.files {
				must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
			}
			if makefile := regexp.MustCompile("(?s)```make\n(.*?)```").FindStringSubmatch(text); makefile != nil {
				must(os.WriteFile(filepath.Join(dir, "Makefile"), []byte(makefile[1]), 0o666))
			}
			script := regexp.MustCompile(`(?m)^    .*`).FindAllString(text, -1)
			for _, tool := range recipe.tools {
				program, debianPackage, _ := strings.Cut(tool, " ")
				path := testtool.Need(t, program, debianPackage)
				if name, hasVersion := strings.CutSuffix(program, "-22"); hasVersion {
					must(os.Symlink(path, filepath.Join(dir, name)))
				}
			}
			cmd := exec.CommandContext(t.Context(), "sh", "-exc", strings.Join(append(script, recipe.check), "\n"))
			cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+dir+":"+bin+":"+os.Getenv("PATH"))
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
