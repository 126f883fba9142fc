//! `run` and `inspect`, which read a module that has been built for Vulkan.

mod forms;

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use lowerdb::printable;
use lowerdb_launch::{Argument, ArgumentKind};
use lowerdb_vulkan::{Bound, Error, Given, Module, Request};

use crate::messages::MessageFormat;
use crate::{Failure, input, is_standard, output};
use forms::{Bind, Form, Number};

#[derive(Args)]
pub(crate) struct Launch {
    /// A module from `build --target vulkan`; `-` is standard input
    #[arg(required_unless_present = "list_devices")]
    file: Option<PathBuf>,
    /// The kernel to run [default: the only one]
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The number of work-items on each axis
    #[arg(long, value_name = "X[,Y[,Z]]", value_delimiter = ',', required_unless_present = "list_devices")]
    global: Vec<u64>,
    /// The size of a work-group [default: the required one, or a large divisor of the global size]
    #[arg(long, value_name = "X[,Y[,Z]]", value_delimiter = ',')]
    local: Vec<u64>,
    /// The first global id [default: 0]
    #[arg(long, value_name = "X[,Y[,Z]]", value_delimiter = ',')]
    offset: Vec<u64>,
    /// One for each parameter: a value (`i32:7`, `f32:1,2,3,4`, `hex:BYTES`), a buffer that is printed afterwards
    /// (`f32[]:1,2,3`, `f32[64]`), `file:IN`, `file:IN:OUT`, `local:NBYTES` or `null`
    #[arg(long = "arg", value_name = "ARG", value_parser = Form::parse)]
    arguments: Vec<Form>,
    /// A buffer for a shader, in a form of `--arg`; give it once for each element of an array
    #[arg(long = "bind", value_name = "SET:BINDING=ARG", value_parser = Bind::parse)]
    bindings: Vec<Bind>,
    /// A device's number, or a part of its name [default: the best that can run the module]
    #[arg(long)]
    device: Option<String>,
    /// List the devices, and run nothing
    #[arg(long, conflicts_with_all = ["file", "kernel", "global", "local", "offset", "arguments", "bindings", "device"])]
    list_devices: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Runner(pub MessageFormat);

impl Runner {
    pub(crate) fn inspect(self, file: &Path) -> Result<(), Failure> {
        let json = self.module(file)?.info.to_json();
        self.write(Path::new("-"), |writer| writeln!(writer, "{json}"))
    }

    pub(crate) fn run(self, launch: &Launch) -> Result<(), Failure> {
        let Some(file) = &launch.file else { return self.list_devices() };
        let (module, refuse) = (self.module(file)?, |error| self.refuse(Some(file), error));
        let kernel = match (&launch.kernel, &module.info.kernels[..]) {
            (Some(name), _) => module.kernel(name).map_err(refuse)?,
            (None, [only]) => only,
            (None, all) => {
                return Err(refuse(Error::Request(format!(
                    "the module has {} kernels; name one with --kernel",
                    all.len()
                ))));
            }
        };
        let given = |(index, form)| self.argument(file, index, form, kernel.arguments.get(index));
        let mut request = Request {
            kernel: kernel.name.clone(),
            global_size: launch.global.clone(),
            group_size: launch.local.clone(),
            offset: launch.offset.clone(),
            arguments: launch.arguments.iter().enumerate().map(given).collect::<Result<_, _>>()?,
            bindings: launch.bindings.iter().map(|bind| self.bound(bind)).collect::<Result<_, _>>()?,
            device: launch.device.clone(),
        };
        let report = module.run(&mut request).map_err(refuse)?;
        report.warnings.iter().for_each(|warning| self.0.warning(Some(file), warning));
        let lines =
            report.printed.split('\n').map(|line| line.split('\t').map(printable).collect::<Vec<_>>().join("\t"));
        self.write(Path::new("-"), |writer| writer.write_all(lines.collect::<Vec<_>>().join("\n").as_bytes()))?;
        // What a launch with a trap leaves is shown, and replaces no file.
        let leave = |form: &Form, name: String, bytes: &[u8]| match form {
            Form::File(_, Some(path)) if report.trap.is_none() => self.write(path, |writer| writer.write_all(bytes)),
            Form::Buffer(number, ..) => self.write(Path::new("-"), |writer| show(writer, &name, *number, bytes)),
            _ => Ok(()),
        };
        for (index, (form, given)) in launch.arguments.iter().zip(&request.arguments).enumerate() {
            if let Given::Buffer(bytes) = given {
                leave(form, kernel.arguments[index].name.clone().unwrap_or_else(|| format!("arg{index}")), bytes)?;
            }
        }
        for (Bind { set, binding, form }, bound) in launch.bindings.iter().zip(&request.bindings) {
            let name = kernel.bindings.iter().find(|it| bound.is_for(it)).and_then(|it| it.name.clone());
            leave(form, name.unwrap_or_else(|| format!("{set}:{binding}")), &bound.bytes)?;
        }
        report.trap.as_ref().map_or(Ok(()), |trap| Err(self.fail(Some(file), trap)))
    }

