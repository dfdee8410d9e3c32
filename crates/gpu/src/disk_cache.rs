//! Compiled kernels, kept between runs.

use std::env::var_os;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::path::PathBuf;

use ringmill_ntt_core::Result;

/// A folder of binaries. A file holds its whole key and a checksum, so one that is stale, damaged or
/// of the same hash is compiled again. A cache that cannot be written only costs time.
pub struct DiskCache {
    folder: Option<PathBuf>,
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

impl DiskCache {
    /// `RINGMILL_CACHE_DIR`, or `ringmill` in the user's cache folder. An empty value turns it off.
    pub fn from_environment() -> Self {
        let absolute = |name| var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let folder = match var_os("RINGMILL_CACHE_DIR") {
            Some(folder) => (!folder.is_empty()).then(|| folder.into()),
            None => (absolute("XDG_CACHE_HOME").or_else(|| absolute("LOCALAPPDATA")))
                .or_else(|| Some(absolute("HOME")?.join(".cache")))
                .map(|caches| caches.join("ringmill")),
        };
        Self { folder }
    }

    /// The binary that was stored under `key`, which names the compiler, the target and the source.
    pub fn get(&self, key: &str) -> Option<Vec<u8>> {
        let file = std::fs::read(self.path(key)?).ok()?;
        let (checksum, binary) = file.strip_prefix(key.as_bytes())?.split_first_chunk()?;
        (u64::from_le_bytes(*checksum) == hash(binary)).then(|| binary.to_vec())
    }

    /// Stores what `binary` gives, which is called only if the cache is on.
    pub fn put(&self, key: &str, binary: impl FnOnce() -> Result<Vec<u8>>) {
        let (Some(folder), Some(path)) = (&self.folder, self.path(key)) else {
            return;
        };
        let write = |binary: Vec<u8>| -> io::Result<()> {
            std::fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&[key.as_bytes(), &hash(&binary).to_le_bytes(), &binary].concat())?;
            file.persist(path).map(drop).map_err(|failed| failed.error)
        };
        let _ = binary().map(write);
    }

    fn path(&self, key: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{:016x}.kernel", hash(key.as_bytes()))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_binary_under_the_same_key_comes_back() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Some(scratch.path().join("not yet made"));
        let cache = DiskCache { folder };
        assert_eq!(cache.get("one"), None);
        cache.put("one", || Ok(vec![1, 2, 3]));
        assert_eq!(cache.get("one"), Some(vec![1, 2, 3]));

        let path = cache.path("one").unwrap();
        std::fs::copy(&path, cache.path("two").unwrap()).unwrap();
        assert_eq!(cache.get("two"), None);
        let file = std::fs::read(&path).unwrap();
        std::fs::write(&path, &file[..file.len() - 1]).unwrap();
        assert_eq!(cache.get("one"), None);
    }
}
