//! The sealed queries on types. Their keys are interned and never freed, as the types themselves are not.

use std::cell::OnceCell;
use std::sync::Arc;

use lowerdb_analysis::{FlatType, TypeAction, TypeFacts};
use lowerdb_ir::{DataLayout, Type};
use lowerdb_target::{Rules, Target};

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
    let (layout, data_layout) = (key.layout(db).into(), key.layout(db).data_layout(db));
    FlatType::of(db.types(), data_layout, &TypeQueries { db, data_layout, layout, target: None }, key.ty(db))
        .map(Arc::new)
}

#[salsa::interned(revisions = usize::MAX)]
struct TargetedType<'db> {
    #[returns(copy)]
    target: Target,
    #[returns(copy)]
    ty: Type,
}

#[salsa::tracked(no_eq)]
fn type_action<'db>(db: &'db dyn Db, key: TargetedType<'db>) -> TypeAction {
    let _span = tracing::debug_span!("type_action").entered();
    let (target, any_layout) = (key.target(db), DataLayout::default());
    TypeAction::of(db.types(), &Rules::of(target).types, &TypeQueries::new(db, &any_layout, Some(target)), key.ty(db))
}

/// The queries on types under one data layout and one target.
pub(crate) struct TypeQueries<'db> {
    db: &'db dyn Db,
    data_layout: &'db DataLayout,
    /// Interned when it is first needed, since all workers take the same lock for that.
    layout: OnceCell<Layout<'db>>,
    /// Only type actions need one.
    target: Option<Target>,
}

impl<'db> TypeQueries<'db> {
    pub(crate) fn new(db: &'db dyn Db, data_layout: &'db DataLayout, target: Option<Target>) -> Self {
        Self { db, data_layout, layout: OnceCell::new(), target }
    }
}

impl TypeFacts for TypeQueries<'_> {
    fn flattened(&self, ty: Type) -> Option<&Arc<FlatType>> {
        let layout = *self.layout.get_or_init(|| Layout::new(self.db, self.data_layout));
        flattened_type(self.db, LaidOutType::new(self.db, layout, ty)).as_ref()
    }

    fn action(&self, ty: Type) -> &TypeAction {
        type_action(self.db, TargetedType::new(self.db, self.target.expect("type actions need a target"), ty))
    }
}
