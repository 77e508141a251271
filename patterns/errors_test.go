package patterns

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/llc-go/llc-go/internal/table"
)

// faults has a statement or several, of which the last line is wrong, and the start of the message. They follow toy.rules.
var faults = [][2]string{
	{"format 2", "this file has format 2"},
	{"combine a (abs x) => x ?", `cannot read "?"`},
	{"combine a (abs x) => x\ncombne b", "expected a new statement, but found combne"},
	{"combine a (abs x)\n=>", "expected a name, but the statement ends"},
	{"combine a (abs x", "expected ), but the statement ends"},
	{"imm a if 12q", "expected a number, but found 12q"},
	{"imm a if 0x10000000000000000", "expected a number"},
	{"imm a if " + strings.Repeat("(", 200), "this is nested more than 100 deep"},

	{"end", "end has no for"},
	{"for a in 1", "for has no end"},
	{"feature $a", "no loop defines $a"},

	{"feature mul", "mul is declared twice"},
	{"feature" + numbered(" f%d", 63), "there are more than 64"},
	{"class gpr i32", "gpr is declared twice"},
	{"class a i33", "i33 is not a type"},
	{"class a int", "a class has one type"},
	{"mode a i32 on frob", "frob is not an operation"},
	{"memory a i32 add address", "expected memory NAME TYPE LOAD MODE"},
	{"kind a = frob", "no kind of operand is called frob"},
	{"kind a = source", "source cannot be part of another kind"},
	{"kind a = gpr | u8", "u8 is unreachable"},
	{"kind a = shifted | fpr", "the parts of a have different types"},
	{"imm a if width(v) > 1", "width cannot be used here"},
	{"imm a if has(frob)", "no feature is called frob"},
	{"imm a if min(v)", "no function min takes 1 arguments"},

	{"define min(a) = a", "the name min is taken"},
	{"define f(a) = f(a)", "no function f takes 1 arguments"},
	{"define f(a) = b", "b is not defined"},
	{"define f(a) = a\nimm a if f(v, v)", "no function f takes 2 arguments"},
	{"define f(a) = a + a + a + a\ndefine g(a) = f(f(f(f(f(a)))))", "g has more than 1000 terms"},
	{`encode FROB needs mul form "" 0x00`, "no instruction is called FROB"},
	{"encode ADD needs mul", "ADD needs a last form that has no guard"},
	{"encode ADD needs mul form \"\" 0x00\nencode ADD", "ADD already has a second encoding"},

	{`inst ADD form "" 0x00`, "the name ADD is taken"},
	{"inst A", "A needs a last form that has no guard"},
	{"inst A d:u8", "an output is a register or the flags"},
	{"inst A d:gpr <- d:gpr", "the name d is taken"},
	{"inst A <- x:gpr y:gpr=x", "x is not an output register"},
	{"inst A <- k:u8 given k = 1", "only a register can be given"},
	{"inst A <- x:gpr means x = 1", "x is not an output"},
	{"inst A d:gpr means d = 1\nmeans d = 2", "this already has a meaning"},
	{"inst A d:gpr means d = d", "d has no value here"},
	{"inst A d:fpr <- x:gpr means d = (abs x)", "(abs ...) has the wrong type"},
	{"inst A <- x:gpr where x > 0", "x is not a constant"},
	{"inst A is fast", "fast is not a property"},
	{"inst A cost 256", "256 is more than 255"},
	{"inst A cost 1 frob", "expected a clause"},
	{`inst A form "" 0x00 flagform LD`, "LD is not an instruction that writes the flags"},
	{"inst A form 0x00", "expected the instruction's text"},
	{"inst A form \"\" 0x00\nform 0x01", "this form is unreachable"},
	{`inst A form "{"`, "a { in the text is not closed"},
	{`inst A form "{:frob}"`, "no modifier is called frob"},
	{`inst A form "{1 2}"`, "expected }"},
	{`inst A form "" [0101]`, "a word of 4 bits"},
	{`inst A form "" 012`, "expected bits"},
	{`inst A d:gpr form "" [d]`, "expected the width of a field"},
	{`inst A d:gpr form "" d<0:7>`, "7 is more than 0"},

	{"combine twice (abs x) => x", "the rule at toy.rules:"},
	{"combine a x => x", "a pattern is an operation or a constant"},
	{"combine a (frob x) => x", "frob is not an operation"},
	{"combine a (abs x y) => x", "abs takes 1 operands"},
	{"combine a (abs x)\n=> y", "y is not defined"},
	{"combine a (abs x.frob) => x", "x cannot have the suffix frob"},
	{"combine a (abs x:gpr) => x", "a pattern cannot name a kind of operand"},
	{"combine a (abs x.f32) => x", "x has the wrong type"},
	{"combine a (add x.i32\ny.i64) => x", "y has the wrong type"},
	{"combine a (stof x) => x", "the result has the wrong type"},
	{"combine a (abs x) => (zext (trunc x))", "nothing decides the type of (trunc ...)"},
	{"combine a (abs x) => (load x)", "(load ...) needs a load or a store in the pattern"},
	{"combine a (abs x) if u(x) > 0 => x", "x is not a constant"},
	{"combine a (abs x) if width(x + 1) => x", "width takes a name"},
	{"combine a (abs x) if native(x, frob) => x", "frob is not an operation"},
	{"combine a (abs x) if is_reg(x) => x", "is_reg cannot be used here"},
	{"combine a (abs x) => (add #(signs(y)) y=(ctlz x))", "y is not defined"},
	{"combine a (add y=(abs x) y) => x", "y is used before its definition"},
	{"combine a " + strings.Repeat("(abs ", 23) + "x" + strings.Repeat(")", 23) + " => x", "this has more than 23 parts"},
	{"combine a " + strings.Repeat("(add _ ", 9) + "x" + strings.Repeat(")", 9) + " => x", "this pattern commutes in more than 64 ways"},
	{"combine a (abs x) => (LD x)", "only a selection rule or an intrinsic can give LD, which uses memory"},
	{"select a (abs x) => x", "a selection rule gives an instruction"},
	{"select a (abs x) => (LD x x)", "LD takes 1 operands"},
	{"select a (abs x) => y=(LD x)", "(LD ...) cannot be given a name"},
	{"select a (abs x) => (LD (abs (LD x)))", "(LD ...) cannot be the operand of a node of the DAG"},
	{"select a (abs x) => (SHL x (LD x))", "the operand n of SHL cannot be a register"},
	{"select a (abs x) => (SHL x 256)", "256 does not fit u8"},
	{"select a (abs x) => (ADD x x:word)", "word is not part of source"},
	{"select a (debugtrap) => (TRAP.d)", "(TRAP ...) cannot have the suffix d"},
	{"inst A d:gpr is loads form \"\" 0x00\nselect a (abs x) => (A)", "A has no meaning for its result"},
	{"select a (abs x) needs !mul => (MUL x x)", "no processor has what this rule needs"},

	{"combine a (abs x) => x\ncombine b (abs y.i32) => 0", "b is ambiguous: a, at bad.rules:2,"},
	{"combine a (sub x (add y 1)) => x\ncombine b (sub x (add 1 y)) => y", "b is ambiguous"},
	{"combine a (abs x) => x\ncombine b (abs x) if once(x) => (ctlz x)", "b is unreachable: a, at bad.rules:2, always wins"},
	{"select a (sub x y) => (MUL x y)", "a is unreachable: SUB"},
	{`inst A d:gpr <- a:address means d = (load a) form "" 0x00`, "A is unreachable: LD"},
}

