// Checks the module of sample_test.go. Prints "abc main de", and each check that fails.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define CHECK(condition) ((condition) || printf("[%s]", #condition))
#define PRINTER(letter) void print_##letter(void) { printf(#letter); }
PRINTER(a) PRINTER(b) PRINTER(c) PRINTER(d) PRINTER(e) PRINTER(x)

typedef int function(void);
function answer, second_answer, dispatch, inline_dispatch, aligned, function_alias;
int overridden(void) { return 1; }
int elsewhere(void) { return 2; }

extern int numbers[4], second_number, common[5];
extern char zeros[1000], verbatim;
extern void *const pointers[8];
extern const int32_t distances[4];

int main(void) {
  volatile uintptr_t code = (uintptr_t)aligned, data = (uintptr_t)zeros;
  printf(" main ");
  CHECK(answer() == 42 && second_answer() == 42);
  CHECK(dispatch() == 7 && inline_dispatch() == 7);
  CHECK(aligned() == 7 && function_alias() == 7);
  CHECK((code & 62) == 0 && (data & 127) == 0);
  CHECK(overridden() == 1);
  CHECK(numbers[0] == 1 && second_number == 2 && numbers[3] == 0 && ++zeros[999] == 1);
  CHECK(strcmp(pointers[0], "a \"b\"\\\n\3511") == 0);
  CHECK(pointers[1] == &numbers[2]);
  CHECK((uintptr_t)pointers[2] + 4 == (uintptr_t)common);
  CHECK(pointers[3] == 0);
  CHECK(pointers[4] == &verbatim && verbatim == 'v');
  CHECK(((function *)pointers[5])() == 7 && ((function *)pointers[6])() == 7);
  CHECK(((function *)pointers[7])() == 2);
  CHECK(distances[0] == 5 && distances[2] == 6 && distances[3] == 9);
  CHECK((uintptr_t)distances + distances[1] == (uintptr_t)pointers[0] + 2);
}
