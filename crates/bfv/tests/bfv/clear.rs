//! Schoolbook arithmetic modulo `t` and `xⁿ + 1`: the expected values.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clear {
    pub t: u64,
    pub words: Vec<u64>,
}

pub fn mul_mod(a: u64, b: u64, t: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(t)) as u64
}

/// `len` values below `t` that look random.
pub fn values(seed: u64, len: usize, t: u64) -> Vec<u64> {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
    let next = || {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        state % t
    };
    std::iter::repeat_with(next).take(len).collect()
}

impl Clear {
    pub fn random(seed: u64, degree: usize, t: u64) -> Self {
        Self { t, words: values(seed, degree, t) }
    }

    /// The constant polynomial, in the ring of `self`.
    pub fn constant(&self, value: i64) -> Self {
        let mut words = vec![0; self.words.len()];
        words[0] = value.rem_euclid(self.t as i64) as u64;
        Self { t: self.t, words }
    }

    pub fn add(&self, other: &Self) -> Self {
        let sums = self.words.iter().zip(&other.words).map(|(a, b)| (a + b) % self.t);
        Self { t: self.t, words: sums.collect() }
    }

    pub fn scale(&self, scalar: i64) -> Self {
        let scalar = scalar.rem_euclid(self.t as i64) as u64;
        Self { t: self.t, words: self.words.iter().map(|&a| mul_mod(a, scalar, self.t)).collect() }
    }

    pub fn sub(&self, other: &Self) -> Self {
        self.add(&other.scale(-1))
    }

    pub fn mul(&self, other: &Self) -> Self {
        let (n, t) = (self.words.len(), u128::from(self.t));
        let mut wide = vec![0u128; 2 * n];
        for (i, &a) in self.words.iter().enumerate() {
            for (sum, &b) in wide[i..].iter_mut().zip(&other.words) {
                *sum += u128::from(a) * u128::from(b);
            }
            // 128 products of 120 bits fit.
            if i % 128 == 127 {
                wide.iter_mut().for_each(|sum| *sum %= t);
            }
        }
        Self {
            t: self.t,
            words: (0..n).map(|i| ((wide[i] + t - wide[n + i]) % t) as u64).collect(),
        }
    }

    /// `x^shift · self(x^element)`.
    pub fn map(&self, element: usize, shift: i64) -> Self {
        let n = self.words.len();
        let mut words = vec![0; n];
        for (i, &a) in self.words.iter().enumerate() {
            let power = (i * element + shift.rem_euclid(2 * n as i64) as usize) % (2 * n);
            words[power % n] = if power < n { a } else { (self.t - a) % self.t };
        }
        Self { t: self.t, words }
    }
}

/// Each half of `slots`, rotated left.
pub fn rotated(slots: &[u64], step: i64) -> Vec<u64> {
    let mut slots = slots.to_vec();
    let half = slots.len() / 2;
    slots.chunks_mut(half).for_each(|row| row.rotate_left(step.rem_euclid(half as i64) as usize));
    slots
}
