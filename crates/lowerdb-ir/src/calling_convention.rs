use std::fmt;

/// A calling convention, by LLVM's number for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallingConvention(u16);

const FIRST_RISCV_VLS: u16 = 112;

macro_rules! names {
    ($($keyword:literal = $number:literal),* $(,)?) => {
        impl CallingConvention {
            #[inline]
            pub fn from_keyword(word: &str) -> Option<Self> {
                match word {
                    $($keyword => Some(Self($number)),)*
                    _ => None,
                }
            }

            fn keyword(self) -> Option<&'static str> {
                match self.0 {
                    $($number => Some($keyword),)*
                    _ => None,
                }
            }
        }
    };
}

names! {
    "ccc" = 0, "fastcc" = 8, "coldcc" = 9, "ghccc" = 10, "anyregcc" = 13, "preserve_mostcc" = 14,
    "preserve_allcc" = 15, "swiftcc" = 16, "cxx_fast_tlscc" = 17, "tailcc" = 18, "cfguard_checkcc" = 19,
    "swifttailcc" = 20, "preserve_nonecc" = 21, "x86_stdcallcc" = 64, "x86_fastcallcc" = 65, "arm_apcscc" = 66,
    "arm_aapcscc" = 67, "arm_aapcs_vfpcc" = 68, "msp430_intrcc" = 69, "x86_thiscallcc" = 70, "ptx_kernel" = 71,
    "ptx_device" = 72, "spir_func" = 75, "spir_kernel" = 76, "intel_ocl_bicc" = 77, "x86_64_sysvcc" = 78,
    "win64cc" = 79, "x86_vectorcallcc" = 80, "hhvmcc" = 81, "hhvm_ccc" = 82, "x86_intrcc" = 83, "avr_intrcc" = 84,
    "avr_signalcc" = 85, "amdgpu_vs" = 87, "amdgpu_gs" = 88, "amdgpu_ps" = 89, "amdgpu_cs" = 90,
    "amdgpu_kernel" = 91, "x86_regcallcc" = 92, "amdgpu_hs" = 93, "amdgpu_ls" = 95, "amdgpu_es" = 96,
    "aarch64_vector_pcs" = 97, "aarch64_sve_vector_pcs" = 98, "amdgpu_gfx" = 100,
    "aarch64_sme_preservemost_from_x0" = 102, "aarch64_sme_preservemost_from_x2" = 103, "amdgpu_cs_chain" = 104,
    "amdgpu_cs_chain_preserve" = 105, "m68k_rtdcc" = 106, "graalcc" = 107, "riscv_vector_cc" = 110,
    "aarch64_sme_preservemost_from_x1" = 111, "amdgpu_gfx_whole_wave" = 124, "cheriot_compartmentcallcc" = 125,
    "cheriot_compartmentcalleecc" = 126, "cheriot_librarycallcc" = 127,
}

impl CallingConvention {
    pub const C: Self = Self(0);
    pub const PTX_KERNEL: Self = Self(71);
    pub const SPIR_KERNEL: Self = Self(76);
    pub const AMDGPU_KERNEL: Self = Self(91);

    /// `cc N`
    pub fn from_number(number: u64) -> Option<Self> {
        (number <= 1023).then_some(Self(number as u16))
    }

    /// `riscv_vls_cc(N)`
    pub fn riscv_vls(vector_bits: u64) -> Option<Self> {
        let valid = vector_bits.is_power_of_two() && (32..=65536).contains(&vector_bits);
        valid.then(|| Self(FIRST_RISCV_VLS + (vector_bits / 32).ilog2() as u16))
    }

    pub fn is_kernel(self) -> bool {
        matches!(self, Self::PTX_KERNEL | Self::SPIR_KERNEL | Self::AMDGPU_KERNEL)
    }
}

impl fmt::Display for CallingConvention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.keyword(), self.0) {
            (Some(keyword), _) => f.write_str(keyword),
            (None, number @ FIRST_RISCV_VLS..=123) => write!(f, "riscv_vls_cc({})", 32 << (number - FIRST_RISCV_VLS)),
            (None, number) => write!(f, "cc {number}"),
        }
    }
}
