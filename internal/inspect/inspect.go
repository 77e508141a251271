// Package inspect watches a function go through the pipeline, and tells what it saw: as dumps of
// DAGs, as one page, as comments in the assembly, and as a log.
//
// It only reads what the stages leave behind, and finds what a pass did by comparing copies of the
// code from before and after. So no stage pays for it, and it changes no code.
package inspect

import (
	"slices"

	"github.com/llc-go/llc-go/internal/dagdump"
	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
)

// StageNames names the stages of a DAG, in the order of the pipeline.
var StageNames = []string{"built", "combined", "legalized", "selected", "scheduled"}

// Request is what is wanted of one function.
type Request struct {
	// Visit, if it is not nil, receives each picture that is dumped. Write may then be nil.
	Visit func(stage, block string, p *dagdump.Picture)

	Stages []string // to dump
	Format string
	Block  string
	Layout func(dot []byte) ([]byte, error)
	Write  func(name string, data []byte) // receives the dumps

	Comments, Rejected bool

	Categories Categories
	Log        func(lines []byte)

	Fired func(rule *table.NamedRule)
}

func (r *Request) wantsPage() bool { return len(r.Stages) > 0 && r.Format == "html" }

func (r *Request) wantsReasons() bool {
	return r.Rejected || r.wantsPage() || r.Categories&(Fold|Addropt|RMW) != 0
}

func (r *Request) wantsChoices() bool {
	return r.wantsPage() || r.Comments || r.Categories&^Status != 0 || r.Fired != nil
}

// Point is a place in the pipeline at which the machine code is copied.
type Point uint8

// The points, in order.
const (
	Selected Point = iota
	Optimized
	Allocated
	Framed
	Placed
	numPoints
)

// Function is the record of one function.
type Function struct {
	Request
	Source   *ir.Func
	Text     *Text // of its module
	Target   *isel.Target
	Selector *isel.Selector
	Machine  *mir.Func

	DumpedBlocks int // how many dumps the Request's Block let through

	lines       []irLine
	blocks      []*block
	units       []*unit
	unitOf      map[mir.InstID]*unit
	alike       map[instKey]*unit
	firings     []firing
	notCombined []remark
	code        [numPoints]*mir.Func
	assembly    []asmLine
}

// Begin starts the record, once the exported fields are set.
func (f *Function) Begin() {
	f.unitOf, f.alike = map[mir.InstID]*unit{}, map[instKey]*unit{}
	if f.wantsChoices() {
		f.readLines()
	}
	f.logStatus()
}

// Reached copies the machine code at a point.
func (f *Function) Reached(p Point) {
	if !f.wantsChoices() {
		return
	}
	if f.code[p] = clone(f.Machine); p == Selected {
		f.attributeFolded()
	}
}

func clone(m *mir.Func) *mir.Func {
	c := *m
	c.Trace = nil
	c.Insts, c.Operands, c.Blocks, c.Order = slices.Clone(m.Insts), slices.Clone(m.Operands), slices.Clone(m.Blocks), slices.Clone(m.Order)
	c.Edges, c.Regs, c.Classes, c.Cases = slices.Clone(m.Edges), slices.Clone(m.Regs), slices.Clone(m.Classes), slices.Clone(m.Cases)
	c.Frame.Slots, c.Literals, c.Externs = slices.Clone(m.Frame.Slots), slices.Clone(m.Literals), slices.Clone(m.Externs)
	return &c
}

// End writes what was asked for. code is the function's, at a place in the output, or nil if
// its compilation failed: then the dumps and the log have what there is.
func (f *Function) End(code *obj.Code, names *obj.Names, place int, assemble func(*emit.AsmSite) emit.Assembly) error {
	if code != nil && (f.wantsPage() || f.Comments || f.Categories&Cpool != 0) {
		f.listAssembly(names, place, assemble)
	}
	if code != nil && f.Comments {
		code.Text = f.commented(code.Steps)
	}
	f.log()
	switch {
	case f.wantsPage():
		return f.writePage()
	case f.Format == "svg":
		return f.writeImages()
	}
	return nil
}

// printer returns what writes the nodes of the current block, and the instructions of m.
func (f *Function) printer(m *mir.Func, id mir.BlockID) *dagdump.Block {
	return &dagdump.Block{Source: f.Source, Machine: m, ID: id, Graph: f.Selector.Selection().Graph}
}

// instructions yields those of m, in the order of its blocks.
func instructions(m *mir.Func) func(yield func(mir.InstID, *mir.Inst) bool) {
	return func(yield func(mir.InstID, *mir.Inst) bool) {
		for _, b := range m.Order {
			for id := m.Blocks[b].First; id != 0; id = m.Insts[id].Next {
				if !yield(id, &m.Insts[id]) {
					return
				}
			}
		}
	}
}
