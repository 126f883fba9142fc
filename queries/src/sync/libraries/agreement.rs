//! Whether a library is for the same machine as the module.

use lowerdb_ir::{DataLayout, Type};
use lowerdb_syntax::{ItemKind, tokens};
use rustc_hash::FxHashSet;

use super::{Fault, Linker, OWN, Part};

/// The words after which a type says how much memory is meant.
const BEFORE_STORED_TYPE: [&str; 7] = ["alloca", "byval", "constant", "getelementptr", "global", "load", "store"];
const BETWEEN: [&str; 7] = ["(", "atomic", "inalloca", "inbounds", "nusw", "nuw", "volatile"];

/// Without a version or a processor, and under one of its names.
fn architecture(triple: &str) -> &str {
    const FAMILIES: [(&str, &str); 11] = [
        ("amdgpu", "amdgcn"),
        ("dxil", "dxil"),
        ("spir64", "spirv64"),
        ("spirv64", "spirv64"),
        ("spirv32", "spirv32"),
        ("spirv", "spirv"),
        ("spir", "spirv32"),
        ("amd64", "x86_64"),
        ("arm64", "aarch64"),
        ("i586", "i386"),
        ("i686", "i386"),
    ];
    let first = triple.split('-').next().unwrap_or(triple);
    FAMILIES.iter().find(|(prefix, _)| first.starts_with(prefix)).map_or(first, |(_, family)| family)
}

/// What no code survives a change of.
fn basic_difference(one: &DataLayout, other: &DataLayout) -> Option<&'static str> {
    let differences = [
        (one.is_big_endian != other.is_big_endian, "byte order"),
        (one.pointer(0).bits != other.pointer(0).bits, "size of a pointer"),
        (one.program_address_space != other.program_address_space, "address space of functions"),
        (one.alloca_address_space != other.alloca_address_space, "address space of `alloca`"),
    ];
    differences.into_iter().find(|(differs, _)| *differs).map(|(_, what)| what)
}

impl<'a> Linker<'a> {
    /// Gives the triple and the data layout that the module takes from a library, for want of its own.
    pub(super) fn check_agreement(&mut self) -> Vec<Part<'a>> {
        let numbers = || 0..self.files.len();
        let triples: Vec<_> = numbers().filter_map(|it| Some(self.part(it, self.files[it].triple?))).collect();
        let layouts: Vec<_> = numbers().filter_map(|it| Some(self.part(it, self.files[it].data_layout?))).collect();
        let mut adopted: Vec<_> = triples.first().copied().filter(|it| it.file != OWN).into_iter().collect();
        let facts = |file: usize| &self.files[file].index.module;
        let named = |triple: Part| architecture(facts(triple.file).triple.as_deref().unwrap_or_default());
        let (mut faults, mut foreign) = (Vec::new(), FxHashSet::default());
        for &other in triples.iter().filter(|&&other| named(other) != named(triples[0])) {
            let message = format!("this library is for {}, and the module for {}", named(other), named(triples[0]));
            faults.push(other.whole().error(message).noting(triples[0], "the module's triple"));
            foreign.insert(other.file);
        }

        let leader = if facts(OWN).data_layout.is_known() { Some(OWN) } else { layouts.first().map(|it| it.file) };
        adopted.extend(layouts.first().filter(|it| Some(it.file) == leader && it.file != OWN));
        for (&other, leader) in
            layouts.iter().filter(|it| !foreign.contains(&it.file)).filter_map(|it| Some((it, leader?)))
        {
            let layout = &facts(leader).data_layout;
            let fault = match basic_difference(layout, &facts(other.file).data_layout) {
                Some(what) => {
                    Some(other.whole().error(format!("this data layout and the module's differ in the {what}")))
                }
                None => {
                    self.moved_type(other.file, layout).map(|fault| fault.noting(other, "the library's data layout"))
                }
            };
            faults.extend(fault);
        }
        self.faults.extend(faults);
        adopted
    }

    /// A warning of the first type in what is taken from a library that lies in memory otherwise under `layout`.
    /// Releases of LLVM differ in parts of a layout that most code never touches.
    fn moved_type(&self, file: usize, layout: &DataLayout) -> Option<Fault> {
        let (index, mut seen) = (&self.files[file].index, FxHashSet::default());
        let own = Some(&index.module.data_layout).filter(|&own| own != layout)?;
        let holds_code = |part: &&Part| matches!(part.item.kind, ItemKind::Definition | ItemKind::Global);
        for &part in self.taken.values().filter(|part| part.file == file).filter(holds_code) {
            let (text, mut expects_type) = (part.item.text(), false);
            for token in tokens(text).filter(|token| !BETWEEN.contains(&&text[token.clone()])) {
                if std::mem::replace(&mut expects_type, BEFORE_STORED_TYPE.contains(&&text[token.clone()]))
                    && let Some((ty, length)) = index.leading_type(self.types, &text[token.start..])
                    && self.is_moved(ty, [own, layout], &mut seen)
                {
                    let ty = self.types.display(ty);
                    let message = format!("`{ty}` has another size or other offsets under the module's data layout");
                    let fault = part.excerpt(token.start..token.start + length).error(message);
                    return Some(fault.into_warning().within(part.item));
                }
            }
        }
        None
    }

    /// `seen` are the types that are known not to be.
    fn is_moved(&self, ty: Type, layouts: [&DataLayout; 2], seen: &mut FxHashSet<Type>) -> bool {
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            if seen.insert(ty) {
                let [one, other] =
                    layouts.map(|it| (self.measure)(it, ty).map(|it| (it.size, it.field_offsets.clone())));
                if one != other {
                    return true;
                }
                pending.extend(self.types[ty].children());
            }
        }
        false
    }
}
