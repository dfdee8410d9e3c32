//! The scheme, through its public API, against plain integer arithmetic.

mod clear;
mod operations;
mod party;
