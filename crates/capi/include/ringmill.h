/*
 * ringmill: exact polynomial multiplication by NTT, with the same bits on every device.
 *
 * Words are laid out as [polynomial][prime][degree], and every length counts words. Any word is taken
 * modulo its prime, and results are below it.
 *
 * A null or misaligned pointer is an error. Any other must be to as many values as its length says,
 * which no other thread writes during the call. No pointer is kept. A call whose arguments are refused
 * changes none of your words.
 */

#ifndef RINGMILL_H
#define RINGMILL_H

/* Written by cbindgen. To change it, edit crates/capi/src and run crates/capi/generate. */

#include <stddef.h>
#include <stdint.h>

/**
 * How a call ended. A code keeps its number for good, and later versions may add more.
 */
enum RingmillStatus
#ifdef __cplusplus
  : int32_t
#endif // __cplusplus
 {
  /**
   * The call did its work.
   */
  RINGMILL_STATUS_OK = 0,
  /**
   * A pointer is null.
   */
  RINGMILL_STATUS_NULL_POINTER = 1,
  /**
   * A length does not suit the plan or the other lengths.
   */
  RINGMILL_STATUS_INVALID_LENGTH = 2,
  /**
   * Another argument is out of range, or a pointer is not aligned.
   */
  RINGMILL_STATUS_INVALID_ARGUMENT = 3,
  /**
   * The degree is no power of two, or is past the limit.
   */
  RINGMILL_STATUS_INVALID_DEGREE = 4,
  /**
   * A modulus is composite, too wide, repeated, or not 1 modulo twice the degree.
   */
  RINGMILL_STATUS_INVALID_MODULUS = 5,
  /**
   * A root of unity has the wrong order.
   */
  RINGMILL_STATUS_INVALID_ROOT = 6,
  /**
   * No device has that name.
   */
  RINGMILL_STATUS_UNKNOWN_DEVICE = 7,
  /**
   * The device's hardware, driver or library is missing.
   */
  RINGMILL_STATUS_DEVICE_UNAVAILABLE = 8,
  /**
   * The device does not handle this size or width.
   */
  RINGMILL_STATUS_UNSUPPORTED = 9,
  /**
   * The host or the device has too little memory.
   */
  RINGMILL_STATUS_OUT_OF_MEMORY = 10,
  /**
   * The device failed to build, launch or finish its work.
   */
  RINGMILL_STATUS_DEVICE_FAULT = 11,
  /**
   * A bug in ringmill.
   */
  RINGMILL_STATUS_INTERNAL = 12,
};
#ifndef __cplusplus
typedef int32_t RingmillStatus;
#endif // __cplusplus

/**
 * The tables of one ring on one device. Any number of threads may use a plan at once.
 */
typedef struct RingmillPlan RingmillPlan;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Writes the `count` largest primes of `bits` bits that suit `degree`, largest first.
 */
RingmillStatus ringmill_primes(size_t degree, uint32_t bits, uint64_t *primes, size_t count);

/**
 * Plans the ring modulo x^degree + 1 and the product of `count` primes, with the smallest primitive
 * (2 * degree)-th root of each. Sets `*plan`, to null on failure.
 *
 * `device` is a name such as "auto", "cpu", "cuda:0" or "fpga:0". `degree` is a power of two. The
 * primes differ, have at most 62 bits, and are 1 modulo 2 * degree.
 */
RingmillStatus ringmill_plan_new(const char *device,
                                 size_t degree,
                                 const uint64_t *primes,
                                 size_t count,
                                 struct RingmillPlan **plan);

/**
 * As `ringmill_plan_new`, with a primitive (2 * degree)-th root of your own for each prime.
 */
RingmillStatus ringmill_plan_new_with_roots(const char *device,
                                            size_t degree,
                                            const uint64_t *primes,
                                            const uint64_t *roots,
                                            size_t count,
                                            struct RingmillPlan **plan);

/**
 * Frees a plan that no call is using, and the idle buffers of its device. Null is ignored.
 */
void ringmill_plan_free(struct RingmillPlan *plan);

/**
 * Transforms each polynomial in place: from coefficients, lowest degree first, to the values at
 * root^(2i + 1), with i in bit-reversed order.
 */
RingmillStatus ringmill_forward(const struct RingmillPlan *plan, uint64_t *words, size_t len);

/**
 * Undoes `ringmill_forward` in place, with the factor 1/degree.
 */
RingmillStatus ringmill_inverse(const struct RingmillPlan *plan, uint64_t *words, size_t len);

/**
 * Sets each polynomial of `out` to the product of those of `a` and `b`, all as coefficients.
 *
 * `a` and `b` are of one length, or one is a single polynomial that multiplies each of the other's.
 * `out` is as long as the longer, and may overlap either.
 */
RingmillStatus ringmill_product(const struct RingmillPlan *plan,
                                uint64_t *out,
                                size_t out_len,
                                const uint64_t *a,
                                size_t a_len,
                                const uint64_t *b,
                                size_t b_len);

/**
 * The cause and the fix of this thread's latest failure, in UTF-8; empty if there was none.
 *
 * The text is never null, belongs to the library, and lasts until the thread's next failure.
 */
const char *ringmill_last_error(void);

#ifdef __cplusplus
} // extern "C"
#endif // __cplusplus

#endif /* RINGMILL_H */
