; The float intrinsics that C has no words for, and the constrained ones, which clang does not write for every target.

declare void @expect64(i64, i64)
declare i32 @fetestexcept(i32)

define internal void @expect32(i32 %got, i32 %want) {
  %g = sext i32 %got to i64
  %w = sext i32 %want to i64
  call void @expect64(i64 %g, i64 %w)
  ret void
}

define internal half @half(half %x) noinline {
  ret half %x
}

define internal void @expect_half(half %got, half %want) {
  %g = bitcast half %got to i16
  %w = bitcast half %want to i16
  %g64 = zext i16 %g to i64
  %w64 = zext i16 %w to i64
  call void @expect64(i64 %g64, i64 %w64)
  ret void
}

define internal bfloat @bfloat(bfloat %x) noinline {
  ret bfloat %x
}

define internal void @expect_bfloat(bfloat %got, bfloat %want) {
  %g = bitcast bfloat %got to i16
  %w = bitcast bfloat %want to i16
  %g64 = zext i16 %g to i64
  %w64 = zext i16 %w to i64
  call void @expect64(i64 %g64, i64 %w64)
  ret void
}

define internal float @float(float %x) noinline {
  ret float %x
}

define internal void @expect_float(float %got, float %want) {
  %g = bitcast float %got to i32
  %w = bitcast float %want to i32
  %g64 = zext i32 %g to i64
  %w64 = zext i32 %w to i64
  call void @expect64(i64 %g64, i64 %w64)
  ret void
}

define internal double @double(double %x) noinline {
  ret double %x
}

define internal void @expect_double(double %got, double %want) {
  %g = bitcast double %got to i64
  %w = bitcast double %want to i64
  call void @expect64(i64 %g, i64 %w)
  ret void
}

; A tie, a number too large and one too small, in each mode.
define internal void @directed() {
  %v1 = call double @double(double 0x3FF0000010000000)
  %v2 = call float @llvm.fptrunc.round(double %v1, metadata !"round.towardzero")
  call void @expect_float(float %v2, float 1.0)
  %v3 = call float @llvm.fptrunc.round(double %v1, metadata !"round.tonearest")
  call void @expect_float(float %v3, float 1.0)
  %v4 = call float @llvm.fptrunc.round(double %v1, metadata !"round.upward")
  call void @expect_float(float %v4, float 0x3FF0000020000000)
  %v5 = call float @llvm.fptrunc.round(double %v1, metadata !"round.downward")
  call void @expect_float(float %v5, float 1.0)
  %v6 = call float @llvm.fptrunc.round(double %v1, metadata !"round.tonearestaway")
  call void @expect_float(float %v6, float 0x3FF0000020000000)
  %v7 = call float @float(float -1.0e5)
  %v8 = call half @llvm.fptrunc.round(float %v7, metadata !"round.towardzero")
  call void @expect_half(half %v8, half 0xHFBFF)
  %v9 = call half @llvm.fptrunc.round(float %v7, metadata !"round.tonearest")
  call void @expect_half(half %v9, half 0xHFC00)
  %v10 = call half @llvm.fptrunc.round(float %v7, metadata !"round.upward")
  call void @expect_half(half %v10, half 0xHFBFF)
  %v11 = call half @llvm.fptrunc.round(float %v7, metadata !"round.downward")
  call void @expect_half(half %v11, half 0xHFC00)
  %v12 = call half @llvm.fptrunc.round(float %v7, metadata !"round.tonearestaway")
  call void @expect_half(half %v12, half 0xHFC00)
  %v13 = call double @double(double -1.0e-300)
  %v14 = call bfloat @llvm.fptrunc.round(double %v13, metadata !"round.towardzero")
  call void @expect_bfloat(bfloat %v14, bfloat -0.0)
  %v15 = call bfloat @llvm.fptrunc.round(double %v13, metadata !"round.tonearest")
  call void @expect_bfloat(bfloat %v15, bfloat -0.0)
  %v16 = call bfloat @llvm.fptrunc.round(double %v13, metadata !"round.upward")
  call void @expect_bfloat(bfloat %v16, bfloat -0.0)
  %v17 = call bfloat @llvm.fptrunc.round(double %v13, metadata !"round.downward")
  call void @expect_bfloat(bfloat %v17, bfloat 0xR8001)
  %v18 = call bfloat @llvm.fptrunc.round(double %v13, metadata !"round.tonearestaway")
  call void @expect_bfloat(bfloat %v18, bfloat -0.0)
  ret void
}

