; Each thread scales one number, by a function that a library defines.
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @scale_all(ptr %numbers) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %slot = getelementptr float, ptr %numbers, i32 %thread
  %number = load float, ptr %slot, align 4
  %scaled = call float @scale(float %number)
  store float %scaled, ptr %slot, align 4
  ret void
}

declare float @scale(float)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
