// Constrained operations round as the environment says, and raise just the exceptions that they should.
#include <fenv.h>
#include <float.h>
#include <math.h>
#include "support/check.h"

// Clang takes the pragma for ARM only with a flag.
#ifdef __arm__
void test_environment(void) {
	EXPECT(__builtin_flt_rounds(), 1);
	fesetround(FE_DOWNWARD);
	EXPECT(__builtin_flt_rounds(), 3);
	fesetround(FE_TONEAREST);
}
#else
#pragma STDC FENV_ACCESS ON

#define RAISES(expression, flags) (feclearexcept(FE_ALL_EXCEPT), (void)(expression), EXPECT(fetestexcept(FE_ALL_EXCEPT), flags))

#define FORMAT(name, T) \
	OPAQUE void name(T one, T zero, T nan) { \
		fesetround(FE_UPWARD); \
		T above = one / 3, constant = (T)1 / (T)3; \
		EXPECT(__builtin_flt_rounds(), 2); \
		fesetround(FE_DOWNWARD); \
		T below = one / 3, none = HIDE(0ULL); \
		EXPECT((long long)(-one / 2) + (int)(-one * 3 / 2), -1); \
		EXPECT(__builtin_flt_rounds(), 3); \
		EXPECT(one / 3 == below, 1); \
		fesetround(FE_TONEAREST); \
		EXPECT(below < above && constant == above && !signbit(none), 1); \
		RAISES(one / zero, FE_DIVBYZERO); \
		RAISES(one / 3, FE_INEXACT); \
		RAISES(one / 4, 0); \
		RAISES(nan < one, FE_INVALID); \
		RAISES(nan == one, 0); \
		RAISES(isless(nan, one), 0); \
		RAISES((int)nan, FE_INVALID); \
		RAISES((unsigned long long)one, 0); \
		RAISES((unsigned long long)(one * 0x1p63f), 0); \
		EXPECT(isless(nan, one) + 2 * isless(zero, one) + 4 * !isgreaterequal(nan, one), 6); \
		RAISES((_Float16)one, 0); \
		RAISES((_Float16)(one + 0x1p-20f), FE_INEXACT); \
		RAISES((_Float16)(one * 65536), FE_OVERFLOW | FE_INEXACT); \
		RAISES((_Float16)(one * 0x1p-30f), FE_UNDERFLOW | FE_INEXACT); \
		fesetround(FE_UPWARD); \
		EXPECT((_Float16)(one + 0x1p-20f) == 1 + 0x1p-10f && (_Float16)(one * -65536) == -65504, 1); \
		fesetround(FE_TONEAREST); \
	}

FORMAT(single, float)
FORMAT(twice, double)
FORMAT(longest, long double)

void test_environment(void) {
	single(1, 0, NAN);
	twice(1, 0, NAN);
	longest(1, 0, NAN);
}
#endif