; -0 is less than +0 in either order, and only minimum and maximum pass a NaN on.
define internal void @zeros() {
  %v1 = call float @float(float 0.0)
  %v2 = call float @float(float -0.0)
  %v3 = call float @float(float 0x7FF8000000000000)
  %v4 = call float @llvm.minnum(float %v1, float %v2)
  call void @expect_float(float %v4, float -0.0)
  %v5 = call float @llvm.minnum(float %v2, float %v1)
  call void @expect_float(float %v5, float -0.0)
  %v6 = call float @llvm.maxnum(float %v2, float %v1)
  call void @expect_float(float %v6, float 0.0)
  %v7 = call float @llvm.maxnum(float %v2, float 0.0)
  call void @expect_float(float %v7, float 0.0)
  %v8 = call float @llvm.minnum(float %v2, float 0.0)
  call void @expect_float(float %v8, float -0.0)
  %v9 = call float @llvm.minimumnum(float %v3, float %v2)
  call void @expect_float(float %v9, float -0.0)
  %v10 = call float @llvm.maximumnum(float %v1, float %v3)
  call void @expect_float(float %v10, float 0.0)
  %v11 = insertelement <4 x float> <float 0.0, float 0.0, float 2.0, float -0.0>, float %v2, i32 1
  %v12 = insertelement <4 x float> <float -0.0, float 0.0, float 0.0, float -0.0>, float %v3, i32 2
  %v13 = call float @llvm.vector.reduce.fminimum(<4 x float> %v11)
  call void @expect_float(float %v13, float -0.0)
  %v14 = call float @llvm.vector.reduce.fmaximum(<4 x float> %v12)
  %v15 = fcmp uno float %v14, %v14
  %v16 = zext i1 %v15 to i32
  call void @expect32(i32 %v16, i32 1)
  %v17 = call <4 x float> @llvm.maxnum(<4 x float> %v11, <4 x float> %v12)
  %v18 = extractelement <4 x float> %v17, i32 0
  call void @expect_float(float %v18, float 0.0)
  %v19 = extractelement <4 x float> %v17, i32 1
  call void @expect_float(float %v19, float 0.0)
  %v20 = extractelement <4 x float> %v17, i32 2
  call void @expect_float(float %v20, float 2.0)
  %v21 = extractelement <4 x float> %v17, i32 3
  call void @expect_float(float %v21, float -0.0)
  %v22 = call half @half(half 0.0)
  %v23 = call half @half(half -0.0)
  %v24 = call half @half(half 0x7FF8000000000000)
  %v25 = call half @llvm.minnum(half %v22, half %v23)
  call void @expect_half(half %v25, half -0.0)
  %v26 = call half @llvm.minnum(half %v23, half %v22)
  call void @expect_half(half %v26, half -0.0)
  %v27 = call half @llvm.maxnum(half %v23, half %v22)
  call void @expect_half(half %v27, half 0.0)
  %v28 = call half @llvm.maxnum(half %v23, half 0.0)
  call void @expect_half(half %v28, half 0.0)
  %v29 = call half @llvm.minnum(half %v23, half 0.0)
  call void @expect_half(half %v29, half -0.0)
  %v30 = call half @llvm.minimumnum(half %v24, half %v23)
  call void @expect_half(half %v30, half -0.0)
  %v31 = call half @llvm.maximumnum(half %v22, half %v24)
  call void @expect_half(half %v31, half 0.0)
  %v32 = insertelement <4 x half> <half 0.0, half 0.0, half 2.0, half -0.0>, half %v23, i32 1
  %v33 = insertelement <4 x half> <half -0.0, half 0.0, half 0.0, half -0.0>, half %v24, i32 2
  %v34 = call half @llvm.vector.reduce.fminimum(<4 x half> %v32)
  call void @expect_half(half %v34, half -0.0)
  %v35 = call half @llvm.vector.reduce.fmaximum(<4 x half> %v33)
  %v36 = fcmp uno half %v35, %v35
  %v37 = zext i1 %v36 to i32
  call void @expect32(i32 %v37, i32 1)
  %v38 = call <4 x half> @llvm.maxnum(<4 x half> %v32, <4 x half> %v33)
  %v39 = extractelement <4 x half> %v38, i32 0
  call void @expect_half(half %v39, half 0.0)
  %v40 = extractelement <4 x half> %v38, i32 1
  call void @expect_half(half %v40, half 0.0)
  %v41 = extractelement <4 x half> %v38, i32 2
  call void @expect_half(half %v41, half 2.0)
  %v42 = extractelement <4 x half> %v38, i32 3
  call void @expect_half(half %v42, half -0.0)
  ret void
}

