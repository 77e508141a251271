package inspect

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/dagdump"
	"github.com/llc-go/llc-go/internal/ir"
)

// Categories is a set of the subjects of the log.
type Categories uint16

// The categories, in the order in which a function's log has them.
const (
	Status Categories = 1 << iota
	Fold
	Addropt
	RMW
	Shufvec
	Mem
	Loop
	Live
	Regalloc
	Orig
	Registers
	Frame
	Cpool
	GlobalInit

	allCategories = GlobalInit<<1 - 1
)

var categoryNames = []string{
	"status", "fold", "addropt", "rmw", "shufvec", "mem", "loop", "live", "regalloc", "orig", "registers", "frame", "cpool", "global_init",
}

// ParseCategories returns the set that some names add up to. "none" drops those before it.
func ParseCategories(names []string) (set Categories, err error) {
	for _, name := range names {
		switch i := slices.Index(categoryNames, name); {
		case i >= 0:
			set |= 1 << i
		case name == "all":
			set = allCategories
		case name == "most":
			set |= allCategories &^ (Regalloc | GlobalInit)
		case name == "none":
			set = 0
		default:
			return 0, fmt.Errorf("unknown verbose category %q: want %s, all, most or none", name, strings.Join(categoryNames, ", "))
		}
	}
	return set, nil
}

// say adds a line to the log.
type say func(format string, args ...any)

// sayer returns what appends lines about a global to out.
func sayer(out *[]byte, c Categories, g *ir.Global) say {
	return func(format string, args ...any) {
		text := dagdump.Printable(fmt.Sprintf(format, args...))
		*out = fmt.Appendf(*out, "%s: @%s: %s\n", categoryNames[bits.TrailingZeros16(uint16(c))], dagdump.Spell(g.Name), text)
	}
}

// logStatus comes first and by itself, so that it names a function that takes long.
func (f *Function) logStatus() {
	if f.Categories&Status != 0 {
		var out []byte
		sayer(&out, Status, f.Source.Global())("compiling %s", count(len(f.Source.Blocks), "block"))
		f.Log(out)
	}
}

func (f *Function) log() {
	var out []byte
	for _, topic := range []struct {
		category Categories
		needs    Point
		write    func(say)
	}{
		{Fold, Selected, f.logFolds}, {Addropt, Selected, f.logAddresses}, {RMW, Selected, f.logUpdates},
		{Shufvec, Selected, f.logShuffles}, {Mem, Selected, f.logMemory}, {Loop, Optimized, f.logLoops},
		{Live, Optimized, f.logLiveness}, {Regalloc, Allocated, f.logAllocation}, {Orig, Allocated, f.logOrigins},
		{Registers, Allocated, f.logRegisters}, {Frame, Framed, f.logFrame}, {Cpool, Placed, f.logConstants},
	} {
		if f.Categories&topic.category != 0 && f.code[topic.needs] != nil {
			topic.write(sayer(&out, topic.category, f.Source.Global()))
		}
	}
	if len(out) > 0 {
		f.Log(out)
	}
}

// LogGlobals returns the lines of the category GlobalInit.
func LogGlobals(m *ir.Module) (out []byte) {
	for i := range m.Globals {
		g := &m.Globals[i]
		if g.Kind != ir.Variable || !g.Defined {
			continue
		}
		say, given := sayer(&out, GlobalInit, g), 0
		for _, chunk := range g.Init.Chunks {
			given += len(chunk.Bytes)
		}
		kind := map[bool]string{false: "variable", true: "constant"}[g.Constant]
		if given == 0 && len(g.Init.Relocs) == 0 {
			say("%s of %s, aligned to %d, all zeros", kind, count(int(g.Size), "byte"), int64(1)<<g.Align)
			continue
		}
		say("%s of %s, aligned to %d, with %s of data and %s", kind, count(int(g.Size), "byte"), int64(1)<<g.Align,
			count(given, "byte"), count(len(g.Init.Relocs), "relocation"))
		for _, r := range g.Init.Relocs {
			text := "@" + dagdump.Spell(m.Globals[r.Target].Name)
			if r.Minus != ir.NoGlobal {
				text += " - @" + dagdump.Spell(m.Globals[r.Minus].Name)
			}
			say("at offset %d, %s hold %s%+d", r.Offset, count(int(r.Size), "byte"), text, r.Addend)
		}
	}
	return out
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
