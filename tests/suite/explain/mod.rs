//! The page of `lowerdb explain`: what its texts are, what it marks, and what it makes of odd input.

mod command_line;
mod graphs;

use std::collections::{HashMap, HashSet};

use expect_test::expect;
use lowerdb::{Options, Pass, Target};

use crate::control_flow::random_modules;
use crate::support::html::Element;
use crate::support::process::piped;
use crate::support::{AMDGPU, EXAMPLE, assert_same, for_target, language_samples, llvm, load, programs};

const SEARCH: &str = include_str!("../../../examples/search.ll");

#[track_caller]
fn explain(flags: &str, module: &str) -> Element {
    checked(&piped(&format!("explain - {flags}"), module).success())
}

/// Any page has only lowerdb's own markup, leads nowhere but into itself, and holds no control character.
#[track_caller]
fn checked(text: &str) -> Element {
    const ELEMENTS: &str = "html head meta title style body nav main header section h1 h2 h3 p a table tr th td ul li \
        div span details summary figure figcaption pre code var dfn em b i strong mark svg g rect path text";
    const ATTRIBUTES: &str = "lang charset http-equiv name content id class href colspan data-line aria-label \
        aria-hidden style viewBox width height x y rx d";
    assert!(text.lines().all(|line| line.split('\t').all(|part| lowerdb::printable(part) == part)));
    assert!(!text.contains('\r') && !text.contains("url(") && !text.contains("@import"));
    let page = Element::parse(text);
    let (elements, mut ids) = (page.all("*"), HashSet::new());
    for element in &elements {
        assert!(ELEMENTS.split(' ').any(|it| it == element.name), "{}", element.name);
        assert!(element.attributes.iter().all(|(name, _)| ATTRIBUTES.split(' ').any(|it| it == name)), "{element:?}");
        assert!(element.get("id").is_empty() || ids.insert(format!("#{}", element.get("id"))), "{element:?}");
    }
    page.all("a").iter().for_each(|link| assert!(ids.contains(link.get("href")), "{link:?}"));
    page
}

fn listing(section: &Element) -> String {
    let lines: Vec<_> = section.one(".listing").all("code").iter().map(|line| &*line.text).collect();
    lines.join("\n")
}

/// The text on the left of a comparison, and that on the right.
fn sides(section: &Element) -> [String; 2] {
    [0, 1].map(|side| {
        let cells = section.all(".row").into_iter().map(|row| row.elements()[side]);
        cells.filter(|cell| !cell.is(".absent")).map(|cell| &*cell.text).collect::<Vec<_>>().join("\n")
    })
}

/// The rows that are not the same, with what is highlighted in them.
fn changes(section: &Element) -> String {
    let describe = |cell: &Element| match cell.get("class") {
        "edited" => format!("edited <{}>", cell.texts("mark").join("> <")),
        class => format!("{class} {}", cell.text.trim()).trim().to_owned(),
    };
    let rows = section.all(".row").into_iter().map(Element::elements).filter(|cells| !cells[0].is(".same"));
    rows.map(|cells| format!("{} | {}\n", describe(cells[0]), describe(cells[1]))).collect()
}

fn overview(page: &Element) -> String {
    page.all("tr")[1..].iter().map(|row| row.texts("td").join(" | ") + "\n").collect()
}

fn section_ids(page: &Element) -> Vec<&str> {
    page.all("section").iter().map(|section| section.get("id")).collect()
}

/// Each pass begins with what the one before it left, and the page ends with what the command `lower` prints.
#[track_caller]
fn assert_follows_lowering(module: &str, function: &str, target: Target) -> usize {
    let page = explain(&format!("--target {target} --function {function}"), module);
    let after = |passes: Option<&[Pass]>| {
        let mut options = for_target(target);
        (options.passes, options.reprint) = (passes.map(<[_]>::to_vec), passes.is_some());
        let (db, module) = load(module, options);
        db.lower_function(module, function).unwrap()
    };
    let (passes, mut text, mut changed) = (target.default_passes(), after(Some(&[])), 0);
    assert_same("source", &listing(page.one("#source")), &text);
    for (index, pass) in passes.iter().enumerate() {
        let section = page.one(&format!("#{pass}"));
        if section.text.contains("changes nothing") {
            assert!(index + 1 == passes.len() || after(Some(&passes[..=index])) == text);
            continue;
        }
        let [old, new] = sides(section);
        assert_same(pass.name(), &old, &text);
        assert_same(pass.name(), &new, &after((index + 1 < passes.len()).then(|| &passes[..=index])));
        (text, changed) = (new, changed + 1);
    }
    let result = listing(page.one("#lowered"));
    assert_same("result", &result, &after(None));
    assert!(piped(&format!("lower - --target {target}"), module).success().contains(&result));
    assert!(changed == 0 || result == text);
    changed
}

