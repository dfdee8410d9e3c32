//! Coefficient files: integers of any size, lowest degree first, however they were saved.
//!
//! A file is read in four steps: [`encoding`] makes it text, [`scan`] finds the numbers and what
//! parts them, [`number`] gives each its value, and [`layout`] refuses arrangements that could
//! mean something other than a flat list.

mod encoding;
mod layout;
mod number;
mod scan;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::path::Path;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use crate::failure::{Failure, Result};
use crate::{output, progress};

pub use number::natural;

/// The contents of one file.
pub struct Coefficients {
    /// What to call the file in a message.
    pub name: String,
    /// At least one value.
    pub values: Vec<BigInt>,
}

/// Something to tell the user about one line, counted from 1.
#[derive(Debug)]
struct Remark {
    line: usize,
    text: String,
}

impl Remark {
    fn new(line: usize, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { line, text }
    }
}

/// Whether `path` stands for a standard stream.
pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Coefficients {
    /// Reads a file, or standard input for `-`. Notes go to standard error.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, bytes) = if is_dash(path) {
            let mut bytes = Vec::new();
            let read = std::io::stdin().read_to_end(&mut bytes);
            ("standard input".to_owned(), read.map(|_| bytes))
        } else {
            (path.display().to_string(), std::fs::read(path))
        };
        let bytes = bytes.map_err(|cause| Failure::new(format!("cannot read {name}: {cause}")))?;
        progress::step(format!("reading {name}"));
        let place = |remark: &Remark| format!("{name}:{}: {}", remark.line, remark.text);
        let (values, notes) = parse(&bytes).map_err(|fault| Failure::new(place(&fault)))?;
        for note in &notes {
            output::note(&place(note));
        }
        Ok(Self { name, values })
    }

    /// The number of values, once padded to `--degree` if that was given.
    pub fn length(&self, degree: Option<usize>) -> Result<usize> {
        let (name, count) = (&self.name, self.values.len());
        match degree {
            Some(degree) if degree < count => Err(Failure::new(format!(
                "{name} has {count} coefficients, more than --degree {degree}: raise it"
            ))),
            _ => Ok(degree.unwrap_or(count)),
        }
    }

    /// The same, as the degree of a transform. The ring judges a degree that the user gave.
    pub fn degree(&self, degree: Option<usize>) -> Result<usize> {
        let (name, n) = (&self.name, self.length(degree)?);
        if degree.is_none() && (n < 2 || !n.is_power_of_two()) {
            let next = n.next_power_of_two().max(2);
            return Err(Failure::new(format!(
                "{name} has length {n}, and a transform needs a power of two, at least 2. \
                 --degree {next} pads it with zeros"
            )));
        }
        Ok(n)
    }

    /// The values in `[0, modulus)`.
    pub fn residues(&self, modulus: &BigUint) -> impl Iterator<Item = BigUint> {
        let modulus = BigInt::from(modulus.clone());
        self.values.iter().map(move |value| value.mod_floor(&modulus).into_parts().1)
    }

    /// The same, for a modulus up to 2^64.
    pub fn words(&self, modulus: &BigUint) -> Vec<u64> {
        self.residues(modulus)
            .map(|residue| residue.iter_u64_digits().next().unwrap_or(0))
            .collect()
    }

    /// The file's one value.
    pub fn only(&self) -> Result<&BigInt> {
        match &self.values[..] {
            [value] => Ok(value),
            values => Err(Failure::new(format!(
                "{} has {} numbers, and --integers takes one from each file. Write a long one with no \
                 spaces, commas or line breaks",
                self.name,
                values.len()
            ))),
        }
    }
}

/// The values in `bytes` and any notes on them, or the first fault.
fn parse(bytes: &[u8]) -> Result<(Vec<BigInt>, Vec<Remark>), Remark> {
    let text = encoding::decode(bytes)?;
    let scan = scan::scan(&text)?;
    let values = (scan.entries.iter())
        .map(|entry| number::parse(entry.text).map_err(|cause| Remark::new(entry.line, cause)))
        .collect::<Result<Vec<_>, _>>()?;
    layout::check(&scan)?;
    let skipped = |&(line, title): &(usize, &str)| {
        Remark::new(line, format!("skipped the title {}", quote(title)))
    };
    let mut notes: Vec<Remark> = scan.titles.iter().map(skipped).collect();
    notes.extend(layout::rounded_by_a_spreadsheet(&scan.entries));
    Ok((values, notes))
}

/// A piece of the file, made short and printable for a message.
fn quote(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut shown = String::new();
    for c in text.chars().take(LONGEST) {
        if c.is_control() {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    let more = text.chars().nth(LONGEST).map_or("", |_| "…");
    format!("`{shown}{more}`")
}
