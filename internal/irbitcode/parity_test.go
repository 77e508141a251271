package irbitcode_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/ir/irtest"
	"github.com/llc-go/llc-go/internal/irbitcode"
	"github.com/llc-go/llc-go/internal/irverify"
	"github.com/llc-go/llc-go/internal/testtool"
)

var update = flag.Bool("update", false, "write testdata/*.bc again")

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func glob(t testing.TB, pattern string) []string {
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	return paths
}

// llvm pipes input through llvm-as or llvm-dis of a release.
func llvm(t testing.TB, tool string, release int, input []byte) ([]byte, error) {
	var said bytes.Buffer
	command := exec.Command(testtool.Need(t, fmt.Sprintf("llvm-%s-%d", tool, release), fmt.Sprint("llvm-", release)))
	command.Stdin, command.Stderr = bytes.NewReader(input), &said
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, &said)
	}
	return out, nil
}

func assemble(t testing.TB, release int, text []byte) []byte {
	t.Helper()
	bitcode, err := llvm(t, "as", release, text)
	if err != nil {
		t.Fatal(err)
	}
	return bitcode
}

func read(bitcode []byte) (*irbitcode.Source, error) {
	return irbitcode.Read(bitcode, func(triple string) (ir.Layout, error) {
		if strings.HasPrefix(triple, "arm") {
			return irtest.ARM, nil
		}
		return irtest.X86, nil
	}, nil)
}

// load is irtest.Load for bitcode.
func load(bitcode []byte, visit func(*ir.Func)) (*ir.Module, error) {
	source, err := read(bitcode)
	if err != nil {
		return nil, err
	}
	parser, verifier := source.NewParser(), irverify.Verifier{}
	for i := range source.Bodies {
		f, err := parser.Parse(i)
		if err == nil {
			err = verifier.Check(f)
		}
		if err != nil {
			return nil, err
		}
		visit(f)
	}
	return source.Module, nil
}

// show writes every field of v, so that one which only the text reader learns to fill is noticed.
// It leaves out places, and what depends on the order in which things were read.
func show(out *strings.Builder, types *ir.Types, v reflect.Value) {
	switch t := v.Type(); {
	case t == reflect.TypeFor[ir.Type]():
		out.WriteString(types.String(ir.Type(v.Uint())))
	case t == reflect.TypeFor[ir.Pos]():
		fmt.Fprint(out, v.Uint() != 0)
	case t == reflect.TypeFor[*ir.Types]():
	case v.Kind() == reflect.Pointer && !v.IsNil():
		show(out, types, v.Elem())
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if !value.IsZero() && field.Name != "Written" && (field.Name != "Pos" || field.Type != reflect.TypeFor[ir.Pos]()) {
				out.WriteString(" " + field.Name + "=")
				show(out, types, value)
			}
		}
	case v.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		for _, element := range v.Seq2() {
			out.WriteString("\n\t")
			show(out, types, element)
		}
	default:
		fmt.Fprint(out, v)
	}
}

func showInst(out *strings.Builder, f *ir.Func, in *ir.Inst) {
	bare := *in
	switch bare.Args = (ir.Span{}); in.Op {
	case ir.ConstWide:
		bare.Imm = 0
		fmt.Fprint(out, f.Words[in.Imm:][:(f.Types.Bits(in.Type)+63)/64])
	case ir.ShuffleVector:
		bare.Imm = 0
		fmt.Fprint(out, f.Masks[in.Imm:][:in.Type.Lanes()])
	}
	show(out, f.Types, reflect.ValueOf(bare))
	for i, v := range f.Args(in) {
		if out.WriteString(" ("); v.IsConst() {
			showInst(out, f, f.Def(v))
		} else {
			fmt.Fprint(out, "v", v)
		}
		if out.WriteString(")"); in.Op == ir.Phi {
			fmt.Fprint(out, " from ", f.Incoming(in, i))
		}
	}
}

func listing(load func([]byte, func(*ir.Func)) (*ir.Module, error), src []byte) ([]string, error) {
	var out strings.Builder
	m, err := load(src, func(f *ir.Func) {
		fmt.Fprint(&out, "\nbody of ", f.Global().Name)
		for i := range f.Insts {
			out.WriteString("\n")
			showInst(&out, f, &f.Insts[i])
		}
		for _, b := range f.Blocks {
			fmt.Fprint(&out, "\n", b.Insts, b.Succs)
		}
		rest := *f
		rest.Module, rest.Insts, rest.Consts, rest.Blocks, rest.Operands, rest.Words, rest.Masks = nil, nil, nil, nil, nil, nil, nil
		show(&out, f.Types, reflect.ValueOf(rest))
	})
	if err != nil {
		return nil, err
	}
	show(&out, m.Types, reflect.ValueOf(m))
	// A slice that is kept for reuse is empty where a fresh one is nil.
	return slices.DeleteFunc(strings.Fields(out.String()), func(word string) bool { return slices.Contains(keptSlices, word) }), nil
}

