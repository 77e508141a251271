package irread

import (
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
)

// AddModuleAsm adds a line of module assembly, unless it is blank and would be the first.
func AddModuleAsm(m *ir.Module, line ir.AsmText) {
	if len(m.Asm) > 0 || strings.TrimSpace(line.Text) != "" {
		m.Asm = append(m.Asm, line)
	}
}

// AddComdat notes how the linker chooses among the copies of a comdat. It reports whether selection is a keyword for that.
func AddComdat(m *ir.Module, name []byte, selection string, pos int) (valid bool) {
	switch selection {
	case "any":
	case "nodeduplicate", "noduplicates":
		if m.Undeduplicated == nil {
			m.Undeduplicated = map[string]bool{}
		}
		m.Undeduplicated[string(name)] = true
	case "exactmatch", "largest", "samesize": // ELF cannot say these
		Refuse(pos, "comdat "+selection)
	default:
		return false
	}
	return true
}

// Attach notes that g has metadata of that kind.
func Attach(g *ir.Global, kind string, pos int) {
	switch kind {
	case "associated":
		g.Associated = true
	case "absolute_symbol", "exclude", "kcfi_type", "pcsections":
		Refuse(pos, "!"+kind)
	}
}

// SetModuleFlag applies a flag that bears on code. It asks for the value in the form that the flag has.
func SetModuleFlag(m *ir.Module, name string, pos int, number func() int64, text func() string) {
	const kernelModel, mediumModel, largeModel = 2, 3, 4
	switch name {
	case "target-abi":
		m.ABI = text()
	case "Debug Info Version":
		m.DebugInfoVersion = number()
	case "Dwarf Version":
		m.DWARFVersion = number()
	case "PIE Level":
		m.PIE = number() != 0
	case "stack-protector-guard":
		if m.GlobalCanary = text() == "global"; !m.GlobalCanary {
			Refuse(pos, `the module flag "`+name+`"`)
		}
	case "stack-protector-guard-reg", "stack-protector-guard-offset", "stack-protector-guard-symbol":
		Refuse(pos, `the module flag "`+name+`"`)
	case "Code Model":
		if model := number(); model == kernelModel || model == largeModel {
			Refuse(pos, "the kernel or large code model")
		} else if model == mediumModel {
			m.CodeModel = "medium"
		}
	case "cf-protection-branch":
		if number() != 0 {
			m.TracksBranches = ir.Pos(pos)
		}
	case "cf-protection-return":
		m.ShadowsReturns = number() != 0
	case "branch-target-enforcement", "sign-return-address", "kcfi", "override-stack-alignment":
		if number() != 0 {
			Refuse(pos, `the module flag "`+name+`"`)
		}
	}
}
