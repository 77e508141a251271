package arm

import (
	"errors"
	"fmt"
	"strings"

	"github.com/llc-go/llc-go/isel"
)

// What the processors have. Version 8 runs all of version 7.
const (
	baseA    = "+dsp,+vfp3"
	divide   = ",+hwdiv,+hwdiv-arm"
	fullA    = "+dsp,+neon,+vfp4" + divide
	baseR    = "+dsp,+hwdiv"
	baseM    = "+mclass,+hwdiv"
	genericM = baseM + ",-dsp,-fpregs"
	version8 = fullA + ",+fp-armv8"
)

// architectures has the features that the version in a triple adds to those of the generic processor.
var architectures = map[string]string{
	"": "", "v7": "", "v7a": "", "v7l": "", "v7hl": "", "v7neon": "+neon", "v7ve": divide, "v7r": "+hwdiv,+rclass,-fpregs",
	"v8": version8, "v8a": version8, "v8l": version8,
	"v7m": genericM, "v7em": genericM + ",+dsp", "v8m.main": genericM, "v8.1m.main": genericM,
}

// versionOf returns what follows the instruction set in a triple's first part.
func versionOf(arch string) string {
	return strings.TrimPrefix(strings.TrimPrefix(arch, "arm"), "thumb")
}

// refused has the features that ask for code of another kind, and what each asks for.
var refused = []struct{ names, what string }{
	{"armv4 armv4t armv5t armv5te armv5tej armv6 armv6j armv6k armv6kz armv6t2 armv6-m armv6s-m", "an architecture before ARMv7"},
	{"armv8-m.base", "an architecture without Thumb2"},
	{"big-endian-instructions", "big-endian code"},
	{"execute-only", "code that holds no data"},
	{"no-movt", "code without MOVT"},
}

var features = func() isel.FeatureSet {
	set := isel.FeatureSet{
		CPUs: map[string]string{},
		// A VFP name with "d16" needs no upper 16 doubles, and one with "sp" no double precision.
		Implies: map[string]string{
			"fpregs64": "fpregs", "fpregs16": "fpregs", "fp64": "fpregs64", "vfp2sp": "fpregs", "vfp2": "vfp2sp fp64",
			"vfp3d16sp": "vfp2sp", "vfp3d16": "vfp3d16sp vfp2", "vfp3sp": "vfp3d16sp d32", "vfp3": "vfp3d16 vfp3sp",
			"vfp4d16sp": "vfp3d16sp fp16", "vfp4d16": "vfp4d16sp vfp3d16", "vfp4sp": "vfp4d16sp vfp3sp", "vfp4": "vfp4d16 vfp4sp vfp3",
			"fp-armv8d16sp": "vfp4d16sp", "fp-armv8d16": "fp-armv8d16sp vfp4d16", "fp-armv8sp": "fp-armv8d16sp vfp4sp",
			"fp-armv8": "fp-armv8d16 fp-armv8sp vfp4", "fullfp16": "fp-armv8d16sp fpregs16", "fp16fml": "fullfp16",
			"neon": "vfp3", "aes": "neon", "sha2": "neon", "crypto": "aes sha2", "dotprod": "neon", "bf16": "neon", "i8mm": "neon",
			"armv7-m": "mclass hwdiv", "armv7e-m": "mclass hwdiv dsp", "armv8-m.main": "mclass hwdiv", "armv8.1-m.main": "mclass hwdiv",
		},
	}
	known := `fpregs d32 fp16 dsp hwdiv hwdiv-arm soft-float strict-align reserve-r9 long-calls no-neg-immediates
		aapcs-frame-chain aclass rclass mclass noarm thumb-mode thumb2 v4t v5t v5te v6 v6k v6m v6t2 v7 v7clrex v8 v8m
		armv7-a armv7-r armv7ve armv8-a armv8-r armv8.1-a armv8.2-a armv8.3-a armv8.4-a armv8.5-a armv8.6-a armv9-a
		acquire-release crc db mp perfmon ras sb trustzone virtualization lob mve mve.fp pacbti
		read-tp-tpidruro read-tp-tpidrurw read-tp-tpidrprw`
	for _, r := range refused {
		known += " " + r.names
	}
	for name := range strings.FieldsSeq(known) {
		set.Implies[name] = ""
	}
	for _, group := range [][2]string{
		{baseA, "generic"},
		{"+dsp,+neon", "cortex-a8"},
		{"+dsp,+neon,+fp16", "cortex-a9"},
		{"+dsp,+neon,+vfp4", "cortex-a5"},
		{fullA, "cortex-a7 cortex-a12 cortex-a15 cortex-a17 krait"},
		{baseR + ",+rclass", "cortex-r4"},
		{baseR + ",+rclass,+vfp3d16", "cortex-r4f"},
		{baseR + ",+rclass,+vfp3d16,+hwdiv-arm", "cortex-r5 cortex-r7 cortex-r8"},
		{baseM, "cortex-m3 sc300"},
		{baseM + ",+dsp,+vfp4d16sp", "cortex-m4"},
		{baseM + ",+dsp,+fp-armv8d16sp", "cortex-m33 cortex-m35p"},
		{baseM + ",+dsp,+fp-armv8d16", "cortex-m7 cortex-m55 cortex-m85"},
		{version8, `cortex-a32 cortex-a35 cortex-a53 cortex-a55 cortex-a57 cortex-a72 cortex-a73 cortex-a75 cortex-a76
			cortex-a77 cortex-a78 cortex-x1 neoverse-n1`},
	} {
		for cpu := range strings.FieldsSeq(group[1]) {
			set.CPUs[cpu] = group[0]
		}
	}
	set.CPUs[""] = baseA
	return set
}()

// resolve returns the features of a processor, changed by lists in which a later word wins.
func resolve(arch, cpu string, strict bool, lists ...string) (map[string]bool, error) {
	version := architectures[versionOf(arch)]
	if base, known := features.CPUs[cpu]; !known || base == baseA {
		lists = append([]string{version}, lists...)
	}
	if strings.HasPrefix(arch, "thumb") {
		lists = append([]string{"+thumb-mode"}, lists...)
	}
	on, err := features.Resolve(cpu, strict, lists...)
	if err != nil {
		return nil, err
	}
	if on["mclass"] || on["noarm"] {
		if thumb, isNamed := on["thumb-mode"]; isNamed && !thumb {
			return nil, errors.New(`"-thumb-mode" asks for ARM code, which this processor cannot run`)
		}
		on["thumb-mode"] = true
	}
	for _, r := range refused {
		for name := range strings.FieldsSeq(r.names) {
			if on[name] {
				return nil, fmt.Errorf("the feature %q asks for %s, which is not supported", name, r.what)
			}
		}
	}
	return on, nil
}
