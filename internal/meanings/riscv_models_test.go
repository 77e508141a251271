package meanings

import (
	"math"

	"github.com/llc-go/llc-go/dag"
)

var riscvExcuses = map[reason]string{readsClock: `RD(CYCLE|TIME)\d+`, movesStack: `PROBE`, threadLocal: `(LOCALEXEC|INITIALEXEC|TLSINDEX)\d+`}

// The rounding mode is in bits 5 to 7 of fcsr, and the invalid exception in bit 4.
var riscvModels = []model{
	modelOf(`FENCE\w*`, changesNothing),
	modelOf(`TP\d+`, func(c call) { c.set(0, threadPointer) }),
	modelOf(`FSIGNAL\d+`, signals(1<<4)),
	modelOf(`GETFRM`, func(c call) { c.set(0, int64(c.before.Control>>5)) }).withControl(),
	modelOf(`GETFCSR`, func(c call) { c.set(0, int64(c.before.Control)) }).withControl(),
	modelOf(`SETFRM`, func(c call) { c.setControl(c.unsigned("x")<<5|c.before.Control&31, 0xff) }).withControl(),
	modelOf(`SETFCSR`, func(c call) { c.setControl(c.unsigned("x"), 0xff) }).withControl(),
	modelOf(`F(MIN|MAX)\d+`, func(c call) {
		x, y := c.float("x"), c.float("y")
		if math.IsNaN(x) {
			x = y
		} else if !math.IsNaN(y) {
			x = map[string]float64{"MIN": min(x, y), "MAX": max(x, y)}[c.part(1)]
		}
		c.set(0, dag.FloatBits(c.arg("x").typ, x))
	}),
}
