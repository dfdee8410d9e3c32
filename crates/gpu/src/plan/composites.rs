//! BFV's tensor product and key switch. From coefficient form each is a conversion, a fused kernel and
//! another conversion, with a pass over columns on either side of the fused one above n = 4096.

use std::any::Any;

use ringmill_ntt_core::Result;
use ringmill_ntt_core::backend::Form;
use ringmill_ntt_core::composite::{KeySwitchPlan, TensorPlan};

use super::Plan;
use crate::kernel::{OnTiles, OnWords, sweep_width};
use crate::launch::{Operand, Primes};

/// A batch that is to be cut into digits.
pub(crate) struct DigitSource<'a, M> {
    /// The table of `digits.cl`.
    pub table: &'a M,
    pub input: Operand<'a, M>,
    /// Room for the input's coefficients, if it is transformed.
    pub coefficients: Option<Operand<'a, M>>,
}

/// What a key product and a key switch share.
pub(crate) struct Switch<'a, M> {
    pub out: Operand<'a, M>,
    pub key: Operand<'a, M>,
    pub addend: Option<Operand<'a, M>>,
    pub form: Form,
    /// Room for two components over `PQ`.
    pub sums: Operand<'a, M>,
}

impl<'a, M: Any> Plan<'a, M> {
    /// `extended` is room for the largest term over `QR`, and `sums` for the result over `QR`.
    /// `coefficients` is room for the largest term over `Q`, if the terms are transformed.
    pub fn tensor(
        &mut self,
        plan: &'a TensorPlan,
        out: Operand<'a, M>,
        terms: &[[Operand<'a, M>; 2]],
        [extended, sums]: [Operand<'a, M>; 2],
        coefficients: Option<Operand<'a, M>>,
    ) -> Result<()> {
        let (over_q, primes) =
            (Primes::of(&plan.ring)?, Primes::joined(&plan.ring, &plan.auxiliary)?);
        let (q, r) = (plan.ring.limbs(), plan.auxiliary.limbs());
        for (index, &term) in terms.iter().enumerate() {
            let [a_polys, b_polys] = term.map(|operand| operand.layout.polys);
            let all = 0..a_polys + b_polys;
            let term = match coefficients {
                Some(room) => self.both_to_coefficients(&over_q, room.polys(all.clone()), term),
                None => term,
            };
            let both = extended.polys(all);
            let [a, b] = both.split(a_polys);
            let launch = self.on_words(
                OnWords::Extend(sweep_width(q).max(sweep_width(r))),
                None,
                both.limbs(0..1).layout,
            );
            for conversion in [&plan.extend, &plan.rescale, &plan.extend_back] {
                launch.table(conversion.state()?);
            }
            launch.view(both).view(term[0]).view(term[1]);
            self.forward_columns(&primes, both, both);
            let batch = sums.polys(0..sums.layout.polys / 3).layout;
            let launch = self.on_tiles(OnTiles::Tensor, primes.last_pass(), &primes, batch);
            launch.view(sums).view(a).view(b).number(index == 0).number(index + 1 == terms.len());
            launch.again(sums.words() * usize::from(index > 0));
        }
        self.inverse_columns(&primes, sums, true);
        self.convert(&plan.round, out, (sums.limbs(q..q + r), Some(sums.limbs(0..q))), None)
    }

    pub fn decompose(
        &mut self,
        plan: &'a KeySwitchPlan,
        out: Operand<'a, M>,
        source: DigitSource<'a, M>,
    ) -> Result<()> {
        self.cut(plan, out, source)?;
        self.forward(&Primes::of(&plan.extended)?, out, out);
        Ok(())
    }

    /// `digits` is room for what [`decompose`](Self::decompose) would write.
    pub fn key_switch(
        &mut self,
        plan: &'a KeySwitchPlan,
        switch: Switch<'a, M>,
        source: DigitSource<'a, M>,
        digits: Operand<'a, M>,
    ) -> Result<()> {
        self.cut(plan, digits, source)?;
        self.forward_columns(&Primes::of(&plan.extended)?, digits, digits);
        self.key_product(plan, switch, digits, false)
    }

    /// Unless `transformed`, the digits still lack their last pass.
    pub fn key_product(
        &mut self,
        plan: &'a KeySwitchPlan,
        switch: Switch<'a, M>,
        digits: Operand<'a, M>,
        transformed: bool,
    ) -> Result<()> {
        let Switch { out, key, addend, form, sums } = switch;
        let (primes, special, limbs) =
            (Primes::of(&plan.extended)?, plan.special(), plan.extended.limbs());
        let (over_p, over_q) = (sums.limbs(0..special), sums.limbs(special..limbs));
        let inverted = if form == Form::Coeff { sums } else { over_p };
        let batch = sums.polys(0..sums.layout.polys / 2).layout;
        let launch = self.on_tiles(OnTiles::KeyProduct, primes.last_pass(), &primes, batch);
        launch.view(sums).view(digits).view(key).number(transformed).number(inverted.layout.limbs);
        if inverted.layout.limbs > 0 {
            self.inverse_columns(&primes, inverted, true);
        }
        if let Some(divide) = &plan.divide {
            if form == Form::Coeff {
                return self.convert(divide, out, (over_p, Some(over_q)), addend);
            }
            // The part from Q is linear, so it stays transformed and is added below.
            self.convert(divide, out, (over_p, None), None)?;
            self.forward(&Primes::of(&plan.ring)?, out, out);
        }
        self.scale(&plan.ring, (out, special > 0), (over_q, &plan.inverse_special), addend)
    }

    /// Inverts two operands into `room`, with one launch for both in each pass over columns.
    fn both_to_coefficients(
        &mut self,
        primes: &Primes<'a, M>,
        room: Operand<'a, M>,
        term: [Operand<'a, M>; 2],
    ) -> [Operand<'a, M>; 2] {
        let halves = room.split(term[0].layout.polys);
        for (half, operand) in halves.into_iter().zip(term) {
            self.start_inverse(primes, half, operand);
        }
        self.inverse_columns(primes, room, false);
        halves
    }

    /// Every digit over `PQ`, as coefficients.
    fn cut(
        &mut self,
        plan: &'a KeySwitchPlan,
        out: Operand<'a, M>,
        source: DigitSource<'a, M>,
    ) -> Result<()> {
        if let Some(room) = source.coefficients {
            self.inverse(&Primes::of(&plan.ring)?, room, source.input);
        }
        // No digit has more primes than the first.
        let kernel = OnWords::Digits(sweep_width(plan.digits[0].limbs.len()));
        let launch = self.on_words(kernel, None, out.limbs(0..1).layout);
        launch.table(source.table).view(out).view(source.coefficients.unwrap_or(source.input));
        Ok(())
    }
}
