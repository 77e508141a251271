// Inline assembly: operands of each kind, under pressure for registers, and jumps.
#include "support/check.h"

// ADD is d += x, and BRANCH_ZERO jumps if its operand is 0.
#if defined __x86_64__
#define ADD(d, x) "add " x ", " d "\n"
#define MOVE(d, x) "mov " x ", " d "\n"
#define LOAD(d, m) MOVE(d, m)
#define BRANCH_ZERO(x, label) "test " x ", " x "; jz " label "\n"
#define RETURN "ret\n"
#define FIRST "%rdi"
#define RESULT "%rax"
#define WRECK "xor %%ebx, %%ebx; xor %%ecx, %%ecx; xor %%r12d, %%r12d; xor %%eax, %%eax\n"
#define WRECKED "rbx", "rcx", "r12", "rax", "cc"
#elif defined __arm__
#define ADD(d, x) "add " d ", " d ", " x "\n"
#define MOVE(d, x) "mov " d ", " x "\n"
#define LOAD(d, m) "ldr " d ", " m "\n"
#define BRANCH_ZERO(x, label) "cmp " x ", #0; beq " label "\n"
#define RETURN "bx lr\n"
#define FIRST "r0"
#define RESULT "r0"
#define WRECK "movs r0, #0; mov r1, r0; mov r4, r0; mov r8, r0; mov lr, r0\n"
#define WRECKED "r0", "r1", "r4", "r8", "lr", "cc"
#else
#define ADD(d, x) "add " d ", " d ", " x "\n"
#define MOVE(d, x) "mv " d ", " x "\n"
#define LOAD(d, m) "ld " d ", " m "\n"
#define BRANCH_ZERO(x, label) "beqz " x ", " label "\n"
#define RETURN "ret\n"
#define FIRST "a0"
#define RESULT "a0"
#define WRECK "li a0, 0; li a1, 0; li s1, 0; li t0, 0; li ra, 0\n"
#define WRECKED "a0", "a1", "s1", "t0", "ra"
#endif

__asm__(".set assembly_step, 5\n.macro assembly_twice r\n" ADD("\\r", "\\r") ".endm\n"
	".pushsection .data; .p2align 2; .globl assembly_word; .hidden assembly_word; assembly_word: .long 77; .popsection");
extern int assembly_word __attribute__((visibility("hidden")));

__attribute__((naked, noinline)) static long doubled(long x) { __asm__(MOVE(RESULT, FIRST) "assembly_twice " RESULT "\n" RETURN); }

// The output is written while the inputs are still to be read, and they lie where the clobbers would hit.
OPAQUE long early(long a, long b, long c) {
	long sum;
	__asm__(WRECK MOVE("%0", "%1") ADD("%0", "%2") ADD("%0", "%3") : "=&r"(sum) : "r"(a), "r"(b), "r"(c) : WRECKED);
	return sum + a;
}

OPAQUE long crowded(const long *v) {
	long a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5], g = v[6], h = v[7], sum = 0;
	for (int i = 0; i < 3; i++)
		__asm__ volatile(WRECK ADD("%0", "%1") ADD("%0", "%2") : "+&r"(sum) : "r"(a + i), "r"(h) : WRECKED);
	return sum + a * b + c * d + e * f + g * h;
}

OPAQUE long from_memory(long i) {
	long local[600], x, y;
	local[599] = 8, local[i] = 3;
	__asm__(LOAD("%0", "%2") LOAD("%1", "%3") : "=&r"(x), "=&r"(y) : "m"(local[599]), "m"(local[i]));
	__asm__(ADD("%0", "%1") : "+r"(x) : "r"(y) : "cc");
	__asm__("" : "+rm"(x));
	__asm__("" : "+r,m"(x) : : "memory");
	return x;
}

OPAQUE int which(long x, long y) {
	int result = 0;
	for (;; result += 10, x--) {
		__asm__ goto(BRANCH_ZERO("%0", "%l[first]") BRANCH_ZERO("%1", "%l[second]") : : "r"(x), "r"(y) : "cc" : first, second);
	}
first:
	return result + 1;
second:
	return result + 2;
}

OPAQUE long jumps_with_output(long x) {
	long y;
	__asm__ goto(MOVE("%0", "%1") ADD("%0", "%1") BRANCH_ZERO("%1", "%l[zero]") : "=&r"(y) : "r"(x) : "cc" : zero);
	return y;
zero:
	return y - 1;
}

// Branches and literals must reach across a long piece.
OPAQUE double across(long x, double k) {
	if (x > 3) {
		k *= 1.234567;
		__asm__ volatile(".rept 1200\n" ADD("%0", "%1") ".endr" : "+r"(x) : "r"(2L) : "cc");
	}
	return k * 0 + x;
}

struct site { int offset, number; };
extern const struct site __start_assembly_sites[] __attribute__((visibility("hidden")));

// A table in another section leads back to an aligned place in the function.
OPAQUE long aligned_site(void) {
	__asm__ volatile("nop; .p2align 4; 1: nop; .pushsection assembly_sites, \"a\"; .p2align 2; .long 1b - ., %c0 + assembly_step; .popsection" : : "i"(2));
	const struct site *s = __start_assembly_sites;
	return ((uintptr_t)s + s->offset) % 16 + s->number;
}

#if defined __x86_64__
register unsigned long stack __asm__("rsp");

