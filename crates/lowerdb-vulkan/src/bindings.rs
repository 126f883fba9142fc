//! Matches the buffers that a request binds with the descriptors of a shader.

use ash::vk;
use lowerdb_launch::{Binding, Descriptor, Kernel};

use crate::devices::Device;
use crate::{Error, Request};

/// The views that a module can ask for, by the names in its launch information.
const FORMATS: [vk::Format; 18] = {
    use vk::Format as F;
    [
        F::R16_UINT,
        F::R16_SINT,
        F::R16_SFLOAT,
        F::R16G16_UINT,
        F::R16G16_SINT,
        F::R16G16_SFLOAT,
        F::R16G16B16A16_UINT,
        F::R16G16B16A16_SINT,
        F::R16G16B16A16_SFLOAT,
        F::R32_UINT,
        F::R32_SINT,
        F::R32_SFLOAT,
        F::R32G32_UINT,
        F::R32G32_SINT,
        F::R32G32_SFLOAT,
        F::R32G32B32A32_UINT,
        F::R32G32B32A32_SINT,
        F::R32G32B32A32_SFLOAT,
    ]
};

/// Vulkan has no such limit, but a driver takes memory for every number below the highest.
const MAX_BINDINGS: u32 = 1 << 16;

/// One buffer for a shader. Those of one set and binding are the elements of its array, in order.
pub struct Bound {
    pub set: u32,
    pub binding: u32,
    pub bytes: Vec<u8>,
}

impl Bound {
    pub fn is_for(&self, binding: &Binding) -> bool {
        (self.set, self.binding) == (binding.set, binding.binding)
    }
}

fn title(Binding { set, binding, name, .. }: &Binding) -> String {
    format!("{set}:{binding}{}", name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default())
}

pub(crate) fn view_format(binding: &Binding) -> Option<vk::Format> {
    FORMATS.into_iter().find(|format| Some(format!("{format:?}")) == binding.format)
}

impl Request {
    pub(crate) fn check_bindings(&self, kernel: &Kernel) -> Result<(), String> {
        if !kernel.is_shader && !self.bindings.is_empty() {
            return Err(format!("the kernel {:?} takes arguments, and only a shader has bindings", kernel.name));
        }
        for binding in &kernel.bindings {
            let (given, title) = (self.bindings.iter().filter(|it| it.is_for(binding)), title(binding));
            match (given.clone().count(), binding.count) {
                (0, _) => return Err(format!("the shader uses the binding {title}, and nothing is bound to it")),
                (given, wanted @ 1..) if given != wanted as usize => {
                    return Err(format!("the binding {title} takes {wanted} of the buffers, and got {given}"));
                }
                _ => {}
            }
            let (is_uniform, stride) = (binding.descriptor == Descriptor::UniformBuffer, binding.stride);
            let suits = |bytes: u64| bytes >= stride && (is_uniform || bytes.is_multiple_of(stride));
            if let Some(bytes) = given.map(|it| it.bytes.len() as u64).find(|&bytes| !suits(bytes)) {
                let wanted = if is_uniform { "at least" } else { "one or more elements of" };
                return Err(format!("the binding {title} must have {wanted} {stride} bytes, and has {bytes}"));
            }
        }
        Ok(())
    }

    /// An optimizer removes a resource that is not used, so binding one is no error.
    pub(crate) fn unused_bindings(&self, kernel: &Kernel) -> impl Iterator<Item = String> {
        let unused = self.bindings.iter().filter(|bound| !kernel.bindings.iter().any(|it| bound.is_for(it)));
        unused.map(|Bound { set, binding, .. }| format!("the shader does not use the binding {set}:{binding}"))
    }

    pub(crate) fn fit_bindings(&self, kernel: &Kernel, device: &Device) -> Result<(), Error> {
        let (limits, mut counts) = (&device.limits, [0; 4]);
        for (binding, bound) in kernel
            .bindings
            .iter()
            .flat_map(|it| self.bindings.iter().filter(|bound| bound.is_for(it)).map(move |bound| (it, bound)))
        {
            let texels = u64::from(limits.max_texel_buffer_elements).saturating_mul(binding.stride);
            let (most_bytes, most_count) = match binding.descriptor {
                Descriptor::StorageBuffer => {
                    (limits.max_storage_buffer_range.into(), limits.max_per_stage_descriptor_storage_buffers)
                }
                Descriptor::UniformBuffer => {
                    (limits.max_uniform_buffer_range.into(), limits.max_per_stage_descriptor_uniform_buffers)
                }
                Descriptor::StorageTexelBuffer => (texels, limits.max_per_stage_descriptor_storage_images),
                Descriptor::UniformTexelBuffer => (texels, limits.max_per_stage_descriptor_sampled_images),
            };
            counts[binding.descriptor as usize] += 1;
            let limit = match () {
                _ if binding.set >= limits.max_bound_descriptor_sets => {
                    format!("{} sets", limits.max_bound_descriptor_sets)
                }
                _ if bound.bytes.len() as u64 > most_bytes => format!("{most_bytes} bytes"),
                _ if counts[binding.descriptor as usize] > most_count => {
                    format!("{most_count} descriptors of its kind")
                }
                _ if binding.binding >= MAX_BINDINGS => format!("{MAX_BINDINGS} bindings in a set"),
                _ => continue,
            };
            return Err(Error::Device(format!(
                "the binding {} passes the limit of {limit} on {}",
                title(binding),
                device.info.name
            )));
        }
        Ok(())
    }
}
