package irtext

import (
	"encoding/binary"
	"math/bits"

	"github.com/llc-go/llc-go/internal/ir"
)

// window is the text from some byte on. A place in it needs no check of bounds.
type window [1<<8 + 24]byte

// A place is an offset in a window. Nothing ends at the first, so that stands for failure.
type place = uint8

// lastOperandPlace leaves room for any operand, and for the phrase and the type that follow it.
const lastOperandPlace = 190

// windowAt returns the window that starts at pos, or nil near the end of the text.
func (l *lexer) windowAt(pos int) *window {
	if text := l.src[pos:]; len(text) >= len(window{}) {
		return (*window)(text)
	}
	return nil
}

func (w *window) eight(at place) uint64 { return binary.LittleEndian.Uint64(w[at:][:8]) }

// has looks for a phrase. One of at most eight bytes costs no call.
func (w *window) has(at place, phrase string) bool { return string(w[at:][:len(phrase)]) == phrase }

// keyword reads a keyword of at most eight bytes, if one stands there before a space, a comma or the like.
// A longer word gives its first eight bytes, so the caller checks what follows.
func (w *window) keyword(at place) (k *keyword, end place) {
	eight := w.eight(at)
	n := wordLength(eight)
	tail := bits.ReverseBytes64(eight) >> (uint(64-8*n) & 63)
	for slot := keywordSlot(tail); ; slot++ {
		if k = &keywords[slot%uint64(len(keywords))]; k.tail == tail && int(k.length) == n || k.length == 0 {
			return k, at + k.length
		}
	}
}

// scalarType reads the keyword of an integer, a pointer, a float or a double. For any other, end is 0.
func (w *window) scalarType(at place) (t ir.Type, end place) {
	switch uint32(w.eight(at)) &^ (0xFF << 24) {
	case 'p' | 't'<<8 | 'r'<<16:
		return ir.Ptr, at + 3
	case 'i' | '3'<<8 | '2'<<16:
		return ir.I32, at + 3
	}
	k, end := w.keyword(at)
	if t = ir.Type(k.value); k.kind != tType || !isScalar(t) {
		return ir.Void, 0
	}
	return t, end
}

func isScalar(t ir.Type) bool {
	const scalars uint32 = 1<<ir.KindInt | 1<<ir.KindPtr | 1<<ir.KindFloat | 1<<ir.KindDouble
	return scalars>>(t.Kind()&31)&1 != 0
}

// digits reads a number of one to seven digits. If there is none, end is 0.
func (w *window) digits(at place) (n uint64, end place) {
	n = w.eight(at) ^ eachByte*'0'
	length := bits.TrailingZeros64((n+eachByte*(0x80-10)|n)&(eachByte*0x80)) / 8
	if uint(length-1) >= 7 {
		return 0, 0
	}
	// Neighbouring digits, then pairs and then fours of them, are merged side by side.
	n <<= uint(64-8*length) & 63
	n = n * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	n = n * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return n * (10000<<32 + 1) >> 32, at + place(length)
}

// alignment reads a power of two, and returns its logarithm.
func (w *window) alignment(at place) (log2 uint8, end place) {
	n := uint64(w[at] - '0')
	if end = at + 1; n > 8 || isDigit(w[end]) {
		n, end = w.digits(at)
	}
	if n == 0 || n&(n-1) != 0 {
		return 0, 0
	}
	return uint8(bits.TrailingZeros64(n)), end
}
