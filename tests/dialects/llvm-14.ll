; Typed pointers, expressions that are no longer constants, and debug intrinsics.
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%pair = type { i32, float }

@table = addrspace(1) global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16
@weak = extern_weak global i32
@erased = global i8* bitcast (void (%pair*)* @take to i8*)

declare void @take(%pair* byval(%pair) align 4)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x() nounwind readnone
declare void @llvm.memcpy.p0i8.p1i8.i64(i8* nocapture writeonly, i8 addrspace(1)* nocapture readonly, i64, i1 immarg)
declare void @llvm.dbg.declare(metadata, metadata, metadata)
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.dbg.addr(metadata, metadata, metadata)
declare void @llvm.dbg.label(metadata)

define void @kernel(i64 addrspace(1)* %out) !dbg !5 {
entry:
  %slot = alloca %pair, align 4
  call void @llvm.dbg.declare(metadata %pair* %slot, metadata !8, metadata !DIExpression()), !dbg !10
  %bytes = bitcast %pair* %slot to i8*
  call void @llvm.memcpy.p0i8.p1i8.i64(i8* align 4 %bytes, i8 addrspace(1)* align 16 bitcast ([4 x i32] addrspace(1)* @table to i8 addrspace(1)*), i64 8, i1 false)
  call void @take(%pair* byval(%pair) align 4 %slot), !dbg !10
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !10
  call void @llvm.dbg.value(metadata i32 %id, metadata !9, metadata !DIExpression()), !dbg !10
  call void @llvm.dbg.addr(metadata i8* %bytes, metadata !9, metadata !DIExpression()), !dbg !10
  br i1 icmp ne (i32* @weak, i32* null), label %present, label %done

present:
  call void @llvm.dbg.label(metadata !11), !dbg !10
  store i64 and (i64 ptrtoint (i32* @weak to i64), i64 255), i64 addrspace(1)* %out, align 8
  br label %done

done:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}
!nvvm.annotations = !{!4}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "kernel.cu", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"Dwarf Version", i32 2}
!4 = !{void (i64 addrspace(1)*)* @kernel, !"kernel", i32 1, !"maxntidx", i32 64}
!5 = distinct !DISubprogram(name: "kernel", file: !1, line: 1, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DISubroutineType(cc: DW_CC_LLVM_OpenCLKernel, types: !{})
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DILocalVariable(name: "slot", scope: !5, file: !1, line: 2, type: !7)
!9 = !DILocalVariable(name: "id", scope: !5, file: !1, line: 3, type: !7)
!10 = !DILocation(line: 3, column: 5, scope: !5)
!11 = !DILabel(scope: !5, name: "present", file: !1, line: 4)
