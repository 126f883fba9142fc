//! What only an older or a newer LLVM writes. Most of it is read into the IR that LLVM 22 has for the same thing.

use lowerdb_ir::{
    Attribute, AttributeSet, BinaryOp, FieldKind, LLVM_VERSION, NEWEST_TEXT_VERSION, OLDEST_TEXT_VERSION, Op, Type,
    Value,
};

use super::{Failed, Parser, Result, SyntaxError};

/// What is found in an item that LLVM 22 would not read, or that must not be copied.
#[derive(Debug, Default)]
pub struct Dialect {
    /// Only the IR, when it is printed, says the same to LLVM 22.
    pub is_respelled: bool,
    /// How many constant expressions only an instruction can compute today.
    pub retired_constants: usize,
    /// Warnings of what the IR leaves out, each message once.
    pub dropped: Vec<SyntaxError>,
}

/// More unknown fields than this are dropped in silence.
const MAX_DROPPED: usize = 20;

#[derive(Default)]
pub(super) struct State {
    pub found: Dialect,
    pub room: Room,
    /// Where the last typed pointer ends, and what it points to.
    pub pointee: Option<(usize, Type)>,
}

/// Whether instructions could compute the constant that is being read.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Room {
    #[default]
    None,
    /// They would run even where the constant is not used.
    Speculative,
    BeforeUser,
}

impl Parser<'_> {
    pub(super) fn respell(&mut self) {
        self.dialect.found.is_respelled = true;
    }

    pub(super) fn with_room<T>(&mut self, room: Room, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.dialect.room, room);
        let result = parse(self);
        self.dialect.room = outer;
        result
    }

    #[cold]
    pub(super) fn too_old(&self, start: usize, what: &str) -> Failed {
        let versions = format!("lowerdb reads the text of LLVM {OLDEST_TEXT_VERSION} to {NEWEST_TEXT_VERSION}");
        self.error_at(start, format!("{what} is the spelling of LLVM 3.6 or older, and {versions}"))
    }

    /// For the type of a `load` or a `getelementptr`, which once was that of its pointer.
    #[cold]
    pub(super) fn missing_comma(&self, start: usize) -> Failed {
        match self.dialect.pointee {
            Some((end, _)) if end == self.at => self.too_old(start, "a typed pointer with no type before it"),
            _ => self.expected("`,`"),
        }
    }

    #[cold]
    pub(super) fn retired_expression(&mut self, start: usize, op: Op) -> Result<()> {
        use BinaryOp::{SDiv, SRem, UDiv, URem};
        let place = match self.dialect.room {
            Room::None => "no instruction can stand here",
            Room::Speculative if matches!(op, Op::Binary(UDiv | SDiv | URem | SRem, _)) => "a phi has no room for it",
            _ => {
                self.dialect.found.retired_constants += 1;
                return Ok(());
            }
        };
        let keyword = op.keyword();
        Err(self.error_at(start, format!("LLVM {LLVM_VERSION} has `{keyword}` only as an instruction, and {place}")))
    }

    /// Nothing is computed for the sake of metadata, so a retired expression becomes poison.
    pub(super) fn weak_value(&mut self, ty: Type, parse: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        let (before, value) = (self.dialect.found.retired_constants, self.with_room(Room::BeforeUser, parse)?);
        if std::mem::replace(&mut self.dialect.found.retired_constants, before) == before {
            return Ok(value);
        }
        self.respell();
        Ok(self.pools.poison(ty).into())
    }

    /// Up to LLVM 11, `byval` and its like took their type from the pointer. `start` is that of all its attributes.
    pub(super) fn implied_pointee(&mut self, start: usize) -> Option<Type> {
        let (_, pointee) = self.dialect.pointee.filter(|&(end, _)| end == start && self.peek() != b'(')?;
        self.respell();
        Some(pointee)
    }

    /// Reads what follows the keyword of an attribute of LLVM 23, and gives whether it is one.
    #[inline(never)]
    pub(super) fn newer_attribute(&mut self, word: &str, set: &mut AttributeSet) -> Result<bool> {
        match word {
            "dead_on_return" | "prefalign" => self.drop_hint()?,
            "nooutline" | "flatten" => set.push(string_attribute(word, "")),
            "denormal_fpenv" => self.parenthesized(|parser| parser.denormal_modes(set))?,
            _ => return Ok(false),
        }
        self.respell();
        Ok(true)
    }

    /// The number after a hint of LLVM 23, which any older form would overstate.
    pub(super) fn drop_hint(&mut self) -> Result<()> {
        self.respell();
        self.parenthesized(Self::integer).map(drop)
    }

    /// `output|input, float: output|input`, where any part may be left out.
    fn denormal_modes(&mut self, set: &mut AttributeSet) -> Result<()> {
        let mode = |parser: &mut Self| {
            parser.keyword("a mode such as `ieee` or `preservesign`", |word| match word {
                "ieee" => Some("ieee"),
                "dynamic" => Some("dynamic"),
                "preservesign" => Some("preserve-sign"),
                "positivezero" => Some("positive-zero"),
                _ => None,
            })
        };
        loop {
            let suffix = self.eat_field(|word| (word == "float").then_some("-f32")).unwrap_or_default();
            let output = mode(self)?;
            let input = if self.eat(b'|') { mode(self)? } else { output };
            set.push(string_attribute(&format!("denormal-fp-math{suffix}"), &format!("{output},{input}")));
            if !self.eat(b',') {
                return Ok(());
            }
        }
    }

    /// Skips `name: value` in a debug node. The value is parsed, since the scope counts what it names.
    #[cold]
    pub(super) fn unknown_field(&mut self, node: &str) -> Result<()> {
        let start = self.at;
        let name = self.eat_field(|name| (1..=40).contains(&name.len()).then(|| name.to_owned()));
        let name = name.ok_or_else(|| self.expected(&format!("a field of `!{node}`")))?;
        self.field_value(match (self.peek(), self.word()) {
            (b'"', _) => FieldKind::String,
            (b'{', _) => FieldKind::Operands,
            (b'0'..=b'9' | b'A'..=b'Z', _) => FieldKind::Flags,
            (_, "true" | "false") => FieldKind::Bool,
            _ => FieldKind::MetadataOrInt,
        })?;
        self.respell();
        let message = Some(format!("LLVM {LLVM_VERSION} has no field `{name}` in `!{node}`, so it is dropped"));
        let dropped = &mut self.dialect.found.dropped;
        if dropped.len() < MAX_DROPPED && dropped.iter().all(|known| known.message != message) {
            dropped.push(SyntaxError { bytes: start..start + 1, message });
        }
        Ok(())
    }

    /// Today's word for a name in a debug node.
    pub(super) fn current_name<'n>(&mut self, name: &'n str) -> &'n str {
        if name != "DW_CC_LLVM_OpenCLKernel" {
            return name;
        }
        self.respell();
        "DW_CC_LLVM_DeviceKernel"
    }
}

fn string_attribute(key: &str, value: &str) -> Attribute {
    Attribute::String { key: key.as_bytes().into(), value: value.as_bytes().into() }
}
