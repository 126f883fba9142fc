; A valid kernel with two faults, of which `lowerdb check` warns.
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @shift(ptr %cells, i32 %count) "nvvm.reqntid"="128" {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %inside = icmp ult i32 %thread, %count
  br i1 %inside, label %work, label %done

work:
  %cell = getelementptr i32, ptr %cells, i32 %thread
  %value = load i32, ptr %cell, align 4
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %is.last = icmp eq i32 %thread, 255
  %next = getelementptr i32, ptr %cell, i32 1
  %target = select i1 %is.last, ptr %cells, ptr %next
  store i32 %value, ptr %target, align 4
  br label %done

done:
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)
