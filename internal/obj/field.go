package obj

import (
	"debug/elf"

	"github.com/llc-go/llc-go/internal/ir"
)

// field tells how an object expresses an ir.Reloc.
type field struct {
	size     uint8  // in bytes; any more that the ir.Reloc covers stay zero
	reloc    uint32 // the type of the relocation against Target, or 0 if value is all there is to it
	subtract uint32 // the type of a second relocation, against Minus, or 0
	value    int64  // the addend
}

// field works out a field of the initialiser that lies at owner. If no relocation
// can express it, it reports a fault at pos, as an assembler would.
func (l *layout) field(r *ir.Reloc, owner place, pos ir.Pos) field {
	f := field{size: r.Size, value: r.Addend}
	switch {
	case r.Target == ir.NoGlobal:
	case r.Minus == ir.NoGlobal:
		// An address inside a global is widened with zeros.
		if int(r.Size) > l.machine.PointerSize && r.Addend >= 0 && r.Addend <= l.module.Globals[r.Target].Size {
			f.size = uint8(l.machine.PointerSize)
		}
		f.reloc = bySize(f.size, l.machine.Abs32, l.machine.Abs64)
	case l.isFixedDistance(r):
		f.value += l.valueOf(r.Target) - l.valueOf(r.Minus)
		return f
	case l.machine.Relaxes():
		pair := differenceRelocs[r.Size]
		f.reloc, f.subtract = uint32(pair[0]), uint32(pair[1])
	case l.globals[r.Minus].section == owner.section:
		f.reloc = bySize(f.size, l.machine.Rel32, l.machine.Rel64)
		if r.ViaPLT && f.size == 4 && l.machine.PLT32 != 0 && !l.module.Globals[r.Target].DSOLocal {
			f.reloc = l.machine.PLT32
		}
		f.value += owner.offset + r.Offset - l.valueOf(r.Minus)
	}
	switch {
	case f.reloc == 0:
		l.refuseAt(pos, "no relocation can express the %d bytes at offset %d of this initialiser", r.Size, r.Offset)
	case isEmitted(&l.module.Globals[r.Target]) && l.module.Globals[r.Target].Linkage != ir.Common && l.globals[r.Target].section == nil:
		l.refuseAt(pos, "%q has no address in an object file", l.module.Globals[r.Target].Name)
	}
	return f
}

// valueOf returns a global's address within its section, as its symbol has it.
func (l *layout) valueOf(id ir.GlobalID) int64 {
	if l.thumb[id] {
		return l.globals[id].offset | 1
	}
	return l.globals[id].offset
}

func bySize(size uint8, four, eight uint32) uint32 {
	switch size {
	case 4:
		return four
	case 8:
		return eight
	}
	return 0
}

// isFixedDistance reports whether the linker cannot change Target - Minus.
func (l *layout) isFixedDistance(r *ir.Reloc) bool {
	s := l.globals[r.Target].section
	return s != nil && s == l.globals[r.Minus].section && s.flags&elf.SHF_MERGE == 0 && !l.module.Globals[r.Target].IFunc &&
		(s.flags&elf.SHF_EXECINSTR == 0 || !l.machine.Relaxes()) &&
		binding(&l.module.Globals[r.Target]) != elf.STB_WEAK && r.Size <= 8 && r.Size&(r.Size-1) == 0
}
