//! The product of polynomials in coefficient form.

use super::temporary;
use crate::backend::RingPlan;
use crate::memory::{View, ViewMut};
use crate::{Device, Result};

/// `out = a · b` in the ring, all in coefficient form.
#[non_exhaustive]
pub struct Product<'a> {
    device: &'a Device,
    /// The ring.
    pub ring: &'a RingPlan,
    /// The result.
    pub out: ViewMut<'a>,
    /// The first operand, or `None` if it is `out`.
    pub a: Option<View<'a>>,
    /// The second operand.
    pub b: View<'a>,
}

impl Product<'_> {
    /// Two forward transforms, a pointwise product and an inverse transform.
    pub fn with_primitives(self) -> Result<()> {
        let Self { device, ring, mut out, a, b } = self;
        let mut spectrum = temporary(ring, b.layout().polys, b.is_secret())?;
        device.forward(ring, spectrum.view_mut()?, Some(b))?;
        device.forward(ring, out.reborrow(), a)?;
        device.multiply(ring, out.reborrow(), None, spectrum.view())?;
        device.inverse(ring, out, None)
    }
}

impl Device {
    /// Internal. Checks the arguments of a [`Product`] and runs it.
    #[doc(hidden)]
    pub fn product(
        &self,
        ring: &RingPlan,
        out: ViewMut<'_>,
        a: Option<View<'_>>,
        b: View<'_>,
    ) -> Result<()> {
        self.check_operands(ring, &out, a.into_iter().chain([b]))?;
        let call = Product { device: self, ring, out, a, b };
        if self.is_fused() { self.backend().product(call) } else { call.with_primitives() }
    }
}
