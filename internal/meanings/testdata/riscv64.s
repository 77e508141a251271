# RA holds the way back, and any instruction may use T0. They are not in the state, nor are SP, GP and TP.
	.macro each_register int, float, base
	.irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	\int x\n, 8*\n(\base)
	.endr
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	\float f\n, 256+8*\n(\base)
	.endr
	.endm

	.globl enter
enter:
	addi sp, sp, -512
	sd ra, 8(sp)
	each_register sd, fsd, sp
	mv t0, a0
	mv ra, a1
	each_register ld, fld, t0
	sd t0, 0(sp)
	jalr ra
	ld t0, 0(sp)
	each_register sd, fsd, t0
	each_register ld, fld, sp
	ld ra, 8(sp)
	addi sp, sp, 512
	ret

	.section .note.GNU-stack, "", @progbits
