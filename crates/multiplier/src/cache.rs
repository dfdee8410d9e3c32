//! The latest plans of the functions that have no object to keep one in.

use std::sync::{Arc, Mutex, PoisonError};

use ringmill_ntt_core::Result;

use crate::residues::{Residues, Spec};

/// The most plans kept, and the most of their `primes × degree`. Tables take up to 32 bytes for each
/// of those, so that is 128 MiB. The latest plan is kept whatever its size.
const MAX_PLANS: usize = 16;
const MAX_POINTS: usize = 1 << 22;

/// The plan for `spec`, made now unless it was used lately.
pub fn plan(spec: Spec) -> Result<Arc<Residues>> {
    /// The latest first.
    static PLANS: Mutex<Vec<(Spec, Arc<Residues>)>> = Mutex::new(Vec::new());
    let lock = || PLANS.lock().unwrap_or_else(PoisonError::into_inner);
    {
        let mut plans = lock();
        if let Some(index) = plans.iter().position(|(known, _)| *known == spec) {
            plans[..=index].rotate_right(1);
            return Ok(plans[0].1.clone());
        }
    }
    // Not under the lock, so that other sizes need not wait.
    let plan = Arc::new(Residues::new(&spec)?);
    let (mut plans, mut points) = (lock(), 0);
    plans.insert(0, (spec, plan.clone()));
    let fits = |(_, plan): &&(Spec, Arc<Residues>)| {
        points += plan.ring.limbs() * plan.ring.degree();
        points <= MAX_POINTS
    };
    let kept = plans.iter().take_while(fits).count().clamp(1, MAX_PLANS);
    plans.truncate(kept);
    Ok(plan)
}
