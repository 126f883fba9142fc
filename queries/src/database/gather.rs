//! Finds the functions and variables that a SPIR-V module keeps, and their fragments.

use std::collections::BTreeMap;
use std::sync::Arc;

use lowerdb_spirv::{Context, Fragment, Machine, Role};

use super::requests::find_function;
use super::state::ModuleState;
use crate::Error;
use crate::graph::{self, Db, Graph, TypeQueries};
use crate::workers::Crew;

/// A symbol of the module, with the use that is made of it. They order as the text does.
pub(super) type Key = (u32, Role);

pub(super) struct Gathered {
    pub fragment: Arc<Fragment>,
    /// What each of its references leads to.
    pub targets: Vec<Key>,
}

/// For a module without errors.
#[derive(Clone, Copy)]
pub(super) struct Gatherer<'a> {
    pub state: &'a ModuleState,
    pub crew: Crew<'a>,
    pub machine: Machine<'a>,
    /// None stands for all that the outside can name.
    pub kernels: &'a [String],
}

impl Gatherer<'_> {
    /// Follows references, one wave at a time.
    pub(super) fn run(self, db: &Graph) -> Result<BTreeMap<Key, Gathered>, Error> {
        let (_span, index) = (tracing::info_span!("gather").entered(), &self.state.source.index);
        let (mut wave, mut gathered) = (self.roots(db)?, BTreeMap::new());
        while !wave.is_empty() {
            wave.sort_unstable();
            wave.dedup();
            let uses_of = |&key: &Key| {
                let (fragment, item) = (self.fragment(db, key), index.symbol_item(key.0));
                let uses = fragment.symbols().map(|(slot, is_call)| (index.bound_symbol(item, slot), is_call));
                (uses.collect::<Vec<_>>(), fragment)
            };
            let (found, mut next): (Vec<_>, Vec<_>) = (wave.iter().map(uses_of).collect(), Vec::new());
            self.prepare(db, found.iter().flat_map(|(uses, _)| uses).map(|&(symbol, _)| symbol));
            for (&key, (uses, fragment)) in wave.iter().zip(found) {
                let targets: Vec<_> =
                    uses.into_iter().map(|(symbol, is_call)| self.target(db, symbol, is_call)).collect();
                next.extend(&targets);
                gathered.insert(key, Gathered { fragment, targets });
            }
            next.retain(|key| !gathered.contains_key(key));
            wave = next;
        }
        Ok(gathered)
    }

    fn roots(self, db: &Graph) -> Result<Vec<Key>, Error> {
        let (source, own) = (&self.state.source, |symbol| (symbol, Role::Own));
        let mut roots = Vec::new();
        if self.kernels.is_empty() {
            roots.extend(source.functions.iter().filter_map(|it| source.symbol_of(it)).chain(source.index.variables()));
            self.prepare(db, roots.iter().copied());
            roots.retain(|&symbol| self.fragment(db, own(symbol)).is_public());
        }
        for name in self.kernels {
            let symbol = find_function(self.state, name).ok().and_then(|function| source.symbol_of(function));
            let kernel = symbol.filter(|&symbol| self.fragment(db, own(symbol)).is_kernel());
            roots.push(kernel.ok_or_else(|| Error::NoSuchKernel(name.clone()))?);
        }
        Ok(roots.into_iter().chain(source.index.run_at_load()).map(own).collect())
    }

    fn target(self, db: &Graph, symbol: u32, is_call: bool) -> Key {
        let calls_kernel = is_call && self.fragment(db, (symbol, Role::Own)).is_kernel();
        (symbol, if calls_kernel { Role::CalledKernel } else { Role::Own })
    }

    /// Makes on all cores the fragments that have not been made before.
    fn prepare(self, db: &Graph, symbols: impl Iterator<Item = u32>) {
        let source = &self.state.source;
        let is_new = |&symbol: &u32| match source.definition(symbol) {
            Some(function) => !function.source.has_fragment(Role::Own),
            None => !source.index.has_fragment(symbol, self.machine.api),
        };
        let mut new: Vec<_> = symbols.filter(is_new).collect();
        new.sort_unstable();
        new.dedup();
        if new.len() > 1 {
            self.crew.map_with(db.clone(), new, |db, symbol| _ = self.single_fragment(db, (symbol, Role::Own)));
        }
    }

    /// Through its bucket if all functions are wanted, so that an edit has no other function's result checked.
    fn fragment(self, db: &Graph, key @ (symbol, role): Key) -> Arc<Fragment> {
        let function = self.state.source.definition(symbol).filter(|_| self.kernels.is_empty() && role == Role::Own);
        let of_bucket =
            function.and_then(|it| graph::fragments(db, self.state.inputs.bucket(it.bucket))[it.place].clone());
        of_bucket.unwrap_or_else(|| self.single_fragment(db, key))
    }

    fn single_fragment(self, db: &Graph, (symbol, role): Key) -> Arc<Fragment> {
        let Self { state, machine, .. } = self;
        let fragment = match state.source.definition(symbol) {
            Some(function) => graph::fragment(db, state.unit(db, function), role).expect("the function is valid"),
            None => {
                let context =
                    Context { types: db.types(), facts: &TypeQueries::new(db, machine.layout, None), machine };
                state.source.index.fragment(context, symbol)
            }
        };
        fragment.clone()
    }
}
