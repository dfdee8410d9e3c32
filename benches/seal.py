"""Times Microsoft SEAL at its default parameters, as `pip install tenseal==0.3.18` ships it.

ringmill multiplies the same ciphertexts with the same key, on one thread, in turns with SEAL.
Arguments, if there are any, are the degrees to time.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tenseal import sealapi as seal  # type: ignore[import-untyped, import-not-found, unused-ignore]

DEGREES = (4096, 8192, 16384, 32768)
PLAIN_MODULUS = 65537
THEIRS, OURS = "multiply and relinearize", "the same, by ringmill"


def seconds(job: Callable[[], object], runs: int) -> list[float]:
    """The time of each run, after one to warm up."""
    samples = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        job()
        samples.append(time.perf_counter() - start)
    return samples[1:]


def build_ringmill() -> str:
    """The path of the program that works on SEAL's files."""
    command = "cargo build --release --package ringmill-bfv --example seal_peer"
    arguments = [*command.split(), "--message-format=json-render-diagnostics"]
    messages = subprocess.check_output(arguments, cwd=Path(__file__).parent, text=True)
    paths = (json.loads(line).get("executable") for line in messages.splitlines())
    return str(next(path for path in paths if path))


def measure(degree: int, ringmill: str, folder: str) -> dict[str, float]:
    """The median of nine runs of each operation on fresh ciphertexts, in ms."""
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

    for name, thing in {"params": params, "relin": relin, "x": x, "y": y}.items():
        thing.save(f"{folder}/{name}")
    command = [ringmill, "time", "x", "y", "product", "3"]
    one_thread = os.environ | {"RAYON_NUM_THREADS": "1"}
    theirs: list[float] = []
    ours: list[float] = []
    for _ in range(3):
        theirs += seconds(multiply, 3)
        ours += map(
            float, subprocess.check_output(command, cwd=folder, env=one_thread).split()
        )
    out.load(context, f"{folder}/product")
    decryptor.decrypt(out, decrypted)
    squares = [slot * slot % PLAIN_MODULUS for slot in slots]
    assert seal.BatchEncoder(context).decode_uint64(decrypted) == squares, (
        "our product is wrong"
    )

    jobs: dict[str, Callable[[], object]] = {
        "decrypt": lambda: decryptor.decrypt(x, decrypted),
        "public-key encrypt": lambda: encryptor.encrypt(plain, out),
        "rotate": lambda: evaluator.rotate_rows(x, 1, galois, out),
        "multiply by a prepared plaintext": lambda: evaluator.multiply_plain(
            transformed, prepared, out
        ),
    }
    samples = {name: seconds(job, 9) for name, job in jobs.items()} | {
        THEIRS: theirs,
        OURS: ours,
    }
    return {name: 1e3 * statistics.median(times) for name, times in samples.items()}


def main() -> None:
    """Prints the table."""
    degrees, ringmill = tuple(map(int, sys.argv[1:])) or DEGREES, build_ringmill()
    with tempfile.TemporaryDirectory() as folder:
        columns = [measure(degree, ringmill, folder) for degree in degrees]
    for times in columns:
        times["times as fast"] = times[THEIRS] / times[OURS]
    print("| SEAL, ms |", " | ".join(map(str, degrees)), "|")
    print("| --- " * (len(degrees) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{times[name]:.3g}" for times in columns), "|")


if __name__ == "__main__":
    main()
