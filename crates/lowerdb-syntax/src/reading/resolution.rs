//! Settles what each `%name` in a function is. Types and locals have names of their own, which may be the same.

use std::borrow::Cow;

use lowerdb_ir::verify::Site;
use lowerdb_ir::{DataLayout, GroupSlot, MetadataSlot, Spelling, SymbolSlot, Type, Types};
use rustc_hash::FxHashMap;

use super::mentions::Scanner;
use super::{Mention, NameKind, Occasion};
use crate::{ItemKind, ParsedFunction, Resolved, Scope, Strings, parse_definition};

type Locals<'a> = FxHashMap<Cow<'a, str>, NameKind>;

/// Every name in an item, in the order of the text. `scope` is asked only for types and the data layout.
///
/// An instruction or a later block without a name is left out, unless the function uses such a number or `is_addressed`.
pub fn mentions<'a>(
    text: &'a str,
    item: ItemKind,
    is_addressed: bool,
    strings: Strings,
    types: &Types,
    scope: &mut dyn Scope,
) -> Vec<Mention<'a>> {
    let mut scanner = Scanner::run(text, item, strings);
    if item == ItemKind::Definition {
        resolve(text, &mut scanner, is_addressed, types, Recorder { scope, type_uses: Vec::new() });
    }
    scanner.mentions.sort_by_key(|mention| (mention.bytes.start, mention.bytes.end));
    scanner.mentions
}

fn is_local_use(mention: &Mention) -> bool {
    mention.kind.is_local() && mention.occasion != Occasion::Definition && mention.owner.is_none()
}

fn resolve<'a>(text: &'a str, scanner: &mut Scanner<'a>, is_addressed: bool, types: &Types, mut recorder: Recorder) {
    let defined = scanner.mentions.iter().filter(|it| it.kind.is_local() && it.occasion == Occasion::Definition);
    let mut locals: Locals = defined.map(|it| (it.name.clone(), it.kind)).collect();
    // Only the parser knows where a type stands, and which instructions take a number.
    let needs_parser =
        scanner.mentions.iter().filter(|it| is_local_use(it)).any(|it| match locals.contains_key(&it.name) {
            true => recorder.is_type(&it.name),
            false => it.name.starts_with(|first: char| first.is_ascii_digit()),
        });
    let parsed_bytes = match (needs_parser || is_addressed).then(|| parse_definition(text, types, &mut recorder)) {
        Some(Ok(parsed)) => {
            add_unnamed(&parsed, scanner, &mut locals);
            text.len()
        }
        Some(Err(error)) => error.bytes.start,
        None => 0,
    };
    scanner.mentions.retain_mut(|mention| {
        let (local, at) = (locals.get(&mention.name).copied(), mention.bytes.start);
        match mention.occasion {
            Occasion::Remark => return local == Some(NameKind::Block),
            _ if !is_local_use(mention) => {}
            _ if mention.kind == NameKind::Block || !recorder.is_type(&mention.name) => {
                mention.kind = local.unwrap_or(mention.kind)
            }
            _ => match local.filter(|_| recorder.type_uses.binary_search(&at).is_err()) {
                Some(kind) => (mention.kind, mention.is_guess) = (kind, at >= parsed_bytes),
                None => mention.kind = NameKind::Type,
            },
        }
        true
    });
}

fn add_unnamed<'a>(parsed: &ParsedFunction, scanner: &mut Scanner<'a>, locals: &mut Locals<'a>) {
    let body = &parsed.function.body;
    let blocks = body.layout.iter().map(|&block| (NameKind::Block, body.spelling(block), Site::Block(block)));
    let values = body.placed_insts().map(|inst| (NameKind::Value, body.spelling(inst), Site::Inst(inst)));
    for (kind, spelling, site) in blocks.chain(values) {
        let Spelling::Number(number) = spelling else { continue };
        if locals.insert(number.to_string().into(), kind).is_none() {
            let start = parsed.source_map.bytes(site).start;
            let before = &scanner.tokens[scanner.tokens.partition_point(|token| token.bytes.start < start) - 1];
            let written_at = if kind == NameKind::Block { before.bytes.end } else { start };
            scanner.mentions.push(Mention::numbered(kind, number, start, written_at));
        }
    }
}

/// Takes every global and number to be defined, so that the parser gets as far as it can.
struct Recorder<'a> {
    scope: &'a mut dyn Scope,
    /// In ascending order.
    type_uses: Vec<usize>,
}

impl Recorder<'_> {
    fn is_type(&mut self, name: &str) -> bool {
        !matches!(self.named_type(name), Resolved::Undefined)
    }
}

impl Scope for Recorder<'_> {
    fn data_layout(&self) -> &DataLayout {
        self.scope.data_layout()
    }

    fn named_type(&mut self, name: &str) -> Resolved<Type> {
        self.scope.named_type(name)
    }

    fn note_named_type(&mut self, at: usize) {
        self.type_uses.push(at);
    }

    fn symbol(&mut self, _: &str) -> Option<(SymbolSlot, Option<u32>)> {
        Some((SymbolSlot::from_u32(0), None))
    }

    fn group(&mut self, _: &str) -> Option<GroupSlot> {
        Some(GroupSlot::from_u32(0))
    }

    fn metadata(&mut self, _: &str) -> Option<MetadataSlot> {
        Some(MetadataSlot::from_u32(0))
    }
}
