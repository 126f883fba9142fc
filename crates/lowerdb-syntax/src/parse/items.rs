//! Top-level items other than functions.

use lowerdb_ir::{
    Alias, AliasKind, ComdatKind, DataLayout, DllStorage, FunctionAttributes, Global, Item, Linkage, Preemption,
    SanitizerFlag, StructType, TlsModel, Type, TypeData, UnnamedAddr, Variable, Visibility,
};

use super::{Parser, Result};
use crate::lex::tokens;

impl Parser<'_> {
    pub(super) fn item(&mut self) -> Result<Item> {
        let item = match self.peek() {
            b'@' => self.global()?,
            b'$' => self.comdat()?,
            b'!' => self.metadata_item()?,
            b'^' => self.summary_entry()?,
            _ if self.eat_word("attributes") && self.peek() == b'#' => {
                Item::AttributeGroup { number: self.defined_number()?, attributes: self.attribute_group()? }
            }
            _ if self.eat_word("source_filename") => {
                Item::SourceFilename(self.expect(b'=').and_then(|()| self.pooled_string())?)
            }
            _ if self.eat_word("module") => {
                Item::ModuleAsm(self.expect_word("asm").and_then(|()| self.pooled_string())?)
            }
            _ if self.eat_word("target") => self.target_item()?,
            _ if self.eat_word("uselistorder") => {
                self.typed_constant()?;
                self.use_list_indices().map(|()| Item::UseListOrder)?
            }
            _ if self.eat_word("uselistorder_bb") => {
                self.symbol(None)?;
                self.expect(b',')?;
                self.name(b'%', "a block")?;
                self.use_list_indices().map(|()| Item::UseListOrder)?
            }
            _ => return Err(self.expected("a top-level item such as `define`")),
        };
        self.expect_end()?;
        Ok(item)
    }

    pub(super) fn type_definition(&mut self) -> Result<Type> {
        let name = Some(self.name(b'%', "a type's name")?.into());
        self.expect(b'=')?;
        self.expect_word("type")?;
        let start = self.at;
        self.eat(b'<');
        let is_struct = self.peek() == b'{';
        self.at = start;
        let ty = if is_struct {
            self.struct_type(name)?
        } else if self.eat_word("opaque") {
            self.types.intern(TypeData::Struct(StructType { name, fields: None, packed: false }))
        } else {
            self.ty()?
        };
        self.expect_end().map(|()| ty)
    }

    /// `#7 =` or `!7 =`
    fn defined_number(&mut self) -> Result<u32> {
        let (start, digits) = (self.at, self.slot_digits()?);
        self.expect(b'=')?;
        let number = digits.parse().ok().filter(|&number| number < u32::MAX);
        number.ok_or_else(|| self.error_at(start, format!("this is past the limit of {} on a number", u32::MAX - 1)))
    }

    fn target_item(&mut self) -> Result<Item> {
        let is_triple = self.eat_word("triple");
        if !is_triple {
            self.expect_word("datalayout")?;
        }
        self.expect(b'=')?;
        let (start, text) = (self.at, self.pooled_string()?);
        if is_triple {
            return Ok(Item::Triple(text));
        }
        match DataLayout::parse(&String::from_utf8_lossy(&self.pools.bytes[text])) {
            Ok(_) => Ok(Item::DataLayout(text)),
            Err(part) => {
                Err(self.error_at(start, format!("`{}` is malformed in this data layout", part.escape_debug())))
            }
        }
    }

    fn comdat(&mut self) -> Result<Item> {
        let name = self.name(b'$', "a comdat's name")?.into();
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        Ok(Item::Comdat { name, kind: self.keyword("a kind such as `any`", ComdatKind::from_keyword)? })
    }

    /// `comdat($name)`, or `comdat` for the one named like the global.
    pub(super) fn comdat_use(&mut self, own_name: &str) -> Result<Option<Box<str>>> {
        if !self.eat_word("comdat") {
            return Ok(None);
        }
        if self.peek() != b'(' {
            return Ok(Some(own_name.into()));
        }
        self.parenthesized(|parser| parser.name(b'$', "a comdat's name")).map(|name| Some(name.into()))
    }

    fn metadata_item(&mut self) -> Result<Item> {
        let Some(name) = self.metadata_name() else {
            let (number, distinct) = (self.defined_number()?, self.eat_word("distinct"));
            return Ok(Item::MetadataNode { number, distinct, node: self.inline_node()? });
        };
        let name = self.pools.add_text(name.as_bytes());
        b"=!{".iter().try_for_each(|&punctuation| self.expect(punctuation))?;
        Ok(Item::NamedMetadata { name, nodes: self.metadata_list(b'}', Self::node)? })
    }

    /// `^7 = kind: value`, where the value is one token or one group in parentheses.
    fn summary_entry(&mut self) -> Result<Item> {
        let start = self.at;
        self.slot_digits()?;
        self.expect(b'=')?;
        self.eat_field(|_| Some(())).ok_or_else(|| self.expected("a kind of entry such as `gv:`"))?;
        let (value_start, mut depth) = (self.at, 0);
        let last = tokens(&self.text[value_start..]).find(|token| {
            depth += match self.bytes()[value_start + token.start] {
                b'(' => 1,
                b')' => -1,
                _ => 0,
            };
            depth == 0
        });
        let end = value_start + last.ok_or_else(|| self.error("this entry's parentheses do not match"))?.end;
        self.advance_to(end);
        Ok(Item::Summary(self.pools.add_text(&self.bytes()[start..end])))
    }

    pub(super) fn linkage_and_visibility(&mut self) -> Global {
        Global {
            linkage: self.eat_keyword(Linkage::from_keyword),
            preemption: self.eat_keyword(Preemption::from_keyword),
            visibility: self.eat_keyword(Visibility::from_keyword),
            dll_storage: self.eat_keyword(DllStorage::from_keyword),
            ..Global::default()
        }
    }

    pub(super) fn global_head(&mut self) -> Result<Item> {
        let name = self.name(b'@', "a global's name")?.into();
        self.expect(b'=')?;
        let mut global = Global { name, ..self.linkage_and_visibility() };
        if self.eat_word("thread_local") {
            let model = |parser: &mut Self| parser.keyword("a model such as `localexec`", TlsModel::from_keyword);
            global.thread_local = Some((self.peek() == b'(').then(|| self.parenthesized(model)).transpose()?);
        }
        global.unnamed_addr = self.eat_keyword(UnnamedAddr::from_keyword);
        if let Some(kind) = self.eat_keyword(AliasKind::from_keyword) {
            return self.alias(global, kind).map(Item::Alias);
        }
        global.address_space = self.address_space()?.unwrap_or(0);
        let (externally_initialized, constant) = (self.eat_word("externally_initialized"), self.eat_word("constant"));
        if !constant && !self.eat_word("global") {
            return Err(self.expected("`global`, `constant`, `alias` or `ifunc`"));
        }
        let (start, value_type) = (self.at, self.ty()?);
        if !lowerdb_ir::typing::is_value_type(self.types, value_type)
            || [Type::TOKEN, Type::X86_AMX].contains(&value_type)
        {
            return Err(self.error_since(start, "a variable cannot have this type"));
        }
        Ok(Item::Variable(Variable {
            global,
            value_type,
            constant,
            externally_initialized,
            initializer: None,
            code_model: None,
            sanitizer: Vec::new(),
            attributes: FunctionAttributes::NONE,
        }))
    }

    fn global(&mut self) -> Result<Item> {
        let mut item = self.global_head()?;
        if let Item::Variable(variable) = &mut item {
            if !variable.global.linkage.is_some_and(Linkage::suits_declaration) {
                variable.initializer = Some(self.constant(variable.value_type)?);
            }
            let attachments = self.pools.attachments.mark();
            while self.eat(b',') {
                self.variable_property(variable)?;
            }
            variable.global.attachments = self.pools.attachments.since(attachments);
            variable.attributes = self.function_attributes(None)?;
        }
        Ok(item)
    }

    fn variable_property(&mut self, variable: &mut Variable) -> Result<()> {
        let global = &mut variable.global;
        match self.word() {
            "section" => global.section = self.string_after("section")?,
            "partition" => global.partition = self.string_after("partition")?,
            "code_model" => variable.code_model = self.string_after("code_model")?,
            "comdat" => global.comdat = self.comdat_use(&global.name)?,
            _ if self.eat_word("align") => global.align = Some(self.alignment()?),
            _ if self.peek() == b'!' => self.attachment()?,
            _ => variable.sanitizer.push(self.keyword("a property such as `align`", SanitizerFlag::from_keyword)?),
        }
        Ok(())
    }

    fn alias(&mut self, mut global: Global, kind: AliasKind) -> Result<Alias> {
        let value_type = self.ty()?;
        self.expect(b',')?;
        // An expression may leave its type out here.
        let start = self.at;
        let target = self.constant_expression()?.map_or_else(|| self.typed_constant(), Ok)?;
        let address_space = self.types.address_space(self.pools.constants[target].ty);
        global.address_space =
            address_space.ok_or_else(|| self.error_since(start, format!("an {kind} needs a pointer")))?;
        let attachments = self.pools.attachments.mark();
        while self.eat(b',') {
            if kind == AliasKind::IFunc && self.peek() == b'!' {
                self.attachment()?;
            } else {
                global.partition = Some(self.expect_word("partition").and_then(|()| self.pooled_string())?);
            }
        }
        global.attachments = self.pools.attachments.since(attachments);
        Ok(Alias { global, kind, value_type, target })
    }
}
