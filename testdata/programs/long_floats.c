// long double in each of its formats, and __float128 where that is another.
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include "support/check.h"

#define FORMAT(name, T, DIGITS, suffix) \
	OPAQUE T name##_spread(T a, int n, double x, T b, T c, T d, T e, T f, T g, T h, T i, float y) { \
		for (; n > 0; n--) a = (a * b - c) / (d + e * f) + (g - h) * i + x, b = -b; \
		return a + y; \
	} \
	OPAQUE T name##_sum(int n, ...) { \
		va_list args; \
		va_start(args, n); \
		T sum = 0; \
		while (n--) sum = sum * va_arg(args, int) + va_arg(args, T); \
		va_end(args); \
		return sum; \
	} \
	OPAQUE int name##_order(T a, T b) { \
		return (a < b) | (a <= b) << 1 | (a == b) << 2 | (a != b) << 3 | (a >= b) << 4 | (a > b) << 5 | \
			__builtin_isunordered(a, b) << 6 | __builtin_islessgreater(a, b) << 7; \
	} \
	OPAQUE T name##_twice(T x) { return x + x; } \
	OPAQUE void name##_drop(T x) { (*HIDE(&name##_twice))(x); } \
	OPAQUE T name##_beside(int n, T x) { \
		volatile char room[n]; \
		room[0] = 3; \
		return __builtin_fma##suffix(x, x, x) + room[0]; \
	} \
	static void name(void) { \
		T one = HIDE((T)1), zero = HIDE((T)0), ulp = __builtin_ldexp##suffix(one, 1 - DIGITS), nan = zero / zero, inf = one / zero; \
		EXPECT((one + ulp) - one == ulp && one + ulp / 2 == one && (one + ulp) * (one - ulp) == one, 1); \
		EXPECT(__builtin_fma##suffix(one + ulp, one - ulp, -one) == -ulp * ulp, 1); \
		EXPECT(name##_spread(3, HIDE(2), 1, 4, 2, 0, 2, 2, 9, 8, 5, 0.5) * 10, -25); \
		EXPECT(name##_sum(10, 0, one, 2, one, 2, zero, 2, one, 2, one, 2, zero, 2, zero, 2, one, 2, zero, 2, one), 0x365); \
		for (int i = 0; i < 10; i++) name##_drop(one); /* the x87's stack would overflow */ \
		EXPECT(name##_beside(HIDE(1), 2), 9); \
		EXPECT(name##_order(one, one + ulp), 0x8b); \
		EXPECT(name##_order(inf, one), 0xb8); \
		EXPECT(name##_order(-zero, zero), 0x16); \
		EXPECT(name##_order(nan, one), 0x48); \
		EXPECT(!!__builtin_isnan(nan) + 2 * !!__builtin_isnan(inf) + 4 * !!__builtin_isinf(-inf) + 8 * !!__builtin_isnormal(zero), 5); \
		EXPECT(!!__builtin_signbit(-zero) + 2 * !!__builtin_signbit(__builtin_fabs##suffix(-zero)), 1); \
		EXPECT(__builtin_copysign##suffix(3 * one, -zero), -3); \
		EXPECT(!!__builtin_signbit(__builtin_elementwise_minimum(zero, -zero)), 1); \
		EXPECT(!!__builtin_signbit(__builtin_elementwise_maximum(-zero, zero)), 0); \
		EXPECT(!!__builtin_isnan(__builtin_elementwise_maximum(one, nan)), 1); \
		EXPECT(__builtin_fmin##suffix(nan, one) + __builtin_fmax##suffix(4 * one, nan), 5); \
		EXPECT(__builtin_elementwise_sqrt(81 * one), 9); \
		EXPECT(__builtin_elementwise_rint(2.5 * one) + 10 * __builtin_elementwise_round(2.5 * one), 32); \
		EXPECT(__builtin_elementwise_floor(-one / 2) + __builtin_elementwise_pow(2 * one, 5 * one), 31); \
		EXPECT(__builtin_elementwise_fmod(17 * one, 5 * one), 2); \
		int exponent; \
		EXPECT(__builtin_frexp##suffix(24 * one, &exponent) * 4, 3); \
		EXPECT(exponent, 5); \
		EXPECT((int)(ulp - one) + (unsigned)(one - ulp) + (long long)ulp, 0); \
		EXPECT((int)(-7.75 * one), -7); \
		EXPECT((unsigned)(4e9 * one), 4000000000); \
		EXPECT((long long)(-0x1p63 * one), INT64_MIN); \
		EXPECT((unsigned long long)(0x1.8p63 * one), 3ULL << 62); \
		EXPECT((T)HIDE(-5) + (T)HIDE(4000000000U), 3999999995); \
		EXPECT((T)HIDE(~0ULL) - 0x1p64, DIGITS < 64 ? 0 : -1); \
		EXPECT((T)HIDE(INT64_MIN + 1) + 0x1p63, DIGITS < 64 ? 0 : 1); \
		EXPECT((float)(one + 0x1p-24 + ulp) == 1 + 0x1p-23f && (float)(one + 0x1p-24) == 1, 1); \
		EXPECT((T)HIDE(0x1p-149f) == (T)HIDE(0x1p-149) && (double)inf == INFINITY, 1); \
		_BitInt(128) big = HIDE(-((_BitInt(128))3 << 100)); \
		EXPECT((T)big == -0x3p100 && (_BitInt(128))(-0x3p100 * one) == big, 1); \
		_BitInt(128) top = (_BitInt(128))1 << 125, tie = top + (top >> DIGITS); \
		EXPECT((T)HIDE(tie) == 0x1p125 && (T)HIDE(-tie - 1) == -0x1p125 * (one + ulp), 1); \
		EXPECT((_BitInt(128))(0x1p125 * (one + ulp)) == 2 * tie - top, 1); \
	}

FORMAT(long_double, long double, LDBL_MANT_DIG, l)
#ifdef __x86_64__
FORMAT(quadruple, __float128, 113, f128)
#endif

OPAQUE long double complex turned(long double complex z, long double k) { return __builtin_complex(-cimagl(z) * k, creall(z) * k); }

void test_long_floats(void) {
	long_double();
#ifdef __x86_64__
	quadruple();
	__float128 negated = HIDE((__float128)3);
	__asm__("xorps %1, %0" : "+x"(negated) : "x"(-(__float128)0));
	EXPECT(negated, -3);
	// No library converts these.
	_BitInt(200) top = (_BitInt(200))1 << 190;
	EXPECT((long double)HIDE(top + (top >> 64)) == 0x1p190 && (long double)HIDE(top + (top >> 64) + 1) == 0x1p190L + 0x1p127, 1);
	EXPECT((__float128)HIDE(-top - (top >> 113) - 1) == -(__float128)0x1p190 - 0x1p78, 1);
	EXPECT((_BitInt(200))HIDE(-0x1p190L - 0x1p127) == -top - (top >> 63), 1);
	EXPECT((_BitInt(200))HIDE((__float128)0x1p190 + 0x1p78) == top + (top >> 112), 1);
	EXPECT((long double)(HIDE((__float128)1) + 0x1p-64 + 0x1p-112) == 1 + LDBL_EPSILON && (__float128)HIDE(LDBL_MAX) == LDBL_MAX, 1);
	EXPECT(__builtin_isfpclass(HIDE(LDBL_TRUE_MIN), __FPCLASS_POSSUBNORMAL), 1);
#endif
	// These go to and from the C library, and libgcc.
	long double complex z = turned(__builtin_complex(HIDE(3.0L), 4.0L), 2);
	EXPECT(cabsl(z), 10);
	z = (*HIDE(&conjl))(z * z);
	EXPECT(creall(z) * 1000 + cimagl(z), 28096);
	char text[32];
	snprintf(text, sizeof text, "%d %.2Lf %.1f %.0Lf", 1, HIDE(2.25L), 3.5, creall(z));
	EXPECT(strcmp(text, "1 2.25 3.5 28"), 0);
}
