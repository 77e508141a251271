package llc_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"regexp"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/randomir"
	"github.com/llc-go/llc-go/isel"
)

func withRules(triple, features string, texts ...string) llc.Options {
	o := llc.Options{Triple: triple, Features: features, Explain: "rejected", Verify: true}
	for i, text := range texts {
		o.Patterns = append(o.Patterns, llc.RuleFile{Name: string(rune('a'+i)) + ".rules", Text: []byte("format 1\n" + text)})
	}
	return o
}

const mySub = `inst MY_SUB d:gr32 <- x:gr32 y:gr32  means d = (sub x y)  form "my.sub {d}, {x}, {y}" [0000000 y:5 x:5 000 d:5 0001011] `

var difference = function("i32 @f(i32 %x, i32 %y)", "%z = sub i32 %x, %y; ret i32 %z")

func TestUserRules(t *testing.T) {
	attributed := bytes.Replace(difference, []byte("{"), []byte(`"target-features"="+x-sub" {`), 1)
	for _, c := range []struct {
		src  []byte
		o    llc.Options
		want string
	}{
		{difference, withRules("riscv32", "", mySub), `my\.sub\ta0, a0, a1 +# rule MY_SUB \(a\.rules:2\)`},
		{difference, withRules("riscv32", "+m,+x-sub", "feature x_sub", mySub+"needs x_sub"), `rule MY_SUB \(b\.rules:2\)`},
		{attributed, withRules("riscv32", "", "feature x_sub", mySub+"needs x_sub"), `rule MY_SUB`},
		{attributed, withRules("riscv32", "-x-sub", "feature x_sub", mySub+"needs x_sub"), `\tsub\t.*\n.*not MY_SUB: needs \+x-sub`},
		{difference, withRules("x86_64", "+avx", `inst MY_SUB d:gr32 <- x:gr32=d y:gr32 means d = (sub x y) form "mysub" 0x90`), `mysub +# rule MY_SUB`},
		{difference, withRules("riscv32", "", `inst MY_A d:gr32 <- x:gr32 y:gr32 form "my.a" 0x00`, "meaning MY_A d = x - y\nselect my_a (sub x y) => (MY_A x y)"),
			`my\.a +# rule my_a`},
		{difference, withRules("armv7", "", "combine my_a (sub x y) if once(x) && signs(y) > 8 => x"), `not my_a: the number of sign bits of the value = 1 is not above 8`},
		{difference, withRules("x86_64", "", "combine my_a (sub.nsw x y) => x"), `not my_a: the sub lacks the promise nsw`},
	} {
		if got := compile(t, c.src, c.o); !regexp.MustCompile(c.want).Match(got) {
			t.Errorf("want %s in\n%s", c.want, got)
		}
	}
}

func TestFaultsOfUserRules(t *testing.T) {
	product := function("i32 @f(i32 %x)", "%z = mul i32 %x, 1001; ret i32 %z")
	for _, c := range []struct {
		src         []byte
		rules, want string
	}{
		{nil, "combine my_a (sub x y) => z", `^a\.rules:2:27: error: z is not defined$`},
		{nil, "mode my_mode i32", `^a\.rules:2:1: error: only a target can declare a mode`},
		{nil, `inst MY_A d:gr32@fa0 form "" 0x00`, `^a\.rules:2:18: error: fa0 is not one of the registers of gr32`},
		{nil, mySub + "\n" + strings.Replace(mySub, "MY_SUB", "MY_TOO", 1), `^a\.rules:3:\d+: error: MY_TOO is unreachable: MY_SUB`},

		{difference, "combine my_a (sub x y) => (xor x y)\ncombine my_b (xor x y) => (sub x y)",
			`^<input>:2:3: error: these rules never settle.*\nmy_. \(a\.rules:.\)\nmy_. \(a\.rules:.\)$`},
		{difference, "combine my_a (sub x y) => (sub (sub x y) y)", `never settle.*\nmy_a \(a\.rules:2\)$`},
		{function("i32 @f(i32 %x)", "%z = shl i32 %x, 3; ret i32 %z"), "combine my_a (shl x 3) => (mul x 8)", `never settle(.*\n)+\w+ \(dag/combine/`},
		{difference, "expand my_a (sub x y) => (sub y x)", `never settle.*\nmy_a \(a\.rules:2\)$`},
		{product, "select my_a (mul x.i32 #k) => (SUB32 (mul x #(k + 2)) x)", `never settle.*\nmy_a \(a\.rules:2\)$`},
		{product, "select my_a (mul x.i32 #k) => (SUB32 (mul x #(k ^ 2)) x)", `never settle.*\nmy_a \(a\.rules:2\)$`},

		{difference, "feature x_max\nexpand my_a (sub x y) => (holds (subflags8 x y) eq)", `^<input>:2:3: error: cannot select t\d+: i32 = holds<eq> \(flags subflags8\)`},
		{difference, "feature x_max\nexpand my_a (sub x y) => (holds (subflags8 x y) eq)\nselect my_b (holds (subflags8 x.i32 y) eq) needs x_max => (SUB32 x y)",
			`cannot select .*\nmy_b: needs \+x-max \(a\.rules:4\)`},
	} {
		_, err := llc.Compile(t.Context(), c.src, withRules("riscv32", "+m", c.rules))
		if _, hasPlace := errors.AsType[*llc.Error](err); !hasPlace || !regexp.MustCompile(c.want).MatchString(err.Error()) {
			t.Errorf("%s\n got %v\nwant %s", c.rules, err, c.want)
		}
	}
}

