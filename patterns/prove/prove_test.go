package prove

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/internal/testtool"
	"github.com/llc-go/llc-go/patterns"
)

func open(t *testing.T, o Options) *Prover {
	o.Z3 = testtool.Need(t, "z3", "z3")
	p, err := Open(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	})
	return p
}

func start(t *testing.T) *Prover { return open(t, Options{}) }

// machine is a small target for the rules below.
const machine = `format 1
feature fast
class gpr i32
class vr v128
imm amount if below(v, 32)
imm any
mode address i32
inst MOV d:gpr <- k:any  means d = k  is manual  form "x" 0x00
inst AND d:gpr <- x:gpr y:gpr  means d = (and x y)  is manual  form "x" 0x00
inst XOR d:gpr <- x:gpr y:gpr  means d = (xor x y)  is manual  form "x" 0x00
inst NEG d:gpr <- x:gpr  means d = (sub 0 x)  is manual  form "x" 0x00
inst SHL d:gpr <- x:gpr n:gpr  means d = (shl x (and n 31))  is manual  form "x" 0x00
inst ROR d:gpr <- x:gpr n:amount  means d = (or (srl x n) (shl (shl x 1) #(31 - n)))  is manual  form "x" 0x00
inst LOW d:gpr <- x:gpr n:any  where below(n, 9)  means d = (and x #(mask(n) & 0xff))  is manual  form "x" 0x00
inst CLZ d:gpr <- x:gpr  means d = (ctlz_nz x)  is manual  form "x" 0x00
inst DIV d:gpr <- x:gpr y:gpr  means d = (select (setcc y 0 eq) 0 (udiv x y))  is manual  form "x" 0x00
inst LDR d:gpr <- a:address  means d = (load a)  is manual  form "x" 0x00
inst CMP f:flags <- x:gpr y:gpr  means f = (subflags x y)  is manual  form "x" 0x00
inst TST f:flags <- x:gpr  means f = (nzflags x)  is manual  form "x" 0x00
inst VMUL d:vr <- x:vr y:vr  means d = (mul.vi32 (and x 0xffff) (and y 0xffff))  is manual  form "x" 0x00
inst VSHR d:vr <- x:vr n:amount  means d = (srl.vi32 x n)  is manual  form "x" 0x00
inst VMIN d:vr <- x:vr y:vr  means d = (blend.vf32 (fcompare.i32x4 x y f_olt) x y)  is manual  form "x" 0x00
inst VLOOK d:vr <- x:vr y:vr  form "x" 0x00
meaning VLOOK d[i:8] = ulane(x, 8, ulane(y, 8, i))
inst SUMS d:gpr <- x:gpr  form "x" 0x00
meaning SUMS d[i:16] = sum(j, 2, slane(x, 8, 2 * i + j))
inst VLEAST d:vr <- x:vr y:vr  form "x" 0x00
function rank(x) = when(x < 0, x ^ mask(31), x)
function least(x, y) = when(fsetcc.f32(y, y, f_uno) || fsetcc.f32(x, x, f_ord) && rank(x) < rank(y), x, y)
meaning VLEAST d[i:32] = least(slane(x, 32, i), slane(y, 32, i))
inst ROUGH d:gpr <- x:gpr  form "x" 0x00
meaning ROUGH d = estimate(x, 1)
inst COUNT d:gpr <- x:gpr  form "x" 0x00
meaning COUNT d = sum(j, x, 1)
inst LONG d:gpr <- x:gpr  form "x" 0x00
meaning LONG d = x + sum(j, 1 << 40, sum(k, 1 << 40, 0))
inst BLANK d:gpr <- x:gpr  form "x" 0x00
inst BCC <- f:flags c:cond l:label  means (brcond (holds f c))  is manual  form "x" 0x00
`

