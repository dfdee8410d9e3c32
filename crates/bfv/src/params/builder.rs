//! From a user's wishes to parameters.

use ringmill_ntt_core::arithmetic::is_prime;
use ringmill_ntt_core::{Error, ErrorKind, Result, ensure};

use super::goal::{Goal, MAX_DEPTH};
use super::moduli::{self, DigitSize, MAX_BITS, MAX_PRIMES, Moduli, PrimeSupply, WIDTHS};
use super::planner::{Search, digit_sizes};
use super::security::DEGREES;
use super::{Params, Security, Step};
use crate::noise::{Magnitude, Sources, Workload};

/// Builds [`Params`]. Give a plain modulus, and one of:
///
/// - a [`depth`](Self::depth): the planner picks the smallest secure degree and the fastest primes;
/// - a [`degree`](Self::degree) or [`total_modulus_bits`](Self::total_modulus_bits), or both: it
///   picks the fastest primes that keep the depth which that size allows;
/// - a degree and the [`primes`](Self::primes) or their [widths](Self::prime_bits).
///
/// A depth may be added to the other two, and is then promised or refused. So may
/// [steps](Self::then), with a depth or in its place.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ParamsBuilder {
    plain: Option<Plain>,
    security: Security,
    degree: Option<usize>,
    total_bits: Option<u32>,
    slots: Option<usize>,
    depth: Option<u32>,
    additions: u32,
    plain_products: u32,
    rotations: Option<u32>,
    steps: Vec<Step>,
    primes: Option<Given>,
    special: Option<Given>,
    special_count: Option<usize>,
    digits: Option<DigitSize>,
}

#[derive(Clone, Copy, Debug)]
enum Plain {
    Exactly(u64),
    SlotPrime { bits: u32 },
}

#[derive(Clone, Debug)]
enum Given {
    Primes(Vec<u64>),
    Widths(Vec<u32>),
}

impl ParamsBuilder {
    /// Arithmetic is modulo `t`, any integer from 2 to 60 bits.
    pub fn plain_modulus(self, t: u64) -> Self {
        Self { plain: Some(Plain::Exactly(t)), ..self }
    }

    /// The plain modulus is the smallest prime that has slots and at least `bits` bits, and so is
    /// above `2^(bits − 1)`.
    pub fn slot_prime_bits(self, bits: u32) -> Self {
        Self { plain: Some(Plain::SlotPrime { bits }), ..self }
    }

    /// The level of security. The default is [`Security::Bits128`].
    pub fn security(self, security: Security) -> Self {
        Self { security, ..self }
    }

    /// Promises that `depth` products of ciphertexts in a row decrypt, except with probability
    /// 2^-40. They part the circuit into `depth + 1` levels.
    ///
    /// Close to a degree's limit, keys need dozens of [digits](Params::digit_count). Twice the
    /// [`degree`](Self::degree) then has far smaller keys and faster rotations, and larger ciphertexts.
    pub fn depth(self, depth: u32) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// In each level, a value may be a sum of `additions + 1` terms. The default is 0.
    ///
    /// A product by the scalar `c` counts as `|c|` terms, and a sum of all slots as `degree` terms.
    pub fn additions(self, additions: u32) -> Self {
        Self { additions, ..self }
    }

    /// In each level, a value may be multiplied by this many plaintexts in a row. The default is 0.
    pub fn plain_products(self, plain_products: u32) -> Self {
        Self { plain_products, ..self }
    }

    /// In each level, a value may pass through this many rotation keys. The default is 1.
    pub fn rotations(self, rotations: u32) -> Self {
        Self { rotations: Some(rotations), ..self }
    }

