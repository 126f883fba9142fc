//! Building and editing functions.

use smallvec::SmallVec;

use crate::typing::{TypeError, Typing};
use crate::{
    Attachment, AttachmentKind, Attributes, Block, BlockData, CallSite, ConstantKind, Function, Inst, InstData,
    Integer, List, MeaningfulKind, Metadata, MetadataData, Name, Op, Type, Types, Value,
};

/// Edits one function. New instructions exist apart from the blocks until [`Builder::set_insts`] places them, so that
/// a transform rewrites a block in one sweep.
pub struct Builder<'a> {
    pub types: &'a Types,
    pub function: &'a mut Function,
}

impl Builder<'_> {
    /// An empty block at the end of the layout.
    pub fn block(&mut self) -> Block {
        let block = self.unplaced_block(Name::NONE);
        self.function.body.layout.push(block);
        block
    }

    pub fn unplaced_block(&mut self, name: impl Into<Name>) -> Block {
        self.function.body.blocks.push(BlockData { insts: List::EMPTY, name: name.into() })
    }

    pub fn set_insts(&mut self, block: Block, insts: impl IntoIterator<Item = Inst>) {
        let body = &mut self.function.body;
        body.blocks[block].insts = body.inst_lists.add(insts);
    }

    pub fn int(&mut self, bits: u32, value: impl Into<Integer>) -> Value {
        self.function.pools.constant(self.types.int(bits), ConstantKind::Int(value.into().wrapped(bits))).into()
    }

    /// An instruction whose operands determine its type.
    pub fn inst(&mut self, op: Op, operands: &[Value]) -> Result<Inst, TypeError> {
        self.typed_inst(op, Type::VOID, operands)
    }

    /// An instruction that states its type, as a cast, load or phi does.
    pub fn typed_inst(&mut self, op: Op, stated: Type, operands: &[Value]) -> Result<Inst, TypeError> {
        let Function { body, pools, .. } = &mut *self.function;
        let typing = Typing { types: self.types, pools, body };
        let operand_types: SmallVec<[Type; 8]> = operands.iter().map(|&operand| typing.of(operand)).collect();
        let ty = typing.result(op, operands, &operand_types, stated)?;
        Ok(self.unchecked_inst(op, ty, operands.iter().copied()))
    }

    /// For a transform that knows the result's type. Only the verifier checks it.
    #[inline]
    pub fn unchecked_inst(&mut self, op: Op, ty: Type, operands: impl IntoIterator<Item = Value>) -> Inst {
        let body = &mut self.function.body;
        let operands = body.operands.add(operands);
        body.insts.push(InstData { op, ty, operands, attachments: List::EMPTY, name: Name::NONE })
    }

    /// A call without attributes.
    pub fn call(&mut self, signature: Type, callee: Value, arguments: &[Value]) -> Result<Inst, TypeError> {
        let body = &mut self.function.body;
        let argument_attributes = body.argument_attributes.add(arguments.iter().map(|_| Attributes::NONE));
        let call = body.calls.push(CallSite::plain(signature, argument_attributes));
        self.inst(Op::Call(call), &[&[callee], arguments].concat())
    }

    /// `!{...}` of values, printed in place.
    pub fn tuple(&mut self, values: &[Value]) -> Metadata {
        let pools = &mut self.function.pools;
        let members: SmallVec<[_; 4]> =
            values.iter().map(|&value| pools.add_metadata(MetadataData::Value(value))).collect();
        let members = pools.metadata_lists.add(members);
        pools.add_metadata(MetadataData::Tuple(members))
    }

    /// Attaches a node, in place of any of the same kind.
    pub fn attach(&mut self, inst: Inst, kind: MeaningfulKind, node: Metadata) {
        let Function { body, pools, .. } = &mut *self.function;
        let mut attachments = pools.attachments[body[inst].attachments].to_vec();
        attachments.retain(|old| !matches!(old.kind, AttachmentKind::Meaningful(old) if old == kind));
        attachments.push(Attachment { kind: AttachmentKind::Meaningful(kind), node });
        body[inst].attachments = pools.attachments.add(attachments);
    }

    /// Replaces values everywhere, in one sweep. Debug records follow the replacement; one whose value is merely
    /// removed from its block is printed with poison.
    pub fn replace_uses(&mut self, mut replacement: impl FnMut(Value) -> Option<Value>) {
        let Function { body, pools, .. } = &mut *self.function;
        for value in body.operands.elements_mut().iter_mut().chain(pools.wrapped_values_mut()) {
            *value = replacement(*value).unwrap_or(*value);
        }
    }
}
