// A debugger steps through this one instruction at a time, and reads every variable at each. So all are
// initialised, none is a pointer, and the count in turn tells one pass over a line from another.
#define APART __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))

typedef __INT8_TYPE__ int8_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;

volatile int32_t turn, seed = 41, sink;

struct pair { int32_t low, high; };

APART int32_t mix(int32_t x) {
  turn++;
  return x * 73 + seed;
}

APART void change(int32_t *p) { *p += 1000; }

INLINE int32_t clamp(int32_t value, int32_t most) {
  int32_t excess = value - most;
  sink = excess;
  return excess > 0 ? most : value;
}

APART int32_t loop(int32_t rounds, int32_t start) {
  int32_t sum = start, previous = 7;
  for (int32_t i = 0; i < rounds; i++) {
    turn++;
    int32_t term = mix(i + previous);
    previous = sum;
    sum += clamp(term, 900);
  }
  return sum ^ previous;
}

// More values live across calls than there are registers to keep them in.
APART int32_t crowd(int32_t a) {
  int32_t b = mix(a), c = mix(a + 1), d = mix(a + 2), e = mix(a + 3), f = mix(a + 4), g = mix(a + 5), h = mix(a + 6);
  int32_t i = mix(a + 7), j = mix(a + 8), k = mix(a + 9), l = mix(a + 10), m = mix(a + 11), n = mix(a + 12);
  for (int32_t round = 0; round < seed - 39; round++) {
    turn++;
    b += mix(c) ^ d;
    e -= f * g;
    n ^= h + i;
  }
  sink = a, sink = b, sink = c, sink = d, sink = e, sink = f, sink = g;
  sink = h, sink = i, sink = j, sink = k, sink = l, sink = m, sink = n;
  return a;
}

APART int32_t narrow(int8_t small, uint16_t half, double scale) {
  int32_t widened = small;
  uint8_t low = half;
  int64_t wide = (int64_t)mix(small) << 33;
  float single = scale * seed;
  turn++;
  sink = mix(half) + (int32_t)single;
  return (wide >> 35) + widened + low;
}

APART int32_t parts(int32_t x) {
  struct pair split = {x, mix(x)};
  int32_t escaped = x + 3;
  change(&escaped);
  turn++;
  split.low = mix(escaped);
  escaped = split.high;
  change(&escaped);
  turn++;
  return split.low - split.high + escaped;
}

APART int32_t leave(int32_t x) { return x ^ seed; }

// The arms end alike, so they share code.
APART int32_t arms(int32_t which) {
  int32_t chosen = 1;
  if (which & 1) {
    int32_t odd = mix(which);
    chosen = 5;
    sink = odd, sink = mix(3), sink = mix(4);
  } else {
    int32_t even = mix(which + 8) + 2;
    chosen = 6;
    turn++;
    sink = even, sink = mix(3), sink = mix(4);
  }
  switch (which) {
  case 2: chosen += mix(20); break;
  case 3: chosen -= 30; break;
  case 4: chosen *= seed; break;
  case 5: chosen = mix(chosen) + 1; break;
  case 6: return leave(which);
  }
  return chosen;
}

APART int32_t frames(int32_t size, int32_t b, int32_t c, int32_t d, int32_t e, int32_t f, int32_t g, int32_t h, int32_t i) {
  _Alignas(64) int32_t aligned = size + i;
  volatile char dynamic[size];
  change(&aligned);
  dynamic[1] = h;
  return mix(aligned + dynamic[1]) + b + c + d + e + f + g;
}

APART int32_t large(int32_t x) {
  volatile char room[70000];
  int32_t far = x * 3;
  room[x] = 1;
  change(&far);
  return far + room[x];
}

int main(void) {
  int32_t total = loop(seed - 38, 100);
  total += crowd(seed);
  total += narrow(-seed, seed * 1000, seed / 8.0);
  total += parts(seed);
  for (int32_t which = seed - 39; which < seed - 34; which++) {
    turn++;
    total += arms(which);
  }
  total += frames(seed, 2, 3, 4, 5, 6, 7, 8, seed + 9);
  sink = total + large(seed) + leave(total); // which is how a tail call from arms looks
  return 0;
}
