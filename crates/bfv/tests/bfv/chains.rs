//! Random chains of building blocks, each on the least modulus that is planned for it.

use ringmill_bfv::{Ciphertext, Matrix, Step};
use ringmill_ntt_core::Result;

use crate::blocks::tight;
use crate::clear::{mul_mod, rotated, values};
use crate::party::Party;

const N: usize = 1024;

/// A ciphertext and its slots, after one step that has them for every encrypted operand.
fn take(party: &Party, step: Step, x: &Ciphertext, a: &[u64]) -> Result<(Ciphertext, Vec<u64>)> {
    let Party { ctx, sk, pk, rk } = party;
    let t = party.params().plain_modulus();
    let each = |slot: &dyn Fn(usize) -> u64| Vec::from_iter((0..N).map(|i| slot(i) % t));
    let power = |i: usize, exponent| (0..exponent).fold(1, |power, _| mul_mod(power, a[i], t));
    let b = values(a[0], N, t);
    let plain = ctx.encode_slots(&b)?;
    Ok(match step {
        Step::Sum(terms) => (x.mul_scalar(terms as u64)?, each(&|i| a[i] * terms as u64)),
        Step::Rotate(keys) => {
            (x.rotate_rows(keys as i64, &sk.rotation_keys(&[1])?)?, rotated(a, keys as i64))
        }
        Step::DotPlain(terms) => (
            Ciphertext::dot_plain(&vec![x; terms], &vec![&plain; terms])?,
            each(&|i| mul_mod(a[i], b[i], t) * terms as u64),
        ),
        Step::Dot(terms) => (
            Ciphertext::dot(&vec![x; terms], &vec![x; terms], rk)?,
            each(&|i| power(i, 2) * terms as u64),
        ),
        Step::Product(count) => {
            (Ciphertext::product(&vec![x; count], rk)?, each(&|i| power(i, count)))
        }
        Step::Polynomial(degree) => (
            x.evaluate_polynomial(&vec![&plain; degree + 1], rk)?,
            each(&|i| (0..=degree).map(|k| mul_mod(b[i], power(i, k), t)).sum()),
        ),
        Step::Matrix { rows, columns } => {
            let keys = sk.galois_keys(&party.params().matrix_elements(rows, columns)?)?;
            let y = Matrix::new(ctx, rows, columns, &b[..rows * columns])?.mul(&[x], &keys)?;
            // The slots past the result hold partial sums, and go on as they are.
            let mut slots = party.slots(&y[0])?;
            for (slot, row) in slots.iter_mut().zip(b.chunks(columns).take(rows)) {
                *slot = row.iter().zip(a).map(|(&b, &a)| mul_mod(a, b, t)).sum::<u64>() % t;
            }
            (y[0].clone(), slots)
        }
        Step::Flood(bits) => (x.flood_with(pk, bits)?, a.to_vec()),
        _ => unreachable!(),
    })
}

#[test]
fn no_planned_chain_is_wrong_or_refused() -> Result<()> {
    for seed in 1..=60 {
        let mut draws = values(seed, 16, 1 << 20).into_iter();
        let mut draw = |below: usize| draws.next().unwrap() as usize % below;
        let t = [12289, 18433, 61441, 65537, 1032193, 1073707009][draw(6)];
        let mut steps = Vec::new();
        for _ in 0..=draw(4) {
            let size = 1 + draw(9);
            let matrix = Step::Matrix { rows: size, columns: 1 + draw(100) };
            use Step::*;
            let kinds = [Sum, Rotate, DotPlain, Dot, Product, Polynomial].map(|kind| kind(size));
            steps.push(kinds.get(draw(7)).copied().unwrap_or(matrix));
        }
        steps.extend((draw(2) == 0).then_some(Step::FLOOD));
        let party = Party::seeded(&tight(t, &[&steps[..], &[Step::Shrink]].concat())?, seed)?;
        println!("{steps:?}; {}", party.params());

        let mut a = values(seed, N, t);
        let mut x = party.encrypt_slots(&a)?;
        for &step in &steps {
            (x, a) = take(&party, step, &x, &a)?;
        }
        assert!(party.ctx.decode_slots(&party.sk.decrypt_reply(&x.shrink()?)?[0])? == a);
    }
    Ok(())
}
