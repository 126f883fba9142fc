//! Program-scope variables and their initializers.

use lowerdb_analysis::MAX_REGISTERS;
use lowerdb_ir::{
    Body, Constant, ConstantKind, Declaration, Linkage, Pools, SymbolSlot, Type, TypeData, Types, Variable,
};
use num_bigint::BigUint;
use rspirv::spirv::{Decoration, Op, StorageClass};

use super::constants::scalar_bits;
use super::memory_types::{MAX_ELEMENTS, Piece, ROW, pieces};
use super::{Context, Translator};
use crate::builtins;
use crate::code::{Id, IdKind, Word, words};
use crate::fragment::{Data, Fragment, Kind, is_exported};
use crate::writer::{Outcome, Ty, Val, refuse};

/// `symbol` explains the slots in `pools`.
pub fn variable_fragment<'a>(
    context: Context<'a>,
    variable: &Variable,
    pools: &'a Pools,
    symbol: &'a dyn Fn(SymbolSlot) -> &'a Declaration,
) -> Fragment {
    let (body, symbol) = (Body::default(), |slot| symbol(slot));
    let translate = |class| {
        let mut translator = Translator::new(context, &body, pools, &symbol);
        translator.w.is_initializer = !translator.w.is_vulkan();
        translator.w.fragment.kind = Kind::Variable { is_imported: false };
        translator.w.fragment.is_exported =
            !context.machine.is_closed() && variable.initializer.is_some() && is_exported(&variable.global);
        translator.variable(variable, class).unwrap_or_else(|refused| translator.w.report(refused));
        translator.w.finish()
    };
    let may_be_format =
        context.machine.copies_formats() && variable.constant && is_string(context.types, variable.value_type);
    Fragment {
        as_format: may_be_format.then(|| Box::new(translate(Some(StorageClass::UniformConstant)))),
        ..translate(None)
    }
}

pub(super) fn is_string(types: &Types, ty: Type) -> bool {
    matches!(types[ty], TypeData::Array { element: Type::I8, .. })
}

