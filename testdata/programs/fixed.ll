; Fixed-point arithmetic, which rounds down, and the other integer intrinsics that the builder expands.

declare void @expect64(i64, i64)

define internal void @smul.fix.i32(i32 %x, i32 %y, i64 %want) noinline {
  %r = call i32 @llvm.smul.fix.i32(i32 %x, i32 %y, i32 16)
  %wide = sext i32 %r to i64
  call void @expect64(i64 %wide, i64 %want)
  ret void
}

define internal void @umul.fix.i64(i64 %x, i64 %y, i64 %want) noinline {
  %r = call i64 @llvm.umul.fix.i64(i64 %x, i64 %y, i32 64)
  call void @expect64(i64 %r, i64 %want)
  ret void
}

define internal void @smul.fix.sat.i16(i16 %x, i16 %y, i64 %want) noinline {
  %r = call i16 @llvm.smul.fix.sat.i16(i16 %x, i16 %y, i32 15)
  %wide = sext i16 %r to i64
  call void @expect64(i64 %wide, i64 %want)
  ret void
}

define internal void @umul.fix.sat.i32(i32 %x, i32 %y, i64 %want) noinline {
  %r = call i32 @llvm.umul.fix.sat.i32(i32 %x, i32 %y, i32 8)
  %wide = sext i32 %r to i64
  call void @expect64(i64 %wide, i64 %want)
  ret void
}

define internal void @sdiv.fix.i64(i64 %x, i64 %y, i64 %want) noinline {
  %r = call i64 @llvm.sdiv.fix.i64(i64 %x, i64 %y, i32 31)
  call void @expect64(i64 %r, i64 %want)
  ret void
}

define internal void @udiv.fix.i8(i8 %x, i8 %y, i64 %want) noinline {
  %r = call i8 @llvm.udiv.fix.i8(i8 %x, i8 %y, i32 4)
  %wide = sext i8 %r to i64
  call void @expect64(i64 %wide, i64 %want)
  ret void
}

define internal void @sdiv.fix.sat.i32(i32 %x, i32 %y, i64 %want) noinline {
  %r = call i32 @llvm.sdiv.fix.sat.i32(i32 %x, i32 %y, i32 31)
  %wide = sext i32 %r to i64
  call void @expect64(i64 %wide, i64 %want)
  ret void
}

define internal void @udiv.fix.sat.i16(i16 %x, i16 %y, i64 %want) noinline {
  %r = call i16 @llvm.udiv.fix.sat.i16(i16 %x, i16 %y, i32 16)
  %wide = sext i16 %r to i64
  call void @expect64(i64 %wide, i64 %want)
  ret void
}

define internal void @clmul.i4(i4 %x, i4 %y, i64 %want) noinline {
  %r = call i4 @llvm.clmul.i4(i4 %x, i4 %y)
  %wide = sext i4 %r to i64
  call void @expect64(i64 %wide, i64 %want)
  ret void
}

define internal void @clmul.i64(i64 %x, i64 %y, i64 %want) noinline {
  %r = call i64 @llvm.clmul.i64(i64 %x, i64 %y)
  call void @expect64(i64 %r, i64 %want)
  ret void
}

define internal void @first_set(i8 %bits, i64 %want) noinline {
  %lanes = bitcast i8 %bits to <8 x i1>
  %r = call i64 @llvm.experimental.cttz.elts.i64.v8i1(<8 x i1> %lanes, i1 false)
  call void @expect64(i64 %r, i64 %want)
  ret void
}

define void @test_fixed() {
  call void @smul.fix.i32(i32 -7, i32 3, i64 -1)
  call void @smul.fix.i32(i32 7, i32 -3, i64 -1)
  call void @smul.fix.i32(i32 -6, i32 -4, i64 0)
  call void @smul.fix.i32(i32 -2147483648, i32 -1, i64 32768)
  call void @smul.fix.i32(i32 2147483647, i32 3, i64 98303)
  call void @umul.fix.i64(i64 7, i64 3, i64 0)
  call void @umul.fix.i64(i64 -1, i64 -1, i64 -2)
  call void @umul.fix.i64(i64 6148914691236517205, i64 5, i64 1)
  call void @umul.fix.i64(i64 100, i64 9223372036854775807, i64 49)
  call void @smul.fix.sat.i16(i16 -7, i16 3, i64 -1)
  call void @smul.fix.sat.i16(i16 7, i16 -3, i64 -1)
  call void @smul.fix.sat.i16(i16 -6, i16 -4, i64 0)
  call void @smul.fix.sat.i16(i16 -32768, i16 -32768, i64 32767)
  call void @smul.fix.sat.i16(i16 -32768, i16 32767, i64 -32767)
  call void @smul.fix.sat.i16(i16 -32768, i16 -1, i64 1)
  call void @smul.fix.sat.i16(i16 32767, i16 3, i64 2)
  call void @umul.fix.sat.i32(i32 7, i32 3, i64 0)
  call void @umul.fix.sat.i32(i32 -1, i32 -1, i64 -1)
  call void @umul.fix.sat.i32(i32 1431655765, i32 5, i64 27962026)
  call void @umul.fix.sat.i32(i32 100, i32 2147483647, i64 838860799)
  call void @sdiv.fix.i64(i64 -7, i64 3, i64 -5010795179)
  call void @sdiv.fix.i64(i64 7, i64 -3, i64 -5010795179)
  call void @sdiv.fix.i64(i64 -6, i64 -4, i64 3221225472)
  call void @sdiv.fix.i64(i64 -9223372036854775808, i64 -9223372036854775808, i64 2147483648)
  call void @sdiv.fix.i64(i64 -9223372036854775808, i64 9223372036854775807, i64 -2147483649)
  call void @udiv.fix.i8(i8 7, i8 3, i64 37)
  call void @udiv.fix.i8(i8 -1, i8 -1, i64 16)
  call void @udiv.fix.i8(i8 100, i8 127, i64 12)
  call void @sdiv.fix.sat.i32(i32 -7, i32 3, i64 -2147483648)
  call void @sdiv.fix.sat.i32(i32 7, i32 -3, i64 -2147483648)
  call void @sdiv.fix.sat.i32(i32 -6, i32 -4, i64 2147483647)
  call void @sdiv.fix.sat.i32(i32 -2147483648, i32 -2147483648, i64 2147483647)
  call void @sdiv.fix.sat.i32(i32 -2147483648, i32 2147483647, i64 -2147483648)
  call void @sdiv.fix.sat.i32(i32 -2147483648, i32 -1, i64 2147483647)
  call void @sdiv.fix.sat.i32(i32 2147483647, i32 3, i64 2147483647)
  call void @udiv.fix.sat.i16(i16 7, i16 3, i64 -1)
  call void @udiv.fix.sat.i16(i16 -1, i16 -1, i64 -1)
  call void @udiv.fix.sat.i16(i16 21845, i16 5, i64 -1)
  call void @udiv.fix.sat.i16(i16 100, i16 32767, i64 200)
  call void @clmul.i4(i4 5, i4 6, i64 -2)
  call void @clmul.i4(i4 -4, i4 -5, i64 4)
  call void @clmul.i64(i64 81985529216486895, i64 -124076833, i64 236853719453272133)
  call void @first_set(i8 0, i64 8)
  call void @first_set(i8 40, i64 3)
  call void @first_set(i8 -1, i64 0)
  ret void
}
