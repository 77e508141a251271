package patterns

import (
	"math"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// builder fills a table from statements.
type builder struct {
	sharing
	*table.Table
	kinds       map[string]table.KindID
	insts       map[string]*record
	rules       map[string]position
	intrinsics  map[string]int // how many rules each has
	flagForms   []flagForm
	definitions map[string]*definition
	candidates  []*candidate
	user        *userFiles // nil until the built-in files have been read
}

// The kinds that need no declaration.
const (
	flagsKind table.KindID = iota + 1
	condKind
	labelKind
)

func newBuilder() *builder {
	return &builder{
		sharing: sharing{texts: map[string]table.Text{}},
		Table: &table.Table{
			Terms: make([]table.Term, 1), Branches: make([]table.Branch, 1),
			Kinds: []table.Kind{
				flagsKind: {Name: "flags", Sort: table.Flags, Types: dag.SetFlags},
				condKind:  {Name: "cond", Sort: table.Cond, Types: dag.SetCond},
				labelKind: {Name: "label", Sort: table.Label},
			},
		},
		kinds: map[string]table.KindID{"flags": flagsKind, "cond": condKind, "label": labelKind},
		insts: map[string]*record{}, rules: map[string]position{}, intrinsics: map[string]int{},
		definitions: map[string]*definition{},
	}
}

func (b *builder) statements() map[string]func(*reader) {
	rule := func(stage table.Stage) func(*reader) { return func(r *reader) { b.rule(r, stage) } }
	return map[string]func(*reader){
		"format":    checkFormat,
		"feature":   func(r *reader) { declareNames(r, &b.Features, 64) },
		"directive": func(r *reader) { declareNames(r, &b.Directives, math.MaxUint8) },
		"modifier":  func(r *reader) { declareNames(r, &b.Modifiers, math.MaxUint8) },
		"class":     b.class, "imm": b.imm, "mode": b.mode, "memory": b.memory, "kind": b.union,
		"define": b.define, "inst": b.inst, "encode": b.encode, "intrinsic": b.intrinsic,
		"state": b.state, "function": b.function, "meaning": b.meaning,
		"combine": rule(table.Combine), "expand": rule(table.Expand), "select": rule(table.Select),
	}
}

func (b *builder) file(f File) {
	var u unroller
	u.unroll(splitLines(f), nil)
	if len(u.out) == 0 || u.out[0].firstWord() != "format" {
		position{f.Name, 1, 1}.fail("a rule file starts with its version: format %d", formatVersion)
	}
	statements := b.statements()
	for lines := u.out; len(lines) > 0; {
		r := &reader{tokens: tokenize(lines[0])}
		for lines = lines[1:]; len(lines) > 0 && statements[lines[0].firstWord()] == nil; lines = lines[1:] {
			r.tokens = append(r.tokens, tokenize(lines[0])...)
		}
		keyword := r.next()
		b.user.allow(keyword)
		statements[keyword.text](r)
		if !r.done() {
			r.unexpected("a new statement")
		}
	}
}

func checkFormat(r *reader) {
	if v := r.number(); v != formatVersion {
		r.at.fail("this file has format %d, and this version of llc-go reads format %d", v, formatVersion)
	}
}

func declareNames(r *reader, names *[]string, limit int) {
	for !r.done() {
		name := r.name()
		if slices.Contains(*names, name) {
			r.at.fail("%s is declared twice", name)
		}
		if *names = append(*names, name); len(*names) > limit {
			r.at.fail("there are more than %d of these", limit)
		}
	}
}

func (b *builder) addKind(at position, k table.Kind) {
	if b.kinds[k.Name] != 0 {
		at.fail("%s is declared twice", k.Name)
	}
	if len(b.Kinds) > math.MaxUint8 {
		at.fail("there are more than %d kinds of operand", math.MaxUint8)
	}
	for _, other := range b.Kinds {
		if other.Sort == k.Sort {
			k.Index++
		}
	}
	b.kinds[k.Name] = table.KindID(len(b.Kinds))
	b.Kinds = append(b.Kinds, k)
}

func (b *builder) kindNamed(at position, name string) table.KindID {
	id := b.kinds[name]
	if id == 0 {
		at.fail("no kind of operand is called %s", name)
	}
	return id
}

func readTypes(r *reader) dag.TypeSet {
	var set dag.TypeSet
	for _, name := range append([]string{r.name()}, r.suffixes()...) {
		if typeNames[name] == 0 {
			r.at.fail("%s is not a type", name)
		}
		set |= typeNames[name]
	}
	return set
}

func readOp(r *reader) dag.Op {
	name := r.name()
	if name == dag.Const.String() {
		return dag.Const
	}
	if opNames[name] == dag.NoOp {
		r.at.fail("%s is not an operation", name)
	}
	return opNames[name]
}

func (b *builder) class(r *reader) {
	k := table.Kind{Name: r.name(), Sort: table.Class, Types: readTypes(r)}
	if registerType(k.Types) == 0 {
		r.at.fail("a class has one type, or vectors of one size")
	}
	b.addKind(r.at, k)
}

func (b *builder) imm(r *reader) {
	k := table.Kind{Name: r.name(), Sort: table.Imm, Types: ints | floats, Ops: []dag.Op{dag.Const}}
	b.kindGuard(r, &k)
	b.addKind(r.at, k)
}

// kindGuard reads a guard on the number v, if there is one.
func (b *builder) kindGuard(r *reader, k *table.Kind) {
	if r.accept("if") {
		s := b.newScope(inRecord)
		s.bind(r.at, "v", &binding{isNumber: true})
		k.Guard = s.guard(r.expr())
	}
}

func (b *builder) mode(r *reader) {
	k := table.Kind{Name: r.name(), Sort: table.Mode, Types: readTypes(r)}
	if r.accept("on") {
		for k.Ops = append(k.Ops, readOp(r)); !r.done(); {
			k.Ops = append(k.Ops, readOp(r))
		}
	}
	b.addKind(r.at, k)
}

func (b *builder) memory(r *reader) {
	k := table.Kind{Name: r.name(), Sort: table.Memory, Types: readTypes(r), Ops: []dag.Op{readOp(r)}}
	k.Parts = []table.KindID{b.kindNamed(r.at, r.name())}
	if !k.Ops[0].IsLoad() || registerType(k.Types) == 0 || b.Kinds[k.Parts[0]].Sort != table.Mode {
		r.at.fail("expected memory NAME TYPE LOAD MODE")
	}
	b.kindGuard(r, &k)
	b.addKind(r.at, k)
}

func (b *builder) union(r *reader) {
	k := table.Kind{Name: r.name(), Sort: table.Union, Types: anyType}
	r.expect("=")
	for more := true; more; more = r.accept("|") {
		id := b.kindNamed(r.at, r.name())
		if part := &b.Kinds[id]; part.Sort < table.Class || part.Sort == table.Union {
			r.at.fail("%s cannot be part of another kind", part.Name)
		}
		if b.takesAll(k) {
			r.at.fail("%s is unreachable: the kind before it takes every value", b.Kinds[id].Name)
		}
		k.Parts, k.Types = append(k.Parts, id), k.Types&b.Kinds[id].Types
	}
	if k.Types == 0 {
		r.at.fail("the parts of %s have different types", k.Name)
	}
	b.addKind(r.at, k)
}

// takesAll reports whether every value of the right type fits k.
func (b *builder) takesAll(k table.Kind) bool {
	if k.Sort == table.Union {
		return len(k.Parts) > 0 && b.takesAll(b.Kinds[k.Parts[len(k.Parts)-1]])
	}
	return len(k.Ops) == 0
}

// alternatives returns the parts of a union, or else the kind itself.
func (b *builder) alternatives(id table.KindID) []table.KindID {
	if k := &b.Kinds[id]; k.Sort == table.Union {
		return k.Parts
	}
	return []table.KindID{id}
}

// demand reads features, each perhaps after "!".
func (b *builder) demand(r *reader, d *table.Demand) {
	for more := true; more; more = r.accept(",") {
		set := &d.With
		if r.accept("!") {
			set = &d.Without
		}
		*set |= 1 << b.feature(r.at, r.name())
	}
}

func (b *builder) feature(at position, name string) int {
	i := slices.Index(b.Features, name)
	if i < 0 {
		at.fail("no feature is called %s", name)
	}
	return i
}

// extend appends items to all, and returns where they are.
func extend[T any](all *[]T, items ...T) table.Span {
	*all = append(*all, items...)
	return table.Span{Start: int32(len(*all) - len(items)), Len: int32(len(items))}
}
