package dagdump

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
)

func isPlain(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '_' || r == '.' || r == '-'
}

// escape writes each byte of name that keep refuses as a mark and two hexadecimal digits.
func escape(name string, mark byte, keep func(i int, c byte) bool) string {
	var out []byte
	for i, c := range []byte(name) {
		if keep(i, c) {
			out = append(out, c)
		} else {
			out = fmt.Appendf(out, "%c%02X", mark, c)
		}
	}
	return string(out)
}

// Spell returns a name as IR writes it after its sigil, in printable ASCII.
func Spell(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return !isPlain(r) }) {
		return name
	}
	return `"` + escape(name, '\\', func(_ int, c byte) bool { return c >= ' ' && c <= '~' && c != '"' && c != '\\' }) + `"`
}

// Printable returns text in printable ASCII, with other bytes as IR escapes them.
func Printable(text string) string {
	return escape(strings.ReplaceAll(text, "\t", " "), '\\', func(_ int, c byte) bool { return c >= ' ' && c <= '~' })
}

// maxStem leaves room for the rest of a file's name within the usual limit of 255 bytes.
const maxStem = 160

// FileStem returns the start of the names of a function's dumps. It is safe in a
// path and on a command line, and no other function of the module has it.
func FileStem(g *ir.Global) string {
	if g.Unnamed {
		return "@" + g.Name
	}
	stem := escape(g.Name, '%', func(i int, c byte) bool { return isPlain(rune(c)) && (i > 0 || c != '.' && c != '-') })
	if len(stem) > maxStem {
		sum := sha256.Sum256([]byte(g.Name))
		return fmt.Sprintf("%s+%x", stem[:maxStem], sum[:8])
	}
	return stem
}
