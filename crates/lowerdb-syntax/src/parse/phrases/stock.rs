//! The constants and attributes that phrases share, each with the handle that it has in the function being read.

use std::hash::Hash;

use cranelift_entity::EntityRef;
use lowerdb_ir::{AttributeSet, Attributes, Constant, ConstantData, ConstantKind, Interner, Pools, SymbolSlot, Type};

/// A handle that is a function's *own* belongs to its [`Pools`].
#[derive(Default)]
pub(super) struct Stocks {
    constants: Stock<Constant, ConstantData>,
    attributes: Stock<Attributes, AttributeSet>,
    /// By symbol.
    globals: Vec<Option<(Type, Constant)>>,
}

impl Stocks {
    pub(super) fn begin_function(&mut self) {
        self.constants.function += 1;
        self.attributes.function += 1;
        self.globals.clear();
    }

    /// `None` unless the constant is made of numbers alone.
    pub(super) fn add_constant(&mut self, pools: &Pools, own: Constant) -> Option<Constant> {
        use ConstantKind::{Aggregate, Float, Int, Null, Poison, Splat, Undef, Zero};
        let ConstantData { ty, kind } = &pools.constants[own];
        let kind = match kind {
            Int(_) | Float(_) | Null | Undef | Poison | Zero => kind.clone(),
            Splat(lane) => Splat(self.add_constant(pools, *lane)?),
            Aggregate(all) => Aggregate(all.iter().map(|&it| self.add_constant(pools, it)).collect::<Option<_>>()?),
            _ => return None,
        };
        Some(self.constants.add(ConstantData { ty: *ty, kind }, own))
    }

    pub(super) fn add_attributes(&mut self, pools: &Pools, own: Attributes) -> Attributes {
        if own == Attributes::NONE { own } else { self.attributes.add(pools[own].clone(), own) }
    }

    #[inline(always)]
    pub(super) fn own_constant(&mut self, pools: &mut Pools, constant: Constant) -> Constant {
        self.constants.own(constant).unwrap_or_else(|| self.first_use(pools, constant))
    }

    /// Adds a constant's members before it, as the parser does.
    #[inline(never)]
    fn first_use(&mut self, pools: &mut Pools, constant: Constant) -> Constant {
        let mut data = self.constants.values[constant].clone();
        match &mut data.kind {
            ConstantKind::Splat(lane) => *lane = self.own_constant(pools, *lane),
            ConstantKind::Aggregate(members) => members.iter_mut().for_each(|it| *it = self.own_constant(pools, *it)),
            _ => {}
        }
        self.constants.note(constant, pools.constants.intern_distinct(data))
    }

    #[inline(always)]
    pub(super) fn own_attributes(&mut self, pools: &mut Pools, set: Attributes) -> Attributes {
        if set == Attributes::NONE {
            return set;
        }
        let stock = &mut self.attributes;
        stock.own(set).unwrap_or_else(|| stock.note(set, pools.add_attributes(stock.values[set].clone())))
    }

    #[inline]
    pub(super) fn own_global(&mut self, pools: &mut Pools, slot: SymbolSlot, ty: Type) -> Constant {
        if slot.index() >= self.globals.len() {
            self.globals.resize(slot.index() + 1, None);
        }
        let data = || ConstantData { ty, kind: ConstantKind::Global(slot) };
        match &mut self.globals[slot.index()] {
            Some((known, constant)) if *known == ty => *constant,
            Some(_) => pools.constants.intern(data()),
            first => first.insert((ty, pools.constants.intern_distinct(data()))).1,
        }
    }
}

struct Stock<K, V> {
    values: Interner<K, V>,
    /// For each value: the last function that has used it, and that function's handle.
    uses: Vec<(u64, K)>,
    function: u64,
}

impl<K, V> Default for Stock<K, V> {
    fn default() -> Self {
        Self { values: Interner::default(), uses: Vec::new(), function: 0 }
    }
}

impl<K: EntityRef, V: Hash + Eq> Stock<K, V> {
    fn add(&mut self, value: V, own: K) -> K {
        let key = self.values.intern(value);
        self.uses.resize(self.values.iter().len(), (0, own));
        self.note(key, own);
        key
    }

    #[inline(always)]
    fn own(&self, key: K) -> Option<K> {
        let (function, own) = self.uses[key.index()];
        (function == self.function).then_some(own)
    }

    fn note(&mut self, key: K, own: K) -> K {
        self.uses[key.index()] = (self.function, own);
        own
    }
}
