package riscv

import (
	_ "embed" // for the names
	"strconv"
	"strings"
	"sync"

	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/isel"
)

// featureNames has every name that LLVM 22 takes in -mattr, but for reserve-xN. Most allow only instructions that we never write.
//
//go:embed features.txt
var featureNames string

const (
	imc   = "+m,+c,+zicsr,+zifencei"
	imac  = imc + ",+a"
	gc    = imac + ",+d"
	rva20 = "m a d c zicsr"
	rva22 = rva20 + " b"
)

var features = sync.OnceValue(func() *isel.FeatureSet {
	set := &isel.FeatureSet{CPUs: map[string]string{"": ""}, Implies: map[string]string{}}
	for name := range strings.FieldsSeq(featureNames) {
		set.Implies[name] = ""
	}
	for r := ra; r < f0; r++ {
		set.Implies[reserveFeature(r)] = ""
	}
	for names, needs := range map[string]string{
		"m": "zmmul", "a": "zaamo zalrsc", "f": "zicsr", "d": "f", "q v zve64d": "d", "zfa zfh zfhmin zve32f zve64f": "f",
		"c zcb zce zcmp zcmt": "zca", "zcd": "zca d", "zcf": "zca f", "b": "zba zbb zbs", "fast-unaligned-access": "unaligned-scalar-mem",
		"rva20u64": rva20, "rva20s64": rva20 + " zifencei",
		"rva22u64 rva23u64 rvb23u64": rva22, "rva22s64 rva23s64 rvb23s64": rva22 + " zifencei",
	} {
		for name := range strings.FieldsSeq(names) {
			set.Implies[name] = needs
		}
	}
	for cpus, has := range map[string]string{
		"generic generic-rv32 generic-rv64 generic-ooo rocket sifive-7-series andes-45-series": "",

		"rocket-rv32 rocket-rv64": "+zicsr,+zifencei",
		"syntacore-scr1-base":     "+c,+zicsr,+zifencei",
		"syntacore-scr4-rv32":     imc + ",+d",
		"rp2350-hazard3":          imac + ",+b",

		"sifive-e20 syntacore-scr1-max syntacore-scr3-rv32":               imc,
		"sifive-e21 sifive-e31 sifive-s21 sifive-s51 syntacore-scr3-rv64": imac,
		"sifive-e24 sifive-e34 sifive-e76":                                imac + ",+f",
		"mips-p8700 sifive-p550 sifive-x280":                              gc + ",+zba,+zbb",

		`andes-a25 andes-a45 andes-n45 andes-ax25 andes-ax45 andes-ax45mpv andes-nx45 sifive-s54 sifive-s76 sifive-u54 sifive-u74
		syntacore-scr4-rv64 syntacore-scr5-rv32 syntacore-scr5-rv64`: gc,
		`sifive-p450 sifive-p470 sifive-p670 sifive-p870 sifive-x390 spacemit-x60 syntacore-scr7 tt-ascalon-d8 veyron-v1
		xiangshan-kunminghu xiangshan-nanhu`: gc + ",+b",
	} {
		for cpu := range strings.FieldsSeq(cpus) {
			set.CPUs[cpu] = has
		}
	}
	return set
})

func reserveFeature(r mir.Reg) string { return "reserve-x" + strconv.Itoa(int(number(r))) }
