package table

import (
	"encoding/binary"

	"github.com/llc-go/llc-go/dag"
)

// A table is stored as varints and strings in the order of its fields. One walk serves
// both directions, and reading takes a small fraction of what a reflecting decoder needs.

// Marshal returns t as the data that Load reads.
func (t *Table) Marshal() []byte {
	c := codec{writing: true}
	c.table(t)
	return c.out
}

// Load returns the table that Marshal wrote. It trusts data, and its strings point into it.
func Load(data string) *Table {
	t := new(Table)
	(&codec{in: data}).table(t)
	return t
}

type codec struct {
	writing bool
	out     []byte
	in      string
}

func (c *codec) read() uint64 {
	var v uint64
	for i := 0; ; i++ {
		b := c.in[i]
		v |= uint64(b&0x7f) << (7 * i)
		if b < 0x80 {
			c.in = c.in[i+1:]
			return v
		}
	}
}

func number[T ~uint8 | ~int8 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~int](c *codec, fields ...*T) {
	for _, p := range fields {
		if c.writing {
			c.out = binary.AppendUvarint(c.out, uint64(*p))
		} else {
			*p = T(c.read())
		}
	}
}

func list[T any](c *codec, p *[]T, each func(*T)) {
	n := len(*p)
	if number(c, &n); !c.writing && n > 0 {
		*p = make([]T, n)
	}
	for i := range *p {
		each(&(*p)[i])
	}
}

func (c *codec) text(p *string) {
	n := len(*p)
	if number(c, &n); c.writing {
		c.out = append(c.out, *p...)
	} else {
		*p, c.in = c.in[:n], c.in[n:]
	}
}

func (c *codec) flag(p *bool) {
	n := truth(*p)
	number(c, &n)
	*p = n != 0
}

func (c *codec) span(s *Span) { number(c, &s.Start, &s.Len) }

func (c *codec) table(t *Table) {
	list(c, &t.Features, c.text)
	list(c, &t.Directives, c.text)
	list(c, &t.Modifiers, c.text)
	list(c, &t.Kinds, c.kind)
	list(c, &t.Insts, c.inst)
	list(c, &t.Rules, c.rule)
	for stage := range t.Roots {
		for op := range t.Roots[stage] {
			number(c, &t.Roots[stage][op])
		}
	}
	list(c, &t.Branches, func(b *Branch) { number(c, &b.Path); number(c, &b.Otherwise); c.span(&b.Items) })
	list(c, &t.Edges, func(e *Edge) { number(c, &e.Op); number(c, &e.To) })
	list(c, &t.Leaves, func(v *int32) { number(c, v) })
	list(c, &t.Variants, c.variant)
	list(c, &t.Steps, c.step)
	list(c, &t.Terms, c.term)
	list(c, &t.Operands, c.operand)
	list(c, &t.Forms, func(f *Form) { number(c, &f.Guard); c.span(&f.Pieces); c.span(&f.Words) })
	list(c, &t.Pieces, func(p *Piece) { c.text(&p.Text); number(c, &p.Term); number(c, &p.Modifier) })
	list(c, &t.Words, func(w *Word) { number(c, &w.Bits); number(c, &w.Size); c.span(&w.Fields) })
	list(c, &t.Fields, func(f *Field) { number(c, &f.Term); number(c, &f.At, &f.Width, &f.Low) })
}

func (c *codec) kind(k *Kind) {
	c.text(&k.Name)
	number(c, (*uint8)(&k.Sort), &k.Index)
	number(c, &k.Types)
	number(c, &k.Guard)
	list(c, &k.Ops, func(op *dag.Op) { number(c, op) })
	list(c, &k.Parts, func(id *KindID) { number(c, id) })
}

func (c *codec) inst(in *Inst) {
	c.text(&in.Name)
	c.text(&in.Position)
	number(c, (*uint16)(&in.Props), (*uint16)(&in.FlagForm))
	number(c, &in.Latency, &in.MemOperand, &in.MemSize, &in.NumOutputs, (*uint8)(&in.Traits))
	number(c, &in.Needs.With, &in.Needs.Without)
	number(c, &in.Effect, &in.Where)
	c.span(&in.Operands)
	c.span(&in.Forms)
}

func (c *codec) operand(o *Operand) {
	c.text(&o.Name)
	c.text(&o.Fixed)
	number(c, (*uint8)(&o.Kind), (*uint8)(&o.Role), &o.With, (*uint8)(&o.Class))
	number(c, &o.Type)
	number(c, &o.Place)
	number(c, &o.Term)
}

func (c *codec) rule(r *Rule) {
	c.text(&r.Name)
	c.text(&r.Position)
	number(c, &r.Stage)
	c.flag(&r.Plain)
	c.span(&r.Variants)
}

func (c *codec) variant(v *Variant) {
	number(c, &v.Rule, &v.Steps.Start, &v.Steps.Len, (*int32)(&v.Guard), (*int32)(&v.Result))
	number(c, &v.Needs.With, &v.Needs.Without)
	number(c, &v.Memory)
	c.flag(&v.Paired)
	c.flag(&v.Total)
}

func (c *codec) step(s *Step) {
	number(c, (*uint8)(&s.Test), (*uint8)(&s.Checks), (*uint8)(&s.Op), (*uint8)(&s.Promises), &s.From, &s.Arg, &s.Slot, &s.Like)
	number(c, &s.Types)
	number(c, &s.Value)
}

func (c *codec) term(t *Term) {
	number(c, (*uint8)(&t.Kind), &t.Slot, &t.Like, (*uint8)(&t.Only), (*uint8)(&t.Promises))
	number(c, (*uint16)(&t.Type), &t.Code)
	c.span(&t.Args)
	number(c, &t.Value)
}
