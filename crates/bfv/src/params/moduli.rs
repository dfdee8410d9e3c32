//! The numbers that define the scheme, and what follows from them at each level.

use num_bigint::BigUint;
use ringmill_ntt_core::arithmetic::{is_prime, nearest_primes};
use ringmill_ntt_core::composite::Digits;
use ringmill_ntt_core::{Error, ErrorKind, Result, ensure};

use super::security::DEGREES;
use crate::noise::{MARGIN_BITS, Magnitude, Sources};

/// The widest prime and the widest plain modulus.
pub(crate) const MAX_BITS: u32 = 60;

/// The most primes, special ones included.
pub(crate) const MAX_PRIMES: usize = 256;

/// The widest prime of each speed of transform, with the relative time of one limb's work.
pub(super) const WIDTHS: [(u32, u64); 3] = [(46, 10), (50, 12), (MAX_BITS, 30)];

/// How a key switch cuts a ciphertext. Wider digits are faster and noisier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum DigitSize {
    Primes(usize),
    Bits(u32),
}

impl DigitSize {
    pub fn for_device(self) -> Digits {
        match self {
            Self::Primes(count) => Digits::Primes(count),
            Self::Bits(width) => Digits::Bits(width),
        }
    }

    /// How many values each digit takes, in the order of a key.
    pub fn ranges(self, primes: &[u64]) -> Vec<Magnitude> {
        match self {
            Self::Primes(count) => primes.chunks(count).map(product).collect(),
            Self::Bits(width) => (primes.iter())
                .flat_map(|&prime| {
                    let whole = prime.ilog2() / width;
                    let top = Magnitude::of(prime).shifted(-((whole * width) as i32));
                    std::iter::repeat_n(Magnitude::power_of_two(width as i32), whole as usize)
                        .chain([top])
                })
                .collect(),
        }
    }
}

/// Everything that two parties must agree on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Moduli {
    pub degree: usize,
    pub plain: u64,
    /// The factors of `Q`. The last is dropped first.
    pub primes: Vec<u64>,
    /// The factors of `P`.
    pub special: Vec<u64>,
    pub digits: DigitSize,
}

/// Figures for ciphertexts over a prefix of the primes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level {
    /// `t/Q`, which turns an error in the phase into noise.
    pub unit: Magnitude,
    /// The noise of one key switch.
    pub key_switch: Magnitude,
    /// How many auxiliary primes a product uses.
    pub auxiliary: usize,
    /// The noise of rescaling one operand to those primes.
    pub rescale: Magnitude,
}

impl Moduli {
    pub fn sources(&self) -> Sources {
        Sources { degree: self.degree as u64, plain_modulus: self.plain }
    }

    pub fn total_bits(&self) -> u32 {
        product_bits(self.primes.iter().chain(&self.special))
    }

    /// The deviation that a key switch adds to the phase.
    pub fn key_switch(&self, level: usize) -> Magnitude {
        let ranges = self.digits.ranges(&self.primes[..level]);
        let squares = ranges.into_iter().map(Magnitude::squared).sum();
        self.sources().key_switch(squares, product(&self.special))
    }

    /// The auxiliary primes, and the figures of each level from one prime up.
    pub fn levels(&self) -> Result<(Vec<u64>, Vec<Level>)> {
        let sources = self.sources();
        // Rescaling to R adds a rounding of Q/R units. That may be two units, or more if the key
        // switch that follows buries it.
        let least_auxiliary = |level: usize| {
            let buried = self.key_switch(level) / (sources.product() * sources.rounding(2));
            product(&self.primes[..level]) / buried.shifted(-4).max(Magnitude::of(2u8))
        };
        let top = least_auxiliary(self.primes.len()).log2().max(0) as u32;
        let [fast, wide] =
            [WIDTHS[0], WIDTHS[1]].map(|(bits, time)| (u64::from(top / bits + 1) * time, bits));
        let mut supply = PrimeSupply::new(self.degree, self.plain);
        supply.taken.extend(self.primes.iter().chain(&self.special));

        let (mut auxiliary, mut levels) = (Vec::new(), Vec::new());
        let plain = Magnitude::of(self.plain);
        for level in 1..=self.primes.len() {
            let least = least_auxiliary(level);
            while auxiliary.is_empty() || product(&auxiliary) < least {
                auxiliary.push(supply.take(fast.min(wide).1)?);
            }
            let unit = plain / product(&self.primes[..level]);
            levels.push(Level {
                unit,
                key_switch: self.key_switch(level) * unit,
                auxiliary: auxiliary.len(),
                rescale: sources.rounding(2) * plain / product(&auxiliary),
            });
        }
        Ok((auxiliary, levels))
    }

