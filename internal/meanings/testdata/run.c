// Runs pieces of machine code. The input is a size, that many bytes of code, and then
// states. Each state is written back as its piece of code leaves it.
// It uses no C library, since Debian has none for RV32.
#include <stdint.h>

// These match state_test.go.
#define WINDOW_END ((char *)0x20000000)
#define CODE ((char *)0x30000000)
#define THREAD_POINTER 0x12345600
struct state {
  uint8_t registers[768];
  uint64_t flags, entry, signal, control;
  uint8_t window[64];
};

// Linux's numbers.
#if defined __x86_64__
enum { READ = 0, WRITE = 1, MMAP = 9, MPROTECT = 10, SIGACTION = 13, EXIT = 231, ARCH_PRCTL = 158, SET_GS = 0x1001, SET_FS };
enum { FS_BASE = 0x1fff0000, GS_BASE = 0x1000 }; // as in targets_test.go
#elif defined __arm__
enum { READ = 3, WRITE = 4, MMAP = 192, MPROTECT = 125, SIGACTION = 174, EXIT = 248, SET_TLS = 0xf0005 };
#else
enum { READ = 63, WRITE = 64, MMAP = 222, MPROTECT = 226, SIGACTION = 134, EXIT = 94 };
#endif
enum { READABLE = 1, WRITABLE = 2, EXECUTABLE = 4, FIXED_AND_ANONYMOUS = 0x32, NODEFER = 0x40000000, RESTORER = 0x4000000 };

// A system call whose fifth and sixth arguments are -1 and 0, as mmap wants them.
long system_call(long a, long b, long c, long d, long number);

// Loads the registers and the flags, calls the code, and stores them.
void enter(struct state *, void *code);

static struct state states[256], *state;
static void *resume[5];

static void caught(int signal) {
  state->signal = signal;
  __builtin_longjmp(resume, 1);
}

static void copy_window(volatile void *to, const void *from) {
  for (unsigned i = 0; i < sizeof state->window; i++)
    ((volatile char *)to)[i] = ((const char *)from)[i];
}

__attribute__((noinline)) static void run(void) {
  copy_window(WINDOW_END - sizeof state->window, state->window);
  if (!__builtin_setjmp(resume))
    enter(state, (void *)(uintptr_t)state->entry);
  copy_window(state->window, WINDOW_END - sizeof state->window);
}

static long must(long result) {
  if (result < 0)
    system_call(1, 0, 0, 0, EXIT);
  return result;
}

// Reads or writes, and stops short only at the end of the input.
static long transfer(long call, void *bytes, long size) {
  long done = 0, more = 1;
  for (; done < size && more; done += more)
    more = must(system_call(call == WRITE, (long)bytes + done, size - done, 0, call));
  return done;
}

static void set_thread_pointer(void) {
#if defined __x86_64__
  uint64_t *block = (uint64_t *)FS_BASE;
  block[0] = THREAD_POINTER, block[5] = THREAD_POINTER + 40;
  must(system_call(SET_FS, FS_BASE, 0, 0, ARCH_PRCTL));
  must(system_call(SET_GS, GS_BASE, 0, 0, ARCH_PRCTL));
#elif defined __arm__
  must(system_call(THREAD_POINTER, 0, 0, 0, SET_TLS));
  __asm__ volatile("mcr p15, 0, %0, c13, c0, 2" : : "r"(THREAD_POINTER + 40));
#else
  __asm__ volatile("mv tp, %0" : : "r"(THREAD_POINTER));
#endif
}

void start(void) {
  enum { span = 1 << 16 };
  uint64_t size;
  transfer(READ, &size, sizeof size);
  must(system_call((long)CODE, size + 1, READABLE | WRITABLE, FIXED_AND_ANONYMOUS, MMAP));
  transfer(READ, CODE, size);
  must(system_call((long)CODE, size + 1, READABLE | EXECUTABLE, 0, MPROTECT));
  // Nothing can be read past the window, so an access that is too wide faults.
  must(system_call((long)WINDOW_END - span, 2 * span, 0, FIXED_AND_ANONYMOUS, MMAP));
  must(system_call((long)WINDOW_END - span, span, READABLE | WRITABLE, 0, MPROTECT));
  set_thread_pointer();

  // The handler never returns, so it needs no real restorer.
  static const struct { void (*handler)(int); long flags, rest[3]; } action = {caught, NODEFER | RESTORER};
  static const char signals[] = {4, 5, 7, 8, 11}; // ILL, TRAP, BUS, FPE and SEGV
  for (unsigned i = 0; i < sizeof signals; i++)
    must(system_call(signals[i], (long)&action, 0, 8, SIGACTION));

  for (long got; (got = transfer(READ, states, sizeof states));) {
    for (state = states; (char *)state < (char *)states + got; state++)
      run();
    transfer(WRITE, states, got);
  }
  system_call(0, 0, 0, 0, EXIT);
}
