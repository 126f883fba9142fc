//! From the records of a function's body to its IR.

mod calls;
mod code;
mod instructions;
mod listing;
mod memory;
mod operands;

use cranelift_entity::EntityRef;
use lowerdb_ir::{
    Attachment, AttachmentKind, BlockData, ConstantKind, Inst, InstData, List, MetadataData, MetadataSlot, Name, Op,
    RecordKind, Type, Value, ValueKind,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::error::{Error, Result, no_such};
use crate::stream::Record;
use crate::unit::Unit;

pub(crate) use listing::Listing;

/// An operation, and the result's type if the record states it. Its operands have been pushed.
type Operation = (Op, Type);

struct Reader<'u, 'a> {
    unit: &'u mut Unit<'a>,
    /// How many instructions have been read.
    insts: usize,
    /// The id of the next result, from which operands count back.
    next_id: u64,
    /// Those of the instruction being read, and their types.
    operands: SmallVec<[Value; 16]>,
    operand_types: SmallVec<[Type; 16]>,
    /// The records of the bundles of the next call.
    bundles: Vec<Record<'a>>,
    /// The instructions so far, in the order of the text.
    order: Vec<Inst>,
    /// Where the last instruction is in that order. Its debug records follow it in the file, and precede it in the text.
    last: Option<usize>,
    /// By instruction, for as many as have one.
    locations: Vec<Option<MetadataSlot>>,
    last_location: Option<MetadataSlot>,
    known_locations: FxHashMap<&'a [u64], MetadataSlot>,
}

impl Unit<'_> {
    /// Fills the body, whose parameters the header has given, and builds the function's own nodes.
    pub(crate) fn body(&mut self) -> Result<()> {
        let (listing, body) = (self.listing, &mut self.built.body);
        let Some(&count) = listing.block_ends.last() else { return Ok(()) };
        let (operands, attachments, name) = (List::EMPTY, List::EMPTY, Name::NONE);
        (0..count).for_each(|_| {
            _ = body.insts.push(InstData { op: Op::Unreachable, ty: Type::VOID, operands, attachments, name })
        });
        body.layout.extend(listing.block_ends.iter().map(|_| body.blocks.push(BlockData { insts: List::EMPTY, name })));
        listing.each_name(|value, spelling| {
            let name = body.add_name(spelling);
            match value.kind() {
                ValueKind::Inst(inst) => body.insts[inst].name = name,
                ValueKind::Param(param) => body.params[param].name = name,
                ValueKind::Block(block) => body.blocks[block].name = name,
                ValueKind::Constant(_) => {}
            }
        })?;
        for (slot, &record) in (self.module.metadata.nodes.len()..).zip(&listing.metadata.nodes) {
            self.node(slot, listing.records.get(record))?;
        }
        let mut reader = Reader {
            unit: self,
            insts: 0,
            next_id: listing.first_result,
            operands: SmallVec::new(),
            operand_types: SmallVec::new(),
            bundles: Vec::new(),
            order: Vec::with_capacity(count),
            last: None,
            locations: Vec::new(),
            last_location: None,
            known_locations: FxHashMap::default(),
        };
        listing.records.each(listing.code.clone(), |_, record| reader.record(record))?;
        reader.attach_metadata()?;
        reader.fill_blocks();
        Ok(())
    }
}

