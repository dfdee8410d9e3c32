//! What reaches a device, and that every device gives the same bits.

use ringmill_bfv::{
    Ciphertext, CiphertextBatch, Context, ContextBuilder, Database, Lookup, Matrix, Params,
    ParamsBuilder, Plaintext, PreparedPlaintext, PublicKey, RelinKey, Reply, RotationKeys,
    SecretKey, Security,
};
use ringmill_ntt_core::memory::Buffer;
use ringmill_ntt_core::{Device, ErrorKind, Result, reference};

use crate::circuits::{Machine, OPERATIONS, Step};
use crate::party::{Party, assert_refused, cpu, toy};
use crate::spy;

/// The bytes of every key, and of the result of every operation in both forms.
fn transcript(params: &Params, device: &Device, secrets_on_device: bool) -> Result<Vec<Vec<u8>>> {
    let builder = Context::builder(params, device).secrets_on_device(secrets_on_device);
    let mut machine = Machine::new(Party::in_context(builder.seed([1; 32]).build()?)?)?;
    let Party { sk, pk, rk, .. } = &machine.party;
    let mut bytes = vec![sk.to_bytes()?, pk.to_bytes()?, rk.to_bytes()?, machine.keys.to_bytes()?];
    let fresh = machine.registers.clone();
    for (before, operation) in
        [2, 11].into_iter().flat_map(|b| (0..OPERATIONS).map(move |o| (b, o)))
    {
        machine.registers.clone_from(&fresh);
        for operation in [before, operation] {
            machine.run(Step { operation, target: 0, source: 1, number: 4, in_place: false })?;
        }
        let (x, expected) = &machine.registers[0];
        machine.party.assert_holds(x, expected);
        bytes.push(x.to_bytes()?);
    }
    Ok(bytes)
}

#[test]
fn the_reference_and_every_cpu_kernel_give_the_same_bytes_from_one_seed() -> Result<()> {
    for layout in [
        toy(65537).depth(3),
        toy(2).prime_bits(&[60, 50, 29]).digit_bits(30),
        toy(12289).prime_bits(&[30, 47, 51, 60]).special_prime_bits(&[46, 25]).primes_per_digit(2),
    ] {
        let params = layout.build()?;
        let expected = transcript(&params, &reference::device(), true)?;
        for device in ringmill_backend_cpu::devices() {
            assert!(transcript(&params, &device, false)? == expected, "{device:?} with {params}");
        }
        let apart = spy::device(cpu()).0;
        assert!(transcript(&params, &apart, false)? == expected, "secrets apart, with {params}");
    }
    Ok(())
}

#[test]
fn without_a_seed_nothing_repeats() -> Result<()> {
    let ctx = Context::new(&toy(2).depth(0).build()?, &cpu())?;
    let (one, other) = (Party::in_context(ctx.clone())?, Party::in_context(ctx.clone())?);
    let plain = ctx.encode_coeffs(&[1])?;
    assert!(one.sk.to_bytes()? != other.sk.to_bytes()?);
    assert!(one.pk.encrypt(&plain)?.to_bytes()? != one.pk.encrypt(&plain)?.to_bytes()?);
    assert!(one.sk.encrypt(&plain)?.to_bytes()? != one.sk.encrypt(&plain)?.to_bytes()?);
    let twins = one.pk.encrypt_batch(&[plain.clone(), plain])?;
    assert!(twins.get(0)?.to_bytes()? != twins.get(1)?.to_bytes()?);
    Ok(())
}

#[test]
fn evaluation_makes_the_fewest_calls_and_no_transfer_for_a_batch_too() -> Result<()> {
    let builder = Params::builder().plain_modulus(65537).degree(8192).total_modulus_bits(218);
    let (device, log) = spy::device(cpu());
    let party =
        Party::in_context(Context::new(&builder.security(Security::Legacy128).build()?, &device)?)?;
    let (plain, keys) = (party.encode(&party.random(1))?, party.sk.rotation_keys(&[1, 2])?);
    let prepared = party.ctx.prepare(&plain)?;
    for count in [1, 3] {
        let x = party.pk.encrypt_batch(&vec![plain.clone(); count])?;
        let coefficients = x.mul_monomial(0)?;
        log.take();
        for x in [&x, &coefficients] {
            x.mul(x, &party.rk)?;
            assert_eq!(log.take(), ["tensor", "key_switch"]);
            x.rotate_rows(1, &keys)?;
            assert_eq!(log.take(), ["key_switch", "automorphism"]);
        }
        x.mul_plain(&prepared)?.mul_plain(&prepared)?.add(&x)?;
        assert_eq!(log.take(), ["multiply", "multiply", "add"]);
        CiphertextBatch::dot_plain(&[&x, &x], &[&prepared; 2])?;
        CiphertextBatch::dot(&[&x, &x], &[&x, &x], &party.rk)?;
        assert_eq!(log.take(), ["dot", "tensor", "key_switch"]);
        x.rotate_rows_many(&[1, 2], &keys)?;
        assert_eq!(
            log.take(),
            ["decompose", "key_product", "automorphism", "key_product", "automorphism"]
        );
    }
    Ok(())
}

