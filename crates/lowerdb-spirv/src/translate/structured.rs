//! Vulkan's control flow: a walk through a function's constructs.
//!
//! An edge writes nothing. It gives the values for its target's phis, which are merged wherever a construct ends.
//!
//! A flat selection has no construct of its own. Each *run* of code within it stands in a selection on a flag, and
//! whatever is used after the run leaves it through a phi.

use cranelift_entity::SecondaryMap;
use lowerdb_analysis::{Constructs, Step, Subject};
use lowerdb_ir::{Block, Body, Inst, Multimap, Op, Type, Value};
use lowerdb_transform::FlowAnalyses;
use rspirv::spirv::Op as Spv;
use smallvec::SmallVec;

use super::{ShaderAnalyses, Translator};
use crate::code::{Id, IdKind};
use crate::writer::{Ends, Loop, Refused, Selection, Ty, Val, Vals};

enum Open {
    /// With the guard around it, and what its first arm gave.
    Nested(Selection, Guard, Option<Vals>),
    /// With the flag around it, that of its first arm, and what that arm gave.
    Flat(Option<Val>, Val, Option<Vals>),
    /// With the guard around it, and the block and the values of each break.
    Loop(Loop, Guard, Vec<(Id, Vals)>),
}

#[derive(Default)]
struct Guard {
    /// Whether a thread is to run the code that comes next. `None` if all are.
    flag: Option<Val>,
    run: Option<Run>,
}

struct Run {
    selection: Selection,
    /// Its first id, and its start in [`Walk::defined`].
    first_local: u32,
    first_defined: usize,
}

struct Walk<'a, 'b> {
    t: &'a mut Translator<'b>,
    /// The value that each block gives to each phi behind it, with the phi's block.
    inputs: Multimap<Block, (Block, Value)>,
    /// The last step that reads each result, if the function has a flat selection.
    last_uses: SecondaryMap<Inst, usize>,
    step: usize,
    defined: Vec<Inst>,
    /// For the phis of the next block, or the function's result. `None` if no thread comes this way.
    pending: Option<Vals>,
    open: Vec<Open>,
    guard: Guard,
}

fn inputs(body: &Body) -> Multimap<Block, (Block, Value)> {
    let (mut pairs, mut last_fed) = (Vec::new(), SecondaryMap::<Block, Option<Inst>>::new());
    for &block in &body.layout {
        for &phi in body.phis(block) {
            let distinct = body.incoming(phi).filter(|&(_, from)| last_fed[from].replace(phi) != Some(phi));
            pairs.extend(distinct.map(|(value, from)| (from, (block, value))));
        }
    }
    Multimap::new(body.blocks.len(), &pairs)
}

fn terminator_operands(body: &Body, block: Block) -> &[Value] {
    body.terminator(block).map_or(&[], |inst| body.operands(inst))
}

impl Translator<'_> {
    pub(super) fn constructs(&mut self, subject: Subject, analyses: &dyn ShaderAnalyses) {
        let Some(Constructs { steps }) = analyses.constructs() else {
            return self
                .w
                .report(Refused(Some("the control flow of this function could not be structured".to_owned())));
        };
        let (body, (last_uses, defined, open, guard)) = (self.body, Default::default());
        let (inputs, pending) = (inputs(body), Some(Vals::new()));
        let mut walk = Walk { t: self, inputs, last_uses, step: 0, defined, pending, open, guard };
        if steps.iter().any(|step| matches!(step, Step::If { is_flat: true, .. })) {
            walk.find_last_uses(steps);
        }
        for (number, &step) in steps.iter().enumerate() {
            walk.step = number;
            walk.take(subject, analyses, step);
        }
        let result = walk.pending.and_then(|values| values.first().copied());
        let ty = subject.types.signature(subject.function.header.signature).map_or(Type::VOID, |it| it.result);
        let undefined = self.value_type(ty).ok().filter(|&ty| ty != Ty::VOID).map(|ty| self.w.undef(ty));
        self.end_kernel();
        self.w.give(result.or(undefined));
    }
}

impl Walk<'_, '_> {
    fn edge_values(&self, from: Block, to: Option<Block>) -> impl Iterator<Item = Value> {
        let returned = terminator_operands(self.t.body, from).iter().filter(move |_| to.is_none());
        self.inputs[from].iter().filter(move |it| Some(it.0) == to).map(|it| &it.1).chain(returned).copied()
    }

