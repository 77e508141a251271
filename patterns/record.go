package patterns

import (
	"math"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// record is an instruction's statement.
type record struct {
	table.Inst
	at       position
	opcode   mir.Opcode
	operands []table.Operand
	meanings []*term // of each output, or nil
	effect   *term
	forms    []table.Form
	scope    *scope
}

func (rec *record) outputs() []table.Operand { return rec.operands[:rec.NumOutputs] }

// arguments returns the inputs that a rule supplies.
func (rec *record) arguments() []table.Operand {
	return slices.DeleteFunc(slices.Clone(rec.operands[rec.NumOutputs:]), func(o table.Operand) bool {
		return o.Term != 0 || o.Kind == labelKind
	})
}

type flagForm struct {
	at   position
	of   mir.Opcode
	name string
}

var properties = map[string]mir.Props{
	"loads": mir.MayLoad, "stores": mir.MayStore, "side_effects": mir.SideEffects, "traps": mir.MayTrap,
	"call":       mir.IsCall | mir.MayLoad | mir.MayStore | mir.SideEffects | mir.WritesFlags,
	"terminator": mir.Terminator, "return": mir.IsReturn | mir.Terminator | mir.SideEffects, "clobbers": mir.WritesFlags,
	"remat": mir.Remat, "cheap": mir.Remat | mir.Cheap, "predicable": mir.Predicable, "commutes": mir.Commutes,
}

var traits = map[string]table.Traits{
	"manual": table.Manual, "clears_upper": table.ClearsUpper, "widens": table.Widens,
	"extends_sign": table.ExtendsSign, "keeps_sign": table.KeepsSign, "takes_pc": table.TakesPC,
}

var clauses = []string{"means", "given", "needs", "where", "is", "cost", "flagform", "form"}

// atClause reports whether the operands or the clause that r was reading have ended.
func atClause(r *reader) bool { return r.done() || slices.Contains(clauses, r.peek().text) }

func (b *builder) inst(r *reader) {
	rec := &record{at: r.at, opcode: mir.FirstTargetOpcode + mir.Opcode(len(b.Insts))}
	rec.Name, rec.Position, rec.Latency = r.name(), r.at.String(), 1
	if b.insts[rec.Name] != nil || opNames[rec.Name] != dag.NoOp {
		r.at.fail("the name %s is taken", rec.Name)
	}
	if rec.opcode == math.MaxUint16 {
		r.at.fail("there are too many instructions")
	}
	s := b.newScope(inRecord)
	rec.scope = s
	for !atClause(r) && r.peek().text != "<" {
		s.operand(r, rec, true)
		rec.NumOutputs++
	}
	if r.accept("<") {
		for r.expect("-"); !atClause(r); {
			s.operand(r, rec, false)
		}
	}
	rec.meanings = make([]*term, rec.NumOutputs)
	for !r.done() {
		s.clause(r, rec)
	}
	rec.checkForms(rec.at, rec.forms)
	rec.Operands, rec.Forms = b.operands.add(&b.Operands, rec.operands), extend(&b.Forms, rec.forms...)
	b.Insts, b.insts[rec.Name] = append(b.Insts, rec.Inst), rec
	if rec.Traits&table.Manual == 0 {
		b.plainRule(rec)
	}
}

func (rec *record) checkForms(at position, forms []table.Form) {
	if len(forms) == 0 || forms[len(forms)-1].Guard != 0 && !slices.ContainsFunc(rec.operands, isLabel) {
		at.fail("%s needs a last form that has no guard", rec.Name)
	}
}

// encode reads the forms that a record has in a second instruction set.
func (b *builder) encode(r *reader) {
	at, name := r.at, r.name()
	rec := b.insts[name]
	if rec == nil {
		at.fail("no instruction is called %s", name)
	}
	in, s := b.Inst(rec.opcode), rec.scope
	if in.Second.Len > 0 {
		at.fail("%s already has a second encoding", name)
	}
	r.expect("needs")
	s.demand(r, &in.SecondNeeds)
	var forms []table.Form
	for s.context = inForm; !r.done(); {
		r.expect("form")
		forms = append(forms, s.form(r, forms))
	}
	rec.checkForms(at, forms)
	in.Second = extend(&b.Forms, forms...)
}

func isLabel(o table.Operand) bool { return o.Kind == labelKind }

func (s *scope) operand(r *reader, rec *record, isOutput bool) {
	o := table.Operand{Name: s.text(r.name())}
	r.expect(":")
	o.Kind = s.kindNamed(r.at, r.name())
	kind := &s.Kinds[o.Kind]
	o.Type = registerType(kind.Types)
	for _, other := range rec.operands {
		o.Place = max(o.Place, other.Place+1)
	}
	for _, id := range s.alternatives(o.Kind) {
		if part := &s.Kinds[id]; part.Sort == table.Class {
			o.Class = id
		} else if part.Sort == table.Memory && kind.Sort == table.Union {
			rec.MemOperand, rec.MemSize = uint8(o.Place), uint8(part.Ops[0].MemoryBits(registerType(part.Types))/8)
		}
	}
	v := &binding{isNumber: kind.Sort == table.Imm || kind.Sort == table.Cond}
	switch {
	case isOutput && kind.Sort == table.Flags:
		o.Place, rec.Props = -1, rec.Props|mir.WritesFlags
	case isOutput && kind.Sort == table.Class:
		o.Role = mir.Def
	case isOutput:
		r.at.fail("an output is a register or the flags")
	case kind.Sort == table.Flags:
		o.Place, rec.Props = -1, rec.Props|mir.ReadsFlags
	}
	if !isOutput && kind.Sort != table.Imm && kind.Sort != table.Label {
		v.typ = &typeVar{types: kind.Types}
	}
	s.role(r, rec, &o)
	s.bind(r.at, s.Text(o.Name), v)
	if rec.operands = append(rec.operands, o); len(rec.operands) > table.MaxOperands {
		r.at.fail("an instruction has at most %d operands", table.MaxOperands)
	}
}

func (s *scope) role(r *reader, rec *record, o *table.Operand) {
	mark := r.peek().text
	switch {
	case o.Class == 0:
	case r.attached("@"):
		o.Fixed, o.Role = s.text(r.name()), o.Role+1 // UseFixed or DefFixed
		s.user.checkRegister(r.at, &s.Kinds[o.Class], s.Text(o.Fixed))
	case o.Role == mir.Def:
		if r.attached("!") {
			o.Role = mir.DefEarly
		}
	case r.attached("="), r.attached("~"):
		with := rec.operands[s.lookup(r.at, r.name()).slot]
		if o.With, o.Role = uint8(with.Place), mir.UseTied; mark == "~" {
			o.Role = mir.UseHinted
		}
		if !with.Role.IsDef() {
			r.at.fail("%s is not an output register", s.Text(with.Name))
		}
	}
}

func (s *scope) clause(r *reader, rec *record) {
	switch {
	case r.accept("means"):
		s.meaning(r, rec)
	case r.accept("given"):
		input := s.lookup(r.at, r.name())
		if r.expect("="); input.typ == nil {
			r.at.fail("only a register can be given")
		}
		v := s.genericResult(r.term(), 0)
		v.typ.unify(v.at, v.describe(), input.typ)
		rec.operands[input.slot].Term = s.add(s.compile(v, len(s.slots)))
	case r.accept("needs"):
		s.demand(r, &rec.Needs)
	case r.accept("where"):
		rec.Where = s.guard(r.expr())
	case r.accept("is"):
		for !atClause(r) {
			name := r.name()
			if properties[name] == 0 && traits[name] == 0 {
				r.at.fail("%s is not a property", name)
			}
			rec.Props, rec.Traits = rec.Props|properties[name], rec.Traits|traits[name]
		}
	case r.accept("cost"):
		rec.Latency = r.numberUpTo(math.MaxUint8)
	case r.accept("flagform"):
		s.flagForms = append(s.flagForms, flagForm{r.at, rec.opcode, r.name()})
	case r.accept("form"):
		s.context = inForm
		rec.forms = append(rec.forms, s.form(r, rec.forms))
		s.context = inRecord
	default:
		r.unexpected("a clause")
	}
}

func (s *scope) meaning(r *reader, rec *record) {
	written, compiled, types := &rec.effect, &rec.Effect, dag.SetState
	if r.peek().kind == nameToken {
		i := s.lookup(r.at, r.name()).slot
		if r.expect("="); i >= rec.NumOutputs {
			r.at.fail("%s is not an output", s.Text(rec.operands[i].Name))
		}
		written, compiled, types = &rec.meanings[i], &rec.operands[i].Term, s.Kinds[rec.operands[i].Kind].Types
	}
	if *written != nil {
		r.at.fail("this already has a meaning")
	}
	*written = r.term()
	v := s.genericResult(*written, 0)
	v.typ.restrict(v.at, v.describe(), types)
	*compiled = s.add(s.compile(v, len(s.slots)))
	v.walk(func(v *value) { rec.Props |= impliedProps(v.op) })
}

func impliedProps(op dag.Op) mir.Props {
	switch {
	case op.IsLoad():
		return mir.MayLoad | mir.MayTrap
	case op.IsStore():
		return mir.MayStore | mir.MayTrap
	case op == dag.BrCond, op == dag.BrTable:
		return mir.Terminator
	case op.HasChain():
		return mir.SideEffects
	}
	return 0
}

func (b *builder) resolveFlagForms() {
	for _, f := range b.flagForms {
		form := b.insts[f.name]
		if form == nil || form.Props&mir.WritesFlags == 0 {
			f.at.fail("%s is not an instruction that writes the flags", f.name)
		}
		b.Inst(f.of).FlagForm = form.opcode
	}
}
