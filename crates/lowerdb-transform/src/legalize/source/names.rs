//! Names for the registers of a value that has one: `%sum` for the only one, else `%sum.part0` and so on.

use lowerdb_ir::{Body, Inst, Name, Spelling, Value, ValueKind};

use super::Legalizer;

const MARK: &str = ".part";

/// Whether no derived name can be taken. An escape could spell the mark too.
pub(super) fn may_derive(body: &Body) -> bool {
    body.names().all(|name| !name.contains(MARK) && !name.contains('\\'))
}

impl Legalizer<'_> {
    /// Only instructions from `first_new` on are named.
    #[inline]
    pub(super) fn name_registers(&mut self, value: Value, first_new: Inst) {
        let body = &mut self.emit.writer.function.body;
        let (Spelling::Text(text), Some(span), true) =
            (self.body.spelling(value), self.values.span(value), body.insts.is_valid(first_new))
        else {
            return;
        };
        let is_kept = self.values.whole(value) == Some(value);
        let (stem, quote) = text.strip_suffix('"').map_or((text, ""), |stem| (stem, "\""));
        for (index, reg) in self.values[span].iter().enumerate() {
            let Some(inst) = reg.value.as_inst().filter(|&it| it >= first_new && body[it].name == Name::NONE) else {
                continue;
            };
            body[inst].name = match value.kind() {
                ValueKind::Inst(source) if span.len() == 1 && !is_kept => self.body[source].name,
                _ if self.may_derive_names => body.add_name(&format!("{stem}{MARK}{index}{quote}")),
                _ => Name::NONE,
            };
        }
    }
}
