package emit

import (
	"github.com/llc-go/llc-go/internal/mir"
)

// stepper lists the instructions of a function that has a Trace, as they are laid out.
type stepper struct {
	inBlock    mir.BlockID
	stepItems  []int32 // for each step, how many items come before it
	textShifts []int32 // for each item, the text that the last pass adds up to and with it
}

// step notes that an instruction comes next, or padding.
func (e *Emitter) step(id mir.InstID) {
	if e.Func.Trace != nil {
		e.addStep(id)
	}
}

func (e *Emitter) addStep(id mir.InstID) {
	t := e.Func.Trace
	e.stepItems = append(e.stepItems[:len(t.Steps)], int32(len(e.items)))
	t.Steps = append(t.Steps, mir.Step{Inst: id, Block: e.inBlock, State: e.state, Offset: uint32(len(e.Code)), Text: uint32(len(e.Text))})
}

// placeSteps moves the steps past what the last pass has put before them.
func (e *Emitter) placeSteps(t *mir.Trace) {
	for i := range t.Steps {
		if n := e.stepItems[i]; n > 0 {
			t.Steps[i].Offset += uint32(e.items[n-1].shift)
			t.Steps[i].Text += uint32(e.textShifts[n-1])
		}
	}
	t.Steps = append(t.Steps, mir.Step{Offset: uint32(len(e.Code)), Text: uint32(len(e.Text))})
}
