// What the programs share. Each defines test_<its file's name>, which support/main.c calls.
#include <stddef.h>
#include <stdint.h>
#include <string.h>

void expect(const char *file, int line, long long got, long long want);

#define EXPECT(got, want) expect(__FILE_NAME__, __LINE__, (long long)(got), (long long)(want))
#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

// The optimiser cannot see the arguments of an OPAQUE function, nor the value of HIDE(x).
#define OPAQUE static __attribute__((noinline, used))
#define HIDE(x) ({ volatile __typeof__(x) hidden = (x); hidden; })
