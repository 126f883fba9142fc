//! All that is known of what stands at a place.

use std::ops::Range;

use lowerdb_analysis::TypeFacts;
use lowerdb_ir::{Block, Inst, Op, Type, TypeData, Value, ValueKind};
use lowerdb_syntax::{Class, ItemKind, NameKind, lexemes, tokens};

use super::inspection::{Inspection, range_text};
use super::{MAX_SHOWN_BYTES, Name, View, line_around};
use crate::graph::{self, Db, Stage, TypeQueries};
use crate::sync::SourceItem;
use crate::{FunctionUniformity, TypeChain, TypeLayout};

/// A type is looked for in so many brackets before a place.
const MAX_BRACKETS: usize = 64;

#[derive(Default)]
pub struct Facts {
    /// What they are about.
    pub bytes: Range<usize>,
    /// A line of IR, or a value's name and type.
    pub heading: String,
    /// The name of a global, with its escapes undone.
    pub symbol: Option<String>,
    /// Of a value.
    pub variation: Option<Variation>,
    /// Of a branch, or of the one that ends a block.
    pub branch: Option<Variation>,
    pub range: Option<String>,
    pub action: Option<TypeChain>,
    pub layout: Option<TypeLayout>,
    pub block: Option<BlockFacts>,
    pub origin: Option<Origin>,
    pub gap: Option<Gap>,
}

pub enum Variation {
    Uniform,
    /// A sentence for each link of the chain back to a source.
    Divergent(Vec<String>),
}

/// Names have their `%`.
pub struct BlockFacts {
    /// Each once.
    pub predecessors: Vec<String>,
    /// The entry and any exit of its innermost region; `None` if the block is unreachable.
    pub region: Option<(String, Option<String>)>,
}

/// A place in the program that the module was compiled from.
pub struct Origin {
    pub file: String,
    /// From 1, as is the column unless it is 0 for none.
    pub line: u32,
    pub column: u32,
}

/// Why some facts are missing.
#[derive(Clone, Copy)]
pub enum Gap {
    Errors,
    NoTarget,
}

impl<'a> View<'a> {
    /// Of the name, the type or else the instruction at an offset.
    pub fn facts(&self, offset: usize) -> Option<Facts> {
        match self.name_at(offset) {
            Some(name) => Some(Facts { bytes: name.bytes.clone(), ..self.name_facts(&name)? }),
            None => {
                let item = self.item_at(offset).filter(|item| item.bytes().contains(&offset))?;
                self.spelled_type_facts(item, offset - item.bytes().start)
                    .or_else(|| self.statement_facts(item, offset))
            }
        }
    }

    fn name_facts(&self, name: &Name<'a>) -> Option<Facts> {
        let (index, types) = (&self.state.source.index, self.graph().types());
        let definition = self.definitions(name).pop()?;
        let item = self.item_at(definition.start)?;
        let line = line_around(item.text(), definition.start - item.bytes().start);
        let facts = match name.kind {
            NameKind::Param | NameKind::Value | NameKind::Block => {
                let function = self.inspect(item);
                match function.as_ref().and_then(|function| Some((function, function.local(&name.text)?))) {
                    Some((function, local)) => return Some(self.local_facts(function, local)),
                    None => {
                        Facts { gap: (item.kind == ItemKind::Definition).then_some(Gap::Errors), ..Facts::default() }
                    }
                }
            }
            NameKind::Type => index.named_type(&name.text).map(|ty| self.type_facts(ty)).unwrap_or_default(),
            NameKind::Function | NameKind::Variable => Facts {
                symbol: Some(String::from_utf8_lossy(&lowerdb_ir::unescape(name.text.trim_matches('"'))).into_owned()),
                layout: index.variable_type(types, &name.text).and_then(|ty| self.layout(ty)),
                origin: self.attached_origin(item.text().split('\n').next().unwrap_or_default()),
                ..Facts::default()
            },
            NameKind::Metadata => Facts { origin: self.origin(&name.text), ..Facts::default() },
            NameKind::Comdat | NameKind::Group => Facts::default(),
        };
        let heading = if name.kind.is_local() { line.to_owned() } else { summary(item) };
        Some(Facts { heading, ..facts })
    }

