//! How a key switch cuts its input into digits.

use std::ops::Range;

use super::FusedState;
use crate::backend::{ConversionPlan, ConversionSpec, RingPlan};
use crate::{Result, ensure};

/// The size of a digit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Digits {
    /// This many primes, from the first on. The last digit may have fewer.
    Primes(usize),
    /// This many bits of one prime, lowest first. A prime of `b` bits has `⌈b / width⌉` digits.
    Bits(u32),
}

/// One digit. Its key encrypts `P · 2^shift · s'` modulo the primes of `limbs` and 0 modulo the rest,
/// where `s'` is the secret being replaced. So a key also serves every prefix of `Q`.
#[derive(Clone)]
#[non_exhaustive]
pub struct Digit {
    /// The limbs of `Q` that it is cut from.
    pub limbs: Range<usize>,
    /// The bits that earlier digits took from those limbs.
    pub shift: u32,
    /// Present if a later digit takes more bits from the same limb.
    pub peel: Option<Peel>,
    /// `[x]`, into `PQ`: from `2^width` if there is a peel, else from the primes of `limbs`.
    pub lift: ConversionPlan,
}

/// Splits what remains of a limb into its low bits and the rest.
#[derive(Clone)]
#[non_exhaustive]
pub struct Peel {
    /// `[x]`, from the prime to `2^width`.
    pub low: ConversionPlan,
    /// `round(x / 2^width)`, from `2^width` to the prime, with `x` as its addend.
    pub rest: ConversionPlan,
}

/// The rings and conversions of a hybrid key switch.
#[non_exhaustive]
pub struct KeySwitchPlan {
    /// The ring over `PQ`, special primes first.
    pub extended: RingPlan,
    /// The ring over `Q`.
    pub ring: RingPlan,
    /// The digits, in the order of the key.
    pub digits: Vec<Digit>,
    /// `round(x / P)`, from `P` to `Q`, with `x mod Q` as its addend; `None` if there is no `P`.
    pub divide: Option<ConversionPlan>,
    /// `1/P` modulo each prime of `Q`.
    pub inverse_special: Vec<u64>,
    /// For the backend.
    pub fused: FusedState,
}

impl KeySwitchPlan {
    /// The first `special` limbs of `extended` make `P`, and the others `Q`.
    pub fn new(extended: &RingPlan, special: usize, digits: Digits) -> Result<Self> {
        ensure!(
            special < extended.limbs(),
            InvalidArgument,
            "{special} special primes leave none of {}: use fewer",
            extended.limbs()
        );
        let primes = extended.primes();
        let (p, q) = primes.split_at(special);
        let divide = ConversionSpec::divide(p, q, &[])?;
        Ok(Self {
            extended: extended.clone(),
            ring: extended.slice(special..extended.limbs()),
            digits: cut(extended, q, digits)?,
            divide: (special > 0)
                .then(|| ConversionPlan::new(extended.device(), &divide))
                .transpose()?,
            inverse_special: divide.addend_factors,
            fused: FusedState::default(),
        })
    }

    /// The number of primes in `P`.
    pub fn special(&self) -> usize {
        self.extended.limbs() - self.ring.limbs()
    }
}

fn cut(extended: &RingPlan, q: &[u64], size: Digits) -> Result<Vec<Digit>> {
    let (primes_each, width) = match size {
        Digits::Primes(count) => (count, u64::BITS),
        Digits::Bits(width) => (1, width),
    };
    ensure!(
        primes_each > 0 && width > 0,
        InvalidArgument,
        "a digit is empty: give it a prime or a bit"
    );
    let all = extended.primes();
    let plan = |spec| ConversionPlan::new(extended.device(), &spec);
    let mut digits = Vec::new();
    for (index, group) in q.chunks(primes_each).enumerate() {
        let limbs = index * primes_each..index * primes_each + group.len();
        let peels = group[0].ilog2() / width;
        if peels > 0 {
            let base = [1 << width];
            let peel = Some(Peel {
                low: plan(ConversionSpec::extend(group, &base))?,
                rest: plan(ConversionSpec::divide(&base, group, &[])?)?,
            });
            let lift = plan(ConversionSpec::extend(&base, &all))?;
            let digit = Digit { limbs: limbs.clone(), shift: 0, peel, lift };
            digits.extend((0..peels).map(|k| Digit { shift: k * width, ..digit.clone() }));
        }
        let lift = plan(ConversionSpec::extend(group, &all))?;
        digits.push(Digit { limbs, shift: peels * width, peel: None, lift });
    }
    Ok(digits)
}
