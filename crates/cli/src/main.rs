//! The `ringmill` command. Each subcommand has a module with its arguments and its `run`.

mod bench;
mod check;
mod coefficients;
mod devices;
mod failure;
mod mul;
mod ntt;
mod options;
mod output;
mod params;
mod progress;

use std::process::ExitCode;

use clap::Parser;

/// Exact polynomial multiplication by NTT, on any device.
#[derive(Parser)]
#[command(name = "ringmill", version)]
enum Command {
    /// Multiply two polynomials modulo Q, or two integers
    Mul(mul::Args),
    /// Apply the negacyclic transform, or its inverse
    Ntt(ntt::Args),
    /// List the devices on this machine
    Devices,
    /// Compare every operation of a device with the reference
    Check(check::Args),
    /// Time transforms, field transforms and BFV on a device
    Bench(bench::Args),
    /// Plan BFV parameters, and print their sizes and security
    Params(params::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Mul(args) => mul::run(&args),
        Command::Ntt(args) => ntt::run(&args),
        Command::Devices => devices::run(),
        Command::Check(args) => check::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Params(args) => params::run(&args),
    };
    progress::step("");
    outcome.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
