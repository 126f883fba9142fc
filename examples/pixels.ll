; Each thread brightens one pixel of three bytes, and adds its square to a sum of 128 bits.
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @brighten(ptr %pixels, ptr %sums, float %gain) "nvvm.maxntid"="256" {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %place = getelementptr [3 x i8], ptr %pixels, i32 %thread
  %pixel = load <3 x i8>, ptr %place, align 1
  %colour = uitofp <3 x i8> %pixel to <3 x float>
  %first = insertelement <3 x float> poison, float %gain, i32 0
  %gains = shufflevector <3 x float> %first, <3 x float> poison, <3 x i32> zeroinitializer
  %scaled = fmul <3 x float> %colour, %gains
  %bright = call <3 x i8> @llvm.fptoui.sat.v3i8.v3f32(<3 x float> %scaled)
  store <3 x i8> %bright, ptr %place, align 1

  %packed = bitcast <3 x i8> %bright to i24
  %wide = zext i24 %packed to i128
  %square = mul i128 %wide, %wide
  %slot = getelementptr i128, ptr %sums, i32 %thread
  %old = load i128, ptr %slot, align 16
  %sum = add i128 %old, %square
  store i128 %sum, ptr %slot, align 16
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare <3 x i8> @llvm.fptoui.sat.v3i8.v3f32(<3 x float>)
