//! Polynomials on a device, with their form as a type.

use std::marker::PhantomData;

use crate::backend::RingPlan;
use crate::memory::{Buffer, View, ViewMut, filled};
use crate::{Device, Result, Ring, ensure};

/// Marks a [`Poly`] that is held as coefficients, lowest degree first.
#[derive(Clone, Copy, Debug)]
pub enum Coeff {}

/// Marks a [`Poly`] that is held as its transform, in bit-reversed order.
#[derive(Clone, Copy, Debug)]
pub enum Eval {}

/// One polynomial of a [`Ring`], or a batch of them. Clones share their words until written.
///
/// The operands of an operation must come from equal rings and hold as many polynomials as each
/// other, except that a batch of one is broadcast. An operation that is refused changes nothing.
///
/// ```
/// # let device = ringmill_ntt_core::reference::device();
/// # let ring = ringmill_ntt_core::Ring::new(&device, 4, &[17])?;
/// // Modulo x^4 + 1 and 17. Transform once, compute word by word, and transform back.
/// let (a, b) = (ring.poly(&[1, 2, 0, 0])?.into_eval()?, ring.poly(&[0, 0, 1, 0])?.into_eval()?);
/// assert_eq!(a.mul(&a)?.add(&b.mul(&b)?)?.into_coeff()?.to_vec()?, [0, 4, 4, 0]);
/// # Ok::<(), ringmill_ntt_core::Error>(())
/// ```
pub struct Poly<F = Coeff> {
    ring: Ring,
    buffer: Buffer,
    form: PhantomData<fn() -> F>,
}

type UnaryOp = fn(&Device, &RingPlan, ViewMut<'_>, Option<View<'_>>) -> Result<()>;
type BinaryOp = fn(&Device, &RingPlan, ViewMut<'_>, Option<View<'_>>, View<'_>) -> Result<()>;

impl<F> Poly<F> {
    pub(crate) fn new(ring: &Ring, buffer: Buffer) -> Self {
        Self { ring: ring.clone(), buffer, form: PhantomData }
    }

    /// The ring that the polynomials belong to.
    pub fn ring(&self) -> &Ring {
        &self.ring
    }

    /// The number of polynomials.
    pub fn count(&self) -> usize {
        self.buffer.layout().polys
    }

    /// Downloads the words as `[polynomial][prime][n]`, each below its prime.
    pub fn to_vec(&self) -> Result<Vec<u64>> {
        let mut words = filled(0, self.buffer.layout().words())?;
        self.copy_to_slice(&mut words)?;
        Ok(words)
    }

    /// Downloads the words into a slice of exactly their number.
    pub fn copy_to_slice(&self, words: &mut [u64]) -> Result<()> {
        self.ring.device().download(self.buffer.view(), words)
    }

    /// A copy on another device. This builds the ring's tables there; to move many polynomials, call
    /// [`Ring::to_device`] once and [`Ring::import`] for each.
    pub fn to_device(&self, device: &Device) -> Result<Self> {
        self.ring.to_device(device)?.import(self)
    }

    /// `self + other`.
    pub fn add(&self, other: &Self) -> Result<Self> {
        self.binary(other, Device::add)
    }

    /// `self − other`.
    pub fn sub(&self, other: &Self) -> Result<Self> {
        self.binary(other, Device::subtract)
    }

    /// `−self`.
    pub fn neg(&self) -> Result<Self> {
        self.clone().unary(Device::negate)
    }

    /// `self += other`.
    pub fn add_assign(&mut self, other: &Self) -> Result<()> {
        self.binary_assign(other, Device::add)
    }

    /// `self −= other`.
    pub fn sub_assign(&mut self, other: &Self) -> Result<()> {
        self.binary_assign(other, Device::subtract)
    }

    /// In place, unless a clone shares the words.
    fn unary<G>(self, op: UnaryOp) -> Result<Poly<G>> {
        let Self { ring, mut buffer, .. } = self;
        if buffer.is_shared() {
            let own = ring.allocate(buffer.layout().polys)?;
            let input = std::mem::replace(&mut buffer, own);
            op(ring.device(), &ring.plan, buffer.view_mut()?, Some(input.view()))?;
        } else {
            op(ring.device(), &ring.plan, buffer.view_mut()?, None)?;
        }
        Ok(Poly { ring, buffer, form: PhantomData })
    }

    fn binary(&self, other: &Self, op: BinaryOp) -> Result<Self> {
        let ring = &self.ring;
        let mut out = ring.allocate(self.result_count(other)?)?;
        op(
            ring.device(),
            &ring.plan,
            out.view_mut()?,
            Some(self.buffer.view()),
            other.buffer.view(),
        )?;
        Ok(Self::new(ring, out))
    }

    fn binary_assign(&mut self, other: &Self, op: BinaryOp) -> Result<()> {
        if self.result_count(other)? != self.count() || self.buffer.is_shared() {
            *self = self.binary(other, op)?;
            return Ok(());
        }
        op(self.ring.device(), &self.ring.plan, self.buffer.view_mut()?, None, other.buffer.view())
    }

    /// The size of the result's batch, if the operands go together.
    fn result_count(&self, other: &Self) -> Result<usize> {
        self.ring.check_same_transforms(&other.ring)?;
        self.ring.device().check_owns(other.ring.device())?;
        let (a, b) = (self.count(), other.count());
        ensure!(
            a == b || a == 1 || b == 1,
            InvalidLength,
            "the batches hold {a} and {b} polynomials: they must hold as many, or one of them just 1"
        );
        Ok(a.max(b))
    }
}

impl Poly<Coeff> {
    /// The product in the ring.
    pub fn mul(&self, other: &Self) -> Result<Self> {
        self.binary(other, Device::product)
    }

    /// `self ·= other`.
    pub fn mul_assign(&mut self, other: &Self) -> Result<()> {
        self.binary_assign(other, Device::product)
    }

    /// The forward transform.
    pub fn into_eval(self) -> Result<Poly<Eval>> {
        self.unary(Device::forward)
    }
}

impl Poly<Eval> {
    /// The product in the ring, which in this form is word by word.
    pub fn mul(&self, other: &Self) -> Result<Self> {
        self.binary(other, Device::multiply)
    }

    /// `self ·= other`.
    pub fn mul_assign(&mut self, other: &Self) -> Result<()> {
        self.binary_assign(other, Device::multiply)
    }

    /// The inverse transform, with its factor `1/n`.
    pub fn into_coeff(self) -> Result<Poly<Coeff>> {
        self.unary(Device::inverse)
    }
}

impl<F> Clone for Poly<F> {
    fn clone(&self) -> Self {
        Self::new(&self.ring, self.buffer.clone())
    }
}

impl<F> std::fmt::Debug for Poly<F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Poly({} in {:?})", self.count(), self.ring)
    }
}
