//! One version of the function, with its reports tied to its lines.

use std::collections::HashMap;

use lowerdb::{Divergent, FunctionRegions, FunctionUniformity};

use super::code::Code;
use super::history::Version;
use super::html::shortened;

/// A reason repeats names, which have no limit of their own.
const MAX_REASON_COLUMNS: usize = 240;

pub(super) struct Form<'a> {
    pub text: &'a str,
    pub code: Code<'a>,
    pub regions: &'a FunctionRegions,
    pub uniformity: &'a FunctionUniformity,
    /// By name without `%`. A block stands for its branch.
    divergent: HashMap<&'a str, Mark<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Mark<'a> {
    pub link: &'a Divergent,
    pub line: usize,
    /// Where its chain of causes ends.
    pub source: &'a Divergent,
}

fn bare(name: &str) -> &str {
    name.strip_prefix('%').unwrap_or(name)
}

impl<'a> Form<'a> {
    pub(super) fn new(Version { text, regions, uniformity }: &'a Version) -> Self {
        let code = Code::new(text);
        let results = code.lines.iter().enumerate().filter_map(|(index, line)| Some((line.defined()?.local()?, index)));
        let branches = regions.blocks.iter().zip(&code.blocks).map(|(block, lines)| (bare(&block.name), lines.end - 1));
        let lines: HashMap<_, _> = results.chain(branches).collect();

        let mut divergent = HashMap::<_, Mark>::new();
        for first in uniformity.values.iter().chain(&uniformity.branches) {
            let chain = std::iter::successors(Some(first), |link| uniformity.previous(link));
            let unmarked: Vec<_> = chain.take_while(|link| !divergent.contains_key(bare(&link.name))).collect();
            let Some(&last) = unmarked.last() else { continue };
            let source = uniformity.previous(last).map_or(last, |marked| divergent[bare(&marked.name)].source);
            for link in unmarked {
                // What no line defines is a parameter.
                let line = lines.get(bare(&link.name)).copied().unwrap_or(0);
                divergent.insert(bare(&link.name), Mark { link, line, source });
            }
        }
        Self { text, code, regions, uniformity, divergent }
    }

    /// The name is a value's or a block's, with or without `%`.
    pub(super) fn mark(&self, name: &str) -> Option<Mark<'a>> {
        self.divergent.get(bare(name)).copied()
    }

    /// Words that follow the link's name, such as "uses %id".
    pub(super) fn reason(&self, link: &Divergent) -> String {
        shortened(&self.uniformity.explain(link), MAX_REASON_COLUMNS)
    }

    pub(super) fn has_same_flow(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|form| form.regions.blocks.iter().map(|block| &block.successors));
        own.eq(others)
    }
}
