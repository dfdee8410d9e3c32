//! From bytes to text whose lines end in `\n`.

use super::Remark;

/// Files that people mistake for text, by their first bytes.
const BINARY_FORMATS: [(&[u8], &str); 4] = [
    (
        b"\x93NUMPY",
        "this is a binary NumPy file. Save it as text with numpy.savetxt(path, a, fmt='%d')",
    ),
    (b"PK\x03\x04", "this is a workbook or a zip archive. Save the numbers as CSV or plain text"),
    (b"\xd0\xcf\x11\xe0", "this is a workbook. Save the numbers as CSV or plain text"),
    (b"\x1f\x8b", "this file is compressed. Unpack it with gunzip"),
];

/// Decodes UTF-8 or UTF-16. Other bytes, as in a Latin-1 title, become U+FFFD, which is no digit.
pub(super) fn decode(bytes: &[u8]) -> Result<String, Remark> {
    if let Some((_, cause)) = (BINARY_FORMATS.iter()).find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(Remark::new(1, *cause));
    }
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0xff, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0xff, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    // DOS tools end a file with Ctrl-Z.
    let text = (text.trim_start_matches('\u{feff}').trim_end_matches('\x1a'))
        .replace("\r\n", "\n")
        .replace(['\r', '\u{85}', '\u{2028}', '\u{2029}'], "\n");
    match text.find('\0') {
        Some(at) => Err(Remark::new(
            1 + text[..at].matches('\n').count(),
            "this is not text: it holds a zero byte. Save it as UTF-8 or UTF-16",
        )),
        None => Ok(text),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Remark> {
    let (pairs, rest) = bytes.as_chunks();
    let text: String = char::decode_utf16(pairs.iter().copied().map(unit))
        .map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect();
    if rest.is_empty() {
        return Ok(text);
    }
    Err(Remark::new(
        text.lines().count().max(1),
        "this UTF-16 file ends in half a character: it was cut short, or is not text",
    ))
}
