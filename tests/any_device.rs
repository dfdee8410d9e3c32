//! BFV, transforms, products and large transfers on the device that `auto` names.
//!
//! Plain `cargo test` runs these on the CPU. The scripts in `.ci` set `RINGMILL_DEVICE`.

use ringmill::bfv::{
    Ciphertext, CiphertextBatch, Context, Params, ParamsBuilder, SecretKey, Security,
};
use ringmill::{
    BigUint, Device, ErrorKind, Field, FieldNtt, Multiplier, Result, Ring, Wrap, ntt_primes,
};

const T: u64 = 65537;

/// Each key and result as bytes, after every operation of the scheme from one seed.
fn transcript(
    params: &Params,
    device: &Device,
    secrets_on_device: bool,
) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let builder = Context::builder(params, device).seed([7; 32]);
    let context = builder.secrets_on_device(secrets_on_device).build()?;
    let secret = SecretKey::generate(&context)?;
    let (public, relin) = (secret.public_key()?, secret.relin_key()?);
    let turns = secret.power_of_two_keys()?;
    let slots: Vec<u64> = (0..params.degree() as u64).map(|i| (i * i + 3) % T).collect();
    let plain = context.encode_slots(&slots)?;
    let (x, y) = (public.encrypt(&plain)?, secret.encrypt(&plain)?);
    let mut transformed = x.clone();
    transformed.prepare_for_plaintexts()?;
    let (prepared, batch) =
        (context.prepare(&plain)?, public.encrypt_batch(&[plain.clone(), plain.clone()])?);

    let squares: Vec<u64> = slots.iter().map(|slot| slot * slot % T).collect();
    let products = batch.mul(&CiphertextBatch::new(&[&y])?, &relin)?;
    for product in
        secret.decrypt_batch(&products)?.iter().chain([&secret.decrypt(&x.mul(&y, &relin)?)?])
    {
        assert!(context.decode_slots(product)? == squares, "on {device:?}");
    }

    let mut results = vec![
        ("encrypt with the secret key", y.clone()),
        ("batch product", products.get(1)?),
        ("batch rotation", batch.rotate_rows(1, &turns)?.get(1)?),
        ("sum_slots", x.sum_slots(&turns)?),
        ("pow", x.pow(2, &relin)?),
    ];
    for x in [&x, &transformed] {
        results.extend([
            ("encrypt", x.clone()),
            ("add", x.add(&y)?),
            ("sub", x.sub(&y)?),
            ("neg", x.neg()?),
            ("add_plain", x.add_plain(&plain)?),
            ("sub_plain", x.sub_plain(&plain)?),
            ("mul_plain", x.mul_plain(&plain)?),
            ("mul_plain, prepared", x.mul_plain(&prepared)?),
            ("add_scalar", x.add_scalar(5)?),
            ("sub_scalar", x.sub_scalar(5)?),
            ("mul_scalar", x.mul_scalar(-5)?),
            ("mul_monomial", x.mul_monomial(-3)?),
            ("square", x.square(&relin)?),
            ("mul_without_relin", x.mul_without_relin(&y)?),
            ("relinearize", x.mul_without_relin(x)?.relinearize(&relin)?),
            ("rotate_rows", x.rotate_rows(1, &turns)?),
            ("rotate_rows_many", x.rotate_rows_many(&[1, 2], &turns)?.remove(1)),
            ("swap_rows", x.swap_rows(&turns)?),
            ("apply_galois", x.apply_galois(params.rotation_element(2), &turns)?),
            ("switch_to_level", x.switch_to_level(1)?),
            ("dot", Ciphertext::dot(&[x, &y], &[&y, x], &relin)?),
            ("dot_plain", Ciphertext::dot_plain(&[x, &y], &[plain.clone(), plain.clone()])?),
            ("from_bytes", Ciphertext::from_bytes(&context, &x.to_bytes()?)?),
        ]);
    }
    let mut bytes = vec![
        ("public key", public.to_bytes()?),
        ("relinearization key", relin.to_bytes()?),
        ("rotation keys", turns.to_bytes()?),
        ("noise budget", secret.noise_budget(&x)?.to_le_bytes().to_vec()),
    ];
    for (name, result) in results {
        bytes.push((name, result.to_bytes()?));
    }
    Ok(bytes)
}

