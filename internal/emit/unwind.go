package emit

import (
	"slices"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
)

// unwinder gathers what unwinders need to know about the function being emitted.
// Until the layout is final, a place in the code is a label, and an obj.FrameStep's At is one too.
type unwinder struct {
	frame *obj.Frame // or nil if nothing is needed

	followsState bool    // the tables or the Trace describe the frame at each instruction
	state        uint8   // as described so far
	stateAt      []uint8 // 1 + the state in which each block starts
	work         []mir.BlockID
	steps        []obj.FrameStep

	sites     []obj.CallSite
	plainCall bool // one without a landing pad has come since the last site
}

func (e *Emitter) startUnwinding() {
	f := e.Func
	e.frame, e.followsState, e.state, e.steps, e.sites, e.plainCall = nil, false, 0, e.steps[:0], e.sites[:0], false
	if e.followsState = len(f.Frame.States) > 1 && (f.MayBeUnwound && !e.target.Object.EHABI || f.Trace != nil); e.followsState {
		e.findStates()
	}
	if !f.MayBeUnwound {
		return
	}
	e.frame = FrameOf(f)
	if f.Exceptions.HasPads {
		x := &f.Exceptions
		e.frame.Handlers = &obj.Handlers{
			Personality: ir.GlobalID(x.Personality), Label: e.newLabel(), Start: e.here(),
			Actions: x.Actions, Types: x.Types, Filters: x.Filters, Listed: x.Listed,
		}
	}
}

// FrameOf describes the frame of f, without steps or handlers.
func FrameOf(f *mir.Func) *obj.Frame {
	frame := &obj.Frame{Saves: make([]obj.Save, len(f.Frame.Saves)), Body: FrameState(f, f.Frame.Body)}
	for i, s := range f.Frame.Saves {
		frame.Saves[i] = obj.Save{Reg: f.Target.Regs[s.Reg].DWARF, Offset: s.Offset}
	}
	return frame
}

// FrameState returns one of the states of f's frame.
func FrameState(f *mir.Func, i uint8) obj.FrameState {
	s := &f.Frame.States[i]
	return obj.FrameState{Base: f.Target.Regs[s.Base].DWARF, Saved: int16(s.Saved), Offset: s.Offset}
}

// findStates follows the control flow, which layout does not: an epilogue may come before more of the body.
func (e *Emitter) findStates() {
	f := e.Func
	e.stateAt = flat.Zeroed(e.stateAt, len(f.Blocks))
	e.stateAt[0] = 1
	for e.work = append(e.work[:0], 0); len(e.work) > 0; {
		b := e.work[len(e.work)-1]
		e.work = e.work[:len(e.work)-1]
		state := e.stateAt[b]
		for id := f.Blocks[b].Last; id != 0; id = f.Insts[id].Prev {
			if in := &f.Insts[id]; in.ChangesFrame() {
				state = 1 + in.State
				break
			}
		}
		for _, edge := range f.Succs(b) {
			if e.stateAt[edge.To] == 0 {
				e.stateAt[edge.To], e.work = state, append(e.work, edge.To)
			}
		}
	}
}

// here returns a new label for the end of the code so far.
func (e *Emitter) here() obj.Point {
	l := e.newLabel()
	e.bind(l, true)
	return obj.Point{Label: l}
}

func (e *Emitter) enterState(state uint8) {
	switch {
	case state == e.state || e.frame == nil || e.target.Object.EHABI:
	case e.withText:
		e.Text = e.frame.AppendChange(e.Text, FrameState(e.Func, e.state), FrameState(e.Func, state))
	default:
		e.steps = append(e.steps, obj.FrameStep{At: uint32(e.here().Label), FrameState: FrameState(e.Func, state)})
	}
	e.state = state
}

// invoke emits a call that has a landing pad.
func (e *Emitter) invoke(id mir.InstID, pad mir.BlockID) {
	e.endPlainCalls()
	e.instruction(id)
	ops := e.Func.Ops(&e.Func.Insts[id])
	site := obj.CallSite{End: e.here(), Pad: obj.Point{Label: int32(pad)}, Action: uint32(ops[len(ops)-1].Imm)}
	if n := len(e.sites); n > 0 && e.sites[n-1].Pad == site.Pad && e.sites[n-1].Action == site.Action {
		e.sites = e.sites[:n-1]
	}
	e.sites, e.plainCall = append(e.sites, site), false
}

// endPlainCalls adds a site that lets exceptions pass, if any call needs one.
func (e *Emitter) endPlainCalls() {
	if e.plainCall {
		e.sites = append(e.sites, obj.CallSite{End: e.here(), Pad: e.frame.Handlers.Start})
	}
}

// finishUnwinding turns the labels into offsets.
func (e *Emitter) finishUnwinding() *obj.Frame {
	if e.frame == nil {
		return nil
	}
	e.frame.Steps = e.kept.steps.Clone(e.steps)
	for i := range e.frame.Steps {
		e.frame.Steps[i].At = uint32(e.addressOf(int32(e.steps[i].At)))
	}
	for i := range e.sites {
		site := &e.sites[i]
		site.End.Offset, site.Pad.Offset = uint32(e.addressOf(site.End.Label)), uint32(e.addressOf(site.Pad.Label))
	}
	if h := e.frame.Handlers; h != nil {
		h.Sites = slices.Clone(e.sites)
	}
	return e.frame
}
