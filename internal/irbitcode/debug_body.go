package irbitcode

import (
	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// debugIndex is what a Source needs for debug information.
type debugIndex struct {
	kind, linkKind uint64          // of the attachments !dbg and !DIAssignID
	ofBody         []metadataIndex // each is filled in by the Parser of its body, and outlives it
}

// attachment is the !dbg of a global.
type attachment struct {
	global ir.GlobalID
	node   uint64
}

// findDebugInfo sets Source.Debug, once the module's nodes are indexed and its flags are read.
func (r *reader) findDebugInfo(unitNumbers []uint64, attachments []attachment) {
	s := r.s
	var units []debuginfo.ID
	var attached []debuginfo.Attachment
	for _, number := range unitNumbers {
		units = append(units, r.nodeNumbered(number))
	}
	for _, a := range attachments {
		attached = append(attached, debuginfo.Attachment{Global: a.global, Node: r.nodeNumbered(a.node)})
	}
	newReader := func() debuginfo.Reader { return &nodeReader{Parser: s.NewParser()} }
	if s.Debug = irread.DebugModule(s.Module, units, len(s.metadata.nodes), attached, newReader); s.Debug != nil {
		s.debug.ofBody = make([]metadataIndex, len(s.Bodies))
	}
}

// debugBody is a Parser's part in reading a body's debug information.
type debugBody struct {
	debuginfo.Body
	nodes      nodeReader
	expression debuginfo.Node
	last       debuginfo.Location
	written    []ir.Value // the instruction of each record

	// The last debug intrinsic: 1 + its number among those records, and whether it made a record.
	dropped uint64
	awaits  bool
}

// Debug returns the debug information of the last body, or nil if it has none.
func (p *Parser) Debug() *debuginfo.Body {
	if p.debug == nil || p.debug.Subprogram == 0 {
		return nil
	}
	return &p.debug.Body
}

func (p *Parser) beginDebugInfo() {
	if p.debug == nil {
		p.debug = &debugBody{nodes: nodeReader{Parser: p}}
		p.debug.Reader = &p.debug.nodes
	}
	d := p.debug
	d.Reset(0)
	d.written = d.written[:0]
	d.last, d.dropped, p.metadata = debuginfo.Location{}, 0, metadataIndex{}
}

// endDebugInfo turns the numbers of operands into values, now that all are defined.
func (p *Parser) endDebugInfo(body int) {
	p.s.debug.ofBody[body] = p.metadata
	for i := range p.debug.Operands {
		o := &p.debug.Operands[i]
		if o.Kind != debuginfo.Local {
			continue
		}
		c, table := p.lookUp(o.Bits)
		switch low, _, width := p.bitsOf(c, table); {
		case c.kind == localValue:
			o.Bits = c.n
		case c.kind == globalValue:
			*o = debuginfo.Operand{Kind: debuginfo.Address, Bits: c.n}
		case width != 0:
			*o = debuginfo.ConstantOperand(low, width)
		default:
			*o = debuginfo.Operand{}
		}
	}
}

// debugEntry reads a location or a debug record. Both follow the instruction that they belong to.
func (p *Parser) debugEntry() {
	if p.read(); p.code == funcAddressUsers || p.code == lastDebugRecord {
		return
	}
	d := p.debug
	if p.code == funcLocation {
		ops := p.takeMany(4)
		d.last = debuginfo.Location{Line: uint32(ops[0]), Column: uint32(ops[1]), Scope: p.checked(ops[2]), InlinedAt: p.checked(ops[3])}
	}
	isLocation := p.code < firstDebugRecord
	switch {
	case isLocation && d.dropped == p.records && d.dropped != 0:
		if d.awaits {
			d.Records[len(d.Records)-1].InlinedAt = d.last.InlinedAt
		}
	case len(p.F.Insts) == len(p.F.Global().Sig.Params):
		damaged(p.pos, "debug information comes before any instruction")
	case isLocation:
		d.Locate(&p.F, d.last)
	default:
		p.debugRecord()
	}
}

func (p *Parser) debugRecord() {
	const valueRecord, declareRecord, assignRecord, briefValueRecord, labelRecord = 0, 1, 2, 3, 4
	d, code := p.debug, p.code-firstDebugRecord
	node := func() debuginfo.ID { return p.nodeNumbered(p.take()) }
	r := debuginfo.Record{Before: debuginfo.LastWritten(&p.F), Kind: [...]debuginfo.RecordKind{
		valueRecord: debuginfo.HasValue, declareRecord: debuginfo.Declares, assignRecord: debuginfo.Assigns,
		briefValueRecord: debuginfo.HasValue, labelRecord: debuginfo.Labels,
	}[code]}
	r.InlinedAt = d.nodes.Location(node()).InlinedAt
	if r.Variable = node(); code != labelRecord {
		r.Words = p.recordWords(node())
	}
	switch code {
	case briefValueRecord:
		r.Operands = irread.Span(len(d.Operands), len(d.Operands)+1)
		d.Operands = append(d.Operands, debuginfo.Operand{Kind: debuginfo.Local, Bits: uint64(p.relative())})
	case valueRecord, declareRecord:
		r.Operands = p.recordOperands(node())
	case assignRecord:
		r.Operands, r.Link = p.recordOperands(node()), node()
		r.AddressWords = p.recordWords(node())
		p.recordOperand(node())
	}
	d.Records = append(d.Records, r)
}

// debugIntrinsic takes the arguments of llvm.dbg.value or its like, which stands where the next instruction will.
func (p *Parser) debugIntrinsic(known *irread.Intrinsic) {
	d := p.debug
	r := debuginfo.Record{Before: ir.Value(len(p.F.Insts) - 1)}
	node := func() debuginfo.ID { return p.nodeNumbered(uint64(p.relative())) }
	d.dropped = p.records + 1
	if r.Kind, d.awaits = known.DebugRecord(); !d.awaits {
		return
	}
	if r.Kind != debuginfo.Labels {
		r.Operands = p.recordOperands(node())
	}
	if r.Variable = node(); r.Kind != debuginfo.Labels {
		r.Words = p.recordWords(node())
	}
	if r.Kind == debuginfo.Assigns {
		r.Link = node()
		p.recordOperand(node())
		r.AddressWords = p.recordWords(node())
	}
	d.Records = append(d.Records, r)
}

// link notes the !DIAssignID of an instruction. A debug intrinsic that opens a body has no instruction.
func (p *Parser) link(inst ir.Value, node uint64) {
	p.debug.Links = append(p.debug.Links, debuginfo.Link{ID: p.nodeNumbered(node), Inst: max(inst, 0)})
}

// nodeNumbered returns the ID of a node that must exist.
func (p *Parser) nodeNumbered(number uint64) debuginfo.ID {
	p.findNode(number)
	return debuginfo.ID(number + 1)
}

func (p *Parser) recordWords(id debuginfo.ID) ir.Span {
	d := p.debug
	d.nodes.Read(id, &d.expression)
	return irread.AddExpression(&d.Body, &d.expression)
}

func (p *Parser) recordOperands(id debuginfo.ID) ir.Span {
	first := len(p.debug.Operands)
	if node, x := p.findNode(uint64(id) - 1); node.code == metaArguments {
		p.parts = append(p.parts[:0], p.readNode(node, x)...)
		for _, part := range p.parts {
			p.recordOperand(p.nodeNumbered(part))
		}
	} else {
		p.recordOperand(id)
	}
	return irread.Span(first, len(p.debug.Operands))
}

func (p *Parser) recordOperand(id debuginfo.ID) {
	var o debuginfo.Operand
	if code, _ := p.record(id); code == metaValue {
		o = debuginfo.Operand{Kind: debuginfo.Local, Bits: p.node.takeMany(2)[1]}
	}
	p.debug.Operands = append(p.debug.Operands, o)
}
