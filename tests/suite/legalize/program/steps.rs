//! The operations that a program is made of, each from the value before it to a new one.

use lowerdb_ir::{FloatPredicate, IntPredicate};
use num_bigint::BigInt;

use super::{INPUT_BYTES, LANES, Program, Ty, Val};

type Step = fn(&mut Program, Val) -> Val;

impl Program {
    pub(super) fn step(&mut self, value: Val) -> Val {
        let mut steps: Vec<Step> = vec![Self::compare, Self::select, Self::convert, Self::convert, Self::convert];
        steps.extend(
            [Self::bitcast, Self::bitcast, Self::insert, Self::aggregate, Self::repeat, Self::pass_on] as [Step; _]
        );
        steps.push(Self::leave_early);
        steps.extend(match value.ty.float {
            Some(_) => [Self::float_arithmetic as Step].repeat(6),
            None => {
                [Self::arithmetic as Step, Self::arithmetic, Self::divide, Self::int_intrinsic, Self::int_intrinsic]
                    .repeat(2)
            }
        });
        match value.ty.lanes {
            0 if value.ty.float.is_none() => steps.push(Self::switch),
            0 => {}
            _ => steps
                .extend([Self::shuffle, Self::shuffle, Self::extract, Self::reduce, Self::masked, Self::permute]
                    as [Step; _]),
        }
        self.pick(&steps)(self, value)
    }

    fn arithmetic(&mut self, value: Val) -> Val {
        if self.chance(3) {
            let (op, amount) = (self.word("shl,lshr,ashr,shl nuw,shl nsw"), self.below(value.ty, value.ty.bits));
            return self.binary(op, &value, &amount);
        }
        let ([left, right], op) =
            (self.pair(value), self.word("add,sub,mul,mul,and,and,or,xor,add nuw,sub nsw,mul nuw"));
        self.binary(op, &left, &right)
    }

    /// It is neither zero nor -1.
    fn divisor(&mut self, ty: Ty) -> Val {
        if self.chance(3) && ty.bits > 7 {
            let divisor = self.pick(&[2, 3, 10, 64, -2, -5]);
            return self.splat(ty, divisor);
        }
        let (raw, amount, op) = (self.input(ty), self.below(ty, ty.bits), self.word("lshr,ashr"));
        let (shifted, mask, two) = (self.binary(op, &raw, &amount), self.splat(ty, -2), self.splat(ty, 2));
        let even = self.binary("and", &shifted, &mask);
        self.binary("or", &even, &two)
    }

    fn divide(&mut self, value: Val) -> Val {
        if value.ty.bits < 3 {
            return value;
        }
        let (divisor, sign) = (self.divisor(value.ty), self.word("u,s"));
        let remainder = self.binary(&format!("{sign}rem"), &value, &divisor);
        if self.chance(2) {
            return remainder;
        }
        self.output(&remainder);
        self.binary(&format!("{sign}div"), &value, &divisor)
    }

    fn int_intrinsic(&mut self, value: Val) -> Val {
        let (ty, sign, [left, right]) = (value.ty, self.word("u,s"), self.pair(value.clone()));
        let scale = self.random.u32(..ty.bits);
        let (family, arguments) = match self.random.u32(..12) {
            0 => (self.word("abs,ctlz,cttz").into(), format!("{value}, i1 false")),
            1 if ty.bits % 16 == 0 => ("bswap".into(), value.to_string()),
            1 | 2 => (self.word("ctpop,bitreverse").into(), value.to_string()),
            3 => (self.word("fshl,fshr").into(), format!("{left}, {right}, {}", self.operand(ty))),
            4 => (format!("{sign}shl.sat"), format!("{value}, {}", self.below(ty, ty.bits))),
            5 if self.chance(3) && ty.bits > 2 => {
                (format!("{sign}div.fix.sat"), format!("{value}, {}, i32 {scale}", self.divisor(ty)))
            }
            5 => (format!("{sign}mul.{}", self.word("fix,fix.sat")), format!("{left}, {right}, i32 {scale}")),
            6 if self.chance(3) && ty.bits <= 64 => ("clmul".into(), format!("{left}, {right}")),
            6 => {
                let result = ty.int(self.pick(&[2, 8, 32, 96]));
                return self.call(result, &format!("{sign}cmp"), format!("{left}, {right}"));
            }
            7 | 8 => {
                let (both, op) = (format!("{{ {ty}, {} }}", ty.int(1)), self.word("add,sub,mul"));
                let result = self.named(format!("call {both} @llvm.{sign}{op}.with.overflow({left}, {right})"));
                let overflows = self.op(ty.int(1), format!("extractvalue {both} {result}, 1"));
                self.output(&overflows);
                return self.op(ty, format!("extractvalue {both} {result}, 0"));
            }
            _ => (format!("{sign}{}", self.word("min,max,add.sat,sub.sat")), format!("{left}, {right}")),
        };
        self.call(ty, &family, arguments)
    }

