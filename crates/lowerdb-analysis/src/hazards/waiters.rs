//! Which of a module's functions wait for their whole group, through any depth of calls.

use lowerdb_ir::Environment;
use lowerdb_target::Meeting;
use rustc_hash::{FxHashMap, FxHashSet};

use super::meetings::{Stake, stake};

/// It comes from the names in a function and not from its IR, so a typing error leaves it as it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WaitSummary {
    name: Box<str>,
    waits: bool,
    /// Those that the module defines, unless it waits itself.
    callees: Box<[Box<str>]>,
}

impl WaitSummary {
    /// `None` for a function that cannot wait.
    pub fn of(name: &str, environment: &Environment) -> Option<Self> {
        let (mut waits, mut callees) = (false, Vec::new());
        for (callee, stake) in environment.symbols.iter().filter_map(|symbol| stake(symbol)) {
            waits |= matches!(stake, Stake::Meeting(Meeting::Barrier | Meeting::Group));
            callees.extend((stake == Stake::Callee).then(|| callee.into()));
        }
        callees.retain(|_| !waits);
        (waits || !callees.is_empty()).then(|| Self { name: name.into(), waits, callees: callees.into() })
    }
}

pub fn waiting_functions<'a>(summaries: impl Iterator<Item = &'a WaitSummary>) -> FxHashSet<Box<str>> {
    let (mut callers, mut pending) = (FxHashMap::<&str, Vec<&str>>::default(), Vec::new());
    for WaitSummary { name, waits, callees } in summaries {
        pending.extend(waits.then_some(&**name));
        callees.iter().for_each(|callee| callers.entry(callee).or_default().push(name));
    }
    let mut waiting = FxHashSet::default();
    while let Some(name) = pending.pop() {
        waiting.insert(name.into());
        pending.extend(callers.remove(name).into_iter().flatten());
    }
    waiting
}
