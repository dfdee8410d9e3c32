//! `ringmill mul`.

use std::path::PathBuf;

use ringmill::Ring;

use crate::coefficients::{Coefficients, is_dash};
use crate::failure::{Failure, Result};
use crate::options::{DeviceOption, ModulusOption, OutputOption};
use crate::{output, progress};

#[derive(clap::Args)]
pub struct Args {
    /// A coefficient file, lowest degree first, or - for standard input
    a: PathBuf,
    /// The other factor
    b: PathBuf,
    #[command(flatten)]
    modulus: ModulusOption,
    /// Pad short files with zeros to this length
    #[arg(long, short = 'n', value_name = "N")]
    degree: Option<usize>,
    /// What becomes of terms of degree N and above
    #[arg(long, value_enum, default_value = "negacyclic")]
    wrap: Wrap,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    output: OutputOption,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Wrap {
    /// Reduce modulo x^N + 1
    Negacyclic,
    /// Reduce modulo x^N - 1
    Cyclic,
    /// Keep them: the whole product
    None,
}

pub fn run(args: &Args) -> Result<()> {
    if is_dash(&args.a) && is_dash(&args.b) {
        let message = "standard input can be read only once: name a file for A or B";
        return Err(Failure::Usage(message.into()));
    }
    let (device, q) = (args.device.open()?, args.modulus.word()?);
    let (a, b) = (Coefficients::read(&args.a)?, Coefficients::read(&args.b)?);
    let (n, length) = sizes(args, &a, &b)?;
    progress::step("multiplying");
    let ring = match args.wrap {
        Wrap::Negacyclic => Ring::new(&device, n, &[q])?,
        Wrap::Cyclic => Ring::builder(n, &[q]).cyclic().build(&device)?,
        Wrap::None => (Ring::builder(n, &[q]).cyclic().build(&device)).map_err(|error| {
            Failure::new(format!(
                "a product of {length} coefficients is padded to {n}, but {error}"
            ))
        })?,
    };
    let product = ring.poly(&a.residues(q, n))?.mul(&ring.poly(&b.residues(q, n))?)?;
    output::write_lines(args.output.path.as_deref(), &product.to_vec()?[..length])
}

/// The degree of the ring, and the number of coefficients in the product.
fn sizes(args: &Args, a: &Coefficients, b: &Coefficients) -> Result<(usize, usize)> {
    if args.wrap == Wrap::None {
        let length = a.length(args.degree)?.saturating_add(b.length(args.degree)? - 1);
        // Nothing wraps in a ring that holds the whole product.
        let n = length.checked_next_power_of_two().unwrap_or(length);
        return Ok((n.max(2), length));
    }
    let (in_a, in_b) = (a.length(args.degree)?, b.length(args.degree)?);
    if in_a != in_b {
        return Err(Failure::new(format!(
            "{} has {in_a} coefficients and {} has {in_b}. A wrapped product needs one length: \
             give --degree to pad with zeros, or --wrap none",
            a.name, b.name
        )));
    }
    a.degree(args.degree).map(|n| (n, n))
}
