package irtext

import (
	"cmp"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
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
			g.DSOLocal = g.DSOLocal || g.Linkage.IsLocal() || g.Visibility != ir.Default && g.Linkage != ir.ExternWeak
			if g.Linkage.IsLocal() && g.Visibility != ir.Default {
				failAt(int(g.Pos), "a private or internal symbol must have the default visibility")
			}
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
		if g.Section = string(r.stringValue()); strings.Contains(g.Section, "\x00") {
			failAt(pos, "the name of a section cannot hold a zero byte")
		}
	case tComdat:
		r.comdat(g)
	case tMetaName:
		g.Associated = g.Associated || string(r.text) == "associated"
		r.globalAttachment()
	default:
		return false
	}
	return true
}

func (r *reader) comdat(g *ir.Global) {
	if !g.Defined {
		failAt(r.pos, "a declaration cannot be in a comdat")
	}
	name := token{pos: r.pos, text: []byte(g.Name)}
	if r.next(); r.accept('(') {
		if name = r.token; !r.accept(tComdatName) || name.numbered {
			r.expected("the name of a comdat")
		}
		r.expect(')')
	}
	if r.s.comdatNames.find(&name) == absent {
		failAt(name.pos, "comdat %q is not defined", name.text)
	}
	g.Comdat = string(name.text)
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
	if g.Defined || r.types.Sized(g.Type) || !g.Type.IsAggregate() {
		r.checkSized(g.Type, pos)
		g.Size = r.types.Size(g.Type)
		g.Align = r.defaultAlign(g)
	}
	if g.Defined {
		g.Init = r.initialiser(g.Type)
	}
	r.variableProperties(g)
	switch {
	case g.Linkage == ir.Common && (g.Constant || g.Comdat != "" || len(g.Init.Chunks)+len(g.Init.Relocs) != 0):
		failAt(int(g.Pos), "a common variable must be zero, not constant, and in no comdat")
	case g.Linkage == ir.Appending && g.Type.Kind() != ir.KindArray:
		failAt(int(g.Pos), "an appending variable must be an array")
	case g.Linkage == ir.Common && g.TLS != ir.NotThreadLocal:
		g.Linkage = ir.Weak // which merges likewise, and which every assembler can make thread-local
	}
}

// defaultAlign is the alignment of a variable that states none. Where this module's
// definition is the final one, LLVM's optimiser assumes more than the ABI asks.
func (r *reader) defaultAlign(g *ir.Global) uint8 {
	const vectorSize = 16
	align := r.types.Align(g.Type)
	if !g.Defined || g.Linkage != ir.External && !g.Linkage.IsLocal() {
		return log2(align)
	}
	inner := g.Type
	for inner.Kind() == ir.KindArray {
		inner = r.types.Elem(inner, 0)
	}
	switch {
	case g.Size > vectorSize || inner.Lanes() != 0 && g.Size == vectorSize:
		align = max(align, vectorSize)
	case inner.Kind() == ir.KindStruct:
		align = max(align, r.types.Layout.PointerSize)
	}
	return log2(align)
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
	var attrs funcAttrs
	r.funcAttributes(&attrs)
	r.refuseAttribute(attrs.refused)
}

func (r *reader) alias(g *ir.Global) {
	g.Kind, g.Defined, g.Type = ir.Alias, true, r.anyType()
	if r.types.Sized(g.Type) {
		g.Size = min(r.types.Size(g.Type), ir.MaxSize)
	}
	r.expect(',')
	pos := r.pos
	// A constant expression may stand here without its type.
	if r.tok != tOp && r.anyType() != ir.Ptr {
		failAt(pos, "an aliasee must be a pointer")
	}
	g.Init = r.initialiser(ir.Ptr)
	if len(g.Init.Relocs) != 1 || g.Init.Relocs[0].Minus != ir.NoGlobal {
		failAt(pos, "an aliasee must be a global, or an offset from one")
	}
	for r.accept(',') {
		if r.tok != tMetaName {
			r.expected("a metadata attachment")
		}
		r.globalAttachment()
	}
	if g.IFunc && g.Linkage == ir.Private { // the linker needs its symbol
		g.Linkage = ir.Internal
	}
	if g.Linkage == ir.Common || g.Linkage == ir.Appending || g.Linkage == ir.ExternWeak {
		failAt(int(g.Pos), "an alias cannot have this linkage")
	}
}

