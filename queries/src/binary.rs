//! A SPIR-V module, and what the duplicates tracker did for it.

use std::fmt::{self, Write as _};
use std::io;

use lowerdb_spirv::{Disassembler, Line, Linked};

/// Results stand to the left of this column, and opcodes to its right.
const RESULT_WIDTH: usize = 20;
const BLOCK_WORDS: usize = 64 << 10;

/// A valid SPIR-V module.
pub struct Binary(pub(crate) Linked);

/// A type, a constant, a variable or an imported function that is declared once for all who use it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SharedItem {
    /// Its id in the module.
    pub id: u32,
    /// What [`Binary::assembly`] calls it, with `%`.
    pub name: String,
    /// Its instruction, from the opcode on.
    pub declaration: String,
    /// The ids of the items that it names, each once.
    pub dependencies: Vec<u32>,
    /// How many functions and variables asked for it.
    pub requests: u32,
}

impl Binary {
    /// The module, from its magic number on.
    pub fn words(&self) -> &[u32] {
        &self.0.words
    }

    /// Writes the words with their low bytes first. The writer needs no buffer.
    pub fn write_to(&self, mut writer: impl io::Write) -> io::Result<()> {
        let mut block = Vec::new();
        self.words().chunks(BLOCK_WORDS).try_for_each(|words| {
            block.clear();
            block.extend(words.iter().map(|word| word.to_le_bytes()));
            writer.write_all(block.as_flattened())
        })
    }

    /// The module as text for people, which `spirv-as` reads too. The names of its ids may change between releases.
    pub fn assembly(&self) -> String {
        let (disassembler, [_, minor, major, _]) = (Disassembler::new(self.words()), self.words()[1].to_le_bytes());
        let mut text = format!("; SPIR-V\n; Version: {major}.{minor}\n; Bound: {}\n", self.words()[3]);
        for Line { result, text: line, .. } in disassembler.lines() {
            let gap = if line.starts_with("OpFunction ") { "\n" } else { "" };
            let result = result.map_or(String::new(), |id| disassembler.name(id) + " =");
            _ = writeln!(text, "{gap}{result:>RESULT_WIDTH$} {line}");
        }
        text
    }

    /// What a host needs to launch the kernels of a module for Vulkan, as JSON. The module holds it too.
    pub fn launch_info(&self) -> Option<String> {
        self.0.launch.as_ref().map(|info| info.to_json())
    }

    /// How many items the functions and variables asked for, and how many of those were distinct.
    pub fn item_counts(&self) -> (u64, u64) {
        (self.0.requests.iter().map(|&(_, count)| u64::from(count)).sum(), self.0.requests.len() as u64)
    }

    /// The dependency graph of those items, in the order of their ids.
    pub fn shared_items(&self) -> Vec<SharedItem> {
        let (disassembler, mut requests) = (Disassembler::new(self.words()), self.0.requests.clone());
        requests.sort_unstable();
        let describe = |(id, requests)| {
            let Line { text: declaration, uses: mut dependencies, .. } = disassembler.definition(id);
            dependencies.sort_unstable();
            dependencies.dedup();
            SharedItem { id, name: disassembler.name(id), declaration, dependencies, requests }
        };
        requests.into_iter().map(describe).collect()
    }
}

impl fmt::Debug for Binary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Binary").field("words", &self.words().len()).finish_non_exhaustive()
    }
}
