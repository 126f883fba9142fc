//! All that a function may know of the module around it.
//!
//! The environment's digest is part of the function's key. Whatever can be read here is therefore tracked, and whatever
//! is missing here, such as debug nodes and the names of variables, can change without lowering the function again.

use std::mem::discriminant;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::storage::handle;
use crate::{
    AttributeSet, CallingConvention, ConstantKind, DataLayout, Digest, Digested, Flag, Function, FunctionAttributes,
    Inst, Metadata, MetadataContent, Pools, Type, Types,
};

handle!(
    /// Stands for `@name`. One function has one slot for each global that it names.
    #[derive(Serialize, Deserialize)]
    SymbolSlot
);
handle!(
    /// Stands for one occurrence of `#7`.
    #[derive(Serialize, Deserialize)]
    GroupSlot
);
handle!(
    /// Stands for one occurrence of `!7`.
    #[derive(Serialize, Deserialize)]
    MetadataSlot
);

#[derive(Debug)]
pub struct Environment {
    pub module: Arc<Digested<ModuleFacts>>,
    /// By [`SymbolSlot`].
    pub symbols: Box<[Arc<Digested<Declaration>>]>,
    /// By [`GroupSlot`].
    pub groups: Box<[Arc<Digested<AttributeSet>>]>,
    /// The slots whose nodes have meaning, in ascending order.
    pub metadata: Box<[(MetadataSlot, Arc<Digested<MetadataContent>>)]>,
    /// The named types that the function may mention, by name; `None` if the definition has an error.
    pub named_types: Box<[(Box<str>, Option<Type>)]>,
    /// What `!nvvm.annotations` says of the function.
    pub annotations: Box<[Annotation]>,
    /// The labels that some `blockaddress` names, in ascending order.
    pub addressed_blocks: Box<[Box<str>]>,
}

#[derive(Clone, Debug, Default, Hash)]
pub struct ModuleFacts {
    /// The module's own, or else the one that its triple implies.
    pub data_layout: DataLayout,
    /// It gives address spaces their meaning, whatever the target.
    pub triple: Option<Box<str>>,
    /// The module flag that fixes the layout of AMDGPU's implicit kernel arguments.
    pub amdhsa_code_object_version: Option<u64>,
}

#[derive(Clone, Debug, Hash)]
pub struct Annotation {
    pub key: Box<[u8]>,
    pub value: MetadataContent,
}

#[derive(Debug)]
pub enum Declaration {
    /// Undefined or broken, which is reported where the module is indexed. It passes for any pointer.
    Unknown,
    /// An intrinsic that is called without being declared, as LLVM allows.
    Intrinsic {
        name: Box<str>,
    },
    Function(FunctionDeclaration),
    Variable {
        address_space: u32,
        value_type: Type,
        constant: bool,
        /// Whether each thread finds its own variable at this address.
        per_thread: bool,
    },
    Alias {
        address_space: u32,
    },
}

#[derive(Debug)]
pub struct FunctionDeclaration {
    pub name: Box<str>,
    pub address_space: u32,
    pub signature: Type,
    pub convention: CallingConvention,
    pub defined: bool,
    /// Whether no other module can name it.
    pub is_local: bool,
    pub attributes: AttributeSet,
    /// A later one wins over an earlier one, and over `attributes`.
    pub groups: Box<[Arc<Digested<AttributeSet>>]>,
    pub result_attributes: AttributeSet,
    pub param_attributes: Box<[AttributeSet]>,
}

pub fn is_intrinsic_name(name: &str) -> bool {
    name.starts_with("llvm.")
}

/// A name without `llvm.` and without the types at its end, which LLVM mends if they are wrong.
pub fn intrinsic_family(name: &str) -> Option<&str> {
    let mut family = name.strip_prefix("llvm.")?;
    while let Some((rest, last)) = family.rsplit_once('.') {
        let after_kind = ["nxv", "ppcf", "bf", "v", "i", "f", "p"].iter().find_map(|kind| last.strip_prefix(kind));
        if !after_kind.is_some_and(|it| it.starts_with(|first: char| first.is_ascii_digit())) {
            break;
        }
        family = rest;
    }
    Some(family)
}

impl FunctionDeclaration {
    /// Whether it has the attribute itself, or through a group.
    pub fn has(&self, flag: Flag) -> bool {
        self.attributes.has(flag) || self.groups.iter().any(|group| group.has(flag))
    }
}

impl Declaration {
    pub fn address_space(&self) -> Option<u32> {
        match self {
            Self::Unknown | Self::Intrinsic { .. } => None,
            Self::Function(FunctionDeclaration { address_space, .. })
            | Self::Variable { address_space, .. }
            | Self::Alias { address_space } => Some(*address_space),
        }
    }

