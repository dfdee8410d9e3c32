//! Random circuits that mix every operation, level and form.

use proptest::prelude::*;
use proptest::sample::select;
use ringmill_bfv::{Ciphertext, CiphertextBatch, ParamsBuilder, RotationKeys};
use ringmill_ntt_core::Result;

use crate::clear::Clear;
use crate::party::{Party, toy};

pub const OPERATIONS: u8 = 26;
const REGISTERS: usize = 4;

/// `register[target] = operation(register[target], register[source], number)`.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub operation: u8,
    pub target: usize,
    pub source: usize,
    pub number: i64,
    pub in_place: bool,
}

/// Runs a circuit on ciphertexts and in the clear, side by side.
pub struct Machine {
    pub party: Party,
    pub keys: RotationKeys,
    pub registers: Vec<(Ciphertext, Clear)>,
}

impl Machine {
    pub fn new(party: Party) -> Result<Self> {
        let fresh = |seed| Ok((party.encrypt(&party.random(seed))?, party.random(seed)));
        let registers = (0..REGISTERS as u64).map(fresh).collect::<Result<_>>()?;
        // Powers of 3 and −1, which reach every element.
        let keys = party.sk.galois_keys(&[3, 81, 1857, 1281, 2047])?;
        Ok(Self { party, keys, registers })
    }

    pub fn run(&mut self, step: Step) -> Result<()> {
        let Self { party, keys, registers } = self;
        let (ctx, rk, number) = (&party.ctx, &party.rk, step.number);
        let (y, b) = registers[step.source].clone();
        let (x, a) = &mut registers[step.target];
        let p = party.random(number as u64);
        let (plain, scalar) = (party.encode(&p)?, number % (p.t as i64 / 2 + 1));
        let element = number.rem_euclid(2048) as usize | 1;
        let turn = (0..number.rem_euclid(512)).fold(1, |power, _| power * 3 % 2048);
        macro_rules! apply {
            ($name:ident / $assign:ident($($arg:expr),*) => $expected:expr) => {{
                if step.in_place { x.$assign($($arg),*)? } else { *x = x.$name($($arg),*)? }
                $expected
            }};
            ($result:expr => $expected:expr) => {{
                *x = $result;
                $expected
            }};
        }
        if step.operation >= 20 {
            x.relinearize_assign(rk)?;
        }
        *a = match step.operation {
            0 => apply!(add / add_assign(&y) => a.add(&b)),
            1 => apply!(sub / sub_assign(&y) => a.sub(&b)),
            2 => apply!(neg / neg_assign() => a.scale(-1)),
            3 => apply!(add_plain / add_plain_assign(&plain) => a.add(&p)),
            4 => apply!(sub_plain / sub_plain_assign(&plain) => a.sub(&p)),
            5 => apply!(mul_plain / mul_plain_assign(&plain) => a.mul(&p)),
            6 => apply!(mul_plain / mul_plain_assign(&ctx.prepare(&plain)?) => a.mul(&p)),
            7 => apply!(add_scalar / add_scalar_assign(scalar) => a.add(&a.constant(scalar))),
            8 => apply!(sub_scalar / sub_scalar_assign(scalar) => a.sub(&a.constant(scalar))),
            9 => apply!(mul_scalar / mul_scalar_assign(scalar) => a.scale(scalar)),
            10 => apply!(mul_monomial / mul_monomial_assign(number) => a.map(1, number)),
            11 => apply!(mul / mul_assign(&y, rk) => a.mul(&b)),
            12 => apply!(square / square_assign(rk) => a.mul(a)),
            13 => apply!(pow / pow_assign(3, rk) => a.mul(a).mul(a)),
            14 => {
                apply!(switch_to_level / switch_to_level_assign(x.level().max(2) - 1) => a.clone())
            }
            15 => apply!(Ciphertext::dot(&[&*x, &y], &[&y, &y], rk)? => a.add(&b).mul(&b)),
            16 => apply!(Ciphertext::dot_plain(&[&*x, &y], &[&plain; 2])? => a.add(&b).mul(&p)),
            17 => apply!(Ciphertext::from_bytes(ctx, &x.to_bytes()?)? => a.clone()),
            18 => apply!(party.sk.encrypt(&plain)? => p),
            19 => {
                let bytes = CiphertextBatch::new(&[&*x, &y])?.to_bytes()?;
                let batch = CiphertextBatch::from_bytes(ctx, &bytes)?;
                apply!(batch.add(&y.into())?.get(0)? => a.add(&b))
            }
            20 => {
                apply!(mul_without_relin / mul_without_relin_assign(&y.relinearize(rk)?) => a.mul(&b))
            }
            21 => apply!(rotate_rows / rotate_rows_assign(number, keys) => a.map(turn, 0)),
            22 => apply!(swap_rows / swap_rows_assign(keys) => a.map(2047, 0)),
            23 => apply!(apply_galois / apply_galois_assign(element, keys) => a.map(element, 0)),
            24 => apply!(x.rotate_rows_many(&[1, number], keys)?.remove(1) => a.map(turn, 0)),
            // The sum over all automorphisms keeps only the constant term, n times.
            _ if ctx.params().has_slots() => {
                apply!(sum_slots / sum_slots_assign(keys) => a.constant(a.words[0] as i64).scale(1024))
            }
            _ => return x.prepare_for_plaintexts(),
        };
        Ok(())
    }
}

fn layouts() -> impl Strategy<Value = ParamsBuilder> {
    let moduli = select(vec![2, 3, 256, 12289, 65537, (1 << 45) + 59]);
    (moduli, 0..5).prop_map(|(t, layout)| match layout {
        0 => toy(t).depth(4).additions(4),
        1 => toy(t).total_modulus_bits(240),
        2 => toy(t).prime_bits(&[60, 25, 50, 31, 46]).digit_bits(16),
        3 => toy(t).prime_bits(&[40; 6]).special_prime_bits(&[41]),
        _ => toy(t).prime_bits(&[46; 5]).special_prime_bits(&[30, 60]).primes_per_digit(2),
    })
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let fields = (0..OPERATIONS, 0..REGISTERS, 0..REGISTERS, any::<i64>(), any::<bool>());
    let step = fields.prop_map(|(operation, target, source, number, in_place)| Step {
        operation,
        target,
        source,
        number,
        in_place,
    });
    prop::collection::vec(step, 1..40)
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::with_cases(96) })]

    #[test]
    fn every_result_is_right_and_is_refused_only_near_the_limit(
        layout in layouts(),
        seed: u64,
        steps in steps(),
    ) {
        let mut machine = Machine::new(Party::seeded(&layout.build()?, seed)?)?;
        for step in steps {
            machine.run(step)?;
            let (x, expected) = &machine.registers[step.target];
            let decrypts = machine.party.right_or_refused(x, expected);
            prop_assert!(decrypts || x.estimated_noise_budget() < Some(40), "{step:?} gave {x:?}");
        }
    }
}
