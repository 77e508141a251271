// Package cond holds the comparison predicates that IR, DAG and machine code share.
// Rule files and their tables hold them as numbers, so their order is part of the rule format.
package cond

// Code is a test of two integers, or of the flags that subtracting them leaves.
// A code and its opposite differ in the lowest bit.
type Code uint8

// The codes from EQ to ULE compare integers. The later ones test a single flag.
const (
	Always Code = iota
	Never
	EQ
	NE
	SLT
	SGE
	SGT
	SLE
	ULT
	UGE
	UGT
	ULE
	MI // the result is negative
	PL
	VS // signed overflow
	VC
	PS // parity, which only a float comparison defines
	PC
	NumCodes
)

var codeNames = [NumCodes]string{
	"always", "never", "eq", "ne", "slt", "sge", "sgt", "sle", "ult", "uge", "ugt", "ule", "mi", "pl", "vs", "vc", "ps", "pc",
}

func (c Code) String() string { return codeNames[c] }

// Invert returns the code that holds exactly when c does not.
func (c Code) Invert() Code { return c ^ 1 }

// Swap returns the code that compares the operands in the other order.
func (c Code) Swap() Code {
	switch c {
	case SLT, SGE, ULT, UGE:
		return c + 2
	case SGT, SLE, UGT, ULE:
		return c - 2
	}
	return c
}

// Signed reports whether c orders its operands as signed numbers.
func (c Code) Signed() bool { return c >= SLT && c <= SLE }

// Equality reports whether c is EQ or NE.
func (c Code) Equality() bool { return c == EQ || c == NE }

// Unsigned returns c with a signed order replaced by the unsigned one.
func (c Code) Unsigned() Code {
	if c.Signed() {
		return c + ULT - SLT
	}
	return c
}

// Float is a test of two floats: the set of outcomes for which it holds.
type Float uint8

// The four outcomes of comparing floats.
const (
	Equal Float = 1 << iota
	Greater
	Less
	Unordered
	NumFloats
)

var floatNames = [NumFloats]string{
	"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
}

func (f Float) String() string { return floatNames[f] }

// Invert returns the test that holds exactly when f does not.
func (f Float) Invert() Float { return f ^ (NumFloats - 1) }

// Swap returns the test that compares the operands in the other order.
func (f Float) Swap() Float { return f&(Equal|Unordered) | f&Greater<<1 | f&Less>>1 }
