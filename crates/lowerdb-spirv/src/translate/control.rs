//! Branches and phis.

use cranelift_entity::SecondaryMap;
use lowerdb_ir::{Block, Body, Inst, Multimap, Op, Value};
use rspirv::spirv;

use super::Translator;
use crate::code::{Id, Word, words};
use crate::writer::{Outcome, Sign, Ty, Val, Writer, refuse};

const MAX_CASES: usize = 16383;

/// A phi's operands are known only when each predecessor has been written, since that is where they are cast.
pub(super) struct Flow {
    labels: SecondaryMap<Block, Option<Id>>,
    /// What each block gives to phis, once however many edges it has to one.
    outgoing: Multimap<Block, (Inst, Value)>,
    phis: SecondaryMap<Inst, Phi>,
    /// A phi, a value, and the label of the block that ends with it.
    given: Vec<(Inst, Id, Id)>,
}

#[derive(Clone, Default)]
struct Phi {
    count: u32,
    /// Of its next pair of operands, once it has been written.
    offset: Option<u32>,
}

impl Flow {
    /// `blocks` are those that can be reached. The first has begun.
    pub(super) fn new(w: &mut Writer, body: &Body, blocks: &[Block]) -> Self {
        let (mut labels, mut phis) = (SecondaryMap::with_capacity(body.blocks.len()), SecondaryMap::<_, Phi>::new());
        blocks
            .iter()
            .for_each(|&block| labels[block] = Some(if block == body.entry() { w.label() } else { w.local() }));
        let (mut pairs, mut last_fed) = (Vec::new(), SecondaryMap::<_, Option<Inst>>::new());
        for &phi in blocks.iter().flat_map(|&block| body.phis(block)) {
            for (value, from) in body.incoming(phi).filter(|&(_, from)| labels[from].is_some()) {
                if last_fed[from].replace(phi) != Some(phi) {
                    pairs.push((from, (phi, value)));
                    phis[phi].count += 1;
                }
            }
        }
        Self {
            labels,
            outgoing: Multimap::new(body.blocks.len(), &pairs),
            phis,
            given: Vec::with_capacity(pairs.len()),
        }
    }

    pub(super) fn label(&self, block: Block) -> Id {
        self.labels[block].expect("a block that is reached leads only to such blocks")
    }

    fn target(&self, block: Value) -> Id {
        self.label(block.as_block().expect("a branch has been verified"))
    }

    pub(super) fn finish(mut self, w: &mut Writer) {
        for (phi, value, label) in self.given {
            if let Some(offset) = &mut self.phis[phi].offset {
                w.set_incoming(*offset as usize, value, label);
                *offset += 2;
            }
        }
    }
}

impl Translator<'_> {
    fn phi_type(&mut self, phi: Inst) -> Outcome<Ty> {
        self.preferred_type(self.body[phi].ty, self.pointees.get(phi.into()))
    }

    pub(super) fn phi(&mut self, flow: &mut Flow, phi: Inst) -> Outcome {
        let ty = self.phi_type(phi)?;
        let (value, offset) = self.w.open_phi(ty, flow.phis[phi].count as usize);
        flow.phis[phi].offset = Some(offset as u32);
        Ok(value)
    }

    pub(super) fn terminator(&mut self, flow: &mut Flow, block: Block, inst: Inst) -> Outcome {
        for &(phi, value) in &flow.outgoing[block] {
            match self.phi_type(phi).and_then(|ty| self.value_as(value, ty)) {
                Ok(value) => flow.given.push((phi, value.id, self.w.label())),
                Err(refused) => self.w.report(refused),
            }
        }
        Ok(match (self.body[inst].op, self.body.operands(inst)) {
            (Op::Ret, &[value]) => {
                let ty = self.value_type(self.type_of(value))?;
                let value = self.value_as(value, ty)?;
                self.w.effect(spirv::Op::ReturnValue, [value])
            }
            (Op::Ret, _) => self.w.effect(spirv::Op::Return, [0u32; 0]),
            (Op::Unreachable, _) => self.w.effect(spirv::Op::Unreachable, [0u32; 0]),
            (Op::CondBr, &[condition, if_true, if_false]) if if_true != if_false => {
                let operands = words![self.value(condition)?, flow.target(if_true), flow.target(if_false)];
                self.w.effect(spirv::Op::BranchConditional, operands)
            }
            (Op::Br | Op::CondBr, &[.., target]) => self.w.effect(spirv::Op::Branch, [flow.target(target)]),
            (Op::Switch, &[selector, default, ref cases @ ..]) => self.switch(flow, selector, default, cases)?,
            (op, _) => return refuse(format!("SPIR-V has nothing like `{}`", op.keyword())),
        })
    }

    fn switch(&mut self, flow: &Flow, selector: Value, default: Value, cases: &[Value]) -> Outcome {
        let (ty, mut selector) = (self.type_of(selector), self.value(selector)?);
        if cases.len() / 2 > MAX_CASES {
            return refuse(format!("this `switch` has more than SPIR-V's limit of {MAX_CASES} cases"));
        }
        if selector.ty.is_bool() {
            selector = self.w.resize(selector, Ty::I32, Sign::Unsigned);
        }
        let (Some(bits @ ..=64), mut operands) =
            (self.types.int_bits(ty), words![selector, flow.target(default)].to_vec())
        else {
            return self.no_such_type::<Val>(ty);
        };
        for &[case, target] in cases.as_chunks().0 {
            let case = self.pools.integer(case).map_or(0, |case| case.low_bits(bits) as u64);
            operands.extend([case as u32, (case >> 32) as u32].map(Word::from).iter().take(bits.div_ceil(32) as usize));
            operands.push(flow.target(target).into());
        }
        Ok(self.w.effect(spirv::Op::Switch, operands))
    }
}
