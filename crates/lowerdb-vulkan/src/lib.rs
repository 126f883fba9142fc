//! Runs a kernel of a module that lowerdb has built, on a Vulkan device.
//!
//! Internal to lowerdb. This crate knows no compiler crate: all that it needs is in the module's launch information.
//! A [`Request`] is checked against that before the loader is opened, and against the device before the driver sees it.

mod bindings;
mod devices;
mod dispatch;
mod driver;
mod plan;
mod printing;
mod request;
mod requirements;
mod traps;
mod variables;

use std::fmt;

use lowerdb_launch::{LaunchInfo, Unreadable};

pub use bindings::Bound;
pub use devices::{DeviceInfo, list_devices};
pub use request::{Given, Request};

pub struct Module {
    words: Vec<u32>,
    pub info: LaunchInfo,
}

#[derive(Debug)]
pub enum Error {
    /// The request does not suit the kernel.
    Request(String),
    /// No device can run it, or one failed.
    Device(String),
}

/// What a launch leaves besides its buffers.
pub struct Report {
    pub printed: String,
    pub warnings: Vec<String>,
    /// Which work-item was the first to trap, and why. The buffers are then as far as the others got.
    pub trap: Option<String>,
}

impl Module {
    pub fn read(bytes: &[u8]) -> Result<Self, Unreadable> {
        let (words, rest) = bytes.as_chunks();
        let words: Vec<_> = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let info = lowerdb_launch::read(&words)?;
        if rest.is_empty() { Ok(Self { words, info }) } else { Err(Unreadable::Changed) }
    }

    /// The request's buffers hold the results afterwards.
    pub fn run(&self, request: &mut Request) -> Result<Report, Error> {
        let kernel = self.kernel(&request.kernel)?;
        request.check(kernel)?;
        let instance = driver::Instance::open()?;
        let device = devices::choose(&instance, request.device.as_deref(), &self.info.requires)?;
        request.fit_bindings(kernel, &device)?;
        let plan = plan::Plan::new(kernel, request, &device)?;
        tracing::info!(device = device.info.name, group_size = ?plan.group_size, "launch");
        let mut report = dispatch::launch(&instance, &device, self, &plan, request)?;
        report.warnings.extend(request.unused_bindings(kernel).chain(device.warnings(kernel)));
        Ok(report)
    }

    pub fn kernel(&self, name: &str) -> Result<&lowerdb_launch::Kernel, Error> {
        self.info.kernels.iter().find(|kernel| kernel.name == name).ok_or_else(|| {
            let names: Vec<_> = self.info.kernels.iter().take(8).map(|kernel| format!("{:?}", kernel.name)).collect();
            let more = if self.info.kernels.len() > names.len() { " and others" } else { "" };
            Error::Request(format!("the module has no kernel named {name:?}; it has {}{more}", names.join(", ")))
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Request(message) | Self::Device(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Error {}
