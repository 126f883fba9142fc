//! Function headers and blocks.

use std::ops::Range;

use cranelift_entity::EntityRef;
use lowerdb_ir::verify::Site;
use lowerdb_ir::{
    BlockData, Constant, Function, FunctionHeader, Inst, List, ParamData, Place, Signature, Type, UnnamedAddr,
};

use super::dialect::{Dialect, Room};
use super::locals::Key;
use super::{Parser, Phrasebook, Result};
use crate::lex::{byte_at, name_end, wide};

#[derive(Debug)]
pub struct ParsedFunction {
    pub function: Function,
    pub source_map: SourceMap,
    pub dialect: Dialect,
}

/// Where the parts of a function are in the text that it was parsed from.
#[derive(Debug, Default)]
pub struct SourceMap {
    name: Range<u32>,
    blocks: Vec<u32>,
    insts: Vec<Range<u32>>,
}

impl SourceMap {
    /// Bytes that the site's tokens overlap.
    pub fn bytes(&self, site: Site) -> Range<usize> {
        wide(&match site {
            Site::Header => self.name.clone(),
            Site::Block(block) => self.blocks[block.index()]..self.blocks[block.index()] + 1,
            Site::Inst(inst) => self.insts[inst.index()].clone(),
        })
    }
}

impl Parser<'_> {
    pub(super) fn definition(&mut self, mut book: Option<&mut Phrasebook>) -> Result<ParsedFunction> {
        let mut source_map = SourceMap::default();
        // About the length of an instruction, so that the map seldom grows.
        source_map.insts.reserve(self.text.len() / 32);
        let mut header = self.header(&mut source_map)?;
        self.header_constants(&mut header)?;
        header.global.attachments = self.function_attachments()?;
        self.expect(b'{')?;
        self.dialect.room = Room::BeforeUser;
        loop {
            self.block(&mut source_map, book.as_deref_mut())?;
            if self.peek() == b'}' || self.peek() == b'u' && self.word() == "uselistorder" {
                break;
            }
        }
        while self.eat_word("uselistorder") {
            // It would be wrong once any function's uses change, so it is never copied.
            self.respell();
            let ty = self.ty()?;
            self.value(ty)?;
            self.use_list_indices()?;
        }
        self.expect(b'}')?;
        self.resolve_forward_uses()?;
        self.expect_end()?;
        let dialect = std::mem::take(&mut self.dialect.found);
        Ok(ParsedFunction { function: self.finish(header), source_map, dialect })
    }

    pub(super) fn declaration(&mut self) -> Result<Function> {
        let mut header = self.header(&mut SourceMap::default())?;
        self.header_constants(&mut header)?;
        self.expect_end()?;
        Ok(self.finish(header))
    }

    pub(super) fn function_head(&mut self) -> Result<Function> {
        let header = self.header(&mut SourceMap::default())?;
        Ok(self.finish(header))
    }

    /// Copies the function out of the scratch buffers, so that it has no spare capacity.
    fn finish(&self, header: FunctionHeader) -> Function {
        Function { header, body: self.body.clone(), pools: self.pools.clone() }
    }

    fn header(&mut self, source_map: &mut SourceMap) -> Result<FunctionHeader> {
        let mut attachments = List::EMPTY;
        if !self.eat_word("define") {
            self.expect_word("declare")?;
            attachments = self.function_attachments()?;
        }
        let mut global = self.linkage_and_visibility();
        let (convention, result_attributes) = (self.calling_convention()?, self.attributes(Place::Result)?);
        let (result_start, result) = (self.at, self.type_or_void()?);
        source_map.name = self.at as u32..self.at as u32 + 1;
        global.name = self.name(b'@', "the function's name")?.into();
        let variadic = self.params(Self::param)?;
        let params = self.body.params.values().map(|param| param.ty).collect();
        let signature = self.signature(result_start, Signature { result, params, variadic })?;

        global.attachments = attachments;
        global.unnamed_addr = self.eat_keyword(UnnamedAddr::from_keyword);
        global.address_space = self.address_space()?.unwrap_or_else(|| self.scope.data_layout().program_address_space);
        let attributes = self.function_attributes(Some(&mut global.align))?;
        global.section = self.string_after("section")?;
        global.partition = self.string_after("partition")?;
        global.comdat = self.comdat_use(&global.name)?;
        if self.eat_word("align") {
            global.align = Some(self.alignment()?);
        }
        if self.eat_word("prefalign") {
            self.drop_hint()?;
        }
        let gc = self.string_after("gc")?;
        let [prefix, prologue, personality] = [None; 3];
        Ok(FunctionHeader {
            global,
            signature,
            convention,
            result_attributes,
            attributes,
            gc,
            prefix,
            prologue,
            personality,
        })
    }

    fn header_constants(&mut self, header: &mut FunctionHeader) -> Result<()> {
        let mut after =
            |word| -> Result<Option<Constant>> { self.eat_word(word).then(|| self.typed_constant()).transpose() };
        (header.prefix, header.prologue, header.personality) =
            (after("prefix")?, after("prologue")?, after("personality")?);
        Ok(())
    }

    fn param(&mut self) -> Result<()> {
        let (ty, attributes) = (self.param_type()?, self.attributes(Place::Param)?);
        let (start, key) = (self.at, self.eat_local_name()?);
        let name = self.define(start, key, self.body.params.next_key().into(), ty)?;
        self.body.params.push(ParamData { ty, attributes, name });
        Ok(())
    }

    #[inline]
    fn is_at_label(&self) -> bool {
        self.peek() != b'%' && name_end(self.bytes(), self.at).is_some_and(|end| byte_at(self.bytes(), end) == b':')
    }

    #[inline]
    pub(super) fn is_at_block_end(&self) -> bool {
        self.peek() == b'}' || self.is_at_label()
    }

    /// Puts the instruction that has just been read into its block, and gives whether it ends that.
    #[inline(always)]
    pub(super) fn place(&mut self, inst: Inst, start: usize, source_map: &mut SourceMap) -> bool {
        source_map.insts.push(start as u32..self.at as u32);
        self.body.inst_lists.push(inst);
        self.body[inst].op.is_terminator()
    }

    fn label(&mut self) -> Result<Option<Key>> {
        if !self.is_at_label() {
            return Ok(None);
        }
        let (key, colon) = self.key_at(self.at)?;
        self.advance_to(colon + 1);
        Ok(Some(key))
    }

    /// A block that lacks its terminator is left to the verifier.
    fn block(&mut self, source_map: &mut SourceMap, mut book: Option<&mut Phrasebook>) -> Result<()> {
        let (start, label, block) = (self.at, self.label()?, self.body.blocks.next_key());
        let name = self.define(start, label, block.into(), Type::LABEL)?;
        source_map.blocks.push(start as u32);
        let insts = self.body.inst_lists.mark();
        while !book.as_deref_mut().map_or(Ok(false), |book| self.phrases(book, source_map))? && !self.is_at_block_end()
        {
            let (start, inst) = (self.at, self.instruction()?);
            if self.place(inst, start, source_map) {
                break;
            }
        }
        if self.at == self.text.len() {
            return Err(self.expected("`}`"));
        }
        let insts = self.body.inst_lists.since(insts);
        self.body.blocks.push(BlockData { insts, name });
        self.body.layout.push(block);
        Ok(())
    }

    /// `, { 1, 0 }`
    pub(super) fn use_list_indices(&mut self) -> Result<()> {
        self.expect(b',')?;
        self.expect(b'{')?;
        self.list(b'}', |parser| parser.number::<u32>("an index").map(drop))
    }
}
