; memcpy.inline and memset.inline at lengths that are written out, and that need a loop of bytes or of words.

declare void @expect64(i64, i64)

@from = internal global [16448 x i8] zeroinitializer, align 16
@to = internal global [16448 x i8] zeroinitializer, align 16

; It makes each byte of @from its place modulo 251, and each of @to 255.
define internal void @prepare() nounwind {
entry:
  br label %byte
byte:
  %i = phi i32 [ 0, %entry ], [ %next, %byte ]
  %wide = urem i32 %i, 251
  %value = trunc i32 %wide to i8
  %from = getelementptr i8, ptr @from, i32 %i
  store i8 %value, ptr %from
  %to = getelementptr i8, ptr @to, i32 %i
  store i8 255, ptr %to
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 16448
  br i1 %done, label %exit, label %byte
exit:
  ret void
}

; In @to, just the bytes of a range must have been copied, or filled with 171.
define internal void @check(i32 %start, i32 %length, i1 %filled) nounwind {
entry:
  br label %byte
byte:
  %i = phi i32 [ 0, %entry ], [ %next, %byte ]
  %errors = phi i64 [ 0, %entry ], [ %more, %byte ]
  %copy = urem i32 %i, 251
  %new = select i1 %filled, i32 171, i32 %copy
  %past = sub i32 %i, %start
  %inside = icmp ult i32 %past, %length
  %want = select i1 %inside, i32 %new, i32 255
  %to = getelementptr i8, ptr @to, i32 %i
  %value = load i8, ptr %to
  %got = zext i8 %value to i32
  %wrong = icmp ne i32 %got, %want
  %error = zext i1 %wrong to i64
  %more = add i64 %errors, %error
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 16448
  br i1 %done, label %exit, label %byte
exit:
  call void @expect64(i64 %more, i64 0)
  call void @prepare()
  ret void
}

define internal void @cases(i32 %n, i32 %none) noinline nounwind {
  %words = shl i32 %n, 3
  %to1 = getelementptr i8, ptr @to, i32 1
  %from1 = getelementptr i8, ptr @from, i32 1
  %to8 = getelementptr i8, ptr @to, i32 8
  %from8 = getelementptr i8, ptr @from, i32 8
  call void @prepare()

  call void @llvm.memcpy.inline.p0.p0.i32(ptr align 1 %to1, ptr align 1 %from1, i32 0, i1 false)
  call void @check(i32 1, i32 0, i1 false)
  call void @llvm.memset.inline.p0.i32(ptr align 1 %to1, i8 171, i32 0, i1 false)
  call void @check(i32 1, i32 0, i1 true)

  call void @llvm.memcpy.inline.p0.p0.i32(ptr align 1 %to1, ptr align 1 %from1, i32 67, i1 false)
  call void @check(i32 1, i32 67, i1 false)
  call void @llvm.memset.inline.p0.i32(ptr align 1 %to1, i8 171, i32 67, i1 false)
  call void @check(i32 1, i32 67, i1 true)

  call void @llvm.memcpy.inline.p0.p0.i32(ptr align 8 %to8, ptr align 8 %from8, i32 300, i1 false)
  call void @check(i32 8, i32 300, i1 false)
  call void @llvm.memset.inline.p0.i32(ptr align 8 %to8, i8 171, i32 300, i1 false)
  call void @check(i32 8, i32 300, i1 true)

  call void @llvm.memcpy.inline.p0.p0.i32(ptr align 8 %to8, ptr align 8 %from8, i32 16384, i1 false)
  call void @check(i32 8, i32 16384, i1 false)
  call void @llvm.memset.inline.p0.i32(ptr align 8 %to8, i8 171, i32 16384, i1 false)
  call void @check(i32 8, i32 16384, i1 true)

  call void @llvm.memcpy.inline.p0.p0.i32(ptr align 8 %to8, ptr align 8 %from8, i32 16387, i1 false)
  call void @check(i32 8, i32 16387, i1 false)
  call void @llvm.memset.inline.p0.i32(ptr align 8 %to8, i8 171, i32 16387, i1 false)
  call void @check(i32 8, i32 16387, i1 true)

  call void @llvm.memcpy.inline.p0.p0.i32(ptr align 1 %to1, ptr align 1 %from1, i32 16384, i1 false)
  call void @check(i32 1, i32 16384, i1 false)
  call void @llvm.memset.inline.p0.i32(ptr align 1 %to1, i8 171, i32 16384, i1 false)
  call void @check(i32 1, i32 16384, i1 true)

  call void @llvm.memcpy.inline.p0.p0.i32(ptr align 8 %to8, ptr align 8 %from8, i32 %n, i1 false)
  call void @check(i32 8, i32 %n, i1 false)
  call void @llvm.memset.inline.p0.i32(ptr align 8 %to8, i8 171, i32 %n, i1 false)
  call void @check(i32 8, i32 %n, i1 true)

  call void @llvm.memcpy.inline.p0.p0.i32(ptr align 8 %to8, ptr align 8 %from8, i32 %words, i1 false)
  call void @check(i32 8, i32 %words, i1 false)
  call void @llvm.memset.inline.p0.i32(ptr align 8 %to8, i8 171, i32 %words, i1 false)
  call void @check(i32 8, i32 %words, i1 true)

  call void @llvm.memcpy.inline.p0.p0.i32(ptr align 8 %to8, ptr align 8 %from8, i32 %none, i1 false)
  call void @check(i32 8, i32 %none, i1 false)
  call void @llvm.memset.inline.p0.i32(ptr align 8 %to8, i8 171, i32 %none, i1 false)
  call void @check(i32 8, i32 %none, i1 true)
  ret void
}

define void @test_inline_memory() nounwind {
  call void @cases(i32 77, i32 0)
  ret void
}

declare void @llvm.memcpy.inline.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memset.inline.p0.i32(ptr, i8, i32, i1)
