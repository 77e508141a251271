package patterns

import (
	"slices"

	"github.com/llc-go/llc-go/internal/table"
)

// definition is a function that a rule file gives a name. Each call stands for its body.
type definition struct {
	params []string
	body   *expr

	isFunction bool // only meanings may call it
}

// maxDefinitionSize bounds a body with its own calls written out, since those may double it at every level.
const maxDefinitionSize = 1000

// definition reads a name, parameters and a body. The scope has the parameters.
func (b *builder) definition(r *reader) (string, *definition, *scope) {
	name, d, s := r.name(), &definition{}, b.newScope(inForm)
	// The compiler never reads the built-in meanings, so a user's file may take the names of their functions.
	old := b.definitions[name]
	if old != nil && (!old.isFunction || old.body.at.file == r.at.file) || slices.Contains(b.Directives, name) || isFunction(name) {
		r.at.fail("the name %s is taken", name)
	}
	for r.expect("("); !r.accept(")"); {
		if len(d.params) > 0 {
			r.expect(",")
		}
		param := r.name()
		d.params = append(d.params, param)
		s.bind(r.at, param, &binding{isNumber: true})
	}
	r.expect("=")
	d.body = r.expr()
	return name, d, s
}

func (b *builder) define(r *reader) {
	name, d, s := b.definition(r)
	before, written := len(b.Terms), b.termsWritten
	if s.number(d.body); b.termsWritten-written > maxDefinitionSize {
		r.at.fail("%s has more than %d terms once it is written out", name, maxDefinitionSize)
	}
	b.Terms, b.definitions[name] = b.Terms[:before], d
}

func isFunction(name string) bool {
	for _, info := range table.FuncInfo {
		if info.Name == name {
			return true
		}
	}
	return false
}

// maxTerms stops nested calls of definitions from filling the memory.
const maxTerms = 1 << 22

func (s *scope) expand(d *definition, call *expr) table.Term {
	if d.isFunction {
		call.at.fail("only a meaning statement can call %s", call.name)
	}
	s.checkCall(call, len(d.params))
	return s.number(d.substitute(d.body, call))
}

func (b *builder) checkCall(call *expr, numArgs int) {
	if len(call.args) != numArgs {
		call.at.fail("no function %s takes %d arguments", call.name, len(call.args))
	}
	// A call counts too, since a body may be no more than a parameter.
	if b.termsWritten++; b.termsWritten > maxTerms {
		call.at.fail("the rules have more than %d terms once their definitions are written out", maxTerms)
	}
}

func (d *definition) substitute(x, call *expr) *expr {
	if i := slices.Index(d.params, x.name); i >= 0 && !x.isCall {
		return call.args[i]
	}
	copied := *x
	copied.at, copied.args = call.at, make([]*expr, len(x.args))
	for i, arg := range x.args {
		copied.args[i] = d.substitute(arg, call)
	}
	return &copied
}
