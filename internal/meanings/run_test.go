package meanings

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/internal/testtool"
)

const (
	statesPerInstance = 4
	codeAlign         = 16
)

// trial is one run of an instance.
type trial struct {
	*instance
	as     *instance // what is emitted: the instance itself, or its flagform
	before state
	want   *prediction

	isFlagForm bool
}

// session gathers the trials of a target, to run them all in one process.
type session struct {
	*target
	code   []byte
	trials []trial
}

// TestMeanings runs each record that has a meaning, and compares all registers, the flags and memory with it.
func TestMeanings(t *testing.T) {
	forEachProcessor(t, func(t *testing.T, p *processor) {
		runner, s := p.runner(t), &session{target: p.open(t, p.configs[0])}
		ran, notRun := 0, map[string][]string{}
		for _, r := range s.records() {
			if reason := s.whyNotRun(r); reason != "" {
				notRun[reason] = append(notRun[reason], r.Name)
			} else if added, needsLinker := s.add(r); added {
				ran++
			} else if needsLinker {
				notRun["needs a linker"] = append(notRun["needs a linker"], r.Name)
			} else {
				t.Errorf("%s: found no operands with which to run one of its forms", r)
			}
		}
		for _, fault := range s.check(t, runner) {
			t.Error(fault)
		}
		if ran < (len(s.Table.Insts)-len(notRun[otherFeatures]))*2/3 {
			t.Errorf("only %d of %d records ran", ran, len(s.Table.Insts))
		}
		t.Logf("%d of %d records ran, in %d trials. Not run: %v", ran, len(s.Table.Insts), len(s.trials), notRun)

		t.Run("wrong meanings", func(t *testing.T) { wrongMeaningsFail(t, p, runner) })
	})
}

// mistakes are operations that a meaning might have in place of the right ones.
var mistakes = [][2]dag.Op{
	{dag.Sra, dag.Srl}, {dag.SubFlags, dag.AddFlags}, {dag.SLoad8, dag.ZLoad8}, {dag.ZLoad16, dag.ZLoad8}, {dag.Store16, dag.Store8},
	{dag.FSub, dag.FAdd},
}

// wrongMeaningsFail makes each mistake in the first record that can have it.
func wrongMeaningsFail(t *testing.T, p *processor, runner []string) {
	s := &session{target: p.open(t, p.configs[0])}
	selected, changed := *s.Target, *s.Table
	changed.Terms = slices.Clone(changed.Terms)
	s.Target, selected.Table = &selected, &changed
	var wrong []*record
	for _, mistake := range mistakes {
		for _, r := range s.records() {
			roots := []table.TermID{r.Effect}
			for _, o := range r.outputs() {
				roots = append(roots, o.Term)
			}
			i := slices.IndexFunc(roots, func(id table.TermID) bool {
				return changed.Terms[id].Kind == table.Node && dag.Op(changed.Terms[id].Code) == mistake[0]
			})
			if i >= 0 && s.whyNotRun(r) == "" && !slices.ContainsFunc(wrong, func(other *record) bool { return other.opcode == r.opcode }) {
				changed.Terms[roots[i]].Code, wrong = uint16(mistake[1]), append(wrong, r)
				s.add(r)
				break
			}
		}
	}
	if faults := s.check(t, runner); len(faults) != len(wrong) || len(wrong) < len(mistakes)/2 {
		t.Errorf("the wrong records are %v, and the faults are %q", wrong, faults)
	}
}

// runner builds testdata/run.c, and returns the command that runs it.
func (p *processor) runner(t *testing.T) (command []string) {
	if !p.isHost() {
		command = []string{testtool.Need(t, p.emulator.program, p.emulator.debianPackage), "-cpu", p.emulated}
	}
	path, compiler := filepath.Join(t.TempDir(), "run"), testtool.Need(t, p.compiler.program, p.compiler.debianPackage)
	run(t, exec.Command(compiler, "-O1", "-static", "-o", path, "testdata/run.c", "testdata/"+cmp.Or(p.runsOn, p.name)+".s"), nil)
	return append(command, path)
}

const otherFeatures = "needs other features"

func (t *target) whyNotRun(r *record) string {
	switch effect := t.effect(r.Inst); {
	case !r.Needs.MetBy(t.Features):
		return otherFeatures
	case effect == dag.BrTable, effect == dag.SetSP, r.Props&(mir.IsCall|mir.IsReturn) != 0:
		return "leaves the function or moves the stack"
	case r.Effect == 0 && !slices.ContainsFunc(r.outputs(), func(o table.Operand) bool { return o.Term != 0 }):
		return "has no meaning"
	}
	return ""
}

// add makes trials of a record, and reports whether each of its forms has some.
func (s *session) add(r *record) (added, needsLinker bool) {
	c := s.chooser(r, true)
	before := len(s.trials)
	counts := c.instances(r, func(in *instance) bool {
		as, isFlagForm := in, r.FlagForm != mir.OpNone && c.IntN(3) == 0
		if isFlagForm {
			as = s.flagFormOf(in)
		}
		code := s.emit(as, false, 0)
		if len(code.Relocs) > 0 {
			needsLinker = true
			return r.Props&mir.Remat != 0 // none of its instances will do, so look no further
		}
		first := len(s.trials)
		for range statesPerInstance {
			trial := trial{instance: in, as: as, isFlagForm: isFlagForm && in.pred == 0}
			if !c.fill(in, &trial.before) {
				continue
			}
			if trial.before.Entry = uint64(len(s.code)); code.Thumb {
				trial.before.Entry++
			}
			inputs := in.ops[r.NumOutputs:]
			swap := r.Props&mir.Commutes != 0 && inputs[0].Kind == mir.KindReg && inputs[1].Kind == mir.KindReg && c.IntN(2) == 0
			if trial.want = s.predict(in, &trial.before, swap); isFlagForm {
				trial.want.free.Status = math.MaxUint64
			}
			s.trials = append(s.trials, trial)
		}
		if len(s.trials) > first {
			s.code = append(append(s.code, code.Bytes...), make([]byte, -len(code.Bytes)&(codeAlign-1))...)
		}
		return len(s.trials) > first
	})
	return !slices.Contains(counts, 0) && len(s.trials) > before, needsLinker
}

// flagFormOf returns an instance with the opcode of its flagform, as the peephole pass would make it.
func (t *target) flagFormOf(in *instance) *instance {
	as, renamed := *in, *in.record
	renamed.opcode, as.record = in.FlagForm, &renamed
	return &as
}

// check runs the trials, and returns the first fault of each record.
func (s *session) check(t *testing.T, runner []string) (faults []string) {
	input := append(binary.LittleEndian.AppendUint64(nil, uint64(len(s.code))), s.code...)
	for i := range s.trials {
		input = s.trials[i].before.append(input)
	}
	output := run(t, exec.Command(runner[0], runner[1:]...), input)
	if len(output) != len(s.trials)*stateSize {
		t.Fatalf("the runner wrote %d bytes for %d states", len(output), len(s.trials))
	}
	failed := map[string]bool{}
	for i := range s.trials {
		trial, got := &s.trials[i], readState(output[i*stateSize:])
		if fault := s.judge(trial, &got); fault != "" && !failed[trial.Name] {
			failed[trial.Name] = true
			faults = append(faults, fmt.Sprintf("%s: %s, with %s: %s", trial.record, s.describe(trial.as), s.describeInputs(trial), fault))
		}
	}
	return faults
}
