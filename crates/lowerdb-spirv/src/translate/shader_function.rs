//! A function's header for Vulkan. A kernel loads its parameters from a block, and any other function takes a frame.

use lowerdb_analysis::{Subject, launch_bounds};
use lowerdb_ir::{Param, Quoted, Spelling, Type, TypeAttribute, unquoted_lossy};
use lowerdb_launch::interface::{BLOCK_ALIGN, Field};
use lowerdb_launch::{Argument, ArgumentKind, Kernel};
use lowerdb_target::Quantity;
use rspirv::spirv::{ExecutionMode, Op, StorageClass};

use super::Translator;
use super::memory::Place;
use crate::fragment::Kind;
use crate::shader::LOCAL_TAG;
use crate::shader::provided::Routine;
use crate::writer::{Outcome, Ty, Val, refuse};

/// Of a buffer whose parameter states none: that of OpenCL's widest type.
const WIDEST_ALIGN: u64 = 128;
/// Code for a vendor may rely on this.
const MAX_VENDORS_ITEMS: u64 = 1024;

impl Translator<'_> {
    pub(super) fn shader_header(&mut self, subject: Subject) -> Outcome<()> {
        let attributes: Vec<_> = self.body.params.values().map(|param| &self.pools[param.attributes]).collect();
        let signature = self.signature(subject.function.header.signature, &attributes)?;
        let types = [&signature.params[..], &self.hidden_types(self.role), &[Ty::I64]].concat();
        let params = self.w.open_shader_function(signature.result, &types);
        self.take_hidden(&params[attributes.len()..params.len() - 1]);
        self.w.begin_frame(params[params.len() - 1]);
        for (param, value) in self.body.params.keys().zip(params) {
            self.name(value.id, param.into());
            self.params[param] = Some(match self.copied_type(param)? {
                Some((ty, align)) => Val { ty: value.ty, ..self.w.own_copy(value, self.flat(ty)?.size, [align; 2]) },
                None => value,
            });
        }
        Ok(())
    }

    /// With its alignment, for a `byval` parameter.
    pub(super) fn copied_type(&mut self, param: Param) -> Outcome<Option<(Type, u64)>> {
        let (data, attributes) = (self.body.params[param], &self.pools[self.body.params[param].attributes]);
        let Some((TypeAttribute::ByVal, ty)) = attributes.pointee() else { return Ok(None) };
        if !self.machine.may_be_private(self.types.address_space(data.ty).unwrap_or(0))? {
            return refuse("a `byval` parameter must be in private memory");
        }
        Ok(Some((ty, attributes.align().map_or(self.flat(ty)?.align, |align| align.bytes()))))
    }

    pub(super) fn kernel_header(&mut self, subject: Subject) -> Outcome<()> {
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
        self.take_hidden(&[]);
        if self.w.is_shader() {
            return self.begin_shader(subject, kernel);
        }
        if self.machine.dialect.is_vendors() {
            let last = launch_bounds(subject).0.of(Quantity::LinearId, 0).1;
            kernel.max_group_items = Some(last.saturating_add(1).min(MAX_VENDORS_ITEMS) as u32);
            let unused = self.w.u32(0);
            self.w.call_routine(Routine::Prologue, Ty::VOID, &[unused]);
        }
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

    pub(super) fn end_kernel(&mut self) {
        if self.w.fragment.is_kernel() && self.machine.dialect.is_vendors() {
            self.w.call_routine(Routine::Epilogue, Ty::VOID, &[]);
        }
    }

    fn begin_shader(&mut self, Subject { environment, function, .. }: Subject, kernel: Kernel) -> Outcome<()> {
        let attribute = |key| environment.string_attribute(self.pools, function.header.attributes, key);
        if let Some(stage) = attribute("hlsl.shader").filter(|&stage| stage != b"compute") {
            return refuse(format!("only a compute shader can be built, and this is for the stage {}", Quoted(stage)));
        }
        if attribute("hlsl.wavesize").is_some() {
            return refuse("a shader cannot require a size of its waves");
        }
        let Some(size) = kernel.required_group_size.filter(|_| self.body.params.is_empty()) else {
            return refuse("a shader must have `hlsl.numthreads`, and no parameters");
        };
        let threads = self.w.u32(size.into_iter().fold(1, u32::saturating_mul));
        self.w.call_routine(Routine::Prologue, Ty::VOID, &[threads]);
        self.w.fragment.kernel = Some(Box::new(Kernel { is_shader: true, ..kernel }));
        Ok(())
    }

    /// What a kernel's parameter points to, if that is the argument itself.
    fn passed_type(&mut self, param: Param) -> Outcome<Option<Type>> {
        let attributes = &self.pools[self.body.params[param].attributes];
        match attributes.pointee() {
            Some((TypeAttribute::ByRef, ty))
                if attributes.align().map_or(self.flat(ty)?.align, |it| it.bytes()) > BLOCK_ALIGN =>
            {
                refuse(format!("a `byref` argument can be aligned to {BLOCK_ALIGN} bytes at most"))
            }
            Some((TypeAttribute::ByRef, ty)) => Ok(Some(ty)),
            _ => Ok(self.copied_type(param)?.map(|(ty, _)| ty)),
        }
    }

    /// It lies behind `end`.
    fn argument(&mut self, param: Param, end: u64) -> Outcome<Argument> {
        let (data, copied) = (self.body.params[param], self.passed_type(param)?);
        let (own, ty) = (self.value_type(data.ty)?, copied.unwrap_or(data.ty));
        let kind = match self.w.as_pointer(own).map(|(class, _)| class).filter(|_| copied.is_none()) {
            None => ArgumentKind::Value,
            Some(StorageClass::CrossWorkgroup | StorageClass::Generic) => ArgumentKind::Global,
            Some(StorageClass::UniformConstant) => ArgumentKind::Constant,
            Some(StorageClass::Workgroup) => ArgumentKind::Local,
            Some(_) => return refuse("a kernel's pointer must be to global, constant or local memory"),
        };
        let (flat, stated) = (self.flat(ty)?, self.pools[data.attributes].align());
        let [size, own_align] =
            if kind == ArgumentKind::Value { [flat.size, flat.align] } else { [Ty::I64.bytes(); 2] };
        Ok(Argument {
            name: match self.body.spelling(param) {
                Spelling::Text(name) => Some(unquoted_lossy(name).into_owned()),
                _ => None,
            },
            kind,
            ty: self.types.display(ty).to_string(),
            offset: end.next_multiple_of(
                own_align.max(stated.filter(|_| copied.is_some()).map_or(1, |it| it.bytes())).clamp(4, BLOCK_ALIGN),
            ),
            size,
            align: if kind == ArgumentKind::Value { flat.align } else { stated.map_or(WIDEST_ALIGN, |it| it.bytes()) },
        })
    }

    fn load_argument(&mut self, param: Param, block: Val, argument: &Argument) -> Outcome {
        let (ty, pointer) = (self.body.params[param].ty, self.w.advance(block, argument.offset as i64, true));
        let align = lowerdb_analysis::common_alignment(BLOCK_ALIGN, argument.offset);
        if let Some((_, own_align)) = self.copied_type(param)? {
            let copy = self.w.own_copy(pointer, argument.size, [own_align, align]);
            return self.in_space_of(copy, ty);
        }
        let own = self.value_type(ty)?;
        match argument.kind {
            _ if self.passed_type(param)?.is_some() => Ok(Val { ty: own, ..pointer }),
            ArgumentKind::Local => {
                let offset = self.w.load(Ty::I64, pointer, Some(align), false);
                Ok(Val { ty: own, ..self.w.binary_with(Op::BitwiseOr, offset, LOCAL_TAG) })
            }
            _ => self.load_value(ty, Place { pointer, align, is_volatile: false }, None),
        }
    }
}
