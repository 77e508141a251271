/* The memory of Arm's MPS2 board with the AN385 image. Nothing copies .data, so the program has none. */
ENTRY(reset)
MEMORY {
  code : ORIGIN = 0, LENGTH = 4M
  ram : ORIGIN = 0x20000000, LENGTH = 4M
}
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > code
  .bss : { *(.bss*) } > ram
  stack_top = ORIGIN(ram) + LENGTH(ram);
  /DISCARD/ : { *(.ARM.exidx*) }
}
