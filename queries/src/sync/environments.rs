//! Looks up what each function's bindings refer to, and so gives it its environment and its key.

use std::ops::Range;
use std::sync::Arc;

use lowerdb_ir::{
    Annotation, AttributeSet, Declaration, Digest, Digested, Environment, MetadataSlot, Type, Types, is_intrinsic_name,
};
use lowerdb_syntax::{ItemKind, canonical, tokens, wide};
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{Index, of_kind};
use super::segment::{Definition, SourceItem};
use super::{Context, FunctionEntry, FunctionSource, symbols};
use crate::diagnostic::Notice;
use crate::sync::BUCKETS;
use crate::workers::Crew;

/// A `blockaddress`.
pub(super) struct AddressedBlock {
    /// The function's number in the symbol table.
    pub symbol: u32,
    pub label: Box<str>,
    /// Where to report it.
    pub bytes: Range<usize>,
}

/// What other items say of functions, by symbol.
pub(super) struct Marks {
    annotations: FxHashMap<u32, Vec<Annotation>>,
    addressed_blocks: FxHashMap<u32, Vec<Box<str>>>,
}

impl Marks {
    /// `addressed` are the blocks that items other than definitions name.
    pub(super) fn new(
        index: &Index,
        items: &[SourceItem],
        types: &Types,
        crew: Crew,
        addressed: Vec<AddressedBlock>,
        notices: &mut Vec<Notice>,
    ) -> Self {
        let in_functions =
            crew.flat_map(items, |run| of_kind(run, ItemKind::Definition).flat_map(|item| addressed_by(index, item)));
        let mut addressed_blocks = FxHashMap::<u32, Vec<_>>::default();
        for AddressedBlock { symbol, label, bytes } in addressed.into_iter().chain(in_functions) {
            if index.symbol_item(symbol).kind != ItemKind::Definition {
                notices.push(Notice::error(bytes, "a `blockaddress` must name a function that is defined here"));
            }
            addressed_blocks.entry(symbol).or_default().push(label);
        }
        for labels in addressed_blocks.values_mut() {
            labels.sort_unstable();
            labels.dedup();
        }
        Self { annotations: index.annotations(items, types), addressed_blocks }
    }
}

fn addressed_by(index: &Index, item: SourceItem) -> impl Iterator<Item = AddressedBlock> {
    let bindings = &item.definition().bindings;
    bindings.block_addresses.iter().filter_map(move |(slot, label)| {
        let symbol = index.symbols.find(&canonical(&item.text()[wide(&bindings.symbols[*slot as usize])]))?;
        let (label, bytes) = (&item.text()[wide(label)], item.place(label.start as usize - 1..label.end as usize));
        Some(AddressedBlock { symbol, label: canonical(label).into(), bytes })
    })
}

pub(super) struct Environments<'a> {
    pub index: &'a Index,
    pub marks: &'a Marks,
    pub context: Context<'a>,
}

