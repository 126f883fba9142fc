use crate::{Block, Body, Multimap};

/// The edges between a function's blocks. A block that branches to another twice is listed twice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cfg {
    entry: Block,
    block_count: usize,
    successors: Multimap<Block, Block>,
    predecessors: Multimap<Block, Block>,
}

impl Cfg {
    pub fn of(body: &Body) -> Self {
        let edges = body.layout.iter().flat_map(|&from| body.successors(from).map(move |to| (from, to)));
        Self::from_edges(body.entry(), body.blocks.len(), edges.collect())
    }

    pub fn from_edges(entry: Block, block_count: usize, mut edges: Vec<(Block, Block)>) -> Self {
        let successors = Multimap::new(block_count, &edges);
        edges.iter_mut().for_each(|(from, to)| std::mem::swap(from, to));
        Self { entry, block_count, successors, predecessors: Multimap::new(block_count, &edges) }
    }

    pub fn entry(&self) -> Block {
        self.entry
    }

    pub fn block_count(&self) -> usize {
        self.block_count
    }

    pub fn successors(&self, block: Block) -> &[Block] {
        &self.successors[block]
    }

    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }
}
