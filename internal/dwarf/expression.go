package dwarf

import "encoding/binary"

// Operations of expressions. Those from Fragment on are LLVM's, and never reach the output.
const (
	opAddress     = 0x03
	OpDeref       = 0x06
	opConst4      = 0x0c
	opConst8      = 0x0e
	OpUnsigned    = 0x10
	OpSigned      = 0x11
	opDuplicate   = 0x12
	opPick        = 0x15
	OpAnd         = 0x1a
	OpDiv         = 0x1b
	OpMinus       = 0x1c
	OpMod         = 0x1d
	OpPlus        = 0x22
	OpPlusNumber  = 0x23
	OpShl         = 0x24
	OpShr         = 0x25
	OpShra        = 0x26
	opXor         = 0x27
	OpEqual       = 0x29
	OpGreaterOrEq = 0x2a
	OpLess        = 0x2d
	OpNotEqual    = 0x2e
	opLiteral     = 0x30
	opRegister    = 0x50
	opBased       = 0x70
	opRegisterFar = 0x90
	OpInFrame     = 0x91
	OpPiece       = 0x93
	OpDerefSize   = 0x94
	opObject      = 0x97
	opFrame       = 0x9c
	opImplicit    = 0x9e
	OpStackValue  = 0x9f
	opThreadLocal = 0xe0 // GNU's, which debuggers of all ages know

	OpFragment = 0x1000
	OpConvert  = 0x1001
	OpArgument = 0x1005
)

const shortOperands = 32 // registers and numbers below this have operations of their own

// NextOperation splits the first operation, with its operands, from the words of a !DIExpression.
// It returns nil for one that is not served, or is cut off.
func NextOperation(words []uint64) (op, rest []uint64) {
	n := 0
	switch code := words[0]; {
	case code == OpFragment, code == OpConvert:
		n = 3
	case code == OpUnsigned, code == OpSigned, code == OpPlusNumber, code == OpDerefSize, code == opPick, code == OpArgument:
		n = 2
	case code == OpDeref, code == opObject, code == OpStackValue, code >= opDuplicate && code <= opXor,
		code >= OpEqual && code <= OpNotEqual, code >= opLiteral && code < opLiteral+shortOperands:
		n = 1
	}
	if n == 0 || n > len(words) {
		return nil, nil
	}
	return words[:n], words[n:]
}

// AppendOperation appends one of DWARF's own that NextOperation has returned.
func AppendOperation(dst []byte, op []uint64) []byte {
	switch op[0] {
	case OpUnsigned:
		return AppendUnsigned(dst, op[1])
	case OpSigned:
		return AppendLEB(append(dst, OpSigned), int64(op[1]))
	case OpPlusNumber:
		return binary.AppendUvarint(append(dst, OpPlusNumber), op[1])
	}
	for _, word := range op {
		dst = append(dst, byte(word))
	}
	return dst
}

// appendWords appends an expression that has only operations of DWARF's own, and reports whether it had.
func appendWords(dst []byte, words []uint64) (_ []byte, ok bool) {
	for op := []uint64(nil); len(words) > 0; dst = AppendOperation(dst, op) {
		if op, words = NextOperation(words); op == nil || op[0] >= OpFragment {
			return dst, false
		}
	}
	return dst, true
}

// Fragment is some bytes of a variable. The zero value is all of it.
type Fragment struct{ From, To uint32 }

// CutFragment takes the fragment from the end of an expression, and widens it to whole bytes.
// The rest can be used if isExact is set: nothing was widened, and all operations are served.
func CutFragment(words []uint64) (rest []uint64, f Fragment, isExact bool) {
	const mostBits = 1 << 33
	var op []uint64
	for left := words; len(left) > 0; {
		if op, left = NextOperation(left); op == nil {
			return nil, Fragment{}, false
		}
		if op[0] == OpFragment {
			offset, size := op[1], op[2]
			if len(left) > 0 || offset >= mostBits || size-1 >= mostBits {
				return nil, Fragment{}, false
			}
			return words[:len(words)-len(op)], Fragment{uint32(offset / 8), uint32((offset + size + 7) / 8)}, (offset|size)%8 == 0
		}
	}
	return words, Fragment{}, true
}

// AppendUnsigned appends the operation that pushes a number.
func AppendUnsigned(dst []byte, n uint64) []byte {
	if n < shortOperands {
		return append(dst, opLiteral+byte(n))
	}
	return binary.AppendUvarint(append(dst, OpUnsigned), n)
}

// AppendWide appends the location that is a number of eight bytes, which may be too wide for the stack.
func AppendWide(dst []byte, n uint64) []byte { return le.AppendUint64(append(dst, opImplicit, 8), n) }

// AppendOffset appends what adds a number.
func AppendOffset(dst []byte, n int64) []byte {
	if n < 0 {
		return append(AppendUnsigned(dst, uint64(-n)), OpMinus)
	} else if n > 0 {
		return binary.AppendUvarint(append(dst, OpPlusNumber), uint64(n))
	}
	return dst
}

// AppendRegister appends the location that is a register.
func AppendRegister(dst []byte, number uint16) []byte {
	if number < shortOperands {
		return append(dst, opRegister+byte(number))
	}
	return binary.AppendUvarint(append(dst, opRegisterFar), uint64(number))
}

// AppendBased appends what pushes the sum of a general register and an offset.
func AppendBased(dst []byte, number uint16, offset int64) []byte {
	return AppendLEB(append(dst, opBased+byte(number)), offset)
}

// AppendPiece ends a location that gives so many bytes. An empty one says that they are lost.
func AppendPiece(dst []byte, size uint32) []byte {
	return binary.AppendUvarint(append(dst, OpPiece), uint64(size))
}

// AppendLEB appends a signed number in LEB128.
func AppendLEB(dst []byte, n int64) []byte {
	for ; n < -64 || n > 63; n >>= 7 {
		dst = append(dst, byte(n)|0x80)
	}
	return append(dst, byte(n)&0x7f)
}
