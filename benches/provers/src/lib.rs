//! The provers' transforms, behind the interface of `../src/foreign.rs`.

use std::ffi::{CStr, c_char};

use ark_bls12_377::Fr;
use ark_ff::{BigInt, PrimeField};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use p3_dft::{Radix2Bowers, Radix2DFTSmallBatch, Radix2Dit, Radix2DitParallel, TwoAdicSubgroupDft};
use p3_field::PrimeField64;
use p3_goldilocks::Goldilocks;
use p3_matrix::Matrix;
use p3_matrix::bitrev::BitReversibleMatrix;
use p3_matrix::dense::RowMajorMatrix;

/// Transforms its data in place, and fills the slice if that is not empty.
pub struct Job(Box<Run>);

/// Does the job, and writes its result to the words given, if any.
type Run = dyn FnMut(&mut [u64]);

/// `width` polynomials as the columns of a matrix. `settle` takes the result as it lies in memory.
fn plonky3<D: TwoAdicSubgroupDft<Goldilocks> + 'static>(
    words: &[u64],
    width: usize,
    settle: fn(D::Evaluations) -> RowMajorMatrix<Goldilocks>,
) -> Job {
    let (dft, n) = (D::default(), words.len() / width);
    let values = (0..words.len()).map(|i| Goldilocks::new(words[i % width * n + i / width]));
    let mut matrix = Some(RowMajorMatrix::new(values.collect(), width));
    Job(Box::new(move |out| {
        let result = dft.dft_batch(matrix.take().expect("each run puts it back"));
        for (i, word) in out.iter_mut().enumerate() {
            *word = result.get(i % n, i / n).expect("in range").as_canonical_u64();
        }
        matrix = Some(settle(result));
    }))
}

fn arkworks(words: &[u64]) -> Option<Job> {
    let elements = words.as_chunks().0.iter().map(|&words| Fr::from_bigint(BigInt(words)));
    let mut values: Vec<Fr> = elements.collect::<Option<_>>()?;
    let domain = Radix2EvaluationDomain::<Fr>::new(values.len())?;
    Some(Job(Box::new(move |out| {
        domain.fft_in_place(&mut values);
        for (words, value) in out.chunks_mut(4).zip(&values) {
            words.copy_from_slice(&value.into_bigint().0);
        }
    })))
}

/// # Safety
/// `name` must be a C string, and `words` must point to `len` words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn peer_new(
    name: *const c_char,
    width: usize,
    words: *const u64,
    len: usize,
) -> Option<Box<Job>> {
    // SAFETY: the caller's promise.
    let (name, words) = unsafe { (CStr::from_ptr(name), std::slice::from_raw_parts(words, len)) };
    Some(Box::new(match name.to_str().ok()? {
        "Radix2Bowers" => plonky3::<Radix2Bowers>(words, width, |matrix| matrix),
        "Radix2Dit" => plonky3::<Radix2Dit<_>>(words, width, |matrix| matrix),
        "Radix2DitParallel" => {
            plonky3::<Radix2DitParallel<_>>(words, width, |view| view.bit_reverse_rows())
        }
        "Radix2DFTSmallBatch" => plonky3::<Radix2DFTSmallBatch<_>>(words, width, |matrix| matrix),
        "ark-poly" => arkworks(words)?,
        _ => return None,
    }))
}

/// # Safety
/// `out` must point to `len` words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn peer_run(job: &mut Job, out: *mut u64, len: usize) {
    // SAFETY: the caller's promise.
    job.0(unsafe { std::slice::from_raw_parts_mut(out, len) });
}

#[unsafe(no_mangle)]
pub extern "C" fn peer_free(_job: Box<Job>) {}
