package isel_test

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/dag/combine"
	"github.com/llc-go/llc-go/dag/legalize"
	"github.com/llc-go/llc-go/internal/build"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irtext"
	"github.com/llc-go/llc-go/internal/irverify"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
	"github.com/llc-go/llc-go/isel/arm"
	"github.com/llc-go/llc-go/isel/riscv"
	"github.com/llc-go/llc-go/isel/x86"
	"github.com/llc-go/llc-go/patterns"
)

// processors has, for each target's table, one processor for each way in which its hooks
// work. A feature in which they do not differ is turned on and off as a rule needs.
var processors = map[string]struct {
	family  func(isel.Config) (*isel.Family, error)
	configs []isel.Config
}{
	"arm":   {arm.New, []isel.Config{{Arch: "armv7"}, {Arch: "thumbv7"}, {Arch: "armv7", PIC: true}, {Arch: "thumbv7", PIC: true}}},
	"riscv": {riscv.New, []isel.Config{{Arch: "riscv64"}, {Arch: "riscv32"}}},
	"x86":   {x86.New, []isel.Config{{Arch: "x86_64"}}},
}

// bench is a selector that is ready for a processor's graphs.
type bench struct {
	isel.Selector
	target *isel.Target
	code   mir.Func
}

func benchesFor(t *testing.T, name string, rules *table.Table) (benches []*bench) {
	t.Helper()
	for _, config := range processors[name].configs {
		family, err := processors[name].family(config)
		if err != nil {
			t.Fatal(err)
		}
		if rules != nil {
			family.Use(isel.Extension{Base: isel.Tables()[name], Table: rules}, "")
		}
		source, err := irtext.Read([]byte("define void @f() {\n ret void\n}"), func(string) (ir.Layout, error) { return family.Layout, nil }, nil)
		if err != nil {
			t.Fatal(err)
		}
		f, err := source.NewParser().Parse(0)
		if err != nil {
			t.Fatal(err)
		}
		b := new(bench)
		if b.target, err = family.TargetFor(f.Global().Sig); err != nil {
			t.Fatal(err)
		}
		var verifier irverify.Verifier
		if err := verifier.Check(f); err != nil {
			t.Fatal(err)
		}
		b.Function(f, &b.code, b.target, build.Options{Flow: verifier.Flow(), Optimize: true})
		benches = append(benches, b)
	}
	if benches == nil {
		t.Fatalf("processors has no line for isel/%s", name)
	}
	return benches
}

// fires reports whether the rule of the instance's variant is the one that applies to its root.
func (b *bench) fires(in *instance, root dag.SDValue) (fired bool) {
	t, want := in.Table, in.variant.Rule
	switch rule := t.Named(want); rule.Stage {
	case table.Select:
		return b.selects(in)
	case table.Intrinsic:
		name, _, _ := strings.Cut(rule.Name, "#")
		first := slices.IndexFunc(t.Variants, func(v table.Variant) bool {
			return strings.HasPrefix(t.RuleName(v.Rule), name+"#") && in.Match(&v, root)
		})
		return t.Variants[first].Rule == want
	default:
		a := patterns.Applier{Graph: in.Graph, Setting: in.Setting, Fired: func(_ *table.Table, rule int32) { fired = rule == want }}
		a.Apply(t, rule.Stage, root, nil)
		return fired
	}
}

func (b *bench) selects(in *instance) (fired bool) {
	if in.variant.Paired {
		useAllOutputs(in)
	}
	b.code.Reset(&b.target.Machine)
	defer func() {
		_ = recover() // the root is selected first, and it does not matter whether its operands can be
		fired = slices.ContainsFunc(b.code.Insts, func(made mir.Inst) bool { return int32(made.Rule) == in.variant.Rule+1 })
	}()
	b.Cover()
	return false
}

// useAllOutputs adds to the graph every meaning of the instruction that a plain pattern gives.
func useAllOutputs(in *instance) {
	t, result := in.Table, &in.Terms[in.variant.Result]
	record, arg := t.Inst(table.OpcodeOf(result)), table.TermID(result.Args.Start)
	operands := table.In(t.Operands, record.Operands)
	var m patterns.Matcher
	m.Use(t, in.Graph, in.Setting)
	for i := int(record.NumOutputs); i < len(operands); i++ {
		if operands[i].Term == 0 && t.Kinds[operands[i].Kind].Sort != table.Label {
			m.Nodes[i] = in.Make(arg, nil)
			m.Values[i], arg = in.Graph.At(m.Nodes[i]).Imm, arg+1
		}
	}
	for _, o := range operands[:record.NumOutputs] {
		if o.Term != 0 {
			in.Graph.Roots = append(in.Graph.Roots, m.Make(o.Term, nil))
		}
	}
	in.Graph.Count()
}

