//! Gathers the fragments that a SPIR-V module needs, and has them linked.

use std::collections::BTreeMap;
use std::sync::Arc;

use lowerdb_spirv::{Context, Fault, Fragment, LinkOptions, Machine, Part, Role};

use super::inputs::{Health, Progress};
use super::requests::find_function;
use super::state::ModuleState;
use super::{Database, Module};
use crate::diagnostic::{Notice, locate};
use crate::graph::{self, Db, Graph, TypeQueries};
use crate::{Binary, BuildOptions, Error, Target};

/// A symbol of the module, with the use that is made of it. They order as the text does.
type Key = (u32, Role);

struct Gathered {
    fragment: Arc<Fragment>,
    targets: Vec<Key>,
}

impl Database {
    /// The module as SPIR-V. It runs the passes that this needs, whichever ones [`Options::passes`] names.
    ///
    /// ```
    /// use lowerdb::{BuildOptions, Database, Options};
    ///
    /// let source = r#"
    ///     target triple = "spirv64"
    ///     define spir_kernel void @one(ptr addrspace(1) %out) {
    ///       store float 1.0, ptr addrspace(1) %out
    ///       ret void
    ///     }"#;
    /// let mut db = Database::new();
    /// let module = db.add_module(source, Options::default());
    /// let binary = db.build(module, &BuildOptions::default())?;
    /// assert_eq!(binary.words()[0], 0x0723_0203);
    /// assert!(binary.assembly().contains(r#"OpEntryPoint Kernel %one "one""#));
    /// # Ok::<(), lowerdb::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], [`Error::NoTarget`], [`Error::NoBinary`], [`Error::NoSuchKernel`], or [`Error::Refused`] with
    /// what SPIR-V cannot express in the part of the module that is kept.
    ///
    /// [`Options::passes`]: crate::Options::passes
    pub fn build(&self, module: Module, options: &BuildOptions) -> Result<Binary, Error> {
        let (state, types) = (self.state(module), self.graph.types());
        let (index, refused) =
            (&state.source.index, |notices| Error::Refused(locate(state.source.document(), notices)));
        let builds_all = options.kernels.is_empty() && state.target() == Ok(Target::OpenCl);
        // A function is translated while its IR is at hand, unless it may not be wanted.
        let verdict = self.check_then(state, builds_all.then_some(Progress::Checked), |db, unit, _| {
            _ = graph::fragment(db, unit, Role::Own)
        });
        state.inputs.note_health(if verdict.is_ok() { Health::Sound } else { Health::Broken });
        verdict?;
        match state.target()? {
            Target::OpenCl => {}
            target => return Err(Error::NoBinary(target)),
        }
        let machine =
            Machine::of(&index.module).map_err(|why| refused(vec![Notice::error(index.triple_bytes(types), why)]))?;
        if let Some(bytes) = index.assembly_bytes(types) {
            return Err(refused(vec![Notice::error(bytes, "SPIR-V has no inline assembly")]));
        }

        let gathered = self.gather(state, machine, self.roots(state, machine, &options.kernels)?);
        let (_span, keys) = (tracing::info_span!("link").entered(), gathered.keys().copied().collect::<Vec<_>>());
        let link_options = LinkOptions {
            version: options.spirv_version.or(machine.version),
            pointer_bits: machine.pointer_bits,
            language_version: index.preface(types).language_version,
            has_names: !options.strip,
            imports_unknown: options.import_unknown,
        };
        match lowerdb_spirv::link(&self.parts(state, &gathered, &keys, options.strip), &link_options) {
            Ok(linked) => Ok(Binary(linked)),
            Err(faults) => Err(refused(faults.into_iter().map(|fault| self.notice(state, &keys, fault)).collect())),
        }
    }

    /// The named kernels, or else all that the outside can name.
    fn roots(&self, state: &ModuleState, machine: Machine, kernels: &[String]) -> Result<Vec<Key>, Error> {
        let (source, own) = (&state.source, |symbol| (symbol, Role::Own));
        if kernels.is_empty() {
            let functions = source.functions.iter().filter_map(|function| source.symbol_of(function));
            let all: Vec<_> = functions.chain(source.index.variables()).map(own).collect();
            let is_root =
                |&(key, ref fragment): &(Key, Arc<Fragment>)| fragment.is_public() || source.index.runs_at_load(key.0);
            return Ok(all
                .iter()
                .copied()
                .zip(self.fragments(state, machine, &all))
                .filter(is_root)
                .map(|it| it.0)
                .collect());
        }
        let kernel = |name: &String| {
            let symbol = find_function(state, name).ok().and_then(|function| source.symbol_of(function));
            let is_kernel = |&symbol: &u32| fragment(&self.graph, state, machine, own(symbol)).is_kernel();
            symbol.filter(is_kernel).ok_or_else(|| Error::NoSuchKernel(name.clone()))
        };
        let at_load = source.index.variables().filter(|&symbol| source.index.runs_at_load(symbol));
        kernels.iter().map(kernel).chain(at_load.map(Ok)).map(|symbol| symbol.map(own)).collect()
    }

