//! The handles of a shader's buffers: their types, the intrinsics on them, and the variables that keep them.

use lowerdb_analysis::{FlatType, Origin, PartKind, ResourceCall, element_stride, is_handle};
use lowerdb_ir::{Attribute, ConstantKind, Inst, Op, StructType, Type, TypeData, Value};
use rspirv::spirv::{Dim, Op as Spv, Scope, StorageClass};

use super::Translator;
use super::regions::{MAX_ARRAY_LENGTH, Root};
use crate::fragment::Referent;
use crate::resource::{Declared, Layout, Slot, Source, Texels};
use crate::writer::{Order, Outcome, Sign, Ty, Update, Val, refuse};

const UNIFORM: u32 = StorageClass::Uniform as u32;
const STORAGE: u32 = StorageClass::StorageBuffer as u32;
const BUFFER: u32 = Dim::DimBuffer as u32;

impl Translator<'_> {
    /// The offsets of a constant buffer's members, and its size. clang pads them for HLSL's rules, under which a vector
    /// of three lanes takes no more room than those, though the data layout would give it four.
    pub(super) fn constant_block(&self, handle: Type) -> Outcome<(Vec<u64>, u64)> {
        if let TypeData::Target(target) = &self.types[handle]
            && let (b"spirv.VulkanBuffer", &[block], [UNIFORM, _]) = (&*target.name, &*target.types, &*target.integers)
            && matches!(self.types[block], TypeData::Struct(StructType { packed: true, .. }))
            && let 1..=0xffff_ffff = self.flat(block)?.size
        {
            let (mut offsets, mut end) = (Vec::new(), 0);
            for member in self.types[block].children() {
                let is_padding = matches!(&self.types[member], TypeData::Target(target) if target.is_padding());
                offsets.extend((!is_padding).then_some(end));
                end += self.machine.layout.footprint(self.types, member).map_or(self.flat(member)?.size, |it| it.size);
            }
            return Ok((offsets, end));
        }
        refuse(format!("`{}` is not a constant buffer as clang 22 writes one", self.types.display(handle)))
    }

    pub(super) fn layout_of(&self, handle: Type) -> Outcome<Layout> {
        let unknown = || refuse(format!("`{}` is not a resource that lowerdb knows", self.types.display(handle)));
        let TypeData::Target(target) = &self.types[handle] else { return unknown() };
        match (&*target.name, &*target.types, &*target.integers) {
            (b"spirv.VulkanBuffer", _, [UNIFORM, _]) => {
                self.constant_block(handle).map(|(_, size)| Layout::Uniform { size })
            }
            (b"spirv.VulkanBuffer", &[contents], &[STORAGE, writes]) => {
                let element = self.flat(if let TypeData::Array { element, .. } = self.types[contents] {
                    element
                } else {
                    contents
                })?;
                let unit = if element.size.is_multiple_of(2) && self.has_halves(element) { Ty::I16 } else { Ty::I32 };
                match element.size {
                    stride @ 1..=0xffff_ffff => Ok(Layout::Storage { unit, stride, is_writable: writes != 0 }),
                    _ => unknown(),
                }
            }
            (
                name @ (b"spirv.Image" | b"spirv.SignedImage"),
                &[lane],
                &[BUFFER, _, 0, 0, sampled @ (1 | 2), format],
            ) => {
                let lanes =
                    [(Type::FLOAT, Ty::FLOAT), (Type::I32, Ty::I32), (Type::HALF, Ty::HALF), (Type::I16, Ty::I16)];
                let Some((_, lane)) = lanes.into_iter().find(|it| it.0 == lane) else {
                    return refuse("a typed buffer must hold numbers of 16 or 32 bits; use a structured one");
                };
                let texels = Texels {
                    lane,
                    is_signed: name == b"spirv.SignedImage" && lane.is_int(),
                    is_writable: sampled == 2,
                    format,
                };
                if format == 0 || texels.stated_lanes().is_some() { Ok(Layout::Texels(texels)) } else { unknown() }
            }
            _ => unknown(),
        }
    }

    /// Whether some number in it is not made of whole words.
    fn has_halves(&self, flat: &FlatType) -> bool {
        let is_narrow = |ty| self.types.primitive_bits(self.types.scalar(ty)) == Some(16);
        let (mut pending, mut seen) = (vec![flat], rustc_hash::FxHashSet::default());
        while let Some(flat) = pending.pop() {
            for part in &flat.parts {
                match &part.kind {
                    &PartKind::Leaf(ty) if is_narrow(ty) => return true,
                    PartKind::Row(element) if seen.insert(element.ty) => pending.push(element),
                    _ => {}
                }
            }
        }
        false
    }

    /// `None` for any instruction that has nothing to do with a handle.
    pub(super) fn resource_instruction(&mut self, inst: Inst) -> Option<Outcome> {
        let (data, regions) = (self.body[inst], self.regions.as_ref()?);
        if regions.provenance.escapes_at(inst) {
            let subject = "a resource, or a pointer into one or into a `static` variable,";
            return Some(refuse(format!("{subject} cannot be handed to this `{}`", data.op.keyword())));
        }
        Some(match (data.op, self.body.operands(inst), ResourceCall::of(regions.subject, inst)) {
            (.., Some(call)) => self.resource_call(inst, call),
            (Op::Load(_), ..) if is_handle(self.types, data.ty) => self.held_handle(inst),
            (Op::Store(_), &[value, pointer], _) if is_handle(self.types, self.type_of(value)) => {
                self.keep_handle(value, pointer)
            }
            _ => return None,
        })
    }

    /// One that is never used needs no origin.
    fn held_handle(&mut self, load: Inst) -> Outcome {
        let start = match self.reach(load.into()).origins[..] {
            [origin @ Origin::Held(..)] => self.root(origin).and_then(|root| self.start_of(root))?,
            _ => 0,
        };
        Ok(self.w.int(Ty::I64, start))
    }

    /// Nothing is stored, since a handle that is loaded is known by where from.
    fn keep_handle(&mut self, handle: Value, pointer: Value) -> Outcome {
        let (handle, pointer) = (self.reach(handle), self.reach(pointer));
        match (&handle.origins[..], pointer.place()) {
            _ if handle.origins.is_empty() || pointer.origins.iter().all(|&it| it == Origin::Addressed) => {}
            (&[Origin::Bound(call)], Some((slot, offset))) => {
                let (resource, holder) =
                    (self.bound_resource(call)?, self.w.reference_index(Referent::Mention(slot), false));
                self.w.fragment.resources[resource].holders.push((holder, offset));
            }
            _ => return refuse("a variable can keep only one resource, which comes straight from its binding"),
        }
        Ok(Val::NOTHING)
    }

    pub(super) fn constant_argument(&self, call: Inst, index: usize) -> Option<u32> {
        self.pools.small_integer(*self.body.arguments(call).get(index)?).map(|number| number as u32)
    }

    /// The index of the resource whose handle a call gives.
    pub(super) fn bound_resource(&mut self, call: Inst) -> Outcome<usize> {
        let declared = self.declared(call)?;
        Ok(self.resource(Source::Declared(declared)))
    }

    fn declared(&mut self, call: Inst) -> Outcome<Declared> {
        use ResourceCall::{Bind, BindImplicitly, Counter};
        let (kind, arguments) = (ResourceCall::of(self.regions().subject, call), self.body.arguments(call));
        let (layout, numbers) =
            (self.layout_of(self.body[call].ty)?, [0, 1, 2].map(|index| self.constant_argument(call, index)));
        let (set, slot) = match (kind, numbers) {
            (Some(Bind), [Some(set), Some(binding), Some(_)]) | (Some(Counter), [None, Some(set), Some(binding)]) => {
                (set, Slot::Explicit(binding))
            }
            (Some(BindImplicitly), [Some(rank), Some(set), Some(_)]) | (_, [None, Some(rank), Some(set)]) => {
                (set, Slot::Implicit(rank))
            }
            _ => return refuse("the set, the binding and the length of a resource must be constants"),
        };
        if !matches!(kind, Some(Bind | BindImplicitly)) {
            let is_buffer = |this: &mut Self, it| {
                matches!(ResourceCall::of(this.regions().subject, it), Some(Bind | BindImplicitly))
            };
            return match self.reach(arguments[0]).origins[..] {
                [Origin::Bound(buffer)] if is_buffer(self, buffer) => {
                    Ok(Declared { set, slot, layout, is_counter: true, ..self.declared(buffer)? })
                }
                _ => refuse("a counter must be made for one buffer, which comes straight from its binding"),
            };
        }
        let name = match arguments.last().and_then(|&it| self.pools.constant_kind(it)) {
            Some(&ConstantKind::Global(slot)) if (self.symbol)(slot).as_function().is_none() => {
                Some(self.w.reference_index(Referent::Mention(slot), false))
            }
            _ => None,
        };
        // An open array has -1.
        let count = numbers[2].filter(|&count| count != u32::MAX).unwrap_or(0);
        if u64::from(count) > MAX_ARRAY_LENGTH || count != 1 && matches!(layout, Layout::Uniform { .. }) {
            return refuse(format!(
                "an array of resources must have at most {MAX_ARRAY_LENGTH}, and no constant buffers"
            ));
        }
        Ok(Declared { set, slot, count, name, is_counter: false, layout })
    }

    fn word_argument(&mut self, argument: Value, sign: Sign) -> Outcome {
        match self.value(argument)? {
            value if value.ty.is_int() && !value.ty.is_vector() => Ok(self.w.resize(value, Ty::I32, sign)),
            _ => refuse("an index into a resource must be an integer"),
        }
    }

    fn resource_call(&mut self, inst: Inst, call: ResourceCall) -> Outcome {
        let (ty, arguments) = (self.body[inst].ty, self.body.arguments(inst));
        let takes_handle = arguments.first().is_some_and(|&it| is_handle(self.types, self.type_of(it)));
        match (call, arguments) {
            (ResourceCall::Bind | ResourceCall::BindImplicitly, &[_, _, _, index, ..]) => {
                let start = self.bound_resource(inst).and_then(|it| self.start_of(Root::Resource(it)))?;
                let index = self.word_argument(index, Sign::Unsigned)?;
                Ok(match self.w.known(index) {
                    Some(index) => self.w.int(Ty::I64, start | (index % MAX_ARRAY_LENGTH) << 32),
                    None => {
                        self.w.compute([index], |[index]| (index.resized(Ty::I64) % MAX_ARRAY_LENGTH) << 32 | start)
                    }
                })
            }
            // It has its buffer's index.
            (ResourceCall::Counter | ResourceCall::ImplicitCounter, &[buffer, _, _]) if takes_handle => {
                let (start, buffer) =
                    (self.bound_resource(inst).and_then(|it| self.start_of(Root::Resource(it)))?, self.value(buffer)?);
                Ok(self.w.compute([buffer], |[buffer]| buffer & (MAX_ARRAY_LENGTH - 1) << 32 | start))
            }
            (ResourceCall::Pointer, &[handle, index]) if takes_handle => self.element_of(inst, handle, index),
            (ResourceCall::UpdateCounter, &[counter, change]) if takes_handle && ty == Type::I32 => {
                let change = self.word_argument(change, Sign::Signed)?;
                let old = self.through(counter, |this, counter, _| {
                    let [scope, order] = [Scope::Device as u32, Order::Relaxed as u32].map(|it| this.w.u32(it));
                    this.w
                        .atomic(counter, Ty::I32, scope, order)
                        .map(|it| this.w.atomic_update(it, Update::Instruction(Spv::AtomicIAdd), change))
                })?;
                // Either way it gives the place of the element that is put or taken.
                Ok(self.w.compute([old, change], |[old, change]| old + change.min(0)))
            }
            (ResourceCall::Length, &[handle]) if takes_handle && ty == Type::I32 => {
                let stride = self.stride_of(handle)?;
                self.through(handle, |this, _, _| match this.w.region {
                    Some(region) => Ok(this.w.length_of(region, stride)),
                    None => Ok(this.w.u32(0)),
                })
            }
            (ResourceCall::NonUniformIndex, &[index]) if ty == self.type_of(index) => self.value(index),
            _ => refuse("this intrinsic on a resource does not have the form that clang 22 gives it"),
        }
    }

    fn stride_of(&self, handle: Value) -> Outcome<u64> {
        let ty = self.type_of(handle);
        self.layout_of(ty)?;
        element_stride(self.types, self.facts, ty)
            .map_or_else(|| refuse(format!("`{}` has no elements", self.types.display(ty))), Ok)
    }

    /// An index that 32 bits of offset cannot reach stays past the buffer's end.
    fn element_of(&mut self, inst: Inst, handle: Value, index: Value) -> Outcome {
        let (stride, call) = (self.stride_of(handle)?, self.body[inst].op.call().expect("only calls are given"));
        let stated = self.pools[self.body.calls[call].result_attributes].valued().iter();
        if let Some(bytes) =
            stated.filter_map(|it| if let Attribute::Dereferenceable(bytes) = *it { Some(bytes) } else { None }).max()
        {
            self.note_texel_bytes(handle, bytes);
        }
        let (handle, index) = (self.value(handle)?, self.word_argument(index, Sign::Unsigned)?);
        let offset = self.w.compute([index], |[index]| {
            let last = index.like((1 << 32) / stride - 1);
            index.unless(last.below(index), last) * stride
        });
        let offset = self.w.resize(offset, Ty::I64, Sign::Unsigned);
        let pointer = self.w.offset(handle, offset);
        let pointer = self.w.pointing(pointer, StorageClass::Generic);
        self.in_space_of(pointer, self.body[inst].ty)
    }

    /// A typed buffer's handle may not say how many lanes its texels have, but what is done with them does.
    pub(super) fn note_texel_bytes(&mut self, pointer: Value, bytes: u64) {
        for origin in self.reach(pointer).origins {
            if let (Origin::Bound(_) | Origin::Held(..), Ok(Root::Resource(index))) = (origin, self.root(origin))
                && let Some(Layout::Texels(texels)) = self.layout_of_resource(index)
            {
                let lanes = &mut self.w.fragment.resources[index].lanes;
                *lanes = (bytes.div_ceil(texels.lane.bytes()).min(4) as u32).next_power_of_two().max(*lanes);
            }
        }
    }
}
