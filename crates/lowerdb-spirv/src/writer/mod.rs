//! Writes one fragment. It knows SPIR-V's types and instructions, and nothing of LLVM's.

mod atomics;
mod constants;
mod control;
mod finish;
mod operations;
mod types;
mod warps;

use std::hash::BuildHasher;

use hashbrown::HashTable;
use lowerdb_ir::MetadataSlot;
use lowerdb_target::Dialect;
use rspirv::spirv::{Capability, Decoration, Op, OpenclStd100Op};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::Api;
use crate::code::{Code, Id, IdKind, MAX_WORDS, Word, string, words};
use crate::fragment::{Fragment, MAX_MESSAGES, Reference, Referent, Site};
use crate::needs::{Need, capability_of};
use crate::shader::provided::Setting;
use crate::shader::{Frame, Latitude, Region};

pub(crate) use atomics::{AtomicAccess, LOCAL_AND_GLOBAL, Order, Update};
pub(crate) use control::{Ends, Loop, Selection, Vals};
pub(crate) use operations::Sign;
pub(crate) use types::{Image, Member, Shape, Ty};
pub(crate) use warps::{Peers, Warps};

/// A value with its type.
#[derive(Clone, Copy)]
pub(crate) struct Val {
    pub id: Id,
    pub ty: Ty,
}

impl From<Val> for Word {
    fn from(value: Val) -> Self {
        Self::Value(value.id, value.ty)
    }
}

/// Why something cannot be translated; `None` if that has been said where its operand was made.
#[derive(Clone)]
pub(crate) struct Refused(pub Option<String>);

pub(crate) type Outcome<T = Val> = Result<T, Refused>;

pub(crate) fn refuse<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Refused(Some(message.into())))
}

/// Each message is given once for a function.
fn note(messages: &mut Vec<(Site, String)>, site: Site, message: String) {
    if messages.len() < MAX_MESSAGES && messages.iter().all(|(_, earlier)| *earlier != message) {
        messages.push((site, message));
    }
}

pub(crate) struct Writer {
    pub fragment: Fragment,
    pub api: Api,
    /// A routine serves all dialects but that of shaders alike.
    pub dialect: Dialect,
    /// Only a routine may depend on it.
    pub setting: Setting,
    pub warps: Warps,
    /// The variable that pointers to `StorageBuffer` lead into.
    pub region: Option<Region>,
    /// What is being translated.
    pub site: Site,
    /// The integer as wide as a pointer.
    pub size: Ty,
    /// Whether operations are written as constants, as an initializer needs them.
    pub is_initializer: bool,
    /// Whether the function has a `freeze`. SPIR-V has no poison and so no such instruction, but runtimes that are
    /// built on LLVM make poison of its undefined values. So here none is written that can be avoided.
    pub avoids_undefined: bool,
    /// The image and the sampler of each sampled image. Such an id is never written.
    pub sampled_images: FxHashMap<Id, [Val; 2]>,
    pub latitude: Latitude,
    pub frame: Frame,
    /// How many selections and loops are open.
    depth: u32,
    /// A function's header, parameters, first label and variables.
    head: Code,
    body: Code,
    /// Of the block that is being written.
    label: Id,
    shapes: types::Shapes,
    items: HashTable<u32>,
    references: FxHashMap<(Referent, bool), usize>,
    /// The pointers that have been cast in this block.
    casts: FxHashMap<(Id, Ty), Id>,
    extended_set: Option<Id>,
    /// The first instruction that was dropped for the sake of an operand.
    unexplained: Option<Site>,
}

impl Writer {
    pub(crate) fn new(api: Api, pointer_bits: u32, expected_words: usize) -> Self {
        Self {
            fragment: Fragment { local_count: 1, ..Fragment::default() },
            api,
            dialect: Dialect::OpenCl,
            setting: Setting::default(),
            warps: Warps::default(),
            region: None,
            latitude: Latitude::default(),
            frame: Frame::default(),
            depth: 0,
            site: Site::default(),
            size: Ty::int(pointer_bits),
            is_initializer: false,
            avoids_undefined: false,
            sampled_images: FxHashMap::default(),
            head: Code::default(),
            body: Code::with_capacity(expected_words),
            label: Id::SYMBOL,
            shapes: types::Shapes::default(),
            items: HashTable::with_capacity(64),
            references: FxHashMap::default(),
            casts: FxHashMap::default(),
            extended_set: None,
            unexplained: None,
        }
    }

    #[inline]
    pub(crate) fn is_vulkan(&self) -> bool {
        self.api == Api::Vulkan
    }

    pub(crate) fn is_shader(&self) -> bool {
        self.dialect == Dialect::Shader
    }

    pub(crate) fn report(&mut self, Refused(message): Refused) {
        match message {
            Some(message) => note(&mut self.fragment.refusals, self.site, message),
            None => _ = self.unexplained.get_or_insert(self.site),
        }
    }

    pub(crate) fn report_unknown_call(&mut self, message: String) {
        note(&mut self.fragment.unknown_calls, self.site, message);
    }

