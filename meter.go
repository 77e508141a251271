package llc

import (
	"time"

	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/isel"
)

// pass is a part of the work that is timed by itself.
type pass uint8

// The passes. Those from building to scheduling follow the order of isel's stages.
const (
	reading pass = iota
	parsing
	verifying
	building
	combining
	legalizing
	selecting
	scheduling
	optimizing
	allocating
	cleaning
	framing
	placing
	emitting
	locating
	writing
	checking
	numPasses
)

var passNames = [numPasses]string{
	"read the module", "parse bodies", "verify IR", "build DAGs", "combine", "legalise", "select", "schedule",
	"optimise machine code", "allocate registers", "clean up moves", "make frames", "place blocks", "lay out and encode",
	"relate code to source", "write the output", "verify machine code",
}

type counter uint8

const (
	functions counter = iota
	irInstructions
	blocks
	byRule
	byHook
	copiesAndCalls
	numCounters
)

var counterNames = [numCounters]string{
	"functions", "IR instructions", "machine blocks",
	"instructions selected by table rules", "instructions selected by hooks", "copies, calls and returns",
}

// meter gathers a worker's part of a Report. Unless it is started, it does nothing.
type meter struct {
	on     bool
	last   time.Time
	times  [numPasses]time.Duration
	counts [numCounters]int64
}

func (m *meter) start() { m.on, m.last = true, time.Now() }

func (m *meter) restartClock() {
	if m.on {
		m.last = time.Now()
	}
}

// finished charges the time since the last call to a pass.
func (m *meter) finished(p pass) {
	if m.on {
		now := time.Now()
		m.times[p], m.last = m.times[p]+now.Sub(m.last), now
	}
}

func (w *worker) observe(stage isel.Stage, _ mir.BlockID) { w.finished(building + pass(stage)) }

func (w *worker) countSelected(f *mir.Func) {
	if !w.on {
		return
	}
	w.counts[functions]++
	w.counts[irInstructions] += int64(len(w.function.Insts) - len(w.function.Global().Sig.Params))
	w.counts[blocks] += int64(len(f.Order))
	for _, b := range f.Order {
		for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
			switch in := &f.Insts[id]; {
			case in.Op == mir.OpCopy || in.Op == mir.OpEntry || in.Is(mir.IsCall|mir.IsReturn):
				w.counts[copiesAndCalls]++
			case in.Rule != 0:
				w.counts[byRule]++
			default:
				w.counts[byHook]++
			}
		}
	}
}

func (c *compilation) report(workers []*worker) {
	if c.Report == nil {
		return
	}
	*c.Report = Report{Passes: make([]Pass, numPasses), Counters: make([]Counter, numCounters)}
	for _, w := range workers {
		for i, name := range passNames {
			c.Report.Passes[i] = Pass{name, c.Report.Passes[i].Duration + w.times[i]}
		}
		for i, name := range counterNames {
			c.Report.Counters[i] = Counter{name, c.Report.Counters[i].Value + w.counts[i]}
		}
	}
}
