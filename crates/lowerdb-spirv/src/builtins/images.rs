//! Samplers, and the reading, writing and measuring of images.

use rspirv::spirv::{AccessQualifier, Capability, Dim, ImageOperands, Op, SamplerAddressingMode};

use super::{Action, Call, Table, form};
use crate::code::{Word, words};
use crate::writer::{Image, Outcome, Shape, Sign, Ty, Val, Writer, refuse};

/// `CLK_SNORM_INT8` and `CLK_R`, from which OpenCL counts what SPIR-V counts from 0.
const FIRST_DATA_TYPE: u64 = 0x10d0;
const FIRST_ORDER: u64 = 0x10b0;

pub(super) fn opencl(table: &mut Table) {
    table.add("__translate_sampler_initializer", form!(Sampler: U32), constant_sampler);
    let names = "read_imagef read_imageh read_imagei read_imageui";
    table.add(names, form!(Number: Image, Sampler, Any, Rest), |w: &mut Writer, call: &Call| {
        let [image, sampler, coordinate] = call.first();
        sample(w, call, [image, sampler], coordinate, &call.arguments[3..])
    });
    table
        .add(names, form!(Number: Image, Any, Rest), |w: &mut Writer, call: &Call| read(w, call, &call.arguments[2..]));
    let names = "write_imagef write_imageh write_imagei write_imageui";
    table.add(names, form!(Void: Image, Any, Number), |w: &mut Writer, call: &Call| write(w, call.first(), None));
    table.add(names, form!(Void: Image, Any, U32, Number), |w: &mut Writer, call: &Call| {
        let [image, coordinate, level, texel] = call.first();
        write(w, [image, coordinate, texel], Some(level))
    });

    for (axis, name) in (0..).zip(["get_image_width", "get_image_height", "get_image_depth"]) {
        table.add(name, form!(U32: Image), extent(move |image| Some(axis).filter(|&axis| axis < dimensions(image))));
    }
    table.add("get_image_array_size", form!(Size: Image), extent(|image| image.is_arrayed.then(|| dimensions(image))));
    table.add("get_image_dim", form!(Word: Image), |w: &mut Writer, call: &Call| {
        let (sizes, count) = (sizes(w, call.arguments[0]), dimensions(describe(w, call.arguments[0])));
        if count == 1 || call.result.lanes() != count.next_power_of_two() {
            return refuse("`get_image_dim` gives two sizes of a 2D image, and four of a 3D one");
        }
        let zeros = w.zero(sizes.ty);
        let lanes = (0..call.result.lanes()).map(Word::Literal);
        call.write(w, Op::VectorShuffle, words![sizes, zeros].into_iter().chain(lanes))
    });
    for (name, op, first) in [
        ("get_image_channel_data_type", Op::ImageQueryFormat, FIRST_DATA_TYPE),
        ("get_image_channel_order", Op::ImageQueryOrder, FIRST_ORDER),
    ] {
        table.add(name, form!(U32: Image), move |w: &mut Writer, call: &Call| {
            query(op)(w, call).map(|number| w.binary_with(Op::IAdd, number, first))
        });
    }
    table.add("get_image_num_mip_levels", form!(U32: Image), query(Op::ImageQueryLevels));
    table.add("get_image_num_samples", form!(U32: Image), query(Op::ImageQuerySamples));
}

