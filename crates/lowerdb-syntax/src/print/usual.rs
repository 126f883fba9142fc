//! A shortcut for most of what lowering writes: common operations whose names, types and constants are all short.

use lowerdb_ir::{
    Access, Attributes, CallSite, CallingConvention, Flags, Inst, InstData, Op, Snippet, TailKind, Type, Types, Value,
};

use super::Printer;
use super::attributes::flag_keywords;
use super::buffer::Line;
use super::numbering::Numbering;

/// By the logarithm of their bytes.
const ALIGNMENTS: [&str; 8] =
    [", align 1", ", align 2", ", align 4", ", align 8", ", align 16", ", align 32", ", align 64", ", align 128"];

struct Shortcut<'a, 'l> {
    line: &'a mut Line<'l>,
    types: &'a Types,
    numbering: &'a Numbering,
}

impl Printer<'_> {
    /// Gives whether it has printed the instruction, up to its attachments.
    #[inline]
    pub(super) fn usual_instruction(&mut self, inst: Inst) -> bool {
        let (body, types) = (self.body, self.types);
        let (InstData { op, ty, .. }, operands) = (body[inst], body.operands(inst));
        let is_plain = |site: &CallSite| {
            let arguments = &body.argument_attributes[site.argument_attributes];
            (site.convention, site.result_attributes, site.attributes.inline)
                == (CallingConvention::C, Attributes::NONE, Attributes::NONE)
                && matches!(site.tail, None | Some(TailKind::Tail))
                && site.attributes.groups.is_empty()
                && site.bundles.is_empty()
                && arguments.iter().all(|&it| it == Attributes::NONE)
                && types.signature(site.signature).is_some_and(|it| !it.variadic)
                && types.address_space(self.numbering.ty(operands[0])) == Some(0)
                && self.layout.program_address_space == 0
        };
        let site = if let Op::Call(call) = op { Some(&body.calls[call]).filter(|it| is_plain(it)) } else { None };
        let numbering = &self.numbering;
        self.text.push_line(
            #[inline(always)]
            |line| {
                let mut it = Shortcut { line, types, numbering };
                it.put("  ");
                if ty != Type::VOID {
                    it.value(inst.into()).put(" = ");
                }
                it.operation(op, ty, operands, site)
            },
        )
    }
}

impl Shortcut<'_, '_> {
    #[inline(always)]
    fn operation(&mut self, op: Op, ty: Type, operands: &[Value], site: Option<&CallSite>) -> Option<()> {
        match (op, operands) {
            (Op::Binary(kind, flags), &[left, right]) => {
                self.put(kind.keyword()).flags(flags).put(" ").ty(ty).put(" ").value(left).put(", ").value(right)
            }
            (Op::Cast(kind, flags), &[from]) => {
                self.put(kind.keyword()).flags(flags).typed(" ", from).put(" to ").ty(ty)
            }
            (Op::ICmp(predicate, flags), &[left, right]) => {
                self.put("icmp").flags(flags).put(" ").put(predicate.keyword()).typed(" ", left).put(", ").value(right)
            }
            (Op::FCmp(predicate, flags), &[left, right]) => {
                self.put("fcmp").flags(flags).put(" ").put(predicate.keyword()).typed(" ", left).put(", ").value(right)
            }
            (Op::Select(flags), &[condition, yes, no]) => {
                self.put("select").flags(flags).typed(" ", condition).typed(", ", yes).typed(", ", no)
            }
            (Op::ExtractElement, &[from, at]) => self.typed("extractelement ", from).typed(", ", at),
            (Op::InsertElement, &[into, lane, at]) => {
                self.typed("insertelement ", into).typed(", ", lane).typed(", ", at)
            }
            (Op::Load(access), &[pointer]) => self.put("load ").ty(ty).typed(", ", pointer).access(access)?,
            (Op::Store(access), &[value, pointer]) => {
                self.typed("store ", value).typed(", ", pointer).access(access)?
            }
            (Op::GetElementPtr { source, flags }, &[pointer, offset]) => {
                self.put("getelementptr").flags(flags).put(" ").ty(source).typed(", ", pointer).typed(", ", offset)
            }
            (Op::Br, &[to]) => self.put("br label ").value(to),
            (Op::CondBr, &[condition, yes, no]) => {
                self.put("br i1 ").value(condition).put(", label ").value(yes).put(", label ").value(no)
            }
            (Op::Call(_), &[callee, first, ref rest @ ..]) => {
                if site?.tail.is_some() {
                    self.put("tail ");
                }
                self.put("call").flags(site?.flags).put(" ").ty(ty).put(" ").value(callee).typed("(", first);
                for &argument in rest {
                    self.typed(", ", argument);
                }
                self.put(")")
            }
            _ => return None,
        };
        Some(())
    }

    #[inline(always)]
    fn put(&mut self, text: &str) -> &mut Self {
        self.line.put(text);
        self
    }

    #[inline(always)]
    fn add(&mut self, snippet: &Snippet) -> &mut Self {
        self.line.add(snippet);
        self
    }

    #[inline(always)]
    fn ty(&mut self, ty: Type) -> &mut Self {
        self.add(self.types.short_spelling(ty))
    }

    #[inline(always)]
    fn value(&mut self, value: Value) -> &mut Self {
        self.add(self.numbering.label(value))
    }

    #[inline(always)]
    fn typed(&mut self, before: &str, value: Value) -> &mut Self {
        let ty = self.numbering.ty(value);
        self.put(before).ty(ty).put(" ").value(value)
    }

    #[inline(always)]
    fn flags(&mut self, flags: Flags) -> &mut Self {
        if !flags.is_empty() {
            for keyword in flag_keywords(flags) {
                self.put(" ").put(keyword);
            }
        }
        self
    }

    #[inline(always)]
    fn access(&mut self, access: Access) -> Option<&mut Self> {
        let Access { align: Some(align), volatile: false, atomic: None } = access else { return None };
        Some(self.put(ALIGNMENTS.get(align.bytes().ilog2() as usize)?))
    }
}
