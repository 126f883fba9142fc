; ModuleID = 'sums.cl'
source_filename = "sums.cl"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spirv64"

@sums.sines = internal unnamed_addr addrspace(3) global [4 x float] undef, align 4

; Function Attrs: convergent norecurse nounwind
define spir_kernel void @sums(ptr addrspace(1) noundef readonly align 4 captures(none) %angles, ptr addrspace(1) noundef writeonly align 4 captures(none) %totals) local_unnamed_addr #0 !kernel_arg_addr_space !7 !kernel_arg_access_qual !8 !kernel_arg_type !9 !kernel_arg_base_type !9 !kernel_arg_type_qual !10 {
entry:
  %call.i = tail call spir_func i64 @_Z13get_global_idj(i32 noundef 0) #4
  %arrayidx.i = getelementptr inbounds nuw float, ptr addrspace(1) %angles, i64 %call.i
  %0 = load float, ptr addrspace(1) %arrayidx.i, align 4, !tbaa !11
  %call1.i = tail call spir_func float @_Z5sinpif(float noundef %0) #4
  %call2.i = tail call spir_func i64 @_Z12get_local_idj(i32 noundef 0) #4
  %arrayidx3.i = getelementptr inbounds nuw float, ptr addrspace(3) @sums.sines, i64 %call2.i
  store float %call1.i, ptr addrspace(3) %arrayidx3.i, align 4, !tbaa !11
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5
  %cmp.i = icmp eq i64 %call2.i, 0
  br i1 %cmp.i, label %if.then.i, label %__clang_ocl_kern_imp_sums.exit

if.then.i:                                        ; preds = %entry
  %1 = load float, ptr addrspace(3) @sums.sines, align 4, !tbaa !11
  %2 = load float, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @sums.sines, i64 4), align 4, !tbaa !11
  %add.i = fadd float %1, %2
  %3 = load float, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @sums.sines, i64 8), align 4, !tbaa !11
  %add5.i = fadd float %add.i, %3
  %4 = load float, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @sums.sines, i64 12), align 4, !tbaa !11
  %add6.i = fadd float %add5.i, %4
  %call7.i = tail call spir_func i64 @_Z12get_group_idj(i32 noundef 0) #4
  %arrayidx8.i = getelementptr inbounds nuw float, ptr addrspace(1) %totals, i64 %call7.i
  store float %add6.i, ptr addrspace(1) %arrayidx8.i, align 4, !tbaa !11
  br label %__clang_ocl_kern_imp_sums.exit

__clang_ocl_kern_imp_sums.exit:                   ; preds = %entry, %if.then.i
  ret void
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define spir_func void @__clang_ocl_kern_imp_sums(ptr addrspace(1) noundef readonly align 4 captures(none) %angles, ptr addrspace(1) noundef writeonly align 4 captures(none) %totals) local_unnamed_addr #1 !kernel_arg_addr_space !7 !kernel_arg_access_qual !8 !kernel_arg_type !9 !kernel_arg_base_type !9 !kernel_arg_type_qual !10 {
entry:
  %call = tail call spir_func i64 @_Z13get_global_idj(i32 noundef 0) #4
  %arrayidx = getelementptr inbounds nuw float, ptr addrspace(1) %angles, i64 %call
  %0 = load float, ptr addrspace(1) %arrayidx, align 4, !tbaa !11
  %call1 = tail call spir_func float @_Z5sinpif(float noundef %0) #4
  %call2 = tail call spir_func i64 @_Z12get_local_idj(i32 noundef 0) #4
  %arrayidx3 = getelementptr inbounds nuw float, ptr addrspace(3) @sums.sines, i64 %call2
  store float %call1, ptr addrspace(3) %arrayidx3, align 4, !tbaa !11
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5
  %cmp = icmp eq i64 %call2, 0
  br i1 %cmp, label %if.then, label %if.end

if.then:                                          ; preds = %entry
  %1 = load float, ptr addrspace(3) @sums.sines, align 4, !tbaa !11
  %2 = load float, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @sums.sines, i64 4), align 4, !tbaa !11
  %add = fadd float %1, %2
  %3 = load float, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @sums.sines, i64 8), align 4, !tbaa !11
  %add5 = fadd float %add, %3
  %4 = load float, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @sums.sines, i64 12), align 4, !tbaa !11
  %add6 = fadd float %add5, %4
  %call7 = tail call spir_func i64 @_Z12get_group_idj(i32 noundef 0) #4
  %arrayidx8 = getelementptr inbounds nuw float, ptr addrspace(1) %totals, i64 %call7
  store float %add6, ptr addrspace(1) %arrayidx8, align 4, !tbaa !11
  br label %if.end

if.end:                                           ; preds = %if.then, %entry
  ret void
}

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare spir_func float @_Z5sinpif(float noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare spir_func i64 @_Z13get_global_idj(i32 noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare spir_func i64 @_Z12get_local_idj(i32 noundef) local_unnamed_addr #2

; Function Attrs: convergent nounwind
declare spir_func void @_Z7barrierj(i32 noundef) local_unnamed_addr #3

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare spir_func i64 @_Z12get_group_idj(i32 noundef) local_unnamed_addr #2

attributes #0 = { convergent norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { alwaysinline convergent norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #2 = { convergent mustprogress nofree nounwind willreturn memory(none) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { convergent nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { convergent nounwind willreturn memory(none) }
attributes #5 = { convergent nounwind }

!llvm.module.flags = !{!0, !1}
!opencl.ocl.version = !{!2}
!llvm.errno.tbaa = !{!3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 7, !"frame-pointer", i32 2}
!2 = !{i32 1, i32 2}
!3 = !{!4, !4, i64 0}
!4 = !{!"int", !5, i64 0}
!5 = !{!"omnipotent char", !6, i64 0}
!6 = !{!"Simple C/C++ TBAA"}
!7 = !{i32 1, i32 1}
!8 = !{!"none", !"none"}
!9 = !{!"float*", !"float*"}
!10 = !{!"const", !""}
!11 = !{!12, !12, i64 0}
!12 = !{!"float", !5, i64 0}
