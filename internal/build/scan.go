package build

import (
	"slices"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
)

type valueFlags uint16

const (
	dead       valueFlags = 1 << iota
	sunk                  // it is built anew in each block that uses it
	exported              // another block uses it
	notAddress            // something uses it other than as an address
	leavesLoop            // it is used in another loop than its own
	splitTest             // a logical operation that becomes branches
	notStrided            // something uses it other than to pick one of its fields
	signUser              // something extends it by its sign
	zeroUser              // something extends it with zeros
	isAffine              // it has a term; until its block is built, first is its place among its loop's varying values
	stepped               // an address that a loop's pointer stands for
)

// valueState is what the builder knows of an instruction or a parameter.
type valueState struct {
	flags   valueFlags
	uses    uint8 // up to 2
	stride  uint8 // the number of those fields
	depth   uint8 // how many sunk values it may be rebuilt beneath
	stamp   int32 // of the DAG in which it has pieces
	first   int32 // of those
	count   int32
	shuffle ir.Value // of a phi of constants: its one user, a shuffle that is done on those
	home    int32    // its first export, the slot of a static alloca, or the place of a stepped address
}

type blockState struct {
	inputs    ir.Span // in Builder.incoming: what it passes to phis, grouped by their blocks
	predsLeft int32   // the edges to it whose blocks are yet to be built
	edgesSeen int32
	begun     bool
	first     int32 // the first of the current block's inputs that is for this one
	action    int32 // of a landing pad, once it has one
	successor int32 // 1 + its place among the successors of a jump table
	plan      int32 // 1 + that of the loop which it begins or closes
}

// phiInput is the value that a block passes to a phi.
type phiInput struct{ phi, value ir.Value }

// scan decides which values are dead, sunk or exported, and makes the blocks' parameters.
func (b *Builder) scan() {
	f := b.f
	b.values, b.blocks = flat.Zeroed(b.values, len(f.Insts)), flat.Zeroed(b.blocks, len(f.Blocks))
	if b.options.Optimize {
		b.flow.Loops()
	}
	b.scanPhis()
	// Users come before definitions in this order.
	for _, id := range slices.Backward(b.flow.RPO()) {
		b.irBlock = ir.BlockID(id)
		for succs, i := f.Blocks[id].Succs, int32(0); i < succs.Len; i++ {
			b.blocks[f.Succs[succs.Start+i].To].predsLeft++
		}
		span := f.Blocks[id].Insts
		b.findSplit(span.Start, span.Start+span.Len-1)
		b.scanExit()
		for i := span.Start + span.Len - 2; i >= span.Start && f.Insts[i].Op != ir.Phi; i-- {
			if ir.Value(i) < b.split {
				b.findSplit(span.Start, i)
			}
			b.scanInstruction(ir.Value(i))
		}
	}
	b.planLoops()
	b.makeParams()
	b.planFrame()
}

// findSplit looks back from last to first for an instruction that needs blocks of its own.
func (b *Builder) findSplit(first, last int32) {
	b.split = 0
	for i, insts := int(last-first), b.f.Insts[first:last+1]; i >= 0 && i < len(insts); i-- {
		if in := &insts[i]; maySplit[in.Op] && b.splitsBlock(in) {
			b.split = ir.Value(int(first) + i)
			return
		}
	}
}

var maySplit = [1 << 8]bool{ir.AtomicStore: true, ir.AtomicRMW: true, ir.Invoke: true, ir.CallBr: true, ir.Ret: true, ir.Call: true, ir.Alloca: true}

func (b *Builder) splitsBlock(in *ir.Inst) bool {
	if in.Op == ir.Alloca {
		return b.sig.Attrs&ir.ProbeStack != 0 && b.isDynamic(in)
	}
	if in.Op == ir.AtomicStore || in.Op == ir.AtomicRMW {
		a := b.describeAtomic(in)
		return b.needsLoop(&a)
	}
	return in.Op == ir.Invoke || in.Op == ir.CallBr || b.checksCanary(in)
}

func (b *Builder) eachPhi(visit func(v ir.Value, phi *ir.Inst)) {
	for _, id := range b.flow.RPO() {
		for i := b.f.Blocks[id].Insts.Start; b.f.Insts[i].Op == ir.Phi; i++ {
			visit(ir.Value(i), &b.f.Insts[i])
		}
	}
}

// scanPhis sorts the inputs of all phis by the block that they come from.
func (b *Builder) scanPhis() {
	b.eachPhi(func(_ ir.Value, phi *ir.Inst) {
		for i := range int(phi.Args.Len) {
			b.blocks[b.f.Incoming(phi, i)].inputs.Len++
		}
	})
	total := int32(0)
	for i := range b.blocks {
		inputs := &b.blocks[i].inputs
		inputs.Start, inputs.Len, total = total, 0, total+inputs.Len
	}
	b.incoming = flat.Zeroed(b.incoming, int(total))
	b.eachPhi(func(v ir.Value, phi *ir.Inst) {
		for i, arg := range b.f.Args(phi) {
			inputs := &b.blocks[b.f.Incoming(phi, i)].inputs
			if end := inputs.Start + inputs.Len; inputs.Len == 0 || b.incoming[end-1].phi != v {
				b.incoming[end] = phiInput{v, arg}
				inputs.Len++
			}
		}
	})
}

func (b *Builder) phiInputs(from ir.BlockID) []phiInput {
	s := b.blocks[from].inputs
	return b.incoming[s.Start : s.Start+s.Len]
}

// use notes a use of v in the current block.
func (b *Builder) use(v ir.Value, flags valueFlags) {
	if v.IsConst() {
		return
	}
	flags |= notStrided
	if home := b.f.Insts[v].Block; home != b.irBlock || v < b.split {
		flags |= exported
		if b.options.Optimize && b.flow.LoopOf(int32(home)) != b.flow.LoopOf(int32(b.irBlock)) {
			flags |= leavesLoop
		}
	}
	state := &b.values[v]
	state.flags |= flags
	state.uses = min(state.uses+1, 2)
}

