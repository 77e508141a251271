// Frames: dynamic, over-aligned and large ones, and walking them.
#include "support/check.h"

OPAQUE void fill(void *p, int byte, size_t size) { memset(p, byte, size); }

OPAQUE int total(const void *p, size_t size) {
	int sum = 0;
	while (size--)
		sum += ((const unsigned char *)p)[size];
	return sum;
}

OPAQUE uintptr_t address(const void *p) { return HIDE((uintptr_t)p); }

OPAQUE int ten(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) { return a + b + c + d + e + f + g + h + i * j; }

// Stack arguments must not land on the array, and those of the function itself must stay in reach.
OPAQUE int dynamic(int n, int b, int c, int d, int e, int f, int g, int last) {
	char fixed[5], array[n];
	fill(fixed, 2, 5), fill(array, 1, n);
	int sum = ten(n, b, c, d, e, f, g, last, -1, -1);
	return sum + total(array, n) + total(fixed, 5) + last;
}

// Without restoring the stack pointer this would need 4 GB.
OPAQUE int scoped(int n) {
	int sum = 0;
	for (int i = 0; i < 40000; i++) {
		volatile char array[n + i % 7];
		array[0] = 1, array[n - 1] = 2;
		sum += array[0] + array[n - 1];
	}
	return sum;
}

OPAQUE int list(int n) {
	struct node { struct node *next; int value; } *head = 0;
	for (int i = 1; i <= n; i++) {
		struct node *node = __builtin_alloca(sizeof *node + i);
		*node = (struct node){head, ten(0, 0, 0, 0, 0, 0, 0, 0, i, i)};
		head = node;
	}
	int sum = 0;
	for (; head; head = head->next)
		sum += head->value;
	return sum;
}

OPAQUE void aligned(int depth) {
	_Alignas(64) char line[70];
	char small[3];
	_Alignas(4096) char page[9];
	char *moving = __builtin_alloca_with_align(depth + 1, 8 * 256);
	fill(line, 1, 70), fill(small, 2, 3), fill(page, 3, 9), fill(moving, 4, depth + 1);
	if (depth > 0)
		aligned(depth - 1);
	EXPECT(address(line) % 64 + address(page) % 4096 + address(moving) % 256, 0);
	EXPECT(total(line, 70) + total(small, 3) + total(page, 9) + total(moving, depth + 1), 107 + 4 * depth);
}

OPAQUE void naturally_aligned(void) {
	_Alignas(2 * sizeof(void *)) char bytes[3];
	EXPECT(address(bytes) % (2 * sizeof(void *)), 0);
}

// Offsets past the reach of any short form, for each kind of access.
OPAQUE long long large(int a, int b, int c, int d, int e, int f, int g, double x) {
	volatile struct { char pad[70001]; signed char c; short s; double d; long long l; float f; } first, second;
	first.c = -a, first.s = -b, first.d = x, first.l = c, first.f = d;
	second.c = e, second.s = f, second.d = x, second.l = -1, second.f = 1;
	fill((void *)first.pad, 255, 70001), fill((void *)second.pad, 255, 70001);
	return first.c + first.s + first.d + first.l + first.f + second.c + second.s + second.d + second.l + second.f + g;
}

// A leaf, whose locals may lie below the stack pointer.
OPAQUE int leaf(int i) {
	volatile int squares[24];
	for (int j = 0; j < 24; j++)
		squares[j] = j * j;
	return squares[i];
}

OPAQUE uintptr_t return_address(void) { return HIDE((uintptr_t)__builtin_return_address(0)); }
OPAQUE uintptr_t callers_frame(void) { return HIDE((uintptr_t)__builtin_frame_address(1)); }
OPAQUE void frames(void) {
	EXPECT(return_address() - (uintptr_t)frames < 200, 1);
	EXPECT(callers_frame(), (uintptr_t)__builtin_frame_address(0));
}

void test_stack(void) {
	EXPECT(dynamic(33, 1, 2, 3, 4, 5, 6, 100), 155 + 33 + 10 + 100);
	EXPECT(scoped(100000), 120000);
	EXPECT(list(10), 385);
	aligned(3);
	naturally_aligned();
	EXPECT(large(1, 2, 3, 4, 5, 6, 7, 50), 122);
	EXPECT(leaf(23), 529);
	frames();
}
