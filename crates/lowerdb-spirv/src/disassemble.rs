//! A linked module as text, in the syntax that Khronos's assembler reads.

use std::collections::VecDeque;
use std::fmt::Write;

use rspirv::binary::Disassemble;
use rspirv::dr::Operand;
use rspirv::grammar::{
    GLSL_STD_450_INSTRUCTION_TABLE, INSTRUCTION_TABLE, LogicalOperand, OPENCL_STD_100_INSTRUCTION_TABLE,
    OperandKind as Kind, OperandQuantifier,
};
use rspirv::spirv::{self, Op};
use rustc_hash::FxHashSet;

use crate::code::{has_op, instructions};

const HEADER_WORDS: usize = 5;
/// A longer name gives way to the id's number, since each use would repeat it.
const MAX_NAME_BYTES: usize = 80;

/// One instruction.
pub struct Line {
    pub result: Option<u32>,
    /// From the opcode on. It holds no control character.
    pub text: String,
    /// The ids among its operands, with its result's type.
    pub uses: Vec<u32>,
}

/// It reads only what the linker has written.
pub struct Disassembler<'a> {
    words: &'a [u32],
    /// By id.
    names: Vec<Option<String>>,
    definitions: Vec<&'a [u32]>,
}

fn grammar(opcode: u32) -> &'static rspirv::grammar::Instruction<'static> {
    INSTRUCTION_TABLE.lookup_opcode(opcode & 0xffff).expect("the linker writes only known instructions")
}

fn is_glsl(import: &[u32]) -> bool {
    take_string(&mut &import[2..]).starts_with("GLSL")
}

fn take_string(words: &mut &[u32]) -> String {
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    *words = &words[bytes.len() / 4 + 1..];
    String::from_utf8_lossy(&bytes).into_owned()
}

impl<'a> Disassembler<'a> {
    pub fn new(module: &'a [u32]) -> Self {
        let (bound, words) = (module[3] as usize, &module[HEADER_WORDS..]);
        let (mut this, mut taken) =
            (Self { words, names: vec![None; bound], definitions: vec![&[]; bound] }, FxHashSet::default());
        for instruction in instructions(words) {
            let result = grammar(instruction[0]).operands.iter().position(|it| it.kind == Kind::IdResult);
            let (id, name) = match result.map(|at| instruction[1 + at]) {
                Some(id) => {
                    this.definitions[id as usize] = instruction;
                    (id, this.describe(instruction))
                }
                None if has_op(instruction, Op::Name) => (instruction[1], Some(take_string(&mut &instruction[2..]))),
                None => continue,
            };
            let name = name.filter(|name| name.len() <= MAX_NAME_BYTES && this.names[id as usize].is_none());
            let Some(mut name) = name.map(|name| name.replace(|it: char| !it.is_ascii_alphanumeric(), "_")) else {
                continue;
            };
            while name.bytes().all(|byte| byte.is_ascii_digit()) || !taken.insert(name.clone()) {
                _ = write!(name, "_{id}");
            }
            this.names[id as usize] = Some(name);
        }
        this
    }

    /// With `%`.
    pub fn name(&self, id: u32) -> String {
        format!("%{}", self.bare_name(id))
    }

    pub fn lines(&self) -> impl Iterator<Item = Line> {
        instructions(self.words).map(|instruction| self.line(instruction))
    }

    /// The instruction that gives an id.
    pub fn definition(&self, id: u32) -> Line {
        self.line(self.definitions[id as usize])
    }

    fn bare_name(&self, id: u32) -> String {
        self.names[id as usize].clone().unwrap_or_else(|| id.to_string())
    }

    /// A name for a type or a constant.
    fn describe(&self, instruction: &[u32]) -> Option<String> {
        let name = |at: usize| self.bare_name(instruction[at]);
        Some(match grammar(instruction[0]).opcode {
            Op::ExtInstImport => if is_glsl(instruction) { "glsl" } else { "opencl" }.to_owned(),
            Op::TypeInt => format!("i{}", instruction[2]),
            Op::TypeFloat => format!("f{}", instruction[2]),
            Op::TypeVector => format!("{}x{}", name(2), instruction[3]),
            Op::TypePointer => format!("{}_{:?}", name(3), spirv::StorageClass::from_u32(instruction[2])?),
            Op::Constant => {
                format!("{}_{}", name(1), self.number(instruction[1], &mut &instruction[3..]).replace('-', "n"))
            }
            Op::ConstantNull => format!("{}_null", name(1)),
            Op::Undef => format!("{}_undef", name(1)),
            Op::ConstantTrue => "true".to_owned(),
            Op::ConstantFalse => "false".to_owned(),
            Op::TypeFunction | Op::TypeStruct | Op::TypeArray => return None,
            op => op.is_type().then(|| format!("{op:?}")["Type".len()..].to_lowercase())?,
        })
    }