var keptSlices = []string{"Succs=", "Calls=", "ArgAttrs=", "Asms=", "Elements=", "Globals="}

// sameAsText checks that bitcode is read as its text is. That text is LLVM's own, since llvm-as folds and upgrades.
func sameAsText(t *testing.T, release int, bitcode []byte) {
	t.Helper()
	text, err := llvm(t, "dis", release, bitcode)
	if err != nil {
		t.Fatal(err)
	}
	want, textErr := listing(irtest.Load, text)
	got, err := listing(load, bitcode)
	if err != nil || textErr != nil {
		t.Fatalf("the bitcode gives the error %v, and the text %v", err, textErr)
	}
	if !slices.Equal(got, want) {
		same := 0
		for same < min(len(got), len(want)) && got[same] == want[same] {
			same++
		}
		near := func(words []string) string { return strings.Join(words[max(same-20, 0):min(same+10, len(words))], " ") }
		t.Errorf("the bitcode gives\n\t%s\nand the text\n\t%s", near(got), near(want))
	}
}

// samples are the project's own modules, and the releases that assemble them. The first's bitcode is kept in testdata.
var samples = map[string][]int{"typed": {14}, "opaque": {22, 19, 16}, "recent": {22, 19}}

func TestReleases(t *testing.T) {
	for name, releases := range samples {
		for i, release := range releases {
			t.Run(fmt.Sprint(name, "/", release), func(t *testing.T) {
				t.Parallel()
				bitcode := assemble(t, release, readFile(t, "testdata/"+name+".ll"))
				if sameAsText(t, release, bitcode); *update && i == 0 {
					if err := os.WriteFile("testdata/"+name+".bc", bitcode, 0o666); err != nil {
						t.Fatal(err)
					}
				}
			})
		}
	}
}

// TestEveryInput keeps the readers in step: what a test of the text reader or of selection uses, this one must read too.
func TestEveryInput(t *testing.T) {
	cases := slices.Concat(irtest.Cases(t, "../irtext/testdata/valid/*.txtar"), irtest.Cases(t, "../irverify/testdata/valid.txtar"))
	for _, path := range slices.Concat(glob(t, "../irtext/testdata/*.ll"), glob(t, "../../testdata/*/*.ll"), glob(t, "../../examples/*.ll")) {
		cases = append(cases, irtest.Case{Name: path, Text: readFile(t, path)})
	}
	for _, path := range glob(t, "../../testdata/*/*.txtar") {
		for _, member := range txtar.Parse(readFile(t, path)).Files {
			if member.Name == "input.ll" {
				cases = append(cases, irtest.Case{Name: path, Text: member.Data})
			}
		}
	}
	for _, c := range cases {
		t.Run(strings.TrimLeft(c.Name, "./"), func(t *testing.T) {
			t.Parallel()
			release := 22
			bitcode, err := llvm(t, "as", release, c.Text)
			if err != nil { // it may have old constant expressions
				release = 14
				var oldErr error
				if bitcode, oldErr = llvm(t, "as", release, c.Text); oldErr != nil {
					t.Skipf("no one release takes all of this: %v", err)
				}
			}
			sameAsText(t, release, bitcode)
		})
	}
}

// TestRefusals checks that what is refused in text is in bitcode too, where a keyword may be only a number.
func TestRefusals(t *testing.T) {
	for _, c := range irtest.Cases(t, "../irtext/testdata/refused/*.txtar") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			bitcode := assemble(t, 22, c.Text)
			text, err := llvm(t, "dis", 22, bitcode)
			if err != nil {
				t.Fatal(err)
			}
			_, want := irtest.Load(text, func(*ir.Func) {})
			_, got := load(bitcode, func(*ir.Func) {})
			isRefusal := func(err error) bool { return strings.HasSuffix(fmt.Sprint(err), " is not supported") }
			if fmt.Sprint(got) != fmt.Sprint(want) && (!isRefusal(got) || !isRefusal(want)) {
				t.Errorf("the bitcode gives the error %v, and the text %v", got, want)
			}
		})
	}
}

func TestAssociatedFunction(t *testing.T) {
	_, err := load(assemble(t, 22, []byte("@v = global i8 0  define void @f() !associated !{ptr @v} { ret void }")), func(*ir.Func) {})
	if want := "in bitcode, !associated on the definition of a function is not supported"; fmt.Sprint(err) != want {
		t.Errorf("got the error %v", err)
	}
}

func TestNamesOfBlocks(t *testing.T) {
	source, err := read(readFile(t, "testdata/recent.bc"))
	if err != nil {
		t.Fatal(err)
	}
	source.NameBlocks = true
	f, err := source.NewParser().Parse(0)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprintf("%q", [][]byte{f.Blocks[0].Name, f.Blocks[1].Name, f.Blocks[2].Name}); got != `["" "yes" "no"]` {
		t.Errorf("got the names %s", got)
	}
}
