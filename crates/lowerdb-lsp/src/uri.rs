//! Between `file:` URIs and paths.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');

pub(crate) fn to_path(uri: &Uri) -> Option<PathBuf> {
    let path = percent_decode_str(uri.0.strip_prefix("file://")?).decode_utf8().ok()?;
    // A drive's letter follows a slash.
    Some(if cfg!(windows) { path.trim_start_matches('/') } else { &path }.into())
}

pub(crate) fn from_path(path: &Path) -> Uri {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    Uri(format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)))
}
