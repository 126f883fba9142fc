//! A wave operation runs with the threads that its token says. Four threads are one wave on any device.

use super::shaders::output;
use crate::support::vulkan::{Bench, build};

#[track_caller]
fn results(body: &str) -> String {
    let source = format!("RWStructuredBuffer<uint> r : register(u0); MAIN(4) {{ {body} }}");
    output(&source, "--global 4 --bind 0:0=u32[]:0,1,1,3")
}

#[test]
fn each_operation() {
    let body = "uint own = r[id];
        uint small = B(wave_active_min)(own + 2) + 10 * B(wave_active_max)(-(int)own) + 100 * B(wave_read_lane_at)(own, 3 - id);
        uint votes = B(wave_active_any_true)(own == 3) + 2 * B(wave_active_all_true)(own) + 4 * B(wave_is_first_lane)();
        uint counts = B(wave_active_count_bits)(own == 1) + 10 * B(wave_active_ballot)(own == 1).x;
        r[id] = small + 1000 * votes + 10000 * counts + (B(wave_get_lane_index)() != id) + (B(wave_get_lane_count)() < 4);";
    assert_eq!(results(body), "r = [625302, 621102, 621102, 621002]\n");
}

#[test]
fn on_a_path_that_leaves_a_loop() {
    let sum = "B(wave_active_sum)(1u << id)";
    // With a count that it could compute, clang would delete the loop and its token.
    let breaks = format!(
        "uint own = r[id];
         for (uint i = 0; i * i < 100; ++i) if (i * i == own * own) {{ own = {sum}; break; }}
         r[id] = own + 100 * {sum};"
    );
    assert_eq!(results(&breaks), "r = [1501, 1506, 1506, 1508]\n");
    let nested = format!(
        "uint own = r[id];
         for (uint i = 0; i < 2; ++i) for (uint j = 0; j < 2; ++j) if (2 * i + j == own) {{ r[id] = {sum}; break; }}"
    );
    assert_eq!(results(&nested), "r = [1, 6, 6, 8]\n");
}

#[test]
fn in_a_loop_that_some_threads_continue() {
    let body = "uint own = r[id], i = 0, total = 0;
        while (i < 3) { total = 16 * total + B(wave_active_sum)(1u << id); if (i++ < own) continue; total += 0x1000; }
        r[id] = total & 0xfff;";
    assert_eq!(results(body), "r = [4095, 4095, 4095, 4095]\n");
}

/// With one exit, nothing but the token tells that the block behind the loop still belongs to an iteration.
#[test]
fn behind_a_loop_with_one_exit() {
    let module = |token: &str| {
        format!(
            "target triple = \"spirv64\"
             define spir_kernel void @k(ptr addrspace(1) %r) convergent {{
               start: %entry = call token @llvm.experimental.convergence.entry()
                 %id = call i32 @llvm.spv.thread.id.i32(i32 0) %place = getelementptr i32, ptr addrspace(1) %r, i32 %id
                 %own = load i32, ptr addrspace(1) %place br label %loop
               loop: %i = phi i32 [0, %start], [%next, %loop]
                 %heart = call token @llvm.experimental.convergence.loop() [\"convergencectrl\"(token %entry)]
                 %next = add i32 %i, 1 %done = icmp eq i32 %i, %own br i1 %done, label %exit, label %loop
               exit: %sum = call i32 @llvm.spv.wave.reduce.sum.i32(i32 %next) convergent [\"convergencectrl\"(token {token})]
                 store i32 %sum, ptr addrspace(1) %place ret void }}"
        )
    };
    let results = ["%heart", "%entry"]
        .map(|token| Bench::new(&build(&module(token))).run("--global 4 --arg u32[]:0,1,1,3").success());
    assert_eq!(results, ["r = [1, 4, 4, 4]\n", "r = [9, 9, 9, 9]\n"]);
    // lavapipe would need no telling.
    assert!(build(&module("%heart")).assembly().contains("MaximallyReconvergesKHR"));
}
