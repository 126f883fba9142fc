//! Instructions and debug records.

use lowerdb_ir::{Access, Atomic, Call, Inst, InstData, Op, Quoted, TailKind, Type, TypeData, Value};

use super::Printer;

impl Printer<'_> {
    #[inline]
    pub(super) fn instruction(&mut self, inst: Inst) {
        if !self.usual_instruction(inst) {
            self.any_instruction(inst);
        }
        if !self.body[inst].attachments.is_empty() {
            self.attachments(", ", self.body[inst].attachments);
        }
        self.put("\n");
    }

    #[inline(never)]
    fn any_instruction(&mut self, inst: Inst) {
        let (InstData { op, ty, .. }, operands) = (self.body[inst], self.body.operands(inst));
        self.put("  ").put_if(matches!(op, Op::DebugRecord(_)), "  ");
        if ty != Type::VOID {
            self.value(inst.into()).put(" = ");
        }
        if let Some(tail) = op.call().and_then(|call| self.body.calls[call].tail) {
            self.put(tail.keyword()).put(" ");
        }
        self.put(op.keyword()).flags(op.flags()).operation(op, ty, operands);
    }

    /// All that follows the keyword and flags.
    fn operation(&mut self, op: Op, ty: Type, operands: &[Value]) -> &mut Self {
        match op {
            Op::Ret if operands.is_empty() => self.put(" void"),
            Op::Unreachable => self,
            Op::Ret
            | Op::Br
            | Op::CondBr
            | Op::Resume
            | Op::FNeg(_)
            | Op::Select(_)
            | Op::Freeze
            | Op::ExtractElement
            | Op::InsertElement
            | Op::ShuffleVector => self.operands(operands),
            Op::Binary(..) => self.pair(operands),
            Op::ICmp(predicate, _) => self.put(" ").put(predicate.keyword()).pair(operands),
            Op::FCmp(predicate, _) => self.put(" ").put(predicate.keyword()).pair(operands),
            Op::Cast(..) => self.operands(operands).put(" to ").ty(ty),
            Op::VaArg => self.operands(operands).put(", ").ty(ty),
            Op::Phi(_) => self.put(" ").ty(ty).put(" ").separated(", ", operands.chunks_exact(2), |printer, pair| {
                printer.put("[ ").value(pair[0]).put(", ").value(pair[1]).put(" ]")
            }),
            Op::ExtractValue(path) | Op::InsertValue(path) => {
                let path = self.body.paths[path].iter().copied();
                self.operands(operands).put(", ").separated(", ", path, Self::number)
            }
            Op::GetElementPtr { source, .. } => self.put(" ").ty(source).put(",").operands(operands),
            Op::Alloca { allocated, align, inalloca, swifterror } => {
                let address_space = self.types.address_space(ty).filter(|&space| space != 0);
                self.put_if(inalloca, " inalloca").put_if(swifterror, " swifterror").put(" ").ty(allocated);
                self.put_if(!operands.is_empty(), ", ").typed_values(operands);
                self.alignment(", ", align).optional(", addrspace(", address_space, ")")
            }
            Op::Load(access) => self.access_prefix(access).put(" ").ty(ty).put(",").operands(operands).access(access),
            Op::Store(access) => self.access_prefix(access).operands(operands).access(access),
            Op::Fence(atomic) => self.atomic(Some(atomic)),
            Op::CmpXchg { access, failure, weak } => {
                self.put_if(weak, " weak").put_if(access.volatile, " volatile").operands(operands);
                self.atomic(access.atomic).put(" ").put(failure.keyword()).alignment(", ", access.align)
            }
            Op::AtomicRmw(kind, access) => {
                self.put_if(access.volatile, " volatile").put(" ").put(kind.keyword()).operands(operands).access(access)
            }
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => self.call(op, call, operands),
            Op::DebugRecord(_) => self.put("(").separated(", ", operands.iter().copied(), Self::value).put(")"),
            Op::Switch => {
                self.operands(&operands[..2]).put(" [\n");
                for case in operands[2..].chunks_exact(2) {
                    self.put("    ").typed_values(case).put("\n");
                }
                self.put("  ]")
            }
            Op::IndirectBr => self.operands(&operands[..1]).put(",").bracketed(&operands[1..]),
            Op::LandingPad { cleanup } => {
                self.put(" ").ty(ty).put_if(cleanup, " cleanup");
                for &clause in operands {
                    let is_filter =
                        matches!(self.types[self.body.value_type(self.pools, clause)], TypeData::Array { .. });
                    self.put(if is_filter { " filter " } else { " catch " }).typed_value(clause);
                }
                self
            }
            Op::CatchSwitch { to_caller } => {
                let (handlers, unwind) = operands[1..].split_at(operands.len() - if to_caller { 1 } else { 2 });
                self.put(" within ").value(operands[0]).bracketed(handlers).unwind(unwind)
            }
            Op::CatchPad | Op::CleanupPad => self.put(" within ").value(operands[0]).bracketed(&operands[1..]),
            Op::CatchRet => self.put(" from ").value(operands[0]).put(" to").operands(&operands[1..]),
            Op::CleanupRet => self.put(" from ").value(operands[0]).unwind(&operands[1..]),
        }
    }

    fn operands(&mut self, operands: &[Value]) -> &mut Self {
        self.put(" ").typed_values(operands)
    }

    fn pair(&mut self, operands: &[Value]) -> &mut Self {
        self.put(" ").typed_value(operands[0]).put(", ").value(operands[1])
    }

    fn bracketed(&mut self, operands: &[Value]) -> &mut Self {
        self.put(" [").typed_values(operands).put("]")
    }

    fn unwind(&mut self, target: &[Value]) -> &mut Self {
        self.put(" unwind ").put_if(target.is_empty(), "to caller").typed_values(target)
    }

    fn access_prefix(&mut self, access: Access) -> &mut Self {
        self.put_if(access.atomic.is_some(), " atomic").put_if(access.volatile, " volatile")
    }

    fn access(&mut self, access: Access) -> &mut Self {
        self.atomic(access.atomic).alignment(", ", access.align)
    }

    fn atomic(&mut self, atomic: Option<Atomic>) -> &mut Self {
        let Some(Atomic { ordering, scope }) = atomic else { return self };
        self.optional(" syncscope(", self.body.scope_name(scope).map(Quoted), ")").put(" ").put(ordering.keyword())
    }

    fn call(&mut self, op: Op, call: Call, operands: &[Value]) -> &mut Self {
        let (types, body, site) = (self.types, self.body, self.body.calls[call]);
        let (arguments, mut rest) = operands[1..].split_at(site.argument_attributes.len());
        self.flags(site.flags).convention(site.convention).attributes(site.result_attributes);
        if !matches!(op, Op::CallBr(_)) {
            self.code_address_space(types.address_space(body.value_type(self.pools, operands[0])).unwrap_or(0));
        }
        let fixed = types.signature(site.signature).filter(|signature| !signature.variadic);
        self.put(" ").ty(fixed.map_or(site.signature, |signature| signature.result)).put(" ").value(operands[0]);

        let arguments = arguments.iter().zip(&body.argument_attributes[site.argument_attributes]);
        self.put("(").separated(", ", arguments, |printer, (&argument, &attributes)| {
            printer.ty(body.value_type(printer.pools, argument)).attributes(attributes).put(" ").value(argument)
        });
        let caller_is_variadic = || self.signature.and_then(|own| types.signature(own)).is_some_and(|own| own.variadic);
        if site.tail == Some(TailKind::MustTail) && caller_is_variadic() {
            self.put_if(!site.argument_attributes.is_empty(), ", ").put("...");
        }
        self.put(")").function_attributes(site.attributes);

        if !site.bundles.is_empty() {
            self.put(" [ ").separated(", ", &body.bundles[site.bundles], |printer, bundle| {
                let own;
                (own, rest) = rest.split_at(bundle.operand_count as usize);
                printer.string(bundle.tag).put("(").typed_values(own).put(")")
            });
            self.put(" ]");
        }
        match op {
            Op::Invoke(_) => self.put(" to").operands(&rest[..1]).unwind(&rest[1..]),
            Op::CallBr(_) => self.put(" to").operands(&rest[..1]).bracketed(&rest[1..]),
            _ => self,
        }
    }
}
