//! The loader, and what it says of each device.

use std::ffi::CStr;

use ash::vk;

use super::failed;
use crate::Error;
use crate::devices::{Device, DeviceInfo, kind_name};
use crate::requirements::{Features, Properties};

const NO_DRIVER: &str = "Vulkan finds no device; install a GPU's driver, or Mesa's lavapipe to run on the processor";

fn text<E>(string: Result<&CStr, E>) -> String {
    string.map(|it| it.to_string_lossy().into_owned()).unwrap_or_default()
}

pub(crate) struct Instance {
    pub(super) raw: ash::Instance,
    /// It keeps the loader in memory.
    _entry: ash::Entry,
}

impl Instance {
    pub(crate) fn open() -> Result<Self, Error> {
        // SAFETY: loading runs the initializers of the system's own loader.
        let entry = unsafe { ash::Entry::load() }.map_err(|error| {
            Error::Device(format!("cannot open the Vulkan loader, which a GPU's driver brings: {error}"))
        })?;
        let application = vk::ApplicationInfo::default().application_name(c"lowerdb").api_version(vk::API_VERSION_1_3);
        // Without this a loader hides the drivers that stand on another API, as on macOS.
        let portability = ash::khr::portability_enumeration::NAME;
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }.unwrap_or_default();
        let (names, mut info) =
            ([portability.as_ptr()], vk::InstanceCreateInfo::default().application_info(&application));
        if offered.iter().any(|it| it.extension_name_as_c_str() == Ok(portability)) {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR).enabled_extension_names(&names);
        }
        match unsafe { entry.create_instance(&info, None) } {
            Ok(raw) => Ok(Self { raw, _entry: entry }),
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => Err(Error::Device(NO_DRIVER.to_owned())),
            Err(result) => Err(failed("start")(result)),
        }
    }

    /// There is at least one.
    pub(crate) fn devices(&self) -> Result<Vec<Device>, Error> {
        match unsafe { self.raw.enumerate_physical_devices() }.as_deref() {
            Ok([]) | Err(&vk::Result::ERROR_INITIALIZATION_FAILED) => Err(Error::Device(NO_DRIVER.to_owned())),
            Ok(handles) => Ok(handles.iter().map(|&handle| self.describe(handle)).collect()),
            Err(&result) => Err(failed("list its devices")(result)),
        }
    }

    fn describe(&self, handle: vk::PhysicalDevice) -> Device {
        let core = unsafe { self.raw.get_physical_device_properties(handle) };
        let extensions = unsafe { self.raw.enumerate_device_extension_properties(handle) }.unwrap_or_default();
        let extensions: Vec<_> = extensions.iter().map(|it| text(it.extension_name_as_c_str())).collect();
        let (mut features, mut properties) = (Features::default(), Properties::default());
        if core.api_version >= vk::API_VERSION_1_2 {
            let mut all =
                vk::PhysicalDeviceFeatures2::default().push_next(&mut features.v11).push_next(&mut features.v12);
            let has = |wanted: &std::ffi::CStr| extensions.iter().any(|name| name.as_bytes() == wanted.to_bytes());
            if has(ash::khr::workgroup_memory_explicit_layout::NAME) {
                all = all.push_next(&mut features.layout);
            }
            if has(ash::khr::shader_maximal_reconvergence::NAME) {
                all = all.push_next(&mut features.reconvergence);
            }
            unsafe { self.raw.get_physical_device_features2(handle, &mut all) };
            features.core = all.features;
            let mut all =
                vk::PhysicalDeviceProperties2::default().push_next(&mut properties.v11).push_next(&mut properties.v12);
            unsafe { self.raw.get_physical_device_properties2(handle, &mut all) };
        }
        let families = unsafe { self.raw.get_physical_device_queue_family_properties(handle) };
        let driver = [properties.v12.driver_name_as_c_str(), properties.v12.driver_info_as_c_str()].map(text).join(" ");
        Device {
            handle,
            info: DeviceInfo {
                name: text(core.device_name_as_c_str()),
                kind: kind_name(core.device_type),
                api_version: [vk::api_version_major(core.api_version), vk::api_version_minor(core.api_version)],
                driver: driver.trim().to_owned(),
            },
            limits: core.limits,
            is_lavapipe: properties.v12.driver_id == vk::DriverId::MESA_LLVMPIPE,
            driver_version: core.driver_version,
            memory: unsafe { self.raw.get_physical_device_memory_properties(handle) },
            compute_family: (0..)
                .zip(families)
                .find(|it| it.1.queue_flags.contains(vk::QueueFlags::COMPUTE))
                .map(|it| it.0),
            features,
            properties,
            extensions,
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        unsafe { self.raw.destroy_instance(None) }
    }
}
