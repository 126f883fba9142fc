//! Function headers and blocks.

use lowerdb_ir::FunctionHeader;

use super::Printer;

impl Printer<'_> {
    pub(super) fn function(&mut self, header: &FunctionHeader) {
        let body = self.body;
        self.signature = Some(header.signature);
        if body.layout.is_empty() {
            self.put("declare").attachments(" ", header.global.attachments).header(header);
            return;
        }
        self.remember_numbers();
        self.put("define").header(header).attachments(" ", header.global.attachments).put(" {\n");
        for &block in &body.layout {
            let is_entry = block == body.entry();
            if !(is_entry && self.numbering.implies_entry_label) {
                self.put_if(!is_entry, "\n").label(block.into()).put(":\n");
            }
            body.block_insts(block).iter().for_each(|&inst| self.instruction(inst));
        }
        self.put("}");
    }

    fn header(&mut self, header: &FunctionHeader) -> &mut Self {
        let (body, global) = (self.body, &header.global);
        let Some(signature) = self.types.signature(header.signature) else { return self };
        self.linkage_and_visibility(global).convention(header.convention).attributes(header.result_attributes);
        self.put(" ").ty(signature.result).put(" @").put(&global.name).put("(");
        self.separated(", ", &body.params, |printer, (param, data)| {
            printer.ty(data.ty).attributes(data.attributes);
            if body.layout.is_empty() { printer } else { printer.put(" ").value(param.into()) }
        });
        self.put_if(signature.variadic && !body.params.is_empty(), ", ").put_if(signature.variadic, "...").put(")");
        self.optional(" ", global.unnamed_addr, "").code_address_space(global.address_space);
        self.function_attributes(header.attributes).placement(" ", global);
        self.string_after(" gc ", header.gc);
        for (word, constant) in
            [(" prefix ", header.prefix), (" prologue ", header.prologue), (" personality ", header.personality)]
        {
            if let Some(constant) = constant {
                self.put(word).typed_constant(constant);
            }
        }
        self
    }
}
