//! What SEAL's files hold, and that ours hold the same.

use ringmill_backend_cpu::Ntt;
use ringmill_bfv::{
    Ciphertext, Params, Plaintext, PublicKey, RelinKey, RotationKeys, SealCompression, SealFormat,
    SecretKey, Security,
};
use ringmill_ntt_core::Result;

use crate::{CTX, TYPES, context, golden};

/// The words of a ciphertext's file, by the format alone.
fn words(name: &str) -> Vec<u64> {
    let (file, mut inflated) = (golden(name), Vec::with_capacity(1 << 16));
    if file[5] == 2 {
        ruzstd::decoding::FrameDecoder::new()
            .decode_all_to_vec(&file[16..], &mut inflated)
            .unwrap();
    } else {
        inflated.extend(&file[16..]);
    }
    inflated[97..].as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()
}

#[test]
fn our_forward_transform_equals_seals() -> Result<()> {
    let mut ours = words("cipher");
    assert_eq!(ours.len(), 4 * 1024);
    for (row, &prime) in ours.chunks_mut(1024).zip(CTX.params().primes().iter().cycle()) {
        Ntt::new(1024, prime)?.forward(row)?;
    }
    assert!(ours == words("cipher-ntt"));
    Ok(())
}

#[test]
fn seals_keys_and_ciphertexts_compute_in_seals_slot_order() -> Result<()> {
    let ctx = &*CTX;
    let secret = SecretKey::from_seal(ctx, &golden("secret"))?;
    let relin = RelinKey::from_seal(ctx, &golden("relin"))?;
    let galois = RotationKeys::from_seal(ctx, &golden("galois"))?;
    let load = |name| Ciphertext::from_seal(ctx, &golden(name));
    let decrypt = |x: Ciphertext| ctx.decode_slots(&secret.decrypt(&x)?);
    let slots = Vec::from_iter(1..=1024u64);
    let squares = Vec::from_iter(slots.iter().map(|a| a * a % 12289));

    let plain = ctx.encode_slots(&slots)?;
    for name in ["plain", "plain-ntt"] {
        assert!(Plaintext::from_seal(ctx, &golden(name))? == plain, "{name}");
    }
    assert_eq!(decrypt(PublicKey::from_seal(ctx, &golden("public"))?.encrypt(&plain)?)?, slots);
    for name in ["cipher", "cipher-ntt", "cipher-blake", "cipher-shake"] {
        let square = load(name)?.square(&relin)?;
        assert_eq!((square.level(), square.estimated_noise_budget()), (2, None));
        assert_eq!(decrypt(square)?, squares, "{name}");
    }
    let product = load("cipher-product")?;
    assert_eq!((product.level(), product.is_relinearized()), (1, false));
    assert_eq!(decrypt(product)?, squares);

    let mut rotated = slots;
    rotated.chunks_mut(512).for_each(|row| row.rotate_left(1));
    assert_eq!(decrypt(load("cipher")?.rotate_rows(1, &galois)?)?, rotated);
    Ok(())
}

#[test]
fn a_ciphertext_is_written_exactly_as_seal_wrote_it() -> Result<()> {
    for name in ["cipher", "cipher-ntt"] {
        assert!(
            Ciphertext::from_seal(&CTX, &golden(name))?.to_seal()? == golden("cipher"),
            "{name}"
        );
    }
    Ok(())
}

#[test]
fn every_header_has_the_version_of_the_parameters_file_unless_another_is_asked_for() -> Result<()> {
    let versions = |bytes: Vec<u8>| [bytes[4], bytes[16 + 73 + 4]];
    let mut file = golden("params");
    file[4] = 1;
    let params = Params::from_seal_with_security(&file, Security::Insecure)?;
    let x = Ciphertext::from_seal(&context(&params), &golden("cipher"))?.neg()?;
    assert_eq!(versions(x.to_seal()?), [1, 1]);
    assert_eq!(versions(x.to_seal_with(SealFormat::new().minor_version(0))?), [0, 0]);
    assert!(x.to_seal_with(SealFormat::new().minor_version(7)).is_err());
    assert_eq!(Params::from_bytes(&params.to_bytes()?)?.to_seal()?[4], 3);
    Ok(())
}

#[test]
fn every_type_is_smaller_compressed_and_comes_back_the_same() -> Result<()> {
    for (name, copy) in TYPES {
        let plain = copy(&CTX, &golden(name), SealCompression::None)?;
        for mode in [SealCompression::Zlib, SealCompression::Zstd] {
            let packed = copy(&CTX, &plain, mode)?;
            assert!(name == "params" || packed.len() < plain.len(), "{name} in {mode:?}");
            assert!(copy(&CTX, &packed, SealCompression::None)? == plain, "{name} in {mode:?}");
        }
    }
    Ok(())
}

#[test]
fn parameters_come_back_with_the_level_of_security_that_they_meet() -> Result<()> {
    let builder = Params::builder().plain_modulus(65537);
    let shaped = builder.clone().special_prime_count(1).primes_per_digit(1);
    for builder in [
        shaped.clone().depth(2),
        shaped.degree(4096).total_modulus_bits(109).security(Security::Legacy128),
        builder.degree(2048).prime_bits(&[53]),
    ] {
        let params = builder.build()?;
        assert_eq!(Params::from_seal(&params.to_seal()?)?, params);
    }
    Ok(())
}

#[test]
fn a_ciphertext_travels_whatever_the_special_primes() -> Result<()> {
    let builder = Params::builder().degree(1024).plain_modulus(12289).security(Security::Insecure);
    let ctx =
        context(&builder.primes(CTX.params().primes()).special_prime_bits(&[40, 40]).build()?);
    let bytes = Ciphertext::from_seal(&ctx, &golden("cipher"))?.to_seal()?;
    let secret = SecretKey::from_seal(&CTX, &golden("secret"))?;
    let plain = secret.decrypt(&Ciphertext::from_seal(&CTX, &bytes)?)?;
    assert_eq!(CTX.decode_slots(&plain)?[..3], [1, 2, 3]);
    Ok(())
}
