//! Microsoft SEAL 4's files.
