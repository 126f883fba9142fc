use cranelift_entity::SecondaryMap;
use lowerdb_analysis::Regions;
use lowerdb_ir::Body;

/// The tree of a function's canonical regions, with its control-flow graph.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionRegions {
    /// As it is spelled, without `@`.
    pub name: String,
    /// Each directly before those inside it. The first is the whole function.
    pub regions: Vec<Region>,
    /// In the order of the source.
    pub blocks: Vec<Block>,
}

/// Blocks that are entered at one block and left to one block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Region {
    /// How many regions are around it.
    pub depth: usize,
    /// An index into [`FunctionRegions::blocks`].
    pub entry: usize,
    /// The index of the block that follows it, which is no member. `None` for the whole function.
    pub exit: Option<usize>,
}

/// A basic block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block {
    /// As it is spelled, with `%`.
    pub name: String,
    /// Its innermost region, as an index into [`FunctionRegions::regions`]. `None` if it is unreachable.
    pub region: Option<usize>,
    /// An index into [`FunctionRegions::blocks`] for each edge, in the order of the terminator.
    pub successors: Vec<usize>,
}

impl FunctionRegions {
    pub(crate) fn new(name: &str, body: &Body, tree: &Regions) -> Self {
        let (order, mut block_numbers, mut region_numbers) =
            (tree.pre_order(), SecondaryMap::new(), SecondaryMap::new());
        body.layout.iter().enumerate().for_each(|(number, &block)| block_numbers[block] = number);
        order.iter().enumerate().for_each(|(number, &region)| region_numbers[region] = number);
        let regions = order.iter().map(|&region| tree[region]).map(|region| Region {
            depth: region.depth as usize,
            entry: block_numbers[region.entry],
            exit: region.exit.map(|exit| block_numbers[exit]),
        });
        let blocks = body.layout.iter().map(|&block| Block {
            name: body.spelling(block).to_string(),
            region: tree.innermost(block).map(|region| region_numbers[region]),
            successors: body.successors(block).map(|successor| block_numbers[successor]).collect(),
        });
        Self { name: name.to_owned(), regions: regions.collect(), blocks: blocks.collect() }
    }
}
