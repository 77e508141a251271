// RA holds the way back, and any instruction may use T0. They are not in the state, nor are SP, GP and TP.
#if __riscv_xlen == 64
#define LOAD ld
#define STORE sd
#else
#define LOAD lw
#define STORE sw
#endif

	.macro each_register int, float, base
	.irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	\int x\n, __riscv_xlen/8*\n(\base)
	.endr
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	\float f\n, 256+8*\n(\base)
	.endr
	.endm

	.globl _start, system_call, enter
_start:
	.option push
	.option norelax
	la gp, __global_pointer$
	.option pop
	tail start

system_call:
	mv a7, a4
	li a4, -1
	li a5, 0
	ecall
	ret

enter:
	addi sp, sp, -512
	STORE ra, 8(sp)
	each_register STORE, fsd, sp
	mv t0, a0
	mv ra, a1
	lw a0, 792(t0)
	fscsr a0
	each_register LOAD, fld, t0
	STORE t0, 0(sp)
	jalr ra
	LOAD t0, 0(sp)
	each_register STORE, fsd, t0
	frcsr a0
	sw a0, 792(t0)
	each_register LOAD, fld, sp
	LOAD ra, 8(sp)
	addi sp, sp, 512
	ret

	.section .note.GNU-stack, "", @progbits
