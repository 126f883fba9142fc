//! Gives each cell its distance from the left, by the method of Brandes and Köpf.
//!
//! From each of the four corners, linked cells are stacked into upright columns, which are then packed. A cell goes
//! midway between its two middle results. That keeps the cells of a row apart, and each lane straight.

use super::layers::{Layers, Link};

const NODE_SPACING: i32 = 20;
const LANE_SPACING: i32 = 14;

/// The left side of each cell. The least is 0.
pub(super) fn lefts(layers: &Layers) -> Vec<i32> {
    let links = straight_links(layers);
    let corners = [(false, false), (false, true), (true, false), (true, true)];
    let mut results = corners.map(|(from_below, from_right)| {
        let lefts = Sweep { layers, from_below, from_right }.lefts(&links);
        let width = lefts.iter().zip(&layers.cells).map(|(left, cell)| left + cell.node.size.x).max().unwrap_or(0);
        (lefts, width, from_right)
    });
    let narrowest = results.iter().map(|&(_, width, _)| width).min().unwrap_or(0);
    for (lefts, width, _) in results.iter_mut().filter(|(.., from_right)| *from_right) {
        lefts.iter_mut().for_each(|left| *left += narrowest - *width);
    }
    let middle = |cell: usize| {
        let mut lefts = results.each_ref().map(|(lefts, ..)| lefts[cell]);
        lefts.sort_unstable();
        (lefts[1] + lefts[2]).div_euclid(2)
    };
    let mut lefts: Vec<_> = (0..layers.cells.len()).map(middle).collect();
    tighten_back_edges(layers, &mut lefts);
    from_zero(lefts)
}

fn from_zero(mut lefts: Vec<i32>) -> Vec<i32> {
    let least = lefts.iter().copied().min().unwrap_or(0);
    lefts.iter_mut().for_each(|left| *left -= least);
    lefts
}

/// From the near side of one cell to that of the next in its row.
fn pitch(layers: &Layers, cell: usize, next: usize) -> i32 {
    layers.cells[cell].node.size.x + if cell.max(next) < layers.node_count { NODE_SPACING } else { LANE_SPACING }
}

/// Those that cross no lane.
fn straight_links(layers: &Layers) -> Vec<&Link> {
    let lanes_to_the_left = |end: fn(&Link) -> usize| {
        let mut counts = vec![0; layers.cells.len()];
        let within_lanes = layers.links.iter().filter(|link| link.upper.min(link.lower) >= layers.node_count);
        within_lanes.for_each(|link| counts[end(link)] = 1);
        for row in &layers.rows {
            row.iter().fold(0, |passed, &cell| passed + std::mem::replace(&mut counts[cell], passed));
        }
        counts
    };
    let (above, below) = (lanes_to_the_left(|link| link.upper), lanes_to_the_left(|link| link.lower));
    layers.links.iter().filter(|link| above[link.upper] == below[link.lower]).collect()
}

/// No link holds their lanes near the loops that they close.
fn tighten_back_edges(layers: &Layers, lefts: &mut [i32]) {
    let mut lanes: Vec<_> = layers.lanes.iter().filter(|lane| lane.rises).collect();
    lanes.sort_by_key(|lane| lefts[lane.cells.start]);
    for lane in lanes {
        let limits = lane.cells.clone().filter_map(|cell| {
            let neighbour = layers.rows[layers.cells[cell].row][layers.cells[cell].place.checked_sub(1)?];
            Some(lefts[neighbour] + pitch(layers, neighbour, cell))
        });
        if let Some(left) = limits.max() {
            lefts[lane.cells.clone()].fill(left);
        }
    }
}

/// Works as if from the top left, on a picture that may be mirrored.
struct Sweep<'a> {
    layers: &'a Layers,
    from_below: bool,
    from_right: bool,
}

