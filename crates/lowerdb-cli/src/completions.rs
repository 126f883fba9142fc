//! The `completions` command.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::arguments::Arguments;
use crate::messages::MessageFormat;
use crate::{Failure, output};

pub(crate) fn run(shell: Shell, messages: MessageFormat) -> Result<(), Failure> {
    // The generator panics if it cannot write.
    let (mut script, path) = (Vec::new(), Path::new("-"));
    clap_complete::generate(shell, &mut Arguments::command(), "lowerdb", &mut script);
    output::write(path, |writer| writer.write_all(&script)).map_err(|error| {
        output::complain(messages, path, &error);
        Failure::Input
    })
}
