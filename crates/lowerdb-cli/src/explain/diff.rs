//! Sets the lines of two versions side by side.
//!
//! One new value renumbers all after it. So lines are first paired by keys that leave numbers out, which also pairs the
//! numbers that they define. Only then are they compared, exactly and through that pairing. A poor pairing can thus
//! show too much as changed, but never too little.

use std::collections::{HashMap, VecDeque};
use std::hash::{Hash, Hasher};
use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};
use xxhash_rust::xxh3::Xxh3Default;

use super::code::{Code, Line};

/// Of either version. The search bounds its own work, which unlike a deadline gives the same page each time.
pub(super) const MAX_LINES: usize = 100_000;

/// The old line and the new one.
pub(super) type Row = [Option<Cell>; 2];

pub(super) struct Cell {
    pub line: usize,
    pub change: Change,
}

#[derive(PartialEq)]
pub(super) enum Change {
    /// But for its numbers.
    Same,
    /// The other version has the same in another row.
    Moved,
    /// With whether each token differs from the line beside it.
    Edited(Vec<bool>),
    /// Removed or added.
    Whole,
}

/// `None` past the limit.
pub(super) fn rows(old: &Code, new: &Code) -> Option<Vec<Row>> {
    if old.lines.len().max(new.lines.len()) > MAX_LINES {
        return None;
    }
    let keys = [old, new].map(Keys::of);
    let mut pairing = Pairing { aligned: Vec::new(), moved: [old, new].map(|code| vec![None; code.lines.len()]) };
    let contexts = keys.each_ref().map(|keys| &keys.context[..]);
    pairing.align(contexts, common);
    pairing.find_moves([old, new], contexts);
    pairing.align(keys.each_ref().map(|keys| &keys.shape[..]), common);
    pairing.align(keys.each_ref().map(|keys| &keys.name[..]), common);
    pairing.align(keys.each_ref().map(|keys| &keys.opcode[..]), earliest_common);
    Some(pairing.rows(old, new))
}

/// Indices into the old and the new, both rising.
type Pairs = Vec<(usize, usize)>;

/// A line without a key waits for the next kind.
type Key = Option<u64>;

/// What pairs two lines, from the surest sign to the weakest.
struct Keys {
    /// Its shape, with those of the lines that its numbers stand for.
    context: Vec<Key>,
    /// Its tokens, with all numbers alike.
    shape: Vec<Key>,
    name: Vec<Key>,
    opcode: Vec<Key>,
}

fn digest(parts: impl IntoIterator<Item = impl Hash>) -> u64 {
    let mut hasher = Xxh3Default::new();
    parts.into_iter().for_each(|part| part.hash(&mut hasher));
    hasher.finish()
}

impl Keys {
    fn of(Code { lines, blocks }: &Code) -> Self {
        let shape_of = |line: &Line| digest(line.tokens.iter().map(|it| it.number().map_or(it.text, |_| "%")));
        let shapes: Vec<_> = lines.iter().map(shape_of).collect();
        // A numbered block is known by its first instruction that is no phi, since passes rewrite those.
        let mut meanings = shapes.clone();
        for block in blocks.iter().filter(|block| lines[block.start].is_label()) {
            let first = block.clone().find(|&line| lines[line].opcode().is_some_and(|opcode| opcode != "phi"));
            meanings[block.start] = first.map_or(0, |line| shapes[line]);
        }
        let meanings: HashMap<_, _> =
            lines.iter().zip(meanings).filter_map(|(line, it)| Some((line.defined()?.number()?, it))).collect();

        // A blank line goes with the label after it.
        let keys = |key: &dyn Fn(usize, &Line) -> Key| {
            let with_blanks = |(index, line): (usize, &Line)| match line.tokens.is_empty() {
                true => key(index + 1, lines.get(index + 1)?).map(|label| !label),
                false => key(index, line),
            };
            lines.iter().enumerate().map(with_blanks).collect()
        };
        // Branches all look alike, and an old one should not be taken for that of a new block.
        Self {
            context: keys(&|index, line| {
                let operands = line.tokens.iter().filter_map(|token| meanings.get(token.number()?));
                let before = line.is_terminator.then(|| &shapes[index - 1]);
                Some(digest(operands.chain(before).chain([&shapes[index]])))
            }),
            shape: keys(&|index, line| (!line.is_terminator).then_some(shapes[index])),
            name: keys(&|_, line| line.defined().filter(|it| it.number().is_none()).map(|it| digest([it.text]))),
            opcode: keys(&|_, line| Some(digest([if line.is_terminator { "br" } else { line.opcode()? }]))),
        }
    }
}