fn assert_same_bits(params: ParamsBuilder) -> Result<()> {
    let (params, device) = (params.plain_modulus(T).build()?, ringmill::device("auto")?);
    let expected = transcript(&params, &ringmill::device("reference")?, false)?;
    for secrets_on_device in [false, true] {
        for (got, expected) in
            transcript(&params, &device, secrets_on_device)?.iter().zip(&expected)
        {
            assert!(got == expected, "{} on {device:?}, secrets there: {secrets_on_device}", got.0);
        }
    }
    Ok(())
}

fn sized(degree: usize, bits: u32) -> ParamsBuilder {
    Params::builder().degree(degree).total_modulus_bits(bits).security(Security::Legacy128)
}

#[test]
fn bfv_at_4096_has_the_references_bits() -> Result<()> {
    assert_same_bits(sized(4096, 109))
}

#[test]
fn bfv_at_8192_has_the_references_bits() -> Result<()> {
    assert_same_bits(sized(8192, 218))
}

#[test]
fn bfv_with_digits_of_bits_and_no_special_prime_has_the_references_bits() -> Result<()> {
    assert_same_bits(
        sized(1024, 120).security(Security::Insecure).special_prime_count(0).digit_bits(25),
    )
}

#[test]
fn bfv_with_digits_of_two_primes_has_the_references_bits() -> Result<()> {
    assert_same_bits(
        sized(2048, 240).security(Security::Insecure).special_prime_count(2).primes_per_digit(2),
    )
}

#[test]
fn transforms_of_every_degree_agree_in_place_and_out_of_place() -> Result<()> {
    let (device, reference) = (ringmill::device("auto")?, ringmill::device("reference")?);
    let info = device.info();
    for n in (info.min_degree.ilog2()..=info.max_degree.ilog2().min(20)).map(|log| 1 << log) {
        let ring = Ring::new(&device, n, &ntt_primes(n, info.max_modulus_bits, 1)?)?;
        let scatter = |i: u64| i.wrapping_mul(0x9e37_79b9_7f4a_7c15) % ring.primes()[0];
        let words: Vec<u64> = (1..=n as u64).map(scatter).collect();
        let values = ring.to_device(&reference)?.poly(&words)?.into_eval()?.to_vec()?;
        // A polynomial that shares its words is transformed into a new buffer, and one that does not,
        // in place.
        let (x, y) = (ring.poly(&words)?, ring.eval_batch(1, &values)?);
        assert!(x.clone().into_eval()?.to_vec()? == values, "n = {n}");
        assert!(y.clone().into_coeff()?.to_vec()? == words, "n = {n}");
        assert!(x.into_eval()?.to_vec()? == values, "n = {n}");
        assert!(y.into_coeff()?.to_vec()? == words, "n = {n}");
    }
    Ok(())
}

fn scattered(len: usize) -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| random.u64(..)).collect()
}

/// On a GPU, 2^21 is the first degree with three passes and a twist.
#[test]
fn a_ring_past_2_to_the_20_has_the_scalar_kernels_bits() -> Result<()> {
    let device = ringmill::device("auto")?;
    let n = device.info().max_degree.min(1 << 21);
    let (primes, words) = (ntt_primes(n, device.info().max_modulus_bits, 1)?, scattered(2 * n));
    let [got, expected] = [device, ringmill::device("cpu:scalar")?].map(|device| {
        let ring = Ring::new(&device, n, &primes)?;
        let (a, b) = (ring.poly(&words[..n])?, ring.poly(&words[n..])?);
        Result::Ok([a.mul(&b)?.to_vec()?, a.into_eval()?.to_vec()?])
    });
    assert!(got? == expected?);
    Ok(())
}

