//! The base conversion that all of the scheme's rounding rests on, against big integers.

use num_bigint::BigInt;
use ringmill_ntt_core::backend::{ConversionPlan, ConversionSpec};
use ringmill_ntt_core::memory::Buffer;
use ringmill_ntt_core::{Device, Result, ntt_primes, reference};

use crate::clear::values;

const DEGREE: usize = 256;

fn residue(x: &BigInt, modulus: u64) -> u64 {
    u64::try_from((x % modulus + modulus) % modulus).unwrap()
}

/// Converts each `x`, with itself as the addend. The result is `[target][coefficient]`.
fn convert(device: &Device, spec: &ConversionSpec, xs: &[BigInt]) -> Result<Vec<u64>> {
    let upload = |moduli: &[u64]| -> Result<Buffer> {
        let words: Vec<_> =
            moduli.iter().flat_map(|&q| xs.iter().map(move |x| residue(x, q))).collect();
        let mut buffer = Buffer::new(device, 1, moduli.len(), DEGREE)?;
        device.upload(buffer.view_mut()?, &words)?;
        Ok(buffer)
    };
    let (input, addend, mut out) = (upload(&spec.from)?, upload(&spec.to)?, upload(&spec.to)?);
    let plan = ConversionPlan::new(device, spec)?;
    device.convert(&plan, out.view_mut()?, input.view(), Some(addend.view()))?;
    let mut words = vec![0; spec.to.len() * DEGREE];
    device.download(out.view(), &mut words)?;
    Ok(words)
}

#[test]
fn division_rounds_to_the_nearest_except_within_the_stated_distance_of_a_tie() -> Result<()> {
    let to = [&ntt_primes(1024, 45, 2)?[..], &ntt_primes(1024, 59, 1)?, &[65537]].concat();
    let mixed =
        [ntt_primes(1024, 20, 1)?, ntt_primes(1024, 60, 3)?, ntt_primes(1024, 50, 2)?].concat();
    for from in [vec![256], vec![(1 << 60) - 1], mixed, ntt_primes(1024, 46, 40)?] {
        let a: BigInt = from.iter().product();
        let tolerance = (&a * 5 * from.len()) >> 32;
        // Half are anywhere in [0, 1000·A), and half close in on a tie from both sides.
        let sample = |(i, r): (usize, u64)| match i % 4 {
            0 => &a * i + &a / 2 + (&a >> (2 + i / 4)),
            1 => &a * i + &a / 2 - (&a >> (2 + i / 4)),
            _ => (&a * 1000 * r) >> 60,
        };
        let xs: Vec<BigInt> =
            values(1, DEGREE, 1 << 60).into_iter().enumerate().map(sample).collect();

        let spec = ConversionSpec::divide(&from, &to, &[])?;
        let words = convert(&reference::device(), &spec, &xs)?;
        for (i, x) in xs.iter().enumerate() {
            let is = |y: BigInt| (0..to.len()).all(|j| words[j * DEGREE + i] == residue(&y, to[j]));
            let past_tie: BigInt = x % &a * 2 - &a;
            let near_tie = past_tie.magnitude() <= BigInt::magnitude(&(&tolerance * 2));
            let nearest = is((x * 2 + &a) / (&a * 2));
            assert!(nearest || near_tie && (is(x / &a) || is(x / &a + 1)), "{x} / {a}");
        }
        for device in ringmill_backend_cpu::devices() {
            assert!(convert(&device, &spec, &xs)? == words, "{device:?} from {from:?}");
        }
    }
    Ok(())
}
