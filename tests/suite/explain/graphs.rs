//! The pictures, read back from their coordinates alone.

use std::collections::BTreeSet;

use lowerdb::{FunctionRegions, Options};

use super::{SEARCH, explain};
use crate::control_flow::random_modules;
use crate::support::html::Element;
use crate::support::process::piped;
use crate::support::{AMDGPU, large, load};

type Point = [i32; 2];

#[derive(Clone, Copy, Debug)]
struct Area {
    from: Point,
    to: Point,
}

impl Area {
    fn of(element: &Element) -> Self {
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|it| element.one("rect").get(it).parse().unwrap());
        Self { from: [x, y], to: [x + width, y + height] }
    }

    fn around(one: Point, other: Point) -> Self {
        Self { from: [0, 1].map(|it| one[it].min(other[it])), to: [0, 1].map(|it| one[it].max(other[it])) }
    }

    /// Touching is not enough.
    fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| self.from[axis] < other.to[axis] && other.from[axis] < self.to[axis])
    }

    fn holds(self, other: Self) -> bool {
        (0..2).all(|axis| self.from[axis] <= other.from[axis] && other.to[axis] <= self.to[axis])
    }

    fn has(self, point: Point) -> bool {
        self.holds(Self::around(point, point))
    }
}

struct Wire<'a> {
    element: &'a Element,
    points: Vec<Point>,
    /// One around each line or curve.
    pieces: Vec<Area>,
}

impl<'a> Wire<'a> {
    fn of(element: &'a Element) -> Self {
        let (mut points, mut pieces) = (Vec::<Point>::new(), Vec::new());
        for command in element.get("d").split(['M', 'L', 'C']).skip(1) {
            let numbers: Vec<i32> = command.split_whitespace().map(|it| it.parse().unwrap()).collect();
            let end = *numbers.last_chunk().unwrap();
            // A curve stays between its control points, of which both inner ones are at one height.
            pieces.extend(
                points
                    .last()
                    .map(|start| Area::around(*start, [end[0], if start[1] == end[1] { numbers[1] } else { end[1] }])),
            );
            points.push(end);
        }
        Self { element, points, pieces }
    }

    fn end(&self) -> Point {
        self.points[self.points.len() - 1]
    }

    fn carries_on_from(&self, point: Point) -> bool {
        let is_on_line = self.pieces.iter().any(|piece| piece.from[0] == piece.to[0] && piece.has(point));
        self.points[0] == point || is_on_line && self.end() != point && self.points[self.points.len() - 2] != point
    }
}

/// The block that a wire leads to, and whether any part of the way is drawn as a back edge.
fn follow<'a>(mut wire: &'a Wire<'a>, wires: &'a [Wire], blocks: &[Area]) -> (usize, bool) {
    let mut is_back = false;
    for _ in wires {
        is_back |= wire.element.is(".back");
        if let Some(block) = blocks.iter().position(|block| block.has(wire.end()) && block.from[1] == wire.end()[1]) {
            return (block, is_back);
        }
        let next: Vec<_> = wires.iter().filter(|next| next.carries_on_from(wire.end())).collect();
        assert_eq!(next.len(), 1, "the ways on from {:?}", wire.end());
        wire = next[0];
    }
    panic!("the edge goes round in a circle");
}

