package obj

import "github.com/llc-go/llc-go/internal/ir"

// alias is another name for a point in a function or variable, its base.
type alias struct {
	id     ir.GlobalID
	base   ir.GlobalID
	offset int64
}

// findAliasesAndUsed fills in l.aliases and l.retained, on which the choice of sections depends.
func (l *layout) findAliasesAndUsed() {
	globals := l.module.Globals
	resolved := map[ir.GlobalID]alias{}
	var used []ir.Reloc
	for i := range globals {
		g := &globals[i]
		if g.Kind == ir.Variable && g.Name == usedList {
			used = g.Init.Relocs
		}
		if g.Associated {
			l.retained[ir.GlobalID(i)] = true
		}
		if g.Kind != ir.Alias || !isEmitted(g) {
			continue
		}
		a := l.resolveAlias(ir.GlobalID(i), resolved)
		if a.base == ir.NoGlobal || !hasSection(&globals[a.base]) {
			l.refuse(g, "alias %q does not lead to a function or variable that this module defines", g.Name)
			return
		}
		if g.IFunc && globals[a.base].Kind != ir.Function {
			l.refuse(g, "the resolver of %q must be a function", g.Name)
			return
		}
		l.aliases[a.base] = append(l.aliases[a.base], a)
	}
	for _, r := range used {
		if a, ok := resolved[r.Target]; ok {
			r.Target = a.base
		}
		l.retained[r.Target] = true
	}
}

func hasSection(g *ir.Global) bool {
	return isEmitted(g) && g.Linkage != ir.Common && g.Linkage != ir.Appending && g.Section != metadataSection
}

// resolveAlias follows a chain of aliases to its base, which is ir.NoGlobal if it
// has none. It notes every link in resolved, so that no chain is walked twice.
func (l *layout) resolveAlias(id ir.GlobalID, resolved map[ir.GlobalID]alias) alias {
	globals := l.module.Globals
	var chain []ir.GlobalID
	end := alias{base: id}
	for end.base != ir.NoGlobal && globals[end.base].Kind == ir.Alias {
		if known, ok := resolved[end.base]; ok {
			end = known
			break
		}
		aliasee := globals[end.base].Init.Relocs
		if len(aliasee) != 1 || aliasee[0].Minus != ir.NoGlobal || len(chain) == len(globals) {
			return alias{base: ir.NoGlobal}
		}
		chain = append(chain, end.base)
		end.base = aliasee[0].Target
	}
	for i := len(chain) - 1; i >= 0; i-- {
		end.id = chain[i]
		end.offset += globals[end.id].Init.Relocs[0].Addend
		resolved[end.id] = end
	}
	return end
}

// aliasSize returns the size of an alias of a variable: its own if the module
// gives one, else the rest of the variable.
func (l *layout) aliasSize(a alias) int64 {
	if size := l.module.Globals[a.id].Size; size > 0 {
		return size
	}
	return max(l.module.Globals[a.base].Size-max(a.offset, 0), 0)
}
