package build

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// keptPart is something that the function got, that no parameter names, and that it must hand on.
// It is an ordinary value meanwhile, so the allocator moves it only if it must.
type keptPart struct {
	abi.Part
	value  dag.SDValue // in the first block
	export int32
}

// keptParts are those of a function.
type keptParts struct {
	preserved []keptPart // the registers that its convention preserves beyond C's
	unnamed   []keptPart // those that may hold variable arguments, for musttail
	rooms     []keptPart // the addresses of its indirect parameters, likewise
}

// keepParts finds them, at the function's entry.
func (b *Builder) keepParts() {
	b.keptParts = keptParts{}
	if b.sig.Conv == ir.ConvPreserveMost {
		b.preserved = b.keep(b.PreserveMost)
	}
	if !b.sig.Variadic && !b.params.Indirect || !slices.ContainsFunc(b.f.Calls, func(c ir.CallSite) bool { return c.Tail == ir.MustTail }) {
		return
	}
	if b.sig.Variadic {
		b.unnamed = b.keep(b.Convention.UnnamedRegisters(&b.params))
	}
	b.rooms = b.keep(slices.DeleteFunc(slices.Clone(b.params.Parts), func(p abi.Part) bool { return !p.Indirect }))
}

func (b *Builder) keep(parts []abi.Part) (kept []keptPart) {
	for _, p := range parts {
		p.Indirect = false
		v := b.receivePart(&abi.Scalar{Type: p.Type}, &p, dag.EntryState)
		kept = append(kept, keptPart{p, v, b.export(v)})
	}
	return kept
}

func (b *Builder) recall(k *keptPart) dag.SDValue {
	if b.block == 0 {
		return k.value
	}
	v, _ := b.imported(k.Type, k.export)
	return v
}

// passKept adds registers to a list, but for those that it uses itself, and their values to its own.
func (b *Builder) passKept(l *abi.List, values []dag.SDValue, kept []keptPart) []dag.SDValue {
	for i, k := range kept {
		if !slices.ContainsFunc(l.Parts, func(p abi.Part) bool { return p.Reg == k.Reg }) {
			k.Scalar = int32(len(l.Scalars))
			l.Scalars, l.Parts, values = append(l.Scalars, abi.Scalar{Type: k.Type}), append(l.Parts, k.Part), append(values, b.recall(&kept[i]))
		}
	}
	return values
}

// hiddenPointer returns the pointer that the function's result is stored through.
func (b *Builder) hiddenPointer() dag.SDValue {
	return b.recall(&keptPart{abi.Part{Type: b.Word}, b.hiddenValue, b.hidden})
}

// calleeSaved returns the registers that the function must preserve, of those that the processor has.
func (b *Builder) calleeSaved() (units mir.Units) {
	file := &b.out.Target.RegFile
	for _, class := range file.Classes {
		for _, r := range class.Order {
			if class.Bank == 0 || b.Legal&dag.SetF32 != 0 {
				units |= file.Regs[r].Units
			}
		}
	}
	return units &^ file.CallClobbers
}
