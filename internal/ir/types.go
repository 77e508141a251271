package ir

import (
	"math/bits"
	"slices"
	"strconv"
)

// Layout is how a target lays data out. All targets are little-endian.
type Layout struct {
	PointerSize    int64
	MaxIntAlign    int64 // an integer is aligned to its size, rounded up to a power of two, or to this if less
	MaxVectorAlign int64 // likewise for a vector of exactly 128 bits; 0 if there is no limit. Other vectors have none.
	FP128Align     int64
	Segments       bool // the address spaces from FirstSegment to LastSegment are x86's GS, FS and SS
}

// The address spaces that may be segments.
const FirstSegment, LastSegment = 256, 258

// Limits on aggregates. A reader refuses a type past them.
const (
	MaxSize      = 1 << 56 // bytes in a type
	MaxTypeDepth = 256     // aggregates inside one another
	MaxLeaves    = 1 << 16 // scalars and vectors in a value; a type that stays in memory may have more
)

// Types holds the arrays, structs and function types that Type handles index.
// Types are compared by structure: the name of a struct is not kept.
type Types struct {
	Layout Layout

	base    *Types // holds the entries before first
	first   int
	entries []typeEntry
	elems   []Type
	fields  []field // parallel to elems; filled in for structs
	slots   []Type  // open-addressed, a power of two long; Void marks a free slot
}

type typeShape struct {
	kind   Kind
	marked bool  // a packed struct, or a variadic function
	length int64 // of an array; negative for an opaque struct
}

type typeEntry struct {
	typeShape
	sized  bool
	depth  int32
	elems  Span
	hash   uint32
	size   int64 // saturates above MaxSize
	align  int64
	leaves int64 // likewise
}

type field struct{ offset, firstLeaf int64 }

// Extend returns a table that holds ts's types and takes new ones without
// writing to ts, which must not change afterwards.
func (ts *Types) Extend() *Types {
	return &Types{Layout: ts.Layout, base: ts, first: ts.first + len(ts.entries)}
}

// Array returns the type of n elements.
func (ts *Types) Array(elem Type, n int64) Type {
	return ts.intern(typeShape{kind: KindArray, length: n}, []Type{elem})
}

// Struct returns the type with those fields.
func (ts *Types) Struct(fields []Type, packed bool) Type {
	return ts.intern(typeShape{kind: KindStruct, marked: packed}, fields)
}

// Opaque returns the struct whose fields are unknown. It has no size.
func (ts *Types) Opaque() Type {
	return ts.intern(typeShape{kind: KindStruct, length: -1}, nil)
}

// Func returns a function type. Its elements are the result, then the parameters.
func (ts *Types) Func(resultAndParams []Type, variadic bool) Type {
	return ts.intern(typeShape{kind: KindFunc, marked: variadic}, resultAndParams)
}

func (ts *Types) intern(shape typeShape, elems []Type) Type {
	const golden = 0x9E3779B97F4A7C15
	sum := (uint64(shape.length)<<4 | uint64(shape.kind)) * golden
	for _, e := range elems {
		sum = (bits.RotateLeft64(sum, 29) ^ uint64(e)) * golden
	}
	hash := uint32(sum >> 32)
	for table := ts; table != nil; table = table.base {
		if t := table.find(hash, shape, elems); t != Void {
			return t
		}
	}
	e := typeEntry{typeShape: shape, hash: hash, elems: Span{int32(len(ts.elems)), int32(len(elems))}}
	ts.layOut(&e, elems)
	ts.entries = append(ts.entries, e)
	if 2*len(ts.entries) > len(ts.slots) {
		ts.slots = make([]Type, max(16, 4*len(ts.slots)))
		for i := range len(ts.entries) - 1 {
			ts.place(i)
		}
	}
	return ts.place(len(ts.entries) - 1)
}

func (ts *Types) find(hash uint32, shape typeShape, elems []Type) Type {
	if len(ts.slots) == 0 {
		return Void
	}
	mask := uint32(len(ts.slots) - 1)
	for i := hash & mask; ts.slots[i] != Void; i = (i + 1) & mask {
		e := &ts.entries[int(ts.slots[i]>>bitsShift)-ts.first]
		if e.hash == hash && e.typeShape == shape && slices.Equal(ts.elems[e.elems.Start:][:e.elems.Len], elems) {
			return ts.slots[i]
		}
	}
	return Void
}

