//! `ringmill mul`.

use std::fmt::Display;
use std::path::PathBuf;

use ringmill::{BigInt, BigUint, Device, Multiplier};

use crate::coefficients::{Coefficients, is_dash};
use crate::failure::{Failure, Result};
use crate::options::{DeviceOption, OutputOption, natural};
use crate::{output, progress};

#[derive(clap::Args)]
pub struct Args {
    /// A coefficient file, lowest degree first, or - for standard input
    a: PathBuf,
    /// The other factor
    b: PathBuf,
    /// Any integer from 2 up, in decimal or 0x hex
    #[arg(long, short = 'q', value_name = "Q", value_parser = natural, required_unless_present = "integers")]
    modulus: Option<BigUint>,
    /// Multiply two integers instead, one from each file
    #[arg(long, conflicts_with_all = ["modulus", "degree", "wrap"])]
    integers: bool,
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
    let device = args.device.open()?;
    let (a, b) = (Coefficients::read(&args.a)?, Coefficients::read(&args.b)?);
    progress::step("multiplying");
    match &args.modulus {
        Some(q) => polynomials(args, &device, q, [&a, &b]),
        None => write(args, &[integers(&device, a.only()?, b.only()?)?]),
    }
}

fn integers(device: &Device, x: &BigInt, y: &BigInt) -> Result<BigInt> {
    let magnitude = ringmill::mul_integers(device, x.magnitude(), y.magnitude())?;
    Ok(BigInt::from_biguint(x.sign() * y.sign(), magnitude))
}

fn polynomials(
    args: &Args,
    device: &Device,
    q: &BigUint,
    [a, b]: [&Coefficients; 2],
) -> Result<()> {
    let (in_a, in_b) = (a.length(args.degree)?, b.length(args.degree)?);
    if args.wrap != Wrap::None && in_a != in_b {
        return Err(Failure::new(format!(
            "{} has {in_a} coefficients and {} has {in_b}. A wrapped product needs one length: \
             give --degree to pad with zeros, or --wrap none",
            a.name, b.name
        )));
    }
    let (wrap, length) = match args.wrap {
        Wrap::Negacyclic => (ringmill::Wrap::Negacyclic, in_a),
        Wrap::Cyclic => (ringmill::Wrap::Cyclic, in_a),
        Wrap::None => (ringmill::Wrap::None, in_a.saturating_add(in_b - 1)),
    };
    let multiplier = Multiplier::new(device, in_a.max(in_b), q, wrap)?;
    if (q - 1u8).bits() <= 64 {
        write(args, &multiplier.mul_words(&a.words(q), &b.words(q))?[..length])
    } else {
        let [a, b] = [a, b].map(|file| Vec::from_iter(file.residues(q)));
        write(args, &multiplier.mul(&a, &b)?[..length])
    }
}

fn write<T: Display>(args: &Args, values: &[T]) -> Result<()> {
    progress::step("writing");
    output::write_lines(args.output.path.as_deref(), values)
}
