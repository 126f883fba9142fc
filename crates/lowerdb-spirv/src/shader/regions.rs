//! A shader's buffers and `static` variables. Each is a variable of its own, and an array of words whatever it holds,
//! so that the data layout alone says where things lie.

use rspirv::spirv::{Capability, Decoration, ImageFormat, Op, StorageClass};

use crate::Api;
use crate::code::{Id, Word, words};
use crate::fragment::{Fragment, Kind};
use crate::resource::{Layout, Texels};
use crate::writer::{Shape, Ty, Val, Writer};

/// What a uniform buffer is an array of, since its elements must be 16 bytes apart.
const ROW_WORDS: u32 = 4;

#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub variable: Id,
    pub kind: RegionKind,
    /// The index, if the variable is an array of buffers.
    pub element: Option<Val>,
}

#[derive(Clone, Copy)]
pub(crate) enum RegionKind {
    Private,
    Uniform,
    Storage {
        unit: Ty,
        is_writable: bool,
    },
    /// With the most lanes that a texel may have.
    Texels(Texels, u32),
}

impl Region {
    pub(super) fn word(self) -> Ty {
        if let RegionKind::Storage { unit, .. } = self.kind { unit } else { Ty::I32 }
    }

    pub(crate) fn has_atomics(self) -> bool {
        matches!(self.kind, RegionKind::Storage { unit: Ty::I32, is_writable: true })
    }

    /// Whether one thread may see what another has stored.
    pub(super) fn is_shared(self) -> bool {
        matches!(self.kind, RegionKind::Storage { is_writable: true, .. })
    }

    pub(crate) fn is_writable(self) -> bool {
        self.is_shared()
            || matches!(self.kind, RegionKind::Private | RegionKind::Texels(Texels { is_writable: true, .. }, _))
    }
}

impl Writer {
    pub(super) fn word_in(&mut self, region: Region, index: Val) -> Val {
        let (class, path) = match region.kind {
            RegionKind::Private => (StorageClass::Private, vec![index]),
            RegionKind::Uniform => {
                let [row, column] = [Op::UDiv, Op::UMod].map(|op| self.binary_with(op, index, ROW_WORDS.into()));
                (StorageClass::Uniform, vec![self.u32(0), row, column])
            }
            _ => (StorageClass::StorageBuffer, vec![self.u32(0), index]),
        };
        self.pointer_into(region, class, region.word(), &path)
    }

    pub(super) fn pointer_into(&mut self, region: Region, class: StorageClass, ty: Ty, path: &[Val]) -> Val {
        let (ty, path) =
            (self.ty(Shape::Logical(class, ty)), region.element.iter().chain(path).map(|&it| Word::from(it)));
        let pointer = self.plain_op(Op::AccessChain, ty, words![region.variable].into_iter().chain(path));
        self.mark_divergent(region, pointer)
    }

    /// Threads may pick different buffers of an array, whether or not the source says so.
    pub(super) fn mark_divergent(&mut self, region: Region, value: Val) -> Val {
        if region.element.is_some_and(|index| self.known(index).is_none()) {
            self.decorate(value.id, Decoration::NonUniform, None);
            self.need(Capability::ShaderNonUniform);
            self.need(match region.kind {
                RegionKind::Texels(..) if region.is_writable() => Capability::StorageTexelBufferArrayNonUniformIndexing,
                RegionKind::Texels(..) => Capability::UniformTexelBufferArrayNonUniformIndexing,
                _ => Capability::StorageBufferArrayNonUniformIndexing,
            });
        }
        value
    }

    /// The number of its texels, or of its elements of so many bytes.
    pub(crate) fn length_of(&mut self, region: Region, stride: u64) -> Val {
        if let RegionKind::Texels(texels, _) = region.kind {
            let image = self.image_of(region, texels);
            self.need(Capability::ImageQuery);
            return self.plain_op(Op::ImageQuerySize, Ty::I32, [image]);
        }
        let block = self.block_of(region.word(), None);
        let buffer = self.pointer_into(region, StorageClass::StorageBuffer, block, &[]);
        let (words, unit) = (self.plain_op(Op::ArrayLength, Ty::I32, words![buffer, 0]), region.word().bytes());
        if stride < unit {
            self.binary_with(Op::IMul, words, unit / stride)
        } else {
            self.binary_with(Op::UDiv, words, stride / unit)
        }
    }

    fn block_of(&mut self, element: Ty, length: Option<u32>) -> Ty {
        let array = self.ty(Shape::Strided(element, length));
        self.ty(Shape::Block(array))
    }
}

/// `count` is the length of its array, or 0 if that is open.
pub(crate) fn resource_variable(layout: Layout, count: u32, [set, binding]: [u32; 2]) -> Fragment {
    let mut w = Writer::new(Api::Vulkan, 64, 0);
    let (class, one) = match layout {
        Layout::Storage { unit, .. } => {
            (unit == Ty::I16).then(|| w.need(Capability::StorageBuffer16BitAccess));
            (StorageClass::StorageBuffer, w.block_of(unit, None))
        }
        Layout::Uniform { size } => {
            let rows = size.div_ceil(4 * u64::from(ROW_WORDS)) as u32;
            (StorageClass::Uniform, w.block_of(Ty::I32.with_lanes(ROW_WORDS), Some(rows)))
        }
        Layout::Texels(texels) => {
            w.need(if texels.is_writable { Capability::ImageBuffer } else { Capability::SampledBuffer });
            if texels.format != ImageFormat::Unknown as u32 && texels.stated_lanes() == Some(2) {
                w.need(Capability::StorageImageExtendedFormats);
            }
            (StorageClass::UniformConstant, w.ty(Shape::TexelBuffer(texels)))
        }
    };
    let all = match count {
        1 => one,
        0 => {
            w.need(Capability::RuntimeDescriptorArray);
            w.ty(Shape::OpenArray(one))
        }
        _ => w.ty(Shape::Array(one, count.into())),
    };
    let pointer = w.ty(Shape::Logical(class, all));
    w.declare(Op::Variable, pointer, Id::SYMBOL, words![class as u32]);
    w.decorate(Id::SYMBOL, Decoration::DescriptorSet, Some(set));
    w.decorate(Id::SYMBOL, Decoration::Binding, Some(binding));
    if let Layout::Storage { is_writable: false, .. } = layout {
        w.decorate(Id::SYMBOL, Decoration::NonWritable, None);
    }
    w.fragment.kind = Kind::Variable { is_imported: false };
    w.finish()
}
