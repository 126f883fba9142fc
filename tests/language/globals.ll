; Variables, aliases, comdats and function headers, with every property.
source_filename = "dir\\gl\C3\B6bals.c"
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm "first:"
module asm "\09.ascii \22}\22"

$any = comdat any
$exact = comdat exactmatch
$"the largest" = comdat largest
$unique = comdat nodeduplicate
$same = comdat samesize
$everything = comdat any

@0 = private global i8 0
@3 = internal constant ptr @0
@"5" = global ptr @3
@"quo\22ted \01name" = global ptr @"\61vailable"
@available = available_externally global i8 0
@once = linkonce global i8 0, comdat($exact)
@once_odr = linkonce_odr unnamed_addr constant i8 0, comdat($"the largest")
@weak = weak local_unnamed_addr global i8 0, comdat($unique)
@weak_odr = weak_odr hidden global i8 0, comdat($same)
@any = global i8 0, comdat
@common = common protected global [2 x i8] zeroinitializer
@llvm.used = appending global [1 x ptr] [ptr @weak], section "llvm.metadata"
@optional = extern_weak global i8
@imported = external dllimport global i8, align 2
@exported = dso_local default dllexport global i8 0
@preemptable = dso_preemptable global i8 0
@dynamic = thread_local global i8 0
@local_dynamic = thread_local(localdynamic) global i8 0
@initial = external thread_local(initialexec) global i8
@local = internal thread_local(localexec) addrspace(3) externally_initialized global i8 undef
@placed = global i32 0, section ".data.\22x", partition "part", code_model "large", align 16, !type !0, !type !1, !note !{} #0
@unsanitized = global i32 0, no_sanitize_address, no_sanitize_hwaddress
@sanitized = global i32 0, sanitize_memtag, sanitize_address_dyninit "inline"="attribute"

@alias = alias i8, ptr @weak_odr
@weak_alias = weak_odr hidden unnamed_addr alias i8, getelementptr (i8, ptr @placed, i64 1), partition "part"
@local_alias = private thread_local(localexec) alias i8, ptr addrspace(3) @local
@cast_alias = internal alias i8, ptr addrspacecast (ptr addrspace(3) @local to ptr)
@chosen = weak dso_local ifunc void (i32), ptr @resolver, partition "part", !note !0

declare extern_weak void @maybe()
declare !note !0 !type !1 external dso_local hidden i8 @declared(i8 %named, ...) local_unnamed_addr section "s" align 8 gc "statepoint-example" prefix i8 1
declare dllimport void @4()

define internal ptr @resolver() {
  ret ptr @4
}

define linkonce_odr dso_local protected coldcc zeroext i8 @everything(i8 %0, i8, i8 %named, i8 %7) unnamed_addr addrspace(1) noinline #0 section "text" partition "part" comdat align 32 gc "shadow-stack" prefix i32 7 prologue [2 x i8] c"\90\90" personality ptr @maybe !note !0 !prof !2 {
  ret i8 %1
}

define available_externally void @aligned_among_attributes() nounwind align 16 cold {
  ret void
}

attributes #0 = { "bss-section"="b" }

!0 = !{i64 0, !"first"}
!1 = !{i64 8, !"second"}
!2 = !{!"function_entry_count", i64 3}
