//! The one error type.

use std::fmt;

/// The result of every fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. The message says what was given, why it cannot work, and what would.
///
/// ```
/// # use ringmill_ntt_core::{ErrorKind, Ring};
/// # let device = ringmill_ntt_core::reference::device();
/// let error = Ring::new(&device, 4096, &[12289]).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::InvalidModulus);
/// assert!(error.to_string().contains("40961"), "it names a prime that works");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
}

/// The class of an [`Error`], for programs to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A modulus is composite, too wide, repeated, or has no root of the order needed.
    InvalidModulus,
    /// A degree is no power of two, or is past the limit.
    InvalidDegree,
    /// A root of unity has the wrong order.
    InvalidRoot,
    /// A slice or a batch has the wrong length.
    InvalidLength,
    /// An argument is outside its range.
    InvalidArgument,
    /// Operands come from different rings, parameters or devices.
    Mismatch,
    /// No device has that name.
    UnknownDevice,
    /// The device is known, but its hardware, driver or library is missing.
    DeviceUnavailable,
    /// The device does not handle this size or width.
    Unsupported,
    /// The host or the device has too little memory.
    OutOfMemory,
    /// The device failed to build, launch or finish its work.
    DeviceFault,
    /// Encryption parameters are insecure or cannot work.
    InvalidParameters,
    /// The operation needs a key that was not given.
    MissingKey,
    /// A ciphertext has too much noise to decrypt, or the key is not its own.
    NoiseExhausted,
    /// Stored bytes are damaged, or are not what was asked for.
    InvalidData,
    /// A reader or writer failed.
    Io,
}

impl Error {
    /// An error of this kind. Backends report their failures with it.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into().into_boxed_str();
        Self { kind, message }
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] of the named kind, with a formatted message, unless the condition holds.
#[doc(hidden)]
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::new($crate::ErrorKind::$kind, format!($($message)+)));
        }
    };
}
