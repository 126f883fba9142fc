//! Which types each operation takes and gives. The parser, the builder and the verifier all ask here.

use crate::{Body, CastOp, ConstantKind, Flags, Op, Pools, RmwOp, Shape, StructType, Type, TypeData, Types, Value};

/// Why an operation is ill-typed.
pub type TypeError = String;

/// Types the operations of one function, or with an empty body those of another item's constants.
#[derive(Clone, Copy)]
pub struct Typing<'a> {
    pub types: &'a Types,
    pub pools: &'a Pools,
    pub body: &'a Body,
}

/// Whether fast-math flags and `nofpclass` apply to the type: floats, and arrays and uniform structs of them.
pub fn holds_floats(types: &Types, ty: Type) -> bool {
    if let TypeData::Struct(StructType { name: None, fields: Some(fields), .. }) = &types[ty] {
        return fields
            .first()
            .is_some_and(|&first| fields.iter().all(|&field| field == first) && is_float(types, first));
    }
    is_float(types, types.innermost_element(ty))
}

/// Whether an instruction can give a value of the type.
pub fn is_value_type(types: &Types, ty: Type) -> bool {
    !matches!(types[ty], TypeData::Void | TypeData::Label | TypeData::Metadata | TypeData::Function(_))
}

#[inline]
pub(crate) fn is_int(types: &Types, ty: Type) -> bool {
    types.int_bits(types.scalar(ty)).is_some()
}

#[inline]
fn is_float(types: &Types, ty: Type) -> bool {
    types.float_kind(types.scalar(ty)).is_some()
}

#[inline]
pub(crate) fn is_pointer(types: &Types, ty: Type) -> bool {
    types.address_space(types.scalar(ty)).is_some()
}

fn cast_is_valid(types: &Types, op: CastOp, from: Type, to: Type) -> bool {
    use TypeData::{Float, Int, Pointer, Target};
    let ((from_scalar, from_shape), (to_scalar, to_shape)) = (types.split_vector(from), types.split_vector(to));
    let lanes_match = from_shape == to_shape;
    match (op, &types[from_scalar], &types[to_scalar]) {
        (CastOp::Trunc, Int(from), Int(to)) => lanes_match && from > to,
        (CastOp::ZExt | CastOp::SExt, Int(from), Int(to)) => lanes_match && from < to,
        (CastOp::FpTrunc, Float(from), Float(to)) => lanes_match && from.bits() > to.bits(),
        (CastOp::FpExt, Float(from), Float(to)) => lanes_match && from.bits() < to.bits(),
        (CastOp::FpToUi | CastOp::FpToSi, Float(_), Int(_))
        | (CastOp::UiToFp | CastOp::SiToFp, Int(_), Float(_))
        | (CastOp::PtrToInt | CastOp::PtrToAddr, Pointer { .. }, Int(_))
        | (CastOp::IntToPtr, Int(_), Pointer { .. }) => lanes_match,
        (CastOp::AddrSpaceCast, Pointer { .. }, Pointer { .. }) => lanes_match && from_scalar != to_scalar,
        (CastOp::Bitcast, Pointer { .. }, Pointer { .. }) => {
            from_scalar == to_scalar && from_shape.unwrap_or(Shape::fixed(1)) == to_shape.unwrap_or(Shape::fixed(1))
        }
        (CastOp::Bitcast, Target(_), Target(_)) => lanes_match,
        (CastOp::Bitcast, ..) => {
            let size = |ty, shape: Option<Shape>| Some((types.primitive_bits(ty)?, shape.is_some_and(|s| s.scalable)));
            size(from, from_shape).is_some_and(|size_before| Some(size_before) == size(to, to_shape))
        }
        _ => false,
    }
}