    /// Refuses numbers with which the scheme cannot work.
    pub fn check(&self) -> Result<()> {
        let Self { degree, plain, .. } = *self;
        check_degree(degree)?;
        check_plain_modulus(plain)?;
        check_prime_count(self.primes.len(), self.special.len())?;
        check_digits(self.digits)?;
        let all = [&self.primes[..], &self.special].concat();
        for (index, &prime) in all.iter().enumerate() {
            ensure!(
                prime >> MAX_BITS == 0,
                InvalidModulus,
                "prime {prime} has more than {MAX_BITS} bits: use two narrower ones"
            );
            ensure!(
                has_transform(prime, degree),
                InvalidModulus,
                "modulus {prime} has no transform of degree {degree}: {}",
                transform_advice(prime, degree)
            );
            ensure!(
                !all[..index].contains(&prime),
                InvalidModulus,
                "prime {prime} is given twice: all primes, special ones too, must differ"
            );
            ensure!(
                !plain.is_multiple_of(prime),
                InvalidModulus,
                "prime {prime} divides the plain modulus {plain}: use another prime"
            );
        }
        let least = least_modulus(self.sources());
        ensure!(
            product(&self.primes) >= least,
            InvalidParameters,
            "a ciphertext modulus of {} bits cannot hold a fresh ciphertext with plain modulus \
             {plain} at degree {degree}: use at least {} bits, or a smaller plain modulus",
            product_bits(&self.primes),
            least.log2() + 2
        );
        Ok(())
    }
}

/// The least `Q` that holds a fresh ciphertext.
pub(super) fn least_modulus(sources: Sources) -> Magnitude {
    (sources.public_encryption_bound() * Magnitude::of(sources.plain_modulus)).shifted(MARGIN_BITS)
}

pub(super) fn product(primes: &[u64]) -> Magnitude {
    primes.iter().copied().map(Magnitude::of).product()
}

pub(super) fn product_bits<'a>(primes: impl IntoIterator<Item = &'a u64>) -> u32 {
    primes.into_iter().product::<BigUint>().bits() as u32
}

pub(super) fn has_transform(modulus: u64, degree: usize) -> bool {
    modulus % (2 * degree as u64) == 1 && is_prime(modulus)
}

/// The end of a message about a modulus that fails [`has_transform`].
pub(super) fn transform_advice(modulus: u64, degree: usize) -> String {
    let order = 2 * degree as u64;
    let usable = nearest_primes(modulus, order).into_iter().filter(|prime| prime >> MAX_BITS == 0);
    let nearest = usable.min_by_key(|prime| prime.abs_diff(modulus));
    let example = nearest.map(|prime| format!(". The nearest prime that is: {prime}"));
    format!("it must be a prime that is 1 mod {order}{}", example.unwrap_or_default())
}

pub(super) fn check_degree(degree: usize) -> Result<()> {
    ensure!(
        DEGREES.contains(&degree),
        InvalidDegree,
        "BFV has no degree {degree}: it must be a power of two from 1024 to 65536"
    );
    Ok(())
}

pub(super) fn check_plain_modulus(plain: u64) -> Result<()> {
    ensure!(
        plain >= 2 && plain >> MAX_BITS == 0,
        InvalidModulus,
        "plain modulus {plain} is out of range: it must be at least 2 and have at most {MAX_BITS} bits"
    );
    Ok(())
}

pub(super) fn check_prime_count(primes: usize, special: usize) -> Result<()> {
    ensure!(
        primes >= 1 && primes.saturating_add(special) <= MAX_PRIMES,
        InvalidParameters,
        "{primes} primes and {special} special ones will not do: give at least one of the first \
         kind, and at most {MAX_PRIMES} in all"
    );
    Ok(())
}

pub(super) fn check_digits(digits: DigitSize) -> Result<()> {
    ensure!(
        matches!(digits, DigitSize::Primes(1..=MAX_PRIMES) | DigitSize::Bits(2..=MAX_BITS)),
        InvalidParameters,
        "digits of size {digits:?} are out of range: use 1 to {MAX_PRIMES} primes or 2 to {MAX_BITS} bits"
    );
    Ok(())
}

/// Hands out the largest primes of each width that have a transform, each once.
pub(super) struct PrimeSupply {
    order: u64,
    plain: u64,
    /// Those that may not be handed out. Clearing it starts again, without testing any twice.
    pub taken: Vec<u64>,
    /// For each width, the primes found so far, largest first.
    found: [Vec<u64>; MAX_BITS as usize + 1],
}

impl PrimeSupply {
    pub fn new(degree: usize, plain: u64) -> Self {
        Self {
            order: 2 * degree as u64,
            plain,
            taken: Vec::new(),
            found: [const { Vec::new() }; _],
        }
    }

    pub fn take(&mut self, bits: u32) -> Result<u64> {
        ensure!(
            (2..=MAX_BITS).contains(&bits),
            InvalidModulus,
            "there are no usable primes of {bits} bits: the limit is {MAX_BITS}"
        );
        let Self { order, plain, taken, found } = self;
        let found = &mut found[bits as usize];
        let mut prime = found.iter().copied().find(|prime| !taken.contains(prime));
        while prime.is_none() {
            let last = found.last().copied().unwrap_or((1 << bits) + 1);
            let next = std::iter::successors(Some(last), |candidate| candidate.checked_sub(*order))
                .skip(1)
                .take_while(|candidate| candidate >> (bits - 1) == 1)
                .find(|&candidate| is_prime(candidate) && !plain.is_multiple_of(candidate));
            let Some(next) = next else { break };
            found.push(next);
            prime = Some(next).filter(|next| !taken.contains(next));
        }
        taken.extend(prime);
        prime.ok_or_else(|| {
            let message =
                format!("too few primes of {bits} bits are 1 mod {order}: use wider ones");
            Error::new(ErrorKind::InvalidModulus, message)
        })
    }

    pub fn take_each(&mut self, widths: impl IntoIterator<Item = u32>) -> Result<Vec<u64>> {
        widths.into_iter().map(|bits| self.take(bits)).collect()
    }
}
