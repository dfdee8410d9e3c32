//! The header around every object, and the compression behind it.
//!
//! | bytes | field |
//! | --- | --- |
//! | 2 | `0xA15E` |
//! | 1 | 16, the header's length |
//! | 1, 1 | major and minor version |
//! | 1 | compression |
//! | 2 | zero |
//! | 8 | the length of the header and all that it covers |

use std::borrow::Cow;
use std::io::Read;

use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::{
    TINFL_FLAG_PARSE_ZLIB_HEADER, TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF,
};
use ringmill_ntt_core::{Result, ensure};
use ruzstd::decoding::StreamingDecoder;
use ruzstd::encoding::CompressionLevel;

use super::fields::{Kind, Reader, Writer, damaged};
use super::format::{NEWEST_MINOR, SealCompression, SealFormat};
use crate::Params;
use crate::sample::wipe;

pub(super) const HEADER_LEN: usize = 16;

/// How every header starts.
pub(super) const MAGIC: [u8; 3] = [0x5E, 0xA1, HEADER_LEN as u8];

const MAJOR: u8 = 4;

/// zstd holds back this much output. SEAL asks for 2 MiB, and the format's RFC for no more than 8.
const MAX_WINDOW: u64 = 8 << 20;

/// The header of a body of `len` bytes.
pub(super) fn header(minor: u8, compression: SealCompression, len: usize) -> [u8; HEADER_LEN] {
    let mut header = [0; HEADER_LEN];
    header[..3].copy_from_slice(&MAGIC);
    header[3..6].copy_from_slice(&[MAJOR, minor, compression as u8]);
    header[8..].copy_from_slice(&((HEADER_LEN + len) as u64).to_le_bytes());
    header
}

/// The minor version of a file that [`open`] accepts.
pub(super) fn minor_version(file: &[u8]) -> u8 {
    file[4]
}

/// The compression, and the length of the whole.
pub(super) fn parse_header(bytes: &[u8]) -> Result<(SealCompression, u64)> {
    ensure!(
        !bytes.starts_with(b"XqEQ"),
        InvalidData,
        "this SEAL file is in base64: decode it first"
    );
    ensure!(
        bytes.iter().zip(&MAGIC[..2]).all(|(byte, magic)| byte == magic),
        InvalidData,
        "these bytes do not start as a SEAL file does: give exactly what SEAL's `save` wrote, or \
         read ringmill's own files with `from_bytes`"
    );
    let Some(&[_, _, len, major, minor, mode, zero, also_zero, ref size @ ..]) =
        bytes.first_chunk::<HEADER_LEN>()
    else {
        return Err(damaged("it is shorter than a header"));
    };
    // Before 3.5, a header had neither its length nor a version.
    ensure!(
        len != 0,
        InvalidData,
        "this file is from SEAL 3.4, or is damaged: load it in SEAL 4 and save it again"
    );
    ensure!(
        major == MAJOR,
        InvalidData,
        "this file is from SEAL {major}.{minor}, and only major version {MAJOR} is read: save it \
         from SEAL {MAJOR}"
    );
    ensure!(
        minor <= NEWEST_MINOR,
        InvalidData,
        "this file has the layout of SEAL 4.{minor}, and the newest that is read is \
         4.{NEWEST_MINOR}: save it from an earlier SEAL"
    );
    ensure!(
        (minor, mode) != (6, 3),
        InvalidData,
        "this SEAL file is bit-packed, which is not read: save it with `compr_mode_type::zstd`, \
         `zlib` or `none`"
    );
    let compression = match (len.into(), mode, zero | also_zero) {
        (HEADER_LEN, 0, 0) => SealCompression::None,
        (HEADER_LEN, 1, 0) => SealCompression::Zlib,
        (HEADER_LEN, 2, 0) => SealCompression::Zstd,
        _ => return Err(damaged("a header has an unknown length, compression or flag")),
    };
    Ok((compression, u64::from_le_bytes(*size)))
}

/// What a header covers, inflated. A copy is wiped when dropped, for it may be a secret.
pub(super) struct Body<'a> {
    bytes: Cow<'a, [u8]>,
    /// Whether inflation stopped at the limit. The start can still say whose object it is.
    overflows: bool,
}

