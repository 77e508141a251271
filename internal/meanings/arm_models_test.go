package meanings

import (
	"math"
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/dag"
)

// The control word has FPSCR, and above it the APSR.
const (
	fpscrBits = 0xf3c0009f // the flags, the modes and the exceptions
	geShift   = 48
	geFlags   = 15 << geShift
)

var armExcuses = map[reason]string{
	privileged:  `MRC|MCR|MRRC|MCRR|TPIDRPRW|PMCCNTR|WFI`,
	movesStack:  `V?PUSH|V?POP|ADDSP|PROBE`,
	threadLocal: `TPOFF|GOTTPOFF|TLS\w+`,
}

var armModels = slices.Concat(neonModels, []model{
	modelOf(`DMB|DMBANY|DSB|ISB|NOP|YIELD|WFE|SEV|CLREX`, changesNothing),
	modelOf(`TPIDRURO`, func(c call) { c.set(0, threadPointer) }),
	modelOf(`TPIDRURW`, func(c call) { c.set(0, threadPointer+40) }),
	modelOf(`GETFPSCR`, func(c call) { c.set(0, int64(c.before.Control)) }).withControl(),
	modelOf(`SETFPSCR`, func(c call) { c.setControl(c.unsigned("x"), fpscrBits) }).withControl(),
	modelOf(`VSIGNAL\d+`, signals(1)),
	modelOf(`VFROMHALF`, func(c call) { c.set(0, dag.FloatBits(dag.F32, fromHalf(c.arg("x").bits))) }),
	modelOf(`VTOHALF`, func(c call) {
		c.slots[0] = value{typ: dag.F32, bits: c.toHalf(c.float("x"), math.RoundToEven)&0xffff | c.garbage<<16}
	}),

	modelOf(`LDREX(B|H|)`, func(c call) {
		c.slots[0] = c.load(map[string]dag.Op{"B": dag.ZLoad8, "H": dag.ZLoad16, "": dag.Load}[c.part(1)], dag.I32, c.unsigned("p"))
	}),
	// The runner clears the reservation, so these fail and store nothing.
	modelOf(`STREX(B|H|D|)`, func(c call) {
		c.load(dag.Load, map[string]dag.Type{"B": dag.I8, "H": dag.I16, "": dag.I32, "D": dag.I64}[c.part(1)], c.unsigned("p"))
		c.set(0, 1)
	}),
	modelOf(`CAS64`, func(c call) {
		old := c.load(dag.Load, dag.I64, c.unsigned("p"))
		if c.set(0, old.bits); uint64(old.bits) == c.unsigned("e1")<<32|c.unsigned("e0") {
			c.store(c.unsigned("p"), value{typ: dag.I64, bits: int64(c.unsigned("x1")<<32 | c.unsigned("x0"))})
		}
		c.set(1, old.bits>>32)
	}),

	modelOf(`(S|Q|SH|U|UQ|UH)(?:(ADD|SUB)(16|8)|(ASX|SAX))`, parallelSum).withControl(),
	modelOf(`SEL`, func(c call) {
		c.setPieces(8, func(i int) int64 {
			return c.piece([]string{"y", "x"}[c.before.Control>>(geShift+i)&1], 8, i, false)
		})
	}).withControl(),
	modelOf(`SM[UL](A|S)D(X?)`, func(c call) {
		swap, sign := len(c.part(2)), 1-2*truth(c.part(1) == "S")
		product := func(i int) int64 { return c.piece("x", 16, i, true) * c.piece("y", 16, i^swap, true) }
		c.set(0, product(0)+sign*product(1)+c.arg("z").bits)
	}),
	modelOf(`USADA?8`, func(c call) {
		sum := c.arg("z").bits
		for i := range 4 {
			d := c.piece("x", 8, i, false) - c.piece("y", 8, i, false)
			sum += max(d, -d)
		}
		c.set(0, sum)
	}),
	modelOf(`SM(?:UL|LA)W(B|T)`, func(c call) {
		c.set(0, c.arg("x").bits*c.piece("y", 16, int(truth(c.part(1) == "T")), true)>>16+c.arg("z").bits)
	}),
	modelOf(`(S|U)XTA?B16`, func(c call) {
		rotated := int64(bits.RotateLeft32(uint32(c.unsigned("x")), -int(c.arg("r").bits)))
		c.setPieces(16, func(i int) int64 { return pieceOf(rotated, 8, 2*i, c.part(1) == "S") + c.piece("y", 16, i, false) })
	}),
	modelOf(`(S|U)SAT16`, func(c call) {
		isSigned := c.part(1) == "S"
		c.setPieces(16, func(i int) int64 {
			return saturated(c.piece("x", 16, i, true), int(c.arg("n").bits+truth(isSigned)), isSigned)
		})
	}),
})

func pieceOf(word int64, width, i int, isSigned bool) int64 {
	if isSigned {
		return dag.Type(width).Wrap(word >> (width * i))
	}
	return word >> (width * i) & (1<<width - 1)
}

// piece returns a byte or a half of an input.
func (c call) piece(name string, width, i int, isSigned bool) int64 {
	return pieceOf(c.arg(name).bits, width, i, isSigned)
}

func (c call) setPieces(width int, piece func(i int) int64) {
	word := int64(0)
	for i := range 32 / width {
		word |= piece(i) & (1<<width - 1) << (width * i)
	}
	c.set(0, word)
}

// parallelSum adds or subtracts bytes or halves. Those that neither saturate nor halve set the GE flags, and the others keep them.
func parallelSum(c call) {
	kind, width, ge := c.part(1), 16, uint64(0)
	isSigned, exchanges := kind[0] != 'U', c.part(4) != ""
	if !exchanges {
		width = c.number(3)
	}
	c.setPieces(width, func(i int) int64 {
		subtracts := c.part(2) == "SUB" || exchanges && (c.part(4) == "ASX") == (i == 0)
		sum := c.piece("x", width, i, isSigned) + (1-2*truth(subtracts))*c.piece("y", width, i^int(truth(exchanges)), isSigned)
		if sum >= truth(!isSigned && !subtracts)<<width {
			ge |= (1<<(width/8) - 1) << (i * width / 8)
		}
		switch kind {
		case "Q", "UQ":
			return saturated(sum, width, isSigned)
		case "SH", "UH":
			return sum >> 1
		}
		return sum
	})
	if c.setControl(c.before.Control, geFlags); kind == "S" || kind == "U" {
		c.control = ge << geShift
	}
}
