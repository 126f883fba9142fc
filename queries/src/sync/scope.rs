//! How names resolve in the items that are not keyed: a slot is the thing's place in the module's own table.

use lowerdb_ir::{DataLayout, GroupSlot, MetadataSlot, SymbolSlot, Type, Types};
use lowerdb_syntax::{Dialect, Resolved, Scope, canonical};

use super::index::Index;

pub(super) struct ModuleScope<'a> {
    index: &'a Index,
    /// `None` leaves the address spaces of globals unknown.
    types: Option<&'a Types>,
    /// Those that have been named, if `types` is given.
    pub local_functions: Vec<&'a str>,
    pub intrinsics: Vec<&'a str>,
    pub dialect: Dialect,
}

impl<'a> ModuleScope<'a> {
    pub(super) fn new(index: &'a Index, types: &'a Types) -> Self {
        Self { types: Some(types), ..Self::shallow(index) }
    }

    /// For reading a global's head, which must not wait for another's: they may name each other.
    pub(super) fn shallow(index: &'a Index) -> Self {
        Self { index, types: None, local_functions: Vec::new(), intrinsics: Vec::new(), dialect: Dialect::default() }
    }
}

impl Scope for ModuleScope<'_> {
    fn data_layout(&self) -> &DataLayout {
        &self.index.module.data_layout
    }

    fn named_type(&mut self, name: &str) -> Resolved<Type> {
        self.index.named_types.get(name).map_or(Resolved::Undefined, |ty| ty.map_or(Resolved::Broken, Resolved::Found))
    }

    fn symbol(&mut self, spelling: &str) -> Option<(SymbolSlot, Option<u32>)> {
        let symbol = self.index.symbols.find(&canonical(spelling))?;
        let declaration = self.types.map(|types| self.index.declaration(types, symbol));
        let function = declaration.and_then(|declaration| declaration.as_function());
        self.local_functions.extend(function.filter(|function| function.is_local).map(|function| &*function.name));
        self.intrinsics.extend(declaration.filter(|it| it.is_intrinsic()).and_then(|it| it.external_name()));
        Some((SymbolSlot::from_u32(symbol), declaration.and_then(|declaration| declaration.address_space())))
    }

    fn group(&mut self, digits: &str) -> Option<GroupSlot> {
        digits.parse().ok().filter(|&number| number < u32::MAX).map(GroupSlot::from_u32)
    }

    fn metadata(&mut self, digits: &str) -> Option<MetadataSlot> {
        self.index.metadata.find(digits.parse().ok()?)
    }

    fn note_dialect(&mut self, dialect: Dialect) {
        self.dialect = dialect;
    }
}