// A rule gets so many climbs of so many changes. Most fire in the first few changes.
const climbs, changes = 1000, 150

// neverFiring returns the rules of a table, from the first on, for which no graph is found.
func neverFiring(t *table.Table, first int, benches []*bench) (dead []*table.NamedRule) {
	open, isOwn := table.Features(1)<<len(t.Features)-1, t == benches[0].target.Table
	for _, b := range benches {
		if isOwn {
			open &^= b.target.Features ^ benches[0].target.Features
		}
	}
	for i := first; i < len(t.Rules); i++ {
		// A seed of its own keeps a rule's search the same while others come and go.
		rule := t.Named(int32(i))
		in := &instance{Rand: rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(rule.Name))), 1)), open: open}
		found := false
		for climb := 0; climb < climbs && !found; climb++ {
			b, v := pick(in.Rand, benches...), &t.Variants[rule.Variants.Start+in.Int32N(rule.Variants.Len)]
			if in.base, in.word = b.target.Features, b.target.Build.Word; isOwn && !v.Needs.MetBy(in.base&^open|v.Needs.With&open) {
				continue
			}
			in.Use(t, b.Selection().Graph, b.Setting())
			found = in.climb(v, changes, func(root dag.SDValue) bool { return b.fires(in, root) })
		}
		if !found {
			dead = append(dead, rule)
		}
	}
	return dead
}

// firedInCorpus returns the names and positions of the rules that the selection tests apply.
func firedInCorpus(t *testing.T) map[string]bool {
	fired := map[string]bool{}
	paths, _ := filepath.Glob("../testdata/*/*.txtar")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		archive := txtar.Parse(text)
		for _, view := range archive.Files[1:] {
			flags := map[string]string{}
			for _, found := range regexp.MustCompile(` -([\w-]+)=(\S+)`).FindAllStringSubmatch(string(archive.Comment)+view.Name, -1) {
				if found[1] == "mattr" && flags["mattr"] != "" {
					found[2] = flags["mattr"] + "," + found[2]
				}
				flags[found[1]] = found[2]
			}
			o := llc.Options{
				Name: path, Triple: flags["mtriple"], Arch: flags["march"], CPU: flags["mcpu"], Features: flags["mattr"], FloatABI: flags["float-abi"],
				TargetABI: flags["target-abi"], PIC: flags["relocation-model"] == "pic", FileType: llc.Null,
				RuleApplied: func(name, position string) { fired[name+position] = true },
			}
			if _, err := llc.Compile(t.Context(), archive.Files[0].Data, o); err != nil {
				t.Error(err)
			}
		}
	}
	return fired
}

const advice = `No graph was found on which these rules win, and no selection test applies them. For each:
  - If its guard cannot hold, another rule always wins, or dag.Graph folds its pattern away, mend it or remove it.
    llc-go -explain=rejected shows what wins. An instruction that only other rules or Go code should give "is manual".
  - If it does fire, add a function that needs it to testdata/TARGET/*.txtar.`

func TestEveryRuleFires(t *testing.T) {
	dead := slices.Concat(neverFiring(combine.Rules(), 0, benchesFor(t, "riscv", nil)), neverFiring(legalize.Rules(), 0, benchesFor(t, "riscv", nil)))
	for name := range isel.Tables() {
		benches := benchesFor(t, name, nil)
		dead = append(dead, neverFiring(benches[0].target.Table, 0, benches)...)
	}
	fired, list := firedInCorpus(t), []string{}
	for _, rule := range dead {
		if !fired[rule.Name+rule.Position] {
			list = append(list, fmt.Sprintf("%s: %s", rule.Position, rule.Name))
		}
	}
	if t.Logf("%d rules needed the selection tests", len(dead)-len(list)); len(list) > 0 {
		slices.Sort(list)
		t.Errorf("%s\n%s", advice, strings.Join(list, "\n"))
	}
}

func TestDeadRulesAreFound(t *testing.T) {
	base := isel.Tables()["riscv"]
	x, err := isel.Extend(base, nil, []patterns.File{{Name: "a.rules", Text: `format 1
		select  my_live     (xor (shl x.i32 #j) #k) if k == 77 << j && j > 3 => (SUB32 x x)
		select  my_hidden   (xor (shl x.i32 #j) #k) if k == 77 << j && j > 9 => (SUB32 (SUB32 x x) x)
		combine my_never    (sub x #k) if k > 5 && k < 3 => x
		select  my_too_wide (xor (srl x.i32 1) #k) if k > 99 => (SLLI32 x k)
		combine my_folded   (add #j #k) => #(j + k)`}})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	benches := benchesFor(t, "riscv", x.Table)
	for _, rule := range neverFiring(benches[0].target.Table, len(base.Rules), benches) {
		got = append(got, rule.Name)
	}
	if want := []string{"my_hidden", "my_never", "my_too_wide", "my_folded"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
