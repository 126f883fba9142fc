//! Joins the pieces of each scope into nested constructs, from the inside out.
//!
//! A piece with all that is placed under it has one entry, and leaves a *bundle* of loose edges. The next piece takes
//! the bundle as it is if every thread is heading there. Otherwise a `Flow` block gathers it and guards that piece.

use cranelift_entity::SecondaryMap;
use lowerdb_ir::{Block, Cfg, Dominators, Multimap, Op, Stem};
use smallvec::SmallVec;

use super::draft::{Draft, last_inst};
use super::nesting::{Nesting, Place};
use super::pieces::{EdgeList, Pieces, Port};
use super::routes::{Edge, Route, Routes, Traffic};
use super::scopes::Scope;

/// With more goals in one bundle, they share one number and one set of phis. That keeps the output linear, and bounds
/// how deep guards nest.
const MAX_FLAGGED_GOALS: usize = 6;

#[derive(Clone, Default)]
struct Bundle {
    edges: EdgeList,
    /// How many of the scope's ports lead into it.
    ports: u32,
    /// How many of those lead to each goal, but for the numbered ones.
    goals: SmallVec<[(Block, u32); 2]>,
}

impl Bundle {
    fn ports_to(&self, goal: Block) -> u32 {
        self.goals.iter().find(|it| it.0 == goal).map_or(0, |it| it.1)
    }

    fn traffic(&self) -> Traffic {
        match *self.goals {
            _ if self.ports == 0 => Traffic::None,
            [(goal, ports)] if ports == self.ports => Traffic::Only(goal),
            _ => Traffic::Mixed(self.goals.iter().map(|&(goal, _)| goal).collect()),
        }
    }
}

/// A finished construct.
#[derive(Clone, Default)]
struct Construct {
    leaving: Bundle,
    /// The pieces that are placed under it and behind it, the last first.
    under: SmallVec<[Block; 2]>,
    behind: SmallVec<[Block; 2]>,
}

pub(super) struct Router<'a, 'b> {
    draft: &'a mut Draft<'b>,
    pieces: Pieces,
    nesting: Nesting<'a>,
    constructs: SecondaryMap<Block, Construct>,
    routes: Routes,
}

impl<'a, 'b> Router<'a, 'b> {
    pub(super) fn new(
        draft: &'a mut Draft<'b>,
        cfg: &'a Cfg,
        dominators: &'a Dominators,
        token_users: Option<Multimap<Block, Block>>,
    ) -> Self {
        let (pieces, exit) = (Pieces::new(draft.body(), cfg, dominators), draft.reserve_block(Stem::Return));
        debug_assert_eq!(pieces.exit, exit);
        let mut edges = SecondaryMap::with_capacity(4 * cfg.block_count());
        for block in dominators.reachable() {
            let returns = draft.body()[last_inst(draft.body(), block)].op == Op::Ret;
            let goals = if returns { &[exit] } else { cfg.successors(block) };
            for (index, &to) in goals.iter().enumerate() {
                edges[Edge::of(block, index)] = Route { to: Some(to), traffic: Traffic::Direct(to) };
            }
        }
        let routes = Routes { edges, flows: Vec::new(), latches: Vec::new(), is_numbered: SecondaryMap::new(), exit };
        let nesting = Nesting { cfg, dominators, token_users, standings: SecondaryMap::new() };
        Self { draft, pieces, nesting, constructs: SecondaryMap::new(), routes }
    }

    pub(super) fn finish(self) -> Routes {
        self.routes
    }

    /// Turns a scope into one piece.
    pub(super) fn route(&mut self, scope: Scope) {
        let exit = scope.exit.unwrap_or(self.routes.exit);
        let edges = if scope.is_kept { self.edges_to(exit, scope.pieces) } else { self.structure(scope.pieces, exit) };
        self.pieces.fuse(scope.pieces, Port { to: exit, edges });
    }

    fn edges_to(&mut self, exit: Block, scope: &[Block]) -> EdgeList {
        let ports = scope.iter().flat_map(|&piece| self.pieces.ports(piece));
        let lists: Vec<_> = ports.filter(|port| port.to == exit).map(|port| port.edges).collect();
        lists.into_iter().fold(EdgeList::default(), |all, list| self.pieces.links.join(all, list))
    }

    fn structure(&mut self, scope: &[Block], exit: Block) -> EdgeList {
        // A piece could hold a use of a token together with what must stay outside that token's loop.
        let scope = if self.nesting.token_users.is_some() { scope.to_vec() } else { self.pieces.reduce(scope, exit) };
        let first_flow = self.routes.flows.len();
        self.nesting.place(&scope, &mut self.pieces);
        for &piece in scope.iter().rev() {
            self.constructs[piece].leaving = self.construct(piece);
            match self.nesting.standings[piece].place {
                Place::Under(parent) => self.constructs[parent].under.push(piece),
                Place::Behind(parent) => self.constructs[parent].behind.push(piece),
                Place::Arm | Place::First | Place::Elsewhere => {}
            }
        }
        self.nesting.leave(&scope);
        for &flow in &self.routes.flows[first_flow..] {
            for index in 0..2 {
                let route = &mut self.routes.edges[Edge::of(flow, index)];
                if route.to.is_none() {
                    let traffic = if let Traffic::None = route.traffic { Traffic::None } else { Traffic::Only(exit) };
                    *route = Route { to: Some(exit), traffic };
                }
            }
        }
        self.take_leaving(scope[0]).edges
    }