impl<'a> Reader<'_, 'a> {
    #[inline]
    fn record(&mut self, record: Record<'a>) -> Result<()> {
        match record.code {
            code::BLOCK_COUNT | code::BLOCK_ADDRESS_USERS => Ok(()),
            code::LOCATION | code::SAME_LOCATION => self.locate(record),
            code::BUNDLE => {
                self.bundles.push(record);
                Ok(())
            }
            code::DEBUG_VALUE..=code::DEBUG_DECLARE_VALUE => self.debug_record(record),
            _ => self.instruction(record),
        }
    }

    #[inline]
    fn instruction(&mut self, mut record: Record<'a>) -> Result<()> {
        self.operands.clear();
        self.operand_types.clear();
        let (op, stated) = self.operation(&mut record)?;
        if !record.is_empty() || !self.bundles.is_empty() {
            return Err(Error::damaged(format!("a `{}` has too many operands", op.keyword())));
        }
        let ty = self.unit.typing().result(op, &self.operands, &self.operand_types, stated).map_err(Error::damaged)?;
        let (body, inst) = (&mut self.unit.built.body, Inst::new(self.insts));
        let operands = body.operands.add(self.operands.iter().copied());
        body.insts[inst] = InstData { op, ty, operands, ..body.insts[inst] };
        (self.insts, self.next_id) = (self.insts + 1, self.next_id + u64::from(ty != Type::VOID));
        self.last = Some(self.order.len());
        self.order.push(inst);
        Ok(())
    }

    fn last(&self) -> Result<usize> {
        self.last.ok_or_else(|| Error::damaged("debug information comes before any instruction"))
    }

    /// A location gets a number like any node, so that a function's text stays the same when its lines move.
    fn locate(&mut self, record: Record<'a>) -> Result<()> {
        self.last()?;
        if record.code == code::LOCATION {
            let slot = self.unit.module.metadata.nodes.len() + self.unit.built.nodes.len();
            let known = *self.known_locations.entry(record.fields).or_insert(MetadataSlot::from_u32(slot as u32));
            if known.as_u32() as usize == slot {
                self.unit.location(slot, record)?;
            }
            self.last_location = Some(known);
        }
        self.locations.resize(self.insts, None);
        self.locations[self.insts - 1] = self.last_location;
        Ok(())
    }

    fn debug_record(&mut self, record: Record) -> Result<()> {
        let (kind, order): (_, &[usize]) = match record.code {
            code::DEBUG_LABEL => (RecordKind::Label, &[1, 0]),
            code::DEBUG_ASSIGN => (RecordKind::Assign, &[3, 1, 2, 4, 6, 5, 0]),
            code::DEBUG_DECLARE => (RecordKind::Declare, &[3, 1, 2, 0]),
            code::DEBUG_DECLARE_VALUE => (RecordKind::DeclareValue, &[3, 1, 2, 0]),
            _ => (RecordKind::Value, &[3, 1, 2, 0]),
        };
        let (last, fields, mut operands) =
            (self.last()?, { record }.take(order.len() as u64)?, SmallVec::<[Value; 7]>::new());
        for &index in order {
            let metadata = if record.code == code::DEBUG_PLAIN_VALUE && index == 3 {
                let value = self.unit.weak_value(self.absolute(fields[index]))?;
                self.unit.built.pools.add_metadata(MetadataData::Value(value))
            } else {
                self.unit.metadata(fields[index])?
            };
            operands.push(self.unit.built.pools.constant(Type::METADATA, ConstantKind::Metadata(metadata)).into());
        }
        let (op, ty, body) = (Op::DebugRecord(kind), Type::VOID, &mut self.unit.built.body);
        let operands = body.operands.add(operands);
        let inst = body.insts.push(InstData { op, ty, operands, attachments: List::EMPTY, name: Name::NONE });
        self.order.insert(last, inst);
        self.last = Some(last + 1);
        Ok(())
    }

    fn attach_metadata(&mut self) -> Result<()> {
        let listing = self.unit.listing;
        let mut attach = |number: usize, pairs: &[u64], unit: &mut Unit| {
            let (mark, location) =
                (unit.built.pools.attachments.mark(), self.locations.get_mut(number).and_then(Option::take));
            unit.built
                .pools
                .attachments
                .add(location.map(|it| Attachment { kind: AttachmentKind::Debug, node: it.into() }));
            unit.attach(pairs)?;
            if !unit.built.pools.attachments.since(mark).is_empty() {
                unit.built.body.insts[Inst::new(number)].attachments = unit.built.pools.attachments.since(mark);
            }
            Ok(())
        };
        listing.records.each(listing.attachments.clone(), |_, record| match *record.fields {
            _ if record.fields.len().is_multiple_of(2) => Ok(()),
            [number, ref pairs @ ..] if number < self.insts as u64 => attach(number as usize, pairs, self.unit),
            _ => Err(no_such("instruction", record.fields[0])),
        })?;
        if self.last_location.is_none() {
            return Ok(());
        }
        (0..self.insts).try_for_each(|number| attach(number, &[], self.unit))
    }

    fn fill_blocks(&mut self) {
        let (body, mut rest) = (&mut self.unit.built.body, &self.order[..]);
        for (&block, &end) in body.layout.iter().zip(&self.unit.listing.block_ends) {
            let length = rest.iter().position(|inst| inst.index() + 1 == end).map_or(0, |last| last + 1);
            let own = rest.split_off(..length).unwrap_or_default().iter().copied();
            body.blocks[block].insts = body.inst_lists.add(own);
        }
    }
}
