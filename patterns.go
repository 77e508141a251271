package llc

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/isel"
	"github.com/llc-go/llc-go/patterns"
)

// familyWithPatterns returns the family, with the user's rules in its table.
func (o *Options) familyWithPatterns(moduleTriple string) (*isel.Family, error) {
	if len(o.Patterns) == 0 {
		return o.family(moduleTriple)
	}
	// A family refuses a feature that it does not know, and only its table tells which the files declare.
	plain := Options{Triple: o.Triple, Arch: o.Arch, CPU: o.CPU}
	family, err := plain.family(moduleTriple)
	if err != nil {
		return nil, err
	}
	target, err := family.TargetFor(&ir.Signature{})
	if err != nil {
		return nil, err
	}
	files := make([]patterns.File, len(o.Patterns))
	for i, f := range o.Patterns {
		files[i] = patterns.File{Name: f.Name, Text: string(f.Text)}
	}
	extension, err := isel.Extend(target.Table, &target.Machine.RegFile, files)
	if fault, ok := errors.AsType[*patterns.Error](err); ok {
		return nil, o.locateInRules(fault)
	} else if err != nil {
		return nil, err
	}
	plain = *o
	plain.Features = strings.Join(slices.DeleteFunc(strings.Split(o.Features, ","), extension.Declares), ",")
	if family, err = plain.family(moduleTriple); err == nil {
		family.Use(extension, o.Features)
	}
	return family, err
}

func (o *Options) locateInRules(fault *patterns.Error) *Error {
	e := &Error{File: fault.File, Line: fault.Line, Column: fault.Column, Message: fault.Message}
	if i := slices.IndexFunc(o.Patterns, func(f RuleFile) bool { return f.Name == fault.File }); i >= 0 {
		if lines := bytes.Split(bytes.TrimPrefix(o.Patterns[i].Text, []byte("\ufeff")), []byte("\n")); fault.Line <= len(lines) {
			e.Source = string(bytes.TrimSuffix(lines[fault.Line-1], []byte("\r")))
		}
	}
	return e
}
