//! Points the source's uses at the values that reach them in the new CFG.

use cranelift_entity::SecondaryMap;
use lowerdb_ir::{Block, ConstantKind, Dominators, Inst, Metadata, MetadataData, Name, Op, Value};
use smallvec::SmallVec;

use super::draft::Draft;
use super::refusals::check_phi_allowed;
use super::values::Values;
use crate::Refusal;

/// Mends each use that its definition no longer dominates, but for those in the phis of the changed blocks.
pub(super) fn repair(values: &mut Values, is_changed: &SecondaryMap<Block, bool>) -> Result<(), Refusal> {
    let (body, mut broken) = (values.draft.body(), Vec::new());
    for &block in &body.layout {
        for &user in body.block_insts(block) {
            let operands = body.operands(user);
            let is_phi = matches!(body[user].op, Op::Phi(_));
            for (index, &operand) in operands.iter().enumerate().filter(|_| !(is_phi && is_changed[block])) {
                let Some(value) = operand.as_inst() else { continue };
                let site = if is_phi { operands[index + 1].as_block().unwrap_or(block) } else { block };
                broken.extend((!values.reaches(operand, site)).then_some((user, index, value, site)));
            }
        }
    }
    for (user, index, value, site) in broken {
        check_phi_allowed(values.draft, value, user)?;
        let carried = values.seen_from(value.into(), site);
        values.draft.operands_mut(user)[index] = carried;
    }
    Ok(())
}

/// A debug record follows a phi that other uses have caused, and otherwise loses its value.
pub(super) fn repair_debug_records(values: &mut Values) {
    let (body, pools) = (values.draft.body(), &values.draft.function.pools);
    let wrapped = |operand: &Value| match *pools.constant_kind(*operand)? {
        ConstantKind::Metadata(metadata) => Some(metadata),
        _ => None,
    };
    if !pools.constants.iter().any(|(_, constant)| matches!(constant.kind, ConstantKind::Metadata(_))) {
        return;
    }
    let mut broken = Vec::new();
    for &block in &body.layout {
        let operands = body.block_insts(block).iter().flat_map(|&inst| body.operands(inst));
        let mut nodes: SmallVec<[Metadata; 8]> = operands.filter_map(wrapped).collect();
        while let Some(node) = nodes.pop() {
            match pools.metadata(node) {
                MetadataData::ArgList(members) => nodes.extend_from_slice(&pools.metadata_lists[members]),
                MetadataData::Value(value) if !values.reaches(value, block) => broken.push((node, value, block)),
                _ => {}
            }
        }
    }
    for (node, value, block) in broken {
        let ty = values.draft.function.value_type(value);
        let value = values.already_seen_from(value, block).unwrap_or_else(|| values.draft.poison(ty));
        values.draft.function.pools.set_metadata(node, MetadataData::Value(value));
    }
}

/// Removes the phis that have been left with one edge. A new phi that replaces one takes over its name.
pub(super) fn remove_trivial_phis(draft: &mut Draft, dominators: &Dominators) {
    let (mut replacements, mut has_any) = (SecondaryMap::<Inst, Option<Value>>::new(), false);
    for &block in dominators.reverse_post_order() {
        let body = &mut draft.function.body;
        if !draft.retargeted[block] || body.phis(block).first().is_none_or(|&phi| body.operands(phi).len() != 2) {
            continue;
        }
        let insts = body.block_insts(block).to_vec();
        let (phis, rest) = insts.split_at(body.phis(block).len());
        for &phi in phis {
            let value = body.operands(phi)[0];
            let value = value.as_inst().and_then(|inst| replacements[inst]).unwrap_or(value);
            if let Some(heir) =
                value.as_inst().filter(|&it| body[it].name == Name::NONE && matches!(body[it].op, Op::Phi(_)))
            {
                body[heir].name = body[phi].name;
            }
            (replacements[phi], has_any) = (Some(value), true);
        }
        draft.set_insts(block, rest.iter().copied());
    }
    if has_any {
        draft.builder().replace_uses(|value| replacements[value.as_inst()?]);
    }
}
