package mopt

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/mir/mirtest"
)

var (
	labelSyntax    = regexp.MustCompile(`^b(\d+)(?:\((.*)\))?:( cold)?$`)
	edgeSyntax     = regexp.MustCompile(`b(\d+)(?:\(([^)]*)\))?(?: ([\d.]+))?`)
	instSyntax     = regexp.MustCompile(`^(?:(.*) = )?(\w+)(?:\.(\w+))?(?: (.*))?$`)
	registerSyntax = regexp.MustCompile(`^(%\d+|[rsd]\d|sp|_)(?::(\w+))?(?:@(\w+)|([=~]0|!))?$`)
)

// listingReader reads a function of the toy target as Func.String lists it. A
// register's class is g64 unless it is given, an edge may be followed by its
// probability and a label by "cold", and a table has one entry for each successor.
type listingReader struct {
	*mirtest.Builder
	t *testing.T
}

func readListing(t *testing.T, text string) *mir.Func {
	r := listingReader{&mirtest.Builder{Func: new(mir.Func)}, t}
	r.Reset(mirtest.NewTarget())
	r.Reserved = r.Target.Regs[mirtest.SP].Units
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, ";")
		line = strings.TrimSpace(line)
		switch label := labelSyntax.FindStringSubmatch(line); {
		case line == "":
		case label != nil:
			r.label(label)
		case strings.HasPrefix(line, "->"):
			r.edges(line)
		default:
			r.instruction(line)
		}
	}
	return r.Func
}

func (r *listingReader) number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		r.t.Fatal(err)
	}
	return n
}

func indexByName[T any](t *testing.T, list []T, name string, nameOf func(T) string) int {
	i := slices.IndexFunc(list, func(x T) bool { return nameOf(x) == name })
	if i < 0 {
		t.Fatalf("the toy target has no %q", name)
	}
	return i
}

func conditionNamed(name string) (cond.Code, bool) {
	for c := range cond.NumCodes {
		if c.String() == name {
			return c, true
		}
	}
	return cond.Always, false
}

func items(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func (r *listingReader) label(parts []string) {
	r.At = mir.BlockID(r.number(parts[1]))
	for len(r.Blocks) <= int(r.At) {
		r.NewBlock(0)
	}
	r.Order = append(r.Order, r.At)
	params := r.registers(parts[2])
	r.Blocks[r.At].Params = mir.Span{Start: int32(len(r.Regs)), Len: int32(len(params))}
	r.Blocks[r.At].Cold = parts[3] != ""
	r.Regs = append(r.Regs, params...)
}

func (r *listingReader) edges(line string) {
	edges := edgeSyntax.FindAllStringSubmatch(line, -1)
	for _, parts := range edges {
		prob, err := strconv.ParseFloat("0"+parts[3], 32)
		if err != nil {
			r.t.Fatal(err)
		}
		r.Edge(mir.BlockID(r.number(parts[1])), float32(prob), r.registers(parts[2])...)
	}
	if r.Insts[r.Terminator(r.At)].Op == mirtest.Switch {
		r.Tables = append(r.Tables, mir.Span{Start: int32(len(r.Cases)), Len: int32(len(edges))})
		for i := range edges {
			r.Cases = append(r.Cases, int32(i))
		}
	}
}

func (r *listingReader) instruction(line string) {
	parts := instSyntax.FindStringSubmatch(line)
	if parts == nil {
		r.t.Fatalf("%q is no instruction", line)
	}
	var operands []mir.Operand
	for _, text := range items(parts[1]) {
		operands = append(operands, r.register(text, true))
	}
	for _, text := range items(parts[4]) {
		operands = append(operands, r.use(text))
	}
	op := indexByName(r.t, r.Target.Descs, parts[2], func(d mir.Desc) string { return d.Name })
	id := r.Inst(mir.Opcode(op), operands...)
	r.Insts[id].Pred, _ = conditionNamed(parts[3])
}

func (r *listingReader) use(text string) mir.Operand {
	if c, ok := conditionNamed(text); ok {
		return mirtest.CondOf(c)
	}
	if table, ok := strings.CutPrefix(text, "table"); ok {
		return mir.Operand{Kind: mir.KindImm, Ref: mir.MakeRef(mir.RefTable, r.number(table))}
	}
	if slot, ok := strings.CutPrefix(text, "[slot"); ok {
		n := r.number(strings.TrimSuffix(slot, "]"))
		for len(r.Frame.Slots) <= n {
			r.NewSlot(mir.Slot{Kind: mir.SlotSpill, Size: 8})
		}
		return mir.SlotAddress(n)
	}
	switch {
	case text[0] == '[':
		return mir.AddressOf(r.register(strings.Trim(text, "[]"), false).Reg, 0)
	case text[0] <= '9' && text[0] >= '0':
		return mir.ImmOf(int64(r.number(text)))
	}
	return r.register(text, false)
}

func (r *listingReader) registers(list string) (regs []mir.Reg) {
	for _, text := range items(list) {
		regs = append(regs, r.register(text, false).Reg)
	}
	return regs
}

func (r *listingReader) physical(name string) mir.Reg {
	return mir.Reg(indexByName(r.t, r.Target.Regs, name, func(reg mir.RegInfo) string { return reg.Name }))
}

func (r *listingReader) register(text string, def bool) mir.Operand {
	parts := registerSyntax.FindStringSubmatch(text)
	if parts == nil {
		r.t.Fatalf("%q is no register", text)
	}
	op := mir.Operand{Kind: mir.KindReg}
	if number, ok := strings.CutPrefix(parts[1], "%"); ok {
		n := r.number(number)
		for len(r.Classes) <= n {
			r.NewReg(mirtest.G64)
		}
		if op.Reg = mir.FirstVirtual + mir.Reg(n); parts[2] != "" {
			r.Classes[n] = mir.ClassID(indexByName(r.t, r.Target.Classes, parts[2], func(c mir.Class) string { return c.Name }))
		}
	} else if parts[1] != "_" {
		op.Reg = r.physical(parts[1])
	}
	plain, fixed := mir.Use, mir.UseFixed
	if def {
		plain, fixed = mir.Def, mir.DefFixed
	}
	op.Role = map[string]mir.Role{"": plain, "=0": mir.UseTied, "~0": mir.UseHinted, "!": mir.DefEarly}[parts[4]]
	if parts[3] != "" {
		op.Role, op.With = fixed, uint8(r.physical(parts[3]))
	}
	return op
}