    fn take_leaving(&mut self, piece: Block) -> Bundle {
        std::mem::take(&mut self.constructs[piece].leaving)
    }

    fn construct(&mut self, piece: Block) -> Bundle {
        let Construct { under, behind, .. } = std::mem::take(&mut self.constructs[piece]);
        let mut bundle = Bundle::default();
        for index in 0..self.pieces.ports(piece).len() {
            let Port { to, edges } = self.pieces.ports(piece)[index];
            let side = match self.nesting.standings[to].place {
                Place::Arm if self.nesting.is_forward(piece, to) => self.take_leaving(to),
                _ => Bundle { edges, ports: 1, goals: [(to, 1)].into_iter().collect() },
            };
            bundle = self.join(bundle, side);
        }
        let bundle = self.follow(bundle, &under);
        match self.nesting.standings[piece].repeating {
            0 => bundle,
            repeating => self.close_loop(piece, repeating, bundle, &behind),
        }
    }

    fn close_loop(&mut self, header: Block, repeating: u32, bundle: Bundle, behind: &[Block]) -> Bundle {
        let flow_count = self.routes.flows.len();
        let leaving = self.guard(bundle, header, repeating);
        self.routes.latches.extend(self.routes.flows.get(flow_count).map(|&latch| (latch, header)));
        self.follow(leaving, behind)
    }

    /// Leads a bundle through pieces, which are listed from last to first.
    fn follow(&mut self, mut bundle: Bundle, pieces: &[Block]) -> Bundle {
        // What has left the earlier pieces. A piece that none of it is heading for can go in an else arm.
        let mut done = Bundle::default();
        for &piece in pieces.iter().rev() {
            let entering = self.nesting.standings[piece].entering;
            if bundle.ports_to(piece) != entering {
                bundle = self.join(std::mem::take(&mut done), bundle);
            }
            let leaving = self.take_leaving(piece);
            // An arm that ends in `unreachable` is no exit, so a loop before this point would be left without one.
            let is_dead_end = piece == pieces[0] && done.edges.is_empty() && leaving.edges.is_empty();
            bundle = match bundle.ports == entering && !is_dead_end {
                true => {
                    self.lead(bundle.edges, piece);
                    Bundle::default()
                }
                false => self.guard(bundle, piece, entering),
            };
            done = self.join(done, leaving);
        }
        self.join(done, bundle)
    }

    /// Sends the threads that are heading for a goal there, and gives the others.
    fn guard(&mut self, mut bundle: Bundle, goal: Block, ports: u32) -> Bundle {
        bundle.ports -= ports;
        bundle.goals.retain(|it| it.0 != goal);
        if let Some(other) = self.other_edge_of_one_branch(bundle.edges, goal) {
            return Bundle { edges: self.pieces.links.alone(other), ..bundle };
        }
        let flow = self.gather(bundle.edges);
        self.routes.edges[Edge::of(flow, 0)] = Route { to: Some(goal), traffic: Traffic::Only(goal) };
        self.routes.edges[Edge::of(flow, 1)].traffic = bundle.traffic();
        Bundle { edges: EdgeList::of(Edge::of(flow, 1)), ..bundle }
    }

    /// If the edges are the two of one branch, and just one leads to the goal, that branch is guard enough.
    fn other_edge_of_one_branch(&self, edges: EdgeList, goal: Block) -> Option<Edge> {
        let [one, other] = *self.pieces.links.edges(edges).take(3).collect::<SmallVec<[_; 3]>>() else { return None };
        match [one, other].map(|edge| &self.routes.edges[edge].traffic) {
            [&Traffic::Direct(first), &Traffic::Direct(second)] if one.from() == other.from() && first != second => {
                Some(if first == goal { other } else { one })
            }
            _ => None,
        }
    }

    /// A new `Flow` block to which the edges lead.
    fn gather(&mut self, edges: EdgeList) -> Block {
        let flow = self.draft.block(Stem::Flow, self.pieces.links.edges(edges).map(Edge::from));
        self.routes.flows.push(flow);
        self.lead(edges, flow);
        flow
    }

    fn lead(&mut self, edges: EdgeList, to: Block) {
        self.pieces.links.edges(edges).for_each(|edge| self.routes.edges[edge].to = Some(to));
    }

    fn join(&mut self, mut first: Bundle, second: Bundle) -> Bundle {
        for (goal, ports) in second.goals {
            match first.goals.iter_mut().find(|it| it.0 == goal) {
                Some(old) => old.1 += ports,
                None => first.goals.push((goal, ports)),
            }
        }
        first.goals.retain(|it| !self.routes.is_numbered[it.0]);
        if first.goals.len() > MAX_FLAGGED_GOALS {
            first.goals.drain(..).for_each(|(goal, _)| self.routes.is_numbered[goal] = true);
        }
        Bundle { edges: self.pieces.links.join(first.edges, second.edges), ports: first.ports + second.ports, ..first }
    }
}
