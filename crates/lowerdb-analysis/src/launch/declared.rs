//! Reads a kernel's launch bounds from its attributes, its metadata and `!nvvm.annotations`.

use lowerdb_ir::{Annotation, Environment, Function, MeaningfulKind, MetadataContent, Quoted};

use super::{Extent, LaunchBounds};
use crate::Subject;

/// Whether a function is launched from the host. Only then do its bounds hold: any other may be called by a kernel
/// with different ones.
pub fn is_kernel(environment: &Environment, function: &Function) -> bool {
    let marks_kernel = |it: &Annotation| *it.key == *b"kernel" && it.value.as_unsigned().is_some_and(|flag| flag != 0);
    function.header.convention.is_kernel()
        || environment.string_attribute(&function.pools, function.header.attributes, "hlsl.shader").is_some()
        || environment.annotations.iter().any(marks_kernel)
}

/// A function's bounds, and a warning for each one that makes no sense and is therefore ignored.
pub fn launch_bounds(subject: Subject) -> (LaunchBounds, Vec<String>) {
    let mut reader = Reader { subject, bounds: LaunchBounds::unbounded(subject.rules), warnings: Vec::new() };
    if is_kernel(subject.environment, subject.function) {
        reader.read_all();
    }
    (reader.bounds, reader.warnings)
}

/// What a function says of its launch, even if it is no kernel. AMD's back end trusts that too.
pub(crate) fn stated_bounds(subject: Subject) -> LaunchBounds {
    let mut reader = Reader { subject, bounds: LaunchBounds::unbounded(subject.rules), warnings: Vec::new() };
    reader.read_all();
    reader.bounds
}

/// The numbers of one bound, or why it has none.
type Numbers = Result<Vec<u64>, &'static str>;

struct Reader<'a> {
    subject: Subject<'a>,
    bounds: LaunchBounds,
    warnings: Vec<String>,
}

impl<'a> Reader<'a> {
    /// Of two bounds that contradict each other the earlier stays, and the order is LLVM's.
    fn read_all(&mut self) {
        let mut whole_groups = self.attribute("uniform-work-group-size") == Some(b"true");
        let required = self.nvvm_dimensions("nvvm.reqntid", ["reqntidx", "reqntidy", "reqntidz"]);
        whole_groups |= self.apply("nvvm.reqntid", required, |bounds, sizes| bounds.group.require(sizes));
        whole_groups |=
            self.apply("hlsl.numthreads", self.numbers("hlsl.numthreads"), |bounds, sizes| bounds.group.require(sizes));
        self.apply("reqd_work_group_size", self.required_work_group_size(), |bounds, sizes| {
            bounds.group.require(sizes)
        });

        // A limit on the threads of a group says nothing of its shape: "16,2" allows 1 by 32.
        let most = self.nvvm_dimensions("nvvm.maxntid", ["maxntidx", "maxntidy", "maxntidz"]);
        self.apply("nvvm.maxntid", most, |bounds, sizes| bounds.group.limit(1, product(three(sizes)?)?));
        let flat = "amdgpu-flat-work-group-size";
        self.apply(flat, self.numbers(flat), |bounds, numbers| match *numbers {
            [least, most] if least <= most => bounds.group.limit(least, most),
            _ => Err("it must be a least and a greatest size"),
        });
        let count = "amdgpu-max-num-workgroups";
        self.apply(count, self.numbers(count), |bounds, counts| {
            let counts = three(counts)?;
            bounds.max_group_count = std::array::from_fn(|axis| bounds.max_group_count[axis].min(counts[axis]));
            Ok(())
        });

        let annotated_rank = self.annotations(&["maxclusterrank", "cluster_max_blocks"]).last();
        let rank = annotated_rank.map(|rank| integers([rank])).or_else(|| self.numbers("nvvm.maxclusterrank"));
        self.apply("nvvm.maxclusterrank", rank, |bounds, numbers| match *numbers {
            [rank] => bounds.cluster.limit(1, rank),
            _ => Err("it must be one number"),
        });
        // Three zeros ask for clusters and leave their size to the launch.
        let cluster = self.nvvm_dimensions("nvvm.cluster_dim", ["cluster_dim_x", "cluster_dim_y", "cluster_dim_z"]);
        let cluster = cluster.filter(|sizes| sizes.as_deref() != Ok(&[0, 0, 0]));
        self.apply("nvvm.cluster_dim", cluster, |bounds, sizes| bounds.cluster.require(sizes));
        self.bounds.partial_groups = !whole_groups;
    }

