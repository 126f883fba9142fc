//! A function with no module around it. The benchmarks use this too.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use lowerdb_ir::{
    DataLayout, Digest, Digested, Environment, Function, GroupSlot, MetadataSlot, ModuleFacts, SymbolSlot, Type, Types,
};
use lowerdb_syntax::{Resolved, Scope, parse_definition};

/// With the globals that have been named.
struct AnyName(DataLayout, Vec<String>);

impl Scope for AnyName {
    fn data_layout(&self) -> &DataLayout {
        &self.0
    }

    fn named_type(&mut self, _: &str) -> Resolved<Type> {
        Resolved::Undefined
    }

    fn symbol(&mut self, name: &str) -> Option<(SymbolSlot, Option<u32>)> {
        if !self.1.iter().any(|known| known == name) {
            self.1.push(name.into());
        }
        Some((SymbolSlot::new(self.1.iter().position(|known| known == name)?), None))
    }

    fn group(&mut self, _: &str) -> Option<GroupSlot> {
        Some(GroupSlot::new(0))
    }

    fn metadata(&mut self, _: &str) -> Option<MetadataSlot> {
        Some(MetadataSlot::new(0))
    }
}

pub(crate) fn parse(text: &str, types: &Types) -> Function {
    parse_with_symbols(text, types).0
}

/// With the name of each symbol slot. Any group or node gets slot 0.
pub(crate) fn parse_with_symbols(text: &str, types: &Types) -> (Function, Vec<String>) {
    let mut scope = AnyName(DataLayout::default(), Vec::new());
    (parse_definition(text.trim_end(), types, &mut scope).unwrap().function, scope.1)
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
