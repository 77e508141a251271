package arm

import (
	"debug/elf"

	"github.com/llc-go/llc-go/addrmode"
	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/mir"
)

// threadSuffixes spells the relocations from R_ARM_TLS_GD32 on.
var threadSuffixes = [...]string{"(tlsgd)", "(tlsldm)", "(tlsldo)", "(gottpoff)", "(tpoff)"}

// poolThread returns the distance to a pool's entry for a thread-local variable. One that leads
// to the GOT is relative to the PC of the instruction after a load of four bytes.
func (e *encoder) poolThread(variable mir.Ref, reloc elf.R_ARM) int64 {
	entry := emit.PoolEntry{Size: 4, Ref: variable, Reloc: uint32(reloc), Suffix: threadSuffixes[reloc-elf.R_ARM_TLS_GD32]}
	if reloc != elf.R_ARM_TLS_LDO32 && reloc != elf.R_ARM_TLS_LE32 {
		entry.Anchor = 4 + e.pcAhead
	}
	return e.pool(entry, addrmode.ReachAM2)
}
