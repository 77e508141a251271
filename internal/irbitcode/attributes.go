package irbitcode

import (
	"cmp"
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// What a group of attributes is for. Parameters count on from firstParamSlot.
const (
	resultSlot     = 0
	firstParamSlot = 1
	functionSlot   = 1<<32 - 1
)

// The forms of an attribute.
const (
	plainAttribute     = 0
	numberAttribute    = 1
	keyAttribute       = 3
	keyValueAttribute  = 4
	untypedAttribute   = 5
	typedAttribute     = 6
	rangeAttribute     = 7
	rangeListAttribute = 8
)

// attributeGroup holds the attributes of a function, of its result or of one parameter.
type attributeGroup struct {
	slot     uint64
	function irread.FuncAttrs // only its Refused is set in the other slots
	passing  ir.ParamAttrs
	element  ir.Type // of elementtype
}

// attributeList holds the attributes of a function or a call.
type attributeList struct {
	function irread.FuncAttrs
	result   ir.ParamAttrs
	params   []*attributeGroup // those that matter, in the order of their slots
	refused  irread.Refusal    // of the result or a parameter
}

func (r *reader) readAttributes(groupBlock, listBlock block) {
	groups := map[uint64]*attributeGroup{}
	for r.open(&r.cursor, groupBlock); r.exists() && r.nextRecord(); {
		if r.code == attributeGroupCode {
			id := r.take()
			groups[id] = r.attributeGroup()
		}
	}
	r.s.attributes = []attributeList{{}} // list 0 is empty
	for r.open(&r.cursor, listBlock); r.exists() && r.nextRecord(); {
		if r.code != attributeListEntry {
			r.unknown(r.pos, "the kind of attribute list", r.code)
		}
		var list attributeList
		for _, id := range r.ops {
			if groups[id] == nil {
				r.undefined("attribute group", id)
			}
			list.add(groups[id])
		}
		slices.SortFunc(list.params, func(x, y *attributeGroup) int { return cmp.Compare(x.slot, y.slot) })
		for i := 1; i < len(list.params); i++ {
			if list.params[i].slot == list.params[i-1].slot {
				damaged(r.pos, "a parameter has two groups of attributes")
			}
		}
		r.s.attributes = append(r.s.attributes, list)
	}
}

func (list *attributeList) add(g *attributeGroup) {
	if g.slot == functionSlot {
		list.function.Merge(&g.function)
		return
	}
	list.refused = cmp.Or(list.refused, g.function.Refused)
	if g.slot == resultSlot {
		list.result = g.passing
	} else if g.passing != (ir.ParamAttrs{}) || g.element != ir.Void {
		list.params = append(list.params, g)
	}
}

func (r *reader) attributeGroup() *attributeGroup {
	g := &attributeGroup{slot: r.take()}
	aligned, copied := false, ir.Void
	for len(r.ops) > 0 {
		form := r.take()
		if form == keyAttribute || form == keyValueAttribute {
			r.stringAttribute(g, form)
			continue
		}
		kind := r.take()
		if kind == 0 || kind >= uint64(len(attributeNames)) {
			r.unknown(r.pos, "attribute", kind)
		}
		number, t := r.attributeArgument(form)
		switch name := attributeNames[kind]; name {
		case "align":
			g.passing.Align, aligned = irread.Alignment(number, r.pos), true
		case "alignstack":
			g.passing.StackAlign = irread.Alignment(number, r.pos)
			g.function.StackAlign = g.passing.StackAlign
		case "elementtype":
			g.element = t
		case "byval":
			r.CheckSized(t, r.pos)
			copied = t
			fallthrough
		default:
			meaning := irread.AttributeNamed(name)
			g.passing.Flags, g.function.Flags = g.passing.Flags|meaning.Param, g.function.Flags|meaning.Func
			if meaning.Refused {
				g.function.Refused = irread.Refusal{Pos: r.pos, Name: name}
			}
		}
	}
	if copied != ir.Void {
		r.CopyByVal(&g.passing, copied, aligned)
	}
	return g
}

func (r *reader) attributeArgument(form uint64) (number uint64, t ir.Type) {
	switch form {
	case plainAttribute, untypedAttribute:
	case numberAttribute:
		number = r.take()
	case typedAttribute:
		t = r.anyType().Type
	case rangeAttribute:
		r.skipRange(r.take())
	case rangeListAttribute:
		for n, width := r.take(), r.take(); n > 0; n-- {
			r.skipRange(width)
		}
	default:
		r.unknown(r.pos, "the form of attribute", form)
	}
	return number, t
}

func (r *reader) stringAttribute(g *attributeGroup, form uint64) {
	var value []byte
	key := r.terminatedString()
	if form == keyValueAttribute {
		value = r.terminatedString()
	}
	if g.slot == functionSlot {
		g.function.AddString(key, value, r.pos)
	}
}

func (r *reader) terminatedString() []byte {
	n := slices.Index(r.ops, 0)
	if n < 0 {
		panic(r.tooShort())
	}
	return appendBytes(make([]byte, 0, n), r.takeMany(uint64(n + 1))[:n])
}

// attributeList takes the number of the attributes of a function or a call.
func (p *Parser) attributeList() *attributeList {
	list := entry(&p.cursor, p.s.attributes, p.optional(), "attribute list")
	p.refuseAttribute(list.refused)
	return list
}

// refuseAttribute reports an attribute where it is used, since its group may serve many.
func (p *Parser) refuseAttribute(refused irread.Refusal) {
	irread.Refusal{Pos: p.pos, Name: refused.Name}.Check()
}

// fill sets the attributes of parameters or arguments, and their elements if that is not nil.
func (list *attributeList) fill(attrs []ir.ParamAttrs, elements []ir.Type) {
	for _, g := range list.params {
		i := g.slot - firstParamSlot
		if i >= uint64(len(attrs)) {
			return
		}
		if attrs[i] = g.passing; elements != nil && g.element != ir.Void {
			elements[i] = g.element
		}
	}
}
