//! A function's header for Vulkan. A kernel loads its parameters from a block, and any other function takes a frame.

use lowerdb_analysis::Subject;
use lowerdb_ir::{Param, Spelling, Type, TypeAttribute, unquoted};
use lowerdb_launch::interface::{BLOCK_ALIGN, Field};
use lowerdb_launch::{Argument, ArgumentKind, Kernel};
use rspirv::spirv::{ExecutionMode, Op, StorageClass};

use super::Translator;
use super::memory::Place;
use crate::fragment::Kind;
use crate::shader::LOCAL_TAG;
use crate::writer::{Outcome, Ty, Val, refuse};

/// Of a buffer whose parameter states none: that of OpenCL's widest type.
const WIDEST_ALIGN: u64 = 128;

impl Translator<'_> {
    pub(super) fn shader_header(&mut self, subject: Subject) -> Outcome<()> {
        let attributes: Vec<_> = self.body.params.values().map(|param| &self.pools[param.attributes]).collect();
        let signature = self.signature(subject.function.header.signature, &attributes)?;
        let params = self.w.open_shader_function(signature.result, &[&signature.params[..], &[Ty::I64]].concat());
        self.w.begin_frame(params[params.len() - 1]);
        for (param, value) in self.body.params.keys().zip(params) {
            self.name(value.id, param.into());
            self.params[param] = Some(match self.copied_type(param)? {
                Some((ty, align)) => self.w.own_copy(value, self.flat(ty)?.size, [align; 2]),
                None => value,
            });
        }
        Ok(())
    }

    /// With its alignment, for a `byval` parameter.
    fn copied_type(&mut self, param: Param) -> Outcome<Option<(Type, u64)>> {
        let (data, attributes) = (self.body.params[param], &self.pools[self.body.params[param].attributes]);
        let Some((TypeAttribute::ByVal, ty)) = attributes.pointee() else { return Ok(None) };
        if self.types.address_space(data.ty) != Some(0) {
            return refuse("a `byval` parameter must be in private memory, which is address space 0");
        }
        Ok(Some((ty, attributes.align().map_or(self.flat(ty)?.align, |align| align.bytes()))))
    }

    pub(super) fn kernel_header(&mut self) -> Outcome<()> {
        let mut kernel = Kernel::default();
        if let Kind::Kernel { modes } = &mut self.w.fragment.kind {
            for mode in std::mem::take(modes) {
                match (ExecutionMode::from_u32(mode[0]), &mode[1..]) {
                    (Some(ExecutionMode::LocalSize), &[x, y, z]) => kernel.required_group_size = Some([x, y, z]),
                    (Some(ExecutionMode::SubgroupSize), _) => {
                        return refuse("a Vulkan kernel cannot require a sub-group size");
                    }
                    _ => {}
                }
            }
            // Every entry point must state one, though the specialization constants override it.
            modes
                .push([&[ExecutionMode::LocalSize as u32][..], &kernel.required_group_size.unwrap_or([1; 3])].concat());
        }
        self.w.open_shader_function(Ty::VOID, &[]);
        let address = self.w.pushed(Field::Arguments);
        let block = self.w.pointing(address, StorageClass::UniformConstant);
        for param in self.body.params.keys() {
            let argument = self.argument(param, kernel.arguments_size)?;
            kernel.arguments_size = argument.offset.saturating_add(argument.size);
            if kernel.arguments_size > u32::MAX.into() {
                return refuse("the arguments of this kernel pass the limit of 4 GiB");
            }
            let value = self.load_argument(param, block, &argument)?;
            self.name(value.id, param.into());
            self.params[param] = Some(value);
            kernel.arguments.push(argument);
        }
        self.w.fragment.kernel = Some(Box::new(kernel));
        Ok(())
    }

    /// It lies behind `end`.
    fn argument(&mut self, param: Param, end: u64) -> Outcome<Argument> {
        let (data, copied) = (self.body.params[param], self.copied_type(param)?);
        let (own, ty) = (self.value_type(data.ty)?, copied.map_or(data.ty, |(ty, _)| ty));
        let kind = match self.w.as_pointer(own).map(|(class, _)| class).filter(|_| copied.is_none()) {
            None => ArgumentKind::Value,
            Some(StorageClass::CrossWorkgroup | StorageClass::Generic) => ArgumentKind::Global,
            Some(StorageClass::UniformConstant) => ArgumentKind::Constant,
            Some(StorageClass::Workgroup) => ArgumentKind::Local,
            Some(_) => return refuse("a kernel's pointer must be to global, constant or local memory"),
        };
        let (flat, stated) = (self.flat(ty)?, self.pools[data.attributes].align());
        Ok(Argument {
            name: match self.body.spelling(param) {
                Spelling::Text(name) => Some(unquoted(name).unwrap_or_else(Into::into).into_owned()),
                _ => None,
            },
            kind,
            ty: self.types.display(ty).to_string(),
            offset: end.next_multiple_of(flat.align.clamp(4, BLOCK_ALIGN)),
            size: flat.size,
            align: if kind == ArgumentKind::Value { flat.align } else { stated.map_or(WIDEST_ALIGN, |it| it.bytes()) },
        })
    }

    fn load_argument(&mut self, param: Param, block: Val, argument: &Argument) -> Outcome {
        let (ty, pointer) = (self.body.params[param].ty, self.w.advance(block, argument.offset as i64, true));
        let align = lowerdb_analysis::common_alignment(BLOCK_ALIGN, argument.offset);
        if let Some((_, own_align)) = self.copied_type(param)? {
            return Ok(self.w.own_copy(pointer, argument.size, [own_align, align]));
        }
        let value = self.load_value(ty, Place { pointer, align, is_volatile: false }, None)?;
        if argument.kind != ArgumentKind::Local {
            return Ok(value);
        }
        let tag = self.w.int(Ty::I64, LOCAL_TAG);
        Ok(self.w.binary(Op::BitwiseOr, value, tag))
    }
}