static void of_target(void) {
	unsigned long seen;
	__asm__ volatile("mov %1, %0" : "=&r"(seen), "+r"(stack));
	EXPECT(seen, stack);
	unsigned a, b, c, d;
	__asm__("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "0"(0), "2"(0));
	EXPECT(a > 0 && b != 0, 1);
	char from[9] = "abcdefgh", to[9] = "";
	void *p = to, *q = from;
	long n = HIDE(8L);
	__asm__ volatile("rep movsb" : "+D"(p), "+S"(q), "+c"(n) : : "memory");
	EXPECT(strcmp(to, from) + n, 0);
	_Bool carry;
	unsigned long word = HIDE(-1UL);
	__asm__("addq %2, %0" : "+r"(word), "=@ccc"(carry) : "er"(2L));
	EXPECT(word * 10 + carry, 11);
	unsigned __int128 product;
	__asm__("mulq %2" : "=A"(product) : "a"(1UL << 63), "rm"(HIDE(6UL)) : "cc");
	EXPECT(product >> 64, 3);
	unsigned short half = HIDE(0x1234);
	__asm__("xchgb %b0, %h0" : "+Q"(half));
	EXPECT(half, 0x3412);
	__asm__("movl $1, %0; addl %1, %0; addl %2, %0" : "=&a"(a) : "Q"(HIDE(20)), "S"(HIDE(300)) : "cc");
	EXPECT(a, 321);
	double x = HIDE(7.0), y;
	__asm__("fyl2x" : "=t"(y) : "0"(8.0), "u"(x) : "st(1)");
	EXPECT(y, 21);
	__asm__("fadd %1, %0" : "+t"(y) : "f"(HIDE(2.0f)));
	EXPECT(y, 23);
	int __attribute__((vector_size(16))) v = {1, 2, 3, HIDE(4)};
	__asm__("pshufd %2, %1, %0" : "=x"(v) : "xm"(v), "n"(0x1b));
	EXPECT(v[0] * 10 + v[3], 41);
	__asm__("{leaq %c1(%%rip), %0|lea %0, [rip + %c1]}" : "=r"(p) : "i"(&assembly_word));
	EXPECT(*(int *)p, 77);
}
#elif defined __arm__
static void of_target(void) {
	unsigned long long wide = HIDE(0x1ffffffffULL);
	__asm__("adds %Q0, %Q0, %1; adc %R0, %R0, #0" : "+r"(wide) : "I"(1) : "cc");
	EXPECT(wide, 0x200000000);
	unsigned k, high;
	__asm__("ldr %0, =0x12345678; ldr %1, =0xff" : "=l"(k), "=r"(high));
	EXPECT(k + high, 0x12345777);
	float x = HIDE(1.5f);
	__asm__("vmul.f32 %0, %0, %1" : "+t"(x) : "x"(4.0f));
	EXPECT(x, 6);
	volatile unsigned short cell = 9;
	while (__builtin_arm_strex(__builtin_arm_ldrex(&cell) + 1, &cell)) {}
	EXPECT(cell, 10);
	EXPECT(__builtin_arm_ssat(HIDE(1000), 8), 127);
#ifdef __ARM_FEATURE_DSP
	EXPECT((unsigned)__builtin_arm_uqadd8(HIDE(0xf0010203), 0x20010101), 0xff020304);
	EXPECT(__builtin_arm_smlad(HIDE(0x00020003), 0x00040005, 100), 123);
	EXPECT(__builtin_arm_smultb(HIDE(0x00020003), 0x00040005), 10);
	EXPECT(__builtin_arm_sxtb16(HIDE(0x00800001)), (int)0xff800001);
#endif
}
#else
static void of_target(void) {
	long x = HIDE(5L), y;
	__asm__("add%i2 %0, %z1, %2; add%i3 %0, %0, %3" : "=&r"(y) : "rJ"(0L), "rI"(7L), "rI"(x));
	EXPECT(y, 12);
	int cell = 3, negative = HIDE(-1);
	__asm__ volatile("amoadd.w %0, %2, %1" : "=r"(y), "+A"(cell) : "r"(x));
	EXPECT(y * 10 + cell, 38);
	__asm__("sltz %0, %1" : "=r"(y) : "r"(negative));
	EXPECT(y, 1);
	__asm__("fcvt.l.d %0, %1, rup" : "=r"(y) : "f"(HIDE(2.25)));
	EXPECT(y, 3);
	register long scratch __asm__("t0") = x;
	__asm__("addi t0, %0, 1" : "+r"(scratch));
	EXPECT(scratch, 6);
	int *p;
	__asm__("lla %0, %1" : "=r"(p) : "S"(&assembly_word));
	EXPECT(*p, 77);
}
#endif

void test_assembly(void) {
	static const long v[] = {1, 2, 3, 4, 5, 6, 7, 8};
	EXPECT(assembly_word, 77);
	EXPECT(doubled(21), 42);
	EXPECT(early(1, 20, 300), 322);
	EXPECT(crowded(v), 130);
	EXPECT(from_memory(4), 11);
	EXPECT(which(2, 1), 21);
	EXPECT(which(2, 0), 2);
	EXPECT(jumps_with_output(4), 8);
	EXPECT(jumps_with_output(0), -1);
	EXPECT(across(1, 2), 1);
	EXPECT(across(4, 2), 2404);
	EXPECT(aligned_site(), 7);
	of_target();
}
