//! Each target's divergence rules, and the reasons that are given.
//!
//! In these functions the values whose names begin with `d` are divergent, and no others.

use lowerdb::{Cause, FunctionUniformity, Source, Target};

use crate::support::{for_target, llvm, load};

#[track_caller]
fn check(target: Target, text: &str) -> Vec<FunctionUniformity> {
    let (db, module) = load(text, for_target(target));
    assert_eq!(crate::support::describe(&db, module), "");
    let reports = db.uniformity(module, None).unwrap();
    for (report, function) in reports.iter().zip(text.split("define ").skip(1)) {
        let names =
            function.match_indices("%d").map(|(at, _)| function[at..].split([' ', ',', ')', '\n']).next().unwrap());
        let (mut expected, mut found): (Vec<_>, Vec<_>) =
            (names.collect(), report.values.iter().map(|it| &*it.name).collect());
        expected.sort_unstable();
        expected.dedup();
        found.sort_unstable();
        assert_eq!(found, expected, "{target} @{}", report.name);
    }
    reports
}

#[test]
fn memory_calls_and_parameters_on_every_target() {
    let text = "
        declare i32 @unknown(i32) memory(none)
        declare i32 @tame(i32) nodivergencesource
        @own = thread_local addrspace(1) global [2 x i32] zeroinitializer
        define spir_kernel void @kernel(ptr addrspace(1) %global, ptr %flat, i32 %n) {
          %loaded = load volatile i32, ptr addrspace(1) %global
          %d.flat = load i32, ptr %flat
          %slot = alloca i32, addrspace(5)
          %d.private = load i32, ptr addrspace(5) %slot
          %d.address = getelementptr i32, ptr addrspace(1) %global, i32 %d.flat
          %d.indexed = load i32, ptr addrspace(1) %d.address
          %d.own = load i32, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @own, i32 4)
          %d.atomic = atomicrmw add ptr addrspace(1) %global, i32 1 monotonic
          %d.swap = cmpxchg ptr addrspace(1) %global, i32 0, i32 1 monotonic monotonic
          %d.call = call i32 @unknown(i32 %n)
          %d.indirect = call i32 %flat()
          %tame = call i32 @tame(i32 %n)
          %d.tame = call i32 @tame(i32 %d.call)
          %max = call i32 @llvm.smax.i32(i32 %n, i32 %loaded)
          %d.max = call i32 @llvm.smax.i32(i32 %n, i32 %d.call)
          %masked = call <2 x i32> @llvm.masked.load.v2i32.p1(ptr addrspace(1) %global, <2 x i1> splat (i1 true), <2 x i32> poison)
          %d.masked = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %flat, <2 x i1> splat (i1 true), <2 x i32> poison)
          %d.asm = call i32 asm \"\", \"=r\"()
          ret void
        }
        define void @helper(i32 %d.parameter) {
          ret void
        }";
    llvm::normal_form(text);
    Target::ALL.iter().for_each(|&target| _ = check(target, text));
}

#[test]
fn nvptx_knows_what_a_warp_shares() {
    let text = "
        declare i64 @_Z12get_group_idj(i32)
        define ptx_kernel void @kernel(float %x) {
          %d.thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
          %d.lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
          %d.mask = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.lt()
          %d.clock = call i64 @llvm.nvvm.read.ptx.sreg.clock64()
          %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
          %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
          %grid = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.z()
          %warp = call i32 @llvm.nvvm.read.ptx.sreg.warpsize()
          %group = call i64 @_Z12get_group_idj(i32 0)
          %root = call float @llvm.nvvm.rsqrt.approx.f(float %x)
          %d.odd = trunc i32 %d.lane to i1
          %ballot = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %d.odd)
          %d.ballot = call i32 @llvm.nvvm.vote.ballot.sync(i32 %d.mask, i1 true)
          %d.shuffled = call i32 @llvm.nvvm.shfl.sync.up.i32(i32 -1, i32 %block, i32 1, i32 0)
          ret void
        }
        define void @device(i32 inreg %d.parameter) {
          ret void
        }";
    llvm::normal_form(text);
    check(Target::Nvptx, text);
}

