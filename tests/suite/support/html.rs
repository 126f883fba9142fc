//! Reads a page that lowerdb has written. It is stricter than a browser: each tag is closed, and each value quoted.

#[derive(Debug, Default)]
pub(crate) struct Element {
    /// Empty for a piece of text.
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    /// All that it holds, without the tags.
    pub text: String,
}

fn unescaped(text: &str) -> String {
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#10;", "\n"), ("&amp;", "&")];
    let known: usize = entities.iter().map(|(entity, _)| text.matches(entity).count()).sum();
    assert_eq!(text.matches('&').count(), known, "{text}");
    entities.iter().fold(text.to_owned(), |text, (entity, character)| text.replace(entity, character))
}

impl Element {
    pub(crate) fn parse(page: &str) -> Self {
        let mut open = vec![Self::default()];
        let close = |element: Self, open: &mut Vec<Self>| {
            let parent = open.last_mut().unwrap();
            parent.text += &element.text;
            parent.children.push(element);
        };
        let mut rest = page.strip_prefix("<!DOCTYPE html>").unwrap();
        while let Some((text, after)) = rest.split_once('<') {
            close(Self { text: unescaped(text), ..Self::default() }, &mut open);
            let (tag, after) = after.split_once('>').unwrap();
            rest = after;
            if let Some(name) = tag.strip_prefix('/') {
                let element = open.pop().unwrap();
                assert_eq!(element.name, name);
                close(element, &mut open);
                continue;
            }
            let (name, attributes) = tag.split_once(' ').unwrap_or((tag, ""));
            let parts: Vec<_> = attributes.split('"').collect();
            let attributes = parts.chunks_exact(2).map(|it| (it[0].trim().replace('=', ""), unescaped(it[1])));
            assert!(["", "/"].contains(parts.last().unwrap()), "{tag}");
            let element = Self { name: name.to_owned(), attributes: attributes.collect(), ..Self::default() };
            if tag.ends_with('/') || name == "meta" {
                close(element, &mut open)
            } else {
                open.push(element)
            }
            if name == "style" {
                rest = &rest[rest.find("</style>").unwrap()..];
            }
        }
        assert_eq!((open.len(), rest), (1, "\n"));
        open.remove(0)
    }

    /// Empty if it is missing.
    pub(crate) fn get(&self, attribute: &str) -> &str {
        self.attributes.iter().find(|(name, _)| name == attribute).map_or("", |(_, value)| value)
    }

    /// The selector is `*`, `name`, `.class` or `#id`.
    pub(crate) fn is(&self, selector: &str) -> bool {
        match selector.split_at(1) {
            ("*", _) => !self.name.is_empty(),
            (".", class) => self.get("class").split(' ').any(|it| it == class),
            ("#", id) => self.get("id") == id,
            _ => self.name == selector,
        }
    }

    /// Within it, in the order of the page.
    pub(crate) fn all(&self, selector: &str) -> Vec<&Self> {
        self.children.iter().flat_map(|it| it.is(selector).then_some(it).into_iter().chain(it.all(selector))).collect()
    }

    #[track_caller]
    pub(crate) fn one(&self, selector: &str) -> &Self {
        let found = self.all(selector);
        assert_eq!(found.len(), 1, "{selector}");
        found[0]
    }

    pub(crate) fn elements(&self) -> Vec<&Self> {
        self.children.iter().filter(|child| child.is("*")).collect()
    }

    pub(crate) fn texts(&self, selector: &str) -> Vec<&str> {
        self.all(selector).iter().map(|element| element.text.trim()).collect()
    }
}