    fn local_facts(&self, function: &Inspection, local: Value) -> Facts {
        let (body, ty) = (function.body(), function.parsed.function.value_type(local));
        let facts = match local.kind() {
            ValueKind::Inst(inst) => self.instruction_facts(function, inst),
            ValueKind::Block(block) => Facts {
                block: function.stage.map(|stage| self.block_facts(function, stage, block)),
                branch: body.terminator(block).and_then(|branch| self.branch_variation(function, branch)),
                origin: body
                    .block_insts(block)
                    .iter()
                    .find_map(|&inst| self.attached_origin(&self.text(function.extent(inst)))),
                ..Facts::default()
            },
            ValueKind::Param(param) => {
                let pointee = function.parsed.function.pools[body.params[param].attributes].pointee();
                self.value_facts(function, local, pointee.map(|(_, ty)| ty))
            }
            ValueKind::Constant(_) => Facts::default(),
        };
        let heading = format!("{} {}", self.graph().types().display(ty), body.spelling(local));
        Facts { heading, gap: self.gap(function), ..facts }
    }

    fn gap(&self, function: &Inspection) -> Option<Gap> {
        function.stage.is_none().then(|| if self.target().is_none() { Gap::NoTarget } else { Gap::Errors })
    }

    fn statement_facts(&self, item: SourceItem<'a>, offset: usize) -> Option<Facts> {
        let function = self.inspect(item)?;
        let inst = function.body().placed_insts().find(|&inst| function.extent(inst).contains(&offset))?;
        let extent = function.extent(inst);
        let mut spelled = tokens(&item.text()[extent.start - item.bytes().start..])
            .map(|it| extent.start + it.start..extent.start + it.end);
        let bytes = spelled.find(|token| token.end > offset).filter(|token| token.start <= offset)?;
        if function.body()[inst].ty != Type::VOID {
            return Some(Facts { bytes, ..self.local_facts(&function, inst.into()) });
        }
        let facts = self.instruction_facts(&function, inst);
        let heading = line_around(item.text(), extent.start - item.bytes().start).to_owned();
        (facts.branch.is_some() || facts.origin.is_some()).then_some(Facts { bytes, heading, ..facts })
    }

    fn instruction_facts(&self, function: &Inspection, inst: Inst) -> Facts {
        let facts = match function.body()[inst].op {
            _ if function.body()[inst].ty == Type::VOID => Facts::default(),
            Op::Alloca { allocated: ty, .. } | Op::GetElementPtr { source: ty, .. } => {
                self.value_facts(function, inst.into(), Some(ty))
            }
            _ => self.value_facts(function, inst.into(), None),
        };
        let origin = self.attached_origin(&self.text(function.extent(inst)));
        Facts { branch: self.branch_variation(function, inst), origin, ..facts }
    }

    fn value_facts(&self, function: &Inspection, value: Value, pointee: Option<Type>) -> Facts {
        let facts = self.type_facts(function.parsed.function.value_type(value));
        Facts {
            variation: self.variation(function, value),
            range: function.stage.and_then(|stage| range_text(graph::range_facts(self.graph(), stage).of(value)?)),
            layout: facts.layout.or_else(|| self.layout(pointee?)),
            ..facts
        }
    }

    fn branch_variation(&self, function: &Inspection, branch: Inst) -> Option<Variation> {
        let body = function.body();
        let block = body.layout.iter().find(|&&block| body.terminator(block) == Some(branch))?;
        body.successors(*block).nth(1).and_then(|_| self.variation(function, (*block).into()))
    }

