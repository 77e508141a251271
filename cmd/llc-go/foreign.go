package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// treatment is what becomes of a flag of llc that has no counterpart here.
type treatment uint8

const (
	ignoredSwitch treatment = iota
	ignoredValue            // any value that is not listed is refused
	refused                 // it would change what the code means
)

// foreignFlag is a group of such flags. Names and values are separated by spaces.
type foreignFlag struct {
	names          string
	treatment      treatment
	values, reason string
}

// foreignFlags is searched only for a flag that is not ours, so it costs other runs nothing.
var foreignFlags = []foreignFlag{
	{"asm-verbose", ignoredSwitch, "", "Assembly has no comments; -explain adds them."},
	{"addrsig", ignoredSwitch, "", "No table is written, so a linker takes every address as significant."},
	{"f", ignoredSwitch, "", "Output is always overwritten."},
	{"disable-verify", ignoredSwitch, "", "The IR is always verified."},
	{"no-warn mc-relax-all", ignoredSwitch, "", "There are no warnings, and branches get the size that they need."},
	{"enable-unsafe-fp-math enable-no-infs-fp-math enable-no-nans-fp-math enable-no-signed-zeros-fp-math enable-no-trapping-fp-math", ignoredSwitch, "", "Only the IR loosens floating-point arithmetic."},
	{"fp-contract", ignoredValue, "on fast", "Only the IR decides what may be fused."},
	{"fast-isel global-isel enable-misched disable-lsr disable-machine-cse disable-machine-licm", ignoredSwitch, "", "The level alone chooses the passes."},
	{"regalloc", ignoredValue, "default basic fast greedy pbqp", "There is one allocator."},
	{"debugger-tune", ignoredValue, "gdb lldb dbx sce", "The DWARF is the same for every debugger."},
	{"thread-model", ignoredValue, "posix", "Atomic operations are always atomic."},
	{"x86-asm-syntax", ignoredValue, "att", "Only AT&T syntax is printed."},
	{"x", ignoredValue, "ir", "Only IR is read."},
	{"exception-model meabi", ignoredValue, "default", "The triple decides."},
	{"tailcallopt", refused, "", "Mark the calls that must be jumps as musttail."},
	{"disable-tail-calls", refused, "", "Use notail or the attribute disable-tail-calls in the IR."},
	{"disable-fp-elim", refused, "", "Use -frame-pointer=all."},
	{"emulated-tls enable-tlsdesc stackrealign stack-alignment use-ctors nozero-initialized-in-bss", refused, "", "The ABI and the sections are the target's usual ones."},
	{"split-dwarf-file split-dwarf-output dwarf64", refused, "", "DWARF stays in the object, with offsets of 32 bits."},
	{"load passes run-pass start-after stop-after stop-before", refused, "", "There are no LLVM passes to load or run."},
}

// skipForeign returns how many arguments a flag without effect takes up, or 0 if it is unknown.
// word has no dashes, and rest follows it.
func skipForeign(word string, rest []string) (int, error) {
	name, value, hasValue := strings.Cut(word, "=")
	i := slices.IndexFunc(foreignFlags, func(f foreignFlag) bool { return slices.Contains(strings.Fields(f.names), name) })
	if i < 0 {
		return 0, nil
	}
	flag, n := foreignFlags[i], 1
	switch flag.treatment {
	case refused:
		return 0, fmt.Errorf("llc's flag -%s is not supported. %s", name, flag.reason)
	case ignoredSwitch:
		if _, err := strconv.ParseBool(value); hasValue && err != nil {
			return 0, fmt.Errorf("invalid argument %q for -%s: want true or false", value, name)
		}
	case ignoredValue:
		if !hasValue && len(rest) == 0 {
			return 0, fmt.Errorf("flag needs an argument: -%s", name)
		} else if !hasValue {
			value, n = rest[0], 2
		}
		if values := strings.Fields(flag.values); !slices.Contains(values, value) {
			return 0, fmt.Errorf("-%s=%s is not supported: want %s. %s", name, value, strings.Join(values, " or "), flag.reason)
		}
	}
	return n, nil
}
