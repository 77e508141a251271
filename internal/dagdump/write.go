package dagdump

import (
	"fmt"
	"strings"

	"github.com/llc-go/llc-go/dag"
)

var (
	textPrefixes = [...]string{Data: "", Flags: "flags ", Chain: "chain "}
	dotStyles    = [...]string{Data: "", Flags: ", color=red, style=bold", Chain: ", color=blue, style=dashed"}
)

// heading returns a node's place in the schedule, its number, type and operation, and its operands in order.
func (r *row) heading() string {
	heading, separator := fmt.Sprintf("t%d: %s = %s", r.ID, r.Type, r.Operation), " "
	for _, u := range r.uses {
		heading, separator = fmt.Sprintf("%s%s%st%d", heading, separator, textPrefixes[u.Kind], u.Of), ", "
	}
	if r.Order != 0 {
		return fmt.Sprintf("%d. %s", r.Order, heading)
	}
	return heading
}

func (n *Node) remarks() []string {
	var remarks []string
	if n.Rule != "" {
		remarks = append(remarks, "rule "+n.Rule)
	} else if n.Selected {
		remarks = append(remarks, "hook")
	}
	if n.Exported {
		remarks = append(remarks, "exported")
	}
	return remarks
}

// Entry is the text of a node.
type Entry struct {
	Node dag.SDValue `json:"node"`
	Text string      `json:"text"`
}

// Entries returns a line for each node, followed by its instructions.
func (p *Picture) Entries() ([]Entry, error) {
	rows, err := p.rows()
	entries := make([]Entry, len(rows))
	for i, r := range rows {
		text := "  " + r.heading()
		if remarks := r.remarks(); remarks != nil {
			text += "  ; " + strings.Join(remarks, ", ")
		}
		entries[i] = Entry{r.ID, strings.Join(append([]string{text}, r.Instructions...), "\n        ")}
	}
	return entries, err
}

// Text returns the title and the entries.
func (p *Picture) Text() ([]byte, error) {
	entries, err := p.Entries()
	out := []byte(p.Title + "\n")
	for _, e := range entries {
		out = append(append(out, e.Text...), '\n')
	}
	return out, err
}

// DOT returns the picture for Graphviz. Operands lie above their users, and each edge that is no chain has its operand's number.
func (p *Picture) DOT() ([]byte, error) {
	rows, err := p.rows()
	out := fmt.Appendf(nil, "digraph {\n\tlabel=%s;\n\tlabelloc=t;\n\trankdir=BT;\n\tordering=out;\n", dotLabel(p.Title))
	out = append(out, "\tfontname=monospace;\n\tranksep=0.25;\n\tnode [shape=box, fontname=monospace, height=0.3, margin=\"0.2,0.05\"];\n\tedge [fontname=monospace, fontsize=11];\n"...)
	for _, r := range rows {
		style := "style=rounded"
		if r.Selected {
			style = "style=filled, fillcolor=lightyellow"
		}
		lines := append(append([]string{r.heading()}, r.remarks()...), r.Instructions...)
		out = fmt.Appendf(out, "\tt%d [label=%s, %s];\n", r.ID, dotLabel(lines...), style)
		for _, u := range r.uses {
			label := fmt.Sprint(u.place)
			if u.Kind == Chain {
				label = ""
			}
			out = fmt.Appendf(out, "\tt%d -> t%d [label=%q%s];\n", r.ID, u.Of, label, dotStyles[u.Kind])
		}
	}
	return append(out, "}\n"...), err
}

// dotEscaper covers what Graphviz interprets in a quoted label: quotes, escapes such as \N, and HTML's entities.
var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// dotWidth is where a line of a label is broken. Graphviz refuses very long runs of text and very wide nodes.
const dotWidth = 160

// dotLabel quotes lines of printable ASCII, each set flush left.
func dotLabel(lines ...string) string {
	var label strings.Builder
	for _, line := range lines {
		for ; line != ""; line = line[min(len(line), dotWidth):] {
			label.WriteString(dotEscaper.Replace(line[:min(len(line), dotWidth)]) + `\l`)
		}
	}
	return `"` + label.String() + `"`
}

// Visit calls f with each node and its operands, which are in order.
func (p *Picture) Visit(f func(Node, []Operand)) error {
	rows, err := p.rows()
	for _, r := range rows {
		operands := make([]Operand, len(r.uses))
		for i, u := range r.uses {
			operands[i] = u.Operand
		}
		f(r.Node, operands)
	}
	return err
}