#[test]
fn only_public_words_reach_the_device_unless_the_user_opts_in() -> Result<()> {
    let params = toy(65537).prime_bits(&[46; 3]).special_prime_bits(&[46]).build()?;
    let (device, log) = spy::device(cpu());
    let party = Party::in_context(Context::new(&params, &device)?)?;
    // The pairs of the relinearization key, then a ciphertext there and back.
    assert_eq!(log.take(), ["upload"; 6]);
    party.assert_holds(&party.encrypt(&party.random(1))?, &party.random(1));
    assert_eq!(log.take(), ["upload", "upload", "download", "download"]);

    let party =
        Party::in_context(Context::builder(&params, &device).secrets_on_device(true).build()?)?;
    let x = party.encrypt(&party.random(1))?;
    assert!(log.take().contains(&"forward"));
    party.assert_holds(&x, &party.random(1));
    assert!(log.take().contains(&"inverse"));
    Ok(())
}

#[test]
fn no_secret_is_left_in_the_pool() -> Result<()> {
    let params = toy(65537).prime_bits(&[46; 3]).special_prime_bits(&[46]).build()?;
    // A pool of its own, on a backend that allocates zeros.
    let (device, _) = spy::device(reference::device());
    let party =
        Party::in_context(Context::builder(&params, &device).secrets_on_device(true).build()?)?;
    let plain = party.encode(&party.random(1))?;
    party.sk.rotation_keys(&[1])?;
    party.sk.noise_budget(&party.pk.encrypt(&plain)?)?;
    party.sk.decrypt(&party.sk.encrypt(&plain)?)?;
    drop(party);

    // Secrets take up to 4 limbs. Ciphertexts take 6, and show that the pool keeps what is left.
    for limbs in [1, 2, 3, 4, 6] {
        let reused =
            (0..8).map(|_| Buffer::new(&device, 1, limbs, 1024)).collect::<Result<Vec<_>>>()?;
        let mut words = vec![0; 8 * limbs * 1024];
        for (buffer, words) in reused.iter().zip(words.chunks_mut(limbs * 1024)) {
            device.download(buffer.view(), words)?;
        }
        assert_eq!(words.iter().all(|&word| word == 0), limbs <= 4, "{limbs} limbs");
    }
    Ok(())
}

#[test]
fn debug_output_does_not_depend_on_secrets() -> Result<()> {
    let params = toy(65537).depth(1).build()?;
    let describe = |seed: u8| -> Result<String> {
        let builder = Context::builder(&params, &cpu()).seed([seed; 32]);
        let party = Party::in_context(builder.build()?)?;
        let plain = party.encode(&party.random(seed.into()))?;
        let (x, prepared) = (party.sk.encrypt(&plain)?, party.ctx.prepare(&plain)?);
        Ok(format!("{:#?}", (builder, party.ctx, party.sk, plain, prepared, x)))
    };
    assert_eq!(describe(1)?, describe(2)?);
    Ok(())
}

#[test]
fn contexts_mix_if_their_parameters_and_devices_are_equal() -> Result<()> {
    let party = Party::new(toy(65537).depth(1))?;
    let (a, params) = (party.random(1), Params::from_bytes(&party.params().to_bytes()?)?);
    let x = party.encrypt(&a)?;
    let load = |device| Ciphertext::from_bytes(&Context::new(&params, device)?, &x.to_bytes()?);
    party.assert_holds(&load(party.ctx.device())?.mul(&x, &party.rk)?, &a.mul(&a));
    let far = load(&spy::device(cpu()).0)?;
    party.assert_holds(&far, &a);
    assert_refused(x.add(&far), ErrorKind::Mismatch, "another device");
    Ok(())
}

#[test]
fn threads_share_one_context_and_its_lazy_plans() -> Result<()> {
    fn shareable<T: Send + Sync + Clone + std::fmt::Debug>() {}
    shareable::<(Params, Context, Plaintext, PreparedPlaintext, Ciphertext, CiphertextBatch)>();
    shareable::<(SecretKey, PublicKey, RelinKey, RotationKeys)>();
    shareable::<(ParamsBuilder, ContextBuilder, Reply, Lookup, Database, Matrix)>();

    let party = Party::new(toy(65537).depth(4))?;
    let keys = party.sk.galois_keys(&[3])?;
    let work = |seed| -> Result<()> {
        let mut a = party.random(seed);
        let mut x = party.encrypt(&a)?;
        for _ in 0..4 {
            (x, a) = (x.square(&party.rk)?.apply_galois(9, &keys)?, a.mul(&a).map(9, 0));
        }
        party.assert_holds(&x, &a);
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..4).map(|seed| scope.spawn(move || work(seed))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}