; Multiples of 1/2 are exact, however large.
define internal void @half_turns() {
  %v1 = call double @double(double 0x4320000000000001)
  %v2 = call {double, double} @llvm.sincospi(double %v1)
  %v3 = extractvalue {double, double} %v2, 0
  call void @expect_double(double %v3, double 1.0)
  %v4 = extractvalue {double, double} %v2, 1
  call void @expect_double(double %v4, double 0.0)
  %v5 = call double @double(double -3.0)
  %v6 = call {double, double} @llvm.sincospi(double %v5)
  %v7 = extractvalue {double, double} %v6, 0
  call void @expect_double(double %v7, double -0.0)
  %v8 = extractvalue {double, double} %v6, 1
  call void @expect_double(double %v8, double -1.0)
  %v9 = call float @float(float 1.5)
  %v10 = call {float, float} @llvm.sincospi(float %v9)
  %v11 = extractvalue {float, float} %v10, 0
  call void @expect_float(float %v11, float -1.0)
  %v12 = extractvalue {float, float} %v10, 1
  call void @expect_float(float %v12, float 0.0)
  %v13 = call half @half(half 0xH3400)
  %v14 = call {half, half} @llvm.sincospi(half %v13)
  %v15 = extractvalue {half, half} %v14, 0
  call void @expect_half(half %v15, half 0xH39A8)
  %v16 = extractvalue {half, half} %v14, 1
  call void @expect_half(half %v16, half 0xH39A8)
  ret void
}

; Other intrinsics of 16-bit floats.
define internal void @shorts() {
  %v1 = call double @double(double 0x3FF0020000000001)
  %v2 = call i16 @llvm.convert.to.fp16(double %v1)
  %v3 = call float @llvm.convert.from.fp16(i16 %v2)
  call void @expect_float(float %v3, float 0x3FF0040000000000)
  %v4 = call half @half(half 0xH0003)
  %v5 = call {half, i32} @llvm.frexp(half %v4)
  %v6 = extractvalue {half, i32} %v5, 0
  call void @expect_half(half %v6, half 0.75)
  %v7 = extractvalue {half, i32} %v5, 1
  call void @expect32(i32 %v7, i32 -22)
  %v8 = call half @llvm.ldexp(half %v4, i32 -1)
  call void @expect_half(half %v8, half 0xH0002)
  %v9 = call bfloat @bfloat(bfloat -2.5)
  %v10 = call i32 @llvm.lround(bfloat %v9)
  call void @expect32(i32 %v10, i32 -3)
  %v11 = call i32 @llvm.fptoui.sat(bfloat %v9)
  call void @expect32(i32 %v11, i32 0)
  %v12 = call bfloat @llvm.arithmetic.fence(bfloat %v9)
  call void @expect_bfloat(bfloat %v12, bfloat -2.5)
  %cell = alloca half
  store half 1.5, ptr %cell
  %v13 = atomicrmw fadd ptr %cell, half 2.0 monotonic
  call void @expect_half(half %v13, half 1.5)
  %v14 = load half, ptr %cell
  call void @expect_half(half %v14, half 3.5)
  ret void
}

