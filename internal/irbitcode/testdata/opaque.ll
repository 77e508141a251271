; Each kind of record, in text that every release from LLVM 15 on can assemble.
source_filename = "opaque.c"
target triple = "x86_64-linux-gnu"
module asm ".globl mark"
module asm "mark:"

$shared = comdat any
$each = comdat nodeduplicate

@0 = private unnamed_addr constant [3 x i8] c"ab\00"
@raw = internal local_unnamed_addr constant [3 x i8] c"\FFb\80", section "odd", align 32
@shared = linkonce_odr hidden global { i8, i128, half, x86_fp80, fp128 } { i8 -1, i128 -5, half 0xH3C01, x86_fp80 0xKC000A123456789ABCDEF, fp128 0xL00000000000000014000800000000000 }, comdat
@each = weak protected thread_local(initialexec) global [2 x double] [double -0.0, double 1.5], comdat, !associated !4
@least = global <2 x i64> <i64 -9223372036854775808, i64 9223372036854775807>
@bits = global <3 x i5> <i5 -1, i5 poison, i5 3>
@tentative = common dso_local global [9 x i16] zeroinitializer
@outside = external global i32
@segment = external addrspace(257) global i32
@places = constant [2 x ptr] [ptr blockaddress(@jumps, %second), ptr blockaddress(@jumps, %taken)]
@stub = constant i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @callee to i64), i64 ptrtoint (ptr @stub to i64)) to i32)
@1 = internal alias i8, getelementptr (i8, ptr @raw, i64 1)
@chosen = ifunc void (), ptr @resolve

declare coldcc void @rare()
define internal ptr @resolve() section ".text.early" align 64 { ret ptr no_cfi @callee }
declare extern_weak signext i8 @callee(ptr byval(i64), i16 zeroext inreg, ...) cold
declare i32 @personality(...)

define i64 @arithmetic(i64 %x, double %d, <4 x i32> %v, { i8, [2 x ptr] } %s) #0 {
entry:
  br label %earlier
later:
  %late = add nuw nsw i64 %quotient, %rest
  %strict = call double @llvm.experimental.constrained.fadd.f64(double %f, double %f, metadata !"round.upward", metadata !"fpexcept.strict") strictfp
  %less = call i1 @llvm.experimental.constrained.fcmps.f64(double %f, double %d, metadata !"ule", metadata !"fpexcept.strict") strictfp
  %again = icmp sle i64 %late, 7
  br i1 %again, label %earlier, label %done, !prof !0
earlier:
  %n = phi i64 [ %x, %entry ], [ %late, %later ]
  %f = phi nnan double [ %d, %entry ], [ %strict, %later ]
  %quotient = sdiv exact i64 %n, 3
  %rest = urem i64 %n, -2
  switch i64 %n, label %later [ i64 1, label %done  i64 -1, label %never ], !prof !1
done:
  %minus = fneg nsz double %f
  %remainder = frem fast double %minus, 2.5
  %unordered = fcmp ninf uge double %remainder, %d
  %whole = fptoui double %remainder to i65
  %wide = xor i65 %whole, -2
  %frozen = freeze i65 %wide
  %lane = extractelement <4 x i32> %v, i8 3
  %with = insertelement <4 x i32> <i32 1, i32 1, i32 1, i32 1>, i32 %lane, i64 %n
  %mixed = shufflevector <4 x i32> %with, <4 x i32> %v, <2 x i32> <i32 7, i32 poison>
  %member = extractvalue { i8, [2 x ptr] } %s, 1, 1
  %changed = insertvalue { i8, [2 x ptr] } { i8 1, [2 x ptr] [ptr @0, ptr null] }, ptr %member, 1, 0
  %addresses = getelementptr inbounds { i8, [2 x ptr] }, ptr %member, <2 x i32> %mixed, <2 x i32> <i32 1, i32 1>, i64 %x
  %picked = select i1 %unordered, i64 %n, i64 undef
  ret i64 %picked
never:
  unreachable
}

define void @memory(ptr %p, i32 %n, { i8, ptr addrspace(256) } %s, ...) sspstrong {
  %buffer = alloca [16 x i8], i32 %n, align 4294967296
  %v = va_arg ptr %p, i32
  store volatile i32 %v, ptr %buffer, align 1
  %a = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4
  store atomic volatile i32 %a, ptr @outside release, align 8
  %old = atomicrmw nand ptr %p, i32 %a seq_cst
  %pair = cmpxchg weak volatile ptr %p, i32 %old, i32 0 acq_rel monotonic, align 16
  fence syncscope("other") seq_cst
  %far = load i32, ptr addrspace(257) @segment
  %base = extractvalue { i8, ptr addrspace(256) } %s, 1
  %place = getelementptr i32, ptr addrspace(256) %base, i32 %n
  store i32 %far, ptr addrspace(256) %place
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]
  tail call coldcc void @rare()
  %stack = call i64 @llvm.read_register.i64(metadata !2)
  call void @llvm.write_register.i64(metadata !2, i64 %stack)
  call void asm sideeffect alignstack inteldialect "mov $0, $1", "=*m,r"(ptr elementtype(i32) %p, i32 %n)
  ret void
}

define i8 @jumps(ptr %to) personality ptr @personality {
  callbr void asm "jmp ${0:l}", "!i"() to label %taken [label %second]
taken:
  indirectbr ptr %to, [label %second, label %first]
first:
  %r = invoke signext i8 (ptr, i16, ...) @callee(ptr byval(i64) %to, i16 3, float 1.0, ptr blockaddress(@jumps, %first)) to label %second unwind label %pad
second:
  %t = musttail call i8 @jumps(ptr %to)
  ret i8 %t
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @outside filter [1 x ptr] [ptr null]
  resume { ptr, i32 } %caught
}

declare void @llvm.assume(i1)
declare i64 @llvm.read_register.i64(metadata)
declare void @llvm.write_register.i64(metadata, i64)
declare double @llvm.experimental.constrained.fadd.f64(double, double, metadata, metadata)
declare i1 @llvm.experimental.constrained.fcmps.f64(double, double, metadata, metadata)

attributes #0 = { nounwind strictfp uwtable alignstack=32 "frame-pointer"="non-leaf" "target-cpu"="znver2" "stackrealign" }

!llvm.module.flags = !{!3, !5, !6}
!0 = !{!"branch_weights", i32 -1, i32 0}
!1 = !{!"branch_weights", i32 5, i32 6, i32 7}
!2 = !{!"rsp"}
!3 = !{i32 7, !"PIE Level", i32 2}
!4 = !{ptr @raw}
!5 = !{i32 1, !"target-abi", !"lp64"}
!6 = !{i32 8, !"cf-protection-return", i32 1}
