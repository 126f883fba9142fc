//! The boundary to Vulkan: every call of the loader or a driver, behind types that free what they make.
//!
//! Each `unsafe` block passes handles that its owner keeps alive, and structures that outlive the call.

#![allow(unsafe_code)]

mod context;
mod descriptors;
mod instance;

use ash::vk;

use crate::Error;

pub(crate) use context::{Buffer, Context};
pub(crate) use instance::Instance;

fn failed(step: &'static str) -> impl Fn(vk::Result) -> Error {
    move |result| Error::Device(format!("the driver failed to {step}: {result:?}"))
}
