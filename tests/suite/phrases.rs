//! A phrasebook changes no result of the parser: no handle, no position and no error.

use fastrand::Rng;
use lowerdb_ir::{DataLayout, GroupSlot, MetadataSlot, SymbolSlot, Type, Types};
use lowerdb_syntax::{ItemKind, Phrasebook, Resolved, Scope, Strings, parse_definition, split, wide};

use crate::support::damage::damage;
use crate::support::{language_samples, path, rounds};

/// What a name means follows from its spelling and the `version`, so one line can mean different things.
struct Spelled<'a> {
    types: &'a Types,
    layout: DataLayout,
    version: usize,
    /// What has been asked, but for types.
    asked: Vec<String>,
}

impl Spelled<'_> {
    /// The same for the same text.
    fn slot(&mut self, sigil: char, name: &str) -> Option<u32> {
        self.asked.push(format!("{sigil}{name}"));
        let first = self.asked.iter().position(|asked| Some(asked) == self.asked.last())?;
        (name != "404").then_some(first as u32)
    }
}

impl Scope for Spelled<'_> {
    fn data_layout(&self) -> &DataLayout {
        &self.layout
    }

    fn named_type(&mut self, name: &str) -> Resolved<Type> {
        let field = [Type::I32, Type::FLOAT, Type::I8][(name.len() + self.version) % 3];
        if name == "404" { Resolved::Undefined } else { Resolved::Found(self.types.tuple(&[field; 4])) }
    }

    fn symbol(&mut self, name: &str) -> Option<(SymbolSlot, Option<u32>)> {
        Some((SymbolSlot::from_u32(self.slot('@', name)?), (name == "shared").then_some(3)))
    }

    fn group(&mut self, digits: &str) -> Option<GroupSlot> {
        self.slot('#', digits).map(GroupSlot::from_u32)
    }

    fn metadata(&mut self, digits: &str) -> Option<MetadataSlot> {
        self.slot('!', digits).map(MetadataSlot::from_u32)
    }
}

struct Reader {
    types: Types,
    book: Phrasebook,
}

impl Reader {
    fn new() -> Self {
        Self { types: Types::default(), book: Phrasebook::resting(0) }
    }

    /// Gives whether the function parses.
    fn compare(&mut self, text: &str, version: usize, layout: &str) -> bool {
        let (types, layout) = (&self.types, DataLayout::parse(layout).unwrap());
        let [mut plain, mut other] =
            [(); 2].map(|()| Spelled { types, layout: layout.clone(), version, asked: Vec::new() });
        let expected = parse_definition(text, types, &mut plain);
        // Only the values of an interner count, and not which of them it has hashed so far.
        let shown = |result: &Result<lowerdb_syntax::ParsedFunction, _>| {
            format!("{:?}", result.as_ref().map(|it| (it.function.clone(), &it.source_map, &it.dialect)))
        };
        assert_eq!(shown(&self.book.parse_definition(text, types, &mut other)), shown(&expected), "{text}");
        assert_eq!(other.asked, plain.asked, "{text}");
        expected.is_ok()
    }
}

fn definition_texts(module: &str) -> Vec<&str> {
    let items = split(module, 0..module.len(), Strings::SpanLines).items;
    items.iter().filter(|item| item.kind == ItemKind::Definition).map(|item| &module[wide(&item.bytes)]).collect()
}

#[test]
fn whole_and_damaged_functions_are_read_as_without_it() {
    let examples = ["blur.ll", "sums.ll", "particles.ll", "pixels.ll", "languages/total.ll", "languages/divisors.ll"];
    let examples = examples.map(|name| std::fs::read_to_string(path("examples").join(name)).unwrap());
    let modules: Vec<_> = language_samples().into_iter().map(|sample| sample.1).chain(examples).collect();
    let (mut reader, mut counts, mut recited) = (Reader::new(), [0; 2], 0);
    for function in modules.iter().flat_map(|module| definition_texts(module)) {
        for seed in 0..rounds(40) {
            let (mut random, mut text, before) = (Rng::with_seed(seed), function.to_owned(), reader.book.recited());
            (0..seed % 3).for_each(|_| _ = damage(&text, &mut random).apply(&mut text));
            let text = if seed % 10 == 9 { text.replace('\n', "\r\n").replace("  ", "\t") } else { text };
            counts[usize::from(reader.compare(&text, random.usize(..2), ""))] += 1;
            recited += reader.book.recited().saturating_sub(before);
        }
    }
    assert!(counts.iter().all(|&count| count > 300) && recited > 3000, "{counts:?}, and {recited} lines recited");
}

