//! The form that a legalized function must have. The legal types are spelled out here apart from the product's tables.

use std::collections::HashSet;

use lowerdb::Target;
use lowerdb_ir::{CastOp, Function, Inst, Op, Type, TypeData, Types};

fn is_legal(types: &Types, target: Target, ty: Type) -> bool {
    let (spelled, has_bytes) =
        (types.display(types.scalar(ty)).to_string(), matches!(target, Target::OpenCl | Target::Vulkan));
    let Some(lanes) = types.shape(ty).map(|shape| shape.lanes) else {
        return match (&types[ty], &*spelled) {
            (data @ (TypeData::Struct(_) | TypeData::Array { .. }), _) => {
                data.children().all(|it| is_legal(types, target, it))
            }
            (_, "i8") => has_bytes,
            (_, "bfloat") => target == Target::Nvptx,
            _ => "void label ptr i1 i16 i32 i64 half float double".split(' ').any(|it| it == spelled),
        };
    };
    match (target, &*spelled, lanes) {
        (Target::Nvptx, "i16" | "half" | "bfloat", 2) | (Target::Nvptx, "i8", 4) => true,
        (Target::Amdgpu, "i16" | "half", 2 | 4 | 8 | 16 | 32) | (Target::Amdgpu, "i32" | "float", 2..=12 | 16 | 32) => {
            true
        }
        (Target::Amdgpu, "i64" | "double", 2..=4 | 8 | 16) => true,
        (Target::OpenCl, _, 2..=4 | 8 | 16) | (Target::Vulkan, _, 2..=4) => {
            spelled != "ptr" && is_legal(types, target, types.scalar(ty))
        }
        _ => false,
    }
}

/// With `has_boundary`, conversions may have any types.
pub(super) fn check(types: &Types, target: Target, function: &Function, has_boundary: bool) -> Result<(), String> {
    let body = &function.body;
    let made_by = |inst: Inst, operand: usize| body.operands(inst)[operand].as_inst().map(|it| body[it].op);
    let used: HashSet<_> = body.placed_insts().flat_map(|inst| body.operands(inst)).copied().collect();
    for inst in body.placed_insts() {
        let (op, name) = (body[inst].op, body.spelling(inst));
        let operands = body.operands(inst).iter().take(if op == Op::ShuffleVector { 2 } else { usize::MAX });
        let all = operands.map(|&it| function.value_type(it)).chain([body[inst].ty]);
        let illegal: Vec<_> = all.filter(|&ty| !is_legal(types, target, ty)).collect();
        let is_excused = match op {
            Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::Bitcast, _) | Op::Call(_) | Op::Ret
                if has_boundary =>
            {
                true
            }
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => has_boundary,
            Op::Binary(op, _) => has_boundary && matches!(op.keyword(), "shl" | "lshr" | "or"),
            Op::Load(_) | Op::Store(_) => illegal == [Type::I8],
            Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt, _) => {
                illegal == [Type::I8] && (body[inst].ty == Type::I8 || matches!(made_by(inst, 0), Some(Op::Load(_))))
            }
            _ => false,
        };
        if !illegal.is_empty() && !is_excused {
            return Err(format!("{name}: `{}` on {}", op.keyword(), types.display(illegal[0])));
        }
        let is_new = !name.to_string().starts_with("%v") || name.to_string().contains(".part");
        if is_new && body[inst].ty != Type::VOID && !matches!(op, Op::Call(_)) && !used.contains(&inst.into()) {
            return Err(format!("{name} is not used"));
        }
    }
    Ok(())
}
