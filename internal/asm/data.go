package asm

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"strconv"
	"strings"
)

var dataSizes = map[string]int{
	".byte": 1, ".2byte": 2, ".short": 2, ".hword": 2, ".half": 2, ".value": 2,
	".4byte": 4, ".long": 4, ".int": 4, ".8byte": 8, ".quad": 8, ".dword": 8,
}

// dataDirective obeys a directive that adds bytes, and reports whether the statement is one.
func (s *Statement) dataDirective() bool {
	switch t := s.unit.target; s.Mnemonic {
	case ".word":
		s.values(t.WordSize)
	case ".dc.a":
		s.values(s.set().Emit.Object.PointerSize)
	case ".uleb128", ".sleb128":
		s.values(0)
	case ".ascii", ".asciz", ".string":
		s.strings()
	case ".float", ".single":
		s.floats(4)
	case ".double":
		s.floats(8)
	case ".zero", ".skip", ".space", ".fill", ".org", ".nops":
		s.fill()
	case ".align", ".p2align", ".balign":
		s.alignment(s.Mnemonic == ".p2align" || s.Mnemonic == ".align" && t.AlignIsLog)
	default:
		if dataSizes[s.Mnemonic] == 0 {
			return false
		}
		s.values(dataSizes[s.Mnemonic])
	}
	return true
}

func (s *Statement) addData(code []byte) *item {
	it := s.add(&item{code: code})
	if s.section.isCode() {
		it.mark = s.set().Emit.DataMark
	}
	s.moveTo(s.section)
	return it
}

// addComputed adds data that compute makes of a text, again in each round if that depends on addresses.
func (s *Statement) addComputed(text string, compute func(*Statement)) *item {
	original := *s
	original.Rest, original.dependent = text, false
	first := original
	compute(&first)
	it := s.addData(first.Code)
	if it.relocs = first.Relocs; first.dependent || first.Problem != "" {
		it.remake = func() {
			again := original
			compute(&again)
			if it.code, it.relocs = again.Code, again.Relocs; again.Problem != "" {
				it.problem = again.Problem + ": " + quote(text)
			}
		}
	}
	return it
}

// values adds a list of them. The size 0 stands for LEB128.
func (s *Statement) values(size int) {
	for _, text := range Split(s.Rest) {
		if it := s.addComputed(text, func(s *Statement) { s.value(size) }); size == 0 && it.remake != nil {
			it.growth = binary.MaxVarintLen64
		}
	}
	s.Rest = ""
}

func (s *Statement) value(size int) {
	s.Code = make([]byte, size)
	v, ok := s.Expression()
	if ok && v.plus != nil && s.Accept("(") { // ARM's way to write a variant
		v.Variant, ok = s.Word(), s.Accept(")")
		if !s.Done() {
			rest, restOK := s.Expression()
			v, ok = sum(v, rest)
			ok = ok && restOK
		}
	}
	switch {
	case !ok || !s.Done():
		s.Problem = cmp.Or(s.Problem, "this is no expression that an object can hold")
	case size == 0 && v.IsConstant():
		s.Code = appendLEB128(nil, v.Number, s.Mnemonic == ".sleb128")
	case !v.IsConstant():
		s.relocateValue(v, size)
	case size < 8 && (v.Number < -1<<(8*size-1) || v.Number >= 1<<(8*size)):
		s.Problem = "the value does not fit"
	default:
		copy(s.Code, binary.LittleEndian.AppendUint64(nil, uint64(v.Number)))
	}
}

func appendLEB128(code []byte, n int64, signed bool) []byte {
	if !signed {
		return binary.AppendUvarint(code, uint64(n))
	}
	for ; n < -64 || n >= 64; n >>= 7 {
		code = append(code, byte(n)|0x80)
	}
	return append(code, byte(n)&0x7f)
}

func (s *Statement) relocateValue(v Value, size int) {
	m := s.set().Emit.Object
	var typ, subtract uint32
	switch {
	case v.plus == nil:
	case v.Variant != "":
		if typ = s.unit.target.DataRelocation(v.Variant, size); v.minus != nil {
			typ = 0
		}
	case v.minus == nil:
		typ = map[int]uint32{4: m.Abs32, 8: m.Abs64}[size]
	default:
		if typ, subtract = m.Difference(size); typ == 0 && v.minus.section == s.section {
			typ, v.Number = map[int]uint32{4: m.Rel32, 8: m.Rel64}[size], v.Number+s.Address()-v.minus.address()
		}
	}
	if typ == 0 {
		s.Problem = "no relocation can express this"
		return
	}
	if !m.Rela {
		copy(s.Code, binary.LittleEndian.AppendUint64(nil, uint64(v.Number)))
		v.Number = 0
	}
	if s.Relocate(0, typ, v); subtract != 0 {
		s.Relocate(0, subtract, Value{plus: v.minus})
	}
}

