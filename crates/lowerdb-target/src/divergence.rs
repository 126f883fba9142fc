//! What makes the threads of one wave see different values.
//!
//! An intrinsic is judged by its own family's table on every target, since `--target` may differ from the triple.

use crate::names::{find_built_in, find_intrinsic, split_mangled};

/// How the result of a call varies between the threads that make it together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variation {
    /// It is the thread's place in the launch.
    ThreadId,
    /// It may differ whatever the arguments.
    PerThread,
    /// It is read through a pointer argument, and so varies as a load does.
    Load,
    /// It differs only if an argument does.
    Arguments,
    /// It differs only if the argument with this index does.
    Argument(usize),
    Uniform,
}

use Variation::{Argument, Arguments, Load, PerThread, ThreadId, Uniform};

/// The divergence rules that differ between targets.
#[derive(Clone, Copy, Debug)]
pub struct DivergenceRules {
    /// The address spaces in which one address may hold a different value for each thread.
    pub private_spaces: &'static [u32],
    /// Whether OpenCL's built-ins are known by name. Otherwise they are calls like any other.
    pub knows_opencl: bool,
    /// Whether `inreg` and the constraint `s` mean a register that the wave shares, and waves fill a group row by row.
    pub has_scalar_registers: bool,
}

type Table = crate::names::Table<Variation>;

/// Each with its prefix after `llvm.`, and what holds for a name that is not in its table.
const FAMILIES: [(&str, Table, Variation); 5] = [
    ("nvvm.", NVVM, PerThread),
    ("amdgcn.", AMDGCN, Arguments),
    ("dx.", SHADER, PerThread),
    ("spv.", SHADER, PerThread),
    ("", GENERIC, Arguments),
];

const GENERIC: Table = &[
    (Load, "masked.load masked.gather masked.expandload vp.load vp.gather experimental.vp.strided.load"),
    (Load, "matrix.column.major.load load.relative"),
    (PerThread, "threadlocal.address thread.pointer read_register read_volatile_register r600"),
];

const NVVM: Table = &[
    (ThreadId, "read.ptx.sreg.tid read.ptx.sreg.laneid read.ptx.sreg.lanemask"),
    (PerThread, "read.ptx.sreg.clock read.ptx.sreg.clock64 read.ptx.sreg.globaltimer"),
    (PerThread, "read.ptx.sreg.pm0 read.ptx.sreg.pm1 read.ptx.sreg.pm2 read.ptx.sreg.pm3"),
    (Uniform, "read.ptx.sreg activemask is_explicit_cluster reflect"),
    (Uniform, "barrier.cta.red barrier0.and barrier0.or barrier0.popc"),
    // The first argument of a vote and the second of a reduction say which threads take part.
    (Argument(0), "vote.all.sync vote.any.sync vote.uni.sync vote.ballot.sync"),
    (Argument(1), "redux.sync"),
    (Uniform, "vote"),
    (Arguments, "abs add bitcast bmsk brev ceil clz cos div ex2 fabs flo floor fma fmax fmin fns fshl fshr"),
    (Arguments, "idp2a idp4a lg2 lohi max min move mul mul24 mulhi neg popc prmt rcp rotate round rsqrt sad"),
    (Arguments, "saturate sext sin sqrt trunc zext isspacep istypep ptr mapa getctarank ldg ldu txq suq"),
    (Arguments, "d2f d2i d2ll d2ui d2ull f2bf16 f2f16 f2h f2i f2ll f2tf32 f2ui f2ull ff ff2bf16x2 ff2f16x2"),
    (Arguments, "bf2h h2f i2d i2f ll2d ll2f ui2d ui2f ull2d ull2f"),
    (Arguments, "bf16x2 f16x2 f32x4 e2m1x2 e2m3x2 e3m2x2 e4m3x2 e5m2x2 ue8m0x2"),
];

const AMDGCN: Table = &[
    (ThreadId, "workitem.id mbcnt"),
    (Uniform, "readfirstlane readlane ballot icmp fcmp if.break"),
    (Uniform, "s.getpc s.getreg s.memrealtime s.memtime"),
    (Arguments, "interp.inreg interp.p10.rtz interp.p2.rtz"),
    (PerThread, "if else loop inverse.ballot ps.live live.mask init.whole.wave call.whole.wave dead"),
    (PerThread, "writelane set.inactive mov.dpp mov.dpp8 update.dpp ds.swizzle ds.permute"),
    (PerThread, "permlane permlane16 permlanex16 permlane32 permlane64 mfma smfmac wmma swmmac"),
    (PerThread, "interp lds.direct.load lds.param.load ds.ordered ds.bvh ds.add.gs.reg ds.sub.gs.reg"),
    (PerThread, "atomic ds.atomic ds.fadd ds.fmin ds.fmax flat.atomic global.atomic image.atomic cooperative.atomic"),
    (PerThread, "buffer.atomic raw.buffer.atomic raw.ptr.buffer.atomic struct.buffer.atomic struct.ptr.buffer.atomic"),
    (PerThread, "global.load.tr global.load.tr4 global.load.tr6 ds.load ds.read"),
    (Load, "flat.load"),
];

