; Two units, as after link-time optimisation. One has a Rust enum and a function, and the other a call of that, inlined.
; A debugger stops in stop, and prints what each "print" comment names.
; print variants::some -> variants::Maybe::Some(7)
; print variants::none -> variants::Maybe::None
; up
; print doubled -> 12
; up
; print pair -> {low = 6, high = -4}
; print split -> {low = 10, high = 20}

@some = global { i32, i32 } { i32 1, i32 7 }, !dbg !20
@none = global { i32, i32 } zeroinitializer, !dbg !22
@split.high = global i32 20, !dbg !52
@input = global i32 6

define void @stop() noinline !dbg !30 {
  ret void, !dbg !31
}

define i32 @main() !dbg !40 {
  %x = load volatile i32, ptr @input, !dbg !42
    #dbg_value(i32 %x, !41, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !42)
    #dbg_value(i32 -4, !41, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !42)
    #dbg_value(!DIArgList(i32 %x, i32 2), !33, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_mul, DW_OP_stack_value), !43)
  call void @stop(), !dbg !43
  store volatile i32 %x, ptr @input, !dbg !42
  ret i32 0, !dbg !42
}

!llvm.dbg.cu = !{!1, !3}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: FullDebug, globals: !{!20, !22})
!2 = !DIFile(filename: "variants.rs", directory: "/one")
!3 = distinct !DICompileUnit(language: DW_LANG_C11, file: !4, emissionKind: FullDebug, globals: !{!51, !52})
!4 = !DIFile(filename: "odd \22name\22 \5C\C3\A9.c", directory: "/two")
!5 = !DINamespace(name: "variants", scope: null)
!6 = !DIBasicType(name: "i32", size: 32, encoding: DW_ATE_signed)
!7 = !DISubroutineType(types: !{null})

!10 = !DICompositeType(tag: DW_TAG_structure_type, name: "Maybe", scope: !5, size: 64, align: 32, elements: !{!11})
!11 = !DICompositeType(tag: DW_TAG_variant_part, scope: !10, size: 64, elements: !{!13, !14}, discriminator: !12)
!12 = !DIDerivedType(tag: DW_TAG_member, scope: !10, baseType: !6, size: 32, flags: DIFlagArtificial)
!13 = !DIDerivedType(tag: DW_TAG_member, name: "None", scope: !11, baseType: !15, size: 64, extraData: i32 0)
!14 = !DIDerivedType(tag: DW_TAG_member, name: "Some", scope: !11, baseType: !16, size: 64, extraData: i128 1)
!15 = !DICompositeType(tag: DW_TAG_structure_type, name: "None", scope: !10, size: 64, elements: !{})
!16 = !DICompositeType(tag: DW_TAG_structure_type, name: "Some", scope: !10, size: 64, elements: !{!17})
!17 = !DIDerivedType(tag: DW_TAG_member, name: "__0", scope: !16, baseType: !6, size: 32, offset: 32)

!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "some", scope: !5, file: !2, line: 1, type: !10, isLocal: false, isDefinition: true)
!22 = !DIGlobalVariableExpression(var: !23, expr: !DIExpression())
!23 = distinct !DIGlobalVariable(name: "none", scope: !5, file: !2, line: 2, type: !10, isLocal: false, isDefinition: true)

!30 = distinct !DISubprogram(name: "stop", scope: !2, file: !2, line: 3, type: !7, spFlags: DISPFlagDefinition, unit: !1)
!31 = !DILocation(line: 3, scope: !30)
!32 = distinct !DISubprogram(name: "twice", scope: !2, file: !2, line: 4, type: !7, spFlags: DISPFlagDefinition, unit: !1, retainedNodes: !{!33})
!33 = !DILocalVariable(name: "doubled", scope: !32, file: !2, line: 5, type: !6)

!40 = distinct !DISubprogram(name: "main", scope: !4, file: !4, line: 1, type: !7, spFlags: DISPFlagDefinition, unit: !3)
!41 = !DILocalVariable(name: "pair", scope: !40, file: !4, line: 2, type: !45)
!42 = !DILocation(line: 2, scope: !40)
!43 = !DILocation(line: 6, scope: !32, inlinedAt: !44)
!44 = distinct !DILocation(line: 3, scope: !40)
!45 = !DICompositeType(tag: DW_TAG_structure_type, name: "Pair", size: 64, elements: !{!46, !47})
!46 = !DIDerivedType(tag: DW_TAG_member, name: "low", scope: !45, baseType: !6, size: 32)
!47 = !DIDerivedType(tag: DW_TAG_member, name: "high", scope: !45, baseType: !6, size: 32, offset: 32)

!50 = distinct !DIGlobalVariable(name: "split", scope: !3, file: !4, line: 1, type: !45, isLocal: true, isDefinition: true)
!51 = !DIGlobalVariableExpression(var: !50, expr: !DIExpression(DW_OP_constu, 10, DW_OP_stack_value, DW_OP_LLVM_fragment, 0, 32))
!52 = !DIGlobalVariableExpression(var: !50, expr: !DIExpression(DW_OP_LLVM_fragment, 32, 32))
