//! The descriptor sets of a shader.

use ash::vk;
use lowerdb_launch::{Binding, Descriptor};

use super::failed;
use crate::Error;
use crate::bindings::view_format;

/// What has been made on a device so far.
#[derive(Default)]
pub(super) struct Descriptors {
    /// By set, also for those without a binding.
    pub layouts: Vec<vk::DescriptorSetLayout>,
    pub sets: Vec<vk::DescriptorSet>,
    pool: vk::DescriptorPool,
    views: Vec<vk::BufferView>,
}

fn type_of(binding: &Binding) -> vk::DescriptorType {
    match binding.descriptor {
        Descriptor::StorageBuffer => vk::DescriptorType::STORAGE_BUFFER,
        Descriptor::UniformBuffer => vk::DescriptorType::UNIFORM_BUFFER,
        Descriptor::StorageTexelBuffer => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
        Descriptor::UniformTexelBuffer => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
    }
}

impl Descriptors {
    /// Each binding comes with the buffers of its array.
    pub(super) fn bind(
        &mut self,
        raw: &ash::Device,
        all: &[(&Binding, Vec<vk::DescriptorBufferInfo>)],
    ) -> Result<(), Error> {
        let Some(last_set) = all.iter().map(|(binding, _)| binding.set).max() else { return Ok(()) };
        let failed = failed("bind the buffers");
        for set in 0..=last_set {
            let describe = |(binding, buffers): &(&Binding, Vec<_>)| vk::DescriptorSetLayoutBinding {
                binding: binding.binding,
                descriptor_type: type_of(binding),
                descriptor_count: buffers.len() as u32,
                stage_flags: vk::ShaderStageFlags::COMPUTE,
                ..Default::default()
            };
            let bindings: Vec<_> = all.iter().filter(|it| it.0.set == set).map(describe).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            self.layouts.push(unsafe { raw.create_descriptor_set_layout(&info, None) }.map_err(&failed)?);
        }
        let size = |(binding, buffers): &(&Binding, Vec<_>)| vk::DescriptorPoolSize {
            ty: type_of(binding),
            descriptor_count: buffers.len() as u32,
        };
        let sizes: Vec<_> = all.iter().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(last_set + 1).pool_sizes(&sizes);
        self.pool = unsafe { raw.create_descriptor_pool(&info, None) }.map_err(&failed)?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.pool).set_layouts(&self.layouts);
        self.sets = unsafe { raw.allocate_descriptor_sets(&info) }.map_err(&failed)?;
        for (binding, buffers) in all {
            let write =
                vk::WriteDescriptorSet::default().dst_set(self.sets[binding.set as usize]).dst_binding(binding.binding);
            let (write, first_view) = (write.descriptor_type(type_of(binding)), self.views.len());
            let write = if matches!(binding.descriptor, Descriptor::StorageBuffer | Descriptor::UniformBuffer) {
                write.buffer_info(buffers)
            } else {
                let format = view_format(binding).ok_or(vk::Result::ERROR_FORMAT_NOT_SUPPORTED).map_err(&failed)?;
                for buffer in buffers {
                    let info =
                        vk::BufferViewCreateInfo::default().buffer(buffer.buffer).format(format).range(buffer.range);
                    self.views.push(unsafe { raw.create_buffer_view(&info, None) }.map_err(&failed)?);
                }
                write.texel_buffer_view(&self.views[first_view..])
            };
            unsafe { raw.update_descriptor_sets(&[write], &[]) };
        }
        Ok(())
    }

    /// The device must be idle.
    pub(super) fn destroy(&mut self, raw: &ash::Device) {
        unsafe {
            raw.destroy_descriptor_pool(self.pool, None);
            self.layouts.drain(..).for_each(|layout| raw.destroy_descriptor_set_layout(layout, None));
            self.views.drain(..).for_each(|view| raw.destroy_buffer_view(view, None));
        }
    }
}
