; An overrun of each kind of protected frame ends in __stack_chk_fail, and spares the frame's scalars.

@escape = internal global [1024 x i8] zeroinitializer, align 16
@spared = internal global i64 0

declare void @expect64(i64, i64)
declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn

define hidden void @__stack_chk_fail() {
  call void @_longjmp(ptr @escape, i32 1)
  unreachable
}

define internal void @fill(ptr %p, i32 %n) noinline {
  call void @llvm.memset.p0.i32(ptr %p, i8 120, i32 %n, i1 true)
  ret void
}

define internal i32 @buffer(i32 %n) ssp noinline {
  %first = alloca i64
  %bytes = alloca [32 x i8]
  %last = alloca i64
  store volatile i64 20, ptr %first
  store volatile i64 22, ptr %last
  %result = add i32 %n, 1
  call void @fill(ptr %bytes, i32 %n)
  %x = load volatile i64, ptr %first
  %y = load volatile i64, ptr %last
  %sum = add i64 %x, %y
  store i64 %sum, ptr @spared
  ret i32 %result
}

define internal i32 @successor(i32 %n) noinline {
  %result = add i32 %n, 1
  ret i32 %result
}

define internal i32 @words_then_jump(i32 %n) sspstrong noinline {
  %words = alloca [8 x i32]
  call void @fill(ptr %words, i32 %n)
  %result = musttail call i32 @successor(i32 %n)
  ret i32 %result
}

; outcome returns what a function does, or -1 if its check fails.
define internal i64 @outcome(ptr %f, i32 %n) noinline {
  %caught = call i32 @_setjmp(ptr @escape)
  %again = icmp ne i32 %caught, 0
  br i1 %again, label %failed, label %run
run:
  %result = call i32 %f(i32 %n)
  %wide = zext i32 %result to i64
  ret i64 %wide
failed:
  ret i64 -1
}

define void @test_protector() {
  %a = call i64 @outcome(ptr @buffer, i32 32)
  call void @expect64(i64 %a, i64 33)
  store i64 0, ptr @spared
  %b = call i64 @outcome(ptr @buffer, i32 40)
  call void @expect64(i64 %b, i64 -1)
  %scalars = load i64, ptr @spared
  call void @expect64(i64 %scalars, i64 42)
  %c = call i64 @outcome(ptr @words_then_jump, i32 32)
  call void @expect64(i64 %c, i64 33)
  %d = call i64 @outcome(ptr @words_then_jump, i32 40)
  call void @expect64(i64 %d, i64 -1)
  ret void
}
