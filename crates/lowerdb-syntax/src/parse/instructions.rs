//! Instructions in general, and those that only compute.

use lowerdb_ir::{
    BinaryOp, CastOp, Flags, FloatPredicate, Inst, InstData, IntPredicate, Name, Op, Path, RecordKind, TailKind, Type,
    Value,
};
use smallvec::SmallVec;

use super::dialect::Room;
use super::locals::Key;
use super::{Parser, Result};
use crate::lex::{is_name_byte, run_end};

/// An operation, and the result type if the text states it. Its operands have been pushed.
pub(super) type Operation = (Op, Type);

/// The flags that have a given first letter, and a given second. Most words where a flag may stand are types.
static FLAGS_BY_LETTER: [[Flags; 256]; 2] = {
    let (mut table, mut index) = ([[Flags::empty(); 256]; 2], 0);
    while index < 2 * Flags::KEYWORDS.len() {
        let ((keyword, flags), position) = (Flags::KEYWORDS[index / 2], index % 2);
        let entry = &mut table[position][keyword.as_bytes()[position] as usize];
        *entry = entry.union(flags);
        index += 1;
    }
    table
};

pub(super) fn unstated(op: Op) -> Result<Operation> {
    Ok((op, Type::VOID))
}

impl Parser<'_> {
    /// Reads one instruction or debug record into the body.
    #[inline(never)]
    pub(super) fn instruction(&mut self) -> Result<Inst> {
        let start = self.at;
        let key = self.eat_local_name()?;
        if key.is_some() {
            self.expect(b'=')?;
        }
        self.operand_types.clear();
        let operands = self.body.operands.mark();
        let (op, stated) = self.operation()?;
        let operands = self.body.operands.since(operands);
        let ty = self.typing().result(op, &self.body.operands[operands], self.operand_types, stated);
        let ty = ty.map_err(|why| self.error_since(start, why))?;

        let attachments = self.pools.attachments.mark();
        while !matches!(op, Op::DebugRecord(_)) && self.eat(b',') {
            self.attachment()?;
        }
        let attachments = self.pools.attachments.since(attachments);
        let inst = self.body.insts.push(InstData { op, ty, operands, attachments, name: Name::NONE });
        self.name_result(inst, start, key)
    }

    #[inline(always)]
    pub(super) fn name_result(&mut self, inst: Inst, start: usize, key: Option<Key>) -> Result<Inst> {
        match (self.body[inst].ty, key) {
            (Type::VOID, None) => {}
            (Type::VOID, Some(_)) => {
                return Err(
                    self.error_at(start, format!("this `{}` has no result to name", self.body[inst].op.keyword()))
                );
            }
            (ty, key) => self.body[inst].name = self.define(start, key, inst.into(), ty)?,
        }
        Ok(inst)
    }

    #[inline]
    fn operation(&mut self) -> Result<Operation> {
        let (start, word) = (self.at, self.word());
        self.advance_to(start + word.len());
        if let Some(kind) = BinaryOp::from_keyword(word) {
            let flags = self.flags(kind.allowed_flags());
            return self.operand_pair(Op::Binary(kind, flags));
        }
        if let Some(kind) = CastOp::from_keyword(word) {
            let flags = self.flags(kind.allowed_flags());
            // LLVM 23 allows these, and nothing is lost but a promise.
            if matches!(kind, CastOp::SiToFp | CastOp::UiToFp) && !self.flags(Flags::FAST).is_empty() {
                self.respell();
            }
            let flags = flags | self.flags(kind.allowed_flags());
            self.typed_operand()?;
            return Ok((Op::Cast(kind, flags), self.cast_target()?));
        }
        match word {
            "call" => self.call(None),
            "tail" | "musttail" | "notail" => {
                self.expect_word("call")?;
                self.call(TailKind::from_keyword(word))
            }
            "icmp" => {
                let flags = self.flags(Flags::SAMESIGN);
                let predicate = self.keyword("a predicate such as `eq` or `ult`", IntPredicate::from_keyword)?;
                self.operand_pair(Op::ICmp(predicate, flags))
            }
            "fcmp" => {
                let flags = self.flags(Flags::FAST);
                let predicate = self.keyword("a predicate such as `oeq` or `ult`", FloatPredicate::from_keyword)?;
                self.operand_pair(Op::FCmp(predicate, flags))
            }
            "select" => {
                let flags = self.flags(Flags::FAST);
                self.typed_operands(3).and(unstated(Op::Select(flags)))
            }
            "fneg" => {
                let flags = self.flags(Flags::FAST);
                self.typed_operands(1).and(unstated(Op::FNeg(flags)))
            }
            "phi" => self.with_room(Room::Speculative, Self::phi),
            "freeze" => self.typed_operands(1).and(unstated(Op::Freeze)),
            "extractelement" => self.typed_operands(2).and(unstated(Op::ExtractElement)),
            "insertelement" => self.typed_operands(3).and(unstated(Op::InsertElement)),
            "shufflevector" => self.typed_operands(3).and(unstated(Op::ShuffleVector)),
            "extractvalue" => unstated(Op::ExtractValue(self.aggregate_operands(1)?)),
            "insertvalue" => unstated(Op::InsertValue(self.aggregate_operands(2)?)),
            "va_arg" => {
                self.typed_operand()?;
                self.expect(b',')?;
                Ok((Op::VaArg, self.ty()?))
            }
            "getelementptr" => self.get_element_ptr(),
            "alloca" => self.alloca(),
            "load" => self.load(),
            "store" => self.store(),
            "fence" => unstated(Op::Fence(self.atomic()?)),
            "cmpxchg" => self.compare_exchange(),
            "atomicrmw" => self.read_modify_write(),
            "ret" => self.ret(),
            "br" => self.branch(),
            "switch" => self.switch(),
            "indirectbr" => self.indirect_branch(),
            "unreachable" => unstated(Op::Unreachable),
            "invoke" => self.invoke(),
            "callbr" => self.call_branch(),
            "resume" => self.typed_operands(1).and(unstated(Op::Resume)),
            "landingpad" => self.with_room(Room::None, Self::landing_pad),
            "catchswitch" => self.catch_switch(),
            "catchpad" => self.with_room(Room::None, |parser| parser.funclet_pad(Op::CatchPad)),
            "cleanuppad" => self.with_room(Room::None, |parser| parser.funclet_pad(Op::CleanupPad)),
            "catchret" => self.catch_return(),
            "cleanupret" => self.cleanup_return(),
            _ => {
                self.at = start;
                self.debug_record()
            }
        }
    }

    /// Those of the `allowed` flags that are here.
    #[inline(always)]
    pub(super) fn flags(&mut self, allowed: Flags) -> Flags {
        let mut flags = Flags::empty();
        while allowed.intersects(
            FLAGS_BY_LETTER[0][usize::from(self.peek())] & FLAGS_BY_LETTER[1][usize::from(self.peek_second())],
        ) && let Some(flag) = self.flag(allowed)
        {
            flags |= flag;
        }
        flags
    }

    #[inline(never)]
    fn flag(&mut self, allowed: Flags) -> Option<Flags> {
        self.eat_keyword(|word| Flags::from_keyword(word).filter(|&flag| allowed.contains(flag)))
    }

    #[inline]
    pub(super) fn push_operand(&mut self, value: Value, ty: Type) {
        self.body.operands.push(value);
        self.operand_types.push(ty);
    }

    #[inline(always)]
    pub(super) fn operand(&mut self, ty: Type) -> Result<()> {
        let value = if ty == Type::METADATA { self.metadata_value()? } else { self.value(ty)? };
        self.push_operand(value, ty);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn typed_operand(&mut self) -> Result<Type> {
        let ty = self.ty()?;
        self.operand(ty).map(|()| ty)
    }

    #[inline]
    pub(super) fn typed_operands(&mut self, count: usize) -> Result<()> {
        self.typed_operand()?;
        for _ in 1..count {
            self.expect(b',')?;
            self.typed_operand()?;
        }
        Ok(())
    }

    /// Two operands with their type written once.
    #[inline]
    fn operand_pair(&mut self, op: Op) -> Result<Operation> {
        let ty = self.typed_operand()?;
        self.expect(b',')?;
        self.operand(ty)?;
        unstated(op)
    }

    pub(super) fn cast_target(&mut self) -> Result<Type> {
        self.expect_word("to")?;
        self.ty()
    }

    fn phi(&mut self) -> Result<Operation> {
        let (flags, ty) = (self.flags(Flags::FAST), self.ty()?);
        let mut more = self.peek() == b'[';
        while more {
            self.expect(b'[')?;
            self.operand(ty)?;
            self.expect(b',')?;
            self.operand(Type::LABEL)?;
            self.expect(b']')?;
            more = self.eat_operand_comma();
        }
        Ok((Op::Phi(flags), ty))
    }

    fn aggregate_operands(&mut self, count: usize) -> Result<Path> {
        for _ in 0..count {
            self.typed_operand()?;
            self.expect(b',')?;
        }
        let mut path = SmallVec::new();
        while path.is_empty() || self.eat_operand_comma() {
            path.push(self.number("an index")?);
        }
        Ok(self.body.paths.intern(path))
    }

    fn debug_record(&mut self) -> Result<Operation> {
        let end = run_end(self.bytes(), self.at + 1, is_name_byte);
        let kind = self.text.get(self.at..end).and_then(RecordKind::from_keyword);
        let kind = kind.ok_or_else(|| self.expected("an instruction"))?;
        self.advance_to(end);
        self.expect(b'(')?;
        self.list(b')', |parser| parser.operand(Type::METADATA))?;
        unstated(Op::DebugRecord(kind))
    }
}