/// The indices of equal items that keep their order.
fn common<T: Eq + Hash>(old: &[T], new: &[T]) -> Pairs {
    let runs = capture_diff_slices(Algorithm::Myers, old, new).into_iter().filter_map(|operation| match operation {
        DiffOp::Equal { old_index, new_index, len } => Some((old_index..old_index + len).zip(new_index..)),
        _ => None,
    });
    runs.flatten().collect()
}

/// An instruction that became several of its kind stands beside the first of them.
fn earliest_common(old: &[u64], new: &[u64]) -> Pairs {
    let mut candidates = 0..new.len();
    let first_equal = |(from, _)| Some((from, candidates.find(|&to| new[to] == old[from])?));
    common(old, new).into_iter().filter_map(first_equal).collect()
}

struct Pairing {
    aligned: Pairs,
    /// For each line of each version, the other's line that it has moved to or from.
    moved: [Vec<Option<usize>>; 2],
}

impl Pairing {
    /// The unaligned lines before each pair, and those after the last.
    fn gaps(&self) -> impl Iterator<Item = ([Range<usize>; 2], Option<(usize, usize)>)> {
        let ends = (self.moved[0].len(), self.moved[1].len());
        self.aligned.iter().copied().map(Some).chain([None]).scan((0, 0), move |start, pair| {
            let (old, new) = pair.unwrap_or(ends);
            let (old_start, new_start) = std::mem::replace(start, (old + 1, new + 1));
            Some(([old_start..old, new_start..new], pair))
        })
    }

    /// Pairs more lines, between those that are paired already.
    fn align(&mut self, keys: [&[Key]; 2], search: fn(&[u64], &[u64]) -> Pairs) {
        let mut aligned = Vec::new();
        for (gap, pair) in self.gaps() {
            if gap.iter().all(|lines| !lines.is_empty()) {
                let [(old, old_keys), (new, new_keys)] = [0, 1].map(|side| -> (Vec<_>, Vec<_>) {
                    let unmoved = gap[side].clone().filter(|&line| self.moved[side][line].is_none());
                    unmoved.filter_map(|line| Some((line, keys[side][line]?))).unzip()
                });
                aligned.extend(search(&old_keys, &new_keys).into_iter().map(|pair| (old[pair.0], new[pair.1])));
            }
            aligned.extend(pair);
        }
        self.aligned = aligned;
    }

    /// Passes move whole blocks. A single line that is found elsewhere is most often there by chance.
    fn find_moves(&mut self, [old, new]: [&Code; 2], keys: [&[Key]; 2]) {
        let mut is_free = [old, new].map(|code| vec![true; code.lines.len()]);
        self.aligned.iter().for_each(|&(old, new)| (is_free[0][old], is_free[1][new]) = (false, false));
        let free_labels = |side: usize, code: &Code| -> Vec<_> {
            (0..code.lines.len()).filter(|&line| is_free[side][line] && code.lines[line].is_label()).collect()
        };
        let mut arrivals = HashMap::<_, VecDeque<_>>::new();
        free_labels(1, new).into_iter().for_each(|label| arrivals.entry(keys[1][label]).or_default().push_back(label));
        let block = |side: usize, code: &Code, label: usize| -> (Vec<_>, Vec<_>) {
            // With the blank line before it.
            let lines = label - 1..code.blocks[code.blocks.partition_point(|block| block.start < label)].end;
            lines.filter(|&line| is_free[side][line]).map(|line| (line, keys[side][line])).unzip()
        };
        for from in free_labels(0, old) {
            let Some(to) = arrivals.get_mut(&keys[0][from]).and_then(VecDeque::pop_front) else { continue };
            let ((old_lines, old_keys), (new_lines, new_keys)) = (block(0, old, from), block(1, new, to));
            for (from, to) in
                common(&old_keys, &new_keys).into_iter().map(|pair| (old_lines[pair.0], new_lines[pair.1]))
            {
                (self.moved[0][from], self.moved[1][to]) = (Some(to), Some(from));
            }
        }
    }