    pub fn as_function(&self) -> Option<&FunctionDeclaration> {
        if let Self::Function(function) = self { Some(function) } else { None }
    }

    /// The name of an intrinsic or of a function that is defined elsewhere: one that may be a built-in.
    pub fn external_name(&self) -> Option<&str> {
        match self {
            Self::Intrinsic { name } | Self::Function(FunctionDeclaration { name, defined: false, .. }) => Some(name),
            _ => None,
        }
    }

    pub fn is_intrinsic(&self) -> bool {
        self.external_name().is_some_and(is_intrinsic_name)
    }

    pub fn digest(&self, types: &Types) -> Digest {
        Digest::build(|digester| {
            digester.add((discriminant(self), self.address_space()));
            match self {
                Self::Unknown | Self::Alias { .. } => {}
                Self::Intrinsic { name } => _ = digester.add(name),
                Self::Variable { value_type, constant, per_thread, .. } => {
                    digester.add((types.digest(*value_type), constant, per_thread));
                }
                Self::Function(function) => {
                    digester
                        .add((&function.name, types.digest(function.signature), function.convention))
                        .add((function.defined, function.is_local))
                        .add([&function.attributes, &function.result_attributes].map(|set| set.digest(types)))
                        .add_all(function.groups.iter().map(|group| group.digest))
                        .add_all(function.param_attributes.iter().map(|set| set.digest(types)));
                }
            }
        })
    }
}

impl Environment {
    pub fn symbol(&self, slot: SymbolSlot) -> &Declaration {
        &self.symbols[slot.as_u32() as usize]
    }

    /// What a call, invoke or callbr calls directly.
    pub fn callee(&self, function: &Function, inst: Inst) -> Option<&Declaration> {
        Some(self.symbol(function.callee(inst)?))
    }

    /// The [external name](Declaration::external_name) of that, or of an intrinsic that a transform has called.
    pub fn callee_name<'a>(&'a self, function: &'a Function, inst: Inst) -> Option<&'a str> {
        function.body[inst].op.call()?;
        match function.pools.constant_kind(function.body.operands(inst)[0])? {
            ConstantKind::Global(slot) => self.symbol(*slot).external_name(),
            ConstantKind::Intrinsic(intrinsic) => Some(&intrinsic.name),
            _ => None,
        }
    }

    /// The value of a string attribute. As in LLVM, a later group wins over an earlier one and over inline attributes.
    pub fn string_attribute<'a>(
        &'a self,
        pools: &'a Pools,
        attributes: FunctionAttributes,
        key: &str,
    ) -> Option<&'a [u8]> {
        let mut groups = pools.groups[attributes.groups].iter().rev();
        (groups.find_map(|slot| self.groups[slot.as_u32() as usize].string(key)))
            .or_else(|| pools[attributes.inline].string(key))
    }

    pub fn has_flag(
        &self,
        pools: &Pools,
        FunctionAttributes { groups, inline }: FunctionAttributes,
        flag: Flag,
    ) -> bool {
        pools[inline].has(flag) || pools.groups[groups].iter().any(|slot| self.groups[slot.as_u32() as usize].has(flag))
    }

    /// Whether a call, or the function that it calls, has a flag.
    pub fn call_has(&self, function: &Function, inst: Inst, flag: Flag) -> bool {
        let Function { body, pools, .. } = function;
        let Some(call) = body[inst].op.call() else { return false };

        self.has_flag(pools, body.calls[call].attributes, flag)
            || self.callee(function, inst).and_then(Declaration::as_function).is_some_and(|it| it.has(flag))
    }

    /// The content of a node that is attached with a [`MeaningfulKind`](crate::MeaningfulKind).
    pub fn content(&self, types: &Types, pools: &Pools, metadata: Metadata) -> MetadataContent {
        pools.content(types, metadata, &|slot| match self.metadata.binary_search_by_key(&slot, |(slot, _)| *slot) {
            Ok(index) => self.metadata[index].1.value.clone(),
            Err(_) => MetadataContent::Opaque,
        })
    }

    pub fn digest(&self, types: &Types) -> Digest {
        let Self { module, symbols, groups, metadata, named_types, annotations, addressed_blocks } = self;
        Digest::build(|digester| {
            digester
                .add((module.digest, annotations, addressed_blocks))
                .add_all(symbols.iter().map(|declaration| declaration.digest))
                .add_all(groups.iter().map(|group| group.digest))
                .add_all(metadata.iter().map(|(slot, content)| (slot, content.digest)))
                .add_all(named_types.iter().map(|(name, ty)| (name, ty.map(|ty| types.digest(ty)))));
        })
    }
}
