; Tuples, every debug node with every field, and debug records.

@variable = global i32 0, !dbg !40

define void @records(i32 %n, ptr %p) !dbg !50 {
entry:
  %slot = alloca i32, !DIAssignID !57
    #dbg_declare(ptr %slot, !52, !DIExpression(), !54)
    #dbg_assign(i1 poison, !53, !DIExpression(), !57, ptr %slot, !DIExpression(DW_OP_deref), !54)
    #dbg_value(i32 %later, !53, !DIExpression(DW_OP_plus_uconst, 18446744073709551615, DW_OP_stack_value), !55)
    #dbg_value(!DIArgList(i32 %n, i32 7), !53, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !54)
    #dbg_value(!{}, !53, !DIExpression(DW_OP_LLVM_convert, 8, DW_ATE_signed, DW_OP_LLVM_fragment, 0, 8), !54)
    #dbg_declare_value(i32 %n, !53, !DIExpression(), !54)
    #dbg_label(!56, !54)
  %later = add i32 %n, 1, !dbg !DILocation(line: 2, scope: !50), !\31odd\20kind !1
  ret void, !dbg !55
}

!llvm.dbg.cu = !{!10}
!llvm.module.flags = !{!5}
!tuples = !{!0, !1, !2}
!tuples = !{!3, !DIExpression()}
!n\C3\A4me = !{}
!nodes = !{!11, !20, !21, !22, !23, !24, !25, !26, !27, !28, !29, !30, !31, !32, !33, !34, !35, !36, !37, !38, !39, !42, !43, !44, !45, !46, !60, !61}

!0 = !{}
!1 = !{null, !"text \22\00", i1 true, double 1.0, ptr @variable, <2 x i8> <i8 1, i8 2>, !{!{!0}}, !99}
!2 = distinct !{!2, !3}
!3 = !{!2, i64 ptrtoint (ptr @records to i64)}
!5 = !{i32 2, !"Debug Info Version", i32 3}
!99 = !{!"numbers may have gaps"}

