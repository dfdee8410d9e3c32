//! Objects as bare words, for other libraries' formats.
//!
//! Words are laid out `[polynomial][prime][n]`, each below its prime. Whatever is built here goes
//! with any secret key, and a ciphertext's noise is unknown.

use ringmill_ntt_core::arithmetic::Modulus;
use ringmill_ntt_core::backend::{Form, RingPlan};
use ringmill_ntt_core::memory::Buffer;
use ringmill_ntt_core::{Result, ensure};
use zeroize::Zeroizing;

use crate::evaluate::{Encrypted, MAX_COMPONENTS};
use crate::keys::{KeyTag, Pairs};
use crate::noise::Estimate;
use crate::sample::SMALL_MODULUS;
use crate::{Ciphertext, Context, Plaintext, PublicKey, RelinKey, RotationKeys, SecretKey};

pub(crate) fn upload(ring: &RingPlan, polys: usize, words: &[u64]) -> Result<Buffer> {
    let (limbs, degree, primes) = (ring.limbs(), ring.degree(), ring.primes());
    ensure!(
        words.len() == polys * limbs * degree,
        InvalidData,
        "there are {} words where {polys} × {limbs} × {degree} are needed: their writer is at fault",
        words.len()
    );
    let mut rows = words.chunks(degree).zip(primes.iter().cycle());
    ensure!(
        rows.all(|(row, prime)| row.iter().all(|word| word < prime)),
        InvalidData,
        "a residue is not below its modulus: the bytes are damaged, or from other parameters"
    );
    let mut buffer = Buffer::new(ring.device(), polys, limbs, degree)?;
    ring.device().upload(buffer.view_mut()?, words)?;
    Ok(buffer)
}

fn download(buffer: &Buffer) -> Result<Vec<u64>> {
    let mut words = vec![0; buffer.layout().words()];
    buffer.device().download(buffer.view(), &mut words)?;
    Ok(words)
}

fn pairs(buffer: Buffer) -> Pairs {
    Pairs { buffer, seed: None, tag: KeyTag::UNKNOWN }
}

impl Ciphertext {
    /// From `components` polynomials modulo the first `level` primes.
    pub(crate) fn from_words(
        context: &Context,
        components: usize,
        level: usize,
        form: Form,
        words: &[u64],
    ) -> Result<Self> {
        let top = context.params().top();
        ensure!(
            (2..=MAX_COMPONENTS).contains(&components) && (1..=top).contains(&level),
            InvalidData,
            "a ciphertext cannot have {components} components and {level} primes: it has 2 to \
             {MAX_COMPONENTS} components, and 1 to {top} primes"
        );
        let buffer = upload(&context.evaluation().ring(level), components, words)?;
        let (context, noise) = (context.clone(), Estimate::UNKNOWN);
        Ok(Self(Encrypted { context, buffer, components, form, noise, seed: None }))
    }

    /// Each component, in this form.
    pub(crate) fn to_words(&self, form: Form) -> Result<Vec<u64>> {
        download(&self.0.at(self.level(), form)?.buffer)
    }
}

impl Plaintext {
    /// From at most `n` coefficients. [`coefficients`](Self::coefficients) is the way back.
    pub(crate) fn from_words(context: &Context, words: &[u64]) -> Result<Self> {
        let (degree, t) = (context.params().degree(), context.params().plain_modulus());
        ensure!(
            words.len() <= degree && words.iter().all(|&word| word < t),
            InvalidData,
            "a plaintext has at most {degree} coefficients, each below {t}: these are from other parameters"
        );
        context.encode_coeffs(words)
    }
}

impl SecretKey {
    /// From `s` modulo `PQ`, transformed, with the special primes first.
    pub(crate) fn from_words(context: &Context, words: &[u64]) -> Result<Self> {
        let (side, ring) = (context.secret(), context.secret().key_ring());
        let (degree, prime) = (ring.degree(), ring.modulus(0).value());
        let fault = "the secret key does not have coefficients in {-1, 0, 1}: it is damaged, or \
                     from other parameters";
        let sound = words.len() == ring.limbs() * degree;
        ensure!(sound && words[..degree].iter().all(|&word| word < prime), InvalidData, "{fault}");
        let mut row = side.secret_buffer(1, 1)?;
        side.device().upload(row.view_mut()?, &words[..degree])?;
        side.device().inverse(&ring.slice(0..1), row.view_mut()?, None)?;
        side.staged_secret(|small| {
            side.device().download(row.view(), small)?;
            for word in small.iter_mut() {
                // 0 and 1 stay, and −1 wraps. Any other value fails the comparison below.
                *word = u64::from(*word == 1) + u64::from(*word == prime - 1) * (SMALL_MODULUS - 1);
            }
            side.device().upload(row.view_mut()?, small)
        })?;
        let key = Self::new(context, row, KeyTag::UNKNOWN)?;
        ensure!(*key.to_words()? == words, InvalidData, "{fault}");
        Ok(key)
    }

    pub(crate) fn to_words(&self) -> Result<Zeroizing<Vec<u64>>> {
        download(&self.spectrum).map(Zeroizing::new)
    }
}

impl PublicKey {
    /// From `(e − a·s, a)` modulo `PQ`, transformed, with the special primes first.
    pub(crate) fn from_words(context: &Context, words: &[u64]) -> Result<Self> {
        let ring = context.secret().key_ring();
        Ok(Self { context: context.clone(), pair: pairs(upload(&ring, 2, words)?) })
    }

    pub(crate) fn to_words(&self) -> Result<Vec<u64>> {
        download(&self.pair.buffer)
    }
}

fn upload_switching(context: &Context, words: &[u64]) -> Result<Buffer> {
    upload(&context.evaluation().key_ring(), 2 * context.params().digit_count(), words)
}

impl RelinKey {
    /// From `(e − a·s + G·s², a)` for each digit: modulo `PQ`, transformed, special primes first.
    pub(crate) fn from_words(context: &Context, words: &[u64]) -> Result<Self> {
        Ok(Self { context: context.clone(), pairs: pairs(upload_switching(context, words)?) })
    }

    pub(crate) fn to_words(&self) -> Result<Vec<u64>> {
        download(&self.pairs.buffer)
    }
}

/// A switching key under `x → x^element`.
fn turned(context: &Context, key: &Buffer, element: usize) -> Result<Buffer> {
    let (side, layout) = (context.evaluation(), key.layout());
    let mut image = side.buffer(layout.polys, layout.limbs)?;
    let (ring, map) = (side.key_ring(), (element, 0));
    side.device().automorphism(&ring, image.view_mut()?, key.view(), Form::Eval, map)?;
    Ok(image)
}

/// One key at a time, since a set can take gigabytes. Each is laid out as a [`RelinKey`], and
/// switches from `s(x^element)` to `s`: the usual convention, and one automorphism away from ours.
impl RotationKeys {
    pub(crate) fn key_from_words(
        context: &Context,
        element: usize,
        words: &[u64],
    ) -> Result<Pairs> {
        context.params().check_element(element)?;
        let degree = context.params().degree() as u64;
        let inverse = Modulus::new(2 * degree)?.pow(element as u64, degree - 1) as usize;
        turned(context, &upload_switching(context, words)?, inverse).map(pairs)
    }

    pub(crate) fn key_to_words(&self, element: usize) -> Result<Option<Vec<u64>>> {
        let usual = |key: &Pairs| download(&turned(&self.context, &key.buffer, element)?);
        self.keys.get(&element).map(usual).transpose()
    }
}
