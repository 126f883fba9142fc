; An OpenCL kernel that averages each value with its two neighbours in the work-group, through local memory.
target triple = "spirv64"

@tile = internal addrspace(3) global [64 x float] undef, align 4

define spir_kernel void @blur(ptr addrspace(1) %in, ptr addrspace(1) %out) !reqd_work_group_size !0 {
entry:
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %own = call spir_func i64 @_Z12get_local_idj(i32 0)
  %source = getelementptr inbounds float, ptr addrspace(1) %in, i64 %id
  %value = load float, ptr addrspace(1) %source, align 4
  %slot = getelementptr inbounds float, ptr addrspace(3) @tile, i64 %own
  store float %value, ptr addrspace(3) %slot, align 4
  call spir_func void @_Z7barrierj(i32 1)
  %before = call spir_func i64 @_Z7sub_satmm(i64 %own, i64 1)
  %next = add i64 %own, 1
  %after = call spir_func i64 @_Z3minmm(i64 %next, i64 63)
  %left.slot = getelementptr inbounds float, ptr addrspace(3) @tile, i64 %before
  %right.slot = getelementptr inbounds float, ptr addrspace(3) @tile, i64 %after
  %left = load float, ptr addrspace(3) %left.slot, align 4
  %right = load float, ptr addrspace(3) %right.slot, align 4
  %sides = fadd float %left, %right
  %sum = call float @llvm.fmuladd.f32(float %value, float 2.0, float %sides)
  %mean = fmul float %sum, 0.25
  %target = getelementptr inbounds float, ptr addrspace(1) %out, i64 %id
  store float %mean, ptr addrspace(1) %target, align 4
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32)
declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z7barrierj(i32) convergent
declare spir_func i64 @_Z7sub_satmm(i64, i64)
declare spir_func i64 @_Z3minmm(i64, i64)
declare float @llvm.fmuladd.f32(float, float, float)

!0 = !{i32 64, i32 1, i32 1}
