//! Large functions whose shapes make the usual algorithms on control flow quadratic. The benchmarks use them too.

use std::fmt::Write;

/// Where a block's second edge leads, given its number and that of the last block.
pub(crate) type Shape = fn(usize, usize) -> usize;

pub(crate) const SHAPES: [(&str, Shape); 7] = [
    ("short circuits", |block, _| block + [2, 3, 1, 1][block % 4]),
    ("nested loops", |block, last| if block < last / 2 { block + 1 } else { last - block }),
    ("nested ifs", |block, last| if block < last / 2 { last - block } else { block + 1 }),
    ("nested loops with one far exit", |block, last| if block < last / 2 { last } else { last - block }),
    ("ladder", |block, last| block + last / 2),
    ("overlapping loops", |block, _| block.saturating_sub(2)),
    ("irreducible", |block, last| (block * block + 7) % last),
];

/// Each block has a phi, and a divergent branch whose first edge leads to the next block.
pub(crate) fn function(last: usize, shape: Shape) -> String {
    let (targets, mut sources) = (|block| [block + 1, shape(block, last).clamp(1, last)], vec![Vec::new(); last + 1]);
    (0..last).for_each(|from| targets(from).into_iter().for_each(|to| sources[to].push(from)));
    let mut text = "define i32 @f(i32 %v0) {\n".to_owned();
    for (block, sources) in sources.iter().enumerate() {
        _ = writeln!(text, "b{block}:");
        if block > 0 {
            let incoming: Vec<_> = sources.iter().map(|from| format!("[ %w{from}, %b{from} ]")).collect();
            _ = writeln!(text, "  %v{block} = phi i32 {}", incoming.join(", "));
        }
        _ = writeln!(text, "  %w{block} = mul i32 %v{block}, 3\n  %c{block} = icmp slt i32 %w{block}, 0");
        if block < last {
            let [next, other] = targets(block);
            _ = writeln!(text, "  br i1 %c{block}, label %b{next}, label %b{other}");
        }
    }
    text + &format!("  ret i32 %w{last}\n}}")
}
