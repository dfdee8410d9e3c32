//! One ciphertext.

use crate::evaluate::Encrypted;

/// An encrypted plaintext, on the evaluation device. Clones share its memory until one is written.
///
/// Operands are brought to one level for you. Every operation refuses objects from other parameters,
/// and an in-place one that is refused leaves its operand as it was.
#[derive(Clone, Debug)]
pub struct Ciphertext(pub(crate) Encrypted);

crate::operations::operations!(Ciphertext);