    pub(crate) fn need(&mut self, need: impl Into<Need>) {
        let mut need = need.into();
        if self.is_vulkan() {
            match need.capability() {
                Some(Capability::Float16Buffer) => need = Capability::Float16.into(),
                Some(Capability::DotProductInput4x8Bit | Capability::DotProductInput4x8BitPacked) => return,
                _ if need.in_vulkan().is_some() => {}
                _ => return self.report(Refused(Some(format!("this needs {}, which Vulkan lacks", need.describe())))),
            }
        }
        if self.fragment.needs.iter().all(|&(known, _)| known != need) {
            self.fragment.needs.push((need, self.site));
        }
    }

    pub(crate) fn reference(&mut self, referent: Referent, is_call: bool) -> Id {
        Id::new(IdKind::Reference(self.reference_index(referent, is_call)))
    }

    pub(crate) fn reference_index(&mut self, referent: Referent, is_call: bool) -> usize {
        let all = &mut self.fragment.references;
        let index = *self.references.entry((referent, is_call)).or_insert_with(|| {
            all.push(Reference { referent, is_call, site: self.site, depth: 0 });
            all.len() - 1
        });
        all[index].depth = all[index].depth.max(self.depth);
        index
    }

    #[inline]
    pub(crate) fn local(&mut self) -> Id {
        self.fragment.local_count += 1;
        Id::new(IdKind::Local(self.fragment.local_count - 1))
    }

    /// The instruction must have [`Id::OWN`] for its result.
    fn item(&mut self, op: Op, operands: impl IntoIterator<Item = Word>, decorations: &[&[u32]]) -> Id {
        let start = self.fragment.items.len();
        let fits = self.fragment.items.add(op, operands);
        self.check(op, fits);
        for decoration in decorations {
            let operands = decoration.iter().map(|&word| word.into());
            // Only a block has an offset, and that has one member.
            let member = (decoration[0] == Decoration::Offset as u32).then_some(Word::Literal(0));
            let op = if member.is_some() { Op::MemberDecorate } else { Op::Decorate };
            self.fragment.items.add(op, words![Id::OWN].into_iter().chain(member).chain(operands));
        }
        let fragment = &self.fragment;
        let (words, new) = (|&index: &u32| &fragment.items.words()[fragment.item(index as usize)], start..);
        let (new, hash) = (&fragment.items.words()[new], |words: &[u32]| FxBuildHasher.hash_one(words));
        if let Some(&index) = self.items.find(hash(new), |index| words(index) == new) {
            self.fragment.items.truncate(start);
            return Id::new(IdKind::Item(index as usize));
        }
        let index = fragment.item_ends.len();
        self.items.insert_unique(hash(new), index as u32, |index| hash(words(index)));
        self.fragment.item_ends.push(self.fragment.items.len() as u32);
        Id::new(IdKind::Item(index))
    }

    /// An item that is a value.
    pub(crate) fn shared(
        &mut self,
        op: Op,
        ty: Ty,
        operands: impl IntoIterator<Item = impl Into<Word>>,
        decorations: &[&[u32]],
    ) -> Val {
        let start = words![self.type_id(ty), Id::OWN];
        Val { id: self.item(op, start.into_iter().chain(operands.into_iter().map(Into::into)), decorations), ty }
    }

    #[inline]
    fn check(&mut self, op: Op, fits: bool) {
        if let Some(capability) = capability_of(op) {
            self.need(capability);
        }
        if (Op::GroupNonUniformElect as u32..=Op::GroupNonUniformQuadSwap as u32).contains(&(op as u32))
            && self.is_vulkan()
        {
            self.need(Need::Reconvergence);
        }
        if !fits {
            self.report(Refused(Some(format!("an `Op{op:?}` would pass SPIR-V's limit of {MAX_WORDS} words"))));
        }
    }

    /// An instruction without a result.
    #[inline]
    pub(crate) fn effect(&mut self, op: Op, operands: impl IntoIterator<Item = impl Into<Word>>) -> Val {
        if !self.is_vulkan() {
            return self.plain_effect(op, operands);
        }
        let operands: SmallVec<[Word; 8]> = operands.into_iter().map(Into::into).collect();
        self.shader_effect(op, &operands).unwrap_or_else(|| self.plain_effect(op, operands))
    }

    #[inline]
    pub(crate) fn plain_effect(&mut self, op: Op, operands: impl IntoIterator<Item = impl Into<Word>>) -> Val {
        let fits = self.body.add(op, operands);
        self.check(op, fits);
        Val::NOTHING
    }

    #[inline]
    pub(crate) fn op(&mut self, op: Op, ty: Ty, operands: impl IntoIterator<Item = impl Into<Word>>) -> Val {
        let operands = operands.into_iter().map(Into::into);
        if self.is_initializer {
            return self.constant_op(op, ty, &operands.collect::<Vec<_>>());
        }
        if self.is_vulkan() {
            return self.shader_op(op, ty, &operands.collect::<SmallVec<[_; 8]>>());
        }
        self.plain_op(op, ty, operands)
    }

