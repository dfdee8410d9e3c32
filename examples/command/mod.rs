//! What the applications' command lines have in common.

use std::process::ExitCode;

use anyhow::Result;
use ringmill::Device;

#[derive(clap::Args)]
pub struct OnDevice {
    /// Where to compute; `ringmill devices` lists the names
    #[arg(long, default_value = "auto", global = true)]
    device: String,
}

impl OnDevice {
    pub fn open(&self) -> Result<Device> {
        Ok(ringmill::device(&self.device)?)
    }
}

/// Parses the arguments and runs. A failure is one line on standard error, and exit status 1.
pub fn main<A: clap::Parser>(run: impl FnOnce(A) -> Result<()>) -> ExitCode {
    run(A::parse()).map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// A number of bytes, in decimal units.
pub fn size(bytes: usize) -> String {
    match bytes {
        ..1_000_000 => format!("{:.1} KB", bytes as f64 / 1e3),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.2} GB", bytes as f64 / 1e9),
    }
}
