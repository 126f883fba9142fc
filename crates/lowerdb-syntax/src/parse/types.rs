//! Types.

use lowerdb_ir::typing::is_value_type;
use lowerdb_ir::{
    FloatKind, MAX_ADDRESS_SPACE, MAX_INTEGER_BITS, MAX_LANES, Shape, Signature, StructType, TargetType, Type,
    TypeData, Types, integer_width_fault,
};
use smallvec::SmallVec;

use super::numbers::digits;
use super::{Parser, Resolved, Result};
use crate::lex::{byte_at, is_name_byte};

/// The length and meaning of the most frequent types, spelled as LLVM prints them. All others take the general path.
#[inline(never)]
fn common_type(types: &Types, text: &[u8]) -> Option<(usize, Type)> {
    let text: &[u8; 24] = text.first_chunk()?;
    let digit = |byte: u8| u32::from(byte - b'0');
    let (start, lanes) = match *text {
        [b'<', ones @ b'1'..=b'9', b' ', b'x', b' ', ..] => (5, digit(ones)),
        [b'<', tens @ b'1'..=b'9', ones @ b'0'..=b'9', b' ', b'x', b' ', ..] => (6, digit(tens) * 10 + digit(ones)),
        _ => (0, 0),
    };
    let (length, scalar) = match text[start..] {
        [b'i', b'3', b'2', ..] => (3, Type::I32),
        [b'i', b'6', b'4', ..] => (3, Type::I64),
        [b'i', b'1', b'6', ..] => (3, Type::I16),
        [b'i', b'1', ..] => (2, Type::I1),
        [b'i', b'8', ..] => (2, Type::I8),
        [b'f', b'l', b'o', b'a', b't', ..] => (5, Type::FLOAT),
        [b'd', b'o', b'u', b'b', b'l', b'e', ..] => (6, Type::DOUBLE),
        [b'h', b'a', b'l', b'f', ..] => (4, Type::HALF),
        _ => return None,
    };
    match (lanes, text[start + length]) {
        (0, b' ' | b',' | b'\n') => Some((length, scalar)),
        (1.., b'>') => Some((start + length + 1, types.vector(scalar, Shape::fixed(lanes)))),
        _ => None,
    }
}