    /// Applies a bound if the function has it and it makes sense, and gives whether it did.
    fn apply(
        &mut self,
        name: &str,
        numbers: Option<Numbers>,
        narrow: impl FnOnce(&mut LaunchBounds, &[u64]) -> Result<(), &'static str>,
    ) -> bool {
        let Some(numbers) = numbers else { return false };
        let shown = match &numbers {
            Ok(numbers) => format!(" of {}", numbers.iter().take(4).map(u64::to_string).collect::<Vec<_>>().join(",")),
            Err(_) => self
                .attribute(name)
                .map(|text| format!(" of {}", Quoted(&text[..text.len().min(40)])))
                .unwrap_or_default(),
        };
        let outcome =
            numbers.and_then(|numbers| match numbers.iter().find(|number| !(1..=u32::MAX.into()).contains(*number)) {
                Some(0) => Err("it cannot be zero"),
                Some(_) => Err("it does not fit 32 bits"),
                None => narrow(&mut self.bounds, &numbers),
            });
        outcome.map_err(|why| self.warnings.push(format!("the launch bound `{name}`{shown} is ignored: {why}"))).is_ok()
    }

    fn attribute(&self, key: &str) -> Option<&'a [u8]> {
        let Subject { environment, function, .. } = self.subject;
        environment.string_attribute(&function.pools, function.header.attributes, key)
    }

    fn annotations<'k>(&self, keys: &'k [&str]) -> impl Iterator<Item = &'a MetadataContent> + use<'a, 'k> {
        let annotations = self.subject.environment.annotations.iter();
        annotations.filter(|it| keys.iter().any(|key| key.as_bytes() == &*it.key)).map(|it| &it.value)
    }

    fn numbers(&self, key: &str) -> Option<Numbers> {
        let parts = self.attribute(key)?.split(|&byte| byte == b',');
        Some(parts.map(|part| parse_number(part).ok_or("it must be numbers with commas between them")).collect())
    }

    /// An attribute, in which an old-style annotation replaces its dimension.
    fn nvvm_dimensions(&self, key: &str, annotation_keys: [&str; 3]) -> Option<Numbers> {
        let mut sizes = self.numbers(key);
        for (axis, key) in annotation_keys.into_iter().enumerate() {
            let Some(size) = self.annotations(&[key]).last() else { continue };
            sizes = Some(sizes.unwrap_or(Ok(Vec::new())).and_then(|mut sizes| {
                sizes.resize(sizes.len().max(axis + 1), 1);
                sizes[axis] = integers([size])?[0];
                Ok(sizes)
            }));
        }
        sizes
    }

    fn required_work_group_size(&self) -> Option<Numbers> {
        let Subject { types, environment, function, .. } = self.subject;
        let node =
            function.pools.attachment(function.header.global.attachments, MeaningfulKind::RequiredWorkGroupSize)?;
        Some(integers(environment.content(types, &function.pools, node).members()))
    }
}

impl Extent {
    fn require(&mut self, sizes: &[u64]) -> Result<(), &'static str> {
        let (sizes, within) = (three(sizes)?, |size, (min, max)| min <= size && size <= max);
        let product = product(sizes)?;
        if !within(product, self.product)
            || !sizes.into_iter().zip(self.each).all(|(size, bounds)| within(size, bounds))
        {
            return Err("the target's limits or another bound rule that size out");
        }
        *self = Self { each: sizes.map(|size| (size, size)), product: (product, product) };
        Ok(())
    }

    fn limit(&mut self, least: u64, most: u64) -> Result<(), &'static str> {
        let product = (self.product.0.max(least), self.product.1.min(most));
        if product.0 > product.1 {
            return Err("the target's limits or another bound rule it out");
        }
        *self = Self { each: self.each.map(|(min, max)| (min, max.min(most))), product };
        Ok(())
    }
}

/// Dimensions that are left out are 1.
fn three(sizes: &[u64]) -> Result<[u64; 3], &'static str> {
    if !(1..=3).contains(&sizes.len()) {
        return Err("it must have one to three dimensions");
    }
    Ok(std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1)))
}

fn product(sizes: [u64; 3]) -> Result<u64, &'static str> {
    let product = sizes.into_iter().try_fold(1, u64::checked_mul);
    product.filter(|&product| product <= u32::MAX.into()).ok_or("the product of its dimensions does not fit 32 bits")
}

fn integers<'a>(values: impl IntoIterator<Item = &'a MetadataContent>) -> Numbers {
    values.into_iter().map(|value| value.as_unsigned().ok_or("its values must be integers")).collect()
}

/// LLVM reads these numbers as C does, so `010` is eight.
fn parse_number(text: &[u8]) -> Option<u64> {
    let (digits, radix) = match text.trim_ascii() {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        [b'0', b'o', digits @ ..] | digits @ [b'0', ..] => (digits, 8),
        digits => (digits, 10),
    };
    u64::from_str_radix(str::from_utf8(digits).ok().filter(|digits| !digits.starts_with('+'))?, radix).ok()
}
