//! Prints a module in parts, and joins them.

use std::fmt::Write;
use std::ops::Range;

use lowerdb_ir::{Function, Item, Quoted};
use lowerdb_syntax::{BoundedPrinter, Hole, Template};

use crate::error::{Error, Result};
use crate::function::Listing;
use crate::module::{Module, SymbolKind, metadata_code};
use crate::unit::{Scratch, Unit};

/// A part's bodies take about so much of the file. A symbol without one counts as [`SYMBOL_BYTES`].
const PART_BYTES: usize = 32 << 10;
const SYMBOL_BYTES: usize = 64;
const NODES_PER_PART: usize = 2048;

/// A share of the work.
#[derive(Clone, Debug)]
pub struct Part(Items);

#[derive(Clone, Debug)]
enum Items {
    /// What comes before the symbols.
    Head,
    /// Places in the order of the text.
    Symbols(Range<usize>),
    /// The attribute groups and the named metadata.
    Tail,
    Nodes(Range<usize>),
}

/// The text of a [`Part`].
#[derive(Default)]
pub struct Piece {
    items: Text,
    /// The nodes that its functions have for themselves, which go to the end of the module.
    nodes: Text,
    node_count: u32,
}

#[derive(Default)]
struct Text {
    text: String,
    /// Where the number of one of the piece's own nodes goes, and which. Only all pieces together tell their numbers.
    holes: Vec<(usize, u32)>,
}

impl Text {
    fn write_to(&self, output: &mut String, first_number: u32) {
        let (mut digits, mut start) = (itoa::Buffer::new(), 0);
        for &(offset, node) in &self.holes {
            output.push_str(&self.text[start..offset]);
            output.push_str(digits.format(first_number + node));
            start = offset;
        }
        output.push_str(&self.text[start..]);
    }
}

/// What a hole's number is charged as.
const NUMBER_BYTES: usize = 8;

impl Module<'_> {
    /// In the order of the text.
    pub fn parts(&self) -> Vec<Part> {
        let (mut parts, mut start, mut bytes) = (vec![Items::Head], 0, 0);
        for (&id, end) in self.order.iter().zip(1..) {
            bytes += self.symbols[id].body.as_ref().map_or(SYMBOL_BYTES, |body| body.bytes.len());
            if bytes >= PART_BYTES || end == self.order.len() {
                parts.push(Items::Symbols(start..end));
                (start, bytes) = (end, 0);
            }
        }
        parts.push(Items::Tail);
        let count = self.metadata.nodes.len();
        parts.extend((0..count).step_by(NODES_PER_PART).map(|it| Items::Nodes(it..count.min(it + NODES_PER_PART))));
        parts.into_iter().map(Part).collect()
    }

    pub fn print(&self, Part(items): Part) -> Result<Piece> {
        self.budget.check()?;
        let mut writer =
            Writer { module: self, listing: Listing::default(), built: Scratch::default(), piece: Piece::default() };
        match items {
            Items::Head => writer.head()?,
            Items::Symbols(places) => self.order[places].iter().try_for_each(|&id| {
                let symbol = &self.symbols[id];
                writer.symbol(id).map_err(|error| error.at(self.symbol_record(symbol).offset).within(&symbol.name))
            })?,
            Items::Tail => writer.tail()?,
            Items::Nodes(slots) => writer.nodes(slots)?,
        }
        Ok(writer.piece)
    }

    /// Takes what [`Module::print`] gave for each of the parts, in their order.
    pub fn join(&self, pieces: Vec<Result<Piece>>) -> Result<String> {
        // Which part meets the limit depends on the order in which they were printed.
        self.budget.check()?;
        let pieces = pieces.into_iter().collect::<Result<Vec<_>>>()?;
        let texts = pieces.iter().flat_map(|piece| [&piece.items, &piece.nodes]);
        let mut text = String::with_capacity(texts.map(|it| it.text.len() + NUMBER_BYTES * it.holes.len()).sum());
        let (mut first_number, mut nodes) = (self.metadata.nodes.len() as u32, Vec::new());
        for piece in pieces {
            piece.items.write_to(&mut text, first_number);
            nodes.push((piece.nodes, first_number));
            first_number += piece.node_count;
        }
        nodes.iter().for_each(|(nodes, first_number)| nodes.write_to(&mut text, *first_number));
        Ok(text)
    }
}

struct Writer<'a> {
    module: &'a Module<'a>,
    listing: Listing<'a>,
    built: Scratch,
    piece: Piece,
}