    fn bound(self, &Bind { set, binding, ref form }: &Bind) -> Result<Bound, Failure> {
        let bytes = if let Given::Buffer(bytes) | Given::Value(bytes) = self.given(form)? { bytes } else { Vec::new() };
        Ok(Bound { set, binding, bytes })
    }

    fn list_devices(self) -> Result<(), Failure> {
        let devices = lowerdb_vulkan::list_devices().map_err(|error| self.refuse(None, error))?;
        self.write(Path::new("-"), |writer| {
            devices.iter().enumerate().try_for_each(|(number, it)| {
                let [major, minor] = it.api_version;
                let line = format!("{number}: {}; {}; Vulkan {major}.{minor}; {}", it.name, it.kind, it.driver);
                writeln!(writer, "{}", printable(&line))
            })
        })
    }

    /// `parameter` is `None` for one argument too many, which the request's own check reports.
    fn argument(self, file: &Path, index: usize, form: &Form, parameter: Option<&Argument>) -> Result<Given, Failure> {
        let (Form::Value(number, values), Some(Argument { ty, kind: ArgumentKind::Value, .. })) = (form, parameter)
        else {
            return self.given(form);
        };
        if is_other_number(ty, *number) {
            let message = format!("argument {index} must be `{ty}`, and is given as {}", number.name);
            return Err(self.refuse(Some(file), Error::Request(message)));
        }
        // Three lanes take the room of four.
        let has_three = ty.starts_with("<3 x") && values.len() == 3 * number.bytes;
        Ok(Given::Value([&values[..], &vec![0; if has_three { number.bytes } else { 0 }]].concat()))
    }

    fn given(self, form: &Form) -> Result<Given, Failure> {
        Ok(match form {
            Form::File(path, _) => Given::Buffer(self.read(path)?),
            Form::Bytes(bytes) | Form::Value(_, bytes) => Given::Value(bytes.clone()),
            Form::Local(bytes) => Given::Local(*bytes),
            Form::Null => Given::Null,
            Form::Buffer(number, values, length) => {
                Given::Buffer(values.iter().copied().cycle().take(length * number.bytes).collect())
            }
        })
    }

    fn module(self, file: &Path) -> Result<Module, Failure> {
        Module::read(&self.read(file)?).map_err(|why| self.fail(Some(file), &why.to_string()))
    }

    fn read(self, path: &Path) -> Result<Vec<u8>, Failure> {
        let mut piped = Vec::new();
        let read = if is_standard(path) { io::stdin().read_to_end(&mut piped).map(|_| piped) } else { fs::read(path) };
        read.map_err(|error| self.fail(Some(path), &input::unreadable(error)))
    }

    fn write(self, path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
        output::write(path, content).map_err(|error| {
            output::complain(self.0, path, &error);
            Failure::Input
        })
    }

    fn fail(self, path: Option<&Path>, message: &str) -> Failure {
        self.0.error(path, message);
        Failure::Input
    }

    fn refuse(self, path: Option<&Path>, error: Error) -> Failure {
        let failure = self.fail(path, &error.to_string());
        if matches!(error, Error::Request(_)) { Failure::Usage } else { failure }
    }
}

/// Whether LLVM's type is a number, or a vector of one, that the given bits would be misread as.
fn is_other_number(ty: &str, given: Number) -> bool {
    let lane = ty.strip_prefix('<').and_then(|it| it.strip_suffix('>')?.split_once(" x ")).map_or(ty, |it| it.1);
    let floats = [("half", 2), ("float", 4), ("double", 8)].map(|(name, bytes)| (name, (true, bytes)));
    let integers = [("i8", 1), ("i16", 2), ("i32", 4), ("i64", 8)].map(|(name, bytes)| (name, (false, bytes)));
    floats.iter().chain(&integers).any(|&(name, kind)| name == lane && kind != (given.is_float(), given.bytes))
}

fn show(writer: &mut dyn Write, name: &str, number: Number, bytes: &[u8]) -> io::Result<()> {
    write!(writer, "{} = [", printable(name))?;
    for (index, value) in number.show(bytes).enumerate() {
        write!(writer, "{}{value}", if index == 0 { "" } else { ", " })?;
    }
    writeln!(writer, "]")
}
