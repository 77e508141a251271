// The addresses of labels, in tables, in differences and in variables.
#include "support/check.h"

enum { push, add, twice, negate, again, stop };
static const unsigned char program[] = {push, twice, add, negate, twice, again, negate, stop};

#define MACHINE(NEXT) \
	int pc = 0, top = 0, below = 0; \
	NEXT; \
	push: below = top, top = rounds; NEXT; \
	add: top += below; NEXT; \
	twice: top *= 2; NEXT; \
	negate: top = -top; NEXT; \
	again: if (--rounds) pc = 0; NEXT; \
	stop: return top

OPAQUE int by_address(int rounds) {
	static const void *const table[] = {&&push, &&add, &&twice, &&negate, &&again, &&stop};
	MACHINE(goto *table[program[pc++]]);
}

OPAQUE int by_distance(int rounds) {
	static const int table[] = {&&push - &&stop, &&add - &&stop, &&twice - &&stop, &&negate - &&stop, &&again - &&stop, 0};
	MACHINE(goto *(&&stop + table[program[pc++]]));
}

// A coroutine keeps its place outside the function.
OPAQUE int resume(void **place) {
	if (*place)
		goto **place;
	*place = &&second;
	return 1;
second:
	*place = &&third;
	return 2;
third:
	*place = 0;
	return 3;
}

void test_labels(void) {
	EXPECT(by_address(HIDE(1)), 4);
	EXPECT(by_address(HIDE(3)), 36);
	EXPECT(by_distance(HIDE(3)), 36);
	void *place = 0;
	for (int i = 0; i < 7; i++)
		EXPECT(resume(&place), i % 3 + 1);
}
