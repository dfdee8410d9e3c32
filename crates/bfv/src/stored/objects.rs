//! The body of each object that is bound to parameters.

use std::collections::BTreeMap;

use ringmill_ntt_core::Result;
use ringmill_ntt_core::backend::{Form, RingPlan};
use ringmill_ntt_core::memory::{View, ViewMut};

use super::Body;
use super::body::{Reader, Writer, malformed, packed_len, require};
use super::frame::{CHECKSUM_LEN, HEADER_LEN, Kind};
use crate::context::Side;
use crate::evaluate::{Encrypted, MAX_COMPONENTS};
use crate::keys::{KeyTag, Pairs};
use crate::noise::{Estimate, Magnitude};
use crate::sample::SMALL_MODULUS;
use crate::{
    Ciphertext, CiphertextBatch, Context, Params, Plaintext, PublicKey, RelinKey, RotationKeys,
    SecretKey,
};

/// The fields of a ciphertext that come before its polynomials.
const CIPHERTEXT_FIELDS: u64 = 18;

const TAG_LEN: usize = 8;

/// The exponent, mantissa and depth that stand for unknown noise.
const UNKNOWN_NOISE: ((i32, u32), u16) = ((i32::MAX, 0), 0);

pub(super) fn write_estimate(out: &mut Writer, noise: Estimate) {
    let ((exponent, mantissa), depth) =
        if noise.known { (noise.deviation.to_parts(), noise.depth) } else { UNKNOWN_NOISE };
    out.bytes(exponent.to_le_bytes());
    out.bytes(mantissa.to_le_bytes());
    out.bytes(depth.to_le_bytes());
}

/// All of an estimate but its tag.
pub(super) fn read_estimate(input: &mut Reader<'_>) -> Result<Estimate> {
    let fields @ ((exponent, mantissa), depth) =
        ((input.u32()? as i32, input.u32()?), input.u16()?);
    if fields == UNKNOWN_NOISE {
        return Ok(Estimate::UNKNOWN);
    }
    let deviation = Magnitude::from_parts(exponent, mantissa);
    let deviation = deviation.ok_or_else(|| malformed("the estimate of noise is no number"))?;
    Ok(Estimate { deviation, depth, ..Estimate::ZERO })
}

pub(super) fn poly_len(degree: usize, primes: &[u64]) -> u64 {
    primes.iter().map(|&prime| packed_len(degree, prime) as u64).sum()
}

/// The longest run of `polys` polynomials: the flag, the tag, and no seed.
fn polys_len(params: &Params, polys: usize, special: bool) -> u64 {
    let special = if special { params.special_primes() } else { &[] };
    let each = poly_len(params.degree(), params.primes()) + poly_len(params.degree(), special);
    1 + polys as u64 * each + TAG_LEN as u64
}

impl Params {
    /// Internal. The stored bytes of each kind of object, by name, without making one.
    #[doc(hidden)]
    pub fn stored_sizes(&self) -> Vec<(&'static str, u64)> {
        let seeded = |polys, special| polys_len(self, polys, special) + 32;
        let switching = seeded(self.digit_count(), true);
        let bodies = [
            ("ciphertext", CIPHERTEXT_FIELDS + polys_len(self, 2, false)),
            ("ciphertext by secret key", CIPHERTEXT_FIELDS + seeded(1, false)),
            ("public key", seeded(1, true)),
            ("relinearization key", switching),
            ("one rotation key", 8 + switching),
        ];
        bodies.map(|(name, len)| (name, len + (HEADER_LEN + CHECKSUM_LEN) as u64)).into()
    }
}

/// A flag, the seed if there is one, each polynomial that the seed does not give, and the tag.
fn write_polys(out: &mut Writer, side: &Side, ring: &RingPlan, polys: &Pairs) -> Result<()> {
    let Pairs { buffer, seed, tag } = polys;
    out.bytes([u8::from(seed.is_some())]);
    out.bytes(seed.as_slice().as_flattened());
    let (primes, degree) = (ring.primes(), ring.degree());
    let written = (0..buffer.layout().polys).step_by(1 + usize::from(seed.is_some()));
    out.reserve(written.len() * poly_len(degree, &primes) as usize + TAG_LEN);
    written
        .into_iter()
        .try_for_each(|poly| write_poly(out, side, ring, buffer.view().part(poly, 1)))?;
    out.bytes(tag.0.to_le_bytes());
    Ok(())
}

