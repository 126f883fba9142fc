//! The `target datalayout` string, and the sizes and alignments that it gives.

use crate::{Type, TypeData, Types};

/// The parts of a data layout that lowering uses. The others are checked for their form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DataLayout {
    pub text: Box<str>,
    pub is_big_endian: bool,
    pub program_address_space: u32,
    pub alloca_address_space: u32,
    pub globals_address_space: u32,
    /// The least alignment of a struct that is not packed, in bytes; 0 asks for none.
    pub struct_align: u64,
    pointers: Vec<PointerLayout>,
    integers: Vec<Rule>,
    floats: Vec<Rule>,
    vectors: Vec<Rule>,
}

/// A width in bits, and its alignment in bytes. A later rule wins.
type Rule = (u64, u64);

/// What holds where a layout is silent. Floats and vectors are then aligned to their size.
const DEFAULT_INTEGERS: [Rule; 4] = [(8, 1), (16, 2), (32, 4), (64, 4)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointerLayout {
    address_space: u32,
    pub bits: u32,
    /// The width of an offset or an address, which a fat pointer exceeds.
    pub index_bits: u32,
    align: u64,
}

/// How a type without members lies in memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint {
    /// What a load or store touches.
    pub size: u64,
    pub align: u64,
}

pub const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;

impl DataLayout {
    /// The error is the first specification that is malformed.
    pub fn parse(layout: &str) -> Result<Self, &str> {
        let mut parsed = Self { text: layout.into(), ..Self::default() };
        for specification in layout.split('-').filter(|_| !layout.is_empty()) {
            parsed.apply(specification).ok_or(specification)?;
        }
        Ok(parsed)
    }

    /// Without a layout, the next tool picks one. No result may then depend on the default's sizes being right.
    pub fn is_known(&self) -> bool {
        !self.text.is_empty()
    }

    pub fn pointer(&self, address_space: u32) -> PointerLayout {
        let find = |wanted| self.pointers.iter().rfind(|pointer| pointer.address_space == wanted).copied();
        let default = PointerLayout { address_space, bits: 64, index_bits: 64, align: 8 };
        find(address_space).or_else(|| find(0)).unwrap_or(default)
    }

    /// `None` for an array, a struct, and a type without a fixed size.
    pub fn footprint(&self, types: &Types, ty: Type) -> Option<Footprint> {
        let natural = |bits: u64, rules: &[Rule]| {
            let (size, rule) = (bits.div_ceil(8), rules.iter().rfind(|rule| rule.0 == bits));
            Footprint { size, align: rule.map_or(size.next_power_of_two(), |rule| rule.1) }
        };
        Some(match types[ty] {
            TypeData::Int(bits) => self.integer(bits.into()),
            TypeData::Float(kind) => natural(kind.bits().into(), &self.floats),
            TypeData::Pointer { address_space } => self.pointer_footprint(address_space),
            TypeData::Vector { element, shape } if !shape.scalable => {
                let lane_bits = match types[element] {
                    TypeData::Pointer { address_space } => self.pointer(address_space).bits.into(),
                    _ => types.primitive_bits(element).or_else(|| Some(8 * self.footprint(types, element)?.size))?,
                };
                natural(lane_bits.checked_mul(shape.lanes.into())?, &self.vectors)
            }
            TypeData::X86Amx => Footprint { size: 1024, align: 64 },
            TypeData::Target(ref target) => match (&*target.name, &*target.integers) {
                (_, &[bytes]) if target.is_padding() => Footprint { size: bytes.into(), align: 1 },
                // LLVM takes the alignment for the width of the integers that make it up.
                (b"spirv.Type", &[_, size @ 1..=u32::MAX, bits @ 1..=u32::MAX]) => {
                    let (unit, count) = (self.integer(bits.into()), 8 * u64::from(size) / u64::from(bits));
                    Footprint { size: count * unit.size.next_multiple_of(unit.align), ..unit }
                }
                (b"spirv.Type", _) => self.integer(32),
                (b"amdgcn.named.barrier", _) => natural(128, &self.vectors),
                _ => target.is_handle().then(|| self.pointer_footprint(0))?,
            },
            _ => return None,
        })
    }

