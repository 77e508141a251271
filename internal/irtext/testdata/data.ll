; Initialisers without addresses, whose bytes are also compared with llc's.
@bits = global { i1, i7, i24, i33 } { i1 true, i7 -1, i24 -2, i33 -3 }
@wide = global { i8, i65, i128, i200 } { i8 1, i65 -1, i128 18446744073709551616, i200 -2 }
@hex = global [3 x i16] [i16 u0xBEEF, i16 s0x0FF, i16 -32768]
@floats = global [5 x float] [float 1.5, float -0.0, float 0x36A0000000000000, float 0x7FF4000000000000, float 0xFFF0000000000000]
@doubles = global [3 x double] [double 0.1, double -4.9406564584124654e-324, double 0x1]
@halves = global { half, half, half, bfloat, bfloat } { half 1.0, half 0xH7C01, half 0x3E70000000000000, bfloat -2.0, bfloat 0xR7FC1 }
@quad = global { i8, fp128 } { i8 1, fp128 0xL00000000000000013FFF800000000000 }
@extended = global x86_fp80 0xK3FFF8000000000000001
@text = global [6 x i8] c"\\\22\00\q\FF"
@packed = global { i8, <{ i8, i32 }>, i16 } { i8 1, <{ i8, i32 }> <{ i8 2, i32 3 }>, i16 4 }
@pointers = global { i8, ptr, ptr } { i8 1, ptr null, ptr inttoptr (i32 -1 to ptr) }
@vectors = global { i8, <4 x i32>, <3 x i16> } { i8 1, <4 x i32> splat (i32 2), <3 x i16> <i16 3, i16 poison, i16 4> }
@mask = global <10 x i1> <i1 1, i1 0, i1 1, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1>
@gap = global { i8, [40 x i8], {}, i8, i32 } { i8 1, [40 x i8] zeroinitializer, {} {}, i8 2, i32 undef }
@offset = global i32 ptrtoint (ptr getelementptr ({ i8, i64, [4 x ptr] }, ptr null, i32 1, i32 2, i8 -1) to i32)
@recast = global <2 x i16> bitcast (float 1.0 to <2 x i16>)
