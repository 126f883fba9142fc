//! Typed buffers. A pointer into one is a texel and an offset within it, and Vulkan reads and writes only whole texels.

use lowerdb_analysis::TEXEL_BYTES;
use rspirv::spirv::{Capability, ImageFormat, Op, StorageClass};

use super::{Region, RegionKind};
use crate::resource::Texels;
use crate::writer::{Refused, Shape, Sign, Ty, Val, Writer};

/// A region of texels, with the most lanes that they may have.
#[derive(Clone, Copy)]
pub(super) struct Typed(Region, Texels, u32);

impl Writer {
    pub(super) fn texel_region(&self) -> Option<Typed> {
        let region = self.region?;
        if let RegionKind::Texels(texels, lanes) = region.kind { Some(Typed(region, texels, lanes)) } else { None }
    }

    /// In which an instruction gives so many lanes: 32 bits each, whatever the format.
    pub(crate) fn texel_type(&mut self, texels: Texels, lanes: u32) -> Ty {
        if texels.is_signed { self.ty(Shape::Signed(lanes)) } else { widened(texels).with_lanes(lanes) }
    }

    pub(super) fn image_of(&mut self, region: Region, texels: Texels) -> Val {
        let ty = self.ty(Shape::TexelBuffer(texels));
        let pointer = region
            .element
            .map_or(region.variable, |_| self.pointer_into(region, StorageClass::UniformConstant, ty, &[]).id);
        let image = self.plain_op(Op::Load, ty, [pointer]);
        self.mark_divergent(region, image)
    }

    /// Gives the texel's index, and the first lane that a value takes.
    fn locate_lanes(&mut self, texels: Texels, pointer: Val, ty: Ty, align: u64) -> Option<[Val; 2]> {
        if !ty.is_number() || ty.is_wide() || ty.bits() != texels.lane.bits() || align < texels.lane.bytes() {
            self.report(Refused(Some(
                "a typed buffer can only be accessed in whole lanes of its own width".to_owned(),
            )));
            return None;
        }
        let offset = self.resize(Val { ty: Ty::I64, ..pointer }, Ty::I32, Sign::Unsigned);
        let first = match align >= TEXEL_BYTES {
            true => self.u32(0),
            false => self.compute([offset], |[offset]| offset % TEXEL_BYTES / texels.lane.bytes()),
        };
        Some([self.binary_with(Op::UDiv, offset, TEXEL_BYTES), first])
    }

    fn whole_texel(&mut self, Typed(region, texels, _): Typed, index: Val) -> Val {
        if texels.is_writable && texels.format == ImageFormat::Unknown as u32 {
            self.need(Capability::StorageImageReadWithoutFormat);
        }
        let (image, ty) = (self.image_of(region, texels), self.texel_type(texels, 4));
        let texel = self.plain_op(if texels.is_writable { Op::ImageRead } else { Op::ImageFetch }, ty, [image, index]);
        self.bitcast(texel, widened(texels).with_lanes(4))
    }

    /// Between a lane in memory and one in a texel.
    fn convert_lanes(&mut self, texels: Texels, value: Val, scalar: Ty) -> Val {
        match scalar {
            _ if value.ty.scalar() == scalar => value,
            _ if scalar.is_float() => self.op(Op::FConvert, value.ty.of(scalar), [value]),
            _ => self.resize(value, scalar, if texels.is_signed { Sign::Signed } else { Sign::Unsigned }),
        }
    }

    pub(super) fn read_texel(&mut self, typed @ Typed(_, texels, _): Typed, pointer: Val, ty: Ty, align: u64) -> Val {
        let Some([index, first]) = self.locate_lanes(texels, pointer, ty, align) else { return self.undef(ty) };
        let texel = self.whole_texel(typed, index);
        let lanes = self.by_lanes(ty.of(widened(texels)), |w, lane| match w.known(first) {
            Some(_) => w.extract(texel, lane),
            None => {
                let lane = w.binary_with(Op::IAdd, first, lane.into());
                w.op(Op::VectorExtractDynamic, texel.ty.scalar(), [texel, lane])
            }
        });
        let lanes = self.convert_lanes(texels, lanes, texels.lane);
        self.bitcast(lanes, ty)
    }

    /// The lanes that the value does not cover are read first.
    pub(super) fn write_texel(&mut self, typed: Typed, pointer: Val, value: Val, align: u64) -> Val {
        let Typed(region, texels, lanes) = typed;
        let Some([index, first]) = self.locate_lanes(texels, pointer, value.ty, align) else { return Val::NOTHING };
        let value = self.bitcast(value, value.ty.of(texels.lane));
        let value = self.convert_lanes(texels, value, widened(texels));
        let old =
            if value.ty.lanes() >= lanes { self.zero(value.ty.with_lanes(4)) } else { self.whole_texel(typed, index) };
        let new = (0..value.ty.lanes()).fold(old, |texel, lane| {
            let (place, lane) = (self.binary_with(Op::IAdd, first, lane.into()), self.lane(value, lane));
            self.op(Op::VectorInsertDynamic, texel.ty, [texel, lane, place])
        });
        if texels.format == ImageFormat::Unknown as u32 {
            self.need(Capability::StorageImageWriteWithoutFormat);
        }
        let (image, ty) = (self.image_of(region, texels), self.texel_type(texels, 4));
        let new = self.bitcast(new, ty);
        self.plain_effect(Op::ImageWrite, [image, index, new])
    }
}

fn widened(texels: Texels) -> Ty {
    if texels.lane.is_float() { Ty::FLOAT } else { Ty::I32 }
}
