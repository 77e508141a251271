package table

import (
	"encoding/binary"
	"runtime"
	"unsafe"

	"github.com/llc-go/llc-go/dag"
)

// A table is stored in the order of its fields, and one walk serves both directions. What has
// strings is stored as varints. The large arrays are stored as they lie in memory, so that they
// cost nothing at start-up; their types spell out their padding, to be the same on every host.

// Marshal returns t as the data that Load reads.
func (t *Table) Marshal() []byte {
	c := codec{writing: true}
	c.table(t)
	return c.out
}

// Load returns the table that Marshal wrote. It trusts data, and points into it, so it must not be changed.
func Load(data string) *Table {
	t := new(Table)
	(&codec{in: data}).table(t)
	return t
}

type codec struct {
	writing bool
	out     []byte
	in      string
	at      int // in that
}

func (c *codec) read() (v uint64) {
	for shift := 0; ; shift += 7 {
		b := c.in[c.at]
		if c.at, v = c.at+1, v|uint64(b&0x7f)<<(shift&63); b < 0x80 {
			return v
		}
	}
}

// take returns the next n bytes.
func (c *codec) take(n int) string {
	c.at += n
	return c.in[c.at-n : c.at]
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

// readsInPlace is whether the host is little-endian and needs no alignment.
const readsInPlace = runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64" || runtime.GOARCH == "386"

// align goes on to a multiple of 32 bytes, at which the linker puts embedded data. Fewer elements then lie across two lines of the cache.
func (c *codec) align() {
	const mask = 31
	c.out, c.at = append(c.out, make([]byte, -len(c.out)&mask)...), (c.at+mask)&^mask
}

func array[T any](c *codec, p *[]T) {
	n := len(*p)
	number(c, &n)
	c.align()
	var err error
	switch size := n * int(unsafe.Sizeof(*new(T))); {
	case c.writing:
		c.out, err = binary.Append(c.out, binary.LittleEndian, *p)
	case n == 0:
	case readsInPlace:
		*p = unsafe.Slice((*T)(unsafe.Pointer(unsafe.StringData(c.take(size)))), n)
	default:
		*p = make([]T, n)
		_, err = binary.Decode([]byte(c.take(size)), binary.LittleEndian, *p)
	}
	if err != nil {
		panic(err)
	}
}

func (c *codec) text(p *string) {
	if c.writing {
		c.out = append(binary.AppendUvarint(c.out, uint64(len(*p))), *p...)
	} else {
		*p = c.take(int(c.read()))
	}
}

func (c *codec) span(s *Span) { number(c, &s.Start, &s.Len) }

func (c *codec) table(t *Table) {
	list(c, &t.Features, c.text)
	list(c, &t.Directives, c.text)
	list(c, &t.Modifiers, c.text)
	list(c, &t.Kinds, c.kind)
	list(c, &t.Insts, c.inst)
	c.text(&t.Texts)
	array(c, &t.Rules)
	for stage := range t.Roots {
		for op := range t.Roots[stage] {
			number(c, &t.Roots[stage][op])
		}
	}
	array(c, &t.Branches)
	array(c, &t.Leaves)
	array(c, &t.Variants)
	array(c, &t.Steps)
	array(c, &t.Intrinsics)
	array(c, &t.Terms)
	array(c, &t.Forms)
	array(c, &t.Words)
	array(c, &t.Fields)
	array(c, &t.Operands)
	array(c, &t.Pieces)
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
	c.span(&in.Second)
	number(c, &in.SecondNeeds.With, &in.SecondNeeds.Without)
}
