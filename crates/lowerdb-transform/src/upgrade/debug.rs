//! From the debug intrinsics of LLVM 18 and older to debug records. LLVM reads no module that has both.

use lowerdb_ir::{
    AttachmentKind, ConstantKind, Environment, Field, FieldValue, Inst, InstData, List, MetadataData, Name, Op, Pools,
    RecordKind, Type, Value,
};

use crate::writer::{Original, Writer};

fn record_kind(callee: &str) -> Option<RecordKind> {
    match callee.strip_prefix("llvm.dbg.")? {
        "value" | "addr" => Some(RecordKind::Value),
        "declare" => Some(RecordKind::Declare),
        "assign" => Some(RecordKind::Assign),
        "label" => Some(RecordKind::Label),
        _ => None,
    }
}

pub fn is_debug_intrinsic(name: &str) -> bool {
    record_kind(name).is_some()
}

pub fn calls_debug_intrinsics(environment: &Environment) -> bool {
    environment.symbols.iter().any(|symbol| symbol.external_name().is_some_and(is_debug_intrinsic))
}

/// Gives whether the instruction is such a call. One that no record can stand for is dropped, as it changes no value.
pub(super) fn make_record(source: Original, writer: &mut Writer, inst: Inst) -> bool {
    let (body, callee) = (&source.function.body, source.environment.callee_name(source.function, inst));
    let (Some(kind), Op::Call(_), Type::VOID) = (callee.and_then(record_kind), body[inst].op, body[inst].ty) else {
        return false;
    };
    let (function, is_address) = (&mut writer.function, callee == Some("llvm.dbg.addr"));
    let operands = record_operands(&mut function.pools, body.arguments(inst), body[inst], is_address);
    let is_metadata = |&operand: &Value| function.value_type(operand) == Type::METADATA;
    if let Some(operands) = operands.filter(|it| it.len() == kind.operand_count() && it.iter().all(is_metadata)) {
        let (op, operands) = (Op::DebugRecord(kind), function.body.operands.add(operands));
        function.body[inst] = InstData { op, ty: Type::VOID, operands, attachments: List::EMPTY, name: Name::NONE };
        writer.keep(inst);
    }
    true
}

fn record_operands(pools: &mut Pools, arguments: &[Value], call: InstData, is_address: bool) -> Option<Vec<Value>> {
    let location =
        pools.attachments[call.attachments].iter().rfind(|it| matches!(it.kind, AttachmentKind::Debug))?.node;
    let mut operands = match *arguments {
        // Up to LLVM 5 there was an offset.
        [value, offset, variable, expression] if pools.small_integer(offset) == Some(0) => {
            vec![value, variable, expression]
        }
        [address, variable, expression] if is_address => vec![address, variable, dereferenced(pools, expression)?],
        _ => arguments.to_vec(),
    };
    operands.push(pools.constant(Type::METADATA, ConstantKind::Metadata(location)).into());
    Some(operands)
}

/// With `DW_OP_deref` at its end, or before its fragment.
fn dereferenced(pools: &mut Pools, expression: Value) -> Option<Value> {
    let &ConstantKind::Metadata(expression) = pools.constant_kind(expression)? else { return None };
    let MetadataData::Expression(elements) = pools.metadata(expression) else { return None };
    let mut elements = pools.fields[elements].to_vec();
    let is_fragment =
        |it: &Field| matches!(it.value, FieldValue::Names(it) if pools.bytes[it] == *b"DW_OP_LLVM_fragment");
    let end = elements.iter().position(is_fragment).unwrap_or(elements.len());
    elements.insert(end, Field { schema: None, value: FieldValue::Names(pools.add_text(b"DW_OP_deref")) });
    let elements = pools.fields.add(elements);
    let expression = pools.add_metadata(MetadataData::Expression(elements));
    Some(pools.constant(Type::METADATA, ConstantKind::Metadata(expression)).into())
}
