// Symbols of each kind, initialisers, bit fields, block moves, and inline assembly as a barrier.
#include <stdio.h>
#include <stdlib.h>
#include "support/check.h"

extern int peer_variable;
extern int absent __attribute__((weak));
extern void absent_function(void) __attribute__((weak));

int data_exported[4] = {1, 2, 3, 4};
extern int data_alias[4] __attribute__((alias("data_exported")));
__attribute__((visibility("hidden"))) long long data_hidden = -5;
__attribute__((weak)) short data_weak = 6;
__attribute__((common)) int data_common;
static char zeros[100000];
static _Alignas(256) char over_aligned = 1;
static const char *const words[] = {"one", "two\n\"\\", "", "\377\0x"};
static const struct { int *pointer; int (*function)(const char *, const char *); double d; } record = {&data_exported[2], strcmp, -0.25};
static int constructed;

__attribute__((constructor)) static void construct(void) { constructed = HIDE(77); }

static int compare(const void *x, const void *y) { return *(const int *)x - *(const int *)y; }

struct __attribute__((packed)) fields { char tag; unsigned low : 3; int middle : 17; long long high : 40; double d; float f; };

OPAQUE void bump(struct fields *f) { f->low++, f->middle -= 2, f->high *= 3, f->d += 1, f->f *= 2; }

// BLOCKS checks moves and fills of a constant size against the library's.
#define BLOCKS(size) do { \
	unsigned char got[160], want[160], *p = HIDE(&got[0]); \
	for (int i = 0; i < 160; i++) got[i] = want[i] = i; \
	memcpy(p + 81, p + 2, size), memcpy(want + 81, want + 2, HIDE(size)); \
	memmove(p + 3, p + 1, size), memmove(want + 3, want + 1, HIDE(size)); \
	memmove(p + 80, p + 83, size), memmove(want + 80, want + 83, HIDE(size)); \
	EXPECT(memcmp(got, want, 160), 0); \
	memset(p + 1, HIDE(0x1a5), size), memset(want + 1, 0xa5, HIDE(size)); \
	memset(p + 80, 0xfe, size), memset(want + 80, 0xfe, HIDE(size)); \
	EXPECT(memcmp(got, want, 160), 0); \
} while (0)

OPAQUE long long barriers(int x, long long y, int *p) {
	int copy;
	*p = 1;
	__asm__ volatile("" ::: "memory");
	__asm__("" : "+r"(x), "+r"(y));
	__asm__("" : "=r"(copy) : "0"(x + *p));
	__asm__ volatile("" : : "r"(p), "r"(copy));
	return x + y + copy;
}

void test_data(void) {
	EXPECT(peer_variable++, 42);
	EXPECT(HIDE(&absent) == 0 && HIDE(&absent_function) == 0, 1);
	data_alias[HIDE(1)] = 20;
	EXPECT(HIDE(&data_exported[0])[1] + data_exported[3], 24);
	EXPECT(*HIDE(&data_hidden) + data_weak + data_common, 1);
	zeros[99999] += HIDE(3);
	EXPECT(zeros[HIDE(99999)] + zeros[HIDE(50000)], 3);
	EXPECT(HIDE((uintptr_t)&over_aligned) % 256, 0);
	EXPECT(strlen(words[HIDE(1)]) * 10 + strlen(words[HIDE(2)]), 60);
	EXPECT(words[HIDE(3)][2], 'x');
	EXPECT(*HIDE(&record)->pointer + HIDE(&record)->d * 8, 1);
	EXPECT(HIDE(&record)->function == HIDE(&strcmp), 1);
	EXPECT(constructed, 77);

	int numbers[] = {5, -2, 9, 0};
	char text[40];
	qsort(numbers, 4, sizeof(int), compare);
	snprintf(text, sizeof text, "%d %.2f %lld %c", numbers[0], HIDE(1.5f), HIDE(1LL << 40), 'z');
	EXPECT(strcmp(text, "-2 1.50 1099511627776 z"), 0);

	struct fields f = {'t', 7, 1, -(1LL << 35), 2.5, 4};
	bump(&f);
	EXPECT(f.tag + f.low + f.middle + f.d * 2 + f.f, 't' + 14);
	EXPECT(f.high, -3 * (1LL << 35));

	BLOCKS(1); BLOCKS(3); BLOCKS(7); BLOCKS(8); BLOCKS(13); BLOCKS(31); BLOCKS(64); BLOCKS(75);
	EXPECT(barriers(3, 1LL << 40, numbers), (1LL << 40) + 7);
}