pub(super) fn spirv(table: &mut Table) {
    // SPIR-V wants it in the block that uses it, so only the use writes it.
    table.add("SampledImage", form!(Any: Image, Sampler), |w: &mut Writer, call: &Call| {
        let (id, ty) = (w.local(), w.ty(Shape::SampledImage(call.arguments[0].ty)));
        w.sampled_images.insert(id, call.first());
        Ok(Val { id, ty })
    });
    let form = form!(Number: Any, Any, Literal, Rest);
    table.add("ImageSampleExplicitLod", form, |w: &mut Writer, call: &Call| {
        let ([sampled, coordinate, mask], levels) = (call.first(), &call.arguments[3..]);
        let expected =
            [ImageOperands::LOD, ImageOperands::GRAD].get(levels.len().wrapping_sub(1)).map(|it| it.bits().into());
        match w.sampled_images.get(&sampled.id).copied().filter(|_| w.known(mask) == expected) {
            Some(parts) => sample(w, call, parts, coordinate, levels),
            None => refuse(
                "`OpImageSampleExplicitLod` takes what `__spirv_SampledImage` gives, and a level or two gradients",
            ),
        }
    });
    table.add("ImageRead", form!(Number: Image, Any), |w: &mut Writer, call: &Call| read(w, call, &[]));
    table
        .add("ImageWrite", form!(Void: Image, Any, Number), |w: &mut Writer, call: &Call| write(w, call.first(), None));
    for op in [Op::ImageQueryFormat, Op::ImageQueryOrder, Op::ImageQueryLevels, Op::ImageQuerySamples] {
        table.add_joined(&[&format!("{op:?}")], form!(U32: Image), query(op));
    }
    for (name, form) in [("ImageQuerySize", form!(Int: Image)), ("ImageQuerySizeLod", form!(Int: Image, U32))] {
        table.add(name, form, |w: &mut Writer, call: &Call| {
            let sizes = sizes(w, call.arguments[0]);
            if sizes.ty.lanes() != call.result.lanes() || call.arguments.get(1).is_some_and(|&level| !w.is_zero(level))
            {
                return refuse("OpenCL gives one size for each coordinate of an image, and only at level 0");
            }
            Ok(w.resize(sizes, call.result.scalar(), Sign::Unsigned))
        });
    }
}

fn constant_sampler(w: &mut Writer, call: &Call) -> Outcome {
    let flags = w.known(call.arguments[0]).map(|flags| flags as u32);
    let addressing = flags.and_then(|flags| SamplerAddressingMode::from_u32(flags >> 1 & 7));
    let Some((flags, addressing)) = flags.zip(addressing) else {
        return refuse("a sampler must be made of constant `CLK_` flags");
    };
    let (is_normalized, is_linear) = (flags & 1, flags >> 5 & 1);
    Ok(w.shared(Op::ConstantSampler, call.result, [addressing as u32, is_normalized, is_linear], &[]))
}

fn describe(w: &Writer, image: Val) -> Image {
    let Some(&Shape::Image(image)) = w.shape(image.ty) else { unreachable!("each form has an image") };
    image
}

fn dimensions(image: Image) -> u32 {
    match image.dim {
        Dim::Dim2D => 2,
        Dim::Dim3D => 3,
        _ => 1,
    }
}

fn has_levels(image: Image) -> bool {
    image.dim != Dim::DimBuffer && !image.is_multisampled
}

/// Whether a coordinate and a texel have the types that OpenCL gives them for an image.
fn suit(image: Image, coordinate: Val, texel: Ty) -> bool {
    let lanes = (dimensions(image) + u32::from(image.is_arrayed)).next_power_of_two();
    let is_texel = if image.is_depth { texel == Ty::FLOAT } else { texel.lanes() == 4 && texel.bits() <= 32 };
    is_texel && [Ty::I32, Ty::FLOAT].map(|lane| lane.with_lanes(lanes)).contains(&coordinate.ty)
}

fn unsuited<T>(access: &str) -> Outcome<T> {
    refuse(format!("this image cannot be {access} with operands of these types"))
}

