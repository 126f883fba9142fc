//! One definition: its header, and each instruction in its turn.

use lowerdb_analysis::{Constructs, InferredSpaces, Provenance, Subject, is_kernel};
use lowerdb_ir::{
    Attachment, AttachmentKind, Block, Declaration, Flag, Inst, List, MetadataData, MetadataSlot, Op, Param, Spelling,
    Type, Value, unquoted_lossy,
};
use lowerdb_transform::FlowAnalyses;
use rspirv::spirv::{self, FunctionControl, StorageClass};

use super::control::Flow;
use super::modes::execution_modes;
use super::pointees::Pointees;
use super::regions::Regions;
use super::vendors::warps_of;
use super::{Context, Translator};
use crate::code::{Id, IdKind};
use crate::fragment::{Fragment, Kind, Site, is_exported};
use crate::writer::{Outcome, Val, refuse};
use crate::{Api, Role};

/// What Vulkan needs to know of a function besides its flow.
pub trait ShaderAnalyses: FlowAnalyses {
    fn constructs(&self) -> Option<&Constructs>;
    fn spaces(&self) -> &InferredSpaces;
    fn provenance(&self) -> &Provenance;
}

/// The function's types must have been legalized. For Vulkan it must be structured too, and hold no memory intrinsic.
pub fn function_fragment(context: Context, subject: Subject, analyses: &dyn ShaderAnalyses, role: Role) -> Fragment {
    let Subject { types, environment, function, .. } = subject;
    let symbol = |slot| environment.symbol(slot);
    let mut translator = Translator::new(context, &function.body, &function.pools, &symbol);
    translator.role = role;
    match context.machine.api {
        Api::OpenCl => translator.pointees = Pointees::of(types, function),
        // What is inferred of a kernel's parameters holds only for a launch.
        Api::Vulkan if role.contains(Role::CALLED) && is_kernel(environment, function) => {}
        Api::Vulkan => translator.spaces = Some((subject, analyses.spaces())),
    }
    if context.machine.dialect.is_vendors() {
        translator.w.warps = warps_of(subject, context.machine.dialect);
    }
    translator.regions = translator.w.is_shader().then(|| Regions::new(subject, analyses.provenance()));
    translator.w.avoids_undefined =
        function.body.placed_insts().any(|inst| matches!(function.body[inst].op, Op::Freeze));
    translator.header(subject).unwrap_or_else(|refused| translator.w.report(refused));
    match context.machine.api {
        Api::OpenCl => translator.blocks(subject, analyses),
        Api::Vulkan => translator.constructs(subject, analyses),
    }
    translator.w.effect(spirv::Op::FunctionEnd, [0u32; 0]);
    translator.w.finish()
}

/// Whether it is the function in which clang keeps a kernel's body, and that kernel has local variables. OpenCL does
/// not define a call of such a kernel, and PoCL crashes if the body is exported.
fn is_body_with_locals(Subject { environment, function, .. }: Subject) -> bool {
    let is_local = |symbol: &Declaration| matches!(symbol, Declaration::Variable { address_space: 3, .. });
    function.header.global.name.starts_with("__clang_ocl_kern_imp_")
        && environment.symbols.iter().any(|it| is_local(it))
}

