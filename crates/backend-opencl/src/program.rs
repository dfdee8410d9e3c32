//! Building one kernel for one device.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::ptr::null_mut;

use ocl::ffi;
use ringmill_ntt_core::{Error, Result};

use crate::platform::Unit;
use crate::raw::{self, Owned, check};

/// Some drivers print warnings on the program's standard error, so they are off.
pub(crate) const OPTIONS: &CStr = c"-cl-std=CL1.2 -w";

/// A program that has been built.
pub(crate) struct Program(Owned);

impl Program {
    pub fn from_source(context: &Owned, unit: &Unit, source: &str) -> Result<Self> {
        let (text, length) = (source.as_ptr().cast(), source.len());
        // SAFETY: the context is live, and so is the one string, of that length.
        let program = unsafe {
            Owned::create("clCreateProgramWithSource", ffi::clReleaseProgram, |status| {
                ffi::clCreateProgramWithSource(context.handle, 1, &text, &length, status)
            })
        };
        Self::build(program?, unit)
    }

    /// `binary` is what [`binary`](Self::binary) gave for the same device and driver.
    pub fn from_binary(context: &Owned, unit: &Unit, binary: &[u8]) -> Result<Self> {
        let (bytes, length) = (binary.as_ptr(), binary.len());
        // SAFETY: the context is live and has the one device, whose binary has that length.
        let program = unsafe {
            Owned::create("clCreateProgramWithBinary", ffi::clReleaseProgram, |status| {
                ffi::clCreateProgramWithBinary(
                    context.handle,
                    1,
                    &unit.handle,
                    &length,
                    &bytes,
                    null_mut(),
                    status,
                )
            })
        };
        Self::build(program?, unit)
    }

    fn build(program: Owned, unit: &Unit) -> Result<Self> {
        // SAFETY: the program is live, and with no callback the build ends before this returns.
        let status = unsafe {
            ffi::clBuildProgram(program.handle, 1, &unit.handle, OPTIONS.as_ptr(), None, null_mut())
        };
        let Err(error) = check("clBuildProgram", status) else {
            return Ok(Self(program));
        };
        // SAFETY: the program is live, and `raw` passes a pointer to `size` bytes.
        let log = raw::text("clGetProgramBuildInfo", |size, value, needed| unsafe {
            ffi::clGetProgramBuildInfo(
                program.handle,
                unit.handle,
                ffi::CL_PROGRAM_BUILD_LOG,
                size,
                value,
                needed,
            )
        });
        let message = format!(
            "a kernel did not compile. {error}. Update the OpenCL driver, or use another device. \
             The compiler's log:\n{}",
            log.unwrap_or_else(|error| error.to_string())
        );
        Err(Error::new(error.kind(), message))
    }

    pub fn binary(&self) -> Result<Vec<u8>> {
        const GET: &str = "clGetProgramInfo";
        // SAFETY: the program is live and has one device, so there is one size.
        let length: usize = raw::value(GET, |size, value, needed| unsafe {
            ffi::clGetProgramInfo(self.0.handle, ffi::CL_PROGRAM_BINARY_SIZES, size, value, needed)
        })?;
        let mut binary = vec![0u8; length];
        let mut list = [binary.as_mut_ptr()];
        // SAFETY: the value is a list of one pointer, to as many bytes as were just asked for.
        check(GET, unsafe {
            ffi::clGetProgramInfo(
                self.0.handle,
                ffi::CL_PROGRAM_BINARIES,
                size_of_val(&list),
                list.as_mut_ptr().cast(),
                null_mut(),
            )
        })?;
        Ok(binary)
    }

    /// The kernel keeps its program alive.
    pub fn kernel(&self, name: &str) -> Result<Owned> {
        let name = CString::new(name).expect("no kernel's name has a zero byte");
        // SAFETY: the program is built, and the name outlives the call.
        unsafe {
            Owned::create("clCreateKernel", ffi::clReleaseKernel, |status| {
                ffi::clCreateKernel(self.0.handle, name.as_ptr(), status)
            })
        }
    }
}
