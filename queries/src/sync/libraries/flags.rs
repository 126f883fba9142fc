//! `!llvm.module.flags`: each flag says how it is merged with one of the same key.

use lowerdb_ir::MetadataContent;
use lowerdb_syntax::tokens;
use rustc_hash::{FxHashMap, FxHashSet};

use super::writing::Text;
use super::{Excerpt, Fault, Linker};

const ERROR: u64 = 1;
const WARNING: u64 = 2;
const REQUIRE: u64 = 3;
const OVERRIDE: u64 = 4;
const APPEND: u64 = 5;
const APPEND_UNIQUE: u64 = 6;
const MAX: u64 = 7;
const MIN: u64 = 8;

#[derive(Clone)]
pub(super) struct MergedFlag<'a> {
    /// The list's member that names its node.
    member: Excerpt<'a>,
    behaviour: u64,
    name: String,
    key: Excerpt<'a>,
    value: Excerpt<'a>,
    number: Option<u64>,
    change: Option<Change<'a>>,
    /// How many files have it.
    count: usize,
}

/// How a flag differs from its node.
#[derive(Clone)]
enum Change<'a> {
    Behaviour,
    Zero,
    List(Vec<Excerpt<'a>>),
}

impl<'a> MergedFlag<'a> {
    pub(super) fn excerpts(&self) -> Vec<Excerpt<'a>> {
        if let Some(Change::List(members)) = &self.change { members.clone() } else { vec![self.value.clone()] }
    }

    fn conflict(&self, earlier: &Self, what: &str) -> Fault {
        let message = format!("two files give the module flag \"{}\" different {what}", self.name);
        self.value.error(message).noting(earlier.value.part, "the other flag")
    }
}

/// What LLVM makes of a flag that an older one wrote.
fn upgraded(behaviour: u64, name: &str) -> (u64, &str) {
    match (behaviour, name) {
        (ERROR | MAX, "PIC Level") => (MIN, name),
        (ERROR, "PIE Level") => (MAX, name),
        (ERROR, _) if name == "branch-target-enforcement" || name.starts_with("sign-return-address") => (MIN, name),
        (_, "amdgpu_code_object_version") => (behaviour, "amdhsa_code_object_version"),
        _ => (behaviour, name),
    }
}

impl<'a> Linker<'a> {
    /// Gives the members that stay as they are, and the flags that need a new node.
    pub(super) fn merge_flags(&mut self, members: Vec<Excerpt<'a>>) -> (Vec<Excerpt<'a>>, Vec<MergedFlag<'a>>) {
        let files = members.iter().map(|member| member.part.file).collect::<FxHashSet<_>>().len();
        let (mut kept, mut required) = (Vec::new(), Vec::new());
        let (mut flags, mut places) = (Vec::<MergedFlag>::new(), FxHashMap::default());
        for member in members {
            match self.flag(&member) {
                Some(flag) if flag.behaviour == REQUIRE => required.push(flag),
                Some(flag) => match *places.entry(flag.name.clone()).or_insert(flags.len()) {
                    place if place == flags.len() => flags.push(flag),
                    place => self.merge_flag(&mut flags[place], flag),
                },
                None => kept.push(member),
            }
        }
        // A file that lacks the flag has the least value.
        for flag in flags.iter_mut().filter(|flag| flag.behaviour == MIN && flag.count < files) {
            flag.change = Some(Change::Zero);
        }
        required.iter().for_each(|requirement| self.check_requirement(requirement, &flags));
        let (changed, same): (Vec<_>, Vec<_>) = flags.into_iter().chain(required).partition(|it| it.change.is_some());
        kept.extend(same.into_iter().map(|flag| flag.member));
        (kept, changed)
    }

