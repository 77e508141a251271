package inspect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/internal/dagdump"
	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
)

// asmLine is a line of assembly, without its end.
type asmLine struct {
	text string
	inst mir.InstID // or 0 for a label, a directive or data
	step int        // how many of the function's steps start here or earlier
}

// listAssembly emits a copy of the finished code as text, whatever the output is. While
// the emitter moves text about, each instruction's lines start with its number between NULs.
func (f *Function) listAssembly(names *obj.Names, place int, assemble func(*emit.AsmSite) emit.Assembly) {
	e := emit.Emitter{Assemble: assemble}
	e.Printed = func(id mir.InstID, start int) {
		text := string(e.Text[start:])
		e.Text = e.Text[:start]
		for line := range strings.Lines(text) {
			e.Text = fmt.Appendf(e.Text, "\x00%d\x00%s", id, line)
		}
	}
	m, offset, step := clone(f.code[Placed]), 0, 0
	m.Trace = new(mir.Trace)
	code := e.Function(m, &f.Target.Emit, f.Selector.Setting(), names, place)
	for text := range strings.Lines(string(code.Text)) {
		line := asmLine{text: strings.TrimSuffix(text, "\n")}
		if rest, isInstruction := strings.CutPrefix(line.text, "\x00"); isInstruction {
			number, text, _ := strings.Cut(rest, "\x00")
			id, _ := strconv.Atoi(number)
			line = asmLine{text: text, inst: mir.InstID(id)}
		}
		for step < len(m.Trace.Steps) && int(m.Trace.Steps[step].Text) <= offset {
			step++
		}
		line.step, offset = step, offset+len(text)
		f.assembly = append(f.assembly, line)
	}
}

// makers names what adds the instructions that are first seen at each point.
var makers = [numPoints]string{
	Selected: "the selector", Optimized: "a pass before allocation", Allocated: "the register allocator",
	Framed: "the frame stage", Placed: "a pass after the frame stage",
}

// origin returns the unit that an instruction of m is from, if any, and what made the instruction.
func (f *Function) origin(m *mir.Func, id mir.InstID) (*unit, string) {
	born := Point(slices.IndexFunc(f.code[:], func(code *mir.Func) bool { return code != nil && int(id) < len(code.Insts) }))
	if born >= numPoints {
		return nil, "jump, from the layout of the blocks"
	}
	in := &f.code[born].Insts[id]
	u, repeated := f.unitOf[id], ""
	if u == nil && in.Op >= mir.FirstTargetOpcode && (in.Rule != 0 || born != Framed) {
		u, repeated = f.alike[instKey{in.Src, in.Op}], ", repeated"
	}
	switch now := m.Insts[id].Op; {
	case u != nil && now != in.Op && in.Op >= mir.FirstTargetOpcode:
		return u, u.chooser() + repeated + ", made " + m.Target.Descs[now].Name + " by a later pass"
	case u != nil:
		return u, u.chooser() + repeated
	}
	return nil, m.Target.Descs[in.Op].Name + ", from " + makers[born]
}

// remarkColumn is where the comment beside an instruction starts.
const remarkColumn = 48

// commented returns the assembly with the IR above each unit, the chooser beside each instruction, and what lost below.
// It moves the steps, which debug information may need, to their places in that.
func (f *Function) commented(steps []obj.Step) []byte {
	// Where "@" cannot prefix a symbol's type, it is because it starts a comment.
	mark := map[byte]string{'%': "@", '@': "#"}[f.Target.Emit.Object.TypePrefix]
	var out []byte
	comment := func(text string) { out = fmt.Appendf(out, "\t%s %s\n", mark, dagdump.Printable(text)) }
	var current *unit
	var shown []int
	leave := func() {
		if current != nil && f.Rejected {
			for _, r := range current.rejected {
				comment("  not " + r.String())
			}
		}
	}
	moved := 0
	moveSteps := func(count int) {
		for ; moved < min(count, len(steps)); moved++ {
			steps[moved].Text = uint32(len(out))
		}
	}
	remarks := f.remarks(f.Rejected)
	for _, line := range f.assembly {
		var u *unit
		var maker string
		if line.inst != 0 {
			u, maker = f.origin(f.code[Placed], line.inst)
		}
		if u != current {
			leave()
		}
		moveSteps(line.step)
		if current = u; line.inst == 0 || strings.HasSuffix(line.text, ":") {
			out, shown = fmt.Appendf(out, "%s\n", line.text), nil
			continue
		}
		if u != nil && !slices.Equal(u.lines, shown) {
			for _, i := range u.lines {
				comment(f.lines[i].String())
				for _, text := range remarks[i] {
					comment("  " + text)
				}
				delete(remarks, i)
			}
			shown = u.lines
		}
		out = fmt.Appendf(out, "%s%*s%s %s\n", line.text, max(remarkColumn-width(line.text), 1), "", mark, maker)
	}
	leave()
	moveSteps(len(steps))
	return out
}

// width returns how many columns text takes, with a tab stop at every eighth.
func width(text string) (columns int) {
	for _, r := range text {
		if columns++; r == '\t' {
			columns = (columns + 7) &^ 7
		}
	}
	return columns
}
