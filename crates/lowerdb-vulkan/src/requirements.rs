//! What a device has of all that a module can require, by Vulkan's names.

use ash::vk;

/// The structures are chained only for the length of a call.
#[derive(Clone, Default)]
pub(crate) struct Features {
    pub core: vk::PhysicalDeviceFeatures,
    pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub layout: vk::PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR<'static>,
    pub reconvergence: vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR<'static>,
}

#[derive(Clone, Default)]
pub(crate) struct Properties {
    pub v11: vk::PhysicalDeviceVulkan11Properties<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Properties<'static>,
}

impl Features {
    pub(crate) fn named(&mut self, name: &str) -> Option<&mut vk::Bool32> {
        Some(match name {
            "bufferDeviceAddress" => &mut self.v12.buffer_device_address,
            "runtimeDescriptorArray" => &mut self.v12.runtime_descriptor_array,
            "shaderBufferInt64Atomics" => &mut self.v12.shader_buffer_int64_atomics,
            "shaderFloat16" => &mut self.v12.shader_float16,
            "shaderFloat64" => &mut self.core.shader_float64,
            "shaderInt8" => &mut self.v12.shader_int8,
            "shaderInt16" => &mut self.core.shader_int16,
            "shaderInt64" => &mut self.core.shader_int64,
            "shaderSharedInt64Atomics" => &mut self.v12.shader_shared_int64_atomics,
            "shaderStorageBufferArrayNonUniformIndexing" => {
                &mut self.v12.shader_storage_buffer_array_non_uniform_indexing
            }
            "shaderStorageImageExtendedFormats" => &mut self.core.shader_storage_image_extended_formats,
            "shaderStorageImageReadWithoutFormat" => &mut self.core.shader_storage_image_read_without_format,
            "shaderStorageImageWriteWithoutFormat" => &mut self.core.shader_storage_image_write_without_format,
            "shaderStorageTexelBufferArrayNonUniformIndexing" => {
                &mut self.v12.shader_storage_texel_buffer_array_non_uniform_indexing
            }
            "shaderSubgroupExtendedTypes" => &mut self.v12.shader_subgroup_extended_types,
            "shaderUniformTexelBufferArrayNonUniformIndexing" => {
                &mut self.v12.shader_uniform_texel_buffer_array_non_uniform_indexing
            }
            "storageBuffer8BitAccess" => &mut self.v12.storage_buffer8_bit_access,
            "storageBuffer16BitAccess" => &mut self.v11.storage_buffer16_bit_access,
            "shaderMaximalReconvergence" => &mut self.reconvergence.shader_maximal_reconvergence,
            "vulkanMemoryModel" => &mut self.v12.vulkan_memory_model,
            "workgroupMemoryExplicitLayout" => &mut self.layout.workgroup_memory_explicit_layout,
            _ => return None,
        })
    }
}

impl Properties {
    pub(crate) fn has(&self, name: &str) -> bool {
        use vk::SubgroupFeatureFlags as Operations;
        let is_in_compute = self.v11.subgroup_supported_stages.contains(vk::ShaderStageFlags::COMPUTE);
        let in_subgroups =
            |operations| (is_in_compute && self.v11.subgroup_supported_operations.contains(operations)).into();
        vk::TRUE
            == match name {
                "shaderRoundingModeRTEFloat16" => self.v12.shader_rounding_mode_rte_float16,
                "shaderSignedZeroInfNanPreserveFloat16" => self.v12.shader_signed_zero_inf_nan_preserve_float16,
                "shaderSignedZeroInfNanPreserveFloat32" => self.v12.shader_signed_zero_inf_nan_preserve_float32,
                "shaderSignedZeroInfNanPreserveFloat64" => self.v12.shader_signed_zero_inf_nan_preserve_float64,
                "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT" => in_subgroups(Operations::ARITHMETIC),
                "VK_SUBGROUP_FEATURE_BALLOT_BIT" => in_subgroups(Operations::BALLOT),
                "VK_SUBGROUP_FEATURE_BASIC_BIT" => in_subgroups(Operations::BASIC),
                "VK_SUBGROUP_FEATURE_CLUSTERED_BIT" => in_subgroups(Operations::CLUSTERED),
                "VK_SUBGROUP_FEATURE_SHUFFLE_BIT" => in_subgroups(Operations::SHUFFLE),
                "VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT" => in_subgroups(Operations::SHUFFLE_RELATIVE),
                "VK_SUBGROUP_FEATURE_VOTE_BIT" => in_subgroups(Operations::VOTE),
                _ => vk::FALSE,
            }
    }
}
