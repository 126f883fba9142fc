//! The tests that span crates, in one executable so that it is linked once. `cargo xtask test` installs their tools.

mod bitcode;
#[cfg(unix)]
mod build_systems;
mod building;
mod cache;
mod command_line;
mod control_flow;
mod damaged_input;
mod dialects;
mod edit_sequences;
mod errors;
mod explain;
mod front_ends;
mod fuzzing;
mod hazards;
mod incremental;
mod inherited_bounds;
mod language;
mod launch_bounds;
mod layers;
mod layouts;
mod legalize;
mod library;
mod limits;
mod linking;
mod manual;
#[cfg(unix)]
mod many_files;
mod mem_intrinsics;
#[cfg(unix)]
mod outputs;
mod panics;
mod phrases;
#[cfg(unix)]
mod progress;
mod range_facts;
mod range_soundness;
mod reports;
mod saved_forms;
mod server;
mod spirv;
mod structurize;
mod support;
mod threads;
mod type_actions;
mod uniformity;
mod vulkan;
mod watch;
