//! SIMON-64/128 under encryption, with plain modulus 2: a ciphertext for each bit.
//!
//! `cargo run --release --example simon`. The server sees neither block nor key. Each round key
//! arrives when it is needed, as one ciphertext, and is expanded into its bits.

mod cipher;
mod command;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use command::OnDevice;
use rayon::prelude::*;
use ringmill::Device;
use ringmill::bfv::{Ciphertext, Params, Step};

const ROUNDS: usize = 44;

/// The designers' test vector, from "The SIMON and SPECK Families of Lightweight Block Ciphers".
const KEY: &str = "1b1a1918131211100b0a090803020100";
const BLOCK: &str = "656b696c20646e75";
const EXPECTED: u64 = 0x44c8fc20_b9dfa07a;

/// Encrypts a block with SIMON-64/128 under BFV, and prints it in hex
#[derive(clap::Parser)]
struct Args {
    /// 32 hex digits
    #[arg(long, default_value = KEY, value_parser = cipher::hex::<32>)]
    key: u128,
    /// 16 hex digits
    #[arg(long, default_value = BLOCK, value_parser = cipher::hex::<16>)]
    block: u128,
    /// Fewer rounds take smaller parameters
    #[arg(long, default_value_t = ROUNDS as u8, value_parser = clap::value_parser!(u8).range(1..=ROUNDS as i64))]
    rounds: u8,
    #[command(flatten)]
    device: OnDevice,
}

fn main() -> ExitCode {
    command::main(|Args { key, block, rounds, device }| {
        let keys = &round_keys(key)[..rounds.into()];
        let result = encrypted(&device.open()?, block as u64, keys)?;
        ensure!(
            result == clear(block as u64, keys),
            "{result:016x} is not the clear cipher's result"
        );
        if (Ok(key), Ok(block), keys.len())
            == (cipher::hex::<32>(KEY), cipher::hex::<16>(BLOCK), ROUNDS)
        {
            ensure!(result == EXPECTED, "{result:016x} is not the published result");
            eprintln!("this is the published test vector");
        }
        println!("{result:016x}");
        Ok(())
    })
}

fn encrypted(device: &Device, block: u64, keys: &[u32]) -> Result<u64> {
    // A round's other terms are a product younger, so their noise does not count.
    let start = Params::builder().plain_modulus(2).then(Step::Expand(32));
    let rounds = keys.iter().fold(start, |plan, _| plan.then(Step::Dot(1)).then(Step::Expand(32)));
    let params = rounds.then(Step::Sum(32)).then(Step::Shrink).build()?;
    let (mut client, server) = cipher::connect(&params, device, 1)?;

    let mut x = server.bits(&client.send((block >> 32) as u32)?)?;
    let mut y = server.bits(&client.send(block as u32)?)?;
    for &key in keys {
        let rotated = |bit: usize, by: usize| &x[(bit + 32 - by) % 32];
        let mix = |(bit, y): (usize, Ciphertext)| {
            rotated(bit, 1).mul(rotated(bit, 8), &server.relin_key)?.add(rotated(bit, 2))?.add(&y)
        };
        let mut mixed = y.into_par_iter().enumerate().map(mix).collect::<Result<Vec<_>, _>>()?;
        // Only the primes that the state still has need be expanded.
        let key = server.bits(&client.send(key)?.switch_to_level(mixed[0].level())?)?;
        mixed.par_iter_mut().zip(key).try_for_each(|(bit, key)| bit.add_assign(&key))?;
        (x, y) = (mixed, x);
    }

    let pack = |bits: &[Ciphertext]| {
        (1..32)
            .try_fold(bits[0].clone(), |word, bit| word.add(&bits[bit].mul_monomial(bit as i64)?))
    };
    let words = client.receive(&[pack(&x)?, pack(&y)?])?;
    Ok(u64::from(words[0]) << 32 | u64::from(words[1]))
}

fn round_keys(key: u128) -> Vec<u32> {
    /// The constant sequence z₃, first bit lowest.
    const Z: u64 = 0x3c2c_e512_07a6_35db;
    let mut keys = Vec::from_iter((0..4).map(|word| (key >> (32 * word)) as u32));
    for i in 0..ROUNDS - 4 {
        let mixed = keys[i + 3].rotate_right(3) ^ keys[i + 1];
        keys.push(!keys[i] ^ mixed ^ mixed.rotate_right(1) ^ (Z >> i & 1) as u32 ^ 3);
    }
    keys
}

fn clear(block: u64, keys: &[u32]) -> u64 {
    keys.iter().fold(block, |block, key| {
        let (x, y) = ((block >> 32) as u32, block as u32);
        let mixed = (x.rotate_left(1) & x.rotate_left(8)) ^ x.rotate_left(2) ^ y ^ key;
        u64::from(mixed) << 32 | u64::from(x)
    })
}

#[test]
fn three_rounds_equal_the_clear_cipher_which_gives_the_published_vector() -> Result<()> {
    let keys = round_keys(cipher::hex::<32>(KEY).unwrap());
    let block = cipher::hex::<16>(BLOCK).unwrap() as u64;
    assert_eq!(clear(block, &keys), EXPECTED);
    assert_eq!(encrypted(&ringmill::device("auto")?, block, &keys[..3])?, clear(block, &keys[..3]));
    Ok(())
}
