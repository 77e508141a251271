package arm

import (
	"encoding/binary"

	"github.com/llc-go/llc-go/dag"
)

// replica is a VMOV or a VMVN that fills a vector from one byte.
type replica struct {
	mnemonic string
	fields   int64 // op and cmode, in their places
	byte     uint8
	written  uint64 // the operand in assembly, unless that is a float
}

const (
	replicaInverts = 1 << 5
	floatReplica   = 0xf << 8
)

// replicaOf returns the move that repeats 64 bits. Of several it takes the one that an assembler would, given its text.
func replicaOf(k uint64) (replica, bool) {
	word := uint32(k)
	repeats := word == uint32(k>>32)
	if r, ok := laneReplica(word, "vmov.i32", "vmov.i16"); ok && repeats {
		return r, true
	}
	if k == k&0xff*0x0101010101010101 {
		return replica{"vmov.i8", 0xe << 8, uint8(k), k & 0xff}, true
	}
	if ones := k & 0x0101010101010101; k == ones*0xff {
		return replica{"vmov.i64", 0xe<<8 | replicaInverts, uint8(ones * 0x0102040810204080 >> 56), k}, true
	}
	if r, ok := laneReplica(^word, "vmvn.i32", "vmvn.i16"); ok && repeats {
		r.fields |= replicaInverts
		return r, true
	}
	b := uint8(word>>24&0x80 | word>>19&0x7f)
	exponent := word >> 25 & 0x3f
	return replica{"vmov.f32", floatReplica, b, 0}, repeats && word<<13 == 0 && (exponent == 0x20 || exponent == 0x1f)
}

// laneReplica finds a byte at any place in a word or in each of its halves, or with ones below it in a word.
func laneReplica(word uint32, ofWords, ofHalves string) (replica, bool) {
	for place := range int64(4) {
		if word&^(0xff<<(8*place)) == 0 {
			return replica{ofWords, 2 * place << 8, uint8(word >> (8 * place)), uint64(word)}, true
		}
	}
	for place := range int64(2) {
		if half := word & 0xffff; half == word>>16 && half&^(0xff<<(8*place)) == 0 {
			return replica{ofHalves, (8 + 2*place) << 8, uint8(half >> (8 * place)), uint64(half)}, true
		}
		if below := 8 + 8*place; word&^(0xff<<below) == 1<<below-1 {
			return replica{ofWords, (12 + place) << 8, uint8(word >> below), uint64(word)}, true
		}
	}
	return replica{}, false
}

// encoding returns all the fields that the move's constant decides.
func (r *replica) encoding() int64 {
	b := int64(r.byte)
	return r.fields | b>>7<<24 | b>>4&7<<16 | b&15
}

// halvesOf returns the bits of a constant vector. One of 64 bits counts twice.
func halvesOf(g *dag.Graph, v dag.SDValue) (lower, upper uint64, isConst bool) {
	content, isConst := g.BytesOf(v)
	return binary.LittleEndian.Uint64(content[:]), binary.LittleEndian.Uint64(content[g.TypeOf(v).Bits()/8-8:]), isConst
}