// place enters one of ts's own entries in the hash table and returns its handle.
func (ts *Types) place(entry int) Type {
	e, mask := &ts.entries[entry], uint32(len(ts.slots)-1)
	i := e.hash & mask
	for ts.slots[i] != Void {
		i = (i + 1) & mask
	}
	ts.slots[i] = Type(e.kind) | Type(ts.first+entry)<<bitsShift
	return ts.slots[i]
}

// layOut stores the elements of a new entry and works out its size.
func (ts *Types) layOut(e *typeEntry, elems []Type) {
	e.sized, e.align = e.kind != KindFunc && e.length >= 0, 1
	for _, elem := range elems {
		e.sized = e.sized && ts.Sized(elem)
		e.depth = max(e.depth, int32(ts.Depth(elem)))
		if !e.marked {
			e.align = max(e.align, ts.Align(elem))
			e.size = alignUp(e.size, ts.Align(elem))
		}
		ts.elems = append(ts.elems, elem)
		ts.fields = append(ts.fields, field{e.size, e.leaves})
		e.size = min(e.size+ts.Size(elem), MaxSize+1)
		e.leaves = min(e.leaves+int64(ts.NumLeaves(elem)), MaxSize+1)
	}
	e.depth++
	e.size = alignUp(e.size, e.align)
	if e.kind == KindArray {
		e.size, e.leaves = saturatedProduct(e.size, e.length), saturatedProduct(e.leaves, e.length)
	}
}

func alignUp(n, align int64) int64 { return (n + align - 1) &^ (align - 1) }

func saturatedProduct(a, b int64) int64 {
	if high, low := bits.Mul64(uint64(a), uint64(b)); high == 0 && low <= MaxSize {
		return int64(low)
	}
	return MaxSize + 1
}

// entry returns the record of an array, struct or function type, and the table that holds it.
func (ts *Types) entry(t Type) (*typeEntry, *Types) {
	i := int(t >> bitsShift)
	for i < ts.first {
		ts = ts.base
	}
	return &ts.entries[i-ts.first], ts
}

var floatBits = [KindFunc + 1]uint8{KindHalf: 16, KindBFloat: 16, KindFloat: 32, KindDouble: 64, KindFP80: 80, KindFP128: 128}

// Bits returns the width of a scalar or of a whole vector, and 0 for any other type.
func (ts *Types) Bits(t Type) int {
	lane := int(floatBits[t.Kind()])
	switch t.Kind() {
	case KindInt:
		lane = t.IntBits()
	case KindPtr:
		lane = int(ts.Layout.PointerSize) * 8
	}
	return lane * max(t.Lanes(), 1)
}

// StoreSize returns the number of bytes that a store of t may write.
func (ts *Types) StoreSize(t Type) int64 {
	if t.Kind() >= KindArray {
		e, _ := ts.entry(t)
		return e.size
	}
	return int64(ts.Bits(t)+7) / 8
}

// Size returns the distance in bytes between elements of an array of t.
func (ts *Types) Size(t Type) int64 {
	if t.Kind() >= KindArray {
		e, _ := ts.entry(t)
		return e.size
	}
	return alignUp(ts.StoreSize(t), ts.Align(t))
}

// Align returns the ABI's alignment of t in bytes.
func (ts *Types) Align(t Type) int64 {
	if t.Kind() >= KindArray {
		e, _ := ts.entry(t)
		return e.align
	}
	width := ts.Bits(t)
	natural, limit := int64(1)<<bits.Len(uint(max(width-1, 0)/8)), int64(0)
	switch {
	case t.Lanes() != 0:
		if width == 128 {
			limit = ts.Layout.MaxVectorAlign
		}
	case t.Kind() == KindInt:
		limit = ts.Layout.MaxIntAlign
	case t.Kind() == KindFP128:
		limit = ts.Layout.FP128Align
	}
	if limit != 0 {
		return min(natural, limit)
	}
	return natural
}

// Sized reports whether values of t can be in memory.
func (ts *Types) Sized(t Type) bool {
	if t.Kind() >= KindArray {
		e, _ := ts.entry(t)
		return e.sized
	}
	return t != Void && t.Kind() <= KindFP128
}

// Depth returns how deeply t nests: 0 for a scalar or a vector.
func (ts *Types) Depth(t Type) int {
	if t.Kind() < KindArray {
		return 0
	}
	e, _ := ts.entry(t)
	return int(e.depth)
}

// Packed reports whether the struct t has no padding.
func (ts *Types) Packed(t Type) bool {
	e, _ := ts.entry(t)
	return e.marked
}