#[test]
fn the_texts_are_those_of_lower() {
    let mut changed = 0;
    for (program, &target) in programs("").iter().zip(Target::ALL.iter().cycle()) {
        let (db, module) = load(program, Options::default());
        changed += db.functions(module).take(3).map(|it| assert_follows_lowering(program, it, target)).sum::<usize>();
    }
    assert!(changed > 12, "{changed}");
    for &target in Target::ALL {
        assert_follows_lowering(SEARCH, "search", target);
        assert_follows_lowering(EXAMPLE, "reduce", target);
    }
}

#[test]
fn each_form_of_the_language_has_its_blocks_and_its_text() {
    let mut count = 0;
    for (name, sample) in language_samples() {
        let (db, module) = load(&sample, for_target(Target::Nvptx));
        for function in db.regions(module, None).unwrap().iter().filter(|it| !it.name.contains(' ')) {
            let page = explain(&format!("--target nvptx --passes none --function=@{}", function.name), &sample);
            let drawn = page.one(".graph").all(".block");
            assert_eq!(drawn.len(), function.blocks.len(), "{name}: @{}", function.name);
            let is_label = |block: &&Element| page.one(block.get("href")).all("dfn").len() == 1;
            assert!(drawn[1..].iter().all(is_label), "{name}: @{}", function.name);
            count += 1;
        }
    }
    assert!(count > 20, "{count}");
}