// A table that is built at run time must be the one that is built in, or -patterns would change code that it has no rule for.
func TestEmptyRuleFileChangesNothing(t *testing.T) {
	src, _ := randomir.Module(104, "f", 4)
	forEachTarget(t, func(t *testing.T, tg target) {
		o := tg.options(modes[3], llc.Object)
		want := compile(t, src, o)
		if o.Patterns = []llc.RuleFile{{Name: "a.rules", Text: []byte("\ufeffformat 1\r\n")}}; !bytes.Equal(compile(t, src, o), want) {
			t.Error("the objects differ")
		}
	})
}

func TestUsersHaveNamesOfTheirOwn(t *testing.T) {
	for target, table := range isel.Tables() {
		names := table.Features
		for _, rule := range table.AllRules {
			names = append(names, rule.Name)
		}
		for _, in := range table.Insts {
			names = append(names, in.Name)
		}
		for _, kind := range table.Kinds {
			names = append(names, kind.Name)
		}
		for _, name := range names {
			if strings.HasPrefix(strings.ToLower(name), "my_") {
				t.Errorf("%s has %s, and the manual keeps that prefix for users", target, name)
			}
		}
	}
}

// TestFormat1 keeps the rule files that users have written working.
func TestFormat1(t *testing.T) {
	rules := []llc.RuleFile{{Name: "format1.rules", Text: read(t, "testdata/format1.rules")}}
	for _, c := range []struct {
		features, body, text string
		word                 uint32
	}{
		{"", "%z = call i32 @llvm.umin(i32 %x, i32 %y)", "my.umin\ta0, a0, a1", 0x00b5050b},
		{"", "%z = call i32 @llvm.umax(i32 %x, i32 %y)", "my.umax\ta0, a0, a1", 0x00b5150b},
		{",+my-later", "%z = call i32 @llvm.umax(i32 %x, i32 %y)", "my.later\ta0, a0, a1", 0x80b5150b},
		{"", "%s = shl i32 %y, 1; %z = add i32 %s, %y", "my.triple\ta0, a1", 0x0005a50b},
		{"", "%s = shl i32 %y, 4; %z = add i32 %y, %s", "my.scale\ta0, a1, 9", 0x0095b50b},
		{"", "%z = call i32 @llvm.bswap(i32 %x)", "my.swap\ta0", 0x0000450b},
		{"", "%m = and i32 %x, %y; %z = sub nsw i32 %x, %m", "xori\ta1, a1, -1", 0xfff5c593},
		{"", "%z = call i32 @llvm.riscv.my.least(i32 %y, i32 %x)", "my.umin\ta0, a1, a0", 0x00a5850b},
	} {
		src := function("i32 @f(i32 %x, i32 %y)", c.body+"; ret i32 %z")
		if strings.Contains(c.body, "my.least") {
			src = append(src, "\ndeclare i32 @llvm.riscv.my.least(i32, i32)"...)
		}
		o := llc.Options{Triple: "riscv32", Features: "+m,+my-unit" + c.features, Patterns: rules, Verify: true, Explain: "chosen"}
		if got := compile(t, src, o); !bytes.Contains(got, []byte(c.text)) || !bytes.Contains(got, []byte("(format1.rules:")) {
			t.Errorf("want %s, by a rule of the file, in\n%s", c.text, got)
		}
		if o.FileType = llc.Object; !bytes.Contains(compile(t, src, o), binary.LittleEndian.AppendUint32(nil, c.word)) {
			t.Errorf("%s: the object lacks %#08x", c.text, c.word)
		}
	}
}
