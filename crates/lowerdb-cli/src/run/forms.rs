//! The forms of `--arg` and `--bind`.

use std::path::PathBuf;

use half::f16;

/// A buffer of numbers is held whole, and printed.
const MAX_ELEMENTS: usize = 1 << 28;

#[derive(Clone)]
pub(crate) enum Form {
    /// With the file that it is written back to.
    File(PathBuf, Option<PathBuf>),
    Bytes(Vec<u8>),
    Local(u64),
    Null,
    /// A scalar, or the lanes of a vector.
    Value(Number, Vec<u8>),
    /// Its elements repeat until it has so many.
    Buffer(Number, Vec<u8>, usize),
}

#[derive(Clone)]
pub(crate) struct Bind {
    pub set: u32,
    pub binding: u32,
    pub form: Form,
}

#[derive(Clone, Copy)]
pub(crate) struct Number {
    pub name: &'static str,
    pub bytes: usize,
    parse: fn(&str) -> Option<Vec<u8>>,
    show: fn(&[u8]) -> String,
}

macro_rules! numbers {
    ($($ty:ident)*) => {[$(Number {
        name: stringify!($ty),
        bytes: size_of::<$ty>(),
        parse: |text| Some(text.parse::<$ty>().ok()?.to_le_bytes().to_vec()),
        show: |bytes| format!("{:?}", $ty::from_le_bytes(bytes.try_into().unwrap_or_default())),
    }),*]};
}

const NUMBERS: [Number; 11] = numbers!(i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64);

impl Number {
    pub(crate) fn is_float(self) -> bool {
        self.name.starts_with('f')
    }

    pub(crate) fn show(self, bytes: &[u8]) -> impl Iterator<Item = String> {
        bytes.chunks_exact(self.bytes).map(self.show)
    }

    fn parse_list(self, list: &str) -> Result<Vec<u8>, String> {
        let one =
            |text: &str| (self.parse)(text.trim()).ok_or_else(|| format!("{text:?} is not a value of {}", self.name));
        list.split(',').map(one).collect::<Result<Vec<_>, _>>().map(|values| values.concat())
    }
}

impl Form {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let (kind, rest) = text.split_once(':').map_or((text, None), |(kind, rest)| (kind, Some(rest)));
        let (name, length) = kind
            .strip_suffix(']')
            .and_then(|it| it.split_once('['))
            .map_or((kind, None), |(name, length)| (name, Some(length)));
        match (kind, rest, NUMBERS.into_iter().find(|number| number.name == name), length) {
            ("null", None, ..) => Ok(Self::Null),
            ("file", Some(paths), ..) => Ok(match paths.split_once(':') {
                Some((input, output)) => Self::File(input.into(), Some(output.into())),
                None => Self::File(paths.into(), None),
            }),
            ("hex", Some(digits), ..) => {
                hex::decode(digits).map(Self::Bytes).map_err(|_| "`hex:` takes two digits for each byte".to_owned())
            }
            ("local", Some(bytes), ..) => {
                bytes.parse().map(Self::Local).map_err(|_| "`local:` takes a number of bytes".to_owned())
            }
            (_, Some(list), Some(number), None) => Ok(Self::Value(number, number.parse_list(list)?)),
            (_, list, Some(number), Some(length)) => {
                let values = number.parse_list(list.unwrap_or("0"))?;
                let given = values.len() / number.bytes;
                let length = if length.is_empty() && list.is_some() { Ok(given) } else { length.parse() };
                match length.ok().filter(|length| (given..=MAX_ELEMENTS).contains(length)) {
                    Some(length) => Ok(Self::Buffer(number, values, length)),
                    None => Err(format!("the length in brackets must be from {given} to {MAX_ELEMENTS}")),
                }
            }
            _ => Err("give `i32:7`, `f32[]:1,2,3`, `f32[64]`, `file:IN[:OUT]`, `hex:BYTES`, `local:NBYTES` or `null`"
                .to_owned()),
        }
    }
}

impl Bind {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let split = || {
            let (place, form) = text.split_once('=')?;
            let (set, binding) = place.split_once(':')?;
            Some((set.parse().ok()?, binding.parse().ok()?, form))
        };
        let (set, binding, form) = split().ok_or("give `SET:BINDING=ARG`, as in `0:1=f32[64]`")?;
        match Form::parse(form)? {
            Form::Null | Form::Local(_) => Err("a binding takes bytes, and neither `null` nor `local:`".to_owned()),
            form => Ok(Self { set, binding, form }),
        }
    }
}
