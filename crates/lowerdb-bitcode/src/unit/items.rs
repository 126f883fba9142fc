//! Variables, aliases, the headers of functions, and named metadata.

use lowerdb_ir::{
    Alias, AliasKind, Attachment, CallingConvention, Constant, DllStorage, FunctionHeader, Global, Item, Linkage, List,
    Name, ParamData, Preemption, SanitizerFlag, Text, TlsModel, UnnamedAddr, Variable, Visibility,
};

use super::{Unit, alignment};
use crate::error::{Error, Result, entry, no_such};
use crate::module::{Symbol, SymbolKind, metadata_name};
use crate::stream::Record;

/// Choices count from 1, and 0 is none of them.
fn choice<'t, T>(choices: &'t [T], field: u64, what: &str) -> Result<Option<&'t T>> {
    field.checked_sub(1).map(|index| entry(choices, index, what)).transpose()
}

fn linkage(field: u64) -> Result<Option<Linkage>> {
    Ok(Some(match field {
        0 => return Ok(None),
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 => Linkage::Private,
        12 => Linkage::AvailableExternally,
        16 => Linkage::Weak,
        17 => Linkage::WeakOdr,
        18 => Linkage::LinkOnce,
        19 => Linkage::LinkOnceOdr,
        _ => return Err(no_such("linkage", field)),
    }))
}

pub(crate) fn calling_convention(field: u64) -> Result<CallingConvention> {
    CallingConvention::from_number(field).ok_or_else(|| no_such("calling convention", field))
}

/// What a field of a symbol's record says.
#[derive(Clone, Copy, PartialEq)]
enum Property {
    /// Something that not every kind of symbol has.
    Own,
    Linkage,
    Align,
    Section,
    Visibility,
    ThreadLocal,
    UnnamedAddr,
    Dll,
    Comdat,
    IsLocal,
    /// Its length follows.
    Partition,
}

fn properties(kind: SymbolKind) -> &'static [Property] {
    use Property::*;
    match kind {
        SymbolKind::Variable => &[
            Own,
            Own,
            Own,
            Linkage,
            Align,
            Section,
            Visibility,
            ThreadLocal,
            UnnamedAddr,
            Own,
            Dll,
            Comdat,
            Own,
            IsLocal,
            Partition,
        ],
        SymbolKind::Alias => &[Own, Own, Own, Linkage, Visibility, Dll, ThreadLocal, UnnamedAddr, IsLocal, Partition],
        SymbolKind::IFunc => &[Own, Own, Own, Linkage, Visibility, IsLocal, Partition],
        SymbolKind::Function => &[
            Own,
            Own,
            Own,
            Linkage,
            Own,
            Align,
            Section,
            Visibility,
            Own,
            UnnamedAddr,
            Own,
            Dll,
            Comdat,
            Own,
            Own,
            IsLocal,
            Own,
            Partition,
        ],
    }
}

