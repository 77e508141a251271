package isel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/table"
)

// FeatureSet describes the names that a family's -mcpu and -mattr accept.
type FeatureSet struct {
	CPUs    map[string]string // the features of each, as in -mattr
	Implies map[string]string // for each feature that is known, those that it needs, with spaces between
}

// Resolve returns the features that are on, given a processor and lists such as "+a,-b". A later word wins.
// If strict, a name that is not known is an error; if not, it is ignored, since it can only allow more.
func (s *FeatureSet) Resolve(cpu string, strict bool, lists ...string) (map[string]bool, error) {
	base, known := s.CPUs[cpu]
	if !known && strict {
		return nil, fmt.Errorf("unknown processor %q", cpu)
	} else if !known {
		base = s.CPUs[""]
	}
	on := map[string]bool{}
	for word := range strings.SplitSeq(base+","+strings.Join(lists, ","), ",") {
		name, off := strings.CutPrefix(strings.TrimPrefix(word, "+"), "-")
		if _, known := s.Implies[name]; known {
			s.set(on, name, !off)
		} else if strict && word != "" {
			return nil, fmt.Errorf("unknown feature %q", word)
		}
	}
	return on, nil
}

// set turns a feature on with all that it needs, or off with all that need it.
func (s *FeatureSet) set(on map[string]bool, name string, value bool) {
	if on[name] == value {
		return
	}
	if on[name] = value; value {
		for needed := range strings.FieldsSeq(s.Implies[name]) {
			s.set(on, needed, true)
		}
		return
	}
	for other := range on {
		if slices.Contains(strings.Fields(s.Implies[other]), name) {
			s.set(on, other, false)
		}
	}
}

// TableFeatures returns the bits of t's features that are on. A "." or a "-" in a name is a "_" in a table.
func TableFeatures(t *table.Table, on map[string]bool) table.Features {
	var bits table.Features
	for name, isOn := range on {
		if i := slices.Index(t.Features, strings.ReplaceAll(strings.ReplaceAll(name, ".", "_"), "-", "_")); i >= 0 && isOn {
			bits |= 1 << i
		}
	}
	return bits
}
