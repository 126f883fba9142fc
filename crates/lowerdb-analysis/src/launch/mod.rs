//! What a kernel's launch bounds, and its target's limits, say of thread ids and sizes.

mod declared;
mod inherited;
mod reads;

use lowerdb_target::{Quantity, Rules};
use serde::{Deserialize, Serialize};

pub(crate) use declared::stated_bounds;
pub use declared::{is_kernel, launch_bounds};
pub use inherited::{CallSummary, inherited_bounds, local_functions};
pub use reads::id_read;

/// The least and the greatest value of a count.
type Bounds = (u64, u64);

/// What holds for every launch that reaches a function. A maximum of `u64::MAX` says nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LaunchBounds {
    group: Extent,
    cluster: Extent,
    max_group_count: [u64; 3],
    /// Whether the groups at the edge of the launch may be smaller than the others, as OpenCL 2.0 allows.
    partial_groups: bool,
}

/// The size of something with three dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct Extent {
    each: [Bounds; 3],
    product: Bounds,
}

impl Extent {
    fn up_to(each: [u64; 3], product: u64) -> Self {
        Self { each: each.map(|max| (1, max)), product: (1, product) }
    }

    fn join(self, other: Self) -> Self {
        let hull = |one: Bounds, other: Bounds| (one.0.min(other.0), one.1.max(other.1));
        let each = std::array::from_fn(|axis| hull(self.each[axis], other.each[axis]));
        Self { each, product: hull(self.product, other.product) }
    }
}

impl LaunchBounds {
    /// The target's limits alone.
    pub fn unbounded(rules: &Rules) -> Self {
        let limits = rules.limits;
        Self {
            group: Extent::up_to(limits.group_size, limits.group_threads),
            cluster: Extent::up_to(limits.group_count, u64::MAX),
            max_group_count: limits.group_count,
            partial_groups: true,
        }
    }

    /// What holds for the launches of both.
    fn join(self, other: Self) -> Self {
        Self {
            group: self.group.join(other.group),
            cluster: self.cluster.join(other.cluster),
            max_group_count: std::array::from_fn(|axis| self.max_group_count[axis].max(other.max_group_count[axis])),
            partial_groups: self.partial_groups || other.partial_groups,
        }
    }

    /// The least and greatest value of a quantity in a dimension. From 3 on, a dimension holds one thread.
    pub fn of(&self, quantity: Quantity, dimension: usize) -> Bounds {
        let index_below = |(_, max): Bounds| (0, if max == u64::MAX { max } else { max - 1 });
        let along = |extent: &Extent| extent.each.get(dimension).copied().unwrap_or((1, 1));
        let groups = (1, self.max_group_count.get(dimension).copied().unwrap_or(1));
        let threads = (1, if dimension < 3 { u64::MAX } else { 1 });
        match quantity {
            Quantity::LocalId => index_below(along(&self.group)),
            Quantity::LocalSize if self.partial_groups => (1, along(&self.group).1),
            Quantity::LocalSize | Quantity::EnqueuedSize => along(&self.group),
            Quantity::LinearId => index_below(self.group.product),
            Quantity::GroupId => index_below(groups),
            Quantity::WholeGroupCount if self.partial_groups => (0, groups.1),
            Quantity::GroupCount | Quantity::WholeGroupCount => groups,
            Quantity::GlobalId => index_below(threads),
            Quantity::GlobalSize => threads,
            Quantity::ClusterLocalId => index_below(along(&self.cluster)),
            Quantity::ClusterSize => along(&self.cluster),
            Quantity::ClusterRank => index_below(self.cluster.product),
            Quantity::ClusterGroups => self.cluster.product,
            Quantity::Between(min, max) => (min, max),
        }
    }
}
