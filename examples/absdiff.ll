target triple = "riscv32-unknown-elf"

define i32 @distance(i32 %a, i32 %b) {
  %high = call i32 @llvm.umax.i32(i32 %a, i32 %b)
  %low = call i32 @llvm.umin.i32(i32 %a, i32 %b)
  %distance = sub i32 %high, %low
  ret i32 %distance
}
