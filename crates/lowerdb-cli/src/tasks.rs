//! Pairs each input with its output, and refuses a command line under which one file would replace another.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use crate::arguments::Destination;
use crate::builds::Product;
use crate::messages::{MessageFormat, file_name};
use crate::output::{is_same_file, place};
use crate::{Failure, is_standard};

pub(crate) struct Task<'a> {
    pub input: &'a Path,
    /// `None` for `check`.
    pub output: Option<PathBuf>,
    /// The output's folder, if that is to be made when it is missing.
    pub folder: Option<&'a Path>,
}

/// The file that it is about, and what is wrong.
type Misuse<'a> = (Option<&'a Path>, String);

pub(crate) fn without_outputs(inputs: &[PathBuf]) -> Vec<Task<'_>> {
    inputs.iter().map(|input| Task { input, output: None, folder: None }).collect()
}

pub(crate) fn with_outputs<'a>(
    inputs: &'a [PathBuf],
    destination: &'a Destination,
    product: &Product,
    messages: MessageFormat,
) -> Result<Vec<Task<'a>>, Failure> {
    let output = destination.output.as_deref();
    let tasks = match (destination.out_dir.as_deref().or(output.filter(|path| names_folder(path))), inputs) {
        (Some(folder), _) => in_folder(inputs, folder, product.extension()),
        (None, [input]) => alone(input, output, product).map(|task| vec![task]),
        (None, _) => Err((None, "several files need a folder for their outputs; name one with --out-dir".into())),
    };
    tasks.map_err(|(path, message)| {
        messages.error(path, &message);
        Failure::Usage
    })
}

fn names_folder(path: &Path) -> bool {
    !is_standard(path) && (path.to_string_lossy().ends_with(path::is_separator) || path.is_dir())
}

fn alone<'a>(input: &'a Path, output: Option<&Path>, product: &Product) -> Result<Task<'a>, Misuse<'a>> {
    let Some(output) = output.or(product.is_text().then_some(Path::new("-"))) else {
        return Err((None, "name the binary's file with -o, or ask for text with `--emit asm`".into()));
    };
    if matches!(product, Product::Spirv(..)) && is_same_file(input, output) {
        return Err((Some(input), "the SPIR-V would replace its own source; name another output".into()));
    }
    Ok(Task { input, output: Some(output.into()), folder: None })
}

fn in_folder<'a>(inputs: &'a [PathBuf], folder: &'a Path, extension: &str) -> Result<Vec<Task<'a>>, Misuse<'a>> {
    if is_standard(folder) {
        return Err((None, "--out-dir needs a folder, and cannot be standard output".into()));
    }
    let sources: HashMap<_, _> = inputs.iter().map(|input| (place(input), input)).collect();
    let mut outputs = HashMap::new();
    let task = |input: &'a PathBuf| {
        let misuse = |message: String| Err((Some(input.as_path()), message));
        let Some(stem) = input.file_stem().filter(|_| !is_standard(input)) else {
            return misuse("this input has no name to give its output; take it alone, with `-o FILE`".into());
        };
        let output = folder.join(OsString::from_iter([stem, ".".as_ref(), extension.as_ref()]));
        let (shown, place) = (file_name(&output), place(&output));
        if let Some(source) = sources.get(&place) {
            let source = file_name(source);
            return misuse(format!("its output {shown} would replace the input {source}; name another folder"));
        }
        if let Some(earlier) = outputs.insert(place, input) {
            let earlier = file_name(earlier);
            return misuse(format!("its output {shown} is also that of {earlier}; take them in separate runs"));
        }
        Ok(Task { input, output: Some(output), folder: Some(folder) })
    };
    inputs.iter().map(task).collect()
}
