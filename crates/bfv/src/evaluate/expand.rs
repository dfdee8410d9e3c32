//! Expansion: one ciphertext for each coefficient of a plaintext.
//!
//! Where only the powers of `y = x^(2^j)` are left, the map `x → x^(n/2^j + 1)` negates `y`. So a
//! sum with the image keeps the even powers of `y`, and a difference the odd ones, both doubled.
//! The doublings are undone beforehand, modulo `Q`: any plain modulus works, and the noise that
//! the input came with does not grow.

use ringmill_ntt_core::backend::Form;
use ringmill_ntt_core::{Error, ErrorKind, Result, ensure};

use super::{Encrypted, Shape, Sign};
use crate::context::Conversion;
use crate::noise::{Estimate, Magnitude};
use crate::{Ciphertext, Params, RotationKeys};

/// The most ciphertexts that one task makes, as a batch. Its work then stays in the cache, and little
/// memory is needed beyond the results.
const SUBTREE: usize = 8;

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
    pub fn expand(&self, count: usize, keys: &RotationKeys) -> Result<Vec<Self>> {
        self.expand_with_stride(count, 1, keys)
    }

    /// [`expand`](Self::expand) for the coefficients at multiples of `stride`, a power of two. Those
    /// between them may hold anything, and are dropped for `log₂ stride` more key switches.
    ///
    /// # Errors
    /// If a key is missing, `stride` is no power of two, or `count · stride` is not from 1 to `n`.
    pub fn expand_with_stride(
        &self,
        count: usize,
        stride: usize,
        keys: &RotationKeys,
    ) -> Result<Vec<Self>> {
        Ok(self.0.expand(count, stride, keys)?.into_iter().map(Self).collect())
    }
}

impl Encrypted {
    pub fn expand(&self, count: usize, stride: usize, keys: &RotationKeys) -> Result<Vec<Self>> {
        let elements = self.expansion_elements(count, stride, keys)?;
        // From here the estimate follows only what the key switches add.
        let mut root = self.halved(elements.len())?;
        let (skipped, elements) = elements.split_at(stride.ilog2() as usize);
        for &element in skipped {
            root.add(Sign::Plus, &root.apply_galois(element, keys)?)?;
        }
        let mut parts = root.expand_subtree(count, elements, keys)?;
        for Self { noise, .. } in &mut parts {
            *noise = self.noise.with_independent(noise.deviation).under(noise.tag);
        }
        Ok(parts)
    }

    /// `count` parts, by a halving for each element.
    fn expand_subtree(
        self,
        count: usize,
        elements: &[usize],
        keys: &RotationKeys,
    ) -> Result<Vec<Self>> {
        if count <= SUBTREE {
            let parts = elements.iter().try_fold(self, |parts, &element| {
                parts.split(parts.count().min(count - parts.count()), element, keys)
            })?;
            return (0..count).map(|index| parts.item(index)).collect();
        }
        let halves = self.split(1, elements[0], keys)?;
        let half = |odd: usize| {
            halves.item(odd)?.expand_subtree((count + 1 - odd) / 2, &elements[1..], keys)
        };
        let (even, odd) = rayon::join(|| half(0), || half(1));
        let mut halves = [even?, odd?].map(Vec::into_iter);
        Ok((0..count).filter_map(|index| halves[index % 2].next()).collect())
    }

    /// The element of each halving, all of which have a key.
    fn expansion_elements(
        &self,
        count: usize,
        stride: usize,
        keys: &RotationKeys,
    ) -> Result<Vec<usize>> {
        expansion_levels(self.context.params().degree(), count, stride)?;
        self.check_turns(keys)?;
        let elements = self.context.params().expansion_elements(count * stride)?;
        if let Some(element) = elements.iter().find(|element| !keys.keys.contains_key(element)) {
            let message = format!(
                "the expansion has no key for Galois element {element}: make the keys with \
                 `galois_keys(&params.expansion_elements({})?)`",
                count * stride
            );
            return Err(Error::new(ErrorKind::MissingKey, message));
        }
        Ok(elements)
    }

    /// The words divided by `2^times` modulo `Q`, transformed, with an estimate of 0.
    fn halved(&self, times: usize) -> Result<Self> {
        let (x, ring) = (self.at(self.level(), Form::Eval)?, self.ring());
        let inverse = |limb| {
            let prime = ring.modulus(limb);
            prime.pow(prime.value().div_ceil(2), times as u64)
        };
        let inverses: Vec<_> = (0..ring.limbs()).map(inverse).collect();
        let noise = Estimate { deviation: Magnitude::ZERO, ..x.noise };
        Self::make(&x.context, x.shape(), noise, |out| {
            ring.device().scale(&ring, out, Some(x.buffer.view()), &inverses)
        })
    }

    /// Twice the even part of each item, then twice the odd part of the first `odd`, shifted down to
    /// even. The other items have no odd part.
    fn split(&self, odd: usize, element: usize, keys: &RotationKeys) -> Result<Self> {
        if odd == 0 {
            return self.with(|x| x.add(Sign::Plus, self));
        }
        let (context, ring, level) = (&self.context, self.ring(), self.level());
        let (device, have) = (ring.device(), self.count());
        let images = self.items(0..odd)?.apply_galois(element, keys)?;
        // The element negates y = x^power, and x^(n − power) is −1/y.
        let power = ring.degree() / (element - 1);
        let mut monomial = vec![0u8; ring.degree() - power + 1];
        monomial[ring.degree() - power] = 1;
        let monomial = context.encode_coeffs(&monomial)?;
        let monomial = context.raise(&monomial, Conversion::Lift { level }, level, Form::Eval)?;

        let shape = Shape { count: have + odd, ..self.shape() };
        Self::make(context, shape, self.noise.plus(images.noise), |mut out| {
            for component in 0..2 {
                let (own, image) = (self.component(component), images.component(component));
                let (mut out, paired) =
                    (out.reborrow().part(component, shape.count), own.polys(0..odd));
                device.add(&ring, out.reborrow().polys(0..odd), Some(paired), image)?;
                if odd < have {
                    let alone = own.polys(odd..have);
                    device.add(&ring, out.reborrow().polys(odd..have), Some(alone), alone)?;
                }
                let mut out = out.polys(have..shape.count);
                device.subtract(&ring, out.reborrow(), Some(image), paired)?;
                device.multiply(&ring, out, None, monomial.view())?;
            }
            Ok(())
        })
    }
}
