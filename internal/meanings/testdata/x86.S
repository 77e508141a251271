// Applies a macro to each register but RSP and RDI, and its offset in the state.
	.macro each_register do
	.set at, 0
	.irp r, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	.if at != 32 && at != 56
	\do %\r, at
	.endif
	.set at, at + 8
	.endr
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	\do %ymm\n, (256+32*\n), vmovups
	.endr
	.endm

	.macro load register, at, move=movq
	\move \at(%rdi), \register
	.endm

	.macro store register, at, move=movq
	\move \register, \at(%rdi)
	.endm

	.globl _start, system_call, enter
_start:
	callq start

system_call:
	movq %r8, %rax
	movq %rcx, %r10
	movq $-1, %r8
	xorl %r9d, %r9d
	syscall
	retq

enter:
	.irp r, rbx, rbp, r12, r13, r14, r15, rdi, rsi
	pushq %\r
	.endr
	ldmxcsr 792(%rdi)
	pushq 768(%rdi)
	popfq
	each_register load
	load %rdi, 56
	callq *(%rsp)
	xchgq %rdi, 8(%rsp)
	pushfq
	popq 768(%rdi)
	stmxcsr 792(%rdi)
	each_register store
	vzeroupper
	popq %rsi
	popq 56(%rdi)
	.irp r, r15, r14, r13, r12, rbp, rbx
	popq %\r
	.endr
	retq

	.section .note.GNU-stack, "", @progbits
