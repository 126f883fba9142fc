//! What is the same for every module: the push constants, the specialization constants, and the records of `printf` and
//! of a trap.

/// The fields of the push constants, in order and without gaps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Arguments,
    Data,
    Printed,
    GlobalOffset(u32),
    GroupCount(u32),
    /// A launch with more groups than the device takes is dispatched in parts.
    FirstGroup(u32),
    Dimensions,
}

impl Field {
    pub fn all() -> impl Iterator<Item = Self> {
        let axes = [Self::GlobalOffset, Self::GroupCount, Self::FirstGroup].into_iter().flat_map(|it| (0..3).map(it));
        [Self::Arguments, Self::Data, Self::Printed].into_iter().chain(axes).chain([Self::Dimensions])
    }

    pub fn bytes(self) -> u32 {
        if matches!(self, Self::GroupCount(_) | Self::FirstGroup(_) | Self::Dimensions) { 4 } else { 8 }
    }
}

/// The ids of the specialization constants. Each has 32 bits, and is 1 unless it is set.
pub const GROUP_SIZE_IDS: [u32; 3] = [0, 1, 2];
pub const LOCAL_WORDS_ID: u32 = 3;
pub const STACK_WORDS_ID: u32 = 4;
/// 1 works around faults of lavapipe, and 0 does not.
pub const IS_LAVAPIPE_ID: u32 = 5;

/// Of the address of the block of arguments.
pub const BLOCK_ALIGN: u64 = 16;

/// The buffer of `printf` begins with two 32-bit counts of 64-bit words: those asked for, and those that may follow.
pub const PRINTED_HEADER_BYTES: u64 = 8;

/// The word before the lanes of an argument of `printf`, each of which is a word too.
#[derive(Clone, Copy)]
pub struct Printed {
    pub lanes: u8,
    pub bits: u8,
    pub is_float: bool,
}

impl Printed {
    pub fn to_word(self) -> u64 {
        u32::from_le_bytes([self.lanes, self.bits, self.is_float.into(), 0]).into()
    }

    pub fn from_word(word: u64) -> Self {
        let [lanes, bits, is_float, ..] = word.to_le_bytes();
        Self { lanes, bits, is_float: is_float != 0 }
    }
}

/// The offsets within the record that the first work-item to trap leaves.
pub struct TrapRecord;

impl TrapRecord {
    /// How many have trapped, in 32 bits.
    pub const COUNT: u64 = 0;
    /// In 32 bits.
    pub const CAUSE: u64 = 4;
    /// The address of Rust's `Location`, or anything else.
    pub const LOCATION: u64 = 8;
    /// The global id on three axes, in 64 bits each.
    pub const ID: u64 = 16;
    pub const BYTES: u64 = 40;
}
