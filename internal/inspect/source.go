package inspect

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/llc-go/llc-go/internal/dagdump"
	"github.com/llc-go/llc-go/internal/ir"
)

// Text is the text of a module. A module that has none is shown in short, as the reader understood it.
type Text struct {
	src    []byte
	starts []int // of its lines
}

// NewText finds the lines of src.
func NewText(src []byte) *Text {
	t, offset := &Text{src: src}, 0
	for line := range bytes.Lines(src) {
		t.starts, offset = append(t.starts, offset), offset+len(line)
	}
	return t
}

// maxShown is where a line of IR is cut.
const maxShown = 240

var attachments = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(, ![\w.]+ !\d+)+$`) })

// excerpt returns the number of the line at start, and its text from there up to end at most.
func (t *Text) excerpt(start, end int) (int, string) {
	line, _, _ := bytes.Cut(t.src[start:min(end, start+2*maxShown, len(t.src))], []byte("\n"))
	text := attachments().ReplaceAllString(strings.TrimSpace(string(line)), "")
	if len(text) > maxShown {
		text = text[:maxShown] + "..."
	}
	return sort.SearchInts(t.starts, start+1), dagdump.Printable(text)
}

// irLine is the function's header, which stands for its parameters, or an instruction.
type irLine struct {
	pos    ir.Pos
	number int // in the file, or 0
	text   string
	label  string // of the block that it starts
}

func (l *irLine) String() string {
	if l.number == 0 {
		return l.text
	}
	return fmt.Sprintf("line %d: %s", l.number, l.text)
}

func (f *Function) readLines() {
	src := f.Source
	f.lines = []irLine{{text: "define @" + dagdump.Spell(src.Global().Name)}}
	for id, b := range src.Blocks {
		for i := b.Insts.Start; i < b.Insts.Start+b.Insts.Len; i++ {
			f.lines = append(f.lines, irLine{pos: src.Insts[i].Pos, text: summary(src, ir.Value(i))})
		}
		f.lines[len(f.lines)-int(b.Insts.Len)].label = cmp.Or(dagdump.Spell(string(b.Name)), fmt.Sprint("b", id))
	}
	if f.Text == nil {
		return
	}
	header := f.Text.starts[sort.SearchInts(f.Text.starts, int(src.Global().Pos)+1)-1]
	f.lines[0].pos = ir.Pos(header)
	for i := range f.lines {
		end := len(f.Text.src)
		if i+1 < len(f.lines) {
			end = int(f.lines[i+1].pos)
		}
		f.lines[i].number, f.lines[i].text = f.Text.excerpt(int(f.lines[i].pos), end)
	}
}

// summary writes an instruction without its text. Values go by their places in the function.
func summary(f *ir.Func, v ir.Value) string {
	in := f.Def(v)
	var args []string
	for _, arg := range f.Args(in) {
		switch def := f.Def(arg); {
		case !arg.IsConst():
			args = append(args, fmt.Sprintf("%%v%d", arg))
		case def.Op == ir.ConstInt:
			args = append(args, fmt.Sprint(def.Imm))
		case def.Op == ir.GlobalAddr:
			args = append(args, "@"+dagdump.Spell(f.Module.Globals[def.Imm].Name))
		default:
			args = append(args, def.Op.String())
		}
	}
	name := in.Op.String()
	if in.Op == ir.CallIntrinsic {
		name = ir.Intrinsic(in.Imm).String()
	}
	if in.Type != ir.Void {
		name = fmt.Sprintf("%%v%d = %s %s", v, name, dagdump.Printable(f.Types.String(in.Type)))
	}
	return strings.TrimSpace(name + " " + strings.Join(args, ", "))
}

// lineOf returns the index in f.lines of an IR instruction. It goes by place, since passes may renumber instructions.
func (f *Function) lineOf(src int32) int {
	in := &f.Source.Insts[src]
	if in.Op == ir.Param {
		return 0
	}
	return sort.Search(len(f.lines)-1, func(i int) bool { return f.lines[i+1].pos > in.Pos })
}

// linesOf returns the lines of some IR instructions, in order.
func (f *Function) linesOf(sources []int32) []int {
	lines := make([]int, len(sources))
	for i, src := range sources {
		lines[i] = f.lineOf(src)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
