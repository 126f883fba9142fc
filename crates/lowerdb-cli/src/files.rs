//! Reading inputs, and replacing outputs whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Seek, Write};
use std::path::Path;

use lowerdb::MAX_SOURCE_BYTES;

const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

pub(crate) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The error is a message about the file.
pub(crate) fn read(path: &Path) -> Result<String, String> {
    let bytes = read_within_limit(path).map_err(|error| format!("cannot read this file: {error}"))?;
    let bytes = bytes.ok_or("the file is larger than the limit of 1 GiB")?;
    String::from_utf8(bytes).map_err(|error| {
        if BITCODE_MAGIC.iter().any(|magic| error.as_bytes().starts_with(magic)) {
            return "this is LLVM bitcode, and this version reads only text; convert it with `llvm-dis`".into();
        }
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
        format!("line {line} is not UTF-8 text; save the file as UTF-8")
    })
}

fn read_within_limit(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let (limit, mut bytes) = (MAX_SOURCE_BYTES as u64, Vec::new());
    if is_standard(path) {
        io::stdin().take(limit + 1).read_to_end(&mut bytes)?;
    } else {
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        if length > limit {
            return Ok(None);
        }
        bytes = vec![0; length as usize];
        fill(path, &mut file, &mut bytes)?;
        // A pipe has no length, and a file may have grown.
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    Ok(Some(bytes).filter(|bytes| bytes.len() <= MAX_SOURCE_BYTES))
}

/// Most of a large read is spent waiting for fresh pages, so a second thread takes the first half.
fn fill(path: &Path, file: &mut File, bytes: &mut [u8]) -> io::Result<()> {
    if bytes.len() < 1 << 20 {
        return file.read_exact(bytes);
    }
    let (first, second) = bytes.split_at_mut(bytes.len() / 2);
    file.seek(io::SeekFrom::Start(first.len() as u64))?;
    std::thread::scope(|scope| {
        let helper = scope.spawn(|| File::open(path)?.read_exact(first));
        file.read_exact(second)?;
        helper.join().unwrap()
    })
}

pub(crate) fn write(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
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
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut staged = tempfile::Builder::new().prefix(".lowerdb-").make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        staged.as_file().set_permissions(existing.permissions())?;
    }
    stream(staged.as_file_mut(), content)?;
    staged.persist(path).map(drop).map_err(|failure| failure.error)
}

fn stream(writer: impl Write, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut writer = BufWriter::new(writer);
    content(&mut writer)?;
    writer.flush()
}
