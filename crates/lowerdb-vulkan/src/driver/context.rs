//! The buffers, the pipeline and the commands of one launch.

use std::ffi::CString;

use ash::vk::{self, BufferUsageFlags as Usage};
use lowerdb_launch::{Binding, Requirements};

use super::descriptors::Descriptors;
use super::{Instance, failed};
use crate::Error;
use crate::devices::Device;
use crate::requirements::Features;

/// A device that is in use for one launch. Null handles stand for what has not been made.
pub(crate) struct Context<'a> {
    raw: ash::Device,
    device: &'a Device,
    family: u32,
    buffers: Vec<(vk::Buffer, vk::DeviceMemory)>,
    /// By [`Buffer::index`]: where the host sees it, and its length.
    mappings: Vec<(*mut u8, usize)>,
    /// Whether buffers have addresses. If not, they are for descriptors.
    has_addresses: bool,
    descriptors: Descriptors,
    shader: vk::ShaderModule,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    pool: vk::CommandPool,
}

#[derive(Clone, Copy)]
pub(crate) struct Buffer {
    index: usize,
    pub address: u64,
}

impl<'a> Context<'a> {
    /// The device must have what is required.
    pub(crate) fn new(instance: &'a Instance, device: &'a Device, requires: &Requirements) -> Result<Self, Error> {
        let (mut features, family) = (Features::default(), device.compute_family.unwrap_or_default());
        requires.features.iter().for_each(|name| features.named(name).into_iter().for_each(|it| *it = vk::TRUE));
        let has_addresses = features.v12.buffer_device_address == vk::TRUE;
        // HLSL lets a shader reach past a buffer's end.
        features.core.robust_buffer_access =
            if has_addresses { vk::FALSE } else { device.features.core.robust_buffer_access };
        // A device that offers this one must have it enabled.
        let subset = device.extensions.iter().filter(|name| *name == "VK_KHR_portability_subset");
        let names: Vec<_> = requires.extensions.iter().chain(subset).flat_map(|name| CString::new(&**name)).collect();
        let names: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let mut info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
        info = info.enabled_features(&features.core).push_next(&mut features.v11).push_next(&mut features.v12);
        if features.layout.workgroup_memory_explicit_layout == vk::TRUE {
            info = info.push_next(&mut features.layout);
        }
        if features.reconvergence.shader_maximal_reconvergence == vk::TRUE {
            info = info.push_next(&mut features.reconvergence);
        }
        let raw =
            unsafe { instance.raw.create_device(device.handle, &info, None) }.map_err(failed("open the device"))?;
        let (buffers, mappings, descriptors, shader, layout, pipeline, pool) = Default::default();
        Ok(Self { raw, device, family, buffers, mappings, has_addresses, descriptors, shader, layout, pipeline, pool })
    }

