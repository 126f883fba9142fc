//! What must hold for any bytes that one of lowerdb's readers is given. libFuzzer and the seeded tests both drive it.

mod checks;
mod seeds;

pub(crate) struct Reader {
    pub name: &'static str,
    /// Valid inputs, made from the project's own modules.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Panics at a fault. Gives whether the reader took the bytes.
    pub read: fn(&[u8]) -> bool,
}

pub(crate) const READERS: [Reader; 4] = [
    Reader { name: "text", seeds: seeds::texts, read: checks::module },
    Reader { name: "bitcode", seeds: seeds::bitcode, read: checks::module_without_passes },
    Reader { name: "cache", seeds: seeds::packs, read: checks::pack },
    Reader { name: "launch", seeds: seeds::launch_information, read: checks::launch_information },
];
