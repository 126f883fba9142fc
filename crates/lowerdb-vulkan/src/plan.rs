//! Fits a checked request to a device: the size of a group, its local memory, and the dispatches.

use lowerdb_launch::Kernel;

use crate::devices::Device;
use crate::request::padded;
use crate::{Error, Given, Request};

const MAX_DISPATCHES: u64 = 1 << 20;
/// Past this, lavapipe runs code under the wrong conditions and reports nothing.
const LAVAPIPE_NESTING: u32 = 76;

pub(crate) struct Plan<'a> {
    pub kernel: &'a Kernel,
    pub group_size: [u32; 3],
    pub group_count: [u32; 3],
    /// The most groups in one dispatch.
    part: [u32; 3],
    /// By argument, for those in local memory.
    pub local_offsets: Vec<u64>,
    pub local_bytes: u64,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(kernel: &'a Kernel, request: &Request, device: &Device) -> Result<Self, Error> {
        let (limits, global) = (&device.limits, padded(&request.global_size, 1));
        let refuse = |why: String| Err(Error::Device(format!("{why} on {}", device.info.name)));
        let (mut end, room) = (kernel.local_bytes, u64::from(limits.max_compute_shared_memory_size));
        let place = |(given, parameter): (&Given, &lowerdb_launch::Argument)| {
            let Given::Local(bytes) = *given else { return 0 };
            let start = end.checked_next_multiple_of(parameter.align.max(8)).unwrap_or(u64::MAX);
            end = start.saturating_add(bytes);
            start
        };
        let local_offsets = request.arguments.iter().zip(&kernel.arguments).map(place).collect();
        let (end, most_items) =
            (end.checked_next_multiple_of(4).unwrap_or(u64::MAX), limits.max_compute_work_group_invocations);
        let affordable = room.saturating_sub(end).checked_div(kernel.local_bytes_per_item).unwrap_or(u64::MAX);
        let (most, budget) = (
            limits.max_compute_work_group_size.map(u64::from),
            affordable.min(kernel.max_group_items.unwrap_or(u32::MAX).into()).clamp(1, most_items.into()),
        );
        let group = request.fixed_group_size(kernel).unwrap_or_else(|| large_divisors(global, most, budget));
        if group.iter().zip(most).any(|(&size, most)| size > most) || group.iter().product::<u64>() > most_items.into()
        {
            return refuse(format!(
                "the local size {group:?} passes the limit of {most:?}, or of {most_items} work-items,"
            ));
        }
        let local_bytes = end.saturating_add(kernel.local_bytes_per_item.saturating_mul(group.iter().product()));
        if local_bytes > room {
            return refuse(format!("the launch needs {local_bytes} bytes of local memory, and there are {room}"));
        }
        let local_bytes = if request.arguments.len() < kernel.arguments.len() { room / 4 * 4 } else { local_bytes };
        if device.is_lavapipe && kernel.nesting > LAVAPIPE_NESTING {
            let depth = kernel.nesting;
            return refuse(format!(
                "the kernel's loops and calls nest {depth} deep, and more than {LAVAPIPE_NESTING} give wrong values"
            ));
        }
        let (count, part) = ([0, 1, 2].map(|axis| global[axis] / group[axis]), limits.max_compute_work_group_count);
        let dispatches =
            count.iter().zip(part).fold(1u64, |all, (count, part)| all.saturating_mul(count.div_ceil(part.into())));
        if dispatches > if kernel.is_shader { 1 } else { MAX_DISPATCHES }
            || count.iter().any(|&count| count > u32::MAX.into())
        {
            return refuse(format!("{count:?} work-groups are more than can be launched"));
        }
        let [group_size, group_count] = [group, count].map(|extent| extent.map(|it| it as u32));
        Ok(Self { kernel, group_size, group_count, part, local_offsets, local_bytes })
    }

    /// The first group of each, and its number of groups.
    pub(crate) fn dispatches(&self) -> impl Iterator<Item = ([u32; 3], [u32; 3])> {
        let starts = |axis: usize| (0..self.group_count[axis]).step_by(self.part[axis] as usize);
        let firsts = starts(2).flat_map(move |z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])));
        firsts.map(|first| (first, [0, 1, 2].map(|axis| self.part[axis].min(self.group_count[axis] - first[axis]))))
    }
}

/// The earlier axes come first, since their work-items are neighbours in memory.
fn large_divisors(global: [u64; 3], most: [u64; 3], mut budget: u64) -> [u64; 3] {
    [0, 1, 2].map(|axis| {
        let size = (1..=budget.min(most[axis])).rfind(|&size| global[axis].is_multiple_of(size)).unwrap_or(1);
        budget /= size;
        size
    })
}
