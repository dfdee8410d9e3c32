//! Pointers from C, checked as far as they can be.

use std::ffi::{CStr, c_char};

use crate::status::{Failure, Status};

/// Refuses a pointer that cannot be the start of `len` values.
pub fn check<T>(name: &str, pointer: *const T, len: usize) -> Result<(), Failure> {
    if pointer.is_null() {
        return Err(Failure(Status::NullPointer, format!("`{name}` is null: give its address")));
    }
    if !pointer.is_aligned() {
        let message = format!("`{name}` is at {pointer:p}: align it to {} bytes", align_of::<T>());
        return Err(Failure(Status::InvalidArgument, message));
    }
    if len > isize::MAX as usize / size_of::<T>() {
        let message = format!("`{name}` cannot be {len} words long: give its length in words");
        return Err(Failure(Status::InvalidLength, message));
    }
    Ok(())
}

/// # Safety
/// A pointer that passes [`check`] is to `len` values, which nothing writes during `'a`.
pub unsafe fn slice<'a, T>(name: &str, pointer: *const T, len: usize) -> Result<&'a [T], Failure> {
    check(name, pointer, len)?;
    // SAFETY: the check and the caller cover each condition between them.
    Ok(unsafe { std::slice::from_raw_parts(pointer, len) })
}

/// # Safety
/// A pointer that passes [`check`] is to `len` words, which nothing else touches during `'a`.
pub unsafe fn slice_mut<'a>(
    name: &str,
    pointer: *mut u64,
    len: usize,
) -> Result<&'a mut [u64], Failure> {
    check(name, pointer, len)?;
    // SAFETY: the check and the caller cover each condition between them.
    Ok(unsafe { std::slice::from_raw_parts_mut(pointer, len) })
}

/// # Safety
/// The pointer is null, or is to text that ends in a zero.
pub unsafe fn text(name: &str, pointer: *const c_char) -> Result<String, Failure> {
    check(name, pointer, 1)?;
    // SAFETY: it is not null, and the caller vouches for the zero.
    Ok(unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned())
}