#[test]
fn a_loop_with_two_exits() {
    let page = explain("", SEARCH);
    expect![[r#"
        Source |  | 17 | 6 | 5 | 2
        ranges | no change
        mem-intrinsics | no change
        legalize-types | no change
        structurize | 3 edited 9 added | 22 | 8 | 7 | 3
    "#]]
    .assert_eq(&overview(&page));
    assert_eq!(page.one("#ranges").texts("p"), ["This pass changes nothing."]);
    expect![[r#"
        edited <%next> <%compare> | edited <%0> <%Flow>
        edited <%done> | edited <%Flow>
        edited <i1 %matches,> <%found, label %head> | edited <%Flow>
        absent | added
        absent | added Flow:
        absent | added %0 = phi i32 [ poison, %head ], [ %next, %compare ]
        absent | added %1 = phi i1 [ true, %head ], [ %matches, %compare ]
        absent | added %2 = phi i1 [ false, %head ], [ %matches, %compare ]
        absent | added br i1 %1, label %Flow1, label %head
        absent | added
        absent | added Flow1:
        absent | added br i1 %2, label %found, label %done
    "#]]
    .assert_eq(&changes(page.one("#structurize")));
    let reasons = page.one("#source").one(".listing").elements().into_iter().filter_map(|line| {
        let why = line.all(".why").pop()?;
        Some(format!("{}: {} {}", line.get("data-line"), why.text, why.get("href")).trim().to_owned() + "\n")
    });
    expect![[r#"
        3: is a thread's id (@llvm.amdgcn.workitem.id.x)
        4: uses %thread #source-3
        5: uses %slot #source-4
        17: uses %key #source-5
        18: the branch uses %matches #source-17
        21: uses %i after its loop, which the branch in %compare makes threads leave at different times #source-18
        22: the branch uses %is.first #source-21
    "#]]
    .assert_eq(&reasons.collect::<String>());
    let [before, after] = page.one("#structurize").all(".graph")[..] else { panic!("two graphs") };
    let new_blocks =
        |graph: &Element| graph.all(".new").iter().map(|it| it.one(".name").text.clone()).collect::<Vec<_>>();
    assert!(new_blocks(before).is_empty() && new_blocks(after) == ["%Flow", "%Flow1"]);
    let found = page.one("#source").one(".graph").all(".block")[3];
    expect![[r#"
        %found | 2 insts, 1 divergent | branch on %is.first | from %thread | T | F
        %found
        the branch in %found uses %is.first
        %is.first uses %i after its loop, which the branch in %compare makes threads leave at different times
        the branch in %compare uses %matches
        %matches uses %key
        %key uses %slot
        %slot uses %thread
        %thread is a thread's id (@llvm.amdgcn.workitem.id.x)
    "#]]
    .assert_eq(&format!("{}\n{}\n", found.texts("text").join(" | "), found.one("title").text));
}

#[test]
fn a_graph_is_repeated_only_where_control_flow_has_changed() {
    let page = explain("", include_str!("../../../examples/particles.ll"));
    let graphs: Vec<_> = page.all("section").iter().map(|it| (it.get("id"), it.all(".graph").len())).collect();
    expect![[r#"[("source", 1), ("ranges", 0), ("mem-intrinsics", 2), ("legalize-types", 0), ("lowered", 1)]"#]]
        .assert_eq(&format!("{graphs:?}"));
    assert_eq!(explain("", EXAMPLE).all(".graph").len(), 1);
}

#[test]
fn new_numbers_are_no_change() {
    let sums: String = (3..203).map(|number| format!("  %{number} = add i32 %{}, %1\n", number - 1)).collect();
    let module = format!(
        "define i32 @f(ptr %0, i32 %1) {{\nentry:\n  %2 = load i32, ptr %0\n  store <2 x i32> <i32 1, i32 2>, ptr %0\n\
         {sums}  ret i32 %202\n}}"
    );
    let page = explain("--target dxil", &module);
    let section = page.one("#legalize-types");
    assert!(sides(section)[1].contains("ret i32 %203"));
    expect![[r#"
        edited <<2 x> <> <i32> <i32 2>,> | edited <, align 4>
        absent | added %3 = getelementptr inbounds i8, ptr %0, i32 4
        absent | added store i32 2, ptr %3, align 4
    "#]]
    .assert_eq(&changes(section));
    assert_eq!(section.texts("summary"), ["199 unchanged lines"]);
}

#[test]
fn lines_that_are_called_the_same_differ_only_by_one_renumbering() {
    let mut renumbered = 0;
    for module in random_modules(25) {
        let numbered = llvm::tool("opt", &["-S", "-passes=strip"], module).success();
        let page = explain("--passes structurize", &numbered);
        let (mut forth, mut back) = (HashMap::new(), HashMap::new());
        for cells in page.all(".row").into_iter().map(Element::elements).filter(|cells| cells[0].is(".same")) {
            let [old, new] = [0, 1].map(|side| cells[side].text.split([' ', ',', ':', ')']).collect::<Vec<_>>());
            assert_eq!(old.len(), new.len());
            for (old, new) in old.into_iter().zip(new) {
                if !old.starts_with('%') && cells[0].all("dfn").is_empty() {
                    assert_eq!(old, new);
                    continue;
                }
                let [old, new] = [old, new].map(|name| name.trim_start_matches('%'));
                assert_eq!((*forth.entry(old).or_insert(new), *back.entry(new).or_insert(old)), (new, old));
                renumbered += usize::from(old != new);
            }
        }
    }
    assert!(renumbered > 500, "{renumbered}");
}

#[test]
fn the_lowered_form_has_the_marks_that_analyze_gives_for_it() {
    // The lowered function calls intrinsics that the source does not declare.
    let wide = "define amdgpu_kernel void @f(ptr addrspace(1) %p, i128 %n) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %wide = zext i32 %id to i128
          %own = call i128 @llvm.ctlz.i128(i128 %wide, i1 false)
          %same = call i128 @llvm.ctlz.i128(i128 %n, i1 false)
          %sum = add i128 %own, %same
          %length = trunc i128 %sum to i32
          call void @llvm.memset.p1.i32(ptr addrspace(1) %p, i8 0, i32 %length, i1 false)
          ret void
        }";
    for module in [SEARCH.to_owned(), format!("{AMDGPU}{wide}")] {
        let (db, lowered) = load(&piped("lower -", &module).success(), Options::default());
        let report = db.uniformity(lowered, None).unwrap().remove(0);
        let page = explain("", &module);
        let marked: HashSet<_> = page.one("#lowered").one(".listing").texts("em").into_iter().collect();
        assert_eq!(marked, report.values.iter().map(|value| &*value.name).collect());
        let branches = page.one("#lowered").all(".block").into_iter().filter(|block| block.is(".divergent"));
        assert!(branches.map(|block| &block.one(".name").text).eq(report.branches.iter().map(|it| &it.name)));
        assert!(!report.branches.is_empty());
    }
}

#[test]
fn names_stay_text() {
    let names = [
        "</script><img src=x>",
        "</title></style></svg><a href=//x>",
        "&lt;&amp &#60;' onload='x",
        "\u{1b}[2J\u{7}\u{85}\t",
        "a\r\nb:\n  ret void\n}",
        "\u{202e}cba\u{2066}שלום",
        "漢字🙂",
    ];
    for name in names {
        let module = format!(
            r#"{AMDGPU}define void @"{name}"(i1 %"p{name}") {{
            "a{name}":
              %"v{name}" = call i1 @"c{name}"(i1 %"p{name}")
              br i1 %"v{name}", label %"b{name}", label %end
            "b{name}":
              br i1 %"p{name}", label %"b{name}", label %other
            other:
              ret void
            end:
              ret void
            }}
            declare i1 @"c{name}"(i1)"#
        );
        let (page, shown) = (explain("", &module), lowerdb::printable(name));
        assert_eq!(page.one("h1").text, format!("@\"{shown}\""));
        assert!(sides(page.one("#structurize")).iter().all(|side| side.contains(&format!("\n\"b{shown}\":\n"))));
        let entry = page.one("#source").one(".graph").all(".block")[0];
        assert!(entry.is(".divergent") && entry.one("title").text.starts_with(&format!("%\"a{shown}\"\n")));
        assert!(page.one("#lowered").texts(".why").contains(&&*format!("the branch uses %\"v{shown}\"")));
        explain("--passes none", &module);
    }
}

#[test]
fn a_name_that_holds_the_function_is_not_taken_for_it() {
    let function = "define void @f(i1 %c) {\n  br i1 %c, label %a, label %b\n\na:\n  ret void\n\nb:\n  ret void\n}";
    let page = explain("", &format!("{AMDGPU}@\"\n{function}\n\" = global i8 0\n/*\n{function}\n*/\n{function}"));
    assert_eq!(page.one("#lowered").texts(".name"), ["%0", "%a", "%b", "%Return"]);
}

#[test]
fn the_page_is_the_same_however_the_file_was_saved() {
    let page = |flags: &str, module: &[u8]| piped(&format!("explain - {flags}"), module).success();
    let expected = page("", SEARCH.as_bytes());
    let saved = format!("\u{feff}{}", SEARCH.replace("  ", "\t").replace('\n', " ; note\r\n"));
    assert_same("CRLF", &page("-j 1", saved.as_bytes()), &expected);
    assert_same("one line", &page("-j 3", SEARCH.split_once('\n').unwrap().1.replace('\n', " ").as_bytes()), &expected);
}

#[test]
fn a_function_that_no_pass_changes_ends_as_it_was_written() {
    let function = "define i32 @f(i32 %x) { ; <b>\n\t%7 = add i32 %x,   1\n\tret i32 %7\n}";
    let page = explain("", &format!("{AMDGPU}{function}").replace('\n', "\r\n"));
    assert_eq!(listing(page.one("#lowered")), function);
    assert_eq!(listing(page.one("#source")), "define i32 @f(i32 %x) {\n  %1 = add i32 %x, 1\n  ret i32 %1\n}");
    assert_eq!(page.one("#source").texts(".why")[1], "uses %x");
}

#[test]
fn lines_past_the_limit_are_not_compared() {
    let calls = "  fence acquire\n".repeat(100_000);
    let module = format!("define void @f(ptr %p) {{\n{calls}  store i128 0, ptr %p\n  ret void\n}}");
    let page = piped("explain - --target nvptx", module).success();
    assert!(page.contains("The lines are not compared: there are 100004 before and 100006 after, and the limit is"));
    assert!(!page.contains("class=\"row\"") && page.contains("<summary>100006 lines</summary>"));
}
