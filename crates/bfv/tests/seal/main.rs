//! Files that Microsoft SEAL 4.3 wrote, which `exchange.py --golden` makes anew. `.ci/seal` runs the
//! rest of that script against SEAL itself.

mod files;
mod refusals;

use std::sync::LazyLock;

use ringmill_bfv::{
    Ciphertext, Context, Params, Plaintext, PublicKey, RelinKey, RotationKeys, SealCompression,
    SealFormat, SecretKey, Security,
};
use ringmill_ntt_core::Result;

fn golden(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/seal/golden/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn context(params: &Params) -> Context {
    Context::new(params, &ringmill_backend_cpu::device("cpu").unwrap()).unwrap()
}

static CTX: LazyLock<Context> = LazyLock::new(|| {
    context(&Params::from_seal_with_security(&golden("params"), Security::Insecure).unwrap())
});

/// Reads a file as one type, and writes it again.
type Copier = fn(&Context, &[u8], SealCompression) -> Result<Vec<u8>>;

macro_rules! copier {
    ($Type:ident) => {
        |ctx, bytes, mode| {
            $Type::from_seal(ctx, bytes)?.to_seal_with(SealFormat::new().compression(mode))
        }
    };
}

/// A golden file of each type.
const TYPES: [(&str, Copier); 7] = [
    ("params", |_, bytes, mode| {
        Params::from_seal_with_security(bytes, Security::Insecure)?
            .to_seal_with(SealFormat::new().compression(mode))
    }),
    ("secret", copier!(SecretKey)),
    ("public", copier!(PublicKey)),
    ("relin", copier!(RelinKey)),
    ("galois", copier!(RotationKeys)),
    ("plain", copier!(Plaintext)),
    ("cipher", copier!(Ciphertext)),
];