!10 = distinct !DICompileUnit(language: DW_LANG_C11, file: !11, producer: "p", isOptimized: true, flags: "-O", runtimeVersion: 2, splitDebugFilename: "a.dwo", emissionKind: FullDebug, enums: !{!25}, retainedTypes: !{!20}, globals: !{!40}, imports: !{!37}, macros: !{!39}, dwoId: 18446744073709551615, splitDebugInlining: false, debugInfoForProfiling: true, nameTableKind: GNU, rangesBaseAddress: true, sysroot: "/", sdk: "s")
!11 = !DIFile(filename: "a.c", directory: "/src", checksumkind: CSK_MD5, checksum: "0123456789abcdef0123456789abcdef", source: "int\0A")
!20 = !DIBasicType(tag: DW_TAG_base_type, name: "int", size: 32, align: 32, dataSize: 17, encoding: DW_ATE_signed, num_extra_inhabitants: 2, flags: DIFlagBigEndian)
!21 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "p", scope: !11, file: !11, line: 1, baseType: null, size: 64, align: 64, offset: 0, flags: DIFlagArtificial | DIFlagObjectPointer, dwarfAddressSpace: 3, annotations: !0)
!22 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !21, ptrAuthKey: 1, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 9, ptrAuthIsaPointer: true, ptrAuthAuthenticatesNullValues: true)
!23 = !DIDerivedType(tag: DW_TAG_member, name: "bits", scope: !24, baseType: !20, size: !DIExpression(DW_OP_constu, 1), offset: !DIExpression(DW_OP_constu, 2), flags: DIFlagBitField | 2, extraData: i64 0)
!24 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "s", scope: !35, file: !11, line: 2, baseType: !20, size: 64, align: 32, offset: 8, flags: DIFlagTypePassByValue, elements: !{!23}, runtimeLang: DW_LANG_C_plus_plus, vtableHolder: !24, templateParams: !{!33, !34}, identifier: "_ZTS1s", annotations: !0, num_extra_inhabitants: 1, specification: !25)
!25 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "e", enumKind: DW_APPLE_ENUM_KIND_Closed, elements: !{!DIEnumerator(name: "low", value: -170141183460469231731687303715884105728), !DIEnumerator(name: "high", value: 18446744073709551615, isUnsigned: true)})
!26 = !DICompositeType(tag: DW_TAG_array_type, baseType: !20, elements: !{!28, !29}, dataLocation: !DIExpression(DW_OP_push_object_address), associated: !41, allocated: !41, rank: 2, bitStride: i64 3)
!27 = !DICompositeType(tag: DW_TAG_variant_part, discriminator: !23)
!28 = !DISubrange(count: -1, lowerBound: 1, stride: !41)
!29 = !DIGenericSubrange(lowerBound: 1, upperBound: !41, stride: !DIExpression(DW_OP_constu, 4))
!30 = !DISubrangeType(name: "r", file: !11, line: 3, scope: !11, baseType: !20, size: 8, align: 8, flags: DIFlagPublic, lowerBound: i32 -3, upperBound: i32 9, stride: i32 1, bias: i32 3)
!31 = !DIFixedPointType(tag: DW_TAG_base_type, name: "q", size: 32, align: 32, encoding: DW_ATE_signed_fixed, flags: DIFlagLittleEndian, kind: Rational, numerator: -1, denominator: 3)
!32 = !DIStringType(tag: DW_TAG_string_type, name: "str", stringLength: !41, stringLengthExpression: !DIExpression(), stringLocationExpression: !DIExpression(), size: 8, align: 8, encoding: DW_ATE_ASCII)
!33 = !DITemplateTypeParameter(name: "T", type: !20, defaulted: true)
!34 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_template_param, name: "V", type: !20, defaulted: true, value: !"vector")
!35 = !DINamespace(name: "n", scope: null, exportSymbols: true)
!36 = !DIModule(scope: null, name: "m", configMacros: "-DX", includePath: "/i", apinotes: "n", file: !11, line: 4, isDecl: true)
!37 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "i", scope: !10, entity: !36, file: !11, line: 5, elements: !0)
!38 = !DIObjCProperty(name: "o", file: !11, line: 6, setter: "set", getter: "get", attributes: 7, type: !20)
!39 = !DIMacroFile(type: DW_MACINFO_start_file, line: 7, file: !11, nodes: !{!DIMacro(type: DW_MACINFO_define, line: 8, name: "M", value: "1")})
!40 = !DIGlobalVariableExpression(var: !41, expr: !DIExpression())
!41 = distinct !DIGlobalVariable(name: "variable", linkageName: "v", scope: !10, file: !11, line: 9, type: !20, isLocal: false, isDefinition: true, declaration: !23, templateParams: !{!33}, align: 32, annotations: !0)
!42 = !DICommonBlock(scope: !50, declaration: !41, name: "c", file: !11, line: 10)
!43 = !GenericDINode(tag: 4242, header: "h\00", operands: {!0, null, !"s"})
!44 = !DISubroutineType(flags: DIFlagLValueReference, cc: DW_CC_LLVM_Swift, types: !{null, !20})
!45 = !DISubprogram(name: "method", scope: !24, type: !44, containingType: !24, virtuality: DW_VIRTUALITY_virtual, virtualIndex: 2, thisAdjustment: -8, isLocal: true, isDefinition: false, isOptimized: true)
!46 = !DIFixedPointType(name: "b", size: 16, encoding: DW_ATE_unsigned_fixed, kind: Binary, factor: -4)
!50 = distinct !DISubprogram(name: "records", linkageName: "r", scope: !11, file: !11, line: 11, type: !44, scopeLine: 12, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !10, templateParams: !{!33}, declaration: !45, retainedNodes: !{!52, !56}, thrownTypes: !{!24}, annotations: !0, targetFuncName: "t", keyInstructions: true)
!51 = distinct !DILexicalBlock(scope: !50, file: !11, line: 13, column: 1)
!52 = !DILocalVariable(name: "n", arg: 1, scope: !50, file: !11, line: 14, type: !20, flags: DIFlagArtificial, align: 32, annotations: !0)
!53 = !DILocalVariable(name: "local", scope: !51, type: !20)
!54 = !DILocation(line: 15, column: 2, scope: !DILexicalBlockFile(scope: !51, file: !11, discriminator: 3), isImplicitCode: true, atomGroup: 1, atomRank: 2)
!55 = !DILocation(line: 16, scope: !50, inlinedAt: !54)
!56 = !DILabel(scope: !50, name: "l", file: !11, line: 17, column: 3, isArtificial: true, coroSuspendIdx: 1)
!57 = distinct !DIAssignID()
!60 = !DISubrange(upperBound: 4)
!61 = !DIGenericSubrange(count: 3, lowerBound: 0, stride: 1)