pub(super) fn write_poly(
    out: &mut Writer,
    side: &Side,
    ring: &RingPlan,
    poly: View<'_>,
) -> Result<()> {
    side.staged(ring.limbs() * ring.degree(), |words| {
        side.device().download(poly, words)?;
        words
            .chunks(ring.degree())
            .zip(ring.primes())
            .for_each(|(row, prime)| out.pack(row, prime));
        Ok(())
    })
}

pub(super) fn read_poly(
    input: &mut Reader<'_>,
    side: &Side,
    ring: &RingPlan,
    poly: ViewMut<'_>,
) -> Result<()> {
    side.staged(ring.limbs() * ring.degree(), |words| {
        let mut rows = words.chunks_mut(ring.degree()).zip(ring.primes());
        rows.try_for_each(|(row, prime)| input.unpack(row, prime))?;
        side.device().upload(poly, words)
    })
}

fn read_polys(input: &mut Reader<'_>, side: &Side, ring: &RingPlan, polys: u64) -> Result<Pairs> {
    let seed = input.flag()?.then(|| input.array()).transpose()?;
    let (primes, degree) = (ring.primes(), ring.degree());
    let written = if seed.is_some() { polys.div_ceil(2) } else { polys };
    input.expect(written.saturating_mul(poly_len(degree, &primes)))?;
    let mut buffer = side.buffer(polys as usize, primes.len())?;
    for poly in 0..polys as usize {
        match &seed {
            Some(seed) if poly % 2 == 1 => side.expand(seed, ring, &mut buffer, poly)?,
            _ => read_poly(input, side, ring, buffer.view_mut()?.part(poly, 1))?,
        }
    }
    Ok(Pairs { buffer, seed, tag: KeyTag(input.u64()?) })
}

fn write_switching(out: &mut Writer, context: &Context, key: &Pairs) -> Result<()> {
    write_polys(out, context.evaluation(), &context.evaluation().key_ring(), key)
}

fn read_switching(input: &mut Reader<'_>, context: &Context) -> Result<Pairs> {
    let side = context.evaluation();
    read_polys(input, side, &side.key_ring(), 2 * context.params().digit_count() as u64)
}

/// Each coefficient plus one, in two bits, and the tag.
impl Body for SecretKey {
    const KIND: Kind = Kind::SecretKey;

    fn params(&self) -> &Params {
        self.context.params()
    }

    fn max_len(params: &Params) -> u64 {
        (packed_len(params.degree(), 3) + TAG_LEN) as u64
    }

    fn write(&self, out: &mut Writer) -> Result<()> {
        let side = self.context.secret();
        side.staged_secret(|words| {
            side.device().download(self.ternary.view(), words)?;
            words.iter_mut().for_each(|word| *word = (*word + 1) % SMALL_MODULUS);
            out.reserve(Self::max_len(self.params()) as usize);
            out.pack(words, 3);
            out.bytes(self.tag.0.to_le_bytes());
            Ok(())
        })
    }

    fn read(context: &Context, input: &mut Reader<'_>) -> Result<Self> {
        let side = context.secret();
        let mut ternary = side.secret_buffer(1, 1)?;
        side.staged_secret(|words| {
            input.unpack(words, 3)?;
            words.iter_mut().for_each(|word| *word = word.wrapping_sub(1) % SMALL_MODULUS);
            side.device().upload(ternary.view_mut()?, words)
        })?;
        Self::new(context, ternary, KeyTag(input.u64()?))
    }
}

impl Body for PublicKey {
    const KIND: Kind = Kind::PublicKey;

    fn params(&self) -> &Params {
        self.context.params()
    }

    fn max_len(params: &Params) -> u64 {
        polys_len(params, 2, true)
    }

    fn write(&self, out: &mut Writer) -> Result<()> {
        let side = self.context.secret();
        write_polys(out, side, &side.key_ring(), &self.pair)
    }

    fn read(context: &Context, input: &mut Reader<'_>) -> Result<Self> {
        let side = context.secret();
        let pair = read_polys(input, side, &side.key_ring(), 2)?;
        Ok(Self { context: context.clone(), pair })
    }
}

impl Body for RelinKey {
    const KIND: Kind = Kind::RelinKey;

    fn params(&self) -> &Params {
        self.context.params()
    }

    fn max_len(params: &Params) -> u64 {
        polys_len(params, 2 * params.digit_count(), true)
    }

    fn write(&self, out: &mut Writer) -> Result<()> {
        write_switching(out, &self.context, &self.pairs)
    }