    /// Filled with zeros.
    pub(crate) fn buffer(&mut self, bytes: u64, align: u64) -> Result<Buffer, Error> {
        let too_large =
            || Error::Device(format!("{} has no room for a buffer of {bytes} bytes", self.device.info.name));
        let most = self.device.properties.v11.max_memory_allocation_size;
        let size = bytes.checked_add(align.max(1)).filter(|&size| size <= most).ok_or_else(too_large)?;
        let for_descriptors = Usage::UNIFORM_BUFFER | Usage::STORAGE_TEXEL_BUFFER | Usage::UNIFORM_TEXEL_BUFFER;
        let usage =
            Usage::STORAGE_BUFFER | if self.has_addresses { Usage::SHADER_DEVICE_ADDRESS } else { for_descriptors };
        let buffer = unsafe { self.raw.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None) };
        let buffer = buffer.map_err(|_| too_large())?;
        let memory = self.allocate(unsafe { self.raw.get_buffer_memory_requirements(buffer) });
        self.buffers.push((buffer, memory.unwrap_or_default()));
        let memory = memory.ok_or_else(too_large)?;
        unsafe { self.raw.bind_buffer_memory(buffer, memory, 0) }.map_err(failed("bind a buffer"))?;
        let mapped = unsafe { self.raw.map_memory(memory, 0, size, vk::MemoryMapFlags::empty()) };
        let mapped = mapped.map_err(failed("map a buffer"))?.cast::<u8>();
        let info = vk::BufferDeviceAddressInfo::default().buffer(buffer);
        let start = if self.has_addresses { unsafe { self.raw.get_buffer_device_address(&info) } } else { 0 };
        let address = start.next_multiple_of(align.max(1));
        // SAFETY: the mapping has `size` bytes, which leaves `bytes` behind any padding.
        unsafe { mapped.write_bytes(0, size as usize) };
        self.mappings.push((mapped.wrapping_add((address - start) as usize), bytes as usize));
        Ok(Buffer { index: self.mappings.len() - 1, address })
    }

    /// Memory that the host can see, on the device if there is room.
    fn allocate(&self, needs: vk::MemoryRequirements) -> Option<vk::DeviceMemory> {
        use vk::MemoryPropertyFlags as Flags;
        let usable = |(index, ty): &(u32, &vk::MemoryType)| {
            needs.memory_type_bits >> index & 1 == 1
                && ty.property_flags.contains(Flags::HOST_VISIBLE | Flags::HOST_COHERENT)
        };
        let mut types: Vec<_> = (0..).zip(self.device.memory.memory_types_as_slice()).filter(usable).collect();
        types.sort_by_key(|(_, ty)| !ty.property_flags.contains(Flags::DEVICE_LOCAL));
        types.into_iter().find_map(|(index, _)| {
            let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
            let info = if self.has_addresses { info.push_next(&mut flags) } else { info };
            unsafe { self.raw.allocate_memory(&info, None) }.ok()
        })
    }

    pub(crate) fn bytes(&mut self, buffer: Buffer) -> &mut [u8] {
        let (start, length) = self.mappings[buffer.index];
        // SAFETY: it is initialized and mapped until the context ends. The device uses it only within `dispatch`.
        unsafe { std::slice::from_raw_parts_mut(start, length) }
    }

    /// Each binding comes with the buffers of its array. It must be done before compiling.
    pub(crate) fn bind(&mut self, all: &[(&Binding, Vec<Buffer>)]) -> Result<(), Error> {
        let whole = |it: &Buffer| vk::DescriptorBufferInfo {
            buffer: self.buffers[it.index].0,
            offset: 0,
            range: self.mappings[it.index].1 as u64,
        };
        let all: Vec<_> =
            all.iter().map(|(binding, buffers)| (*binding, buffers.iter().map(whole).collect())).collect();
        self.descriptors.bind(&self.raw, &all)
    }

    /// `constants` are the specialization constants, each with its id.
    pub(crate) fn compile(
        &mut self,
        words: &[u32],
        kernel: &str,
        constants: &[(u32, u32)],
        pushed_bytes: u32,
    ) -> Result<(), Error> {
        let shader = unsafe { self.raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None) };
        self.shader = shader.map_err(failed("take the module"))?;
        let ranges = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::COMPUTE).size(pushed_bytes)];
        let layout = vk::PipelineLayoutCreateInfo::default()
            .push_constant_ranges(&ranges[..usize::from(pushed_bytes > 0)])
            .set_layouts(&self.descriptors.layouts);
        self.layout =
            unsafe { self.raw.create_pipeline_layout(&layout, None) }.map_err(failed("lay out the pipeline"))?;
        let entry = |(index, &(constant_id, _)): (u32, _)| vk::SpecializationMapEntry {
            constant_id,
            offset: 4 * index,
            size: 4,
        };
        let entries: Vec<_> = (0..).zip(constants).map(entry).collect();
        let values: Vec<_> = constants.iter().flat_map(|(_, value)| value.to_ne_bytes()).collect();
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&values);
        let name = CString::new(kernel).unwrap_or_default();
        let stage =
            vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE).module(self.shader);
        let stage = stage.name(&name).specialization_info(&specialization);
        let infos = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout)];
        let pipelines = unsafe { self.raw.create_compute_pipelines(vk::PipelineCache::null(), &infos, None) };
        self.pipeline = pipelines.map_err(|(_, result)| failed("compile the kernel")(result))?[0];
        Ok(())
    }

    /// Each part has its push constants and its number of groups. It returns when all have run.
    pub(crate) fn dispatch(&mut self, parts: impl Iterator<Item = (Vec<u8>, [u32; 3])>) -> Result<(), Error> {
        let (raw, failed) = (&self.raw, failed("run the kernel"));
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
        self.pool = unsafe { raw.create_command_pool(&pool, None) }.map_err(&failed)?;
        let wanted = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
        let written = vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::SHADER_WRITE);
        let (barriers, compute) =
            ([written.dst_access_mask(vk::AccessFlags::HOST_READ)], vk::PipelineStageFlags::COMPUTE_SHADER);
        unsafe {
            let commands = raw.allocate_command_buffers(&wanted).map_err(&failed)?[0];
            raw.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default()).map_err(&failed)?;
            raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, self.pipeline);
            if let sets @ [_, ..] = &self.descriptors.sets[..] {
                raw.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::COMPUTE, self.layout, 0, sets, &[]);
            }
            for (pushed, [x, y, z]) in parts {
                if !pushed.is_empty() {
                    raw.cmd_push_constants(commands, self.layout, vk::ShaderStageFlags::COMPUTE, 0, &pushed);
                }
                raw.cmd_dispatch(commands, x, y, z);
            }
            raw.cmd_pipeline_barrier(
                commands,
                compute,
                vk::PipelineStageFlags::HOST,
                Default::default(),
                &barriers,
                &[],
                &[],
            );
            raw.end_command_buffer(commands).map_err(&failed)?;
            let (queue, all) = (raw.get_device_queue(self.family, 0), [commands]);
            raw.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&all)], vk::Fence::null())
                .map_err(&failed)?;
            raw.queue_wait_idle(queue).map_err(&failed)
        }
    }
}

impl Drop for Context<'_> {
    fn drop(&mut self) {
        unsafe {
            _ = self.raw.device_wait_idle();
            self.raw.destroy_command_pool(self.pool, None);
            self.raw.destroy_pipeline(self.pipeline, None);
            self.raw.destroy_pipeline_layout(self.layout, None);
            self.raw.destroy_shader_module(self.shader, None);
            self.descriptors.destroy(&self.raw);
            for &(buffer, memory) in &self.buffers {
                self.raw.destroy_buffer(buffer, None);
                self.raw.free_memory(memory, None);
            }
            self.raw.destroy_device(None);
        }
    }
}
