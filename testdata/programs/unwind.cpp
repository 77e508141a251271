// Exceptions, through every shape of frame.
extern "C" {
#include "support/check.h"
void test_unwind(void);
int peer_steps_lost(void (*)(void));
}

static unsigned trace;
struct Guard {
	unsigned digit;
	~Guard() { trace = trace * 16 + digit; }
};
struct Base { int code; };
struct Derived : Base {};
struct Large { long long v[9]; };

OPAQUE int risky(int x) {
	switch (x) {
	case 1: throw 11;
	case 2: throw Derived{{22}};
	case 3: throw 3.5;
	}
	return x * 3;
}

OPAQUE Large large(int x) { return {{risky(x), 2, 3, 4, 5, 6, 7, 8, 9}}; }

// The values that live across a call differ from one call to the next, so the pad has phis.
OPAQUE int choose(int x, int y) {
	int stage = 100;
	try {
		Guard outer{1};
		stage += risky(x);
		Guard inner{2};
		stage += large(y).v[0];
	} catch (int n) {
		return stage + n;
	} catch (const Base &b) {
		return stage - b.code;
	}
	return stage;
}

// More values than there are registers to save must all be back in the handler.
OPAQUE double crowded(int (*through)(int), int x) {
	int a = HIDE(1), b = HIDE(2), c = HIDE(3), d = HIDE(4), e = HIDE(5), f = HIDE(6), g = HIDE(7), h = HIDE(8), i = HIDE(9);
	double p = HIDE(0.5), q = HIDE(0.25), r = HIDE(16.0);
	try {
		return through(x);
	} catch (...) {
		return (a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + p + q) * r;
	}
}

OPAQUE int saving(int x) {
	int a = HIDE(91), b = HIDE(92), c = HIDE(93), d = HIDE(94), e = HIDE(95), f = HIDE(96), g = HIDE(97);
	double p = HIDE(7.5), q = HIDE(8.5);
	int n = risky(x);
	return (((((n * a + b) * n + c) * n + d) * n + e) * n + f) * n + g + (int)(p * n + q);
}

OPAQUE int dynamic(int x) {
	volatile char *bytes = (char *)__builtin_alloca(HIDE(300));
	Guard guard{3};
	bytes[299] = 1;
	return saving(x) + bytes[299];
}

OPAQUE int aligned(int x) {
	alignas(128) volatile char bytes[8] = {2};
	return dynamic(x) + bytes[0];
}

OPAQUE int huge(int x) {
	volatile char bytes[70001];
	bytes[70000] = 3;
	return x == 9 ? 0 : aligned(x) + bytes[70000];
}

OPAQUE int variadic(int x, ...) {
	__builtin_va_list list;
	__builtin_va_start(list, x);
	x += __builtin_va_arg(list, int);
	__builtin_va_end(list);
	return huge(x) + 1;
}

OPAQUE int everything(int x) { return variadic(x - 1, 1) + 1; }

OPAQUE int again(int x) {
	try {
		try {
			Guard guard{4};
			return risky(x);
		} catch (double) {
			Guard guard{5};
			throw;
		}
	} catch (double d) {
		return d * 2;
	}
}

static volatile int sink;
OPAQUE void walk(void) { sink = everything(0) + everything(9); }

void test_unwind(void) {
	EXPECT(choose(4, 5), 127);
	EXPECT(choose(1, 5), 111);
	EXPECT(choose(4, 2), 90);
	EXPECT(trace, 0x21121);
	trace = 0;
	EXPECT(crowded(everything, 3), 4572);
	EXPECT(crowded(saving, 1), 4572);
	EXPECT(again(3), 7);
	EXPECT(trace, 0x345);
#ifdef __AVX2__ // such a target is emulated, and libgcc cannot unwind through the signal frames of QEMU
	walk();
#else
	EXPECT(peer_steps_lost(walk), 0);
#endif
}
