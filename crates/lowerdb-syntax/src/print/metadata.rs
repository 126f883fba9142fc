//! Metadata and attachments.

use lowerdb_ir::{Attachment, AttachmentKind, Field, FieldValue, List, Metadata, MetadataData};

use super::{Hole, Printer};

impl Printer<'_> {
    pub(super) fn metadata(&mut self, metadata: Metadata) -> &mut Self {
        match self.pools.metadata(metadata) {
            MetadataData::Slot(slot) => self.hole(Hole::Metadata(slot)),
            MetadataData::Null => self.put("null"),
            MetadataData::String(text) => self.put("!").string(text),
            MetadataData::Value(value) => self.typed_value(value),
            MetadataData::Tuple(members) => self.put("!{").metadata_list(members).put("}"),
            MetadataData::Node(kind, fields) => self.put("!").put(kind.keyword()).fields(fields),
            MetadataData::Expression(elements) => self.put("!DIExpression").fields(elements),
            MetadataData::ArgList(values) => self.put("!DIArgList(").metadata_list(values).put(")"),
        }
    }

    pub(super) fn metadata_list(&mut self, members: List<Metadata>) -> &mut Self {
        self.separated(", ", self.pools.metadata_lists[members].iter().copied(), Self::metadata)
    }

    fn fields(&mut self, fields: List<Field>) -> &mut Self {
        let fields = &self.pools.fields[fields];
        self.put("(").separated(", ", fields, Self::field).put(")")
    }

    fn field(&mut self, field: &Field) -> &mut Self {
        if let Some(schema) = field.schema {
            self.put(schema.name).put(": ");
        }
        match &field.value {
            FieldValue::Metadata(metadata) => self.metadata(*metadata),
            FieldValue::Integer(value) => self.integer(value),
            FieldValue::Bool(value) => self.show(value),
            FieldValue::String(text) => self.string(*text),
            FieldValue::Names(names) => self.verbatim(*names),
            FieldValue::Operands(operands) => self.put("{").metadata_list(*operands).put("}"),
        }
    }

    /// Each with the separator before it.
    pub(super) fn attachments(&mut self, separator: &str, attachments: List<Attachment>) -> &mut Self {
        for attachment in &self.pools.attachments[attachments] {
            self.put(separator).put("!");
            match attachment.kind {
                AttachmentKind::Debug => self.put("dbg"),
                AttachmentKind::Meaningful(kind) => self.put(kind.keyword()),
                AttachmentKind::Other(name) => self.verbatim(name),
            };
            self.put(" ").metadata(attachment.node);
        }
        self
    }
}
