package mir

import (
	"errors"
	"fmt"
)

// Some registers are made of others, as ARM's Q registers are of D and S registers. Until the allocator's last step:
//
//   - An OpSplit defines values as parts of one. It has the defs, the whole, and then an Imm with the Part of each def.
//   - An OpJoin defines a value from its parts. It has the def, and uses whose Imm is their Part. The rest is undefined.
//   - A KindReg of a target's instruction with a Shift stands for that Part of its register.
//   - A KindNone with a Shift stands for that Part of the register of the operand With, and is read or written as that is.
//     So a run of registers is one value.

// Part is some whole words of a register. 0 is all of it.
type Part = Shift

// PartAt returns the part that has so many bytes, from an offset on.
func PartAt(offset, size int) Part { return Part(size/4<<4 | offset/4) }

// Offset returns where a Part starts, in bytes.
func (s Shift) Offset() int { return int(s&15) * 4 }

// Size returns the bytes in a Part.
func (s Shift) Size() int { return int(s>>4) * 4 }

// Within returns a Part of a part as one of the whole.
func (s Shift) Within(outer Part) Part { return s + outer&15 }

// IsPart reports whether an operand stands for a part of a register.
func (op *Operand) IsPart() bool { return op.Shift != 0 && op.Kind <= KindReg }

func partString(p Part) string { return fmt.Sprintf("<%d:%d>", p.Offset(), p.Offset()+p.Size()) }

// join checks that the uses of an OpJoin do not overlap, and once allocated that they are in their places.
func (v *verifier) join(ops []Operand) error {
	var words uint32
	for _, op := range ops[1:] {
		p := Part(op.Imm)
		own := uint32(1<<(p.Size()/4)-1) << (p.Offset() / 4)
		if own == 0 || words&own != 0 || !v.ssa && op.Reg != v.Target.PartOf(ops[0].Reg, p) {
			return errors.New("a part is empty, overlaps another, or is not in its place")
		}
		words |= own
	}
	return nil
}
