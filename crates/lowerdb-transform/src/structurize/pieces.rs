//! Collapses the parts of a graph that are structured already.
//!
//! A *piece* is a set of blocks that is entered at one of them, which names it. It is left through at most two *ports*,
//! and if it has two they are the edges of one branch.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use lowerdb_analysis::DisjointSets;
use lowerdb_ir::{Block, Body, Cfg, Dominators, Op};
use smallvec::SmallVec;

use super::draft::{is_bare, last_inst};
use super::routes::Edge;

/// A list of edges, which is joined to another in constant time.
#[derive(Clone, Copy, Default)]
pub(super) struct EdgeList(Option<(Edge, Edge)>);

/// For each edge the next in its list.
#[derive(Default)]
pub(super) struct Links(SecondaryMap<Edge, PackedOption<Edge>>);

impl EdgeList {
    pub(super) fn of(edge: Edge) -> Self {
        Self(Some((edge, edge)))
    }

    pub(super) fn is_empty(self) -> bool {
        self.0.is_none()
    }
}

impl Links {
    pub(super) fn join(&mut self, first: EdgeList, second: EdgeList) -> EdgeList {
        let (Some((head, last)), Some((next, tail))) = (first.0, second.0) else {
            return EdgeList(first.0.or(second.0));
        };
        self.0[last] = next.into();
        EdgeList(Some((head, tail)))
    }

    /// Takes an edge out of a list that is no longer needed.
    pub(super) fn alone(&mut self, edge: Edge) -> EdgeList {
        self.0[edge] = None.into();
        EdgeList::of(edge)
    }

    pub(super) fn edges(&self, list: EdgeList) -> impl Iterator<Item = Edge> {
        std::iter::successors(list.0.map(|(head, _)| head), |&edge| self.0[edge].expand())
    }
}

/// The edges from a piece to one block.
#[derive(Clone, Copy)]
pub(super) struct Port {
    pub to: Block,
    pub edges: EdgeList,
}

#[derive(Clone, Default)]
struct Piece {
    ports: SmallVec<[Port; 2]>,
    /// Every path through it ends in `unreachable`.
    is_trap: bool,
    is_bare: bool,
    /// How many ports lead to it, while its scope is being reduced.
    entering: u32,
    is_absorbed: bool,
}

pub(super) struct Pieces {
    /// By the block at which each is entered.
    pieces: Vec<Piece>,
    pub links: Links,
    /// The blocks of each piece.
    pub members: DisjointSets<Block>,
    /// The block that does not exist yet, to which `ret` leads.
    pub exit: Block,
}

/// Whether the function is made of sequences, ifs, arms that end in `unreachable`, and loops that end at their latch.
pub(super) fn is_structured(body: &Body, cfg: &Cfg, dominators: &Dominators) -> bool {
    let count = |op| body.layout.iter().filter(|&&block| body[last_inst(body, block)].op == op).count();
    if count(Op::Switch) > 0 || count(Op::Ret) > 1 {
        return false;
    }
    let mut pieces = Pieces::new(body, cfg, dominators);
    let left = pieces.reduce(dominators.reverse_post_order(), pieces.exit);
    match *left {
        [_] => true,
        // Nothing is behind an endless loop that all paths lead to, so it needs no exit.
        [_, last] => matches!(*pieces.ports(last), [only] if only.to == last),
        _ => false,
    }
}

impl Pieces {
    /// One for each reachable block.
    pub(super) fn new(body: &Body, cfg: &Cfg, dominators: &Dominators) -> Self {
        let (count, exit) = (body.blocks.len() + 1, Block::new(body.blocks.len()));
        let (links, members) = (Links::default(), DisjointSets::new(count));
        let mut all = Self { pieces: vec![Piece::default(); count], links, members, exit };
        for block in dominators.reachable() {
            let op = body[last_inst(body, block)].op;
            let targets = if op == Op::Ret { &[exit] } else { cfg.successors(block) };
            for (index, &to) in targets.iter().enumerate() {
                all.add_port(block, Port { to, edges: EdgeList::of(Edge::of(block, index)) });
            }
            let piece = &mut all.pieces[block.index()];
            (piece.is_trap, piece.is_bare) = (op == Op::Unreachable, is_bare(body, block));
        }
        all
    }

