// Runs two builds of the same random functions on the same inputs, and compares what they write.
// The macros COUNT and OUTPUT give the number of functions and the size of their output.
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct input { uint64_t words[32]; float floats[64]; double doubles[64]; };
typedef void function(const struct input *, unsigned char *);
extern function *const ours[], *const reference[];

static uint64_t next(void) {
	static uint64_t state = 1;
	state = state * 6364136223846793005u + 1442695040888963407u;
	return state ^ state >> 32;
}

// Values at the edges of ranges, and equal ones, come up often.
static uint64_t word(void) {
	uint64_t power = (uint64_t)1 << ((8 << next() % 4) - next() % 2 - 1);
	switch (next() % 8) {
	case 0: return next() % 3 - 1;
	case 1: return power - next() % 2;
	case 2: return -power;
	case 3: return next() % 70;
	case 4: return next() >> next() % 64;
	}
	return next();
}

static double real(void) {
	static const double edges[] = {0, -0.0, 1, -1, 0.5, -2.5, NAN, INFINITY, -INFINITY, FLT_MAX, DBL_MAX, FLT_MIN / 4, DBL_MIN / 4,
		0x1p31, -0x1p31, 0x1p32, 0x1p63, -0x1p63, 0x1p64};
	if (next() % 3 == 0)
		return edges[next() % (sizeof edges / sizeof *edges)];
	return next() % 2 ? (int64_t)word() / 4.0 : (int16_t)next() / 1000.0;
}

int main(void) {
	static _Alignas(8) unsigned char got[OUTPUT], want[OUTPUT];
	static struct input in;
	for (int round = 0; round < 40; round++) {
		for (int i = 0; i < 64; i++)
			in.words[i / 2] = word(), in.floats[i] = real(), in.doubles[i] = real();
		for (int f = 0; f < COUNT; f++) {
			memcpy(got, in.words, sizeof in.words);
			memcpy(want, got, OUTPUT);
			reference[f](&in, want);
			ours[f](&in, got);
			if (memcmp(got, want, OUTPUT) == 0)
				continue;
			for (int at = 0; at < OUTPUT; at += 8) {
				uint64_t x, y;
				memcpy(&x, got + at, 8), memcpy(&y, want + at, 8);
				if (x != y)
					printf("@ours%d, round %d, %%out + %d: got %#llx, want %#llx\n", f, round, at, (unsigned long long)x, (unsigned long long)y);
			}
			return 1;
		}
	}
	puts("passed");
}
