//! A model of a module, from which both its text and what each function depends on can be worked out.

use std::collections::BTreeMap;
use std::fmt::Write;

use fastrand::Rng;

use crate::support::NVPTX;

const KERNEL_GROUPS: usize = 3;

#[derive(Clone, Debug)]
pub(super) struct Program {
    functions: Vec<Function>,
    /// The most threads that each of the kernels' attribute groups allows.
    limits: [u32; KERNEL_GROUPS],
    /// The version of each [`Shared`] item.
    versions: [u32; 5],
    /// The function whose address a variable holds.
    in_table: usize,
    /// What a compiler changes on every run: all numbers, the names of private constants, and debug lines.
    numbering: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shared {
    Struct,
    Variable,
    Declaration,
    RangeNode,
    HelperGroup,
}

#[derive(Clone, Debug)]
struct Function {
    id: usize,
    kind: Kind,
    constant: u32,
    reads_id: bool,
    uses: Vec<Shared>,
    /// Ids. One that is no helper's is left out.
    calls: Vec<usize>,
    takes_address_of: Option<usize>,
    has_comment: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Kernel(usize),
    Local,
    External,
}

const IDS: usize = 14;

impl Kind {
    fn random(random: &mut Rng) -> Self {
        match random.u8(..8) {
            0..3 => Self::Kernel(random.usize(..KERNEL_GROUPS)),
            3 => Self::External,
            _ => Self::Local,
        }
    }
}

impl Function {
    fn random(id: usize, random: &mut Rng) -> Self {
        let shared = [Shared::Struct, Shared::Variable, Shared::Declaration, Shared::RangeNode];
        Self {
            id,
            kind: Kind::random(random),
            constant: random.u32(..),
            reads_id: random.u8(..4) > 0,
            uses: shared.into_iter().filter(|_| random.u8(..3) == 0).collect(),
            calls: (0..random.u8(..4)).map(|_| random.usize(..IDS)).collect(),
            takes_address_of: (random.u8(..8) == 0).then(|| random.usize(..IDS)),
            has_comment: false,
        }
    }
}

impl Program {
    pub(super) fn random(random: &mut Rng) -> Self {
        let functions = (0..IDS - 3).map(|id| Function::random(id, random)).collect();
        Self { functions, limits: [32, 64, 96], versions: [0; 5], in_table: IDS, numbering: 0 }
    }

    pub(super) fn change(&mut self, random: &mut Rng) {
        let (id, count) = (random.usize(..IDS), self.functions.len());
        let function = &mut self.functions[random.usize(..count)];
        match random.u8(..14) {
            0 | 1 => function.constant = random.u32(..),
            2 => function.kind = Kind::random(random),
            3 => function.reads_id ^= true,
            4 => function.calls.push(id),
            5 => _ = function.calls.pop(),
            6 => function.takes_address_of = function.takes_address_of.xor(Some(id)),
            7 => function.has_comment ^= true,
            8 => self.limits[id % KERNEL_GROUPS] = random.u32(1..1024),
            9 => self.versions[random.usize(..5)] += 1,
            10 => self.in_table = id,
            11 => self.numbering += random.usize(1..20),
            12 => random.shuffle(&mut self.functions),
            _ => match self.functions.iter().position(|function| function.id == id) {
                Some(place) if count > 1 => _ = self.functions.remove(place),
                Some(_) => {}
                None => self.functions.insert(random.usize(..=count), Function::random(id, random)),
            },
        }
    }

    fn helper(&self, id: usize) -> Option<&Function> {
        self.functions.iter().find(|function| function.id == id && !matches!(function.kind, Kind::Kernel(_)))
    }

    fn version(&self, item: Shared) -> u32 {
        self.versions[item as usize]
    }

    pub(super) fn text(&self) -> String {
        let (first, mut text) = (self.numbering, NVPTX.to_owned());
        _ = writeln!(text, "%cell = type {{ i32, [{} x half] }}", self.version(Shared::Struct));
        _ = writeln!(text, "@variable = global [{} x i32] zeroinitializer", self.version(Shared::Variable) + 1);
        _ = writeln!(text, "@.str.{first} = private constant i32 {first}");
        if self.helper(self.in_table).is_some() {
            _ = writeln!(text, "@table = global ptr @f{}", self.in_table);
        }
        self.functions.iter().for_each(|function| text += &self.definition(function, first, function.has_comment));
        _ = writeln!(text, "declare range(i32 0, {}) i32 @outside()", self.version(Shared::Declaration) + 2);
        _ = writeln!(text, "declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()");
        _ = writeln!(text, "declare i128 @llvm.ctpop.i128(i128)");
        _ = writeln!(text, "declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)");
        for (group, limit) in (first..).zip(self.limits) {
            _ = writeln!(text, "attributes #{group} = {{ \"nvvm.maxntid\"=\"{limit}\" }}");
        }
        let (group, version) = (first + KERNEL_GROUPS, self.version(Shared::HelperGroup));
        _ = writeln!(text, "attributes #{group} = {{ \"version\"=\"{version}\" }}");
        _ = writeln!(text, "!{first} = !{{i32 0, i32 {}}}", self.version(Shared::RangeNode) + 1);
        _ = writeln!(text, "!{} = !{{!\"line {first}\"}}", first + 1);
        text
    }