    fn float_arithmetic(&mut self, value: Val) -> Val {
        let (ty, [left, right]) = (value.ty, self.pair(value.clone()));
        let (family, arguments) = match self.random.u32(..8) {
            0 => return self.op(ty, format!("fneg {value}")),
            1 => (self.word("fabs,sqrt,floor"), value.to_string()),
            2 => (self.word("copysign,minnum,maximum"), format!("{left}, {right}")),
            3 => ("fma", format!("{left}, {right}, {}", self.operand(ty))),
            _ => {
                let op = self.word("fadd,fsub,fmul,fdiv,frem");
                return self.binary(op, &left, &right);
            }
        };
        self.call(ty, family, arguments)
    }

    fn compare(&mut self, value: Val) -> Val {
        let op = match value.ty.float {
            Some(_) => format!("fcmp {}", self.pick(FloatPredicate::ALL)),
            None => format!("icmp {}", self.pick(IntPredicate::ALL)),
        };
        let [left, mut right] = self.pair(value);
        if left.ty.float.is_none() && self.chance(2) {
            let bit = BigInt::from(1) << self.random.u32(..left.ty.bits);
            let bit = self.splat(left.ty, bit);
            let flips = self.binary("and", &right, &bit);
            right = self.binary("xor", &left, &flips);
        }
        let holds = self.op(left.ty.int(1), format!("{op} {left}, {}", right.name));
        self.output(&holds);
        self.op(left.ty, format!("select {holds}, {left}, {right}"))
    }

    fn select(&mut self, value: Val) -> Val {
        let lanes = self.pick(&[0, value.ty.lanes]);
        let (mask, [yes, no]) = (self.mask(value.ty.with_lanes(lanes)), self.pair(value));
        self.op(yes.ty, format!("select {mask}, {yes}, {no}"))
    }

    fn convert(&mut self, value: Val) -> Val {
        let (from, to) = (value.ty, self.element(value.ty.lanes));
        let op = match (from.float, to.float) {
            (None, None) if self.chance(6) => {
                let pointer = self.named(format!("inttoptr {value} to {}", from.around("ptr")));
                return self.op(to, format!("ptrtoint {} {pointer} to {to}", from.around("ptr")));
            }
            (None, None) => return self.resize(value, to),
            (None, Some(_)) => self.word("sitofp,uitofp"),
            (Some(_), None) if self.chance(2) => {
                let family = self.word("fptosi.sat,fptoui.sat");
                return self.call(to, family, value.to_string());
            }
            (Some(_), None) => self.word("fptosi,fptoui"),
            _ if from.bits == to.bits => "bitcast",
            _ if from.bits < to.bits => "fpext",
            _ => "fptrunc",
        };
        self.op(to, format!("{op} {value} to {to}"))
    }

    fn bitcast(&mut self, value: Val) -> Val {
        let (size, mut element) = (value.ty.size(), self.element(0));
        while size % element.bits != 0 || size / element.bits > 40 {
            element = if self.chance(40) { element.int(size) } else { self.element(0) };
        }
        let to = element.with_lanes(if size == element.bits { self.random.u32(..2) } else { size / element.bits });
        if size > 1500 { value } else { self.op(to, format!("bitcast {value} to {to}")) }
    }

    fn insert(&mut self, value: Val) -> Val {
        let lanes = self.pick(&LANES).clamp(1, if value.ty.bits > 256 { 2 } else { 17 });
        let (vector, element) = match value.ty.lanes {
            0 if self.chance(2) => (Val { ty: value.ty.with_lanes(lanes), name: "poison".into() }, value),
            0 => (self.operand(value.ty.with_lanes(lanes)), value),
            _ => (value.clone(), self.operand(value.ty.with_lanes(0))),
        };
        let index = self.index(vector.ty.lanes);
        self.op(vector.ty, format!("insertelement {vector}, {element}, {index}"))
    }

    fn extract(&mut self, value: Val) -> Val {
        let index = self.index(value.ty.lanes);
        self.op(value.ty.with_lanes(0), format!("extractelement {value}, {index}"))
    }