    /// A literal of a type.
    fn number(&self, ty: u32, words: &mut &[u32]) -> String {
        let (definition, width) = (self.definitions[ty as usize], self.definitions[ty as usize][2]);
        let own = words.split_off(..width.div_ceil(32) as usize).unwrap_or_default();
        let bits = own.iter().rfold(0, |bits, &word| bits << 32 | u64::from(word));
        match width {
            _ if has_op(definition, Op::TypeInt) => bits.to_string(),
            32 if f32::from_bits(bits as u32).is_normal() => format!("{:?}", f32::from_bits(bits as u32)),
            64 if f64::from_bits(bits).is_normal() => format!("{:?}", f64::from_bits(bits)),
            _ => hexadecimal_float(bits, width),
        }
    }

    fn line(&self, instruction: &[u32]) -> Line {
        let (grammar, mut words) = (grammar(instruction[0]), &instruction[1..]);
        let mut line = Line { result: None, text: format!("Op{}", grammar.opname), uses: Vec::new() };
        let mut expected: VecDeque<LogicalOperand> = grammar.operands.iter().cloned().collect();
        while let Some((operand, &word)) = expected.pop_front().zip(words.first()) {
            let kind = operand.kind;
            if operand.quantifier == OperandQuantifier::ZeroOrMore {
                expected.push_front(operand);
            }
            let text = match kind {
                Kind::LiteralString => quoted(&take_string(&mut words)),
                Kind::LiteralContextDependentNumber => self.number(instruction[1], &mut words),
                Kind::PairLiteralIntegerIdRef => {
                    let case = self.number(self.definitions[instruction[1] as usize][1], &mut words);
                    format!("{case} {}", self.name(*words.split_off_first().unwrap_or(&0)))
                }
                _ => {
                    words = &words[1..];
                    let Some(text) = self.word(kind, word, &mut line, &mut expected) else { continue };
                    text
                }
            };
            _ = write!(line.text, " {text}");
        }
        line
    }

    /// An operand of one word, which may say what follows it. `None` for the result.
    fn word(&self, kind: Kind, word: u32, line: &mut Line, expected: &mut VecDeque<LogicalOperand>) -> Option<String> {
        Some(match kind {
            Kind::IdResult => {
                line.result = Some(word);
                return None;
            }
            Kind::IdResultType | Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics | Kind::PairIdRefIdRef => {
                line.uses.push(word);
                self.name(word)
            }
            Kind::LiteralExtInstInteger => {
                let inner = match is_glsl(self.definitions[*line.uses.last()? as usize]) {
                    true => GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(word)?,
                    false => OPENCL_STD_100_INSTRUCTION_TABLE.lookup_opcode(word)?,
                };
                *expected = inner.operands.iter().cloned().collect();
                inner.opname.to_owned()
            }
            Kind::LiteralSpecConstantOpInteger => {
                *expected = grammar(word).operands[2..].iter().cloned().collect();
                grammar(word).opname.to_owned()
            }
            _ => enumerant(kind, word).map_or(word.to_string(), |operand| {
                operand.additional_operands().into_iter().rev().for_each(|more| expected.push_front(more));
                operand.disassemble()
            }),
        })
    }
}

fn enumerant(kind: Kind, word: u32) -> Option<Operand> {
    macro_rules! among {
        ($($values:ident)*; $($masks:ident)*) => {
            match kind {
                $(Kind::$values => spirv::$values::from_u32(word).map(Operand::$values),)*
                $(Kind::$masks => spirv::$masks::from_bits(word).map(Operand::$masks),)*
                _ => None,
            }
        };
    }
    among!(
        AccessQualifier AddressingModel BuiltIn Capability Decoration Dim ExecutionMode ExecutionModel FPRoundingMode
        FunctionParameterAttribute GroupOperation ImageFormat LinkageType MemoryModel PackedVectorFormat
        SamplerAddressingMode SamplerFilterMode SourceLanguage StorageClass;
        FPFastMathMode FunctionControl ImageOperands LoopControl MemoryAccess SelectionControl
    )
}

fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|it| match it {
        '"' | '\\' => format!("\\{it}"),
        _ if it.is_control() => it.escape_unicode().to_string(),
        _ => it.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// As the assembler spells any bits: an infinity or a NaN has the exponent after the largest.
fn hexadecimal_float(bits: u64, width: u32) -> String {
    let fraction_bits = [10u32, 23, 52][width.ilog2() as usize - 4];
    let (sign, magnitude) = (if bits >> (width - 1) == 1 { "-" } else { "" }, bits & u64::MAX >> (65 - width));
    if magnitude == 0 {
        return format!("{sign}0.0");
    }
    let (bias, shift) = ((1 << (width - fraction_bits - 2)) - 1, fraction_bits.saturating_sub(magnitude.ilog2()));
    let exponent = (magnitude >> fraction_bits).max(1) as i32 - bias - shift as i32;
    let (fraction, digits) = (magnitude << shift & ((1 << fraction_bits) - 1), fraction_bits.div_ceil(4) as usize);
    format!("{sign}0x1.{:0digits$x}p{exponent:+}", fraction << (4 * digits as u32 - fraction_bits))
}
