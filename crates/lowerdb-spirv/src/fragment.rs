//! What one function or variable adds to a module.

use lowerdb_ir::{Global, Inst, Linkage, MetadataSlot, SymbolSlot};
use lowerdb_launch::{Kernel, Piece};
use rspirv::spirv::LinkageType;
use serde::{Deserialize, Serialize};

use crate::code::Code;
use crate::needs::Need;
use crate::resource::Resource;
use crate::shader::provided::Provided;
use crate::{Machine, Role};

/// No function or variable gets more errors than this.
pub(crate) const MAX_MESSAGES: usize = 16;

/// It depends on no other fragment and on no option, and holds nothing of the function's bindings.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Fragment {
    pub(crate) kind: Kind,
    /// Whether other modules can name it.
    pub(crate) is_exported: bool,
    /// The module-level items that it needs, each after those that it names: a declaration, and then its decorations.
    pub(crate) items: Code,
    pub(crate) item_ends: Vec<u32>,
    /// By item. One that was only made on the way to another, such as a folded constant, stays out of the module.
    pub(crate) is_used: Vec<bool>,
    /// For some items, by index. A name does not tell two items apart.
    pub(crate) item_names: Vec<(u32, Box<str>)>,
    pub(crate) code: Code,
    pub(crate) decorations: Code,
    pub(crate) names: Code,
    pub(crate) local_count: u32,
    pub(crate) references: Vec<Reference>,
    /// The debug location of the code from each offset on.
    pub(crate) locations: Vec<(u32, Option<MetadataSlot>)>,
    pub(crate) needs: Vec<(Need, Site)>,
    /// Whether it has float arithmetic that may not be fused.
    pub(crate) forbids_contraction: bool,
    /// The calls of what looks like a built-in and is none, each with its message. They are written as imports.
    pub(crate) unknown_calls: Vec<(Site, String)>,
    /// If there are any, only they and the references mean something.
    pub(crate) refusals: Vec<(Site, String)>,
    /// The bits of the [`Role`]s whose hidden parameters its own code needs.
    pub(crate) hidden: u8,
    /// Of the warps that it works with, or 0.
    pub(crate) warp_lanes: u32,
    /// Of a vendor's string for OpenCL: the same in constant memory, where a format of `printf` must lie.
    pub(crate) as_format: Option<Box<Fragment>>,
    /// The rest is for Vulkan: what the function itself adds to the launch information of a kernel that reaches it.
    pub(crate) frame_bytes: u64,
    pub(crate) nesting: u32,
    pub(crate) prints: bool,
    /// Of local memory, for each work-item.
    pub(crate) cell_bytes: u64,
    pub(crate) kernel: Option<Box<Kernel>>,
    pub(crate) resources: Vec<Resource>,
    /// Of a shader's variable that is a string. It may be the name of a resource.
    pub(crate) text: Option<Box<str>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) enum Kind {
    #[default]
    Function,
    Kernel {
        /// The operands of each execution mode, after the function.
        modes: Vec<Vec<u32>>,
    },
    ImportedFunction,
    Variable {
        is_imported: bool,
    },
    /// A variable that is the fragment's last item.
    BuiltIn,
    /// One that the linker provides.
    Constant,
    /// Of a constant buffer. Its code is a constant with this offset, and it mentions the variable with the buffer's
    /// handle.
    Member(u64),
    /// A variable that was only mentioned.
    Absent,
    /// A variable for Vulkan. Its code is a constant, in which the linker writes its place.
    Data(Box<Data>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Data {
    pub is_local: bool,
    /// For local memory: whether it begins as zeros, and whether the launch chooses its size.
    pub is_cleared: bool,
    pub is_dynamic: bool,
    pub size: u64,
    pub align: u64,
    /// In order.
    pub pieces: Vec<Piece>,
    /// Each offset that holds an address, with the index of the reference to that address's variable.
    pub addresses: Vec<(u64, usize)>,
}

/// An instruction of the source; `None` for a function's header, or a variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site(pub(crate) Option<u32>);

impl Site {
    pub fn inst(self) -> Option<Inst> {
        self.0.map(Inst::from_u32)
    }
}

/// A use of another function or variable.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Reference {
    pub referent: Referent,
    pub is_call: bool,
    /// Of the first such use.
    pub site: Site,
    /// The most selections and loops around one.
    pub depth: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Referent {
    Symbol(SymbolSlot),
    /// A variable that only the linker looks at.
    Mention(SymbolSlot),
    /// A string, [as a format](Fragment::as_format).
    Format(SymbolSlot),
    Provided(Provided),
    /// By its index among the fragment's.
    Resource(usize),
}

/// For a definition. Each module that uses a `linkonce` one has its own copy, which no other needs.
pub(crate) fn is_exported(global: &Global) -> bool {
    use Linkage::{Common, External, Weak, WeakOdr};
    matches!(global.linkage.unwrap_or(External), External | Weak | WeakOdr | Common)
}

impl Fragment {
    /// For what is refused before its translation begins.
    pub fn refused(machine: Machine, global: &Global, is_kernel: bool, inst: Option<Inst>, message: String) -> Self {
        let kind = if is_kernel { Kind::Kernel { modes: Vec::new() } } else { Kind::Function };
        let refusals = vec![(Site(inst.map(Inst::as_u32)), message)];
        Self {
            kind,
            is_exported: !machine.is_closed() && !is_kernel && is_exported(global),
            refusals,
            ..Self::default()
        }
    }

    /// The functions and variables of the module that it uses, each with whether it calls that.
    pub fn symbols(&self) -> impl Iterator<Item = (SymbolSlot, bool)> {
        let symbol = |it: &Reference| match it.referent {
            Referent::Symbol(slot) | Referent::Mention(slot) | Referent::Format(slot) => Some((slot, it.is_call)),
            _ => None,
        };
        self.references.iter().filter_map(symbol)
    }

    /// The debug nodes whose locations the linker wants, in order.
    pub fn locations(&self) -> impl ExactSizeIterator<Item = Option<MetadataSlot>> {
        self.locations.iter().map(|&(_, slot)| slot)
    }

    /// What must be handed to it, and so to all that call it.
    pub fn hidden_parameters(&self) -> Role {
        Role::from_bits_retain(self.hidden)
    }

    pub fn is_kernel(&self) -> bool {
        matches!(self.kind, Kind::Kernel { .. })
    }

    /// Whether the host or another module can name it.
    pub fn is_public(&self) -> bool {
        self.is_kernel() || self.is_exported
    }

    pub(crate) fn is_variable(&self) -> bool {
        matches!(self.kind, Kind::Variable { .. } | Kind::BuiltIn)
    }

    pub(crate) fn is_constant(&self) -> bool {
        matches!(self.kind, Kind::Constant | Kind::Member(_) | Kind::Data(_))
    }

    pub(crate) fn linkage(&self) -> Option<LinkageType> {
        match self.kind {
            Kind::ImportedFunction | Kind::Variable { is_imported: true } => Some(LinkageType::Import),
            _ => self.is_exported.then_some(LinkageType::Export),
        }
    }

    pub(crate) fn item(&self, index: usize) -> std::ops::Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.item_ends[before] as usize)..self.item_ends[index] as usize
    }
}
