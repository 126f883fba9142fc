//! The plan of the new CFG: where each edge leads, and where the threads on it are heading.

use cranelift_entity::{EntityRef, SecondaryMap, entity_impl};
use lowerdb_ir::Block;
use smallvec::SmallVec;

/// The first or second edge of a block. A `ret` counts as an edge to the function's exit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Edge(u32);
entity_impl!(Edge);

impl Edge {
    pub(super) fn of(from: Block, index: usize) -> Self {
        Self::new(2 * from.index() + index)
    }

    pub(super) fn from(self) -> Block {
        Block::new(self.index() / 2)
    }
}

/// A *goal* is the block that a thread would run next in the source.
#[derive(Clone, Default)]
pub(super) enum Traffic {
    /// No thread takes the edge. It gives a loop that leads to no return an exit.
    #[default]
    None,
    /// An edge of the source, to this goal.
    Direct(Block),
    /// It leaves a `Flow` block, with threads that all have this goal.
    Only(Block),
    /// It leaves a `Flow` block, with threads that have these goals or numbered ones.
    Mixed(SmallVec<[Block; 4]>),
}

#[derive(Clone, Default)]
pub(super) struct Route {
    /// `None` while the edge is loose, and if the block has no such edge.
    pub to: Option<Block>,
    pub traffic: Traffic,
}

pub(super) struct Routes {
    pub edges: SecondaryMap<Edge, Route>,
    /// The `Flow` blocks, inner ones first. The first edge of each takes the threads with one goal.
    pub flows: Vec<Block>,
    /// Each new latch with its header, inner ones first.
    pub latches: Vec<(Block, Block)>,
    /// The goals that were pending among too many others to have a flag and phis of their own.
    pub is_numbered: SecondaryMap<Block, bool>,
    /// The goal of `ret`.
    pub exit: Block,
}

impl Routes {
    pub(super) fn targets(&self, from: Block) -> [Option<Block>; 2] {
        [0, 1].map(|index| self.edges[Edge::of(from, index)].to)
    }

    /// The first edge between two blocks.
    pub(super) fn between(&self, from: Block, to: Block) -> Edge {
        Edge::of(from, usize::from(self.targets(from)[0] != Some(to)))
    }
}
