package irtext

import (
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// Parser reads bodies, one at a time. It must not be shared between goroutines.
type Parser struct {
	lexer
	irread.Builder
	s *Source

	// A value or a block that is named n, a number below numberLimit, is locals[2n]. The kth of the other names is locals[2k+1].
	locals      []local
	names       symbols
	numberLimit uint64
	nextNumber  uint64 // the name of the next value or block that has none
	forwards    irread.Forwards

	// Lists under construction. They are stacks because constants and types nest.
	typeStack []ir.Type
	incoming  []ir.Value

	segments                       []segmentOperand // of the instruction at hand
	blockAddressPos, equivalentPos int              // of the last blockaddress, and the last dso_local_equivalent

	depth         int       // of nesting; while it is not 0, a value must be a constant
	definingTypes int       // how many named types are being resolved
	invoking      bool      // the call just read is that of an invoke
	pointee       ir.Type   // of the last typed pointer, or the last elementtype
	elements      []ir.Type // that of each argument of the last call
	jumping       bool      // the call just read is that of a callbr

	// The named type that a plain instruction last spelled, as the next often spells it again.
	lastNamed struct {
		text []byte
		typ  ir.Type
	}

	debug, spareDebug *debugBody // the first is nil unless the body has debug information
}

// local is what a name in a body stands for. Its type is void until it is defined.
type local struct {
	typ   ir.Type
	value ir.Value // or a BlockID, if typ is labelType
}

// NewParser returns a parser for s's bodies.
func (s *Source) NewParser() *Parser { return s.newParser(s.Module.Types.Extend()) }

func (s *Source) newParser(types *ir.Types) *Parser {
	return &Parser{lexer: lexer{src: s.src}, s: s, Builder: irread.NewBuilder(s.Module, types, s.ask)}
}

// Parse reads the body Source.Bodies[i]. The result is good until the next call.
// An error is an *ir.Error, and leaves the Parser usable.
func (p *Parser) Parse(i int) (_ *ir.Func, err error) {
	defer irread.Catch(&err)
	body := &p.s.Bodies[i]
	p.reset(body)
	if p.defineParams(body); p.s.Debug != nil {
		p.beginDebugInfo()
	}
	p.seek(body.open + 1)
	for p.block(); p.tok != '}'; {
		if p.tok == tUseListOrder {
			p.skipUseListOrder()
		} else {
			p.block()
		}
	}
	if p.end != body.open+body.Size {
		p.expected("an instruction")
	}
	if p.resolveForwards(); p.debug != nil {
		p.endDebugInfo()
	}
	return &p.F, nil
}

// bytesPerInstruction is a little less than compilers write.
const bytesPerInstruction = 40

func (p *Parser) reset(body *Body) {
	n := body.Size / bytesPerInstruction
	p.Reset(body.Global, n)
	// There are fewer names than the limit, so no number past it has a place in locals.
	p.locals, p.numberLimit = flat.Emptied(p.locals, 2*n), uint64(body.Size+len(p.F.Global().Sig.Params)+localsStride)
	p.names.reset(0)
	p.forwards, p.typeStack = p.forwards[:0], p.typeStack[:0]
	p.blockAddressPos = 0
	p.nextNumber, p.depth, p.invoking, p.jumping = 0, 0, false, false
}

func (p *Parser) defineParams(body *Body) {
	for i, t := range p.F.Global().Sig.Params {
		text, name := p.s.params[body.firstParam+i], int32(absent)
		if text.named {
			p.seek(int(text.pos))
			name = p.newName()
		}
		p.define(name, int(text.pos), local{t, ir.Value(i)})
		p.F.Insts = append(p.F.Insts, ir.Inst{Op: ir.Param, Type: t, Imm: int64(i), Pos: text.pos})
	}
}

func (p *Parser) skipUseListOrder() {
	for p.tok != ',' && p.tok != tEOF {
		p.skip()
	}
	p.expect(',')
	p.skip()
}

func (p *Parser) block() {
	f := &p.F
	id, firstInst, firstSucc := ir.BlockID(len(f.Blocks)), len(f.Insts), len(f.Succs)
	var label []byte
	if pos := p.pos; p.tok == tLabel {
		label = p.text
		name := p.nameID()
		p.passLabel()
		p.define(name, pos, local{labelType, ir.Value(id)})
	} else {
		p.define(absent, pos, local{labelType, ir.Value(id)})
	}
	for ended := false; !ended; {
		if p.Poll.Step(); p.plainRun(id) {
			break
		}
		if p.tok == tRecord {
			p.debugRecord()
			continue
		}
		pos, name := p.pos, int32(absent)
		if p.tok == tLocal {
			name = p.nameID()
			p.passEquals()
		}
		f.Insts = append(f.Insts, ir.Inst{})
		index := len(f.Insts) - 1
		in := &f.Insts[index]
		in.Pos, in.Block = ir.Pos(pos), id
		p.instruction(in)
		if ended = in.Op.IsTerminator(); p.invoking {
			p.invokeEdges(pos, id)
			in, ended, p.invoking = &f.Insts[index], true, false
		} else if p.jumping {
			p.asmEdges(pos, id)
			in, ended, p.jumping = &f.Insts[index], true, false
		}
		if p.tok == ',' || p.tok == tMetaName {
			p.instructionAttachments(f.Succs[firstSucc:])
		}
		switch {
		case in.Type != ir.Void:
			p.define(name, pos, local{in.Type, ir.Value(index)})
		case name != absent:
			failAt(pos, "an instruction without a result cannot have a name")
		case in.Op == ir.Invalid:
			f.Insts = f.Insts[:index]
		}
	}
	f.Blocks = append(f.Blocks, ir.Block{Insts: irread.Span(firstInst, len(f.Insts)), Succs: irread.Span(firstSucc, len(f.Succs)), Name: label})
}

// localID returns the index in locals of the current token's name.
func (p *Parser) localID() int32 { return p.localOf(&p.token) }

func (p *Parser) localOf(name *token) int32 {
	id := 2 * int(name.num)
	if !name.numbered || name.num >= p.numberLimit {
		id = 2*int(p.names.add(name)) + 1
	}
	if id >= len(p.locals) {
		p.locals = append(p.locals, make([]local, min(id+localsStride, 2*int(p.numberLimit))-len(p.locals))...)
	}
	return int32(id)
}

// localsStride is how far locals grows at once, so that numbers in order seldom make it.
const localsStride = 64

// newName reads the name that a value or a block is about to get.
func (p *Parser) newName() int32 {
	id := p.nameID()
	p.next()
	return id
}

// nameID is newName, but stays at the token.
func (p *Parser) nameID() int32 {
	id := p.localID()
	if p.numbered {
		if p.num < p.nextNumber && p.locals[id].typ == ir.Void {
			failAt(p.pos, "numbers must rise: expected %d or more, found %d", p.nextNumber, p.num)
		}
		p.nextNumber = p.num + 1
	}
	return id
}

// define gives a name its meaning. If name is absent, the next number serves.
func (p *Parser) define(name int32, pos int, meaning local) {
	if name == absent {
		name = p.localOf(&token{numbered: true, num: p.nextNumber})
		p.nextNumber++
	}
	if p.locals[name].typ != ir.Void {
		failAt(pos, "'%s' is defined twice", p.spelling(pos))
	}
	p.locals[name] = meaning
}

// useLocal reads the name of a value or a block of type t.
func (p *Parser) useLocal(t ir.Type) ir.Value {
	id := p.localID()
	l := p.locals[id]
	if l.typ != t {
		if l.typ != ir.Void {
			p.wrongType(p.pos, l.typ, t)
		}
		l.value = p.useLater(id, t, p.pos)
	}
	p.next()
	return l.value
}

// useLater returns what stands for a local that is not yet defined.
func (p *Parser) useLater(id int32, t ir.Type, pos int) ir.Value {
	return p.forwards.Add(uint32(id), t, pos)
}

func (p *Parser) wrongType(pos int, found, want ir.Type) {
	failAt(pos, "'%s' has type %s, but %s is expected", p.spelling(pos), p.Types.String(found), p.Types.String(want))
}

func (p *Parser) resolveForwards() {
	if len(p.forwards) == 0 {
		return
	}
	for i := range p.forwards {
		use := &p.forwards[i]
		switch found, pos := p.locals[use.ID], int(use.Pos); {
		case found.typ == use.Type:
			use.ID = uint32(found.value)
		case found.typ != ir.Void:
			p.wrongType(pos, found.typ, use.Type)
		case use.Type == labelType:
			failAt(pos, "block %s is not defined", p.spelling(pos))
		default:
			failAt(pos, "value %s is not defined", p.spelling(pos))
		}
	}
	p.forwards.PatchOperands(&p.F)
	p.forwards.PatchSuccessors(&p.F)
}

// value reads a value of type t.
func (p *Parser) value(t ir.Type) ir.Value {
	if p.tok == tLocal && p.depth == 0 {
		return p.useLocal(t)
	}
	return p.constant(t)
}

// push reads a value of type t onto the stack of operands.
func (p *Parser) push(t ir.Type) {
	v := p.value(t)
	p.Operands = append(p.Operands, v)
}

// pushTyped reads a type and a value, and returns the type.
func (p *Parser) pushTyped() ir.Type {
	t := p.sizedType()
	p.push(t)
	return t
}

// pushNext reads a comma, a type and a value, and returns the type.
func (p *Parser) pushNext() ir.Type {
	p.expect(',')
	return p.pushTyped()
}
