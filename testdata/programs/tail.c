// Calls that must be jumps, however their arguments and results travel. Each chain would need far more stack than there is.
#include "support/check.h"

#define JUMP __attribute__((musttail)) return
enum { deep = 1200000 };

// The arguments on the stack change places, and the last stays where it is.
typedef long long ten(int, int, int, int, int, int, long long, long long, long long, long long);
static ten turn, *volatile next = turn;
OPAQUE long long rotate(int n, int a, int b, int c, int d, int e, long long x, long long y, long long z, long long kept) {
	if (n == 0)
		return a + 2 * b + 3 * c + 4 * d + 5 * e + 100 * x + 1000 * y + 10000 * z + kept;
	JUMP next(n - 1, b, c, d, e, a, y, z, x, kept);
}
static long long turn(int n, int a, int b, int c, int d, int e, long long x, long long y, long long z, long long kept) {
	JUMP rotate(n, a, b, c, d, e, x, y, z, kept + 1);
}

// Where structures are passed by address, clang makes the copies in the caller's frame.
#ifndef __riscv
struct big { int v[20]; };
static struct big exchange(int n, struct big x, struct big y, struct big kept);
OPAQUE struct big count(int n, struct big x, struct big y, struct big kept) {
	if (x.v[0]++, n == 0)
		return (struct big){{x.v[0], x.v[19], y.v[0], y.v[19], kept.v[0], [19] = kept.v[19]}};
	JUMP exchange(n - 1, y, x, kept);
}
__attribute__((noinline)) static struct big exchange(int n, struct big x, struct big y, struct big kept) { JUMP count(n, x, y, kept); }
#endif

// With optimisation this is a jump too, and the callee takes fewer arguments.
OPAQUE int nine(int a, int b, int c, int d, int e, int f, int g, int h, int i) { return a + b + c + d + e + f + 10 * g + 100 * h + 1000 * i; }
OPAQUE int eleven(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k) { return nine(a, b, c, d, e, k, i, j, g); }

void test_tail(void) {
	EXPECT(rotate(HIDE(deep + 1), 1, 2, 3, 4, 5, 6, 7, 8, 1LL << 40), 45 + 68700 + (1LL << 40) + deep + 1);
	EXPECT(eleven(HIDE(1), 1, 1, 1, 1, 0, 2, 0, 3, 4, 1), 2436);
#ifndef __riscv
	struct big r = count(HIDE(deep + 1), (struct big){{10, [19] = 11}}, (struct big){{20, [19] = 21}}, (struct big){{30, [19] = 31}});
	EXPECT(r.v[0], 21 + deep / 2);
	EXPECT(r.v[1], 21);
	EXPECT(r.v[2], 11 + deep / 2);
	EXPECT(r.v[3], 11);
	EXPECT(r.v[4] * 100 + r.v[19], 3031);
#endif
}
