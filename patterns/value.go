package patterns

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// value is a term whose names are resolved and whose type is being inferred.
type value struct {
	*term
	typ      *typeVar
	bound    *binding // of a variable, of any part of a pattern, or of a named node
	op       dag.Op
	promises dag.Promise
	record   *record // of a machine instruction
	output   int
	untyped  bool // it is a number for an immediate operand
	operands []*value
}

func (v *value) describe() string {
	switch v.kind {
	case nodeTerm:
		return "(" + v.head + " ...)"
	case computedTerm, lanesTerm:
		return "the constant"
	}
	return v.name
}

func (v *value) isConstant() bool { return v.kind == constantTerm || v.kind == computedTerm }

func newValue(t *term) *value { return &value{term: t, typ: &typeVar{types: anyType}} }

// applySuffixes takes the types and promises from v's suffixes.
func (v *value) applySuffixes(t *table.Table) {
	var types dag.TypeSet
	for _, name := range v.suffixes {
		switch {
		case typeNames[name] != 0:
			types |= typeNames[name]
		case promiseNamed(name) != 0 && v.op != dag.NoOp:
			v.promises |= promiseNamed(name)
		case v.record == nil || v.record.NumOutputs == 0 || t.Text(v.record.operands[v.output].Name) != name:
			v.at.fail("%s cannot have the suffix %s", v.describe(), name)
		}
	}
	if types != 0 {
		v.typ.restrict(v.at, v.describe(), types)
		v.typ.root().named |= types
	}
}

// operation resolves a node of the DAG, and its operands through resolve.
func (v *value) operation(resolve func(t *term, want dag.TypeSet) *value) {
	if v.op = max(opNames[v.head], v.term.op); v.head == dag.Const.String() && v.anyArgs {
		v.op = dag.Const
	} else if v.op == dag.NoOp {
		v.at.fail("%s is not an operation", v.head)
	}
	signature := v.op.Info().Signature
	if len(v.args) != len(signature)-1 && !v.anyArgs && v.term.op == dag.NoOp {
		v.at.fail("%s takes %d operands", v.head, len(signature)-1)
	}
	typesOf := func(letter byte) dag.TypeSet {
		if v.op == dag.Pair || v.op == dag.Part {
			return letterTypes[letter] | dag.SetVector
		}
		return letterTypes[letter]
	}
	if v.op == dag.Arg {
		v.typ.types = dag.SetList
	} else if v.op != dag.Result {
		v.typ.restrict(v.at, v.describe(), typesOf(signature[0]))
	}
	if v.op >= dag.Compare && v.op <= dag.Insert {
		v.typ.restrict(v.at, v.describe(), dag.SetVector)
	}
	letters := map[byte]*typeVar{signature[0]: v.typ}
	for i, t := range v.args {
		letter := signature[i+1]
		arg := resolve(t, typesOf(letter))
		arg.typ.restrict(arg.at, arg.describe(), typesOf(letter))
		if same := letters[letter]; same != nil && letter != 'l' {
			same.unify(arg.at, arg.describe(), arg.typ)
		}
		if i == 0 && v.op >= dag.Compare && v.op <= dag.SignBits && v.op != dag.Splat && v.op != dag.ToVector || v.op == dag.Shuffle {
			arg.typ.restrict(arg.at, arg.describe(), dag.SetVector)
		}
		letters[letter] = arg.typ
		v.operands = append(v.operands, arg)
	}
}

// pattern resolves the left side of a rule, and binds its names.
func (s *scope) pattern(t *term, want dag.TypeSet) *value {
	v := newValue(t)
	if t.only != "" {
		t.at.fail("a pattern cannot name a kind of operand")
	} else if t.kind == lanesTerm {
		t.at.fail("a pattern cannot compute lanes")
	}
	if v.bound = s.names[t.name]; v.bound != nil && t.kind != nodeTerm {
		v.typ = v.bound.typ
		v.bound.isNumber = v.bound.isNumber || v.isConstant()
	} else {
		v.bound = s.bind(t.at, t.name, &binding{typ: v.typ, isNumber: v.isConstant() || want == dag.SetCond})
	}
	if t.kind == nodeTerm {
		v.operation(s.pattern)
	}
	v.applySuffixes(s.Table)
	return v
}

// result resolves the right side of a rule, or a meaning.
func (s *scope) result(t *term, _ dag.TypeSet) *value {
	v := newValue(t)
	switch t.kind {
	case variableTerm:
		if v.bound = s.lookup(t.at, t.name); v.bound.typ != nil {
			v.typ = v.bound.typ
		} else if !v.bound.isNumber {
			t.at.fail("%s has no value here", t.name)
		}
	case computedTerm:
		s.checkNumber(t.value)
	case lanesTerm:
		v.typ.types, s.inLanes = dag.SetVector, true
		s.checkNumber(t.value)
		s.inLanes = false
	case nodeTerm:
		if v.record = s.insts[t.head]; v.record != nil && s.context == inRule {
			s.machine(v)
		} else {
			v.record = nil
			v.operation(s.genericResult)
		}
		if t.name != "" && (s.context != inRule || s.mustStayInstruction(v)) {
			t.at.fail("%s cannot be given a name", v.describe())
		} else if t.name != "" {
			v.bound = s.bind(t.at, t.name, &binding{typ: v.typ})
		}
	}
	v.applySuffixes(s.Table)
	return v
}

