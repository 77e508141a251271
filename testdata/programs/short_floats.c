// half and bfloat, against a reference that rounds doubles with libm.
#include <math.h>
#include "support/check.h"

#define BITS(x) ((union { __typeof__(x) f; uint16_t bits; }){x}.bits)
#define FROM_BITS(T, n) ((union { uint16_t bits; T f; }){n}.f)

// A format has that many bits of fraction, and this least normal exponent.
struct format { int fraction, least; };
static const struct format half_format = {10, -14}, brain_format = {7, -126};

static unsigned infinity_of(struct format f) { return 0x7fff >> f.fraction << f.fraction; }

OPAQUE double value_of(struct format f, unsigned bits) {
	int exponent = (bits & 0x7fff) >> f.fraction, fraction = bits & ((1 << f.fraction) - 1);
	double size = exponent ? ldexp(fraction + (1 << f.fraction), exponent - 1 + f.least - f.fraction) : ldexp(fraction, f.least - f.fraction);
	if ((bits & 0x7fff) >= infinity_of(f)) size = fraction ? NAN : INFINITY;
	return bits & 0x8000 ? -size : size;
}

// nearest gives one NaN for all, as does same_nan.
OPAQUE unsigned nearest(struct format f, double x) {
	if (isnan(x)) return 0x7fff;
	int exponent = fabs(x) < ldexp(1, f.least) ? f.least : isinf(x) ? 200 : ilogb(x);
	double size = ldexp(exponent - f.least, f.fraction) + rint(ldexp(fabs(x), f.fraction - exponent));
	return (size >= infinity_of(f) ? infinity_of(f) : (unsigned)size) | (signbit(x) ? 0x8000 : 0);
}

static unsigned same_nan(struct format f, unsigned bits) { return (bits & 0x7fff) > infinity_of(f) ? 0x7fff : bits; }

#define SAME(got, exact) EXPECT(same_nan(f, BITS(got)), nearest(f, exact))

