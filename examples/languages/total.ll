; ModuleID = 'total.cu'
source_filename = "total.cu"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@_ZZ5totalE7of_warp = internal unnamed_addr addrspace(3) global [32 x i32] undef, align 4

; Function Attrs: convergent mustprogress noinline norecurse nounwind
define dso_local ptx_kernel void @total(ptr noundef readonly captures(none) %terms, i32 noundef %count, ptr noundef captures(none) %sum) local_unnamed_addr #0 {
entry:
  %0 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %1 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %mul = mul i32 %0, %1
  %2 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %add = add i32 %mul, %2
  %cmp42 = icmp ult i32 %add, %count
  br i1 %cmp42, label %for.body.lr.ph, label %for.cond.cleanup

for.body.lr.ph:                                   ; preds = %entry
  %3 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  %mul6 = mul i32 %3, %1
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body, %entry
  %own.0.lcssa = phi i32 [ 0, %entry ], [ %add3, %for.body ]
  %4 = tail call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %own.0.lcssa, i32 16, i32 31)
  %add.i = add nsw i32 %4, %own.0.lcssa
  %5 = tail call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %add.i, i32 8, i32 31)
  %add.1.i = add nsw i32 %5, %add.i
  %6 = tail call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %add.1.i, i32 4, i32 31)
  %add.2.i = add nsw i32 %6, %add.1.i
  %7 = tail call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %add.2.i, i32 2, i32 31)
  %add.3.i = add nsw i32 %7, %add.2.i
  %8 = tail call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %add.3.i, i32 1, i32 31)
  %rem = and i32 %2, 31
  %cmp10 = icmp eq i32 %rem, 0
  br i1 %cmp10, label %if.then, label %if.end

for.body:                                         ; preds = %for.body.lr.ph, %for.body
  %own.044 = phi i32 [ 0, %for.body.lr.ph ], [ %add3, %for.body ]
  %i.043 = phi i32 [ %add, %for.body.lr.ph ], [ %add7, %for.body ]
  %idxprom = zext i32 %i.043 to i64
  %arrayidx = getelementptr inbounds nuw i32, ptr %terms, i64 %idxprom
  %9 = load i32, ptr %arrayidx, align 4, !tbaa !4
  %add3 = add nsw i32 %9, %own.044
  %add7 = add i32 %i.043, %mul6
  %cmp = icmp ult i32 %add7, %count
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !llvm.loop !8

if.then:                                          ; preds = %for.cond.cleanup
  %div35 = lshr exact i32 %2, 5
  %idxprom12 = zext nneg i32 %div35 to i64
  %arrayidx13 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(3) @_ZZ5totalE7of_warp to ptr), i64 %idxprom12
  %add.4.i = add nsw i32 %8, %add.3.i
  store i32 %add.4.i, ptr %arrayidx13, align 4, !tbaa !4
  br label %if.end

if.end:                                           ; preds = %if.then, %for.cond.cleanup
  tail call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %cmp15 = icmp samesign ult i32 %2, 32
  br i1 %cmp15, label %if.then16, label %if.end29

if.then16:                                        ; preds = %if.end
  %div1936 = lshr i32 %1, 5
  %cmp20 = icmp samesign ult i32 %2, %div1936
  br i1 %cmp20, label %cond.true, label %cond.end

cond.true:                                        ; preds = %if.then16
  %idxprom22 = zext nneg i32 %2 to i64
  %arrayidx23 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(3) @_ZZ5totalE7of_warp to ptr), i64 %idxprom22
  %10 = load i32, ptr %arrayidx23, align 4, !tbaa !4
  br label %cond.end

cond.end:                                         ; preds = %if.then16, %cond.true
  %cond = phi i32 [ %10, %cond.true ], [ 0, %if.then16 ]
  %11 = tail call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %cond, i32 16, i32 31)
  %add.i37 = add nsw i32 %11, %cond
  %12 = tail call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %add.i37, i32 8, i32 31)
  %add.1.i38 = add nsw i32 %12, %add.i37
  %13 = tail call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %add.1.i38, i32 4, i32 31)
  %add.2.i39 = add nsw i32 %13, %add.1.i38
  %14 = tail call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %add.2.i39, i32 2, i32 31)
  %add.3.i40 = add nsw i32 %14, %add.2.i39
  %15 = tail call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %add.3.i40, i32 1, i32 31)
  %cmp26 = icmp eq i32 %2, 0
  br i1 %cmp26, label %if.then27, label %if.end29

if.then27:                                        ; preds = %cond.end
  %add.4.i41 = add nsw i32 %15, %add.3.i40
  %16 = atomicrmw add ptr %sum, i32 %add.4.i41 monotonic, align 4
  br label %if.end29

if.end29:                                         ; preds = %cond.end, %if.then27, %if.end
  ret void
}

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 2147483647) i32 @llvm.nvvm.read.ptx.sreg.ctaid.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 1, 1025) i32 @llvm.nvvm.read.ptx.sreg.ntid.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 1, -2147483648) i32 @llvm.nvvm.read.ptx.sreg.nctaid.x() #2

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.shfl.sync.down.i32(i32, i32, i32, i32) #3

attributes #0 = { convergent mustprogress noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx80,+sm_80" "uniform-work-group-size"="true" }
attributes #1 = { convergent nocallback nounwind }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent nocallback nounwind memory(inaccessiblemem: readwrite) }

!llvm.module.flags = !{!0, !1, !2}
!llvm.ident = !{!3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!2 = !{i32 7, !"frame-pointer", i32 2}
!3 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C++ TBAA"}
!8 = distinct !{!8, !9}
!9 = !{!"llvm.loop.mustprogress"}
