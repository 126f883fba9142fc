use std::fmt;

use lowerdb_analysis::{IntRange, RangeFacts};
use lowerdb_ir::{Function, Value};

/// The range facts of one function. Each holds whenever its value is not poison.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionRanges {
    /// As it is spelled, without `@`.
    pub name: String,
    /// The values with unsigned bounds: parameters, then instructions in the order of the source.
    pub ranges: Vec<ValueRange<u128>>,
    /// The values that have bounds only when read as signed, since they lie on both sides of zero.
    pub signed_ranges: Vec<ValueRange<i128>>,
}

/// A value is at least `low` and less than `high`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ValueRange<T> {
    /// As it is spelled, with `%`.
    pub value: String,
    /// The width of its type.
    pub bits: u32,
    /// The least value that it can have.
    pub low: T,
    /// One more than the greatest.
    pub high: T,
}

/// A range as people are shown it: half-open, and signed only if it must be.
#[derive(Clone, Copy)]
pub(crate) enum Interval {
    Unsigned(u128, u128),
    Signed(i128, i128),
}

impl Interval {
    pub(crate) fn of(range: IntRange) -> Option<Self> {
        let ((low, max), (signed_low, signed_max)) = (range.unsigned_bounds(), range.signed_bounds());
        let unsigned = max.checked_add(1).filter(|_| !range.wraps()).map(|high| Self::Unsigned(low, high));
        unsigned
            .or(signed_max.checked_add(1).filter(|_| !range.wraps_signed()).map(|high| Self::Signed(signed_low, high)))
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsigned(low, high) => write!(f, "[{low}, {high})"),
            Self::Signed(low, high) => write!(f, "[{low}, {high})"),
        }
    }
}

impl FunctionRanges {
    pub(crate) fn new(name: &str, function: &Function, facts: &RangeFacts) -> Self {
        let mut report = Self { name: name.to_owned(), ranges: Vec::new(), signed_ranges: Vec::new() };
        let body = &function.body;
        let values = body.params.keys().map(Value::from).chain(body.placed_insts().map(Value::from));
        for (value, range) in values.filter_map(|value| Some((value, facts.of(value)?))) {
            let (value, bits) = (body.spelling(value).to_string(), range.bits());
            match Interval::of(range) {
                Some(Interval::Unsigned(low, high)) => report.ranges.push(ValueRange { value, bits, low, high }),
                Some(Interval::Signed(low, high)) => report.signed_ranges.push(ValueRange { value, bits, low, high }),
                None => {}
            }
        }
        report
    }
}
