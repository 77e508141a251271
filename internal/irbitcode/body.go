package irbitcode

import (
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// Parser reads bodies, one at a time. It must not be shared between goroutines.
type Parser struct {
	cursor
	irread.Builder
	s      *Source
	nested cursor // for a block inside the body

	locals      valueTable // the parameters, the constants, then the instructions that have a result
	forwards    irread.Forwards
	blockTotal  uint64
	firstInst   int      // of the open block
	firstSucc   int      // likewise
	records     uint64   // how many instructions there have been, which is how attachments name them
	terminators []uint64 // that number for the end of each block

	metadataBlock block // until it is indexed, which few bodies need
	metadata      metadataIndex
	node          cursor
	parts         []uint64   // of the last tuple
	debug         *debugBody // nil unless the module has debug information

	depth  int   // of nesting in a type or a constant
	budget int64 // see freeParts

	// About the instruction or the initialiser at hand.
	argTypes, elements             []ir.Type
	incoming                       []ir.Value
	bundle                         *string  // the tag of its first operand bundle
	segments                       [2]int64 // those that its first operands point into
	sawSegment                     bool
	sawBlockAddress, sawEquivalent bool
}

// operand is a value of the Func.
type operand struct {
	value ir.Value
	valueType
}

// NewParser returns a parser for s's bodies.
func (s *Source) NewParser() *Parser { return s.newParser(s.Module.Types.Extend()) }

func (s *Source) newParser(types *ir.Types) *Parser {
	return &Parser{s: s, Builder: irread.NewBuilder(s.Module, types, s.ask), budget: freeParts + 8*int64(len(s.src))}
}

// Parse reads the body Source.Bodies[i]. The result is good until the next call.
// An error is an *ir.Error, and leaves the Parser usable.
func (p *Parser) Parse(i int) (_ *ir.Func, err error) {
	defer irread.Catch(&err)
	body := &p.s.Bodies[i]
	p.open(&p.cursor, body.block)
	for p.reset(body); p.next(); {
		switch code := p.code; {
		case p.inner.exists():
			p.innerBlock()
		case code == funcLocation || code == funcSameLocation || code >= funcAddressUsers && code <= lastDebugRecord:
			if p.debug != nil {
				p.debugEntry()
			} else {
				p.skip()
			}
		case code == funcBlockCount && p.blockTotal == 0:
			p.read()
			p.blockTotal = p.blockCount()
		case code == funcBundle:
			if p.read(); p.bundle == nil {
				p.bundle = entry(&p.cursor, p.s.bundleTags, p.take(), "operand bundle")
			}
		default:
			p.read()
			p.addInstruction()
		}
	}
	if p.blockTotal == 0 || uint64(len(p.F.Blocks)) != p.blockTotal {
		damaged(p.pos, "a body ends after %d of its %d blocks", len(p.F.Blocks), p.blockTotal)
	}
	if p.resolveForwards(); p.debug != nil {
		p.endDebugInfo(i)
	}
	return &p.F, nil
}

// bytesPerInstruction is a little less than compilers write without debug information.
const bytesPerInstruction = 6

func (p *Parser) reset(body *Body) {
	const mostReserved = 1 << 20 // a body's length is only a claim until it has been read
	n := min(body.Size/bytesPerInstruction, mostReserved)
	p.Reset(body.Global, n)
	p.locals = valueTable{flat.Emptied(p.locals.entries, n), p.locals.words[:0], p.locals.bytes[:0]}
	p.forwards, p.terminators = p.forwards[:0], p.terminators[:0]
	p.blockTotal, p.records, p.depth, p.budget = 0, 0, 0, freeParts+8*int64(body.Size)
	p.metadataBlock, p.metadata.nodes, p.bundle, p.sawSegment, p.segments = block{}, p.metadata.nodes[:0], nil, false, [2]int64{}
	for i, member := range body.signature.members[1:] {
		t := p.s.types[member].valueType
		p.locals.entries = append(p.locals.entries, value{valueType: t, n: uint64(i)})
		p.F.Insts = append(p.F.Insts, ir.Inst{Op: ir.Param, Type: t.Type, Imm: int64(i), Pos: ir.Pos(p.pos)})
	}
	if p.firstInst, p.firstSucc = len(p.F.Insts), 0; p.s.Debug != nil {
		p.beginDebugInfo()
	}
}

// blockCount takes the number of a body's blocks, each of which needs an entry.
func (c *cursor) blockCount() uint64 {
	n := c.take()
	if c.need(n, c.idWidth); n == 0 || n >= irread.FirstForward {
		damaged(c.pos, "a body cannot have %d blocks", n)
	}
	return n
}

func (p *Parser) innerBlock() {
	switch b := p.inner; {
	case b.id == constantBlock:
		p.readConstants(&p.nested, b, &p.locals)
	case b.id == metadataBlock:
		if p.metadataBlock = b; p.debug != nil {
			p.indexOwnMetadata()
		}
	case b.id == attachmentBlock:
		p.readAttachments(b)
	case b.id == valueNameBlock && p.s.NameBlocks:
		c := &p.nested
		for p.open(c, b); c.nextRecord(); {
			if c.code == blockNameEntry {
				named := entry(c, p.F.Blocks, c.take(), "block")
				named.Name = appendBytes(nil, c.ops)
			}
		}
	}
}

func (p *Parser) addInstruction() {
	p.Poll.Step()
	f := &p.F
	id, index := ir.BlockID(len(f.Blocks)), len(f.Insts)
	if uint64(id) >= p.blockTotal {
		damaged(p.pos, "an instruction is in no block")
	}
	f.Insts = append(f.Insts, ir.Inst{Pos: ir.Pos(p.pos), Block: id})
	in := &f.Insts[index]
	segment := p.instruction(in)
	if p.sawSegment {
		p.UseSegments(in, p.segments)
		p.sawSegment, p.segments = false, [2]int64{}
	}
	if in.Op != ir.Phi {
		in.Args = p.PopOperands(0)
	}
	if in.Type != ir.Void {
		p.locals.entries = append(p.locals.entries, value{valueType: valueType{in.Type, segment}, n: uint64(index)})
	}
	switch {
	case p.code == instInvoke:
		p.AddInvoke(p.pos, id)
	case p.code == instCallBr:
		p.AddCallBr(p.pos, id)
	case in.Op == ir.Invalid:
		f.Insts = f.Insts[:index]
	}
	if len(f.Insts) > index && f.Insts[len(f.Insts)-1].Op.IsTerminator() {
		f.Blocks = append(f.Blocks, ir.Block{Insts: irread.Span(p.firstInst, len(f.Insts)), Succs: irread.Span(p.firstSucc, len(f.Succs))})
		p.firstInst, p.firstSucc, p.terminators = len(f.Insts), len(f.Succs), append(p.terminators, p.records)
	}
	if p.records++; p.debug != nil {
		p.debug.written = append(p.debug.written, ir.Value(min(index, len(f.Insts)-1)))
	}
}

// valueCount returns the number that the next value will have.
func (p *Parser) valueCount() uint32 { return uint32(len(p.s.values.entries) + len(p.locals.entries)) }

// relative takes the distance back to a value, and returns its number. A distance forward wraps round.
func (p *Parser) relative() uint32 { return p.valueCount() - uint32(p.take()) }

// defined returns a value that has its definition before it.
func (p *Parser) defined(id uint32) operand {
	v, table := p.lookUp(uint64(id))
	if v.kind == localValue {
		return operand{ir.Value(v.n), v.valueType}
	}
	return p.makeConstant(v, table)
}

// ofType returns a value that must have type t.
func (p *Parser) ofType(id uint32, t valueType) operand {
	if id >= p.valueCount() {
		return operand{p.forwards.Add(id, t.Type, p.pos), t}
	}
	o := p.defined(id)
	p.checkType(o.Type, t.Type)
	return o
}

// typed takes a value, and its type too if it is defined later.
func (p *Parser) typed() operand { return p.withType(p.relative()) }

func (p *Parser) withType(id uint32) operand {
	if id < p.valueCount() {
		return p.defined(id)
	}
	return p.ofType(id, p.sizedType())
}

// untyped takes a value whose type is known.
func (p *Parser) untyped(t valueType) operand { return p.ofType(p.relative(), t) }

// push puts an instruction's operand on the stack.
func (p *Parser) push(o operand) valueType {
	if o.segment > 0 && o.Type == ir.Ptr {
		if p.sawSegment = true; len(p.Operands) < len(p.segments) {
			p.segments[len(p.Operands)] = int64(o.segment)
		}
	}
	p.Operands = append(p.Operands, o.value)
	return o.valueType
}

func (p *Parser) checkType(found, want ir.Type) {
	if found != want {
		p.wrongType(found, want)
	}
}

func (p *Parser) wrongType(found, want ir.Type) {
	irread.FailAt(p.pos, "a value has type %s, but %s is expected", p.Types.String(found), p.Types.String(want))
}

func (p *Parser) resolveForwards() {
	if len(p.forwards) == 0 {
		return
	}
	for i := range p.forwards {
		use := &p.forwards[i]
		p.pos = int(use.Pos)
		o := p.defined(use.ID)
		p.checkType(o.Type, use.Type)
		use.ID = uint32(o.value)
	}
	p.forwards.PatchOperands(&p.F)
}

// blockID takes the number of a block.
func (p *Parser) blockID() ir.BlockID {
	n := p.take()
	if n >= p.blockTotal {
		p.undefined("block", n)
	}
	return ir.BlockID(n)
}

func (p *Parser) successor() { p.F.Succs = append(p.F.Succs, ir.Succ{To: p.blockID()}) }