/// The first cell of a cell's column, and how far the cell lies beside that.
#[derive(Clone, Copy)]
struct Stacked {
    head: usize,
    offset: i32,
}

impl Sweep<'_> {
    fn lefts(&self, links: &[&Link]) -> Vec<i32> {
        let mut rows = self.layers.rows.clone();
        if self.from_below {
            rows.reverse();
        }
        if self.from_right {
            rows.iter_mut().for_each(|row| row.reverse());
        }
        let stacked = self.stack(&rows, links);
        let columns = self.pack(&rows, &stacked);
        let lefts = stacked.iter().zip(&self.layers.cells).map(|(stacked, cell)| {
            let near_side = columns[stacked.head] + stacked.offset;
            if self.from_right { -near_side - cell.node.size.x } else { near_side }
        });
        from_zero(lefts.collect())
    }

    fn place(&self, cell: usize) -> isize {
        let place = self.layers.cells[cell].place as isize;
        if self.from_right { -place } else { place }
    }

    /// Where an edge meets a cell, from its near side.
    fn port(&self, cell: usize, is_upper: bool) -> i32 {
        let node = self.layers.cells[cell].node;
        let port = if is_upper { node.outlet } else { node.inlet };
        if self.from_right { node.size.x - port } else { port }
    }

    /// Puts each cell in line with a middle one of its neighbours in the row before, unless two such lines would cross.
    fn stack(&self, rows: &[Vec<usize>], links: &[&Link]) -> Vec<Stacked> {
        let mut earlier = vec![Vec::new(); self.layers.cells.len()];
        for &&Link { upper, lower, .. } in links {
            if self.from_below { earlier[upper].push(lower) } else { earlier[lower].push(upper) }
        }
        let mut stacked: Vec<_> = (0..earlier.len()).map(|head| Stacked { head, offset: 0 }).collect();
        for row in rows {
            let mut taken = isize::MIN;
            for &cell in row {
                let neighbours = &mut earlier[cell];
                neighbours.sort_unstable_by_key(|&neighbour| self.place(neighbour));
                let middles = [neighbours.len().saturating_sub(1) / 2, neighbours.len() / 2];
                let mut middles = middles.into_iter().filter_map(|index| neighbours.get(index).copied());
                let Some(neighbour) = middles.find(|&neighbour| self.place(neighbour) > taken) else { continue };
                taken = self.place(neighbour);
                let step = self.port(neighbour, !self.from_below) - self.port(cell, self.from_below);
                stacked[cell] = Stacked { offset: stacked[neighbour].offset + step, ..stacked[neighbour] };
            }
        }
        stacked
    }

    /// The position of each column, by its head: as near as can be, and then up to its next neighbour.
    fn pack(&self, rows: &[Vec<usize>], stacked: &[Stacked]) -> Vec<i32> {
        let (mut after, mut waiting) = (vec![Vec::new(); stacked.len()], vec![0; stacked.len()]);
        for &[cell, next] in rows.iter().flat_map(|row| row.array_windows()) {
            let distance = stacked[cell].offset + pitch(self.layers, cell, next) - stacked[next].offset;
            after[stacked[cell].head].push((stacked[next].head, distance));
            waiting[stacked[next].head] += 1;
        }
        let mut ready: Vec<_> = (0..stacked.len()).filter(|&it| stacked[it].head == it && waiting[it] == 0).collect();
        let (mut positions, mut placed) = (vec![0; stacked.len()], Vec::new());
        while let Some(column) = ready.pop() {
            placed.push(column);
            for &(next, distance) in &after[column] {
                positions[next] = positions[next].max(positions[column] + distance);
                waiting[next] -= 1;
                ready.extend((waiting[next] == 0).then_some(next));
            }
        }
        for &column in placed.iter().rev() {
            let limits = after[column].iter().map(|&(next, distance)| positions[next] - distance);
            positions[column] = limits.min().unwrap_or(positions[column]);
        }
        positions
    }
}
