package irbitcode

import (
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// metadataIndex finds the nodes of one block, so that each can be read when it is needed.
type metadataIndex struct {
	nodes []metadataNode
	block block
	own   []abbreviation // all that the block defines
}

// metadataNode is the place of a record in bits, or of a string in bytes.
type metadataNode struct {
	place  uint64
	length uint32 // of a string
	code   uint32 // of the record; metaStrings for a string
}

// indexMetadata goes over a block. It shows other the records that name nodes or attach them to globals.
func (p *Parser) indexMetadata(x *metadataIndex, b block, other func(*cursor)) {
	c := &p.node
	c.own = x.own
	p.open(c, b)
	for place := c.bit; c.nextOrAbbreviation(); place = c.bit {
		switch code := c.code; {
		case c.inner.exists():
		case code == definition && c.layout != nil:
			c.own = append(c.own, c.layout)
		case code == metaStrings:
			x.addStrings(c)
		case code == metaName || code == metaNamedList || code == metaGlobalAttach:
			c.read()
			other(c)
		case code == metaKind || code == metaIndexOffset || code == metaIndex:
			c.skip()
		default:
			c.skip()
			x.nodes = append(x.nodes, metadataNode{place: place, code: uint32(min(code, 1<<32-1))})
		}
	}
	x.block, x.own = b, c.own
}

// addStrings reads a record whose blob has the lengths of some strings, and then their bytes.
func (x *metadataIndex) addStrings(c *cursor) {
	c.blob = nil
	c.read()
	n, first, size := c.take(), c.take(), uint64(len(c.blob))
	if first > size {
		damaged(c.pos, "the strings of metadata lie outside their record")
	}
	start := c.bit/8 - (size+3)&^3
	lengths := cursor{block: block{end: 8 * (start + first)}, src: c.src, bit: 8 * start, pos: c.pos}
	lengths.need(n, 6)
	x.nodes = slices.Grow(x.nodes, int(n))
	for range n {
		length := lengths.variable(6)
		if length > size-first {
			damaged(c.pos, "the strings of metadata lie outside their record")
		}
		x.nodes = append(x.nodes, metadataNode{start + first, uint32(length), metaStrings})
		first += length
	}
}

// findNode returns a node and its index. A function's nodes follow the module's.
func (p *Parser) findNode(id uint64) (metadataNode, *metadataIndex) {
	shared := &p.s.metadata
	if id < uint64(len(shared.nodes)) {
		return shared.nodes[id], shared
	}
	if p.metadataBlock.exists() {
		p.indexOwnMetadata()
	}
	if id-uint64(len(shared.nodes)) >= uint64(len(p.metadata.nodes)) {
		p.undefined("metadata", id)
	}
	return p.metadata.nodes[id-uint64(len(shared.nodes))], &p.metadata
}

func (p *Parser) indexOwnMetadata() {
	b := p.metadataBlock
	p.metadataBlock = block{}
	p.indexMetadata(&p.metadata, b, func(*cursor) {})
}

// readNode is operandsOf for a node that bears on the code, whose parts count against the limit.
func (p *Parser) readNode(node metadataNode, x *metadataIndex) []uint64 {
	ops := p.operandsOf(node, x)
	p.spend(len(ops))
	return ops
}

// operandsOf returns the operands of a node's record, which are good until the next is read.
func (p *Parser) operandsOf(node metadataNode, x *metadataIndex) []uint64 {
	c := &p.node
	p.open(c, x.block)
	c.own, c.bit = x.own, node.place
	c.nextOrAbbreviation()
	c.read()
	return c.ops
}

// tuple returns 1 + the number of each part of a node !{...}, or 0 for null. They are good until the next call.
// Any other node has no parts.
func (p *Parser) tuple(id uint64) []uint64 {
	node, x := p.findNode(id)
	if p.parts = p.parts[:0]; node.code == metaTuple || node.code == metaDistinct {
		p.parts = append(p.parts, p.readNode(node, x)...)
	}
	return p.parts
}

// null is the part 0 of a tuple, less 1.
const null = 1<<64 - 1

func (p *Parser) metadataString(id uint64) (_ []byte, isString bool) {
	if id == null {
		return nil, false
	}
	if node, _ := p.findNode(id); node.code == metaStrings {
		return p.s.src[node.place:][:node.length], true
	}
	return nil, false
}

func (p *Parser) metadataNumber(id uint64) (_ uint64, isNumber bool) {
	if id == null {
		return 0, false
	}
	if node, x := p.findNode(id); node.code == metaValue {
		p.readNode(node, x)
		c, _ := p.lookUp(p.node.takeMany(2)[1]) // after its type
		return c.n, c.kind == constInteger
	}
	return 0, false
}

// readMetadata indexes the module's nodes, and reads its flags and what is attached to its variables and declarations.
func (r *reader) readMetadata(kinds, nodes block) {
	s := r.s
	s.metadataKinds, s.profileKind, s.debug.kind, s.debug.linkKind = map[uint64]string{}, null, null, null
	for r.open(&r.cursor, kinds); r.exists() && r.nextRecord(); {
		kind, name := r.take(), text(r.ops)
		switch s.metadataKinds[kind] = name; name {
		case "prof":
			s.profileKind = kind
		case "dbg":
			s.debug.kind = kind
		case "DIAssignID":
			s.debug.linkKind = kind
		}
	}
	if !nodes.exists() {
		return
	}
	var name string
	var flags, units []uint64
	var attached []attachment
	r.indexMetadata(&s.metadata, nodes, func(c *cursor) {
		switch r.pos = c.pos; {
		case c.code == metaName:
			name = text(c.ops)
		case c.code == metaGlobalAttach:
			id := ir.GlobalID(entry(c, s.values.entries[:len(s.Module.Globals)], c.take(), "global").n)
			for g := &s.Module.Globals[id]; len(c.ops) > 0; {
				kind, node := c.take(), c.take()
				if irread.Attach(g, s.metadataKinds[kind], int(g.Pos)); kind == s.debug.kind {
					attached = append(attached, attachment{id, node})
				}
			}
		case name == "llvm.dbg.cu":
			units = append(units, c.ops...)
		case name == "llvm.module.flags":
			flags = append(flags, c.ops...)
		}
	})
	for _, id := range flags {
		r.moduleFlag(id)
	}
	r.findDebugInfo(units, attached)
}

// moduleFlag reads !{i32 behaviour, !"name", value}.
func (r *reader) moduleFlag(id uint64) {
	parts := r.tuple(id)
	if len(parts) != 3 {
		irread.FailAt(r.pos, "a module flag must have three parts")
	}
	name, _ := r.metadataString(parts[1] - 1)
	r.spend(len(name) / 8)
	irread.SetModuleFlag(r.s.Module, string(name), r.node.pos, func() int64 {
		n, isNumber := r.metadataNumber(parts[2] - 1)
		if !isNumber {
			irread.FailAt(r.pos, "the module flag %q must be a number", name)
		}
		return int64(n)
	}, func() string {
		value, isString := r.metadataString(parts[2] - 1)
		if r.spend(len(value) / 8); !isString {
			irread.FailAt(r.pos, "the module flag %q must be a string", name)
		}
		return string(value)
	})
}

// readAttachments reads pairs of a kind and a node. The number of their instruction comes first, unless they are the function's.
func (p *Parser) readAttachments(b block) {
	c := &p.nested
	for p.open(c, b); c.nextRecord(); {
		if p.pos = c.pos; len(c.ops)%2 == 0 {
			for ; len(c.ops) > 0; c.take() {
				if p.debug != nil && c.ops[0] == p.s.debug.kind {
					p.debug.Subprogram = p.nodeNumbered(c.ops[1])
				}
				g := *p.F.Global() // a copy, since by now the module cannot change
				kind := p.s.metadataKinds[c.take()]
				if irread.Attach(&g, kind, p.pos); g.Associated {
					irread.Refuse(p.pos, "in bitcode, !"+kind+" on the definition of a function")
				}
			}
			continue
		}
		for i := 1; i < len(c.ops); i += 2 {
			if p.debug != nil && c.ops[i] == p.s.debug.linkKind {
				p.link(*entry(c, p.debug.written, c.ops[0], "instruction"), c.ops[i+1])
			}
			if c.ops[i] != p.s.profileKind {
				continue
			}
			if block, isTerminator := slices.BinarySearch(p.terminators, c.ops[0]); isTerminator {
				p.branchWeights(block, c.ops[i+1])
			}
		}
	}
}

// branchWeights weighs the edges of a block, if a node has a weight for each.
func (p *Parser) branchWeights(block int, id uint64) {
	parts := p.tuple(id)
	for _, word := range []string{"branch_weights", "expected"} {
		if len(parts) == 0 {
			return
		}
		if found, _ := p.metadataString(parts[0] - 1); string(found) == word {
			parts = parts[1:]
		} else if word != "expected" {
			return
		}
	}
	edges := p.F.Blocks[block].Succs
	if len(parts) != int(edges.Len) {
		return
	}
	for i, part := range parts {
		weight, isNumber := p.metadataNumber(part - 1)
		if !isNumber {
			irread.FailAt(p.pos, "a branch weight must be a number")
		}
		p.F.Succs[int(edges.Start)+i].Weight = max(uint32(weight), 1)
	}
}
