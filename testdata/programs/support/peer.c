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

static void on_step(int number) {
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