    fn read(context: &Context, input: &mut Reader<'_>) -> Result<Self> {
        Ok(Self { context: context.clone(), pairs: read_switching(input, context)? })
    }
}

impl Body for RotationKeys {
    const KIND: Kind = Kind::RotationKeys;

    fn params(&self) -> &Params {
        self.context.params()
    }

    fn max_len(params: &Params) -> u64 {
        4 + (params.degree() as u64 - 1) * (4 + RelinKey::max_len(params))
    }

    fn write(&self, out: &mut Writer) -> Result<()> {
        out.bytes((self.keys.len() as u32).to_le_bytes());
        self.keys.iter().try_for_each(|(&element, key)| {
            out.bytes((element as u32).to_le_bytes());
            write_switching(out, &self.context, key)
        })
    }

    fn read(context: &Context, input: &mut Reader<'_>) -> Result<Self> {
        let (mut keys, mut last) = (BTreeMap::new(), 1);
        for _ in 0..input.u32()? {
            let element = input.u32()? as usize;
            let valid = element > last && context.params().check_element(element).is_ok();
            require(valid, "a Galois element is even, too large or out of order")?;
            keys.insert(element, read_switching(input, context)?);
            last = element;
        }
        Ok(Self::new(context, keys))
    }
}

impl Body for Plaintext {
    const KIND: Kind = Kind::Plaintext;

    fn params(&self) -> &Params {
        Plaintext::params(self)
    }

    fn max_len(params: &Params) -> u64 {
        packed_len(params.degree(), params.plain_modulus()) as u64
    }

    fn write(&self, out: &mut Writer) -> Result<()> {
        out.pack(self.coefficients(), self.params().plain_modulus());
        Ok(())
    }

    fn read(context: &Context, input: &mut Reader<'_>) -> Result<Self> {
        Self::new(context.params(), |words| input.unpack(words, context.params().plain_modulus()))
    }
}

impl Encrypted {
    fn write(&self, out: &mut Writer) -> Result<()> {
        out.bytes((self.count() as u32).to_le_bytes());
        out.bytes([self.components as u8, u8::from(self.form == Form::Eval)]);
        out.bytes((self.level() as u16).to_le_bytes());
        write_estimate(out, self.noise);
        let side = self.context.evaluation();
        let polys = Pairs { buffer: self.buffer.clone(), seed: self.seed, tag: self.noise.tag };
        write_polys(out, side, &side.ring(self.level()), &polys)
    }

    fn read(context: &Context, input: &mut Reader<'_>, max_count: u32) -> Result<Self> {
        let (count, components) = (input.u32()?, input.u8()?);
        let form = if input.flag()? { Form::Eval } else { Form::Coeff };
        let level = usize::from(input.u16()?);
        let noise = read_estimate(input)?;
        require((1..=max_count).contains(&count), "the number of ciphertexts is out of range")?;
        let in_range = (2..=MAX_COMPONENTS).contains(&components.into());
        require(in_range, "the number of components is out of range")?;
        require((1..=context.params().top()).contains(&level), "the level is out of range")?;

        let (side, polys) = (context.evaluation(), u64::from(count) * u64::from(components));
        let Pairs { buffer, seed, tag } = read_polys(input, side, &side.ring(level), polys)?;
        let may_be_seeded = polys == 2 && form == Form::Eval;
        require(seed.is_none() || may_be_seeded, "only one transformed pair can have a seed")?;
        Ok(Self {
            context: context.clone(),
            buffer,
            components: components.into(),
            form,
            noise: Estimate { tag, ..noise },
            seed,
        })
    }
}

macro_rules! encrypted_body {
    ($Type:ident, $max_count:expr) => {
        impl Body for $Type {
            const KIND: Kind = Kind::$Type;

            fn params(&self) -> &Params {
                self.0.context.params()
            }

            fn max_len(params: &Params) -> u64 {
                CIPHERTEXT_FIELDS + u64::from($max_count) * polys_len(params, MAX_COMPONENTS, false)
            }

            fn write(&self, out: &mut Writer) -> Result<()> {
                self.0.write(out)
            }

            fn read(context: &Context, input: &mut Reader<'_>) -> Result<Self> {
                Encrypted::read(context, input, $max_count).map(Self)
            }
        }
    };
}

encrypted_body!(Ciphertext, 1u32);
encrypted_body!(CiphertextBatch, u32::MAX);
