; Each thread looks for its own key in a table, and leaves the loop at the first match or at the table's end.
target datalayout = "e-p:64:64-p1:64:64-p5:32:32-i64:64-n32:64-A5-G1"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @search(ptr addrspace(1) %keys, ptr addrspace(1) %table, i32 %length) {
entry:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %keys, i32 %thread
  %key = load i32, ptr addrspace(1) %slot, align 4
  br label %head

head:
  %i = phi i32 [ 0, %entry ], [ %next, %compare ]
  %more = icmp ult i32 %i, %length
  br i1 %more, label %compare, label %done

compare:
  %cell = getelementptr i32, ptr addrspace(1) %table, i32 %i
  %value = load i32, ptr addrspace(1) %cell, align 4
  %next = add i32 %i, 1
  %matches = icmp eq i32 %value, %key
  br i1 %matches, label %found, label %head

found:
  %is.first = icmp eq i32 %i, 0
  br i1 %is.first, label %done, label %write

write:
  store i32 %i, ptr addrspace(1) %slot, align 4
  br label %done

done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
