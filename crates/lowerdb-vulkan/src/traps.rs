//! Words the record that a trap has left in the buffer of the variables.

use lowerdb_launch::Traps;
use lowerdb_launch::interface::TrapRecord;

use crate::variables::Variables;

/// Rust's is a string, a line and a column. That a panic's last argument is one is likely and no more.
fn location(variables: Variables, address: u64) -> Option<String> {
    let field = |offset: u64, bytes| variables.number(address.checked_add(offset)?, bytes);
    let file = variables.starting_at(field(0, 8)?)?.get(..usize::try_from(field(8, 8)?).ok()?)?;
    let file = str::from_utf8(file).ok().filter(|file| file.ends_with(".rs"))?;
    Some(format!(" at {file}:{}:{}", field(16, 4)?, field(20, 4)?))
}

/// `None` if no work-item has trapped. The launch has so many axes.
pub(crate) fn report(traps: &Traps, variables: Variables, axes: usize) -> Option<String> {
    let field = |offset, bytes| variables.number(variables.address + traps.offset + offset, bytes);
    let others = field(TrapRecord::COUNT, 4)?.checked_sub(1)?;
    let cause = traps.causes.get(field(TrapRecord::CAUSE, 4)? as usize).map_or("a trap", String::as_str);
    let id: Vec<_> =
        (0..axes as u64).map(|axis| Some(field(TrapRecord::ID + 8 * axis, 8)?.to_string())).collect::<Option<_>>()?;
    let place = location(variables, field(TrapRecord::LOCATION, 8)?).unwrap_or_default();
    let rest = if others > 0 { format!("; {others} more trapped after it") } else { String::new() };
    Some(format!("work-item {} ran into {cause}{place}{rest}", id.join(",")))
}