#[track_caller]
fn assert_shows(graph: &Element, function: &FunctionRegions) {
    let (elements, wires) = (graph.all(".block"), graph.all(".edge").into_iter().map(Wire::of).collect::<Vec<_>>());
    let blocks: Vec<_> = elements.iter().map(|block| Area::of(block)).collect();
    let size: Vec<i32> = graph.get("viewBox").split(' ').map(|it| it.parse().unwrap()).collect();
    let mut regions = vec![Area::around([0, 0], [size[2], size[3]])];
    regions.extend(graph.all(".region").into_iter().map(Area::of));
    assert!(graph.texts(".name").into_iter().eq(function.blocks.iter().map(|block| &block.name)));
    assert_eq!(regions.len(), function.regions.len());

    let is_within = |inner: usize, outer: usize| {
        inner >= outer && function.regions[outer + 1..=inner].iter().all(|it| it.depth > function.regions[outer].depth)
    };
    let homes = function.blocks.iter().map(|block| block.region.unwrap_or(0));
    for (outer, &region) in regions.iter().enumerate() {
        for (home, &area) in homes.clone().zip(&blocks).chain(regions.iter().enumerate().skip(outer)) {
            let is_placed = if is_within(home, outer) { region.holds(area) } else { !region.overlaps(area) };
            assert!(is_placed, "{area:?} and the region {region:?}");
        }
    }
    for (index, block) in blocks.iter().enumerate() {
        assert!(!blocks[..index].iter().any(|other| other.overlaps(*block)), "{block:?}");
        assert!(!wires.iter().flat_map(|wire| &wire.pieces).any(|piece| piece.overlaps(*block)), "{block:?}");
    }
    assert!(wires.iter().flat_map(|wire| &wire.pieces).all(|piece| regions[0].holds(*piece)));

    for (index, block) in function.blocks.iter().enumerate() {
        let (area, element) = (blocks[index], elements[index]);
        let leaving: Vec<_> =
            wires.iter().filter(|it| area.has(it.points[0]) && it.points[0][1] == area.to[1]).collect();
        let reached: Vec<_> = leaving.iter().map(|wire| follow(wire, &wires, &blocks)).collect();
        let successors: BTreeSet<_> = block.successors.iter().copied().filter(|_| block.region.is_some()).collect();
        assert_eq!(reached.iter().map(|it| it.0).collect::<BTreeSet<_>>(), successors, "from {}", block.name);
        assert!(reached.iter().all(|&(to, is_back)| is_back == (blocks[to].from[1] <= area.from[1])));
        assert!(leaving.iter().all(|wire| wire.element.is(".divergent") == element.is(".divergent")));
        assert_eq!(element.is(".unreachable"), block.region.is_none());
        for (letter, &successor) in element.all(".exit").into_iter().zip(&block.successors) {
            let below = leaving.iter().position(|wire| wire.points[0][0].to_string() == letter.get("x")).unwrap();
            assert_eq!(reached[below].0, successor, "{} of {}", letter.text, block.name);
        }
    }
}

/// Of the source, and of what `structurize` makes of it.
#[track_caller]
fn assert_draws(module: &str) {
    let page = explain("--passes structurize", module);
    for (section, passes) in [("#source", "none"), ("#lowered", "structurize")] {
        let (db, module) = load(&piped(&format!("lower - --passes {passes}"), module).success(), Options::default());
        let graph = page.one(section).all(".graph").pop().unwrap_or_else(|| page.one("#source").one(".graph"));
        assert_shows(graph, &db.regions(module, None).unwrap()[0]);
    }
}

#[test]
fn any_graph_has_its_edges_and_its_nesting_and_nothing_overlaps() {
    assert_draws(SEARCH);
    random_modules(80).iter().for_each(|module| assert_draws(module));
    large::SHAPES.iter().for_each(|(_, shape)| assert_draws(&format!("{AMDGPU}{}", large::function(30, *shape))));
}

#[test]
fn a_graph_is_drawn_up_to_its_limits() {
    let figure = |blocks: usize, shape: &str| {
        let (_, shape) = large::SHAPES.into_iter().find(|(name, _)| *name == shape).unwrap();
        let page = explain("--passes none", &format!("{AMDGPU}{}", large::function(blocks - 1, shape)));
        assert_eq!(page.one("#source").all("dfn").len(), blocks);
        (page.one("figure").all(".block").len(), page.one("figure").texts(".note").concat())
    };
    assert_eq!(figure(2_000, "nested ifs"), (2_000, String::new()));
    for (blocks, shape, why) in [(2_001, "nested ifs", "the limit is 2000 blocks"), (1_200, "ladder", "200000 rows")] {
        let (drawn, note) = figure(blocks, shape);
        assert!(drawn == 0 && note.starts_with("The graph is not drawn") && note.contains(why), "{note}");
    }
}