// checkAliases makes sure that every chain of aliases ends at a definition.
func (r *reader) checkAliases() {
	globals := r.s.Module.Globals
	walk := make([]int, len(globals)) // the last start from which each alias was reached, plus one
	for start := range globals {
		for id := start; globals[id].Kind == ir.Alias && walk[id] == 0; {
			walk[id] = start + 1
			pos := int(globals[id].Pos)
			id = int(globals[id].Init.Relocs[0].Target)
			if walk[id] == start+1 {
				failAt(pos, "alias %s leads back to itself", r.spelling(pos))
			}
			if !globals[id].Defined || globals[id].Linkage == ir.AvailableExternally && globals[start].Linkage != ir.AvailableExternally {
				failAt(pos, "alias %s must lead to a definition", r.spelling(pos))
			}
		}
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
		r.checkPassed(g, sig.Result, pos)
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

	switch l := g.Linkage; {
	case g.Defined && (l == ir.ExternWeak || l == ir.Common || l == ir.Appending):
		failAt(int(g.Pos), "the definition of a function cannot have this linkage")
	case !g.Defined && l != ir.External && l != ir.ExternWeak:
		failAt(int(g.Pos), "a declaration must be external or extern_weak")
	}
	if strings.HasPrefix(g.Name, intrinsicPrefix) {
		if g.Defined {
			failAt(int(g.Pos), "an intrinsic cannot be defined")
		}
		r.s.intrinsics[id] = findIntrinsic([]byte(g.Name))
		sig.Intrinsic = r.s.intrinsics[id].id
	}
}

// checkPassed checks the type of a parameter or the result of g. A declaration may
// mention types that could not be passed: those are refused at a call.
func (r *reader) checkPassed(g *ir.Global, t ir.Type, pos int) {
	special := t == metadataType || t.Kind() == ir.KindToken
	if g.Defined || !t.IsAggregate() && (!special || !strings.HasPrefix(g.Name, intrinsicPrefix)) {
		r.checkSized(t, pos)
	}
}

func (r *reader) parameters(g *ir.Global) {
	sig, mark := g.Sig, len(r.typeStack)
	r.f.ArgAttrs = r.f.ArgAttrs[:0]
	for r.expect('('); !sig.Variadic && r.listContinues(len(r.typeStack) == mark, ')'); {
		if sig.Variadic = r.accept(tDots); sig.Variadic {
			break
		}
		text := paramText{pos: ir.Pos(r.pos)}
		t, attrs := r.parameter()
		r.typeStack, r.f.ArgAttrs = append(r.typeStack, t), append(r.f.ArgAttrs, attrs)
		r.checkPassed(g, t, int(text.pos))
		if g.Defined {
			if r.tok == tLocal {
				text = paramText{ir.Pos(r.pos), true}
			}
			r.s.params = append(r.s.params, text)
		}
		r.accept(tLocal)
	}
	r.expect(')')
	sig.Params = append(sig.Params, r.typeStack[mark:]...)
	sig.ParamAttrs = append(sig.ParamAttrs, r.f.ArgAttrs...)
	r.typeStack = r.typeStack[:mark]
}

func (r *reader) functionProperties(g *ir.Global) {
	var attrs funcAttrs
	for {
		r.funcAttributes(&attrs)
		if r.accept(tPersonality) {
			g.Sig.HasPersonality, g.Sig.Personality = true, ir.NoGlobal
			if relocs := r.initialiser(r.sizedType()).Relocs; len(relocs) == 1 {
				g.Sig.Personality = relocs[0].Target
			}
		} else if r.tok == tMetaName && !g.Defined || !r.placement(g) {
			break // a declaration's attachments come first, so a name here starts named metadata
		}
	}
	if g.Defined {
		r.refuseAttribute(attrs.refused)
	}
	g.Align, g.Sig.Attrs, g.Sig.FramePointer = attrs.align, attrs.flags, attrs.framePointer
	g.Sig.Interrupt, g.Sig.StackAlign = attrs.interrupt, attrs.stackAlign
	g.Sig.CPU, g.Sig.Features, g.Sig.BufferSize = attrs.cpu, attrs.features, cmp.Or(attrs.bufferSize, ir.DefaultBufferSize)
}

// markIFuncs makes an ifunc of each alias of one. All are reached through the GOT, where the loader puts what their resolvers return.
func (r *reader) markIFuncs() {
	globals := r.s.Module.Globals
	known := make([]bool, len(globals))
	var chain []int
	for start := range globals {
		id := start
		for chain = chain[:0]; globals[id].Kind == ir.Alias && !globals[id].IFunc && !known[id]; id = int(globals[id].Init.Relocs[0].Target) {
			chain = append(chain, id)
		}
		for _, link := range chain {
			globals[link].IFunc, known[link] = globals[id].IFunc, true
		}
		if g := &globals[start]; g.IFunc {
			g.DSOLocal = false
		}
	}
}
