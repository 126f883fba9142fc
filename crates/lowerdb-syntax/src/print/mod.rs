//! IR to text, with holes where a slot's binding goes.

mod attributes;
mod buffer;
mod constants;
mod function;
mod instructions;
mod items;
mod metadata;
mod numbering;
mod usual;

use std::fmt::{Display, Write};

use lowerdb_ir::{
    Body, Constant, ConstantKind, DataLayout, Function, GroupSlot, Item, Metadata, MetadataSlot, Pools, Quoted,
    SymbolSlot, Text, Type, Types,
};
use serde::{Deserialize, Serialize};

use buffer::Buffer;
use numbering::Numbering;

/// Printed IR that is not yet tied to one version of its module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Template {
    text: Box<str>,
    /// In the order of their offsets. The sigil is already in the text.
    holes: Box<[(usize, Hole)]>,
    /// A line for each intrinsic that a transform has called.
    declarations: Box<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hole {
    Symbol(SymbolSlot),
    Group(GroupSlot),
    Metadata(MetadataSlot),
}

impl Template {
    /// Without what fills its holes.
    pub fn least_bytes(&self) -> usize {
        self.text.len()
    }

    /// One for each mention.
    pub fn symbols(&self) -> impl Iterator<Item = SymbolSlot> {
        self.holes.iter().filter_map(|&(_, hole)| if let Hole::Symbol(slot) = hole { Some(slot) } else { None })
    }

    /// The name and the declaration of each intrinsic that a transform has called.
    pub fn declarations(&self) -> impl Iterator<Item = (&str, &str)> {
        self.declarations.lines().filter_map(|line| Some((line.split_once('@')?.1.split_once('(')?.0, line)))
    }

    /// The text before each hole with that hole, and then the rest.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, Option<Hole>)> {
        let ends = self.holes.iter().map(|&(offset, hole)| (offset, Some(hole))).chain([(self.text.len(), None)]);
        ends.scan(0, |start, (end, hole)| Some((&self.text[std::mem::replace(start, end)..end], hole)))
    }

    /// Appends the text, with `bind` appending the name or number for each hole.
    pub fn fill(&self, output: &mut String, mut bind: impl FnMut(&mut String, Hole)) {
        for (text, hole) in self.pieces() {
            output.push_str(text);
            hole.into_iter().for_each(|hole| bind(output, hole));
        }
    }
}

/// Prints a definition or declaration, numbering its unnamed values afresh. `addressed_blocks` are the labels that a
/// `blockaddress` names, and which therefore must not change.
pub fn print_function(
    types: &Types,
    layout: &DataLayout,
    function: &Function,
    addressed_blocks: &[Box<str>],
) -> Template {
    let Function { header, body, pools } = function;
    let mut printer = Printer::new(types, layout, body, pools, Numbering::of(body, pools, addressed_blocks));
    printer.function(header);
    printer.finish()
}

pub fn print_item(types: &Types, layout: &DataLayout, item: &Item, pools: &Pools) -> Template {
    let body = Body::default();
    let mut printer = Printer::new(types, layout, &body, pools, Numbering::default());
    printer.item(item);
    printer.finish()
}

/// For IR that may share what its text would repeat beyond any size. Past the limit in bytes, it gives `None`.
#[derive(Clone, Copy)]
pub struct BoundedPrinter<'a> {
    pub types: &'a Types,
    pub layout: &'a DataLayout,
    pub limit: usize,
}

impl BoundedPrinter<'_> {
    pub fn function(self, Function { header, body, pools }: &Function) -> Option<Template> {
        self.print(body, pools, Numbering::of(body, pools, &[]), |printer| printer.function(header))
    }

    pub fn item(self, item: &Item, pools: &Pools) -> Option<Template> {
        self.print(&Body::default(), pools, Numbering::default(), |printer| _ = printer.item(item))
    }

    /// A line for each node, given its slot and whether it is distinct.
    pub fn nodes(self, nodes: &[(MetadataSlot, bool, Metadata)], pools: &Pools) -> Option<Template> {
        self.print(&Body::default(), pools, Numbering::default(), |printer| {
            for &(slot, distinct, node) in nodes {
                printer.hole(Hole::Metadata(slot)).put(" = ").put_if(distinct, "distinct ").metadata(node).put("\n");
            }
        })
    }

    fn print(
        self,
        body: &Body,
        pools: &Pools,
        numbering: Numbering,
        print: impl FnOnce(&mut Printer),
    ) -> Option<Template> {
        let mut printer =
            Printer { limit: self.limit, ..Printer::new(self.types, self.layout, body, pools, numbering) };
        print(&mut printer);
        (!printer.is_full()).then(|| printer.finish())
    }
}

