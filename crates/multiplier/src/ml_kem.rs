//! The ring of ML-KEM.

use ringmill_backend_cpu::Ntt32;
use ringmill_ntt_core::Result;

const Q: u32 = 3329;

/// Polynomials modulo `x^256 + 1` and 3329, with the transform of FIPS 203. Cheap to clone.
///
/// That transform is incomplete: it leaves 128 pairs `a + b·x`. Any word is taken modulo 3329, and
/// results are below it.
///
/// ```
/// let ring = ringmill_multiplier::MlKem::new()?;
/// let mut x = [0; 256];
/// x[1] = 1;
/// assert_eq!(ring.mul(&x, &x)?[..3], [0, 0, 1]);
/// ring.forward(&mut x)?;
/// assert_eq!(x[..4], [0, 1, 0, 1]);
/// # Ok::<(), ringmill_ntt_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MlKem {
    /// For the even coefficients and for the odd ones, as polynomials in `x²`.
    ntt: Ntt32,
    /// The value of `x²` in each pair.
    squares: [u32; 128],
}

impl MlKem {
    /// The prime.
    pub const MODULUS: u16 = Q as u16;

    /// Builds the tables, with the standard's root, 17.
    ///
    /// # Errors
    /// If memory is short.
    pub fn new() -> Result<Self> {
        let (ntt, mut squares) = (Ntt32::builder(128, Q).root(17).build()?, [0; 128]);
        squares[1] = 1;
        ntt.forward(&mut squares)?;
        Ok(Self { ntt, squares })
    }

    /// The standard's `NTT` (Algorithm 9).
    ///
    /// # Errors
    /// None at present: every input is valid.
    pub fn forward(&self, poly: &mut [u16; 256]) -> Result<()> {
        by_halves(poly, |half| self.ntt.forward(half))
    }

    /// The standard's `NTT⁻¹` (Algorithm 10).
    ///
    /// # Errors
    /// None at present: every input is valid.
    pub fn inverse(&self, poly: &mut [u16; 256]) -> Result<()> {
        by_halves(poly, |half| self.ntt.inverse(half))
    }

    /// The product of two transforms: the standard's `MultiplyNTTs` (Algorithm 11).
    pub fn mul_transformed(&self, a: &[u16; 256], b: &[u16; 256]) -> [u16; 256] {
        let [a, b] = [a, b].map(|poly| poly.map(|word| word % Self::MODULUS));
        let mut product = [0; 256];
        for (pair, square) in self.squares.iter().enumerate() {
            let [a0, a1, b0, b1] =
                [a[2 * pair], a[2 * pair + 1], b[2 * pair], b[2 * pair + 1]].map(u32::from);
            product[2 * pair] = ((a0 * b0 + a1 * b1 % Q * square) % Q) as u16;
            product[2 * pair + 1] = ((a0 * b1 + a1 * b0) % Q) as u16;
        }
        product
    }

    /// The product in the ring, on coefficients.
    ///
    /// # Errors
    /// None at present: every input is valid.
    pub fn mul(&self, a: &[u16; 256], b: &[u16; 256]) -> Result<[u16; 256]> {
        let (mut a, mut b) = (*a, *b);
        self.forward(&mut a)?;
        self.forward(&mut b)?;
        let mut product = self.mul_transformed(&a, &b);
        self.inverse(&mut product).map(|()| product)
    }
}

fn by_halves(poly: &mut [u16; 256], transform: impl Fn(&mut [u32]) -> Result<()>) -> Result<()> {
    let (pairs, _) = poly.as_chunks_mut::<2>();
    let mut halves =
        [0, 1].map(|half| std::array::from_fn::<_, 128, _>(|index| u32::from(pairs[index][half])));
    halves.iter_mut().try_for_each(|half| transform(half))?;
    for (index, pair) in pairs.iter_mut().enumerate() {
        *pair = [halves[0][index] as u16, halves[1][index] as u16];
    }
    Ok(())
}
