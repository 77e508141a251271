package irtext

import (
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// globalMarks reads linkage, visibility and the like. It reports whether a linkage was written.
func (r *reader) globalMarks(g *ir.Global) (linked bool) {
	for {
		switch r.tok {
		case tLinkage:
			g.Linkage, linked = ir.Linkage(r.num), true
		case tVisibility:
			g.Visibility = ir.Visibility(r.num)
		case tDSOLocal:
			g.DSOLocal = true
		case tUnnamedAddr:
			g.UnnamedAddr = true
		case tIdleMark:
		case tThreadLocal:
			g.TLS = r.threadLocal(g)
			continue
		case tAddrSpace:
			r.addressSpace()
			continue
		default:
			irread.FinishMarks(g)
			return linked
		}
		r.next()
	}
}

// threadLocal reads thread_local, and the model if there is one.
func (r *reader) threadLocal(g *ir.Global) ir.TLSModel {
	if g.Kind == ir.Function {
		failAt(r.pos, "a function cannot be thread_local")
	}
	if r.next(); !r.accept('(') {
		return ir.GeneralDynamic
	}
	model := ir.TLSModel(r.num)
	if !r.accept(tTLSModel) {
		r.expected("localdynamic, initialexec or localexec")
	}
	r.expect(')')
	return model
}

// placement reads a section, a comdat or an attachment, and reports whether there was one.
func (r *reader) placement(g *ir.Global) bool {
	switch r.tok {
	case tSection:
		r.next()
		pos := r.pos
		g.Section = irread.SectionName(string(r.stringValue()), pos)
	case tComdat:
		r.comdat(g)
	case tMetaName:
		r.globalAttachment(g)
	default:
		return false
	}
	return true
}

func (r *reader) comdat(g *ir.Global) {
	irread.CheckComdatMember(g, r.pos)
	r.scratch = append(r.scratch[:0], g.Name...)
	name := token{pos: r.pos, text: r.scratch}
	g.Comdat = g.Name
	if r.next(); r.accept('(') {
		if name = r.token; !r.accept(tComdatName) || name.numbered {
			r.expected("the name of a comdat")
		}
		r.expect(')')
		g.Comdat = string(name.text)
	}
	if r.s.comdatNames.find(&name) == absent {
		failAt(name.pos, "comdat %q is not defined", name.text)
	}
}

func (r *reader) variableOrAlias(g *ir.Global) {
	r.next()
	r.expect('=')
	linked := r.globalMarks(g)
	if g.IFunc = r.accept(tIFunc); g.IFunc || r.accept(tAlias) {
		r.alias(g)
		return
	}
	if g.Constant = r.tok == tConstant; !g.Constant && r.tok != tVariable {
		r.expected("'global', 'constant' or 'alias'")
	}
	r.next()
	pos := r.pos
	g.Type = r.anyType()
	g.Defined = !linked || g.Linkage != ir.External && g.Linkage != ir.ExternWeak
	r.SizeVariable(g, pos)
	if g.Defined {
		g.Init = r.initialiser(g.Type)
	}
	r.variableProperties(g)
	irread.FinishVariable(g)
}

func (r *reader) variableProperties(g *ir.Global) {
	for r.accept(',') {
		switch pos := r.pos; {
		case r.accept(tAlign):
			g.Align = r.alignment()
		case r.accept(tCodeModel):
			if string(r.stringValue()) != "small" {
				refuse(pos, "a code_model other than small")
			}
		case r.accept(tIdleMark), r.placement(g):
		default:
			r.expected("a property of a variable")
		}
	}
	var attrs irread.FuncAttrs
	r.funcAttributes(&attrs)
	attrs.Refused.Check()
}

func (r *reader) alias(g *ir.Global) {
	g.Type = r.anyType()
	r.expect(',')
	pos := r.pos
	// A constant expression may stand here without its type.
	if r.tok != tOp && r.anyType() != ir.Ptr {
		failAt(pos, "an aliasee must be a pointer")
	}
	r.MakeAlias(g, r.initialiser(ir.Ptr), pos)
	for r.accept(',') {
		if r.tok != tMetaName {
			r.expected("a metadata attachment")
		}
		r.globalAttachment(g)
	}
}

// function reads a declaration, or a definition up to its body.
func (r *reader) function(id ir.GlobalID, g *ir.Global) {
	g.Kind, g.Defined, g.Sig = ir.Function, r.tok == tDefine, &ir.Signature{}
	for r.next(); r.tok == tMetaName; {
		r.attachment()
	}
	r.globalMarks(g)
	sig := g.Sig
	sig.Conv = r.convention()
	sig.ResultAttrs = r.paramAttributes()
	pos := r.pos
	if sig.Result = r.anyType(); sig.Result != ir.Void {
		r.CheckPassed(g, sig.Result, pos)
	}
	if !r.accept(tGlobal) {
		r.expected("the name of a function")
	}
	r.parameters(g)
	r.globalMarks(g)
	r.functionProperties(g)
	if g.Defined && r.tok != '{' {
		r.expectedMark('{')
	}
	r.s.intrinsics[id] = irread.FinishFunction(g)
}

func (r *reader) parameters(g *ir.Global) {
	sig, mark := g.Sig, len(r.typeStack)
	r.F.ArgAttrs = r.F.ArgAttrs[:0]
	for r.expect('('); !sig.Variadic && r.listContinues(len(r.typeStack) == mark, ')'); {
		if sig.Variadic = r.accept(tDots); sig.Variadic {
			break
		}
		text := paramText{pos: ir.Pos(r.pos)}
		t, attrs := r.parameter()
		r.typeStack, r.F.ArgAttrs = append(r.typeStack, t), append(r.F.ArgAttrs, attrs)
		r.CheckPassed(g, t, int(text.pos))
		if g.Defined {
			if r.tok == tLocal {
				text = paramText{ir.Pos(r.pos), true}
			}
			r.s.params = append(flat.Reserve(r.s.params, 1), text)
		}
		r.accept(tLocal)
	}
	r.expect(')')
	sig.Params, sig.ParamAttrs = r.paramTypes.Clone(r.typeStack[mark:]), r.paramAttrs.Clone(r.F.ArgAttrs)
	r.typeStack = r.typeStack[:mark]
}

func (r *reader) functionProperties(g *ir.Global) {
	var attrs irread.FuncAttrs
	for {
		r.funcAttributes(&attrs)
		if r.accept(tPersonality) {
			irread.SetPersonality(g.Sig, r.initialiser(r.sizedType()))
		} else if r.tok == tMetaName && !g.Defined || !r.placement(g) {
			break // a declaration's attachments come first, so a name here starts named metadata
		}
	}
	if g.Defined {
		attrs.Refused.Check()
	}
	attrs.Apply(g)
}
