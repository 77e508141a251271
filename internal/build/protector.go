package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// exposureOf returns how much an alloca calls for a stack protector, short of its address being taken.
func (b *Builder) exposureOf(in *ir.Inst) mir.Exposure {
	count := b.f.Def(b.f.Args(in)[0])
	switch {
	case in.Flags&ir.HasBuffer != 0, count.Op != ir.ConstInt, count.Imm != 1 && uint64(count.Imm) >= uint64(b.sig.BufferSize):
		return mir.Buffer
	case in.Flags&ir.HasArray != 0, count.Imm != 1:
		return mir.Array
	}
	return mir.Unexposed
}

// needsProtector applies the LangRef's tests for ssp, sspstrong and sspreq.
func (b *Builder) needsProtector() bool {
	attrs := b.sig.Attrs & ir.StackProtectors
	if attrs == 0 || attrs&ir.ProtectAlways != 0 {
		return attrs != 0
	}
	strong := attrs&ir.ProtectStrongly != 0
	for i := range b.f.Insts {
		in := &b.f.Insts[i]
		if in.Op == ir.Alloca && (b.exposureOf(in) == mir.Buffer || strong && b.exposureOf(in) == mir.Array) || strong && b.takesAddress(in) {
			return true
		}
	}
	return false
}

// takesAddress reports whether an instruction does more with the address of an alloca than to access its bytes.
func (b *Builder) takesAddress(in *ir.Inst) bool {
	if id := ir.Intrinsic(in.Imm); in.Op == ir.GEP && in.Args.Len == 1 || in.Op == ir.CallIntrinsic && (id == ir.LifetimeStart || id == ir.LifetimeEnd) {
		return false
	}
	for i, arg := range b.f.Args(in) {
		base, offset := b.f.Def(arg), int64(0)
		for depth := 0; base.Op == ir.GEP && base.Args.Len == 1; depth++ {
			if depth == maxSunkDepth {
				return true
			}
			base, offset = b.f.Def(b.f.Args(base)[0]), offset+base.Imm
		}
		accessed := in.Type
		if in.Op == ir.Store {
			accessed = b.f.Def(b.f.Args(in)[0]).Type
		}
		isAccess := in.Op == ir.Load || in.Op == ir.Store && i == 1
		if base.Op == ir.Alloca && (!isAccess || offset < 0 || offset > base.Imm-b.f.Types.StoreSize(accessed)) {
			return true
		}
	}
	return false
}

// canary returns the value that guards frames. It is read afresh each time, so that no copy of it is spilled where it could be overwritten.
func (b *Builder) canary() dag.SDValue {
	if !b.f.Module.GlobalCanary {
		if v := b.byRule("stack.canary", b.Word); v != 0 {
			return v
		}
	}
	guard := dag.SDNode{Op: dag.Symbol, Type: b.Word, Ref: b.extern("__stack_chk_guard")}
	if b.PIC || b.GotForExterns {
		guard.Op = dag.GotSymbol
	}
	return b.load(b.Word, b.g.Make(&guard), 0, naturalAccess(b.Word)|dag.Volatile, false)
}

func (b *Builder) placeCanary() {
	access := naturalAccess(b.Word)
	b.canarySlot = b.out.NewSlot(mir.Slot{Size: 1 << access, Align: uint8(access), Exposure: mir.Canary})
	b.store(b.canary(), b.slotAddress(b.canarySlot), 0, access|dag.Volatile)
}

// checksCanary reports whether the canary is checked before an instruction.
func (b *Builder) checksCanary(in *ir.Inst) bool {
	return b.protected && (in.Op == ir.Ret || in.Op == ir.Call && b.f.Calls[in.Imm].Tail == ir.MustTail)
}

// overrun is the chance that is given to a failed check.
const overrun = 1.0 / 4096

// checkCanary ends the current DAG with the check, and begins the one that runs if it passes.
func (b *Builder) checkCanary() {
	intact, broken := b.newBlock(), b.newBlock()
	kept := b.load(b.Word, b.slotAddress(b.canarySlot), 0, naturalAccess(b.Word)|dag.Volatile, false)
	b.branch(b.g.SetCC(kept, b.canary(), cond.NE), broken, intact, overrun)
	b.begin(broken)
	b.callExtern("__stack_chk_fail", 0)
	b.out.Blocks[broken].Cold = true
	b.end()
	b.begin(intact)
}
