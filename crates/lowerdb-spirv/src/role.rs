//! The ways in which one function can be translated.

bitflags::bitflags! {
    /// What a kernel reaches is not known while a function is translated. So a kernel that turns out to need a *hidden
    /// parameter* is translated again with all that it calls, and each hands that parameter on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Role: u8 {
        /// The parameter points to a flag, which a trap sets.
        const TRAPS = 1;
        /// It points to CUDA's dynamic shared memory, which OpenCL has only as a kernel's argument.
        const SHARES = 2;
        /// It is no entry point, and nothing outside can name it. SPIR-V lets no function call an entry point.
        const CALLED = 4;
    }
}

impl Role {
    /// As the function is written.
    pub const OWN: Self = Self::empty();
    pub const COUNT: usize = Self::all().bits() as usize + 1;

    pub fn each() -> [Self; Self::COUNT] {
        std::array::from_fn(|index| Self::from_bits_retain(index as u8))
    }

    pub fn index(self) -> usize {
        self.bits().into()
    }

    pub fn hidden(self) -> Self {
        self - Self::CALLED
    }
}
