package main

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	llc "github.com/llc-go/llc-go"
)

// describeError returns the lines that report err.
func describeError(err error) string {
	var fault *llc.Error
	if !errors.As(err, &fault) {
		return "llc-go: error: " + harmless(err.Error()) + "\n"
	}
	headline := *fault
	message, reasons, _ := strings.Cut(fault.Message, "\n")
	headline.Message = message
	text := harmless(headline.Error()) + "\n"
	if fault.Source != "" {
		text += pointAt(fault.Source, fault.Column)
	}
	for reason := range strings.Lines(reasons) {
		text += "  " + harmless(strings.TrimSuffix(reason, "\n")) + "\n"
	}
	return text
}

// pointAt returns a line, cut if it is long, and under it a caret at a column of bytes.
func pointAt(line string, column int) string {
	const shown = 160 // bytes
	at := min(max(column-1, 0), len(line))
	start := max(min(at-shown/2, len(line)-shown), 0)
	end := min(start+shown, len(line))
	before, after := line[runeStart(line, start):runeStart(line, at)], line[runeStart(line, at):runeStart(line, end)]
	if start > 0 {
		before = "..." + before
	}
	if end < len(line) {
		after += "..."
	}
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	return harmless(before+after) + "\n" + indent + "^\n"
}

// runeStart moves an offset back to the start of the character that it is in.
func runeStart(text string, offset int) int {
	for back := offset; back >= 0 && back > offset-utf8.UTFMax; back-- {
		if back == len(text) || utf8.RuneStart(text[back]) {
			return back
		}
	}
	return offset
}

// harmless replaces what a terminal would obey or garble, one character for one.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && !unicode.IsGraphic(r) {
			return utf8.RuneError
		}
		return r
	}, text)
}

func describePasses(passes []llc.Pass) string {
	var total time.Duration
	for _, pass := range passes {
		total += pass.Duration
	}
	var text strings.Builder
	row := func(name string, d time.Duration) {
		fmt.Fprintf(&text, "%10.3f ms %5.1f%%  %s\n", 1000*d.Seconds(), 100*float64(d)/float64(max(total, 1)), name)
	}
	for _, pass := range passes {
		row(pass.Name, pass.Duration)
	}
	row("total", total)
	return text.String()
}

func describeCounters(counters []llc.Counter) string {
	var text strings.Builder
	for _, counter := range counters {
		fmt.Fprintf(&text, "%10d  %s\n", counter.Value, counter.Name)
	}
	return text.String()
}
