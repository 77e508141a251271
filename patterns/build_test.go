package patterns

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

//go:embed testdata/toy.rules
var toy string

func mustBuild(t *testing.T, texts ...string) *table.Table {
	t.Helper()
	var files []File
	for i, text := range texts {
		files = append(files, File{Name: fmt.Sprint("f", i), Text: text})
	}
	built, err := Build(files...)
	if err != nil {
		t.Fatal(err)
	}
	return built
}

func instNamed(t *table.Table, name string) *table.Inst {
	return &t.Insts[slices.IndexFunc(t.Insts, func(in table.Inst) bool { return in.Name == name })]
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestDeclarations(t *testing.T) {
	built := mustBuild(t, toy)
	same(t, "names", [][]string{built.Features, built.Directives, built.Modifiers}, "[[mul fast] [reloc] [low]]")
	var kinds []string
	for _, k := range built.Kinds[labelKind+1:] {
		kinds = append(kinds, fmt.Sprintf("%s%v %d %d", k.Name, k.Ops, k.Parts, k.Index))
	}
	same(t, "kinds", strings.Join(kinds, ", "), "gpr[] [] 0, fpr[] [] 1, u8[const] [] 0, word[const] [] 1, "+
		"address[] [] 0, shifted[shl srl] [] 1, m32[load] [8] 0, source[] [6 9 10 4] 0")
}

func TestRecords(t *testing.T) {
	built := mustBuild(t, toy)
	for name, want := range map[string]mir.Props{
		"MOVI": mir.Remat | mir.Cheap, "ADD": mir.Predicable, "ADDS": mir.WritesFlags, "DIV": mir.MayTrap,
		"LD": mir.MayLoad | mir.MayTrap, "ST": mir.MayStore | mir.MayTrap, "B": mir.ReadsFlags | mir.Terminator, "TRAP": mir.SideEffects,
	} {
		same(t, name, instNamed(built, name).Props, want)
	}
	for name, want := range map[string][]mir.Role{
		"ADD": {mir.Def, mir.UseTied, mir.Use}, "MUL": {mir.DefEarly, mir.Use, mir.Use}, "SHL": {mir.Def, mir.UseHinted, mir.Use},
		"DIV": {mir.DefFixed, mir.UseFixed, mir.UseFixed, mir.Use},
	} {
		var roles []mir.Role
		for _, o := range table.In(built.Operands, instNamed(built, name).Operands) {
			roles = append(roles, o.Role)
		}
		same(t, name, roles, want)
	}
	add, adds, mul := instNamed(built, "ADD"), instNamed(built, "ADDS"), instNamed(built, "MUL")
	var places []int8
	for _, o := range table.In(built.Operands, adds.Operands) {
		places = append(places, o.Place)
	}
	same(t, "places", places, "[0 -1 1 2]")
	same(t, "flag form", built.Inst(adds.FlagForm).Name, "ADDS")
	same(t, "memory operand", []uint8{add.MemOperand, add.MemSize}, "[2 4]")
	same(t, "MUL", []any{mul.Latency, mul.Needs}, "[3 {1 0}]")

	env := table.Env{Terms: built.Terms}
	for n, want := range map[int64]bool{31: true, 32: false} {
		env.Values[2] = n
		same(t, "where", env.Holds(instNamed(built, "SHL").Where), want)
	}
}

// render prints and encodes the first form that holds when the operands are those numbers.
func render(t *table.Table, name string, operands ...int64) string {
	env := table.Env{Terms: t.Terms}
	copy(env.Values[:], operands)
	forms := table.In(t.Forms, instNamed(t, name).Forms)
	form := forms[slices.IndexFunc(forms, func(f table.Form) bool { return env.Holds(f.Guard) })]
	var text string
	for _, p := range table.In(t.Pieces, form.Pieces) {
		if text += t.Text(p.Text); p.Term != 0 {
			text += fmt.Sprint(env.Eval(p.Term))
		}
		if p.Modifier != 0 {
			text += "@" + t.Modifiers[p.Modifier-1]
		}
	}
	for _, w := range table.In(t.Words, form.Words) {
		fields := table.In(t.Fields, w.Fields)
		if w.Size == 0 {
			text += " " + t.Directives[t.Terms[fields[0].Term].Code]
			continue
		}
		for _, f := range fields {
			w.Bits |= uint64(env.Eval(f.Term)) >> f.Low & dag.LowMask(int(f.Width)) << f.At
		}
		text += fmt.Sprintf(" %0*x", 2*w.Size, w.Bits)
	}
	return text
}

func TestForms(t *testing.T) {
	built := mustBuild(t, toy)
	same(t, "first form", render(built, "MOVI", 3, -2), "movi 3, -2@low 13 fe")
	same(t, "second form", render(built, "MOVI", 3, 500), "movi 3, 500@low 23 reloc")
	same(t, "loop", render(built, "SUB", 1, 1, 9), "sub 1, $9 41 09")
	same(t, "braces", render(built, "ADDS", 1, 0, 2, 3), "adds {1} 5123")
	same(t, "bit range", render(built, "SHL", 0, 0, 13), "shl 14 75")
}

func TestExpressions(t *testing.T) {
	for text, want := range map[string]int64{
		"1 + 2 * 3": 7, "1 << 2 + 1": 5, "6 & 3 == 2": 1, "1 | 2 ^ 3": 0, "8 - 2 - 1": 5, "-v + ~0": -6, "!v || v > 4 && 0": 0,
		"0xffffffffffffffff": -1, "010": 10, "min(v, (2))": 2, "swap(slt) == sgt": 1, "f_one": 6,
		"v && 2 && v - 5": 0, "v && 2 && v": 1, "0 || v - 5 || v": 1, "(v || 0) + (3 && v)": 2, "v - 5 && v || 0 && v || !0": 1,
		"(v && 0 || v) && (0 || v - 5)": 0, "~(31 << 2) & v": 1, "udiv_shift(5, 32, 32)": 2,
	} {
		built := mustBuild(t, "format 1\nimm k if "+text)
		env := table.Env{Terms: built.Terms, Values: [table.MaxSlots]int64{5}}
		same(t, text, env.Eval(built.Kinds[labelKind+1].Guard), want)
	}
}

func TestDefinitions(t *testing.T) {
	built := mustBuild(t, "format 1\ndefine less(a, b) = a - b\ndefine twice(b) = less(b, -b)\nimm k if less(20, twice(v + 1)) * 2")
	env := table.Env{Terms: built.Terms, Values: [table.MaxSlots]int64{5}}
	same(t, "value", env.Eval(built.Kinds[labelKind+1].Guard), int64(16))
}

func TestSecondEncoding(t *testing.T) {
	built := mustBuild(t, "format 1\nfeature short\ninst A form \"a\" 0x0102\nencode A needs short form \"a\" 0x03")
	for features, want := range []uint64{0x0102, 0x03} {
		form := built.FormsOf(instNamed(built, "A"), table.Features(features))[0]
		same(t, "bits", table.In(built.Words, form.Words)[0].Bits, want)
	}
}

func TestLoopsNest(t *testing.T) {
	built := mustBuild(t, `format 1
		for a b in p 'q r' | s ''
		  for c in 1 | 2
		    feature $a$c
		  end
		  modifier ${a}_x $b // no loop defines $this
		end`)
	same(t, "names", [][]string{built.Features, built.Modifiers}, "[[p1 p2 s1 s2] [p_x q r s_x]]")
}

func TestSavedFormsAreAlike(t *testing.T) {
	want := mustBuild(t, toy).Marshal()
	for name, text := range map[string]string{
		"byte-order mark":   "\ufeff" + toy,
		"CRLF":              strings.ReplaceAll(toy, "\n", "\r\n"),
		"tabs":              strings.NewReplacer("  ", "\t", "inst ", "inst\t", "for ", "for\t").Replace(toy),
		"comments":          strings.ReplaceAll(toy, "\n", " // \"é\xff\n"),
		"no last line feed": strings.TrimSpace(toy),
	} {
		if !bytes.Equal(mustBuild(t, text).Marshal(), want) {
			t.Errorf("%s: the table differs", name)
		}
	}
}

func TestLaterFilesSeeEarlierOnes(t *testing.T) {
	built := mustBuild(t, toy, "format 1\n\nselect negate (fneg x) => (FNEG x)")
	same(t, "position", built.Text(built.Rules[len(built.Rules)-1].Position), "f1:3")
}

func TestNatives(t *testing.T) {
	built := mustBuild(t, toy)
	for op, want := range map[dag.Op][2]bool{
		dag.Add: {true, true}, dag.UDiv: {true, true}, dag.Load: {true, true}, dag.Mul: {false, true}, dag.Shl: {}, dag.And: {},
	} {
		same(t, op.String(), [2]bool{built.Natives(0).Has(op, dag.I32, dag.I32), built.Natives(1).Has(op, dag.I32, dag.I32)}, want)
	}
	same(t, "another type", built.Natives(1).Has(dag.Add, dag.I64, dag.I64), false)
	same(t, "manual", built.Natives(1).Has(dag.FNeg, dag.F32, dag.F32), false)
}
