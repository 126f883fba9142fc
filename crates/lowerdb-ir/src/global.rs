//! The items of a module, apart from function bodies. Every name here is a canonical spelling without its sigil.

use crate::keywords::keywords;
use crate::{
    Align, Attachment, AttributeSet, Attributes, CallingConvention, Constant, FunctionAttributes, List, Metadata, Text,
    Type,
};

keywords!(Linkage {
    External = "external", Private = "private", Internal = "internal", AvailableExternally = "available_externally",
    LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr", Weak = "weak", WeakOdr = "weak_odr", Common = "common",
    Appending = "appending", ExternWeak = "extern_weak",
});

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    pub fn suits_declaration(self) -> bool {
        matches!(self, Self::External | Self::ExternWeak)
    }
}

keywords!(Preemption { Local = "dso_local", Preemptable = "dso_preemptable" });
keywords!(Visibility { Default = "default", Hidden = "hidden", Protected = "protected" });
keywords!(DllStorage { Import = "dllimport", Export = "dllexport" });
keywords!(UnnamedAddr { Global = "unnamed_addr", Local = "local_unnamed_addr" });
keywords!(TlsModel { LocalDynamic = "localdynamic", InitialExec = "initialexec", LocalExec = "localexec" });
keywords!(SanitizerFlag {
    NoAddress = "no_sanitize_address", NoHwAddress = "no_sanitize_hwaddress", MemTag = "sanitize_memtag",
    AddressDynInit = "sanitize_address_dyninit",
});
keywords!(ComdatKind {
    Any = "any", ExactMatch = "exactmatch", Largest = "largest", NoDeduplicate = "nodeduplicate", SameSize = "samesize",
});
keywords!(AliasKind { Alias = "alias", IFunc = "ifunc" });

/// What functions, variables and aliases have in common. `None` means that the source leaves it out.
#[derive(Clone, Debug, Default)]
pub struct Global {
    pub name: Box<str>,
    pub linkage: Option<Linkage>,
    pub preemption: Option<Preemption>,
    pub visibility: Option<Visibility>,
    pub dll_storage: Option<DllStorage>,
    /// The inner `None` is the general dynamic model.
    pub thread_local: Option<Option<TlsModel>>,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub address_space: u32,
    pub section: Option<Text>,
    pub partition: Option<Text>,
    pub comdat: Option<Box<str>>,
    pub align: Option<Align>,
    pub attachments: List<Attachment>,
}

#[derive(Clone, Debug)]
pub struct FunctionHeader {
    pub global: Global,
    pub signature: Type,
    pub convention: CallingConvention,
    pub result_attributes: Attributes,
    pub attributes: FunctionAttributes,
    pub gc: Option<Text>,
    pub prefix: Option<Constant>,
    pub prologue: Option<Constant>,
    pub personality: Option<Constant>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub global: Global,
    pub value_type: Type,
    pub constant: bool,
    pub externally_initialized: bool,
    pub initializer: Option<Constant>,
    pub code_model: Option<Text>,
    pub sanitizer: Vec<SanitizerFlag>,
    pub attributes: FunctionAttributes,
}

#[derive(Clone, Debug)]
pub struct Alias {
    pub global: Global,
    pub kind: AliasKind,
    pub value_type: Type,
    /// The aliasee, or an ifunc's resolver.
    pub target: Constant,
}

/// A top-level item other than a function or a type. Its handles point into the [`Pools`](crate::Pools) it was read to.
#[derive(Clone, Debug)]
pub enum Item {
    SourceFilename(Text),
    DataLayout(Text),
    Triple(Text),
    ModuleAsm(Text),
    Comdat {
        name: Box<str>,
        kind: ComdatKind,
    },
    Variable(Variable),
    Alias(Alias),
    AttributeGroup {
        number: u32,
        attributes: AttributeSet,
    },
    MetadataNode {
        number: u32,
        distinct: bool,
        node: Metadata,
    },
    NamedMetadata {
        name: Text,
        nodes: List<Metadata>,
    },
    /// An entry of a ThinLTO summary, which describes the module without being part of it: its text.
    Summary(Text),
    /// A `uselistorder` directive. It has no meaning and would not survive a change to any use, so it is not kept.
    UseListOrder,
}
