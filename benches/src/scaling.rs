//! How ringmill's own time changes with threads and with size. Each race's ratio is its second
//! runner's time over its first's.

use ringmill::{Device, Ntt, Ring, ntt_primes};

use crate::bfv::{Ours, SIZES};
use crate::race::runner;
use crate::{Race, Result, pool, random_words};

/// `job` on two threads, and on one.
fn on_threads<T: Send>(
    name: &'static str,
    job: impl Fn() -> ringmill::Result<T> + Send + Sync + 'static,
) -> Result<Race<'static>> {
    let job = std::sync::Arc::new(job);
    let on = |threads| {
        let (pool, job) = (pool(threads)?, job.clone());
        Result::Ok(runner(format!("{threads} threads"), move || pool.install(&*job).expect(name)))
    };
    Ok(Race { name, runners: [on(2)?, on(1)?] })
}

/// The product of `count` pairs of polynomials over one 50-bit prime.
fn products(name: &'static str, device: &Device, count: usize, n: usize) -> Result<Race<'static>> {
    let primes = ntt_primes(n, 50, 1)?;
    let ring = Ring::new(device, n, &primes)?;
    let batch = || ring.batch(count, &random_words(count * n, primes[0]));
    let (a, b) = (batch()?, batch()?);
    on_threads(name, move || a.mul(&b))
}

/// Jobs on two threads and on one.
pub fn threads(device: &Device) -> Result<Vec<Race<'static>>> {
    let ours = Ours::new(device, SIZES[2], &[1, 2, 3])?;
    Ok(vec![
        products("256 products, n = 4096", device, 256, 4096)?,
        products("one product, n = 2^20", device, 1, 1 << 20)?,
        products("one product, n = 4096", device, 1, 4096)?,
        on_threads("BFV multiply and relinearize, n = 16384", move || ours.multiply())?,
    ])
}

/// Forward, then inverse, at 2^14 and at `2^large`. Both runners do the same `n · log n`, to within 1%.
pub fn sizes(device: &Device, bits: u32, large: usize) -> Result<[Race<'static>; 2]> {
    type Step = fn(&Ntt, &mut [u64]) -> ringmill::Result<()>;
    let race = |name, step: Step| {
        let at = |log: usize| {
            let q = ntt_primes(1 << log, bits, 1)?[0];
            let (ntt, mut words) =
                (Ntt::builder(1 << log, q).device(device).build()?, random_words(1 << log, q));
            let repeats = (large << large).max(140 << 20) / (log << log);
            Result::Ok(runner(format!("2^{log}"), move || {
                (0..repeats).try_for_each(|_| step(&ntt, &mut words))
            }))
        };
        Result::Ok(Race { name, runners: [at(14)?, at(large)?] })
    };
    Ok([race("forward", Ntt::forward)?, race("inverse", Ntt::inverse)?])
}
