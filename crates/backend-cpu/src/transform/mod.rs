//! One transform on host memory.
//!
//! `stages` works on registers, `passes` on memory, and `schedule` orders the passes over `tables`.

mod passes;
mod schedule;
mod stages;
mod tables;
mod tiny;

pub use passes::{Passes, compile};
use ringmill_ntt_core::Result;
use ringmill_ntt_core::arithmetic::TransformSpec;
use schedule::{Job, Scheduled};
use tiny::Tiny;

use crate::aligned::with_scratch;
use crate::isa::{Isa, Kernels};

/// The largest degree.
pub const MAX_DEGREE: usize = 1 << 20;

/// A planned transform. Each method writes `n` words below `q`. It reads any `n` words, from
/// `source` if that is given, and otherwise from where it writes.
pub enum Transform<W> {
    Scheduled(Scheduled<W>),
    Tiny(Tiny),
}

impl<W: Kernels> Transform<W> {
    /// On the widest lanes, up to those of `isa`, that the degree can fill.
    pub fn new(isa: Isa, spec: &TransformSpec) -> Result<Self> {
        let passes = isa
            .and_narrower()
            .filter_map(|isa| W::passes(isa, spec.modulus()));
        match passes
            .into_iter()
            .find(|passes| 2 * passes.tail_len() <= spec.degree())
        {
            Some(passes) => Scheduled::new(passes, spec).map(Self::Scheduled),
            None => Ok(Self::Tiny(Tiny::new(spec))),
        }
    }

    pub fn forward(&self, words: &mut [W], source: Option<&[W]>) {
        self.run(Job::Forward, words, source);
    }

    pub fn inverse(&self, words: &mut [W], source: Option<&[W]>) {
        self.run(Job::Inverse, words, source);
    }

    /// The product with a polynomial whose forward transform is `spectrum`, in words below `q`.
    pub fn mul_by_spectrum(&self, words: &mut [W], source: Option<&[W]>, spectrum: &[W]) {
        self.run(Job::Product(spectrum), words, source);
    }

    /// The product with `other`. If that is `secret`, its transform is wiped afterwards.
    pub fn mul(
        &self,
        words: &mut [W],
        source: Option<&[W]>,
        other: &[W],
        secret: bool,
    ) -> Result<()> {
        with_scratch(other.len(), secret, |spectrum| {
            self.forward(spectrum, Some(other));
            self.mul_by_spectrum(words, source, spectrum);
        })
    }

    fn run(&self, job: Job<'_, W>, words: &mut [W], source: Option<&[W]>) {
        match self {
            Self::Scheduled(transform) => transform.run(job, words, source),
            Self::Tiny(transform) => transform.run(job, words, source),
        }
    }
}
