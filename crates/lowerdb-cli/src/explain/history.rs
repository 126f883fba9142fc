//! What each pass makes of a function, found by lowering it with one more pass each time.

use std::ops::Range;

use lowerdb::{Database, Diagnostic, Error, FunctionRegions, FunctionUniformity, Module, Options, Pass, Target};

pub(super) struct History {
    /// As the source spells it, without `@`.
    pub function: String,
    pub target: Target,
    /// The source, and then the result of each pass that changed it.
    pub versions: Vec<Version>,
    pub steps: Vec<(Pass, Outcome)>,
    /// What `lower` prints; `None` after a refusal.
    pub output: Option<String>,
}

/// It is printed from its IR, so that two versions differ only in what a pass did.
pub(super) struct Version {
    pub text: String,
    pub regions: FunctionRegions,
    pub uniformity: FunctionUniformity,
}

pub(super) enum Outcome {
    Unchanged,
    /// To the version with this index, from the one before it.
    Changed(usize),
    Refused(Vec<Diagnostic>),
    /// An earlier pass has refused.
    NotReached,
}

/// The one function of the module's own file, or else how many that has.
pub(super) fn only_function(db: &mut Database, module: Module, options: &Options) -> Result<String, usize> {
    let mut unlinked = options.clone();
    unlinked.libraries.clear();
    db.set_options(module, unlinked);
    let mut functions = db.functions(module);
    let count = functions.len();
    functions.next().filter(|_| count == 1).map(str::to_owned).ok_or(count)
}

impl History {
    /// The module has no errors but what a pass may refuse. Its options are left changed.
    pub(super) fn of(db: &mut Database, module: Module, name: &str, wanted: &Options) -> Result<Self, Error> {
        let reprinting = |passes: Option<Vec<Pass>>| {
            let mut options = wanted.clone();
            (options.passes, options.reprint) = (passes, true);
            options
        };
        db.set_options(module, reprinting(Some(Vec::new())));
        let (target, source) = (db.target(module)?, db.lower_function(module, name)?);
        let mut workbench = Workbench::of(db, module, &source)?;
        let source = workbench.analyze(db, name, source)?;
        // A diagnostic has the spelling of the source, which printing may change.
        let function = db.regions(module, Some(name))?.swap_remove(0).name;
        let mut history = Self { function, target, versions: vec![source], steps: Vec::new(), output: None };

        let listed = wanted.passes.as_deref().unwrap_or(target.default_passes());
        let passes: Vec<_> = Pass::ALL.iter().copied().filter(|pass| listed.contains(pass)).collect();
        for (index, &pass) in passes.iter().enumerate() {
            if history.refusing_pass().is_some() {
                history.steps.push((pass, Outcome::NotReached));
                continue;
            }
            // A target's defaults say more than the list of its passes: they may skip uniform regions.
            let is_last = index + 1 == passes.len();
            let so_far = if is_last { wanted.passes.clone() } else { Some(passes[..=index].to_vec()) };
            db.set_options(module, reprinting(so_far));
            let outcome = match db.lower_function(module, name) {
                Ok(text) if history.versions.last().is_some_and(|last| last.text == text) => Outcome::Unchanged,
                Ok(text) => {
                    history.versions.push(workbench.analyze(db, name, text)?);
                    Outcome::Changed(history.versions.len() - 1)
                }
                Err(Error::Invalid) => Outcome::Refused(refusals(db, module, &history.function)?),
                Err(error) => return Err(error),
            };
            history.steps.push((pass, outcome));
        }
        if history.refusing_pass().is_none() {
            db.set_options(module, wanted.clone());
            history.output = Some(db.lower_function(module, name)?);
        }
        Ok(history)
    }

    pub(super) fn refusing_pass(&self) -> Option<Pass> {
        self.steps.iter().find(|(_, outcome)| matches!(outcome, Outcome::Refused(_))).map(|&(pass, _)| pass)
    }
}

fn refusals(db: &Database, module: Module, function: &str) -> Result<Vec<Diagnostic>, Error> {
    let mut errors = db.diagnostics(module);
    errors.retain(|it| it.severity == lowerdb::Severity::Error && it.function.as_deref() == Some(function));
    // A panic must not pass for a refusal.
    match errors.iter().find(|error| error.message.starts_with("internal error")) {
        Some(panic) => Err(Error::Internal(Box::new(panic.clone()))),
        None if errors.is_empty() => Err(Error::Invalid),
        None => Ok(errors),
    }
}

/// A second module, in which each version takes the function's place, since reports describe a module's source.
struct Workbench {
    module: Module,
    function: Range<usize>,
}

impl Workbench {
    /// The `original` is being reprinted, and `function` is a text in it.
    fn of(db: &mut Database, original: Module, function: &str) -> Result<Self, Error> {
        let text = db.lower(original)?.to_string();
        // With the comments gone, only a quoted name could hold the same text.
        let (mut quotes, mut counted) = (0, 0);
        let start = text.match_indices(function).map(|(start, _)| start).find(|&start| {
            quotes += text[std::mem::replace(&mut counted, start)..start].matches('"').count();
            quotes % 2 == 0
        });
        let start = start.expect("a module holds the text of each of its functions");
        let mut options = Options::default();
        (options.target, options.passes) = (Some(db.target(original)?), Some(Vec::new()));
        Ok(Self { module: db.add_static_module(text.leak(), options), function: start..start + function.len() })
    }

    fn analyze(&mut self, db: &mut Database, name: &str, text: String) -> Result<Version, Error> {
        db.edit(self.module, self.function.clone(), &text)?;
        self.function.end = self.function.start + text.len();
        let regions = db.regions(self.module, Some(name))?.swap_remove(0);
        let uniformity = db.uniformity(self.module, Some(name))?.swap_remove(0);
        Ok(Version { text, regions, uniformity })
    }
}