#[test]
fn a_known_line_is_read_anew_where_it_means_something_else() {
    let function = |line: &str| {
        format!(
            "define void @f(i32 %0, ptr %p, float %x, i32 %named) {{\n  {line}\n  %last = add i32 0, 0\n  ret void\n}}"
        )
    };
    let mut reader = Reader::new();
    for (known, others) in [
        ("call void @g()", &["call void @g()\n nounwind", "call void @g()\n #1", "call void @g()\n [ \"b\"() ]"][..]),
        ("call void @g()", &["call void @shared()", "call void @404()", "call void %p()", "call void @\"g\"()"]),
        ("call void @g() #1", &["call void @g() #404", "call void @g() #1x", "call void @g() #"]),
        (
            "call void @g() #1",
            &["call void @g() #1.5", "call void @1x() #1", "call void @1-2() #1", "call void @$() #1"],
        ),
        (
            "%a = load i32, ptr %p",
            &["%a = load i32, ptr %p\n , align 4", "%p = load i32, ptr %p", "%a = load i32, ptr %x"],
        ),
        ("%a = load i32, ptr %p, !k !1", &["%a = load i32, ptr %p, !k !1x", "%a = load i32, ptr %p, !k !1-2.5"]),
        ("%a = load i32, ptr %p, !k !1", &["%a = load i32, ptr %p, !k !404", "%a = load i32, ptr %p, !k !{}"]),
        (
            "%a = bitcast ptr %p to ptr",
            &["%a = bitcast ptr %p to ptr\n addrspace(1)", "%a = bitcast ptr %p to ptr\n *"],
        ),
        (
            "%2 = add i32 %0, 1",
            &["%0 = add i32 %0, 1", "%2 = add i32 %9, 1", "%2x = add i32 %0, 1", "%2 = add i32 %0x, 1"],
        ),
        (
            "%2 = add i32 %0, 1",
            &["%99999999 = add i32 %000, 1", "%9999999999 = add i32 %0, 1", "%a = add i32 %named, 1"],
        ),
        ("%a = alloca %struct.S", &["%a = alloca %struct.Ss", "%a = alloca %S", "%a = alloca %Ss", "%a = alloca %404"]),
        ("%a = add i32 1, 2 /*\n ; */", &["%a = add i32 1, 2 /*\n %b = add i32 1, 2 */"]),
        ("%a = fadd float %x, f0x3F800000", &["%b = fadd float %x, f0x3F800000"]),
        ("%a = add i32 1, mul (i32 2, i32 3)", &["%b = add i32 1, mul (i32 2, i32 3)"]),
    ] {
        for line in others {
            for (version, layout) in [(0, ""), (1, ""), (0, "P3")] {
                assert!(reader.compare(&function(known), 0, ""), "{known}");
                reader.compare(&function(line), version, layout);
                reader.compare(&function(known), version, layout);
            }
        }
    }
}

#[test]
fn a_book_that_is_filled_in_vain_rests_and_then_learns_again() {
    let function = |constants: std::ops::Range<u32>| {
        let lines: String = constants.map(|it| format!("  store i32 {it}, ptr null\n")).collect();
        format!("define void @f() {{\n{lines}  ret void\n}}")
    };
    let (mut reader, repeated) = (Reader::new(), function(0..1000));
    assert!(reader.compare(&function(0..8000), 0, ""));
    let mut scope = Spelled { types: &reader.types, layout: DataLayout::default(), version: 0, asked: Vec::new() };
    let has_recited = |_: &usize| {
        reader.book.parse_definition(&repeated, &reader.types, &mut scope).unwrap();
        reader.book.recited() > 0
    };
    assert!((0..200).find(has_recited).is_some_and(|rested| rested > 100));
}
