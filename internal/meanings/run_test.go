package meanings

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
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
	linkedAs   string // the name of its code, if the linker places that
}

// session gathers the trials of a target, to run them all in one process.
type session struct {
	*target
	code   []byte
	linked []obj.Code
	trials []trial
}

// TestMeanings runs each record that has a meaning, and compares all registers, the flags and memory with it.
func TestMeanings(t *testing.T) {
	forEachProcessor(t, func(t *testing.T, p *processor) {
		var count census
		for _, config := range p.configs {
			s := &session{target: p.open(t, config)}
			for _, r := range s.records() {
				if !r.Needs.MetBy(s.Features) || !count.add(s.target, r) {
					continue
				} else if !s.add(r) {
					t.Errorf("%s: found no operands with which to run one of its forms", r)
				}
			}
			for _, fault := range s.check(t) {
				t.Error(fault)
			}
			count.trials += len(s.trials)
		}
		count.report(t)
		t.Run("wrong meanings", func(t *testing.T) { wrongMeaningsFail(t, p) })
	})
}

// mistakes are operations that a meaning might have in place of the right ones.
var mistakes = [][2]dag.Op{
	{dag.Sra, dag.Srl}, {dag.SubFlags, dag.AddFlags}, {dag.SLoad8, dag.ZLoad8}, {dag.ZLoad16, dag.ZLoad8}, {dag.Store16, dag.Store8},
	{dag.FSub, dag.FAdd},
}

// wrongMeaningsFail makes each mistake in the first record that can have it.
func wrongMeaningsFail(t *testing.T, p *processor) {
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
			if i >= 0 && r.Needs.MetBy(s.Features) && s.whyNotRun(r) == "" && !slices.ContainsFunc(wrong, func(other *record) bool { return other.opcode == r.opcode }) {
				changed.Terms[roots[i]].Code, wrong = uint16(mistake[1]), append(wrong, r)
				s.add(r)
				break
			}
		}
	}
	wrong = append(wrong, s.spoilStatements()...)
	if faults := s.check(t); len(faults) != len(wrong) || len(wrong) < len(mistakes)/2 {
		t.Errorf("the wrong records are %v, and the faults are %q", wrong, faults)
	}
}

// spoilStatements adds trials of every fourth record to which a `meaning` statement gives a value, with one bit of that value inverted.
func (s *session) spoilStatements() (wrong []*record) {
	changed := *s.described
	changed.Terms, s.described = slices.Clone(changed.Terms), &changed
	for i, r := range slices.DeleteFunc(s.records(), func(r *record) bool {
		return r.meaning == nil || len(r.meaning.Outputs) == 0 || r.Props&mir.MayStore != 0 || !r.Needs.MetBy(s.Features)
	}) {
		if i%4 != 0 {
			continue
		}
		m, bit := *r.meaning, int64(2)
		m.Outputs = slices.Clone(m.Outputs)
		if strings.HasPrefix(r.Name, "RCP") || strings.HasPrefix(r.Name, "RSQRT") {
			bit = 1 << 14 // an estimate leaves lower ones open
		}
		args := table.Span{Start: int32(len(changed.Terms)), Len: 2}
		changed.Terms = append(changed.Terms, changed.Terms[m.Outputs[0].Value], table.Term{Kind: table.Number, Value: bit},
			table.Term{Kind: table.Call, Code: uint16(table.BitXor), Args: args})
		m.Outputs[0].Value, r.meaning, wrong = table.TermID(len(changed.Terms)-1), &m, append(wrong, r)
		s.add(r)
	}
	return wrong
}

// runner builds testdata/run.c with the code that needs a linker, and returns the command that runs it.
func (s *session) runner(t *testing.T) (command []string) {
	if !s.isHost() {
		command = []string{testtool.Need(t, s.emulator.program, s.emulator.debianPackage), "-cpu", s.emulated}
	}
	path, compiler := filepath.Join(t.TempDir(), "run"), testtool.Need(t, s.compiler.program, s.compiler.debianPackage)
	object, err := obj.WriteELF(s.names.module, s.names.Names, &s.object.Object, obj.Options{PIC: s.Build.PIC}, s.linked)
	if err := cmp.Or(err, os.WriteFile(path+".o", object, 0o666)); err != nil {
		t.Fatal(err)
	}
	run(t, exec.Command(compiler, append(s.compilerFlags, "-O1", "-static", "-nostdlib", "-ffreestanding", "-fno-stack-protector", "-o", path,
		fmt.Sprintf("-Wl,--defsym=symbol=%#x", symbolAddress), "testdata/run.c", "testdata/"+s.runsOn+".S", path+".o")...), nil)
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	symbols, err := file.Symbols()
	if err := cmp.Or(err, file.Close()); err != nil {
		t.Fatal(err)
	}
	for i := range s.trials {
		if trial := &s.trials[i]; trial.linkedAs != "" {
			trial.before.Entry = symbols[slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == trial.linkedAs })].Value
		}
	}
	return append(command, path)
}

// add makes trials of a record, and reports whether each of its forms has some.
func (s *session) add(r *record) bool {
	c := s.chooser(r, true)
	before := len(s.trials)
	counts := c.instances(r, func(in *instance) bool {
		as, isFlagForm := in, r.FlagForm != mir.OpNone && c.IntN(3) == 0
		if isFlagForm {
			as = s.flagFormOf(in)
		}
		code := s.emit(as, false, 0)
		if len(code.Relocs) > 0 {
			if r.Props&mir.Remat == 0 {
				return false // it accesses a literal, which is not in the window
			}
			code.Name = fmt.Sprint("f", len(s.linked))
			s.linked = append(s.linked, code)
		}
		first := len(s.trials)
		for range statesPerInstance {
			trial := trial{instance: in, as: as, linkedAs: code.Name, isFlagForm: isFlagForm && in.pred == 0}
			if !c.fill(in, &trial.before) {
				continue
			}
			if trial.before.Entry = codeStart + uint64(len(s.code)); code.Thumb {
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
	return !slices.Contains(counts, 0) && len(s.trials) > before
}

// flagFormOf returns an instance with the opcode of its flagform, as the peephole pass would make it.
func (t *target) flagFormOf(in *instance) *instance {
	as, renamed := *in, *in.record
	renamed.opcode, as.record = in.FlagForm, &renamed
	return &as
}

// check runs the trials, and returns the first fault of each record.
func (s *session) check(t *testing.T) (faults []string) {
	if len(s.trials) == 0 {
		return nil
	}
	runner := s.runner(t)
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
