//! Deals a graph's nodes into rows, and orders each row.
//!
//! An edge that does not lead to the next row runs in a lane, which has a cell in each row that it passes. Edges of one
//! style to one node share a lane, and two lanes never cross.

use std::collections::HashMap;
use std::ops::Range;

use super::routing::Point;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub size: Point,
    /// How far from its left side edges come in, and go out.
    pub inlet: i32,
    pub outlet: i32,
    /// Only a block has a place of its own for each edge.
    pub is_block: bool,
}

impl Node {
    pub(super) const POINT: Self = Self { size: Point { x: 0, y: 0 }, inlet: 0, outlet: 0, is_block: false };

    pub(super) fn block(size: Point) -> Self {
        Self { size, inlet: size.x / 2, outlet: size.x / 2, is_block: true }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Style {
    pub is_back: bool,
    pub is_divergent: bool,
}

pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub style: Style,
}

impl Edge {
    /// A back edge that leaves its region first goes down to the border.
    pub(super) fn rises(&self) -> bool {
        self.to <= self.from
    }
}

pub(super) struct Lane {
    pub to: usize,
    pub style: Style,
    pub rises: bool,
    pub rows: Range<usize>,
    pub cells: Range<usize>,
}

/// A node, or a lane in one row.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub node: Node,
    pub row: usize,
    /// Its index in that row.
    pub place: usize,
}

pub(super) struct Layers {
    /// The nodes, and then the lanes.
    pub cells: Vec<Cell>,
    pub node_count: usize,
    pub rows: Vec<Vec<usize>>,
    pub lanes: Vec<Lane>,
    /// For each edge.
    pub lane_of: Vec<Option<usize>>,
    /// Cells in neighbouring rows that had best lie one above the other.
    pub links: Vec<Link>,
    /// Whether the first and the last node are points on a region's border.
    pub is_framed: bool,
}

pub(super) struct Link {
    pub upper: usize,
    pub lower: usize,
    /// To which side of the upper cell the lower one belongs, by less than half a place.
    lean: f64,
}

impl Layers {
    /// The edges are in the order of their `from`. Gives `None` if the steps run out.
    pub(super) fn of(nodes: &[Node], edges: &[Edge], is_framed: bool, steps_left: &mut usize) -> Option<Self> {
        let mut row_of = vec![0; nodes.len()];
        for edge in edges.iter().filter(|edge| !edge.rises()) {
            row_of[edge.to] = row_of[edge.to].max(row_of[edge.from] + 1);
        }
        if let (true, [others @ .., outlet]) = (is_framed, &mut row_of[..]) {
            *outlet = others.iter().max()? + 1;
        }
        let (mut lanes, lane_of) = lanes(edges, &row_of);
        *steps_left = steps_left.checked_sub(edges.len() + lanes.iter().map(|lane| lane.rows.len()).sum::<usize>())?;

        let mut cells: Vec<_> = nodes.iter().zip(&row_of).map(|(&node, &row)| Cell { node, row, place: 0 }).collect();
        for lane in &mut lanes {
            lane.cells = cells.len()..cells.len() + lane.rows.len();
            cells.extend(lane.rows.clone().map(|row| Cell { node: Node::POINT, row, place: 0 }));
        }
        let mut rows = vec![Vec::new(); row_of.iter().max()? + 1];
        cells.iter().enumerate().for_each(|(index, cell)| rows[cell.row].push(index));
        let mut layers = Self { cells, node_count: nodes.len(), rows, lanes, lane_of, links: Vec::new(), is_framed };
        layers.link(edges);
        layers.order();
        Some(layers)
    }

    /// Back edges run on the right. So the ways out of a loop lean to the left, and so do the lanes of other edges.
    fn link(&mut self, edges: &[Edge]) {
        let mut highest_return = vec![usize::MAX; self.node_count];
        for edge in edges.iter().rev() {
            let reached = if edge.rises() { self.cells[edge.to].row } else { highest_return[edge.to] };
            highest_return[edge.from] = highest_return[edge.from].min(reached);
        }
        let falling: Vec<_> = edges.iter().zip(&self.lane_of).filter(|(edge, _)| !edge.rises()).collect();
        for siblings in falling.chunk_by(|a, b| a.0.from == b.0.from) {
            let (mut siblings, row) = (siblings.to_vec(), self.cells[siblings[0].0.from].row);
            siblings.sort_by_key(|(edge, lane)| (highest_return[edge.to] <= row, lane.is_none()));
            for (index, (edge, lane)) in siblings.iter().enumerate() {
                let lower = match lane.map(|lane| &self.lanes[lane]) {
                    Some(lane) if lane.rows.start == row + 1 => lane.cells.start,
                    // It joins a lane that is under way, and does not bend it.
                    Some(_) => continue,
                    None => edge.to,
                };
                let lean = (index as f64 + 0.5) / siblings.len() as f64 - 0.5;
                self.links.push(Link { upper: edge.from, lower, lean });
            }
        }
        for lane in &self.lanes {
            let next = (lane.cells.start + 1..lane.cells.end).chain((!lane.rises).then_some(lane.to));
            self.links.extend(lane.cells.clone().zip(next).map(|(upper, lower)| Link { upper, lower, lean: 0.0 }));
        }
    }

    /// Sorts each row by the mean place of what lies above each cell.
    fn order(&mut self) {
        let mut above = vec![Vec::new(); self.cells.len()];
        self.links.iter().for_each(|link| above[link.lower].push(link));
        // The lane of a back edge ends just right of its target.
        let mut leader: Vec<_> = (0..self.cells.len()).collect();
        self.lanes.iter().filter(|lane| lane.rises).for_each(|lane| leader[lane.cells.start] = lane.to);
        let mut means = vec![0.0; self.cells.len()];
        for row in &mut self.rows {
            for &cell in row.iter() {
                let places = above[cell].iter().map(|link| self.cells[link.upper].place as f64 + link.lean);
                means[cell] = places.sum::<f64>() / above[cell].len().max(1) as f64;
            }
            row.sort_by(|&a, &b| means[leader[a]].total_cmp(&means[leader[b]]).then(leader[a].cmp(&leader[b])));
            row.iter().enumerate().for_each(|(place, &cell)| self.cells[cell].place = place);
        }
    }
}

fn lanes(edges: &[Edge], row_of: &[usize]) -> (Vec<Lane>, Vec<Option<usize>>) {
    let (mut lanes, mut shared) = (Vec::<Lane>::new(), HashMap::new());
    let lane_of = edges.iter().map(|edge @ &Edge { from, to, style }| {
        let rises = edge.rises();
        let rows = if rises { row_of[to]..row_of[from] + 1 } else { row_of[from] + 1..row_of[to] };
        if rows.is_empty() && !rises {
            return None;
        }
        let index = *shared.entry((to, style)).or_insert(lanes.len());
        match lanes.get_mut(index) {
            Some(lane) => lane.rows = lane.rows.start.min(rows.start)..lane.rows.end.max(rows.end),
            None => lanes.push(Lane { to, style, rises, rows, cells: 0..0 }),
        }
        Some(index)
    });
    let lane_of = lane_of.collect();
    (lanes, lane_of)
}