func proveText(t *testing.T, p *Prover, rule string) Verdict {
	t.Helper()
	rules, err := patterns.Build(patterns.File{Name: "machine.rules", Text: machine}, patterns.File{Name: "test.rules", Text: "format 1\n" + rule})
	if err != nil {
		t.Fatal(err)
	}
	verdict, err := p.Rule(rules, len(rules.Rules)-1)
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

// TestWrongRulesFail proves a rule, and then makes one mistake in it.
func TestWrongRulesFail(t *testing.T) {
	p := start(t)
	for _, test := range []struct{ name, rule, right, wrong, fault string }{
		{"a mask off by one", "select r (shl x (and n #m)) if m & 31 == 31 => (SHL x n)", "m & 31 == 31", "m & 15 == 15", "values differ"},
		{"a signed compare", "select r (brcond (setcc x y ult)) => (BCC (CMP x y) ult)", "y) ult", "y) slt", "values differ"},
		{"an unspecified flag", "select r (brcond (setcc x 0 slt)) => (BCC (TST x) mi)", "mi", "slt", "values differ"},
		{"flags after overflow", "expand r (setcc (sub.nsw x y) 0 slt) => (holds (subflags x y) slt)", ".nsw", "", "values differ"},
		{"a lost freeze", "combine r (select c x.i32 0) if zeros(c) | 1 == -1 => (and (sub 0 c) (freeze x))", "(freeze x)", "x", "is poison"},
		{"a promise from nowhere", "combine r (shl.nuw x.i8 1) => (add.nuw x x)", "add.nuw", "add.nsw", "is poison"},
		{"a load made wider", "combine r (and (zload16.i32 a) 255) => (and (zload8 a) 255)", "(zload8 a)", "(load a)", "touches a byte"},
		{"a load moved", "combine r (srl (zload16.i32 a) 8) => (zload8 (add a 1))", "(add a 1)", "a", "values differ"},
		{"a volatile load narrowed", "combine r x=(load.i32 a) if zeros(x) | 255 == -1 => (zload8 a)", "combine", "expand", "skips a byte"},
		{"a store narrowed", "combine r (store (trunc.i16 x.i32) a) => (store16 x a)", "store16", "store8", "another width"},
		{"a store moved", "combine r (store8 x.i32 (or.disjoint a b)) => (store8 x (add a b))", ".disjoint", "", "touches a byte"},
		{"unspecified bits", "combine r (and (anyext.i32 x.i8) 255) => (zext x)", "(zext x)", "(anyext x)", "values differ"},
		{"known bits", "combine r (sext.i64 x.i32) if zeros(x) < 0 => (zext x)", "< 0", "!= 0", "values differ"},
		{"sign bits", "combine r (sra (shl x.i32 8) 8) if signs(x) > 8 => x", "> 8", ">= 8", "values differ"},
		{"one odd width", "combine r (setcc x.odd 1 slt) if width(x) > 1 && width(x) < 4 => (setcc x 0 sle)", "> 1", "> 0", "0x1.i1"},
		{"a signed zero", "combine r (fsub 0x80000000 x.f32) => (fneg x)", "0x80000000", "0", "values differ"},
		{"a NaN", "combine r (xor (fsetcc x y f_olt) 1) => (fsetcc x y f_uge)", "f_uge", "f_oge", "values differ"},
		{"a meaning that is poison", "select r (ctlz x) if known_ones(x) != 0 => (CLZ x)", "!= 0", ">= 0", "is poison"},
		{"a new division", "combine r (select c (udiv x.i8 y) x) => (udiv x (select (freeze c) y 1))", "y 1", "y 0", "is undefined"},
		{"a carry that is no bit", "combine r (add x.i32 y) if zeros(y) | 1 == -1 => (addc x 0 y)", "| 1", "| 3", "is undefined"},
		{"an operand's limit", "select r (rotr x #k) if k > 30 => (ROR x k)", "30", "31", "never applies"},
		{"a record's limit", "select r (and x #m) if is_mask(m) && m > 127 => (LOW x ones(m))", "127", "255", "never applies"},
		{"a feature", "combine r (sub x.i8 x) needs fast if has(fast) => 0", "needs fast", "needs !fast", "never applies"},
		{"registers hold no poison", "select r (select (setcc x 0 slt) y 0) => (AND (NEG (srl x 31)) y)", "31", "30", "values differ"},
		{"a meaning's cases", "select r (select (setcc y 0 eq) 0 (and y 0)) => (DIV (MOV 0) y)", "MOV 0", "MOV 1", "values differ"},
		{"a rare width", "combine r (and (shl x #k) 1) if k > 0 && width(x) != 45 => 0", "k > 0 && width(x) != 45", "k > 0 || width(x) == 45", ".i45"},
		{"a far shift", "combine r (shl (shl x #j) #k) if j + k < width(x) => (shl x #(j + k))", "j + k <", "j + k <=", "is poison"},
		{"a product's sign", "expand r (mulhs.i32 x y) => (trunc (srl (mul.i64 (sext x) (sext y)) 32))", "(sext y)", "(zext y)", "values differ"},
		{"a factor's low bits", "combine r (trunc.i16 (mul.i64 (and x #m) y)) if ctz(~m) >= 16 => (trunc (mul x y))", ">= 16", ">= 15", "values differ"},
		{"one power of two", "combine r (udiv x.i32 #k) if is_pow2(u(k)) => (srl x ctz(k))", "ctz(k))", "min(ctz(k), 30))", "0x80000000"},
		{"a fused sign", "combine r (fsub.contract (fmul.contract x.f32 y) z) => (fma x y (fneg z))", "(fma x y (fneg z))", "(fneg z)", "values differ"},
		{"a lane's known bits", "expand r (mul.i32x4 x y) if (zeros(x) & zeros(y)) >> 16 & 0xffff == 0xffff => (VMUL x y)", "zeros(x) & zeros(y)", "zeros(x)", "values differ"},
		{"the last lane", "expand r (bswap.i16x8 x) => (shuffle x x #[i ^ 1].i8x16)", "i ^ 1", "min(i ^ 1, 14)", "values differ"},
		{"an unspecified lane", "expand r (splat.i32x4 x.i32) => (shuffle v=(tovector.i32x4 x) v #[i & 3].i8x16)", "i & 3", "i & 7", "values differ"},
		{"a mask that is none", "expand r (smax.i32x4 x 0) => (blend (sra x 31) 0 x)", "31", "30", "is undefined"},
		{"a node's limits", "expand r (srl.i32x4 x #k) => (VSHR x #(k))", "#(k)", "#(k | k << 32)", "outside the limits of VSHR"},
		{"an intrinsic's NaN", `intrinsic "llvm.minnum".f32x4 x.f32x4 y => (VLEAST x y)`, "VLEAST", "VMIN", "values differ"},
		{"an intrinsic's zeros", `intrinsic "llvm.minnum".f32x4 x.f32x4 y => (blend (fcompare.i32x4 x x f_uno) y (VLEAST y x))`, "VLEAST", "VMIN", "0x80000000"},
		{"a place past a table", "expand r (srl.i16x8 x 8) => (VLOOK x #[i | 1 | (i & 1) * 16].i8x16)", "* 16", "* 8", "values differ"},
		{"a lane's sign", "select r (sra (shl x.i32 24) 24) if zeros(x) | 127 == -1 => (SUMS x)", "127", "255", "values differ"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if v := proveText(t, p, test.rule); v.Outcome != Proved {
				t.Errorf("the right rule: %v", v)
			}
			v := proveText(t, p, strings.Replace(test.rule, test.right, test.wrong, 1))
			if v.Outcome != Failed || !strings.Contains(v.reason, test.fault) {
				t.Errorf("the wrong rule should fail with %q: %v", test.fault, v)
			}
		})
	}
}

