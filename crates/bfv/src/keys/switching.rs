//! Keys that switch a ciphertext from one secret to another.

use ringmill_ntt_core::Result;
use ringmill_ntt_core::composite::KeySwitchPlan;
use ringmill_ntt_core::memory::View;

use super::{Pairs, SecretKey};
use crate::context::Conversion;

impl Pairs {
    /// For each digit, `(e − a·to + g·from, a)` modulo `PQ`, on the evaluation device. The gadget `g`
    /// is `P·2^shift` modulo the digit's primes and 0 modulo the others.
    pub(super) fn switching(owner: &SecretKey, from: View<'_>, to: View<'_>) -> Result<Self> {
        let context = &owner.context;
        let (side, params) = (context.secret(), context.params());
        let (device, ring, special) = (side.device(), side.key_ring(), params.special_primes());
        let digits = &side.key_switch(params.top())?.digits;
        let mut sampler = context.sampler()?;
        let seed = sampler.seed();
        let mut key = side.buffer(2 * digits.len(), ring.limbs())?;
        let mut sum = side.secret_buffer(1, ring.limbs())?;
        let mut term = side.secret_buffer(1, ring.limbs())?;
        for (index, digit) in digits.iter().enumerate() {
            let error = side.secret_rows(1, |words| sampler.error(words))?;
            side.convert(
                Conversion::Sample { special: true },
                sum.view_mut()?,
                error.view(),
                None,
            )?;
            device.forward(&ring, sum.view_mut()?, None)?;

            let limbs = special.len() + digit.limbs.start..special.len() + digit.limbs.end;
            let factors = || special.iter().copied().chain([1 << digit.shift]);
            let gadget: Vec<_> =
                limbs.clone().map(|i| ring.modulus(i).product(factors())).collect();
            let part = ring.slice(limbs.clone());
            let from = from.limbs(limbs.clone());
            device.scale(&part, term.view_mut()?.limbs(limbs.clone()), Some(from), &gadget)?;
            device.add(
                &part,
                sum.view_mut()?.limbs(limbs.clone()),
                None,
                term.view().limbs(limbs),
            )?;

            side.expand(&seed, &ring, &mut key, 2 * index + 1)?;
            device.multiply(
                &ring,
                term.view_mut()?,
                Some(key.view().part(2 * index + 1, 1)),
                to,
            )?;
            device.subtract(
                &ring,
                key.view_mut()?.part(2 * index, 1),
                Some(sum.view()),
                term.view(),
            )?;
        }
        Ok(Self { buffer: context.evaluation().fetch(&key)?, seed: Some(seed), tag: owner.tag })
    }

    /// The digits and primes of a switching key that the level of `plan` uses.
    pub fn for_plan(&self, plan: &KeySwitchPlan) -> View<'_> {
        self.buffer.view().polys(0..2 * plan.digits.len()).limbs(0..plan.extended.limbs())
    }
}
