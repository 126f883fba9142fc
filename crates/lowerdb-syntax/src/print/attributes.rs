//! Attributes and flags. Each is printed with the space before it.

use lowerdb_ir::{
    ALLOC_KINDS, Attribute, AttributeSet, Attributes, BitNames, CAPTURE_COMPONENTS, CallingConvention, FLOAT_CLASSES,
    Flags, FunctionAttributes, MemoryLocation, Quoted,
};

use super::{Hole, Printer};

/// The fewest names that cover the bits, given that larger sets come before their parts.
fn cover(names: impl IntoIterator<Item = (&'static str, u16)>, mut bits: u16) -> impl Iterator<Item = &'static str> {
    let mut names = names.into_iter();
    std::iter::from_fn(move || {
        (bits != 0).then_some(())?;
        let (name, set) = names.find(|&(_, set)| set != 0 && bits & set == set)?;
        bits &= !set;
        Some(name)
    })
}

pub(super) fn flag_keywords(flags: Flags) -> impl Iterator<Item = &'static str> {
    cover(Flags::KEYWORDS.iter().map(|&(keyword, set)| (keyword, set.bits())), flags.bits())
}

impl Printer<'_> {
    #[inline]
    pub(super) fn flags(&mut self, flags: Flags) -> &mut Self {
        for keyword in flag_keywords(flags) {
            self.put(" ").put(keyword);
        }
        self
    }

    pub(super) fn convention(&mut self, convention: CallingConvention) -> &mut Self {
        self.optional(" ", Some(convention).filter(|&convention| convention != CallingConvention::C), "")
    }

    #[inline]
    pub(super) fn attributes(&mut self, attributes: Attributes) -> &mut Self {
        if attributes == Attributes::NONE { self } else { self.attribute_set(&self.pools[attributes], false) }
    }

    pub(super) fn function_attributes(&mut self, attributes: FunctionAttributes) -> &mut Self {
        for &slot in &self.pools.groups[attributes.groups] {
            self.put(" ").hole(Hole::Group(slot));
        }
        self.attributes(attributes.inline)
    }

    pub(super) fn attribute_set(&mut self, set: &AttributeSet, in_group: bool) -> &mut Self {
        for flag in set.flags() {
            self.put(" ").put(flag.keyword());
        }
        for attribute in if self.is_full() { &[] } else { set.valued() } {
            self.put(" ").put(attribute.keyword());
            match attribute {
                Attribute::Align(align) | Attribute::AlignStack(align) if in_group => {
                    self.put("=").number(align.bytes())
                }
                Attribute::Align(align) => self.put(" ").number(align.bytes()),
                Attribute::String { key, value } => {
                    self.show(Quoted(key)).optional("=", (!value.is_empty()).then_some(Quoted(value)), "")
                }
                _ => self.put("(").attribute_value(attribute).put(")"),
            };
        }
        self
    }

    fn attribute_value(&mut self, attribute: &Attribute) -> &mut Self {
        match attribute {
            Attribute::Align(align) | Attribute::AlignStack(align) => self.number(align.bytes()),
            Attribute::Dereferenceable(bytes) | Attribute::DereferenceableOrNull(bytes) => self.number(*bytes),
            Attribute::Type(_, ty) => self.ty(*ty),
            Attribute::Range { ty, low, high } => self.ty(*ty).put(" ").integer(low).put(", ").integer(high),
            Attribute::Initializes(ranges) => self.separated(", ", ranges, |printer, &(low, high)| {
                printer.put("(").number(low).put(", ").number(high).put(")")
            }),
            Attribute::Memory { default, locations } => {
                let located =
                    MemoryLocation::ALL.iter().zip(locations).filter_map(|(at, access)| Some((Some(at), (*access)?)));
                let effects = default.map(|access| (None, access)).into_iter().chain(located);
                self.separated(", ", effects, |printer, (at, access)| printer.optional("", at, ": ").show(access))
            }
            Attribute::Captures { other, result } => {
                let shows_other = *other != 0 || result.is_none();
                if shows_other {
                    self.captured(*other);
                }
                match result {
                    Some(result) => self.put_if(shows_other, ", ").put("ret: ").captured(*result),
                    None => self,
                }
            }
            Attribute::NoFpClass(classes) => self.bit_names(" ", FLOAT_CLASSES, *classes),
            Attribute::AllocKind(kinds) => self.put("\"").bit_names(",", ALLOC_KINDS, *kinds).put("\""),
            Attribute::AllocSize { size: first, count: second }
            | Attribute::VScaleRange { min: first, max: second } => self.number(*first).optional(",", *second, ""),
            Attribute::UwTable(kind) => self.show(kind),
            Attribute::String { value, .. } => self.show(Quoted(value)),
        }
    }

    fn captured(&mut self, components: u16) -> &mut Self {
        self.bit_names(", ", CAPTURE_COMPONENTS, components).put_if(components == 0, "none")
    }

    fn bit_names(&mut self, separator: &str, names: BitNames, bits: u16) -> &mut Self {
        self.separated(separator, cover(names.iter().copied(), bits), Self::put)
    }
}