impl Translator<'_> {
    /// `class` overrides that of its address space.
    fn variable(&mut self, variable: &Variable, class: Option<StorageClass>) -> Outcome<()> {
        let (global, linkage) = (&variable.global, variable.global.linkage.unwrap_or(Linkage::External));
        if linkage == Linkage::Appending {
            return refuse(format!(
                "SPIR-V has no list such as @{}, and runs no code when a module is loaded",
                global.name
            ));
        }
        let (class, ty) = (
            class.unwrap_or(self.machine.variable_class(global.address_space)?),
            self.variable_type(variable.value_type)?,
        );
        let initializer = variable.initializer.filter(|_| linkage != Linkage::AvailableExternally);
        let is_built_in = self.machine.holds_built_ins(global.address_space);
        if global.name.starts_with("__spirv_BuiltIn") || is_built_in {
            let built_in = builtins::variable(&global.name, ty, self.w.size);
            let Some(built_in) = built_in.filter(|_| is_built_in && initializer.is_none()) else {
                return refuse(
                    "a built-in variable must be a known one, with its type, external and in address space 7",
                );
            };
            if self.w.is_vulkan() {
                self.built_in_function(built_in, ty);
            } else {
                self.w.built_in(built_in, ty);
                self.w.fragment.kind = Kind::BuiltIn;
            }
            return Ok(());
        }

        let is_dynamic = self.is_dynamic_local(global.address_space, variable.value_type);
        let is_imported = initializer.is_none() && !is_dynamic;
        let is_given =
            |&it: &Constant| !matches!(self.pools.constants[it].kind, ConstantKind::Undef | ConstantKind::Poison);
        let initializer = initializer.filter(is_given);
        match class {
            _ if global.thread_local.is_some() => return refuse("OpenCL has no thread-local variables"),
            _ if self.machine.is_closed() && is_imported => return self.undefined(&global.name),
            _ if self.w.is_shader() => return self.shader_variable(variable, class, initializer),
            StorageClass::Function | StorageClass::Generic => {
                return refuse(
                    "a program-scope variable must be in global, constant or local memory: address space 1, 2 or 3",
                );
            }
            StorageClass::Workgroup if initializer.is_some() => {
                return refuse("OpenCL cannot initialize a variable in local memory; its initializer must be `undef`");
            }
            _ if self.w.is_vulkan() => {
                let data = self.data(variable, initializer)?;
                self.w.declare_data(Data { is_local: class == StorageClass::Workgroup, is_dynamic, ..data });
                return Ok(());
            }
            _ => {}
        }
        let initializer = initializer.map(|constant| self.stored(constant)).transpose()?;
        let (pointer, operands) = (self.w.pointer(class, ty), words![class as u32].into_iter());
        self.w.declare(Op::Variable, pointer, Id::SYMBOL, operands.chain(initializer.map(Word::from)));
        let align =
            global.align.map(|align| align.bytes()).or_else(|| Some(self.flat(variable.value_type).ok()?.align));
        align.into_iter().for_each(|align| self.w.align(Id::SYMBOL, align));
        if variable.constant && !variable.externally_initialized {
            self.w.decorate(Id::SYMBOL, Decoration::Constant, None);
        }
        self.w.fragment.kind = Kind::Variable { is_imported };
        Ok(())
    }

    pub(super) fn undefined<T>(&self, name: &str) -> Outcome<T> {
        let module = if self.w.is_vulkan() { "a Vulkan module" } else { "a module of this triple" };
        refuse(format!("@{name} is not defined, and {module} can import nothing"))
    }

    /// A constant in the type that it has in memory.
    fn stored(&mut self, constant: Constant) -> Outcome {
        let data = &self.pools.constants[constant];
        let (ty, memory) = (data.ty, self.memory(data.ty)?);
        match (&data.kind, &self.types[ty]) {
            (ConstantKind::Undef | ConstantKind::Poison, _) => Ok(self.w.undef(memory.ty)),
            (ConstantKind::Zero | ConstantKind::Null, _) => self.zero(ty, memory.ty),
            _ if !memory.is_direct && self.flat(ty)?.size == 0 => self.zero(ty, memory.ty),
            (ConstantKind::Bytes(bytes), _) => Ok(self.stored_bytes(bytes)),
            (ConstantKind::Aggregate(members), TypeData::Array { .. }) => {
                let members = members.iter().map(|&member| self.stored(member)).collect::<Outcome<Vec<_>>>()?;
                Ok(self.stored_row(&members))
            }
            (ConstantKind::Aggregate(members), TypeData::Struct(_)) if memory.is_direct => {
                self.fill(memory.ty, |this, index| this.stored(members[index]))
            }
            (ConstantKind::Aggregate(members), fields @ TypeData::Struct(_)) => {
                let sizes = fields.children().map(|field| Ok(self.flat(field)?.size)).collect::<Outcome<Vec<_>>>()?;
                let pieces = pieces(self.flat(ty)?, sizes.into_iter());
                self.fill(memory.ty, |this, index| match pieces[index] {
                    Piece::Field(field) => this.stored(members[field]),
                    Piece::Padding(bytes) => {
                        let padding = this.row_type(Ty::I8, bytes);
                        Ok(this.w.zero(padding))
                    }
                })
            }
            _ if memory.is_direct => {
                let value = self.value_as(constant.into(), memory.ty)?;
                // A variable is no constant, though an address within it is.
                let is_variable = matches!(value.id.kind(), IdKind::Reference(_));
                let start = is_variable.then(|| self.w.zero(self.w.size));
                Ok(start.map_or(value, |start| self.w.step(value, start, true)))
            }
            _ => self.stored_bits(constant, ty, memory.ty),
        }
    }

    /// For a number or a vector that SPIR-V lacks.
    fn stored_bits(&mut self, constant: Constant, ty: Type, stand_in: Ty) -> Outcome {
        let bytes = self.constant_bytes(constant, ty)?;
        Ok(match stand_in.is_number() {
            true => self.w.int(stand_in, bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))),
            false => self.stored_bytes(&bytes),
        })
    }

    /// Of a number or a vector, with its padding.
    pub(super) fn constant_bytes(&self, constant: Constant, ty: Type) -> Outcome<Vec<u8>> {
        let (lane, shape) = self.types.split_vector(ty);
        let (size, width) = (self.flat(ty)?.size, self.types.primitive_bits(lane).unwrap_or(0));
        if shape.is_some_and(|shape| shape.lanes as usize > MAX_REGISTERS) {
            return refuse(format!("`{}` has more than the limit of {MAX_REGISTERS} lanes", self.types.display(ty)));
        }
        let mut bytes = vec![0u8; size as usize];
        for index in 0..shape.map_or(1, |shape| shape.lanes as usize) {
            let lane = match &self.pools.constants[constant].kind {
                ConstantKind::Aggregate(lanes) => lanes[index],
                &ConstantKind::Splat(lane) => lane,
                _ => constant,
            };
            let Some(bits) = scalar_bits(self.types, &self.pools.constants[lane]) else {
                return refuse(format!("SPIR-V cannot hold an address within a value of `{}`", self.types.display(ty)));
            };
            let start = index as u64 * width;
            let shifted: BigUint = bits << (start % 8);
            bytes[start as usize / 8..].iter_mut().zip(shifted.to_bytes_le()).for_each(|(byte, part)| *byte |= part);
        }
        Ok(bytes)
    }

    fn stored_bytes(&mut self, bytes: &[u8]) -> Val {
        let bytes: Vec<_> = bytes.iter().map(|&byte| self.w.int(Ty::I8, byte.into())).collect();
        self.stored_row(&bytes)
    }

    /// In the type that [`Translator::row_type`] gives.
    fn stored_row(&mut self, elements: &[Val]) -> Val {
        let ty = self.row_type(elements[0].ty, elements.len() as u64);
        if elements.len() as u64 <= MAX_ELEMENTS {
            return self.w.composite(ty, elements);
        }
        let (rows, rest) = elements.as_chunks::<{ ROW as usize }>();
        let rows: Vec<_> = rows.iter().map(|row| self.stored_row(row)).collect();
        let members: Vec<_> = [&rows, rest].iter().filter(|it| !it.is_empty()).map(|it| self.stored_row(it)).collect();
        self.w.composite(ty, &members)
    }
}
