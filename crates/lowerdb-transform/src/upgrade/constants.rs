//! Instructions for the expressions that LLVM has stopped having as constants.

use cranelift_entity::EntityRef;
use lowerdb_ir::{Constant, ConstantKind, Function, Inst, Op, Type, Types, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::writer::Writer;

/// LLVM's name for such an instruction. Having one keeps the numbers by which a `blockaddress` knows the blocks.
const STEM: &str = "constexpr";

pub(super) struct Computer<'a> {
    types: &'a Types,
    source: &'a Function,
    /// By constant: whether it is or holds such an expression.
    is_retired: Vec<bool>,
    /// For the current user.
    computed: FxHashMap<Constant, Value>,
    taken_names: FxHashSet<&'a str>,
    names_tried: usize,
}

fn parts(kind: &ConstantKind) -> Vec<Constant> {
    match kind {
        ConstantKind::Aggregate(members) => members.to_vec(),
        ConstantKind::Splat(lane) => vec![*lane],
        ConstantKind::Expr(expression) => expression.operands.iter().filter_map(|it| it.as_constant()).collect(),
        _ => Vec::new(),
    }
}

impl<'a> Computer<'a> {
    pub(super) fn new(types: &'a Types, source: &'a Function) -> Self {
        let mut is_retired = Vec::<bool>::new();
        // A constant is interned after its parts.
        for (_, constant) in source.pools.constants.iter() {
            let is_own = matches!(&constant.kind, ConstantKind::Expr(it) if !it.op.is_constant_expression());
            is_retired.push(is_own || parts(&constant.kind).iter().any(|part| is_retired[part.index()]));
        }
        let taken_names =
            source.body.names().filter(|name| name.contains(STEM)).map(|it| it.trim_matches('"')).collect();
        Self { types, source, is_retired, computed: FxHashMap::default(), taken_names, names_tried: 0 }
    }

    /// Writes what an instruction needs before it, and gives whether that is anything. Those of all phis come before
    /// the function's first instruction, which is safe as the parser lets none of them trap.
    pub(super) fn compute_operands(&mut self, writer: &mut Writer, inst: Inst) -> bool {
        let (body, before) = (&self.source.body, writer.function.body.insts.len());
        if body.block_insts(body.entry()).first() == Some(&inst) {
            body.layout.iter().flat_map(|&block| body.phis(block)).for_each(|&phi| self.replace_operands(writer, phi));
        }
        if !matches!(body[inst].op, Op::Phi(_)) {
            self.replace_operands(writer, inst);
        }
        self.computed = FxHashMap::default();
        writer.function.body.insts.len() > before
    }

    fn replace_operands(&mut self, writer: &mut Writer, user: Inst) {
        let body = &self.source.body;
        for (index, operand) in body.operands(user).iter().enumerate() {
            if let Some(constant) = operand.as_constant() {
                let value = self.value(writer, constant);
                writer.function.body.operands[body[user].operands][index] = value;
            }
        }
    }

    /// The limit on the nesting of constants bounds the recursion.
    fn value(&mut self, writer: &mut Writer, constant: Constant) -> Value {
        if !self.is_retired[constant.index()] {
            return constant.into();
        }
        if let Some(&value) = self.computed.get(&constant) {
            return value;
        }
        let data = &self.source.pools.constants[constant];
        let values: Vec<_> = parts(&data.kind).into_iter().map(|part| self.value(writer, part)).collect();
        let value = match &data.kind {
            ConstantKind::Expr(expression) => self.write(writer, expression.op, data.ty, &values),
            ConstantKind::Splat(_) => self.splat(writer, data.ty, values[0]),
            _ => self.assemble(writer, data.ty, &values),
        };
        self.computed.insert(constant, value);
        value
    }

    fn assemble(&mut self, writer: &mut Writer, ty: Type, members: &[Value]) -> Value {
        let poison = writer.function.pools.poison(ty).into();
        members.iter().zip(0u32..).fold(poison, |so_far, (&member, index)| {
            if self.types.shape(ty).is_some() {
                let lane = writer.int(32, index.into());
                return self.write(writer, Op::InsertElement, ty, &[so_far, member, lane]);
            }
            let path = writer.function.body.paths.intern([index][..].into());
            self.write(writer, Op::InsertValue(path), ty, &[so_far, member])
        })
    }

    fn splat(&mut self, writer: &mut Writer, ty: Type, lane: Value) -> Value {
        let (first, types) = (self.assemble(writer, ty, &[lane]), self.types);
        let mask = types.vector(Type::I32, types.shape(ty).expect("a splat is a vector"));
        let mask = writer.function.pools.zero(types, mask).into();
        self.write(writer, Op::ShuffleVector, ty, &[first, first, mask])
    }

    fn write(&mut self, writer: &mut Writer, op: Op, ty: Type, operands: &[Value]) -> Value {
        let name = loop {
            let name = if self.names_tried == 0 { STEM.into() } else { format!("{STEM}{}", self.names_tried) };
            self.names_tried += 1;
            if !self.taken_names.contains(&*name) {
                break writer.function.body.add_name(&name);
            }
        };
        let (inst, value) = (writer.function.body.insts.next_key(), writer.push(op, ty, operands));
        writer.function.body[inst].name = name;
        value
    }
}
