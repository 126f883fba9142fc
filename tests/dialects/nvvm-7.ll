; NVVM IR, which is the text of LLVM 7: attributes without types, and intrinsics that are instructions today.
target triple = "nvptx64-nvidia-cuda"

%pair = type { i32, i32 }

declare i32 @llvm.nvvm.brev32(i32)
declare i32 @llvm.nvvm.clz.ll(i64)
declare i32 @llvm.nvvm.popc.i(i32)
declare i32 @llvm.nvvm.abs.i(i32)
declare i32 @llvm.nvvm.min.ui(i32, i32)
declare i32 @llvm.nvvm.max.i(i32, i32)
declare i64 @llvm.nvvm.rotate.right.b64(i64, i32)
declare i64 @llvm.nvvm.swap.lo.hi.b64(i64)
declare float @llvm.nvvm.h2f(i16)
declare i32 @llvm.nvvm.bitcast.f2i(float)
declare i32* @llvm.nvvm.ptr.global.to.gen.p0i32.p1i32(i32 addrspace(1)*)
declare float @llvm.nvvm.atomic.load.add.f32.p0f32(float*, float)
declare i32 @llvm.nvvm.atomic.load.inc.32.p0i32(i32*, i32)

define void @swap(%pair* noalias sret %result, %pair* byval align 4 %pair) {
  %value = load %pair, %pair* %pair
  store %pair %value, %pair* %result
  ret void
}

define i8 @old(i32 %x, i64 %y, i16 %h, i32 addrspace(1)* %counter, float* %sum, i8 %narrow) {
  %reversed = call i32 @llvm.nvvm.brev32(i32 %x)
  %rotated = call i64 @llvm.nvvm.rotate.right.b64(i64 %y, i32 %reversed)
  %swapped = call i64 @llvm.nvvm.swap.lo.hi.b64(i64 %rotated)
  %zeros = call i32 @llvm.nvvm.clz.ll(i64 %swapped)
  %ones = call i32 @llvm.nvvm.popc.i(i32 %x)
  %size = call i32 @llvm.nvvm.abs.i(i32 %x)
  %least = call i32 @llvm.nvvm.min.ui(i32 %zeros, i32 %size)
  %most = call i32 @llvm.nvvm.max.i(i32 %least, i32 %ones)
  %float = call float @llvm.nvvm.h2f(i16 %h)
  %before = call float @llvm.nvvm.atomic.load.add.f32.p0f32(float* %sum, float %float)
  %bits = call i32 @llvm.nvvm.bitcast.f2i(float %before)
  %flat = call i32* @llvm.nvvm.ptr.global.to.gen.p0i32.p1i32(i32 addrspace(1)* %counter)
  %count = call i32 @llvm.nvvm.atomic.load.inc.32.p0i32(i32* %flat, i32 %most)
  %mixed = xor i32 %count, %bits
  %low = trunc i32 %mixed to i8
  %result = sdiv i8 %low, %narrow
  ret i8 %result
}
