//! The tests that span crates, in one executable so that it is linked once. `cargo xtask test` installs their tools.

mod building;
mod cache;
mod command_line;
mod control_flow;
mod damaged_input;
mod edit_sequences;
mod errors;
mod front_ends;
mod incremental;
mod inherited_bounds;
mod language;
mod launch_bounds;
mod layouts;
mod legalize;
mod library;
mod limits;
mod mem_intrinsics;
mod range_facts;
mod range_soundness;
mod reports;
mod saved_forms;
mod structurize;
mod support;
mod threads;
mod uniformity;
mod watch;
