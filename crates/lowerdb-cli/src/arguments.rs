//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use clap_complete::Shell;
use lowerdb::{Config, Database, Options, Pass, SpirvVersion, Target};

use crate::explain::Explain;
use crate::messages::MessageFormat;
use crate::run::Launch;

/// Lowers LLVM IR for GPUs, without LLVM.
#[derive(Parser)]
#[command(
    name = "lowerdb",
    version,
    after_help = "LOWERDB_LOG filters tracing output, as in LOWERDB_LOG=lowerdb=debug."
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub(crate) struct Shared {
    /// The rules to lower by [default: from the module's triple]
    #[arg(long, global = true, value_parser = target_parser())]
    pub target: Option<Target>,
    /// The most threads to work on [default: one for each core]
    #[arg(short, long, global = true, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// How errors and warnings are written to standard error
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
}

impl Shared {
    pub(crate) fn database(&self, statistics: bool) -> Database {
        let mut config = Config::default();
        (config.threads, config.statistics) = (self.jobs, statistics);
        Database::with_config(config)
    }
}

/// For the commands that can be run again and again.
#[derive(Args)]
pub(crate) struct Rebuilding {
    /// Keep running, and build again each time a file is saved
    #[arg(long)]
    pub watch: bool,
    /// Keep each function's results in this folder, for later runs
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub cache_dir: Option<PathBuf>,
    /// The most that the cache may hold, such as `200MB`
    #[arg(long, value_name = "SIZE", default_value = "1GiB", requires = "cache_dir")]
    pub cache_size: ByteSize,
    /// Append a line of JSON for each build, with the functions that it lowered
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
}

/// For `lower`, and for `explain`, which shows what that does.
#[derive(Args)]
pub(crate) struct Lowering {
    /// Take the definitions that the module reaches from this library, as text or bitcode; give it once for each
    #[arg(long, value_name = "FILE")]
    pub link: Vec<PathBuf>,
    #[arg(long, value_parser = parse_passes)]
    #[arg(help = format!("`none`, or passes with commas between them: {} [default: the target's]", pass_names()))]
    passes: Option<Passes>,
    /// Let `structurize` leave alone the regions whose branches are uniform
    #[arg(long)]
    skip_uniform_regions: bool,
}

impl Lowering {
    pub(crate) fn choose_passes(&self, options: &mut Options) {
        options.passes = self.passes.clone().map(|passes| passes.0);
        options.skip_uniform_regions = self.skip_uniform_regions;
    }
}

/// For the commands that write a file for each input.
#[derive(Args)]
pub(crate) struct Destination {
    /// The file to replace, on success only, or a folder as for --out-dir; `-` is standard output [default for text: -]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write each output into this folder, named as its input but ending in .ll, .spv or .spvasm
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with = "output")]
    pub out_dir: Option<PathBuf>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Parse and verify modules
    Check {
        /// LLVM IR as text or bitcode; `-` is standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        rebuilding: Rebuilding,
    },
    /// Run passes on each module and write it as LLVM IR
    Lower {
        /// LLVM IR as text or bitcode; `-` is standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        lowering: Lowering,
        /// Print everything from its IR, instead of copying what no pass changed
        #[arg(long)]
        reprint: bool,
        #[command(flatten)]
        destination: Destination,
        #[command(flatten)]
        rebuilding: Rebuilding,
    },
    /// Translate each module to SPIR-V, for OpenCL or Vulkan
    Build {
        /// LLVM IR as text or bitcode; `-` is standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Take the definitions that the module reaches from this library, as text or bitcode; give it once for each
        #[arg(long, value_name = "FILE")]
        link: Vec<PathBuf>,
        /// Keep only this kernel and what it reaches; give it once for each [default: all kernels and exports]
        #[arg(long = "kernel", value_name = "NAME")]
        kernels: Vec<String>,
        /// [default: the triple's, or else the oldest that has all that the module uses]
        #[arg(long, value_name = "VERSION", value_parser = version_parser())]
        spirv_version: Option<SpirvVersion>,
        /// What is written
        #[arg(long, value_name = "FORM", default_value = "spv")]
        emit: Emit,
        /// Leave out the names, and the source lines of the module's debug information
        #[arg(long, overrides_with = "debug")]
        strip: bool,
        /// Keep them, which is the default
        #[arg(short = 'g')]
        debug: bool,
        /// Import a mangled function that is neither defined nor a built-in, instead of refusing it
        #[arg(long)]
        import_unknown: bool,
        #[command(flatten)]
        destination: Destination,
        #[command(flatten)]
        rebuilding: Rebuilding,
    },
    /// Run a kernel on a Vulkan device
    Run(Launch),
    /// Print the launch information of a module for Vulkan, as JSON
    Inspect {
        /// A module from `build --target vulkan`; `-` is standard input
        file: PathBuf,
    },
    /// Show what an analysis finds in a module as it was written
    Analyze {
        analysis: Analysis,
        /// LLVM IR as text or bitcode; `-` is standard input
        file: PathBuf,
        /// Only this function; for `duplicates`, this kernel and what it reaches
        #[arg(long, value_name = "NAME")]
        function: Option<String>,
        /// How the report is written to standard output
        #[arg(long, default_value = "text")]
        format: ReportFormat,
    },
    /// Write an HTML page that shows a function before and after each pass, with its graph and its divergence
    Explain(Explain),
    /// Serve an editor over standard input and output, by the Language Server Protocol
    Lsp {
        /// Changes nothing; some editors pass it
        #[arg(long)]
        stdio: bool,
    },
    /// Print the script with which a shell completes lowerdb's commands and flags
    Completions { shell: Shell },
}

#[derive(Clone)]
struct Passes(Vec<Pass>);

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Analysis {
    /// The values and branches that may differ between threads, and why
    Uniformity,
    /// The tree of regions with one entry and one exit
    Regions,
    /// The interval that holds each integer value
    Ranges,
    /// The size, alignment, leaves and padding of each struct and array
    Layouts,
    /// The steps that take each type to those that the target has
    TypeActions,
    /// The types, constants and variables that the SPIR-V module declares once, and how often each was asked for
    Duplicates,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Emit {
    /// The binary that a runtime takes
    Spv,
    /// Text for people, in the syntax of `spirv-as`
    Asm,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum ReportFormat {
    Text,
    Json,
    /// A Graphviz graph: of the blocks for `uniformity` and `regions`, and of the items for `duplicates`
    Dot,
}

fn target_parser() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::ALL.iter().map(|target| target.name()))
        .try_map(|name| Target::from_name(&name).ok_or("unknown target"))
}

fn version_parser() -> impl TypedValueParser<Value = SpirvVersion> {
    PossibleValuesParser::new(SpirvVersion::ALL.iter().map(|version| version.name()))
        .try_map(|name| SpirvVersion::from_name(&name).ok_or("unknown version"))
}

fn pass_names() -> String {
    Pass::ALL.iter().map(|pass| pass.name()).collect::<Vec<_>>().join(", ")
}

fn parse_passes(list: &str) -> Result<Passes, String> {
    let unknown = |name| format!("this version has no pass `{name}`; give `none`, or some of: {}", pass_names());
    let pass = |name| Pass::from_name(name).ok_or_else(|| unknown(name));
    list.split(',').filter(|_| list != "none").map(pass).collect::<Result<_, _>>().map(Passes)
}
