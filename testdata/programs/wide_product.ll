; A product that is too wide to be written out.

declare void @expect64(i64, i64)

define internal i4099 @power(i4099 %base, i32 %exponent) noinline {
entry:
  br label %round
round:
  %left = phi i32 [ %exponent, %entry ], [ %fewer, %round ]
  %so.far = phi i4099 [ 1, %entry ], [ %product, %round ]
  %product = call i4099 @times(i4099 %so.far, i4099 %base)
  %fewer = sub i32 %left, 1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %round
exit:
  ret i4099 %product
}

define internal i4099 @times(i4099 %x, i4099 %y) noinline {
  %z = mul i4099 %x, %y
  ret i4099 %z
}

; The product's arguments go on the stack, below the alloca.
define internal void @beside_alloca(i32 %n, i4099 %x) noinline {
  %room = alloca i64, i32 %n
  store volatile i64 77, ptr %room
  %square = mul i4099 %x, %x
  %low = trunc i4099 %square to i64
  %kept = load volatile i64, ptr %room
  call void @expect64(i64 %low, i64 9)
  call void @expect64(i64 %kept, i64 77)
  ret void
}

; The digits are those of (-3) ** 8281 modulo 2 ** 4099.
define void @test_wide_product() {
  call void @beside_alloca(i32 1, i4099 -3)
  %x = call i4099 @power(i4099 -3, i32 91)
  %z = call i4099 @power(i4099 %x, i32 91)
  %shifted0 = lshr i4099 %z, 0
  %digits0 = trunc i4099 %shifted0 to i64
  call void @expect64(i64 %digits0, i64 -2647640754150048163)
  %shifted2000 = lshr i4099 %z, 2000
  %digits2000 = trunc i4099 %shifted2000 to i64
  call void @expect64(i64 %digits2000, i64 9145454167470516252)
  %shifted4035 = lshr i4099 %z, 4035
  %digits4035 = trunc i4099 %shifted4035 to i64
  call void @expect64(i64 %digits4035, i64 8839579541617443858)
  ret void
}
