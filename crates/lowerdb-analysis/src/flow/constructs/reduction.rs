//! Collapses sequences, selections and loops until one piece is left.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use lowerdb_ir::{Block, Body, Cfg, Dominators, Op};
use smallvec::SmallVec;

use super::Step;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Node(u32);
entity_impl!(Node);

/// Steps that are joined to others in constant time.
#[derive(Clone, Copy)]
struct Run {
    first: Node,
    last: Node,
}

#[derive(Clone, Copy)]
enum Exit {
    Trap,
    /// Its edge is among the steps.
    To(Option<Block>),
    /// The edges of this block's branch are not.
    Branch(Block, [Block; 2]),
}

/// Blocks that are entered at one, which names them.
#[derive(Clone, Copy)]
struct Piece {
    run: Run,
    exit: Exit,
}

struct Reduction {
    nodes: PrimaryMap<Node, (Step, PackedOption<Node>)>,
    pieces: Vec<Option<Piece>>,
    /// By block: how many ways lead to it.
    entering: Vec<u32>,
}

pub(super) fn steps(body: &Body, cfg: &Cfg, dominators: &Dominators) -> Option<Vec<Step>> {
    let (count, order) = (cfg.block_count(), dominators.reverse_post_order());
    let nodes = PrimaryMap::with_capacity(4 * order.len());
    let mut all = Reduction { nodes, pieces: vec![None; count], entering: vec![0; count] };
    for &block in order {
        all.pieces[block.index()] = Some(all.single(body, cfg, block)?);
    }
    // A piece can absorb only later ones, so one sweep from the back finds all.
    for &block in order.iter().rev() {
        while let Some(grown) = all.grow(block) {
            all.pieces[block.index()] = Some(grown);
        }
    }
    let whole = all.pieces[body.entry().index()].filter(|it| matches!(it.exit, Exit::Trap | Exit::To(None)))?;
    let nodes = std::iter::successors(Some(whole.run.first), |&node| all.nodes[node].1.expand());
    Some(nodes.map(|node| all.nodes[node].0).collect())
}

impl Reduction {
    fn step(&mut self, step: Step) -> Run {
        let node = self.nodes.push((step, None.into()));
        Run { first: node, last: node }
    }

    fn join<const N: usize>(&mut self, runs: [Run; N]) -> Run {
        runs[1..].iter().fold(runs[0], |whole, next| {
            self.nodes[whole.last].1 = next.first.into();
            Run { first: whole.first, last: next.last }
        })
    }

    fn then(&mut self, run: Run, step: Step) -> Run {
        let next = self.step(step);
        self.join([run, next])
    }

    fn single(&mut self, body: &Body, cfg: &Cfg, block: Block) -> Option<Piece> {
        let mut targets = SmallVec::<[Block; 2]>::from_slice(cfg.successors(block));
        targets.dedup();
        targets.iter().for_each(|to| self.entering[to.index()] += 1);
        let run = self.step(Step::Enter(block));
        let to = match (body[body.terminator(block)?].op, &targets[..]) {
            (Op::Unreachable, _) => return Some(Piece { run: self.then(run, Step::Trap), exit: Exit::Trap }),
            (Op::CondBr, &[yes, no]) => return Some(Piece { run, exit: Exit::Branch(block, [yes, no]) }),
            (Op::Ret, _) => None,
            (Op::Br | Op::CondBr, &[to]) => Some(to),
            _ => return None,
        };
        Some(Piece { run: self.then(run, Step::Leave(block, to)), exit: Exit::To(to) })
    }

    /// The piece at a block, if nothing but `owner` leads to it.
    fn owned(&self, owner: Block, block: Block) -> Option<Piece> {
        self.pieces[block.index()].filter(|_| block != owner && self.entering[block.index()] == 1)
    }

    /// Applies one rule, if any applies.
    fn grow(&mut self, block: Block) -> Option<Piece> {
        let Piece { run, exit } = self.pieces[block.index()]?;
        match exit {
            Exit::To(Some(to)) if to == block => {
                let run = self.repeat(block, run, None);
                Some(Piece { run: self.then(run, Step::Trap), exit: Exit::Trap })
            }
            Exit::To(Some(to)) => {
                let next = self.owned(block, to)?;
                Some(Piece { run: self.join([run, next.run]), ..next })
            }
            Exit::Branch(head, targets) => self.grow_branch(block, run, head, targets),
            Exit::To(None) | Exit::Trap => None,
        }
    }

    fn grow_branch(&mut self, block: Block, run: Run, head: Block, targets: [Block; 2]) -> Option<Piece> {
        let arms = targets.map(|to| self.owned(block, to));
        let goals = arms.map(|arm| arm.and_then(|it| if let Exit::To(to) = it.exit { Some(to) } else { None }));
        let side = |test: &dyn Fn(usize) -> bool| (0..2).find(|&side| test(side));
        let only = |side: usize| [0, 1].map(|it| arms[it].filter(|_| it == side));
        if let Some(back) = side(&|it| targets[it] == block || goals[it] == Some(Some(block))) {
            return Some(self.close_loop(block, run, head, targets, back));
        }
        let (taken, goal) = if let Some(trap) = side(&|it| arms[it].is_some_and(|arm| matches!(arm.exit, Exit::Trap))) {
            (only(trap), Some(targets[1 - trap]))
        } else {
            let (taken, goal) = match side(&|it| goals[it] == Some(Some(targets[1 - it]))) {
                Some(arm) => (only(arm), Some(targets[1 - arm])),
                None => (arms, goals[0].filter(|_| goals[0] == goals[1])?),
            };
            goal.inspect(|goal| self.entering[goal.index()] -= 1);
            (taken, goal)
        };
        let arms = [0, 1].map(|side| self.arm(head, targets[side], taken[side]));
        let selection = self.select(head, arms);
        Some(Piece { run: self.join([run, selection]), exit: Exit::To(goal) })
    }

    fn arm(&mut self, head: Block, target: Block, piece: Option<Piece>) -> Run {
        let edge = self.step(Step::Leave(head, Some(target)));
        piece.map_or(edge, |piece| self.join([edge, piece.run]))
    }

    fn select(&mut self, head: Block, [yes, no]: [Run; 2]) -> Run {
        let steps = [Step::If { head, is_flat: false }, Step::Else, Step::EndIf];
        let [open, middle, close] = steps.map(|step| self.step(step));
        self.join([open, yes, middle, no, close])
    }

    /// `back` is the edge of `latch` that leads to the header, perhaps through a piece of its own.
    fn close_loop(&mut self, header: Block, run: Run, latch: Block, targets: [Block; 2], back: usize) -> Piece {
        let (between, exit) = (self.owned(header, targets[back]), targets[1 - back]);
        let (way_back, leaves) = (self.arm(latch, targets[back], between), back == 1);
        let (run, way_out) = match between {
            Some(_) => (self.then(run, Step::Break { head: latch, when: leaves, latch: None }), None),
            None => (run, Some((latch, leaves))),
        };
        let body = self.join([run, way_back]);
        let run = self.repeat(header, body, way_out);
        Piece { run: self.then(run, Step::Leave(latch, Some(exit))), exit: Exit::To(Some(exit)) }
    }

    fn repeat(&mut self, header: Block, body: Run, way_out: Option<(Block, bool)>) -> Run {
        self.entering[header.index()] -= 1;
        let [open, close] = [Step::Loop(header), Step::Repeat(way_out)].map(|step| self.step(step));
        self.join([open, body, close])
    }
}
