//! Leads each access of a shader to the variables and buffers that its pointer may point into.
//!
//! Such a pointer, or a handle, never leaves its function. From the top, its 64 bits are two set bits, the *number* of
//! its region within the function, its index in an array of buffers, and an offset of 32 bits.

use lowerdb_analysis::{Origin, Provenance, Reach, Subject};
use lowerdb_ir::{Declaration, SymbolSlot, Value};
use rspirv::spirv::{Op, StorageClass};

use super::Translator;
use crate::fragment::Referent;
use crate::resource::{Layout, Resource, Source};
use crate::shader::{Region, RegionKind};
use crate::writer::{Outcome, Ty, Val, refuse};

const MAX_REGIONS: usize = 1 << 10;
pub(super) const MAX_ARRAY_LENGTH: u64 = 1 << 20;
const NUMBER_SHIFT: u64 = 52;
pub(super) const CONSTANT_BUFFER_SPACE: u32 = 12;

pub(super) struct Regions<'a> {
    pub subject: Subject<'a>,
    pub provenance: &'a Provenance,
    /// By number.
    all: Vec<Root>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Root {
    Variable(SymbolSlot),
    /// By its index among the fragment's.
    Resource(usize),
}

impl<'a> Regions<'a> {
    pub(super) fn new(subject: Subject<'a>, provenance: &'a Provenance) -> Self {
        Self { subject, provenance, all: Vec::new() }
    }
}

