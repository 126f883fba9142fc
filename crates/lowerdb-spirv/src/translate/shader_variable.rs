//! A shader's variables: group-shared ones, those of which each thread has its own, and the members of constant
//! buffers.

use lowerdb_ir::{Body, Constant, Declaration, Pools, SymbolSlot, Type, Variable};
use rspirv::spirv::{Op, StorageClass};

use super::memory_types::MAX_ELEMENTS;
use super::regions::CONSTANT_BUFFER_SPACE;
use super::variable::is_string;
use super::{Context, Translator};
use crate::code::{Id, Word, words};
use crate::fragment::{Data, Fragment, Kind, Referent};
use crate::writer::{Outcome, Shape, Ty, refuse};

/// For the variable that `!hlsl.cbs` lists as a member of the buffer whose handle `holder` keeps. Padding has no
/// number.
pub fn member_fragment(
    context: Context,
    member: &Variable,
    holder: SymbolSlot,
    declaration: &Declaration,
    number: usize,
) -> Fragment {
    let (body, pools) = (Body::default(), Pools::default());
    let mut translator = Translator::new(context, &body, &pools, &|_| &Declaration::Unknown);

    translator.w.reference(Referent::Mention(holder), false);
    let handle = if let Declaration::Variable { value_type, .. } = *declaration { value_type } else { Type::VOID };
    let listed = |(offsets, _): (Vec<u64>, _)| {
        if member.global.address_space != CONSTANT_BUFFER_SPACE {
            return refuse(format!("a member of a constant buffer must be in address space {CONSTANT_BUFFER_SPACE}"));
        }
        offsets
            .get(number)
            .copied()
            .map_or_else(|| refuse("`!hlsl.cbs` lists more members than the constant buffer has"), Ok)
    };
    match translator.constant_block(handle).and_then(listed) {
        Ok(offset) => {
            translator.w.declare(Op::Constant, Ty::I64, Id::SYMBOL, words![offset as u32, 0]);
            translator.w.fragment.kind = Kind::Member(offset);
        }
        Err(refused) => translator.w.report(refused),
    }
    translator.w.finish()
}

impl Translator<'_> {
    pub(super) fn shader_variable(
        &mut self,
        variable: &Variable,
        class: StorageClass,
        initializer: Option<Constant>,
    ) -> Outcome<()> {
        let data = self.data(variable, initializer)?;
        let is_zero = data.pieces.iter().flat_map(|piece| &piece.bytes).all(|&byte| byte == 0);
        if class == StorageClass::Workgroup {
            if !is_zero {
                return refuse("group-shared memory can begin only as zeros");
            }
            self.w.declare_data(Data { is_local: true, is_cleared: initializer.is_some(), pieces: Vec::new(), ..data });
            return Ok(());
        }
        let count = data.size.div_ceil(4).max(1);
        if count > MAX_ELEMENTS {
            return refuse(format!("a shader's variable passes the limit of {MAX_ELEMENTS} words for each thread"));
        }
        let mut bytes = vec![0; 4 * count as usize];
        data.pieces
            .iter()
            .for_each(|piece| bytes[piece.offset as usize..][..piece.bytes.len()].copy_from_slice(&piece.bytes));
        let is_text = is_string(self.types, variable.value_type);
        self.w.fragment.text =
            bytes.split(|&byte| byte == 0).next().filter(|_| is_text).map(|it| String::from_utf8_lossy(it).into());
        let array = self.w.ty(Shape::Array(Ty::I32, count));
        let first = initializer.map(|_| {
            let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| self.w.u32(u32::from_le_bytes(word))).collect();
            Word::from(self.w.composite(array, &words))
        });
        let pointer = self.w.ty(Shape::Logical(StorageClass::Private, array));
        self.w.declare(
            Op::Variable,
            pointer,
            Id::SYMBOL,
            words![StorageClass::Private as u32].into_iter().chain(first),
        );
        Ok(())
    }
}
