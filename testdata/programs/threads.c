// Threads contend for atomic counters, and each has its own variables in every model.
// In an executable the linker relaxes the dynamic models, which it can only if their sequences are exact.
#include <pthread.h>
#include <stdatomic.h>

#include "support/check.h"

#define MODEL(name) _Thread_local __attribute__((tls_model(name)))
MODEL("global-dynamic") int general = 1;
MODEL("initial-exec") int initial = 2;
#if defined __riscv && defined __PIC__ // where GNU ld 2.40 takes local exec for a text relocation, from GCC too
_Thread_local int own = 3;
#else
MODEL("local-exec") int own = 3;
#endif
static MODEL("local-dynamic") int local = 4, zeroed[3000];
static _Thread_local _Alignas(64) char aligned = 5;

enum { THREADS = 3, ROUNDS = 20000 };
static struct { _Atomic uint8_t byte, beside; _Atomic uint16_t half; _Atomic uint32_t word; _Atomic uint64_t wide; _Atomic float sum; } counts;

// The arguments live across the calls that find the variables.
OPAQUE double bump(int n, double x) {
	general += n, initial += 2 * n, own += 3 * n, local += 4 * n, zeroed[2999 - n] += n, aligned++;
	return x * n;
}

static void *work(void *total) {
	for (int i = 0; i < ROUNDS; i++) {
		counts.byte++, counts.beside -= 3, counts.half += 7, counts.word ^= i, counts.wide += 0xffffffffu;
		__c11_atomic_fetch_add(&counts.sum, 1.0f, memory_order_relaxed);
	}
	*(int *)total = (int)bump(HIDE(10), 0.5) + general + initial + own + local + zeroed[2989] + aligned + (uintptr_t)HIDE(&aligned) % 64;
	return 0;
}

void test_threads(void) {
	pthread_t threads[THREADS];
	int totals[THREADS];
	for (int i = 0; i < THREADS; i++)
		EXPECT(pthread_create(&threads[i], 0, work, &totals[i]), 0);
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], 0);
		EXPECT(totals[i], 5 + 11 + 22 + 33 + 44 + 10 + 6);
	}
	EXPECT(general + initial + own + local + zeroed[2989] + aligned, 15);
	EXPECT(counts.byte, (uint8_t)(THREADS * ROUNDS));
	EXPECT(counts.beside, (uint8_t)(-3 * THREADS * ROUNDS));
	EXPECT(counts.half, (uint16_t)(7 * THREADS * ROUNDS));
	EXPECT(counts.word, 0);
	EXPECT(counts.wide, 0xffffffffull * THREADS * ROUNDS);
	EXPECT(counts.sum, THREADS * ROUNDS);
}
