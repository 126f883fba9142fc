//! Lays out the regions from the inside out, each as one node of its parent, so that no two boxes can overlap.

use std::collections::{HashMap, HashSet};

use lowerdb::FunctionRegions;

use super::layers::{Edge, Layers, Node, Style};
use super::routing::{Point, Routed, Wire};

pub(super) const MAX_BLOCKS: usize = 2_000;
/// Each edge is a step, and so is each row that a long one passes. Only those can grow faster than the function.
pub(super) const MAX_STEPS: usize = 200_000;

pub(super) struct BlockShape {
    pub size: Point,
    pub is_divergent: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    pub corner: Point,
    pub size: Point,
}

pub(super) struct Drawing {
    /// The first is the whole picture.
    pub regions: Vec<Frame>,
    pub blocks: Vec<Frame>,
    /// For each block, where the edge to each of its distinct successors begins.
    pub exits: Vec<Vec<Point>>,
    pub wires: Vec<Wire>,
}

/// A node of one region's graph.
#[derive(Clone, Copy)]
enum Member {
    /// The point on its top border where all edges come in.
    Inlet,
    Block(usize),
    Region(usize),
    /// The point on its bottom border where all edges go out.
    Outlet,
}

struct Level {
    members: Vec<Member>,
    edges: Vec<Edge>,
    routed: Routed,
}

impl Drawing {
    /// `None` past [`MAX_STEPS`].
    pub(super) fn of(function: &FunctionRegions, shapes: &[BlockShape]) -> Option<Self> {
        let nest = Nest { function, shapes, order: reverse_postorder(function) };
        let mut levels: Vec<Option<Level>> = function.regions.iter().map(|_| None).collect();
        let mut steps_left = MAX_STEPS;
        for (region, members) in nest.members().into_iter().enumerate().rev() {
            let edges = nest.edges(region, &members);
            let nodes: Vec<_> = members.iter().map(|&member| nest.node(member, &levels)).collect::<Option<_>>()?;
            let layers = Layers::of(&nodes, &edges, region > 0, &mut steps_left)?;
            levels[region] = Some(Level { routed: Routed::of(&layers, &edges), members, edges });
        }

        let mut drawing = Self {
            regions: vec![Frame::default(); levels.len()],
            blocks: vec![Frame::default(); shapes.len()],
            exits: vec![Vec::new(); shapes.len()],
            wires: Vec::new(),
        };
        for (region, Level { members, edges, routed }) in levels.into_iter().flatten().enumerate() {
            let origin = drawing.regions[region].corner;
            drawing.regions[region].size = routed.size;
            for (member, frame) in members.iter().zip(routed.frames) {
                let frame = Frame { corner: origin + frame.corner, ..frame };
                match *member {
                    Member::Block(block) => drawing.blocks[block] = frame,
                    Member::Region(inner) => drawing.regions[inner] = frame,
                    Member::Inlet | Member::Outlet => {}
                }
            }
            for (edge, wire) in edges.iter().zip(&routed.wires) {
                if let Member::Block(block) = members[edge.from] {
                    drawing.exits[block].push(origin + wire.points[0]);
                }
            }
            for mut wire in routed.wires {
                wire.points.iter_mut().for_each(|point| *point = origin + *point);
                drawing.wires.push(wire);
            }
        }
        Some(drawing)
    }
}

struct Nest<'a> {
    function: &'a FunctionRegions,
    shapes: &'a [BlockShape],
    /// Each block's place in reverse postorder. An edge is a back edge unless it leads to a later one.
    order: Vec<usize>,
}

impl Nest<'_> {
    fn entry(&self, member: Member) -> Option<usize> {
        match member {
            Member::Block(block) => Some(block),
            Member::Region(region) => Some(self.function.regions[region].entry),
            Member::Inlet | Member::Outlet => None,
        }
    }

    /// Those of each region, in an order in which only back edges lead back.
    fn members(&self) -> Vec<Vec<Member>> {
        let (mut members, mut around) = (vec![Vec::new(); self.function.regions.len()], Vec::<usize>::new());
        for (index, region) in self.function.regions.iter().enumerate() {
            around.truncate(region.depth);
            around.last().inspect(|&&parent| members[parent].push(Member::Region(index)));
            around.push(index);
        }
        for (index, block) in self.function.blocks.iter().enumerate() {
            members[block.region.unwrap_or(0)].push(Member::Block(index));
        }
        for (region, members) in members.iter_mut().enumerate() {
            members.sort_by_key(|&member| self.entry(member).map(|block| self.order[block]));
            if region > 0 {
                members.insert(0, Member::Inlet);
                members.push(Member::Outlet);
            }
        }
        members
    }

    /// An unreachable block has none, since it may jump into the middle of a region.
    fn edges(&self, region: usize, members: &[Member]) -> Vec<Edge> {
        let FunctionRegions { regions, blocks, .. } = self.function;
        let entered = members.iter().enumerate().filter_map(|(node, &member)| Some((self.entry(member)?, node)));
        let nodes: HashMap<_, _> = entered.chain(regions[region].exit.map(|exit| (exit, members.len() - 1))).collect();
        let mut edges = Vec::new();
        for (from, &member) in members.iter().enumerate() {
            let (successors, is_divergent) = match member {
                Member::Inlet => (std::slice::from_ref(&regions[region].entry), false),
                Member::Region(inner) => (regions[inner].exit.as_slice(), false),
                Member::Block(block) if blocks[block].region.is_some() => {
                    (&blocks[block].successors[..], self.shapes[block].is_divergent)
                }
                Member::Block(_) | Member::Outlet => continue,
            };
            let mut seen = HashSet::new();
            for &successor in successors.iter().filter(|&&successor| seen.insert(successor)) {
                let is_back = self.entry(member).is_some_and(|block| self.order[successor] <= self.order[block]);
                edges.push(Edge { from, to: nodes[&successor], style: Style { is_back, is_divergent } });
            }
        }
        edges
    }

    /// An inner region has been laid out by now.
    fn node(&self, member: Member, levels: &[Option<Level>]) -> Option<Node> {
        Some(match member {
            Member::Inlet | Member::Outlet => Node::POINT,
            Member::Block(block) => Node::block(self.shapes[block].size),
            Member::Region(region) => {
                let Routed { size, frames, .. } = &levels[region].as_ref()?.routed;
                Node { size: *size, inlet: frames.first()?.corner.x, outlet: frames.last()?.corner.x, is_block: false }
            }
        })
    }
}

/// Unreachable blocks come last.
fn reverse_postorder(function: &FunctionRegions) -> Vec<usize> {
    let blocks = &function.blocks;
    let (mut order, mut is_seen, mut next) =
        (vec![blocks.len(); blocks.len()], vec![false; blocks.len()], blocks.len());
    let mut stack = vec![(0, blocks[0].successors.iter())];
    while let Some((block, successors)) = stack.last_mut() {
        match successors.find(|&&successor| !std::mem::replace(&mut is_seen[successor], true)) {
            Some(&successor) => stack.push((successor, blocks[successor].successors.iter())),
            None => {
                next -= 1;
                order[*block] = next;
                stack.pop();
            }
        }
    }
    order
}
