//! Keys for the automorphisms `x → x^g`, and the shortest way to compose any other from them.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::{Arc, OnceLock};

use ringmill_ntt_core::arithmetic::Modulus;
use ringmill_ntt_core::backend::Form;
use ringmill_ntt_core::{Result, ensure};

use super::{Pairs, SecretKey};
use crate::{Context, Params};

/// Lets an evaluator rotate slots, swap rows and apply other automorphisms.
///
/// A step with no key of its own is composed from the fewest keys at hand, at the time and noise of
/// one rotation each. So the key for step 1 reaches every step, but takes `n/2 − 1` turns for −1.
///
/// ```
/// # use ringmill_bfv::{Context, Params, SecretKey};
/// # let params = Params::builder().plain_modulus(65537).depth(1).build()?;
/// # let ctx = Context::new(&params, &ringmill_backend_cpu::device("cpu")?)?;
/// # let sk = SecretKey::generate(&ctx)?;
/// let keys = sk.rotation_keys(&[1])?;
/// let x = sk.encrypt(&ctx.encode_slots(&[1, 2, 3, 4])?)?.rotate_rows(2, &keys)?;
/// assert_eq!(ctx.decode_slots(&sk.decrypt(&x)?)?[..3], [3, 4, 0]);
/// # Ok::<(), ringmill_ntt_core::Error>(())
/// ```
#[derive(Clone)]
pub struct RotationKeys {
    pub(crate) context: Context,
    /// The key for `g` switches from `s` to `s(x^(1/g))`. The automorphism comes after the switch,
    /// so that all keys can share one set of digits.
    pub(crate) keys: BTreeMap<usize, Pairs>,
    routes: Arc<OnceLock<Routes>>,
}

/// At `g / 2`, the last key of a shortest route to `g` and the element before it.
type Routes = Vec<Option<(u32, u32)>>;

impl SecretKey {
    /// Keys that rotate the rows left by each of these steps, or right if it is negative.
    ///
    /// # Errors
    /// If the operating system gives no randomness, or the device fails.
    pub fn rotation_keys(&self, steps: &[i64]) -> Result<RotationKeys> {
        let params = self.context.params();
        let elements: Vec<_> = steps.iter().map(|&step| params.rotation_element(step)).collect();
        self.galois_keys(&elements)
    }

    /// Keys for the row swap and for each step that is a power of two: what a sum of all slots
    /// uses. They reach any step in fewer than `log₂ n` turns.
    ///
    /// # Errors
    /// If the operating system gives no randomness, or the device fails.
    pub fn power_of_two_keys(&self) -> Result<RotationKeys> {
        self.galois_keys(&self.context.params().sum_elements())
    }

    /// Keys for `x → x^g`, for each `g` in `elements`. See [`Params::rotation_element`] and
    /// [`Params::row_swap_element`].
    ///
    /// # Errors
    /// If an element is even, or not below `2n`.
    pub fn galois_keys(&self, elements: &[usize]) -> Result<RotationKeys> {
        let (side, params, s) =
            (self.context.secret(), self.context.params(), self.spectrum.view());
        elements.iter().try_for_each(|&element| params.check_element(element))?;
        let order = Modulus::new(2 * params.degree() as u64)?;
        let mut image = side.secret_buffer(1, s.layout().limbs)?;
        let mut keys = BTreeMap::new();
        for &element in elements {
            if element != 1 && !keys.contains_key(&element) {
                // There are n odd residues, so g^n = 1.
                let map = (order.pow(element as u64, params.degree() as u64 - 1) as usize, 0);
                side.device().automorphism(
                    &side.key_ring(),
                    image.view_mut()?,
                    s,
                    Form::Eval,
                    map,
                )?;
                keys.insert(element, Pairs::switching(self, s, image.view())?);
            }
        }
        Ok(RotationKeys::new(&self.context, keys))
    }
}

impl Params {
    /// The automorphisms whose products, over all subsets, give each one exactly once.
    pub(crate) fn sum_elements(&self) -> Vec<usize> {
        let rotations = (0..self.degree().ilog2() - 1).map(|bit| self.rotation_element(1 << bit));
        rotations.chain([self.row_swap_element()]).collect()
    }

    pub(crate) fn check_element(&self, element: usize) -> Result<()> {
        let order = 2 * self.degree();
        ensure!(
            element % 2 == 1 && element < order,
            InvalidArgument,
            "{element} is no Galois element: it must be odd and below {order}"
        );
        Ok(())
    }
}

impl RotationKeys {
    pub(crate) fn new(context: &Context, keys: BTreeMap<usize, Pairs>) -> Self {
        Self { context: context.clone(), keys, routes: Arc::default() }
    }

    /// The Galois elements that have a key of their own, in increasing order.
    pub fn elements(&self) -> Vec<usize> {
        self.keys.keys().copied().collect()
    }

    /// These keys and those, which must be from the same secret key. No key is copied.
    ///
    /// # Errors
    /// If they are from other parameters.
    pub fn merge(&self, other: &Self) -> Result<Self> {
        self.context.check_same(&other.context, "set of rotation keys")?;
        let mut keys = other.keys.clone();
        keys.extend(self.keys.clone());
        Ok(Self::new(&self.context, keys))
    }

    /// The fewest keys whose elements multiply to `element`, if any do.
    pub(crate) fn route(&self, mut element: usize) -> Option<Vec<(usize, &Pairs)>> {
        if let Some(key) = self.keys.get(&element) {
            return Some(vec![(element, key)]);
        }
        let mut route = Vec::new();
        while element != 1 {
            let (last, before) = self.routes.get_or_init(|| self.search())[element / 2]?;
            route.push((last as usize, &self.keys[&(last as usize)]));
            element = before as usize;
        }
        Some(route)
    }

    /// Breadth first through the group, from 1.
    fn search(&self) -> Routes {
        let degree = self.context.params().degree();
        let mut routes = vec![None; degree];
        let mut frontier = VecDeque::from([1]);
        while let Some(before) = frontier.pop_front() {
            for &key in self.keys.keys() {
                let element = usize::wrapping_mul(before, key) % (2 * degree);
                if element != 1 && routes[element / 2].is_none() {
                    routes[element / 2] = Some((key as u32, before as u32));
                    frontier.push_back(element);
                }
            }
        }
        routes
    }
}

impl fmt::Debug for RotationKeys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RotationKeys({:?}, {:?})", self.elements(), self.context)
    }
}