func numbered(format string, n int) (text string) {
	for i := range n {
		text += fmt.Sprintf(format, i)
	}
	return text
}

func expectFault(t *testing.T, text string, line int, message string) {
	t.Helper()
	_, err := Build(File{"toy.rules", toy}, File{"bad.rules", text})
	if got, ok := err.(*Error); !ok || got.File != "bad.rules" || got.Line != line || !strings.HasPrefix(got.Message, message) {
		t.Errorf("%.200q\n got %v\nwant %s at line %d", text, err, message, line)
	}
}

func TestFaults(t *testing.T) {
	for _, f := range faults {
		expectFault(t, "format 1\n"+f[0], 2+strings.Count(f[0], "\n"), f[1])
	}
	expectFault(t, "", 1, "a rule file starts with its version")
	expectFault(t, "feature a", 1, "a rule file starts with its version")
	expectFault(t, "format 1\nfor a\nend", 2, "expected for NAMES in")
	expectFault(t, "format 1\nfor a b in 1 2 | 3\nend", 2, "each row of this loop needs 2 values")
	expectFault(t, "format 1\nfor op in ctlz | frob\n\ncombine $op ($op x) => x\nend", 4, "frob is not an operation")
}

func TestFaultsHaveColumns(t *testing.T) {
	for text, want := range map[string]string{
		"combine a (frob x) => x":                                "2:11",
		"\t combine a (abs x) => x ?":                            "2:26",
		"combine a (abs x)\r\n   => y // why":                    "3:7",
		"combine twice (abs x) => x":                             "2:9",
		`inst A form "add {1}, {nobody}" 0x00`:                   "2:24",
		"feature a $b":                                           "2:11",
		"for op in bitreverse\n  combine $op ($op x) => y\nend":  "3:26",
		"for op in 'x y'\n  combine a (add ${op}) => z$$\nend":   "3:29",
		"for v in unknown\n  combine a (abs x) => (abs $v)\nend": "3:29",
	} {
		if _, err := Build(File{"toy.rules", toy}, File{"bad.rules", "\ufeffformat 1\n" + text}); err == nil || !strings.HasPrefix(err.Error(), "bad.rules:"+want+": ") {
			t.Errorf("%q: got %v, want the place %s", text, err, want)
		}
	}
	expectFault(t, "\xff\xfef\x00", 1, "this file is in UTF-16")
}

