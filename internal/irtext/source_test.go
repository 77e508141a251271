package irtext_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/ir/irtest"
)

var update = flag.Bool("update", false, "rewrite the expected listings in testdata")

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func modules(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/*.ll")
	if len(paths) == 0 {
		t.Fatal("no modules in testdata", err)
	}
	return paths
}

func expectListing(t *testing.T, name string, src []byte, want string) {
	t.Helper()
	got, err := listing(src)
	if err != nil {
		t.Errorf("%s: %v", name, err)
		return
	}
	gotLines, wantLines := strings.Split(got+"(end)", "\n"), strings.Split(want+"(end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("%s: line %d of the listing:\n got %s\nwant %s", name, i+1, gotLines[i], wantLines[i])
			return
		}
	}
}

func listingPath(module string) string { return strings.TrimSuffix(module, ".ll") + ".listing" }

func TestListings(t *testing.T) {
	for _, path := range modules(t) {
		src := readFile(t, path)
		if *update {
			got, err := listing(src)
			if err == nil {
				err = os.WriteFile(listingPath(path), []byte(got), 0o666)
			}
			if err != nil {
				t.Fatal(path, err)
			}
		}
		expectListing(t, path, src, string(readFile(t, listingPath(path))))
	}
}

var tokenPattern = regexp.MustCompile(`;.*|[@%!$c]?"[^"]*":?|[-+@%!#$\w.]+:?|\S`)

// tokens splits a module, without the help of the reader, and drops its comments.
func tokens(text string) []string {
	return slices.DeleteFunc(tokenPattern.FindAllString(text, -1), func(token string) bool { return token[0] == ';' })
}

func TestLayoutMakesNoDifference(t *testing.T) {
	plainName := regexp.MustCompile(`^([@%$])([a-z][\w.]*)$`)
	for _, path := range modules(t) {
		text, want := string(readFile(t, path)), string(readFile(t, listingPath(path)))
		var quoted, tight, front, back strings.Builder
		for _, token := range tokens(text) {
			quoted.WriteString(plainName.ReplaceAllString(token, `$1"$2"`) + " ")
			tight.WriteString(token + when(!strings.Contains(",=()[]{}<>*", token), " "))
		}
		// All but the globals may move without changing the listing.
		for line := range strings.Lines(text) {
			if strings.ContainsAny(line[:1], "%$!") || strings.HasPrefix(line, "attributes ") || strings.HasPrefix(line, "target ") {
				front.WriteString(line)
			} else {
				back.WriteString(line)
			}
		}
		reversed := slices.Collect(strings.Lines(front.String()))
		slices.Reverse(reversed)
		for name, changed := range map[string]string{
			"CRLF":              strings.ReplaceAll(text, "\n", "\r\n"),
			"CR":                strings.ReplaceAll(text, "\n", "\r"),
			"byte order mark":   "\uFEFF" + text,
			"one line":          strings.Join(tokens(text), "\t"),
			"line comments":     strings.Join(tokens(text), "; \" } /* \xE9\n"),
			"block comments":    strings.Join(tokens(text), "/* \" { ; \n*/"),
			"few spaces":        tight.String(),
			"quoted names":      quoted.String(),
			"the rest first":    strings.Join(reversed, "") + back.String(),
			"the globals first": back.String() + strings.Join(reversed, ""),
		} {
			expectListing(t, path+", "+name, []byte(changed), want)
		}
	}
}

// Run with -race, this also shows that Parsers do not write to the Source.
func TestParsersAreIndependent(t *testing.T) {
	src := append([]byte("define void @broken() { store { [1 x i8] } { [1 x i8] [i8 %x] }, ptr %y }\n"), readFile(t, "testdata/tour.ll")...)
	source, err := irtest.Read(src)
	if err != nil {
		t.Fatal(err)
	}
	want := string(readFile(t, "testdata/tour.listing"))
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			parser := source.NewParser()
			for i := len(source.Bodies) - 1; i > 0; i-- {
				if _, err := parser.Parse(0); err == nil {
					t.Error("the broken body was accepted")
				}
				f, err := parser.Parse(i)
				if err != nil {
					t.Error(err)
					return
				}
				var got strings.Builder
				if listBody(&got, f); !strings.Contains(want, got.String()) {
					t.Errorf("this is not in the listing:\n%s", &got)
				}
			}
		})
	}
	workers.Wait()
}

func TestInstructionsKeepTheirPlaces(t *testing.T) {
	src := readFile(t, "testdata/tour.ll")
	_, err := irtest.Load(src, func(f *ir.Func) {
		for _, in := range f.Insts[len(f.Global().Sig.Params):] {
			if !bytes.HasSuffix(src[:in.Pos], []byte("\n  ")) || src[in.Pos] == ' ' {
				t.Errorf("%s is placed at %.30q, which does not start an instruction", in.Op, src[in.Pos:])
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}
