// Runs the programs that the macro PROGRAMS lists. The system's compiler builds this file.
#include <stdio.h>

static int checks, failures;

void expect(const char *file, int line, long long got, long long want) {
	checks++;
	if (got != want && failures++ < 20)
		printf("%s:%d: got %lld (%#llx), want %lld (%#llx)\n", file, line, got, got, want, want);
}

// For the programs in IR, which have no preprocessor to number their checks.
static const char *running;
void expect64(long long got, long long want) { expect(running, checks + 1, got, want); }

static void run(const char *name, void (*test)(void)) {
	printf("running %s\n", running = name);
	fflush(stdout);
	checks = 0;
	test();
	if (checks == 0)
		failures++, puts("it checked nothing");
}

int main(void) {
#define X(name) { void test_##name(void); run(#name, test_##name); }
	PROGRAMS
	if (failures == 0)
		puts("passed");
	return failures != 0;
}
