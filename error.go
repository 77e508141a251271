package llc

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/isel"
)

// Error is a fault in the input, or valid input that the compiler does not serve.
type Error struct {
	File    string
	Line    int    // from 1; 0 if the input has no lines
	Column  int    // from 1, in bytes
	Message string // one line, and perhaps more that give reasons
	Source  string // the line, without its end
}

// Error returns "file:line:column: error: message".
func (e *Error) Error() string {
	file := cmp.Or(e.File, "<input>")
	if e.Line == 0 {
		return fmt.Sprintf("%s: error: %s", file, e.Message)
	}
	return fmt.Sprintf("%s:%d:%d: error: %s", file, e.Line, e.Column, e.Message)
}

// OptionError is a fault in the Options, or a target that the compiler does not serve.
type OptionError struct {
	// Field is such as "Level" or "Dump.Format". It is "" for the target, which several fields and the module choose together.
	Field   string
	Message string
}

// Error returns the message.
func (e *OptionError) Error() string { return e.Message }

func badOption(field, format string, args ...any) error {
	return &OptionError{field, fmt.Sprintf(format, args...)}
}

// badTarget gives a type to a target's refusal, unless that has a place in a file or is the answer to "help".
func badTarget(err error) error {
	switch err.(type) {
	case *Error, *ir.Error, isel.Listing:
		return err
	}
	return badOption("", "%v", err)
}

// locate finds the line and column of a fault in src, the text of a file.
func locate(fault *ir.Error, file string, src []byte) *Error {
	const byteOrderMark = "\ufeff"
	pos := min(int(fault.Pos), len(src))
	start := bytes.LastIndexByte(src[:pos], '\n') + 1
	if start == 0 && bytes.HasPrefix(src[:pos], []byte(byteOrderMark)) {
		start = len(byteOrderMark)
	}
	line, _, _ := bytes.Cut(src[start:], []byte("\n"))
	return &Error{
		File:    file,
		Line:    bytes.Count(src[:start], []byte("\n")) + 1,
		Column:  pos - start + 1,
		Message: fault.Message,
		Source:  string(bytes.TrimSuffix(line, []byte("\r"))),
	}
}
