//! The request for a SPIR-V module: it has the fragments linked, and places the faults in the text.

use std::collections::BTreeMap;

use lowerdb_ir::Types;
use lowerdb_spirv::{Api, Fault, LinkOptions, Machine, Part, Role, Unsuited};
use lowerdb_target::Dialect;

use super::gather::{Gathered, Gatherer, Key};
use super::inputs::{Health, Progress};
use super::state::ModuleState;
use super::{Database, Module};
use crate::crash::guarded;
use crate::diagnostic::{Notice, locate};
use crate::graph::{self, Db};
use crate::sync::ItemId;
use crate::{Binary, BuildOptions, Error};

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
    /// [`Error::Invalid`], [`Error::NoTarget`], [`Error::NoBinary`], [`Error::NoSuchKernel`], or [`Error::Refused`]
    /// with what SPIR-V cannot express in the part of the module that is kept.
    ///
    /// [`Options::passes`]: crate::Options::passes
    pub fn build(&self, module: Module, options: &BuildOptions) -> Result<Binary, Error> {
        let state = self.state(module);
        guarded(&state.source, || self.binary(state, options))
    }

    fn binary(&self, state: &ModuleState, options: &BuildOptions) -> Result<Binary, Error> {
        let types = self.graph.types();
        let (index, refused) =
            (&state.source.index, |notices| Error::Refused(locate(state.source.document(), notices)));
        let builds_all = options.kernels.is_empty() && state.api().is_ok();
        // A function is translated while its IR is at hand, unless it may not be wanted.
        let verdict = self.check_then(state, builds_all.then_some(Progress::Checked), |db, unit, _| {
            _ = graph::fragment(db, unit, Role::OWN)
        });
        state.inputs.note_health(if verdict.is_ok() { Health::Sound } else { Health::Broken });
        verdict?;
        let machine = machine(state, types, state.api()?).map_err(|notice| refused(vec![notice]))?;

        let gathered =
            Gatherer { state, crew: self.crew(state), machine, kernels: &options.kernels }.run(&self.graph)?;
        let (_span, keys) = (tracing::info_span!("link").entered(), gathered.keys().copied().collect::<Vec<_>>());
        let link_options = LinkOptions {
            api: machine.api,
            is_shader: machine.dialect == Dialect::Shader,
            version: options.spirv_version.or(machine.version),
            pointer_bits: machine.pointer_bits,
            language_version: index.preface(types).language_version,
            has_names: !options.strip,
            imports_unknown: options.import_unknown,
        };
        match lowerdb_spirv::link(self.parts(state, &gathered, &keys, options.strip), &link_options) {
            Ok(linked) => Ok(Binary(linked)),
            Err(faults) => Err(refused(faults.into_iter().map(|fault| self.notice(state, &keys, fault)).collect())),
        }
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
                is_copy: keys[keys.partition_point(|key| key.0 < symbol)].1 != role,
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
        let Some((symbol, _)) = part.and_then(|part| keys.get(part).copied()) else {
            return about_module(state, source.index.preface(types).triple, message);
        };
        let item = source.index.symbol_item(symbol);
        match source.definition(symbol) {
            Some(function) => item.notice(&graph::problem_at(&self.graph, &function.source, site.inst(), message)),
            None => Notice::error(item.name_bytes(), message),
        }
    }
}

fn machine<'a>(state: &'a ModuleState, types: &Types, api: Api) -> Result<Machine<'a>, Notice> {
    let preface = state.source.index.preface(types);
    match Machine::of(&state.source.index.module, api) {
        Ok(_) if preface.assembly.is_some() => {
            Err(about_module(state, preface.assembly, "SPIR-V has no inline assembly".into()))
        }
        Ok(machine) => Ok(machine),
        Err(why @ (Unsuited::DirectX | Unsuited::ShaderForOpenCl)) => {
            Err(about_module(state, preface.triple, why.to_string()))
        }
        Err(why @ Unsuited::DataLayout(_)) => Err(about_module(state, preface.data_layout, why.to_string())),
    }
}

/// At an item, or else at the start of the text.
fn about_module(state: &ModuleState, item: Option<ItemId>, message: String) -> Notice {
    let document = state.source.document();
    let start = document.content().start;
    Notice::error(item.map_or(start..start, |item| document.item(item).bytes()), message)
}
