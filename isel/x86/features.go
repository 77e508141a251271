package x86

import (
	"fmt"
	"strings"

	"github.com/llc-go/llc-go/isel"
)

// The psABI's levels.
const (
	level1 = "+sse2"
	level2 = "+sse4.2,+popcnt,+cx16,+crc32"
	level3 = level2 + ",+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe"
	level4 = level3 + ",+avx512f"
)

var features = func() isel.FeatureSet {
	set := isel.FeatureSet{
		CPUs: map[string]string{"": level1},
		Implies: map[string]string{
			"sse2": "sse", "sse3": "sse2", "ssse3": "sse3", "sse4.1": "ssse3", "sse4.2": "sse4.1", "avx": "sse4.2",
			"avx2": "avx", "fma": "avx", "f16c": "avx", "avx512f": "avx2 fma f16c",
			"avx512bw": "avx512f", "avx512cd": "avx512f", "avx512dq": "avx512f", "avx512vl": "avx512f",
			"aes": "sse2", "pclmul": "sse2", "sha": "sse2", "sse4a": "sse3",
		},
	}
	for name := range strings.FieldsSeq(`sse popcnt lzcnt bmi bmi2 movbe soft-float 64bit adx cmov crc32 cx16 cx8
		fsgsbase fxsr mmx prfchw rdrnd rdseed sahf x87 xsave xsavec xsaveopt xsaves`) {
		set.Implies[name] = ""
	}
	for level, cpus := range map[string]string{
		level1:           "generic x86-64 k8 opteron athlon64 nocona",
		"+ssse3,+cx16":   "core2 atom bonnell",
		"+sse4.1,+cx16":  "penryn",
		level2:           "x86-64-v2 nehalem corei7 westmere silvermont goldmont tremont",
		level2 + ",+avx": "sandybridge ivybridge btver2 bdver1 bdver2",
		level3:           "x86-64-v3 haswell broadwell skylake alderlake raptorlake meteorlake znver1 znver2 znver3",
		level4:           "x86-64-v4 skylake-avx512 cascadelake icelake-client icelake-server tigerlake sapphirerapids znver4 znver5",
	} {
		for cpu := range strings.FieldsSeq(cpus) {
			set.CPUs[cpu] = level
		}
	}
	return set
}()

// mitigations are the features that ask for other code against speculation, and so must not be passed over as unknown ones are.
const mitigations = `retpoline retpoline-indirect-calls retpoline-indirect-branches retpoline-external-thunk
	lvi-cfi lvi-load-hardening seses harden-sls-ret harden-sls-ijmp`

func refuseMitigations(list string) error {
	for name := range strings.FieldsSeq(mitigations) {
		if strings.Contains(list+",", "+"+name+",") {
			return fmt.Errorf("the feature %q is not supported", name)
		}
	}
	return nil
}
