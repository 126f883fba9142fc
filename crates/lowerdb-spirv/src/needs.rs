//! The capabilities that instructions need, and the versions and extensions that those need.

use rspirv::spirv::{AccessQualifier, BuiltIn, Capability, Decoration, Dim, Op, StorageClass};
use serde::{Deserialize, Serialize};

use crate::SpirvVersion;
use crate::code::instructions;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Need {
    Capability(u32),
    /// A broadcast from a work-item that is chosen at run time.
    DynamicBroadcast,
    /// The rest are what Vulkan asks besides a capability.
    GlobalLongAtomics,
    LocalLongAtomics,
    SubgroupExtendedTypes,
    /// Without it a driver may run a sub-group operation with fewer threads than the control flow brings there.
    Reconvergence,
    /// Signed zeros, infinities and NaN in floats of so many bits.
    SpecialFloats(u32),
}

/// What a Vulkan device must have, by Vulkan's name for it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Requirement {
    Extension(&'static str),
    Feature(&'static str),
    Property(&'static str),
}

impl From<Capability> for Need {
    fn from(capability: Capability) -> Self {
        Self::Capability(capability as u32)
    }
}

impl Need {
    pub(crate) fn capability(self) -> Option<Capability> {
        if let Self::Capability(number) = self { Capability::from_u32(number) } else { None }
    }

    /// The oldest that has it.
    pub(crate) fn version(self) -> SpirvVersion {
        use Capability as C;
        match self.capability() {
            None => SpirvVersion::V1_5,
            Some(C::SubgroupDispatch) => SpirvVersion::V1_1,
            Some(C::GroupNonUniform | C::GroupNonUniformVote | C::GroupNonUniformArithmetic)
            | Some(C::GroupNonUniformBallot | C::GroupNonUniformShuffle | C::GroupNonUniformShuffleRelative)
            | Some(C::GroupNonUniformClustered | C::GroupNonUniformRotateKHR) => SpirvVersion::V1_3,
            Some(_) => SpirvVersion::V1_0,
        }
    }

    pub(crate) fn extension(self, version: SpirvVersion) -> Option<&'static str> {
        use Capability as C;
        if self == Self::Reconvergence {
            return Some("SPV_KHR_maximal_reconvergence");
        }
        match self.capability()? {
            C::BitInstructions => Some("SPV_KHR_bit_instructions"),
            C::DotProduct | C::DotProductInput4x8Bit | C::DotProductInput4x8BitPacked => {
                (version < SpirvVersion::V1_6).then_some("SPV_KHR_integer_dot_product")
            }
            C::GroupNonUniformRotateKHR => Some("SPV_KHR_subgroup_rotate"),
            C::ShaderClockKHR => Some("SPV_KHR_shader_clock"),
            C::WorkgroupMemoryExplicitLayoutKHR => Some("SPV_KHR_workgroup_memory_explicit_layout"),
            C::SubgroupShuffleINTEL | C::SubgroupBufferBlockIOINTEL => Some("SPV_INTEL_subgroups"),
            _ => None,
        }
    }

    /// `None` if no Vulkan device has it.
    pub(crate) fn in_vulkan(self) -> Option<&'static [Requirement]> {
        use Capability as C;
        use Requirement::{Extension, Feature, Property};
        Some(match self {
            Self::DynamicBroadcast => &[],
            Self::GlobalLongAtomics => &[Feature("shaderBufferInt64Atomics")],
            Self::LocalLongAtomics => &[Feature("shaderSharedInt64Atomics")],
            Self::SubgroupExtendedTypes => &[Feature("shaderSubgroupExtendedTypes")],
            Self::Reconvergence => {
                &[Extension("VK_KHR_shader_maximal_reconvergence"), Feature("shaderMaximalReconvergence")]
            }
            Self::SpecialFloats(16) => {
                &[Property("shaderSignedZeroInfNanPreserveFloat16"), Property("shaderRoundingModeRTEFloat16")]
            }
            Self::SpecialFloats(32) => &[Property("shaderSignedZeroInfNanPreserveFloat32")],
            Self::SpecialFloats(_) => &[Property("shaderSignedZeroInfNanPreserveFloat64")],
            Self::Capability(_) => match self.capability()? {
                C::Shader | C::Int64Atomics | C::SignedZeroInfNanPreserve | C::RoundingModeRTE => &[],
                C::SampledBuffer | C::ImageBuffer | C::ImageQuery | C::ShaderNonUniform => &[],
                C::StorageImageExtendedFormats => &[Feature("shaderStorageImageExtendedFormats")],
                C::StorageImageReadWithoutFormat => &[Feature("shaderStorageImageReadWithoutFormat")],
                C::StorageImageWriteWithoutFormat => &[Feature("shaderStorageImageWriteWithoutFormat")],
                C::RuntimeDescriptorArray => &[Feature("runtimeDescriptorArray")],
                C::StorageBufferArrayNonUniformIndexing => &[Feature("shaderStorageBufferArrayNonUniformIndexing")],
                C::StorageTexelBufferArrayNonUniformIndexing => {
                    &[Feature("shaderStorageTexelBufferArrayNonUniformIndexing")]
                }
                C::UniformTexelBufferArrayNonUniformIndexing => {
                    &[Feature("shaderUniformTexelBufferArrayNonUniformIndexing")]
                }
                C::PhysicalStorageBufferAddresses => &[Feature("bufferDeviceAddress")],
                C::VulkanMemoryModel => &[Feature("vulkanMemoryModel")],
                C::Int8 => &[Feature("shaderInt8")],
                C::Int16 => &[Feature("shaderInt16")],
                C::Int64 => &[Feature("shaderInt64")],
                C::Float16 => &[Feature("shaderFloat16")],
                C::Float64 => &[Feature("shaderFloat64")],
                C::StorageBuffer8BitAccess => &[Feature("storageBuffer8BitAccess")],
                C::StorageBuffer16BitAccess => &[Feature("storageBuffer16BitAccess")],
                C::WorkgroupMemoryExplicitLayoutKHR => {
                    &[Extension("VK_KHR_workgroup_memory_explicit_layout"), Feature("workgroupMemoryExplicitLayout")]
                }
                C::GroupNonUniform => &[Property("VK_SUBGROUP_FEATURE_BASIC_BIT")],
                C::GroupNonUniformVote => &[Property("VK_SUBGROUP_FEATURE_VOTE_BIT")],
                C::GroupNonUniformArithmetic => &[Property("VK_SUBGROUP_FEATURE_ARITHMETIC_BIT")],
                C::GroupNonUniformBallot => &[Property("VK_SUBGROUP_FEATURE_BALLOT_BIT")],
                C::GroupNonUniformShuffle => &[Property("VK_SUBGROUP_FEATURE_SHUFFLE_BIT")],
                C::GroupNonUniformShuffleRelative => &[Property("VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT")],
                C::GroupNonUniformClustered => &[Property("VK_SUBGROUP_FEATURE_CLUSTERED_BIT")],
                _ => return None,
            },
        })
    }

    pub(crate) fn describe(self) -> String {
        match self.capability() {
            Some(capability) => format!("the capability {capability:?}"),
            None => "a broadcast whose source is not a constant".to_owned(),
        }
    }
}

