// The built-in functions that deal with the frame and the processor, and GNU C's ways of linking and addressing.
#include "support/check.h"

#ifndef __riscv
static void *buffer[5];

// It leaves other values in the registers that it should have preserved.
OPAQUE void leave(int n) {
	int a = HIDE(1), b = HIDE(2), c = HIDE(3), d = HIDE(4), e = HIDE(5), f = HIDE(6);
	if (n > 0)
		leave(n - 1);
	else if (HIDE(1))
		__builtin_longjmp(buffer, 1);
	HIDE(a * b + c * d + e * f);
}

OPAQUE int come_back(int n) {
	char array[n];
	int kept = HIDE(n) * 3;
	array[n - 1] = 4;
	if (__builtin_setjmp(buffer))
		return kept + *(volatile char *)&array[n - 1];
	leave(n);
	return -1;
}
#endif

OPAQUE int is_below_caller(void) {
	__builtin_unwind_init();
	char local, *call = __builtin_dwarf_cfa();
	return HIDE((uintptr_t)&local) < (uintptr_t)call && (uintptr_t)call - (uintptr_t)&local < 512;
}

static int seven(void) { return 7; }
__attribute__((used)) static void *choose_seven(void) { return seven; }
int chosen(void) __attribute__((ifunc("choose_seven")));
static int chosen_here(void) __attribute__((ifunc("choose_seven")));
int also_chosen(void) __attribute__((alias("chosen")));

#ifdef __x86_64__
struct triple { long a; short b; char c[7]; };
static _Thread_local struct triple own = {1, 2, "three"};

static void check_segments(void) {
	struct triple __seg_fs *p = (struct triple __seg_fs *)((char *)&own - *(char *__seg_fs *)HIDE(0L));
	p->a += 1L << 40, p->b -= 3, p->c[0] = 'T';
	struct triple copy = *p;
	EXPECT(copy.a + copy.b + copy.c[0] + copy.c[4], (1L << 40) + 'T' + 'e');
	*(double __seg_fs *)p = 1.5;
	EXPECT(*(volatile long *)&own.a, 0x3ff8L << 48);
	EXPECT(*(volatile double __seg_fs *)p * 2, 3);
}

// Its call overwrites registers that its own caller may rely on.
__attribute__((preserve_most, noinline)) int builtins_most(int x, char y) { return HIDE(&seven)() * x + y; }
int peer_registers_lost(void *function);
#endif

void test_builtins(void) {
	int a = HIDE(10), b = HIDE(20), c = HIDE(30), d = HIDE(40), e = HIDE(50);
#ifndef __riscv
	EXPECT(come_back(HIDE(5)), 19);
#endif
	EXPECT(is_below_caller(), 1);
	EXPECT(a + b + c + d + e, 150);
	__builtin___clear_cache((char *)seven, (char *)seven + 4);
	EXPECT(chosen() + chosen_here() + also_chosen() + HIDE(&chosen)() + HIDE(&chosen_here)(), 35);
#ifndef __arm__ // whose counter is the kernel's
	unsigned long long before = __builtin_readcyclecounter();
	EXPECT(before != 0 && __builtin_readcyclecounter() - before < 1ULL << 40, 1);
#endif
#ifdef __x86_64__
	check_segments();
	EXPECT(builtins_most(HIDE(3), -1), 20);
	EXPECT(peer_registers_lost(builtins_most), 0);
#endif
}
