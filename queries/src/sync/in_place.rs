//! Takes in a change to one definition that no other item can tell, at a cost that does not grow with the module.
//!
//! The result must be what linking would give. The module knows a definition by its name, by what its users read of
//! its header, by the blocks whose addresses it takes and by the notices that point at it, so all of those must stay.

use std::ops::Range;

use lowerdb_syntax::ItemKind;

use super::change::Splice;
use super::environments::Environments;
use super::segment::{ItemId, SourceItem};
use super::{Context, Source};

pub(super) struct Candidate {
    /// Its index into the functions.
    function: usize,
    /// Of its segment, before the change.
    bytes: Range<usize>,
}

impl Source {
    /// What can be told before the splice is made.
    pub(super) fn replaceable_in_place(&self, splice: &Splice) -> Option<Candidate> {
        let (document, number) = (self.document(), splice.replaced.start);
        let ([old], [new]) = (&document.segments[splice.replaced.clone()], &splice.segments[..]) else { return None };
        let id = ItemId { segment: number as u32, index: 0 };
        let is_plain = |item: &SourceItem| {
            item.kind == ItemKind::Definition && item.definition().bindings.block_addresses.is_empty()
        };
        let [old, new] = [old, new].map(|it| (it.items.len() == 1).then(|| it.item(id, 0)).filter(is_plain));
        let bytes = document.start_of(number)..document.start_of(number + 1);
        let mut foreign = self.notices.iter().filter(|notice| notice.function.is_none());
        if old?.name() != new?.name() || foreign.any(|notice| (bytes.start..=bytes.end).contains(&notice.bytes.start)) {
            return None;
        }
        Some(Candidate { function: self.function_number(id)?, bytes })
    }

    /// After the splice. Gives the function's bucket, or `None` and changes nothing if the module must be linked.
    pub(super) fn replace_in_place(&mut self, candidate: Candidate, context: Context) -> Option<usize> {
        let (Candidate { function, bytes }, index) = (candidate, &self.index);
        let item = index.document.item(self.functions[function].item);
        if index.symbols.find(&item.name()).is_some_and(|symbol| index.is_declaration_stale(context.types, symbol)) {
            return None;
        }
        let new_end = index.document.start_of(item.id.segment as usize + 1);
        self.notices.retain(|notice| !bytes.contains(&notice.bytes.start));
        for Range { start, end } in self.notices.iter_mut().map(|it| &mut it.bytes).filter(|it| it.start >= bytes.end) {
            (*start, *end) = (*start - bytes.end + new_end, *end - bytes.end + new_end);
        }
        self.functions[function] = Environments { index, marks: &self.marks, context }.resolve(item, &mut self.notices);
        let bucket = self.functions[function].bucket;
        self.order_bucket(bucket);
        Some(bucket)
    }
}
