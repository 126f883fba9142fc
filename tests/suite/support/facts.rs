//! Flattened types and type actions without a database. The benchmarks use this too.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use lowerdb_analysis::{FlatType, TypeAction, TypeFacts};
use lowerdb_ir::{DataLayout, Type, Types};
use lowerdb_target::{Rules, Target};

pub(crate) struct Facts<'a> {
    pub types: &'a Types,
    pub layout: DataLayout,
    pub target: Target,
    actions: RefCell<HashMap<Type, &'static TypeAction>>,
    known: RefCell<HashMap<Type, Option<&'static Arc<FlatType>>>>,
}

impl<'a> Facts<'a> {
    pub(crate) fn new(types: &'a Types, layout: &str) -> Self {
        Self {
            types,
            layout: DataLayout::parse(layout).unwrap(),
            target: Target::Dxil,
            actions: RefCell::default(),
            known: RefCell::default(),
        }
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

    fn action(&self, ty: Type) -> &TypeAction {
        if let Some(&known) = self.actions.borrow().get(&ty) {
            return known;
        }
        let action = Box::leak(Box::new(TypeAction::of(self.types, &Rules::of(self.target).types, self, ty)));
        self.actions.borrow_mut().insert(ty, action);
        action
    }
}
