//! Plans, and the transforms and products that they run.

use std::ffi::c_char;

use ringmill::{Poly, Ring, RingBuilder};

use crate::pointer::{check, slice, slice_mut, text};
use crate::status::{Failure, Status, guard};

/// The tables of one ring on one device. Any number of threads may use a plan at once.
pub struct Plan {
    ring: Ring,
    /// The words in one polynomial.
    words: usize,
}

impl Plan {
    /// # Safety
    /// `plan` is null, or is live during `'a`.
    unsafe fn get<'a>(plan: *const Self) -> Result<&'a Self, Failure> {
        // SAFETY: the caller's promise.
        Ok(&unsafe { slice("plan", plan, 1) }?[0])
    }

    /// The number of polynomials in `len` words.
    fn count(&self, name: &str, len: usize) -> Result<usize, Failure> {
        if len > 0 && len.is_multiple_of(self.words) {
            return Ok(len / self.words);
        }
        let (words, degree) = (self.words, self.ring.degree());
        let message = format!(
            "`{name}` has {len} words, and a polynomial has {words} ({degree} for each prime): \
             give one or more whole polynomials"
        );
        Err(Failure(Status::InvalidLength, message))
    }

    fn upload(&self, name: &str, words: &[u64]) -> Result<Poly, Failure> {
        Ok(self.ring.batch(self.count(name, words.len())?, words)?)
    }
}

/// Writes the `count` largest primes of `bits` bits that suit `degree`, largest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ringmill_primes(
    degree: usize,
    bits: u32,
    primes: *mut u64,
    count: usize,
) -> Status {
    guard(|| {
        // SAFETY: the header's contract.
        let primes = unsafe { slice_mut("primes", primes, count) }?;
        primes.copy_from_slice(&ringmill::ntt_primes(degree, bits, count)?);
        Ok(())
    })
}

/// Plans the ring modulo x^degree + 1 and the product of `count` primes, with the smallest primitive
/// (2 * degree)-th root of each. Sets `*plan`, to null on failure.
///
/// `device` is a name such as "auto", "cpu", "cuda:0" or "fpga:0". `degree` is a power of two. The
/// primes differ, have at most 62 bits, and are 1 modulo 2 * degree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ringmill_plan_new(
    device: *const c_char,
    degree: usize,
    primes: *const u64,
    count: usize,
    plan: *mut *mut Plan,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { create(device, plan, || Ok(Ring::builder(degree, slice("primes", primes, count)?))) }
}

/// As `ringmill_plan_new`, with a primitive (2 * degree)-th root of your own for each prime.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ringmill_plan_new_with_roots(
    device: *const c_char,
    degree: usize,
    primes: *const u64,
    roots: *const u64,
    count: usize,
    plan: *mut *mut Plan,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        create(device, plan, || {
            let builder = Ring::builder(degree, slice("primes", primes, count)?);
            Ok(builder.roots(slice("roots", roots, count)?))
        })
    }
}

/// # Safety
/// `device` is null or is text, and `plan` is null or may be written.
unsafe fn create(
    device: *const c_char,
    plan: *mut *mut Plan,
    describe: impl FnOnce() -> Result<RingBuilder, Failure>,
) -> Status {
    guard(|| {
        check("plan", plan, 1)?;
        // SAFETY: `plan` is checked, and the caller vouches for both pointers.
        let name = unsafe {
            plan.write(std::ptr::null_mut());
            text("device", device)?
        };
        let ring = describe()?.build(&ringmill::device(&name)?)?;
        let words = ring.degree() * ring.primes().len();
        // SAFETY: as above.
        unsafe { plan.write(Box::into_raw(Box::new(Plan { ring, words }))) };
        Ok(())
    })
}

/// Frees a plan that no call is using, and the idle buffers of its device. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ringmill_plan_free(plan: *mut Plan) {
    if !plan.is_null() {
        guard(|| {
            // SAFETY: `create` boxed it, and the caller gives it up.
            let plan = unsafe { Box::from_raw(plan) };
            plan.ring.device().release_memory();
            Ok(())
        });
    }
}

/// Transforms each polynomial in place: from coefficients, lowest degree first, to the values at
/// root^(2i + 1), with i in bit-reversed order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ringmill_forward(
    plan: *const Plan,
    words: *mut u64,
    len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the header's contract.
        let (plan, words) = unsafe { (Plan::get(plan)?, slice_mut("words", words, len)?) };
        Ok(plan.upload("words", words)?.into_eval()?.copy_to_slice(words)?)
    })
}

/// Undoes `ringmill_forward` in place, with the factor 1/degree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ringmill_inverse(
    plan: *const Plan,
    words: *mut u64,
    len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the header's contract.
        let (plan, words) = unsafe { (Plan::get(plan)?, slice_mut("words", words, len)?) };
        let values = plan.ring.eval_batch(plan.count("words", len)?, words)?;
        Ok(values.into_coeff()?.copy_to_slice(words)?)
    })
}

/// Sets each polynomial of `out` to the product of those of `a` and `b`, all as coefficients.
///
/// `a` and `b` are of one length, or one is a single polynomial that multiplies each of the other's.
/// `out` is as long as the longer, and may overlap either.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ringmill_product(
    plan: *const Plan,
    out: *mut u64,
    out_len: usize,
    a: *const u64,
    a_len: usize,
    b: *const u64,
    b_len: usize,
) -> Status {
    guard(|| {
        check("out", out, out_len)?;
        // SAFETY: the header's contract.
        let (plan, a, b) =
            unsafe { (Plan::get(plan)?, slice("a", a, a_len)?, slice("b", b, b_len)?) };
        plan.count("a", a_len)?;
        plan.count("b", b_len)?;
        let len = a_len.max(b_len);
        if out_len != len {
            let message = format!("`out` has {out_len} words: the product needs exactly {len}");
            return Err(Failure(Status::InvalidLength, message));
        }
        let mut product = plan.upload("a", a)?;
        product.mul_assign(&plan.upload("b", b)?)?;
        // SAFETY: the header's contract. `a` and `b` are not read again, so `out` may overlap them.
        Ok(product.copy_to_slice(unsafe { slice_mut("out", out, out_len) }?)?)
    })
}
