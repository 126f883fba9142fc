//! Calls of built-ins with one type changed, which must be refused unless they give valid code.

use std::collections::HashSet;
use std::fmt::Write;

use fastrand::Rng;

use crate::support::device::Device;

const TYPES: &str = "i1;i8;i16;i32;i64;i24;half;float;double;<2 x i1>;<4 x i8>;<2 x i32>;<3 x i32>;<4 x i32>;<4 x i64>;\
    <2 x float>;<3 x float>;<4 x float>;<8 x float>;<4 x double>;<5 x float>;ptr;ptr addrspace(1);ptr addrspace(2);\
    ptr addrspace(3);ptr addrspace(4);ptr addrspace(7);{ i32, i1 };[2 x i32];target(\"spirv.Event\");\
    target(\"spirv.Image\", void, 2, 0, 0, 0, 0, 0, 2);target(\"spirv.Image\", void, 1, 1, 1, 1, 0, 0, 0)";

/// Cuts a list at the commas that lie in no brackets, and drops the attributes.
fn types_of(list: &str) -> Vec<String> {
    let mut depth = 0;
    let is_cut = |it: char| {
        depth += i32::from("(<{[".contains(it)) - i32::from(")>}]".contains(it));
        it == ',' && depth == 0
    };
    let is_attribute = |word: &&str| ["spir_func", "noundef", "signext", "zeroext"].contains(word);
    let bare = |ty: &str| ty.split_whitespace().filter(|word| !is_attribute(word)).collect::<Vec<_>>().join(" ");
    list.split(is_cut).map(bare).filter(|ty| !ty.is_empty()).collect()
}

/// A function on one line. `types` has the result first.
fn caller(number: usize, name: &str, mut types: Vec<String>, random: &mut Rng) -> String {
    let (place, choices) = (random.usize(..types.len()), TYPES.split(';').collect::<Vec<_>>());
    let (old, new, is_everywhere) = (types[place].clone(), random.choice(choices).unwrap(), random.bool());
    for (index, ty) in types.iter_mut().enumerate() {
        if index == place || is_everywhere && *ty == old {
            *ty = new.to_owned();
        }
    }
    let param = |(index, ty): (usize, &String)| format!("{ty} %a{index}");
    let params: Vec<_> = types[1..].iter().enumerate().map(param).collect();
    let constant =
        |it: &String| (it.starts_with("i32 ") && random.u8(..4) > 0).then(|| format!("i32 {}", random.u8(..6)));
    let arguments: Vec<_> =
        params.iter().map(constant).zip(&params).map(|(it, param)| it.unwrap_or(param.clone())).collect();
    format!(
        "define void @f{number}({}) {{ call {} @{name}({}) ret void }}",
        params.join(", "),
        types[0],
        arguments.join(", ")
    )
}

/// Makes so many callers for each declaration of a module.
pub(super) fn assert_near_misses_are_refused_or_valid(device: Device, text: &str, each: u64) {
    let (mut start, mut callers, mut random) = (String::new(), Vec::new(), Rng::with_seed(each));
    for line in text.lines().filter(|line| !line.contains("sret") && !line.contains("@llvm.")) {
        if line.starts_with("target ") {
            _ = writeln!(start, "{line}");
        } else if let Some((result, rest)) = line.strip_prefix("declare ").and_then(|rest| rest.split_once('@')) {
            let (name, params) = rest[..rest.rfind(')').unwrap()].split_once('(').unwrap();
            _ = writeln!(start, "declare void @{name}()");
            (0..each).for_each(|_| {
                callers.push(caller(callers.len(), name, types_of(&format!("{result}, {params}")), &mut random))
            });
        }
    }
    let build = |callers: &[String]| device.try_build_all(&(start.clone() + &callers.join("\n")));
    let (refusals, first_line) = (build(&callers).unwrap_err(), start.lines().count() + 1);
    let line_of = |refusal: &str| refusal.split(':').next().unwrap().parse::<usize>().unwrap() - first_line;
    let refused: HashSet<_> = refusals.lines().map(line_of).collect();
    let others: Vec<_> = (0..callers.len()).filter(|it| !refused.contains(it)).map(|it| callers[it].clone()).collect();
    assert!(others.len() > callers.len() / 50, "{} of {}", others.len(), callers.len());
    build(&others).unwrap();
}
