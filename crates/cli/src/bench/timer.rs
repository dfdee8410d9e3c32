//! Timing work that a device may only queue.

use std::hint::black_box;
use std::time::{Duration, Instant};

use ringmill::{Device, Result};
use ringmill_ntt_core::backend::Activity;

const SAMPLES: usize = 5;

pub struct Timer {
    pub device: Device,
    pub budget: Duration,
}

/// What one call takes once it is warm.
pub struct Cost {
    pub seconds: f64,
    pub activity: Option<Activity>,
}

impl Timer {
    /// The median of five samples. Each makes many calls and then waits for the device once, so it is
    /// the kernels' time, or the time to launch them where that is longer. A call that takes the
    /// whole budget is timed once.
    pub fn cost<T>(&self, mut work: impl FnMut() -> Result<T>) -> Result<Cost> {
        let mut time = |calls: u32| -> Result<f64> {
            let start = Instant::now();
            for _ in 0..calls {
                black_box(work()?);
            }
            self.device.synchronize()?;
            Ok(start.elapsed().as_secs_f64() / f64::from(calls))
        };
        // The first call compiles kernels and fills the pool.
        time(1)?;
        let counted = || self.device.backend().activity();
        let (before, once) = (counted(), time(1)?);
        let activity = counted().zip(before).map(|(after, before)| after.since(before));
        let budget = self.budget.as_secs_f64();
        if once >= budget {
            return Ok(Cost { seconds: once, activity });
        }
        let calls = (budget / SAMPLES as f64 / once).clamp(1.0, 1e6) as u32;
        let mut samples = (0..SAMPLES).map(|_| time(calls)).collect::<Result<Vec<f64>>>()?;
        samples.sort_by(f64::total_cmp);
        Ok(Cost { seconds: samples[SAMPLES / 2], activity })
    }
}
