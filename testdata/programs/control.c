// Switches of each shape, far branches, setjmp, and loops with more live values than registers.
#include <limits.h>
#include <setjmp.h>
#include "support/check.h"

static volatile int seen;

// SWITCH checks a switch against a search of its cases, at and around each of them.
#define AS_CASE(key, result) case key: seen = result; seen += result; return result;
#define AS_RANGE(low, high, result) AS_CASE(low ... high, result)
#define AS_ROW(key, result) {key, key, result},
#define AS_RANGE_ROW(low, high, result) {low, high, result},
#define SWITCH(name, type, CASES) \
	OPAQUE int name(type x) { switch (x) { CASES(AS_CASE, AS_RANGE) } return -1; } \
	static void check_##name(void) { \
		static const struct { type low, high; int result; } rows[] = {CASES(AS_ROW, AS_RANGE_ROW)}; \
		for (int i = 0; i < COUNT(rows) * 10; i++) { \
			type x = (unsigned long long)(i % 10 < 5 ? rows[i / 10].low : rows[i / 10].high) + i % 5 - 2; \
			int want = -1; \
			for (int j = 0; j < COUNT(rows); j++) \
				if (rows[j].low <= x && x <= rows[j].high) want = rows[j].result; \
			EXPECT(name(x), want); \
		} \
	}

#define DENSE(C, R) C(0, 7) C(1, 3) C(2, 9) C(3, 4) C(5, 8) C(6, 1) C(7, 2)
#define NEGATIVE(C, R) C(-3, 1) C(-2, 2) C(-1, 3) C(0, 4) C(1, 5) C(2, 6)
#define SPARSE(C, R) C(INT_MIN, 1) C(-70000, 2) C(-5, 3) C(100, 4) C(4097, 5) C(1000000, 6) C(INT_MAX, 7)
#define CLUSTERS(C, R) C(10, 1) C(11, 2) C(12, 3) C(13, 4) C(14, 5) C(500, 6) R(600, 620, 12) C(9000, 7) C(9001, 8) C(9002, 9) C(9004, 10) C(9005, 11)
#define BITS(C, R) C(9, 1) C(10, 1) C(13, 1) C(32, 1) C(12, 2) C(21, 2) C(38, 2)
#define RANGES(C, R) R('0', '9', 1) R('A', 'Z', 2) R('a', 'z', 3) C('_', 2) R(250, 255, 4)
#define WRAPPING(C, R) C(-128, 1) C(-127, 2) C(-126, 3) C(125, 4) C(126, 5) C(127, 6)
#define WIDE(C, R) C(1, 9) C(1LL << 32, 1) C((1LL << 32) + 1, 2) C((1LL << 32) + 2, 3) C((1LL << 32) + 3, 4) C((1LL << 32) + 4, 5) C(LLONG_MIN, 6)
#define TOP(C, R) C(UINT_MAX, 1) C(UINT_MAX - 1, 2) C(UINT_MAX - 2, 3) C(UINT_MAX - 3, 4) C(0, 5) C(1, 6)

SWITCH(dense, int, DENSE)
SWITCH(dense64, long long, DENSE)
SWITCH(negative, short, NEGATIVE)
SWITCH(sparse, int, SPARSE)
SWITCH(clusters, unsigned, CLUSTERS)
SWITCH(bits, int, BITS)
SWITCH(ranges, unsigned char, RANGES)
SWITCH(wrapping, signed char, WRAPPING)
SWITCH(wide, long long, WIDE)
SWITCH(top, unsigned, TOP)

OPAQUE int no_default(unsigned x) {
	seen = 0;
	switch (x) {
	case 0: seen += 1; // each case falls through
	case 1: seen += 2;
	case 2: seen += 4;
	case 3: seen += 8;
	case 4: return seen;
	}
	__builtin_unreachable();
}

// The loop's body is out of reach of a short branch, and of one literal pool.
#define TIMES4(x) x x x x
OPAQUE double far(int rounds) {
	static volatile double sum;
	sum = 0;
	while (rounds--) {
		TIMES4(TIMES4(TIMES4(sum += 1000.0009765625; seen += 0x12345; sum -= 999.0009765625; seen -= 0x12345;)))
	}
	return sum;
}

static jmp_buf landing;
OPAQUE void descend(int depth, int code) {
	if (depth == 0)
		longjmp(landing, code);
	descend(depth - 1, code);
	seen++;
}

OPAQUE int identity(int x) { return x; }

// The values from before setjmp are spilled, and those after it must not take their slots.
OPAQUE int jumps(int x) {
	int a = identity(x), b = identity(a + 1), c = identity(b + 1), d = identity(c + 1), e = identity(d + 1), f = identity(e + 1);
	int g = identity(f + 1), h = identity(g + 1), i = identity(h + 1), j = identity(i + 1), k = identity(j + 1);
	if (setjmp(landing) == 7)
		return a + b + c + d + e + f + g + h + i + j + k;
	int l = identity(100), m = identity(l), n = identity(m), o = identity(n), p = identity(o), q = identity(p);
	int r = identity(q), s = identity(r), t = identity(s), u = identity(t), v = identity(u), w = identity(v);
	descend(5, 7);
	return l + m + n + o + p + q + r + s + t + u + v + w;
}

// Each round rotates more values than any target has registers.
#define ROTATE(name, type) \
	OPAQUE type name(const volatile int *v, int rounds) { \
		type a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5], g = v[6], h = v[7], i = v[8]; \
		type j = v[9], k = v[10], l = v[11], m = v[12], n = v[13], o = v[14], p = v[15], q = v[16], r = v[17]; \
		while (rounds--) { \
			type first = a; \
			a = b, b = c, c = d, d = e, e = f, f = g, g = h, h = i, i = j, j = k, k = l, l = m, m = n, n = o, o = p, p = q, q = r; \
			r = first + (rounds % 5 ? 1 : identity(1)); \
		} \
		return a * 10000 + j * 100 + r; \
	}
ROTATE(rotate_int, int)
ROTATE(rotate_wide, long long)
ROTATE(rotate_double, double)

// A cycle with two entries.
OPAQUE int irreducible(int n) {
	int sum = 0;
	if (n & 1)
		goto odd;
even:
	sum += identity(n--);
odd:
	sum -= 1;
	if (--n > 0)
		goto even;
	return sum;
}

void test_control(void) {
	check_dense(), check_dense64(), check_negative(), check_sparse(), check_clusters();
	check_bits(), check_ranges(), check_wrapping(), check_wide(), check_top();
	for (int i = 0; i < 5; i++)
		EXPECT(no_default(i), 16 - (1 << i));
	EXPECT(far(3), 3 * 64);
	EXPECT(jumps(1), 66);
	int v[18];
	for (int i = 0; i < 18; i++)
		v[i] = i;
	EXPECT(rotate_int(v, 20), 31203);
	EXPECT(rotate_wide(v, 20), 31203);
	EXPECT(rotate_double(v, 20), 31203);
	EXPECT(irreducible(6), 9);
	EXPECT(irreducible(7), 8);
}
