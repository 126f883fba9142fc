//! Metadata: tuples, debug nodes, expressions and attachments.

use lowerdb_ir::{
    Attachment, AttachmentKind, Field, FieldKind, FieldValue, List, MeaningfulKind, Metadata, MetadataData, NodeKind,
    Text, Type, Value,
};
use smallvec::SmallVec;

use super::{Parser, Result};
use crate::lex::metadata_name_end;
use crate::names::unescape;

impl<'a> Parser<'a> {
    /// Metadata as an instruction's operand, the one place where it may wrap a local value.
    pub(super) fn metadata_operand(&mut self) -> Result<Metadata> {
        let start = self.at;
        let data = if self.peek() != b'!' {
            let ty = self.wrapped_type()?;
            MetadataData::Value(self.weak_value(ty, |parser| parser.value(ty))?)
        } else if self.metadata_name() == Some("DIArgList") {
            self.expect(b'(')?;
            MetadataData::ArgList(self.nested(|parser| parser.metadata_list(b')', Self::metadata_operand))?)
        } else {
            self.at = start;
            return self.metadata();
        };
        Ok(self.pools.add_metadata(data))
    }

    fn wrapped_type(&mut self) -> Result<Type> {
        match (self.at, self.ty()?) {
            (start, Type::METADATA) => {
                Err(self.error_at(start, "metadata within metadata is written without `metadata`"))
            }
            (_, ty) => Ok(ty),
        }
    }

    /// A node, a string or a constant.
    fn metadata(&mut self) -> Result<Metadata> {
        let start = self.at;
        let data = if !self.eat(b'!') {
            let ty = self.wrapped_type()?;
            MetadataData::Value(self.weak_value(ty, |parser| parser.constant(ty).map(Value::from))?)
        } else if self.peek() == b'"' {
            MetadataData::String(self.pooled_string()?)
        } else {
            self.at = start;
            return self.node();
        };
        Ok(self.pools.add_metadata(data))
    }

    fn metadata_or_null(&mut self) -> Result<Metadata> {
        if self.eat_word("null") { Ok(self.pools.add_metadata(MetadataData::Null)) } else { self.metadata() }
    }

    /// `!7`, or a node written in place.
    #[inline]
    pub(super) fn node(&mut self) -> Result<Metadata> {
        if self.peek() == b'!' && self.peek_second().is_ascii_digit() {
            let (start, digits) = (self.at, self.slot_digits()?);
            let slot = self.scope.metadata(digits);
            return slot.map(Metadata::from).ok_or_else(|| self.error_at(start, "this metadata is not defined"));
        }
        self.nested(Self::inline_node)
    }

    pub(super) fn inline_node(&mut self) -> Result<Metadata> {
        let start = self.at;
        let data = match self.metadata_name() {
            Some("DIExpression") => MetadataData::Expression(self.expression()?),
            Some(name) => {
                let kind = NodeKind::from_keyword(name);
                let kind = kind.ok_or_else(|| {
                    self.error_at(start, format!("`!{name}` is not a kind of node that can stand here"))
                })?;
                MetadataData::Node(kind, self.fields(start, kind)?)
            }
            None if self.eat(b'!') && self.eat(b'{') => {
                MetadataData::Tuple(self.metadata_list(b'}', Self::metadata_or_null)?)
            }
            None if self.word() == "metadata" => return Err(self.too_old(start, "`metadata` before a node")),
            None => {
                self.at = start;
                return Err(self.expected("a metadata node such as `!0` or `!{}`"));
            }
        };
        Ok(self.pools.add_metadata(data))
    }

    pub(super) fn metadata_list(
        &mut self,
        close: u8,
        member: fn(&mut Self) -> Result<Metadata>,
    ) -> Result<List<Metadata>> {
        let mut members = SmallVec::<[Metadata; 8]>::new();
        self.list(close, |parser| member(parser).map(|member| members.push(member)))?;
        Ok(self.pools.metadata_lists.add(members))
    }

