// Callers and callees for the C ABI. llc-go and the system's compiler each build this file
// once, and each side's caller is run on the other's callees.
#include <stdarg.h>
#include "check.h"

struct bytes { char a, b, c; };
struct mixed { int i; double d; };
struct floats { float x, y, z; };
struct doubles { double v[4]; };
struct pair { long long a, b; };
struct big { int v[41]; };

struct callees {
	int (*narrow)(signed char, unsigned char, short, unsigned short, _Bool, signed char, unsigned short, short);
	signed char (*narrow_result)(int);
	long long (*gaps)(int, long long, int, long long, int, long long, int, long long);
	double (*backfill)(float, double, float, double, double, double, double, double, double, float, double, float);
	struct bytes (*bytes)(struct bytes);
	struct mixed (*mixed)(struct mixed, int);
	struct floats (*floats)(struct floats, float);
	struct doubles (*doubles)(float, struct doubles, struct doubles);
	struct pair (*pair)(int, int, int, int, int, struct pair, int);
	struct big (*big)(int, struct big, int);
	long long (*variadic)(const char *, ...);
	double (*variadic_late)(double, int, int, int, int, int, int, int, ...);
};

static int narrow(signed char a, unsigned char b, short c, unsigned short d, _Bool e, signed char f, unsigned short g, short h) {
	return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}
static signed char narrow_result(int x) { return x + 1; }
static long long gaps(int a, long long b, int c, long long d, int e, long long f, int g, long long h) {
	return a - b + 2 * (c - d) + 3 * (e - f) + 4 * (g - h);
}
static double backfill(float a, double b, float c, double d, double e, double f, double g, double h, double i, float j, double k, float l) {
	return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l;
}
static struct bytes bytes(struct bytes s) { return (struct bytes){s.c, s.a, s.b}; }
static struct mixed mixed(struct mixed s, int k) { return (struct mixed){s.i + k, s.d * k}; }
static struct floats floats(struct floats s, float k) { return (struct floats){s.z * k, s.x * k, s.y * k}; }
static struct doubles doubles(float k, struct doubles x, struct doubles y) {
	for (int i = 0; i < 4; i++)
		x.v[i] = x.v[i] * k + y.v[3 - i];
	return x;
}
static struct pair pair(int a, int b, int c, int d, int e, struct pair p, int f) {
	return (struct pair){p.b + a + b + c, p.a + d * e * f};
}
static struct big big(int before, struct big s, int after) {
	for (int i = 0; i < COUNT(s.v); i++)
		s.v[i] = s.v[i] * before + after;
	return s;
}

static long long fold(const char *kinds, va_list args) {
	long long sum = 0;
	for (; *kinds; kinds++) {
		sum *= 2;
		if (*kinds == 'i') sum += va_arg(args, int);
		if (*kinds == 'l') sum += va_arg(args, long long);
		if (*kinds == 'd') sum += (long long)va_arg(args, double);
		if (*kinds == 'm') { struct mixed m = va_arg(args, struct mixed); sum += m.i + (long long)m.d; }
		if (*kinds == 'b') sum += va_arg(args, struct big).v[40];
	}
	return sum;
}
static long long variadic(const char *kinds, ...) {
	va_list args, again;
	va_start(args, kinds);
	va_copy(again, args);
	long long sum = fold(kinds, args);
	EXPECT(fold(kinds, again), sum);
	va_end(again);
	va_end(args);
	return sum;
}
static double variadic_late(double x, int a, int b, int c, int d, int e, int f, int g, ...) {
	va_list args;
	va_start(args, g);
	x += a + b + c + d + e + f + g;
	x *= va_arg(args, double);
	x -= va_arg(args, int);
	va_end(args);
	return x;
}

#define CALLEES {narrow, narrow_result, gaps, backfill, bytes, mixed, floats, doubles, pair, big, variadic, variadic_late}

static void call_all(const struct callees *c) {
	EXPECT(c->narrow(-1, 255, -2, 65535, 1, -3, 40000, -4), -1 + 510 - 6 + 262140 + 5 - 18 + 280000 - 32);
	EXPECT(c->narrow_result(0x17f), -128);
	EXPECT(c->gaps(1, 1LL << 40, 2, 1LL << 41, 3, 1LL << 42, 4, -1), 34 - 17 * (1LL << 40));
	EXPECT(c->backfill(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12), 650);
	struct bytes b = c->bytes((struct bytes){1, 2, 3});
	EXPECT(b.a * 100 + b.b * 10 + b.c, 312);
	struct mixed m = c->mixed((struct mixed){5, 1.5}, 4);
	EXPECT(m.i * 100 + m.d, 906);
	struct floats f = c->floats((struct floats){1, 2, 3}, 2);
	EXPECT(f.x * 100 + f.y * 10 + f.z, 624);
	struct doubles d = c->doubles(2, (struct doubles){{1, 2, 3, 4}}, (struct doubles){{10, 20, 30, 40}});
	EXPECT(d.v[0] * 1e6 + d.v[1] * 1e4 + d.v[2] * 100 + d.v[3], 42342618);
	struct pair p = c->pair(1, 2, 3, 4, 5, (struct pair){1LL << 33, -7}, 6);
	EXPECT(p.a, -1);
	EXPECT(p.b, (1LL << 33) + 120);
	struct big in;
	for (int i = 0; i < COUNT(in.v); i++)
		in.v[i] = i;
	struct big out = c->big(3, in, 7);
	for (int i = 0; i < COUNT(in.v); i++) {
		EXPECT(in.v[i], i);
		EXPECT(out.v[i], 3 * i + 7);
	}
	EXPECT(c->variadic(""), 0);
	EXPECT(c->variadic("ildi", 1, 1LL << 35, 3.0, -1), 8 + (1LL << 37) + 6 - 1);
	EXPECT(c->variadic("dddddddddd", 1., 0., 1., 0., 1., 0., 1., 0., 1., 1.), 0x2ab);
	EXPECT(c->variadic("iiiimibl", 1, 0, 0, 1, m, 1, in, 2LL), 128 + 16 + 15 * 8 + 4 + 80 + 2);
	EXPECT(c->variadic_late(2, 1, 2, 3, 4, 5, 6, 7, 1.5, 5), 40);
}
