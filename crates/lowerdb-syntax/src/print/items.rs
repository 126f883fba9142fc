//! Top-level items other than functions and types.

use lowerdb_ir::{Alias, Align, Global, Item, Variable};

use super::Printer;

impl Printer<'_> {
    pub(super) fn item(&mut self, item: &Item) -> &mut Self {
        match item {
            Item::SourceFilename(name) => self.put("source_filename = ").string(*name),
            Item::DataLayout(layout) => self.put("target datalayout = ").string(*layout),
            Item::Triple(triple) => self.put("target triple = ").string(*triple),
            Item::ModuleAsm(text) => self.put("module asm ").string(*text),
            Item::Comdat { name, kind } => self.put("$").put(name).put(" = comdat ").show(kind),
            Item::Variable(variable) => self.variable(variable),
            Item::Alias(alias) => self.alias(alias),
            Item::AttributeGroup { number, attributes } => {
                self.put("attributes #").number(*number).put(" = {").attribute_set(attributes, true).put(" }")
            }
            Item::MetadataNode { number, distinct, node } => {
                self.put("!").number(*number).put(" = ").put_if(*distinct, "distinct ").metadata(*node)
            }
            Item::NamedMetadata { name, nodes } => {
                self.put("!").verbatim(*name).put(" = !{").metadata_list(*nodes).put("}")
            }
            Item::Summary(text) => self.verbatim(*text),
            Item::UseListOrder => self,
        }
    }

    pub(super) fn linkage_and_visibility(&mut self, global: &Global) -> &mut Self {
        self.optional(" ", global.linkage, "").optional(" ", global.preemption, "");
        self.optional(" ", global.visibility, "").optional(" ", global.dll_storage, "")
    }

    fn global_head(&mut self, global: &Global) -> &mut Self {
        self.put("@").put(&global.name).put(" =").linkage_and_visibility(global);
        self.put_if(global.thread_local.is_some(), " thread_local").optional("(", global.thread_local.flatten(), ")");
        self.optional(" ", global.unnamed_addr, "")
    }

    /// Section, partition, comdat and alignment, each with the separator before it.
    pub(super) fn placement(&mut self, separator: &str, global: &Global) -> &mut Self {
        for (word, text) in [("section ", global.section), ("partition ", global.partition)] {
            self.put_if(text.is_some(), separator).string_after(word, text);
        }
        if let Some(comdat) = &global.comdat {
            self.put(separator).put("comdat").optional("($", (*comdat != global.name).then_some(comdat), ")");
        }
        self.alignment(separator, global.align)
    }

    #[inline(always)]
    pub(super) fn alignment(&mut self, separator: &str, align: Option<Align>) -> &mut Self {
        match align {
            Some(align) => self.put(separator).put("align ").number(align.bytes()),
            None => self,
        }
    }

    fn variable(&mut self, variable: &Variable) -> &mut Self {
        let global = &variable.global;
        self.global_head(global).optional(" addrspace(", Some(global.address_space).filter(|&space| space != 0), ")");
        self.put_if(variable.externally_initialized, " externally_initialized");
        self.put(if variable.constant { " constant " } else { " global " }).ty(variable.value_type);
        if let Some(initializer) = variable.initializer {
            self.put(" ").constant(initializer);
        }
        self.placement(", ", global).string_after(", code_model ", variable.code_model);
        for flag in &variable.sanitizer {
            self.put(", ").show(flag);
        }
        self.attachments(", ", global.attachments).function_attributes(variable.attributes)
    }

    fn alias(&mut self, alias: &Alias) -> &mut Self {
        self.global_head(&alias.global).put(" ").show(alias.kind).put(" ").ty(alias.value_type).put(", ");
        self.typed_constant(alias.target).placement(", ", &alias.global).attachments(", ", alias.global.attachments)
    }
}
