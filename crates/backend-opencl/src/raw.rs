//! OpenCL's handles, result codes and queries.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::null_mut;

use num_traits::FromPrimitive;
use ocl::ffi::{self, cl_int};
use ringmill_ntt_core::{Error, ErrorKind, Result};

type Release = unsafe extern "system" fn(*mut c_void) -> cl_int;

/// A reference to an OpenCL object. The object outlives it for as long as queued work needs it.
pub(crate) struct Owned {
    pub handle: *mut c_void,
    release: Release,
}

// SAFETY: every OpenCL call is thread safe but `clSetKernelArg`, and each kernel is behind a lock.
unsafe impl Send for Owned {}
// SAFETY: as above.
unsafe impl Sync for Owned {}

impl Owned {
    /// Runs a function that returns a new object and writes its status.
    ///
    /// # Safety
    /// `release` must be the function for that kind of object.
    pub unsafe fn create(
        function: &str,
        release: Release,
        create: impl FnOnce(&mut cl_int) -> *mut c_void,
    ) -> Result<Self> {
        let mut status = 0;
        let handle = create(&mut status);
        check(function, status).map(|()| Self { handle, release })
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: this is our one reference, and `create` was given its release.
        unsafe { (self.release)(self.handle) };
    }
}

pub(crate) fn check(function: &str, status: cl_int) -> Result<()> {
    use ErrorKind::{DeviceFault, DeviceUnavailable, OutOfMemory};
    const SMALLER: &str = ": use a smaller batch, or drop what is no longer needed";
    const CHECK: &str = ": check the device with `clinfo`";
    let (kind, advice) = match status {
        ffi::CL_SUCCESS => return Ok(()),
        ffi::CL_MEM_OBJECT_ALLOCATION_FAILURE
        | ffi::CL_OUT_OF_HOST_MEMORY
        | ffi::CL_INVALID_BUFFER_SIZE => (OutOfMemory, SMALLER),
        // From any other call this is how some drivers report a crashed kernel.
        ffi::CL_OUT_OF_RESOURCES if function == "clCreateBuffer" => (OutOfMemory, SMALLER),
        ffi::CL_DEVICE_NOT_AVAILABLE => (DeviceUnavailable, CHECK),
        _ => (DeviceFault, CHECK),
    };
    let name = ocl::core::Status::from_i32(status);
    let name = name.map_or_else(|| format!("error {status}"), |name| format!("{name:?}"));
    Err(Error::new(kind, format!("OpenCL's {function} gave {name}{advice}")))
}

/// Runs a `clGet…Info` call, given as `(size, value, size needed)`, for a value of plain data.
pub(crate) fn value<T: Default>(
    function: &str,
    get: impl Fn(usize, *mut c_void, *mut usize) -> cl_int,
) -> Result<T> {
    let mut value = T::default();
    check(function, get(size_of::<T>(), (&raw mut value).cast(), null_mut()))?;
    Ok(value)
}

/// The same for a value of any length.
pub(crate) fn bytes(
    function: &str,
    get: impl Fn(usize, *mut c_void, *mut usize) -> cl_int,
) -> Result<Vec<u8>> {
    let mut length = 0;
    check(function, get(0, null_mut(), &mut length))?;
    let mut bytes = vec![0u8; length.max(1)];
    check(function, get(bytes.len(), bytes.as_mut_ptr().cast(), null_mut()))?;
    Ok(bytes)
}

/// The same for a C string.
pub(crate) fn text(
    function: &str,
    get: impl Fn(usize, *mut c_void, *mut usize) -> cl_int,
) -> Result<String> {
    let bytes = bytes(function, get)?;
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').trim().to_owned())
}
