//! Seeded programs whose files reuse every name compute what they do after `llvm-link`.

use std::fmt::Write;

use fastrand::Rng;

use super::{llvm_link, lower};
use crate::support::{llvm, rounds, without_passes};

const NAMES: usize = 40;
const FILES: usize = 3;

/// Each function mixes a constant of its own with the results of later ones, so any wrong choice shows.
fn file(rng: &mut Rng, linkages: &[&str], is_first: bool) -> String {
    let field = rng.choice(["i8", "i32", "i64"]).unwrap();
    let mut text = format!("%cell = type {{ {field}, i32 }}\n");
    for (name, linkage) in linkages.iter().enumerate() {
        if *linkage == "declare" {
            writeln!(text, "declare i32 @f{name}()").unwrap();
            continue;
        }
        writeln!(text, "@{name} = private constant %cell {{ {field} 0, i32 {} }}", rng.i32(..)).unwrap();
        writeln!(text, "define {linkage} i32 @f{name}() {{").unwrap();
        writeln!(text, "%cell = getelementptr %cell, ptr @{name}, i32 0, i32 1 %v0 = load i32, ptr %cell").unwrap();
        let callees: Vec<_> = (0..2).map(|_| rng.usize(name + 1..name + 12)).filter(|&it| it < NAMES).collect();
        for (step, callee) in callees.iter().enumerate() {
            writeln!(text, "%c{step} = call i32 @f{callee}() %m{step} = mul i32 %v{step}, 31").unwrap();
            writeln!(text, "%v{} = add i32 %m{step}, %c{step}", step + 1).unwrap();
        }
        writeln!(text, "ret i32 %v{} }}", callees.len()).unwrap();
    }
    if is_first {
        let print =
            |name| format!("%r{name} = call i32 @f{name}() call i32 (ptr, ...) @printf(ptr @format, i32 %r{name})\n");
        let prints: String = (0..8).map(print).collect();
        text += "@format = constant [4 x i8] c\"%d \\00\" declare i32 @printf(ptr, ...)\n";
        text += &format!("define i32 @main() {{ {prints} ret i32 0 }}");
    }
    text
}

#[test]
fn random_files_link_to_the_same_program() {
    for seed in 0..rounds(4) {
        let (mut rng, mut linkages) = (Rng::with_seed(seed), [const { Vec::new() }; FILES]);
        for _ in 0..NAMES {
            let owner = rng.usize(0..FILES);
            for (file, linkages) in linkages.iter_mut().enumerate() {
                let choices: &[_] =
                    if file == owner { &["", "weak"] } else { &["declare", "internal", "weak", "linkonce"] };
                linkages.push(*rng.choice(choices).unwrap());
            }
        }
        let [own, a, b] = std::array::from_fn(|number| file(&mut rng, &linkages[number], number == 0));
        let run = |module: String| llvm::tool("lli", &["-O0"], module).success();
        let expected = run(llvm_link(&[], &own, &[&a, &b]));
        assert_eq!(expected.split_whitespace().count(), 8);
        assert_eq!(run(lower(&own, &[&a, &b], without_passes(false))), expected, "seed {seed}");
    }
}