    fn find_last_uses(&mut self, steps: &[Step]) {
        let (body, mut last_uses) = (self.t.body, SecondaryMap::with_capacity(self.t.body.insts.len()));
        for (number, &step) in steps.iter().enumerate() {
            let mut note = |value: Value| _ = value.as_inst().inspect(|&inst| last_uses[inst] = number);
            match step {
                Step::Enter(block) => {
                    let insts = &body.block_insts(block)[body.phis(block).len()..];
                    insts.iter().flat_map(|&inst| body.operands(inst)).copied().for_each(note);
                }
                Step::Leave(from, to) => self.edge_values(from, to).for_each(note),
                Step::Break { head, latch, .. } => {
                    self.edge_values(head, latch).chain([terminator_operands(body, head)[0]]).for_each(note)
                }
                Step::If { head, .. } | Step::Repeat(Some((head, _))) => note(terminator_operands(body, head)[0]),
                _ => {}
            }
        }
        self.last_uses = last_uses;
    }

    /// A value that has been refused leaves no module, so anything may stand for it.
    fn value(&mut self, value: Value) -> Val {
        self.t.value(value).unwrap_or_else(|refused| {
            self.t.w.report(refused);
            let ty = self.t.value_type(self.t.type_of(value)).unwrap_or(Ty::BOOL);
            self.t.w.undef(ty)
        })
    }

    fn condition(&mut self, head: Block) -> Val {
        self.value(terminator_operands(self.t.body, head)[0])
    }

    fn take(&mut self, subject: Subject, analyses: &dyn FlowAnalyses, step: Step) {
        if matches!(step, Step::Enter(_) | Step::If { is_flat: false, .. } | Step::Loop(_)) {
            self.open_run();
        }
        match step {
            Step::Enter(block) => self.enter(subject, analyses, block),
            Step::Leave(from, to) => self.pending = Some(self.carried(from, to)),
            Step::Trap => self.pending = None,
            Step::If { head, is_flat } => self.open_selection(head, is_flat),
            Step::Else => self.open_second_arm(),
            Step::EndIf => self.close_selection(),
            Step::Loop(_) => {
                let (open, phis) = self.t.w.open_loop(&self.pending.take().unwrap_or_default());
                self.pending = Some(phis);
                self.open.push(Open::Loop(open, std::mem::take(&mut self.guard), Vec::new()));
            }
            Step::Break { head, when, latch } => {
                let (condition, values) =
                    (self.condition(head), latch.map(|_| self.carried(head, latch)).unwrap_or_default());
                let Some(Open::Loop(open, _, breaks)) = self.open.last_mut() else { unreachable!("the steps nest") };
                breaks.push((self.t.w.break_if(open, condition, when), values));
            }
            Step::Repeat(way_out) => self.close_loop(way_out),
        }
    }

    fn carried(&mut self, from: Block, to: Option<Block>) -> Vals {
        self.t.body.terminator(from).inspect(|&inst| self.t.locate(inst));
        let values: SmallVec<[_; 8]> = self.edge_values(from, to).collect();
        values.into_iter().map(|value| self.value(value)).collect()
    }

    fn close_loop(&mut self, way_out: Option<(Block, bool)>) {
        let (condition, leaves) = match way_out {
            Some((latch, leaves)) => (self.condition(latch), leaves),
            None => (self.t.w.int(Ty::BOOL, 0), true),
        };
        let Some(Open::Loop(open, outer, breaks)) = self.open.pop() else { unreachable!("the steps nest") };
        let last = self.t.w.label();
        self.t.w.close_loop(open, &self.pending.take().unwrap_or_default(), condition, leaves);
        self.guard = outer;
        // A break has skipped the latch, so its phis are made again behind the loop.
        let phis = way_out.filter(|_| !breaks.is_empty()).map_or(&[][..], |(latch, _)| self.t.body.phis(latch));
        for (index, &phi) in phis.iter().enumerate() {
            let Some(own) = self.t.results[phi] else { continue };
            let others = breaks.iter().flat_map(|(from, values)| [values[index].id, *from]);
            self.t.results[phi] = Some(self.t.w.op(Spv::Phi, own.ty, others.chain([own.id, last])));
        }
    }

