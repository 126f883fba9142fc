//! Random chains of operations on awkward types. Each takes the result of the one before, so that stale high bits and
//! padding lanes reach it, and most results are stored.

mod steps;

use std::fmt::{self, Display};

use fastrand::Rng;
use num_bigint::BigInt;

/// The input lies below this address, and the output from there on.
pub(super) const INPUT_BYTES: u32 = 1024;
pub(super) const MEMORY_BYTES: u32 = 16 << 10;

const INTS: [u32; 21] = [1, 1, 2, 3, 7, 8, 8, 8, 16, 24, 32, 33, 48, 63, 64, 65, 96, 128, 128, 144, 256];
const FLOATS: [(&str, u32); 5] = [("half", 16), ("bfloat", 16), ("bfloat", 16), ("float", 32), ("double", 64)];
const LANES: [u32; 20] = [0, 0, 0, 0, 0, 0, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 13, 16, 17];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ty {
    pub bits: u32,
    pub float: Option<&'static str>,
    /// 0 for a scalar.
    pub lanes: u32,
}

impl Ty {
    fn int(self, bits: u32) -> Self {
        Self { bits, float: None, ..self }
    }

    fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    fn size(self) -> u32 {
        self.bits * self.lanes.max(1)
    }

    fn around(self, element: &str) -> String {
        if self.lanes == 0 { element.into() } else { format!("<{} x {element}>", self.lanes) }
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.around(&self.float.map_or(format!("i{}", self.bits), str::to_owned)))
    }
}

#[derive(Clone)]
struct Val {
    ty: Ty,
    name: String,
}

impl Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

pub(super) struct Program {
    pub text: String,
    /// Whether it takes, passes on and gives values of any type. Its parameter is then of this one.
    pub boundary: Option<Ty>,
    random: Rng,
    count: u32,
    block: String,
    next_output: u32,
}

impl Program {
    /// The function takes a pointer to the memory.
    pub(super) fn new(seed: u64) -> Self {
        let (random, block) = (Rng::with_seed(seed), "entry".into());
        let mut it = Self { text: String::new(), boundary: None, random, count: 0, block, next_output: INPUT_BYTES };
        let first = it.any_type();
        it.boundary = it.chance(4).then_some(first);
        let mut value = if it.boundary.is_some() { Val { ty: first, name: "%given".into() } } else { it.input(first) };
        for _ in 0..it.random.u32(2..9) {
            value = it.step(value);
            if !it.chance(3) {
                it.output(&value);
            }
        }
        it.output(&value);
        if it.boundary.is_some() && it.chance(2) {
            let (other, leaves) = (it.operand(value.ty), it.mask(value.ty.with_lanes(0)));
            it.text += &format!("  br {leaves}, label %first, label %second\nfirst:\n  ret {other}\nsecond:\n");
        }
        let (result, given, returned) = match it.boundary {
            Some(ty) => (value.ty.to_string(), format!(", {ty} %given"), value.to_string()),
            None => ("void".into(), String::new(), "void".into()),
        };
        it.text = format!("define {result} @f{seed}(ptr %memory{given}) {{\nentry:\n{}  ret {returned}\n}}\n", it.text);
        it
    }

