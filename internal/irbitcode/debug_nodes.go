package irbitcode

import (
	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// slot tells what an operand of a node's record is: a debuginfo.Field, and how it is held. Without
// a mark it is 1 + the number of a node, a string or a value, or 0 for none.
type slot uint16

const (
	plain   slot = 1 << 8 // a number
	movable slot = 1 << 9 // a number, until LLVM 21 let it be a node and said so in the record's first operand

	unread                     = plain | slot(debuginfo.Unread)
	tag, line, column          = plain | slot(debuginfo.Tag), plain | slot(debuginfo.Line), plain | slot(debuginfo.Column)
	align, flagSet, encoded    = plain | slot(debuginfo.Align), plain | slot(debuginfo.Flags), plain | slot(debuginfo.Encoding)
	size, offset               = movable | slot(debuginfo.Size), movable | slot(debuginfo.Offset)
	name, linkageName, scope   = slot(debuginfo.Name), slot(debuginfo.LinkageName), slot(debuginfo.Scope)
	file, typeOf, elements     = slot(debuginfo.File), slot(debuginfo.Type), slot(debuginfo.Elements)
	holder, templates, entity  = slot(debuginfo.Holder), slot(debuginfo.Templates), slot(debuginfo.Entity)
	lower, upper, stride       = slot(debuginfo.Lower), slot(debuginfo.Upper), slot(debuginfo.Stride)
	declaration, dataLocation  = slot(debuginfo.Declaration), slot(debuginfo.DataLocation)
	constantValue, isDefaulted = slot(debuginfo.Value), plain | slot(debuginfo.IsDefault)
)

// nodeLayouts gives, for the code of each record, the operands after its first. Later releases add more at the end.
var nodeLayouts = [...]struct {
	kind        debuginfo.Kind
	hasMovedBit uint64
	slots       []slot
}{
	13: {debuginfo.Subrange, 0, []slot{slot(debuginfo.Count), lower, upper, stride}},
	14: {debuginfo.Enumerator, 0, []slot{unread, name}},
	15: {debuginfo.BasicType, 2, []slot{tag, name, size, align, encoded, flagSet}},
	16: {debuginfo.SourceFile, 0, []slot{name, slot(debuginfo.Directory), plain | slot(debuginfo.ChecksumKind), slot(debuginfo.Checksum)}},
	17: {debuginfo.DerivedType, 2, []slot{tag, name, file, line, scope, typeOf, size, align, offset, flagSet, constantValue}},
	18: {debuginfo.CompositeType, 4, []slot{
		tag, name, file, line, scope, typeOf, size, align, offset, flagSet, elements, unread, holder, templates, unread,
		slot(debuginfo.Discriminator), dataLocation, slot(debuginfo.Associated), slot(debuginfo.Allocated), slot(debuginfo.Rank),
	}},
	19: {debuginfo.SubroutineType, 0, []slot{flagSet, elements, plain | slot(debuginfo.Convention)}},
	20: {debuginfo.CompileUnit, 0, []slot{
		plain | slot(debuginfo.Language), file, slot(debuginfo.Producer), unread, unread, unread, unread, plain | slot(debuginfo.Emission),
		slot(debuginfo.Enums), slot(debuginfo.Retained), unread, slot(debuginfo.Globals), slot(debuginfo.Imports),
	}},
	21: {debuginfo.Subprogram, 0, []slot{
		scope, name, linkageName, file, line, typeOf, plain | slot(debuginfo.ScopeLine), holder, plain | slot(debuginfo.SubprogramFlags),
		plain | slot(debuginfo.VirtualIndex), flagSet, slot(debuginfo.Unit), templates, declaration, elements,
	}},
	22: {debuginfo.Block, 0, []slot{scope, file, line, column}},
	23: {debuginfo.BlockFile, 0, []slot{scope, file, plain | slot(debuginfo.Discriminator)}},
	24: {debuginfo.Namespace, 0, []slot{scope, name}},
	25: {debuginfo.TemplateType, 0, []slot{name, typeOf, isDefaulted}},
	26: {debuginfo.TemplateValue, 0, []slot{tag, name, typeOf, isDefaulted, constantValue}},
	27: {debuginfo.GlobalVariable, 0, []slot{
		scope, name, linkageName, file, line, typeOf, plain | slot(debuginfo.IsLocal), plain | slot(debuginfo.IsDefinition), declaration, templates, align,
	}},
	28: {debuginfo.LocalVariable, 0, []slot{scope, name, file, line, typeOf, plain | slot(debuginfo.Argument), flagSet, align}},
	31: {debuginfo.Import, 0, []slot{tag, scope, entity, line, name, file}},
	32: {debuginfo.SourceModule, 0, []slot{unread, scope, name}},
	37: {debuginfo.GlobalExpression, 0, []slot{entity, slot(debuginfo.Computation)}},
	40: {debuginfo.SourceLabel, 0, []slot{scope, name, file, line}},
	41: {debuginfo.StringType, 2, []slot{tag, name, slot(debuginfo.Length), slot(debuginfo.Length), dataLocation, size, align, encoded}},
	44: {debuginfo.CommonBlock, 0, []slot{scope, declaration, name, file, line}},
	45: {debuginfo.GenericSubrange, 0, []slot{slot(debuginfo.Count), lower, upper, stride}},
	48: {debuginfo.SubrangeType, 2, []slot{name, file, line, scope, size, align, flagSet, typeOf, lower, upper, stride}},
	49: {debuginfo.FixedPointType, 2, []slot{tag, name, size}},
}

// nodeReader decodes debug metadata. Its Parser is that of the body at hand, or else one of its own.
// The ID of a node is 1 + its number.
type nodeReader struct {
	*Parser
	ops []uint64 // of the record at hand, while the values that it names are read
}

func (r *nodeReader) Enter(body int) { r.metadata = r.s.debug.ofBody[body] }

// record returns a node's code and operands, which are good until the next is read.
// Unlike readNode it spends nothing, since no part of a function is made of them.
func (p *Parser) record(id debuginfo.ID) (code uint32, ops []uint64) {
	node, x := p.findNode(uint64(id) - 1)
	if node.code == metaStrings {
		damaged(int(node.place), "a string stands for a node")
	}
	return node.code, p.operandsOf(node, x)
}

// checked returns the ID of a node that must exist, unless the ID is 0.
func (p *Parser) checked(id uint64) debuginfo.ID {
	if id != 0 {
		p.findNode(id - 1)
	}
	return debuginfo.ID(id)
}

func (r *nodeReader) Location(id debuginfo.ID) debuginfo.Location {
	code, _ := r.record(id)
	if code != metaLocation {
		irread.FailAt(r.node.pos, "this node must be a !DILocation")
	}
	ops := [5]uint64(r.node.takeMany(5))
	return debuginfo.Location{Line: uint32(ops[1]), Column: uint32(ops[2]), Scope: r.checked(ops[3] + 1), InlinedAt: r.checked(ops[4])}
}

func (r *nodeReader) Read(id debuginfo.ID, n *debuginfo.Node) {
	code, ops := r.record(id)
	pos := r.node.pos
	r.ops, r.pos = append(r.ops[:0], ops...), pos
	switch {
	case code == metaTuple || code == metaDistinct:
		n.Reset(debuginfo.Tuple, pos)
		for _, part := range r.ops {
			if part != 0 {
				if node, _ := r.findNode(part - 1); node.code == metaStrings || node.code == metaValue {
					part = 0
				}
			}
			n.Parts = append(n.Parts, part)
		}
	case code == metaExpression && len(ops) > 0:
		n.Reset(debuginfo.Expression, pos)
		n.Parts = append(n.Parts, ops[1:]...)
	case code < uint32(len(nodeLayouts)) && len(ops) > 0:
		n.Reset(nodeLayouts[code].kind, pos)
		if layout := &nodeLayouts[code]; layout.kind != debuginfo.Other {
			r.fields(n, layout.slots, r.ops[0]&layout.hasMovedBit != 0)
		}
	default:
		n.Reset(debuginfo.Other, pos)
	}
}

func (r *nodeReader) fields(n *debuginfo.Node, slots []slot, hasMoved bool) {
	const exportsSymbols, isUnsigned = 2, 2
	marks, ops := r.ops[0], r.ops[1:]
	for i, s := range slots[:min(len(slots), len(ops))] {
		if f := debuginfo.Field(s); s&plain != 0 || s&movable != 0 && !hasMoved {
			n.Set(f, debuginfo.IsNumber, ops[i])
		} else if ops[i] != 0 {
			r.reference(n, f, ops[i])
		}
	}
	switch n.Kind {
	case debuginfo.Namespace:
		n.Set(debuginfo.ExportsSymbols, debuginfo.IsNumber, marks&exportsSymbols/exportsSymbols)
	case debuginfo.Enumerator:
		if len(ops) < 2 {
			damaged(int(n.Pos), "an enumerator has no value")
		}
		var words [2]uint64 // high words that are zero are left out
		for i, word := range ops[2:min(len(ops), 4)] {
			words[i] = signed(word)
		}
		width := int(min(ops[0], 128))
		if n.Set(debuginfo.IsUnsigned, debuginfo.IsNumber, marks&isUnsigned/isUnsigned); marks&isUnsigned != 0 {
			width = 128
		}
		n.SetConstant(debuginfo.Value, words[0], words[1], width)
		n.Width = 0
	}
}

func (r *nodeReader) reference(n *debuginfo.Node, f debuginfo.Field, id uint64) {
	switch node, x := r.findNode(id - 1); node.code {
	case metaStrings:
		n.SetText(f, r.s.src[node.place:][:node.length])
	case metaValue:
		r.operandsOf(node, x)
		c, table := r.lookUp(r.node.takeMany(2)[1]) // after its type
		if c.kind == globalValue {
			n.Set(f, debuginfo.IsGlobal, c.n)
		} else {
			low, high, width := r.bitsOf(c, table)
			n.SetConstant(f, low, high, width)
		}
	default:
		n.Set(f, debuginfo.IsNode, id)
	}
}

// bitsOf returns a constant as a number, or else the width 0.
func (p *Parser) bitsOf(c *value, table *valueTable) (low, high uint64, width int) {
	switch {
	case c.Lanes() != 0:
	case c.kind == constInteger:
		return c.n, uint64(int64(c.n) >> 63), p.Types.Bits(c.Type)
	case c.kind == constNull && c.Type == ir.Ptr:
		return 0, 0, p.Types.Bits(c.Type)
	case c.kind == constWide:
		var words [2]uint64
		copy(words[:], table.wordsOf(c))
		return words[0], words[1], p.Types.Bits(c.Type)
	}
	return 0, 0, 0
}
