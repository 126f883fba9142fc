//! Functions: their parameters, blocks and instructions.

use std::fmt;
use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, SecondaryMap};
use smallvec::SmallVec;

use crate::keywords::keywords;
use crate::{
    Attributes, Block, Bundle, Call, CallSite, ConstantKind, FunctionHeader, Inst, InstData, Interner, List, Op, Param,
    Path, Pool, Pools, SymbolSlot, SyncScope, Type, Value, ValueKind,
};

/// A definition, or a declaration if it has no blocks.
#[derive(Clone, Debug)]
pub struct Function {
    pub header: FunctionHeader,
    pub body: Body,
    pub pools: Pools,
}

impl Function {
    #[inline]
    pub fn value_type(&self, value: Value) -> Type {
        self.body.value_type(&self.pools, value)
    }

    /// The global that a call, invoke or callbr calls directly.
    pub fn callee(&self, inst: Inst) -> Option<SymbolSlot> {
        self.body[inst].op.call()?;
        if let ConstantKind::Global(slot) = self.pools.constant_kind(self.body.operands(inst)[0])? {
            Some(*slot)
        } else {
            None
        }
    }
}

/// Data flow is stored apart from order: an instruction exists in `insts`, and runs if a block of `layout` lists it.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub params: PrimaryMap<Param, ParamData>,
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The blocks in printing order, the entry first.
    pub layout: Vec<Block>,
    pub insts: PrimaryMap<Inst, InstData>,
    pub inst_lists: Pool<Inst>,
    pub operands: Pool<Value>,
    pub calls: PrimaryMap<Call, CallSite>,
    pub argument_attributes: Pool<Attributes>,
    pub bundles: Pool<Bundle>,
    pub paths: Interner<Path, SmallVec<[u32; 4]>>,
    /// The first instruction of each run that a transform wrote in place of one, with that one. In ascending order.
    pub origins: Vec<(Inst, Inst)>,
    scopes: Vec<Box<[u8]>>,
    /// Spellings, each ended by a NUL, which no name may hold.
    names: String,
}

#[derive(Clone, Copy, Debug)]
pub struct ParamData {
    pub ty: Type,
    pub attributes: Attributes,
    pub name: Name,
}

#[derive(Clone, Copy, Debug)]
pub struct BlockData {
    pub insts: List<Inst>,
    pub name: Name,
}

/// What the source calls a local value; see [`Body::spelling`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name(u32);

impl Name {
    /// For values that a transform made, and instructions without a result.
    pub const NONE: Self = Self(u32::MAX);
    pub const MAX_NUMBER: u32 = (1 << 31) - 2;

    pub fn numbered(number: u32) -> Self {
        debug_assert!(number <= Self::MAX_NUMBER);
        Self(number << 1 | 1)
    }
}

keywords!(
    /// What a transform calls a block that it made. The printer adds a number where the name is taken.
    Stem {
        Flow = "Flow", Case = "Case", Dispatch = "Dispatch", Return = "Return", Trap = "Trap",
        Copy = "Copy", Fill = "Fill", Move = "Move", Forward = "Forward", Backward = "Backward", Done = "Done",
        Divide = "Divide", Multiply = "Multiply", Lane = "Lane", Returned = "Returned",
    }
);

/// Stems take the highest even codes, which no offset into a function's names reaches.
const FIRST_STEM: u32 = u32::MAX - 255;

impl From<Stem> for Name {
    fn from(stem: Stem) -> Self {
        Self(FIRST_STEM + 2 * stem as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling<'a> {
    None,
    Number(u32),
    /// As in the source, with any quotes but without `%`.
    Text(&'a str),
    Stem(Stem),
}

impl fmt::Display for Spelling<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("<unnamed>"),
            Self::Number(number) => write!(f, "%{number}"),
            Self::Text(text) => write!(f, "%{text}"),
            Self::Stem(stem) => write!(f, "%{stem}"),
        }
    }
}

impl Body {
    pub fn entry(&self) -> Block {
        self.layout[0]
    }

    #[inline]
    pub fn block_insts(&self, block: Block) -> &[Inst] {
        &self.inst_lists[self.blocks[block].insts]
    }

    /// Every instruction that runs, in layout order.
    pub fn placed_insts(&self) -> impl Iterator<Item = Inst> {
        self.layout.iter().flat_map(|&block| self.block_insts(block).iter().copied())
    }

