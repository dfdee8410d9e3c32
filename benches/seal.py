"""Times Microsoft SEAL at its default parameters, as `pip install tenseal==0.3.18` ships it."""

import random
import statistics
import time
from collections.abc import Callable

from tenseal import sealapi as seal  # type: ignore[import-untyped, import-not-found, unused-ignore]

DEGREES = (4096, 8192, 16384, 32768)
PLAIN_MODULUS = 65537


def milliseconds(job: Callable[[], object]) -> float:
    """The median of nine runs, after one to warm up."""
    samples = []
    for _ in range(10):
        start = time.perf_counter()
        job()
        samples.append(time.perf_counter() - start)
    return 1e3 * statistics.median(samples[1:])


def measure(degree: int) -> dict[str, float]:
    """Each operation on fresh ciphertexts."""
    security = seal.SEC_LEVEL_TYPE.TC128
    params = seal.EncryptionParameters(seal.SCHEME_TYPE.BFV)
    params.set_poly_modulus_degree(degree)
    params.set_coeff_modulus(seal.CoeffModulus.BFVDefault(degree, security))
    params.set_plain_modulus(PLAIN_MODULUS)
    context = seal.SEALContext(params, True, security)

    generator = seal.KeyGenerator(context)
    public, relin, galois = seal.PublicKey(), seal.RelinKeys(), seal.GaloisKeys()
    generator.create_public_key(public)
    generator.create_relin_keys(relin)
    generator.create_galois_keys([3], galois)
    encryptor, evaluator = seal.Encryptor(context, public), seal.Evaluator(context)
    decryptor = seal.Decryptor(context, generator.secret_key())

    plain, prepared, decrypted = (seal.Plaintext() for _ in range(3))
    x, y, transformed, out = (seal.Ciphertext() for _ in range(4))
    slots = [random.randrange(PLAIN_MODULUS) for _ in range(degree)]
    seal.BatchEncoder(context).encode(slots, plain)
    encryptor.encrypt(plain, x)
    encryptor.encrypt(plain, y)
    evaluator.transform_to_ntt(plain, x.parms_id(), prepared)
    evaluator.transform_to_ntt(x, transformed)

    def multiply() -> None:
        evaluator.multiply(x, y, out)
        evaluator.relinearize_inplace(out, relin)

    jobs: dict[str, Callable[[], object]] = {
        "multiply and relinearize": multiply,
        "decrypt": lambda: decryptor.decrypt(x, decrypted),
        "public-key encrypt": lambda: encryptor.encrypt(plain, out),
        "rotate": lambda: evaluator.rotate_rows(x, 1, galois, out),
        "multiply by a prepared plaintext": lambda: evaluator.multiply_plain(
            transformed, prepared, out
        ),
    }
    return {name: milliseconds(job) for name, job in jobs.items()}


def main() -> None:
    """Prints the table."""
    columns = [measure(degree) for degree in DEGREES]
    print("| SEAL, ms |", " | ".join(map(str, DEGREES)), "|")
    print("| --- " * (len(DEGREES) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{times[name]:.3g}" for times in columns), "|")


if __name__ == "__main__":
    main()