    /// Eats `!name`, if it is here.
    #[inline]
    pub(super) fn metadata_name(&mut self) -> Option<&'a str> {
        let (start, end) = (self.at + 1, metadata_name_end(self.bytes(), self.at + 1));
        if self.peek() != b'!' || start == end || self.peek_second().is_ascii_digit() {
            return None;
        }
        self.advance_to(end);
        Some(&self.text[start..end])
    }

    fn fields(&mut self, start: usize, kind: NodeKind) -> Result<List<Field>> {
        let (schemas, mut fields, mut seen) = (kind.fields(), SmallVec::<[Field; 8]>::new(), 0u32);
        self.expect(b'(')?;
        self.list(b')', |parser| {
            let name_start = parser.at;
            let index = parser.eat_field(|name| schemas.iter().position(|schema| schema.name == name));
            let Some(index) = index else { return parser.unknown_field(kind.keyword()) };
            if seen & 1 << index != 0 {
                return Err(parser.error_at(name_start, "this field is given twice"));
            }
            seen |= 1 << index;
            fields.push(Field { schema: Some(&schemas[index]), value: parser.field_value(schemas[index].kind)? });
            Ok(())
        })?;
        match schemas.iter().enumerate().find(|(index, schema)| schema.required && seen & 1 << index == 0) {
            Some((_, missing)) => Err(self.error_at(start, format!("`!{kind}` needs the field `{}`", missing.name))),
            None => Ok(self.pools.fields.add(fields)),
        }
    }

    pub(super) fn field_value(&mut self, kind: FieldKind) -> Result<FieldValue> {
        let numeric = self.peek().is_ascii_digit() || self.peek() == b'-';
        Ok(match kind {
            FieldKind::Unsigned if self.peek() == b'-' => return Err(self.expected("an unsigned integer")),
            FieldKind::Signed | FieldKind::Unsigned => FieldValue::Integer(self.integer()?),
            FieldKind::MetadataOrInt | FieldKind::Name if numeric => FieldValue::Integer(self.integer()?),
            FieldKind::Metadata | FieldKind::MetadataOrInt => FieldValue::Metadata(self.metadata_or_null()?),
            FieldKind::Bool => FieldValue::Bool(self.keyword("`true` or `false`", |word| word.parse().ok())?),
            FieldKind::String => FieldValue::String(self.pooled_string()?),
            FieldKind::Name | FieldKind::Flags => FieldValue::Names(self.names(kind == FieldKind::Flags)?),
            FieldKind::Operands => {
                self.expect(b'{')?;
                FieldValue::Operands(self.metadata_list(b'}', Self::metadata_or_null)?)
            }
        })
    }

    fn names(&mut self, several: bool) -> Result<Text> {
        let mark = self.pools.bytes.mark();
        loop {
            let name = self.word();
            if !self.peek().is_ascii_uppercase() && !self.peek().is_ascii_digit() || name.is_empty() {
                return Err(self.expected("a name such as `DW_TAG_member`"));
            }
            let current = self.current_name(name);
            self.pools.add_text(current.as_bytes());
            self.advance_to(self.at + name.len());
            if !(several && self.eat(b'|')) {
                return Ok(self.pools.bytes.since(mark));
            }
            self.pools.add_text(b" | ");
        }
    }

    fn expression(&mut self) -> Result<List<Field>> {
        let mark = self.pools.fields.mark();
        self.expect(b'(')?;
        self.list(b')', |parser| {
            let kind = if parser.peek() == b'D' { FieldKind::Name } else { FieldKind::Unsigned };
            let value = parser.field_value(kind)?;
            parser.pools.fields.push(Field { schema: None, value });
            Ok(())
        })?;
        Ok(self.pools.fields.since(mark))
    }

    /// Adds `!kind !node` to the pool of attachments.
    pub(super) fn attachment(&mut self) -> Result<()> {
        let kind = match self.metadata_name().ok_or_else(|| self.expected("an attachment such as `!dbg !0`"))? {
            "dbg" => AttachmentKind::Debug,
            name => match str::from_utf8(&unescape(name)).ok().and_then(MeaningfulKind::from_keyword) {
                Some(kind) => AttachmentKind::Meaningful(kind),
                None => AttachmentKind::Other(self.pools.add_text(name.as_bytes())),
            },
        };
        let node = self.node()?;
        self.pools.attachments.push(Attachment { kind, node });
        Ok(())
    }

    /// Attachments without commas, as a function has them.
    pub(super) fn function_attachments(&mut self) -> Result<List<Attachment>> {
        let mark = self.pools.attachments.mark();
        while self.peek() == b'!' {
            self.attachment()?;
        }
        Ok(self.pools.attachments.since(mark))
    }
}
