package obj

import (
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
)

// Names tells how a module's symbols and local labels are spelled. It does not
// change once made, so workers share it.
//
// Private globals and generated labels start with a stem, ".L" and as many
// underscores as it takes for no other symbol to start that way. After the stem,
// a generated label has one of the tags below and a private global has none.
type Names struct {
	stem    string
	globals []globalName
	byName  map[string]ir.GlobalID // of all that are not temporary; a definition wins over a declaration
	shared  bool                   // some globals have the same symbol, as "f" and "\01f" do
}

const (
	blockTag   = "BB"
	literalTag = "CPI"
	globalTag  = "GV" // with its number, a temporary global whose own name will not do
)

type globalName struct {
	text      string
	temporary bool // the stem comes before text, and objects need no symbol for it
	quoted    bool

	// standIn is set for a local symbol that needs quotes. Instructions name it by a
	// generated label, as GNU as finds x86 operand syntax even inside quotes.
	standIn bool
}

// NewNames chooses the names of m's symbols.
func NewNames(m *ir.Module) *Names {
	n := &Names{stem: ".L", globals: make([]globalName, len(m.Globals))}
	n.byName = make(map[string]ir.GlobalID, len(m.Globals))
	var unnamed []ir.GlobalID
	for i := range m.Globals {
		g, id := &m.Globals[i], ir.GlobalID(i)
		text, verbatim := strings.CutPrefix(g.Name, "\x01")
		nameless := g.Unnamed || text == ""
		switch {
		case g.Linkage == ir.Private || nameless && g.Linkage.IsLocal():
			if nameless || verbatim || !isWord(text) || hasTag(text) {
				text = globalTag + strconv.Itoa(i)
			}
			n.globals[i] = globalName{text: text, temporary: true}
		case nameless:
			unnamed = append(unnamed, id)
		default:
			n.add(id, text, isEmitted(g))
			n.globals[i].standIn = n.globals[i].quoted && g.Linkage.IsLocal()
		}
	}
	for i, id := range unnamed {
		text := "__unnamed_" + strconv.Itoa(i+1)
		for n.lookUp(text) != ir.NoGlobal {
			text += "_"
		}
		n.add(id, text, true)
	}
	return n
}

func (n *Names) add(id ir.GlobalID, text string, defined bool) {
	n.globals[id] = globalName{text: text, quoted: !isPlain(text)}
	taken := n.lookUp(text) != ir.NoGlobal
	n.shared = n.shared || taken
	if defined || !taken {
		n.byName[text] = id
	}
	if rest, ok := strings.CutPrefix(text, n.stem); ok {
		n.stem += strings.Repeat("_", len(rest)-len(strings.TrimLeft(rest, "_"))+1)
	}
}

// lookUp returns the global whose symbol has that name, or ir.NoGlobal.
func (n *Names) lookUp(name string) ir.GlobalID {
	if id, ok := n.byName[name]; ok {
		return id
	}
	return ir.NoGlobal
}

// owner returns the one global that stands for all those with id's symbol.
func (n *Names) owner(id ir.GlobalID) ir.GlobalID {
	if g := &n.globals[id]; n.shared && !g.temporary {
		return n.byName[g.text]
	}
	return id
}

// symbol returns the name of a global's symbol.
func (n *Names) symbol(id ir.GlobalID) string {
	if g := &n.globals[id]; g.temporary {
		return n.stem + g.text
	}
	return n.globals[id].text
}

// isEmitted reports whether the output defines g.
func isEmitted(g *ir.Global) bool { return g.Defined && g.Linkage != ir.AvailableExternally }

// AppendGlobal appends a global's symbol as assembly spells it.
func (n *Names) AppendGlobal(dst []byte, id ir.GlobalID) []byte {
	g := &n.globals[id]
	switch {
	case g.standIn:
		return strconv.AppendInt(append(append(dst, n.stem...), globalTag...), int64(id), 10)
	case g.quoted:
		return appendQuotedSymbol(dst, g.text)
	case g.temporary:
		dst = append(dst, n.stem...)
	}
	return append(dst, g.text...)
}

// AppendExtern appends a symbol that the module need not declare.
func (n *Names) AppendExtern(dst []byte, name string) []byte {
	if isPlain(name) {
		return append(dst, name...)
	}
	return appendQuotedSymbol(dst, name)
}

// AppendLabel appends a local label of the function at that index in the slice of Code.
func (n *Names) AppendLabel(dst []byte, function, label int) []byte {
	return n.appendNumbered(dst, blockTag, function, label)
}

// AppendLiteralLabel appends the label of one of a function's Literals.
func (n *Names) AppendLiteralLabel(dst []byte, function, index int) []byte {
	return n.appendNumbered(dst, literalTag, function, index)
}

func (n *Names) appendNumbered(dst []byte, tag string, function, index int) []byte {
	dst = append(append(dst, n.stem...), tag...)
	dst = append(strconv.AppendInt(dst, int64(function), 10), '_')
	return strconv.AppendInt(dst, int64(index), 10)
}

func hasTag(name string) bool {
	return strings.HasPrefix(name, blockTag) || strings.HasPrefix(name, literalTag) || strings.HasPrefix(name, globalTag)
}

// isWord reports whether every byte of name may continue an unquoted symbol.
func isWord(name string) bool {
	for i := range len(name) {
		if !inWord[name[i]] {
			return false
		}
	}
	return true
}

var inWord = func() (table [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$" {
		table[c] = true
	}
	return table
}()

// isPlain reports whether name needs no quotes. A dot before a digit would start a number.
func isPlain(name string) bool {
	start := strings.TrimPrefix(name, ".")
	return start != "" && start[0]-'0' >= 10 && start[0] != '$' && isWord(name)
}

// appendQuotedSymbol quotes a symbol. Assemblers know only two escapes there, \" and \\.
func appendQuotedSymbol(dst []byte, name string) []byte {
	dst = append(dst, '"')
	for i := range len(name) {
		if name[i] == '"' || name[i] == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, name[i])
	}
	return append(dst, '"')
}
