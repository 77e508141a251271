package irtext

import (
	"bytes"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// The operands and the types of plain instructions.

// plainOperand reads a value of type t from the window, which starts at p.pos. The caller checks what follows it.
func (p *Parser) plainOperand(w *window, at place, t ir.Type) (v ir.Value, end place) {
	if at > lastOperandPlace {
		return 0, 0
	} else if w[at] != '%' {
		return p.plainConstant(w, at, t)
	}
	n, end := w.digits(at + 1)
	id := int32(2 * n)
	if end == 0 || int(id) >= len(p.locals) {
		if id, end = p.plainName(w, at+1); end == 0 {
			return 0, 0
		}
	}
	switch l := p.locals[id]; l.typ {
	case t:
		return l.value, end
	case ir.Void:
		return p.useLater(id, t, p.pos+int(at)), end
	}
	return 0, 0
}

func (p *Parser) plainConstant(w *window, at place, t ir.Type) (v ir.Value, end place) {
	var op ir.Op
	var imm int64
	switch first := w[at]; {
	case isDigit(first) || first == '-':
		var n uint64
		if first == '-' {
			n, end = w.digits(at + 1)
			n = -n
		} else {
			n, end = w.digits(at)
		}
		if t.Kind() != ir.KindInt {
			return 0, 0
		}
		op, imm = ir.ConstInt, irread.SignExtend(n, t.IntBits())
	case t == ir.Ptr && first == '@':
		op = ir.GlobalAddr
		imm, end = p.plainGlobal(w, at+1)
	case t == ir.Ptr && w.has(at, "null"):
		op, end = ir.Zero, at+4
	case t == ir.I1 && w.has(at, "false"):
		op, end = ir.ConstInt, at+5
	case t == ir.I1 && w.has(at, "true"):
		op, imm, end = ir.ConstInt, -1, at+4
	}
	f := &p.F
	f.Consts = append(f.Consts, ir.Inst{})
	c := &f.Consts[len(f.Consts)-1]
	c.Op, c.Type, c.Imm, c.Pos = op, t, imm, ir.Pos(p.pos+int(at))
	return ^ir.Value(len(f.Consts) - 1), end
}

// name reads a short name after its sigil.
func (w *window) name(at place) (name token, end place) {
	const longest = 40
	if name.numbered = isDigit(w[at]); name.numbered {
		name.num, end = w.digits(at)
	} else {
		for end = at; end < at+longest && byteClass[w[end]]&inName != 0; {
			end++
		}
		name.text = w[at:end]
	}
	if end <= at || byteClass[w[end]]&inName != 0 {
		return name, 0
	}
	return name, end
}

// plainName reads a local's name that is no number, or is one for which locals has no room yet.
func (p *Parser) plainName(w *window, at place) (id int32, end place) {
	name, end := w.name(at)
	if end == 0 {
		return absent, 0
	}
	return p.localOf(&name), end
}

func (p *Parser) plainGlobal(w *window, at place) (id int64, end place) {
	name, end := w.name(at)
	if end == 0 || w.has(at, irread.IntrinsicPrefix) {
		return 0, 0
	}
	if id = int64(p.s.globalNames.find(&name)); id == absent {
		return 0, 0
	}
	return id, end
}

// pushPlain is plainOperand for one of the instruction's operands.
func (p *Parser) pushPlain(w *window, at place, t ir.Type) (end place) {
	v, end := p.plainOperand(w, at, t)
	p.F.Operands = append(p.F.Operands, v)
	return end
}

// plainSizedType reads a scalar type, or the name of a type that a place in memory can have.
func (p *Parser) plainSizedType(w *window, at place) (t ir.Type, end place) {
	const longest = 120
	if w[at] != '%' {
		return w.scalarType(at)
	}
	text := w[at:][:longest]
	length := bytes.IndexByte(text, ',')
	if length < 2 {
		return ir.Void, 0
	}
	last := &p.lastNamed
	if !bytes.Equal(text[:length], last.text) {
		name, id := token{text: text[1:length]}, int32(absent)
		if length > 3 && text[1] == '"' && bytes.IndexByte(text[2:length], '"') == length-3 && bytes.IndexByte(name.text, '\\') < 0 {
			name.text = text[2 : length-1]
			id = p.s.typeNames.find(&name)
		} else if start := p.pos + int(at); !isDigit(text[1]) && p.span(start+1, inName) == start+length {
			id = p.s.typeNames.find(&name)
		}
		if id == absent || !p.HasSize(p.s.namedTypes[id].typ) {
			return ir.Void, 0
		}
		last.text, last.typ = text[:length], p.s.namedTypes[id].typ
	}
	return last.typ, at + place(length)
}

// plainArgument reads the argument after the current token, if it is plain, and goes on to the comma or the bracket that ends it.
func (p *Parser) plainArgument() bool {
	w, at := p.windowAt(p.pos), place(1)
	if w == nil {
		return false
	} else if w[at] == ' ' {
		at++
	}
	t, at := w.scalarType(at)
	var attrs ir.ParamAttrs
	for more := true; more; {
		if at == 0 || at > lastOperandPlace/2 || w[at] != ' ' {
			return false
		}
		switch at++; {
		case w.has(at, "noundef"), w.has(at, "nonnull"):
			at += 7
		case w.has(at, "align "):
			attrs.Align, at = w.alignment(at + 6)
		case w.has(at, "derefere") && w.has(at+8, "nceable("):
			if _, at = w.digits(at + 16); w[at] != ')' || at == 0 {
				return false
			}
			at++
		default:
			more = false
		}
	}
	consts, forwards := len(p.F.Consts), len(p.forwards)
	v, end := p.plainOperand(w, at, t)
	if end == 0 || w[end] != ',' && w[end] != ')' {
		p.F.Consts, p.forwards = p.F.Consts[:consts], p.forwards[:forwards]
		return false
	}
	p.typeStack, p.elements = append(p.typeStack, t), append(p.elements, ir.Void)
	p.Operands, p.F.ArgAttrs = append(p.Operands, v), append(p.F.ArgAttrs, attrs)
	p.tok, p.pos, p.end = kind(w[end]), p.pos+int(end), p.pos+int(end)+1
	return true
}