#define FORMAT(name, T) \
	typedef T name##_8 __attribute__((vector_size(16))); \
	typedef float name##_wide __attribute__((vector_size(32))); \
	OPAQUE T name##_of_float(float x) { return x; } \
	OPAQUE T name##_of_double(double x) { return x; } \
	OPAQUE T name##_of_long_double(long double x) { return x; } \
	OPAQUE T name##_last(T a, float b, T c, double d, T e, T g, T h, T i, T j, int n, T k, T l) { return n ? l : k; } \
	OPAQUE void name##_conversions(unsigned bits) { \
		struct format f = name##_format; \
		T x = FROM_BITS(T, bits); \
		double exact = value_of(f, bits), next = value_of(f, bits + 1); \
		EXPECT(nearest(f, x), same_nan(f, bits)); \
		EXPECT((float)x == exact, !isnan(exact)); \
		EXPECT(!!__builtin_isnormal(x), isfinite(exact) && fabs(exact) >= ldexp(1, f.least)); \
		SAME(name##_of_float(exact), exact); \
		if (fabs(exact) < 0x1p62) EXPECT((long long)x, (long long)exact); \
		if (!isfinite(exact)) return; \
		double tie = isinf(next) ? exact + (exact - value_of(f, bits - 1)) / 2 : (exact + next) / 2; \
		for (int side = -1; side <= 1; side++) { \
			double near = side ? nextafter(tie, side * INFINITY) : tie; \
			float rough = side ? nextafterf(tie, side * INFINITY) : tie; \
			SAME(name##_of_double(near), near); \
			SAME(name##_of_float(rough), rough); \
			SAME(name##_of_long_double(side ? nextafterl(tie, side * INFINITY) : tie), near); \
		} \
	} \
	OPAQUE void name##_arithmetic(T x, T y) { \
		struct format f = name##_format; \
		double a = value_of(f, BITS(x)), b = value_of(f, BITS(y)); \
		SAME((T)(x + y), a + b); \
		SAME((T)(x - y), a - b); \
		SAME((T)(x * y), a * b); \
		SAME((T)(x / y), a / b); \
		SAME((T)-x, -a); \
		SAME(__builtin_elementwise_sqrt(x), sqrt(a)); \
		SAME(__builtin_elementwise_floor(x), floor(a)); \
		SAME(__builtin_elementwise_copysign(x, y), copysign(a, b)); \
		if (a != b && !isunordered(a, b)) SAME(__builtin_elementwise_maximum(x, y), a > b ? a : b); \
		EXPECT((x < y) + 2 * (x == y) + 4 * (x >= y), (a < b) + 2 * (a == b) + 4 * (a >= b)); \
		EXPECT(BITS(name##_last(y, 1, y, 2, y, y, y, y, y, HIDE(1), y, x)), BITS(x)); \
	} \
	OPAQUE void name##_vectors(const name##_8 *x, const name##_8 *y) { \
		struct format f = name##_format; \
		name##_8 product = *x * *y, opposite = -*x; \
		name##_wide wide = __builtin_convertvector(*x, name##_wide); \
		name##_8 third = __builtin_convertvector(wide / 3, name##_8); \
		for (int i = 0; i < 8; i++) { \
			double a = value_of(f, BITS((*x)[i])); \
			SAME(product[i], a * value_of(f, BITS((*y)[i]))); \
			SAME(opposite[i], -a); \
			SAME(third[i], (float)a / 3); \
		} \
	} \
	static void name(void) { \
		struct format f = name##_format; \
		unsigned top = infinity_of(f), one = nearest(f, 1); \
		uint16_t edges[16] = {0, 0x8000, 1, 0x8003, (1 << f.fraction) - 1, 1 << f.fraction, one, one + 1, \
			one - 1, 0xc555, 0x2e66, top - 1, top, top | 0x8000, 0x7fff, 0x4248}; \
		for (unsigned bits = 0; bits < 0xffff; bits += 61) name##_conversions(bits); \
		for (int i = 0; i < COUNT(edges); i++) { \
			name##_conversions(edges[i]); \
			for (int j = 0; j < COUNT(edges); j++) name##_arithmetic(FROM_BITS(T, edges[i]), FROM_BITS(T, edges[j])); \
		} \
		name##_8 lanes[2]; \
		memcpy(lanes, edges, sizeof lanes); \
		name##_vectors(&lanes[0], &lanes[1]); \
		name##_vectors(&lanes[1], &lanes[1]); \
		for (int n = -70000; n < 70000; n += 1027) SAME((T)HIDE(n), n); \
		SAME(name##_of_double(1e300), 1e300); \
		SAME(name##_of_double(-1e-300), -0.0); \
	}

FORMAT(half, _Float16)
FORMAT(brain, __bf16)

void test_short_floats(void) {
	half();
	brain();
	// Just above a tie, which it would become as a float or a double.
	EXPECT(BITS((__bf16)HIDE((1 << 30) + (1 << 22) + 1)), 0x4e81);
	EXPECT(BITS((__bf16)HIDE(-(1LL << 62) - (1LL << 54) - 1)), 0xde81);
	EXPECT(BITS((__bf16)HIDE(~0ULL)), 0x5f80);
	EXPECT(BITS((__bf16)HIDE(0)), 0);
	// The product is a tie, and the addend is far too small to show in a double.
	__bf16 x = HIDE((__bf16)1.0625f), tiny = HIDE((__bf16)0x1p-100f);
	EXPECT(BITS(__builtin_elementwise_fma(x, x, tiny)), 0x3f91);
	EXPECT(BITS(__builtin_elementwise_fma(x, x, -tiny)), 0x3f90);
	_Float16 y = HIDE((_Float16)1.03125f), z = HIDE((_Float16)32.5f);
	EXPECT(BITS(__builtin_elementwise_fma(y, z, HIDE((_Float16)0x1p-24f))), 0x5031);
}