/// What a type, a constant or a built-in variable needs, by its declaration and its decorations.
pub(crate) fn capabilities_of_item(words: &[u32]) -> impl Iterator<Item = Capability> {
    const GENERIC: u32 = StorageClass::Generic as u32;
    use Capability as C;
    instructions(words)
        .flat_map(|instruction| {
            let only = match (Op::from_u32(instruction[0] & 0xffff), &instruction[2..]) {
                (Some(Op::TypeInt), [8, _]) => C::Int8,
                (Some(Op::TypeInt), [16, _]) => C::Int16,
                (Some(Op::TypeInt), [64, _]) => C::Int64,
                (Some(Op::TypeFloat), [16]) => C::Float16Buffer,
                (Some(Op::TypeFloat), [64]) => C::Float64,
                (Some(Op::TypeVector), [_, 8 | 16]) => C::Vector16,
                (Some(Op::TypePointer), [GENERIC, _]) => C::GenericPointer,
                (Some(Op::TypePipe | Op::TypeReserveId), _) => C::Pipes,
                (Some(Op::TypeQueue | Op::TypeDeviceEvent), _) => C::DeviceEnqueue,
                (Some(Op::ConstantSampler), _) => C::LiteralSampler,
                (Some(Op::Decorate), &[decoration, built_in])
                    if decoration == Decoration::BuiltIn as u32 && is_mask(built_in) =>
                {
                    C::GroupNonUniformBallot
                }
                (Some(Op::TypeImage), &[_, dim, _, _, _, _, _, access]) => {
                    let of_dim = [(Dim::Dim1D, C::Sampled1D), (Dim::DimBuffer, C::SampledBuffer)]
                        .into_iter()
                        .find(|it| it.0 as u32 == dim);
                    let of_access = (access == AccessQualifier::ReadWrite as u32).then_some(C::ImageReadWrite);
                    return [Some(C::ImageBasic), of_dim.map(|it| it.1), of_access];
                }
                _ => return [None; 3],
            };
            [Some(only), None, None]
        })
        .flatten()
}

fn is_mask(built_in: u32) -> bool {
    (BuiltIn::SubgroupEqMask as u32..=BuiltIn::SubgroupLtMask as u32).contains(&built_in)
}

/// What an instruction needs whatever its operands, where their types do not need it already.
#[inline]
pub(crate) fn capability_of(op: Op) -> Option<Capability> {
    use Capability as C;
    let is_within = |first: Op, last: Op| (first as u32..=last as u32).contains(&(op as u32));
    Some(match op {
        Op::GroupNonUniformElect => C::GroupNonUniform,
        Op::GroupNonUniformShuffle | Op::GroupNonUniformShuffleXor => C::GroupNonUniformShuffle,
        Op::GroupNonUniformShuffleUp | Op::GroupNonUniformShuffleDown => C::GroupNonUniformShuffleRelative,
        Op::GroupNonUniformRotateKHR => C::GroupNonUniformRotateKHR,
        Op::ReadClockKHR => C::ShaderClockKHR,
        Op::SubgroupBlockReadINTEL | Op::SubgroupBlockWriteINTEL => C::SubgroupBufferBlockIOINTEL,
        _ if is_within(Op::BitFieldInsert, Op::BitReverse) => C::BitInstructions,
        _ if is_within(Op::GroupAll, Op::GroupSMax) => C::Groups,
        _ if is_within(Op::EnqueueMarker, Op::BuildNDRange) => C::DeviceEnqueue,
        _ if is_within(Op::GroupNonUniformAll, Op::GroupNonUniformAllEqual) => C::GroupNonUniformVote,
        _ if is_within(Op::GroupNonUniformBroadcast, Op::GroupNonUniformBallotFindMSB) => C::GroupNonUniformBallot,
        _ if is_within(Op::SDot, Op::SUDotAccSat) => C::DotProduct,
        _ if is_within(Op::SubgroupShuffleINTEL, Op::SubgroupShuffleXorINTEL) => C::SubgroupShuffleINTEL,
        _ => return None,
    })
}
