; What C cannot say of calls: passing on variable arguments, nest, and musttail with values that travel in memory.

@text = internal global [80 x i8] zeroinitializer
@format = private constant [33 x i8] c"%d %g %d %d %g %d %d %d %d %d %g\00"
@wanted = private constant [26 x i8] c"1 2.5 3 4 5.5 6 7 8 9 0 1\00"

declare void @expect64(i64, i64)
declare i32 @sprintf(ptr, ptr, ...)
declare i32 @strcmp(ptr, ptr)

; Its own call overwrites every register that it has to pass on.
define internal i32 @forward(ptr %to, ptr %format, ...) noinline {
  call i32 (ptr, ptr, ...) @sprintf(ptr %to, ptr %format, i32 9, double 9.0, i32 9, i32 9, double 9.0, i32 9, i32 9, i32 9, i32 9, i32 9, double 9.0)
  br label %jump
jump:
  %n = musttail call i32 (ptr, ptr, ...) @sprintf(ptr %to, ptr %format, ...)
  ret i32 %n
}

define internal i64 @nested(i64 %x, ptr nest %chain, i64 %y) noinline {
  %z = load i64, ptr %chain
  %difference = sub i64 %x, %y
  %product = mul i64 %difference, %z
  ret i64 %product
}

; RISC-V passes these by address, and every target returns them so.
define i256 @thunks_exchange(i32 %n, i256 %x, i256 %y) noinline {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %again
again:
  %m = sub i32 %n, 1
  %z = add i256 %x, 1
  %r = musttail call i256 @thunks_exchange(i32 %m, i256 %y, i256 %z)
  ret i256 %r
end:
  %high = shl i256 %x, 200
  %both = or i256 %high, %y
  ret i256 %both
}

define i64 @thunks_swap(i32 %n, ptr byval([9 x i64]) %x, ptr byval([9 x i64]) %y) noinline {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %again
again:
  %m = sub i32 %n, 1
  %r = musttail call i64 @thunks_swap(i32 %m, ptr byval([9 x i64]) %y, ptr byval([9 x i64]) %x)
  ret i64 %r
end:
  %last = getelementptr i64, ptr %x, i32 8
  %a = load i64, ptr %last
  %b = load i64, ptr %y
  %difference = sub i64 %a, %b
  ret i64 %difference
}

@ones = internal constant [9 x i64] [i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 10]
@twos = internal constant [9 x i64] [i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 20]

define void @test_thunks() {
  call i32 (ptr, ptr, ...) @forward(ptr @text, ptr @format, i32 1, double 2.5, i32 3, i32 4, double 5.5, i32 6, i32 7, i32 8, i32 9, i32 0, double 1.0)
  %order = call i32 @strcmp(ptr @text, ptr @wanted)
  %order.wide = sext i32 %order to i64
  call void @expect64(i64 %order.wide, i64 0)

  %product = call i64 @nested(i64 50, ptr nest @twos, i64 8)
  call void @expect64(i64 %product, i64 84)

  %both = call i256 @thunks_exchange(i32 1000001, i256 3, i256 70)
  %low = trunc i256 %both to i64
  call void @expect64(i64 %low, i64 500004)
  %shifted = lshr i256 %both, 200
  %high = trunc i256 %shifted to i64
  call void @expect64(i64 %high, i64 500070)

  %difference = call i64 @thunks_swap(i32 1000001, ptr byval([9 x i64]) @ones, ptr byval([9 x i64]) @twos)
  call void @expect64(i64 %difference, i64 19)
  ret void
}