    /// Promises one more step, after the levels of any depth and after the steps given so far. Steps
    /// follow one circuit exactly, so they need a smaller modulus than a depth that covers it.
    pub fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        Self { depth: self.depth.or(Some(0)), ..self }
    }

    /// There must be at least this many slots.
    pub fn slots(self, slots: usize) -> Self {
        Self { slots: Some(slots), ..self }
    }

    /// The degree `n`, a power of two from 1024 to 65536.
    pub fn degree(self, degree: usize) -> Self {
        Self { degree: Some(degree), ..self }
    }

    /// A ceiling on the bits of all primes together. The default is the limit that security sets.
    pub fn total_modulus_bits(self, bits: u32) -> Self {
        Self { total_bits: Some(bits), ..self }
    }

    /// The primes of the ciphertext modulus, each 1 modulo `2n`. The last is dropped first.
    pub fn primes(self, primes: &[u64]) -> Self {
        Self { primes: Some(Given::Primes(primes.to_vec())), ..self }
    }

    /// Like [`primes`](Self::primes), with the largest prime of each width.
    pub fn prime_bits(self, widths: &[u32]) -> Self {
        Self { primes: Some(Given::Widths(widths.to_vec())), ..self }
    }

    /// The primes that only keys have, beside [`primes`](Self::primes). The default is none.
    pub fn special_primes(self, primes: &[u64]) -> Self {
        Self { special: Some(Given::Primes(primes.to_vec())), ..self }
    }

    /// Like [`special_primes`](Self::special_primes), with the largest prime of each width.
    pub fn special_prime_bits(self, widths: &[u32]) -> Self {
        Self { special: Some(Given::Widths(widths.to_vec())), ..self }
    }

    /// How many special primes the planner picks. SEAL has one, and one prime a digit.
    pub fn special_prime_count(self, count: usize) -> Self {
        Self { special_count: Some(count), ..self }
    }

    /// A key switch cuts a ciphertext into digits of this many primes.
    pub fn primes_per_digit(self, count: usize) -> Self {
        Self { digits: Some(DigitSize::Primes(count)), ..self }
    }

    /// A key switch cuts each prime of a ciphertext into digits of this many bits.
    pub fn digit_bits(self, bits: u32) -> Self {
        Self { digits: Some(DigitSize::Bits(bits)), ..self }
    }

    /// Plans what was left open, and checks the rest.
    ///
    /// # Errors
    /// If the parameters are past the limit of the security level, cannot hold a fresh ciphertext,
    /// or cannot give the depth or the slots.
    pub fn build(&self) -> Result<Params> {
        self.check()?;
        let moduli = match (&self.primes, self.depth) {
            (Some(primes), _) => self.by_hand(primes)?,
            (None, Some(depth)) => self.for_depth(depth)?,
            (None, None) => self.for_size()?,
        };
        let params = Params::new(moduli, self.security)?;
        if self.slots.is_some() {
            params.check_slots()?;
        }
        Ok(params)
    }

    fn check(&self) -> Result<()> {
        Step::check_order(&self.steps)?;
        self.degree.map_or(Ok(()), moduli::check_degree)?;
        self.digits.map_or(Ok(()), moduli::check_digits)?;
        moduli::check_prime_count(1, self.special_count.unwrap_or(0))?;
        ensure!(
            self.depth.unwrap_or(0).max(self.plain_products) <= MAX_DEPTH,
            InvalidParameters,
            "no parameters survive so many products: ask for at most {MAX_DEPTH} in a row"
        );
        let (slots, most) = (self.slots.unwrap_or(0), self.degree.unwrap_or(65536));
        ensure!(
            slots <= most,
            InvalidParameters,
            "degree {most} has fewer than {slots} slots: spread the values over several ciphertexts"
        );
        ensure!(
            self.primes.is_some() || self.special.is_none(),
            InvalidParameters,
            "special primes were given without the others: add `primes` or `prime_bits`"
        );
        match (self.degree, self.total_bits) {
            (Some(degree), Some(bits)) => self.security.check(degree, bits),
            _ => Ok(()),
        }
    }

    /// The degrees that the user allows, smallest first.
    fn degrees(&self) -> impl Iterator<Item = usize> {
        let allowed = |&n: &usize| self.degree.is_none_or(|degree| n == degree);
        DEGREES.into_iter().filter(allowed).filter(|&n| n >= self.slots.unwrap_or(0))
    }

    fn sources(&self, degree: usize) -> Result<Sources> {
        let plain_modulus = match self.plain {
            Some(Plain::Exactly(t)) => t,
            Some(Plain::SlotPrime { bits }) => slot_prime(bits, degree)?,
            None => {
                return Err(refusal(
                    "there is no plain modulus: call `plain_modulus` or `slot_prime_bits`",
                ));
            }
        };
        moduli::check_plain_modulus(plain_modulus)?;
        Ok(Sources { degree: degree as u64, plain_modulus })
    }

    fn workload(&self) -> Workload<'_> {
        Workload {
            depth: self.depth.unwrap_or(0),
            additions: self.additions,
            plain_products: self.plain_products,
            // Without a depth, `Goal::ladder` has its own rule for rotations.
            rotations: self.rotations.unwrap_or(self.depth.is_some().into()),
            steps: &self.steps,
        }
    }

    fn check_steps(&self, sources: Sources) -> Result<()> {
        self.steps.iter().try_for_each(|step| step.check(sources))
    }

    /// What a depth and the steps are called in a refusal.
    fn circuit(&self, depth: u32) -> String {
        match self.steps.len() {
            0 => format!("depth {depth}"),
            steps => format!("depth {depth} and then {steps} steps"),
        }
    }

    fn search(&self, degree: usize) -> Result<Search> {
        let limit = self.security.max_modulus_bits(degree).min(MAX_PRIMES as u32 * WIDTHS[0].0);
        Ok(Search {
            sources: self.sources(degree)?,
            ceiling: self.total_bits.unwrap_or(limit).min(limit),
            special_count: self.special_count,
            digits: self.digits,
        })
    }

    fn for_depth(&self, depth: u32) -> Result<Moduli> {
        let mut shortfall = String::new();
        for degree in self.degrees() {
            let search = self.search(degree)?;
            if let Err(error) = self.check_steps(search.sources) {
                if self.degrees().last() == Some(degree) {
                    return Err(error);
                }
                continue;
            }
            let goal = Goal::promise(self.workload(), search.sources);
            if let Some(moduli) = search.fastest(&goal) {
                return Ok(moduli);
            }
            if search.ceiling > 0 || shortfall.is_empty() {
                let (needed, allowed) = (goal.modulus(Magnitude::ZERO).log2() + 1, search.ceiling);
                shortfall = format!(
                    "at degree {degree} it needs {needed} bits of modulus and more for key \
                     switching, and {allowed} are allowed"
                );
            }
        }
        Err(refusal(format!(
            "{} is out of reach with {}: {shortfall}. Lower the depth or the plain modulus, or \
             allow a larger degree and modulus",
            self.circuit(depth),
            self.security
        )))
    }

    fn for_size(&self) -> Result<Moduli> {
        ensure!(
            self.total_bits.is_some()
                || self.degree.is_some() && self.security != Security::Insecure,
            InvalidParameters,
            "nothing says how large the modulus should be: call `depth` or `total_modulus_bits`"
        );
        let bits = self.total_bits.unwrap_or(1);
        let secure = self.degrees().find(|&n| self.security.max_modulus_bits(n) >= bits);
        let degree = secure.or(self.degree).unwrap_or(65536);
        self.security.check(degree, bits)?;
        let search = self.search(degree)?;

        // The yardstick leaves one special prime the share that it usually has.
        let total = search.ceiling;
        let room = total > MAX_BITS || self.special_count.is_some_and(|count| count > 0);
        let usual = if room { (total / 3).min(36 + total / 40).min(MAX_BITS) } else { 0 };
        let narrowest = self.special_count.unwrap_or(0) as u32 * search.narrowest();
        let bits = total.saturating_sub(usual.max(narrowest));
        let mut goals = Goal::ladder(self.workload(), search.sources, bits, room);
        goals.find_map(|goal| search.fastest(&goal)).ok_or_else(|| {
            refusal(format!(
                "{total} bits of modulus cannot hold a fresh ciphertext with plain modulus {} at \
                 degree {degree}: that takes {} bits, apart from special primes. Use more, or a \
                 smaller plain modulus",
                search.sources.plain_modulus,
                moduli::least_modulus(search.sources).log2() + 2
            ))
        })
    }

    fn by_hand(&self, primes: &Given) -> Result<Moduli> {
        let degree = self.degree.ok_or_else(|| refusal("primes need a degree: call `degree`"))?;
        let sources = self.sources(degree)?;
        self.check_steps(sources)?;
        let none = Given::Primes(Vec::new());
        let special = self.special.as_ref().unwrap_or(&none);
        moduli::check_prime_count(primes.len(), special.len())?;
        ensure!(
            self.special_count.is_none_or(|count| count == special.len()),
            InvalidParameters,
            "`special_prime_count` differs from the special primes given: call `special_prime_bits` instead"
        );
        let mut supply = PrimeSupply::new(degree, sources.plain_modulus);
        supply.taken = [primes.exact(), special.exact()].concat();
        let moduli = Moduli {
            degree,
            plain: sources.plain_modulus,
            primes: primes.resolve(&mut supply)?,
            special: special.resolve(&mut supply)?,
            digits: DigitSize::Primes(1),
        };
        moduli.check()?;
        let (bits, ceiling) = (moduli.total_bits(), self.total_bits.unwrap_or(u32::MAX));
        self.security.check(degree, bits)?;
        ensure!(
            bits <= ceiling,
            InvalidParameters,
            "the primes have {bits} bits, and `total_modulus_bits` is {ceiling}: raise it or leave it out"
        );
        self.with_digits(moduli)
    }

    /// The widest digits that suit primes given by hand.
    fn with_digits(&self, moduli: Moduli) -> Result<Moduli> {
        let widest = moduli.primes.iter().fold(0, |bits, prime| bits.max(prime.ilog2() + 1));
        let special_bits = moduli::product_bits(&moduli.special);
        let covered = (special_bits / widest).clamp(1, moduli.special.len().max(1) as u32);
        let mut sizes = digit_sizes(moduli.primes.len(), widest);
        sizes.retain(|size| !matches!(*size, DigitSize::Primes(count) if count > covered as usize));
        let sizes = self.digits.map_or(sizes, |digits| vec![digits]);
        let meet = |goal: Goal| {
            let mut candidates = sizes.iter().map(|&digits| Moduli { digits, ..moduli.clone() });
            candidates.find(|candidate| goal.is_met_by(candidate))
        };

        let (work, sources) = (self.workload(), moduli.sources());
        if let Some(depth) = self.depth {
            return meet(Goal::promise(work, sources)).ok_or_else(|| {
                refusal(format!(
                    "these primes cannot promise {}: add primes, or leave them to the planner",
                    self.circuit(depth)
                ))
            });
        }
        let chosen = if moduli.special.is_empty() {
            Goal::ladder(work, sources, moduli::product_bits(&moduli.primes), false).find_map(meet)
        } else {
            meet(Goal::promise(Workload { rotations: 1, ..work }, sources))
        };
        Ok(chosen.unwrap_or(Moduli { digits: sizes[0], ..moduli }))
    }
}

impl Given {
    fn len(&self) -> usize {
        match self {
            Self::Primes(primes) => primes.len(),
            Self::Widths(widths) => widths.len(),
        }
    }

    fn exact(&self) -> &[u64] {
        match self {
            Self::Primes(primes) => primes,
            Self::Widths(_) => &[],
        }
    }

    fn resolve(&self, supply: &mut PrimeSupply) -> Result<Vec<u64>> {
        match self {
            Self::Primes(primes) => Ok(primes.clone()),
            Self::Widths(widths) => supply.take_each(widths.iter().copied()),
        }
    }
}

/// The smallest prime of at least `bits` bits that is 1 modulo `2 · degree`.
fn slot_prime(bits: u32, degree: usize) -> Result<u64> {
    let start = (1u64 << bits.saturating_sub(1).min(MAX_BITS)).max(2 * degree as u64);
    (start + 1..1 << MAX_BITS).step_by(2 * degree).find(|&t| is_prime(t)).ok_or_else(|| {
        let message = format!("a plain modulus cannot have {bits} bits: the limit is {MAX_BITS}");
        Error::new(ErrorKind::InvalidModulus, message)
    })
}

fn refusal(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidParameters, message)
}
