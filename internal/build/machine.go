package build

import (
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
)

// machineIntrinsic builds the intrinsics that deal with the frame or the processor itself.
func (b *Builder) machineIntrinsic(in *ir.Inst, id ir.Intrinsic) []dag.SDValue {
	g := b.g
	arg := func(i int) dag.SDValue { return b.scalar(b.f.Args(in)[i]) }
	switch id {
	case ir.ReturnAddressSlot:
		return b.one(b.offset(b.readRegister(dag.GetFP), b.FrameRecord+int64(b.Word)/8))
	case ir.CallFrameAddress:
		return b.one(b.indexed(b.incomingAt(0), arg(0), 1))
	case ir.DynamicAreaOffset:
		if !b.out.Frame.Dynamic {
			return b.one(g.Const(b.scalarType(in.Type), 0))
		}
		return b.one(g.Const(b.scalarType(in.Type), b.out.Frame.Outgoing))
	case ir.StackGuard:
		return b.one(b.canary())
	case ir.SetJump, ir.LongJump:
		if !b.selector.HasIntrinsic(id.String()) {
			b.refuse("the intrinsic @%s is not supported on this target", id)
		}
		if id == ir.SetJump {
			return b.one(b.mustFit(b.byRule(id.String(), dag.I32, arg(0))))
		}
		b.mustFit(b.byRule(id.String(), dag.State, arg(0)))
	case ir.CycleCounter, ir.SteadyCounter:
		return b.one(b.counter(id))
	case ir.ClearCache:
		if b.CacheRoutine != "" { // one of them takes flags too
			b.callExtern(b.CacheRoutine, 0, arg(0), arg(1), g.Const(b.Word, 0))
		}
	case ir.SegmentLoad, ir.SegmentStore, ir.SegmentCopy:
		return b.segmentAccess(in, id)
	}
	return nil
}

// counter reads a counter by the target's rule, which gives its words from the lowest. Without one it is 0.
func (b *Builder) counter(id ir.Intrinsic) dag.SDValue {
	words := b.byRule(id.String(), b.Word)
	if words == 0 {
		return b.g.Const(dag.I64, 0)
	}
	return b.join(dag.I64, b.g.AppendList(nil, words))
}

// planIntrinsic notes what an intrinsic asks of the frame.
func (b *Builder) planIntrinsic(id ir.Intrinsic) {
	switch frame := &b.out.Frame; id {
	case ir.StackRestore:
		frame.Dynamic = true
	case ir.FrameAddress, ir.ReturnAddress, ir.ReturnAddressSlot:
		frame.FramePointer = true
	case ir.SetJump: // the jump back restores only the stack and frame pointers
		frame.Forfeited, frame.ReturnsTwice, frame.HasCalls = b.calleeSaved(), true, true
	case ir.SaveRegisters:
		frame.Forfeited = b.calleeSaved()
	}
}

func (b *Builder) isProfiled() bool { return b.sig.Profiler != "" && b.sig.Attrs&ir.Naked == 0 }

// callProfiler tells gprof's routine the function's return address. ARM's wants that on the stack, which takes a rule.
func (b *Builder) callProfiler() {
	caller := b.walkFrames(0, true)
	if name := b.sig.Profiler; !strings.Contains(name, "gnu") {
		b.callExtern(name, 0, caller)
	} else if b.byRule("gnu.mcount", dag.State, caller, b.g.Make(&dag.SDNode{Op: dag.Symbol, Type: b.Word, Ref: b.extern("__gnu_mcount_nc")})) == 0 {
		b.refuse("the profiler %q is not supported on this target", name)
	}
	b.out.Frame.HasCalls = true
}
