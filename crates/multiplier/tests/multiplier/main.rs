//! Every product against num-bigint's schoolbook, and the standards' rings against their definitions.

mod exact;
mod integers;
mod modular;
mod oracle;
mod standards;
