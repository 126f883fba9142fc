//! Replaces an output whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use crate::messages::MessageFormat;
use crate::{interrupts, is_standard, progress};

/// How the name of a file that is still being written begins.
pub(crate) const STAGED_PREFIX: &str = ".lowerdb-";

pub(crate) fn write(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    write_at_least(path, 0, content)
}

/// For content that is known to have so many bytes.
pub(crate) fn write_at_least(
    path: &Path,
    bytes: usize,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let _span = tracing::info_span!("write").entered();
    let written = match is_standard(path) {
        true => stream_directly(io::stdout().lock(), content),
        false => match destination(path)? {
            Some(file) => {
                replace(&file, fs::metadata(&file).ok().map(|existing| existing.permissions()), bytes, content)
            }
            None => stream_directly(File::options().append(true).open(path)?, content),
        },
    };
    // A reader that has seen enough, such as `head`, is no failure.
    written.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// The file that is to be replaced or made, at the end of any symbolic links. `None` for a device or a pipe, which a
/// rename would replace with a file, and for an open descriptor such as `/dev/stdout`.
fn destination(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(existing) if !existing.is_file() => return Ok(None),
        // A cycle of links is among these.
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let mut path = path.to_owned();
    while let Ok(target) = fs::read_link(&path) {
        let folder = fs::canonicalize(Path::new(".").join(&path).with_file_name("."))?;
        if folder.starts_with("/proc") || folder.starts_with("/dev/fd") {
            return Ok(None);
        }
        path = folder.join(target);
    }
    Ok(Some(path))
}

/// Whether both are there, and are one file.
pub(crate) fn is_same_file(input: &Path, output: &Path) -> bool {
    let real = |path: &Path| fs::canonicalize(path).ok().filter(|real| real.is_file() && !is_standard(path));
    real(input).is_some_and(|input| Some(input) == real(output))
}

/// One spelling for all the paths that lead to a file, even if it and its folders are yet to be made.
pub(crate) fn place(path: &Path) -> PathBuf {
    let place = fs::canonicalize(path).unwrap_or_else(|_| {
        let folder = future_place(path.parent().unwrap_or(path));
        let path = folder.join(path.file_name().unwrap_or_default());
        future_place(&destination(&path).ok().flatten().unwrap_or(path))
    });
    // Their file systems ignore case unless they are told otherwise.
    if cfg!(any(target_os = "macos", windows)) { place.as_os_str().to_ascii_lowercase().into() } else { place }
}

/// Follows the links in as much of a path as exists.
fn future_place(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    match (fs::canonicalize(&path), path.parent(), path.components().next_back()) {
        (Ok(real), ..) => real,
        (_, Some(folder), Some(Component::ParentDir)) => future_place(folder).parent().map_or(path, Path::to_owned),
        (_, Some(folder), Some(Component::Normal(name))) => {
            let path = future_place(folder).join(name);
            fs::canonicalize(&path).unwrap_or(path)
        }
        _ => path,
    }
}

pub(crate) fn complain(messages: MessageFormat, path: &Path, error: &io::Error) {
    let (path, what) = if is_standard(path) { (None, "standard output") } else { (Some(path), "this file") };
    messages.error(path, &format!("cannot write {what}: {error}"));
}

/// Writes a new file beside `path` and renames it, so that no reader sees a part of it.
pub(crate) fn replace(
    path: &Path,
    permissions: Option<Permissions>,
    least_bytes: usize,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    interrupts::deferred(|| {
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut staged =
            tempfile::Builder::new().prefix(STAGED_PREFIX).make_in(folder, |path| File::create_new(path))?;
        if let Some(permissions) = permissions {
            staged.as_file().set_permissions(permissions)?;
        }
        make_room(staged.as_file(), least_bytes);
        stream(staged.as_file_mut(), content)?;
        staged.persist(path).map(drop).map_err(|failure| failure.error)
    })
}

/// Linux then writes the file in two thirds of the time. If there is no room, the write will say so.
#[cfg(target_os = "linux")]
fn make_room(file: &File, bytes: usize) {
    const LARGE_BYTES: usize = 1 << 20;
    if bytes >= LARGE_BYTES {
        _ = rustix::fs::fallocate(file, rustix::fs::FallocateFlags::KEEP_SIZE, 0, bytes as u64);
    }
}

#[cfg(not(target_os = "linux"))]
fn make_room(_: &File, _: usize) {}

/// What goes to a device or a pipe may reach the terminal at any time from now on.
fn stream_directly(writer: impl Write, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    progress::end();
    stream(writer, content)
}

fn stream(writer: impl Write, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut writer = BufWriter::new(writer);
    content(&mut writer)?;
    writer.flush()
}