struct Printer<'a> {
    types: &'a Types,
    layout: &'a DataLayout,
    body: &'a Body,
    pools: &'a Pools,
    /// Of the function being printed.
    signature: Option<Type>,
    numbering: Numbering,
    text: Buffer,
    /// Once the text is longer, nothing of any length is added to it.
    limit: usize,
    holes: Vec<(usize, Hole)>,
    /// Those that a transform has called.
    intrinsics: Vec<Constant>,
}

impl<'a> Printer<'a> {
    fn new(types: &'a Types, layout: &'a DataLayout, body: &'a Body, pools: &'a Pools, numbering: Numbering) -> Self {
        let (text, holes, intrinsics) = (Buffer::new(), Vec::new(), Vec::new());
        Self { types, layout, body, pools, signature: None, numbering, text, limit: usize::MAX, holes, intrinsics }
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.text.len() > self.limit
    }

    fn finish(mut self) -> Template {
        let end = self.text.len();
        for constant in std::mem::take(&mut self.intrinsics) {
            let ConstantKind::Intrinsic(intrinsic) = &self.pools.constants[constant].kind else { continue };
            let Some(signature) = self.types.signature(intrinsic.signature) else { continue };
            self.put("declare ").ty(signature.result).put(" @").put(&intrinsic.name).put("(");
            self.separated(", ", signature.params.iter().copied(), Self::ty).put(")\n");
        }
        let text = simdutf8::basic::from_utf8(self.text.as_bytes()).expect("only whole characters are printed");
        Template { text: text[..end].into(), holes: self.holes.into(), declarations: text[end..].into() }
    }

    #[inline(always)]
    fn put(&mut self, text: &str) -> &mut Self {
        self.text.push(text.as_bytes());
        self
    }

    #[inline(always)]
    fn put_if(&mut self, condition: bool, text: &str) -> &mut Self {
        if condition { self.put(text) } else { self }
    }

    fn show(&mut self, value: impl Display) -> &mut Self {
        if !self.is_full() {
            write!(self.text, "{value}").expect("the buffer takes any text");
        }
        self
    }

    /// A value between two pieces of text, or nothing.
    fn optional(&mut self, before: &str, value: Option<impl Display>, after: &str) -> &mut Self {
        match value {
            Some(value) => self.put(before).show(value).put(after),
            None => self,
        }
    }

    /// Most numbers are short, and copying text of unknown length costs a call.
    #[inline]
    fn number(&mut self, number: impl itoa::Integer + TryInto<u8> + Copy) -> &mut Self {
        match number.try_into() {
            Ok(digit @ ..10) => self.text.push(&[b'0' + digit]),
            Ok(small @ ..100) => self.text.push(&[b'0' + small / 10, b'0' + small % 10]),
            _ => _ = self.put(itoa::Buffer::new().format(number)),
        }
        self
    }

    #[inline(always)]
    fn ty(&mut self, ty: Type) -> &mut Self {
        let spelling = self.types.short_spelling(ty);
        self.text.push_snippet(spelling);
        if spelling.is_empty() { self.show(self.types.display(ty)) } else { self }
    }

    fn string(&mut self, text: Text) -> &mut Self {
        self.show(Quoted(&self.pools.bytes[text]))
    }

    fn string_after(&mut self, before: &str, text: Option<Text>) -> &mut Self {
        self.optional(before, text.map(|text| Quoted(&self.pools.bytes[text])), "")
    }

    /// Pooled text that was a token or tokens of the source.
    fn verbatim(&mut self, text: Text) -> &mut Self {
        if self.is_full() { self } else { self.put(&String::from_utf8_lossy(&self.pools.bytes[text])) }
    }

    fn hole(&mut self, hole: Hole) -> &mut Self {
        self.put(match hole {
            Hole::Symbol(_) => "@",
            Hole::Group(_) => "#",
            Hole::Metadata(_) => "!",
        });
        self.holes.push((self.text.len(), hole));
        self
    }

    #[inline(always)]
    fn separated<T>(
        &mut self,
        separator: &str,
        elements: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, element) in elements.into_iter().enumerate() {
            if self.is_full() {
                break;
            }
            print(self.put_if(index > 0, separator), element);
        }
        self
    }

    /// ` addrspace(N)` of a function or callee, where the reader's default would not give it.
    fn code_address_space(&mut self, address_space: u32) -> &mut Self {
        let stated = address_space != 0 || self.layout.program_address_space != 0;
        self.optional(" addrspace(", stated.then_some(address_space), ")")
    }
}
