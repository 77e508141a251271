package llc_test

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
)

// atomicCheck writes a program that applies each atomic operation to a cell among guard bytes,
// and compares the result and the memory with what the LangRef says.
type atomicCheck struct {
	functions, calls strings.Builder
	count            int
}

// cell is where an integer of some bits lies in a buffer that is aligned to 16.
type cell struct{ bits, offset int }

func (c cell) wrap(v *big.Int) *big.Int {
	return new(big.Int).Mod(v, new(big.Int).Lsh(big.NewInt(1), uint(c.bits)))
}

func (c cell) signed(v *big.Int) *big.Int {
	return new(big.Int).Sub(v, new(big.Int).Lsh(big.NewInt(int64(v.Bit(c.bits-1))), uint(c.bits)))
}

const bufferBits = 256

// buffer returns the whole buffer with v in the cell, as a constant.
func (c cell) buffer(v *big.Int) string {
	all, _ := new(big.Int).SetString(strings.Repeat("a5", bufferBits/8), 16)
	for i := range c.bits {
		all.SetBit(all, 8*c.offset+i, v.Bit(i))
	}
	return all.String()
}

// function adds one that takes the cell's address and %x, and leaves its result in %r. T stands for their type, and ALIGN for the cell's alignment.
func (a *atomicCheck) function(c cell, body string) {
	a.count++
	align := min(c.offset&-c.offset, c.bits/8)
	text := fmt.Sprintf("define internal T @f%d(ptr %%p, T %%x) noinline {\n%s\n ret T %%r\n}\n", a.count, body)
	a.functions.WriteString(strings.NewReplacer("T", fmt.Sprint("i", c.bits), "ALIGN", fmt.Sprint("align ", align)).Replace(text))
}

// call checks the last function.
func (a *atomicCheck) call(c cell, old, x, result, stored *big.Int) {
	fmt.Fprintf(&a.calls, `store i256 %[1]s, ptr @buffer
		%%r%[2]d = call i%[3]d @f%[4]d(ptr getelementptr (i8, ptr @buffer, i32 %[5]d), i%[3]d %[6]s)
		%%ok%[2]d = icmp eq i%[3]d %%r%[2]d, %[7]s
		call void @check(i1 %%ok%[2]d, i256 %[8]s, i64 %[4]d)
		`, c.buffer(old), a.calls.Len(), c.bits, a.count, c.offset, x, result, c.buffer(stored))
}

func pick(first bool, x, y *big.Int) *big.Int {
	if first {
		return x
	}
	return y
}

// updates returns what each integer atomicrmw stores.
func (c cell) updates(old, x *big.Int) []struct {
	name   string
	stored *big.Int
} {
	n, zero, one := func() *big.Int { return new(big.Int) }, big.NewInt(0), big.NewInt(1)
	below, less := old.Cmp(x) < 0, c.signed(old).Cmp(c.signed(x)) < 0
	return []struct {
		name   string
		stored *big.Int
	}{
		{"xchg", x}, {"add", n().Add(old, x)}, {"sub", n().Sub(old, x)}, {"and", n().And(old, x)}, {"or", n().Or(old, x)},
		{"xor", n().Xor(old, x)}, {"nand", n().Not(n().And(old, x))}, {"max", pick(less, x, old)}, {"min", pick(less, old, x)},
		{"umax", pick(below, x, old)}, {"umin", pick(below, old, x)}, {"uinc_wrap", pick(below, n().Add(old, one), zero)},
		{"udec_wrap", pick(old.Sign() == 0 || old.Cmp(x) > 0, x, n().Sub(old, one))},
		{"usub_cond", pick(below, old, n().Sub(old, x))}, {"usub_sat", pick(below, zero, n().Sub(old, x))},
	}
}

