//! A page of the manual, as GitHub would show it.

use std::collections::HashSet;
use std::fs;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::support::path;

#[derive(Default)]
pub(super) struct Page {
    /// From the root of the repository.
    pub name: String,
    pub text: String,
    pub blocks: Vec<Block>,
    pub links: Vec<String>,
    pub anchors: HashSet<String>,
}

/// A block of code, or a command on an example that stands within a sentence.
#[derive(Default)]
pub(super) struct Block {
    pub line: usize,
    pub language: String,
    pub text: String,
    /// Whether no prose stands between it and the block before.
    pub is_adjacent: bool,
}

fn slug(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
}

impl Page {
    /// The README, and then the pages under `docs`.
    pub(super) fn all() -> Vec<Self> {
        let files = fs::read_dir(path("docs")).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = files.filter(|name| name.ends_with(".md")).map(|name| format!("docs/{name}")).collect();
        names.push("README.md".to_owned());
        names.sort();
        names.iter().map(|name| Self::parse(name, &fs::read_to_string(path(name)).unwrap())).collect()
    }

    pub(super) fn parse(name: &str, text: &str) -> Self {
        let mut page = Self { name: name.to_owned(), text: text.to_owned(), ..Self::default() };
        let (mut content, mut block, mut follows_block) = (String::new(), Block::default(), false);
        for (event, bytes) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
            let line = || text[..bytes.start].matches('\n').count() + 1;
            let ends_block = event == Event::End(TagEnd::CodeBlock);
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    let language = if let CodeBlockKind::Fenced(it) = kind { it.to_string() } else { String::new() };
                    block = Block { line: line(), language, text: String::new(), is_adjacent: follows_block };
                    content.clear();
                }
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.push(Block { text: content.clone(), ..std::mem::take(&mut block) });
                }
                Event::Start(Tag::Heading { .. }) => content.clear(),
                Event::End(TagEnd::Heading(_)) => {
                    let repeats = (1..).map(|count| format!("{}-{count}", slug(&content)));
                    let free = [slug(&content)].into_iter().chain(repeats).find(|it| !page.anchors.contains(it));
                    page.anchors.extend(free);
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Code(code) if code.starts_with("lowerdb ") && code.contains(" examples/") => {
                    page.blocks.push(Block {
                        line: line(),
                        language: "sh".into(),
                        text: code.into(),
                        is_adjacent: false,
                    });
                }
                Event::Text(piece) | Event::Code(piece) => content += &piece,
                _ => {}
            }
            follows_block = ends_block;
        }
        page
    }
}
