//! The fused tensor product: a limb stays in cache from its forward transforms to its inverse ones.

use ringmill_ntt_core::Result;
use ringmill_ntt_core::backend::{ConversionPlan, Form};
use ringmill_ntt_core::composite::{Tensor, TensorPlan};
use ringmill_ntt_core::memory::Buffer;

use super::rows::{self, Rows, Storage, limbs};
use crate::simd::Grid;
use crate::threads::{self, TRANSFORM};

/// Rows that a limb has in the workspace: `a₀, a₁, b₀, b₁`, and then the result in the first three.
const SLOTS: usize = 4;

pub fn run(call: Tensor<'_>) -> Result<()> {
    let (&[(a, b)], plan, form) = (call.terms, call.plan, call.form) else {
        return call.with_primitives();
    };
    let operands = [Rows::of(a)?, Rows::of(b)?];
    let cost = 7 * TRANSFORM * (plan.ring.limbs() + plan.auxiliary.limbs());
    rows::for_each_item(call.out, cost, |item, out, shared| {
        let input = |slot: usize, limb: usize| {
            let (operand, batch) = (operands[slot / 2], operands[slot / 2].layout.polys / 2);
            operand.row(slot % 2 * batch + item % batch, limb)
        };
        multiply(plan, out, input, form, shared)
    })
}

/// One item of the batch, whose rows are `input(slot, limb)`.
fn multiply<'a>(
    plan: &TensorPlan,
    out: [&mut [u64]; 3],
    input: impl Fn(usize, usize) -> &'a [u64] + Sync,
    form: Form,
    shared: bool,
) -> Result<()> {
    let (n, bases) = (plan.ring.degree(), [limbs(&plan.ring)?, limbs(&plan.auxiliary)?]);
    let (stride, q_limbs) = (SLOTS * n, bases[0].len());
    let mut buffer = Buffer::new(plan.ring.device(), q_limbs + bases[1].len(), SLOTS, n)?;
    let workspace = buffer.view_mut()?.into_storage::<Storage>()?;
    let (over_q, over_r) = workspace.split_at_mut(q_limbs * stride);

    // A square's second operand has the coefficients of its first.
    let slots = if std::ptr::eq(input(0, 0), input(2, 0)) && std::ptr::eq(input(1, 0), input(3, 0))
    {
        2
    } else {
        SLOTS
    };
    if form == Form::Eval {
        threads::for_each_chunk(over_q, stride, shared, &|limb, rows| {
            for (slot, row) in rows.chunks_exact_mut(n).take(slots).enumerate() {
                bases[0][limb].transform.inverse(row, Some(input(slot, limb)));
            }
        });
    }
    for slot in 0..SLOTS {
        let coefficients = |limb| match form {
            Form::Coeff => input(slot, limb),
            Form::Eval => &over_q[limb * stride + slot % slots * n..],
        };
        convert_slot(
            if slot < 2 { &plan.extend } else { &plan.rescale },
            over_r,
            slot,
            n,
            coefficients,
        )?;
        if slot >= 2 {
            convert_slot(&plan.extend_back, over_q, slot, n, |limb| {
                &over_r[limb * stride + slot * n..]
            })?;
        }
    }

    threads::for_each_chunk(workspace, stride, shared, &|index, rows| {
        let limb = bases[0].get(index).unwrap_or_else(|| &bases[1][index - q_limbs]);
        let mut rows = rows.chunks_exact_mut(n);
        let mut rows: [&mut [u64]; SLOTS] =
            std::array::from_fn(|_| rows.next().unwrap_or_default());
        for (slot, row) in rows.iter_mut().enumerate() {
            match (index < q_limbs && slot < 2).then(|| input(slot, index)) {
                Some(given) if form == Form::Eval => row.copy_from_slice(given),
                source => limb.transform.forward(row, source),
            }
        }
        let [first, second, third, b1] = rows;
        limb.pointwise.on(n).tensor([first, second, third], b1);
        for row in [third, second, first] {
            limb.transform.inverse(row, None);
        }
    });

    for (slot, out) in out.into_iter().enumerate() {
        let row = |limb: usize| &workspace[limb * stride + slot * n..];
        let out = Grid::new(out, q_limbs, n, n);
        rows::convert(
            plan.round.state()?,
            out,
            |limb| row(q_limbs + limb),
            |limb| Some(row(limb)),
            false,
        )?;
    }
    Ok(())
}

/// Converts into one slot of each limb of `base`.
fn convert_slot<'a>(
    plan: &ConversionPlan,
    base: &mut [u64],
    slot: usize,
    n: usize,
    input: impl Fn(usize) -> &'a [u64] + Sync,
) -> Result<()> {
    let out = Grid::new(&mut base[slot * n..], plan.conversion().targets.len(), n, SLOTS * n);
    rows::convert(plan.state()?, out, input, |_| None, false)
}
