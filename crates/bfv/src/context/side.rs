//! One device's rings and plans. Each plan is built when it is first needed.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

use ringmill_ntt_core::backend::{ConversionPlan, ConversionSpec, RingPlan};
use ringmill_ntt_core::composite::{KeySwitchPlan, TensorPlan};
use ringmill_ntt_core::memory::{Buffer, View, ViewMut};
use ringmill_ntt_core::{Device, Result};

use crate::Params;
use crate::sample::{self, SMALL_MODULUS, Seed, wipe};

/// The base conversions of the scheme. `Q` stands for the first `level` primes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Conversion {
    /// A small signed sample, into `Q`, or into `PQ` if `special`.
    Sample { special: bool },
    /// A plaintext, centred, into `Q`.
    Lift { level: usize },
    /// `round(Q·m/t)`, plus the addend.
    Scale { level: usize },
    /// A modulus switch: the primes to drop are the input, the others the addend.
    Switch { from: usize, to: usize },
    /// `round(f·t·x/Q)` modulo `modulus`, which divides `f·t`.
    Round { level: usize, f: u64, modulus: u64 },
    /// `round(2^bits·x/Q)` modulo `2^bits`.
    Shrink { level: usize, bits: u32 },
    /// The way back: `round(Q·x/2^bits)`, at the top level.
    Restore { bits: u32 },
    /// A centred digit of this many bits, plus `2^bits` times the addend, at the top level.
    Append { bits: u32 },
}

pub(crate) struct Side {
    params: Params,
    /// The special primes, then the ciphertext primes, then any auxiliary ones.
    all: RingPlan,
    conversions: RwLock<HashMap<Conversion, ConversionPlan>>,
    tensors: Vec<OnceLock<TensorPlan>>,
    key_switches: Vec<OnceLock<KeySwitchPlan>>,
    /// Idle host memory for transfers. It holds no secret.
    staging: Mutex<Vec<Vec<u64>>>,
}

pub(crate) fn get_or_make<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

impl Side {
    pub fn new(params: &Params, device: &Device, auxiliary: &[u64]) -> Result<Self> {
        let primes = [params.special_primes(), params.primes(), auxiliary].concat();
        Ok(Self {
            params: params.clone(),
            all: RingPlan::new(device, params.degree(), &primes)?,
            conversions: RwLock::default(),
            tensors: params.primes().iter().map(|_| OnceLock::new()).collect(),
            key_switches: params.primes().iter().map(|_| OnceLock::new()).collect(),
            staging: Mutex::default(),
        })
    }

    pub fn device(&self) -> &Device {
        self.all.device()
    }

    fn special(&self) -> usize {
        self.params.special_primes().len()
    }

    /// The ring of ciphertexts.
    pub fn ring(&self, level: usize) -> RingPlan {
        self.all.slice(self.special()..self.special() + level)
    }

    /// The ring of switching keys.
    pub fn key_ring(&self) -> RingPlan {
        self.all.slice(0..self.special() + self.params.top())
    }

    pub fn buffer(&self, polys: usize, limbs: usize) -> Result<Buffer> {
        Buffer::new(self.device(), polys, limbs, self.params.degree())
    }

    /// A buffer that is wiped when dropped.
    pub fn secret_buffer(&self, polys: usize, limbs: usize) -> Result<Buffer> {
        Buffer::secret(self.device(), polys, limbs, self.params.degree())
    }

    pub fn tensor(&self, level: usize) -> Result<&TensorPlan> {
        get_or_make(&self.tensors[level - 1], || {
            let first = self.special() + self.params.top();
            let auxiliary = self.all.slice(first..first + self.params.level(level).auxiliary);
            TensorPlan::new(&self.ring(level), &auxiliary, self.params.plain_modulus())
        })
    }

    pub fn key_switch(&self, level: usize) -> Result<&KeySwitchPlan> {
        get_or_make(&self.key_switches[level - 1], || {
            let (extended, digits) = (0..self.special() + level, self.params.moduli().digits);
            KeySwitchPlan::new(&self.all.slice(extended), self.special(), digits.for_device())
        })
    }

    pub fn convert(
        &self,
        conversion: Conversion,
        out: ViewMut<'_>,
        input: View<'_>,
        addend: Option<View<'_>>,
    ) -> Result<()> {
        self.device().convert(&self.plan(conversion)?, out, input, addend)
    }

