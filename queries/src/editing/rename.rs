//! Renames, so that the module means what it did.

use std::collections::BTreeSet;
use std::ops::Range;

use lowerdb_ir::is_intrinsic_name;
use lowerdb_syntax::{Form, Mention, NameKind, Occasion, canonical, spelling_for};

use super::names::is_implied;
use super::{Name, View};
use crate::sync::SourceItem;

/// Bytes, and the text that replaces them.
type Edit = (Range<usize>, String);

impl<'a> View<'a> {
    /// Gives why, if a name must stay as it is.
    pub fn check_renamable(&self, name: &Name<'a>) -> Result<(), String> {
        if is_llvms(name.kind, &name.text) {
            return Err(format!("{}{} means something to LLVM by its name", name.kind.sigil(), name.text));
        }
        Ok(())
    }

    /// The edits in the order of the text, or why there are none. `wanted` may have its sigil and quotes.
    pub fn rename(&self, name: &Name<'a>, wanted: &str) -> Result<Vec<Edit>, String> {
        self.check_renamable(name)?;
        let spelling = new_spelling(name, wanted)?;
        let found: Vec<_> = self.mentions_of(name, 0..self.size()).collect();
        if found.iter().any(|(_, mention)| mention.is_guess) {
            return Err(format!(
                "%{} is both a type and a local of a function with an error; mend that first",
                name.text
            ));
        }
        self.check_free(name, &spelling)?;
        let mut edits: Vec<_> = found.iter().map(|(item, mention)| respelled(*item, mention, &spelling)).collect();
        match name.owner {
            Some(owner) => edits.extend(self.pinned_number(owner, name)?),
            None if name.kind.sigil() == '@' => edits.extend(self.comdat_edits(name, &spelling)?),
            None => {}
        }
        edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        Ok(edits)
    }

    fn check_free(&self, name: &Name<'a>, spelling: &str) -> Result<(), String> {
        let new = Name { text: canonical(spelling).into_owned(), ..name.clone() };
        if new.text != name.text && !self.definitions(&new).is_empty() {
            return Err(format!("{}{spelling} is defined already", name.kind.sigil()));
        }
        Ok(())
    }

    /// A comdat that a global joins by having its name is renamed with it.
    fn comdat_edits(&self, global: &Name<'a>, spelling: &str) -> Result<Vec<Edit>, String> {
        let comdat = Name { kind: NameKind::Comdat, ..global.clone() };
        let item = self.state.source.index.global(&global.text);
        if !item.is_some_and(|item| self.mentions_of(&comdat, item.bytes()).any(|(_, it)| is_implied(&it))) {
            return Ok(Vec::new());
        }
        self.check_free(&comdat, spelling)?;
        let spelled = self.mentions_of(&comdat, 0..self.size()).filter(|(_, mention)| !is_implied(mention));
        Ok(spelled.map(|(item, mention)| respelled(item, &mention, spelling)).collect())
    }

    /// A local without a name takes the number after the last. So when that one goes, its own must be written out.
    fn pinned_number(&self, function: SourceItem<'a>, name: &Name) -> Result<Option<Edit>, String> {
        let Ok(freed) = name.text.parse::<u64>() else { return Ok(None) };
        let later = |name: &str| name.parse::<u64>().ok().filter(|&number| number > freed);
        let (defined, uses): (Vec<_>, Vec<_>) = (self.mentions(function).into_iter())
            .filter(|it| it.kind.is_local() && it.owner.is_none() && later(&it.name).is_some())
            .partition(|it| it.occasion == Occasion::Definition);
        let addressed = self.state.source.addressed_blocks(function).iter().map(|label| &**label);
        let used: BTreeSet<_> = uses.iter().map(|it| &*it.name).chain(addressed).filter_map(later).collect();
        let known: BTreeSet<_> = defined.iter().filter_map(|it| later(&it.name)).collect();
        if let Some(unknown) = used.difference(&known).next() {
            return Err(format!("%{unknown} may take its number from %{freed}; mend the function first"));
        }
        let mut shifted = defined.iter().take_while(|it| is_implied(it)).filter_map(|it| later(&it.name));
        Ok(shifted.any(|number| used.contains(&number)).then(|| respelled(function, &defined[0], &defined[0].name)))
    }
}

fn is_llvms(kind: NameKind, name: &str) -> bool {
    match kind {
        NameKind::Function | NameKind::Variable => is_intrinsic_name(name.trim_start_matches('"')),
        NameKind::Metadata => name.parse::<u32>().is_err(),
        _ => false,
    }
}

fn new_spelling(name: &Name, wanted: &str) -> Result<String, String> {
    let (sigil, wanted) = (name.kind.sigil(), wanted.trim());
    let wanted = wanted.strip_prefix(sigil).unwrap_or(wanted);
    if matches!(name.kind, NameKind::Group | NameKind::Metadata) {
        let number = wanted.parse::<u32>().ok().filter(|&number| number < u32::MAX);
        return number.map(|number| number.to_string()).ok_or(format!("only a number can follow `{sigil}` here"));
    }
    match spelling_for(wanted)? {
        spelling if is_llvms(name.kind, &canonical(&spelling)) => {
            Err("names that begin with `llvm.` are LLVM's".into())
        }
        spelling => Ok(spelling),
    }
}

fn respelled(item: SourceItem, mention: &Mention, spelling: &str) -> Edit {
    let sigil = mention.kind.sigil();
    let at = match mention.form {
        Form::WithSigil => return (item.place(mention.bytes.clone()), format!("{sigil}{spelling}")),
        Form::Label => return (item.place(mention.bytes.clone()), spelling.to_owned()),
        Form::Implied(at) => at,
    };
    let text = match mention.kind {
        NameKind::Param => format!(" %{spelling}"),
        NameKind::Value => format!("%{spelling} = "),
        NameKind::Block if item.text().contains("\r\n") => format!("\r\n{spelling}:"),
        NameKind::Block => format!("\n{spelling}:"),
        _ => format!("({sigil}{spelling})"),
    };
    (item.place(at..at), text)
}
