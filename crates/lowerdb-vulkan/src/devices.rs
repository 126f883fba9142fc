//! The devices that there are, and the choice of one.

use ash::vk;
use lowerdb_launch::{Kernel, Requirements};

use crate::Error;
use crate::driver::Instance;
use crate::requirements::{Features, Properties};

/// From the best to the last resort.
const KINDS: [(vk::PhysicalDeviceType, &str); 4] = [
    (vk::PhysicalDeviceType::DISCRETE_GPU, "discrete GPU"),
    (vk::PhysicalDeviceType::INTEGRATED_GPU, "integrated GPU"),
    (vk::PhysicalDeviceType::VIRTUAL_GPU, "virtual GPU"),
    (vk::PhysicalDeviceType::CPU, "CPU"),
];

#[derive(Clone)]
pub struct DeviceInfo {
    pub name: String,
    pub kind: &'static str,
    /// The major and the minor.
    pub api_version: [u32; 2],
    pub driver: String,
}

pub(crate) struct Device {
    pub handle: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub limits: vk::PhysicalDeviceLimits,
    pub is_lavapipe: bool,
    pub driver_version: u32,
    pub features: Features,
    pub properties: Properties,
    pub extensions: Vec<String>,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub compute_family: Option<u32>,
}

/// In the order that numbers them.
pub fn list_devices() -> Result<Vec<DeviceInfo>, Error> {
    Ok(Instance::open()?.devices()?.into_iter().map(|device| device.info).collect())
}

pub(crate) fn kind_name(kind: vk::PhysicalDeviceType) -> &'static str {
    KINDS.iter().find(|it| it.0 == kind).map_or("other", |it| it.1)
}

/// The best of those that are wanted and have what the module requires.
pub(crate) fn choose(instance: &Instance, wanted: Option<&str>, requires: &Requirements) -> Result<Device, Error> {
    let is_wanted = |(number, device): &(usize, Device)| match wanted.map(|wanted| (wanted, wanted.parse::<usize>())) {
        Some((_, Ok(wanted))) => wanted == *number,
        Some((wanted, Err(_))) => device.info.name.to_lowercase().contains(&wanted.to_lowercase()),
        None => true,
    };
    let mut devices: Vec<_> = instance.devices()?.into_iter().enumerate().filter(is_wanted).map(|it| it.1).collect();
    if let (Some(wanted), []) = (wanted, &devices[..]) {
        return Err(Error::Request(format!("no device has the number or the name {wanted:?}")));
    }
    devices.sort_by_key(|device| KINDS.iter().position(|it| it.1 == device.info.kind).unwrap_or(KINDS.len()));
    let complaint = |device: &Device| format!("{} lacks {}", device.info.name, device.missing(requires).join(", "));
    let complaints: Vec<_> = devices.iter().map(complaint).collect();
    let able = devices.into_iter().find(|device| device.missing(requires).is_empty());
    able.ok_or_else(|| Error::Device(format!("no device can run this module: {}", complaints.join("; "))))
}

impl Device {
    fn missing(&self, requires: &Requirements) -> Vec<String> {
        let ([major, minor], mut features) = (requires.api_version, self.features.clone());
        if self.info.api_version < requires.api_version {
            return vec![format!("Vulkan {major}.{minor}")];
        }
        let extensions = requires.extensions.iter().filter(|name| !self.extensions.contains(name));
        let features = requires.features.iter().filter(|name| features.named(name).is_none_or(|it| *it == vk::FALSE));
        let properties = requires.properties.iter().filter(|name| !self.properties.has(name));
        let queue = self.compute_family.is_none().then(|| "a queue for compute work".to_owned());
        extensions.chain(features).chain(properties).cloned().chain(queue).collect()
    }

    pub(crate) fn warnings(&self, kernel: &Kernel) -> impl Iterator<Item = String> {
        let is_old = self.is_lavapipe && vk::api_version_major(self.driver_version) < 26;
        let old = is_old.then(|| {
            "this lavapipe is older than Mesa 26, and may end loops silently after 65535 iterations".to_owned()
        });
        let size = self.properties.v11.subgroup_size;
        let narrow = kernel.warp_lanes.filter(|&lanes| size < lanes && !self.is_lavapipe).map(|lanes| {
            format!(
                "sub-groups have {size} lanes here and warps {lanes}, so each warp operation must be reached by its \
                 whole work-group"
            )
        });
        old.into_iter().chain(narrow)
    }
}
