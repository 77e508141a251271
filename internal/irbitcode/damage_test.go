package irbitcode_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irbitcode"
)

// survive loads any bytes. They must give a fault with a place and a message of
// one line, or functions whose indices are all in range. It returns the message.
func survive(t *testing.T, src []byte) string {
	_, err := load(src, func(f *ir.Func) {
		for _, in := range slices.Concat(f.Insts, f.Consts) {
			for _, v := range f.Args(&in) {
				if def := f.Def(v); !f.Types.Sized(def.Type) {
					t.Fatalf("%s takes a value of type %s in\n%x", in.Op, f.Types.String(def.Type), src)
				}
			}
		}
		for b := range ir.BlockID(len(f.Blocks)) {
			if !f.Terminator(b).Op.IsTerminator() {
				t.Fatalf("block %d has no terminator in\n%x", b, src)
			}
		}
	})
	if err == nil {
		return ""
	}
	if fault, ok := errors.AsType[*ir.Error](err); !ok || int(fault.Pos) > len(src) || strings.ContainsAny(fault.Message, "\r\n") {
		t.Fatalf("the error %#v for\n%x", err, src)
	}
	return err.Error()
}

func wrap(bitcode []byte) []byte {
	var header []byte
	for _, word := range []uint32{0x0B17C0DE, 0, 20, uint32(len(bitcode)), 7} {
		header = binary.LittleEndian.AppendUint32(header, word)
	}
	return append(header, bitcode...)
}

func FuzzLoad(f *testing.F) {
	for _, path := range glob(f, "testdata/*.bc") {
		f.Add(readFile(f, path))
	}
	f.Add(wrap(readFile(f, "testdata/recent.bc")))
	f.Fuzz(func(t *testing.T, src []byte) {
		if irbitcode.Is(src) {
			survive(t, src)
		}
	})
}

func TestWrapper(t *testing.T) {
	bitcode := readFile(t, "testdata/opaque.bc")
	want, err := listing(load, bitcode)
	if err != nil {
		t.Fatal(err)
	}
	padded := append(wrap(bitcode), make([]byte, 12)...)
	if got, err := listing(load, padded); !irbitcode.Is(padded) || !slices.Equal(got, want) {
		t.Errorf("wrapped, the module is another: %v", err)
	}
}

