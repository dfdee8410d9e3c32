//! `ringmill ntt`.

use std::path::PathBuf;

use ringmill::{BigUint, Ntt, Ring};
use ringmill_ntt_core::memory::filled;

use crate::coefficients::Coefficients;
use crate::failure::{Failure, Result};
use crate::options::{DeviceOption, OutputOption, natural};
use crate::{output, progress};

#[derive(clap::Args)]
pub struct Args {
    /// A coefficient file, lowest degree first, or - for standard input
    a: PathBuf,
    /// A prime of at most 64 bits that is 1 mod 2N, in decimal or 0x hex
    #[arg(long, short = 'q', value_name = "Q", value_parser = natural)]
    modulus: BigUint,
    /// Take values in bit-reversed order back to coefficients
    #[arg(long)]
    inverse: bool,
    /// Pad a short file of coefficients with zeros to this length
    #[arg(long, short = 'n', value_name = "N", conflicts_with = "inverse")]
    degree: Option<usize>,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    output: OutputOption,
}

pub fn run(args: &Args) -> Result<()> {
    let (device, bits) = (args.device.open()?, args.modulus.bits());
    let q = u64::try_from(&args.modulus).map_err(|_| {
        Failure::new(format!("the modulus has {bits} bits: it may have at most 64"))
    })?;
    let a = Coefficients::read(&args.a)?;
    let n = a.degree(args.degree).map_err(|failure| {
        if !args.inverse {
            return failure;
        }
        // Zeros would not pad a spectrum: they would make it that of another polynomial.
        let (name, length) = (&a.name, a.values.len());
        Failure::new(format!(
            "{name} has length {length}, and a transform needs a power of two, at least 2. \
             --inverse takes the whole output of `ringmill ntt`"
        ))
    })?;
    progress::step("transforming");
    let padded = || -> Result<Vec<u64>> {
        let mut words = filled(0, n)?;
        words[..a.values.len()].copy_from_slice(&a.words(&args.modulus));
        Ok(words)
    };
    let result = if bits > 62 && device.name().starts_with("cpu") {
        let (ntt, mut words) = (Ntt::builder(n, q).device(&device).build()?, padded()?);
        if args.inverse { ntt.inverse(&mut words) } else { ntt.forward(&mut words) }?;
        words
    } else if args.inverse {
        Ring::new(&device, n, &[q])?.eval_batch(1, &padded()?)?.into_coeff()?.to_vec()?
    } else {
        Ring::new(&device, n, &[q])?.poly(&padded()?)?.into_eval()?.to_vec()?
    };
    output::write_lines(args.output.path.as_deref(), &result)
}
