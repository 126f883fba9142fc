//! Lowers a `switch` to a balanced tree of two-way branches, which keeps both its time and its nesting logarithmic.

use lowerdb_ir::{
    AttachmentKind, BinaryOp, Block, Flags, Inst, IntPredicate, MeaningfulKind, MetadataContent, MetadataData, Op,
    Stem, Type, Value,
};
use num_bigint::BigInt;

use super::draft::{Draft, LOOP_HINTS, is_bare_trap, is_named, last_inst};

/// So many clusters are tested in turn. That takes fewer blocks than halving, and one branch for each target.
const MAX_CHAIN: usize = 6;

/// The strings before the numbers of a `!prof` node.
type Labels = Vec<Box<[u8]>>;

/// Consecutive cases with one target.
struct Cluster {
    low: BigInt,
    high: BigInt,
    target: Block,
    weight: u64,
}

/// Some clusters, with what earlier tests have shown of the value.
#[derive(Clone, Copy)]
struct Part<'a> {
    clusters: &'a [Cluster],
    at_least: Option<&'a BigInt>,
    below: Option<&'a BigInt>,
    default_weight: u64,
}

struct Lowering<'a, 'b, F> {
    draft: &'a mut Draft<'b>,
    block: Block,
    switch: Inst,
    value: Value,
    bits: u32,
    /// `None` if the default is unreachable.
    default: Option<Block>,
    /// None if there are no weights.
    weight_labels: Labels,
    is_back_edge: F,
}

pub(super) fn lower(draft: &mut Draft, block: Block, is_back_edge: impl Fn(Block) -> bool) {
    let (body, switch) = (draft.body(), last_inst(draft.body(), block));
    let operands = body.operands(switch);
    let (value, targets): (_, Vec<_>) = (operands[0], body.successors(block).collect());
    let (weight_labels, weights) =
        weights(draft, switch, targets.len()).unwrap_or((Vec::new(), vec![0; targets.len()]));
    let numbers = operands[2..].iter().filter_map(|&it| draft.function.pools.integer(it)).map(|it| it.to_big());
    let cases = numbers.zip(&targets[1..]).zip(&weights[1..]);
    let mut clusters: Vec<_> =
        cases.map(|((low, &target), &weight)| Cluster { high: low.clone(), low, target, weight }).collect();
    let default_weight =
        weights[0] + clusters.extract_if(.., |it| it.target == targets[0]).map(|it| it.weight).sum::<u64>();
    clusters.sort_unstable_by(|one, other| one.low.cmp(&other.low));
    clusters.dedup_by(|next, last| {
        let continues = last.target == next.target && &last.high + 1 == next.low;
        if continues {
            (last.high, last.weight) = (next.high.clone(), last.weight + next.weight);
        }
        continues
    });
    let default = Some(targets[0]).filter(|&default| clusters.is_empty() || !is_bare_trap(body, default));
    let bits = draft.types.int_bits(draft.function.value_type(value)).expect("a switch is on an integer");
    targets.iter().for_each(|&target| draft.retargeted[target] = true);

    let mut lowering = Lowering { draft, block, switch, value, bits, default, weight_labels, is_back_edge };
    let first = lowering.tests(Part { clusters: &clusters, at_least: None, below: None, default_weight }, Some(block));
    if last_inst(lowering.draft.body(), block) == switch {
        let jump = lowering.draft.jump(first);
        lowering.end(block, Vec::new(), jump);
    }
}

/// The labels and the numbers of `!prof`, if it has a number for each edge.
fn weights(draft: &Draft, switch: Inst, edges: usize) -> Option<(Labels, Vec<u64>)> {
    let pools = &draft.function.pools;
    let node = pools.attachment(draft.body()[switch].attachments, MeaningfulKind::Profile)?;
    let content = draft.environment.content(draft.types, pools, node);
    let label = |it: &MetadataContent| if let MetadataContent::String(text) = it { Some(text.clone()) } else { None };
    let labels: Vec<_> = content.members().iter().map_while(label).collect();
    let numbers =
        content.members()[labels.len()..].iter().map(|it| it.as_unsigned().filter(|&it| it <= u32::MAX.into()));
    let numbers: Vec<_> = numbers.collect::<Option<_>>()?;
    (**labels.first()? == *b"branch_weights" && numbers.len() == edges).then_some((labels, numbers))
}

impl Part<'_> {
    fn weight(self) -> u64 {
        self.default_weight + self.clusters.iter().map(|cluster| cluster.weight).sum::<u64>()
    }

    fn covers_every_value(self) -> bool {
        let next = self.clusters.iter().try_fold(self.at_least.cloned(), |next, cluster| {
            (next.as_ref() == Some(&cluster.low)).then(|| Some(&cluster.high + 1))
        });
        self.below.is_some() && next.flatten().as_ref() == self.below
    }
}

