package arm_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
)

const thumbTriple = "thumbv7-linux-gnueabihf"

// execute checks that a module's text has each of the wanted strings, and that its main returns 0 however it is assembled.
// It returns the paths of the objects.
func execute(t *testing.T, src string, o llc.Options, wanted ...string) (direct string, assembled []string) {
	t.Helper()
	o.PIC, o.Verify, o.Level = true, true, llc.O2
	direct, assembled = objects(t, src, o)
	text, err := os.ReadFile(filepath.Join(filepath.Dir(direct), "in.s"))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range wanted {
		if !bytes.Contains(text, []byte(want)) {
			t.Errorf("the assembly has no %q", want)
		}
	}
	for _, object := range append([]string{direct}, assembled...) {
		linkAndRun(t, object)
	}
	return direct, assembled
}

// linkAndRun checks that an object's main returns 0.
func linkAndRun(t *testing.T, object string) {
	t.Helper()
	run(t, "arm-linux-gnueabihf-gcc", "gcc-arm-linux-gnueabihf", object, "-o", object+".exe")
	run(t, "qemu-arm", "qemu-user", "-L", "/usr/arm-linux-gnueabihf", object+".exe")
}

// machine returns a program that goes through all the cases of a switch in a loop.
// Each adds its number to a sum, and stores that so many times.
func machine(states, stores int) string {
	var src strings.Builder
	src.WriteString(`@sum = internal global i32 0
define internal void @machine(ptr %p, i32 %first) {
entry: br label %top
next: br label %top
top: %before = phi i32 [%first, %entry], [%state, %next]
  %state = add i32 %before, 1
  switch i32 %state, label %end [
`)
	for i := range states {
		fmt.Fprintf(&src, "i32 %d, label %%s%[1]d\n", i)
	}
	src.WriteString("]\nend: ret void\n")
	for i := range states {
		fmt.Fprintf(&src, "s%d: %%old%[1]d = load volatile i32, ptr %%p\n%%new%[1]d = add i32 %%old%[1]d, %[1]d\n", i)
		src.WriteString(strings.Repeat(fmt.Sprintf("store volatile i32 %%new%d, ptr %%p\n", i), stores))
		fmt.Fprintf(&src, "%%far%d = getelementptr i8, ptr %%p, i32 %d\nload volatile i8, ptr %%far%[1]d\nbr label %%next\n", i, i%4)
	}
	fmt.Fprintf(&src, `}
define i32 @main() {
  call void @machine(ptr @sum, i32 -1)
  %%sum = load i32, ptr @sum
  %%wrong = icmp ne i32 %%sum, %d
  %%status = zext i1 %%wrong to i32
  ret i32 %%status
}`, states*(states-1)/2)
	return src.String()
}

func TestThumbTables(t *testing.T) {
	for name, c := range map[string]struct {
		states, stores int
		want           string
	}{
		"bytes": {7, 1, "tbb\t"}, "halfwords": {200, 1, "tbh\t"}, "beyond halfwords": {9, 20000, "tb"}, "several tables": {20000, 1, "tbh\t"},
	} {
		t.Run(name, func(t *testing.T) { execute(t, machine(c.states, c.stores), llc.Options{Triple: thumbTriple}, c.want) })
	}
}

// TestFarBranch has a loop of more than the megabyte that a conditional branch reaches.
func TestFarBranch(t *testing.T) {
	src := `define i32 @main(i32 %count, ptr %arguments) {
entry: %room = alloca [8192 x i8]
  %p = getelementptr i8, ptr %room, i32 4000
  br label %top
top: %i = phi i32 [3, %entry], [%left, %top]
` + strings.Repeat("store volatile i32 %i, ptr %p\n", 270000) + `%left = add i32 %i, -1
  %more = icmp sgt i32 %left, 0
  br i1 %more, label %top, label %end
end: %last = load volatile i32, ptr %p
  %status = sub i32 %last, 1
  ret i32 %status
}`
	execute(t, src, llc.Options{Triple: thumbTriple}, "it\t")
}

// TestPoolsAndITBlocks has so many predicated loads of literals that a pool would often fall inside an IT block.
func TestPoolsAndITBlocks(t *testing.T) {
	var src strings.Builder
	src.WriteString("define i32 @main(i32 %count) {\n%p = alloca double\nbr label %b0\n")
	const blocks = 400
	for i := range blocks {
		fmt.Fprintf(&src, "b%d: %%c%[1]d = icmp slt i32 %%count, %d\nbr i1 %%c%[1]d, label %%then%[1]d, label %%b%[3]d\n", i, i%5+2, i+1)
		fmt.Fprintf(&src, "then%d: store volatile double %[1]d.1, ptr %%p\nstore volatile double %[1]d.3, ptr %%p\nbr label %%b%d\n", i, i+1)
	}
	fmt.Fprintf(&src, "b%d: %%last = load volatile double, ptr %%p\n%%wrong = fcmp une double %%last, %d.3\n", blocks, blocks-1)
	src.WriteString("%status = zext i1 %wrong to i32\nret i32 %status\n}")
	direct, assembled := execute(t, src.String(), llc.Options{Triple: thumbTriple}, "itttt\t", "vldrlt\t")
	text, marks := code(t, direct)
	for _, path := range assembled {
		if theirText, theirMarks := code(t, path); !bytes.Equal(text, theirText) || !slices.Equal(marks, theirMarks) {
			t.Errorf("the code or the mapping symbols of %s differ from the object's", filepath.Base(path))
		}
	}
}

