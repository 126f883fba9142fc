//! What the linker adds to a Vulkan module when a fragment asks for it: routines, and the variables behind memory.

use std::sync::LazyLock;

use lowerdb_launch::interface::{Field, GROUP_SIZE_IDS, IS_LAVAPIPE_ID, LOCAL_WORDS_ID, STACK_WORDS_ID, TrapRecord};
use parking_lot::Mutex;
use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, OpenclStd100Op as Cl, Scope, StorageClass};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::conversions::Conversion;
use super::groups::Collective;
use super::memory::Access;
use super::{LOCAL_TAG, Warp};
use crate::code::{Id, Word, words};
use crate::fragment::{Data, Fragment, Kind, Referent};
use crate::writer::{Shape, Ty, Val, Vals, Writer};
use crate::{Api, math};
use lowerdb_target::Dialect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Provided {
    Routine(Routine),
    PushConstants,
    GroupSize,
    /// An array of 32-bit words.
    Stack,
    LocalWords,
    /// The same memory in 64-bit words, for atomics alone. It takes an extension to let two arrays overlap.
    LocalLongs,
    LocalWordCount,
    StackWordCount,
    IsLavapipe,
    /// In the buffer of the variables.
    TrapRecord,
    /// In local memory: how many work-items are in the round of a [warp](super::warps), and how many have
    /// [ended](super::departures).
    RoundCounter,
    DoneCounter,
}

/// What the provided things depend on, of the module that they are in.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Setting {
    /// Whether it has [`Provided::LocalLongs`].
    pub has_longs: bool,
    pub is_shader: bool,
    /// Whether some local memory must begin as zeros.
    pub clears_local: bool,
    /// Of its widest warp, or 0.
    pub warp_lanes: u32,
    /// Whether work-items of a kernel wait for each other.
    pub has_barriers: bool,
}

/// A function, with the type that it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Routine {
    /// By its number in `OpenCL.std`.
    Math(u32, Ty),
    Convert(Conversion),
    /// By the number of a built-in variable, with an axis.
    Id(u32, u32),
    /// Through a generic pointer.
    Load(Access),
    Store(Access),
    Collective(Collective),
    Warp(Warp),
    /// Of the work-group, in a module that may have warps.
    Barrier,
    /// What a shader or a vendor's kernel begins with. A shader gives it the threads of a group.
    Prologue,
    /// What a vendor's kernel ends with.
    Epilogue,
    Trap,
    /// Gives an address back, so that lavapipe takes it to differ between work-items.
    Guard,
    /// Gives floats back, so that lavapipe cannot take them for constants.
    Hide(Ty),
}

pub(crate) struct Supply {
    pub name: String,
    pub fragment: Fragment,
}

/// Each is made once in a process, and there are only so many.
static SUPPLIES: LazyLock<Mutex<FxHashMap<(Provided, Setting), &Supply>>> = LazyLock::new(Mutex::default);

impl Provided {
    pub(crate) fn supply(self, setting: Setting) -> &'static Supply {
        let mut supplies = SUPPLIES.lock();
        supplies.entry((self, setting)).or_insert_with(|| {
            let mut w = Writer::new(Api::Vulkan, 64, 0);
            (w.setting, w.dialect) = (setting, if setting.is_shader { Dialect::Shader } else { Dialect::OpenCl });
            let name = self.write(&mut w);
            Box::leak(Box::new(Supply { name: format!("lowerdb.{name}"), fragment: w.finish() }))
        })
    }

    /// Gives its name.
    fn write(self, w: &mut Writer) -> String {
        w.fragment.kind = match self {
            Self::Routine(routine) => return routine.write(w),
            Self::GroupSize | Self::LocalWordCount | Self::StackWordCount | Self::IsLavapipe => Kind::Constant,
            _ => Kind::Variable { is_imported: false },
        };
        match self {
            Self::PushConstants => push_constants(w),
            Self::GroupSize => {
                let sizes = GROUP_SIZE_IDS.map(|id| specialized(w, None, id).into());
                w.declare(Op::SpecConstantComposite, Ty::I32.with_lanes(3), Id::SYMBOL, sizes);
                w.decorate(Id::SYMBOL, Decoration::BuiltIn, Some(BuiltIn::WorkgroupSize as u32));
            }
            Self::LocalWordCount => _ = specialized(w, Some(Id::SYMBOL), LOCAL_WORDS_ID),
            Self::IsLavapipe => _ = specialized(w, Some(Id::SYMBOL), IS_LAVAPIPE_ID),
            Self::StackWordCount => _ = specialized(w, Some(Id::SYMBOL), STACK_WORDS_ID),
            Self::TrapRecord => w.declare_data(Data { size: TrapRecord::BYTES, align: 8, ..Data::default() }),
            Self::RoundCounter | Self::DoneCounter => {
                w.declare_data(Data { is_local: true, size: 4, align: 4, ..Data::default() })
            }
            Self::Stack => {
                let length = w.provided(Self::StackWordCount);
                let array = array(w, Ty::I32, length);
                variable(w, StorageClass::Private, array);
            }
            Self::LocalLongs => local_memory(w, Ty::I64, true),
            _ => local_memory(w, Ty::I32, w.setting.has_longs),
        }
        format!("{self:?}")
    }
}

