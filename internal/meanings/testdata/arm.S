// LR holds the way back, so the code may not use it. The control word is FPSCR, with the GE flags above it.
	.arch armv7-a
	.fpu vfpv3
	.arm
	.globl _start, system_call, enter
	.type _start, %function
_start:
	blx start

	.type system_call, %function
system_call:
	push {r4, r5, r7, lr}
	ldr r7, [sp, #16]
	mov r4, #-1
	mov r5, #0
	svc #0
	pop {r4, r5, r7, pc}

	.type enter, %function
enter:
	push {r4-r12, lr}
	vpush {d8-d15}
	push {r0, r1}
	clrex
	ldr r2, [r0, #792]
	vmsr fpscr, r2
	ldr r2, [r0, #796]
	msr APSR_g, r2
	ldr r2, [r0, #768]
	msr APSR_nzcvq, r2
	add r2, r0, #256
	vldmia r2!, {d0-d15}
	vldmia r2, {d16-d31}
	ldm r0, {r0-r12}
	adr lr, 1f
	ldr pc, [sp, #4]
1:	ldr lr, [sp], #8
	stm lr, {r0-r12}
	mrs r2, APSR
	str r2, [lr, #768]
	str r2, [lr, #796]
	vmrs r2, fpscr
	str r2, [lr, #792]
	add r2, lr, #256
	vstmia r2!, {d0-d15}
	vstmia r2, {d16-d31}
	vpop {d8-d15}
	pop {r4-r12, pc}

	.section .note.GNU-stack, "", %progbits