// scanExit notes the uses at the end of a block. If that end becomes several blocks, they are all exported.
func (b *Builder) scanExit() {
	in := b.f.Terminator(b.irBlock)
	flags := notAddress
	if in.Op == ir.Switch || in.Op == ir.IndirectBr || in.Op == ir.CondBr && b.isLogical(b.f.Args(in)[0]) {
		flags |= exported
	}
	for _, input := range b.phiInputs(b.irBlock) {
		b.use(input.value, flags)
	}
	if args := b.f.Args(in); len(args) > 0 {
		if in.Op == ir.CondBr && flags&exported != 0 {
			flags |= splitTest
		}
		b.use(args[0], flags)
	}
}

// logicalParts returns the operands of an and or an or of two truth values, which may be written as a select.
func (b *Builder) logicalParts(in *ir.Inst) (x, y ir.Value, isOr, ok bool) {
	args := b.f.Args(in)
	switch {
	case in.Type != ir.I1:
	case in.Op == ir.And, in.Op == ir.Or:
		return args[0], args[1], in.Op == ir.Or, true
	case in.Op == ir.Select && b.isConstInt(args[2], 0):
		return args[0], args[1], false, true
	case in.Op == ir.Select && b.isConstInt(args[1], -1):
		return args[0], args[2], true, true
	}
	return 0, 0, false, false
}

func (b *Builder) isConstInt(v ir.Value, k int64) bool {
	in := b.f.Def(v)
	return in.Op == ir.ConstInt && in.Imm == k
}

func (b *Builder) isLogical(v ir.Value) bool {
	if v.IsConst() || !b.options.Optimize {
		return false
	}
	_, _, _, ok := b.logicalParts(&b.f.Insts[v])
	return ok && b.f.Insts[v].Block == b.irBlock
}

// maxSunkDepth bounds the chains of values that are rebuilt, and the trees of tests that become branches.
const maxSunkDepth = 4

func (b *Builder) scanInstruction(v ir.Value) {
	in, state := &b.f.Insts[v], &b.values[v]
	if state.uses == 0 && !hasEffect(in) {
		state.flags |= dead
		return
	}
	if in.Op == ir.LandingPad {
		return
	}
	args, flags := b.f.Args(in), notAddress
	switch in.Op {
	case ir.Load, ir.Store:
		b.use(args[len(args)-1], 0)
		args = args[:len(args)-1]
	case ir.SExt:
		flags |= signUser
	case ir.ZExt:
		flags |= zeroUser
	case ir.ICmp:
		flags |= extensionFor(in)
	}
	if state.uses > 1 || state.depth == maxSunkDepth {
		state.flags &^= splitTest
	}
	if state.flags&exported != 0 && b.sinks(in, state) {
		state.flags |= sunk
		flags |= exported | state.flags&leavesLoop
		for _, arg := range args {
			if !arg.IsConst() {
				b.values[arg].depth = max(b.values[arg].depth, state.depth+1)
			}
		}
	}
	for i, arg := range args {
		switch {
		case arg.IsConst():
		case in.Op == ir.ShuffleVector && i == 0 && b.MaxVector != 0:
			source, stride := &b.values[arg], b.strideOf(in)
			source.shuffle = v
			was := source.flags & notStrided
			if b.use(arg, flags); source.stride == 0 || source.stride == stride {
				source.flags, source.stride = source.flags&^notStrided|was, max(stride, 1)
			}
		case in.Op == ir.GEP && i == 0:
			b.use(arg, flags&^notAddress|state.flags&notAddress)
		case state.flags&splitTest != 0 && b.isLogical(arg):
			b.use(arg, flags|splitTest)
		default:
			b.use(arg, flags)
		}
	}
}

func hasEffect(in *ir.Inst) bool {
	switch in.Op {
	case ir.Store, ir.Call, ir.CallAsm, ir.VAArg:
		return true
	case ir.CallIntrinsic:
		return in.Flags&ir.Strict != 0 || ir.Intrinsic(in.Imm) >= ir.MemCpy && ir.Intrinsic(in.Imm) <= ir.DebugTrap
	}
	return in.Flags&ir.Volatile != 0 || in.Op.IsAtomic()
}

// sinks reports whether an exported value costs nothing or less when it is rebuilt beside its users.
func (b *Builder) sinks(in *ir.Inst, state *valueState) bool {
	if state.depth == maxSunkDepth || in.Type.Lanes() != 0 || !b.options.Optimize {
		return false
	}
	args := b.f.Args(in)
	switch in.Op {
	case ir.ICmp, ir.FCmp:
		if in.Op == ir.FCmp && b.needsLowering(in) {
			return false
		}
		b.pos = in.Pos
		t := b.scalarType(b.f.Def(args[0]).Type)
		return t <= b.Word || b.Legal&t.Set() != 0 || state.uses == 1 && state.flags&leavesLoop == 0
	case ir.GEP:
		if state.flags&notAddress != 0 || len(args) > 3 {
			return false
		}
		if len(args) == 1 {
			return b.FoldsAddress(in.Imm, 0)
		}
		return state.flags&leavesLoop == 0 && b.scalarType(b.f.Def(args[1]).Type) == b.Word && b.FoldsAddress(in.Imm, b.f.Def(args[2]).Imm)
	case ir.And:
		// A masked test is one instruction.
		if state.depth > 0 && state.uses == 1 && state.flags&(leavesLoop|splitTest) == 0 && args[1].IsConst() {
			return true
		}
	}
	return state.flags&splitTest != 0
}
