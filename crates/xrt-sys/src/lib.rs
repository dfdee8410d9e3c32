//! The functions of XRT's C API that ringmill calls. [`Xrt::new`] loads them from `libxrt_coreutil`, so
//! building needs neither XRT nor libclang.
//!
//! The script `generate` writes the bindings from XRT's headers. `xrtRunSetArg` is variadic, so it is a
//! field of [`Xrt`] and not a method.

#[allow(missing_docs, non_camel_case_types, non_snake_case)]
#[allow(unsafe_code, unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]
mod bindings;

pub use bindings::*;
