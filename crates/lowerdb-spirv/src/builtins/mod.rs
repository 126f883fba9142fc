//! The functions that are instructions in SPIR-V: OpenCL C's built-ins, LLVM's intrinsics and `__spirv_*`.
//!
//! Each is a row of a table: its names, the [`Form`] of a call, and what to write for it. A call that fits a form gives
//! valid code, and any other is refused. The modules here each fill in the rows of one family, in all three spellings.

mod amdgcn;
mod atomics;
mod barriers;
mod bits;
mod conversions;
mod device_math;
mod enqueue;
mod floats;
mod forms;
mod groups;
mod images;
mod integers;
mod libc;
mod math;
mod name;
mod nvvm;
mod pipes;
mod relations;
mod shading;
mod transfers;
mod work_items;

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use lowerdb_ir::{intrinsic_family, is_intrinsic_name};
use lowerdb_target::{Dialect, split_mangled};
use rspirv::spirv::{Op, OpenclStd100Op as Cl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::shader::expr::Expr;
use crate::writer::{Outcome, Sign, Ty, Val, Writer};
use forms::{Form, Slot};
use name::Name;

pub(crate) use floats::float_extreme;
pub(crate) use transfers::print;
pub(crate) use work_items::{has_axes, launch_id, variable};

const SPIRV_PREFIX: &str = "__spirv_";

/// Hints that SPIR-V has no use for.
const IGNORED: &str = "assume dbg.assign dbg.declare dbg.label dbg.value donothing experimental.convergence.anchor \
    experimental.convergence.entry experimental.convergence.loop experimental.noalias.scope.decl fake.use \
    invariant.end invariant.start lifetime.end lifetime.start prefetch pseudoprobe sideeffect stackrestore stacksave \
    var.annotation";

type Family = fn(&mut Table);

static OPENCL: LazyLock<Table> = LazyLock::new(|| {
    Table::of(&[
        atomics::opencl,
        barriers::opencl,
        bits::opencl,
        conversions::opencl,
        enqueue::opencl,
        groups::opencl,
        images::opencl,
        math::opencl,
        pipes::opencl,
        relations::opencl,
        shading::opencl,
        transfers::opencl,
        work_items::opencl,
    ])
});

static LLVM: LazyLock<Table> = LazyLock::new(|| {
    Table::of(&[
        barriers::llvm,
        bits::llvm,
        conversions::llvm,
        floats::llvm,
        integers::llvm,
        shading::llvm,
        work_items::llvm,
    ])
});

/// By whole names for functions, and by families for intrinsics.
static NVPTX: LazyLock<Table> =
    LazyLock::new(|| Table::of(&[libc::functions, device_math::libdevice, nvvm::intrinsics]));
static AMDGPU: LazyLock<Table> = LazyLock::new(|| Table::of(&[libc::functions, device_math::ocml, amdgcn::intrinsics]));

static SPIRV: LazyLock<Table> = LazyLock::new(|| {
    Table::of(&[
        atomics::spirv,
        barriers::spirv,
        bits::spirv,
        conversions::spirv,
        enqueue::spirv,
        groups::spirv,
        images::spirv,
        math::spirv,
        pipes::spirv,
        relations::spirv,
        transfers::spirv,
        work_items::spirv,
    ])
});

pub(crate) enum Callee<'a> {
    /// A function of another module.
    Ordinary,
    Ignored,
    /// It is named like a built-in.
    Unknown,
    Known(Known<'a>),
}

pub(crate) struct Known<'a> {
    name: Name<'a>,
    rules: &'static [Rule],
}

/// A call that fits a form, with its arguments adapted to it.
struct Call<'a> {
    name: &'a Name<'a>,
    arguments: &'a [Val],
    /// What the row must give.
    result: Ty,
    /// What the form's generic slots stand for.
    generic: Ty,
}

trait Action: Fn(&mut Writer, &Call) -> Outcome + Send + Sync + 'static {}

impl<F: Fn(&mut Writer, &Call) -> Outcome + Send + Sync + 'static> Action for F {}

#[derive(Clone)]
struct Rule {
    form: Form,
    action: Arc<dyn Action>,
}

