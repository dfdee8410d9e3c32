//! Every use of a secret, for `.ci/secrets` to watch under valgrind: `secrets DEVICE [leak]`.

use std::hint::black_box;

use ringmill_bfv::{Context, Params, SecretKey};

fn main() -> ringmill_ntt_core::Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let device = ringmill_backend_cpu::device(&args[0])?;
    // Each arithmetic, and both ways to round.
    for (prime_bits, plain_bits) in [([46, 46, 46], 17), ([50, 50, 50], 20), ([60, 60, 60], 50)] {
        let builder = Params::builder().degree(8192).slot_prime_bits(plain_bits);
        let params = builder.prime_bits(&prime_bits).special_prime_bits(&[30]).build()?;
        let ctx = Context::new(&params, &device)?;

        let sk = SecretKey::generate(&ctx)?;
        black_box((sk.relin_key()?, sk.rotation_keys(&[1])?));
        let plain = ctx.encode_slots(&[1, 2, 3])?;
        for ciphertext in [sk.encrypt(&plain)?, sk.public_key()?.encrypt(&plain)?] {
            // A decrypted plaintext is marked as secret too, so encrypt it again.
            let decrypted = sk.decrypt(&ciphertext)?;
            black_box(sk.encrypt(&decrypted)?);
            let slots = black_box(ctx.decode_slots_signed(&decrypted)?);
            if args.len() > 1 {
                assert_eq!(slots[2], 3);
                return Ok(());
            }
        }
    }
    Ok(())
}
