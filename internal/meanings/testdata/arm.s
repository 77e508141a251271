@ LR holds the way back, so the code may not use it.
	.arch armv7-a
	.fpu vfpv3
	.arm
	.globl enter
	.type enter, %function
enter:
	push {r4-r12, lr}
	vpush {d8-d15}
	push {r0, r1}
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
	add r2, lr, #256
	vstmia r2!, {d0-d15}
	vstmia r2, {d16-d31}
	vpop {d8-d15}
	pop {r4-r12, pc}

	.section .note.GNU-stack, "", %progbits