    /// The block of each instruction that runs.
    pub fn homes(&self) -> SecondaryMap<Inst, Option<Block>> {
        let mut homes = SecondaryMap::with_capacity(self.insts.len());
        for &block in &self.layout {
            self.block_insts(block).iter().for_each(|&inst| homes[inst] = Some(block));
        }
        homes
    }

    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        &self.operands[self.insts[inst].operands]
    }

    pub fn terminator(&self, block: Block) -> Option<Inst> {
        self.block_insts(block).last().copied().filter(|&inst| self[inst].op.is_terminator())
    }

    pub fn phis(&self, block: Block) -> &[Inst] {
        let insts = self.block_insts(block);
        &insts[..insts.iter().take_while(|&&inst| matches!(self[inst].op, Op::Phi(_))).count()]
    }

    /// One for each edge, so a block may be listed twice.
    pub fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        let operands = self.terminator(block).map_or(&[][..], |inst| self.operands(inst));
        operands.iter().filter_map(|operand| operand.as_block())
    }

    /// The values of a phi, each with the block it comes from.
    pub fn incoming(&self, phi: Inst) -> impl Iterator<Item = (Value, Block)> {
        self.operands(phi).chunks_exact(2).filter_map(|pair| Some((pair[0], pair[1].as_block()?)))
    }

    /// The arguments of a call, invoke or callbr; none for any other instruction.
    pub fn arguments(&self, inst: Inst) -> &[Value] {
        match self[inst].op.call() {
            Some(call) => &self.operands(inst)[1..][..self.calls[call].argument_attributes.len()],
            None => &[],
        }
    }

    #[inline]
    pub fn value_type(&self, pools: &Pools, value: Value) -> Type {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst].ty,
            ValueKind::Param(param) => self.params[param].ty,
            ValueKind::Constant(constant) => pools.constants[constant].ty,
            ValueKind::Block(_) => Type::LABEL,
        }
    }

    /// For a table of all values: where each kind begins, as [`Value::place_among`] takes that, and the length.
    pub fn value_table(&self, pools: &Pools) -> ([usize; 4], usize) {
        let constants = self.insts.len() + self.params.len();
        let blocks = constants + pools.constants.iter().len();
        ([0, self.insts.len(), constants, blocks], blocks + self.blocks.len())
    }

    /// The instruction that a transform wrote this one for, or else this one.
    pub fn origin(&self, inst: Inst) -> Inst {
        self.origins[..self.origins.partition_point(|run| run.0 <= inst)].last().map_or(inst, |run| run.1)
    }

    pub fn add_name(&mut self, spelling: &str) -> Name {
        let name = Name((self.names.len() as u32) << 1);
        self.names.push_str(spelling);
        self.names.push('\0');
        name
    }

    /// Every spelling that has been added.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.split_terminator('\0')
    }

    #[inline]
    pub fn spelling(&self, value: impl Into<Value>) -> Spelling<'_> {
        self.spell(match value.into().kind() {
            ValueKind::Inst(inst) => self.insts[inst].name,
            ValueKind::Param(param) => self.params[param].name,
            ValueKind::Block(block) => self.blocks[block].name,
            ValueKind::Constant(_) => Name::NONE,
        })
    }

    #[inline]
    pub fn spell(&self, name: Name) -> Spelling<'_> {
        match name {
            Name::NONE => Spelling::None,
            Name(bits) if bits & 1 == 1 => Spelling::Number(bits >> 1),
            Name(bits @ FIRST_STEM..) => Spelling::Stem(Stem::ALL[(bits - FIRST_STEM) as usize / 2]),
            Name(bits) => {
                let rest = &self.names[bits as usize >> 1..];
                Spelling::Text(&rest[..rest.bytes().position(|byte| byte == 0).unwrap_or(rest.len())])
            }
        }
    }

    /// `None` if the function already has 255 named scopes, which is LLVM's limit too.
    pub fn add_scope(&mut self, name: &[u8]) -> Option<SyncScope> {
        let index = self.scopes.iter().position(|scope| **scope == *name).unwrap_or(self.scopes.len());
        let scope = SyncScope(u8::try_from(index + 1).ok()?);
        if index == self.scopes.len() {
            self.scopes.push(name.into());
        }
        Some(scope)
    }

    /// `None` for the whole system.
    pub fn scope_name(&self, scope: SyncScope) -> Option<&[u8]> {
        usize::from(scope.0).checked_sub(1).map(|index| &*self.scopes[index])
    }

    /// Empties the body and keeps its memory.
    pub fn clear(&mut self) {
        self.params.clear();
        self.blocks.clear();
        self.layout.clear();
        self.insts.clear();
        self.inst_lists.clear();
        self.operands.clear();
        self.calls.clear();
        self.argument_attributes.clear();
        self.bundles.clear();
        self.paths.clear();
        self.origins.clear();
        self.scopes.clear();
        self.names.clear();
    }
}

impl Index<Inst> for Body {
    type Output = InstData;

    #[inline]
    fn index(&self, inst: Inst) -> &InstData {
        &self.insts[inst]
    }
}

impl IndexMut<Inst> for Body {
    fn index_mut(&mut self, inst: Inst) -> &mut InstData {
        &mut self.insts[inst]
    }
}