func TestCounterexample(t *testing.T) {
	got := proveText(t, start(t), "combine r (setcc (abs x.i8) 0 sge) => 1").String()
	want := "test.rules:2: r failed: the values differ: (setcc.i32 (abs.i8 0x80.i8) 0x0.i8 sge) gives 0x0, and the result 0x1"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWhatIsNotProvedSaysWhy(t *testing.T) {
	p := open(t, Options{Steps: 10_000})
	for rule, reason := range map[string]string{
		"combine r (xor x.wide.i8 x) => 0":                         "more than 64 bits",
		"combine r (frem x (fneg y)) => (frem x y)":                "frem has no SMT form",
		"combine r (mul x.i32 #k) => (mul x magic(k, 3))":          "magic has no SMT form",
		"select r (abs x) => (BLANK x)":                            "BLANK has no meaning",
		"select r (abs x) => (ROUGH x)":                            "ROUGH gives only an estimate",
		"select r (abs x) => (COUNT x)":                            "the count of a loop is no constant",
		"select r (abs x) => (LONG x)":                             "LONG takes more than",
		"combine r (urem (urem x.i64 y) z) => (urem (urem x z) y)": "the solver gave up at i64, after 0 of 1 typings",
	} {
		if v := proveText(t, p, rule); v.Outcome != Unproved || !strings.Contains(v.reason, reason) {
			t.Errorf("%s should be unproved with %q: %v", rule, reason, v)
		}
	}
}

func TestCache(t *testing.T) {
	const right, wrong = "combine r (sub (or x.i32 y) (and x y)) => (xor x y)", "combine r (sub (or x.i32 y) (and x y)) => (or x y)"
	folder := filepath.Join(t.TempDir(), "proofs")
	if v := proveText(t, open(t, Options{Cache: folder, Steps: 1}), right); v.Outcome != Unproved {
		t.Errorf("in one step: %v", v)
	}
	// That the solver gave up does not bind a run with more steps, and a counterexample is found again.
	for range 2 {
		p := open(t, Options{Cache: folder})
		if v, other := proveText(t, p, right), proveText(t, p, wrong); v.Outcome != Proved || !strings.Contains(other.reason, "gives 0x") {
			t.Errorf("%v\n%v", v, other)
		}
	}
	files, _ := filepath.Glob(filepath.Join(folder, "*"))
	text, err := os.ReadFile(files[0])
	if err == nil {
		err = os.WriteFile(files[0], append([]byte("\x00 a damaged line\n"), append(text, text[:20]...)...), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	if v := proveText(t, open(t, Options{Cache: folder, Steps: 1}), right); v.Outcome != Proved {
		t.Errorf("in one step, with the answers at hand: %v", v)
	}
}

func TestMissingSolver(t *testing.T) {
	if _, err := Open(Options{Z3: t.TempDir() + "/z3"}); err == nil {
		t.Error("it started")
	}
}
