//! Joins fragments into a module. The result depends on the parts and their order, and on nothing else.

mod entry_points;
mod faults;
mod launch;
mod module;
mod provided;
mod reach;
mod resources;
mod tracker;

use lowerdb_launch::LaunchInfo;

use crate::fragment::{Fragment, Site};
use crate::shader::provided::Supply;
use crate::{Api, SpirvVersion};
use launch::Launch;
use resources::Resources;

/// A function or a variable of the module.
pub struct Part<'a> {
    /// As it is spelled, without `@`.
    pub name: &'a str,
    pub fragment: &'a Fragment,
    /// Whether it is a further translation of the function before it.
    pub is_copy: bool,
    /// The index of the part that each of the fragment's symbols leads to.
    pub targets: Vec<usize>,
    /// For each of the fragment's locations; empty to write none.
    pub locations: Vec<Option<Location<'a>>>,
}

impl<'a> Part<'a> {
    fn added(Supply { name, fragment }: &'a Supply) -> Self {
        Self { name, fragment, is_copy: false, targets: Vec::new(), locations: Vec::new() }
    }
}

/// A place in the program from which the IR was compiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

pub struct LinkOptions {
    pub api: Api,
    pub is_shader: bool,
    /// `None` takes the oldest that has all that the parts need.
    pub version: Option<SpirvVersion>,
    pub pointer_bits: u32,
    /// Of OpenCL C: the major and the minor.
    pub language_version: Option<[u32; 2]>,
    pub has_names: bool,
    /// Whether a function that looks like a built-in, and is none, is left to another module.
    pub imports_unknown: bool,
}

pub struct Linked {
    pub words: Vec<u32>,
    /// Each module-level id that fragments share, with the number of those that asked for it.
    pub requests: Vec<(u32, u32)>,
    /// For Vulkan. The words hold it too.
    pub launch: Option<LaunchInfo>,
}

/// Why there is no module.
pub struct Fault {
    /// `None` if it is about the whole.
    pub part: Option<usize>,
    pub site: Site,
    pub message: String,
}

/// Every part is kept, so the caller gives only those that are wanted.
pub fn link(parts: Vec<Part>, options: &LinkOptions) -> Result<Linked, Vec<Fault>> {
    let whole = |message| vec![Fault { part: None, site: Site::default(), message }];
    let (mut parts, mut found) = (parts, Vec::new());
    let provided = (options.api == Api::Vulkan).then(|| provided::add_provided(&mut parts, options.is_shader));
    let resources =
        if options.is_shader { Resources::of(&parts, options.has_names, &mut found) } else { Resources::default() };
    if options.is_shader {
        resources.add_to(&mut parts);
    } else if options.api == Api::OpenCl {
        provided::add_formats(&mut parts);
    }
    let (parts, oldest) = (&parts[..], options.api.oldest_version());
    if options.version.is_some_and(|version| version < oldest) {
        return Err(whole(format!("a module for {} needs SPIR-V {oldest} or later", options.api)));
    }
    if provided.is_some() && reach::kernels(parts).next().is_none() {
        return Err(whole("this module has no kernel, and one for Vulkan needs some".to_owned()));
    }
    let needed = parts.iter().flat_map(|part| &part.fragment.needs).map(|(need, _)| need.version()).max();
    let version = options.version.unwrap_or(needed.unwrap_or(oldest).max(oldest));
    let (order, cycles) = reach::dependency_order(parts, options.api);
    found.extend(cycles.into_iter().chain(faults::of_parts(parts, options, version)));
    if !found.is_empty() {
        return Err(faults::with_kernels(parts, found));
    }
    let launch = provided.map(|provided| Launch::of(parts, &order, &provided, &resources, options)).transpose()?;
    module::assemble(parts, &order, options, version, launch).map_err(whole)
}
