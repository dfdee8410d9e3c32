//! Bringing operands to one level, form and size.

use std::ops::Range;

use ringmill_ntt_core::backend::Form;
use ringmill_ntt_core::{Error, ErrorKind, Result, ensure};

use super::Encrypted;
use crate::context::Conversion;
use crate::noise::{DROP_BITS, Estimate, Magnitude};

/// All about ciphertexts but their words and noise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape {
    pub components: usize,
    pub count: usize,
    pub level: usize,
    pub form: Form,
}

impl Encrypted {
    pub fn shape(&self) -> Shape {
        Shape {
            components: self.components,
            count: self.count(),
            level: self.level(),
            form: self.form,
        }
    }

    /// The shape that all `operands` can take, and the first of them. It is transformed if any
    /// operand that keeps its level is.
    pub(super) fn common_shape<'a>(
        operands: impl IntoIterator<Item = &'a Self>,
    ) -> Result<(&'a Self, Shape)> {
        let mut operands = operands.into_iter();
        let first = operands.next().ok_or_else(|| {
            Error::new(ErrorKind::InvalidLength, "there are no ciphertexts: give at least one")
        })?;
        let mut shape = first.shape();
        for x in operands {
            first.context.check_same(&x.context, "ciphertext")?;
            ensure!(
                x.count() == shape.count || x.count().min(shape.count) == 1,
                Mismatch,
                "the batches hold {} and {} ciphertexts: they must be of one length, or one of length 1",
                shape.count,
                x.count()
            );
            if x.level() < shape.level || x.level() == shape.level && x.form == Form::Eval {
                (shape.level, shape.form) = (x.level(), x.form);
            }
            shape.components = shape.components.max(x.components);
            shape.count = shape.count.max(x.count());
        }
        Ok((first, shape))
    }

    /// The same plaintexts in a shape from [`Self::common_shape`].
    pub(super) fn to_shape(&self, shape: Shape) -> Result<Self> {
        let x = self.at(shape.level, shape.form)?;
        if x.shape() == shape {
            return Ok(x);
        }
        let device = self.context.device();
        Self::make(&self.context, shape, x.noise, |mut out| {
            (0..shape.components).try_for_each(|index| {
                let out = out.reborrow().part(index, shape.count);
                if index < x.components {
                    device.copy(out, x.component(index))
                } else {
                    device.zero(out)
                }
            })
        })
    }

    /// The same plaintexts at a level no higher than the present one, and in `form`.
    pub fn at(&self, level: usize, form: Form) -> Result<Self> {
        let mut x = self.clone();
        if level < x.level() {
            x.set_form(Form::Coeff)?;
            x = x.drop_primes(level)?;
        }
        x.set_form(form)?;
        Ok(x)
    }

    pub fn set_form(&mut self, form: Form) -> Result<()> {
        if self.form != form {
            let ring = self.ring();
            self.update(
                self.shape(),
                |noise| noise,
                |out, input| match form {
                    Form::Eval => ring.device().forward(&ring, out, input),
                    Form::Coeff => ring.device().inverse(&ring, out, input),
                },
            )?;
            self.form = form;
        }
        Ok(())
    }

    /// Divides coefficients by the primes from `level` on, and rounds.
    fn drop_primes(&self, level: usize) -> Result<Self> {
        let (params, from, words) = (self.context.params(), self.level(), self.buffer.view());
        let rounding = params.sources().rounding(self.components) * params.level(level).unit;
        let shape = Shape { level, ..self.shape() };
        Self::make(&self.context, shape, self.noise.with_independent(rounding), |out| {
            let (dropped, kept) = (words.limbs(level..from), words.limbs(0..level));
            let switch = Conversion::Switch { from, to: level };
            self.context.evaluation().convert(switch, out, dropped, Some(kept))
        })
    }

    pub fn switch_to_level(&self, level: usize) -> Result<Self> {
        ensure!(
            (1..=self.level()).contains(&level),
            InvalidArgument,
            "a ciphertext at level {0} cannot go to level {level}: it can keep from 1 to {0} primes",
            self.level()
        );
        self.at(level, if level == self.level() { self.form } else { Form::Coeff })
    }

    /// Drops every prime that holds only noise: the rounding, and each later key switch, stay far
    /// below the noise that is already there.
    pub(super) fn without_spent_primes(self) -> Result<Self> {
        let params = self.context.params();
        let free = |&level: &usize| {
            self.noise.known
                && params.level(level).key_switch.shifted(DROP_BITS) <= self.noise.deviation
        };
        match (1..self.level()).rev().take_while(free).last() {
            Some(level) => self.switch_to_level(level),
            None => Ok(self),
        }
    }

    /// The budget by the estimate. Noise, if there is any, is at least `1/Q`.
    pub fn estimated_budget(&self) -> Option<u32> {
        let params = self.context.params();
        let modulus = Magnitude::of(params.plain_modulus()) / params.level(self.level()).unit;
        self.noise.known.then(|| self.noise.budget().min(modulus.log2() as u32))
    }

    /// One batch of all these single ciphertexts.
    pub fn gather(items: &[&Self]) -> Result<Self> {
        let (first, shape) = Self::common_shape(items.iter().copied())?;
        let (context, count) = (&first.context, items.len());
        let mut noise = Estimate::ZERO;
        let batch = Self::make(context, Shape { count, ..shape }, noise, |mut out| {
            for (index, item) in items.iter().enumerate() {
                let item = item.to_shape(shape)?;
                noise = noise.worst(item.noise);
                for component in 0..shape.components {
                    let out = out.reborrow().part(component * count + index, 1);
                    context.device().copy(out, item.component(component))?;
                }
            }
            Ok(())
        })?;
        Ok(Self { noise, ..batch })
    }

    /// One ciphertext of the batch.
    pub fn item(&self, index: usize) -> Result<Self> {
        ensure!(
            index < self.count(),
            InvalidArgument,
            "there is no ciphertext {index} in a batch of {0}: the index must be below {0}",
            self.count()
        );
        self.items(index..index + 1)
    }

    /// Some of the batch. The range must lie within it.
    pub fn items(&self, range: Range<usize>) -> Result<Self> {
        let count = range.len();
        if count == self.count() {
            return Ok(self.clone());
        }
        Self::make(&self.context, Shape { count, ..self.shape() }, self.noise, |mut out| {
            (0..self.components).try_for_each(|component| {
                let source = self.component(component).polys(range.clone());
                self.context.device().copy(out.reborrow().part(component, count), source)
            })
        })
    }
}
