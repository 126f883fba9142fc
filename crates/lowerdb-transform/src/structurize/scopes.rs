//! Divides a function into scopes, each of which is either structurized or left as it is.
//!
//! A scope is a connected part of the region tree. To the one around it, it is a single piece with a single port.

use cranelift_entity::{EntityRef, SecondaryMap};
use lowerdb_analysis::{Region, Regions, Uniformity};
use lowerdb_ir::{Attachment, AttachmentKind, Block, Body, Dominators, Function, Inst, Multimap, Op};

use super::draft::{Draft, is_named, last_inst};

const UNIFORM: &[u8] = b"structurizecfg.uniform";

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    /// In reverse post-order, so the entry is first.
    pub pieces: &'a [Block],
    /// `None` for the outermost.
    pub exit: Option<Block>,
    pub is_kept: bool,
}

pub(super) struct Scopes {
    /// Each scope's outermost region, its exit and whether it is kept. Outer ones come first.
    roots: Vec<(Region, Option<Block>, bool)>,
    pieces: Multimap<Region, Block>,
    uniform_terminators: Vec<Inst>,
}

#[derive(Clone, Copy, Default)]
struct Branches {
    /// The conditional branches of the blocks that lie in no inner region.
    direct: u32,
    has_divergent: bool,
    /// Whether a region inside, at any depth, is structurized.
    has_rewritten_inside: bool,
}

impl Branches {
    /// LLVM's rule. A single uniform branch cannot be tangled with the inner regions, whatever becomes of them.
    fn is_kept(self) -> bool {
        !self.has_divergent && (!self.has_rewritten_inside || self.direct <= 1)
    }
}

impl Scopes {
    pub(super) fn whole(dominators: &Dominators) -> Self {
        let pieces: Vec<_> = dominators.reverse_post_order().iter().map(|&block| (Region::TOP, block)).collect();
        Self {
            roots: vec![(Region::TOP, None, false)],
            pieces: Multimap::new(1, &pieces),
            uniform_terminators: Vec::new(),
        }
    }

    pub(super) fn divergent(body: &Body, dominators: &Dominators, regions: &Regions, uniformity: &Uniformity) -> Self {
        let blocks = || dominators.reverse_post_order().iter().filter_map(|&it| Some((it, regions.innermost(it)?)));
        let is_conditional = |block| body[last_inst(body, block)].op == Op::CondBr;
        let mut branches = vec![Branches::default(); regions.all().len()];
        for (block, region) in blocks().filter(|&(block, _)| is_conditional(block)) {
            branches[region.index()].direct += 1;
            branches[region.index()].has_divergent |= uniformity.branch_cause(body, block).is_some();
        }
        for (region, parent) in regions.all().rev().filter_map(|region| Some((region, regions[region].parent?))) {
            let inner = branches[region.index()];
            branches[parent.index()].has_rewritten_inside |= inner.has_rewritten_inside || !inner.is_kept();
        }
        let is_kept = |region: Region| branches[region.index()].is_kept();

        let (mut roots, mut pieces, mut root_of) = (Vec::new(), Vec::new(), SecondaryMap::with_default(Region::TOP));
        for region in regions.all() {
            let (data, outer) = (regions[region], regions[region].parent.map(|parent| root_of[parent]));
            root_of[region] = outer.filter(|&outer| is_kept(outer) == is_kept(region)).unwrap_or(region);
            if root_of[region] == region {
                roots.push((region, data.exit, is_kept(region)));
                pieces.extend(outer.map(|outer| (outer, data.entry)));
            }
        }
        pieces.extend(blocks().map(|(block, region)| (root_of[region], block)));
        pieces.sort_by_key(|&(_, block)| dominators.rank(block));
        // The whole function counts as no region, so only a branch there has anything to say.
        let marked =
            blocks().filter(|&(block, region)| is_kept(region) && (region != Region::TOP || is_conditional(block)));
        let uniform_terminators = marked.map(|(block, _)| last_inst(body, block)).collect();
        Self { roots, pieces: Multimap::new(branches.len(), &pieces), uniform_terminators }
    }

    pub(super) fn inner_first(&self) -> impl Iterator<Item = Scope<'_>> {
        self.roots.iter().rev().map(|&(root, exit, is_kept)| Scope { pieces: &self.pieces[root], exit, is_kept })
    }

    /// The terminators of the kept scopes that do not yet say that they are uniform.
    pub(super) fn unmarked(&self, Function { body, pools, .. }: &Function) -> Vec<Inst> {
        let is_marked =
            |inst: Inst| pools.attachments[body[inst].attachments].iter().any(|it| is_named(pools, it, UNIFORM));
        self.uniform_terminators.iter().copied().filter(|&inst| !is_marked(inst)).collect()
    }
}

pub(super) fn mark_uniform(draft: &mut Draft, terminators: &[Inst]) {
    if terminators.is_empty() {
        return;
    }
    let kind = AttachmentKind::Other(draft.function.pools.add_text(UNIFORM));
    let mark = Attachment { kind, node: draft.builder().tuple(&[]) };
    for &inst in terminators {
        draft.set_attachments(inst, draft.attachments_where(inst, |_, _| true).into_iter().chain([mark]));
    }
}