    fn rows(&self, old: &Code, new: &Code) -> Vec<Row> {
        let moves = self.moved[0].iter().enumerate().filter_map(|(from, to)| Some((from, (*to)?)));
        let number = |code: &Code<'_>, line: usize| code.lines[line].defined()?.number().map(str::to_owned);
        // A number that has lost its line becomes one that equals nothing.
        let mut renumbered: HashMap<_, _> =
            (0..old.lines.len()).filter_map(|line| Some((number(old, line)?, String::new()))).collect();
        let pairs = self.aligned.iter().copied().chain(moves);
        renumbered.extend(pairs.filter_map(|(from, to)| number(old, from).zip(number(new, to))));

        let unchanged = HashMap::new();
        let compared = |from: usize, to: usize| {
            [(&old.lines[from], &renumbered), (&new.lines[to], &unchanged)].map(|(line, numbers)| -> Vec<_> {
                let tokens = line.tokens.iter().map(|token| match token.number() {
                    Some(number) => (true, numbers.get(number).map_or(number, String::as_str)),
                    None => (false, token.text),
                });
                tokens.collect()
            })
        };
        let alone = |side: usize, line: usize| {
            let pair = self.moved[side][line].map(|other| if side == 0 { (line, other) } else { (other, line) });
            let has_moved = pair.map(|(from, to)| compared(from, to)).is_some_and(|[old, new]| old == new);
            Cell { line, change: if has_moved { Change::Moved } else { Change::Whole } }
        };
        let mut rows = Vec::new();
        for ([mut removed, mut added], pair) in self.gaps() {
            for _ in 0..removed.len().max(added.len()) {
                rows.push([removed.next().map(|line| alone(0, line)), added.next().map(|line| alone(1, line))]);
            }
            if let Some((from, to)) = pair {
                let [old, new] = changes(compared(from, to));
                rows.push([Some(Cell { line: from, change: old }), Some(Cell { line: to, change: new })]);
            }
        }
        rows
    }
}

fn changes<T: Eq + Hash>([old, new]: [Vec<T>; 2]) -> [Change; 2] {
    if old == new {
        return [Change::Same, Change::Same];
    }
    let mut differs = [vec![true; old.len()], vec![true; new.len()]];
    common(&old, &new).into_iter().for_each(|(old, new)| (differs[0][old], differs[1][new]) = (false, false));
    differs.map(Change::Edited)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A sign for each side of each row.
    fn signs(old: &str, new: &str) -> String {
        let texts = [old, new].map(|body| format!("define void @f(i1 %0) {{\n{body}\n}}"));
        let sign = |cell: &Option<Cell>| match cell.as_ref().map(|cell| &cell.change) {
            None => '.',
            Some(Change::Same) => '=',
            Some(Change::Moved) => 'm',
            Some(Change::Edited(_)) => 'e',
            Some(Change::Whole) => 'w',
        };
        let rows = rows(&Code::new(&texts[0]), &Code::new(&texts[1])).unwrap();
        let signs: Vec<String> = rows[1..rows.len() - 1].iter().map(|row| row.iter().map(sign).collect()).collect();
        signs.join(" ")
    }

    #[test]
    fn a_number_must_stand_for_the_same_value() {
        let old = "  %2 = call i8 @a()\n  %3 = call i8 @b()\n  %4 = sub i8 %2, %3\n  ret void";
        let new = |operands| {
            format!(
                "  %2 = call i8 @c()\n  %3 = call i8 @a()\n  %4 = call i8 @b()\n  %5 = sub i8 {operands}\n  ret void"
            )
        };
        assert_eq!(signs(old, &new("%3, %4")), ".w == == == ==");
        assert_eq!(signs(old, &new("%4, %3")), ".w == == ee ==");
        assert_eq!(signs(old, &new("%2, %3")), ".w == == ee ==");
    }

    #[test]
    fn a_block_that_has_moved_keeps_its_uses() {
        let block = |label, callee, calls| {
            format!("\n\n{label}:\n{}  ret void", format!("  call void @{callee}()\n").repeat(calls))
        };
        let old = format!("  br i1 %0, label %2, label %3{}{}", block(2, "a", 1), block(3, "b", 3));
        let new = format!("  br i1 %0, label %3, label %2{}{}", block(2, "b", 3), block(3, "a", 1));
        assert_eq!(signs(&old, &new), "== m. m. m. m. == == == == == == .m .m .m .m");
    }
}
