//! Finding devices by name.

use std::sync::{Mutex, PoisonError};

use crate::{Device, Error, ErrorKind, Result};

/// The variable that says what `auto` means.
const VARIABLE: &str = "RINGMILL_DEVICE";

/// The device that `auto` means without it.
const DEFAULT: &str = "cpu";

/// The devices of one backend, whose names are the family's own or start with it and a colon.
struct Family {
    name: &'static str,
    present: fn() -> Vec<Device>,
    /// Opens a device, or says why it cannot.
    open: fn(&str) -> Result<Device>,
}

const FAMILIES: &[Family] = &[
    Family {
        name: "cpu",
        present: ringmill_backend_cpu::devices,
        open: ringmill_backend_cpu::device,
    },
    Family {
        name: "reference",
        present: || vec![ringmill_ntt_core::reference::device()],
        open: |_| Ok(ringmill_ntt_core::reference::device()),
    },
    #[cfg(feature = "cuda")]
    Family {
        name: "cuda",
        present: ringmill_backend_cuda::devices,
        open: ringmill_backend_cuda::device,
    },
    #[cfg(feature = "fpga")]
    Family {
        name: "fpga",
        present: ringmill_backend_fpga::devices,
        open: ringmill_backend_fpga::device,
    },
    #[cfg(feature = "opencl")]
    Family {
        name: "opencl",
        present: ringmill_backend_opencl::devices,
        open: ringmill_backend_opencl::device,
    },
];

/// Families that a build may leave out. Each has a feature of its name.
const OPTIONAL: &[&str] = &["cuda", "fpga", "opencl"];

/// Every device handed out so far.
static OPENED: Mutex<Vec<Device>> = Mutex::new(Vec::new());

/// The device of this name. One name always gives the same device, so its polynomials can be mixed.
///
/// `auto` is the value of `RINGMILL_DEVICE` if that is set, and otherwise `cpu`.
///
/// # Errors
/// [`ErrorKind::UnknownDevice`], with the names of those present, or
/// [`ErrorKind::DeviceUnavailable`] if a driver, a library or a feature of this crate is missing.
pub fn device(name: &str) -> Result<Device> {
    if name != "auto" {
        return open(name);
    }
    let chosen = std::env::var_os(VARIABLE).unwrap_or_default();
    match chosen.to_string_lossy().trim() {
        "" | "auto" => open(DEFAULT),
        name => open(name)
            .map_err(|error| Error::new(error.kind(), format!("{VARIABLE}={name}: {error}"))),
    }
}

/// The devices on this machine. A backend whose driver is missing adds none; [`device`] says why.
pub fn devices() -> Vec<Device> {
    let present = FAMILIES.iter().flat_map(|family| (family.present)());
    present.map(first_of_its_name).collect()
}

fn open(name: &str) -> Result<Device> {
    let opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(device) = opened.iter().find(|device| device.name() == name) {
        return Ok(device.clone());
    }
    drop(opened);
    let prefix = name.split(':').next().unwrap_or(name);
    match FAMILIES.iter().find(|family| family.name == prefix) {
        Some(family) => match (family.open)(name) {
            Ok(device) if device.name() == name => Ok(first_of_its_name(device)),
            Err(error) if error.kind() != ErrorKind::UnknownDevice => Err(error),
            _ => Err(unknown(name)),
        },
        None if OPTIONAL.contains(&prefix) => Err(Error::new(
            ErrorKind::DeviceUnavailable,
            format!("device {name} is not in this build: build with `--features {prefix}`"),
        )),
        None => Err(unknown(name)),
    }
}

fn first_of_its_name(device: Device) -> Device {
    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(first) = opened.iter().find(|first| first.name() == device.name()) {
        return first.clone();
    }
    opened.push(device.clone());
    device
}

fn unknown(name: &str) -> Error {
    let devices = devices();
    let names: Vec<&str> = devices.iter().map(Device::name).collect();
    let message = format!("no device is named `{name}`. Those present: {}", names.join(", "));
    Error::new(ErrorKind::UnknownDevice, message)
}