impl Typing<'_> {
    #[inline]
    pub fn of(&self, value: Value) -> Type {
        self.body.value_type(self.pools, value)
    }

    /// The result type of an operation, from the types of its operands, after checking them.
    ///
    /// `stated` is the type that the operands do not determine: the result of a cast, load, phi, `va_arg` or
    /// `landingpad`, or an `alloca`'s pointer. An operand that is not defined yet has no type to look up, which is
    /// why the types come apart from the values. Calls and terminators are left to the verifier.
    #[inline]
    pub fn result(&self, op: Op, operands: &[Value], operand_types: &[Type], stated: Type) -> Result<Type, TypeError> {
        let types = self.types;
        let require = |holds: bool, what: &str, ty: Type| if holds { Ok(()) } else { Err(self.mismatch(op, what, ty)) };
        let same =
            |left: Type, right: Type| if left == right { Ok(left) } else { Err(self.disagreement(op, left, right)) };
        let pointer = |ty| require(types.address_space(ty).is_some(), "a pointer", ty);
        let index = |ty| require(types.int_bits(ty).is_some(), "an integer index", ty);
        let sized = |ty| require(types.is_sized(ty), "a type with a size", ty);
        let vector = |ty| match types.split_vector(ty) {
            (element, Some(_)) => Ok(element),
            _ => Err(self.mismatch(op, "a vector", ty)),
        };
        let mergeable = |flags: Flags, ty| {
            require(is_value_type(types, ty) && ty != Type::TOKEN, "a type of ordinary values", ty)?;
            require(flags.is_empty() || holds_floats(types, ty), "floating-point values for its fast-math flags", ty)
        };
        match (op, operand_types) {
            (Op::FNeg(_), &[ty]) => require(is_float(types, ty), "a floating-point operand", ty).map(|()| ty),
            (Op::Binary(kind, _), &[left, right]) if kind.is_float() => {
                require(is_float(types, left), "floating-point operands", left)?;
                same(left, right)
            }
            (Op::Binary(..), &[left, right]) => {
                require(is_int(types, left), "integer operands", left)?;
                same(left, right)
            }
            (Op::Cast(kind, _), &[from]) if cast_is_valid(types, kind, from, stated) => Ok(stated),
            (Op::Cast(kind, _), &[from]) => {
                Err(format!("`{kind}` cannot convert `{}` to `{}`", types.display(from), types.display(stated)))
            }
            (Op::ICmp(..), &[left, right]) => {
                require(is_int(types, left) || is_pointer(types, left), "integers or pointers", left)?;
                Ok(types.shaped(Type::I1, types.shape(same(left, right)?)))
            }
            (Op::FCmp(..), &[left, right]) => {
                require(is_float(types, left), "floating-point operands", left)?;
                Ok(types.shaped(Type::I1, types.shape(same(left, right)?)))
            }
            (Op::Select(flags), &[condition, left, right]) => {
                let fits = condition == Type::I1 || condition == types.shaped(Type::I1, types.shape(left));
                require(fits, "an `i1` condition, or one for each lane", condition)?;
                mergeable(flags, left)?;
                same(left, right)
            }
            (Op::Phi(flags), _) if operand_types.len().is_multiple_of(2) => {
                mergeable(flags, stated)?;
                for pair in operand_types.chunks_exact(2) {
                    same(stated, pair[0])?;
                    require(pair[1] == Type::LABEL, "a block", pair[1])?;
                }
                Ok(stated)
            }
            (Op::Freeze, &[ty]) => require(is_value_type(types, ty), "a value", ty).map(|()| ty),
            (Op::ExtractElement, &[from, at]) => index(at).and(vector(from)),
            (Op::InsertElement, &[into, element, at]) => index(at).and(same(vector(into)?, element)).map(|_| into),
            (Op::ShuffleVector, &[first, second, mask]) => {
                let element = vector(same(first, second)?)?;
                require(vector(mask)? == Type::I32, "a mask of `i32` lanes", mask)?;
                self.check_mask(first, operands[2], mask)?;
                Ok(types.shaped(element, types.shape(mask)))
            }
            (Op::ExtractValue(path), &[aggregate]) => self.member(aggregate, &self.body.paths[path]),
            (Op::InsertValue(path), &[aggregate, member]) => {
                same(self.member(aggregate, &self.body.paths[path])?, member).map(|_| aggregate)
            }
            (Op::Alloca { allocated, .. }, [] | [_]) => {
                operand_types
                    .iter()
                    .try_for_each(|&ty| require(types.int_bits(ty).is_some(), "an integer count", ty))?;
                sized(allocated).and(pointer(stated)).map(|()| stated)
            }
            (Op::Load(_), &[address]) => pointer(address).and(sized(stated)).map(|()| stated),
            (Op::Store(_), &[value, address]) => pointer(address).and(sized(value)).map(|()| Type::VOID),
            (Op::Fence(_), []) => Ok(Type::VOID),
            (Op::CmpXchg { .. }, &[address, expected, new]) => {
                pointer(address)?;
                let comparable = matches!(types[expected], TypeData::Int(_) | TypeData::Pointer { .. });
                require(comparable, "an integer or a pointer", expected)?;
                Ok(types.tuple(&[same(expected, new)?, Type::I1]))
            }
            (Op::AtomicRmw(kind, _), &[address, value]) => {
                let (holds, what) = match kind {
                    RmwOp::Xchg => (
                        matches!(types[value], TypeData::Int(_) | TypeData::Float(_) | TypeData::Pointer { .. }),
                        "a scalar",
                    ),
                    _ if kind.is_float() => (is_float(types, value), "a floating-point value"),
                    _ => (types.int_bits(value).is_some(), "an integer"),
                };
                pointer(address).and(require(holds, what, value)).map(|()| value)
            }
            (Op::GetElementPtr { source, .. }, &[base, ref indices @ ..]) => {
                require(is_pointer(types, base), "a pointer", base)?;
                require(indices.is_empty() || types.is_sized(source), "a type with a size", source)?;
                let mut shape = types.shape(base);
                for &ty in indices {
                    require(is_int(types, ty), "integer indices", ty)?;
                    shape = shape.or(types.shape(ty));
                    require(types.shape(ty).is_none_or(|own| Some(own) == shape), "vectors of one length", ty)?;
                }
                operands
                    .iter()
                    .zip(operand_types)
                    .skip(2)
                    .try_fold(source, |ty, (&at, &at_type)| self.step(ty, at, at_type))?;
                Ok(types.shaped(types.scalar(base), shape))
            }
            (Op::VaArg, &[_]) | (Op::LandingPad { .. }, _) => {
                require(is_value_type(types, stated), "a type of values", stated).map(|()| stated)
            }
            (Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. }, &[Type::TOKEN, ..]) => Ok(Type::TOKEN),
            (Op::Call(call) | Op::Invoke(call) | Op::CallBr(call), [_, ..]) => {
                let signature = self.body.calls[call].signature;
                types
                    .signature(signature)
                    .map(|signature| signature.result)
                    .ok_or_else(|| self.mismatch(op, "a function type", signature))
            }
            (Op::Br, [Type::LABEL]) => Ok(Type::VOID),
            (Op::CondBr, &[condition, Type::LABEL, Type::LABEL]) => {
                require(condition == Type::I1, "an `i1` condition", condition).map(|()| Type::VOID)
            }
            (Op::Switch, &[value, Type::LABEL, ref cases @ ..]) if cases.len().is_multiple_of(2) => {
                require(types.int_bits(value).is_some(), "an integer", value)?;
                for case in cases.chunks_exact(2) {
                    same(value, case[0])?;
                    require(case[1] == Type::LABEL, "a block", case[1])?;
                }
                Ok(Type::VOID)
            }
            (Op::IndirectBr, &[address, ref targets @ ..]) if targets.iter().all(|&ty| ty == Type::LABEL) => {
                pointer(address).map(|()| Type::VOID)
            }
            (Op::Ret | Op::Resume, &[ty]) => require(is_value_type(types, ty), "a value", ty).map(|()| Type::VOID),
            (Op::Ret | Op::Unreachable, [])
            | (Op::CleanupRet, [Type::TOKEN])
            | (Op::CleanupRet | Op::CatchRet, [Type::TOKEN, Type::LABEL]) => Ok(Type::VOID),
            (Op::DebugRecord(kind), _)
                if operand_types.len() == kind.operand_count()
                    && operand_types.iter().all(|&ty| ty == Type::METADATA) =>
            {
                Ok(Type::VOID)
            }
            _ => Err(format!("`{}` has the wrong number or kind of operands", op.keyword())),
        }
    }

    #[cold]
    fn mismatch(&self, op: Op, expected: &str, found: Type) -> TypeError {
        format!("`{}` needs {expected}, not `{}`", op.keyword(), self.types.display(found))
    }

    #[cold]
    fn disagreement(&self, op: Op, expected: Type, found: Type) -> TypeError {
        self.mismatch(op, &format!("`{}`", self.types.display(expected)), found)
    }

    fn member(&self, aggregate: Type, path: &[u32]) -> Result<Type, TypeError> {
        path.iter().try_fold(aggregate, |ty, &index| {
            self.types
                .member(ty, index.into())
                .ok_or_else(|| format!("`{}` has no member {index}", self.types.display(ty)))
        })
    }

    /// The type that one index of a `getelementptr` leads to.
    fn step(&self, ty: Type, index: Value, index_type: Type) -> Result<Type, TypeError> {
        let shown = self.types.display(ty);
        match self.types[ty] {
            TypeData::Array { element, .. } | TypeData::Vector { element, .. } => Ok(element),
            TypeData::Struct(_) => {
                match self.uniform_integer(index).filter(|_| self.types.scalar(index_type) == Type::I32) {
                    Some(field) => self.member(ty, &[field as u32]),
                    None => Err(format!("an index into `{shown}` must be an `i32` constant")),
                }
            }
            _ => Err(format!("`getelementptr` cannot index into `{shown}`")),
        }
    }

    /// An integer constant, or the one that all lanes of a constant hold.
    fn uniform_integer(&self, value: Value) -> Option<i64> {
        match self.pools.constant_kind(value)? {
            ConstantKind::Zero => Some(0),
            ConstantKind::Splat(lane) => self.pools.small_integer((*lane).into()),
            ConstantKind::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => {
                self.pools.small_integer((*lanes.first()?).into())
            }
            _ => self.pools.small_integer(value),
        }
    }

    fn check_mask(&self, input: Type, mask: Value, mask_type: Type) -> Result<(), TypeError> {
        let (Some(input), Some(output)) = (self.types.shape(input), self.types.shape(mask_type)) else { return Ok(()) };
        let limit = if input.scalable { 1 } else { 2 * i64::from(input.lanes) };
        let picks_a_lane = |lane: &crate::Constant| match &self.pools.constants[*lane].kind {
            ConstantKind::Int(index) => index.to_i64().is_some_and(|index| (0..limit).contains(&index)),
            kind => matches!(kind, ConstantKind::Undef | ConstantKind::Poison),
        };
        let valid = match self.pools.constant_kind(mask) {
            Some(ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison) => true,
            Some(ConstantKind::Splat(lane)) => picks_a_lane(lane),
            Some(ConstantKind::Aggregate(lanes)) => lanes.iter().all(picks_a_lane),
            _ => false,
        };
        if valid && input.scalable == output.scalable {
            return Ok(());
        }
        Err(format!("the mask of `shufflevector` must be a constant with lanes below {limit}"))
    }
}
