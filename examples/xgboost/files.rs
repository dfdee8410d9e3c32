//! Reading and writing files. Errors name the file, and none is overwritten or left half written.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::command::size;

pub fn open<T>(path: &Path, read: impl FnOnce(BufReader<File>) -> Result<T>) -> Result<T> {
    let file = File::open(path).map_err(Into::into);
    file.and_then(|file| read(BufReader::new(file))).with_context(|| path.display().to_string())
}

pub fn check_free(path: &Path) -> Result<()> {
    ensure!(!path.exists(), "{} exists: remove it, or give another name", path.display());
    Ok(())
}

/// Only its owner can read the new file.
pub fn create(path: &Path, write: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    check_free(path)?;
    let cannot = || format!("cannot write {}", path.display());
    let mut file =
        tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path)).with_context(cannot)?;
    write(file.as_file_mut())?;
    let len = file.persist_noclobber(path).with_context(cannot)?.metadata()?.len();
    eprintln!("wrote {}, {}", path.display(), size(len as usize));
    Ok(())
}

/// UTF-8, UTF-16 or else Latin-1, without a byte order mark.
pub fn text(mut file: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit)))
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8(bytes)
            .unwrap_or_else(|error| error.as_bytes().iter().copied().map(char::from).collect()),
    };
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
