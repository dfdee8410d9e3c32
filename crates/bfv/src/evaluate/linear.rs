//! Operations that need no key: sums, and products with plaintexts and scalars.

use ringmill_ntt_core::backend::{Form, RingPlan};
use ringmill_ntt_core::memory::{View, ViewMut};
use ringmill_ntt_core::{Result, ensure};

use super::{Encrypted, Shape};
use crate::context::Conversion;
use crate::noise::{Estimate, Magnitude};
use crate::{PlainFactor, Plaintext};

#[derive(Clone, Copy)]
pub(crate) enum Sign {
    Plus,
    Minus,
}

/// `out = input ± term`, where `term` has `components` components, perhaps fewer than `out`, and
/// perhaps stands for the whole batch with one ciphertext.
fn combine(
    ring: &RingPlan,
    (mut out, input): (ViewMut<'_>, Option<View<'_>>),
    count: usize,
    sign: Sign,
    (term, components): (View<'_>, usize),
) -> Result<()> {
    let (device, polys, touched) = (ring.device(), out.layout().polys, components * count);
    let calls = if term.layout().polys == touched { 1 } else { components };
    for call in 0..calls {
        let out = out.reborrow().part(call, touched / calls);
        let input = input.map(|input| input.part(call, touched / calls));
        let term = term.part(call, term.layout().polys / calls);
        match sign {
            Sign::Plus => device.add(ring, out, input, term)?,
            Sign::Minus => device.subtract(ring, out, input, term)?,
        }
    }
    match input {
        Some(input) if touched < polys => {
            device.copy(out.polys(touched..polys), input.polys(touched..polys))
        }
        _ => Ok(()),
    }
}

impl Encrypted {
    pub fn add(&mut self, sign: Sign, other: &Self) -> Result<()> {
        let (_, shape) = Self::common_shape([&*self, other])?;
        let other = other.at(shape.level, shape.form)?;
        let term = (other.buffer.view(), other.components);
        self.update(
            shape,
            |noise| noise.plus(other.noise),
            |out, input| combine(&other.ring(), (out, input), shape.count, sign, term),
        )
    }

    /// Adds `round(Q·m/t)` to the first component.
    pub fn add_plain(&mut self, sign: Sign, plain: &Plaintext) -> Result<()> {
        let (shape @ Shape { level, form, .. }, ring) = (self.shape(), self.ring());
        let scaled = self.context.raise(plain, Conversion::Scale { level }, level, form)?;
        let rounding = Estimate::fresh(self.context.params().level(level).unit.shifted(-1));
        self.update(
            shape,
            |noise| noise.plus(rounding),
            |out, input| combine(&ring, (out, input), shape.count, sign, (scaled.view(), 1)),
        )
    }

    pub fn add_scalar(&mut self, sign: Sign, scalar: i128) -> Result<()> {
        self.add_plain(sign, &self.context.encode_coeffs(&[self.context.scalar(scalar)?])?)
    }

    pub fn negate(&mut self) -> Result<()> {
        let ring = self.ring();
        self.update(
            self.shape(),
            |noise| noise,
            |out, input| ring.device().negate(&ring, out, input),
        )
    }

    pub fn mul_scalar(&mut self, scalar: i128) -> Result<()> {
        let (scalar, ring) = (self.context.scalar(scalar)?, self.ring());
        let residue = |&prime: &u64| scalar.rem_euclid(prime as i64) as u64;
        let residues: Vec<_> = ring.primes().iter().map(residue).collect();
        let size = Magnitude::of(scalar.unsigned_abs());
        self.update(
            self.shape(),
            |noise| noise.times(size),
            |out, input| ring.device().scale(&ring, out, input, &residues),
        )
    }

    pub fn mul_plain(&mut self, plain: &impl PlainFactor) -> Result<()> {
        let (ring, sources) = (self.ring(), self.context.params().sources());
        let plain = plain.prepared(&self.context, self.level())?;
        let factor = plain.buffer.view().limbs(0..self.level());
        let shape = Shape { form: Form::Eval, ..self.shape() };
        self.update(
            shape,
            |noise| noise.times_plain(plain.norm, sources),
            |out, input| ring.device().multiply(&ring, out, input, factor),
        )
    }

    pub fn mul_monomial(&self, power: i64) -> Result<Self> {
        let (x, ring) = (self.at(self.level(), Form::Coeff)?, self.ring());
        let map = (1, power.rem_euclid(2 * ring.degree() as i64) as usize);
        Self::make(&x.context, x.shape(), x.noise, |out| {
            ring.device().automorphism(&ring, out, x.buffer.view(), Form::Coeff, map)
        })
    }

    /// `Σ xᵢ·pᵢ`, in one pass over the operands.
    pub fn dot_plain(xs: &[&Self], plains: &[impl PlainFactor]) -> Result<Self> {
        check_lengths(xs.len(), plains.len())?;
        let (first, shape) = Self::common_shape(xs.iter().copied())?;
        let (context, shape) = (&first.context, Shape { form: Form::Eval, ..shape });
        let pairs = xs.iter().zip(plains);
        let pairs = pairs
            .map(|(x, plain)| Ok((x.to_shape(shape)?, plain.prepared(context, shape.level)?)))
            .collect::<Result<Vec<_>>>()?;
        let sources = context.params().sources();
        let noises = pairs.iter().map(|(x, plain)| x.noise.times_plain(plain.norm, sources));
        let terms: Vec<_> = (pairs.iter())
            .map(|(x, plain)| (x.buffer.view(), plain.buffer.view().limbs(0..shape.level)))
            .collect();
        Self::make(context, shape, noises.fold(Estimate::ZERO, Estimate::plus), |out| {
            context.device().dot(&context.evaluation().ring(shape.level), out, &terms)
        })
    }
}

pub(super) fn check_lengths(left: usize, right: usize) -> Result<()> {
    ensure!(
        left == right,
        InvalidLength,
        "a dot product has {left} terms on the left and {right} on the right: give as many of each"
    );
    Ok(())
}
