//! The file that programs a card. XRT trusts the offsets in it, so they are checked here first.

use std::ops::Range;
use std::path::{Path, PathBuf};

use ringmill_ntt_core::{Error, ErrorKind, Result};

// The places of fields in `struct axlf`, from XRT's xclbin.h.
const MAGIC: &[u8] = b"xclbin2\0";
const LENGTH: Range<usize> = 304..312;
const PLATFORM: Range<usize> = 352..416;
const UUID: Range<usize> = 416..432;
const SECTION_COUNT: Range<usize> = 448..452;
const SECTIONS: usize = 456;
const SECTION_BYTES: usize = 40;

/// A section that is a count and then that many entries.
struct List {
    kind: usize,
    first: usize,
    entry_bytes: usize,
}

const MEMORIES: List = List { kind: 6, first: 8, entry_bytes: 40 };
const CONNECTIONS: List = List { kind: 7, first: 4, entry_bytes: 12 };
const UNITS: List = List { kind: 8, first: 8, entry_bytes: 80 };

pub struct Xclbin {
    path: PathBuf,
    bytes: Vec<u8>,
    /// Each compute unit, as `kernel:instance`.
    units: Vec<String>,
}

impl Xclbin {
    pub fn read(path: &Path) -> Result<Self> {
        let shown = path.display();
        let bytes = std::fs::read(path).map_err(|error| {
            let message =
                format!("cannot read the xclbin {shown}: {error}. `make -C hls xclbin` builds one");
            Error::new(ErrorKind::DeviceUnavailable, message)
        })?;
        let units = compute_units(&bytes).ok_or_else(|| {
            let message = format!("{shown} is damaged, or is no xclbin: copy or build it again");
            Error::new(ErrorKind::InvalidData, message)
        })?;
        let path = path.to_owned();
        Ok(Self { path, bytes, units })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn platform(&self) -> String {
        text(&self.bytes[PLATFORM])
    }

    pub fn uuid(&self) -> [u8; 16] {
        std::array::from_fn(|index| self.bytes[UUID][index])
    }

    /// The number of compute units of a kernel.
    pub fn units(&self, kernel: &str) -> usize {
        let is_its = |unit: &&String| unit.split(':').next() == Some(kernel);
        self.units.iter().filter(is_its).count()
    }
}

/// The names of the compute units, if every section, entry and index lies where it may.
fn compute_units(file: &[u8]) -> Option<Vec<String>> {
    let file = file.get(..number(file.get(LENGTH)?)?)?;
    file.starts_with(MAGIC).then_some(())?;
    let count = number(file.get(SECTION_COUNT)?)?;
    let mut sections = Vec::new();
    for header in entries(file, SECTIONS, count, SECTION_BYTES)? {
        let content = file.get(number(&header[24..32])?..)?;
        let content = content.get(..number(&header[32..])?)?;
        sections.push((number(&header[..4])?, content));
    }
    let list = |list: List| {
        let (_, content) = sections.iter().find(|(kind, _)| *kind == list.kind)?;
        let count = number(content.get(..4)?)?;
        entries(content, list.first, count, list.entry_bytes)
    };
    let (memories, units) = (list(MEMORIES)?, list(UNITS)?);
    for connection in list(CONNECTIONS)? {
        units.get(number(&connection[4..8])?)?;
        memories.get(number(&connection[8..])?)?;
    }
    Some(units.iter().map(|unit| text(&unit[16..])).collect())
}

fn entries(bytes: &[u8], first: usize, count: usize, size: usize) -> Option<Vec<&[u8]>> {
    let all = bytes.get(first..)?.get(..count.checked_mul(size)?)?;
    Some(all.chunks_exact(size).collect())
}

fn number(little_endian: &[u8]) -> Option<usize> {
    let value = (little_endian.iter().rev()).fold(0, |high, &byte| high << 8 | u64::from(byte));
    value.try_into().ok()
}

fn text(padded: &[u8]) -> String {
    let text = padded.split(|&byte| byte == 0).next();
    String::from_utf8_lossy(text.unwrap_or_default()).into_owned()
}