func TestEndlessLoopsAreRefused(t *testing.T) {
	nested := func(header string, n int) string {
		return "format 1\nfor a in x\n" + strings.Repeat(header+"\n", n) + "feature\n" + strings.Repeat("end\n", n+1)
	}
	for text, want := range map[string]string{
		nested("for b in 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7", 10): "the loops make more than",
		nested("for a in $a$a$a$a$a$a$a$a", 15):              "the file has more than",
		nested("for b in 0", 50_000):                         "loops are nested more than",
	} {
		if _, err := Build(File{"bad.rules", text}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

var placed = regexp.MustCompile(`^any\.rules:[1-9]\d*:[1-9]\d*: .`)

// checkAnyText fails unless Build soon gives a table that loads, or an error with its place.
func checkAnyText(t *testing.T, text string) {
	defer func() {
		if r := recover(); r != nil {
			t.Fatalf("%v, given:\n%s", r, text)
		}
	}()
	start := time.Now()
	built, err := Build(File{"any.rules", text})
	if took := time.Since(start); took > 10*time.Second {
		t.Fatalf("took %v, given:\n%s", took, text)
	}
	if err == nil {
		table.Load(string(built.Marshal())).Natives(0)
	} else if !placed.MatchString(err.Error()) {
		t.Fatalf("%v has no place, given:\n%s", err, text)
	}
}

func FuzzBuild(f *testing.F) {
	f.Add(toy)
	for _, fault := range faults {
		f.Add(toy + fault[0])
	}
	f.Fuzz(checkAnyText)
}

// Swapping whole words reaches the checker, which random bytes seldom do.
func TestMutatedFiles(t *testing.T) {
	r, word := rand.New(rand.NewPCG(4, 4)), regexp.MustCompile(`\w+|\s+|.`)
	original := word.FindAllString(toy, -1)
	supply := word.FindAllString(toy+fmt.Sprint(faults[10:60]), -1)
	for range 1500 {
		words := append([]string(nil), original...)
		for range 1 + r.IntN(2) {
			at := r.IntN(len(words))
			words[at] = []string{"", words[at], words[at] + " "}[r.IntN(3)] + []string{"", supply[r.IntN(len(supply))]}[min(r.IntN(4), 1)]
		}
		checkAnyText(t, strings.Join(words, ""))
	}
}
