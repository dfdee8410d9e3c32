//! Options that several subcommands share.

use std::path::PathBuf;

use num_bigint::BigUint;
use ringmill::Device;

use crate::coefficients;
use crate::failure::Result;

#[derive(clap::Args)]
pub struct DeviceOption {
    /// A name from `ringmill devices`; auto is $RINGMILL_DEVICE if set, else cpu
    #[arg(long, value_name = "D", default_value = "auto")]
    device: String,
}

impl DeviceOption {
    pub fn open(&self) -> Result<Device> {
        Ok(ringmill::device(&self.device)?)
    }
}

#[derive(clap::Args)]
pub struct OutputOption {
    /// Write here instead of to standard output; the file is replaced only on success
    #[arg(long = "output", short = 'o', value_name = "FILE")]
    pub path: Option<PathBuf>,
}

/// Reads a modulus.
pub fn natural(text: &str) -> Result<BigUint, String> {
    (coefficients::natural(text)).ok_or_else(|| "expected digits, in decimal or 0x hex".to_owned())
}
