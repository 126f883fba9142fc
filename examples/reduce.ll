; Each block of 128 threads sums 128 floats, halving the number of busy threads at each step.
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@partial = internal addrspace(3) global [128 x float] undef, align 4

define ptx_kernel void @reduce(ptr noalias %sums, ptr noalias %values) "nvvm.reqntid"="128" {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %threads = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %block.wide = zext i32 %block to i64
  %threads.wide = zext i32 %threads to i64
  %thread.wide = zext i32 %thread to i64
  %first = mul i64 %block.wide, %threads.wide
  %index = add i64 %first, %thread.wide
  %source = getelementptr inbounds float, ptr %values, i64 %index
  %value = load float, ptr %source, align 4
  %own = getelementptr inbounds float, ptr addrspace(3) @partial, i32 %thread
  store float %value, ptr addrspace(3) %own, align 4
  br label %step

step:
  %width = phi i32 [ %threads, %entry ], [ %half, %next ]
  %half = lshr i32 %width, 1
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %busy = icmp ult i32 %thread, %half
  br i1 %busy, label %add, label %next

add:
  %partner = add i32 %thread, %half
  %other = getelementptr inbounds float, ptr addrspace(3) @partial, i32 %partner
  %left = load float, ptr addrspace(3) %own, align 4
  %right = load float, ptr addrspace(3) %other, align 4
  %sum = fadd float %left, %right
  store float %sum, ptr addrspace(3) %own, align 4
  br label %next

next:
  %more = icmp ugt i32 %half, 1
  br i1 %more, label %step, label %finish

finish:
  %leads = icmp eq i32 %thread, 0
  br i1 %leads, label %write, label %done

write:
  %total = load float, ptr addrspace(3) @partial, align 4
  %target = getelementptr inbounds float, ptr %sums, i64 %block.wide
  store float %total, ptr %target, align 4
  br label %done

done:
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)
