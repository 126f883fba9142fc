//! The tree of constructs of a structured function, as the steps of one walk through it.
//!
//! [`reduction`] finds the tree, and [`levels`] then keeps it shallow: a loop is left by breaks, and a deep selection
//! is laid out *flat*, with its arms after each other at its own level, each under a flag. So a chain of `else if` or
//! of early returns is as shallow as a short one, and only loops make a function deep.

mod levels;
mod reduction;

use lowerdb_ir::{Block, Cfg, Dominators, Function};

/// An edge hands values to the phis of its target, which may be entered some steps later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// A block without its terminator.
    Enter(Block),
    /// An edge. One to no block is a `ret`.
    Leave(Block, Option<Block>),
    /// No thread comes this way.
    Trap,
    /// Opens a selection on a block's condition, and its arm for true.
    If {
        head: Block,
        is_flat: bool,
    },
    Else,
    EndIf,
    /// Opens a loop. One block may head several.
    Loop(Block),
    /// Leaves the loop, from its own level, when a block's condition has this value. Its edge is the loop's only way
    /// out, or else it leads to the latch.
    Break {
        head: Block,
        when: bool,
        latch: Option<Block>,
    },
    /// Closes it, after its back edge. It is left when the block's condition has this value, if its way out is here.
    Repeat(Option<(Block, bool)>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constructs {
    pub steps: Vec<Step>,
}

impl Constructs {
    /// `None` if the function is not in the form that `structurize` gives.
    pub fn of(function: &Function, cfg: &Cfg, dominators: &Dominators) -> Option<Self> {
        let mut steps = reduction::steps(&function.body, cfg, dominators)?;
        levels::make_breaks(function, &mut steps);
        levels::flatten(&mut steps);
        Some(Self { steps })
    }
}
