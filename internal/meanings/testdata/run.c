// Runs pieces of machine code. The input is a size, that many bytes of code, and then
// states. Each state is written back as its piece of code leaves it.
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

// These match state_test.go.
#define WINDOW_END ((char *)0x20000000)
struct state {
  uint8_t registers[768];
  uint64_t flags, entry, signal;
  uint8_t window[32];
};

// Loads the registers and the flags, calls the code, and stores them.
void enter(struct state *, void *code);

static struct state state;
static sigjmp_buf resume;

static void caught(int signal) {
  state.signal = signal;
  siglongjmp(resume, 1);
}

static void run(char *code) {
  char *window = WINDOW_END - sizeof state.window;
  memcpy(window, state.window, sizeof state.window);
  if (!sigsetjmp(resume, 0))
    enter(&state, code + state.entry);
  memcpy(state.window, window, sizeof state.window);
}

int main(void) {
  enum { span = 1 << 16, private = MAP_PRIVATE | MAP_ANONYMOUS };
  uint64_t size;
  if (fread(&size, sizeof size, 1, stdin) != 1)
    return 1;
  char *code = mmap(0, size, PROT_READ | PROT_WRITE | PROT_EXEC, private, -1, 0);
  // Nothing can be read past the window, so an access that is too wide faults.
  char *data = mmap(WINDOW_END - span, 2 * span, PROT_NONE, private | MAP_FIXED_NOREPLACE, -1, 0);
  if (code == MAP_FAILED || data != WINDOW_END - span || mprotect(data, span, PROT_READ | PROT_WRITE) ||
      fread(code, size, 1, stdin) != 1) {
    perror("run");
    return 1;
  }
  __builtin___clear_cache(code, code + size);

  struct sigaction action = {.sa_handler = caught, .sa_flags = SA_NODEFER};
  int signals[] = {SIGILL, SIGTRAP, SIGFPE, SIGSEGV, SIGBUS};
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
    sigaction(signals[i], &action, 0);

  while (fread(&state, sizeof state, 1, stdin) == 1) {
    run(code);
    fwrite(&state, sizeof state, 1, stdout);
  }
  return 0;
}