    fn flag(&self, member: &Excerpt<'a>) -> Option<MergedFlag<'a>> {
        let (index, node) = (&self.files[member.part.file].index, self.find(member.part.file, member.text())?);
        let content = index.content(self.types, index.metadata.find(node.item.name().parse().ok()?)?);
        let [behaviour, MetadataContent::String(name), number] = content.members() else { return None };
        let ([_, key, value], name) = (node.whole().members().try_into().ok()?, String::from_utf8_lossy(name));
        let (behaviour, name) = upgraded(behaviour.as_unsigned()?, &name);
        let (member, name, number) = (member.clone(), name.to_owned(), number.as_unsigned());
        Some(MergedFlag { member, behaviour, name, key, value, number, change: None, count: 1 })
    }

    fn merge_flag(&mut self, merged: &mut MergedFlag<'a>, later: MergedFlag<'a>) {
        let (count, differs) = (merged.count + 1, self.spelled_out(&merged.value) != self.spelled_out(&later.value));
        match (merged.behaviour, later.behaviour) {
            (OVERRIDE, OVERRIDE) | (ERROR, ERROR) if differs => self.faults.push(later.conflict(merged, "values")),
            (OVERRIDE, _) | (ERROR, ERROR) => {}
            (_, OVERRIDE) => *merged = later,
            (WARNING, WARNING) => self.faults.extend(differs.then(|| later.conflict(merged, "values").into_warning())),
            (bound @ (MAX | MIN), other) | (other, bound @ (MAX | MIN)) if [bound, WARNING].contains(&other) => {
                let warning = (differs && other == WARNING).then(|| later.conflict(merged, "values").into_warning());
                self.faults.extend(warning);
                if if bound == MAX { later.number > merged.number } else { later.number < merged.number } {
                    *merged = later;
                }
                if std::mem::replace(&mut merged.behaviour, bound) != bound {
                    merged.change = Some(Change::Behaviour);
                }
            }
            (APPEND, APPEND) | (APPEND_UNIQUE, APPEND_UNIQUE) => {
                let mut members = match merged.change.take() {
                    Some(Change::List(members)) => members,
                    _ => self.node_members(&merged.value),
                };
                members.extend(self.node_members(&later.value));
                let mut seen = FxHashSet::default();
                members.retain(|member| later.behaviour == APPEND || seen.insert(self.spelled_out(member)));
                merged.change = Some(Change::List(members));
            }
            _ => self.faults.push(later.conflict(merged, "ways to be merged")),
        }
        merged.count = count;
    }

    fn check_requirement(&mut self, requirement: &MergedFlag<'a>, flags: &[MergedFlag<'a>]) {
        let [key, value] = &self.node_members(&requirement.value)[..] else { return };
        let flag = flags.iter().find(|flag| flag.key.text() == key.text());
        let is_met = |flag: &MergedFlag<'a>| match flag.change {
            Some(Change::Zero) => value.text().ends_with(" 0"),
            Some(Change::List(_)) => false,
            _ => self.spelled_out(&flag.value) == self.spelled_out(value),
        };
        if !flag.is_some_and(is_met) {
            let message = format!("the linked module's flag {} does not have the value that this requires", key.text());
            self.faults.push(value.error(message));
        }
    }

    fn node_members(&self, value: &Excerpt<'a>) -> Vec<Excerpt<'a>> {
        self.find(value.part.file, value.text()).map_or_else(|| value.members(), |node| node.whole().members())
    }

    /// The tokens of a value and of the nodes that it leads to, each of those once, with no number of the file's.
    fn spelled_out(&self, value: &Excerpt<'a>) -> String {
        let (mut spelled, mut texts, mut seen) = (String::new(), vec![value.text()], FxHashMap::default());
        let mut next = 0;
        while let Some(&text) = texts.get(next) {
            next += 1;
            for token in tokens(text).map(|token| &text[token]) {
                let Some(node) = token.starts_with('!').then(|| self.find(value.part.file, token)).flatten() else {
                    spelled.extend([token, " "]);
                    continue;
                };
                let place = *seen.entry(node.id()).or_insert_with(|| {
                    texts.push(&node.item.text()[node.name_bytes().end..]);
                    texts.len()
                });
                spelled += &format!("!{place} ");
            }
        }
        spelled
    }

    pub(super) fn write_flag(&self, text: &mut Text, flag: &MergedFlag<'a>, number: u64) {
        text.add(&format!("!{number} = !{{i32 {}, ", flag.behaviour));
        text.copy(&flag.key);
        text.add(", ");
        match &flag.change {
            Some(Change::Zero) => {
                text.copy(&flag.value.narrowed(tokens(flag.value.text()).next().unwrap_or_default()));
                text.add(" 0");
            }
            Some(Change::List(members)) => {
                text.add("!{");
                self.write_members(text, members);
                text.add("}");
            }
            _ => self.rewrite(text, &flag.value),
        }
        text.add("}\n");
    }
}
