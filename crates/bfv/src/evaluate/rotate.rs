//! Automorphisms: a key switch, then the map `x → x^g` on both components.

use ringmill_ntt_core::memory::View;
use ringmill_ntt_core::{Error, ErrorKind, Result, ensure};

use super::{Encrypted, Sign};
use crate::RotationKeys;
use crate::keys::Pairs;

/// Galois elements with their keys, to be applied one after another.
type Route<'a> = Vec<(usize, &'a Pairs)>;

impl Encrypted {
    pub fn rotate_rows(&self, step: i64, keys: &RotationKeys) -> Result<Self> {
        self.follow(&self.route_to_step(step, keys)?)
    }

    pub fn swap_rows(&self, keys: &RotationKeys) -> Result<Self> {
        let element = self.context.params().row_swap_element();
        let missing =
            || "the row swap: make it with `galois_keys(&[params.row_swap_element()])`".into();
        self.follow(&self.route(element, keys, missing)?)
    }

    pub fn apply_galois(&self, element: usize, keys: &RotationKeys) -> Result<Self> {
        self.context.params().check_element(element)?;
        let missing =
            || format!("Galois element {element}: make it with `galois_keys(&[{element}])`");
        self.follow(&self.route(element, keys, missing)?)
    }

    /// Cuts the ciphertext into digits once, for the first key of every route.
    pub fn rotate_rows_many(&self, steps: &[i64], keys: &RotationKeys) -> Result<Vec<Self>> {
        let routes = steps.iter().map(|&step| self.route_to_step(step, keys));
        let routes = routes.collect::<Result<Vec<_>>>()?;
        if routes.iter().filter(|route| !route.is_empty()).count() < 2 {
            return routes.iter().map(|route| self.follow(route)).collect();
        }
        let side = self.context.evaluation();
        let plan = side.key_switch(self.level())?;
        let mut digits = side.buffer(plan.digits.len() * self.count(), plan.extended.limbs())?;
        side.device().decompose(plan, digits.view_mut()?, self.component(1), self.form)?;
        let hoisted = |route: &Route<'_>| match route.split_first() {
            Some((&first, rest)) => self.turn(first, Some(digits.view()))?.follow(rest),
            None => Ok(self.clone()),
        };
        routes.iter().map(hoisted).collect()
    }

    /// The sum over all automorphisms, by doubling.
    pub fn sum_slots(&self, keys: &RotationKeys) -> Result<Self> {
        let params = self.context.params();
        params.check_slots()?;
        let route = |(bit, element)| {
            self.route(element, keys, || {
                let is_swap = element == params.row_swap_element();
                let what =
                    if is_swap { "the row swap".into() } else { format!("step {}", 1 << bit) };
                format!(
                    "{what}, which a sum of all slots needs: make the keys with `power_of_two_keys`"
                )
            })
        };
        let routes = params.sum_elements().into_iter().enumerate().map(route);
        let mut sum = self.clone();
        for route in routes.collect::<Result<Vec<_>>>()? {
            sum.add(Sign::Plus, &sum.follow(&route)?)?;
        }
        Ok(sum)
    }

    fn route_to_step<'a>(&self, step: i64, keys: &'a RotationKeys) -> Result<Route<'a>> {
        let missing = || format!("step {step}: make it with `rotation_keys(&[{step}])`");
        self.route(self.context.params().rotation_element(step), keys, missing)
    }

    fn route<'a>(
        &self,
        element: usize,
        keys: &'a RotationKeys,
        missing: impl FnOnce() -> String,
    ) -> Result<Route<'a>> {
        self.check_turns(keys)?;
        keys.route(element).ok_or_else(|| {
            let message = format!("no rotation key, nor any chain of them, gives {}", missing());
            Error::new(ErrorKind::MissingKey, message)
        })
    }

    pub(super) fn check_turns(&self, keys: &RotationKeys) -> Result<()> {
        self.context.check_same(&keys.context, "set of rotation keys")?;
        ensure!(
            self.components == 2,
            InvalidArgument,
            "an unrelinearized product cannot be rotated: call `relinearize` on it first"
        );
        Ok(())
    }

    fn follow(&self, route: &[(usize, &Pairs)]) -> Result<Self> {
        route.iter().try_fold(self.clone(), |x, &key| x.turn(key, None))
    }

    /// One automorphism. `digits` are those of the second component, if they are at hand.
    fn turn(&self, (element, key): (usize, &Pairs), digits: Option<View<'_>>) -> Result<Self> {
        let (side, level, form) = (self.context.evaluation(), self.level(), self.form);
        let (device, plan) = (side.device(), side.key_switch(level)?);
        let added = self.context.params().level(level).key_switch;
        let noise = self.noise.with_independent(added).under(key.tag);
        let (key, addend) = (key.for_plan(plan), Some(self.component(0)));
        let mut switched = side.buffer(self.polys(), level)?;
        let out = switched.view_mut()?;
        match digits {
            Some(digits) => device.key_product(plan, out, digits, key, addend, form)?,
            None => device.key_switch(plan, out, self.component(1), key, addend, form)?,
        }
        Self::make(&self.context, self.shape(), noise, |out| {
            device.automorphism(&plan.ring, out, switched.view(), form, (element, 0))
        })
    }
}
