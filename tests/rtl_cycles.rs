//! The cycles that one BFV multiplication spends in the RTL transform kernel.

use ringmill::bfv::{Context, Params, SecretKey};

/// The transforms and the cycles logged so far.
fn logged() -> [u64; 2] {
    let log = std::fs::read_to_string(std::env::var("RINGMILL_RTL_LOG").unwrap()).unwrap();
    let numbers: Vec<u64> = log.split_whitespace().map(|number| number.parse().unwrap()).collect();
    [0, 1].map(|column| numbers.iter().skip(column).step_by(2).sum())
}

#[test]
#[ignore = "needs `scripts/simulate rtl` and RINGMILL_RTL_LOG: see .ci/rtl"]
fn a_product_at_merts_size_decrypts_and_its_transforms_are_counted() -> ringmill::Result<()> {
    let params = Params::builder().plain_modulus(256).degree(4096);
    let params =
        params.prime_bits(&[31, 31]).special_prime_bits(&[31]).primes_per_digit(1).build()?;
    let device = ringmill::device("fpga:0")?;
    let context = Context::new(&params, &device)?;
    let secret = SecretKey::generate(&context)?;
    let (public, relin) = (secret.public_key()?, secret.relin_key()?);
    let encrypt = |values: &[u64]| public.encrypt(&context.encode_coeffs(values)?);
    let (x, y) = (encrypt(&[1, 2])?, encrypt(&[3, 200])?);

    let mut before = logged();
    let mut report = |step: &str| {
        device.synchronize().unwrap();
        let [transforms, cycles] = [0, 1].map(|column| logged()[column] - before[column]);
        println!("{step}: {transforms} transforms, {cycles} cycles");
        assert!(transforms > 0, "the {step} did not use the kernel");
        before = logged();
    };
    let product = x.mul_without_relin(&y)?;
    report("multiplication");
    let product = product.relinearize(&relin)?;
    report("relinearization");
    assert_eq!(context.decode_coeffs(&secret.decrypt(&product)?)?[..4], [3, 206, 400 % 256, 0]);
    Ok(())
}
