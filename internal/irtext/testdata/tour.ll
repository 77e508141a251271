; A little of everything that the reader serves. Tests lay it out anew and mutate it.
source_filename = "tour.c"
target triple = "x86_64-unknown-linux-gnu"

%point = type { i8, i32, [2 x double] }
%packed = type <{ i8, i32 }>
%hidden = type opaque

$shared = comdat any

@text = private unnamed_addr constant [12 x i8] c"} ; \22{ /*\0A!\00", align 1
@origin = dso_local global %point { i8 -1, i32 7, [2 x double] [double 1.5, double 0x4000000000000000] }, align 8
@"tight fit" = internal global %packed <{ i8 1, i32 258 }>, section ".data.tight"
@inside = hidden constant ptr getelementptr inbounds (%point, ptr @origin, i64 0, i32 2, i64 1)
@distance = constant i32 trunc (i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @distance to i64)) to i32)
@lanes = weak_odr global <4 x i16> splat (i16 3), comdat($shared)
@zeros = common global [100 x i64] zeroinitializer
@far = external global %hidden
@maybe = extern_weak global i32
@other = alias i32, getelementptr (i8, ptr @origin, i64 4)

declare i32 @printf(ptr noundef, ...)
declare void @take(ptr byval(%point) align 8, i8 signext, ptr captures(none))
declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)

define internal fastcc i32 @sum(ptr %first, i32 %count) #0 {
entry:
  %none = icmp eq i32 %count, 0
  br i1 %none, label %done, label %loop, !prof !1

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %field = getelementptr inbounds nuw %point, ptr %first, i32 %i, i32 1
  %value = load i32, ptr %field, align 4, !range !2
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %total, i32 %value)
  %more = extractvalue { i32, i1 } %pair, 0
  %next = add nuw nsw i32 %i, 1
  %again = icmp samesign ult i32 %next, %count
  br i1 %again, label %loop, label %done

done:
  %result = phi i32 [ 0, %entry ], [ %more, %loop ]
  ret i32 %result
}

define zeroext i16 @mix(i64 %key, double %x, <4 x float> %v, ...) #1 {
entry:
  %list = alloca [24 x i8], align 16
  %room = alloca i32, i64 %key
  call void @llvm.va_start.p0(ptr %list)
  %extra = va_arg ptr %list, i32
  switch i64 %key, label %wide [
    i64 -3, label %floats
    i64 40, label %vectors
  ]

floats:
  %half = fmul nnan contract double %x, 5.000000e-01
  %single = fptrunc double %half to float
  %negated = fneg float %single
  %less = fcmp ult float %negated, 0x3FF8000000000000
  %whole = fptosi float %negated to i16
  %picked = select i1 %less, i16 %whole, i16 9
  ret i16 %picked

vectors:
  %put = insertelement <4 x float> %v, float 2.0, i32 1
  %mixed = shufflevector <4 x float> %put, <4 x float> zeroinitializer, <2 x i32> <i32 5, i32 poison>
  %cast = bitcast <2 x float> %mixed to <4 x i16>
  %masked = and <4 x i16> %cast, <i16 1, i16 2, i16 undef, i16 4>
  %lane = extractelement <4 x i16> %masked, i64 %key
  ret i16 %lane

wide:
  %big = sext i32 %extra to i100
  %shifted = ashr exact i100 %big, 3
  %huge = xor i100 %shifted, 633825300114114700748351602687
  %frozen = freeze i100 %huge
  %both = insertvalue { i8, { i100, ptr } } poison, i100 %frozen, 1, 0
  store volatile { i8, { i100, ptr } } %both, ptr %room, align 4
  unreachable
}

define i32 @main() {
  %1 = alloca %point
  call void @llvm.lifetime.start.p0(ptr %1)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %1, ptr align 4 @origin, i64 24, i1 false)
  call void @take(ptr byval(%point) align 8 %1, i8 signext 1, ptr null)
  %2 = tail call fastcc i32 @sum(ptr @origin, i32 1) #0
  %3 = call i32 asm sideeffect "", "=r,0,~{memory}"(i32 %2)
  br label %4

4:
  %5 = call i32 (ptr, ...) @printf(ptr @text, i32 %3, i64 ptrtoint (ptr @maybe to i64))
  ret i32 0
}

attributes #0 = { cold nounwind memory(argmem: read) }
attributes #1 = { optsize "frame-pointer"="all" "target-features"="+sse2" "note"="} define {" }

!llvm.module.flags = !{!0}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{!"branch_weights", i32 1, i32 2000}
!2 = !{i32 0, i32 1000}
