//! Flattened types without a database. The benchmarks use this too.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use lowerdb_analysis::{FlatType, TypeFacts};
use lowerdb_ir::{DataLayout, Type, Types};

pub(crate) struct Facts<'a> {
    pub types: &'a Types,
    pub layout: DataLayout,
    known: RefCell<HashMap<Type, Option<&'static Arc<FlatType>>>>,
}

impl<'a> Facts<'a> {
    pub(crate) fn new(types: &'a Types, layout: &str) -> Self {
        Self { types, layout: DataLayout::parse(layout).unwrap(), known: RefCell::default() }
    }
}

impl TypeFacts for Facts<'_> {
    fn flattened(&self, ty: Type) -> Option<&Arc<FlatType>> {
        if let Some(&known) = self.known.borrow().get(&ty) {
            return known;
        }
        let flat = FlatType::of(self.types, &self.layout, self, ty).map(|flat| &*Box::leak(Box::new(Arc::new(flat))));
        self.known.borrow_mut().insert(ty, flat);
        flat
    }
}
