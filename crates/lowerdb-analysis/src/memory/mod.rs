//! How types lie in memory, and what pointers and memory intrinsics reach.

mod calls;
mod divisors;
mod flat_type;
mod mentions;
mod places;
mod provenance;
mod resources;
mod spaces;

pub use calls::{MemoryCall, MemoryIntrinsic, Operation};
pub use divisors::{common_alignment, known_divisor};
pub use flat_type::{Contents, FlatType, Part, PartKind};
pub use mentions::{compound_types, declared_types};
pub use places::{Place, Places, Pointee};
pub use provenance::{Origin, Provenance, Reach};
pub use resources::{ResourceCall, TEXEL_BYTES, element_stride, is_handle};
pub use spaces::InferredSpaces;