    fn chance(&mut self, one_in: u32) -> bool {
        self.random.u32(..one_in) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(',').collect::<Vec<_>>())
    }

    fn element(&mut self, lanes: u32) -> Ty {
        let (float, bits) = self.pick(&FLOATS);
        if self.chance(3) {
            Ty { bits, float: Some(float), lanes }
        } else {
            Ty { bits: self.pick(&INTS).min(4400 / lanes.max(1)), float: None, lanes }
        }
    }

    fn any_type(&mut self) -> Ty {
        let lanes = self.pick(&LANES);
        // So wide that it is multiplied in a loop.
        if lanes == 0 && self.chance(40) { Ty { bits: 1100, float: None, lanes } } else { self.element(lanes) }
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.count += 1;
        format!("{stem}{}", self.count)
    }

    fn line(&mut self, line: String) {
        self.text += &format!("  {line}\n");
    }

    fn named(&mut self, operation: String) -> String {
        let name = self.fresh("%v");
        self.line(format!("{name} = {operation}"));
        name
    }

    fn op(&mut self, ty: Ty, operation: String) -> Val {
        Val { ty, name: self.named(operation) }
    }

    fn binary(&mut self, op: &str, left: &Val, right: &Val) -> Val {
        self.op(left.ty, format!("{op} {left}, {}", right.name))
    }

    fn call(&mut self, ty: Ty, family: &str, arguments: String) -> Val {
        self.op(ty, format!("call {ty} @llvm.{family}({arguments})"))
    }

    fn begin(&mut self, block: &str) {
        self.text += &format!("{block}:\n");
        self.block = block.into();
    }

    fn of_lanes(&mut self, ty: Ty, mut lane: impl FnMut(&mut Self) -> String) -> Val {
        let lanes: Vec<_> = (0..ty.lanes).map(|_| format!("{} {}", ty.with_lanes(0), lane(self))).collect();
        Val { ty, name: if ty.lanes == 0 { lane(self) } else { format!("<{}>", lanes.join(", ")) } }
    }

    fn splat(&mut self, ty: Ty, lane: impl Display) -> Val {
        self.of_lanes(ty, |_| lane.to_string())
    }

    fn literal(&mut self, ty: Ty) -> String {
        if ty.float.is_some() {
            return self.word("0.0,-0.0,1.0,-1.5,0.375,200.0").into();
        }
        let power = BigInt::from(1) << self.random.u32(..ty.bits);
        let choices =
            [0.into(), 1.into(), (-1).into(), 10.into(), self.random.i64(..).into(), &power - 1, -&power, power];
        super::lanes::wrapped(self.pick(&choices), ty.bits).to_string()
    }

    /// With an alignment that holds.
    fn address(&mut self, offset: u32) -> String {
        let pointer = self.named(format!("getelementptr i8, ptr %memory, i32 {offset}"));
        format!("ptr {pointer}, align {}", 1 << self.random.u32(..=(offset | 64).trailing_zeros()))
    }

    fn input(&mut self, ty: Ty) -> Val {
        let offset = self.random.u32(..INPUT_BYTES - ty.size().div_ceil(8)) & self.pick(&[!0, !7, !15]);
        let address = self.address(offset);
        self.op(ty, format!("load {ty}, {address}"))
    }

    /// Gives the address. A byte is left on either side.
    fn output(&mut self, value: &Val) -> String {
        let offset = self.room(value.ty.size().div_ceil(8));
        let address = self.address(offset);
        self.line(format!("store {value}, {address}"));
        address
    }

    fn room(&mut self, bytes: u32) -> u32 {
        let offset = (self.next_output + 1).next_multiple_of(self.pick(&[1, 16]));
        self.next_output = offset + bytes;
        offset
    }

    /// Often a constant, or a number whose range is known.
    fn operand(&mut self, ty: Ty) -> Val {
        let literal = self.literal(ty);
        match self.random.u32(..8) {
            0 => self.splat(ty, literal),
            1 => self.of_lanes(ty, |it| if it.chance(12) { "poison".into() } else { it.literal(ty) }),
            2 | 3 if ty.float.is_none() => {
                let bits = self.pick(&INTS).min(ty.bits);
                let narrow = self.input(ty.int(bits));
                self.resize(narrow, ty)
            }
            _ => self.input(ty),
        }
    }

    fn pair(&mut self, value: Val) -> [Val; 2] {
        let other = self.operand(value.ty);
        if self.chance(3) { [other, value] } else { [value, other] }
    }

    fn resize(&mut self, value: Val, ty: Ty) -> Val {
        let op =
            if ty.bits < value.ty.bits { self.word("trunc,trunc,trunc,trunc nuw") } else { self.word("zext,sext") };
        if ty == value.ty { value } else { self.op(ty, format!("{op} {value} to {ty}")) }
    }

    /// Never poison.
    fn below(&mut self, ty: Ty, bound: u32) -> Val {
        let bound = if ty.bits < 16 { bound.min(1 << ty.bits) } else { bound };
        if self.chance(3) {
            return self.of_lanes(ty, |it| it.random.u32(..bound).to_string());
        }
        let (raw, bound) = (self.input(ty.int(16)), self.splat(ty.int(16), bound));
        let reduced = self.binary("urem", &raw, &bound);
        let op = if ty.bits < 16 { "trunc" } else { "zext" };
        if ty.bits == 16 { reduced } else { self.op(ty, format!("{op} {reduced} to {ty}")) }
    }

    fn mask(&mut self, ty: Ty) -> Val {
        self.below(ty.int(1), 2)
    }

    fn index(&mut self, lanes: u32) -> Val {
        let bits = self.pick(&[1, 3, 8, 32, 32, 64, 128]);
        let bound = lanes + u32::from(self.chance(8));
        self.below(Ty { bits, float: None, lanes: 0 }, bound)
    }
}
