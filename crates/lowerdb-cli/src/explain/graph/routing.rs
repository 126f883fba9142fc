//! Gives the rows their heights, and leads the edges. One moves sideways only between two rows, so it meets no box.

use std::ops::{Add, Range};

use super::layers::{Edge, Layers, Style};
use super::nesting::Frame;
use super::placement;

pub(super) const ARROW_LENGTH: i32 = 7;
/// How far the control points of a turn lie beyond its ends.
pub(super) const TURN_DEPTH: i32 = 18;
const MARGIN: i32 = 10;
const MIN_GAP: i32 = 10;
const BLOCK_GAP: i32 = 24;
/// A gap grows by a share of the way that an edge goes sideways in it, up to a limit.
const SLOPE: i32 = 5;
const MAX_SLOPE_GAP: i32 = 56;
const PORT_SPACING: i32 = 22;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Point {
    pub x: i32,
    pub y: i32,
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

/// An edge as far as its target or its lane, or a lane as far as its target.
pub(super) struct Wire {
    pub points: Vec<Point>,
    pub style: Style,
    pub has_arrow: bool,
}

/// One region's picture.
pub(super) struct Routed {
    pub size: Point,
    /// For each node.
    pub frames: Vec<Frame>,
    /// For each edge, and then for each lane.
    pub wires: Vec<Wire>,
}

/// Where a wire leaves a node, or reaches one.
struct End {
    node: usize,
    wire: usize,
    /// The `x` of the wire's other end.
    far: i32,
}

impl Routed {
    pub(super) fn of(layers: &Layers, edges: &[Edge]) -> Self {
        let Layers { cells, lanes, lane_of, .. } = layers;
        let lefts: Vec<_> = placement::lefts(layers).into_iter().map(|left| left + MARGIN).collect();
        let inlet = |cell: usize| lefts[cell] + cells[cell].node.inlet;
        let outlet = |cell: usize| lefts[cell] + cells[cell].node.outlet;

        // The cells between which each wire goes sideways.
        let first_hops = edges.iter().zip(lane_of).map(|(edge, lane)| match lane {
            Some(lane) => (edge.from, lanes[*lane].cells.start),
            None => (edge.from, edge.to),
        });
        let hops: Vec<_> = first_hops.chain(lanes.iter().map(|lane| (lane.cells.end - 1, lane.to))).collect();
        let ends = hops.iter().enumerate();
        let mut starts: Vec<_> = hops.iter().map(|&(from, _)| outlet(from)).collect();
        let mut stops: Vec<_> = hops.iter().map(|&(_, to)| inlet(to)).collect();
        spread(layers, ends.clone().map(|(wire, &(node, to))| End { node, wire, far: inlet(to) }), &mut starts);
        spread(layers, ends.map(|(wire, &(from, node))| End { node, wire, far: outlet(from) }), &mut stops);

        let rises = edges.iter().map(Edge::rises).chain(lanes.iter().map(|lane| lane.rises));
        let mut gaps = Gaps::new(layers.rows.len());
        for ((wire, &(from, to)), rises) in hops.iter().enumerate().zip(rises) {
            match (rises, wire < edges.len()) {
                (true, true) => gaps.has_turn_up[cells[from].row] = true,
                (true, false) => gaps.has_turn_down[cells[to].row - 1] = true,
                (false, _) => gaps.widen(cells[from].row, stops[wire] - starts[wire], cells[to].node.is_block),
            }
        }
        let (rows, height) = gaps.stack(layers);

        let arrival = |to: usize, x: i32, has_arrow: bool| {
            let top = rows[cells[to].row].start;
            [top - if has_arrow { ARROW_LENGTH } else { 0 }, top].map(|y| Point { x, y })
        };
        let edge_wires = edges.iter().zip(lane_of).enumerate().map(|(wire, (edge, lane))| {
            let (from, x, stop) = (cells[edge.from], starts[wire], stops[wire]);
            let (row, has_arrow) = (&rows[from.row], lane.is_none() && cells[edge.to].node.is_block);
            let mut points = vec![Point { x, y: row.start + from.node.size.y }, Point { x, y: row.end }];
            match lane {
                Some(_) if edge.rises() => points.push(Point { x: stop, y: row.end }),
                Some(_) => points.push(Point { x: stop, y: rows[from.row + 1].start }),
                None => points.extend(arrival(edge.to, stop, has_arrow)),
            }
            Wire { points, style: edge.style, has_arrow }
        });
        let lane_wires = lanes.iter().zip(edges.len()..).map(|(lane, wire)| {
            let (top, bottom) = (rows[lane.rows.start].start, rows[lane.rows.end - 1].end);
            // A loop is plain to see only if its back edge has an arrow, even at a region's border.
            let has_arrow = lane.rises || cells[lane.to].node.is_block;
            let arrival = arrival(lane.to, stops[wire], has_arrow);
            let upright = if lane.rises { [bottom, arrival[0].y] } else { [top, bottom] };
            let points = [upright.map(|y| Point { x: starts[wire], y }), arrival].concat();
            Wire { points, style: lane.style, has_arrow }
        });
        let mut wires: Vec<_> = edge_wires.chain(lane_wires).collect();
        wires.iter_mut().for_each(|wire| wire.points.dedup());

        let width = lefts.iter().zip(cells).map(|(left, cell)| left + cell.node.size.x).max().unwrap_or(0) + MARGIN;
        let frames = (cells[..layers.node_count].iter().zip(&lefts))
            .map(|(cell, &x)| Frame { corner: Point { x, y: rows[cell.row].start }, size: cell.node.size });
        Self { size: Point { x: width, y: height }, frames: frames.collect(), wires }
    }
}

/// Sets the ends at one block side by side, in the order of where they lead.
fn spread(layers: &Layers, ends: impl Iterator<Item = End>, positions: &mut [i32]) {
    let mut ends: Vec<_> = ends.filter(|end| layers.cells[end.node].node.is_block).collect();
    ends.sort_by_key(|end| (end.node, end.far));
    for ends in ends.chunk_by(|a, b| a.node == b.node) {
        let count = ends.len() as i32;
        let span = (PORT_SPACING * (count - 1)).min(layers.cells[ends[0].node].node.size.x - 2 * MARGIN);
        for (end, index) in ends.iter().zip(0..) {
            positions[end.wire] += span * index / (count - 1).max(1) - span / 2;
        }
    }
}

/// The room below each row.
struct Gaps {
    heights: Vec<i32>,
    has_turn_up: Vec<bool>,
    has_turn_down: Vec<bool>,
}

impl Gaps {
    fn new(rows: usize) -> Self {
        Self { heights: vec![0; rows], has_turn_up: vec![false; rows], has_turn_down: vec![false; rows] }
    }

    fn widen(&mut self, row: usize, sideways: i32, reaches_block: bool) {
        let needed = if reaches_block { BLOCK_GAP } else { MIN_GAP } + (sideways.abs() / SLOPE).min(MAX_SLOPE_GAP);
        self.heights[row] = self.heights[row].max(needed);
    }

    /// From the top of each row to its bottom, and the height of all.
    fn stack(&self, layers: &Layers) -> (Vec<Range<i32>>, i32) {
        let margin = if layers.is_framed { 0 } else { MARGIN };
        let mut top = margin;
        let rows = layers.rows.iter().enumerate().map(|(index, row)| {
            let extent = top..top + row.iter().map(|&cell| layers.cells[cell].node.size.y).max().unwrap_or(0);
            let turns = i32::from(self.has_turn_up[index]) * (TURN_DEPTH + 2)
                + i32::from(self.has_turn_down[index]) * (TURN_DEPTH + ARROW_LENGTH);
            let least = if index + 1 < layers.rows.len() { MIN_GAP } else { 0 };
            top = extent.end + self.heights[index].max(turns).max(least);
            extent
        });
        let rows = rows.collect();
        (rows, top + margin)
    }
}
