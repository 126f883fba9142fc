//! A launch as the user asks for it, and the checks that need no device.

use lowerdb_launch::{Argument, ArgumentKind, Kernel};

use crate::{Bound, Error};

pub struct Request {
    pub kernel: String,
    /// For one to three axes. The other two are as long, or empty.
    pub global_size: Vec<u64>,
    pub group_size: Vec<u64>,
    pub offset: Vec<u64>,
    /// That for dynamic shared memory may be left out, which gives it all that the device has left.
    pub arguments: Vec<Given>,
    pub bindings: Vec<Bound>,
    /// Its number in the list, or a part of its name.
    pub device: Option<String>,
}

pub enum Given {
    Buffer(Vec<u8>),
    Null,
    /// So many bytes of local memory.
    Local(u64),
    Value(Vec<u8>),
}

/// On all three axes.
pub(crate) fn padded(extent: &[u64], filler: u64) -> [u64; 3] {
    [0, 1, 2].map(|axis| extent.get(axis).copied().unwrap_or(filler))
}

impl Request {
    /// The one that is given or required, if any is.
    pub(crate) fn fixed_group_size(&self, kernel: &Kernel) -> Option<[u64; 3]> {
        let given = (!self.group_size.is_empty()).then(|| padded(&self.group_size, 1));
        given.or(kernel.required_group_size.map(|size| size.map(u64::from)))
    }

    pub(crate) fn check(&self, kernel: &Kernel) -> Result<(), Error> {
        self.check_extents(kernel)
            .and_then(|()| self.check_arguments(kernel))
            .and_then(|()| self.check_bindings(kernel))
            .map_err(Error::Request)
    }

    fn check_extents(&self, kernel: &Kernel) -> Result<(), String> {
        let (axes, global) = (self.global_size.len(), padded(&self.global_size, 1));
        if !(1..=3).contains(&axes) {
            return Err(format!("the global size has {axes} axes, and must have one to three"));
        }
        for (what, extent) in [("local size", &self.group_size), ("offset", &self.offset)] {
            if ![0, axes].contains(&extent.len()) {
                return Err(format!(
                    "the {what} and the global size differ in their axes: {} and {axes}",
                    extent.len()
                ));
            }
        }
        if global.contains(&0) || self.group_size.contains(&0) {
            return Err("a size must be at least 1 on each axis".to_owned());
        }
        if self.offset.iter().zip(global).any(|(offset, size)| offset.checked_add(size - 1).is_none()) {
            return Err("the offset and the global size give ids that do not fit 64 bits".to_owned());
        }
        if kernel.is_shader && self.offset.iter().any(|&offset| offset != 0) {
            return Err("a shader takes no offset".to_owned());
        }
        let Some(group) = self.fixed_group_size(kernel) else { return Ok(()) };
        if let Some(required) = kernel.required_group_size.filter(|size| size.map(u64::from) != group) {
            return Err(format!("the kernel requires the local size {required:?}, and {group:?} is given"));
        }
        if let Some(most) =
            kernel.max_group_items.filter(|&most| group.into_iter().fold(1, u64::saturating_mul) > most.into())
        {
            return Err(format!(
                "the kernel allows {most} work-items in a group, and the local size {group:?} is given"
            ));
        }
        if global.iter().zip(group).any(|(global, group)| !global.is_multiple_of(group)) {
            return Err(format!("the global size {global:?} is not a multiple of the local size {group:?}"));
        }
        Ok(())
    }

    fn check_arguments(&self, kernel: &Kernel) -> Result<(), String> {
        let (wanted, given) =
            (kernel.arguments.len().saturating_sub(kernel.has_dynamic_local.into()), self.arguments.len());
        if wanted != given && kernel.arguments.len() != given {
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(format!("the kernel {:?} takes {wanted} argument{plural}, and got {given}", kernel.name));
        }
        for (index, (parameter, given)) in kernel.arguments.iter().zip(&self.arguments).enumerate() {
            if let Some((wanted, given)) = mismatch(parameter, given) {
                let name = parameter.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
                return Err(format!("argument {index}{name} must be {wanted}, and is {given}"));
            }
        }
        Ok(())
    }
}

/// What is wanted and what is given, if they differ.
fn mismatch(parameter: &Argument, given: &Given) -> Option<(String, String)> {
    let wanted = match (parameter.kind, given) {
        (ArgumentKind::Global | ArgumentKind::Constant, Given::Buffer(_) | Given::Null) => return None,
        (ArgumentKind::Local, Given::Local(1..)) => return None,
        (ArgumentKind::Value, Given::Value(bytes)) if bytes.len() as u64 == parameter.size => return None,
        (ArgumentKind::Global | ArgumentKind::Constant, _) => "a buffer or null".to_owned(),
        (ArgumentKind::Local, _) => "some local memory".to_owned(),
        (ArgumentKind::Value, _) => format!("a value of {} bytes for `{}`", parameter.size, parameter.ty),
    };
    let given = match given {
        Given::Buffer(_) => "a buffer".to_owned(),
        Given::Null => "null".to_owned(),
        Given::Local(bytes) => format!("{bytes} bytes of local memory"),
        Given::Value(bytes) => format!("a value of {} bytes", bytes.len()),
    };
    Some((wanted, given))
}
