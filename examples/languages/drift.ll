; ModuleID = 'drift.hlsl'
source_filename = "drift.hlsl"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-compute"

%__cblayout_Frame = type <{ float }>
%struct.Particle = type { <2 x float>, <2 x float> }

@Frame.cb = local_unnamed_addr global target("spirv.VulkanBuffer", %__cblayout_Frame, 2, 0) poison
@seconds = external hidden local_unnamed_addr addrspace(12) global float, align 4
@Frame.str = private unnamed_addr constant [6 x i8] c"Frame\00", align 1
@.str = private unnamed_addr constant [10 x i8] c"particles\00", align 1
@.str.2 = private unnamed_addr constant [10 x i8] c"distances\00", align 1
@positions = hidden local_unnamed_addr addrspace(3) global [2 x <2 x float>] zeroinitializer, align 8

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", %__cblayout_Frame, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Frames_2_0t(i32, i32, i32, i32, ptr) #0

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #1

; Function Attrs: convergent mustprogress nofree noinline norecurse nosync nounwind willreturn
define void @main() local_unnamed_addr #2 {
entry:
  %0 = tail call token @llvm.experimental.convergence.entry()
  %Frame.cb_h.i.i = tail call target("spirv.VulkanBuffer", %__cblayout_Frame, 2, 0) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_s___cblayout_Frames_2_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @Frame.str)
  store target("spirv.VulkanBuffer", %__cblayout_Frame, 2, 0) %Frame.cb_h.i.i, ptr @Frame.cb, align 8
  %1 = tail call target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t(i32 0, i32 1, i32 1, i32 0, ptr nonnull @.str)
  %2 = tail call target("spirv.Image", float, 5, 2, 0, 0, 2, 3) @llvm.spv.resource.handlefrombinding.tspirv.Image_f32_5_2_0_0_2_3t(i32 0, i32 2, i32 1, i32 0, ptr nonnull @.str.2)
  %3 = tail call i32 @llvm.spv.thread.id.i32(i32 0)
  %4 = tail call i32 @llvm.spv.flattened.thread.id.in.group()
  %5 = tail call noundef align 1 dereferenceable(16) ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t(target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1) %1, i32 %3)
  %call1.ascast.i = addrspacecast ptr addrspace(11) %5 to ptr
  %particle.sroa.0.0.copyload.i = load <2 x float>, ptr %call1.ascast.i, align 1, !tbaa !7
  %particle.sroa.8.0.call1.ascast.sroa_idx.i = getelementptr inbounds nuw i8, ptr %call1.ascast.i, i64 8
  %particle.sroa.8.0.copyload.i = load <2 x float>, ptr %particle.sroa.8.0.call1.ascast.sroa_idx.i, align 1, !tbaa !7
  %6 = load float, ptr addrspace(12) @seconds, align 4, !tbaa !8
  %splat.splatinsert.i = insertelement <2 x float> poison, float %6, i64 0
  %splat.splat.i = shufflevector <2 x float> %splat.splatinsert.i, <2 x float> poison, <2 x i32> zeroinitializer
  %mul.i = fmul reassoc nnan ninf nsz arcp afn <2 x float> %splat.splat.i, %particle.sroa.8.0.copyload.i
  %add.i = fadd reassoc nnan ninf nsz arcp afn <2 x float> %mul.i, %particle.sroa.0.0.copyload.i
  store <2 x float> %add.i, ptr %call1.ascast.i, align 1, !tbaa !7
  %idxprom.i = zext i32 %4 to i64
  %arrayidx.i = getelementptr inbounds nuw <2 x float>, ptr addrspace(3) @positions, i64 %idxprom.i
  store <2 x float> %add.i, ptr addrspace(3) %arrayidx.i, align 8, !tbaa !7
  call spir_func void @llvm.spv.group.memory.barrier.with.group.sync() [ "convergencectrl"(token %0) ]
  %7 = load <2 x float>, ptr addrspace(3) @positions, align 8, !tbaa !7
  %8 = load <2 x float>, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @positions, i64 8), align 8, !tbaa !7
  %add5.i = fadd reassoc nnan ninf nsz arcp afn <2 x float> %8, %7
  %div.i = fmul reassoc nnan ninf nsz arcp afn <2 x float> %add5.i, splat (float 5.000000e-01)
  %sub.i = fsub reassoc nnan ninf nsz arcp afn <2 x float> %add.i, %div.i
  %hlsl.dot.i = tail call reassoc nnan ninf nsz arcp afn float @llvm.spv.fdot.v2f32(<2 x float> %sub.i, <2 x float> %sub.i)
  %9 = tail call reassoc nnan ninf nsz arcp afn float @llvm.sqrt.f32(float %hlsl.dot.i)
  %10 = tail call noundef align 4 dereferenceable(4) ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.Image_f32_5_2_0_0_2_3t(target("spirv.Image", float, 5, 2, 0, 0, 2, 3) %2, i32 %3)
  store float %9, ptr addrspace(11) %10, align 4, !tbaa !8
  ret void
}

; Function Attrs: mustprogress nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.spv.thread.id.i32(i32) #3

; Function Attrs: mustprogress nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.spv.flattened.thread.id.in.group() #3

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.spv.group.memory.barrier.with.group.sync() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare float @llvm.spv.fdot.v2f32(<2 x float>, <2 x float>) #0

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.sqrt.f32(float) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1) @llvm.spv.resource.handlefrombinding.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t(i32, i32, i32, i32, ptr) #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("spirv.Image", float, 5, 2, 0, 0, 2, 3) @llvm.spv.resource.handlefrombinding.tspirv.Image_f32_5_2_0_0_2_3t(i32, i32, i32, i32, ptr) #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.VulkanBuffer_a0s_struct.Particles_12_1t(target("spirv.VulkanBuffer", [0 x %struct.Particle], 12, 1), i32) #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr addrspace(11) @llvm.spv.resource.getpointer.p11.tspirv.Image_f32_5_2_0_0_2_3t(target("spirv.Image", float, 5, 2, 0, 0, 2, 3), i32) #0

attributes #0 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #2 = { convergent mustprogress nofree noinline norecurse nosync nounwind willreturn "hlsl.numthreads"="2,1,1" "hlsl.shader"="compute" "no-infs-fp-math"="false" "no-nans-fp-math"="false" "no-signed-zeros-fp-math"="false" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { mustprogress nofree nosync nounwind willreturn memory(none) }
attributes #4 = { convergent mustprogress nocallback nofree nosync nounwind willreturn }
attributes #5 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!hlsl.cbs = !{!0}
!llvm.module.flags = !{!1}
!llvm.ident = !{!2}
!llvm.errno.tbaa = !{!3}

!0 = !{ptr @Frame.cb, ptr addrspace(12) @seconds}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!3 = !{!4, !4, i64 0}
!4 = !{!"int", !5, i64 0}
!5 = !{!"omnipotent char", !6, i64 0}
!6 = !{!"Simple C++ TBAA"}
!7 = !{!5, !5, i64 0}
!8 = !{!9, !9, i64 0}
!9 = !{!"float", !5, i64 0}
