//! The C library: transforms and products on any device. `docs/c-library.md` is its manual, and the
//! script `generate` writes `include/ringmill.h` from the comments here.
//!
//! - `plan`: the functions that compute.
//! - `status`: codes, messages, and the guard that stops a panic.
//! - `pointer`: the checks on what C passes.

#![expect(unsafe_code, reason = "the whole crate is a foreign interface")]

mod plan;
mod pointer;
mod status;
