//! Constants and constant expressions.

use lowerdb_ir::typing::is_value_type;
use lowerdb_ir::{
    BinaryOp, BlockAddress, CastOp, Constant, ConstantExpr, ConstantKind, Flags, FloatPredicate, InlineAsm,
    IntPredicate, Integer, Op, StructType, SymbolSlot, Type, TypeData, Value,
};

use super::dialect::Room;
use super::{Parser, Result};

impl Parser<'_> {
    pub(super) fn typed_constant(&mut self) -> Result<Constant> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Result<Constant> {
        let kind = match (self.peek(), &self.types[ty]) {
            (b'0'..=b'9' | b'-', &TypeData::Int(bits)) => ConstantKind::Int(self.integer()?.wrapped(bits)),
            (b'0'..=b'9' | b'-' | b'+', &TypeData::Float(kind)) => ConstantKind::Float(self.float(kind)?),
            (b'f', &TypeData::Float(kind)) if self.peek_second() == b'0' => ConstantKind::Float(self.float(kind)?),
            (b'@', _) => ConstantKind::Global(self.symbol(Some(ty))?),
            (b'[' | b'{' | b'<', _) => self.nested(|parser| parser.aggregate(ty))?,
            _ => return self.nested(|parser| parser.worded_constant(ty)),
        };
        Ok(self.pools.constant(ty, kind))
    }

    /// `@name`, checked against the pointer type that it is used at.
    pub(super) fn symbol(&mut self, used_as: Option<Type>) -> Result<SymbolSlot> {
        let start = self.at;
        let spelling = &self.text[self.spelling(b'@', "a global's name")?];
        let (slot, address_space) =
            self.scope.symbol(spelling).ok_or_else(|| self.error_at(start, "this global is not defined"))?;
        let Some(used_as) = used_as else { return Ok(slot) };
        let own = self.types.pointer(address_space.or(self.types.address_space(used_as)).unwrap_or(0));
        if own != used_as {
            let [own, used_as] = [own, used_as].map(|ty| self.types.display(ty));
            return Err(self.error_at(start, format!("this global has type `{own}`, but is used as `{used_as}`")));
        }
        Ok(slot)
    }

    fn not_of_type<T>(&self, ty: Type) -> Result<T> {
        Err(self.expected(&format!("a constant of type `{}`", self.types.display(ty))))
    }

    #[inline(never)]
    fn aggregate(&mut self, ty: Type) -> Result<ConstantKind> {
        let (start, types) = (self.at, self.types);
        let (open, close, length): (&[u8], &[u8], u64) = match &types[ty] {
            TypeData::Array { length, .. } => (b"[", b"]", *length),
            TypeData::Vector { shape, .. } if !shape.scalable => (b"<", b">", shape.lanes.into()),
            TypeData::Struct(StructType { fields: Some(fields), packed: false, .. }) => {
                (b"{", b"}", fields.len() as u64)
            }
            TypeData::Struct(StructType { fields: Some(fields), .. }) => (b"<{", b"}>", fields.len() as u64),
            _ => return self.not_of_type(ty),
        };
        if !open.iter().all(|&bracket| self.eat(bracket)) {
            self.at = start;
            return self.not_of_type(ty);
        }
        let mut members = Vec::new();
        self.list(close[0], |parser| {
            let expected = types.shape(ty).map(|_| types.scalar(ty)).or_else(|| types.member(ty, members.len() as u64));
            members.push(parser.member(expected)?);
            Ok(())
        })?;
        close[1..].iter().try_for_each(|&bracket| self.expect(bracket))?;
        self.check_length(start, ty, length, members.len())?;
        Ok(ConstantKind::Aggregate(members.into()))
    }

    /// A typed constant, which must have the `expected` type if there is one.
    fn member(&mut self, expected: Option<Type>) -> Result<Constant> {
        let (start, ty) = (self.at, self.ty()?);
        if let Some(expected) = expected.filter(|&expected| expected != ty) {
            return Err(self.error_since(start, self.wrong_type(expected, ty)));
        }
        self.constant(ty)
    }

    fn wrong_type(&self, expected: Type, found: Type) -> String {
        format!("expected a constant of type `{}`, found `{}`", self.types.display(expected), self.types.display(found))
    }

    fn check_length(&self, start: usize, ty: Type, expected: u64, found: usize) -> Result<()> {
        if expected != found as u64 {
            let shown = self.types.display(ty);
            return Err(
                self.error_since(start, format!("`{shown}` has {expected} members, but this constant has {found}"))
            );
        }
        Ok(())
    }

    #[inline(never)]
    fn worded_constant(&mut self, ty: Type) -> Result<Constant> {
        let (start, word, types) = (self.at, self.word(), self.types);
        let is_pointer = types.address_space(ty).is_some();
        let has_values =
            is_value_type(types, ty) && !matches!(types[ty], TypeData::Struct(StructType { fields: None, .. }));
        if let (Some(bits), true) = (types.int_bits(ty), word.starts_with("u0x") || word.starts_with("s0x")) {
            let value = self.integer()?.wrapped(bits);
            return Ok(self.pools.constant(ty, ConstantKind::Int(value)));
        }
        self.advance_to(start + word.len());
        let kind = match (word, &types[ty]) {
            ("poison", _) if has_values => ConstantKind::Poison,
            ("undef", _) if has_values => ConstantKind::Undef,
            ("zeroinitializer", _) if has_values => return Ok(self.pools.zero(types, ty)),
            ("true", TypeData::Int(1)) => ConstantKind::Int(Integer::from(-1i64)),
            ("false", TypeData::Int(1)) => ConstantKind::Int(Integer::ZERO),
            ("null", _) if is_pointer => ConstantKind::Null,
            ("none", TypeData::Token) => ConstantKind::None,
            ("splat", &TypeData::Vector { element, .. }) => {
                ConstantKind::Splat(self.parenthesized(|parser| parser.member(Some(element)))?)
            }
            ("c", &TypeData::Array { element: Type::I8, length }) => {
                let bytes = self.string()?;
                self.check_length(start, ty, length, bytes.len())?;
                ConstantKind::Bytes(bytes.into())
            }
            ("dso_local_equivalent", _) if is_pointer => ConstantKind::DsoLocalEquivalent(self.symbol(Some(ty))?),
            ("no_cfi", _) if is_pointer => ConstantKind::NoCfi(self.symbol(Some(ty))?),
            ("blockaddress", _) if is_pointer => self.parenthesized(|parser| parser.block_address(ty))?,
            ("ptrauth", _) if is_pointer => self.with_room(Room::None, |it| it.pointer_authentication(start, ty))?,
            ("asm", _) if is_pointer => self.inline_asm()?,
            _ => {
                self.at = start;
                let Some(constant) = self.constant_expression()? else { return self.not_of_type(ty) };
                let found = self.pools.constants[constant].ty;
                return if found == ty {
                    Ok(constant)
                } else {
                    Err(self.error_since(start, self.wrong_type(ty, found)))
                };
            }
        };
        Ok(self.pools.constant(ty, kind))
    }

    fn block_address(&mut self, ty: Type) -> Result<ConstantKind> {
        let function = self.symbol(Some(ty))?;
        self.expect(b',')?;
        let block = self.name(b'%', "a block")?.into();
        Ok(ConstantKind::BlockAddress(Box::new(BlockAddress { function, block })))
    }

    fn pointer_authentication(&mut self, start: usize, ty: Type) -> Result<ConstantKind> {
        let (expected, mut parts) = ([Some(ty), Some(Type::I32), Some(Type::I64), None, None], Vec::new());
        self.expect(b'(')?;
        self.list(b')', |parser| {
            parser.member(expected.get(parts.len()).copied().flatten()).map(|part| parts.push(part))
        })?;
        if !(2..=expected.len()).contains(&parts.len()) {
            return Err(self.error_since(start, "`ptrauth` takes from two to five operands"));
        }
        Ok(ConstantKind::PtrAuth(parts.into()))
    }

    fn inline_asm(&mut self) -> Result<ConstantKind> {
        let [side_effect, align_stack, intel_dialect, unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.eat_word(word));
        let text = self.string()?.into();
        self.expect(b',')?;
        let constraints = self.string()?.into();
        let asm = InlineAsm { text, constraints, side_effect, align_stack, intel_dialect, unwind };
        Ok(ConstantKind::InlineAsm(Box::new(asm)))
    }

    /// A constant expression, if one begins here. Its operands determine its type.
    pub(super) fn constant_expression(&mut self) -> Result<Option<Constant>> {
        let (start, word) = (self.at, self.word());
        let mut op = match (word, BinaryOp::from_keyword(word), CastOp::from_keyword(word)) {
            ("getelementptr", ..) => Op::GetElementPtr { source: Type::VOID, flags: Flags::empty() },
            ("extractelement", ..) => Op::ExtractElement,
            ("insertelement", ..) => Op::InsertElement,
            ("shufflevector", ..) => Op::ShuffleVector,
            ("icmp", ..) => Op::ICmp(IntPredicate::Eq, Flags::empty()),
            ("fcmp", ..) => Op::FCmp(FloatPredicate::False, Flags::empty()),
            ("select", ..) => Op::Select(Flags::empty()),
            ("fneg", ..) => Op::FNeg(Flags::empty()),
            (_, Some(kind), _) => Op::Binary(kind, Flags::empty()),
            (_, _, Some(kind)) => Op::Cast(kind, Flags::empty()),
            ("extractvalue" | "insertvalue", ..) => {
                return Err(self.error(format!("LLVM 22 has no `{word}` constant expression; use an instruction")));
            }
            _ => return Ok(None),
        };
        if !op.is_constant_expression() {
            self.retired_expression(start, op)?;
        }
        self.advance_to(start + word.len());

        let mut in_range = None;
        match &mut op {
            Op::Binary(kind, flags) => *flags = self.flags(kind.allowed_flags()),
            Op::ICmp(predicate, _) => *predicate = self.keyword("a predicate", IntPredicate::from_keyword)?,
            Op::FCmp(predicate, _) => *predicate = self.keyword("a predicate", FloatPredicate::from_keyword)?,
            Op::GetElementPtr { flags, .. } => {
                *flags = self.flags(Flags::ADDRESS);
                in_range = self.eat_word("inrange").then(|| self.parenthesized(Self::integer_pair)).transpose()?;
            }
            _ => {}
        }
        self.expect(b'(')?;
        if let Op::GetElementPtr { source, .. } = &mut op {
            *source = self.type_before_pointer()?;
        }
        let mut operands: Vec<Value> = vec![self.typed_constant()?.into()];
        while self.eat(b',') {
            // Up to LLVM 18 this hint stood at an index. LLVM drops it from old bitcode too.
            if matches!(op, Op::GetElementPtr { .. }) && self.eat_word("inrange") {
                self.respell();
            }
            operands.push(self.typed_constant()?.into());
        }
        let stated = if let Op::Cast(..) = op { self.cast_target()? } else { Type::VOID };
        self.expect(b')')?;

        let operand_types: Vec<Type> = operands.iter().map(|&operand| self.typing().of(operand)).collect();
        let ty =
            self.typing().result(op, &operands, &operand_types, stated).map_err(|why| self.error_since(start, why))?;
        // A cast between typed pointers, which would hide a direct call.
        if matches!(op, Op::Cast(CastOp::Bitcast, _)) && operand_types[0] == ty {
            return Ok(operands[0].as_constant());
        }
        let expression = ConstantExpr { op, operands: operands.into(), in_range };
        Ok(Some(self.pools.constant(ty, ConstantKind::Expr(Box::new(expression)))))
    }

    pub(super) fn integer_pair(&mut self) -> Result<[Integer; 2]> {
        let first = self.integer()?;
        self.expect(b',')?;
        Ok([first, self.integer()?])
    }
}
