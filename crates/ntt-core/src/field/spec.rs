//! Which transform over a field is meant.

use num_bigint::BigUint;

use super::Field;
use crate::arithmetic::check_degree;
use crate::{Result, ensure};

/// The largest degree of a transform over a field.
pub const MAX_FIELD_DEGREE: usize = 1 << 28;

/// A checked description of one cyclic transform of degree `n`.
///
/// The forward transform puts at position `p` the polynomial's value at `shift · root^rev(p)`, where
/// `rev` reverses `log₂ n` bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldSpec {
    field: Field,
    degree: usize,
    root: BigUint,
    shift: BigUint,
}

impl FieldSpec {
    /// The root must have order `n`. The default is the field's own.
    pub fn new(
        field: &Field,
        degree: usize,
        root: Option<&BigUint>,
        shift: &BigUint,
    ) -> Result<Self> {
        check_degree(degree, MAX_FIELD_DEGREE)?;
        let (p, twos) = (field.modulus(), field.two_adicity());
        ensure!(
            degree.ilog2() <= twos,
            InvalidDegree,
            "the field modulo {p} has no transform of degree {degree}: its largest is 2^{twos}"
        );
        let own = BigUint::from(field.generator()).modpow(&(p >> degree.ilog2()), p);
        let root = root.unwrap_or(&own) % p;
        ensure!(
            root.modpow(&(degree / 2).into(), p) + 1u8 == *p,
            InvalidRoot,
            "root {root} does not have order {degree} modulo {p}. One that does: {own}"
        );
        ensure!(
            shift % p != BigUint::ZERO,
            InvalidArgument,
            "coset shift {shift} is 0 modulo {p}: use a unit, such as the generator {}",
            field.generator()
        );
        Ok(Self { field: field.clone(), degree, root, shift: shift % p })
    }

    /// The field.
    pub fn field(&self) -> &Field {
        &self.field
    }

    /// `n`.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// The root of unity.
    pub fn root(&self) -> &BigUint {
        &self.root
    }

    /// The factor of every point: 1, unless the transform is on a coset.
    pub fn shift(&self) -> &BigUint {
        &self.shift
    }

    /// The words in one polynomial.
    pub fn words(&self) -> usize {
        self.degree * self.field.words()
    }

    /// `1/unit` in the field, or 0 for 0.
    pub fn invert(&self, unit: &BigUint) -> BigUint {
        unit.modinv(self.field.modulus()).unwrap_or_default()
    }
}
