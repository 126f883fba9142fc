//! The `explain` command: a page that shows what each pass does to one function.

mod code;
mod diff;
mod form;
mod graph;
mod history;
mod html;
mod listing;
mod page;

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::Args;
use lowerdb::Options;

use crate::Failure;
use crate::arguments::{Lowering, Shared};
use crate::libraries::{self, LibraryFile};
use crate::output::is_same_file;
use crate::session::Session;
use crate::tasks::Task;
use history::History;

#[derive(Args)]
pub(crate) struct Explain {
    /// LLVM IR as text or bitcode; `-` is standard input
    file: PathBuf,
    /// The function to show [default: the only one that the file defines]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    lowering: Lowering,
    /// The page to replace, on success only; `-` is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

impl Explain {
    /// The `options` run no pass, so that what one refuses in another function is no error.
    pub(crate) fn run(&self, shared: &Shared, options: Options) -> Result<(), Failure> {
        let (file, messages) = (&self.file, shared.message_format);
        if is_same_file(file, &self.output) {
            messages.error(Some(file), "the page would replace its own source; name another output");
            return Err(Failure::Usage);
        }
        let task = Task { input: file, output: Some(self.output.clone()), folder: None };
        let libraries = libraries::distinct(&self.lowering.link, &[task], messages)?;
        // The process is about to end, and freeing a large module piece by piece would only delay that.
        let mut session = ManuallyDrop::new(Session::new(file, shared, options, false));
        session.libraries = libraries.iter().map(|path| LibraryFile::new(path)).collect();
        session.read_for_good()?;
        let module = session.ask(|db, module| db.target(module).map(|_| module))?;

        let mut options = session.options().clone();
        let function = match &self.function {
            Some(function) => function.clone(),
            None => history::only_function(&mut session.db, module, &options).map_err(|count| {
                let message = match count {
                    0 => "the module defines no function to explain".to_owned(),
                    _ => format!("the module defines {count} functions; name one with --function"),
                };
                messages.error(Some(file), &message);
                Failure::Usage
            })?,
        };
        self.lowering.choose_passes(&mut options);
        let history =
            History::of(&mut session.db, module, &function, &options).map_err(|error| session.fail(&error))?;
        session.write(&self.output, |writer| page::write(&history, file, &libraries, writer))?;
        if let Some(pass) = history.refusing_pass() {
            messages.warning(Some(file), &format!("`{pass}` refuses @{}; the page shows why", history.function));
        }
        Ok(())
    }
}
