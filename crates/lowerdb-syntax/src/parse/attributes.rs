//! Attributes, attribute groups and calling conventions.

use lowerdb_ir::{
    ALLOC_KINDS, Align, Attribute, AttributeSet, Attributes, BitNames, CAPTURE_COMPONENTS, CallingConvention,
    FLOAT_CLASSES, Flag, FunctionAttributes, Integer, MemoryAccess, MemoryLocation, Place, TypeAttribute, UnwindTable,
};

use super::{Parser, Result};

fn bits_named(names: BitNames, wanted: &[u8]) -> Option<u16> {
    names.iter().find(|(name, _)| name.as_bytes() == wanted).map(|&(_, bits)| bits)
}

fn has_two_forms(flag: Flag) -> bool {
    matches!(flag, Flag::UwTable | Flag::DeadOnReturn)
}

impl Parser<'_> {
    /// The attributes of a result, parameter or argument.
    #[inline]
    pub(super) fn attributes(&mut self, place: Place) -> Result<Attributes> {
        if !self.attribute_may_follow() {
            return Ok(Attributes::NONE);
        }
        let (first, mut set) = (self.at, AttributeSet::default());
        while self.attribute(first, place, &mut set)? {}
        Ok(self.pools.add_attributes(set))
    }

    /// Attributes and groups. A function's `align` may stand among them, and goes to `align`.
    pub(super) fn function_attributes(&mut self, mut align: Option<&mut Option<Align>>) -> Result<FunctionAttributes> {
        let (mut inline, groups) = (AttributeSet::default(), self.pools.groups.mark());
        loop {
            if self.peek() == b'#' && self.peek_second().is_ascii_digit() {
                self.group()?;
            } else if let Some(align) = &mut align
                && self.eat_word("align")
            {
                **align = Some(self.alignment_value()?);
            } else if !self.attribute(self.at, Place::Function, &mut inline)? {
                let groups = self.pools.groups.since(groups);
                return Ok(FunctionAttributes { groups, inline: self.pools.add_attributes(inline) });
            }
        }
    }

    /// Adds `#7` to the pool of groups.
    pub(super) fn group(&mut self) -> Result<()> {
        let (start, digits) = (self.at, self.slot_digits()?);
        let slot = self.scope.group(digits).ok_or_else(|| self.error_at(start, "this number is too large"))?;
        self.pools.groups.push(slot);
        Ok(())
    }

    /// `{ ... }`
    pub(super) fn attribute_group(&mut self) -> Result<AttributeSet> {
        let mut set = AttributeSet::default();
        self.expect(b'{')?;
        while self.attribute(self.at, Place::Function, &mut set)? {}
        if set.is_empty() || !self.eat(b'}') {
            return Err(self.expected("an attribute"));
        }
        Ok(set)
    }

    #[inline]
    fn attribute_may_follow(&self) -> bool {
        matches!(self.peek(), b'a'..=b'z' | b'"')
    }

    /// Adds the attribute here, and gives whether there was one. `first` is where the list begins.
    fn attribute(&mut self, first: usize, place: Place, set: &mut AttributeSet) -> Result<bool> {
        if !self.attribute_may_follow() {
            return Ok(false);
        }
        let (start, word) = (self.at, self.word());
        if self.peek() == b'"' {
            let key = self.string()?.into();
            let value = if self.eat(b'=') { self.string()?.into() } else { Box::default() };
            set.push(Attribute::String { key, value });
            return Ok(true);
        }
        self.advance_to(start + word.len());
        let applies =
            if let Some(flag) = Flag::from_keyword(word).filter(|&flag| !has_two_forms(flag) || self.peek() != b'(') {
                set.set(flag);
                flag.applies_to(place)
            } else if let Some(attribute) = self.valued_attribute(first, word)? {
                let applies = attribute.applies_to(place);
                set.push(attribute);
                applies
            } else if self.newer_attribute(word, set)? {
                true
            } else {
                self.at = start;
                return Ok(false);
            };
        if !applies {
            let place = match place {
                Place::Result => "a result",
                Place::Param => "a parameter",
                Place::Function => "a function",
            };
            return Err(self.error_at(start, format!("`{word}` does not apply to {place}")));
        }
        Ok(true)
    }

    /// What follows the keyword of an attribute with a value.
    #[inline(never)]
    fn valued_attribute(&mut self, first: usize, word: &str) -> Result<Option<Attribute>> {
        let inside: fn(&mut Self) -> Result<Attribute> = match word {
            "align" => return self.alignment_value().map(|align| Some(Attribute::Align(align))),
            "alignstack" => return self.alignment_value().map(|align| Some(Attribute::AlignStack(align))),
            "dereferenceable" => |parser| parser.byte_count().map(Attribute::Dereferenceable),
            "dereferenceable_or_null" => |parser| parser.byte_count().map(Attribute::DereferenceableOrNull),
            "range" => Self::range,
            "initializes" => Self::initialized_ranges,
            "memory" => Self::memory_effects,
            "captures" => Self::captures,
            "nofpclass" => Self::float_classes,
            "allockind" => Self::alloc_kinds,
            "allocsize" => {
                |parser| parser.one_or_two_numbers().map(|(size, count)| Attribute::AllocSize { size, count })
            }
            "vscale_range" => {
                |parser| parser.one_or_two_numbers().map(|(min, max)| Attribute::VScaleRange { min, max })
            }
            "uwtable" => {
                |parser| parser.keyword("`sync` or `async`", UnwindTable::from_keyword).map(Attribute::UwTable)
            }
            _ => {
                let Some(kind) = TypeAttribute::from_keyword(word) else { return Ok(None) };
                let ty = self.implied_pointee(first).map_or_else(|| self.parenthesized(Self::ty), Ok)?;
                return Ok(Some(Attribute::Type(kind, ty)));
            }
        };
        self.parenthesized(inside).map(Some)
    }

    /// ` 4`, `(4)`, or in a group `=4`.
    fn alignment_value(&mut self) -> Result<Align> {
        self.eat(b'=');
        if self.peek() == b'(' { self.parenthesized(Self::alignment) } else { self.alignment() }
    }

    fn byte_count(&mut self) -> Result<u64> {
        match (self.at, self.number("a size in bytes")?) {
            (start, 0) => Err(self.error_at(start, "this size cannot be zero")),
            (_, count) => Ok(count),
        }
    }

    fn one_or_two_numbers(&mut self) -> Result<(u32, Option<u32>)> {
        Ok((self.number("this attribute")?, self.eat(b',').then(|| self.number("this attribute")).transpose()?))
    }

    fn range(&mut self) -> Result<Attribute> {
        let (start, ty) = (self.at, self.ty()?);
        let bits = self.types.int_bits(ty).ok_or_else(|| self.error_since(start, "a range needs an integer type"))?;
        let bounds = self.integer_pair()?;
        if !bounds.iter().all(|bound| bound.fits(bits)) {
            return Err(self.error_since(start, format!("a bound of this range does not fit {bits} bits")));
        }
        let [low, high] = bounds.map(|bound| bound.wrapped(bits));
        if low == high && low != Integer::ZERO {
            return Err(self.error_since(start, "a range's bounds can be equal only as `0, 0`, the empty range"));
        }
        Ok(Attribute::Range { ty, low, high })
    }

    fn initialized_ranges(&mut self) -> Result<Attribute> {
        let mut ranges: Vec<(i64, i64)> = Vec::new();
        while ranges.is_empty() || self.eat(b',') {
            let start = self.at;
            match self.parenthesized(Self::integer_pair)?.map(|bound| bound.to_i64()) {
                [Some(low), Some(high)] if low < high && ranges.last().is_none_or(|last| last.1 < low) => {
                    ranges.push((low, high));
                }
                _ => return Err(self.error_since(start, "these ranges must be non-empty, ascending and apart")),
            }
        }
        Ok(Attribute::Initializes(ranges.into()))
    }

    fn memory_effects(&mut self) -> Result<Attribute> {
        let (mut default, mut locations) = (None, [None; MemoryLocation::ALL.len()]);
        loop {
            let (start, location) = (self.at, self.eat_field(MemoryLocation::from_keyword));
            // LLVM 23 has one word for both.
            let is_of_target = location.is_none() && self.eat_field(|it| (it == "target_mem").then_some(())).is_some();
            let access = Some(self.keyword("`none`, `read`, `write` or `readwrite`", MemoryAccess::from_keyword)?);
            match location {
                Some(location) => locations[location as usize] = access,
                None if is_of_target => {
                    locations[MemoryLocation::Target0 as usize..].fill(access);
                    self.respell();
                }
                None if locations.iter().all(Option::is_none) => default = access,
                None => return Err(self.error_at(start, "the default access must come before the locations")),
            }
            if !self.eat(b',') {
                return Ok(Attribute::Memory { default, locations });
            }
        }
    }

    fn captures(&mut self) -> Result<Attribute> {
        let (mut other, mut result) = (0, None);
        loop {
            if self.eat_field(|word| (word == "ret").then_some(())).is_some() {
                result = Some(0);
            }
            let bits = self.keyword("what is captured", |word| bits_named(CAPTURE_COMPONENTS, word.as_bytes()))?;
            *result.as_mut().unwrap_or(&mut other) |= bits;
            if !self.eat(b',') {
                return Ok(Attribute::Captures { other, result });
            }
        }
    }

    fn float_classes(&mut self) -> Result<Attribute> {
        let (start, mut classes) = (self.at, 0);
        if self.peek().is_ascii_digit() {
            classes = self.number("a set of floating-point classes")?;
        }
        while let Some(bits) = self.eat_keyword(|word| bits_named(FLOAT_CLASSES, word.as_bytes())) {
            classes |= bits;
        }
        if !(1..=FLOAT_CLASSES[0].1).contains(&classes) {
            return Err(self.error_at(start, "expected floating-point classes such as `nan inf`"));
        }
        Ok(Attribute::NoFpClass(classes))
    }

    fn alloc_kinds(&mut self) -> Result<Attribute> {
        let (start, list) = (self.at, self.string()?);
        let kinds =
            list.split(|&byte| byte == b',').try_fold(0, |kinds, name| Some(kinds | bits_named(ALLOC_KINDS, name)?));
        kinds.map(Attribute::AllocKind).ok_or_else(|| self.error_at(start, "this names an unknown kind of allocation"))
    }

    #[inline]
    pub(super) fn calling_convention(&mut self) -> Result<CallingConvention> {
        let (start, word) = (self.at, self.word());
        let convention = if let Some(named) = CallingConvention::from_keyword(word) {
            self.advance_to(start + word.len());
            Some(named)
        } else if word.starts_with("cc") {
            self.advance_to(start + 2);
            CallingConvention::from_number(self.number("a calling convention")?)
        } else if self.eat_word("riscv_vls_cc") {
            CallingConvention::riscv_vls(self.parenthesized(|parser| parser.number("a vector's width"))?)
        } else {
            Some(CallingConvention::C)
        };
        convention.ok_or_else(|| self.error_since(start, "there is no such calling convention"))
    }
}
