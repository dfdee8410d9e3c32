//! A sum of word-by-word products.

use crate::backend::RingPlan;
use crate::memory::{View, ViewMut};
use crate::{Device, Result, ensure};

/// `out = Σ a · b`, word by word.
#[non_exhaustive]
pub struct Dot<'a> {
    device: &'a Device,
    /// The prime of each limb.
    pub ring: &'a RingPlan,
    /// The result.
    pub out: ViewMut<'a>,
    /// Each `(a, b)`. There is at least one.
    pub terms: &'a [(View<'a>, View<'a>)],
}

impl Dot<'_> {
    /// One product, then one multiply-accumulate for each further term.
    pub fn with_primitives(self) -> Result<()> {
        let Self { device, ring, mut out, terms } = self;
        device.multiply(ring, out.reborrow(), Some(terms[0].0), terms[0].1)?;
        for &(a, b) in &terms[1..] {
            device.multiply_accumulate(ring, out.reborrow(), Some(a), b)?;
        }
        Ok(())
    }
}

impl Device {
    /// Internal. Checks the arguments of a [`Dot`] and runs it.
    #[doc(hidden)]
    pub fn dot(
        &self,
        ring: &RingPlan,
        out: ViewMut<'_>,
        terms: &[(View<'_>, View<'_>)],
    ) -> Result<()> {
        ensure!(!terms.is_empty(), InvalidLength, "a dot product needs at least one term");
        self.check_operands(ring, &out, terms.iter().flat_map(|&(a, b)| [a, b]))?;
        let call = Dot { device: self, ring, out, terms };
        if self.is_fused() { self.backend().dot(call) } else { call.with_primitives() }
    }
}