impl Parser<'_> {
    /// Any type but `void`.
    #[inline(always)]
    pub(super) fn ty(&mut self) -> Result<Type> {
        let start = self.at;
        match self.type_or_void()? {
            Type::VOID => Err(self.error_at(start, "only a function's result can be `void`")),
            ty => Ok(ty),
        }
    }

    #[inline(always)]
    pub(super) fn type_or_void(&mut self) -> Result<Type> {
        let start = self.at;
        let ty = match common_type(self.types, &self.bytes()[start..]) {
            Some((length, ty)) => {
                self.advance_to(start + length);
                ty
            }
            None => self.plain_type()?,
        };
        if matches!(self.peek(), b'*' | b'(' | b'a') { self.suffixed_type(start, ty) } else { Ok(ty) }
    }

    #[inline(never)]
    fn plain_type(&mut self) -> Result<Type> {
        match self.peek() {
            b'i' => self.integer_type(),
            b'<' => self.nested(Self::vector_or_packed_struct),
            b'[' => self.nested(Self::array_type),
            b'{' => self.nested(|parser| parser.struct_type(None)),
            b'%' => self.named_type(),
            _ if self.eat_word("ptr") => Ok(self.types.pointer(self.address_space()?.unwrap_or(0))),
            _ if self.eat_word("label") => Ok(Type::LABEL),
            _ if self.eat_word("target") => self.nested(Self::target_type),
            _ => self.keyword("a type", |word| match word {
                "void" => Some(Type::VOID),
                "metadata" => Some(Type::METADATA),
                "token" => Some(Type::TOKEN),
                "x86_amx" => Some(Type::X86_AMX),
                _ => FloatKind::from_keyword(word).map(Type::float),
            }),
        }
    }

    #[inline]
    fn integer_type(&mut self) -> Result<Type> {
        let (end, bits) = digits(self.bytes(), self.at + 1);
        if end == self.at + 1 || is_name_byte(byte_at(self.bytes(), end)) {
            return Err(self.expected("a type"));
        }
        if !(1..=MAX_INTEGER_BITS.into()).contains(&bits) {
            return Err(self.error(integer_width_fault(bits)));
        }
        self.advance_to(end);
        Ok(self.types.int(bits as u32))
    }

    #[inline(never)]
    pub(super) fn named_type(&mut self) -> Result<Type> {
        let start = self.at;
        let name = self.name(b'%', "a type")?;
        self.scope.note_named_type(start);
        match self.scope.named_type(&name) {
            Resolved::Found(ty) => {
                self.named_types.push((start, ty));
                Ok(ty)
            }
            Resolved::Undefined => Err(self.error_at(start, format!("there is no type named %{name}"))),
            Resolved::Broken => Err(self.fail(start..start, None)),
        }
    }

    /// Parameter lists, and the `*` of older LLVMs, which now means `ptr`.
    #[inline(never)]
    fn suffixed_type(&mut self, start: usize, mut ty: Type) -> Result<Type> {
        loop {
            if self.peek() == b'(' {
                ty = self.nested(|parser| parser.function_type(start, ty))?;
                continue;
            }
            let address_space = self.address_space()?;
            if address_space.is_none() && self.peek() != b'*' {
                return Ok(ty);
            }
            self.expect(b'*')?;
            self.dialect.pointee = Some((self.at, ty));
            ty = self.types.pointer(address_space.unwrap_or(0));
        }
    }

    /// `addrspace(N)`, if it is here.
    #[inline]
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.parenthesized(|parser| {
            let start = parser.at;
            let space = if parser.peek() == b'"' {
                let (name, layout) = (parser.string()?, parser.scope.data_layout());
                match &*name {
                    b"A" => layout.alloca_address_space,
                    b"G" => layout.globals_address_space,
                    b"P" => layout.program_address_space,
                    _ => return Err(parser.error_at(start, r#"an address space's name is "A", "G" or "P""#)),
                }
            } else {
                parser.number("an address space")?
            };
            if space > MAX_ADDRESS_SPACE {
                return Err(parser.error_at(start, "an address space must fit 24 bits"));
            }
            Ok(Some(space))
        })
    }

    #[inline(never)]
    fn vector_or_packed_struct(&mut self) -> Result<Type> {
        let start = self.at;
        self.expect(b'<')?;
        if self.peek() == b'{' {
            self.at = start;
            return self.struct_type(None);
        }
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let (lanes_start, lanes) = (self.at, self.number::<u128>("a vector's length")?);
        let lanes = u32::try_from(lanes).ok().filter(|&lanes| lanes <= MAX_LANES).ok_or_else(|| {
            self.error_at(lanes_start, format!("a vector is longer than the limit of {MAX_LANES} lanes"))
        })?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(b'>')?;
        use TypeData::{Float, Int, Pointer, Target};
        if lanes == 0 || !matches!(self.types[element], Int(_) | Float(_) | Pointer { .. } | Target(_)) {
            return Err(self.error_since(start, "a vector must have one or more integers, floats or pointers"));
        }
        Ok(self.types.vector(element, Shape { lanes, scalable }))
    }

    #[inline(never)]
    fn array_type(&mut self) -> Result<Type> {
        self.expect(b'[')?;
        let length = self.number("an array's length")?;
        self.expect_word("x")?;
        let element = self.member_type()?;
        self.expect(b']')?;
        Ok(self.types.intern(TypeData::Array { element, length }))
    }

    pub(super) fn struct_type(&mut self, name: Option<Box<str>>) -> Result<Type> {
        let (packed, mut fields) = (self.eat(b'<'), Vec::new());
        self.expect(b'{')?;
        self.list(b'}', |parser| parser.member_type().map(|field| fields.push(field)))?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(self.types.intern(TypeData::Struct(StructType { name, fields: Some(fields.into()), packed })))
    }

    fn member_type(&mut self) -> Result<Type> {
        let (start, ty) = (self.at, self.ty()?);
        if !is_value_type(self.types, ty) || ty == Type::TOKEN {
            return Err(self.error_since(start, format!("an aggregate cannot hold `{}`", self.types.display(ty))));
        }
        Ok(ty)
    }

    /// The type of a parameter or an argument.
    #[inline]
    pub(super) fn param_type(&mut self) -> Result<Type> {
        let (start, ty) = (self.at, self.ty()?);
        if !is_value_type(self.types, ty) && ty != Type::METADATA {
            return Err(self.error_since(start, format!("a function cannot take `{}`", self.types.display(ty))));
        }
        Ok(ty)
    }

    /// A parameter list with its parentheses. Gives whether it ends with `...`.
    pub(super) fn params(&mut self, mut param: impl FnMut(&mut Self) -> Result<()>) -> Result<bool> {
        let mut variadic = false;
        self.expect(b'(')?;
        self.list(b')', |parser| {
            variadic = parser.eat_word("...");
            match variadic {
                true if parser.peek() != b')' => Err(parser.expected("`)`")),
                true => Ok(()),
                false => param(parser),
            }
        })?;
        Ok(variadic)
    }

    fn function_type(&mut self, start: usize, result: Type) -> Result<Type> {
        let mut params = SmallVec::new();
        let variadic = self.params(|parser| parser.param_type().map(|ty| params.push(ty)))?;
        self.signature(start, Signature { result, params, variadic })
    }

    /// `start` is where the result's type was written.
    pub(super) fn signature(&self, start: usize, signature: Signature) -> Result<Type> {
        let result = signature.result;
        if result != Type::VOID && !is_value_type(self.types, result) {
            return Err(self.error_at(start, format!("a function cannot return `{}`", self.types.display(result))));
        }
        Ok(self.types.intern(TypeData::Function(signature)))
    }

    #[inline(never)]
    fn target_type(&mut self) -> Result<Type> {
        self.parenthesized(|parser| {
            let (name, mut types, mut integers) = (parser.string()?.into(), Vec::new(), Vec::new());
            while parser.eat(b',') {
                if parser.peek().is_ascii_digit() || !integers.is_empty() {
                    integers.push(parser.number("a target type's parameter")?);
                } else {
                    types.push(parser.type_or_void()?);
                }
            }
            Ok(parser.types.intern(TypeData::Target(TargetType {
                name,
                types: types.into(),
                integers: integers.into(),
            })))
        })
    }
}