impl<'a> Translator<'a> {
    pub(super) fn regions(&mut self) -> &mut Regions<'a> {
        self.regions.as_mut().expect("only a function of a shader has regions")
    }

    pub(super) fn reach(&mut self, value: Value) -> Reach {
        let Regions { subject, provenance, .. } = *self.regions();
        provenance.get(subject, self.facts, value)
    }

    /// Gives its index.
    pub(super) fn resource(&mut self, source: Source) -> usize {
        let (site, all) = (self.w.site, &mut self.w.fragment.resources);
        all.iter().position(|it| it.source == source).unwrap_or_else(|| {
            all.push(Resource { source, site, lanes: 0, holders: Vec::new() });
            all.len() - 1
        })
    }

    pub(super) fn root(&mut self, origin: Origin) -> Outcome<Root> {
        let source = match origin {
            Origin::Variable(slot) => match *(self.symbol)(slot) {
                Declaration::Variable { address_space: CONSTANT_BUFFER_SPACE, .. } => {
                    Source::AroundMember(self.w.reference_index(Referent::Symbol(slot), false))
                }
                _ => return Ok(Root::Variable(slot)),
            },
            Origin::Held(slot, offset, ty) => {
                Source::Held(self.w.reference_index(Referent::Mention(slot), false), offset, self.layout_of(ty)?)
            }
            Origin::Bound(call) => return self.bound_resource(call).map(Root::Resource),
            Origin::Addressed | Origin::Unknown => {
                return refuse(
                    "which resource this is cannot be told; name it directly, and not through a parameter or a local array",
                );
            }
        };
        Ok(Root::Resource(self.resource(source)))
    }

    /// The value of a pointer to its start.
    pub(super) fn start_of(&mut self, root: Root) -> Outcome<u64> {
        let all = &mut self.regions().all;
        let number = all.iter().position(|&it| it == root).unwrap_or(all.len());
        if number >= MAX_REGIONS {
            return refuse(format!("this function passes the limit of {MAX_REGIONS} variables and resources"));
        }
        all.extend((number == all.len()).then_some(root));
        Ok(3 << 62 | (number as u64) << NUMBER_SHIFT)
    }

    pub(super) fn region_address(&mut self, slot: SymbolSlot, ty: Ty) -> Outcome {
        if self.regions.is_none() {
            return refuse("a shader's initializer can hold no address");
        }
        let root = self.root(Origin::Variable(slot))?;
        let start = self.start_of(root).map(|start| Val { ty, ..self.w.int(Ty::I64, start) })?;
        if let Root::Variable(_) = root {
            return Ok(start);
        }
        let offset = Val { id: self.w.reference(Referent::Symbol(slot), false), ty: Ty::I64 };
        Ok(self.w.offset(start, offset))
    }

    pub(super) fn layout_of_resource(&self, index: usize) -> Option<Layout> {
        match self.w.fragment.resources[index].source {
            Source::Declared(declared) => Some(declared.layout),
            Source::Held(.., layout) => Some(layout),
            Source::AroundMember(_) => None,
        }
    }

    fn region(&mut self, origin: Origin, pointer: Val, is_alone: bool) -> Outcome<Region> {
        let index = match self.root(origin)? {
            Root::Variable(slot) => {
                return Ok(Region {
                    variable: self.w.reference(Referent::Symbol(slot), false),
                    kind: RegionKind::Private,
                    element: None,
                });
            }
            Root::Resource(index) => index,
        };
        let Resource { source, lanes, .. } = self.w.fragment.resources[index];
        let kind = match self.layout_of_resource(index) {
            Some(Layout::Storage { unit, is_writable, .. }) => RegionKind::Storage { unit, is_writable },
            Some(Layout::Texels(texels)) => {
                RegionKind::Texels(texels, texels.stated_lanes().unwrap_or(if lanes > 0 { lanes } else { 4 }))
            }
            _ => RegionKind::Uniform,
        };
        let constant = if let (Origin::Bound(call), true) = (origin, is_alone) {
            self.constant_argument(call, 3).map(|index| self.w.u32(index))
        } else {
            None
        };
        let element = matches!(source, Source::Declared(declared) if declared.count != 1).then(|| {
            let address = Val { ty: Ty::I64, ..pointer };
            constant.unwrap_or_else(|| {
                self.w.compute([address], |[it]| (it >> 32).resized(Ty::I32) & (MAX_ARRAY_LENGTH - 1))
            })
        });
        Ok(Region { variable: self.w.reference(Referent::Resource(index), false), kind, element })
    }

    /// Runs the code for the memory that a pointer or a handle leads to, with the alignment that it is known to have.
    pub(super) fn through(&mut self, pointer: Value, access: impl Fn(&mut Self, Val, u64) -> Outcome) -> Outcome {
        if self.regions.is_none() {
            return self.accessed(pointer).and_then(|pointer| access(self, pointer, 1));
        }
        let mut reach = self.reach(pointer);
        if reach.origins.is_empty() || reach.origins[..] == [Origin::Addressed] {
            let pointer = self.accessed(pointer)?;
            return access(self, pointer, if reach.origins.is_empty() { 1 } else { reach.align() });
        }
        // Only that one cannot be tested for, and two buffers of one array are told apart by their index.
        reach.origins.sort_by_key(|&origin| origin == Origin::Addressed);
        let (value, is_alone) = (self.value(pointer)?, reach.origins.len() == 1);
        self.through_one_of(&reach.origins, value, &|this, origin| {
            let region = (origin != Origin::Addressed).then(|| this.region(origin, value, is_alone)).transpose()?;
            let pointer = this
                .w
                .pointing(value, if region.is_some() { StorageClass::StorageBuffer } else { StorageClass::Generic });
            this.w.region = region;
            let result = access(this, pointer, reach.align());
            this.w.region = None;
            result
        })
    }

    fn through_one_of(
        &mut self,
        origins: &[Origin],
        pointer: Val,
        access: &dyn Fn(&mut Self, Origin) -> Outcome,
    ) -> Outcome {
        let (first, rest) = (origins[0], &origins[1..]);
        if rest.is_empty() {
            return access(self, first);
        }
        let start = self.root(first).and_then(|root| self.start_of(root))?;
        let top = self.w.binary_with(Op::ShiftRightLogical, Val { ty: Ty::I64, ..pointer }, NUMBER_SHIFT);
        let is_first = self.w.compare_with(Op::IEqual, top, start >> NUMBER_SHIFT);
        let mut selection = self.w.open_if(is_first, true);
        let own = access(self, first);
        self.w.open_else(&mut selection);
        let other = self.through_one_of(rest, pointer, access);
        let ends = self.w.close_if(selection);
        Ok(self.w.merge(ends, own?, other?))
    }
}