    fn shuffle(&mut self, value: Val) -> Val {
        let (lanes, span) = (self.pick(&LANES).clamp(1, 4096 / value.ty.bits), 2 * value.ty.lanes);
        let (ty, [left, right], mut next) = (value.ty.with_lanes(lanes), self.pair(value), self.random.u32(..span));
        let (stride, is_random) = (self.pick(&[0, 1, 1, 2]), self.chance(3));
        let mask = self.of_lanes(ty.int(32), |it| {
            next = if is_random { it.random.u32(..span) } else { (next + stride) % span };
            if it.chance(10) { "poison".into() } else { next.to_string() }
        });
        self.op(ty, format!("shufflevector {left}, {right}, {mask}"))
    }

    fn permute(&mut self, value: Val) -> Val {
        let (ty, lanes, [left, right]) = (value.ty, value.ty.lanes, self.pair(value.clone()));
        let part = ty.with_lanes(self.random.u32(1..=lanes));
        let offset = self.random.u32(..lanes / part.lanes) * part.lanes;
        match self.random.u32(..7) {
            0 => self.call(part, "vector.extract", format!("{value}, i64 {offset}")),
            1 => {
                let part = self.operand(part);
                self.call(ty, "vector.insert", format!("{value}, {part}, i64 {offset}"))
            }
            2 => {
                let family = self.word("vector.splice.left,vector.splice.right");
                self.call(ty, family, format!("{left}, {right}, i32 {offset}"))
            }
            3 if ty.size() < 1024 && lanes < 20 => {
                self.call(ty.with_lanes(2 * lanes), "vector.interleave2", format!("{left}, {right}"))
            }
            4 if lanes % 2 == 0 => {
                let (half, which) = (ty.with_lanes(lanes / 2), self.random.u32(..2));
                let both = self.named(format!("call {{ {half}, {half} }} @llvm.vector.deinterleave2({value})"));
                self.op(half, format!("extractvalue {{ {half}, {half} }} {both}, {which}"))
            }
            5 => {
                let mask = self.mask(ty);
                self.call(ty, "experimental.vector.compress", format!("{left}, {mask}, {right}"))
            }
            _ => self.call(ty, "vector.reverse", value.to_string()),
        }
    }

    fn reduce(&mut self, value: Val) -> Val {
        let ty = value.ty.with_lanes(0);
        let operation = self.word(if ty.float.is_some() {
            "fadd,fmul,fmin,fmaximum"
        } else {
            "add,mul,and,or,xor,smin,smax,umin,umax"
        });
        if matches!(operation, "fmin" | "fmaximum") && value.ty.lanes == 1 {
            return value;
        }
        let start =
            if matches!(operation, "fadd" | "fmul") { format!("{}, ", self.operand(ty)) } else { String::new() };
        self.call(ty, &format!("vector.reduce.{operation}"), format!("{start}{value}"))
    }

    fn masked(&mut self, value: Val) -> Val {
        let (ty, stores, stride) = (value.ty, self.chance(2), value.ty.bits.div_ceil(8).next_power_of_two());
        let offset = if stores { self.room(stride * ty.lanes) } else { 0 };
        if stride * ty.lanes > INPUT_BYTES {
            return value;
        }
        let (base, mask) = (self.named(format!("getelementptr i8, ptr %memory, i32 {offset}")), self.mask(ty));
        let (families, address) = match self.random.u32(..3) {
            0 if ty.bits % 8 == 0 => (["load", "store"], format!("ptr align 1 {base}")),
            1 => (["expandload", "compressstore"], format!("ptr {base}")),
            _ => {
                let bits = self.pick(&[8, 24, 64, 128]);
                let indices = self.below(ty.int(bits), ty.lanes);
                let pointers = self.named(format!("getelementptr {}, ptr {base}, {indices}", ty.with_lanes(0)));
                (["gather", "scatter"], format!("{} align 1 {pointers}", ty.around("ptr")))
            }
        };
        if !stores {
            return self.call(ty, &format!("masked.{}", families[0]), format!("{address}, {mask}, {value}"));
        }
        self.line(format!("call void @llvm.masked.{}({value}, {address}, {mask})", families[1]));
        value
    }

    /// Through a struct that goes through memory or a select.
    fn aggregate(&mut self, value: Val) -> Val {
        let (ty, other, which) = (value.ty, self.operand(value.ty), self.random.u32(..2));
        let whole = format!("{{ i8, [2 x {ty}], {{ i32, float }} }}");
        let first = self.named(format!("insertvalue {whole} zeroinitializer, {value}, 1, {which}"));
        let second = self.named(format!("insertvalue {whole} {first}, {other}, 1, {}", 1 - which));
        let mut last = self.named(format!("insertvalue {whole} {second}, i32 7, 2, 0"));
        if ty.size() <= 512 && self.chance(2) {
            let offset = self.room(5 * ty.size().div_ceil(8).next_power_of_two() + 16);
            let address = self.address(offset);
            self.line(format!("store {whole} {last}, {address}"));
            last = self.named(format!("load {whole}, {address}"));
        } else {
            let mask = self.mask(ty.with_lanes(0));
            last = self.named(format!("select {mask}, {whole} {last}, {whole} {first}"));
        }
        let inner = self.op(ty.int(32).with_lanes(0), format!("extractvalue {whole} {last}, 2, 0"));
        self.output(&inner);
        self.op(ty, format!("extractvalue {whole} {last}, 1, {which}"))
    }