    /// Just this instruction, whatever the API.
    #[inline]
    pub(crate) fn plain_op(&mut self, op: Op, ty: Ty, operands: impl IntoIterator<Item = impl Into<Word>>) -> Val {
        let (type_id, id) = (self.type_id(ty), self.local());
        self.plain_effect(op, words![type_id, id].into_iter().chain(operands.into_iter().map(Into::into)));
        Val { id, ty }
    }

    pub(crate) fn extended_set(&mut self) -> Id {
        let name = if self.is_vulkan() { "GLSL.std.450" } else { "OpenCL.std" };
        let operands = || words![Id::OWN].into_iter().chain(string(name).map(Word::from));
        let set = self.extended_set.unwrap_or_else(|| self.item(Op::ExtInstImport, operands(), &[]));
        *self.extended_set.insert(set)
    }

    /// An instruction of the `OpenCL.std` set.
    pub(crate) fn extended(&mut self, op: OpenclStd100Op, ty: Ty, operands: impl IntoIterator<Item = Val>) -> Val {
        self.extended_with(op, ty, &operands.into_iter().collect::<Vals>(), None)
    }

    /// The same, for one that may end in a literal.
    pub(crate) fn extended_with(&mut self, op: OpenclStd100Op, ty: Ty, operands: &[Val], literal: Option<u32>) -> Val {
        if self.is_vulkan() {
            return self.shader_extended(op, ty, operands, literal);
        }
        let (start, operands) = (words![self.extended_set(), op as u32], operands.iter().map(|&it| it.into()));
        self.op(Op::ExtInst, ty, start.into_iter().chain(operands).chain(literal.map(Word::from)))
    }

    /// An instruction that stands before the function's code, or a variable's only one.
    pub(crate) fn declare(&mut self, op: Op, ty: Ty, id: Id, operands: impl IntoIterator<Item = Word>) -> Val {
        let start = words![self.type_id(ty), id];
        self.head.add(op, start.into_iter().chain(operands));
        Val { id, ty }
    }

    pub(crate) fn declare_plainly(&mut self, op: Op, operands: impl IntoIterator<Item = Word>) {
        self.head.add(op, operands);
    }

    /// A type that no other fragment shares.
    pub(crate) fn own_type(&mut self, op: Op, operands: impl IntoIterator<Item = Word>) -> Id {
        let id = self.local();
        self.head.add(op, words![id].into_iter().chain(operands));
        id
    }

    /// Only what belongs to this fragment alone can be decorated afterwards.
    pub(crate) fn decorate(&mut self, id: Id, decoration: Decoration, operand: Option<u32>) {
        if let IdKind::Local(_) = id.kind() {
            let operands = words![id, decoration as u32].into_iter().chain(operand.map(Word::from));
            self.fragment.decorations.add(Op::Decorate, operands);
        }
    }

    pub(crate) fn name(&mut self, id: Id, name: &str) {
        self.fragment.names.add(Op::Name, words![id].into_iter().chain(string(name).map(Word::from)));
    }

    /// Sets the debug location of what follows.
    #[inline]
    pub(crate) fn locate(&mut self, location: Option<MetadataSlot>) {
        let locations = &mut self.fragment.locations;
        if location.is_some() || locations.last().is_some_and(|last| last.1.is_some()) {
            locations.push((self.body.len() as u32, location));
        }
    }

    pub(crate) fn label(&self) -> Id {
        self.label
    }

    pub(crate) fn start_entry(&mut self, label: Id) {
        self.head.add(Op::Label, [label]);
        self.label = label;
    }

    pub(crate) fn start_block(&mut self, label: Id) {
        self.body.add(Op::Label, [label]);
        self.label = label;
        // Clearing costs the table's capacity, which one large block must not impose on all later ones.
        if self.casts.capacity() > 256 {
            self.casts = FxHashMap::default();
        }
        self.casts.clear();
    }

    /// A phi without its operands, and the offset for [`Writer::set_incoming`] to fill in the first pair.
    pub(crate) fn open_phi(&mut self, ty: Ty, count: usize) -> (Val, usize) {
        let phi = self.op(Op::Phi, ty, std::iter::repeat_n(Id::SYMBOL, 2 * count));
        (phi, self.body.len() - 2 * count)
    }

    /// How many words of code there are.
    pub(crate) fn written(&self) -> usize {
        self.body.len()
    }

    pub(crate) fn fill_hole(&mut self, offset: usize, id: Id) {
        self.body.set(offset, id);
    }

    pub(crate) fn set_incoming(&mut self, offset: usize, value: Id, label: Id) {
        self.body.set(offset, value);
        self.body.set(offset + 1, label);
    }
}

impl Val {
    /// What an instruction without a result gives.
    pub(crate) const NOTHING: Self = Self { id: Id::SYMBOL, ty: Ty::VOID };
}