/// The rules for each name. The first that fits is taken.
#[derive(Default)]
struct Table(FxHashMap<Cow<'static, str>, SmallVec<[Rule; 2]>>);

impl Table {
    fn of(families: &[Family]) -> Self {
        let mut table = Self::default();
        families.iter().for_each(|family| family(&mut table));
        table
    }

    /// `names` has spaces between them.
    fn add(&mut self, names: &'static str, form: Form, action: impl Action) {
        let rule = Rule { form, action: Arc::new(action) };
        names.split(' ').for_each(|name| self.0.entry(name.into()).or_default().push(rule.clone()));
    }

    /// For a name that is made of parts.
    fn add_joined(&mut self, parts: &[&str], form: Form, action: impl Action) {
        self.0.entry(parts.concat().into()).or_default().push(Rule { form, action: Arc::new(action) });
    }
}

/// For the name of a function that the module does not define.
pub(crate) fn find(symbol: &str, dialect: Dialect) -> Callee<'_> {
    if dialect.is_vendors() {
        let (table, stem) =
            (if dialect == Dialect::Nvptx { &NVPTX } else { &AMDGPU }, intrinsic_family(symbol).unwrap_or(symbol));
        if let Some(rules) = table.0.get(stem) {
            return Callee::Known(Known { name: Name::new(stem, ""), rules });
        }
    }
    let (table, mut name) = match (intrinsic_family(symbol), split_mangled(symbol)) {
        (Some(family), _) => (&LLVM, Name::new(family, "")),
        (_, Some((name, params))) => (&OPENCL, Name::new(name, params)),
        _ if symbol.starts_with("__") || symbol == "printf" => (&OPENCL, Name::new(symbol, "")),
        _ => return Callee::Ordinary,
    };
    let table = name.stem.strip_prefix(SPIRV_PREFIX).map_or(table, |stem| {
        name.stem = stem;
        name.take_result_type();
        &SPIRV
    });
    let family = name.stem;
    let exact = table.0.get(family);
    match exact.or_else(|| name.take_suffixes().then(|| table.0.get(name.stem))?) {
        Some(rules) => Callee::Known(Known { name, rules }),
        None if is_intrinsic_name(symbol) && IGNORED.split(' ').any(|it| it == family) => Callee::Ignored,
        None if is_reserved(symbol) || split_mangled(symbol).is_some() => Callee::Unknown,
        None => Callee::Ordinary,
    }
}

/// Whether no other module could define it.
pub(crate) fn is_reserved(symbol: &str) -> bool {
    let name = split_mangled(symbol).map_or(symbol, |(name, _)| name);
    is_intrinsic_name(symbol) || name.starts_with(SPIRV_PREFIX) || symbol == "printf"
}

impl Known<'_> {
    /// `None` if the call fits no form.
    pub(crate) fn translate(&self, w: &mut Writer, result: Ty, arguments: &[Val]) -> Outcome<Option<Val>> {
        let fitting = |rule: &'static Rule| Some((rule, rule.form.fit(w, &self.name, result, arguments)?));
        let Some((Rule { form, action }, generic)) = self.rules.iter().find_map(fitting) else { return Ok(None) };
        let arguments = form.adapt(w, generic, arguments);
        let call = Call { name: &self.name, arguments: &arguments, result: form.computed(result), generic };
        let computed = action(w, &call)?;
        let class = |ty| w.as_pointer(ty).map(|(class, _)| class);
        let has_result = computed.ty == call.result || class(computed.ty).is_some_and(|it| Some(it) == class(result));
        Ok(has_result.then(|| form.conclude(w, computed, result)))
    }
}

impl Call<'_> {
    /// The first arguments, which the form has ensured.
    fn first<const N: usize>(&self) -> [Val; N] {
        std::array::from_fn(|index| self.arguments[index])
    }

    /// Of the first parameter, by the mangled name.
    fn sign(&self) -> Sign {
        self.name.element(0).map_or(Sign::Signed, |element| element.sign)
    }

    /// An instruction with this call's result.
    fn write(
        &self,
        w: &mut Writer,
        op: Op,
        operands: impl IntoIterator<Item = impl Into<crate::code::Word>>,
    ) -> Outcome {
        Ok(if self.result == Ty::VOID { w.effect(op, operands) } else { w.op(op, self.result, operands) })
    }
}

/// The arguments are the operands.
fn core(op: Op) -> impl Action {
    move |w: &mut Writer, call: &Call| call.write(w, op, call.arguments.iter().copied())
}

/// Operands that it does not take repeat the last one.
type Formula = for<'a> fn([Expr<'a>; 3]) -> Expr<'a>;

fn computed(formula: Formula) -> impl Action {
    move |w: &mut Writer, call: &Call| {
        Ok(w.compute([0, 1, 2].map(|index| call.arguments[index.min(call.arguments.len() - 1)]), formula))
    }
}

fn extended(op: Cl) -> impl Action {
    move |w: &mut Writer, call: &Call| Ok(w.extended(op, call.result, call.arguments.iter().copied()))
}

/// Gives the first argument.
fn identity(_: &mut Writer, call: &Call) -> Outcome {
    Ok(call.arguments[0])
}

/// Writes `Result: Argument, ...`, in the names of [`Slot`].
macro_rules! form {
    ($result:ident: $($argument:ident),*) => {
        $crate::builtins::Form::new($crate::builtins::Slot::$result, &[$($crate::builtins::Slot::$argument),*])
    };
}

use form;
