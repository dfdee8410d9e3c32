//! The scheme, through its public API, against plain integer arithmetic.

mod circuits;
mod clear;
mod conversion;
mod devices;
mod foreign;
mod noise;
mod operations;
mod party;
mod planner;
mod refusals;
mod spy;
mod stored;