// Variadic reports whether the function type t takes further arguments.
func (ts *Types) Variadic(t Type) bool {
	e, _ := ts.entry(t)
	return e.marked
}

// Len returns the number of t's elements, fields or lanes, and 0 for a scalar.
func (ts *Types) Len(t Type) int {
	if t.Kind() < KindArray {
		return t.Lanes()
	}
	e, _ := ts.entry(t)
	if e.kind == KindArray {
		return int(e.length)
	}
	return int(e.elems.Len)
}

// Elem returns the type of t's i-th element, field or lane.
func (ts *Types) Elem(t Type, i int) Type {
	if t.Kind() < KindArray {
		return t.Scalar()
	}
	e, table := ts.entry(t)
	if e.kind == KindArray {
		i = 0
	}
	return table.elems[int(e.elems.Start)+i]
}

// Offset returns the place in bytes of the i-th element of an aggregate.
func (ts *Types) Offset(t Type, i int) int64 {
	e, table := ts.entry(t)
	if e.kind == KindArray {
		return int64(i) * ts.Size(table.elems[e.elems.Start])
	}
	return table.fields[int(e.elems.Start)+i].offset
}

// FirstLeaf returns the number of leaves before the i-th element of an aggregate.
func (ts *Types) FirstLeaf(t Type, i int) int {
	e, table := ts.entry(t)
	if e.kind == KindArray {
		return i * ts.NumLeaves(table.elems[e.elems.Start])
	}
	return int(table.fields[int(e.elems.Start)+i].firstLeaf)
}

// NumLeaves returns the number of leaves that Leaves would append.
func (ts *Types) NumLeaves(t Type) int {
	switch {
	case t == Void:
		return 0
	case t.Kind() < KindArray:
		return 1
	}
	e, _ := ts.entry(t)
	return int(e.leaves)
}

// Leaves appends the scalars and vectors of t in order. A type that is not an
// aggregate gives itself, and void gives nothing.
func (ts *Types) Leaves(t Type, into []Leaf) []Leaf { return ts.leavesAt(t, 0, into) }

func (ts *Types) leavesAt(t Type, offset int64, into []Leaf) []Leaf {
	switch {
	case ts.NumLeaves(t) == 0:
		return into
	case !t.IsAggregate():
		return append(into, Leaf{t, offset})
	}
	for i := range ts.Len(t) {
		into = ts.leavesAt(ts.Elem(t, i), offset+ts.Offset(t, i), into)
	}
	return into
}

var kindNames = [...]string{"void", "i", "ptr", "half", "bfloat", "float", "double", "x86_fp80", "fp128", "label", "metadata", "token"}

// maxSpelling bounds String: a few named structs can stand for exponentially much text.
const maxSpelling = 120

// String spells t as the IR does, cut short if it is very long.
func (ts *Types) String(t Type) string {
	text := ts.spell(nil, t)
	if len(text) > maxSpelling {
		return string(text[:maxSpelling]) + "..."
	}
	return string(text)
}

func (ts *Types) spell(text []byte, t Type) []byte {
	switch {
	case len(text) > maxSpelling:
		return text
	case t.Lanes() != 0:
		return append(ts.spell(append(text, "<"+strconv.Itoa(t.Lanes())+" x "...), t.Scalar()), '>')
	case t.Kind() == KindInt:
		return append(text, "i"+strconv.Itoa(t.IntBits())...)
	case t.Kind() < KindArray:
		return append(text, kindNames[t.Kind()]...)
	case t.Kind() == KindArray:
		return append(ts.spell(append(text, "["+strconv.Itoa(ts.Len(t))+" x "...), ts.Elem(t, 0)), ']')
	}
	e, _ := ts.entry(t)
	first, opening, closing := 0, "{ ", " }"
	switch {
	case e.length < 0:
		return append(text, "opaque"...)
	case e.kind == KindFunc:
		text, first, opening, closing = ts.spell(text, ts.Elem(t, 0)), 1, " (", ")"
		if e.marked && e.elems.Len > 1 {
			closing = ", ...)"
		} else if e.marked {
			closing = "...)"
		}
	case e.marked:
		opening, closing = "<{ ", " }>"
	case e.elems.Len == 0:
		return append(text, "{}"...)
	}
	text = append(text, opening...)
	for i := first; i < ts.Len(t) && len(text) <= maxSpelling; i++ {
		if i > first {
			text = append(text, ", "...)
		}
		text = ts.spell(text, ts.Elem(t, i))
	}
	return append(text, closing...)
}
