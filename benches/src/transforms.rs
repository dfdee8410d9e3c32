//! Transforms and products beside tfhe-ntt, on the same prime and the same memory.

use std::cell::RefCell;
use std::rc::Rc;

use ringmill::{Device, Ntt, Ntt32, ntt_primes};

use crate::race::runner;
use crate::{Race, Result, random_words};

/// The widths of prime that are timed. The first runs on `u32`.
pub const WIDTHS: [u32; 4] = [30, 46, 50, 60];
/// `log₂ n`.
pub const SIZES: std::ops::RangeInclusive<u32> = 10..=16;

/// Two operands in one allocation, each `skew` bytes past a cache line.
struct Operands<W> {
    words: Vec<W>,
    start: usize,
    n: usize,
}

impl<W> Operands<W> {
    fn shared(words: Vec<W>, n: usize, skew: usize) -> Rc<RefCell<Self>> {
        let start = words.as_ptr().align_offset(64) + skew / size_of::<W>();
        Rc::new(RefCell::new(Self { words, start, n }))
    }

    fn both(&mut self) -> (&mut [W], &mut [W]) {
        self.words[self.start..][..2 * self.n].split_at_mut(self.n)
    }
}

/// A runner that sees the operands as `$a` and `$b`.
macro_rules! on {
    ($name:literal, $plan:ident, $operands:ident, |$a:ident, $b:pat_param| $job:expr) => {{
        let ($plan, operands) = ($plan.clone(), $operands.clone());
        runner($name, move || {
            let mut operands = operands.borrow_mut();
            let ($a, $b) = operands.both();
            $job
        })
    }};
}

macro_rules! races {
    ($ours:ident, $peer:ident, $word:ty, $device:expr, $n:expr, $q:expr, $skew:expr) => {{
        let ntt = $ours::builder($n, $q as $word).device($device).build()?;
        let plan = Rc::new(
            tfhe_ntt::$peer::Plan::try_new($n, $q as $word).ok_or("tfhe-ntt refused the prime")?,
        );
        let words: Vec<$word> =
            random_words(2 * $n + 32, $q).into_iter().map(|word| word as $word).collect();

        // The roots differ, but the products must not.
        let (mut ours, mut a, mut b) =
            (words[..$n].to_vec(), words[..$n].to_vec(), words[$n..2 * $n].to_vec());
        ntt.mul_assign(&mut ours, &b)?;
        let product = |plan: &tfhe_ntt::$peer::Plan, a: &mut [$word], b: &mut [$word]| {
            plan.fwd(a);
            plan.fwd(b);
            plan.mul_assign_normalize(a, b);
            plan.inv(a);
        };
        product(&plan, &mut a, &mut b);
        assert!(ours == a, "the products differ");

        // On the peer's root, which its transform of x begins with, the transforms are equal too.
        b.iter_mut().enumerate().for_each(|(index, word)| *word = (index == 1).into());
        plan.fwd(&mut b);
        $ours::builder($n, $q as $word).root(b[0]).build()?.forward(&mut ours)?;
        plan.fwd(&mut a);
        assert!(ours == a, "the transforms differ");

        let operands = Operands::shared(words, $n, $skew);
        let race = |name, ours, peer| Race { name, runners: [ours, peer] };
        [
            race(
                "forward",
                on!("ringmill", ntt, operands, |a, _| ntt.forward(a)),
                on!("tfhe-ntt", plan, operands, |a, _| plan.fwd(a)),
            ),
            race(
                "inverse",
                on!("ringmill", ntt, operands, |a, _| ntt.inverse(a)),
                on!("tfhe-ntt", plan, operands, |a, _| (plan.inv(a), plan.normalize(a))),
            ),
            race(
                "product",
                on!("ringmill", ntt, operands, |a, b| ntt.mul_assign(a, b)),
                on!("tfhe-ntt", plan, operands, |a, b| product(&plan, a, b)),
            ),
        ]
    }};
}

/// Forward, inverse with its `1/n`, and the whole product, on the largest prime of `bits`. The slices
/// start `skew` bytes past a cache line.
pub fn races(device: &Device, bits: u32, n: usize, skew: usize) -> Result<[Race<'static>; 3]> {
    let q = ntt_primes(n, bits, 1)?[0];
    Ok(if bits <= 32 {
        races!(Ntt32, prime32, u32, device, n, q, skew)
    } else {
        races!(Ntt, prime64, u64, device, n, q, skew)
    })
}
