; What LLVM 19 and later add: flags, ranges and debug records.
source_filename = "recent.c"

@table = constant [4 x ptr] zeroinitializer
@point = constant ptr getelementptr inbounds nuw inrange(-8, 24) (i8, ptr @table, i64 8)

define range(i128 0, -1) i128 @flags(i64 range(i64 -4, 9) %x, ptr initializes((0, 4), (8, 12)) %p) memory(argmem: write) !dbg !3 {
    #dbg_value(i64 %x, !4, !DIExpression(), !5)
  %small = trunc nuw nsw i64 %x to i32, !dbg !5
  %marked = or disjoint i32 %small, 1, !dbg !5
    #dbg_value(!DIArgList(i64 %x, i32 %small), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !5)
    #dbg_declare(ptr %p, !4, !DIExpression(), !5)
  %real = uitofp nneg i32 %marked to float
  %place = getelementptr nusw nuw i32, ptr %p, i32 %marked
  %old = atomicrmw uinc_wrap ptr %place, i32 1 monotonic
  %zero = icmp eq i32 %old, 0
  br i1 %zero, label %yes, label %no, !dbg !5, !prof !6
yes:
  %wide = zext nneg i32 %old to i128
  ret i128 %wide
no:
  ret i128 18446744073709551616
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "recent.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "flags", file: !1, line: 100000, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 100001, column: 40, scope: !3)
!6 = !{!"branch_weights", !"expected", i32 2000, i32 1}
