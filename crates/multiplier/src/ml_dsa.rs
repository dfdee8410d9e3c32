//! The ring of ML-DSA.

use ringmill_backend_cpu::Ntt32;
use ringmill_ntt_core::Result;

/// Polynomials modulo `x^256 + 1` and 8380417, with the transform of FIPS 204. Cheap to clone.
///
/// Any word is taken modulo the prime, and results are below it.
///
/// ```
/// let ring = ringmill_multiplier::MlDsa::new()?;
/// let mut x = [0; 256];
/// x[1] = 1;
/// ring.forward(&mut x)?;
/// assert_eq!(x[0], 1753);
/// # Ok::<(), ringmill_ntt_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MlDsa(Ntt32);

impl MlDsa {
    /// The prime.
    pub const MODULUS: u32 = 8_380_417;

    /// Builds the tables, with the standard's root, 1753.
    ///
    /// # Errors
    /// If memory is short.
    pub fn new() -> Result<Self> {
        Ntt32::builder(256, Self::MODULUS).root(1753).build().map(Self)
    }

    /// The standard's `NTT` (Algorithm 41).
    ///
    /// # Errors
    /// None at present: every input is valid.
    pub fn forward(&self, poly: &mut [u32; 256]) -> Result<()> {
        self.0.forward(poly)
    }

    /// The standard's `NTT⁻¹` (Algorithm 42).
    ///
    /// # Errors
    /// None at present: every input is valid.
    pub fn inverse(&self, poly: &mut [u32; 256]) -> Result<()> {
        self.0.inverse(poly)
    }

    /// The product of two transforms: the standard's `MultiplyNTT` (Algorithm 45).
    pub fn mul_transformed(&self, a: &[u32; 256], b: &[u32; 256]) -> [u32; 256] {
        std::array::from_fn(|i| {
            (u64::from(a[i]) * u64::from(b[i]) % u64::from(Self::MODULUS)) as u32
        })
    }

    /// The product in the ring, on coefficients.
    ///
    /// # Errors
    /// None at present: every input is valid.
    pub fn mul(&self, a: &[u32; 256], b: &[u32; 256]) -> Result<[u32; 256]> {
        // The transform of `b` stays in this frame, and not in the thread's scratch.
        let (mut product, mut spectrum) = (*a, *b);
        self.0.forward(&mut spectrum)?;
        self.0.mul_by_spectrum(&mut product, &spectrum).map(|()| product)
    }
}
