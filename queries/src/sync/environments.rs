//! Looks up what each function's bindings refer to, and so gives it its environment and its key.

use std::ops::Range;
use std::sync::Arc;

use lowerdb_ir::{
    Annotation, AttributeSet, Declaration, Digest, Digested, Environment, MetadataSlot, Type, Types, is_intrinsic_name,
};
use lowerdb_syntax::{ItemKind, canonical, tokens, wide};
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::Index;
use super::scan::{AddressedBlock, ScannedFunction};
use super::{FunctionEntry, FunctionSource, Source, shifted, symbols};
use crate::diagnostic::Notice;
use crate::graph::BUCKETS;

pub(super) struct Environments<'a> {
    index: &'a Index,
    types: &'a Types,
    previous: Option<&'a Source>,
    /// Both by symbol.
    annotations: FxHashMap<u32, Vec<Annotation>>,
    addressed_blocks: FxHashMap<u32, Vec<Box<str>>>,
    empty_group: Arc<Digested<AttributeSet>>,
}

impl<'a> Environments<'a> {
    pub(super) fn new(
        index: &'a Index,
        types: &'a Types,
        previous: Option<&'a Source>,
        addressed: Vec<AddressedBlock>,
        notices: &mut Vec<Notice>,
    ) -> Self {
        let mut addressed_blocks = FxHashMap::<u32, Vec<_>>::default();
        for AddressedBlock { symbol, label, bytes } in addressed {
            if index.symbols.item(symbol).kind != ItemKind::Definition {
                notices.push(Notice::error(bytes, "a `blockaddress` must name a function that is defined here"));
            }
            addressed_blocks.entry(symbol).or_default().push(label);
        }
        for labels in addressed_blocks.values_mut() {
            labels.sort_unstable();
            labels.dedup();
        }
        let empty_group =
            Arc::new(Digested { digest: AttributeSet::EMPTY.digest(types), value: AttributeSet::default() });
        Self { index, types, previous, annotations: index.annotations(types), addressed_blocks, empty_group }
    }

    /// Adds a notice for each name in the function that nothing defines.
    pub(super) fn resolve(&self, function: ScannedFunction, notices: &mut Vec<Notice>) -> FunctionEntry {
        let (Self { index, types, .. }, mut own_notices) = (self, Vec::new());
        let (name, name_bytes) = (index.name_of(&function.item), index.name_bytes(&function.item));
        let environment = self.environment(&function, index.symbols.find(&name), &mut own_notices);
        self.report_undefined_numbers(&function, &mut own_notices);
        let ScannedFunction { item, stencil, bindings } = function;
        if stencil.mentions_comdat {
            let head = index.function_head(types, &item);
            own_notices.extend(head.and_then(|head| index.missing_comdat(&item, &head.header.global)));
        }
        notices.extend(own_notices.into_iter().map(|notice| notice.within(&name_bytes)));

        let key = Digest::build(|digester| _ = digester.add((stencil.digest, environment.digest(types))));
        let (bucket, bytes) = (Digest::of_bytes(name.as_bytes()).short() as usize % BUCKETS, wide(&item.bytes));
        let unchanged = self.unchanged(bucket, key);
        let is_new = unchanged.is_none();
        let source = unchanged.unwrap_or_else(|| {
            // A first load shares the module's text. Later, one changed function must not keep a whole version alive.
            let (buffer, bytes) = match self.previous {
                None => (index.text.clone(), bytes.clone()),
                Some(_) => (Arc::new(index.text_of(&item).to_owned().into()), 0..bytes.len()),
            };
            Arc::new(FunctionSource { key, name: name.into(), stencil, environment, buffer, bytes })
        });
        FunctionEntry { source, key, bytes, name: name_bytes, bindings, bucket, place: 0, is_new }
    }

    fn environment(&self, function: &ScannedFunction, symbol: Option<u32>, notices: &mut Vec<Notice>) -> Environment {
        let (Self { index, types, .. }, ScannedFunction { item, stencil, bindings }) = (self, function);
        let declaration = |name| self.declaration(shifted(wide(name), item.bytes.start as usize), notices);
        let group = |number| index.groups.get(number).unwrap_or(&self.empty_group).clone();
        let meaningful = stencil.meaningful_metadata.iter().filter_map(|&slot| {
            let node = index.metadata.find(bindings.metadata[slot as usize])?;
            Some((MetadataSlot::from_u32(slot), index.content(types, node)))
        });
        Environment {
            module: index.module.clone(),
            symbols: bindings.symbols.iter().map(declaration).collect(),
            groups: bindings.groups.iter().map(group).collect(),
            metadata: meaningful.collect(),
            named_types: self.named_types(index.text_of(item), &bindings.local_names),
            annotations: symbol.and_then(|it| self.annotations.get(&it)).cloned().unwrap_or_default().into(),
            addressed_blocks: symbol.and_then(|it| self.addressed_blocks.get(&it)).cloned().unwrap_or_default().into(),
        }
    }

    fn unchanged(&self, bucket: usize, key: Digest) -> Option<Arc<FunctionSource>> {
        let Source { functions, buckets, .. } = self.previous?;
        let place = buckets[bucket].binary_search_by_key(&key, |&number| functions[number].key).ok()?;
        Some(functions[buckets[bucket][place]].source.clone())
    }

    fn declaration(&self, bytes: Range<usize>, notices: &mut Vec<Notice>) -> Arc<Digested<Declaration>> {
        let name = canonical(&self.index.text[bytes.clone()]);
        match self.index.symbols.find(&name) {
            Some(symbol) => self.index.declaration(self.types, symbol).clone(),
            None if is_intrinsic_name(&name) => {
                symbols::digested(self.types, Declaration::Intrinsic { name: name.into() })
            }
            None => {
                notices.push(Notice::error(bytes.start - 1..bytes.end, format!("@{name} is not defined")));
                symbols::digested(self.types, Declaration::Unknown)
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

    fn report_undefined_numbers(&self, function: &ScannedFunction, notices: &mut Vec<Notice>) {
        let (index, bindings) = (self.index, &function.bindings);
        if bindings.metadata.iter().all(|&number| index.metadata.find(number).is_some())
            && bindings.groups.iter().all(|number| index.groups.contains_key(number))
        {
            return;
        }
        let (text, mut seen) = (index.text_of(&function.item), FxHashSet::default());
        for token in tokens(text) {
            let (spelling, bytes) =
                (&text[token.clone()], || shifted(token.clone(), function.item.bytes.start as usize));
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
