//! Finds the functions and variables that a SPIR-V module keeps, and their fragments.

use std::collections::BTreeMap;
use std::sync::Arc;

use lowerdb_spirv::{Context, Fragment, Machine, Role};
use rustc_hash::FxHashMap;

use super::requests::find_function;
use super::state::ModuleState;
use crate::Error;
use crate::graph::{self, Db, Graph, TypeQueries};
use crate::workers::Crew;

/// A symbol of the module, with the use that is made of it. They order as the text does.
pub(super) type Key = (u32, Role);

/// The hidden parameters of each function that needs any, for itself or for what it calls.
type Needs = FxHashMap<Key, Role>;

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
    /// The first round finds out which kernels need hidden parameters, and a second gives those their roles.
    pub(super) fn run(self, db: &Graph) -> Result<BTreeMap<Key, Gathered>, Error> {
        let (_span, mut roots) = (tracing::info_span!("gather").entered(), self.roots(db)?);
        let plain = self.follow(db, roots.clone(), &Needs::default());
        let needs = needs(&plain);
        if needs.is_empty() {
            return Ok(plain);
        }
        // Another module could not hand one to an export.
        roots.retain(|root| !needs.contains_key(root) || plain[root].fragment.is_kernel());
        roots.iter_mut().for_each(|root| root.1 = needs.get(root).copied().unwrap_or_default());
        Ok(self.follow(db, roots, &needs))
    }

    /// Follows references, one wave at a time.
    fn follow(self, db: &Graph, mut wave: Vec<Key>, needs: &Needs) -> BTreeMap<Key, Gathered> {
        let (index, mut gathered) = (&self.state.source.index, BTreeMap::new());
        while !wave.is_empty() {
            wave.sort_unstable();
            wave.dedup();
            self.prepare(db, wave.iter().copied().filter(|key| key.1 != Role::OWN));
            let uses_of = |&key: &Key| {
                let (fragment, item) = (self.fragment(db, key), index.symbol_item(key.0));
                let uses = fragment.symbols().map(|(slot, is_call)| (index.bound_symbol(item, slot), is_call));
                (uses.collect::<Vec<_>>(), fragment)
            };
            let (found, mut next): (Vec<_>, Vec<_>) = (wave.iter().map(uses_of).collect(), Vec::new());
            self.prepare(db, found.iter().flat_map(|(uses, _)| uses).map(|&(symbol, _)| (symbol, Role::OWN)));
            for (&key, (uses, fragment)) in wave.iter().zip(found) {
                let targets: Vec<_> =
                    uses.into_iter().map(|(symbol, is_call)| self.target(db, key.1, symbol, is_call, needs)).collect();
                next.extend(&targets);
                gathered.insert(key, Gathered { fragment, targets });
            }
            next.retain(|key| !gathered.contains_key(key));
            wave = next;
        }
        gathered
    }

    fn roots(self, db: &Graph) -> Result<Vec<Key>, Error> {
        let (source, own) = (&self.state.source, |symbol| (symbol, Role::OWN));
        let mut roots = Vec::new();
        if self.kernels.is_empty() {
            roots.extend(source.functions.iter().filter_map(|it| source.symbol_of(it)).chain(source.index.variables()));
            self.prepare(db, roots.iter().copied().map(own));
            roots.retain(|&symbol| self.fragment(db, own(symbol)).is_public());
        }
        for name in self.kernels {
            let symbol = find_function(self.state, name).ok().and_then(|function| source.symbol_of(function));
            let kernel = symbol.filter(|&symbol| self.fragment(db, own(symbol)).is_kernel());
            roots.push(kernel.ok_or_else(|| Error::NoSuchKernel(name.clone()))?);
        }
        Ok(roots.into_iter().chain(source.index.run_at_load()).map(own).collect())
    }

    /// `user` is the role of the function that names the symbol.
    fn target(self, db: &Graph, user: Role, symbol: u32, is_call: bool, needs: &Needs) -> Key {
        let role = match (is_call, user.hidden()) {
            // A kernel that is enqueued is a launch of its own.
            (false, _) => needs.get(&(symbol, Role::OWN)).copied().unwrap_or_default(),
            (true, Role::OWN) if self.fragment(db, (symbol, Role::OWN)).is_kernel() => Role::CALLED,
            (true, hidden) if hidden != Role::OWN && self.state.source.definition(symbol).is_some() => {
                hidden | Role::CALLED
            }
            (true, _) => Role::OWN,
        };
        (symbol, role)
    }

    /// Makes on all cores the fragments that have not been made before.
    fn prepare(self, db: &Graph, keys: impl Iterator<Item = Key>) {
        let source = &self.state.source;
        let is_new = |&(symbol, role): &Key| match source.definition(symbol) {
            Some(function) => !function.source.has_fragment(role),
            None => !source.index.has_fragment(symbol, self.machine.api),
        };
        let mut new: Vec<_> = keys.filter(is_new).collect();
        new.sort_unstable();
        new.dedup();
        if new.len() > 1 {
            self.crew.map_with(db.clone(), new, |db, key| _ = self.single_fragment(db, key));
        }
    }

    /// Through its bucket if all functions are wanted, so that an edit has no other function's result checked.
    fn fragment(self, db: &Graph, key @ (symbol, role): Key) -> Arc<Fragment> {
        let function = self.state.source.definition(symbol).filter(|_| self.kernels.is_empty() && role == Role::OWN);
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

fn needs(gathered: &BTreeMap<Key, Gathered>) -> Needs {
    let own = gathered.iter().map(|(&key, it)| (key, it.fragment.hidden_parameters()));
    let (mut work, mut needs): (Vec<_>, _) = (own.filter(|&(_, role)| role != Role::OWN).collect(), Needs::default());
    let mut callers = FxHashMap::<Key, Vec<Key>>::default();
    for (&key, Gathered { fragment, targets }) in gathered.iter().filter(|_| !work.is_empty()) {
        let calls = fragment.symbols().zip(targets).filter(|&((_, is_call), _)| is_call);
        calls.for_each(|(_, &callee)| callers.entry(callee).or_default().push(key));
    }
    while let Some((key, role)) = work.pop() {
        let known = needs.entry(key).or_default();
        if !known.contains(role) {
            *known |= role;
            work.extend(callers.get(&key).into_iter().flatten().map(|&caller| (caller, role)));
        }
    }
    needs
}