    fn enter(&mut self, subject: Subject, analyses: &dyn FlowAnalyses, block: Block) {
        let (insts, phi_count) = (self.t.body.block_insts(block), self.t.body.phis(block).len());
        for (&phi, value) in insts.iter().zip(self.pending.take().unwrap_or_default()) {
            self.t.write(phi, |t| t.value_type(t.body[phi].ty).map(|ty| Val { ty, ..value }));
        }
        for &inst in &insts[phi_count..insts.len() - 1] {
            if !matches!(self.t.body[inst].op, Op::DebugRecord(_)) {
                self.t.write(inst, |t| t.instruction(subject, analyses, block, inst));
            }
        }
        self.t.locate(insts[insts.len() - 1]);
        self.defined.extend(insts.iter().filter(|&&inst| self.last_uses[inst] > self.step));
    }

    fn open_run(&mut self) {
        if let Guard { flag: Some(flag), run: None } = self.guard {
            let (first_local, first_defined) = (self.t.w.fragment.local_count, self.defined.len());
            self.guard.run = Some(Run { selection: self.t.w.open_if(flag, false), first_local, first_defined });
        }
    }

    /// More phis may follow.
    fn close_run(&mut self) -> Option<Ends> {
        let Run { selection, first_local, first_defined } = self.guard.run.take()?;
        let (w, results) = (&mut self.t.w, &mut self.t.results);
        let ends = w.close_if(selection);
        let mut export = |value: &mut Val| {
            if matches!(value.id.kind(), IdKind::Local(number) if number >= first_local) {
                let undefined = w.undef(value.ty);
                *value = w.merge(ends, *value, undefined);
            }
        };
        self.pending.iter_mut().flatten().for_each(&mut export);
        self.defined.extract_if(first_defined.., |inst| self.last_uses[*inst] <= self.step).for_each(drop);
        self.defined[first_defined..].iter().for_each(|&inst| results[inst].iter_mut().for_each(&mut export));
        Some(ends)
    }

    fn open_selection(&mut self, head: Block, is_flat: bool) {
        let condition = self.condition(head);
        if !is_flat {
            let selection = self.t.w.open_if(condition, true);
            return self.open.push(Open::Nested(selection, std::mem::take(&mut self.guard), None));
        }
        self.open_run();
        let flag = self.close_run().map_or(condition, |ends| {
            let never = self.t.w.int(Ty::BOOL, 0);
            self.t.w.merge(ends, condition, never)
        });
        self.open.push(Open::Flat(self.guard.flag.replace(flag), flag, None));
    }

    fn open_second_arm(&mut self) {
        self.close_run();
        match self.open.last_mut() {
            Some(Open::Nested(selection, _, first)) => {
                self.t.w.open_else(selection);
                *first = self.pending.take();
            }
            Some(Open::Flat(outer, flag, first)) => {
                let all = outer.unwrap_or_else(|| self.t.w.int(Ty::BOOL, 1));
                self.guard.flag = Some(self.t.w.binary(Spv::LogicalNotEqual, all, *flag));
                *first = self.pending.take();
            }
            _ => unreachable!("the steps nest"),
        }
    }

    fn close_selection(&mut self) {
        self.close_run();
        let (w, second) = (&mut self.t.w, self.pending.take());
        self.pending = match self.open.pop() {
            Some(Open::Nested(selection, outer, first)) => {
                let (ends, shown) = (w.close_if(selection), first.clone().or_else(|| second.clone()));
                self.guard = outer;
                let merged = |(index, &Val { ty, .. }): (usize, &Val)| {
                    let [yes, no] =
                        [&first, &second].map(|arm| arm.as_ref().map_or_else(|| w.undef(ty), |it| it[index]));
                    w.merge(ends, yes, no)
                };
                shown.map(|values| values.iter().enumerate().map(merged).collect())
            }
            Some(Open::Flat(outer, flag, first)) => {
                self.guard.flag = outer;
                let merged = |(yes, no): (Val, Val)| if yes.id == no.id { yes } else { w.select(flag, yes, no) };
                match (first, second) {
                    (Some(first), Some(second)) => Some(first.into_iter().zip(second).map(merged).collect()),
                    (first, second) => first.or(second),
                }
            }
            _ => unreachable!("the steps nest"),
        };
    }
}