    pub(super) fn ports(&self, piece: Block) -> &[Port] {
        &self.pieces[piece.index()].ports
    }

    /// Gives whether the piece had no port to that block.
    fn add_port(&mut self, piece: Block, port: Port) -> bool {
        let ports = &mut self.pieces[piece.index()].ports;
        match ports.iter_mut().find(|old| old.to == port.to) {
            Some(old) => old.edges = self.links.join(old.edges, port.edges),
            None => {
                ports.push(port);
                return true;
            }
        }
        false
    }

    /// Makes one piece of a scope's, which is left by the port alone.
    pub(super) fn fuse(&mut self, scope: &[Block], port: Port) {
        for &piece in &scope[1..] {
            if self.members.find(piece) == piece {
                self.members.merge(piece, scope[0]);
            }
        }
        let ports = (!port.edges.is_empty()).then_some(port).into_iter().collect();
        self.pieces[scope[0].index()] = Piece { ports, ..Piece::default() };
    }

    /// Collapses what it can of a scope's pieces, which are in reverse post-order, and gives those that are left.
    /// A piece can absorb only later ones, so one sweep from the back finds all.
    pub(super) fn reduce(&mut self, scope: &[Block], exit: Block) -> Vec<Block> {
        scope.iter().for_each(|piece| self.pieces[piece.index()].entering = 0);
        // The way in, and others to the exit, keep these two from being absorbed.
        (self.pieces[scope[0].index()].entering, self.pieces[exit.index()].entering) = (1, 1);
        for &piece in scope {
            for index in 0..self.ports(piece).len() {
                let to = self.ports(piece)[index].to;
                self.pieces[to.index()].entering += 1;
            }
        }
        for &piece in scope.iter().rev() {
            while self.grow(piece) {}
        }
        scope.iter().copied().filter(|piece| !self.pieces[piece.index()].is_absorbed).collect()
    }

    /// Applies one rule, and gives whether any applied.
    fn grow(&mut self, piece: Block) -> bool {
        let owned = |to: Block| Some(&self.pieces[to.index()]).filter(|it| to != piece && it.entering == 1);
        let leads_only_to =
            |arm: Block| owned(arm).and_then(|it| if let [only] = *it.ports { Some(only.to) } else { None });
        match *self.ports(piece) {
            [next] if owned(next.to).is_some() => {
                self.pieces[piece.index()].is_trap = self.pieces[next.to.index()].is_trap;
                self.absorb(piece, next.to);
            }
            [one, other] if one.to == piece || other.to == piece => {
                let piece_data = &mut self.pieces[piece.index()];
                piece_data.ports.retain(|port| port.to != piece);
                piece_data.entering -= 1;
            }
            [one, other] => {
                let arms = [(one.to, other.to), (other.to, one.to)];
                let trap = arms.into_iter().find(|&(arm, _)| owned(arm).is_some_and(|it| it.is_trap));
                let is_split_back_edge = |arm| leads_only_to(arm) == Some(piece) && self.pieces[arm.index()].is_bare;
                let is_then = |&(arm, other): &_| leads_only_to(arm) == Some(other) || is_split_back_edge(arm);
                if let Some((arm, _)) = trap.or_else(|| arms.into_iter().find(is_then)) {
                    self.absorb(piece, arm);
                } else if leads_only_to(one.to).is_some() && leads_only_to(one.to) == leads_only_to(other.to) {
                    self.absorb(piece, one.to);
                    self.absorb(piece, other.to);
                } else {
                    return false;
                }
            }
            _ => return false,
        }
        true
    }

    fn absorb(&mut self, piece: Block, other: Block) {
        let absorbed =
            std::mem::replace(&mut self.pieces[other.index()], Piece { is_absorbed: true, ..Piece::default() });
        self.members.merge(other, piece);
        self.pieces[piece.index()].is_bare &= absorbed.is_bare;
        self.pieces[piece.index()].ports.retain(|port| port.to != other);
        for port in absorbed.ports {
            if !self.add_port(piece, port) {
                self.pieces[port.to.index()].entering -= 1;
            }
        }
    }
}
