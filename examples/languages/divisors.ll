; ModuleID = 'divisors.5357306b6807672f-cgu.0'
source_filename = "divisors.5357306b6807672f-cgu.0"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@alloc_65030892c58aeeff02608052d87bc388 = private unnamed_addr constant [12 x i8] c"divisors.rs\00", align 1
@alloc_a2838b582c43fcb1da61b8887ccf0393 = private unnamed_addr constant <{ ptr, [16 x i8] }> <{ ptr @alloc_65030892c58aeeff02608052d87bc388, [16 x i8] c"\0B\00\00\00\00\00\00\00\15\00\00\00\17\00\00\00" }>, align 8
@alloc_063df5167c9b24a7c8591bb7fa5d776a = private unnamed_addr constant <{ ptr, [16 x i8] }> <{ ptr @alloc_65030892c58aeeff02608052d87bc388, [16 x i8] c"\0B\00\00\00\00\00\00\00\0B\00\00\00\16\00\00\00" }>, align 8

; Function Attrs: nounwind
define ptx_kernel void @divisors(ptr noalias noundef align 8 captures(none) dereferenceable(32) %numbers, i64 noundef %0) unnamed_addr #0 {
start:
  %_5 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %_4 = zext nneg i32 %_5 to i64
  %_6 = icmp samesign ult i32 %_5, 4
  br i1 %_6, label %bb1, label %panic

bb1:                                              ; preds = %start
  %number = getelementptr inbounds nuw i64, ptr %numbers, i64 %_4
  %1 = load i64, ptr %number, align 8, !noundef !2
  br label %bb3

panic:                                            ; preds = %start
; call core::panicking::panic_bounds_check
  tail call void @_RNvNtCs1peUGmbrgHn_4core9panicking18panic_bounds_check(i64 noundef %_4, i64 noundef 4, ptr noalias noundef readonly align 8 captures(address, read_provenance) dereferenceable(24) @alloc_a2838b582c43fcb1da61b8887ccf0393) #4
  unreachable

bb3:                                              ; preds = %bb4, %bb1
  %_7.sroa.0.0 = phi i64 [ %1, %bb1 ], [ %_9, %bb4 ]
  %other.sroa.0.0 = phi i64 [ %0, %bb1 ], [ %_7.sroa.0.0, %bb4 ]
  %_10 = icmp eq i64 %_7.sroa.0.0, 0
  br i1 %_10, label %panic1, label %bb4

bb4:                                              ; preds = %bb3
  %_9 = urem i64 %other.sroa.0.0, %_7.sroa.0.0
  %2 = icmp eq i64 %_9, 0
  br i1 %2, label %bb5, label %bb3

panic1:                                           ; preds = %bb3
; call core::panicking::panic_const::panic_const_rem_by_zero
  tail call void @_RNvNtNtCs1peUGmbrgHn_4core9panicking11panic_const23panic_const_rem_by_zero(ptr noalias noundef readonly align 8 captures(address, read_provenance) dereferenceable(24) @alloc_063df5167c9b24a7c8591bb7fa5d776a) #4
  unreachable

bb5:                                              ; preds = %bb4
  store i64 %_7.sroa.0.0, ptr %number, align 8
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() unnamed_addr #1

; core::panicking::panic_bounds_check
; Function Attrs: cold minsize noinline noreturn nounwind optsize
declare void @_RNvNtCs1peUGmbrgHn_4core9panicking18panic_bounds_check(i64 noundef, i64 noundef, ptr noalias noundef readonly align 8 captures(address, read_provenance) dereferenceable(24)) unnamed_addr #2

; core::panicking::panic_const::panic_const_rem_by_zero
; Function Attrs: cold noinline noreturn nounwind
declare void @_RNvNtNtCs1peUGmbrgHn_4core9panicking11panic_const23panic_const_rem_by_zero(ptr noalias noundef readonly align 8 captures(address, read_provenance) dereferenceable(24)) unnamed_addr #3

attributes #0 = { nounwind "target-cpu"="sm_30" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { cold minsize noinline noreturn nounwind optsize "target-cpu"="sm_30" }
attributes #3 = { cold noinline noreturn nounwind "target-cpu"="sm_30" }
attributes #4 = { noinline noreturn nounwind }

!llvm.module.flags = !{!0}
!llvm.ident = !{!1}

!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{!"rustc version 1.95.0 (59807616e 2026-04-14)"}
!2 = !{}
