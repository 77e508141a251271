package irbitcode

import (
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// valueType is a type, with what ir.Type does not keep about x86's segments.
type valueType struct {
	ir.Type
	// segment is the address space of a pointer into a segment, or the complement
	// of the number of an aggregate type that holds such a pointer, or else 0.
	segment int32
}

// typeEntry is a record of the table of types.
type typeEntry struct {
	valueType
	record          savedRecord
	members         []uint64 // the numbers of its fields, its element, or its result and parameters
	pointee         ir.Type  // of a typed pointer
	begun, resolved bool
}

// readTypes reads all records before it resolves any, since with typed pointers a type may mention a later one.
func (r *reader) readTypes(b block) {
	s := r.s
	for r.open(&r.cursor, b); r.exists() && r.nextRecord(); {
		if r.code != typeCount && r.code != typeName {
			s.types = append(s.types, typeEntry{record: r.save()})
		}
	}
	for id := range s.types {
		r.resolveType(uint64(id))
	}
	for id := range s.types {
		if e := &s.types[id]; e.record.code == typeTypedPointer {
			r.restore(&e.record)
			e.pointee = r.anyType().Type
		}
	}
}

func (r *reader) resolveType(id uint64) valueType {
	e := entry(&r.cursor, r.s.types, id, "type")
	if e.resolved {
		return e.valueType
	}
	pos := e.record.pos
	if e.begun {
		irread.FailAt(pos, "this type contains itself")
	}
	e.begun = true
	r.restore(&e.record)
	r.enter()
	switch r.code {
	case typeInteger:
		e.Type = irread.IntType(r.take(), pos)
	case typeTypedPointer, typePointer:
		if r.code == typeTypedPointer {
			r.take()
		}
		e.valueType = r.pointerInto(r.optional())
	case typeOpaque:
		e.Type = r.Types.Opaque()
	case typeVector:
		lanes, lane := r.take(), r.take()
		if r.optional() != 0 {
			irread.Refuse(pos, "a scalable vector")
		}
		irread.CheckLanes(count(lanes), pos)
		t := r.resolveType(lane)
		if e.Type = r.VectorType(t.Type, int(lanes), pos); t.segment != 0 {
			irread.Refuse(pos, "a vector of pointers into a segment")
		}
	case typeArray, typeLiteralStruct, typeNamedStruct, typeFunction:
		r.compoundType(e, id)
	default:
		kind, simple := simpleTypes[r.code]
		if name := refusedTypes[r.code]; name != "" {
			irread.Refuse(pos, name)
		} else if !simple {
			r.unknown(pos, "the kind of type", r.code)
		}
		e.Type = ir.Type(kind)
	}
	r.leave()
	e.resolved = true
	return e.valueType
}

// count returns a number that cannot be negative. One that is too large gives the largest int64.
func count(n uint64) int64 { return int64(min(n, 1<<63-1)) }

func (p *Parser) pointerInto(space uint64) valueType {
	if p.IsSegment(count(space), p.pos) {
		return valueType{ir.Ptr, int32(space)}
	}
	return valueType{Type: ir.Ptr}
}

func (r *reader) compoundType(e *typeEntry, id uint64) {
	code, pos, first := r.code, r.pos, r.take() // a length, or whether it is packed or variadic
	if e.members = r.ops; code == typeArray && len(e.members) != 1 || code == typeFunction && len(e.members) == 0 {
		damaged(pos, "a type has %d members", len(e.members))
	}
	mark := len(r.argTypes)
	for _, member := range e.members {
		r.pos = pos
		t := r.resolveType(member)
		if r.argTypes = append(r.argTypes, t.Type); code != typeFunction {
			if r.CheckElement(t.Type, pos); t.segment != 0 {
				e.segment = ^int32(id)
			}
		}
	}
	switch members := r.argTypes[mark:]; code {
	case typeArray:
		e.Type = r.Types.Array(members[0], count(first))
	case typeFunction:
		e.Type = r.Types.Func(members, first != 0)
	default:
		e.Type = r.Types.Struct(members, first != 0)
	}
	r.argTypes = r.argTypes[:mark]
	r.CheckDepth(e.Type, pos)
}

// anyType takes the number of a type.
func (p *Parser) anyType() *typeEntry { return entry(&p.cursor, p.s.types, p.take(), "type") }

// sizedType takes the number of a type that a value or a place in memory can have.
func (p *Parser) sizedType() valueType {
	t := p.anyType().valueType
	p.checkSized(t.Type)
	return t
}

func (p *Parser) checkSized(t ir.Type) {
	if k := t.Kind(); k != ir.KindInt && k != ir.KindPtr {
		p.CheckSized(t, p.pos)
	}
}

// functionType takes the number of a function's type.
func (p *Parser) functionType() *typeEntry {
	t := p.anyType()
	if t.Kind() != ir.KindFunc {
		damaged(p.pos, "%s is not the type of a function", p.Types.String(t.Type))
	}
	return t
}

// memberType returns the type of the i-th member of an aggregate, which has one.
func (p *Parser) memberType(t valueType, i int) valueType {
	if t.segment >= 0 { // above 0 in the result of a cmpxchg
		return valueType{p.Types.Elem(t.Type, i), t.segment}
	}
	members := p.s.types[^t.segment].members
	return p.s.types[members[min(i, len(members)-1)]].valueType
}

func (p *Parser) enter() {
	if p.depth++; p.depth > irread.MaxNesting {
		irread.FailAt(p.pos, "this is nested past the limit of %d levels", irread.MaxNesting)
	}
}

func (p *Parser) leave() { p.depth-- }