impl Routine {
    fn write(self, w: &mut Writer) -> String {
        let pointer = w.pointer(StorageClass::Generic, Ty::I8);
        match self {
            Self::Math(number, ty) => {
                let op = Cl::from_u32(number).expect("it was made from one");
                math::write(w, op, ty);
                format!("{op:?}.{ty}")
            }
            Self::Hide(ty) => {
                w.routine(ty, [ty], |w, [float]| w.add_hidden_zero(float));
                format!("hide.{ty}")
            }
            Self::Convert(conversion) => conversion.write(w),
            Self::Id(number, axis) => {
                let built_in = BuiltIn::from_u32(number).expect("it was made from one");
                w.routine(super::ids::type_of(built_in), [], |w, []| w.compute_id(built_in, axis));
                format!("{built_in:?}.{axis}")
            }
            Self::Load(access) => {
                w.routine(access.ty, [pointer], |w, [pointer]| w.dispatch(pointer, |w, it| w.read(it, access)));
                format!("load.{}", access.ty)
            }
            Self::Store(access) => {
                w.routine(Ty::VOID, [pointer, access.ty], |w, [pointer, value]| {
                    w.dispatch(pointer, |w, pointer| w.write(pointer, value, access))
                });
                format!("store.{}", access.ty)
            }
            Self::Guard => {
                w.routine(Ty::I64, [Ty::I64], |w, [address]| w.add_varying_zero(address));
                "guard".to_owned()
            }
            Self::Collective(collective) => collective.write(w),
            Self::Warp(warp) => warp.write(w),
            Self::Barrier => {
                w.routine(Ty::VOID, [], |w, []| w.meet_between_rounds());
                "barrier".to_owned()
            }
            Self::Prologue => {
                w.routine(Ty::VOID, [Ty::I32], |w, [threads]| prologue(w, threads));
                "prologue".to_owned()
            }
            Self::Epilogue => {
                w.routine(Ty::VOID, [], |w, []| w.stay_until_all_are_done());
                "epilogue".to_owned()
            }
            Self::Trap => {
                w.routine(Ty::VOID, [Ty::I32, Ty::I64], Writer::write_trap_record);
                "trap".to_owned()
            }
        }
    }
}

impl Writer {
    pub(crate) fn provided(&mut self, provided: Provided) -> Id {
        self.reference(Referent::Provided(provided), matches!(provided, Provided::Routine(_)))
    }

    /// Makes the fragment a variable, whose place the linker fills in.
    pub(crate) fn declare_data(&mut self, data: Data) {
        self.declare(Op::Constant, Ty::I64, Id::SYMBOL, words![0, 0]);
        self.fragment.kind = Kind::Data(Box::new(data));
    }

    pub(crate) fn call_routine(&mut self, routine: Routine, result: Ty, arguments: &[Val]) -> Val {
        let callee = words![self.provided(Provided::Routine(routine))];
        self.op(Op::FunctionCall, result, callee.into_iter().chain(arguments.iter().map(|&it| it.into())))
    }

    /// Makes the fragment a function that takes no frame.
    pub(crate) fn routine<const N: usize>(
        &mut self,
        result: Ty,
        params: [Ty; N],
        body: impl FnOnce(&mut Self, [Val; N]) -> Val,
    ) {
        let params = self.open_shader_function(result, &params);
        let value = body(self, std::array::from_fn(|index| params[index]));
        self.give(Some(value).filter(|_| result != Ty::VOID));
        self.effect(Op::FunctionEnd, [0u32; 0]);
    }

    /// Gives the parameters, and begins the first block.
    pub(crate) fn open_shader_function(&mut self, result: Ty, params: &[Ty]) -> Vals {
        let ty = self.ty(Shape::Function { result, params: params.into() });
        let operands = words![0, self.type_id(ty)];
        self.declare(Op::Function, result, Id::SYMBOL, operands);
        let mut declare = |&ty: &Ty| {
            let id = self.local();
            self.declare(Op::FunctionParameter, ty, id, [])
        };
        let params = params.iter().map(&mut declare).collect();
        let entry = self.local();
        self.start_entry(entry);
        params
    }

