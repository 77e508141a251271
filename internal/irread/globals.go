package irread

import (
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
)

// FinishMarks checks a global's linkage against its visibility, and sets what they imply.
func FinishMarks(g *ir.Global) {
	g.DSOLocal = g.DSOLocal || g.Linkage.IsLocal() || g.Visibility != ir.Default && g.Linkage != ir.ExternWeak
	if g.Linkage.IsLocal() && g.Visibility != ir.Default {
		FailAt(int(g.Pos), "a private or internal symbol must have the default visibility")
	}
}

// SectionName checks the name of a section, and returns it.
func SectionName(name string, pos int) string {
	if strings.Contains(name, "\x00") {
		FailAt(pos, "the name of a section cannot hold a zero byte")
	}
	return name
}

// CheckComdatMember makes sure that g can be in a comdat.
func CheckComdatMember(g *ir.Global, pos int) {
	if !g.Defined {
		FailAt(pos, "a declaration cannot be in a comdat")
	}
}

// SizeVariable checks the type of a variable whose linkage is known, and sets its size and its default alignment.
func (b *Builder) SizeVariable(g *ir.Global, pos int) {
	if g.Defined || b.Types.Sized(g.Type) || !g.Type.IsAggregate() {
		b.CheckSized(g.Type, pos)
		g.Size = b.Types.Size(g.Type)
		g.Align = b.defaultAlign(g)
	}
}

// defaultAlign is the alignment of a variable that states none. Where this module's
// definition is the final one, LLVM's optimiser assumes more than the ABI asks.
func (b *Builder) defaultAlign(g *ir.Global) uint8 {
	const vectorSize = 16
	align := b.Types.Align(g.Type)
	if !g.Defined || g.Linkage != ir.External && !g.Linkage.IsLocal() {
		return Log2(align)
	}
	inner := g.Type
	for inner.Kind() == ir.KindArray {
		inner = b.Types.Elem(inner, 0)
	}
	switch {
	case g.Size > vectorSize || inner.Lanes() != 0 && g.Size == vectorSize:
		align = max(align, vectorSize)
	case inner.Kind() == ir.KindStruct:
		align = max(align, b.Types.Layout.PointerSize)
	}
	return Log2(align)
}

// FinishVariable checks a variable that is complete.
func FinishVariable(g *ir.Global) {
	switch {
	case g.Linkage == ir.Common && (g.Constant || g.Comdat != "" || len(g.Init.Chunks)+len(g.Init.Relocs) != 0):
		FailAt(int(g.Pos), "a common variable must be zero, not constant, and in no comdat")
	case g.Linkage == ir.Appending && g.Type.Kind() != ir.KindArray:
		FailAt(int(g.Pos), "an appending variable must be an array")
	case g.Linkage == ir.Common && g.TLS != ir.NotThreadLocal:
		g.Linkage = ir.Weak // which merges likewise, and which every assembler can make thread-local
	}
}

// MakeAlias completes an alias or an ifunc, whose type and linkage are known.
func (b *Builder) MakeAlias(g *ir.Global, aliasee ir.Data, pos int) {
	if g.Kind, g.Defined, g.Init = ir.Alias, true, aliasee; b.Types.Sized(g.Type) {
		g.Size = min(b.Types.Size(g.Type), ir.MaxSize)
	}
	if len(g.Init.Relocs) != 1 || g.Init.Relocs[0].Minus != ir.NoGlobal {
		FailAt(pos, "an aliasee must be a global, or an offset from one")
	}
	if g.IFunc && g.Linkage == ir.Private { // the linker needs its symbol
		g.Linkage = ir.Internal
	}
	if g.Linkage == ir.Common || g.Linkage == ir.Appending || g.Linkage == ir.ExternWeak {
		FailAt(int(g.Pos), "an alias cannot have this linkage")
	}
}

// FinishAliases is called once all globals are read. spell names one for a message.
func FinishAliases(m *ir.Module, spell func(*ir.Global) string) {
	checkAliases(m.Globals, spell)
	markIFuncs(m.Globals)
}

// checkAliases makes sure that every chain of aliases ends at a definition.
func checkAliases(globals []ir.Global, spell func(*ir.Global) string) {
	walk := make([]int, len(globals)) // the last start from which each alias was reached, plus one
	for start := range globals {
		for id := start; globals[id].Kind == ir.Alias && walk[id] == 0; {
			walk[id] = start + 1
			g := &globals[id]
			id = int(globals[id].Init.Relocs[0].Target)
			if walk[id] == start+1 {
				FailAt(int(g.Pos), "alias %s leads back to itself", spell(g))
			}
			if !globals[id].Defined || globals[id].Linkage == ir.AvailableExternally && globals[start].Linkage != ir.AvailableExternally {
				FailAt(int(g.Pos), "alias %s must lead to a definition", spell(g))
			}
		}
	}
}

// markIFuncs makes an ifunc of each alias of one. All are reached through the GOT, where the loader puts what their resolvers return.
func markIFuncs(globals []ir.Global) {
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

// CheckPassed checks the type of a parameter or the result of g. A declaration may
// mention types that could not be passed: those are refused at a call.
func (b *Builder) CheckPassed(g *ir.Global, t ir.Type, pos int) {
	special := t.Kind() == ir.KindMetadata || t.Kind() == ir.KindToken
	if g.Defined || !t.IsAggregate() && (!special || !strings.HasPrefix(g.Name, IntrinsicPrefix)) {
		b.CheckSized(t, pos)
	}
}

// SetPersonality gives a function the personality that a constant names.
func SetPersonality(sig *ir.Signature, constant ir.Data) {
	if sig.HasPersonality, sig.Personality = true, ir.NoGlobal; len(constant.Relocs) == 1 {
		sig.Personality = constant.Relocs[0].Target
	}
}

// FinishFunction checks a function that is complete but for its body. If it is an intrinsic, it returns that.
func FinishFunction(g *ir.Global) (known *Intrinsic) {
	switch l := g.Linkage; {
	case g.Defined && (l == ir.ExternWeak || l == ir.Common || l == ir.Appending):
		FailAt(int(g.Pos), "the definition of a function cannot have this linkage")
	case !g.Defined && l != ir.External && l != ir.ExternWeak:
		FailAt(int(g.Pos), "a declaration must be external or extern_weak")
	}
	if strings.HasPrefix(g.Name, IntrinsicPrefix) {
		if g.Defined {
			FailAt(int(g.Pos), "an intrinsic cannot be defined")
		}
		known = FindIntrinsic([]byte(g.Name))
		g.Sig.Intrinsic = known.id
	}
	return known
}