func (a *atomicCheck) integers(c cell) {
	high, low := c.wrap(big.NewInt(-0x1234567890abcd53)), c.wrap(big.NewInt(0x7edc7a9876547275))
	pairs, orders := [][2]*big.Int{{high, low}, {low, high}, {new(big.Int), low}}, []string{"monotonic", "acquire", "release", "acq_rel", "seq_cst"}
	for i, update := range c.updates(high, low) {
		// The result's sum with %x shows that a value lives across any loop.
		a.function(c, fmt.Sprintf("%%y = xor T %%x, 1\n %%old = atomicrmw %s ptr %%p, T %%x %s, ALIGN\n %%r = add T %%old, %%y", update.name, orders[a.count%5]))
		for _, p := range pairs {
			a.call(c, p[0], p[1], c.wrap(new(big.Int).Add(p[0], new(big.Int).Xor(p[1], big.NewInt(1)))), c.wrap(c.updates(p[0], p[1])[i].stored))
		}
		if i < 6 { // these may have a form that gives no result
			a.function(c, fmt.Sprintf("%%old = atomicrmw volatile %s ptr %%p, T %%x seq_cst, ALIGN\n %%r = freeze T %%x", update.name))
			a.call(c, high, low, low, c.wrap(update.stored))
		}
	}
	for _, order := range [][2]string{{"unordered", "monotonic"}, {"acquire", "release"}, {"seq_cst", "seq_cst"}} {
		a.function(c, fmt.Sprintf("%%r = load atomic T, ptr %%p %s, ALIGN\n store atomic T %%x, ptr %%p %s, ALIGN", order[0], order[1]))
		a.call(c, high, low, high, low)
	}
	a.function(c, "%pair = cmpxchg ptr %p, T %x, T 3 release acquire, ALIGN\n %old = extractvalue {T, i1} %pair, 0\n"+
		" %ok = extractvalue {T, i1} %pair, 1\n %r = select i1 %ok, T 7, T %old")
	a.call(c, high, high, big.NewInt(7), big.NewInt(3))
	a.call(c, high, low, high, high)
	a.call(c, high, new(big.Int).SetBit(high, c.bits-1, high.Bit(c.bits-1)^1), high, high)
}

func (a *atomicCheck) floats(c cell, typ string, bitsOf func(float64) uint64) {
	number := func(v float64) *big.Int { return new(big.Int).SetUint64(bitsOf(v)) }
	for _, update := range []struct {
		name   string
		stored float64
	}{{"xchg", -4}, {"fadd", -2.5}, {"fsub", 5.5}, {"fmax", 1.5}, {"fmin", -4}, {"fmaximum", 1.5}, {"fminimum", -4}} {
		a.function(c, fmt.Sprintf("%%y = bitcast T %%x to %[2]s\n %%old = atomicrmw %[1]s ptr %%p, %[2]s %%y acq_rel, ALIGN\n %%r = bitcast %[2]s %%old to T", update.name, typ))
		a.call(c, number(1.5), number(-4), number(1.5), number(update.stored))
	}
}

func atomicProgram() []byte {
	var a atomicCheck
	for _, c := range []cell{{8, 16}, {8, 19}, {16, 18}, {32, 20}, {64, 8}, {128, 16}, {32, 17}} {
		a.integers(c)
	}
	single := func(v float64) uint64 { return uint64(math.Float32bits(float32(v))) }
	a.floats(cell{32, 4}, "float", single)
	a.floats(cell{64, 8}, "double", math.Float64bits)
	a.floats(cell{64, 8}, "<2 x float>", func(v float64) uint64 { return single(v)<<32 | single(v) })
	return fmt.Appendf(nil, `@buffer = internal global [32 x i8] zeroinitializer, align 16
		declare void @expect64(i64, i64)
		define internal void @check(i1 %%ok, i256 %%want, i64 %%function) noinline {
			%%got = load i256, ptr @buffer
			%%same = icmp eq i256 %%got, %%want
			%%both = and i1 %%ok, %%same
			%%failed = select i1 %%both, i64 0, i64 %%function
			call void @expect64(i64 %%failed, i64 0)
			ret void
		}
		%sdefine void @test_atomics() {
		%sret void
		}`, &a.functions, &a.calls)
}

// TestAtomics reports a failure as the number of its function.
func TestAtomics(t *testing.T) {
	forEachTarget(t, func(t *testing.T, tg target) {
		main, program := tg.cc(t, "-DPROGRAMS=X(atomics)", "testdata/programs/support/main.c"), atomicProgram()
		for _, m := range []mode{modes[0], modes[3]} {
			tg.execute(t, tg.link(t, "bfd", m, main, save(t, "atomics.o", compile(t, program, tg.options(m, llc.Object)))), "passed")
		}
	})
}