const SHADER: Table = &[
    (ThreadId, "thread.id flattened.thread.id subgroup.local.invocation.id wave.getlaneindex wave.is.first.lane"),
    (Uniform, "subgroup.id subgroup.size subgroup.max.size num.subgroups wave.get.lane.count"),
    (Uniform, "wave.active wave.all wave.any wave.ballot wave.reduce"),
    (Argument(1), "wave.readlane"),
    (Arguments, "group.id workgroup.size num.workgroups global.size global.offset pushconstant.getpointer"),
    (Arguments, "resource.handlefrombinding resource.handlefromimplicitbinding resource.casthandle"),
    (Arguments, "resource.counterhandlefrombinding resource.counterhandlefromimplicitbinding"),
    (Arguments, "resource.getpointer resource.getdimensions resource.load resource.nonuniformindex"),
    (Arguments, "all any asdouble cross degrees distance dot2 dot2add dot3 dot4 dot4add faceforward fdot frac"),
    (Arguments, "firstbitlow firstbitshigh firstbituhigh imad isinf isnan legacyf16tof32 length lerp nclamp"),
    (Arguments, "normalize radians reflect refract rsqrt saturate sclamp sdot sign smoothstep splitdouble step"),
    (Arguments, "uclamp udot umad unpackhalf2x16 generic.cast.to.ptr.explicit"),
];

/// By the name inside the mangled one.
const OPENCL: Table = &[
    (ThreadId, "get_local_id get_global_id get_local_linear_id get_global_linear_id get_sub_group_local_id"),
    (Uniform, "get_work_dim get_sub_group_id get_sub_group_size get_max_sub_group_size get_num_sub_groups"),
    (Uniform, "get_enqueued_num_sub_groups sub_group_all sub_group_any sub_group_ballot sub_group_reduce_"),
    (Uniform, "sub_group_broadcast sub_group_broadcast_first work_group_all work_group_any work_group_broadcast"),
    (Uniform, "work_group_reduce_"),
    (Arguments, "get_group_id get_num_groups get_local_size get_enqueued_local_size get_global_size"),
    (Arguments, "get_global_offset get_image_ convert_ native_ half_ fast_"),
    (Arguments, "acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt ceil copysign cos cosh"),
    (Arguments, "cospi erf erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod hypot ilogb ldexp lgamma"),
    (Arguments, "log log10 log1p log2 logb mad maxmag minmag nan nextafter pow pown powr remainder rint rootn"),
    (Arguments, "round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc"),
    (Arguments, "abs abs_diff add_sat clamp clz ctz hadd mad24 mad_hi mad_sat max min mul24 mul_hi popcount rhadd"),
    (Arguments, "rotate sub_sat upsample degrees mix radians sign smoothstep step cross distance dot length"),
    (Arguments, "normalize all any bitselect select shuffle shuffle2 signbit isequal isfinite isgreater"),
    (
        Arguments,
        "isgreaterequal isinf isless islessequal islessgreater isnan isnormal isnotequal isordered isunordered",
    ),
];

impl DivergenceRules {
    /// What holds for a function that the module does not define; `None` if it is neither intrinsic nor built-in.
    pub fn variation(&self, callee: &str) -> Option<Variation> {
        intrinsic_variation(callee).or_else(|| self.knows_opencl.then(|| opencl_variation(callee))?)
    }
}

fn intrinsic_variation(callee: &str) -> Option<Variation> {
    let intrinsic = callee.strip_prefix("llvm.")?;
    FAMILIES.into_iter().find_map(|(prefix, table, otherwise)| {
        Some(find_intrinsic(table, intrinsic.strip_prefix(prefix)?).unwrap_or(otherwise))
    })
}

fn opencl_variation(callee: &str) -> Option<Variation> {
    find_built_in(OPENCL, split_mangled(callee)?.0)
}

/// What a function of this name does in the usual libraries, on any target. Only a warning may rest on it.
pub fn library_variation(callee: &str) -> Option<Variation> {
    let is_amds_id = matches!(callee, "__ockl_get_local_id" | "__ockl_get_global_id" | "__ockl_lane_u32");
    intrinsic_variation(callee).or_else(|| opencl_variation(callee)).or(is_amds_id.then_some(ThreadId))
}

/// Whether a global variable is one of SPIR-V's built-ins, other than those that a whole group shares.
pub fn is_per_thread_variable(name: &str) -> bool {
    const SHARED: &str =
        "WorkgroupId WorkgroupSize EnqueuedWorkgroupSize NumWorkgroups GlobalSize GlobalOffset WorkDim";
    name.strip_prefix("__spirv_BuiltIn").is_some_and(|built_in| !SHARED.split(' ').any(|shared| shared == built_in))
}

/// The threads of an AMD wave, by a function's `"target-cpu"` and `"target-features"`. In doubt it is the larger.
pub fn amdgpu_wave_size(cpu: &[u8], features: &[u8]) -> u64 {
    let has = |feature: &[u8]| features.split(|&byte| byte == b',').any(|it| it == feature);
    let prefers_32 = cpu.starts_with(b"gfx1") || has(b"+wavefrontsize32");
    if prefers_32 && !has(b"+wavefrontsize64") && !has(b"-wavefrontsize32") { 32 } else { 64 }
}
