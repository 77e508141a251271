; Forms that only older releases of LLVM write, on a 32-bit target.
target triple = "armv7-unknown-linux-gnueabihf"

%list = type { %list*, i64, void (%list*)* }

@0 = private global [2 x %list] zeroinitializer, align 8
@next = global i8* bitcast (%list* getelementptr inbounds ([2 x %list], [2 x %list]* @0, i32 0, i32 1) to i8*), align 4
@arithmetic = global [4 x i8] [i8 sdiv (i8 -7, i8 2), i8 srem (i8 -7, i8 2), i8 ashr (i8 -128, i8 3), i8 udiv (i8 -1, i8 16)]
@compared = global [2 x i8] [i8 zext (i1 icmp slt (i8 -1, i8 0) to i8), i8 sext (i1 fcmp ult (double 0x7FF8000000000000, double 0.0) to i8)]
@rounded = global float fadd (float uitofp (i32 16777217 to float), float fptrunc (double 2.0 to float))
@lane = global i8 extractelement (<2 x i8> shufflevector (<2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>, <2 x i32> <i32 0, i32 3>), i32 1)
@chosen = global i8** select (i1 false, i8** null, i8** @next)
@same = alias i8*, i8** @next

declare void @llvm.memcpy.p0i8.p0i8.i32(i8* nocapture, i8* nocapture readonly, i32, i32, i1)
declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
declare arm_aapcs_vfpcc signext i8 @by_value(%list* byval, i16 zeroext) returns_twice

define i32 @walk(%list*, <4 x i32>) #0 {
  %3 = getelementptr %list, %list* %0, i32 -1, i32 2
  %4 = load void (%list*)*, void (%list*)** %3
  %5 = bitcast %list* %0 to i8*
  call void @llvm.dbg.value(metadata i8* %5, i64 0, metadata !0, metadata !DIExpression())
  call void @llvm.lifetime.start.p0i8(i64 24, i8* %5)
  call void @llvm.memcpy.p0i8.p0i8.i32(i8* %5, i8* null, i32 24, i32 4, i1 true)
  call void %4(%list* %0)
  call arm_aapcs_vfpcc i8 bitcast (i8* bitcast (i8 (%list*, i16)* @by_value to i8*) to i8 (%list*, i16)*)(%list* %0, i16 1)
  call i32 @llvm.objectsize.i32.p0i8(i8* %5, i1 true)
  call i32 @llvm.experimental.vector.reduce.umax.v4i32(<4 x i32> %1)
  br i1 icmp ne (i8** @next, i8** null), label %9, label %9, !prof !1
; <label>:9:
  ret i32 mul (i32 ptrtoint (i8** @next to i32), i32 3)
}

attributes #0 = { argmemonly "no-frame-pointer-elim"="false" "no-frame-pointer-elim-non-leaf" "use-soft-float"="false" }

!llvm.module.flags = !{!2}

!0 = distinct !DILocalVariable(name: "p)", flags: DIFlagArtificial | DIFlagObjectPointer)
!1 = !{!"branch_weights", i32 0, i32 -1}
!2 = !{i32 1, !"target-abi", !"aapcs"}
