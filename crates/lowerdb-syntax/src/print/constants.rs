//! Constants.

use lowerdb_ir::{
    Constant, ConstantData, ConstantExpr, ConstantKind, FloatKind, InlineAsm, Integer, Op, Quoted, StructType, Type,
    TypeData,
};

use super::{Hole, Printer};

impl Printer<'_> {
    pub(super) fn typed_constant(&mut self, constant: Constant) -> &mut Self {
        self.typed_value(constant.into())
    }

    pub(super) fn constant(&mut self, constant: Constant) -> &mut Self {
        let ConstantData { ty, kind } = &self.pools.constants[constant];
        match kind {
            ConstantKind::Int(value) if *ty == Type::I1 => {
                self.put(if *value == Integer::ZERO { "false" } else { "true" })
            }
            ConstantKind::Int(value) => self.integer(value),
            ConstantKind::Float(bits) => self.float(self.types.float_kind(*ty).unwrap_or(FloatKind::Double), *bits),
            ConstantKind::Null => self.put("null"),
            ConstantKind::None => self.put("none"),
            ConstantKind::Undef => self.put("undef"),
            ConstantKind::Poison => self.put("poison"),
            ConstantKind::Zero => self.put("zeroinitializer"),
            ConstantKind::Aggregate(members) => {
                let (open, close) = match self.types[*ty] {
                    TypeData::Array { .. } => ("[", "]"),
                    TypeData::Vector { .. } => ("<", ">"),
                    TypeData::Struct(StructType { packed: true, .. }) => ("<{ ", " }>"),
                    _ => ("{ ", " }"),
                };
                self.put(open).constants(members).put(close)
            }
            ConstantKind::Bytes(bytes) => self.put("c").show(Quoted(bytes)),
            ConstantKind::Splat(lane) => self.put("splat (").typed_constant(*lane).put(")"),
            ConstantKind::Global(slot) => self.hole(Hole::Symbol(*slot)),
            ConstantKind::Intrinsic(intrinsic) => {
                if !self.intrinsics.contains(&constant) {
                    self.intrinsics.push(constant);
                }
                let start = self.text.len();
                self.put("@").put(&intrinsic.name).remember(constant, start)
            }
            ConstantKind::BlockAddress(address) => {
                self.put("blockaddress(").hole(Hole::Symbol(address.function)).put(", %").put(&address.block).put(")")
            }
            ConstantKind::DsoLocalEquivalent(slot) => self.put("dso_local_equivalent ").hole(Hole::Symbol(*slot)),
            ConstantKind::NoCfi(slot) => self.put("no_cfi ").hole(Hole::Symbol(*slot)),
            ConstantKind::PtrAuth(parts) => self.put("ptrauth (").constants(parts).put(")"),
            ConstantKind::Expr(expression) => self.expression(expression, *ty),
            ConstantKind::InlineAsm(asm) => self.inline_asm(asm),
            ConstantKind::Metadata(metadata) => self.metadata(*metadata),
        }
    }

    fn constants(&mut self, constants: &[Constant]) -> &mut Self {
        self.separated(", ", constants.iter().copied(), Self::typed_constant)
    }

    pub(super) fn integer(&mut self, value: &Integer) -> &mut Self {
        match value.to_i64() {
            Some(small) => self.number(small),
            None => self.show(value),
        }
    }

    fn float(&mut self, kind: FloatKind, [first, second]: [u64; 2]) -> &mut Self {
        match kind {
            FloatKind::Half => self.put("0xH").hex(second, 4),
            FloatKind::BFloat => self.put("0xR").hex(second, 4),
            FloatKind::X86Fp80 => self.put("0xK").hex(first, 4).hex(second, 16),
            FloatKind::Fp128 => self.put("0xL").hex(first, 16).hex(second, 16),
            FloatKind::PpcFp128 => self.put("0xM").hex(first, 16).hex(second, 16),
            FloatKind::Float | FloatKind::Double => self.double(kind.widen(second).unwrap_or(second)),
        }
    }

    /// In decimal where that is short and exact, as for `0.25`; else by its bits.
    fn double(&mut self, bits: u64) -> &mut Self {
        const SCALE: f64 = 1024.0;
        let value = f64::from_bits(bits);
        let scaled = value.abs() * SCALE;
        if !(scaled < SCALE * 1e9 && scaled.fract() == 0.0) {
            return self.put("0x").hex(bits, 16);
        }
        let (whole, mut fraction) = (scaled as u64 / 1024, scaled as u64 % 1024);
        self.put_if(value.is_sign_negative(), "-").number(whole).put(".");
        loop {
            self.number(fraction * 10 / 1024);
            fraction = fraction * 10 % 1024;
            if fraction == 0 {
                return self;
            }
        }
    }

    fn hex(&mut self, bits: u64, digits: u32) -> &mut Self {
        let digit = |index: u32| b"0123456789ABCDEF"[(bits >> (4 * index) & 15) as usize];
        let all: [u8; 16] = std::array::from_fn(|place| digit(15 - place as u32));
        self.text.push(&all[16 - digits as usize..]);
        self
    }

    fn expression(&mut self, expression: &ConstantExpr, ty: Type) -> &mut Self {
        self.put(expression.op.keyword()).flags(expression.op.flags());
        match (expression.op, &expression.in_range) {
            (Op::ICmp(predicate, _), _) => self.put(" ").put(predicate.keyword()),
            (Op::FCmp(predicate, _), _) => self.put(" ").put(predicate.keyword()),
            (_, Some([start, end])) => self.put(" inrange(").integer(start).put(", ").integer(end).put(")"),
            _ => self,
        };
        self.put(" (");
        if let Op::GetElementPtr { source, .. } = expression.op {
            self.ty(source).put(", ");
        }
        self.typed_values(&expression.operands);
        if let Op::Cast(..) = expression.op {
            self.put(" to ").ty(ty);
        }
        self.put(")")
    }

    fn inline_asm(&mut self, asm: &InlineAsm) -> &mut Self {
        self.put("asm ").put_if(asm.side_effect, "sideeffect ").put_if(asm.align_stack, "alignstack ");
        self.put_if(asm.intel_dialect, "inteldialect ").put_if(asm.unwind, "unwind ");
        self.show(Quoted(&asm.text)).put(", ").show(Quoted(&asm.constraints))
    }
}
