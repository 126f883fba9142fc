//! Which LLVM wrote a text. Only clang says so, and it matters only as the likely cause of errors.

use lowerdb_ir::{MetadataContent, NEWEST_TEXT_VERSION, OLDEST_TEXT_VERSION, Types};
use lowerdb_syntax::ItemKind;

use super::index::Index;
use crate::diagnostic::Notice;

impl Index {
    /// A warning, if that LLVM is not among those that are read.
    pub(crate) fn version_notice(&self, types: &Types) -> Option<Notice> {
        let (node, version) = (*self.unread_version.get_or_init(|| {
            let items: Vec<_> = self.document.items().filter(|item| item.kind == ItemKind::NamedMetadata).collect();
            self.named_nodes(&items, types, "llvm.ident").into_iter().find_map(|slot| {
                let version = clang_version(self.content(types, slot).members().first()?)?;
                (!(OLDEST_TEXT_VERSION..=NEWEST_TEXT_VERSION).contains(&version))
                    .then(|| (self.metadata.number(slot), version))
            })
        }))?;
        let message = format!(
            "clang {version} wrote this module, and lowerdb reads the text of LLVM {OLDEST_TEXT_VERSION} to {NEWEST_TEXT_VERSION}"
        );
        Some(Notice::error(self.node(node)?.name_bytes(), message).into_warning())
    }
}

/// Apple counts its own releases.
fn clang_version(ident: &MetadataContent) -> Option<u32> {
    let MetadataContent::String(ident) = ident else { return None };
    let (vendor, version) = str::from_utf8(ident).ok()?.split_once("clang version ")?;
    version.split('.').next()?.parse().ok().filter(|_| !vendor.starts_with("Apple"))
}