    /// Of a value, or of a block's branch.
    fn variation(&self, function: &Inspection, local: Value) -> Option<Variation> {
        let (db, stage, name) = (self.graph(), function.stage?, function.body().spelling(local).to_string());
        let environment = &stage.body(db).source(db).environment;
        let report = FunctionUniformity::new("", environment, &function.parsed.function, graph::uniformity(db, stage));
        let first = report.values.iter().chain(&report.branches).find(|link| link.name == name);
        let chain: Vec<_> = std::iter::successors(first, |link| report.previous(link))
            .map(|link| format!("{link} {}", report.explain(link)))
            .collect();
        Some(if chain.is_empty() { Variation::Uniform } else { Variation::Divergent(chain) })
    }

    fn block_facts(&self, function: &Inspection, stage: Stage, block: Block) -> BlockFacts {
        let (body, regions) = (function.body(), graph::regions(self.graph(), stage));
        let name = |block: Block| body.spelling(block).to_string();
        let predecessors = body.layout.iter().copied().filter(|&from| body.successors(from).any(|to| to == block));
        let region =
            regions.innermost(block).map(|region| (name(regions[region].entry), regions[region].exit.map(name)));
        BlockFacts { predecessors: predecessors.map(name).collect(), region }
    }

    /// Of the innermost type with brackets that an offset of the item is in, or else of the word there.
    fn spelled_type_facts(&self, item: SourceItem<'a>, at: usize) -> Option<Facts> {
        let (index, types) = (&self.state.source.index, self.graph().types());
        let before: Vec<_> =
            lexemes(item.text(), self.document().strings).take_while(|it| it.bytes.start <= at).collect();
        let word = before.last().filter(|last| last.class == Class::BuiltInType && at < last.bytes.end);
        let brackets = before.iter().rev().filter(|it| matches!(it.class, Class::Punctuation(b'<' | b'[' | b'{')));
        brackets.take(MAX_BRACKETS).chain(word).find_map(|first| {
            // `<{` opens a packed struct.
            let start = first.bytes.start - usize::from(item.text()[..first.bytes.end].ends_with("<{"));
            let (ty, length) =
                index.leading_type(types, &item.text()[start..]).filter(|&(_, length)| at < start + length)?;
            let is_of_values = ![Type::LABEL, Type::METADATA].contains(&ty);
            let (bytes, heading) = (item.place(start..start + length), types.display(ty).to_string());
            is_of_values.then(|| Facts { bytes, heading, ..self.type_facts(ty) })
        })
    }

    fn type_queries(&self) -> TypeQueries<'a> {
        TypeQueries::new(self.graph(), &self.state.source.index.module.data_layout, self.target())
    }

    fn type_facts(&self, ty: Type) -> Facts {
        let action = self.target().map(|_| TypeChain::new(self.graph().types(), &self.type_queries(), ty));
        Facts { gap: action.is_none().then_some(Gap::NoTarget), action, layout: self.layout(ty), ..Facts::default() }
    }

    fn layout(&self, ty: Type) -> Option<TypeLayout> {
        let (types, queries) = (self.graph().types(), self.type_queries());
        matches!(types[ty], TypeData::Struct(_) | TypeData::Array { .. })
            .then(|| Some(TypeLayout::new(types, queries.flattened(ty)?)))?
    }

    /// Where the `!dbg` in a statement leads.
    fn attached_origin(&self, statement: &str) -> Option<Origin> {
        let mut after = tokens(statement).map(|token| &statement[token]).skip_while(|&token| token != "!dbg");
        self.origin(after.nth(1)?.strip_prefix('!')?)
    }

    fn origin(&self, node: &str) -> Option<Origin> {
        let location = self.state.source.index.node_location(self.graph().types(), node.parse().ok()?)?;
        Some(Origin { file: location.file.to_owned(), line: location.line, column: location.column })
    }
}

/// An item's start, and of a function only its header.
fn summary(item: SourceItem) -> String {
    let text = match item.kind {
        ItemKind::Definition => item.text().split(['\n', '\r']).next().unwrap_or_default().trim_end_matches([' ', '{']),
        _ => item.text(),
    };
    let shown = &text[..text.floor_char_boundary(MAX_SHOWN_BYTES)];
    [shown, if shown.len() < text.len() { " ..." } else { "" }].concat()
}
