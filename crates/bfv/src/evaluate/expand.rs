//! Expansion: one ciphertext for each coefficient of a plaintext.
//!
//! Where only the powers of `y = x^(2^j)` are left, the map `x → x^(n/2^j + 1)` negates `y`. So a
//! sum with the image keeps the even powers of `y`, and a difference the odd ones, both doubled.
//! The doublings are undone beforehand, modulo `Q`: any plain modulus works, and the noise that
//! the input came with does not grow.

use ringmill_ntt_core::backend::Form;
use ringmill_ntt_core::{Error, ErrorKind, Result, ensure};

use super::{Encrypted, Shape};
use crate::context::Conversion;
use crate::noise::{Estimate, Magnitude};
use crate::{Ciphertext, CiphertextBatch, Params, RotationKeys};

/// How many halvings part `count` coefficients that are `stride` apart.
pub(crate) fn expansion_levels(degree: usize, count: usize, stride: usize) -> Result<u32> {
    ensure!(
        stride.is_power_of_two(),
        InvalidArgument,
        "an expansion cannot have the stride {stride}: it must be a power of two"
    );
    ensure!(
        (1..=degree / stride).contains(&count),
        InvalidArgument,
        "{count} coefficients, {stride} apart, cannot be expanded at degree {degree}: there must be \
         from 1 to {}",
        degree / stride
    );
    Ok((count * stride).next_power_of_two().ilog2())
}

impl Params {
    /// The Galois elements whose keys [`Ciphertext::expand`] needs for `count` coefficients. With a
    /// stride, give `count · stride`.
    ///
    /// # Errors
    /// Unless `count` is from 1 to `n`.
    pub fn expansion_elements(&self, count: usize) -> Result<Vec<usize>> {
        let levels = expansion_levels(self.degree(), count, 1)?;
        Ok((0..levels).map(|level| (self.degree() >> level) + 1).collect())
    }
}

impl Ciphertext {
    /// A ciphertext of each of the first `count` coefficients, as a constant. All later coefficients
    /// must be 0, or they turn up among the results' other coefficients.
    ///
    /// It takes `count − 1` key switches, with the keys of [`Params::expansion_elements`].
    ///
    /// # Errors
    /// If a key is missing, or `count` is not from 1 to `n`.
    pub fn expand(&self, count: usize, keys: &RotationKeys) -> Result<CiphertextBatch> {
        self.expand_with_stride(count, 1, keys)
    }

    /// [`expand`](Self::expand) for the coefficients at multiples of `stride`, a power of two. Those
    /// between them may hold anything, and are dropped for `log₂ stride` more key switches.
    pub fn expand_with_stride(
        &self,
        count: usize,
        stride: usize,
        keys: &RotationKeys,
    ) -> Result<CiphertextBatch> {
        let x = &self.0;
        let levels = expansion_levels(x.context.params().degree(), count, stride)?;
        x.check_turns(keys)?;
        let elements = x.context.params().expansion_elements(count * stride)?;
        if let Some(element) = elements.iter().find(|element| !keys.keys.contains_key(element)) {
            let message = format!(
                "the expansion has no key for Galois element {element}: make the keys with \
                 `galois_keys(&params.expansion_elements({})?)`",
                count * stride
            );
            return Err(Error::new(ErrorKind::MissingKey, message));
        }

        // From here the estimate follows only what the key switches add.
        let mut parts = x.halved(levels)?;
        for (level, element) in elements.into_iter().enumerate() {
            let (power, have) = (1 << level, parts.count());
            let odd = if power < stride { 0 } else { have.min(count - have) };
            let images = parts.items(0..odd.max(1))?.apply_galois(element, keys)?;
            parts = parts.split(&images, odd, power)?;
        }
        let noise = x.noise.with_independent(parts.noise.deviation).under(parts.noise.tag);
        Ok(CiphertextBatch(Encrypted { noise, ..parts }))
    }
}

impl Encrypted {
    /// The words divided by `2^times` modulo `Q`, transformed, with an estimate of 0.
    fn halved(&self, times: u32) -> Result<Self> {
        let (x, ring) = (self.at(self.level(), Form::Eval)?, self.ring());
        let inverse = |limb| {
            let prime = ring.modulus(limb);
            prime.pow(prime.value().div_ceil(2), times.into())
        };
        let inverses: Vec<_> = (0..ring.limbs()).map(inverse).collect();
        let noise = Estimate { deviation: Magnitude::ZERO, ..x.noise };
        Self::make(&x.context, x.shape(), noise, |out| {
            ring.device().scale(&ring, out, Some(x.buffer.view()), &inverses)
        })
    }

    /// Twice the even part of each item, then twice the odd part of the first `odd`, over `x^power`.
    /// An item without an image has no odd part.
    fn split(&self, images: &Self, odd: usize, power: usize) -> Result<Self> {
        let (context, ring, level) = (&self.context, self.ring(), self.level());
        let (device, have, paired) = (ring.device(), self.count(), images.count());
        // x^(n − power) is −x^(−power).
        let mut monomial = vec![0u8; ring.degree() - power + 1];
        monomial[ring.degree() - power] = 1;
        let monomial = context.encode_coeffs(&monomial)?;
        let monomial = context.raise(&monomial, Conversion::Lift { level }, level, Form::Eval)?;

        let shape = Shape { count: have + odd, ..self.shape() };
        Self::make(context, shape, self.noise.plus(images.noise), |mut out| {
            for component in 0..2 {
                let (own, image) = (self.component(component), images.component(component));
                let mut out = out.reborrow().part(component, shape.count);
                device.add(
                    &ring,
                    out.reborrow().polys(0..paired),
                    Some(own.polys(0..paired)),
                    image,
                )?;
                if paired < have {
                    let alone = own.polys(paired..have);
                    device.add(&ring, out.reborrow().polys(paired..have), Some(alone), alone)?;
                }
                if odd > 0 {
                    let mut out = out.polys(have..shape.count);
                    device.subtract(&ring, out.reborrow(), Some(image), own.polys(0..odd))?;
                    device.multiply(&ring, out, None, monomial.view())?;
                }
            }
            Ok(())
        })
    }
}