// TestInterworking changes the instruction set by calls, tail calls and pointers, in both directions.
func TestInterworking(t *testing.T) {
	const src = `
@table = global [2 x ptr] [ptr @arm_leaf, ptr @thumb_leaf]
define internal i32 @thumb_leaf(i32 %x) #1 { %r = add i32 %x, 1  ret i32 %r }
define internal i32 @arm_leaf(i32 %x) #0 { %r = add i32 %x, 16  ret i32 %r }
define i32 @thumb_tail(i32 %x) #1 { %r = tail call i32 @arm_leaf(i32 %x)  ret i32 %r }
define i32 @arm_tail(i32 %x) #0 { %r = tail call i32 @thumb_leaf(i32 %x)  ret i32 %r }
define i32 @thumb_apply(ptr %f, i32 %x) #1 { %r = tail call i32 %f(i32 %x)  ret i32 %r }
define i32 @arm_caller(i32 %x) #0 {
  %a = call i32 @thumb_tail(i32 %x)
  %b = call i32 @thumb_apply(ptr @thumb_leaf, i32 %a)
  %f = load volatile ptr, ptr getelementptr (ptr, ptr @table, i32 1)
  %c = call i32 %f(i32 %b)
  ret i32 %c
}
define i32 @main() #1 {
  %a = call i32 @arm_caller(i32 -52)
  %b = call i32 @arm_tail(i32 %a)
  %c = call i32 @thumb_apply(ptr @arm_leaf, i32 %b)
  %d = call i32 @thumb_apply(ptr @thumb_leaf, i32 %c)
  %f = load volatile ptr, ptr @table
  %e = call i32 %f(i32 %d)
  ret i32 %e
}
attributes #0 = { "target-features"="-thumb-mode" }
attributes #1 = { "target-features"="+thumb-mode" }`
	for _, name := range []string{triple, thumbTriple} {
		direct, _ := execute(t, src, llc.Options{Triple: name}, "\t.arm\n", "\t.thumb_func\n")
		if _, marks := code(t, direct); !strings.HasSuffix(marks[0], "$t") || !strings.HasSuffix(marks[1], "$a") {
			t.Errorf("the mapping symbols are %v", marks)
		}
	}
}

// TestDistancesToThumb adds each distance that the compiler works out itself to its base, and compares that with a relocated address.
func TestDistancesToThumb(t *testing.T) {
	src := `
@datum = internal constant i32 0, section ".text"
@other_name = internal alias void (), ptr @thumb
define internal void @thumb() "target-features"="+thumb-mode" { ret void }
define internal void @arm() "target-features"="-thumb-mode" { ret void }
`
	names, main, n := []string{"datum", "other_name", "thumb", "arm"}, "define i32 @main() {\n", 0
	for _, to := range names {
		for _, from := range names {
			n++
			src += fmt.Sprintf("@d%d = internal global i32 sub (i32 ptrtoint (ptr @%s to i32), i32 ptrtoint (ptr @%s to i32))\n", n, to, from)
			main += fmt.Sprintf(`%%d%d = load volatile i32, ptr @d%[1]d
%%p%[1]d = getelementptr i8, ptr @%[3]s, i32 %%d%[1]d
%%same%[1]d = icmp eq ptr %%p%[1]d, @%[2]s
br i1 %%same%[1]d, label %%next%[1]d, label %%wrong%[1]d
wrong%[1]d: ret i32 %[1]d
next%[1]d:
`, n, to, from)
		}
	}
	object, err := llc.Compile(t.Context(), []byte(src+main+"ret i32 0 }"), llc.Options{Triple: thumbTriple, PIC: true, FileType: llc.Object})
	path := filepath.Join(t.TempDir(), "distances.o")
	if err == nil {
		err = os.WriteFile(path, object, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	linkAndRun(t, path)
}

// TestMissingWeakCallee ends a function with a call that the linker deletes. A jump there would run on into the next function.
func TestMissingWeakCallee(t *testing.T) {
	const src = `
declare extern_weak hidden void @hook()
define internal void @notify() { tail call void @hook()  ret void }
define void @next() { call void @llvm.trap()  unreachable }
define i32 @main() { call void @notify()  ret i32 0 }`
	for _, name := range []string{triple, thumbTriple} {
		execute(t, src, llc.Options{Triple: name})
	}
}