    fn definition(&self, function: &Function, first: usize, has_comment: bool) -> String {
        let (prefix, group) = match function.kind {
            Kind::Kernel(group) => ("ptx_kernel", group),
            Kind::Local => ("internal", KERNEL_GROUPS),
            Kind::External => ("", KERNEL_GROUPS),
        };
        let mut lines = vec![
            format!("define {prefix} void @f{}(ptr %out) #{} {{", function.id, first + group),
            format!("store i32 {}, ptr %out, !note !{}", function.constant, first + 1),
            format!("store ptr @.str.{first}, ptr %out"),
        ];
        lines.extend(has_comment.then(|| "; } define \"\n".into()));
        lines.extend(function.reads_id.then(|| "%id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()".into()));
        lines.extend(function.uses.iter().map(|item| match item {
            Shared::Struct => "%slot = alloca %cell\n  call void @llvm.memmove.p0.p0.i32(ptr %slot, ptr %out, i32 8, i1 false)".into(),
            Shared::Variable => "%length = load i32, ptr %out\n  call void @llvm.memmove.p0.p0.i32(ptr @variable, ptr %out, i32 %length, i1 false)".into(),
            Shared::Declaration => "%got = call i32 @outside()".into(),
            _ => format!("%small = load i32, ptr %out, !range !{first}"),
        }));
        let named = |id: &usize| self.helper(*id).map(|helper| helper.id);
        lines.extend(function.calls.iter().filter_map(named).map(|id| format!("call void @f{id}(ptr %out)")));
        lines
            .extend(function.takes_address_of.iter().filter_map(named).map(|id| format!("store ptr @f{id}, ptr %out")));
        // Types to legalize: with a mask that the id's range may spare, a loop, and intrinsics that come and go.
        if function.constant.is_multiple_of(3) {
            let id = if function.reads_id { "%id" } else { "5" };
            lines.push(format!("%byte = trunc i32 {id} to i8\n  %divisor = zext i8 %byte to i128"));
            lines.push("%wide = load i128, ptr %out\n  %rest = urem i128 %wide, %divisor".into());
            lines.push("%count = call i128 @llvm.ctpop.i128(i128 %rest)\n  store i128 %count, ptr %out".into());
        }
        // A loop that tests at the top. Whether its branch diverges depends on the kind of the function.
        if function.constant.is_multiple_of(2) {
            lines.push("br label %head\nhead:\n  %null = icmp eq ptr %out, null".into());
            lines.push(format!("br i1 %null, label %body, label %done, !note !{}", first + 1));
            lines.push(format!("body:\n  store i32 0, ptr %out\n  br label %head, !llvm.loop !{}\ndone:", first + 1));
        }
        lines.join("\n  ") + "\n  ret void\n}\n"
    }

    /// The bound on the id that each function reads, found by walking up from it through all its callers.
    pub(super) fn bounds(&self) -> BTreeMap<String, Option<u32>> {
        let bound = |function: &Function| {
            let (mut reached, mut next, mut most) = (vec![function], 0, None);
            while let Some(&callee) = reached.get(next) {
                next += 1;
                let is_exposed = self.functions.iter().any(|other| other.takes_address_of == Some(callee.id));
                match callee.kind {
                    Kind::Kernel(group) => most = most.max(Some(self.limits[group])),
                    Kind::Local if !is_exposed && self.in_table != callee.id => {
                        let is_new = |caller: &&Function| reached.iter().all(|known| known.id != caller.id);
                        let callers = self.functions.iter().filter(|caller| caller.calls.contains(&callee.id));
                        reached.extend(callers.filter(is_new).collect::<Vec<_>>());
                    }
                    _ => return None,
                }
            }
            most.filter(|_| function.reads_id)
        };
        self.functions.iter().map(|function| (format!("f{}", function.id), bound(function))).collect()
    }

    /// For each function, all that its lowering may depend on.
    pub(super) fn dependencies(&self) -> BTreeMap<String, String> {
        let attributes = |function: &Function| match function.kind {
            Kind::Kernel(group) => self.limits[group],
            _ => self.version(Shared::HelperGroup),
        };
        let bounds = self.bounds();
        let describe = |function: &Function| {
            let name = format!("f{}", function.id);
            let named = function.calls.iter().chain(&function.takes_address_of).filter_map(|&id| self.helper(id));
            let headers: Vec<_> = named.map(|helper| (helper.kind, attributes(helper))).collect();
            let versions: Vec<_> = function.uses.iter().map(|&item| self.version(item)).collect();
            let unnumbered = match function.kind {
                Kind::Kernel(_) => Function { kind: Kind::Kernel(0), ..function.clone() },
                _ => function.clone(),
            };
            let all = (self.definition(&unnumbered, 0, false), attributes(function), headers, versions, bounds[&name]);
            (name, format!("{all:?}"))
        };
        self.functions.iter().map(describe).collect()
    }
}
