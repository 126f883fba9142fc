//! Gives each piece of a reducible scope its place: under its dominator, or behind the outermost loop that holds the
//! dominator and not the piece.
//!
//! So a definition goes on dominating its uses, unless they are behind its loop, and threads meet again as early as
//! the graph lets them.

use cranelift_entity::SecondaryMap;
use lowerdb_ir::{Block, Cfg, Dominators, Multimap};

use super::pieces::Pieces;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Place {
    /// Outside the scope.
    #[default]
    Elsewhere,
    /// The scope's entry, and any piece that has no place yet.
    First,
    /// An arm of the branch that is the only way to it.
    Arm,
    /// After the arms of this piece.
    Under(Block),
    /// After the loop that this piece heads.
    Behind(Block),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Standing {
    pub place: Place,
    /// How many ports lead to the piece from before it, and how many back to it.
    pub entering: u32,
    pub repeating: u32,
}

pub(super) struct Nesting<'a> {
    pub cfg: &'a Cfg,
    pub dominators: &'a Dominators,
    /// For each block those that use its tokens, if they must stay in its loops.
    pub token_users: Option<Multimap<Block, Block>>,
    pub standings: SecondaryMap<Block, Standing>,
}

impl Nesting<'_> {
    /// Leaves each loop as one set in `pieces.members`.
    pub(super) fn place(&mut self, scope: &[Block], pieces: &mut Pieces) {
        scope.iter().for_each(|&piece| self.standings[piece] = Standing { place: Place::First, ..Standing::default() });
        for &from in scope {
            for port in pieces.ports(from) {
                match self.standings[port.to].place {
                    Place::Elsewhere => {}
                    _ if self.is_forward(from, port.to) => self.standings[port.to].entering += 1,
                    _ => self.standings[port.to].repeating += 1,
                }
            }
        }
        for &header in scope.iter().rev() {
            if self.standings[header].repeating > 0 {
                self.place_loop(header, pieces);
            }
        }
        for &piece in &scope[1..] {
            if self.standings[piece].place == Place::First {
                self.standings[piece].place = self.place_within(None, piece, pieces);
            }
        }
    }

    pub(super) fn leave(&mut self, scope: &[Block]) {
        scope.iter().for_each(|&piece| self.standings[piece] = Standing::default());
    }

    pub(super) fn is_forward(&self, from: Block, to: Block) -> bool {
        self.dominators.rank(from) < self.dominators.rank(to)
    }

    fn place_loop(&mut self, header: Block, pieces: &mut Pieces) {
        let latches = self.cfg.predecessors(header).iter().filter(|&&from| self.dominators.dominates(header, from));
        let (mut stack, mut members): (Vec<_>, _) =
            (latches.chain(self.token_users(header)).copied().collect(), Vec::new());
        while let Some(block) = stack.pop() {
            let piece = pieces.members.find(block);
            if piece != header && self.standings[piece].place == Place::First {
                self.standings[piece].place = self.place_within(Some(header), piece, pieces);
                members.push(piece);
                stack.extend(self.cfg.predecessors(piece).iter().chain(self.token_users(piece)));
            }
        }
        members.into_iter().for_each(|member| pieces.members.merge(member, header));
    }

    fn token_users(&self, block: Block) -> &[Block] {
        self.token_users.as_ref().map_or(&[], |users| &users[block])
    }

    /// The place of a piece whose innermost loop has this header, once all loops inside that are collapsed.
    fn place_within(&self, header: Option<Block>, piece: Block, pieces: &mut Pieces) -> Place {
        let dominator = self.dominators.immediate(piece).expect("only a scope's entry can lack a dominator");
        match pieces.members.find(dominator) {
            parent if Some(parent) != header && self.standings[parent].repeating > 0 => Place::Behind(parent),
            _ if self.standings[piece].entering == 1 => Place::Arm,
            parent => Place::Under(parent),
        }
    }
}