; Equal operations differ as the mode does, and the environment can be saved and reset. The flags 31 include "invalid" on every target.
define internal void @strict() strictfp {
  call void @llvm.set.rounding(i32 2)
  %v1 = call i32 @llvm.get.rounding()
  call void @expect32(i32 %v1, i32 2)
  %v2 = call float @llvm.experimental.constrained.fdiv(float 1.0, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @expect_float(float %v2, float 0x3FD5555560000000)
  %v3 = call half @llvm.experimental.constrained.fptrunc(float %v2, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @expect_half(half %v3, half 0xH3556)
  call void @llvm.set.rounding(i32 0)
  %v4 = call i32 @llvm.get.rounding()
  call void @expect32(i32 %v4, i32 0)
  %v5 = call float @llvm.experimental.constrained.fdiv(float 1.0, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @expect_float(float %v5, float 0x3FD5555540000000)
  %v6 = call half @llvm.experimental.constrained.fptrunc(float %v5, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @expect_half(half %v6, half 0xH3555)
  call void @llvm.set.rounding(i32 3)
  %v7 = call i32 @llvm.get.rounding()
  call void @expect32(i32 %v7, i32 3)
  %v8 = call float @llvm.experimental.constrained.fdiv(float 1.0, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @expect_float(float %v8, float 0x3FD5555540000000)
  %v9 = call half @llvm.experimental.constrained.fptrunc(float %v8, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @expect_half(half %v9, half 0xH3555)
  %v10 = call i256 @llvm.get.fpenv()
  %v11 = call i64 @llvm.get.fpmode()
  call void @llvm.reset.fpenv()
  %v12 = call i32 @llvm.get.rounding()
  call void @expect32(i32 %v12, i32 1)
  call void @llvm.set.fpenv(i256 %v10)
  %v13 = call i32 @llvm.get.rounding()
  call void @expect32(i32 %v13, i32 3)
  call void @llvm.reset.fpmode()
  %v14 = call i32 @llvm.get.rounding()
  call void @expect32(i32 %v14, i32 1)
  call void @llvm.set.fpmode(i64 %v11)
  %v15 = call i32 @llvm.get.rounding()
  call void @expect32(i32 %v15, i32 3)
  call void @llvm.reset.fpenv()
  %v16 = call i1 @llvm.experimental.constrained.fcmp(float 0x7FF8000000000000, float 1.0, metadata !"olt", metadata !"fpexcept.strict") strictfp
  %v17 = call i32 @fetestexcept(i32 31)
  %v18 = call i32 @llvm.ctpop(i32 %v17)
  call void @expect32(i32 %v18, i32 0)
  call void @llvm.reset.fpenv()
  %v19 = call i1 @llvm.experimental.constrained.fcmps(float 0x7FF8000000000000, float 1.0, metadata !"olt", metadata !"fpexcept.strict") strictfp
  %v20 = call i32 @fetestexcept(i32 31)
  %v21 = call i32 @llvm.ctpop(i32 %v20)
  call void @expect32(i32 %v21, i32 1)
  call void @llvm.reset.fpenv()
  ret void
}

define void @test_float_intrinsics() {
  call void @directed()
  call void @zeros()
  call void @half_turns()
  call void @shorts()
  call void @strict()
  ret void
}
