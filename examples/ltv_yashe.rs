//! **LTV and YASHE are broken: protect nothing with them.** With a modulus wide enough to compute in,
//! subfield attacks recover their keys. This shows only how a scheme is written over `Ring`. Its
//! randomness is not cryptographic either, and it is no part of the library.
//!
//! `cargo run --release --example ltv_yashe`
//!
//! In both, the secret is `f = t·f' + 1`, the public key is `h = t·g/f`, and a ciphertext is one
//! polynomial. LTV keeps the message in the low digits of `f·c`, and YASHE in the high ones.

mod command;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use command::{OnDevice, size};
use ringmill::{Poly, Ring, ntt_primes};

const N: usize = 2048;
const T: i128 = 17;
const Q_BITS: u32 = 50;
const DIGIT_BITS: u32 = 10;

/// Encrypts, multiplies and decrypts in two broken schemes
#[derive(clap::Parser)]
struct Args {
    #[command(flatten)]
    device: OnDevice,
}

#[derive(Clone, Copy, Debug)]
enum Scheme {
    Ltv,
    Yashe,
}

fn main() -> ExitCode {
    command::main(|Args { device }| {
        eprintln!("LTV and YASHE are broken: protect nothing with them");
        let ring = Ring::new(&device.open()?, N, &ntt_primes(N, Q_BITS, 1)?)?;
        for scheme in [Scheme::Ltv, Scheme::Yashe] {
            let [a, b] = [(); 2].map(|()| Vec::from_iter((0..N).map(|_| fastrand::i128(0..T))));
            let start = Instant::now();
            let keys = Keys::generate(scheme, &ring)?;
            let product = keys.decrypt(&keys.mul(&keys.encrypt(&a)?, &keys.encrypt(&b)?)?)?;
            let [each, key] = [1, 1 + keys.switching.len()].map(|polys| size(polys * N * 8));
            eprintln!("{scheme:?}: {:.1?}; {each} a ciphertext, {key} of keys", start.elapsed());

            let term = |k: usize, i: usize| a[i] * if i <= k { b[k - i] } else { -b[N + k - i] };
            let expected = (0..N).map(|k| (0..N).map(|i| term(k, i)).sum::<i128>().rem_euclid(T));
            ensure!(expected.eq(product), "{scheme:?} decrypted a wrong product");
            println!("{scheme:?}: the product equals schoolbook");
        }
        Ok(())
    })
}

struct Keys {
    scheme: Scheme,
    ring: Ring,
    q: i128,
    secret: Poly,
    public: Poly,
    /// For each digit, `2^shift·f` under the mask of an encryption.
    switching: Vec<Poly>,
    /// Wide enough for a product over the integers.
    wide: Ring,
}

impl Keys {
    fn generate(scheme: Scheme, ring: &Ring) -> Result<Self> {
        let q = ring.primes()[0].into();
        let (f, spectrum) = loop {
            let mut f = small(T);
            f[0] += 1;
            let spectrum = upload(ring, &f)?.into_eval()?.to_vec()?;
            if !spectrum.contains(&0) {
                break (f, spectrum);
            }
        };
        let inverses = Vec::from_iter(spectrum.iter().map(|&value| invert(value.into(), q) as u64));
        let public = ring.eval_batch(1, &inverses)?.into_coeff()?.mul(&upload(ring, &small(T))?)?;
        let wide = Ring::new(ring.device(), N, &ntt_primes(N, Q_BITS + 6, 2)?)?;
        let (ring, secret) = (ring.clone(), upload(ring, &f)?);
        let mut keys = Self { scheme, ring, q, secret, public, switching: Vec::new(), wide };
        for shift in (0..Q_BITS).step_by(DIGIT_BITS as usize) {
            keys.switching.push(keys.mask(f.iter().map(|c| c << shift))?);
        }
        Ok(keys)
    }

    /// `values + h·s + e`, where LTV's `e` is a multiple of `t`.
    fn mask(&self, values: impl Iterator<Item = i128>) -> Result<Poly> {
        let error = small(if let Scheme::Ltv = self.scheme { T } else { 1 });
        let noisy = upload(&self.ring, &Vec::from_iter(values.zip(error).map(|(v, e)| v + e)))?;
        Ok(self.public.mul(&upload(&self.ring, &small(1))?)?.add(&noisy)?)
    }

    fn encrypt(&self, message: &[i128]) -> Result<Poly> {
        let scale = if let Scheme::Ltv = self.scheme { 1 } else { self.q / T };
        self.mask(message.iter().map(|m| m * scale))
    }

    /// The product decrypts under `f²`. Its digits times the switching key decrypt under `f` again.
    fn mul(&self, a: &Poly, b: &Poly) -> Result<Poly> {
        let product = match self.scheme {
            Scheme::Ltv => download(&a.mul(b)?)?,
            Scheme::Yashe => {
                let widen = |x| upload(&self.wide, &download(x)?);
                self.scale_down(download(&widen(a)?.mul(&widen(b)?)?)?)
            }
        };
        let mut sum = upload(&self.ring, &[0; N])?;
        for (index, key) in self.switching.iter().enumerate() {
            let digit = |c: &i128| {
                (c.rem_euclid(self.q) >> (index as u32 * DIGIT_BITS)) % (1 << DIGIT_BITS)
            };
            sum.add_assign(
                &key.mul(&upload(&self.ring, &Vec::from_iter(product.iter().map(digit)))?)?,
            )?;
        }
        Ok(sum)
    }

    fn decrypt(&self, ciphertext: &Poly) -> Result<Vec<i128>> {
        let phase = download(&self.secret.mul(ciphertext)?)?;
        let message = if let Scheme::Ltv = self.scheme { phase } else { self.scale_down(phase) };
        Ok(message.iter().map(|m| m.rem_euclid(T)).collect())
    }

    /// `round(t·x/q)`.
    fn scale_down(&self, values: Vec<i128>) -> Vec<i128> {
        values.into_iter().map(|x| (T * x + self.q / 2).div_euclid(self.q)).collect()
    }
}

/// Coefficients in `{−step, 0, step}`.
fn small(step: i128) -> Vec<i128> {
    (0..N).map(|_| step * fastrand::i128(-1..=1)).collect()
}

/// `a^(q − 2)` modulo the prime `q`.
fn invert(a: i128, q: i128) -> i128 {
    (0..64).rev().fold(1, |x, bit| x * x % q * if (q - 2) >> bit & 1 == 1 { a } else { 1 } % q)
}

fn upload(ring: &Ring, values: &[i128]) -> Result<Poly> {
    let residues = |q: u64| values.iter().map(move |value| value.rem_euclid(q.into()) as u64);
    Ok(ring.poly(&Vec::from_iter(ring.primes().into_iter().flat_map(residues)))?)
}

/// The coefficients nearest zero, by Garner's form of the Chinese remainder theorem.
fn download(poly: &Poly) -> Result<Vec<i128>> {
    let (mut values, mut modulus) = (vec![0; N], 1);
    for (row, q) in poly.to_vec()?.chunks(N).zip(poly.ring().primes()) {
        let (q, inverse) = (i128::from(q), invert(modulus % i128::from(q), q.into()));
        for (value, &residue) in values.iter_mut().zip(row) {
            *value += modulus * ((i128::from(residue) - *value) * inverse).rem_euclid(q);
        }
        modulus *= q;
    }
    Ok(values
        .iter()
        .map(|&value| if 2 * value > modulus { value - modulus } else { value })
        .collect())
}
