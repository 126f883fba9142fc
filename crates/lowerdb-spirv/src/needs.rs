//! The capabilities that instructions need, and the versions and extensions that those need.

use rspirv::spirv::{Capability, Op};
use serde::{Deserialize, Serialize};

use crate::SpirvVersion;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Need {
    Capability(u32),
    /// A broadcast from a work-item that is chosen at run time.
    DynamicBroadcast,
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
        match self.capability()? {
            C::BitInstructions => Some("SPV_KHR_bit_instructions"),
            C::DotProduct | C::DotProductInput4x8Bit | C::DotProductInput4x8BitPacked => {
                (version < SpirvVersion::V1_6).then_some("SPV_KHR_integer_dot_product")
            }
            C::GroupNonUniformRotateKHR => Some("SPV_KHR_subgroup_rotate"),
            C::ShaderClockKHR => Some("SPV_KHR_shader_clock"),
            C::SubgroupShuffleINTEL | C::SubgroupBufferBlockIOINTEL => Some("SPV_INTEL_subgroups"),
            _ => None,
        }
    }

    pub(crate) fn describe(self) -> String {
        match self.capability() {
            Some(capability) => format!("the capability {capability:?}"),
            None => "a broadcast whose source is not a constant".to_owned(),
        }
    }
}

/// What an instruction needs whatever its operands, where their types do not need it already.
#[inline]
pub(crate) fn capability_of(op: Op) -> Option<Capability> {
    use Capability as C;
    let is_within = |first: Op, last: Op| (first as u32..=last as u32).contains(&(op as u32));
    Some(match op {
        Op::ConstantSampler => C::LiteralSampler,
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