impl<F: Fn(Block) -> bool> Lowering<'_, '_, F> {
    /// Gives the block at which the part's tests begin: `first` or a new one, or its target if it needs no test.
    fn tests(&mut self, part: Part, first: Option<Block>) -> Block {
        if part.clusters.len() <= MAX_CHAIN {
            return self.chain(part, first);
        }
        let block = self.or_new(first);
        let (lower, upper) = part.clusters.split_at(part.clusters.len() / 2);
        let (pivot, half) = (&upper[0].low, part.default_weight / 2);
        let lower = Part { clusters: lower, below: Some(pivot), default_weight: half, ..part };
        let upper = Part { clusters: upper, at_least: Some(pivot), default_weight: part.default_weight - half, ..part };
        let mut insts = Vec::new();
        let is_lower = self.compare(&mut insts, IntPredicate::Slt, self.value, pivot);
        let targets = [lower, upper].map(|part| (self.tests(part, None), part.weight()));
        self.branch(block, insts, is_lower, targets);
        block
    }

    fn chain(&mut self, part: Part, first: Option<Block>) -> Block {
        let mut targets = Vec::new();
        for cluster in part.clusters {
            targets.extend((!targets.contains(&cluster.target)).then_some(cluster.target));
        }
        let otherwise = self.default.filter(|_| !part.covers_every_value()).or_else(|| targets.pop());
        let mut blocks: Vec<_> = (0..targets.len()).map(|index| self.or_new(first.filter(|_| index == 0))).collect();
        blocks.extend(otherwise);
        let mut weight_left = part.weight();
        for (&target, pair) in targets.iter().zip(blocks.windows(2)) {
            let (mut insts, mut matches, mut weight) = (Vec::new(), None, 0);
            for cluster in part.clusters.iter().filter(|cluster| cluster.target == target) {
                let test = self.is_within(&mut insts, cluster, part);
                let either =
                    |earlier| self.add(&mut insts, Op::Binary(BinaryOp::Or, Flags::empty()), Type::I1, earlier, test);
                (matches, weight) = (Some(matches.map_or(test, either)), weight + cluster.weight);
            }
            weight_left -= weight;
            self.branch(
                pair[0],
                insts,
                matches.expect("a target has a cluster"),
                [(target, weight), (pair[1], weight_left)],
            );
        }
        blocks[0]
    }

    fn or_new(&mut self, block: Option<Block>) -> Block {
        block.unwrap_or_else(|| self.draft.block(Stem::Case, [self.block]))
    }

    fn is_within(&mut self, insts: &mut Vec<Inst>, Cluster { low, high, .. }: &Cluster, part: Part) -> Value {
        if low == high {
            self.compare(insts, IntPredicate::Eq, self.value, low)
        } else if part.at_least == Some(low) {
            self.compare(insts, IntPredicate::Sle, self.value, high)
        } else if *low == BigInt::ZERO {
            self.compare(insts, IntPredicate::Ule, self.value, high)
        } else {
            let (ty, start) = (self.draft.function.value_type(self.value), self.draft.int(self.bits, low.clone()));
            let offset = self.add(insts, Op::Binary(BinaryOp::Sub, Flags::empty()), ty, self.value, start);
            self.compare(insts, IntPredicate::Ule, offset, &(high - low))
        }
    }

    fn compare(&mut self, insts: &mut Vec<Inst>, predicate: IntPredicate, value: Value, number: &BigInt) -> Value {
        let number = self.draft.int(self.bits, number.clone());
        self.add(insts, Op::ICmp(predicate, Flags::empty()), Type::I1, value, number)
    }

    fn add(&mut self, insts: &mut Vec<Inst>, op: Op, ty: Type, left: Value, right: Value) -> Value {
        let inst = self.draft.inst(op, ty, [left, right]);
        self.draft.copy_location(self.switch, inst);
        insts.push(inst);
        inst.into()
    }

    fn branch(&mut self, block: Block, insts: Vec<Inst>, condition: Value, [yes, no]: [(Block, u64); 2]) {
        let branch = self.draft.branch(condition, yes.0, no.0);
        self.end(block, insts, branch);
        if self.weight_labels.is_empty() {
            return;
        }
        let excess_bits = (yes.1.max(no.1) >> 32).checked_ilog2().map_or(0, |bits| bits + 1);
        let numbers =
            [yes.1, no.1].map(|weight| MetadataData::Value(self.draft.int(32, (weight >> excess_bits) as i64)));
        let pools = &mut self.draft.function.pools;
        let labels: Vec<_> =
            self.weight_labels.iter().map(|label| MetadataData::String(pools.add_text(label))).collect();
        let members: Vec<_> = labels.into_iter().chain(numbers).map(|member| pools.add_metadata(member)).collect();
        let members = pools.metadata_lists.add(members);
        let node = pools.add_metadata(MetadataData::Tuple(members));
        self.draft.builder().attach(branch, MeaningfulKind::Profile, node);
    }

    /// Ends a block with a terminator that has the switch's attachments, as far as they apply to it.
    fn end(&mut self, block: Block, insts: Vec<Inst>, terminator: Inst) {
        self.draft.set_ending(block, insts.into_iter().chain([terminator]));
        if block != self.block {
            self.draft.take_over_edges(block, self.block);
        }
        let is_latch = self.draft.body().successors(block).any(&self.is_back_edge);
        let attachments = self.draft.attachments_where(self.switch, |pools, it| {
            !matches!(it.kind, AttachmentKind::Meaningful(MeaningfulKind::Profile))
                && (is_latch || !is_named(pools, it, LOOP_HINTS))
        });
        self.draft.set_attachments(terminator, attachments);
    }
}
