; What clang does not write for C: tail calls that must be jumps, va_arg, aggregates
; and wide integers as values, and the intrinsics that only answer questions.

declare void @expect64(i64, i64)

define internal void @expect32(i32 %got, i32 %want) {
  %g = sext i32 %got to i64
  %w = sext i32 %want to i64
  tail call void @expect64(i64 %g, i64 %w)
  ret void
}

; As calls, these would overflow the stack.
define internal i32 @even(i32 %n, i32 %sum, ptr %next) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %exit, label %more
more:
  %m = sub i32 %n, 1
  %r = musttail call i32 %next(i32 %m, i32 %sum, ptr @even)
  ret i32 %r
exit:
  ret i32 %sum
}

define internal i32 @odd(i32 %n, i32 %sum, ptr %next) {
  %slot = alloca [64 x i32]
  store volatile i32 %sum, ptr %slot
  %old = load volatile i32, ptr %slot
  %new = add i32 %old, 3
  %m = sub i32 %n, 1
  %r = musttail call i32 @even(i32 %m, i32 %new, ptr @odd)
  ret i32 %r
}

; The arguments change places on the way to the jump.
define internal fastcc i32 @digits(i32 %a, i32 %b, i32 %c) {
  %a100 = mul i32 %a, 100
  %b10 = mul i32 %b, 10
  %ab = add i32 %a100, %b10
  %r = add i32 %ab, %c
  ret i32 %r
}

define internal fastcc i32 @rotated(i32 %a, i32 %b, i32 %c) {
  %r = tail call fastcc i32 @digits(i32 %b, i32 %c, i32 %a)
  ret i32 %r
}

define internal void @tail_calls() {
  %sum = call i32 @even(i32 2000000, i32 0, ptr @odd)
  call void @expect32(i32 %sum, i32 3000000)
  %r = call fastcc i32 @rotated(i32 1, i32 2, i32 3)
  call void @expect32(i32 %r, i32 231)
  ret void
}

; Sums %n groups of an i32, a double and an i64.
define internal i64 @groups(i32 %n, ...) {
entry:
  %list = alloca [4 x i64], align 8
  call void @llvm.va_start.p0(ptr %list)
  br label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %rest, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %s3, %loop ]
  %i = va_arg ptr %list, i32
  %d = va_arg ptr %list, double
  %l = va_arg ptr %list, i64
  %wide = sext i32 %i to i64
  %whole = fptosi double %d to i64
  %s1 = add i64 %sum, %wide
  %s2 = add i64 %s1, %whole
  %s3 = add i64 %s2, %l
  %rest = sub i32 %left, 1
  %again = icmp ne i32 %rest, 0
  br i1 %again, label %loop, label %exit
exit:
  call void @llvm.va_end.p0(ptr %list)
  ret i64 %s3
}

define internal void @variadic() {
  %r = call i64 (i32, ...) @groups(i32 9,
    i32 -1, double 10.0, i64 4294967296, i32 -2, double 20.0, i64 4294967296, i32 -3, double 30.0, i64 4294967296,
    i32 -4, double 40.0, i64 0, i32 -5, double 50.0, i64 0, i32 -6, double 60.0, i64 0,
    i32 -7, double 70.0, i64 0, i32 -8, double 80.0, i64 0, i32 -9, double 90.0, i64 1000)
  call void @expect64(i64 %r, i64 12884903293)
  ret void
}

; Too much for the result registers.
%record = type { i8, [3 x i64], { float, i1 }, i16 }

define internal %record @choose(i1 %first, %record %x, %record %y) {
  %r = select i1 %first, %record %x, %record %y
  %s = insertvalue %record %r, i64 -9, 1, 2
  ret %record %s
}

define internal void @aggregates() {
  %slot = alloca %record
  %r = call %record @choose(i1 false, %record zeroinitializer,
    %record { i8 1, [3 x i64] [i64 2, i64 3, i64 4], { float, i1 } { float 5.0, i1 true }, i16 -6 })
  store %record %r, ptr %slot
  br label %later
later:
  %back = load volatile %record, ptr %slot
  %kept = extractvalue %record %back, 1, 1
  call void @expect64(i64 %kept, i64 3)
  %changed = extractvalue %record %r, 1, 2
  call void @expect64(i64 %changed, i64 -9)
  %inner = extractvalue %record %back, 2
  %f = extractvalue { float, i1 } %inner, 0
  %five = fptosi float %f to i32
  call void @expect32(i32 %five, i32 5)
  %last = getelementptr %record, ptr %slot, i32 0, i32 3
  %half = load i16, ptr %last
  %six = sext i16 %half to i32
  call void @expect32(i32 %six, i32 -6)
  ret void
}

define internal i256 @quotient(i8 signext %sign, i256 %x, i256 %y) {
  %q = udiv i256 %x, %y
  %s = sext i8 %sign to i256
  %r = mul i256 %q, %s
  ret i256 %r
}

define internal i32 @wide_switch(i128 %x) {
  switch i128 %x, label %other [ i128 1, label %one
                                 i128 18446744073709551617, label %high
                                 i128 -1, label %minus ]
one:
  ret i32 1
high:
  ret i32 2
minus:
  ret i32 3
other:
  ret i32 4
}

define internal void @wide_integers() {
  %x = shl i256 21, 200
  %y = shl i256 7, 70
  %q = call i256 @quotient(i8 signext -1, i256 %x, i256 %y)
  %top = ashr i256 %q, 128
  %t = trunc i256 %top to i64
  call void @expect64(i64 %t, i64 -12)
  %high = call i32 @wide_switch(i128 18446744073709551617)
  call void @expect32(i32 %high, i32 2)
  %other = call i32 @wide_switch(i128 18446744073709551615)
  call void @expect32(i32 %other, i32 4)
  ret void
}

@target = internal constant i32 99
@relative = internal constant [2 x i32] [i32 0, i32 sub (i32 ptrtoint (ptr @target to i32), i32 ptrtoint (ptr @relative to i32))]

define internal void @queries(i32 %x, ptr %p) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.assume(i1 true)
  call void @llvm.prefetch.p0(ptr null, i32 0, i32 3, i32 1)
  %same = call i32 @llvm.expect.i32(i32 %x, i32 0)
  call void @expect32(i32 %same, i32 8)
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  %k = zext i1 %known to i32
  call void @expect32(i32 %k, i32 0)
  %most = call i32 @llvm.objectsize.i32.p0(ptr %p, i1 false, i1 false, i1 false)
  call void @expect32(i32 %most, i32 -1)
  %least = call i32 @llvm.objectsize.i32.p0(ptr %p, i1 true, i1 false, i1 false)
  call void @expect32(i32 %least, i32 0)
  %found = call ptr @llvm.load.relative.i32(ptr %p, i32 4)
  %value = load i32, ptr %found
  call void @expect32(i32 %value, i32 99)
  call void @llvm.lifetime.end.p0(ptr %slot)
  %never = icmp eq i32 %x, 0
  br i1 %never, label %stop, label %exit
stop:
  call void @llvm.debugtrap()
  call void @llvm.trap()
  unreachable
exit:
  ret void
}

define void @test_forms() {
  call void @tail_calls()
  call void @variadic()
  call void @aggregates()
  call void @wide_integers()
  call void @queries(i32 8, ptr @relative)
  ret void
}