#[test]
fn amdgpu_knows_its_scalar_registers() {
    let text = "
        declare i64 @_Z12get_group_idj(i32)
        define amdgpu_cs void @shader(i32 inreg %scalar, i32 %d.vector) {
          %d.id = call i32 @llvm.amdgcn.workitem.id.x()
          %group = call i32 @llvm.amdgcn.workgroup.id.x()
          %d.library = call i64 @_Z12get_group_idj(i32 0)
          %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %d.id)
          %d.odd = trunc i32 %d.id to i1
          %ballot = call i64 @llvm.amdgcn.ballot.i64(i1 %d.odd)
          %d.count = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
          %d.if = call { i1, i64 } @llvm.amdgcn.if.i64(i1 true)
          %d.taken = extractvalue { i1, i64 } %d.if, 0
          %saved = extractvalue { i1, i64 } %d.if, 1
          %s = call i32 asm \"\", \"=s,v\"(i32 %d.id)
          %d.pair = call { i32, i32 } asm \"\", \"=&{s4},=v\"()
          %left = extractvalue { i32, i32 } %d.pair, 0
          %d.right = extractvalue { i32, i32 } %d.pair, 1
          %d.high = lshr i32 %d.id, 6
          ret void
        }";
    llvm::normal_form(text);
    check(Target::Amdgpu, text);
}

#[test]
fn amdgpu_knows_how_waves_fill_a_group() {
    let kernel = |cpu: &str, size: &str, [y, z, by_32, by_64]: [&str; 4]| {
        format!(
            "define amdgpu_kernel void @k() \"target-cpu\"=\"{cpu}\" \"uniform-work-group-size\"=\"true\"
                 !reqd_work_group_size !{{{size}}} {{
               %d.x = call i32 @llvm.amdgcn.workitem.id.x()
               %{y}.y = call i32 @llvm.amdgcn.workitem.id.y()
               %{z}.z = call i32 @llvm.amdgcn.workitem.id.z()
               %{by_32}.shifted = lshr i32 %d.x, 5
               %{by_64}.masked = and i32 %d.x, -64
               %d.mask = shl i32 %d.x, 6
               %d.both = and i32 %d.x, %d.mask
               ret void
             }}"
        )
    };
    check(Target::Amdgpu, &kernel("gfx900", "i32 256, i32 1, i32 1", ["u", "u", "d", "u"]));
    check(Target::Amdgpu, &kernel("gfx1030", "i32 32, i32 2, i32 2", ["u", "u", "u", "u"]));
    check(Target::Amdgpu, &kernel("gfx900", "i32 32, i32 2, i32 1", ["d", "u", "d", "d"]));
    check(Target::Amdgpu, &kernel("gfx1030", "i32 1, i32 1, i32 1", ["u"; 4]).replace("%d.", "%u."));
    // The last group of a launch may then have shorter rows.
    check(Target::Amdgpu, &kernel("gfx1030", "i32 32, i32 2, i32 1", ["d", "u", "d", "d"]).replace("true", "false"));
}

#[test]
fn spirv_knows_opencls_built_ins() {
    let text = "
        @__spirv_BuiltInLocalInvocationId = external addrspace(1) constant <3 x i64>
        @__spirv_BuiltInWorkgroupId = external addrspace(1) constant <3 x i64>
        declare i64 @_Z13get_global_idj(i32)
        declare i64 @_Z14get_local_sizej(i32)
        declare i32 @_Z22get_sub_group_local_idv()
        declare float @_Z3sinf(float)
        declare float @_Z13convert_floatj(i32)
        declare i32 @_Z20sub_group_reduce_addi(i32)
        declare i32 @_Z28sub_group_scan_inclusive_addi(i32)
        declare i32 @_Z10atomic_incPU3AS1Vi(ptr addrspace(1))
        define spir_kernel void @kernel(float %x, ptr addrspace(1) %p, ptr addrspace(3) %local, ptr addrspace(4) %generic) {
          %d.id = call i64 @_Z13get_global_idj(i32 0)
          %d.lane = call i32 @_Z22get_sub_group_local_idv()
          %size = call i64 @_Z14get_local_sizej(i32 0)
          %d.size = call i64 @_Z14get_local_sizej(i32 %d.lane)
          %sine = call float @_Z3sinf(float %x)
          %d.converted = call float @_Z13convert_floatj(i32 %d.lane)
          %sum = call i32 @_Z20sub_group_reduce_addi(i32 %d.lane)
          %d.scan = call i32 @_Z28sub_group_scan_inclusive_addi(i32 1)
          %d.count = call i32 @_Z10atomic_incPU3AS1Vi(ptr addrspace(1) %p)
          %shared = load i32, ptr addrspace(3) %local
          %d.generic = load i32, ptr addrspace(4) %generic
          %d.ids = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId
          %groups = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInWorkgroupId
          ret void
        }";
    llvm::normal_form(text);
    check(Target::OpenCl, text);
    check(Target::Vulkan, text);
}

