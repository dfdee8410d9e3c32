//! `Multiplier` and `mul_integers` beside tfhe-ntt, NTL, GMP and num-bigint. Results must agree.

use ringmill::{BigUint, Device, Multiplier, Wrap, mul_integers};

use crate::foreign::Library;
use crate::race::runner;
use crate::{Race, Result, random_words};

fn random_integer(bits: usize) -> BigUint {
    let mut integer = BigUint::new((0..bits.div_ceil(32)).map(|_| rand::random()).collect())
        >> (bits.wrapping_neg() % 32);
    integer.set_bit(bits as u64 - 1, true);
    integer
}

/// Each integer as `width` words.
pub fn words<'a>(integers: impl IntoIterator<Item = &'a BigUint>, width: usize) -> Vec<u64> {
    let padded = |x: &'a BigUint| x.iter_u64_digits().chain(std::iter::repeat(0)).take(width);
    integers.into_iter().flat_map(padded).collect()
}

/// The negacyclic product modulo 2^64, beside the fastest `native64` plan that this CPU has.
pub fn native(device: &Device, n: usize) -> Result<Race<'static>> {
    let ours = Multiplier::new(device, n, &(BigUint::from(1u8) << 64), Wrap::Negacyclic)?;
    let [a, b] = [(); 2].map(|()| random_words(n, u64::MAX));
    let plan = tfhe_ntt::native64::Plan32::try_new(n).ok_or("tfhe-ntt refused the degree")?;
    #[cfg(target_arch = "x86_64")]
    let wide = tfhe_ntt::native64::Plan52::try_new(n);
    let (operands, mut product) = ([a.clone(), b.clone()], vec![0; n]);
    let peer = move |product: &mut [u64]| {
        #[cfg(target_arch = "x86_64")]
        if let Some(plan) = &wide {
            return plan.negacyclic_polymul(product, &operands[0], &operands[1]);
        }
        plan.negacyclic_polymul(product, &operands[0], &operands[1]);
    };
    peer(&mut product);
    assert!(ours.mul_words(&a, &b)? == product, "the products differ");
    let runners = [
        runner("ringmill", move || ours.mul_words(&a, &b)),
        runner("tfhe-ntt", move || peer(&mut product)),
    ];
    Ok(Race { name: "product modulo 2^64", runners })
}

/// The negacyclic product on big integers, modulo an odd number of `bits` with no roots to use.
pub fn wide(device: &Device, ntl: Library, n: usize, bits: usize) -> Result<Race<'static>> {
    let (q, width) = (random_integer(bits) | BigUint::from(3u8), bits.div_ceil(64));
    let [a, b] = [(); 2].map(|()| Vec::from_iter((0..n).map(|_| random_integer(bits + 64) % &q)));
    let ours = Multiplier::new(device, n, &q, Wrap::Negacyclic)?;
    let operands = words([&q].into_iter().chain(&a).chain(&b), width);
    let mut peer = ntl.job("NTL", width, &operands, &words(&ours.mul(&a, &b)?, width))?;
    let runners = [runner("ringmill", move || ours.mul(&a, &b)), runner("NTL", move || peer.run())];
    Ok(Race { name: "wide product", runners })
}

/// The product of two integers of `bits`, a multiple of 64, beside GMP if given, or else num-bigint.
pub fn integers(device: &Device, gmp: Option<Library>, bits: usize) -> Result<Race<'static>> {
    let (device, x, y) = (device.clone(), random_integer(bits), random_integer(bits));
    let product = mul_integers(&device, &x, &y)?;
    let peer = if let Some(gmp) = gmp {
        let mut job =
            gmp.job("GMP", 1, &words([&x, &y], bits / 64), &words([&product], bits / 32))?;
        runner("GMP", move || job.run())
    } else {
        let (x, y) = (x.clone(), y.clone());
        assert!(&x * &y == product, "the products differ");
        runner("num-bigint", move || &x * &y)
    };
    Ok(Race {
        name: "integers",
        runners: [runner("ringmill", move || mul_integers(&device, &x, &y)), peer],
    })
}
