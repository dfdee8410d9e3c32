//! Evaluation, written once for a batch. A single ciphertext is a batch of one.

mod align;
mod expand;
mod flood;
mod linear;
mod polynomial;
mod product;
mod rotate;

use std::fmt;

use ringmill_ntt_core::Result;
use ringmill_ntt_core::backend::{Form, RingPlan};
use ringmill_ntt_core::memory::{Buffer, View, ViewMut};

pub(crate) use align::Shape;
pub(crate) use expand::expansion_levels;
pub(crate) use linear::Sign;
pub(crate) use polynomial::run_len;

use crate::Context;
use crate::noise::Estimate;
use crate::sample::Seed;

/// The most components of a ciphertext, as in SEAL.
pub(crate) const MAX_COMPONENTS: usize = 16;

/// Ciphertexts that agree in level, form and number of components.
#[derive(Clone)]
pub(crate) struct Encrypted {
    pub context: Context,
    /// `[component][ciphertext]` polynomials, on the evaluation device.
    pub buffer: Buffer,
    /// 2, or 3 in a product that is not yet relinearized. Another library may give more.
    pub components: usize,
    pub form: Form,
    /// The worst of the batch.
    pub noise: Estimate,
    /// Present while the second component of a single ciphertext is the expansion of this seed.
    pub seed: Option<Seed>,
}

impl Encrypted {
    pub fn polys(&self) -> usize {
        self.buffer.layout().polys
    }

    pub fn count(&self) -> usize {
        self.polys() / self.components
    }

    pub fn level(&self) -> usize {
        self.buffer.layout().limbs
    }

    fn ring(&self) -> RingPlan {
        self.context.evaluation().ring(self.level())
    }

    pub fn component(&self, index: usize) -> View<'_> {
        self.buffer.view().part(index, self.count())
    }

    /// New ciphertexts of this shape, whose words `write` must fill.
    pub fn make(
        context: &Context,
        shape: Shape,
        noise: Estimate,
        write: impl FnOnce(ViewMut<'_>) -> Result<()>,
    ) -> Result<Self> {
        let Shape { components, count, level, form } = shape;
        let mut buffer = context.evaluation().buffer(components * count, level)?;
        write(buffer.view_mut()?)?;
        Ok(Self { context: context.clone(), buffer, components, form, noise, seed: None })
    }

    /// Brings `self` to `shape`, then has `write` change its words and `grow` its noise.
    ///
    /// `write` gets the output and the input, which is `None` when the two are the same memory.
    /// Nothing is written to `self` before all that can be refused has passed.
    fn update(
        &mut self,
        shape: Shape,
        grow: impl FnOnce(Estimate) -> Estimate,
        write: impl FnOnce(ViewMut<'_>, Option<View<'_>>) -> Result<()>,
    ) -> Result<()> {
        if self.shape() != shape {
            let mut aligned = self.to_shape(shape)?;
            aligned.update(shape, grow, write)?;
            *self = aligned;
        } else if self.buffer.is_shared() {
            let input = Some(self.buffer.view());
            *self = Self::make(&self.context, shape, grow(self.noise), |out| write(out, input))?;
        } else {
            write(self.buffer.view_mut()?, None)?;
            (self.noise, self.seed) = (grow(self.noise), None);
        }
        Ok(())
    }

    /// The result of an in-place operation on a clone, which reads `self` and copies nothing.
    pub fn with(&self, operation: impl FnOnce(&mut Self) -> Result<()>) -> Result<Self> {
        let mut result = self.clone();
        operation(&mut result)?;
        Ok(result)
    }
}

impl fmt::Debug for Encrypted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} × {} components, level {}, ", self.count(), self.components, self.level())?;
        match self.estimated_budget() {
            Some(bits) => write!(f, "about {bits} bits of budget, {:?}", self.context),
            None => write!(f, "unknown noise, {:?}", self.context),
        }
    }
}
