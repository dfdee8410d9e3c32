//! How a call ended: a code for the program, and a message for its user.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use ringmill::{Error, ErrorKind};

/// How a call ended. A code keeps its number for good, and later versions may add more.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The call did its work.
    Ok = 0,
    /// A pointer is null.
    NullPointer = 1,
    /// A length does not suit the plan or the other lengths.
    InvalidLength = 2,
    /// Another argument is out of range, or a pointer is not aligned.
    InvalidArgument = 3,
    /// The degree is no power of two, or is past the limit.
    InvalidDegree = 4,
    /// A modulus is composite, too wide, repeated, or not 1 modulo twice the degree.
    InvalidModulus = 5,
    /// A root of unity has the wrong order.
    InvalidRoot = 6,
    /// No device has that name.
    UnknownDevice = 7,
    /// The device's hardware, driver or library is missing.
    DeviceUnavailable = 8,
    /// The device does not handle this size or width.
    Unsupported = 9,
    /// The host or the device has too little memory.
    OutOfMemory = 10,
    /// The device failed to build, launch or finish its work.
    DeviceFault = 11,
    /// A bug in ringmill.
    Internal = 12,
}

/// A code other than `Ok`, and its message.
#[derive(Debug)]
pub struct Failure(pub Status, pub String);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidLength => Status::InvalidLength,
            ErrorKind::InvalidArgument | ErrorKind::InvalidData => Status::InvalidArgument,
            ErrorKind::InvalidDegree => Status::InvalidDegree,
            ErrorKind::InvalidModulus => Status::InvalidModulus,
            ErrorKind::InvalidRoot => Status::InvalidRoot,
            ErrorKind::UnknownDevice => Status::UnknownDevice,
            ErrorKind::DeviceUnavailable => Status::DeviceUnavailable,
            ErrorKind::Unsupported => Status::Unsupported,
            ErrorKind::OutOfMemory => Status::OutOfMemory,
            ErrorKind::DeviceFault | ErrorKind::Io => Status::DeviceFault,
            _ => Status::Internal,
        };
        Self(status, error.to_string())
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function, so that nothing unwinds into C.
pub fn guard(work: impl FnOnce() -> Result<(), Failure>) -> Status {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(bug(&*panic)));
    let Err(Failure(status, message)) = outcome else {
        return Status::Ok;
    };
    let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
    // A thread that is ending has nowhere to keep it, and still gets the code.
    let _ = MESSAGE.try_with(|last| last.replace(message));
    status
}

fn bug(panic: &(dyn Any + Send)) -> Failure {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let text = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    Failure(Status::Internal, format!("ringmill has a bug ({text}): please report it"))
}

/// The cause and the fix of this thread's latest failure, in UTF-8; empty if there was none.
///
/// The text is never null, belongs to the library, and lasts until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn ringmill_last_error() -> *const c_char {
    static EMPTY: c_char = 0;
    MESSAGE.try_with(|last| last.borrow().as_ptr()).unwrap_or(&EMPTY)
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    fn message() -> String {
        // SAFETY: the text ends in a zero, and is copied before the next failure.
        unsafe { CStr::from_ptr(ringmill_last_error()) }.to_str().unwrap().to_owned()
    }

    #[test]
    fn a_panic_becomes_a_code_and_a_message_on_its_own_thread() {
        assert_eq!(guard(|| panic!("a literal")), Status::Internal);
        assert!(message().contains("a literal"));
        assert_eq!(guard(|| panic!("a\0{}", message().len().min(1))), Status::Internal);
        assert_eq!(guard(|| Ok(())), Status::Ok);
        assert!(message().contains("a 1"));
        assert_eq!(std::thread::spawn(message).join().unwrap(), "");
    }
}