    pub(crate) fn give(&mut self, result: Option<Val>) {
        self.effect(if result.is_some() { Op::ReturnValue } else { Op::Return }, result);
    }

    /// The pointer to an element of a provided variable.
    pub(super) fn element_of(&mut self, variable: Provided, class: StorageClass, ty: Ty, indices: &[Val]) -> Val {
        let (pointer, base) = (self.ty(Shape::Logical(class, ty)), words![self.provided(variable)]);
        self.plain_op(Op::AccessChain, pointer, base.into_iter().chain(indices.iter().map(|&it| it.into())))
    }

    pub(crate) fn pushed(&mut self, field: Field) -> Val {
        let index = Field::all().position(|it| it == field).expect("every field is listed");
        let (ty, index) = (Ty::int(8 * field.bytes()), self.u32(index as u32));
        let pointer = self.element_of(Provided::PushConstants, StorageClass::PushConstant, ty, &[index]);
        self.plain_op(Op::Load, ty, [pointer])
    }
}

fn prologue(w: &mut Writer, threads: Val) -> Val {
    w.prepare_meetings();
    if w.setting.clears_local {
        let (own, words) = (w.launch_value(BuiltIn::LocalInvocationIndex, 0), w.provided(Provided::LocalWordCount));
        let bounds =
            [own, Val { id: words, ty: Ty::I32 }, threads].map(|it| w.compute([it], |[it]| it.resized(Ty::I64)));
        w.count(bounds, |w, word| {
            let (address, zero) = (w.compute([word], |[word]| word * 4 + LOCAL_TAG), w.u32(0));
            let place = w.pointing(address, StorageClass::Workgroup);
            w.store(zero, place, None, false);
        });
        let group = w.u32(Scope::Workgroup as u32);
        w.meet(group);
    }
    Val::NOTHING
}

fn specialized(w: &mut Writer, id: Option<Id>, number: u32) -> Val {
    let id = id.unwrap_or_else(|| w.local());
    w.decorate(id, Decoration::SpecId, Some(number));
    w.declare(Op::SpecConstant, Ty::I32, id, words![1])
}

fn array(w: &mut Writer, element: Ty, length: Id) -> Id {
    let element = w.type_id(element);
    w.own_type(Op::TypeArray, words![element, length])
}

fn variable(w: &mut Writer, class: StorageClass, ty: Id) {
    let pointer = w.own_type(Op::TypePointer, words![class as u32, ty]);
    w.declare_plainly(Op::Variable, words![pointer, Id::SYMBOL, class as u32]);
}

fn lay_out(w: &mut Writer, block: Id, offsets: impl IntoIterator<Item = u32>) {
    w.decorate(block, Decoration::Block, None);
    for (member, offset) in (0u32..).zip(offsets) {
        w.fragment.decorations.add(Op::MemberDecorate, words![block, member, Decoration::Offset as u32, offset]);
    }
}

fn push_constants(w: &mut Writer) {
    let members: Vec<Word> = Field::all().map(|field| w.type_id(Ty::int(8 * field.bytes())).into()).collect();
    let block = w.own_type(Op::TypeStruct, members);
    lay_out(w, block, Field::all().scan(0, |end, field| Some(std::mem::replace(end, *end + field.bytes()))));
    variable(w, StorageClass::PushConstant, block);
}

/// A struct around an array, so that an access is the same whether or not it overlaps another.
fn local_memory(w: &mut Writer, element: Ty, overlaps: bool) {
    let mut length = w.provided(Provided::LocalWordCount);
    if element == Ty::I64 {
        for (op, operand) in [(Op::IAdd, 1), (Op::UDiv, 2)] {
            let (id, operand) = (w.local(), w.u32(operand));
            length = w.declare(Op::SpecConstantOp, Ty::I32, id, words![op as u32, length, operand]).id;
        }
    }
    let array = array(w, element, length);
    let block = w.own_type(Op::TypeStruct, words![array]);
    variable(w, StorageClass::Workgroup, block);
    if overlaps {
        w.need(Capability::WorkgroupMemoryExplicitLayoutKHR);
        w.decorate(array, Decoration::ArrayStride, Some(element.bytes() as u32));
        w.decorate(Id::SYMBOL, Decoration::Aliased, None);
        lay_out(w, block, [0]);
    }
}
