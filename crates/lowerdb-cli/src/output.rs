//! Replaces an output whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use crate::messages::MessageFormat;
use crate::{interrupts, is_standard};

/// How the name of a file that is still being written begins.
pub(crate) const STAGED_PREFIX: &str = ".lowerdb-";

pub(crate) fn write(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let _span = tracing::info_span!("write").entered();
    if is_standard(path) {
        // A reader that has seen enough, such as `head`, is no failure.
        return stream(io::stdout().lock(), content)
            .or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) });
    }
    let existing = fs::metadata(path).ok();
    // Renaming over a device or a pipe would replace it with a file.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return stream(File::options().write(true).open(path)?, content);
    }
    // A symbolic link keeps pointing at the output.
    let path = if existing.is_some() { fs::canonicalize(path)? } else { path.to_owned() };
    replace(&path, existing.map(|existing| existing.permissions()), content)
}

pub(crate) fn complain(messages: MessageFormat, path: &Path, error: &io::Error) {
    let (path, what) = if is_standard(path) { (None, "standard output") } else { (Some(path), "this file") };
    messages.error(path, &format!("cannot write {what}: {error}"));
}

/// Writes a new file beside `path` and renames it, so that no reader sees a part of it.
pub(crate) fn replace(
    path: &Path,
    permissions: Option<Permissions>,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    interrupts::deferred(|| {
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut staged =
            tempfile::Builder::new().prefix(STAGED_PREFIX).make_in(folder, |path| File::create_new(path))?;
        if let Some(permissions) = permissions {
            staged.as_file().set_permissions(permissions)?;
        }
        stream(staged.as_file_mut(), content)?;
        staged.persist(path).map(drop).map_err(|failure| failure.error)
    })
}

fn stream(writer: impl Write, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut writer = BufWriter::new(writer);
    content(&mut writer)?;
    writer.flush()
}
