; What LLVM 23 writes, and LLVM 22 does not read.
target triple = "amdgpu9.42-amd-amdhsa"

@halves = global [4 x half] [half f0x3C00, half 1.000000e-01, half +inf, half -qnan]
@floats = global [5 x float] [float f0x3727C5AC, float 6.000000e-01, float -inf, float +nan(0x1), float -snan(0x2)]
@doubles = global [3 x double] [double f0x3FF8000000000000, double 0x1.8p3, double -0x1.0p-1074]
@wide = global { bfloat, x86_fp80, fp128 } { bfloat 3.140000e+00, x86_fp80 1.500000e+00, fp128 f0x3FFF8000000000000000000000000001 }

declare void @consume(ptr dead_on_return(4)) #1

define float @scale(i32 %count) #0 prefalign(16) !dbg !3 {
  %wide = uitofp nneg nnan i32 %count to float
  %scaled = fmul float %wide, 6.000000e-01, !dbg !DILocation(line: 2, scope: !3, novel: !1)
  ret float %scaled, !dbg !5
}

attributes #0 = { flatten denormal_fpenv(ieee, float: preservesign|dynamic) }
attributes #1 = { nooutline memory(read, target_mem: none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, dialect: DW_LLVM_LANG_DIALECT_simt, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "scale.py", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "scale", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0, a: -1, b: "", c: true, d: {!1})
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 3, scope: !3, novel: null)
