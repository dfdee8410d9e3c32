//! `FieldNtt` beside p3-dft and ark-poly. Results must agree.

use std::time::Instant;

use ringmill::{Device, Field, FieldNtt};

use crate::foreign::{Job, Library};
use crate::race::runner;
use crate::{Race, Result, random_words};

const PLONKY3: [&str; 4] =
    ["Radix2Bowers", "Radix2Dit", "Radix2DitParallel", "Radix2DFTSmallBatch"];

/// The forward transform of `batch` polynomials, beside the fastest of p3-dft's methods for Goldilocks,
/// and otherwise ark-poly. Ours is in natural order if `natural`.
pub fn race(
    device: &Device,
    peers: Library,
    field: &Field,
    [n, batch]: [usize; 2],
    natural: bool,
) -> Result<Race<'static>> {
    let (width, builder) = (field.words(), FieldNtt::builder(field, n));
    let top = field.modulus().iter_u64_digits().next_back().unwrap_or_default();
    let mut words = random_words(batch * n * width, u64::MAX);
    words.chunks_mut(width).for_each(|element| element[width - 1] %= top);
    let (mut ours, mut expected) = (builder.clone().natural_order().build(device)?, words.clone());
    ours.forward(&mut expected)?;
    if !natural {
        ours = builder.build(device)?;
    }

    let mut fastest: Option<(f64, &str, Job)> = None;
    for name in if width == 1 { &PLONKY3[..] } else { &["ark-poly"] } {
        let mut job = peers.job(name, batch, &words, &expected)?;
        let trials = (0..if width == 1 { 3 } else { 0 }).map(|_| {
            let start = Instant::now();
            job.run();
            start.elapsed().as_secs_f64()
        });
        let seconds = trials.fold(f64::MAX, f64::min);
        if fastest.as_ref().is_none_or(|(best, ..)| seconds < *best) {
            fastest = Some((seconds, name, job));
        }
    }
    let (_, name, mut job) = fastest.ok_or("no peer")?;
    Ok(Race {
        name: "field transform",
        runners: [
            runner("ringmill", move || ours.forward(&mut words)),
            runner(name, move || job.run()),
        ],
    })
}
