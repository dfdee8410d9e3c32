//! Compiling a kernel with NVRTC.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use cudarc::nvrtc::sys::{self, nvrtcProgram, nvrtcResult};
use ringmill_gpu::Kernel;
use ringmill_ntt_core::{Error, ErrorKind, Result, ensure};

/// The first release with 128-bit integers.
const OLDEST: (i32, i32) = (11, 5);

const INSTALL: &str = "install the CUDA 12 toolkit or the Python package nvidia-cuda-nvrtc-cu12, \
                       and put its lib folder in LD_LIBRARY_PATH (on Windows, its bin folder in PATH)";

/// What to compile to, for an architecture such as 90.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// Machine code, which any driver of the same major release loads.
    Cubin(i32),
    /// Text that the driver finishes, for a device that is newer than NVRTC.
    Ptx(i32),
}

fn check(status: nvrtcResult) -> Result<()> {
    let kind = match status {
        nvrtcResult::NVRTC_SUCCESS => return Ok(()),
        nvrtcResult::NVRTC_ERROR_OUT_OF_MEMORY => ErrorKind::OutOfMemory,
        _ => ErrorKind::DeviceFault,
    };
    let message = format!(
        "NVRTC gave error {}: check that it is whole, with its builtins library beside it, or try \
         another release",
        status as u32
    );
    Err(Error::new(kind, message))
}

pub(crate) fn check_present() -> Result<()> {
    let (major, minor) = version()?;
    ensure!(
        (major, minor) >= OLDEST,
        DeviceUnavailable,
        "NVRTC {major}.{minor} is too old: {INSTALL}"
    );
    Ok(())
}

pub(crate) fn version() -> Result<(i32, i32)> {
    // SAFETY: loading a library runs its initialisers, and these are NVRTC's.
    static PRESENT: LazyLock<bool> = LazyLock::new(|| unsafe { sys::is_culib_present() });
    ensure!(
        *PRESENT,
        DeviceUnavailable,
        "NVRTC, which compiles the CUDA kernels, was not found: {INSTALL}"
    );
    let (mut major, mut minor) = (0, 0);
    // SAFETY: NVRTC is present, and both pointers are to live integers.
    check(unsafe { sys::nvrtcVersion(&mut major, &mut minor) })?;
    Ok((major, minor))
}

impl Target {
    /// The best that NVRTC can do for a device.
    pub fn for_device(architecture: i32) -> Result<Self> {
        check_present()?;
        let mut count = 0;
        // SAFETY: NVRTC is present, and the pointer is to a live integer.
        check(unsafe { sys::nvrtcGetNumSupportedArchs(&mut count) })?;
        let mut known = vec![0; count as usize];
        // SAFETY: it writes as many integers as it has just said.
        check(unsafe { sys::nvrtcGetSupportedArchs(known.as_mut_ptr()) })?;
        match known.into_iter().filter(|&known| known <= architecture).max() {
            Some(best) if best == architecture => Ok(Self::Cubin(best)),
            Some(best) => Ok(Self::Ptx(best)),
            None => Err(Error::new(
                ErrorKind::Unsupported,
                format!(
                    "this NVRTC no longer compiles for sm_{architecture}: install an older one"
                ),
            )),
        }
    }

    pub fn options(self) -> [String; 2] {
        let architecture = match self {
            Self::Cubin(number) => format!("--gpu-architecture=sm_{number}"),
            Self::Ptx(number) => format!("--gpu-architecture=compute_{number}"),
        };
        [architecture, "--device-int128".into()]
    }
}

struct Program(nvrtcProgram);

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the program is live, and this is its last use.
        unsafe { sys::nvrtcDestroyProgram(&mut self.0) };
    }
}

impl Program {
    /// Fetches one of the program's outputs. A text ends in a zero byte.
    ///
    /// # Safety
    /// `size` must give the number of bytes that `get` writes.
    unsafe fn output(
        &self,
        size: unsafe fn(nvrtcProgram, *mut usize) -> nvrtcResult,
        get: unsafe fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
    ) -> Result<Vec<u8>> {
        let mut length = 0;
        // SAFETY: the program is live, and the pointer is to a live integer.
        check(unsafe { size(self.0, &mut length) })?;
        let mut bytes = vec![0u8; length];
        // SAFETY: the caller vouches for the length.
        check(unsafe { get(self.0, bytes.as_mut_ptr().cast()) })?;
        Ok(bytes)
    }
}

pub(crate) fn c_string(text: impl Into<Vec<u8>>) -> CString {
    CString::new(text).expect("no kernel's text, name or option has a zero byte")
}

/// An image that `cuModuleLoadData` takes.
pub(crate) fn compile(kernel: &Kernel, target: Target) -> Result<Vec<u8>> {
    check_present()?;
    let (source, name) = (c_string(kernel.source()), c_string(kernel.name()));
    let options = target.options().map(c_string);
    let options = options.each_ref().map(|option| option.as_ptr());
    let mut handle = null_mut();
    // SAFETY: NVRTC is present, the strings outlive the call, and there are no headers.
    check(unsafe {
        sys::nvrtcCreateProgram(&mut handle, source.as_ptr(), name.as_ptr(), 0, null(), null())
    })?;
    let program = Program(handle);
    // SAFETY: the program and the options are live, and each output is fetched with its own size.
    unsafe {
        let status = sys::nvrtcCompileProgram(program.0, options.len() as i32, options.as_ptr());
        if let Err(error) = check(status) {
            let log = program.output(sys::nvrtcGetProgramLogSize, sys::nvrtcGetProgramLog)?;
            let message = format!(
                "kernel `{}` did not compile for {target:?}. {error}. Its log:\n{}",
                kernel.name(),
                String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n'])
            );
            return Err(Error::new(error.kind(), message));
        }
        match target {
            Target::Cubin(_) => program.output(sys::nvrtcGetCUBINSize, sys::nvrtcGetCUBIN),
            Target::Ptx(_) => program.output(sys::nvrtcGetPTXSize, sys::nvrtcGetPTX),
        }
    }
}

#[cfg(test)]
mod tests;
