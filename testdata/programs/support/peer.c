// The system compiler's side of abi.c.
#include "abi.h"

const struct callees peer_callees = CALLEES;
void peer_calls(const struct callees *c) { call_all(c); }

int peer_variable = 42;

// peer_steps_lost runs a function one instruction at a time, and counts those from which the unwinder does not
// get back here with the registers intact. Only x86 can step itself; elsewhere the function just runs.
#ifdef __x86_64__
#include <signal.h>
#include <unwind.h>

static volatile int lost, steps, found;
enum { trap_flag = 0x100, rbx = 3, r12 = 12 };
static volatile _Unwind_Word marks[] = {0x1234, 0x5678};

static _Unwind_Reason_Code look(struct _Unwind_Context *frame, void *stepper) {
	if (_Unwind_GetRegionStart(frame) != (_Unwind_Ptr)stepper)
		return _URC_NO_REASON;
	found = _Unwind_GetGR(frame, rbx) == marks[0] && _Unwind_GetGR(frame, r12) == marks[1];
	return _URC_NORMAL_STOP;
}

__attribute__((noinline)) static void step_through(void (*f)(void)) {
	register _Unwind_Word first __asm__("rbx") = marks[0], second __asm__("r12") = marks[1];
	__asm__ volatile("pushf; orq %2, (%%rsp); popf" : "+r"(first), "+r"(second) : "i"(trap_flag));
	f();
	__asm__ volatile("pushf; andq %2, (%%rsp); popf" : "+r"(first), "+r"(second) : "i"(~trap_flag));
}

// QEMU may enter a handler with a stack that is not aligned.
__attribute__((force_align_arg_pointer)) static void on_step(int number) {
	found = 0;
	_Unwind_Backtrace(look, step_through);
	steps++, lost += !found;
}

int peer_steps_lost(void (*f)(void)) {
	signal(SIGTRAP, on_step);
	step_through(f);
	return steps > 50 ? lost : -1;
}
#else
int peer_steps_lost(void (*f)(void)) { return f(), 0; }
#endif

// peer_pages_skipped runs a function on a stack whose pages all start out as guards, and counts
// those that it passes without touching them first.
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { page = 4096, pages = 64 };
static char *volatile lowest_touched;
static volatile long long skipped;

static void on_fault(int number, siginfo_t *fault, void *context) {
	char *touched = (char *)((unsigned long)fault->si_addr & -page);
	skipped += (lowest_touched - touched) / page - 1;
	if (touched >= lowest_touched || mprotect(touched, lowest_touched - touched, PROT_READ | PROT_WRITE) != 0)
		signal(SIGSEGV, SIG_DFL);
	lowest_touched = touched;
}

long long peer_pages_skipped(void (*f)(void)) {
	static char handler_stack[1 << 16];
	static ucontext_t here, there;
	sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, 0);
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, 0);
	char *stack = mmap(0, pages * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	skipped = 0, lowest_touched = stack + pages * page;
	getcontext(&there);
	there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = pages * page}, there.uc_link = &here;
	makecontext(&there, f, 0);
	swapcontext(&here, &there);
	signal(SIGSEGV, SIG_DFL);
	return skipped;
}

// peer_registers_lost calls a function that returns an int, and returns the bits that it changed in those that preserve_most adds.
#ifdef __x86_64__
__asm__(".text; .globl peer_registers_lost; peer_registers_lost: push %rax; mov %rdi, %r11;"
	".irp r, rcx, rdx, rsi, rdi, r8, r9, r10; movabs $0x1122334455667701, %\\r; .endr; call *%r11; xor %eax, %eax;"
	".irp r, rcx, rdx, rsi, rdi, r8, r9, r10; movabs $0x1122334455667701, %r11; xor %\\r, %r11; or %r11, %rax; .endr;"
	"mov %rax, %rcx; shr $32, %rcx; or %ecx, %eax; pop %rcx; ret");
#endif
