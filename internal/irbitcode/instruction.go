package irbitcode

import (
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// instruction reads the record at hand, and leaves the operands on the stack. It returns the segment of the result's
// valueType, and leaves in.Op invalid for an instruction that is dropped.
func (p *Parser) instruction(in *ir.Inst) (segment int32) {
	var result valueType
	switch p.code {
	case instLoad, instAtomicLoad:
		result = p.load(in)
	case instStore, instAtomicStore:
		p.store(in)
	case instGEP:
		return p.elementPointer(in)
	case instCall, instInvoke, instCallBr:
		return p.call(in)
	case instBinary:
		t := p.push(p.typed())
		p.push(p.untyped(t))
		in.Type = t.Type
		p.binary(in, p.take())
		return 0
	case instCompare:
		t := p.push(p.typed())
		p.push(p.untyped(t))
		p.comparison(in, t.Type)
		return 0
	case instCast:
		p.push(p.typed())
		result = p.sizedType()
		in.Op = *entry(&p.cursor, casts, p.take(), "cast")
		setFlags(in, p.optional())
	case instPhi:
		result = p.phi(in)
	case instSelect:
		ifTrue := p.typed()
		ifFalse := p.untyped(ifTrue.valueType)
		p.push(p.typed())
		p.push(ifTrue)
		in.Op, result = ir.Select, p.push(ifFalse)
		setFlags(in, p.optional())
	case instBr:
		in.Op = ir.Br
		if p.successor(); len(p.ops) > 0 {
			in.Op = ir.CondBr
			p.successor()
			p.push(p.untyped(valueType{Type: ir.I1}))
		}
	case instRet:
		if in.Op = ir.Ret; len(p.ops) > 0 {
			p.push(p.typed())
		}
	default:
		result = p.rarerInstruction(in)
	}
	in.Type = result.Type
	return result.segment
}

func (p *Parser) rarerInstruction(in *ir.Inst) (result valueType) {
	switch p.code {
	case instAlloca:
		result = p.alloca(in)
	case instUnary:
		result = p.push(p.typed())
		p.unary(in, p.take())
	case instFreeze:
		in.Op, result = ir.Freeze, p.push(p.typed())
	case instExtractValue:
		in.Op, result = ir.ExtractValue, p.member(in, p.push(p.typed()))
	case instInsertValue:
		in.Op, result = ir.InsertValue, p.push(p.typed())
		inserted := p.push(p.typed())
		p.checkType(inserted.Type, p.member(in, result).Type)
	case instExtractElement, instInsertElement, instShuffle:
		result.Type = p.vectorOperation(in)
	case instSwitch:
		in.Op = ir.Switch
		p.push(p.untyped(p.sizedType()))
		for p.successor(); len(p.ops) > 0; p.successor() {
			p.pushConstant()
		}
	case instIndirectBr:
		p.indirectBranch(in)
	case instUnreachable:
		in.Op = ir.Unreachable
	case instResume:
		in.Op = ir.Resume
		p.push(p.typed())
	case instLandingPad:
		result = p.landingPad(in)
	case instVAArg:
		p.push(p.untyped(p.sizedType()))
		in.Op, result = ir.VAArg, p.sizedType()
	case instFence:
		in.Op, in.Imm = ir.Fence, p.orderingAndScope().Imm()
	case instAtomicRMW:
		result = p.atomicUpdate(in)
	case instCmpXchg:
		result = p.compareExchange(in)
	default:
		if name := refusedInstructions[p.code]; name != "" {
			irread.Refuse(p.pos, name)
		}
		p.unknown(p.pos, "instruction", p.code)
	}
	return result
}

// setFlags decodes the flags of in's operation.
func setFlags(in *ir.Inst, bits uint64) {
	for i, meanings := 0, flagMeanings[in.Op]; bits != 0 && i < len(meanings); i, bits = i+1, bits>>1 {
		in.Flags |= meanings[i] & -ir.Flags(bits&1)
	}
}

// binary sets the operation, which depends on in.Type, and takes its flags.
func (p *Parser) binary(in *ir.Inst, operation uint64) {
	operations := intOperations
	if in.Type.IsFloat() {
		operations = floatOperations
	}
	if in.Op = *entry(&p.cursor, operations, operation, "operation"); in.Op == ir.Invalid {
		p.undefined("operation", operation)
	}
	setFlags(in, p.optional())
}

func (p *Parser) unary(in *ir.Inst, operation uint64) {
	if in.Op = ir.FNeg; operation != 0 {
		p.undefined("operation", operation)
	}
	setFlags(in, p.optional())
}

// comparison takes the predicate and the flags for operands of type t.
func (p *Parser) comparison(in *ir.Inst, t ir.Type) {
	if predicate := p.take(); predicate < uint64(cond.NumFloats) {
		in.Op, in.Imm = ir.FCmp, int64(predicate)
	} else {
		in.Op, in.Imm = ir.ICmp, int64(*entry(&p.cursor, intPredicates, predicate-firstIntPredicate, "integer predicate"))
	}
	in.Type = ir.Vector(ir.I1, t.Lanes())
	setFlags(in, p.optional())
}

// member takes the indices of extractvalue or insertvalue.
func (p *Parser) member(in *ir.Inst, t valueType) valueType {
	for more := true; more; more = len(p.ops) > 0 {
		i := count(p.take())
		p.CheckIndex(t.Type, i, p.pos)
		in.Imm += int64(p.Types.FirstLeaf(t.Type, int(i)))
		t = p.memberType(t, int(i))
	}
	return t
}

func (p *Parser) vectorOperation(in *ir.Inst) ir.Type {
	vector := p.push(p.typed())
	switch p.code {
	case instExtractElement:
		in.Op = ir.ExtractElement
		p.CheckVector(in, vector.Type)
		p.push(p.typed())
		return vector.Scalar()
	case instInsertElement:
		in.Op = ir.InsertElement
		p.CheckVector(in, vector.Type)
		p.push(p.untyped(valueType{Type: vector.Scalar()}))
		p.push(p.typed())
		return vector.Type
	}
	p.push(p.untyped(vector))
	p.shuffle(in, vector.Type, uint64(p.relative()))
	return in.Type
}

func (p *Parser) shuffle(in *ir.Inst, vector ir.Type, mask uint64) {
	in.Op = ir.ShuffleVector
	p.CheckVector(in, vector)
	before := p.MarkConstants()
	p.SetMask(in, vector, p.constant(mask).value, before, p.pos)
	p.spend(in.Type.Lanes())
}

func (p *Parser) elementPointer(in *ir.Inst) (segment int32) {
	in.Op = ir.GEP
	setFlags(in, p.take())
	t := p.anyType().Type
	base := p.push(p.typed())
	p.BeginGEP(in, base.Type)
	for first := true; len(p.ops) > 0; first = false {
		if id := p.relative(); id < p.valueCount() && !p.isLocal(id) {
			t = p.constantIndex(in, t, first, uint64(id))
		} else {
			t = p.index(in, t, first, p.withType(id))
		}
	}
	p.EndGEP(in)
	return base.segment
}

func (p *Parser) isLocal(id uint32) bool {
	v, _ := p.lookUp(uint64(id))
	return v.kind == localValue
}

// index is constantIndex for an index that is no plain number.
func (p *Parser) index(in *ir.Inst, t ir.Type, first bool, index operand) ir.Type {
	p.CheckIndexType(index.Type, p.pos)
	if !first && t.Kind() == ir.KindStruct {
		return p.StepByConstant(in, t, index.value, index.Type, p.pos)
	}
	t, stride := p.StepIntoElement(t, first, p.pos)
	p.AddIndex(in, index.value, index.Type, stride, p.pos)
	return t
}

func (p *Parser) phi(in *ir.Inst) valueType {
	t := p.sizedType()
	for in.Op, p.incoming = ir.Phi, p.incoming[:0]; len(p.ops) > 1; {
		p.Operands = append(p.Operands, p.ofType(p.valueCount()-uint32(signed(p.take())), t).value)
		p.incoming = append(p.incoming, ir.Value(p.blockID()))
	}
	setFlags(in, p.optional())
	in.Args = p.PopOperands(0)
	p.F.Operands = append(p.F.Operands, p.incoming...)
	return t
}

func (p *Parser) landingPad(in *ir.Inst) valueType {
	t := p.sizedType()
	in.Op, in.Imm = ir.LandingPad, int64(min(p.take(), 1))
	for range p.take() {
		isFilter := p.take() != 0
		irread.CheckClause(isFilter, p.push(p.constant(uint64(p.relative()))).Type, p.pos)
	}
	return t
}
