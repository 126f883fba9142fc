; Each thread resets one particle from a template, and pushes an entry on the front of its history.
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%particle = type { <2 x float>, i16, ptr }

define ptx_kernel void @reset(ptr %particles, ptr %template, ptr %histories, i32 %count) {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %particle = getelementptr %particle, ptr %particles, i32 %id
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %particle, ptr align 8 %template, i64 24, i1 false)
  %history = getelementptr [64 x float], ptr %histories, i32 %id
  %older = getelementptr float, ptr %history, i32 1
  %kept = and i32 %count, 63
  %bytes = shl i32 %kept, 2
  call void @llvm.memmove.p0.p0.i32(ptr align 4 %older, ptr align 4 %history, i32 %bytes, i1 false)
  call void @llvm.memset.p0.i64(ptr align 4 %history, i8 63, i64 4, i1 false)
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
