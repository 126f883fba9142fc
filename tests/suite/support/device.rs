//! Either of the two APIs, for a test that holds for both.

use lowerdb::{Binary, BuildOptions, Options};

use super::opencl::{self, Program, Ran};
use super::vulkan;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Device {
    OpenCl,
    Vulkan,
}

impl Device {
    pub(crate) const ALL: [Self; 2] = [Self::OpenCl, Self::Vulkan];

    pub(crate) fn options(self) -> Options {
        if self == Self::Vulkan { vulkan::vulkan() } else { opencl::opencl() }
    }

    #[track_caller]
    pub(crate) fn try_build(self, text: &str) -> Result<Binary, String> {
        let try_build = if self == Self::Vulkan { vulkan::try_build } else { opencl::try_build };
        try_build(text, &BuildOptions::default())
    }

    /// Every function is translated, whether or not a kernel of the text calls it.
    #[track_caller]
    pub(crate) fn try_build_all(self, text: &str) -> Result<Binary, String> {
        if self == Self::Vulkan { self.try_build(&vulkan::with_kernel(text)) } else { self.try_build(text) }
    }

    #[track_caller]
    pub(crate) fn launch(self, text: &str, kernels: &[&str], sizes: [usize; 2], memory: &[u8]) -> Ran {
        match self {
            Self::OpenCl => opencl::launch(Program::Spirv(&opencl::build(text)), kernels, sizes, memory),
            Self::Vulkan => vulkan::launch(&vulkan::build(text), kernels, sizes, memory),
        }
    }
}