func TestEveryCut(t *testing.T) {
	for _, path := range glob(t, "testdata/*.bc") {
		for _, whole := range [][]byte{readFile(t, path), wrap(readFile(t, path))} {
			for n := 4; n < len(whole); n++ {
				if message := survive(t, whole[:n:n]); !strings.HasPrefix(message, "the bitcode is cut off") {
					t.Fatalf("%s, cut to %d of %d bytes: got %q", path, n, len(whole), message)
				}
			}
		}
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestEveryBitChanged(t *testing.T) {
	for _, path := range glob(t, "testdata/*.bc") {
		src := readFile(t, path)
		for i := 4; i < len(src); i++ {
			before, saved := allocated(), src[i]
			for _, change := range []byte{1, 2, 4, 8, 16, 32, 64, 128, saved, ^saved} {
				src[i] = saved ^ change
				survive(t, src)
			}
			if src[i] = saved; allocated()-before > 32<<20 {
				t.Errorf("%s: changes to byte %d make the reader allocate %d bytes", path, i, allocated()-before)
			}
		}
	}
}

// writer makes a stream of plain records, for what LLVM would never write.
type writer struct {
	bytes []byte
	bits  int
}

func (w *writer) fixed(n uint64, width int) {
	for i := range width {
		if w.bits%8 == 0 {
			w.bytes = append(w.bytes, 0)
		}
		w.bytes[w.bits/8] |= byte(n>>i&1) << (w.bits % 8)
		w.bits++
	}
}

func (w *writer) variable(n uint64, width int) {
	for more := uint64(1) << (width - 1); n >= more; n >>= width - 1 {
		w.fixed(n&(more-1)|more, width)
	}
	w.fixed(n, width)
}

const idWidth = 3

func (w *writer) record(code uint64, ops ...uint64) {
	w.fixed(3, idWidth)
	for _, n := range append([]uint64{code, uint64(len(ops))}, ops...) {
		w.variable(n, 6)
	}
}

func (w *writer) block(outerWidth int, id uint64, entries func()) {
	w.fixed(1, outerWidth)
	w.variable(id, 8)
	w.variable(idWidth, 4)
	w.fixed(0, -w.bits&31+32)
	start := len(w.bytes)
	entries()
	w.fixed(0, idWidth)
	w.fixed(0, -w.bits&31)
	binary.LittleEndian.PutUint32(w.bytes[start-4:], uint32(len(w.bytes)-start)/4)
}

// module returns a file whose type 0 is i8, and whose other types are given.
func module(types [][]uint64, entries func(w *writer)) []byte {
	w := &writer{[]byte("BC\xC0\xDE"), 32}
	w.block(2, 8, func() {
		w.record(1, 2)
		w.block(idWidth, 17, func() {
			for _, t := range append([][]uint64{{7, 8}}, types...) {
				w.record(t[0], t[1:]...)
			}
		})
		entries(w)
	})
	w.block(2, 23, func() { w.record(1) })
	return w.bytes
}

// withConstants returns a module whose one variable has the last of some constants. Each is a type, and a record.
func withConstants(types [][]uint64, constants ...[]uint64) []byte {
	return module(types, func(w *writer) {
		w.record(7, 0, 0, constants[len(constants)-1][0], 2, uint64(len(constants))+1, 0, 0, 0)
		w.block(idWidth, 11, func() {
			for _, c := range constants {
				w.record(1, c[0])
				w.record(c[1], c[2:]...)
			}
		})
	})
}

func withBody(records ...[]uint64) []byte {
	return module([][]uint64{{21, 0, 0, 0}}, func(w *writer) { // i8 (i8)
		w.record(8, 0, 0, 1, 0, 0, 0, 0, 0)
		w.block(idWidth, 12, func() {
			for _, r := range records {
				w.record(r[0], r[1:]...)
			}
		})
	})
}

func TestAbsurdFiles(t *testing.T) {
	const array, integer, aggregate, binaryOperation, blockCount, ret = 11, 4, 7, 10, 1, 10
	var doubling, deep [][]uint64
	doubled := [][]uint64{{0, integer, 2}}
	for i := range uint64(300) {
		if deep = append(deep, []uint64{array, 1, i}); i < 50 {
			doubling, doubled = append(doubling, []uint64{array, 2, i}), append(doubled, []uint64{i + 1, aggregate, i + 1, i + 1})
		}
	}
	nothing, valid := func(*writer) {}, withBody([]uint64{blockCount, 1}, []uint64{ret, 1})
	longRecord := module(nil, func(w *writer) {
		w.fixed(3, idWidth)
		w.variable(2, 6)
		w.variable(1<<40, 6)
	})
	for want, src := range map[string][]byte{
		"": valid,
		"an entry goes past the end of its block":    longRecord,
		"an entry goes past the end":                 withBody([]uint64{blockCount, 1 << 29}),
		"a body ends after 1 of its 2 blocks":        withBody([]uint64{blockCount, 2}, []uint64{ret, 1}),
		"there is no value 2":                        withBody([]uint64{blockCount, 1}, []uint64{ret, 0, 0}),
		"instruction 99 is unknown":                  withBody([]uint64{blockCount, 1}, []uint64{99}),
		"this type contains itself":                  module([][]uint64{{array, 1, 1}}, nothing),
		"type is nested past the limit of 256":       module(deep, nothing),
		"must be from 1 to the limit of 32767 bits":  module([][]uint64{{7, 1 << 32}}, nothing),
		"must be from 1 to the limit of 8191 lanes":  module([][]uint64{{12, 1<<64 - 1, 0}}, nothing),
		"past the limit of 2^56 bytes":               withConstants([][]uint64{{array, 1<<64 - 1, 0}}, []uint64{1, 2}),
		"this is nested past the limit of 256":       withConstants(nil, []uint64{0, binaryOperation, 0, 1, 1}),
		"more parts than the bitcode has bits":       withConstants(doubling, doubled...),
		"a name lies outside the table of strings":   module(nil, func(w *writer) { w.record(7, 1, 1<<64-1) }),
		"a file of several modules is not supported": slices.Concat(valid[:bytes.LastIndexByte(valid, 1|23<<2)], valid[4:]),
	} {
		if got := survive(t, src); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