#[test]
fn shaders_know_their_intrinsics() {
    let text = "
        define void @main(i32 %d.index) \"hlsl.shader\"=\"compute\" {
          %d.id = call i32 @llvm.dx.thread.id(i32 0)
          %d.flat = call i32 @llvm.dx.flattened.thread.id.in.group()
          %group = call i32 @llvm.dx.group.id(i32 0)
          %d.first = call i1 @llvm.dx.wave.is.first.lane()
          %any = call i1 @llvm.dx.wave.any(i1 %d.first)
          %lane = call i32 @llvm.dx.wave.readlane.i32(i32 %d.id, i32 %group)
          %d.lane = call i32 @llvm.dx.wave.readlane.i32(i32 %group, i32 %d.id)
          %part = call float @llvm.dx.frac.f32(float 1.5)
          %d.unknown = call i32 @llvm.dx.wave.prefix.sum.i32(i32 1)
          ret void
        }";
    check(Target::Dxil, text);
    check(Target::Vulkan, &text.replace(".dx.", ".spv."));
}

#[test]
fn control_spreads_divergence_and_each_value_says_how() {
    let text = "
        define ptx_kernel void @join(i32 %n) {
        entry:
          %d.id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          %d.odd = trunc i32 %d.id to i1
          br i1 %d.odd, label %arm, label %join
        arm:
          %inside = add i32 %n, 1
          br label %join
        join:
          %d.chosen = phi i32 [ %inside, %arm ], [ %n, %entry ]
          %same = phi i32 [ %inside, %arm ], [ poison, %entry ]
          ret void
        }
        define void @exits(i32 %d.limit) {
        entry:
          br label %head
        head:
          %i = phi i32 [ 0, %entry ], [ %next, %body ]
          %next = add i32 %i, 1
          %last = icmp eq i32 %i, 9
          br i1 %last, label %end, label %body
        body:
          %d.found = icmp eq i32 %i, %d.limit
          br i1 %d.found, label %end, label %head
        end:
          ; LLVM 22 calls this phi uniform.
          %d.how = phi i32 [ 0, %head ], [ 1, %body ]
          %d.steps = mul i32 %i, 2
          ret void
        }
        define void @exit_into_loop(i1 %d.stop) {
        entry:
          br label %first
        first:
          br i1 %d.stop, label %second, label %first
        second:
          %count = phi i32 [ 0, %first ], [ %next, %second ]
          %next = add i32 %count, 1
          br label %second
        }
        define void @irreducible(i1 %d.side) {
        entry:
          br i1 %d.side, label %one, label %two
        one:
          %d.invariant = add i32 1, 2
          br label %two
        two:
          br i1 true, label %one, label %end
        end:
          %after = add i32 1, 2
          ret void
        }";
    let reports = check(Target::Nvptx, text);
    let cause = |function: usize, name| &reports[function].values.iter().find(|it| it.name == name).unwrap().cause;
    assert!(matches!(cause(0, "%d.id"), Cause::Source { source: Source::ThreadId, callee: Some(_), .. }));
    assert!(matches!(cause(0, "%d.odd"), Cause::Operand { operand: 0, .. }));
    assert!(matches!(cause(0, "%d.chosen"), Cause::Join { branch: 0, .. }));
    assert!(matches!(cause(1, "%d.limit"), Cause::Source { source: Source::Argument, callee: None, .. }));
    assert!(matches!(cause(1, "%d.steps"), Cause::Temporal { value, branch: 0, .. } if value == "%i"));
    assert!(matches!(cause(3, "%d.invariant"), Cause::Irreducible { branch: 0, .. }));
    assert!(reports.iter().all(|report| report.is_precise && report.branches.len() == 1));
}

/// Each rung's paths stay apart until the ladder's end, so following all of them would be quadratic.
#[test]
fn a_graph_too_tangled_to_follow_is_called_divergent_and_says_so() {
    let rungs = 1500;
    let mut text = "define void @f(i1 %d.c) {\n  br label %a0\n".to_owned();
    for (rung, next) in (0..rungs).zip(1..) {
        text += &format!("a{rung}:\n  br i1 %d.c, label %a{next}, label %b{next}\n");
        text +=
            &format!("b{next}:\n  %d.{next} = phi i32 [ 0, %a{rung} ], [ 1, %b{rung} ]\n  br label %b{}\n", next + 1);
    }
    let last = rungs + 1;
    text += &format!("b0:\n  br label %b1\na{rungs}:\n  br label %b{last}\nb{last}:\n  ret void\n}}");
    let text = text.replace("%d.1 = phi i32 [ 0,", "%first = phi i32 [ 1,");
    assert!(!check(Target::Nvptx, &text)[0].is_precise);
}