    fn pass_on(&mut self, value: Val) -> Val {
        let operation = match self.random.u32(..3) {
            _ if self.boundary.is_some() => format!("call {} @echo({value})", value.ty),
            0 => format!("freeze {value}"),
            _ => format!("load {}, {}", value.ty, self.output(&value)),
        };
        self.op(value.ty, operation)
    }

    /// A loop with a narrow counter, whose range is known.
    fn repeat(&mut self, value: Val) -> Val {
        let [header, exit, carried, counter, next] =
            ["loop", "exit", "%carried", "%counter", "%next"].map(|it| self.fresh(it));
        let (before, ty) = (self.block.clone(), Ty { bits: self.pick(&[3, 8, 24, 128]), float: None, lanes: 0 });
        let (start, op) =
            (self.random.u32(..3), self.word(if value.ty.float.is_some() { "fadd,fmul" } else { "add,xor,mul" }));
        let other = self.operand(value.ty);
        self.line(format!("br label %{header}"));
        self.begin(&header);
        self.line(format!("{carried} = phi {} [ {}, %{before} ], [ {carried}.next, %{header} ]", value.ty, value.name));
        self.line(format!("{counter} = phi {ty} [ {start}, %{before} ], [ {next}, %{header} ]"));
        self.line(format!("{carried}.next = {op} {other}, {carried}"));
        self.line(format!("{next} = add {ty} {counter}, 1"));
        let predicate = self.word("ult,ne,slt");
        let goes_on = self.named(format!("icmp {predicate} {ty} {next}, 3"));
        self.line(format!("br i1 {goes_on}, label %{header}, label %{exit}"));
        self.begin(&exit);
        let count = self.resize(Val { ty, name: next }, ty.int(32));
        self.output(&count);
        Val { ty: value.ty, name: carried + ".next" }
    }

    /// A loop with two exits. The value that takes the second needs a phi once the loop is structured.
    fn leave_early(&mut self, value: Val) -> Val {
        let [header, body, early, join, round] = ["loop", "body", "early", "join", "%round"].map(|it| self.fresh(it));
        let before = self.block.clone();
        self.line(format!("br label %{header}"));
        self.begin(&header);
        self.line(format!("{round} = phi i32 [ 0, %{before} ], [ {round}.next, %{body} ]"));
        let goes_on = self.named(format!("icmp ult i32 {round}, 2"));
        self.line(format!("br i1 {goes_on}, label %{body}, label %{join}"));
        self.begin(&body);
        let (inner, leaves) = (self.pass_on(value.clone()), self.mask(value.ty.with_lanes(0)));
        self.line(format!("{round}.next = add i32 {round}, 1"));
        self.line(format!("br {leaves}, label %{early}, label %{header}"));
        self.begin(&early);
        self.output(&inner);
        self.line(format!("br label %{join}"));
        self.begin(&join);
        self.op(value.ty, format!("phi {} [ {}, %{header} ], [ {}, %{early} ]", value.ty, value.name, inner.name))
    }

    /// Its blocks are listed after the one that uses their values.
    fn switch(&mut self, value: Val) -> Val {
        let (ty, [case, other, join, rest]) = (value.ty, ["case", "other", "join", "rest"].map(|it| self.fresh(it)));
        let (raw, top) = (self.input(ty), BigInt::from(1) << (ty.bits - 1));
        let ends = self.splat(ty, &top | BigInt::from(1));
        let (selector, before) = (self.binary("and", &raw, &ends), self.block.clone());
        self.line(format!("switch {selector}, label %{other} [ {ty} {top}, label %{case} {ty} 0, label %{case} ]"));
        self.begin(&join);
        let result = self.op(ty, format!("xor {ty} %{case}.merged, -1"));
        self.line(format!("br label %{rest}"));
        self.begin(&case);
        let changed = self.operand(ty);
        self.line(format!("br label %{other}"));
        self.begin(&other);
        self.line(format!("%{case}.merged = phi {ty} [ {}, %{case} ], [ {}, %{before} ]", changed.name, value.name));
        self.line(format!("br label %{join}"));
        self.begin(&rest);
        result
    }
}