impl Translator<'_> {
    fn header(&mut self, subject: Subject) -> Outcome<()> {
        let (Subject { environment, function, .. }, pools) = (subject, self.pools);
        let (header, is_entry) =
            (&function.header, !self.role.contains(Role::CALLED) && is_kernel(environment, function));
        if let Some(location) = self.location(header.global.attachments) {
            self.w.locate(Some(location));
        }
        self.w.fragment.is_exported = self.role == Role::OWN
            && !is_entry
            && !self.machine.is_closed()
            && is_exported(&header.global)
            && !is_body_with_locals(subject);
        if is_entry {
            let modes = execution_modes(&mut self.w, subject).map_err(|refused| self.w.report(refused));
            self.w.fragment.kind = Kind::Kernel { modes: modes.unwrap_or_default() };
        }
        if is_entry && self.types.signature(header.signature).is_some_and(|it| it.result != Type::VOID) {
            return refuse("a kernel must return `void`");
        }
        if self.w.is_vulkan() {
            return if is_entry { self.kernel_header(subject) } else { self.shader_header(subject) };
        }
        let attributes: Vec<_> = self.body.params.values().map(|param| &pools[param.attributes]).collect();
        let mut signature = self.signature(header.signature, &attributes)?;
        // No other fragment sees an entry point's type, so its buffers can say what they hold.
        for ((param, data), ty) in self.body.params.iter().zip(&mut signature.params).filter(|_| is_entry) {
            if let Some((StorageClass::Generic, pointee)) =
                self.w.as_pointer(*ty).filter(|_| self.machine.dialect.is_vendors())
            {
                let is_value = pools[data.attributes].pointee().is_some();
                *ty = self
                    .w
                    .pointer(if is_value { StorageClass::Function } else { StorageClass::CrossWorkgroup }, pointee);
                continue;
            }
            let is_buffer = self.w.as_pointer(*ty).is_some_and(|(class, _)| class != StorageClass::Generic);
            if is_buffer && pools[data.attributes].pointee().is_none() {
                *ty = self.preferred_type(data.ty, self.pointees.get(param.into()))?;
            }
        }
        let has = |flag| environment.has_flag(pools, header.attributes, flag);
        let control = match (has(Flag::NoInline), has(Flag::AlwaysInline)) {
            (true, _) => FunctionControl::DONT_INLINE,
            (_, true) => FunctionControl::INLINE,
            _ => FunctionControl::NONE,
        };
        signature.params.extend(self.hidden_types(self.role));
        let params = self.open_function(signature, control, &pools[header.result_attributes], &attributes);
        let entry = self.w.local();
        self.w.start_entry(entry);
        self.take_hidden(&params[attributes.len()..]);
        for (param, value) in self.body.params.keys().zip(params) {
            self.name(value.id, param.into());
            self.params[param] =
                Some(if self.machine.dialect.is_vendors() { self.received(param, value)? } else { value });
        }
        Ok(())
    }

    /// A vendor's parameter as its function expects it: in its own address space, and with its own copy if it is
    /// `byval`.
    fn received(&mut self, param: Param, mut value: Val) -> Outcome {
        let ty = self.body.params[param].ty;
        if let (Some((copied, align)), Some((StorageClass::Generic, _))) =
            (self.copied_type(param)?, self.w.as_pointer(value.ty))
        {
            let (memory, size) = (self.memory(copied)?.ty, self.w.int(self.w.size, self.flat(copied)?.size.max(1)));
            let source = std::mem::replace(&mut value, self.w.variable(memory, Some(align)));
            self.w.effect(spirv::Op::CopyMemorySized, [value, source, size]);
        }
        if self.w.as_pointer(value.ty).is_some() { self.in_space_of(value, ty) } else { Ok(value) }
    }

    fn blocks(&mut self, subject: Subject, analyses: &dyn FlowAnalyses) {
        let body = self.body;
        // Each block follows its dominators, as SPIR-V asks, and those that cannot be reached are left out.
        let order = if body.layout.len() == 1 { &body.layout } else { analyses.dominators().reverse_post_order() };
        let mut flow = Flow::new(&mut self.w, body, order);
        for &block in order {
            let label = flow.label(block);
            if block != body.entry() {
                self.w.start_block(label);
            }
            self.name(label, block.into());
            for &inst in body.block_insts(block).iter().filter(|&&inst| !matches!(body[inst].op, Op::DebugRecord(_))) {
                self.write(inst, |this| match body[inst].op {
                    Op::Phi(_) => this.phi(&mut flow, inst),
                    op if op.is_terminator() => this.terminator(&mut flow, block, inst),
                    _ => this.instruction(subject, analyses, block, inst),
                });
            }
        }
        flow.finish(&mut self.w);
    }

    /// What follows is written for this instruction.
    #[inline]
    pub(super) fn locate(&mut self, inst: Inst) {
        self.w.site = self.site(inst);
        if !self.w.fragment.locations.is_empty() {
            self.w.locate(self.location(self.body[inst].attachments));
        }
    }

    /// Notes an instruction's result, or why it has none.
    #[inline]
    pub(super) fn write(&mut self, inst: Inst, translate: impl FnOnce(&mut Self) -> Outcome) {
        self.locate(inst);
        let first_new = self.w.fragment.local_count;
        match translate(self) {
            Ok(value) => {
                self.results[inst] = Some(value);
                let is_new = matches!(value.id.kind(), IdKind::Local(number) if number >= first_new);
                if is_new && !self.w.sampled_images.contains_key(&value.id) {
                    self.name(value.id, inst.into());
                }
            }
            Err(refused) => self.w.report(refused),
        }
    }

    /// Any but a phi or a terminator.
    #[inline]
    pub(super) fn instruction(
        &mut self,
        subject: Subject,
        analyses: &dyn FlowAnalyses,
        block: Block,
        inst: Inst,
    ) -> Outcome<Val> {
        let (data, operands) = (&self.body[inst], self.body.operands(inst));
        let special = if self.machine.dialect.is_vendors() {
            self.vendors_instruction(subject, inst)
        } else {
            self.resource_instruction(inst)
        };
        if let Some(outcome) = special {
            return outcome;
        }
        match data.op {
            Op::Call(_) => self.call(subject, inst),
            Op::Load(access) if access.atomic.is_none() => self.load(inst, access),
            Op::Store(access) if access.atomic.is_none() => self.store(operands, access),
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } | Op::Fence(_) => self.atomic(inst),
            Op::Alloca { allocated, align, .. } => {
                let repeats = block != self.body.entry() && analyses.cycles().innermost(block).is_some();
                self.alloca(inst, allocated, align, repeats)
            }
            op => self.operation(op, data.ty, operands, self.pointees.get(inst.into())),
        }
    }

    /// The instruction of the source that the passes wrote this one for.
    #[inline]
    fn site(&self, mut inst: Inst) -> Site {
        while let origin = self.body.origin(inst)
            && origin != inst
        {
            inst = origin;
        }
        Site(Some(inst.as_u32()))
    }

    fn location(&self, attachments: List<Attachment>) -> Option<MetadataSlot> {
        let debug = self.pools.attachments[attachments].iter().find(|it| matches!(it.kind, AttachmentKind::Debug))?;
        if let MetadataData::Slot(slot) = self.pools.metadata(debug.node) { Some(slot) } else { None }
    }

    #[inline]
    pub(super) fn name(&mut self, id: Id, value: Value) {
        if let Spelling::Text(name) = self.body.spelling(value) {
            self.w.name(id, &unquoted_lossy(name));
        }
    }
}