func (s *Statement) strings() {
	for more := !s.Done(); more; more = s.Accept(",") || s.Peek() == '"' {
		text, ok := s.quoted()
		if s.expect(ok, "a string"); s.Mnemonic != ".ascii" {
			text += "\x00"
		}
		s.addData([]byte(text))
	}
}

func (s *Statement) floats(size int) {
	for _, text := range Split(s.Rest) {
		x, err := strconv.ParseFloat(text, 8*size)
		s.expect(err == nil, "floating-point numbers")
		bits := math.Float64bits(x)
		if size == 4 {
			bits = uint64(math.Float32bits(float32(x)))
		}
		s.addData(binary.LittleEndian.AppendUint64(nil, bits)[:size])
	}
	s.Rest = ""
}

// fill obeys the directives whose first operand says how much to add, and may depend on addresses.
func (s *Statement) fill() {
	parts := Split(s.Rest)
	s.expect(len(parts) > 0, "a size")
	size, value := int64(1), int64(0)
	s.Rest = strings.Join(parts[1:], ",")
	if s.Mnemonic == ".fill" && !s.Done() {
		size = s.count()
		s.expect(size <= 8, "a size of at most 8")
		s.Accept(",")
	}
	if !s.Done() {
		value = s.Known()
	}
	pattern := binary.LittleEndian.AppendUint64(nil, uint64(uint32(value)))[:size]
	it := s.addComputed(parts[0], func(s *Statement) {
		v, ok := s.Expression()
		if s.Mnemonic == ".org" && v.IsConstant() {
			v.Number -= s.Address() - s.section.start
		} else if s.Mnemonic == ".org" && ok {
			v, ok = sum(v, Value{minus: s.unit.anonymous(s.place)})
		}
		switch {
		case !ok || !s.Done() || !v.IsConstant() || v.Number < 0 || v.Number > maxBytes/max(size, 1):
			s.Problem = "the size is not a constant from 0 to " + strconv.Itoa(maxBytes)
		case s.Mnemonic == ".nops":
			s.Code = s.padding(int(v.Number))
		default:
			s.Code = bytes.Repeat(pattern, int(v.Number))
		}
	})
	if it.remake != nil {
		it.growth = maxGrowth
	}
}

// padding returns so many bytes that do nothing.
func (s *Statement) padding(n int) []byte {
	t := &s.set().Emit
	odd := n % (1 << t.MinAlign)
	return t.Pad(make([]byte, odd, n), n-odd)
}

const maxAlignLog = 16

func (s *Statement) alignment(isLog bool) {
	n, fill := s.count(), int64(-1)
	if isLog {
		n = 1 << min(n, maxAlignLog+1)
	}
	s.expect(n&(n-1) == 0 && n <= 1<<maxAlignLog, "a power of two up to "+strconv.Itoa(1<<maxAlignLog))
	most := n
	if s.Accept(",") && s.Peek() != ',' {
		fill = s.Known() & 0xff
	}
	if s.Accept(",") {
		most = s.count()
	}
	s.align(max(n, 1), fill, most)
}

// align pads to a multiple of n, unless that takes more than most bytes. The fill -1 suits the section.
func (s *Statement) align(n, fill, most int64) {
	s.RequireAlignment(n)
	it := s.add(&item{isPadding: true, growth: int(n - 1)})
	isCode := s.section.isCode() && fill < 0
	if isCode {
		it.mark = s.set().Emit.CodeMark
	}
	it.remake = func() {
		size := -it.address & (n - 1)
		if size > most {
			size = 0
		}
		if it.code = bytes.Repeat([]byte{byte(max(fill, 0))}, int(size)); isCode {
			it.code = s.padding(int(size))
		}
	}
}

// literal is a word of a pool that is not yet placed.
type literal struct {
	label *symbol
	from  Statement
	text  string
}

// Literal returns the address of a word in the next pool, which has the value of an expression.
func (s *Statement) Literal(text string) Value {
	key := place{order: s.order}
	label := s.unit.points[key]
	if label == nil {
		label = s.unit.anonymous(key)
		s.section.pool = append(s.section.pool, literal{label, *s, text})
	}
	s.dependent = true
	return Value{plus: label}
}

// FlushPool places the literals here.
func (s *Statement) FlushPool() { s.flushPool(false) }

func (s *Statement) flushPool(jumpOver bool) {
	pool, after := s.section.pool, s.unit.stem+"end"
	if s.section.pool = nil; len(pool) == 0 {
		return
	}
	if jumpOver {
		s.unit.readLines([]line{{s.unit.target.JumpOver + " " + after, s.pos}}, 0)
	}
	s.align(4, 0, 4)
	for _, l := range pool {
		l.from.moveTo(s.section)
		l.label.place = l.from.place
		l.from.addComputed(l.text, func(s *Statement) { s.value(4) })
	}
	if s.moveTo(s.section); jumpOver {
		s.define(after, false)
	}
}
