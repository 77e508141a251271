package patterns

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// typeVar is the type of some values, which is found by unification.
type typeVar struct {
	merged *typeVar
	types  dag.TypeSet
	named  dag.TypeSet // the types that suffixes name
}

func (v *typeVar) root() *typeVar {
	for v.merged != nil {
		v = v.merged
	}
	return v
}

func (v *typeVar) set() dag.TypeSet {
	if v = v.root(); v.types&usualTypes == 0 && v.named == 0 {
		return v.types & dag.SetVector
	}
	return v.types & (usualTypes | v.named)
}

func (v *typeVar) restrict(at position, what string, types dag.TypeSet) {
	if v = v.root(); v.types&types == 0 {
		at.fail("%s has the wrong type", what)
	}
	v.types &= types
}

func (v *typeVar) unify(at position, what string, other *typeVar) {
	if v, other = v.root(), other.root(); v != other {
		v.restrict(at, what, other.types)
		v.named, other.merged = v.named|other.named, v
	}
}

// binding is what a name stands for.
type binding struct {
	slot     uint8
	typ      *typeVar // nil if it is no value of the DAG
	isNumber bool
}

// context tells which functions an expression may call.
type context uint8

const (
	inRule context = iota
	inRecord
	inForm
)

// scope holds the names of one rule or record.
type scope struct {
	*builder
	context context
	stage   table.Stage
	inLanes bool // i is the number of a lane
	names   map[string]*binding
	slots   []*binding
}

const scratchSlot = table.ScratchSlot

func (b *builder) newScope(c context) *scope {
	return &scope{builder: b, context: c, names: map[string]*binding{}}
}

// bind gives v the next slot, and a name unless that is "" or "_".
func (s *scope) bind(at position, name string, v *binding) *binding {
	if len(s.slots) == scratchSlot {
		at.fail("this has more than %d parts", scratchSlot)
	}
	if _, isCond := condNames[name]; s.names[name] != nil || isCond {
		at.fail("the name %s is taken", name)
	}
	if name != "" && name != "_" {
		s.names[name] = v
	}
	v.slot = uint8(len(s.slots))
	s.slots = append(s.slots, v)
	return v
}

func (s *scope) lookup(at position, name string) *binding {
	v := s.names[name]
	if v == nil {
		at.fail("%s is not defined", name)
	}
	return v
}

func (s *scope) add(t table.Term) table.TermID { return table.TermID(s.addTerms(t).Start) }

// guard compiles an expression, which may be nil, into the table.
func (s *scope) guard(x *expr) table.TermID {
	if x == nil {
		return 0
	}
	return s.add(s.number(x))
}

// checkNumber finds the faults of an expression while the names after it are still unbound.
func (s *scope) checkNumber(x *expr) {
	before := len(s.Terms)
	s.number(x)
	s.Terms = s.Terms[:before]
}

func (s *scope) number(x *expr) table.Term {
	switch code, isCond := condNames[x.name]; {
	case x.isCall && s.definitions[x.name] != nil:
		return s.expand(s.definitions[x.name], x)
	case x.isCall:
		return s.call(x)
	case x.name == "":
		return table.Term{Kind: table.Number, Value: x.value}
	case isCond:
		return table.Term{Kind: table.Number, Value: code}
	case s.inLanes && x.name == "i":
		return table.Term{Kind: table.Read, Slot: scratchSlot}
	}
	v := s.lookup(x.at, x.name)
	if !v.isNumber && s.context != inForm {
		x.at.fail("%s is not a constant", x.name)
	}
	return table.Term{Kind: table.Read, Slot: v.slot}
}

func (s *scope) call(x *expr) table.Term {
	t := table.Term{Kind: table.Call}
	f := table.NumFuncs
	if i := slices.Index(s.Directives, x.name); i >= 0 && s.context == inForm && len(x.args) <= table.MaxDirectiveArgs {
		t.Kind, t.Code = table.Directive, uint16(i)
	} else {
		if f = s.function(x); f <= table.AndAlso {
			return s.chain(f, x, nil)
		}
		t.Code = uint16(f)
	}
	args := make([]table.Term, len(x.args))
	for i, arg := range x.args {
		switch {
		case f == table.Has:
			args[i].Value = int64(s.feature(arg.at, arg.name))
		case f == table.Native && i == 1:
			if args[i].Value = int64(opNames[arg.name]); args[i].Value == 0 {
				arg.at.fail("%s is not an operation", arg.name)
			}
		case f >= table.Unsigned && f <= table.IsAddress:
			if arg.isCall || arg.name == "" {
				arg.at.fail("%s takes a name", x.name)
			} else if f == table.Unsigned && !s.lookup(arg.at, arg.name).isNumber {
				arg.at.fail("%s is not a constant", arg.name)
			}
			args[i] = table.Term{Kind: table.Read, Slot: s.lookup(arg.at, arg.name).slot}
		default:
			args[i] = s.number(arg)
		}
	}
	if f >= table.Equal && f < table.NumFuncs && !slices.ContainsFunc(args, func(arg table.Term) bool { return arg.Kind != table.Number }) {
		args = append(args, table.Term{}, table.Term{})
		return table.Term{Kind: table.Number, Value: table.Apply(f, args[0].Value, args[1].Value, args[2].Value)}
	}
	t.Args = s.addTerms(args...)
	return t
}

// chain compiles a run of && or of ||, followed by rest if that is not nil. It groups the
// run from the right, so that evaluation meets each test without first going down to it.
func (s *scope) chain(f table.Func, x *expr, rest *table.Term) table.Term {
	if x.isCall && x.name == table.FuncInfo[f].Name {
		last := s.chain(f, x.args[1], rest)
		return s.chain(f, x.args[0], &last)
	}
	first := s.number(x)
	if rest == nil {
		return first
	}
	return table.Term{Kind: table.Call, Code: uint16(f), Args: s.addTerms(first, *rest)}
}

func (s *scope) function(x *expr) table.Func {
	for f := range table.NumFuncs {
		if info := table.FuncInfo[f]; info.Name != x.name || info.NumArgs != len(x.args) {
			continue
		}
		ofValue, ofOperand := f >= table.Unsigned && f <= table.Native, f >= table.IsReg && f <= table.IsAddress
		if ofValue && s.context != inRule || ofOperand && s.context != inForm {
			x.at.fail("%s cannot be used here", x.name)
		}
		return f
	}
	x.at.fail("no function %s takes %d arguments", x.name, len(x.args))
	return 0
}
