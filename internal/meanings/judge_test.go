package meanings

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"syscall"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// mayBePartial has the operations through which a meaning may leave a result open. A processor defines every shift.
var mayBePartial = []dag.Op{dag.NoOp, dag.UDiv, dag.SDiv, dag.URem, dag.SRem, dag.CtlzNZ, dag.CttzNZ, dag.FToS, dag.FToU}

func (t *target) judge(trial *trial, got *state) string {
	want := trial.want
	trapped := got.Signal == uint64(syscall.SIGILL) || got.Signal == uint64(syscall.SIGTRAP)
	switch {
	case !slices.Contains(mayBePartial, want.partial):
		return fmt.Sprintf("its meaning is poison, by %s", want.partial)
	case want.mustTrap && trapped:
		return ""
	case got.Signal != 0:
		return "it ends with the signal: " + syscall.Signal(got.Signal).String()
	case want.mustTrap:
		return "it goes on, where it should trap or branch to a trap"
	}
	t.acceptEstimates(trial, got)
	if trial.isFlagForm {
		const nz = dag.FlagN | dag.FlagZ
		result := get(t.bytesOf(got, trial.sources[0].class[0], trial.ops[0].Reg))
		if flags, _ := dag.Eval(dag.NZFlags, dag.Flags, trial.operands[0].Type, result, 0, 0); t.flagsOf(got.Status)&nz != flags {
			return fmt.Sprintf("as a flagform, it leaves %#x and the flags %s", result, describeFlags(t.flagsOf(got.Status)))
		}
	}
	if trial.NumOutputs > 0 && t.mustExtendSign(trial) && !t.isExtended(trial.instance, got, 0) {
		return "its result is not extended from bit 31"
	}
	if (got.Status^want.Status)&^want.free.Status != 0 {
		return fmt.Sprintf("the flags are %s, not %s", describeFlags(t.flagsOf(got.Status)), describeFlags(t.flagsOf(want.Status)))
	}
	if (got.Control^want.Control)&^want.free.Control != 0 {
		return fmt.Sprintf("the control word is %#x, not %#x", got.Control&^want.free.Control, want.Control&^want.free.Control)
	}
	if differs(got.Window[:], want.Window[:], want.free.Window[:]) {
		return fmt.Sprintf("memory is %x, not %x", got.Window, want.Window)
	}
	if !differs(got.Registers[:], want.Registers[:], want.free.Registers[:]) {
		return ""
	}
	for id, class := range t.Machine.Classes {
		for _, r := range class.Order {
			of := func(s *state) []byte {
				b := t.bytesOf(s, mir.ClassID(id), r)
				return b[:cap(b)]
			}
			if differs(of(got), of(&want.state), of(&want.free)) {
				return fmt.Sprintf("%s has the bytes %x, not %x", t.Machine.Regs[r].Name, of(got), of(&want.state))
			}
		}
	}
	return "it changes a register that is never allocated"
}

// acceptEstimates frees each lane of the first output that is an estimate, and near enough.
func (t *target) acceptEstimates(trial *trial, got *state) {
	for i, share := range trial.want.errors {
		if share == 0 {
			continue
		}
		lane := func(s *state) []byte { return t.bytesOf(s, trial.sources[0].class[0], trial.ops[0].Reg)[4*i:][:4] }
		x, y := dag.FloatOf(dag.F32, get(lane(got))), dag.FloatOf(dag.F32, get(lane(&trial.want.state)))
		if !math.IsInf(y, 0) && math.Abs(x-y) <= share*math.Abs(y) {
			put(lane(&trial.want.free), -1)
		}
	}
}

// isExtended reports whether an operand is a number or a whole register whose upper half has copies of bit 31.
func (t *target) isExtended(in *instance, s *state, i int) bool {
	v := in.ops[i].Imm
	if in.ops[i].Kind == mir.KindReg {
		bytes := t.bytesOf(s, in.sources[i].class[0], in.ops[i].Reg)
		v = get(bytes[:cap(bytes)])
	}
	return v == int64(int32(v))
}

func (t *target) mustExtendSign(trial *trial) bool {
	first := int(trial.NumOutputs)
	return trial.Traits&table.ExtendsSign != 0 ||
		trial.Traits&table.KeepsSign != 0 && t.isExtended(trial.instance, &trial.before, first) && t.isExtended(trial.instance, &trial.before, first+1)
}

func differs(got, want, free []byte) bool {
	if bytes.Equal(got, want) {
		return false
	}
	for i := range got {
		if (got[i]^want[i])&^free[i] != 0 {
			return true
		}
	}
	return false
}

func describeFlags(flags int64) string {
	text := []byte("NZCVP")
	for i := range text {
		if flags>>i&1 == 0 {
			text[i] = '-'
		}
	}
	return string(text)
}

func (t *target) describeInputs(trial *trial) string {
	r, inputs := t.read(trial.instance, &trial.before, 0, false), []string{"flags " + describeFlags(t.flagsOf(trial.before.Status))}
	for i := int(trial.NumOutputs); i < len(trial.operands); i++ {
		text := fmt.Sprintf("%#x", r.slots[i].bits)
		if v := &r.slots[i]; v.typ.IsVector() {
			text = fmt.Sprintf("the bytes %x", v.lanes[:v.typ.Bits()/8])
		}
		inputs = append(inputs, t.Table.Text(trial.operands[i].Name)+" = "+text)
	}
	return strings.Join(inputs, ", ")
}