    /// A width without a rule takes that of the next wider integer, or else of the widest.
    fn integer(&self, bits: u64) -> Footprint {
        let rules = DEFAULT_INTEGERS.iter().chain(&self.integers);
        let wider = rules.clone().rev().filter(|rule| rule.0 >= bits).min_by_key(|rule| rule.0);
        let rule = wider.or_else(|| rules.max_by_key(|rule| rule.0));
        Footprint { size: bits.div_ceil(8), align: rule.map_or(1, |rule| rule.1) }
    }

    fn pointer_footprint(&self, address_space: u32) -> Footprint {
        let PointerLayout { bits, align, .. } = self.pointer(address_space);
        Footprint { size: bits.div_ceil(8).into(), align }
    }

    fn apply(&mut self, specification: &str) -> Option<()> {
        if let Some(style) = specification.strip_prefix("m:") {
            return matches!(style, "e" | "l" | "m" | "o" | "x" | "w" | "a").then_some(());
        }
        let (kind, rest) = specification.split_at(specification.bytes().take_while(u8::is_ascii_alphabetic).count());
        let numbers: Vec<u32> = (rest.split(':').enumerate())
            .map(|(index, number)| if index == 0 && number.is_empty() { Some(0) } else { number.parse().ok() })
            .map(|number| number.filter(|&number| number <= MAX_ADDRESS_SPACE))
            .collect::<Option<_>>()?;
        let aligned = |alignments: &[u32]| alignments.iter().all(|bits| bits.is_power_of_two() && *bits >= 8);
        match (kind, &numbers[..]) {
            ("e" | "E", _) if rest.is_empty() => self.is_big_endian = kind == "E",
            ("P", &[space]) => self.program_address_space = space,
            ("A", &[space]) => self.alloca_address_space = space,
            ("G", &[space]) => self.globals_address_space = space,
            ("p" | "pu" | "pe" | "peu" | "pue", &[address_space, bits @ 1..=u32::MAX, ref more @ ..]) => {
                let index_bits = more.get(2).copied().unwrap_or(bits);
                let valid = (1..=3).contains(&more.len()) && aligned(&more[..more.len().min(2)]);
                (valid && (1..=bits).contains(&index_bits)).then_some(())?;
                self.pointers.push(PointerLayout { address_space, bits, index_bits, align: u64::from(more[0] / 8) });
            }
            ("i" | "f" | "v", &[bits @ 1..=u32::MAX, ref more @ ..])
                if (1..=2).contains(&more.len()) && aligned(more) =>
            {
                let rules = match kind {
                    "i" => &mut self.integers,
                    "f" => &mut self.floats,
                    _ => &mut self.vectors,
                };
                rules.push((bits.into(), u64::from(more[0] / 8)));
            }
            ("a", &[0, bits] | &[0, bits, _]) if bits == 0 || aligned(&[bits]) => {
                self.struct_align = u64::from(bits / 8)
            }
            ("S" | "Fi" | "Fn", [_]) | ("n" | "ni" | "s", _) => {}
            _ => return None,
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_pointers_and_address_spaces() {
        let layout =
            DataLayout::parse("e-m:e-p:32:32-p7:160:256:256:32-i64:64-a:0:32-n32:64-S32-A5-G1-ni:7:8").unwrap();
        assert_eq!((layout.alloca_address_space, layout.globals_address_space), (5, 1));
        assert_eq!((layout.pointer(7).bits, layout.pointer(7).index_bits), (160, 32));
        assert_eq!(layout.pointer(3).bits, 32);
        assert_eq!(DataLayout::parse("").unwrap().pointer(0).bits, 64);
    }

    #[test]
    fn names_the_malformed_part() {
        for (layout, part) in [("e-q", "q"), ("e-p:64", "p:64"), ("i64:24-e", "i64:24"), ("e--n8", "")] {
            assert_eq!(DataLayout::parse(layout), Err(part));
        }
    }
}