func (s *scope) genericResult(t *term, want dag.TypeSet) *value {
	v := s.result(t, want)
	if t.only != "" || s.mustStayInstruction(v) {
		t.at.fail("%s cannot be the operand of a node of the DAG", v.describe())
	}
	return v
}

// mustStayInstruction reports whether v uses memory in a rule that has no state of memory to give a node for it.
func (s *scope) mustStayInstruction(v *value) bool {
	return v.record != nil && v.record.NodeKind() != dag.Instruction && s.stage != table.Intrinsic
}

func (s *scope) machine(v *value) {
	rec := v.record
	for i, out := range rec.outputs() {
		if slices.Contains(v.suffixes, s.Text(out.Name)) {
			v.output = i
		}
	}
	switch isIntrinsic := s.stage == table.Intrinsic; {
	case !isIntrinsic && s.stage != table.Select && rec.NodeKind() != dag.Instruction:
		v.at.fail("only a selection rule or an intrinsic can give %s, which uses memory", v.head)
	case isIntrinsic && len(rec.outputs()) > 0 && rec.outputs()[v.output].Kind != flagsKind && !slices.Contains(v.suffixes, "state"):
		v.typ.types = s.Kinds[rec.operands[v.output].Kind].Types
	case rec.effect != nil, isIntrinsic && rec.NodeKind() == dag.Writes:
		v.typ.types = dag.SetState
	case len(rec.meanings) == 0 || rec.meanings[v.output] == nil && !isIntrinsic && rec.NodeKind() != dag.Instruction:
		v.at.fail("%s has no meaning for its result", v.head)
	default:
		v.typ.types = s.Kinds[rec.operands[v.output].Kind].Types
	}
	inputs := rec.arguments()
	if len(inputs) != len(v.args) {
		v.at.fail("%s takes %d operands", v.head, len(inputs))
	}
	for i, t := range v.args {
		arg, kind := s.result(t, 0), &s.Kinds[inputs[i].Kind]
		arg.typ.restrict(t.at, arg.describe(), kind.Types)
		arg.untyped = kind.Sort == table.Imm && arg.isConstant()
		if arg.record != nil && inputs[i].Class == 0 && kind.Sort != table.Flags {
			t.at.fail("the operand %s of %s cannot be a register", s.Text(inputs[i].Name), v.head)
		}
		if t.only != "" && !slices.Contains(s.alternatives(inputs[i].Kind), s.kindNamed(t.at, t.only)) {
			t.at.fail("%s is not part of %s", t.only, kind.Name)
		}
		v.operands = append(v.operands, arg)
	}
}

// walk calls visit for v and then for all below it.
func (v *value) walk(visit func(*value)) {
	visit(v)
	for _, operand := range v.operands {
		operand.walk(visit)
	}
}

// compile turns a result or a meaning into a term. The first known slots hold nodes from the start.
func (s *scope) compile(v *value, known int) table.Term {
	t := table.Term{Slot: scratchSlot, Only: s.kinds[v.only], Promises: v.promises}
	args := make([]table.Term, len(v.operands))
	for i, operand := range v.operands {
		args[i] = s.compile(operand, known)
	}
	switch {
	case v.record != nil:
		t.Kind, t.Code, t.Value = table.Machine, uint16(v.record.opcode), int64(v.output)
	case v.kind == nodeTerm:
		t.Kind, t.Code = table.Node, uint16(v.op)
	case v.kind == lanesTerm:
		s.inLanes = true
		t.Kind, args, s.inLanes = table.Lanes, []table.Term{s.number(v.value)}, false
	case v.kind == computedTerm:
		t.Kind, args = table.Constant, []table.Term{s.number(v.value)}
	case v.kind == constantTerm || v.bound.typ == nil:
		t.Kind, args = table.Constant, []table.Term{s.number(&expr{at: v.at, name: v.name})}
	default:
		t.Kind = table.Variable
	}
	if v.bound != nil && t.Kind != table.Constant {
		t.Slot = v.bound.slot
	}
	t.Args = s.addTerms(args...)
	if t.Type = dag.OnlyType(v.typ.set()); v.untyped {
		t.Type = dag.I64
	}
	if t.Type == 0 {
		like := slices.IndexFunc(s.slots[:known], func(b *binding) bool { return b.typ != nil && b.typ.root() == v.typ.root() })
		if like >= 0 {
			t.Like = uint8(like)
		} else if t.Type = registerType(v.typ.set()); t.Type == 0 {
			v.at.fail("nothing decides the type of %s", v.describe())
		}
	}
	return t
}
