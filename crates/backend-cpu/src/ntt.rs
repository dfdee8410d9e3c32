//! One transform on the caller's own slices.

use std::sync::Arc;

use ringmill_ntt_core::arithmetic::{TransformSpec, check_degree, reverse_bits};
use ringmill_ntt_core::{Device, Result, ensure};

use crate::backend::named;
use crate::isa::Kernels;
use crate::transform::{MAX_DEGREE, Transform};

#[derive(Clone, Debug)]
struct Options {
    degree: usize,
    modulus: u64,
    root: Option<u64>,
    cyclic: bool,
    natural_order: bool,
    device: Option<Device>,
}

struct Plan<W> {
    spec: TransformSpec,
    natural_order: bool,
    transform: Transform<W>,
}

impl<W: Kernels> Plan<W> {
    fn new(options: &Options) -> Result<Self> {
        check_degree(options.degree, MAX_DEGREE)?;
        let isa = named(options.device.as_ref().map_or("cpu", Device::name))?;
        let spec =
            TransformSpec::new(options.degree, options.modulus, options.root, options.cyclic)?;
        Ok(Self {
            spec,
            natural_order: options.natural_order,
            transform: Transform::new(isa, &spec)?,
        })
    }

    fn check(&self, words: &[W]) -> Result<()> {
        let (len, degree) = (words.len(), self.spec.degree());
        ensure!(
            len == degree,
            InvalidLength,
            "the slice has {len} words, and a transform of degree {degree} needs exactly {degree}"
        );
        Ok(())
    }

    /// Between bit-reversed order and the order asked for.
    fn reorder(&self, words: &mut [W]) {
        if self.natural_order {
            for index in 0..words.len() {
                let reversed = reverse_bits(index, words.len());
                if index < reversed {
                    words.swap(index, reversed);
                }
            }
        }
    }
}

/// The public types are not generic, so that their kernels are compiled in this crate.
macro_rules! public_transform {
    ($(#[$docs:meta])* $ntt:ident, $builder:ident, $word:ty) => {
        $(#[$docs])*
        #[derive(Clone)]
        pub struct $ntt(Arc<Plan<$word>>);

        #[doc = concat!("An [`", stringify!($ntt), "`] with another root, wrap or order.")]
        #[derive(Clone, Debug)]
        #[must_use]
        pub struct $builder(Options);

        impl $ntt {
            /// The negacyclic transform with the smallest primitive `2·degree`-th root.
            ///
            /// # Errors
            /// Unless `degree` is a power of two from 2 to 2^20, and `modulus` is a prime of at most
            /// 62 bits that is 1 modulo `2·degree`.
            pub fn new(degree: usize, modulus: $word) -> Result<Self> {
                Self::builder(degree, modulus).build()
            }

            /// Starts a transform that is not the default.
            pub fn builder(degree: usize, modulus: $word) -> $builder {
                let modulus = modulus.into();
                $builder(Options { degree, modulus, root: None, cyclic: false, natural_order: false, device: None })
            }

            /// `n`.
            pub fn degree(&self) -> usize {
                self.0.spec.degree()
            }

            /// The prime.
            pub fn modulus(&self) -> $word {
                self.0.spec.modulus().value() as $word
            }

            /// The root of unity.
            pub fn root(&self) -> $word {
                self.0.spec.root() as $word
            }

            /// From `n` coefficients to the values at `root^(2i + 1)`, or `root^i` if cyclic, with `i`
            /// in bit-reversed order. Any word is taken modulo the prime; results are below it.
            pub fn forward(&self, words: &mut [$word]) -> Result<()> {
                self.0.check(words)?;
                self.0.transform.forward(words, None);
                self.0.reorder(words);
                Ok(())
            }

            /// Undoes [`forward`](Self::forward), with the factor `1/n`.
            pub fn inverse(&self, words: &mut [$word]) -> Result<()> {
                self.0.check(words)?;
                self.0.reorder(words);
                self.0.transform.inverse(words, None);
                Ok(())
            }

            /// `a ← a · b` in the ring, on coefficients.
            ///
            /// The transform of `b` goes to `n` words that the thread keeps and does not wipe.
            pub fn mul_assign(&self, a: &mut [$word], b: &[$word]) -> Result<()> {
                self.0.check(a)?;
                self.0.check(b)?;
                self.0.transform.mul(a, None, b, false)
            }
        }

        impl $builder {
            /// Sets the root. It must have order `2n`, or `n` if cyclic.
            pub fn root(mut self, root: $word) -> Self {
                self.0.root = Some(root.into());
                self
            }

            /// Works modulo `x^n − 1`. The prime then need only be 1 modulo `n`.
            pub fn cyclic(mut self) -> Self {
                self.0.cyclic = true;
                self
            }

            /// Holds transforms in natural order, at the cost of a permutation.
            pub fn natural_order(mut self) -> Self {
                self.0.natural_order = true;
                self
            }

            /// Uses the kernels of one CPU device, such as `cpu:avx2`, instead of the fastest.
            pub fn device(mut self, device: &Device) -> Self {
                self.0.device = Some(device.clone());
                self
            }

            #[doc = concat!("Builds the tables. Fails as [`", stringify!($ntt), "::new`] does, or on a wrong root or device.")]
            pub fn build(&self) -> Result<$ntt> {
                Plan::new(&self.0).map(|plan| $ntt(Arc::new(plan)))
            }
        }

        impl std::fmt::Debug for $ntt {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($ntt))
                    .field("degree", &self.degree())
                    .field("modulus", &self.modulus())
                    .field("root", &self.root())
                    .field("cyclic", &self.0.spec.is_cyclic())
                    .field("natural_order", &self.0.natural_order)
                    .finish()
            }
        }
    };
}

public_transform! {
    /// One transform on `u64` slices, with the fastest kernels of this CPU. Cheap to clone.
    ///
    /// Calls allocate nothing in steady state. Large ones use the caller's rayon pool.
    ///
    /// ```
    /// # use ringmill_backend_cpu::Ntt;
    /// let ntt = Ntt::new(4, 17)?;
    /// let mut a = [1, 2, 3, 4];
    /// ntt.mul_assign(&mut a, &[0, 1, 0, 0])?; // times x, modulo x^4 + 1
    /// assert_eq!(a, [17 - 4, 1, 2, 3]);
    /// # Ok::<(), ringmill_ntt_core::Error>(())
    /// ```
    Ntt, NttBuilder, u64
}

public_transform! {
    /// [`Ntt`] on `u32` slices, for any prime that fits. It is fastest below 2^30.
    ///
    /// ```
    /// # use ringmill_backend_cpu::Ntt32;
    /// let ntt = Ntt32::new(256, 8_380_417)?;
    /// let mut a = [0; 256];
    /// a[0] = 5;
    /// ntt.forward(&mut a)?;
    /// assert_eq!(a, [5; 256]);
    /// # Ok::<(), ringmill_ntt_core::Error>(())
    /// ```
    Ntt32, Ntt32Builder, u32
}
