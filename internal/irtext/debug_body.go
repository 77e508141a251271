package irtext

import (
	"cmp"
	"slices"

	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// debugIndex is what the top level says about debug information.
type debugIndex struct {
	unitLists []int                  // the place of the list in each !llvm.dbg.cu
	attached  []debuginfo.Attachment // in the order of the globals
	locations []spelledLocation
}

// attachToGlobal reads the node of a global's !dbg.
func (p *Parser) attachToGlobal(g *ir.Global) {
	id, _ := slices.BinarySearchFunc(p.s.Module.Globals, g.Pos, func(other ir.Global, pos ir.Pos) int { return cmp.Compare(other.Pos, pos) })
	p.s.debug.attached = append(p.s.debug.attached, debuginfo.Attachment{Global: ir.GlobalID(id), Node: p.nodeID()})
}

// findDebugInfo sets Source.Debug, once the module's flags are read.
func (r *reader) findDebugInfo() {
	s := r.s
	var units []debuginfo.ID
	for _, pos := range s.debug.unitLists {
		r.seek(pos)
		r.expect('!')
		r.expect('{')
		for first := true; r.listContinues(first, '}'); first = false {
			units = append(units, r.nodeID())
		}
		r.expect('}')
	}
	s.Debug = irread.DebugModule(s.Module, units, len(s.nodes), s.debug.attached, func() debuginfo.Reader { return s.newNodeReader() })
}

// debugBody is a Parser's part in reading a body's debug information.
type debugBody struct {
	debuginfo.Body
	nodes      *nodeReader
	expression debuginfo.Node
	awaits     bool // the last record is an intrinsic's, and its location is yet to come

	// Neighbours often have the same location.
	lastID       debuginfo.ID
	lastLocation debuginfo.Location
}

// Debug returns the debug information of the last body, or nil if it has none.
func (p *Parser) Debug() *debuginfo.Body {
	if p.debug == nil {
		return nil
	}
	return &p.debug.Body
}

// beginDebugInfo sets p.debug if the body has a subprogram.
func (p *Parser) beginDebugInfo() {
	all := p.s.debug.attached
	i, found := slices.BinarySearchFunc(all, p.F.ID, func(a debuginfo.Attachment, id ir.GlobalID) int { return cmp.Compare(a.Global, id) })
	if p.debug = nil; !found {
		return
	}
	if p.spareDebug == nil {
		p.spareDebug = &debugBody{nodes: p.s.newNodeReader()}
		p.spareDebug.Reader = p.spareDebug.nodes
	}
	p.debug = p.spareDebug
	p.debug.Reset(all[i].Node)
}

// endDebugInfo turns the names of operands into values. One that is not defined describes nothing.
func (p *Parser) endDebugInfo() {
	for i := range p.debug.Operands {
		if o := &p.debug.Operands[i]; o.Kind == debuginfo.Local {
			if l := p.locals[o.Bits]; l.typ == ir.Void || l.typ == labelType {
				*o = debuginfo.Operand{}
			} else {
				o.Bits = uint64(l.value)
			}
		}
	}
}

func (p *Parser) location() debuginfo.Location { return p.locationOf(p.nodeID()) }

func (p *Parser) locationOf(id debuginfo.ID) debuginfo.Location {
	d := p.debug
	if id != d.lastID {
		d.lastLocation = d.nodes.Location(id)
		d.lastID = id
	}
	return d.lastLocation
}

// debugAttachment reads an instruction's attachment if it is debug information, and reports whether it was.
func (p *Parser) debugAttachment() bool {
	d, last := p.debug, &p.F.Insts[len(p.F.Insts)-1]
	switch string(p.text) {
	case "dbg":
		p.next()
		if at := p.location(); last.Op != ir.Invalid {
			d.Locate(&p.F, at)
		} else if d.awaits {
			d.Records[len(d.Records)-1].InlinedAt, d.awaits = at.InlinedAt, false
		}
	case "DIAssignID":
		p.next()
		d.Links = append(d.Links, debuginfo.Link{ID: p.nodeID(), Inst: debuginfo.LastWritten(&p.F)})
	default:
		return false
	}
	return true
}

// debugRecord reads #dbg_value(...) or its like.
func (p *Parser) debugRecord() {
	if p.debug != nil && p.plainRecords() {
		return
	}
	kind, known := debuginfo.KindOfRecord(string(p.text[len("dbg_"):]))
	if !known || p.debug == nil {
		p.skipAttribute()
		return
	}
	p.next()
	record := p.recordArguments(kind, len(p.F.Insts))
	p.expect(',')
	record.InlinedAt = p.location().InlinedAt
	p.expect(')')
}

// debugIntrinsic reads the arguments of llvm.dbg.value or its like, which stands where the next instruction will.
func (p *Parser) debugIntrinsic(known *irread.Intrinsic) {
	kind, isRecord := known.DebugRecord()
	if p.debug != nil {
		p.debug.awaits = isRecord
	}
	if !isRecord || p.debug == nil {
		p.skipGroup()
		return
	}
	p.recordArguments(kind, len(p.F.Insts)-1)
	p.expect(')')
}

// recordArguments reads from the opening bracket up to where a record has its location.
func (p *Parser) recordArguments(kind debuginfo.RecordKind, before int) *debuginfo.Record {
	d := p.debug
	r, first := debuginfo.Record{Kind: kind, Before: ir.Value(before)}, len(d.Operands)
	if p.argumentAfter('('); kind != debuginfo.Labels {
		p.recordOperands()
		r.Operands = irread.Span(first, len(d.Operands))
		p.argumentAfter(',')
	}
	if r.Variable = p.nodeID(); kind != debuginfo.Labels {
		p.argumentAfter(',')
		r.Words = p.expression()
	}
	if kind == debuginfo.Assigns {
		p.argumentAfter(',')
		r.Link = p.nodeID()
		p.argumentAfter(',')
		p.recordOperand()
		p.argumentAfter(',')
		r.AddressWords = p.expression()
	}
	d.Records = append(d.Records, r)
	return &d.Records[len(d.Records)-1]
}

// argumentAfter moves past a mark, and past the type that an intrinsic's argument has.
func (p *Parser) argumentAfter(mark kind) {
	if p.expect(mark); p.tok == tType && ir.Type(p.num) == metadataType {
		p.next()
	}
}

func (p *Parser) recordOperands() {
	if p.tok != tMetaName || string(p.text) != "DIArgList" {
		p.recordOperand()
		return
	}
	p.next()
	p.expect('(')
	for first := true; p.listContinues(first, ')'); first = false {
		p.recordOperand()
	}
	p.expect(')')
}

func (p *Parser) recordOperand() {
	var o debuginfo.Operand
	switch t, v := p.typedValue(); v.tok {
	case tLocal:
		after := p.token
		p.token = v
		o = debuginfo.Operand{Kind: debuginfo.Local, Bits: uint64(p.localID())}
		p.token = after
	case tGlobal:
		o = debuginfo.Operand{Kind: debuginfo.Address, Bits: uint64(p.globalOf(&v))}
	default:
		if low, _, width := p.bitsOf(t, &v); width != 0 {
			o = debuginfo.ConstantOperand(low, width)
		}
	}
	p.debug.Operands = append(p.debug.Operands, o)
}

func (p *Parser) expression() ir.Span {
	d := p.debug
	if p.tok == tMetaName && p.at(p.end) == '(' && p.at(p.end+1) == ')' && string(p.text) == "DIExpression" {
		p.seek(p.end + 2)
		return ir.Span{}
	}
	d.nodes.Read(p.nodeID(), &d.expression)
	return irread.AddExpression(&d.Body, &d.expression)
}
