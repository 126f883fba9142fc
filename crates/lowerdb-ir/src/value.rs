use crate::storage::handle;

handle!(
    /// An instruction of one function.
    Inst
);
handle!(
    /// A parameter of one function.
    Param
);
handle!(
    /// A basic block of one function.
    Block
);
handle!(
    /// A constant in one function's or item's [`Pools`](crate::Pools).
    Constant
);

/// Anything that can be an operand, in 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Inst(Inst),
    Param(Param),
    Constant(Constant),
    Block(Block),
}

impl Value {
    #[inline]
    pub fn kind(self) -> ValueKind {
        let index = self.0 >> 2;
        match self.0 & 3 {
            0 => ValueKind::Inst(Inst(index)),
            1 => ValueKind::Param(Param(index)),
            2 => ValueKind::Constant(Constant(index)),
            _ => ValueKind::Block(Block(index)),
        }
    }

    /// Its place in one table of all kinds, given where each begins, in the order of [`ValueKind`]. It takes no branch.
    #[inline(always)]
    pub fn place_among(self, firsts: &[usize; 4]) -> usize {
        firsts[(self.0 & 3) as usize] + (self.0 >> 2) as usize
    }
}

macro_rules! conversions {
    ($($tag:literal $kind:ident $getter:ident),*) => {$(
        impl From<$kind> for Value {
            #[inline]
            fn from(handle: $kind) -> Self {
                debug_assert!(handle.0 < 1 << 30);
                Self(handle.0 << 2 | $tag)
            }
        }

        impl Value {
            #[inline]
            pub fn $getter(self) -> Option<$kind> {
                (self.0 & 3 == $tag).then_some($kind(self.0 >> 2))
            }
        }
    )*};
}

conversions!(0 Inst as_inst, 1 Param as_param, 2 Constant as_constant, 3 Block as_block);

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.kind().fmt(f)
    }
}
