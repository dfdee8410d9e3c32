//! The driver's result codes, as errors.
#![allow(unsafe_code)]

use std::ffi::CStr;

use cudarc::driver::sys::{self, CUresult};
use ringmill_ntt_core::{Error, ErrorKind, Result};

/// Calls a function of the driver, which must be loaded, and checks its result. Use it in `unsafe`.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::status::check(stringify!($function), cudarc::driver::sys::$function($($argument),*))
    };
}
pub(crate) use call;

pub(crate) fn check(function: &str, status: CUresult) -> Result<()> {
    use CUresult as S;
    use ErrorKind::{DeviceFault, DeviceUnavailable, OutOfMemory};
    const CHECK: &str = ": check the driver with `nvidia-smi`";
    let (kind, advice) = match status {
        S::CUDA_SUCCESS => return Ok(()),
        S::CUDA_ERROR_OUT_OF_MEMORY => {
            (OutOfMemory, ": use a smaller batch, or drop what is no longer needed")
        }
        S::CUDA_ERROR_NO_DEVICE => {
            (DeviceUnavailable, ": check `nvidia-smi` and CUDA_VISIBLE_DEVICES")
        }
        S::CUDA_ERROR_DEVICE_UNAVAILABLE => {
            (DeviceUnavailable, ": see in `nvidia-smi` who holds the device")
        }
        S::CUDA_ERROR_UNSUPPORTED_PTX_VERSION
        | S::CUDA_ERROR_INVALID_IMAGE
        | S::CUDA_ERROR_NO_BINARY_FOR_GPU => {
            (DeviceFault, ": NVRTC may be newer than the driver, so update the driver")
        }
        _ if matches!(function, "cuInit" | "cuDevicePrimaryCtxRetain") => {
            (DeviceUnavailable, CHECK)
        }
        _ => (DeviceFault, CHECK),
    };
    let mut name = std::ptr::null();
    // SAFETY: a status came from the driver, so it is loaded. It leaves null or a static C string.
    let name = unsafe {
        sys::cuGetErrorName(status, &mut name);
        (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy())
    };
    let name = name.unwrap_or("an unknown error".into());
    Err(Error::new(kind, format!("CUDA's {function} gave {name}{advice}")))
}
