//! Words the record that a trap has left in the buffer of the variables.

use lowerdb_launch::Traps;
use lowerdb_launch::interface::TrapRecord;

/// The buffer, with its address on the device.
#[derive(Clone, Copy)]
struct Memory<'a>(&'a [u8], u64);

impl Memory<'_> {
    fn bytes(&self, address: u64, length: u64) -> Option<&[u8]> {
        self.0.get(usize::try_from(address.checked_sub(self.1)?).ok()?..)?.get(..usize::try_from(length).ok()?)
    }

    fn number(self, address: u64, bytes: u64) -> Option<u64> {
        Some(self.bytes(address, bytes)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// Rust's is a string, a line and a column. That a panic's last argument is one is likely and no more.
    fn location(self, address: u64) -> Option<String> {
        let field = |offset: u64, bytes| self.number(address.checked_add(offset)?, bytes);
        let file = str::from_utf8(self.bytes(field(0, 8)?, field(8, 8)?)?).ok().filter(|file| file.ends_with(".rs"))?;
        Some(format!(" at {file}:{}:{}", field(16, 4)?, field(20, 4)?))
    }
}

/// `None` if no work-item has trapped. The launch has so many axes.
pub(crate) fn report(traps: &Traps, bytes: &[u8], address: u64, axes: usize) -> Option<String> {
    let memory = Memory(bytes, address);
    let field = |offset, bytes| memory.number(address + traps.offset + offset, bytes);
    let others = field(TrapRecord::COUNT, 4)?.checked_sub(1)?;
    let cause = traps.causes.get(field(TrapRecord::CAUSE, 4)? as usize).map_or("a trap", String::as_str);
    let id: Vec<_> =
        (0..axes as u64).map(|axis| Some(field(TrapRecord::ID + 8 * axis, 8)?.to_string())).collect::<Option<_>>()?;
    let place = memory.location(field(TrapRecord::LOCATION, 8)?).unwrap_or_default();
    let rest = if others > 0 { format!("; {others} more trapped after it") } else { String::new() };
    Some(format!("work-item {} ran into {cause}{place}{rest}", id.join(",")))
}
