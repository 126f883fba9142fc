//! What the name of a built-in says besides which one it is.

use rspirv::spirv::FPRoundingMode;

use crate::writer::{Sign, Ty};

const ROUNDINGS: [(&str, FPRoundingMode); 4] = [
    ("_rte", FPRoundingMode::RTE),
    ("_rtz", FPRoundingMode::RTZ),
    ("_rtp", FPRoundingMode::RTP),
    ("_rtn", FPRoundingMode::RTN),
];

pub(super) struct Name<'a> {
    pub stem: &'a str,
    /// In Itanium's mangling.
    params: &'a str,
    pub rounding: Option<FPRoundingMode>,
    pub saturates: bool,
    /// As in `vload4`.
    pub lanes: Option<u32>,
}

/// A number, or what a pointer points to, as C knows it. LLVM's types have neither a sign nor a pointee.
#[derive(Clone, Copy)]
pub(super) struct Element {
    pub ty: Ty,
    pub sign: Sign,
}

impl<'a> Name<'a> {
    pub(super) fn new(stem: &'a str, params: &'a str) -> Self {
        Self { stem, params, rounding: None, saturates: false, lanes: None }
    }

    /// Takes it and what follows off a stem such as `ConvertFToS_Rint4_sat`. It only repeats the call's type.
    pub(super) fn take_result_type(&mut self) {
        if let Some((stem, _)) = self.stem.split_once("_R") {
            self.take_suffixes();
            (self.stem, self.lanes) = (stem, None);
        }
    }

    /// Takes them off a stem such as `convert_int4_sat_rtz`, and gives whether it had any.
    pub(super) fn take_suffixes(&mut self) -> bool {
        let mut stem = self.stem;
        if let Some((rest, mode)) =
            ROUNDINGS.iter().find_map(|&(suffix, mode)| Some((stem.strip_suffix(suffix)?, mode)))
        {
            (stem, self.rounding) = (rest, Some(mode));
        }
        if let Some(rest) = stem.strip_suffix("_sat") {
            (stem, self.saturates) = (rest, true);
        }
        let bare = stem.trim_end_matches(|last: char| last.is_ascii_digit());
        if let Some(lanes) = stem[bare.len()..].parse().ok().filter(|&lanes| Ty::has_vectors_of(lanes)) {
            (stem, self.lanes) = (bare, Some(lanes));
        }
        std::mem::replace(&mut self.stem, stem) != stem
    }

    pub(super) fn has_suffix(&self) -> bool {
        self.rounding.is_some() || self.saturates || self.lanes.is_some()
    }

    /// Of a parameter that has only such before it. One that repeats an earlier type is taken for the one before it.
    pub(super) fn element(&self, index: usize) -> Option<Element> {
        let mut rest = self.params;
        (0..=index).try_fold(None, |previous, _| next_element(&mut rest, previous).map(Some))?
    }
}

fn number(text: &mut &str) -> Option<usize> {
    let digits;
    (digits, *text) = text.split_at(text.find(|it: char| !it.is_ascii_digit())?);
    digits.parse().ok()
}

fn next_element(text: &mut &str, previous: Option<Element>) -> Option<Element> {
    let mut lanes = 1;
    loop {
        let code;
        (code, *text) = text.split_at_checked(if text.starts_with('D') { 2 } else { 1 })?;
        let (ty, sign) = match code {
            "P" | "K" | "V" | "r" => continue,
            // A qualifier such as an address space or `_Atomic`.
            "U" => {
                let length = number(text)?;
                *text = text.get(length..)?;
                continue;
            }
            "Dv" => {
                lanes = u32::try_from(number(text)?).ok().filter(|&lanes| Ty::has_vectors_of(lanes))?;
                *text = text.strip_prefix('_')?;
                continue;
            }
            "S" => {
                *text = text.split_once('_')?.1;
                return previous;
            }
            "a" | "c" => (Ty::I8, Sign::Signed),
            "h" | "v" => (Ty::I8, Sign::Unsigned),
            "s" => (Ty::I16, Sign::Signed),
            "t" => (Ty::I16, Sign::Unsigned),
            "i" => (Ty::I32, Sign::Signed),
            "j" => (Ty::I32, Sign::Unsigned),
            "l" | "x" => (Ty::I64, Sign::Signed),
            "m" | "y" => (Ty::I64, Sign::Unsigned),
            "Dh" => (Ty::HALF, Sign::Signed),
            "DF" => {
                *text = text.strip_prefix("16_")?;
                (Ty::HALF, Sign::Signed)
            }
            "f" => (Ty::FLOAT, Sign::Signed),
            "d" => (Ty::DOUBLE, Sign::Signed),
            _ => return None,
        };
        return Some(Element { ty: ty.with_lanes(lanes), sign });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_elements_behind_qualifiers() {
        let element = |params, index| Name::new("", params).element(index).map(|it| (it.ty, it.sign == Sign::Signed));
        assert_eq!(element("PU3AS4VU7_Atomicjj", 0), Some((Ty::I32, false)));
        assert_eq!(element("PU3AS3Dv3_sPU3AS1KS_m", 1), Some((Ty::I16.with_lanes(3), true)));
        assert_eq!(element("Dv4_hDv4_c", 1), Some((Ty::I8.with_lanes(4), true)));
        assert_eq!([element("U99x", 0), element("Dv5_f", 0), element("i", 1), element("é", 0)], [None; 4]);
    }
}
