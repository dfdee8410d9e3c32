//! Someone who holds every key.

use ringmill_bfv::{
    Ciphertext, Context, Params, ParamsBuilder, Plaintext, PublicKey, RelinKey, SecretKey, Security,
};
use ringmill_ntt_core::{Device, ErrorKind, Result};

use crate::clear::Clear;

pub fn cpu() -> Device {
    ringmill_backend_cpu::device("cpu").unwrap()
}

/// The smallest degree, which keeps tests quick, with whatever modulus they need.
pub fn toy(t: u64) -> ParamsBuilder {
    Params::builder().plain_modulus(t).degree(1024).security(Security::Insecure)
}

pub struct Party {
    pub ctx: Context,
    pub sk: SecretKey,
    pub pk: PublicKey,
    pub rk: RelinKey,
}

impl Party {
    pub fn new(builder: ParamsBuilder) -> Result<Self> {
        Self::seeded(&builder.build()?, 0)
    }

    pub fn seeded(params: &Params, seed: u64) -> Result<Self> {
        let bytes = std::array::from_fn(|index| seed.to_le_bytes()[index % 8]);
        Self::in_context(Context::builder(params, &cpu()).seed(bytes).build()?)
    }

    pub fn in_context(ctx: Context) -> Result<Self> {
        let sk = SecretKey::generate(&ctx)?;
        Ok(Self { pk: sk.public_key()?, rk: sk.relin_key()?, sk, ctx })
    }

    pub fn params(&self) -> &Params {
        self.ctx.params()
    }

    pub fn random(&self, seed: u64) -> Clear {
        Clear::random(seed, self.params().degree(), self.params().plain_modulus())
    }

    pub fn encode(&self, clear: &Clear) -> Result<Plaintext> {
        self.ctx.encode_coeffs(&clear.words)
    }

    pub fn encrypt(&self, clear: &Clear) -> Result<Ciphertext> {
        self.pk.encrypt(&self.encode(clear)?)
    }

    pub fn decrypt(&self, x: &Ciphertext) -> Result<Clear> {
        let words = self.ctx.decode_coeffs(&self.sk.decrypt(x)?)?;
        Ok(Clear { t: self.params().plain_modulus(), words })
    }

    pub fn encrypt_slots(&self, slots: &[u64]) -> Result<Ciphertext> {
        self.pk.encrypt(&self.ctx.encode_slots(slots)?)
    }

    pub fn slots(&self, x: &Ciphertext) -> Result<Vec<u64>> {
        self.ctx.decode_slots(&self.sk.decrypt(x)?)
    }

    /// Whether `x` decrypts. If it does it must be right, and if not, for the right reason.
    #[track_caller]
    pub fn right_or_refused(&self, x: &Ciphertext, expected: &Clear) -> bool {
        match self.decrypt(x) {
            Ok(clear) => assert!(clear == *expected, "a wrong plaintext from {x:?}"),
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::NoiseExhausted);
                return false;
            }
        }
        true
    }

    #[track_caller]
    pub fn assert_holds(&self, x: &Ciphertext, expected: &Clear) {
        assert!(self.right_or_refused(x, expected), "refused: {x:?}");
    }
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}
