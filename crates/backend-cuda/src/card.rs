//! Finding devices, and what they report. None of this needs a context.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::sync::LazyLock;

use cudarc::driver::sys::{self, CUdevice, CUdevice_attribute};
use ringmill_gpu::Limits;
use ringmill_ntt_core::{DeviceInfo, Result, ensure};

use crate::status::call;

/// CUDA 12.0, as `cuDriverGetVersion` writes it. `cudarc` would panic on a function that is missing.
const OLDEST_DRIVER: i32 = 12_000;

/// How the test double names its devices.
const DOUBLE: &str = "ringmill test double";

pub(crate) struct Card {
    pub handle: CUdevice,
    pub name: String,
    /// The compute capability: 90 for 9.0.
    pub architecture: i32,
    pub limits: Limits,
    bytes: usize,
}

/// Loads the driver, and counts its devices.
pub(crate) fn count() -> Result<usize> {
    // SAFETY: loading a library runs its initialisers, and these are the system's CUDA driver's.
    static PRESENT: LazyLock<bool> = LazyLock::new(|| unsafe { sys::is_culib_present() });
    ensure!(
        *PRESENT,
        DeviceUnavailable,
        "no CUDA driver was found (libcuda.so.1 or nvcuda.dll): install NVIDIA's driver, or use the device `cpu`"
    );
    let (mut version, mut count) = (0, 0);
    // SAFETY: the driver is present, and each pointer is to a live integer.
    unsafe {
        call!(cuDriverGetVersion(&mut version))?;
        ensure!(
            version >= OLDEST_DRIVER,
            DeviceUnavailable,
            "NVIDIA's driver is for CUDA {}.{}, and 12.0 is needed: update it",
            version / 1000,
            version % 1000 / 10
        );
        call!(cuInit(0))?;
        call!(cuDeviceGetCount(&mut count))?;
    }
    Ok(count as usize)
}

impl Card {
    /// `ordinal` is below [`count`].
    pub fn new(ordinal: usize) -> Result<Self> {
        use CUdevice_attribute as A;
        let (mut handle, mut bytes, mut name) = (0, 0, [0u8; 256]);
        // SAFETY: `count` has initialised the driver. Each pointer is to a live value of its length.
        unsafe {
            call!(cuDeviceGet(&mut handle, ordinal as i32))?;
            call!(cuDeviceTotalMem_v2(&mut bytes, handle))?;
            call!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32, handle))?;
        }
        let get = |attribute| {
            let mut value = 0;
            // SAFETY: as above.
            unsafe { call!(cuDeviceGetAttribute(&mut value, attribute, handle)) }.map(|()| value)
        };
        Ok(Self {
            handle,
            name: CStr::from_bytes_until_nul(&name)
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            architecture: 10 * get(A::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
                + get(A::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            limits: Limits {
                threads: get(A::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?
                    .min(get(A::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?)
                    as usize,
                shared_bytes: get(A::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)? as usize,
                blocks: get(A::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)? as usize,
            },
            bytes,
        })
    }

    pub fn info(&self, name: &str) -> DeviceInfo {
        let (card, architecture, gib) =
            (&self.name, self.architecture, self.bytes.div_ceil(1 << 30));
        let mut info = DeviceInfo::new(name, format!("{card}, sm_{architecture}, {gib} GiB"));
        info.simulated = card == DOUBLE;
        info
    }
}