impl Environments<'_> {
    /// Adds a notice for each name in the definition that nothing defines.
    pub(super) fn resolve(&self, item: SourceItem, notices: &mut Vec<Notice>) -> FunctionEntry {
        let (index, types, mut own_notices) = (self.index, self.context.types, Vec::new());
        let (name, stencil) = (item.name(), &item.definition().stencil);
        let environment = self.environment(item, index.symbols.find(&name), &mut own_notices);
        self.report_undefined_numbers(item, &mut own_notices);
        if stencil.mentions_comdat {
            let head = index.function_head(types, item);
            own_notices.extend(head.and_then(|head| index.missing_comdat(item, &head.header.global)));
        }
        notices.extend(own_notices.into_iter().map(|notice| notice.within(item.spelling())));

        let key = Digest::build(|digester| _ = digester.add((stencil.digest, environment.digest(types))));
        let bucket = Digest::of_bytes(name.as_bytes()).short() as usize % BUCKETS;
        let known = (self.context.known)(bucket, key).inspect(|known| known.follow(item));
        let source = known.unwrap_or_else(|| Arc::new(FunctionSource::new(key, environment, item)));
        FunctionEntry { source, key, item: item.id, bucket, place: 0 }
    }

    fn environment(&self, item: SourceItem, symbol: Option<u32>, notices: &mut Vec<Notice>) -> Environment {
        let (Self { index, marks, .. }, types) = (self, self.context.types);
        let Definition { stencil, bindings, .. } = item.definition();
        let declaration = |name| self.declaration(item, wide(name), notices);
        let empty = || Arc::new(Digested { digest: AttributeSet::EMPTY.digest(types), value: AttributeSet::default() });
        let group = |number| index.groups.get(number).cloned().unwrap_or_else(empty);
        let meaningful = stencil.meaningful_metadata.iter().filter_map(|&slot| {
            let node = index.metadata.find(bindings.metadata[slot as usize])?;
            Some((MetadataSlot::from_u32(slot), index.content(types, node)))
        });
        Environment {
            module: index.module.clone(),
            symbols: bindings.symbols.iter().map(declaration).collect(),
            groups: bindings.groups.iter().map(group).collect(),
            metadata: meaningful.collect(),
            named_types: self.named_types(item.text(), &bindings.local_names),
            annotations: symbol.and_then(|it| marks.annotations.get(&it)).cloned().unwrap_or_default().into(),
            addressed_blocks: symbol.and_then(|it| marks.addressed_blocks.get(&it)).cloned().unwrap_or_default().into(),
        }
    }

    fn declaration(
        &self,
        item: SourceItem,
        bytes: Range<usize>,
        notices: &mut Vec<Notice>,
    ) -> Arc<Digested<Declaration>> {
        let (name, types) = (canonical(&item.text()[bytes.clone()]), self.context.types);
        match self.index.symbols.find(&name) {
            Some(symbol) => self.index.declaration(types, symbol).clone(),
            None if is_intrinsic_name(&name) => symbols::digested(types, Declaration::Intrinsic { name: name.into() }),
            None => {
                notices.push(Notice::error(item.place(bytes.start - 1..bytes.end), format!("@{name} is not defined")));
                symbols::digested(types, Declaration::Unknown)
            }
        }
    }

    /// A value may have a type's name. Taking it for the type costs at worst a needless rebuild.
    fn named_types(&self, text: &str, local_names: &[Range<u32>]) -> Box<[(Box<str>, Option<Type>)]> {
        let table = &self.index.named_types;
        let numbered = table.has_numbered.then(|| tokens(text).filter_map(|token| text[token].strip_prefix('%')));
        let spellings = local_names.iter().map(|name| &text[wide(name)]).chain(numbered.into_iter().flatten());
        let mut found: Vec<_> = spellings.map(canonical).filter_map(|name| Some((table.get(&name)?, name))).collect();
        found.sort_unstable_by(|a, b| a.1.cmp(&b.1));
        found.dedup();
        found.into_iter().map(|(ty, name)| (name.into(), ty)).collect()
    }

    fn report_undefined_numbers(&self, item: SourceItem, notices: &mut Vec<Notice>) {
        let (index, bindings) = (self.index, &item.definition().bindings);
        if bindings.metadata.iter().all(|&number| index.metadata.find(number).is_some())
            && bindings.groups.iter().all(|number| index.groups.contains_key(number))
        {
            return;
        }
        let (text, mut seen) = (item.text(), FxHashSet::default());
        for token in tokens(text) {
            let (spelling, bytes) = (&text[token.clone()], || item.place(token.clone()));
            let [sigil @ (b'!' | b'#'), b'0'..=b'9', ..] = *spelling.as_bytes() else { continue };
            let notice = match spelling[1..].parse() {
                _ if !seen.insert(spelling) => None,
                Ok(number) if sigil == b'#' && number < u32::MAX => index.missing_group(number, bytes),
                Ok(number) if sigil == b'!' && index.metadata.find(number).is_some() => None,
                _ => Some(Notice::error(bytes(), format!("{spelling} is not defined"))),
            };
            notices.extend(notice);
        }
    }
}
