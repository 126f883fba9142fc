//! A quick look at a function's types, which spares the pass where it has nothing to do.

use lowerdb_analysis::MAX_REGISTERS;
use lowerdb_ir::{Environment, Function, Op, Type, TypeData, Types};
use lowerdb_target::{Rules, Target, WORD_BITS};
use rustc_hash::FxHashSet;

use super::refusals::{is_exotic_float, is_suspect_intrinsic, scalable_layout};
use super::source::{atomic_type, packs_masks};

const EVERY_TARGET: u8 = u8::MAX;
const _: () = assert!(Target::ALL.len() <= u8::BITS as usize);
/// A type of n definitions can have 2^n members, so only so many are looked at.
const MAX_VISITS: u32 = 1024;

#[derive(Clone, Copy, Debug, Default)]
pub struct TypeSurvey {
    /// A bit for each target on which the pass may have work.
    targets: u8,
    /// It holds for every function that the pass refuses, and few others.
    pub may_be_refused: bool,
}

/// Whether every target has the type. It is meant to be quick, and misses some that they have.
#[inline(always)]
pub(super) fn is_plain(types: &Types, ty: Type) -> bool {
    matches!(ty, Type::VOID | Type::LABEL | Type::I1 | Type::I16 | Type::I32 | Type::I64)
        || matches!(ty, Type::HALF | Type::FLOAT | Type::DOUBLE | Type::METADATA)
        || types.address_space(ty).is_some()
}

impl TypeSurvey {
    pub fn of(types: &Types, environment: &Environment, function: &Function) -> Self {
        let (Function { body, pools, .. }, mut survey) = (function, Self::default());
        let (mut seen, mut last) = (FxHashSet::default(), Type::VOID);
        let results = body.insts.values().map(|inst| inst.ty).chain(body.params.values().map(|param| param.ty));
        for ty in results.chain(pools.constants.iter().map(|(_, constant)| constant.ty)) {
            if !is_plain(types, ty) && std::mem::replace(&mut last, ty) != ty && seen.insert(ty) {
                let registers = survey.visit(types, ty, &mut 0);
                survey.may_be_refused |= registers > MAX_REGISTERS as u64;
            }
        }
        for (inst, data) in &body.insts {
            if scalable_layout(types, data.op).is_some() {
                survey = Self { targets: EVERY_TARGET, may_be_refused: true };
            } else if seen.is_empty() {
                continue;
            } else if atomic_type(function, inst).is_some_and(|ty| !is_plain(types, ty)) {
                survey = Self { targets: EVERY_TARGET, may_be_refused: true };
            } else if packs_masks(types, function, inst) {
                survey.targets = EVERY_TARGET;
            } else {
                survey.may_be_refused |= matches!(data.op, Op::CallBr(_)) || data.op.is_exception_pad();
            }
        }
        let is_suspect = || environment.symbols.iter().any(|it| it.external_name().is_some_and(is_suspect_intrinsic));
        let may_be_refused = survey.targets != 0
            && (survey.may_be_refused || environment.module.data_layout.is_big_endian || is_suspect());
        Self { may_be_refused, ..survey }
    }

    pub fn needs_legalizing(self, target: Target) -> bool {
        self.targets >> target as u8 & 1 == 1
    }

    /// Gives no less than the number of registers that the type takes on any target.
    fn visit(&mut self, types: &Types, ty: Type, visits: &mut u32) -> u64 {
        *visits += 1;
        if *visits > MAX_VISITS {
            self.targets = EVERY_TARGET;
            return u64::MAX;
        }
        for &target in Target::ALL {
            self.targets |= u8::from(Rules::of(target).types.is_legal(types, ty) == Some(false)) << target as u8;
        }
        match types[ty] {
            TypeData::Vector { shape, .. } if shape.scalable => u64::MAX,
            TypeData::Vector { element, shape } => {
                // Only the vector's own legality counts.
                let targets = self.targets;
                let registers = self.visit(types, element, visits);
                self.targets = targets;
                registers.saturating_mul(shape.lanes.into())
            }
            TypeData::Array { element, length } => self.visit(types, element, visits).saturating_mul(length.max(1)),
            ref data @ TypeData::Struct(_) => {
                data.children().fold(1, |sum: u64, field| sum.saturating_add(self.visit(types, field, visits)))
            }
            TypeData::Int(bits) => bits.div_ceil(WORD_BITS).into(),
            _ if is_exotic_float(types, ty) => u64::MAX,
            _ => 1,
        }
    }
}
