package patterns

import (
	"maps"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// locals has what each name of a meaning stands for: a Number, a Read, or the Variable of a vector.
type locals map[string]table.Term

func (l locals) with(name string, t table.Term) locals {
	more := maps.Clone(l)
	more[name] = t
	return more
}

// meaningForms has the functions that only a meaning has, with their numbers of arguments.
var meaningForms = map[string]int{"when": 3, "ulane": 3, "slane": 3, "sum": 3, "each": 3, "fold": 5, "estimate": 2}

// number compiles an expression that may use the slots from free on.
func (s *meaningScope) number(x *expr, names locals, free int) table.Term {
	t := s.operand(x, names, free)
	if t.Kind == table.Variable {
		x.at.fail("%s is a vector: take a lane of it with ulane or slane", x.name)
	}
	return t
}

// operand is number, where a vector will do too.
func (s *meaningScope) operand(x *expr, names locals, free int) table.Term {
	local, isLocal := names[x.name]
	code, isCond := condNames[x.name]
	switch state := s.stateNamed(x.name); {
	case free > table.NumMeaningSlots-2:
		x.at.fail("calls and loops are nested too deeply here")
	case x.types != nil:
		return s.operation(x, names, free)
	case x.isCall && meaningForms[x.name] != 0:
		return s.form(x, names, free)
	case x.isCall && s.definitions[x.name] != nil:
		return s.apply(s.definitions[x.name], x, names, free)
	case x.isCall:
		return s.call(x, names, free)
	case x.name == "":
		return table.Term{Kind: table.Number, Value: x.value}
	case isLocal:
		return local
	case isCond:
		return table.Term{Kind: table.Number, Value: code}
	case state >= 0:
		s.meaning.ReadsState = true
		return table.Term{Kind: table.ReadState, Value: int64(state)}
	}
	x.at.fail("%s is not defined", x.name)
	return table.Term{}
}

func (s *meaningScope) arguments(args []*expr, names locals, free int) table.Span {
	terms := make([]table.Term, len(args))
	for i, arg := range args {
		terms[i] = s.number(arg, names, free)
	}
	return s.addTerms(terms...)
}

func (s *meaningScope) call(x *expr, names locals, free int) table.Term {
	f := s.newScope(inRecord).function(x)
	if f > table.AndAlso && f < table.Equal {
		x.at.fail("%s cannot be used here", x.name)
	}
	return table.Term{Kind: table.Call, Code: uint16(f), Args: s.arguments(x.args, names, free)}
}

// apply writes out the body of a function once, with each argument that takes computing in a slot.
func (s *meaningScope) apply(d *definition, call *expr, names locals, free int) table.Term {
	s.checkCall(call, len(d.params))
	params, first := locals{}, free
	var computed []table.Term
	for i, arg := range call.args {
		t := s.operand(arg, names, free)
		if t.Kind != table.Number && t.Kind != table.Read && t.Kind != table.Variable {
			computed, t = append(computed, t), table.Term{Kind: table.Read, Slot: uint8(free)}
			free++
		}
		params[d.params[i]] = t
	}
	t := s.number(d.body, params, free)
	for i := len(computed) - 1; i >= 0; i-- {
		t = table.Term{Kind: table.Let, Slot: uint8(first + i), Args: s.addTerms(computed[i], t)}
	}
	return t
}

func (s *meaningScope) form(x *expr, names locals, free int) table.Term {
	s.checkCall(x, meaningForms[x.name])
	switch x.name {
	case "when":
		return table.Term{Kind: table.When, Args: s.arguments(x.args, names, free)}
	case "estimate":
		return table.Term{Kind: table.Estimate, Args: s.arguments(x.args, names, free)}
	case "ulane", "slane":
		t := table.Term{Kind: table.Element}
		if x.name == "slane" {
			t.Value = 1
		}
		t.Args = s.addTerms(s.operand(x.args[0], names, free), s.number(x.args[1], names, free), s.number(x.args[2], names, free))
		return t
	}
	return s.loop(x, names, free)
}

// loop compiles fold(j, count, value, first, step), of which sum and each are cases.
func (s *meaningScope) loop(x *expr, names locals, free int) table.Term {
	variable := func(x *expr) string {
		if x.isCall || x.name == "" {
			x.at.fail("expected a name for the loop's variable")
		}
		return x.name
	}
	soFar := table.Term{Kind: table.Read, Slot: uint8(free + 1)}
	inner := names.with(variable(x.args[0]), table.Term{Kind: table.Read, Slot: uint8(free)})
	var first, step table.Term
	if x.name == "fold" {
		first, step = s.number(x.args[3], names, free), s.number(x.args[4], inner.with(variable(x.args[2]), soFar), free+2)
	} else {
		step = table.Term{Kind: table.Call, Code: uint16(table.Plus), Args: s.addTerms(soFar, s.number(x.args[2], inner, free+2))}
	}
	return table.Term{Kind: table.Fold, Slot: uint8(free), Args: s.addTerms(s.number(x.args[1], names, free), first, step)}
}

// operation compiles one of the DAG's that numbers lack: on floats, or on memory.
func (s *meaningScope) operation(x *expr, names locals, free int) table.Term {
	op := opNames[x.name]
	switch {
	case !x.isCall:
		x.at.fail("only an operation has types")
	case op == dag.Load:
		s.need(x.at, mir.MayLoad|mir.MayStore|mir.SideEffects, "loads")
	case op == dag.Store:
		s.need(x.at, mir.MayStore, "stores")
	case op != dag.Undef && (op < dag.FAdd || op > dag.UToF):
		x.at.fail("%s is not undef, load, store or an operation on floats", x.name)
	}
	s.checkCall(x, len(op.Info().Signature)-1)
	from, to := operationTypes(x, op)
	return table.Term{Kind: table.Operation, Code: uint16(op), Type: to, Value: int64(from), Args: s.arguments(x.args, names, free)}
}
