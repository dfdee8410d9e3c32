//! `ringmill ntt`.

use std::path::PathBuf;

use ringmill::Ring;

use crate::coefficients::Coefficients;
use crate::failure::{Failure, Result};
use crate::options::{DeviceOption, ModulusOption, OutputOption};
use crate::{output, progress};

#[derive(clap::Args)]
pub struct Args {
    /// A coefficient file, lowest degree first, or - for standard input
    a: PathBuf,
    #[command(flatten)]
    modulus: ModulusOption,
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
    let (device, q) = (args.device.open()?, args.modulus.word()?);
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
    let ring = Ring::new(&device, n, &[q])?;
    let words = a.residues(q, n);
    let result = if args.inverse {
        ring.eval_batch(1, &words)?.into_coeff()?.to_vec()?
    } else {
        ring.poly(&words)?.into_eval()?.to_vec()?
    };
    output::write_lines(args.output.path.as_deref(), &result)
}
