//! The sealed queries on types. Their keys are interned and never freed, as the types themselves are not.

use std::sync::Arc;

use lowerdb_analysis::{FlatType, TypeFacts};
use lowerdb_ir::{DataLayout, Type};

use super::Db;

#[salsa::interned(revisions = usize::MAX)]
struct Layout<'db> {
    data_layout: DataLayout,
}

#[salsa::interned(revisions = usize::MAX)]
struct LaidOutType<'db> {
    #[returns(copy)]
    layout: Layout<'db>,
    #[returns(copy)]
    ty: Type,
}

#[salsa::tracked(no_eq)]
fn flattened_type<'db>(db: &'db dyn Db, key: LaidOutType<'db>) -> Option<Arc<FlatType>> {
    let _span = tracing::debug_span!("flattened_type").entered();
    let layout = key.layout(db);
    FlatType::of(db.types(), layout.data_layout(db), &TypeQueries { db, layout }, key.ty(db)).map(Arc::new)
}

/// The queries on types under one data layout.
pub(crate) struct TypeQueries<'db> {
    db: &'db dyn Db,
    layout: Layout<'db>,
}

impl<'db> TypeQueries<'db> {
    pub(crate) fn new(db: &'db dyn Db, data_layout: &DataLayout) -> Self {
        Self { db, layout: Layout::new(db, data_layout) }
    }
}

impl TypeFacts for TypeQueries<'_> {
    fn flattened(&self, ty: Type) -> Option<&Arc<FlatType>> {
        flattened_type(self.db, LaidOutType::new(self.db, self.layout, ty)).as_ref()
    }
}