/// `levels` holds nothing, a level of detail, or two gradients.
fn sample(w: &mut Writer, call: &Call, [image, sampler]: [Val; 2], coordinate: Val, levels: &[Val]) -> Outcome {
    let (kind, first_level) = (describe(w, image), [w.float(Ty::FLOAT, 0.0)]);
    let (mask, is_sound) = match *levels {
        [] => (ImageOperands::LOD, true),
        [level] => (ImageOperands::LOD, level.ty == Ty::FLOAT),
        [x, y] => (ImageOperands::GRAD, x.ty == y.ty && x.ty.scalar() == Ty::FLOAT && x.ty.lanes() >= dimensions(kind)),
        _ => (ImageOperands::NONE, false),
    };
    if !is_sound
        || !suit(kind, coordinate, call.result)
        || !has_levels(kind)
        || kind.access == AccessQualifier::WriteOnly
    {
        return unsuited("sampled");
    }
    if levels.iter().any(|&level| !w.is_zero(level)) || levels.len() == 2 {
        w.need(Capability::ImageMipmap);
    }
    // OpenCL C pads a gradient of three lanes to four.
    let trim = |&level: &Val| match level.ty.lanes() > dimensions(kind) {
        true if dimensions(kind) == 1 => w.extract(level, 0),
        true => {
            let operands = words![level, level].into_iter().chain((0..dimensions(kind)).map(Word::Literal));
            w.op(Op::VectorShuffle, Ty::FLOAT.with_lanes(dimensions(kind)), operands)
        }
        false => level,
    };
    let levels: Vec<_> =
        if levels.is_empty() { &first_level } else { levels }.iter().map(trim).map(Word::from).collect();
    let ty = w.ty(Shape::SampledImage(image.ty));
    let operands = words![w.op(Op::SampledImage, ty, [image, sampler]), coordinate, mask.bits()];
    let texel = w.op(Op::ImageSampleExplicitLod, call.result.with_lanes(4), operands.into_iter().chain(levels));
    Ok(if kind.is_depth { w.extract(texel, 0) } else { texel })
}

fn read(w: &mut Writer, call: &Call, rest: &[Val]) -> Outcome {
    let [image, coordinate] = call.first();
    let kind = describe(w, image);
    let is_sound = rest.len() == usize::from(kind.is_multisampled) && rest.iter().all(|sample| sample.ty == Ty::I32);
    if !is_sound
        || !suit(kind, coordinate, call.result)
        || !coordinate.ty.is_int()
        || kind.access == AccessQualifier::WriteOnly
    {
        return unsuited("read");
    }
    let sample = rest.iter().flat_map(|&sample| words![ImageOperands::SAMPLE.bits(), sample]);
    call.write(w, Op::ImageRead, words![image, coordinate].into_iter().chain(sample))
}

fn write(w: &mut Writer, operands @ [image, coordinate, texel]: [Val; 3], level: Option<Val>) -> Outcome {
    let kind = describe(w, image);
    if !suit(kind, coordinate, texel.ty)
        || !coordinate.ty.is_int()
        || kind.is_multisampled
        || kind.access == AccessQualifier::ReadOnly
    {
        return unsuited("written");
    }
    if level.is_some_and(|level| !w.is_zero(level)) {
        return refuse("Khronos's validator takes no write to a level of an image but the first");
    }
    Ok(w.effect(Op::ImageWrite, operands))
}

/// One for each coordinate.
fn sizes(w: &mut Writer, image: Val) -> Val {
    let kind = describe(w, image);
    let ty = Ty::I32.with_lanes(dimensions(kind) + u32::from(kind.is_arrayed));
    match has_levels(kind).then(|| w.u32(0)) {
        Some(level) => w.op(Op::ImageQuerySizeLod, ty, [image, level]),
        None => w.op(Op::ImageQuerySize, ty, [image]),
    }
}

fn extent(axis: impl Fn(Image) -> Option<u32> + Send + Sync + 'static) -> impl Action {
    move |w: &mut Writer, call: &Call| {
        let Some(axis) = axis(describe(w, call.arguments[0])) else { return refuse("this image has no such size") };
        let sizes = sizes(w, call.arguments[0]);
        let size = if sizes.ty.is_vector() { w.extract(sizes, axis) } else { sizes };
        Ok(w.resize(size, call.result, Sign::Unsigned))
    }
}

fn query(op: Op) -> impl Action {
    move |w: &mut Writer, call: &Call| match (op, describe(w, call.arguments[0])) {
        (Op::ImageQueryLevels, image) if !has_levels(image) => refuse("this image has no levels"),
        (Op::ImageQuerySamples, image) if !image.is_multisampled => refuse("this image has no samples"),
        _ => call.write(w, op, call.first::<1>()),
    }
}
