//! One launch, as `docs/launch.md` describes it: fill the buffers, specialize, dispatch, and read back.

use lowerdb_launch::interface::{
    BLOCK_ALIGN, Field, GROUP_SIZE_IDS, IS_LAVAPIPE_ID, LOCAL_WORDS_ID, PRINTED_HEADER_BYTES, STACK_WORDS_ID,
};
use lowerdb_launch::{Data, Descriptor};

use crate::devices::Device;
use crate::driver::{Buffer, Context, Instance};
use crate::plan::Plan;
use crate::request::padded;
use crate::variables::Variables;
use crate::{Bound, Error, Given, Module, Report, Request, printing, traps};

/// Of OpenCL's widest type.
const BUFFER_ALIGN: u64 = 128;
const UNIFORM_ROW_BYTES: u64 = 16;
const PRINTED_WORDS: u32 = 1 << 20;

fn put(bytes: &mut [u8], offset: u64, value: &[u8]) {
    bytes[offset as usize..][..value.len()].copy_from_slice(value);
}

pub(crate) fn launch(
    instance: &Instance,
    device: &Device,
    module: &Module,
    plan: &Plan,
    request: &mut Request,
) -> Result<Report, Error> {
    let (mut context, kernel) = (Context::new(instance, device, &module.info.requires)?, plan.kernel);
    let (block, buffers) = arguments(&mut context, plan, &request.arguments)?;
    let data = data(&mut context, &module.info.data)?;
    let bound = bindings(&mut context, plan, &request.bindings)?;
    let room = if kernel.prints { PRINTED_WORDS } else { 0 };
    let printed = context.buffer(PRINTED_HEADER_BYTES + 8 * u64::from(room), 8)?;
    put(context.bytes(printed), 4, &room.to_le_bytes());

    let words = |bytes: u64| bytes.div_ceil(4).max(1) as u32;
    let sizes = [(LOCAL_WORDS_ID, words(plan.local_bytes)), (STACK_WORDS_ID, words(kernel.stack_bytes))];
    let constants: Vec<_> = GROUP_SIZE_IDS
        .into_iter()
        .zip(plan.group_size)
        .chain(sizes)
        .chain([(IS_LAVAPIPE_ID, device.is_lavapipe.into())])
        .collect();
    let fields = || Field::all().filter(|_| !kernel.is_shader);
    context.compile(&module.words, &kernel.name, &constants, fields().map(Field::bytes).sum())?;
    let pushed = |first: [u32; 3]| {
        let value = |field| match field {
            Field::Arguments => block.address,
            Field::Data => data.address,
            Field::Printed => printed.address,
            Field::GlobalOffset(axis) => padded(&request.offset, 0)[axis as usize],
            Field::GroupCount(axis) => plan.group_count[axis as usize].into(),
            Field::FirstGroup(axis) => first[axis as usize].into(),
            Field::Dimensions => request.global_size.len() as u64,
        };
        fields().flat_map(|field| value(field).to_le_bytes().into_iter().take(field.bytes() as usize)).collect()
    };
    context.dispatch(plan.dispatches().map(|(first, count)| (pushed(first), count)))?;

    for (given, buffer) in request.arguments.iter_mut().zip(buffers) {
        if let (Given::Buffer(bytes), Some(buffer)) = (given, buffer) {
            bytes.copy_from_slice(context.bytes(buffer));
        }
    }
    for (index, buffer) in bound {
        let bytes = &mut request.bindings[index].bytes;
        let length = bytes.len();
        bytes.copy_from_slice(&context.bytes(buffer)[..length]);
    }
    let records = context.bytes(printed).to_vec();
    let variables = Variables { bytes: context.bytes(data), address: data.address };
    let trap = module.info.traps.as_ref().and_then(|it| traps::report(it, variables, request.global_size.len()));
    Ok(Report { trap, ..printing::report(&records, variables) })
}

/// Gives each buffer with the index of what it was filled from.
fn bindings(context: &mut Context, plan: &Plan, given: &[Bound]) -> Result<Vec<(usize, Buffer)>, Error> {
    let (mut all, mut filled) = (Vec::new(), Vec::new());
    for binding in &plan.kernel.bindings {
        let first = filled.len();
        for (index, Bound { bytes, .. }) in given.iter().enumerate().filter(|(_, it)| it.is_for(binding)) {
            let unit = match binding.descriptor {
                Descriptor::UniformBuffer => UNIFORM_ROW_BYTES,
                // A buffer of bytes is read in words.
                _ if binding.stride == 1 => 4,
                _ => 1,
            };
            let buffer = context.buffer((bytes.len() as u64).next_multiple_of(unit), 1)?;
            put(context.bytes(buffer), 0, bytes);
            filled.push((index, buffer));
        }
        all.push((binding, filled[first..].iter().map(|it| it.1).collect()));
    }
    context.bind(&all).map(|()| filled)
}

/// Gives their block, and the buffer of each that has one.
fn arguments(context: &mut Context, plan: &Plan, given: &[Given]) -> Result<(Buffer, Vec<Option<Buffer>>), Error> {
    let (block, mut buffers) = (context.buffer(plan.kernel.arguments_size, BLOCK_ALIGN)?, vec![None; given.len()]);
    for (index, (given, parameter)) in given.iter().zip(&plan.kernel.arguments).enumerate() {
        let value: &[u8] = match given {
            Given::Buffer(bytes) => {
                let buffer =
                    *buffers[index].insert(context.buffer(bytes.len() as u64, parameter.align.max(BUFFER_ALIGN))?);
                put(context.bytes(buffer), 0, bytes);
                &buffer.address.to_le_bytes()
            }
            Given::Null => &[],
            Given::Local(_) => &plan.local_offsets[index].to_le_bytes(),
            Given::Value(bytes) => bytes,
        };
        put(context.bytes(block), parameter.offset, value);
    }
    Ok((block, buffers))
}

fn data(context: &mut Context, data: &Data) -> Result<Buffer, Error> {
    let buffer = context.buffer(data.size, data.align)?;
    let bytes = context.bytes(buffer);
    data.pieces.iter().for_each(|piece| put(bytes, piece.offset, &piece.bytes));
    for &offset in &data.relocations {
        let field: &mut [u8; 8] = bytes[offset as usize..].first_chunk_mut().expect("it was checked when it was read");
        *field = u64::from_le_bytes(*field).wrapping_add(buffer.address).to_le_bytes();
    }
    Ok(buffer)
}
