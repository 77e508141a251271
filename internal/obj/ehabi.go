package obj

import (
	"debug/elf"
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
)

// ARM's exception-handling ABI describes only the frame after the prologue. An index has an entry for each
// function of a section, with instructions that undo the prologue, or with the place of longer ones.

const indexSectionType elf.SectionType = 0x70000001

const (
	cannotUnwind = 1
	firstDouble  = 256 // DWARF's number for D0
)

// push is one step of a prologue: it skips some bytes of the stack, and saves registers below those.
type push struct {
	skipped int64
	mask    uint32
	doubles bool
	end     int64 // the lowest address that it reaches, from the CFA
}

// pushes returns the steps that save a frame's registers. Frame.Saves must be in falling order of address.
func (f *Frame) pushes() (all []push) {
	end := int64(0)
	for _, s := range f.Saves {
		size, doubles := int64(4), s.Reg >= firstDouble
		if doubles {
			size = 8
		}
		if skipped := end - s.Offset - size; skipped != 0 || len(all) == 0 || all[len(all)-1].doubles != doubles {
			all = append(all, push{skipped: skipped, doubles: doubles})
		}
		last := &all[len(all)-1]
		last.mask, last.end, end = last.mask|1<<(s.Reg%firstDouble), s.Offset, s.Offset
	}
	return all
}

// The unwinding instructions.
const (
	opRaise      = 0x00 // the stack pointer, by 4 + 4 times the low six bits
	opLower      = 0x40
	opPopMask    = 0x80 // twelve bits for R4 to R15
	opFromReg    = 0x90
	opPopRun     = 0xa0 // R4 and so many more; with 8, LR too
	opFinish     = 0xb0
	opRaiseFar   = 0xb2
	opPopDoubles = 0xc9
)

func appendAdjustment(ops []byte, n int64) []byte {
	if n > 0x200 {
		return binary.AppendUvarint(append(ops, opRaiseFar), uint64(n-0x204)/4)
	}
	op := byte(opRaise)
	if n < 0 {
		op, n = opLower, -n
	}
	for ; n > 0; n -= 0x100 {
		ops = append(ops, op|byte(min(n, 0x100)/4-1))
	}
	return ops
}

// undo returns the instructions that undo a prologue.
func (f *Frame) undo(stackPointer uint16) (ops []byte) {
	const lr = 1 << 14
	if f.Body.Base != stackPointer {
		ops = append(ops, opFromReg|byte(f.Body.Base))
	}
	at := -f.Body.Offset
	for _, p := range slices.Backward(f.pushes()) {
		ops, at = appendAdjustment(ops, p.end-at), p.end+4*int64(bits.OnesCount32(p.mask))
		switch run := p.mask &^ lr >> 4; {
		case p.doubles:
			ops = append(ops, opPopDoubles, byte(bits.TrailingZeros32(p.mask)<<4|(bits.OnesCount32(p.mask)-1)))
			at += at - p.end
		case run != 0 && run < 1<<8 && run&(run+1) == 0:
			ops = append(ops, opPopRun|byte(p.mask&lr>>11)|byte(bits.OnesCount32(run)-1))
		default:
			ops = append(ops, opPopMask|byte(p.mask>>12), byte(p.mask>>4))
		}
	}
	return appendAdjustment(ops, -at)
}

// placeIndex indexes the sections in which some function may be unwound.
func (l *layout) placeIndex() {
	l.indexed = map[*section]bool{}
	for i := range l.code {
		if l.code[i].Frame != nil {
			l.indexed[l.functions[i].section] = true
		}
	}
	for i := range int32(len(l.code)) {
		if code := l.functions[i].section; code != nil && l.indexed[code] && !l.asText {
			key := l.sideSection(".ARM.exidx", i)
			key.kind, key.flags, key.link = indexSectionType, key.flags|elf.SHF_LINK_ORDER, code
			l.placeFragment(key, l.indexEntry(i), 2)
		}
	}
}

func (l *layout) indexEntry(function int32) *fragment {
	const relative, compact, none = uint32(elf.R_ARM_PREL31), 0x80, uint32(elf.R_ARM_NONE)
	entry, frame := new(fragment), l.code[function].Frame
	if frame == nil {
		entry.relocatedWord(fragmentReloc{kind: relative, place: l.functions[function]})
		entry.word(cannotUnwind)
		return entry
	}
	table, ops := new(fragment), frame.undo(l.machine.StackPointer)
	switch {
	case frame.Handlers != nil:
		table.relocatedWord(fragmentReloc{kind: relative, global: frame.Handlers.Personality})
		table.instructions(append([]byte{byte(len(ops) / 4)}, ops...))
		l.writeHandlers(table, function)
	case len(ops) > 3:
		entry.relocate(fragmentReloc{kind: none, name: "__aeabi_unwind_cpp_pr1"})
		table.instructions(append([]byte{compact | 1, byte((len(ops) + 1) / 4)}, ops...))
		table.word(0)
	default:
		entry.relocate(fragmentReloc{kind: none, name: "__aeabi_unwind_cpp_pr0"})
	}
	if entry.relocatedWord(fragmentReloc{kind: relative, place: l.functions[function]}); len(table.data) == 0 {
		entry.instructions(append([]byte{compact}, ops...))
	} else {
		entry.relocatedWord(fragmentReloc{kind: relative, place: l.placeFragment(l.sideSection(".ARM.extab", function), table, 2)})
	}
	return entry
}

// instructions writes bytes into words, each from its top down.
func (f *fragment) instructions(ops []byte) {
	for len(ops)%4 != 0 {
		ops = append(ops, opFinish)
	}
	for ; len(ops) > 0; ops = ops[4:] {
		f.word(binary.BigEndian.Uint32(ops))
	}
}

// indexDirectives has the assembler make a function's entry.
func (w *assemblyWriter) indexDirectives(function int32) {
	frame := w.code[function].Frame
	if frame == nil {
		w.put("\t.cantunwind\n\t.fnend\n")
		return
	}
	pad := func(n int64) {
		if n != 0 {
			w.put("\t.pad\t#" + strconv.FormatInt(n, 10) + "\n")
		}
	}
	end := int64(0)
	for _, p := range frame.pushes() {
		pad(p.skipped)
		before, letter := "\t.save\t{", "r"
		if end = p.end; p.doubles {
			before, letter = "\t.vsave\t{", "d"
		}
		for mask := p.mask; mask != 0; mask, before = mask&(mask-1), ", " {
			w.put(before + letter + strconv.Itoa(bits.TrailingZeros32(mask)))
		}
		w.put("}\n")
	}
	if body := frame.Body; body.Base == w.machine.StackPointer {
		pad(body.Offset + end)
	} else {
		w.put("\t.setfp\tr" + strconv.Itoa(int(body.Base)) + ", sp, #" + strconv.FormatInt(-body.Offset-end, 10) + "\n")
	}
	if h := frame.Handlers; h != nil {
		w.directive(".personality", w.names.AppendGlobal(nil, h.Personality), "\n\t.handlerdata\n")
		data := &fragment{names: w.names, data: w.out}
		w.writeHandlers(data, function)
		w.out = append(data.data, "\t.p2align\t2\n"...)
	}
	w.put("\t.fnend\n")
}
