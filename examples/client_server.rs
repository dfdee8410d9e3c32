//! A server scores a client's readings without seeing them. The two exchange only bytes.
//!
//! `cargo run --release --example client_server`; `RINGMILL_DEVICE` picks the device.

use ringmill::Result;
use ringmill::bfv::{Ciphertext, Context, Params, RelinKey, RotationKeys, SecretKey};

/// The client's secret.
const READINGS: [i64; 6] = [12, -7, 30, 4, -19, 8];

/// The server's model. The score is the sum of `weight · (reading − target)²`.
const TARGETS: [i64; 6] = [10, 0, 25, 5, -20, 0];
const WEIGHTS: [i64; 6] = [3, 1, 2, 5, 4, 1];

fn main() -> Result<()> {
    let (client, request) = Client::ask(&READINGS)?;
    let reply = serve(&request)?;
    let score = client.read(&reply)?;

    let term = |i: usize| WEIGHTS[i] * (READINGS[i] - TARGETS[i]).pow(2);
    assert_eq!(score, (0..READINGS.len()).map(term).sum());
    eprintln!("request: {} bytes; reply: {} bytes", request.len(), reply.len());
    println!("{score}");
    Ok(())
}

struct Client {
    context: Context,
    key: SecretKey,
}

impl Client {
    /// The request holds the parameters, two kinds of evaluation key and the encrypted readings.
    fn ask(readings: &[i64]) -> Result<(Self, Vec<u8>)> {
        // A sum of all slots adds `degree` terms, through one rotation for each doubling.
        let params = Params::builder()
            .slot_prime_bits(17)
            .degree(8192)
            .depth(1)
            .plain_products(1)
            .additions(8192)
            .rotations(13)
            .build()?;
        let context = Context::new(&params, &ringmill::device("auto")?)?;
        let key = SecretKey::generate(&context)?;

        let mut request = Vec::new();
        params.write_to(&mut request)?;
        key.relin_key()?.write_to(&mut request)?;
        key.power_of_two_keys()?.write_to(&mut request)?;
        key.encrypt(&context.encode_slots(readings)?)?.write_to(&mut request)?;
        Ok((Self { context, key }, request))
    }

    fn read(&self, reply: &[u8]) -> Result<i64> {
        let score = self.key.decrypt(&Ciphertext::from_bytes(&self.context, reply)?)?;
        Ok(self.context.decode_slots_signed(&score)?[0])
    }
}

fn serve(mut request: &[u8]) -> Result<Vec<u8>> {
    let params = Params::read_from(&mut request)?;
    let context = Context::new(&params, &ringmill::device("auto")?)?;
    let relin_key = RelinKey::read_from(&context, &mut request)?;
    let rotation_keys = RotationKeys::read_from(&context, &mut request)?;
    let readings = Ciphertext::read_from(&context, &mut request)?;

    readings
        .sub_plain(&context.encode_slots(&TARGETS)?)?
        .square(&relin_key)?
        .mul_plain(&context.encode_slots(&WEIGHTS)?)?
        .sum_slots(&rotation_keys)?
        .switch_to_level(1)?
        .to_bytes()
}
