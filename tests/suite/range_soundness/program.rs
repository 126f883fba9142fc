//! Random functions over a few `i8` variables, with any control flow, that can be printed and run.

use std::fmt;

use fastrand::Rng;

use super::operations::{self, BINARY, PREDICATES, Undefined, Value, wrapped};
use crate::support::NVPTX;

const VARIABLES: usize = 3;
const MAX_BLOCKS_RUN: usize = 300;

/// An index into [`Program::slots`].
type Slot = usize;
type Compute = Box<dyn Fn(&[Value]) -> Result<Value, Undefined>>;

#[derive(Default)]
pub(super) struct Program {
    /// The spelling, width and first value of every parameter, constant and instruction.
    slots: Vec<(String, u32, Value)>,
    /// The least value of each parameter, and how many it has.
    params: Vec<(i64, i64)>,
    blocks: Vec<Block>,
}

#[derive(Default)]
struct Block {
    /// None, or one for each variable.
    phis: Vec<Slot>,
    insts: Vec<(Slot, String, Compute)>,
    /// What each variable holds at the end.
    variables: [Slot; VARIABLES],
    flag: Slot,
    /// If the flag is true, and if it is false. Past the last block is the exit.
    targets: [usize; 2],
}

impl Program {
    pub(super) fn generate(random: &mut Rng) -> Self {
        let (mut program, count) = (Self::default(), random.usize(1..7));
        let mut variables = std::array::from_fn(|_| program.slot(8));
        program.params =
            (0..VARIABLES).map(|_| (small(random), random.choice([1, 4, 20, 130, 255]).unwrap())).collect();
        let mut targets: Vec<_> = (0..count).map(|block| [block + 1, random.usize(1..=count)]).collect();
        targets.iter_mut().for_each(|pair| random.shuffle(pair));
        for (index, &own) in targets.iter().enumerate() {
            let mut block = Block { targets: own, ..Block::default() };
            // With one way in, values come straight from the block before, so that branches guard them.
            if targets.iter().flatten().filter(|&&target| target == index).count() > 1 {
                variables = std::array::from_fn(|_| program.slot(8));
                block.phis = variables.into();
            }
            program.blocks.push(block);
            let mut writer = Writer { program: &mut program, random, variables };
            for _ in 0..writer.random.usize(..4) {
                let variable = writer.random.usize(..VARIABLES);
                writer.variables[variable] = writer.expression();
            }
            let flag = writer.condition();
            variables = writer.variables;
            (program.blocks[index].flag, program.blocks[index].variables) = (flag, variables);
        }
        program
    }

    fn slot(&mut self, bits: u32) -> Slot {
        self.slots.push((format!("%v{}", self.slots.len()), bits, None));
        self.slots.len() - 1
    }

    /// Shows `observe` the name, width and value of each result that is not poison.
    pub(super) fn run(&self, random: &mut Rng, mut observe: impl FnMut(&str, u32, i64)) -> Option<()> {
        let mut values: Vec<Value> = self.slots.iter().map(|slot| slot.2).collect();
        let mut assign = |values: &mut [Value], slot: Slot, value: Value| {
            values[slot] = value;
            value.inspect(|&value| observe(&self.slots[slot].0, self.slots[slot].1, value));
        };
        for (slot, &(least, count)) in self.params.iter().enumerate() {
            let offset = if random.bool() { random.i64(0..count) } else { random.i64(0..2) * (count - 1) };
            assign(&mut values, slot, Some(wrapped(least + offset, 8)));
        }
        let mut block = &self.blocks[0];
        for _ in 0..MAX_BLOCKS_RUN {
            for (slot, _, compute) in &block.insts {
                let value = compute(&values).ok()?;
                assign(&mut values, *slot, value);
            }
            let incoming = block.variables.map(|slot| values[slot]);
            block = self.blocks.get(block.targets[usize::from(values[block.flag]? == 0)])?;
            block.phis.iter().zip(incoming).for_each(|(&phi, value)| assign(&mut values, phi, value));
        }
        Some(())
    }
}

/// Mostly near zero, sometimes near where signed numbers wrap.
fn small(random: &mut Rng) -> i64 {
    wrapped(random.choice([0, 0, 0, 8, 40, 128]).unwrap() + random.i64(-2..6), 8)
}

/// Appends instructions to the last block.
struct Writer<'a> {
    program: &'a mut Program,
    random: &'a mut Rng,
    variables: [Slot; VARIABLES],
}