    /// Follows references, one wave at a time.
    fn gather(&self, state: &ModuleState, machine: Machine, mut wave: Vec<Key>) -> BTreeMap<Key, Gathered> {
        let (_span, index, mut gathered) =
            (tracing::info_span!("gather").entered(), &state.source.index, BTreeMap::new());
        while !wave.is_empty() {
            wave.sort_unstable();
            wave.dedup();
            let mut next = Vec::new();
            for (&key, fragment) in wave.iter().zip(self.fragments(state, machine, &wave)) {
                let symbols = fragment
                    .references()
                    .iter()
                    .map(|it| (index.bound_symbol(index.symbol_item(key.0), it.slot), it.is_call));
                let targets: Vec<_> = symbols.map(|(symbol, is_call)| self.target(state, symbol, is_call)).collect();
                next.extend(&targets);
                gathered.insert(key, Gathered { fragment, targets });
            }
            next.retain(|key| !gathered.contains_key(key));
            wave = next;
        }
        gathered
    }

    fn target(&self, state: &ModuleState, symbol: u32, is_call: bool) -> Key {
        let callee = state.source.definition(symbol).filter(|_| is_call);
        let is_kernel =
            callee.is_some_and(|callee| graph::checked(&self.graph, state.unit(&self.graph, callee)).is_kernel);
        (symbol, if is_kernel { Role::CalledKernel } else { Role::Own })
    }

    /// Threads are woken only for those that have not been made before.
    fn fragments(&self, state: &ModuleState, machine: Machine, keys: &[Key]) -> Vec<Arc<Fragment>> {
        let is_new = |&&(symbol, role): &&Key| match state.source.definition(symbol) {
            Some(function) => !function.source.has_fragment(role),
            None => !state.source.index.has_fragment(symbol),
        };
        let new = keys.iter().filter(is_new).collect();
        self.crew(state).map_with(self.graph.clone(), new, |db, &key| _ = fragment(db, state, machine, key));
        keys.iter().map(|&key| fragment(&self.graph, state, machine, key)).collect()
    }

    fn parts<'a>(
        &self,
        state: &'a ModuleState,
        gathered: &'a BTreeMap<Key, Gathered>,
        keys: &[Key],
        strip: bool,
    ) -> Vec<Part<'a>> {
        let (index, types) = (&state.source.index, self.graph.types());
        let part = |(&(symbol, role), Gathered { fragment, targets }): (&Key, &'a Gathered)| {
            let (item, wanted) = (index.symbol_item(symbol), if strip { 0 } else { usize::MAX });
            Part {
                name: item.spelling(),
                fragment,
                is_copy: role == Role::CalledKernel,
                targets: targets.iter().map(|key| keys.binary_search(key).expect("each target is gathered")).collect(),
                locations: fragment.locations().take(wanted).map(|slot| index.location(types, item, slot?)).collect(),
            }
        };
        match !strip && gathered.values().any(|it| it.fragment.locations().len() > 0) {
            true => self.crew(state).map(gathered.iter().collect(), part),
            false => gathered.iter().map(part).collect(),
        }
    }

    fn notice(&self, state: &ModuleState, keys: &[Key], Fault { part, site, message }: Fault) -> Notice {
        let (source, types) = (&state.source, self.graph.types());
        let Some((symbol, _)) = part.map(|part| keys[part]) else {
            return Notice::error(source.index.triple_bytes(types), message);
        };
        let item = source.index.symbol_item(symbol);
        match source.definition(symbol) {
            Some(function) => item.notice(&graph::problem_at(&self.graph, &function.source, site.inst(), message)),
            None => Notice::error(item.name_bytes(), message),
        }
    }
}

/// The module must have no errors.
fn fragment(db: &Graph, state: &ModuleState, machine: Machine, (symbol, role): Key) -> Arc<Fragment> {
    match state.source.definition(symbol) {
        Some(function) => graph::fragment(db, state.unit(db, function), role).expect("the function is valid").clone(),
        None => {
            let context = Context { types: db.types(), facts: &TypeQueries::new(db, machine.layout, None), machine };
            state.source.index.fragment(context, symbol).clone()
        }
    }
}