    fn plan(&self, conversion: Conversion) -> Result<ConversionPlan> {
        let plans = &self.conversions;
        if let Some(plan) = plans.read().unwrap_or_else(PoisonError::into_inner).get(&conversion) {
            return Ok(plan.clone());
        }
        let (q, t) = (self.params.primes(), self.params.plain_modulus());
        let spec = match conversion {
            Conversion::Sample { special: false } => ConversionSpec::extend(&[SMALL_MODULUS], q),
            Conversion::Sample { special: true } => {
                ConversionSpec::extend(&[SMALL_MODULUS], &self.key_ring().primes())
            }
            Conversion::Lift { level } => ConversionSpec::extend(&[t], &q[..level]),
            Conversion::Scale { level } => {
                let mut spec = ConversionSpec::divide(&[t], &q[..level], &q[..level])?;
                spec.addend_factors.fill(1);
                spec
            }
            Conversion::Switch { from, to } => ConversionSpec::divide(&q[to..from], &q[..to], &[])?,
            Conversion::Round { level, f, modulus } => {
                ConversionSpec::divide(&q[..level], &[modulus], &[f, t])?
            }
            Conversion::Shrink { level, bits } => {
                ConversionSpec::divide(&q[..level], &[1 << bits], &[1 << bits])?
            }
            Conversion::Restore { bits } => ConversionSpec::divide(&[1 << bits], q, q)?,
            Conversion::Append { bits } => {
                let mut spec = ConversionSpec::extend(&[1 << bits], q);
                spec.addend_factors.fill(1 << bits);
                spec
            }
        };
        let plan = ConversionPlan::new(self.device(), &spec)?;
        plans.write().unwrap_or_else(PoisonError::into_inner).insert(conversion, plan.clone());
        Ok(plan)
    }

    /// Lends out `len` words of host memory, of any content.
    pub fn staged<T>(&self, len: usize, work: impl FnOnce(&mut [u64]) -> T) -> T {
        let idle = || self.staging.lock().unwrap_or_else(PoisonError::into_inner);
        let mut words = idle().pop().unwrap_or_default();
        words.resize(len.max(words.len()), 0);
        let result = work(&mut words[..len]);
        idle().push(words);
        result
    }

    /// Lends out one limb of host memory, and wipes it afterwards.
    pub fn staged_secret<T>(&self, work: impl FnOnce(&mut [u64]) -> T) -> T {
        self.staged(self.params.degree(), |words| {
            let result = work(words);
            wipe(words);
            result
        })
    }

    /// `count` polynomials of one limb, each written by `draw`.
    pub fn secret_rows(&self, count: usize, mut draw: impl FnMut(&mut [u64])) -> Result<Buffer> {
        let mut rows = self.secret_buffer(count, 1)?;
        self.staged_secret(|words| {
            (0..count).try_for_each(|row| {
                draw(words);
                self.device().upload(rows.view_mut()?.part(row, 1), words)
            })
        })?;
        Ok(rows)
    }

    /// Fills polynomial `poly` of `buffer`, which lies in `ring`, from a public seed.
    pub fn expand(
        &self,
        seed: &Seed,
        ring: &RingPlan,
        buffer: &mut Buffer,
        poly: usize,
    ) -> Result<()> {
        self.staged(ring.limbs() * ring.degree(), |words| {
            for (limb, row) in words.chunks_mut(ring.degree()).enumerate() {
                sample::uniform(seed, poly as u32, ring.modulus(limb).value(), row);
            }
            self.device().upload(buffer.view_mut()?.part(poly, 1), words)
        })
    }

    /// The same public words on this side's device.
    pub fn fetch(&self, buffer: &Buffer) -> Result<Buffer> {
        if buffer.device() == self.device() {
            return Ok(buffer.clone());
        }
        let layout = buffer.layout();
        let mut here = self.buffer(layout.polys, layout.limbs)?;
        self.staged(layout.limbs * layout.degree, |words| {
            (0..layout.polys).try_for_each(|poly| {
                buffer.device().download(buffer.view().part(poly, 1), words)?;
                self.device().upload(here.view_mut()?.part(poly, 1), words)
            })
        })?;
        Ok(here)
    }
}
