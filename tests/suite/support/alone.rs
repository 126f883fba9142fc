//! A function with no module around it. The benchmarks use this too.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use lowerdb_ir::{
    DataLayout, Digest, Digested, Environment, Function, GroupSlot, MetadataSlot, ModuleFacts, SymbolSlot, Type, Types,
};
use lowerdb_syntax::{Resolved, Scope, parse_definition};

struct AnyName(DataLayout);

impl Scope for AnyName {
    fn data_layout(&self) -> &DataLayout {
        &self.0
    }

    fn named_type(&mut self, _: &str) -> Resolved<Type> {
        Resolved::Undefined
    }

    fn symbol(&mut self, _: &str) -> Option<(SymbolSlot, Option<u32>)> {
        Some((SymbolSlot::new(0), None))
    }

    fn group(&mut self, _: &str) -> Option<GroupSlot> {
        Some(GroupSlot::new(0))
    }

    fn metadata(&mut self, _: &str) -> Option<MetadataSlot> {
        Some(MetadataSlot::new(0))
    }
}

/// Whatever the function names outside itself gets slot 0.
pub(crate) fn parse(text: &str, types: &Types) -> Function {
    parse_definition(text.trim_end(), types, &mut AnyName(DataLayout::default())).unwrap().function
}

/// For a function that names nothing outside itself.
pub(crate) fn environment() -> Environment {
    Environment {
        module: Arc::new(Digested { digest: Digest::of_bytes(&[]), value: ModuleFacts::default() }),
        symbols: [].into(),
        groups: [].into(),
        metadata: [].into(),
        named_types: [].into(),
        annotations: [].into(),
        addressed_blocks: [].into(),
    }
}
