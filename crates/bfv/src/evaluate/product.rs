//! Products of ciphertexts.

use ringmill_ntt_core::backend::Form;
use ringmill_ntt_core::{Result, ensure};

use super::linear::check_lengths;
use super::{Encrypted, Shape, Sign};
use crate::RelinKey;
use crate::noise::Estimate;

impl Encrypted {
    /// `Σ aᵢ·bᵢ` with three components, rounded once.
    pub fn tensor(a: &[&Self], b: &[&Self]) -> Result<Self> {
        check_lengths(a.len(), b.len())?;
        let operands = || a.iter().chain(b).copied();
        let (first, shape @ Shape { level, .. }) = Self::common_shape(operands())?;
        ensure!(
            shape.components == 2,
            InvalidArgument,
            "an operand is itself an unrelinearized product: call `relinearize` on it first"
        );
        // The product starts from coefficients, so no operand is transformed for its sake.
        let transformed = operands().all(|x| x.form == Form::Eval && x.level() == level);
        let form = if transformed { Form::Eval } else { Form::Coeff };
        let pairs = a.iter().zip(b).map(|(a, b)| Ok((a.at(level, form)?, b.at(level, form)?)));
        let pairs = pairs.collect::<Result<Vec<_>>>()?;

        let context = &first.context;
        let (sources, figures) = (context.params().sources(), context.params().level(level));
        let noise = (pairs.iter())
            .flat_map(|(a, b)| [a.noise, b.noise.with_independent(figures.rescale)])
            .map(|noise| noise.times_ciphertext(sources))
            .fold(Estimate::ZERO, Estimate::plus)
            .with_independent(sources.rounding(3) * figures.unit);
        let terms: Vec<_> = pairs.iter().map(|(a, b)| (a.buffer.view(), b.buffer.view())).collect();
        Self::make(context, Shape { components: 3, form: Form::Coeff, ..shape }, noise, |out| {
            context.device().tensor(context.evaluation().tensor(level)?, out, &terms, form)
        })
    }

    /// Folds the third component, if there is one, into the other two.
    pub fn relinearize(&self, key: &RelinKey) -> Result<Self> {
        let (context, level) = (&self.context, self.level());
        context.check_same(&key.context, "relinearization key")?;
        if self.components == 2 {
            return Ok(self.clone());
        }
        ensure!(
            self.components == 3,
            InvalidArgument,
            "a ciphertext of {} components cannot be relinearized or multiplied, for the key covers \
             only s²: relinearize after each product in the library that made it",
            self.components
        );
        let plan = context.evaluation().key_switch(level)?;
        let noise = self.noise.with_independent(context.params().level(level).key_switch);
        let noise = noise.under(key.pairs.tag);
        Self::make(context, Shape { components: 2, ..self.shape() }, noise, |out| {
            let (key, addend) =
                (key.pairs.for_plan(plan), self.buffer.view().part(0, 2 * self.count()));
            context.device().key_switch(plan, out, self.component(2), key, Some(addend), self.form)
        })?
        .without_spent_primes()
    }

    /// `Σ aᵢ·bᵢ`, with one key switch.
    pub fn dot(a: &[&Self], b: &[&Self], key: &RelinKey) -> Result<Self> {
        let linear =
            |xs: &[&Self]| xs.iter().map(|x| x.relinearize(key)).collect::<Result<Vec<_>>>();
        let (a, b) = (linear(a)?, linear(b)?);
        Self::tensor(&Vec::from_iter(&a), &Vec::from_iter(&b))?.relinearize(key)
    }

    pub fn mul(&self, other: &Self, key: &RelinKey) -> Result<Self> {
        let (a, b) = (self.relinearize(key)?, other.relinearize(key)?);
        Self::tensor(&[&a], &[&b])?.relinearize(key)
    }

    /// Takes the squares from the lowest up, which keeps the depth at `⌈log₂ exponent⌉`.
    pub fn pow(&self, exponent: u64, key: &RelinKey) -> Result<Self> {
        let mut square = self.relinearize(key)?;
        if exponent == 0 {
            square.mul_scalar(0)?;
            return square.with(|zero| zero.add_scalar(Sign::Plus, 1));
        }
        let lowest = exponent.trailing_zeros();
        for _ in 0..lowest {
            square = square.mul(&square, key)?;
        }
        let mut result = square.clone();
        for bit in lowest + 1..=exponent.ilog2() {
            square = square.mul(&square, key)?;
            if exponent >> bit & 1 == 1 {
                result = result.mul(&square, key)?;
            }
        }
        Ok(result)
    }
}
