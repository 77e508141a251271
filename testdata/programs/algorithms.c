// Ordinary code with known answers. Some of the loops are vectorised by clang.
#include "support/check.h"

OPAQUE uint32_t crc32(const char *text) {
	uint32_t table[256], crc = ~0u;
	for (uint32_t i = 0; i < 256; i++) {
		table[i] = i;
		for (int bit = 0; bit < 8; bit++)
			table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
	}
	for (; *text; text++)
		crc = table[(crc ^ *text) & 255] ^ crc >> 8;
	return ~crc;
}

OPAQUE int count_primes(int limit) {
	unsigned char composite[limit];
	memset(composite, 0, limit);
	for (int i = 2; i * i < limit; i++)
		for (int j = i * i; !composite[i] && j < limit; j += i)
			composite[j] = 1;
	int count = 0;
	for (int i = 2; i < limit; i++)
		count += !composite[i];
	return count;
}

OPAQUE uint64_t power_mod(uint64_t base, uint64_t exponent, uint32_t modulus) {
	uint64_t result = 1;
	for (; exponent; exponent >>= 1, base = base * base % modulus)
		if (exponent & 1)
			result = result * base % modulus;
	return result;
}

static int queens(int n, int row, unsigned columns, unsigned left, unsigned right) {
	int ways = row == n;
	for (unsigned open = ~(columns | left | right) & ((1u << n) - 1); open; open &= open - 1) {
		unsigned bit = open & -open;
		ways += queens(n, row + 1, columns | bit, (left | bit) << 1, (right | bit) >> 1);
	}
	return ways;
}

OPAQUE int edit_distance(const char *a, const char *b) {
	int n = strlen(b);
	short row[n + 1];
	for (int j = 0; j <= n; j++)
		row[j] = j;
	for (; *a; a++)
		for (int j = 1, diagonal = row[0]++; j <= n; j++) {
			int best = diagonal + (*a != b[j - 1]), gap = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
			diagonal = row[j];
			row[j] = best < gap ? best : gap;
		}
	return row[n];
}

OPAQUE void heap_sort(int *v, int n) {
	for (int start = n / 2, end = n; end > 1;) {
		int moving = start > 0 ? v[--start] : v[--end], at = start;
		if (end < n)
			v[end] = v[0];
		for (int child; (child = 2 * at + 1) < end; at = child) {
			child += child + 1 < end && v[child + 1] > v[child];
			if (v[child] <= moving)
				break;
			v[at] = v[child];
		}
		v[at] = moving;
	}
}

OPAQUE void multiply(int n, float c[restrict n][n], float a[n][n], float b[n][n]) {
	for (int i = 0; i < n; i++)
		for (int k = 0; k < n; k++)
			for (int j = 0; j < n; j++)
				c[i][j] += a[i][k] * b[k][j];
}

OPAQUE double quarter_circle(int steps) {
	double area = 0;
	for (int i = 0; i < steps; i++) {
		double x = (i + 0.5) / steps;
		area += __builtin_sqrt(1 - x * x) / steps;
	}
	return area;
}

OPAQUE long long evaluate(const char *program) {
	long long stack[8], *top = stack;
	for (;; program++)
		switch (*program) {
		case 0: return top[-1];
		case '+': top--, top[-1] += *top; break;
		case '-': top--, top[-1] -= *top; break;
		case '*': top--, top[-1] *= *top; break;
		case '/': top--, top[-1] /= *top; break;
		case '%': top--, top[-1] %= *top; break;
		case '<': top--, top[-1] <<= *top; break;
		case '.': *top = top[-1], top++; break;
		default: *top++ = *program - '0';
		}
}

void test_algorithms(void) {
	EXPECT(crc32("123456789"), 0xcbf43926);
	EXPECT(count_primes(10000), 1229);
	EXPECT(power_mod(123456789, 4294967290, 4294967291), 1);
	EXPECT(queens(HIDE(8), 0, 0, 0, 0), 92);
	EXPECT(edit_distance("intention", "execution"), 5);
	int v[101];
	for (int i = 0; i < 101; i++)
		v[i] = i * 37 % 101 - 50;
	heap_sort(v, 101);
	for (int i = 0; i < 101; i++)
		EXPECT(v[i], i - 50);
	float a[11][11], square[11][11] = {0};
	for (int i = 0; i < 121; i++)
		a[i / 11][i % 11] = i / 11 + i % 11;
	multiply(11, square, a, a);
	EXPECT(square[3][9], 11 * 27 + 55 * 12 + 385);
	EXPECT(quarter_circle(2000) * 40000, 31415);
	EXPECT(evaluate("09-58*<.7%-7/"), -9 * (1LL << 40) / 7);
	EXPECT(evaluate("9.*.*.*.*1+"), 1853020188851842);
}
