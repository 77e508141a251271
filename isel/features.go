package isel

import (
	"cmp"
	"fmt"
	"maps"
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
	if strict && (cpu == "help" || slices.Contains(lists, "help")) {
		return nil, s.listing()
	}
	if !known && strict {
		return nil, unknown("processor", cpu, s.CPUs)
	} else if !known {
		base = s.CPUs[""]
	}
	on := map[string]bool{}
	for word := range strings.SplitSeq(base+","+strings.Join(lists, ","), ",") {
		name, off := strings.CutPrefix(strings.TrimPrefix(word, "+"), "-")
		if _, known := s.Implies[name]; known {
			s.set(on, name, !off)
		} else if strict && word != "" {
			return nil, unknown("feature", name, s.Implies)
		}
	}
	return on, nil
}

// Listing is the error by which Resolve answers the name "help". Its text lists the names that are known.
type Listing string

func (l Listing) Error() string { return string(l) }

func (s *FeatureSet) listing() Listing {
	list := func(names map[string]string) string {
		return "  " + strings.Join(slices.DeleteFunc(slices.Sorted(maps.Keys(names)), func(n string) bool { return n == "" }), "\n  ")
	}
	return Listing("Processors, for -mcpu:\n" + list(s.CPUs) + "\n\nFeatures, for -mattr:\n" + list(s.Implies) + "\n")
}

const (
	numSuggestions = 3
	maxCompared    = 64 // bytes of a name
)

// unknown returns the error for a name, with the known ones that are nearest to it.
func unknown(kind, name string, known map[string]string) error {
	typed, distances := strings.ToLower(name[:min(len(name), maxCompared)]), map[string]int{}
	for other := range known {
		if other != "" {
			distances[other] = editDistance(typed, other)
		}
	}
	nearest := slices.SortedFunc(maps.Keys(distances), func(x, y string) int {
		return cmp.Or(distances[x]-distances[y], strings.Compare(x, y))
	})
	return fmt.Errorf("unknown %s %q: the nearest are %s; -mcpu=help lists all", kind, name,
		strings.Join(nearest[:min(numSuggestions, len(nearest))], ", "))
}

// editDistance counts the bytes to add, drop or change to make one text of another.
func editDistance(x, y string) int {
	row := make([]int, len(y)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(x) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(y) {
			if x[i] != y[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(y)]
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
