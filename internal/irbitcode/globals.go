package irbitcode

import (
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// declareGlobals makes a value of each global. Their ids follow the order in which
// LLVM prints a module, which is not that of the records, since it shows in the output.
func (r *reader) declareGlobals() {
	for i := range r.comdatTable {
		r.restore(&r.comdatTable[i])
		name := r.name()
		irread.AddComdat(r.s.Module, []byte(name), *entry(&r.cursor, comdatSelections, r.take()-1, "kind of comdat"), r.pos)
		r.comdats = append(r.comdats, name)
	}
	m, unnamed := r.s.Module, 0
	m.Globals, r.s.intrinsics = make([]ir.Global, 0, len(r.globals)), make([]*irread.Intrinsic, len(r.globals))
	r.s.values.entries = make([]value, len(r.globals))
	names := make(map[string]struct{}, len(r.globals))
	for _, code := range []uint64{moduleVariable, moduleAlias, moduleIFunc, moduleFunction} {
		for i := range r.globals {
			if r.globals[i].code != code {
				continue
			}
			r.restore(&r.globals[i])
			g := ir.Global{Name: r.name(), Pos: ir.Pos(r.pos), Defined: r.isDefinition()}
			if g.Unnamed = g.Name == ""; g.Unnamed {
				g.Name = strconv.Itoa(unnamed)
				unnamed++
			} else if _, taken := names[g.Name]; taken {
				irread.FailAt(r.pos, "%s is defined twice", Spell(&g))
			} else {
				names[g.Name] = struct{}{}
			}
			kind := uint8(globalValue)
			if strings.HasPrefix(g.Name, irread.IntrinsicPrefix) {
				kind = reservedValue
			}
			r.s.values.entries[i] = value{kind: kind, valueType: r.pointerInto(r.addressSpace()), n: uint64(len(m.Globals))}
			if m.Globals = append(m.Globals, g); code == moduleFunction && g.Defined {
				r.addBody(ir.GlobalID(len(m.Globals) - 1))
			}
		}
	}
	if extra := r.functions[len(r.s.Bodies):]; len(extra) > 0 {
		damaged(int(extra[0].start/8), "this body belongs to no function")
	}
}

// Spell returns the name of a global for a message.
func Spell(g *ir.Global) string {
	const longest = 200
	name := strconv.Quote(g.Name[:min(len(g.Name), longest)])
	if !strings.ContainsAny(name, `\ `) {
		name = name[1 : len(name)-1]
	}
	if len(g.Name) > longest {
		name += "..."
	}
	return "@" + name
}

// name takes the place and the length of a name in the table of strings.
func (r *reader) name() string {
	start, length := r.take(), r.take()
	if size := uint64(len(r.strings)); start > size || length > size-start {
		damaged(r.pos, "a name lies outside the table of strings")
	}
	name := r.strings[start:][:length]
	// Names may overlap, so a short file can have many long ones.
	if r.spend(len(name) / 64); strings.Contains(name, "\x00") {
		irread.FailAt(r.pos, "a name cannot hold a zero byte")
	}
	return name
}

// at returns an operand without taking any, or 0 if the record ends before it.
func (c *cursor) at(i int) uint64 {
	if i < len(c.ops) {
		return c.ops[i]
	}
	return 0
}

// isDefinition and addressSpace look at the record of a global, after its name.
func (r *reader) isDefinition() bool {
	switch r.code {
	case moduleVariable:
		return r.at(2) != 0
	case moduleFunction:
		return r.at(2) == 0
	}
	return true
}

func (r *reader) addressSpace() uint64 {
	switch r.code {
	case moduleVariable:
		return r.at(1) >> 2
	case moduleFunction:
		return r.at(16)
	}
	return r.at(1)
}

func (r *reader) addBody(id ir.GlobalID) {
	if len(r.s.Bodies) == len(r.functions) {
		damaged(r.pos, "the body of %s is missing", Spell(&r.s.Module.Globals[id]))
	}
	b := r.functions[len(r.s.Bodies)]
	r.s.Bodies = append(r.s.Bodies, Body{Global: id, Size: int((b.end - b.start) / 8), block: b, signature: r.functionType()})
}

func (r *reader) defineGlobals() {
	for i := range r.globals {
		id := ir.GlobalID(r.s.values.entries[i].n)
		g := &r.s.Module.Globals[id]
		r.Poll.Step()
		r.restore(&r.globals[i])
		r.takeMany(2)
		switch r.code {
		case moduleVariable:
			r.variable(g)
		case moduleFunction:
			r.function(g)
			r.s.intrinsics[id] = irread.FinishFunction(g)
		default:
			r.alias(g)
		}
	}
	irread.FinishAliases(r.s.Module, Spell)
}

func (r *reader) linkage() ir.Linkage {
	n := r.take()
	linkage, known := linkages[n]
	if !known {
		r.unknown(r.pos, "linkage", n)
	}
	return linkage
}

func (r *reader) visibility() ir.Visibility {
	return *entry(&r.cursor, visibilities, r.optional(), "visibility")
}

func (r *reader) tlsModel() ir.TLSModel {
	return *entry(&r.cursor, tlsModels, r.optional(), "thread-local model")
}

// unnamedAddr takes an operand that is 2 for local_unnamed_addr.
func (r *reader) unnamedAddr() bool { return r.optional() == 1 }

// optionalName takes a number in a table of names that counts from 1.
func (r *reader) optionalName(names []string, what string) string {
	if n := r.optional(); n != 0 {
		return *entry(&r.cursor, names, n-1, what)
	}
	return ""
}

func (r *reader) comdat(g *ir.Global) {
	if g.Comdat = r.optionalName(r.comdats, "comdat"); g.Comdat != "" {
		irread.CheckComdatMember(g, r.pos)
	}
}

// refuseIfSet takes an operand that stands for something that is not served.
func (r *reader) refuseIfSet(what string) {
	if r.optional() != 0 {
		irread.Refuse(r.pos, what)
	}
}

func (r *reader) partition() {
	r.optional() // the place of its name
	r.refuseIfSet("partition")
}

// alignment decodes 1 + log2 of an alignment. 0 stands for the default.
func (p *Parser) alignment(encoded uint64, otherwise uint8) uint8 {
	if encoded == 0 {
		return otherwise
	}
	return irread.Alignment(1<<min(encoded-1, 63), p.pos)
}

func (r *reader) variable(g *ir.Global) {
	const isConstant, typeIsOfValue, memoryTags, smallModel = 1, 2, 4, 2
	g.Type = r.anyType().Type
	marks, initialiser := r.take(), r.take()
	if marks&typeIsOfValue == 0 {
		damaged(r.pos, "a variable has no type")
	}
	g.Constant, g.Linkage = marks&isConstant != 0, r.linkage()
	if g.Defined == (g.Linkage == ir.ExternWeak) && g.Linkage != ir.External {
		irread.FailAt(r.pos, "a variable must have an initialiser or be external, and an extern_weak one has none")
	}
	r.SizeVariable(g, r.pos)
	g.Align, g.Section = r.alignment(r.take(), g.Align), r.optionalName(r.sections, "section")
	g.Visibility, g.TLS, g.UnnamedAddr = r.visibility(), r.tlsModel(), r.unnamedAddr()
	r.optional() // externally_initialized
	r.optional() // dllimport or dllexport
	r.comdat(g)
	r.refuseAttribute(r.attributeList().function.Refused)
	g.DSOLocal = r.optional() != 0
	r.partition()
	if r.optional()&memoryTags != 0 {
		irread.Refuse(r.pos, "sanitize_memtag")
	}
	if model := r.optional(); model != 0 && model != smallModel {
		irread.Refuse(r.pos, "a code_model other than small")
	}
	if irread.FinishMarks(g); g.Defined {
		g.Init = r.initialiser(initialiser-1, g.Type)
	}
	irread.FinishVariable(g)
}

func (r *reader) alias(g *ir.Global) {
	g.Type, g.IFunc = r.anyType().Type, r.code == moduleIFunc
	r.take() // the address space
	aliasee := r.take()
	if g.Linkage, g.Visibility = r.linkage(), r.visibility(); !g.IFunc {
		r.optional() // dllimport or dllexport
		g.TLS, g.UnnamedAddr = r.tlsModel(), r.unnamedAddr()
	}
	g.DSOLocal = r.optional() != 0
	r.partition()
	irread.FinishMarks(g)
	r.MakeAlias(g, r.initialiser(aliasee, ir.Ptr), r.pos)
}

func (r *reader) function(g *ir.Global) {
	t := r.functionType().Type
	sig := &ir.Signature{Result: r.Types.Elem(t, 0), Variadic: r.Types.Variadic(t), Conv: irread.Convention(count(r.take()), r.pos)}
	if g.Kind, g.Sig = ir.Function, sig; sig.Result != ir.Void {
		r.CheckPassed(g, sig.Result, r.pos)
	}
	r.take() // whether it is a declaration
	g.Linkage = r.linkage()
	attrs := r.attributeList()
	if n := r.Types.Len(t) - 1; n > 0 {
		r.spend(n)
		sig.Params, sig.ParamAttrs = make([]ir.Type, n), make([]ir.ParamAttrs, n)
	}
	for i := range sig.Params {
		sig.Params[i] = r.Types.Elem(t, i+1)
		r.CheckPassed(g, sig.Params[i], r.pos)
	}
	attrs.fill(sig.ParamAttrs, nil)
	if sig.ResultAttrs = attrs.result; g.Defined {
		r.refuseAttribute(attrs.function.Refused)
	}
	attrs.function.Apply(g)
	g.Align, g.Section, g.Visibility = r.alignment(r.take(), 0), r.optionalName(r.sections, "section"), r.visibility()
	r.refuseIfSet("gc")
	g.UnnamedAddr = r.unnamedAddr()
	r.refuseIfSet("prologue")
	r.optional() // dllimport or dllexport
	r.comdat(g)
	r.refuseIfSet("prefix")
	personality := r.optional()
	g.DSOLocal = r.optional() != 0
	r.optional() // the address space
	r.partition()
	if irread.FinishMarks(g); personality != 0 {
		c, _ := r.lookUp(personality - 1)
		irread.SetPersonality(sig, r.initialiser(personality-1, c.Type))
	}
}

// initialiser lays out a constant of type t.
func (r *reader) initialiser(id uint64, t ir.Type) ir.Data {
	r.layOut(id, t, 0)
	return r.data.Finish()
}

// layOut writes a constant that lies at offset. Aggregates go straight into bytes;
// only a scalar or a vector is ever held as a constant of the Func.
func (r *reader) layOut(id uint64, t ir.Type, offset int64) {
	c, table := r.lookUp(id)
	r.checkType(c.Type, t)
	switch r.spend(1); {
	case c.kind == constNull || c.kind == constUndef || c.kind == constPoison:
	case c.kind == constData && t.IsAggregate():
		content, step := table.bytesOf(c), int(r.Types.Size(r.Types.Elem(t, 0)))
		if r.spend(len(content) / 8); step == 1 {
			step = len(content)
		}
		for i := 0; i < len(content); i += step { // as text is written, so that long runs of zeros fall out alike
			r.data.Write(offset+int64(i), content[i:i+step])
		}
	case c.kind == constAggregate && t.IsAggregate():
		for i, element := range table.wordsOf(c) {
			r.layOut(element, r.Types.Elem(t, i), offset+r.Types.Offset(t, i))
		}
	default:
		r.DropConstants()
		r.sawEquivalent = false
		leaf := r.F.Def(r.constant(id).value)
		r.data.WriteLeaf(&r.F, leaf, offset, r.sawEquivalent)
	}
}
