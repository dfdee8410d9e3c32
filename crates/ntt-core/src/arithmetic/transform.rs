//! Which transform is meant: its degree, prime and root, and the twiddles that follow from them.

use super::{Modulus, Shoup, is_prime, nearest_primes};
use crate::{Error, ErrorKind, Result, ensure};

/// A checked description of one transform of degree `n`.
///
/// The forward transform puts at position `p` the polynomial's value at `root^(2·rev(p) + 1)`, or at
/// `root^rev(p)` if it is cyclic, where `rev` reverses `log₂ n` bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TransformSpec {
    degree: usize,
    modulus: Modulus,
    root: u64,
    cyclic: bool,
}

impl TransformSpec {
    /// The root must have order `2n`, or `n` if cyclic. The default is the smallest that does.
    pub fn new(degree: usize, prime: u64, root: Option<u64>, cyclic: bool) -> Result<Self> {
        check_degree(degree, 1 << 30)?;
        let order = if cyclic { degree as u64 } else { 2 * degree as u64 };
        let modulus = check_prime(prime, degree, order)?;
        if let Some(root) = root {
            ensure!(
                has_order(root, order, &modulus),
                InvalidRoot,
                "root {root} does not have order {order} modulo {prime}. The smallest that does: {}",
                smallest_root(order, &modulus)
            );
        }
        let root = root.map_or_else(|| smallest_root(order, &modulus), |root| modulus.reduce(root));
        Ok(Self { degree, modulus, root, cyclic })
    }

    /// `n`.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// The prime.
    pub fn modulus(&self) -> &Modulus {
        &self.modulus
    }

    /// The root of unity.
    pub fn root(&self) -> u64 {
        self.root
    }

    /// Whether the ring is modulo `x^n − 1` rather than `x^n + 1`.
    pub fn is_cyclic(&self) -> bool {
        self.cyclic
    }

    /// `1/n mod q`.
    pub fn inverse_degree(&self) -> u64 {
        let q = self.modulus.value();
        q - (q - 1) / self.degree as u64
    }

    /// The forward twiddles. In the stage that has `m` blocks, block `j` takes `(x, y)` to
    /// `(x + wy, x − wy)` with `w` at index `m + j`. Index 0 holds 1.
    pub fn twiddles(&self) -> Vec<u64> {
        self.powers(self.root)
    }

    /// The inverse of each of [`twiddles`](Self::twiddles), for `(x, y) → (x + y, w(x − y))`.
    pub fn inverse_twiddles(&self) -> Vec<u64> {
        self.powers(self.modulus.pow(self.root, self.modulus.value() - 2))
    }

    fn powers(&self, root: u64) -> Vec<u64> {
        let (n, q) = (self.degree, &self.modulus);
        // `root^rev(i)` for each `i < len`: setting bit `m` of `i` adds `len / 2m` to the exponent.
        let len = if self.cyclic { n / 2 } else { n };
        let mut table = Vec::with_capacity(n);
        table.push(1);
        while table.len() < len {
            let m = table.len();
            let step = Shoup::new(q.pow(root, (len / (2 * m)) as u64), q);
            table.extend_from_within(..);
            table[m..].iter_mut().for_each(|w| *w = step.mul(*w, q));
        }
        if self.cyclic {
            // Every cyclic stage uses a prefix of the last stage's twiddles.
            table.extend_from_within(..);
            for m in (0..len.ilog2()).map(|stage| 1 << stage) {
                table.copy_within(len..len + m, m);
            }
        }
        table
    }
}

/// `index` with its low `log₂ len` bits in reverse order. `len` is a power of two.
#[inline]
pub fn reverse_bits(index: usize, len: usize) -> usize {
    index.reverse_bits().unbounded_shr(usize::BITS - len.trailing_zeros())
}

/// Refuses a degree that is not a power of two from 2 to `limit`.
pub fn check_degree(degree: usize, limit: usize) -> Result<()> {
    ensure!(
        degree <= limit,
        InvalidDegree,
        "degree {degree} is past the limit: it must be at most {limit}"
    );
    ensure!(
        degree >= 2 && degree.is_power_of_two(),
        InvalidDegree,
        "degree {degree} has no transform: it must be a power of two, at least 2. The next that is: {}",
        degree.next_power_of_two().max(2)
    );
    Ok(())
}

fn check_prime(prime: u64, degree: usize, order: u64) -> Result<Modulus> {
    let cause = match Modulus::new(prime) {
        Err(error) => error.to_string(),
        Ok(_) if !is_prime(prime) => format!(
            "modulus {prime} is not prime, and a transform of degree {degree} needs a prime that is 1 mod {order}"
        ),
        Ok(_) if prime % order != 1 => {
            format!("modulus {prime} has no transform of degree {degree}: it must be 1 mod {order}")
        }
        modulus => return modulus,
    };
    let advice = match nearest_primes(prime, order)[..] {
        [only] => format!(". The nearest prime that works: {only}"),
        [below, above] => format!(". The nearest primes that work: {below} and {above}"),
        _ => String::new(),
    };
    Err(Error::new(ErrorKind::InvalidModulus, cause + &advice))
}

/// For a power of two, `root` has that order just when half of it gives −1.
fn has_order(root: u64, order: u64, q: &Modulus) -> bool {
    q.pow(root, order / 2) == q.value() - 1
}

/// The roots of a power-of-two order are the odd powers of any one of them.
fn smallest_root(order: u64, q: &Modulus) -> u64 {
    let any = (2..q.value())
        .map(|base| q.pow(base, (q.value() - 1) / order))
        .find(|&root| has_order(root, order, q))
        .expect("half of the residues of an odd prime give a root");
    let step = Shoup::new(q.mul(any, any), q);
    let odd_powers = std::iter::successors(Some(any), |&root| Some(step.mul(root, q)));
    odd_powers.take(order as usize / 2).fold(any, u64::min)
}
