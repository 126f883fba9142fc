//! The same random functions as SPIR-V for Vulkan: on the device each thread passes the same blocks as on the host.

use super::functions;
use super::interpreter::Program;
use super::program::Style;
use crate::support::llvm;
use crate::support::opencl::words;
use crate::support::vulkan::{build, launch};

const THREADS: u32 = 16;
/// So many are compiled as one kernel.
const BATCH: usize = 20;

/// `@emit` folds its arguments into the thread's own word.
const PRELUDE: &str = "@digests = internal addrspace(3) global [16 x i32] undef
    declare i64 @_Z12get_local_idj(i32)
    define i32 @thread() {
      %wide = call i64 @_Z12get_local_idj(i32 0)
      %id = trunc i64 %wide to i32
      ret i32 %id
    }
    define void @emit(i32 %block, i32 %value) {
      %id = call i32 @thread()
      %own = getelementptr i32, ptr addrspace(3) @digests, i32 %id
      %old = load i32, ptr addrspace(3) %own
      %mixed = mul i32 %old, 31
      %with.block = add i32 %mixed, %block
      %again = mul i32 %with.block, 31
      %new = add i32 %again, %value
      store i32 %new, ptr addrspace(3) %own
      ret void
    }
    !0 = !{!\"branch_weights\", i32 1, i32 9}
";

/// A thread calls a function only if its word is not zero, since it must return. Its digest then replaces that word.
fn kernel(batch: &[&String]) -> String {
    let call = |(place, function): (usize, &&String)| {
        let name = &function["define i32 ".len()..function.find('(').unwrap()];
        format!(
            "%row{place} = getelementptr [{THREADS} x i32], ptr addrspace(1) %words, i32 {place}, i32 %id
            %seed{place} = load i32, ptr addrspace(1) %row{place}
            %runs{place} = icmp ne i32 %seed{place}, 0
            br i1 %runs{place}, label %run{place}, label %after{place}
            run{place}:
            store i32 0, ptr addrspace(3) %own
            %result{place} = call i32 {name}(i32 inreg %seed{place})
            call void @emit(i32 0, i32 %result{place})
            %digest{place} = load i32, ptr addrspace(3) %own
            store i32 %digest{place}, ptr addrspace(1) %row{place}
            br label %after{place}
            after{place}:\n"
        )
    };
    let (calls, functions): (String, String) =
        (batch.iter().enumerate().map(call).collect(), batch.iter().map(|it| it.as_str()).collect());
    format!(
        "{PRELUDE}{}define spir_kernel void @k(ptr addrspace(1) %words) {{
          %id = call i32 @thread()
          %own = getelementptr i32, ptr addrspace(3) @digests, i32 %id
          {calls}ret void
        }}",
        functions.replace("llvm.amdgcn.workitem.id.x", "thread")
    )
}

/// Gives how many runs were compared, and how many of those in irreducible functions.
fn compare(functions: &[String], prepare: impl Fn(&str) -> String) -> [usize; 2] {
    let mut counts = [0; 2];
    for batch in functions.iter().collect::<Vec<_>>().chunks(BATCH) {
        let (mut seeds, mut expected) = (Vec::new(), Vec::new());
        for program in batch.iter().map(|function| Program::parse(function)) {
            for thread in 0..THREADS {
                let returning = (1..9)
                    .map(|it| thread / 4 + 4 * it)
                    .find_map(|it| Some((it, program.run(it, thread, |_| {}).digest()?)));
                let (seed, digest) = returning.unwrap_or_default();
                counts =
                    [counts[0] + usize::from(seed > 0), counts[1] + usize::from(seed > 0 && !program.is_reducible())];
                seeds.extend(seed.wrapping_mul(0x9e37_79b9).to_le_bytes());
                expected.push(digest);
            }
        }
        let found = words(&launch(&build(&prepare(&kernel(batch))), &["k"], [THREADS as usize; 2], &seeds).buffers[0]);
        if let Some(wrong) = (0..found.len()).find(|&index| found[index] != expected[index]) {
            panic!("thread {} of\n{}", wrong % THREADS as usize, batch[wrong / THREADS as usize]);
        }
    }
    counts
}

#[test]
fn any_graph_takes_the_same_paths_on_a_device() {
    let functions = functions(120, Style::any);
    let [runs, irreducible] = compare(&functions, str::to_owned);
    assert!(runs > 8 * functions.len() && irreducible > functions.len() / 2, "{runs} {irreducible}");
}

/// As at `-O0`, where every value passes through an `alloca`.
#[test]
fn and_so_it_does_with_its_values_on_the_stack() {
    let functions = functions(60, Style::any);
    let demoted = |text: &str| {
        let text = llvm::after("reg2mem", text);
        assert!(text.contains(" alloca "));
        text
    };
    assert!(compare(&functions, demoted)[0] > 8 * functions.len());
}
