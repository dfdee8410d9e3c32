//! Puts measured tables into `docs/performance.md`.
//!
//! The page has one block for each part and instruction set. A run replaces those that it measured.

use std::path::{Path, PathBuf};

use ringmill_benches::Result;

const END: &str = "<!-- end -->\n";

pub fn in_docs(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(name)
}

pub fn write(part: &str, kernels: &str, tables: &str) -> Result<()> {
    let path = in_docs("performance.md");
    let page = replaced(&std::fs::read_to_string(&path)?, part, kernels, tables)?;
    Ok(std::fs::write(path, page)?)
}

fn replaced(page: &str, part: &str, kernels: &str, tables: &str) -> Result<String> {
    let (start, more) =
        (format!("<!-- {part} on {kernels} -->\n"), format!("<!-- more {part} -->"));
    let (before, after) = match page.split_once(&start) {
        Some((before, rest)) => (before, rest.split_once(END).ok_or("a block has no end")?.1),
        None => page.split_at(page.find(&more).ok_or(format!("the page has no line {more}"))?),
    };
    Ok(format!("{before}{start}{tables}\n{END}{after}"))
}