/// On a GPU, the first two take three passes, and the last goes through in two parts.
#[test]
fn large_field_transforms_have_the_scalar_kernels_bits() -> Result<()> {
    let (device, scalar) = (ringmill::device("auto")?, ringmill::device("cpu:scalar")?);
    for (field, n, polys) in [
        (Field::goldilocks(), 1 << 21, 1),
        (Field::bls12_377(), 1 << 19, 1),
        (Field::goldilocks(), 4, (1 << 20) + 3),
    ] {
        let builder = FieldNtt::builder(&field, n).coset(&field.generator().into());
        if device.backend().fields().is_none() {
            assert_eq!(builder.build(&device).unwrap_err().kind(), ErrorKind::Unsupported);
            continue;
        }
        let [got, expected] = [&device, &scalar].map(|device| {
            let (ntt, mut values) = (builder.build(device)?, scattered(polys * n * field.words()));
            ntt.forward(&mut values)?;
            let mut coefficients = values.clone();
            ntt.inverse(&mut coefficients)?;
            Result::Ok([values, coefficients])
        });
        assert!(got? == expected?, "{field:?}, n = {n}");
    }
    Ok(())
}

/// Modulo `x^n + 1` and `q < 2^128`. Halves of 64 bits are multiplied, so that sums stay in words.
fn schoolbook(a: &[u128], b: &[u128], q: u128) -> Vec<BigUint> {
    let (n, halves) = (a.len(), |x: u128| [x as u64, (x >> 64) as u64]);
    // What `b` has at x^-n, x^(1-n) and so on.
    let shifted: Vec<u128> = b.iter().map(|b| q - b).chain(b.iter().copied()).collect();
    let coefficient = |k: usize| {
        let mut columns = [0u128; 4];
        for (&x, &y) in a.iter().zip(shifted[k + 1..=k + n].iter().rev()) {
            let (x, y) = (halves(x), halves(y));
            for (i, j) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let [low, high] = halves(u128::from(x[i]) * u128::from(y[j]));
                columns[i + j] += u128::from(low);
                columns[i + j + 1] += u128::from(high);
            }
        }
        columns.iter().rfold(BigUint::ZERO, |sum, &column| (sum << 64) + column) % q
    };
    (0..n).map(coefficient).collect()
}

/// Millar's sizes. Neither modulus has the roots for a transform.
#[test]
fn products_for_any_modulus_equal_schoolbook() -> Result<()> {
    let (device, mut random) = (ringmill::device("auto")?, fastrand::Rng::with_seed(1));
    for (n, q) in [(4096, (1u128 << 62) - 57), (8192, (1 << 123) - 67)] {
        let [a, b] = [(); 2].map(|()| Vec::from_iter((0..n).map(|_| random.u128(..q))));
        let expected = schoolbook(&a, &b, q);
        let [a, b] = [a, b].map(|poly| Vec::from_iter(poly.into_iter().map(BigUint::from)));
        let multiplier = Multiplier::new(&device, n, &q.into(), Wrap::Negacyclic)?;
        assert!(multiplier.mul(&a, &b)? == expected, "n = {n}");
        assert!(multiplier.prepare(&a)?.mul(&b)? == expected, "n = {n}, prepared");
        // Every term is 1, and those that wrap are negative.
        let largest = vec![BigUint::from(q - 1); n];
        let square = (0..n as u128).map(|k| BigUint::from((q + 2 * k + 2 - n as u128) % q));
        assert!(multiplier.mul(&largest, &largest)?.into_iter().eq(square), "n = {n}");
    }
    Ok(())
}

#[test]
fn a_batch_of_many_megabytes_goes_there_and_back() -> Result<()> {
    let ring = Ring::new(&ringmill::device("auto")?, 1024, &ntt_primes(1024, 50, 1)?)?;
    let words: Vec<u64> = (0..1301 * 1024).collect();
    assert!(ring.batch(1301, &words)?.to_vec()? == words);
    Ok(())
}

#[test]
fn one_context_serves_several_threads_at_once() -> Result<()> {
    let context =
        Context::new(&sized(4096, 109).plain_modulus(T).build()?, &ringmill::device("auto")?)?;
    let secret = SecretKey::generate(&context)?;
    let relin = secret.relin_key()?;
    let square = |value: u64| {
        let x = secret.encrypt(&context.encode_slots(&[value])?)?;
        Ok(context.decode_slots(&secret.decrypt(&x.square(&relin)?)?)?[0])
    };
    let squares: Result<Vec<u64>> = std::thread::scope(|scope| {
        let threads = [2, 3, 4, 5].map(|value| scope.spawn(move || square(value)));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert_eq!(squares?, [4, 9, 16, 25]);
    Ok(())
}