impl<'a> Writer<'a> {
    fn unit(&mut self) -> Unit<'_> {
        self.built.clear();
        Unit { module: self.module, listing: &self.listing, built: &mut self.built }
    }

    fn printer(&self) -> BoundedPrinter<'a> {
        BoundedPrinter { types: &self.module.types, layout: &self.module.layout, limit: self.module.budget.left() }
    }

    /// `None` is what the printer gives past its limit.
    fn fill(module: &Module, template: Option<Template>, first_node: u32, output: &mut Text) -> Result<()> {
        let template = template.ok_or_else(|| module.budget.exceed())?;
        let name = |slot: lowerdb_ir::SymbolSlot| &*module.symbols[slot.as_u32() as usize].name;
        let length = |(text, hole): (&str, _)| match hole {
            Some(Hole::Symbol(slot)) => text.len() + name(slot).len(),
            _ => text.len() + NUMBER_BYTES,
        };
        module.budget.spend(template.pieces().map(length).fold(0, usize::saturating_add))?;
        let (Text { text, holes }, mut digits) = (output, itoa::Buffer::new());
        template.fill(text, |text, hole| match hole {
            Hole::Symbol(slot) => text.push_str(name(slot)),
            Hole::Group(slot) => text.push_str(digits.format(slot.as_u32())),
            Hole::Metadata(slot) => match slot.as_u32().checked_sub(module.metadata.nodes.len() as u32) {
                Some(own) => holes.push((text.len(), first_node + own)),
                None => text.push_str(digits.format(slot.as_u32())),
            },
        });
        Ok(())
    }

    fn append(&mut self, template: Option<Template>, end: &str) -> Result<()> {
        Self::fill(self.module, template, self.piece.node_count, &mut self.piece.items)?;
        self.piece.items.text.push_str(end);
        Ok(())
    }

    fn item(&mut self, item: &Item) -> Result<()> {
        self.append(self.printer().item(item, &self.built.pools), "\n")
    }

    fn line(&mut self, line: std::fmt::Arguments) -> Result<()> {
        let (before, text) = (self.piece.items.text.len(), &mut self.piece.items.text);
        _ = writeln!(text, "{line}");
        self.module.budget.spend(text.len() - before)
    }

    fn head(&mut self) -> Result<()> {
        let Module { preamble, types, type_table, comdats, .. } = self.module;
        let settings = [
            ("source_filename", &preamble.source_filename),
            ("target datalayout", &preamble.data_layout),
            ("target triple", &preamble.triple),
        ];
        for (setting, text) in settings.into_iter().filter(|(_, text)| !text.is_empty()) {
            self.line(format_args!("{setting} = {}", Quoted(text)))?;
        }
        for line in preamble.assembly.split_inclusive(|&byte| byte == b'\n') {
            self.line(format_args!("module asm {}", Quoted(line.strip_suffix(b"\n").unwrap_or(line))))?;
        }
        self.piece.items.text.push('\n');
        for ty in type_table.named_structs(types) {
            self.line(format_args!("{} = type {}", types.display(ty), types.display_definition(ty)))?;
        }
        comdats.iter().try_for_each(|(name, kind)| self.item(&Item::Comdat { name: name.clone(), kind: *kind }))
    }

    fn symbol(&mut self, id: usize) -> Result<()> {
        let symbol = &self.module.symbols[id];
        if symbol.kind != SymbolKind::Function {
            let item = self.unit().item(id)?;
            return self.item(&item);
        }
        self.listing.read(self.module, symbol)?;
        let mut unit = self.unit();
        let header = unit.header(id)?;
        unit.body()?;
        let Scratch { body, pools, .. } = &mut self.built;
        let function = Function { header, body: std::mem::take(body), pools: std::mem::take(pools) };
        let printed = self.printer().function(&function);
        (self.built.body, self.built.pools) = (function.body, function.pools);
        self.piece.items.text.push('\n');
        self.append(printed, "\n")?;
        if !self.built.nodes.is_empty() {
            let nodes = self.printer().nodes(&self.built.nodes, &self.built.pools);
            Self::fill(self.module, nodes, self.piece.node_count, &mut self.piece.nodes)?;
            self.piece.node_count += self.built.nodes.len() as u32;
        }
        Ok(())
    }

    fn tail(&mut self) -> Result<()> {
        let Module { attributes, metadata, records, .. } = self.module;
        self.piece.items.text.push('\n');
        for (number, &group) in (0..).zip(&attributes.numbered) {
            self.item(&Item::AttributeGroup { number, attributes: attributes.groups[group].set.clone() })?;
        }
        self.piece.items.text.push('\n');
        let mut others = metadata.others.iter().map(|&index| records.get(index));
        while let Some(name) = others.find(|record| record.code == metadata_code::NAME) {
            let nodes = others.next().filter(|record| record.code == metadata_code::NAMED_NODES);
            let nodes = nodes.ok_or_else(|| Error::damaged("a name of metadata has no nodes"));
            let item = nodes.and_then(|nodes| self.unit().named_metadata(name, nodes));
            self.item(&item.map_err(|error| error.at(name.offset))?)?;
        }
        Ok(())
    }

    fn nodes(&mut self, slots: Range<usize>) -> Result<()> {
        let (module, mut unit) = (self.module, self.unit());
        slots.into_iter().try_for_each(|slot| unit.node(slot, module.records.get(module.metadata.nodes[slot])))?;
        self.append(self.printer().nodes(&self.built.nodes, &self.built.pools), "")
    }
}
