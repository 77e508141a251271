package inspect

import (
	_ "embed" // for the page
	"encoding/json"
	"fmt"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/dagdump"
	"github.com/llc-go/llc-go/internal/mir"
)

// The page's script builds it from one JSON value, and sets all text as text.
// A template package would cost every run of the compiler its start-up.
//
//go:embed page.html
var pageTemplate string

type page struct {
	Name     string        `json:"name"`
	IR       []pageIR      `json:"ir"`
	Blocks   []pageBlock   `json:"blocks"`
	Units    []pageUnit    `json:"units"`
	Listings []pageListing `json:"listings"`
}

type pageIR struct {
	Text    string   `json:"text"`
	Number  int      `json:"number,omitempty"`
	Label   string   `json:"label,omitempty"`
	Remarks []string `json:"remarks,omitempty"`
}

type pageBlock struct {
	Name   string                   `json:"name"`
	Stages []pageStage              `json:"stages"`
	Nodes  map[dag.SDValue]pageNode `json:"nodes"`
}

type pageStage struct {
	Name    string          `json:"name"`
	SVG     string          `json:"svg,omitempty"`
	Note    string          `json:"note,omitempty"`
	Entries []dagdump.Entry `json:"entries,omitempty"`
}

// pageNode has indices into the page's IR and Units.
type pageNode struct {
	IR    []int `json:"ir,omitempty"`
	Units []int `json:"units,omitempty"`
}

type pageUnit struct {
	IR       []int    `json:"ir,omitempty"`
	Chooser  string   `json:"chooser"`
	Rejected []string `json:"rejected,omitempty"`
}

type pageListing struct {
	Title string     `json:"title"`
	Lines []pageLine `json:"lines"`
}

type pageLine struct {
	Text  string     `json:"text"`
	Inst  mir.InstID `json:"inst,omitempty"`
	Units []int      `json:"units,omitempty"`
	Maker string     `json:"maker,omitempty"`
}

func (f *Function) writePage() error {
	if f.Block != "" && f.DumpedBlocks == 0 {
		return nil
	}
	if f.code[Selected] == nil {
		f.attributeFolded()
	}
	blocks, err := f.pageBlocks()
	if err != nil {
		return err
	}
	p := page{Name: "@" + dagdump.Spell(f.Source.Global().Name), Blocks: blocks, Units: []pageUnit{}, Listings: []pageListing{
		{"Before allocation", f.pageCode(f.code[Optimized])}, {"After allocation", f.pageCode(f.code[Allocated])}, {"Assembly", f.pageAssembly()},
	}}
	remarks := f.remarks(true)
	for i, line := range f.lines {
		p.IR = append(p.IR, pageIR{line.text, line.number, line.label, remarks[i]})
	}
	for i, u := range f.units {
		p.Units = append(p.Units, pageUnit{IR: u.lines, Chooser: u.chooser()})
		for _, r := range u.rejected {
			p.Units[i].Rejected = append(p.Units[i].Rejected, r.String())
		}
	}
	var data strings.Builder
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // which would make the pictures half as large again
	if err := encoder.Encode(p); err != nil {
		return err
	}
	// Only these can end a script element, or change how its end is found.
	safe := strings.NewReplacer("</", `<\/`, "<!", `\u003c!`).Replace(data.String())
	f.Write(dagdump.FileStem(f.Source.Global())+".html", []byte(strings.Replace(pageTemplate, "FUNCTION_DATA", safe, 1)))
	return nil
}

func (f *Function) pageBlocks() ([]pageBlock, error) {
	images, err := f.draw()
	if err != nil {
		return nil, err
	}
	blocks := []pageBlock{}
	for _, b := range f.blocks {
		if len(b.pictures) == 0 {
			continue
		}
		out := pageBlock{Name: b.name, Nodes: map[dag.SDValue]pageNode{}}
		for _, p := range b.pictures {
			stage := pageStage{Name: StageNames[p.stage], SVG: string(images[0]), Note: p.WhyNotDrawn()}
			if images = images[1:]; stage.Note != "" {
				if stage.Entries, err = p.Entries(); err != nil {
					return nil, err
				}
			}
			out.Stages = append(out.Stages, stage)
		}
		for v, n := range b.nodes {
			linked := pageNode{IR: n.lines}
			for _, u := range n.units {
				linked.Units = append(linked.Units, u.index)
			}
			out.Nodes[v] = linked
		}
		blocks = append(blocks, out)
	}
	return blocks, nil
}

func (f *Function) pageLine(m *mir.Func, id mir.InstID, text string) pageLine {
	line := pageLine{Text: text, Inst: id}
	if id != 0 {
		var u *unit
		if u, line.Maker = f.origin(m, id); u != nil {
			line.Units = []int{u.index}
		}
	}
	return line
}

// pageCode lists machine code, which is nil if the compilation ended before it.
func (f *Function) pageCode(m *mir.Func) []pageLine {
	lines := []pageLine{}
	if m == nil {
		return lines
	}
	with := func(b mir.BlockID, regs mir.Span) string {
		if regs.Len == 0 {
			return fmt.Sprint("b", b)
		}
		return fmt.Sprintf("b%d(%s)", b, list(m.RegsIn(regs), m.RegName))
	}
	for _, b := range m.Order {
		lines = append(lines, pageLine{Text: with(b, m.Blocks[b].Params) + ":"})
		for id := m.Blocks[b].First; id != 0; id = m.Insts[id].Next {
			lines = append(lines, f.pageLine(m, id, "  "+f.printer(m, b).Instruction(id)))
		}
		if succs := m.Succs(b); len(succs) > 0 {
			lines = append(lines, pageLine{Text: "  -> " + list(succs, func(e mir.Edge) string { return with(e.To, e.Args) })})
		}
	}
	return lines
}

func (f *Function) pageAssembly() []pageLine {
	lines := []pageLine{}
	for _, line := range f.assembly {
		lines = append(lines, f.pageLine(f.code[Placed], line.inst, dagdump.Printable(strings.Replace(line.text, "\t", "  ", 1))))
	}
	return lines
}