impl Body<'_> {
    /// Has `read` take all of the body, which must be of this kind.
    pub fn read<T>(
        &self,
        kind: Kind,
        read: impl FnOnce(&mut Reader<'_>) -> Result<T>,
    ) -> Result<T> {
        kind.check(&self.bytes)?;
        let mut input = Reader::new(&self.bytes, self.overflows);
        let object = read(&mut input)?;
        input.finish()?;
        Ok(object)
    }
}

impl Drop for Body<'_> {
    fn drop(&mut self) {
        if let Cow::Owned(bytes) = &mut self.bytes {
            wipe(bytes);
        }
    }
}

/// Checks the header, and inflates no more than `limit` bytes and one.
pub(super) fn open(file: &[u8], limit: usize) -> Result<Body<'_>> {
    let (compression, size) = parse_header(file)?;
    ensure!(
        size >= file.len() as u64,
        InvalidData,
        "the SEAL object ends at byte {size} of {}: it is damaged, or others follow it. Give one \
         object at a time",
        file.len()
    );
    if size > file.len() as u64 {
        return Err(damaged(&format!("it is cut short, at byte {} of {size}", file.len())));
    }
    let (packed, most) = (&file[HEADER_LEN..], limit.saturating_add(1));
    let mut body = Body { bytes: Cow::Borrowed(&[]), overflows: false };
    let complete = match compression {
        SealCompression::None => return Ok(Body { bytes: packed.into(), overflows: false }),
        SealCompression::Zlib => inflate_zlib(packed, most, body.bytes.to_mut()),
        SealCompression::Zstd => inflate_zstd(packed, most, body.bytes.to_mut()),
    };
    body.overflows = body.bytes.len() > limit;
    if !complete && !body.overflows {
        return Err(damaged("its compressed data does not inflate"));
    }
    Ok(body)
}

/// Room for residues of 16 bits or more, so that a key is not moved, and so copied, as it inflates.
fn likely_len(packed: &[u8], most: usize) -> usize {
    packed.len().saturating_mul(4).min(most)
}

/// Whether `packed` is one sound stream, of at most `most` bytes.
fn inflate_zlib(mut packed: &[u8], most: usize, out: &mut Vec<u8>) -> bool {
    let flags = TINFL_FLAG_PARSE_ZLIB_HEADER | TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
    let (mut state, mut len) = (Box::default(), 0);
    out.resize(likely_len(packed, most), 0);
    loop {
        let (status, read, written) =
            miniz_oxide::inflate::core::decompress(&mut state, packed, out, len, flags);
        (packed, len) = (packed.get(read..).unwrap_or_default(), len + written);
        if status != TINFLStatus::HasMoreOutput || out.len() == most {
            out.truncate(len);
            return status == TINFLStatus::Done && packed.is_empty();
        }
        out.resize(out.len().saturating_mul(2).clamp(1, most), 0);
    }
}

/// The same for one zstd frame.
fn inflate_zstd(mut packed: &[u8], most: usize, out: &mut Vec<u8>) -> bool {
    out.reserve_exact(likely_len(packed, most));
    let Ok(mut stream) = StreamingDecoder::new_with_max_window_size(&mut packed, MAX_WINDOW) else {
        return false;
    };
    let sound = stream.by_ref().take(most as u64).read_to_end(out).is_ok();
    let frame = stream.into_frame_decoder();
    let checksum = frame.get_checksum_from_data();
    sound
        && packed.is_empty()
        && (checksum.is_none() || checksum == frame.get_calculated_checksum())
}

/// A whole file, whose body `write` gives.
pub(super) fn close(
    params: &Params,
    format: SealFormat,
    write: impl FnOnce(&mut Writer) -> Result<()>,
) -> Result<Vec<u8>> {
    let (minor, compression) = (format.minor(params)?, format.compression);
    let mut out = Writer::new(minor);
    out.nested(write)?;
    let mut plain = out.into_bytes();
    let body = &plain[HEADER_LEN..];
    // Residues do not repeat, so a longer search for matches gains next to nothing.
    let packed = match compression {
        SealCompression::None => return Ok(plain),
        SealCompression::Zlib => miniz_oxide::deflate::compress_to_vec_zlib(body, 1),
        SealCompression::Zstd => ruzstd::encoding::compress_to_vec(body, CompressionLevel::Fastest),
    };
    wipe(&mut plain);
    Ok([&header(minor, compression, packed.len())[..], &packed].concat())
}
