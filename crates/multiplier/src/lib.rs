//! Polynomial and integer products for any modulus and any length, on any ringmill device.