impl<'a> Unit<'a> {
    /// A field that an older writer lacks is 0.
    fn fields(&self, symbol: &Symbol) -> impl Fn(usize) -> u64 + use<'a> {
        let fields = self.module.symbol_record(symbol).fields;
        |index| fields.get(index).copied().unwrap_or(0)
    }

    fn chosen_name(&mut self, names: &'a [Vec<u8>], field: u64, what: &str) -> Result<Option<Text>> {
        Ok(choice(names, field, what)?.map(|name| self.name(name)))
    }

    /// One more than an id, and 0 for none.
    fn optional_constant(&mut self, field: u64) -> Result<Option<Constant>> {
        field.checked_sub(1).map(|id| self.constant(id)).transpose()
    }

    fn global(&mut self, id: usize) -> Result<Global> {
        let (module, symbol) = (self.module, &self.module.symbols[id]);
        let (record, mut global) = (module.symbol_record(symbol), Global::default());
        (global.name, global.address_space) = (symbol.name.clone(), symbol.address_space);
        for (index, (property, &field)) in properties(symbol.kind).iter().zip(record.fields).enumerate() {
            match property {
                _ if field == 0 && *property != Property::Partition => {}
                Property::Own => {}
                Property::Linkage => global.linkage = linkage(field)?,
                Property::Align => global.align = alignment(field)?,
                Property::Section => global.section = self.chosen_name(&module.names.sections, field, "section")?,
                Property::Visibility => global.visibility = Some(*entry(Visibility::ALL, field, "visibility")?),
                Property::ThreadLocal => {
                    global.thread_local = Some(choice(TlsModel::ALL, field - 1, "model")?.copied())
                }
                Property::UnnamedAddr => {
                    global.unnamed_addr = choice(UnnamedAddr::ALL, field, "`unnamed_addr`")?.copied()
                }
                Property::Dll => global.dll_storage = choice(DllStorage::ALL, field, "storage class")?.copied(),
                Property::Comdat => global.comdat = choice(&module.comdats, field, "comdat")?.map(|it| it.0.clone()),
                Property::IsLocal => global.preemption = Some(Preemption::Local),
                Property::Partition if record.fields.get(index + 1).is_some_and(|&length| length > 0) => {
                    let mut record = Record { fields: &record.fields[index..], ..record };
                    let name = record.slice_of(module.strings.unwrap_or_default())?;
                    global.partition = Some(self.built.pools.add_text(name));
                }
                Property::Partition => {}
            }
        }
        let is_hidden = global.visibility.is_some() && global.linkage != Some(Linkage::ExternWeak);
        if is_hidden || global.linkage.is_some_and(Linkage::is_local) {
            global.preemption = None;
        }
        let attached = module.attachments.get(&(id as u64)).map(|&index| &module.records.get(index).fields[1..]);
        global.attachments = self.attachments(attached.or(self.listing.function_attachments()).unwrap_or_default())?;
        Ok(global)
    }

    fn attachments(&mut self, pairs: &[u64]) -> Result<List<Attachment>> {
        let mark = self.built.pools.attachments.mark();
        self.attach(pairs).map(|()| self.built.pools.attachments.since(mark))
    }

    /// Any symbol but a function.
    pub(crate) fn item(&mut self, id: usize) -> Result<Item> {
        let (module, symbol) = (self.module, &self.module.symbols[id]);
        let (field, mut global) = (self.fields(symbol), self.global(id)?);
        let value_type = module.type_table.get(field(0))?;
        if symbol.kind != SymbolKind::Variable {
            let kind = if symbol.kind == SymbolKind::Alias { AliasKind::Alias } else { AliasKind::IFunc };
            return Ok(Item::Alias(Alias { global, kind, value_type, target: self.constant(field(2))? }));
        }
        if field(1) & 2 == 0 {
            return Err(Error::damaged("a variable does not say its type"));
        }
        let initializer = self.optional_constant(field(2))?;
        global.linkage = global.linkage.or(initializer.is_none().then_some(Linkage::External));
        let code_model = choice(&["tiny", "small", "kernel", "medium", "large"], field(17), "code model")?;
        let sanitizer = SanitizerFlag::ALL.iter().enumerate().filter(|(bit, _)| field(16) >> bit & 1 == 1);
        Ok(Item::Variable(Variable {
            global,
            value_type,
            constant: field(1) & 1 == 1,
            externally_initialized: field(9) != 0,
            initializer,
            code_model: code_model.map(|model| self.name(model.as_bytes())),
            sanitizer: sanitizer.map(|(_, &flag)| flag).collect(),
            attributes: self.function_attributes(module.attributes.list(field(12))?),
        }))
    }

    /// Also gives the body its parameters, without names.
    pub(crate) fn header(&mut self, id: usize) -> Result<FunctionHeader> {
        let (module, field) = (self.module, self.fields(&self.module.symbols[id]));
        let ((signature, parts), list) = (module.signature(field(0))?, module.attributes.list(field(4))?);
        for (&ty, place) in parts.params.iter().zip(1..) {
            let attributes = self.attributes(list, place, field(0))?;
            self.built.body.params.push(ParamData { ty, attributes, name: Name::NONE });
        }
        Ok(FunctionHeader {
            global: self.global(id)?,
            signature,
            convention: calling_convention(field(1))?,
            result_attributes: self.attributes(list, 0, field(0))?,
            attributes: self.function_attributes(list),
            gc: self.chosen_name(&module.names.collectors, field(8), "garbage collector")?,
            prologue: self.optional_constant(field(10))?,
            prefix: self.optional_constant(field(13))?,
            personality: self.optional_constant(field(14))?,
        })
    }

    pub(crate) fn named_metadata(&mut self, name: Record, nodes: Record) -> Result<Item> {
        let name = self.built.pools.add_text(metadata_name(name.fields).as_bytes());
        Ok(Item::NamedMetadata { name, nodes: self.members(nodes.fields.iter().map(|id| id.saturating_add(1)))? })
    }
}
