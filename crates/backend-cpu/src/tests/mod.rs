//! Tests that need the portable models, which only test builds have.

mod bounds;
mod fields;
mod kernels;
