//! The `target datalayout` string.

/// The parts of a data layout that lowering uses. The others are checked for their form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DataLayout {
    pub program_address_space: u32,
    pub alloca_address_space: u32,
    pub globals_address_space: u32,
    pointers: Vec<PointerLayout>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointerLayout {
    address_space: u32,
    pub bits: u32,
    /// The width of an offset or an address, which a fat pointer exceeds.
    pub index_bits: u32,
}

pub const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;

impl DataLayout {
    /// The error is the first specification that is malformed.
    pub fn parse(layout: &str) -> Result<Self, &str> {
        let mut parsed = Self::default();
        for specification in layout.split('-').filter(|_| !layout.is_empty()) {
            parsed.apply(specification).ok_or(specification)?;
        }
        Ok(parsed)
    }

    pub fn pointer(&self, address_space: u32) -> PointerLayout {
        let find = |wanted| self.pointers.iter().rfind(|pointer| pointer.address_space == wanted).copied();
        find(address_space).or_else(|| find(0)).unwrap_or(PointerLayout { address_space, bits: 64, index_bits: 64 })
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
            ("e" | "E", _) if rest.is_empty() => {}
            ("P", &[space]) => self.program_address_space = space,
            ("A", &[space]) => self.alloca_address_space = space,
            ("G", &[space]) => self.globals_address_space = space,
            ("p" | "pu" | "pe" | "peu" | "pue", &[address_space, bits @ 1..=u32::MAX, ref more @ ..]) => {
                let index_bits = more.get(2).copied().unwrap_or(bits);
                let valid = (1..=3).contains(&more.len()) && aligned(&more[..more.len().min(2)]);
                (valid && (1..=bits).contains(&index_bits)).then_some(())?;
                self.pointers.push(PointerLayout { address_space, bits, index_bits });
            }
            ("i" | "f" | "v", [1..=u32::MAX, more @ ..]) if (1..=2).contains(&more.len()) && aligned(more) => {}
            ("a", [0, _] | [0, _, _]) | ("S" | "Fi" | "Fn", [_]) | ("n" | "ni" | "s", _) => {}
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
