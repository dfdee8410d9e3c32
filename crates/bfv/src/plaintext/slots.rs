//! The slots of a plaintext: its values at the roots of `xⁿ + 1` modulo `t`.

use ringmill_ntt_core::backend::RingPlan;
use ringmill_ntt_core::memory::Buffer;
use ringmill_ntt_core::{Device, Result};

use crate::Params;

/// Slot `i` of the first row is the value at `ψ^(3^i)`, and of the second at `ψ^(−3^i)`, where `ψ` is
/// the smallest primitive `2n`-th root. That is SEAL's order.
pub(crate) struct Slots {
    ring: RingPlan,
    /// Where the transform puts each slot.
    positions: Vec<u32>,
}

impl Slots {
    pub fn new(params: &Params, host: &Device) -> Result<Self> {
        params.check_slots()?;
        let degree = params.degree();
        let order = 2 * degree as u32;
        let row = |first| {
            std::iter::successors(Some(first), |power| Some(power * 3 % order)).take(degree / 2)
        };
        let position = |power: u32| (power / 2).reverse_bits() >> (u32::BITS - degree.ilog2());
        Ok(Self {
            ring: RingPlan::new(host, degree, &[params.plain_modulus()])?,
            positions: row(1).chain(row(order - 1)).map(position).collect(),
        })
    }

    pub fn position(&self, slot: usize) -> usize {
        self.positions[slot] as usize
    }

    /// From values, each at its [`position`](Self::position), to coefficients.
    pub fn interpolate(&self, words: &mut [u64]) -> Result<()> {
        let (host, mut buffer) = (self.ring.device(), self.upload(words)?);
        host.inverse(&self.ring, buffer.view_mut()?, None)?;
        host.download(buffer.view(), words)
    }

    /// The other way.
    pub fn evaluate(&self, coefficients: &[u64], values: &mut [u64]) -> Result<()> {
        let (host, mut buffer) = (self.ring.device(), self.upload(coefficients)?);
        host.forward(&self.ring, buffer.view_mut()?, None)?;
        host.download(buffer.view(), values)
    }

    fn upload(&self, words: &[u64]) -> Result<Buffer> {
        let mut buffer = Buffer::secret(self.ring.device(), 1, 1, words.len())?;
        self.ring.device().upload(buffer.view_mut()?, words)?;
        Ok(buffer)
    }
}