impl Writer<'_> {
    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        self.random.choice(words).unwrap()
    }

    fn variable(&mut self) -> Slot {
        self.variables[self.random.usize(..VARIABLES)]
    }

    fn constant(&mut self, bits: u32, value: i64) -> Slot {
        self.program.slots.push((value.to_string(), bits, Some(value)));
        self.program.slots.len() - 1
    }

    fn operand(&mut self) -> Slot {
        let value = small(self.random);
        if self.random.bool() { self.variable() } else { self.constant(8, value) }
    }

    fn typed(&self, slot: Slot) -> String {
        format!("i{} {}", self.program.slots[slot].1, self.program.slots[slot].0)
    }

    fn emit(
        &mut self,
        bits: u32,
        text: String,
        compute: impl Fn(&[Value]) -> Result<Value, Undefined> + 'static,
    ) -> Slot {
        let slot = self.program.slot(bits);
        self.program.blocks.last_mut().unwrap().insts.push((slot, text, Box::new(compute)));
        slot
    }

    fn binary(&mut self, spelling: &'static str, a: Slot, b: Slot) -> Slot {
        let (bits, text) =
            (self.program.slots[a].1, format!("{spelling} {}, {}", self.typed(a), self.program.slots[b].0));
        self.emit(bits, text, move |values| operations::binary(spelling, bits, values[a], values[b]))
    }

    fn cast(&mut self, a: Slot, to: u32) -> Slot {
        let from = self.program.slots[a].1;
        let spelling =
            self.pick(if to < from { &["trunc", "trunc nuw", "trunc nsw"] } else { &["zext", "zext nneg", "sext"] });
        let text = format!("{spelling} {} to i{to}", self.typed(a));
        self.emit(to, text, move |values| Ok(values[a].and_then(|value| operations::cast(spelling, from, to, value))))
    }

    fn select(&mut self, flag: Slot, a: Slot, b: Slot) -> Slot {
        let text = format!("select {}, {}, {}", self.typed(flag), self.typed(a), self.typed(b));
        let choose = move |values: &[Value]| Ok(values[flag].and_then(|flag| values[if flag == 1 { a } else { b }]));
        self.emit(self.program.slots[a].1, text, choose)
    }

    fn comparison(&mut self) -> Slot {
        let (predicate, a, b) = (self.pick(PREDICATES), self.variable(), self.operand());
        let text = format!("icmp {predicate} {}, {}", self.typed(a), self.program.slots[b].0);
        let compare = move |(a, b)| operations::compare(predicate, 8, a, b).into();
        self.emit(1, text, move |values| Ok(values[a].zip(values[b]).map(compare)))
    }

    fn condition(&mut self) -> Slot {
        let first = self.comparison();
        if self.random.u8(..3) > 0 {
            return first;
        }
        let (second, fixed) = (self.comparison(), self.random.i64(0..2));
        let (constant, connective) = (self.constant(1, fixed), self.pick(&["and", "or", "xor"]));
        match self.random.u8(..3) {
            0 => self.binary(connective, first, second),
            1 => self.select(first, second, constant),
            _ => self.select(first, constant, second),
        }
    }

    fn expression(&mut self) -> Slot {
        let (a, b, spelling) = (self.variable(), self.operand(), self.pick(BINARY));
        match self.random.u8(..10) {
            0 | 1 => {
                let flag = self.condition();
                self.select(flag, a, b)
            }
            2 => {
                let bits = self.random.choice([4, 12]).unwrap();
                let [a, b] = [a, b].map(|slot| self.cast(slot, bits));
                let result = self.binary(spelling, a, b);
                self.cast(result, 8)
            }
            3 => {
                let name = self.pick(&["umin", "umax", "smin", "smax", "abs", "ctlz", "cttz", "ctpop"]);
                let (b, rest) = match name {
                    "ctpop" => (a, String::new()),
                    "abs" | "ctlz" | "cttz" => (a, ", i1 false".into()),
                    _ => (b, format!(", {}", self.typed(b))),
                };
                let text = format!("call i8 @llvm.{name}.i8({}{rest})", self.typed(a));
                self.emit(8, text, move |values| {
                    Ok(values[a].zip(values[b]).map(|(a, b)| operations::intrinsic(name, a, b)))
                })
            }
            4 => {
                let arbitrary = self.random.i64(0..256);
                self.emit(8, format!("freeze {}", self.typed(a)), move |values| Ok(values[a].or(Some(arbitrary))))
            }
            5 => {
                let (step, spelling) = (self.constant(8, 1), self.pick(&BINARY[..7]));
                self.binary(spelling, a, step)
            }
            _ => self.binary(spelling, a, b),
        }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |slot: Slot| &self.slots[slot].0;
        let param = |(slot, &(least, count))| {
            format!("i8 noundef range(i8 {least}, {}) {}", wrapped(least + count, 8), name(slot))
        };
        writeln!(
            f,
            "{NVPTX}define void @f({}) {{",
            self.params.iter().enumerate().map(param).collect::<Vec<_>>().join(", ")
        )?;
        for (index, block) in self.blocks.iter().enumerate() {
            writeln!(f, "b{index}:")?;
            for (variable, &phi) in block.phis.iter().enumerate() {
                let incoming = self.blocks.iter().enumerate().flat_map(|(from, before)| {
                    let edges = before.targets.iter().filter(|&&target| target == index);
                    edges.map(move |_| format!("[ {}, %b{from} ]", name(before.variables[variable])))
                });
                writeln!(f, "  {} = phi i8 {}", name(phi), incoming.collect::<Vec<_>>().join(", "))?;
            }
            block.insts.iter().try_for_each(|(slot, text, _)| writeln!(f, "  {} = {text}", name(*slot)))?;
            writeln!(f, "  br i1 {}, label %b{}, label %b{}", name(block.flag), block.targets[0], block.targets[1])?;
        }
        writeln!(f, "b{}:\n  ret void\n}}", self.blocks.len())
    }
}
