//! Each analysis against its definition, on random graphs. The test suite compares the region tree with LLVM's.

use cranelift_entity::EntityRef;
use lowerdb_ir::{Block, Cfg, Dominators};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Cycles, PostDominators};

const BLOCKS: usize = 10;

fn blocks() -> Vec<Block> {
    (0..BLOCKS).map(Block::new).collect()
}

fn graphs() -> impl Strategy<Value = Cfg> {
    let edge = (0..BLOCKS, 1..BLOCKS).prop_map(|(from, to)| (Block::new(from), Block::new(to)));
    prop::collection::vec(edge, 0..24).prop_map(|edges| Cfg::from_edges(Block::new(0), BLOCKS, edges))
}

/// The blocks that one or more edges lead to from `start`, through blocks that are `allowed`.
fn reached(cfg: &Cfg, start: Block, allowed: impl Fn(Block) -> bool) -> Vec<Block> {
    let (mut seen, mut stack) = (Vec::new(), cfg.successors(start).to_vec());
    while let Some(block) = stack.pop() {
        if allowed(block) && !seen.contains(&block) {
            seen.push(block);
            stack.extend(cfg.successors(block));
        }
    }
    seen
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 3000, ..ProptestConfig::default() })]

    #[test]
    fn cycles_are_the_strongly_connected_sets_without_the_outer_headers(cfg in graphs()) {
        let dominators = Dominators::of(&cfg);
        let cycles = Cycles::of(&cfg, &dominators);
        for &block in dominators.reverse_post_order() {
            let (mut nest, mut headers): (Vec<_>, _) = (cycles.around(block).collect(), Vec::new());
            loop {
                let reached = |start| reached(&cfg, start, |it| !headers.contains(&it));
                let mut expected = reached(block);
                expected.retain(|&other| reached(other).contains(&block));
                let Some(cycle) = nest.pop() else { break prop_assert_eq!(expected, []) };
                prop_assert_eq!(cycles.blocks(cycle).len(), expected.len());
                prop_assert!(blocks().iter().all(|it| cycles.contains(cycle, *it) == expected.contains(it)));
                let is_outside = |from: &Block| dominators.is_reachable(*from) && !expected.contains(from);
                let entries = expected.iter().filter(|&&it| cfg.predecessors(it).iter().any(is_outside)).count();
                prop_assert_eq!(cycles.is_reducible(cycle), entries == 1);
                prop_assert_eq!(cycles.blocks(cycle)[0], cycles.header(cycle));
                headers.push(cycles.header(cycle));
            }
        }
    }

    #[test]
    fn a_post_dominator_cuts_every_path_to_an_exit(cfg in graphs()) {
        let ends = |start: Block, avoided: Option<Block>| {
            let mut reached = reached(&cfg, start, |it| Some(it) != avoided);
            reached.push(start);
            reached.into_iter().any(|it| cfg.successors(it).is_empty())
        };
        let tree = PostDominators::of(&cfg, &blocks());
        for block in blocks().into_iter().filter(|_| blocks().iter().all(|&it| ends(it, None))) {
            let above: Vec<_> = std::iter::successors(tree.immediate(block), |&it| tree.immediate(it)).collect();
            for other in blocks().into_iter().filter(|&other| other != block) {
                prop_assert_eq!(above.contains(&other), !ends(block, Some(other)));
            }
        }
    }
}
