//! The intrinsics, built-ins and loads through which a thread learns its place in a launch.

/// CUDA's block is a group here, and its grid the launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// A thread's place in its group.
    LocalId,
    /// The size of this group, which at the edge of an OpenCL launch may be less than was asked for.
    LocalSize,
    /// The group size that was asked for.
    EnqueuedSize,
    /// Any index below the number of threads in the group.
    LinearId,
    GroupId,
    GroupCount,
    /// The number of groups without a smaller last one.
    WholeGroupCount,
    GlobalId,
    GlobalSize,
    /// A group's place in its cluster.
    ClusterLocalId,
    /// The groups of a cluster in one dimension.
    ClusterSize,
    /// A group's index among all of its cluster.
    ClusterRank,
    /// The groups of a cluster.
    ClusterGroups,
    /// Independent of the launch, within these inclusive bounds.
    Between(u64, u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    /// 0 to 2; also 0 for a quantity that has no dimension.
    Fixed(usize),
    /// The call's first argument, which must be below 3.
    Argument,
    /// The call's first argument. From 3 on, ids are 0 and sizes 1.
    AnyArgument,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IdRead {
    pub quantity: Quantity,
    pub dimension: Dimension,
}

fn whole(quantity: Quantity) -> Option<IdRead> {
    along(quantity, 0)
}

fn along(quantity: Quantity, dimension: usize) -> Option<IdRead> {
    Some(IdRead { quantity, dimension: Dimension::Fixed(dimension) })
}

fn axis(name: &str) -> Option<usize> {
    ["x", "y", "z"].iter().position(|&axis| axis == name)
}

pub(crate) fn nvvm(name: &str) -> Option<IdRead> {
    let (family, component) = match name.strip_prefix("llvm.nvvm.read.ptx.sreg.")? {
        "laneid" => return whole(Quantity::Between(0, 31)),
        "warpsize" => return whole(Quantity::Between(32, 32)),
        "cluster.ctarank" => return whole(Quantity::ClusterRank),
        "cluster.nctarank" => return whole(Quantity::ClusterGroups),
        register => register.rsplit_once('.')?,
    };
    let quantity = match family {
        "tid" => Quantity::LocalId,
        "ntid" => Quantity::LocalSize,
        // There are never more clusters than groups.
        "ctaid" | "clusterid" => Quantity::GroupId,
        "nctaid" | "nclusterid" => Quantity::GroupCount,
        "cluster.ctaid" => Quantity::ClusterLocalId,
        "cluster.nctaid" => Quantity::ClusterSize,
        _ => return None,
    };
    if component == "w" { whole(Quantity::Between(0, 0)) } else { along(quantity, axis(component)?) }
}

pub(crate) fn amdgcn(name: &str) -> Option<IdRead> {
    let name = name.strip_prefix("llvm.amdgcn.")?;
    match name.rsplit_once('.') {
        Some(("workitem.id", component)) => along(Quantity::LocalId, axis(component)?),
        Some(("workgroup.id", component)) => along(Quantity::GroupId, axis(component)?),
        None if name == "wavefrontsize" => whole(Quantity::Between(32, 64)),
        _ => None,
    }
}

/// What AMDGPU code reads by a load of `bits` bits at `offset` bytes from the pointer that the intrinsic `base` gives.
pub fn id_load(base: &str, offset: i64, bits: u32, code_object_version: Option<u64>) -> Option<IdRead> {
    // The implicit arguments have had this layout since version 5.
    let has_layout = code_object_version >= Some(500);
    match (base, bits, offset) {
        ("llvm.amdgcn.dispatch.ptr", 16, 4 | 6 | 8) => along(Quantity::EnqueuedSize, (offset as usize - 4) / 2),
        ("llvm.amdgcn.implicitarg.ptr", 32, 0 | 4 | 8) if has_layout => {
            along(Quantity::WholeGroupCount, offset as usize / 4)
        }
        ("llvm.amdgcn.implicitarg.ptr", 16, 12 | 14 | 16) if has_layout => {
            along(Quantity::EnqueuedSize, (offset as usize - 12) / 2)
        }
        _ => None,
    }
}

pub(crate) fn opencl(name: &str) -> Option<IdRead> {
    let quantity = match name {
        "_Z12get_local_idj" => Quantity::LocalId,
        "_Z14get_local_sizej" => Quantity::LocalSize,
        "_Z23get_enqueued_local_sizej" => Quantity::EnqueuedSize,
        "_Z12get_group_idj" => Quantity::GroupId,
        "_Z14get_num_groupsj" => Quantity::GroupCount,
        "_Z13get_global_idj" => Quantity::GlobalId,
        "_Z15get_global_sizej" => Quantity::GlobalSize,
        "_Z19get_local_linear_idv" | "_Z16get_sub_group_idv" | "_Z22get_sub_group_local_idv" => {
            return whole(Quantity::LinearId);
        }
        "_Z12get_work_dimv" => return whole(Quantity::Between(1, 3)),
        _ => return None,
    };
    Some(IdRead { quantity, dimension: Dimension::AnyArgument })
}

/// DirectX's and SPIR-V's intrinsics, which differ only in their prefix.
pub(crate) fn shader(name: &str) -> Option<IdRead> {
    let name = name.strip_prefix("llvm.dx.").or_else(|| name.strip_prefix("llvm.spv."))?;
    let quantity = match name.trim_end_matches(".i32").trim_end_matches(".i64") {
        "thread.id.in.group" => Quantity::LocalId,
        "workgroup.size" => Quantity::LocalSize,
        "group.id" => Quantity::GroupId,
        "num.workgroups" => Quantity::GroupCount,
        "flattened.thread.id.in.group" => return whole(Quantity::LinearId),
        _ => return None,
    };
    Some(IdRead { quantity, dimension: Dimension::Argument })
}
