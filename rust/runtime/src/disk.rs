//! A folder of checksummed files, shared by processes. Any fault in it counts as a miss.
//!
//! A file is the hash of its key and contents, and then the contents. It comes into being by a rename, so a reader
//! sees all of it or nothing. Nothing but files with our own kind of name is ever listed or removed.

use crate::tuning::{DISK_CACHE_BYTES, DISK_CACHE_FILES};
use std::cmp::Reverse;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};
use xxhash_rust::xxh3::Xxh3;

#[derive(Clone, Debug)]
pub struct DiskCache {
    pub folder: PathBuf,
    /// Part of every key. It must change whenever the compiler does.
    pub version: String,
    /// Past this, the files that were used longest ago are removed.
    pub max_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    Plan,
    Program,
    /// A file that is being written, or whose writer died.
    Partial,
}

#[derive(Clone, Debug)]
pub struct DiskEntry {
    pub path: PathBuf,
    pub kind: EntryKind,
    pub bytes: u64,
    pub last_used: SystemTime,
}

impl EntryKind {
    /// Also the extension of the file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::Program => "program",
            Self::Partial => "partial",
        }
    }

    fn of(path: &Path) -> Option<Self> {
        let (stem, extension) = path.file_name()?.to_str()?.split_once('.')?;
        let is_hash = stem.len() == 32 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
        [Self::Plan, Self::Program, Self::Partial].into_iter().find(|kind| is_hash && kind.name() == extension)
    }
}

impl DiskCache {
    /// Touches nothing: the folder is made by the first `put`.
    pub fn new(folder: impl Into<PathBuf>, version: impl Into<String>) -> Self {
        Self { folder: folder.into(), version: version.into(), max_bytes: DISK_CACHE_BYTES }
    }

    pub fn get(&self, kind: EntryKind, key: u128) -> Option<Vec<u8>> {
        let path = self.path(kind, key);
        fs::metadata(&path).ok().filter(|file| file.is_file() && file.len() <= self.max_bytes)?;
        let bytes = fs::read(&path).ok()?;
        let (checksum, contents) = bytes.split_first_chunk()?;
        if *checksum != self.checksum(key, contents) {
            return None;
        }
        let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(contents.to_vec())
    }

    /// Says whether the contents were stored.
    pub fn put(&self, kind: EntryKind, key: u128, contents: &[u8]) -> bool {
        let partial = self.path(EntryKind::Partial, unique_number());
        let write = || -> io::Result<()> {
            fs::create_dir_all(&self.folder)?;
            fs::write(&partial, [&self.checksum(key, contents), contents].concat())?;
            fs::rename(&partial, self.path(kind, key))
        };
        let stored = write().is_ok();
        if !stored {
            let _ = fs::remove_file(&partial);
        }
        self.shrink_to(self.max_bytes);
        stored
    }

    /// The most recently used come first.
    pub fn list(&self) -> Vec<DiskEntry> {
        let describe = |file: io::Result<fs::DirEntry>| {
            let path = file.ok()?.path();
            let (kind, metadata) = (EntryKind::of(&path)?, fs::metadata(&path).ok()?);
            Some(DiskEntry { path, kind, bytes: metadata.len(), last_used: metadata.modified().ok()? })
        };
        let mut entries: Vec<_> = fs::read_dir(&self.folder).into_iter().flatten().filter_map(describe).collect();
        entries.sort_by_key(|entry| Reverse(entry.last_used));
        entries
    }

    /// Returns the number of files removed.
    pub fn clear(&self) -> usize {
        self.shrink_to(0)
    }

    fn shrink_to(&self, bytes: u64) -> usize {
        let (mut files, mut total) = (0, 0);
        let surplus = self.list().into_iter().skip_while(|entry| {
            (files, total) = (files + 1, total + entry.bytes.max(1));
            files <= DISK_CACHE_FILES && total <= bytes
        });
        surplus.filter(|entry| fs::remove_file(&entry.path).is_ok()).count()
    }

    fn path(&self, kind: EntryKind, key: u128) -> PathBuf {
        self.folder.join(format!("{:032x}.{}", hash(&[self.version.as_bytes(), &key.to_le_bytes()]), kind.name()))
    }

    fn checksum(&self, key: u128, contents: &[u8]) -> [u8; 16] {
        hash(&[self.version.as_bytes(), &key.to_le_bytes(), contents]).to_le_bytes()
    }
}

pub(crate) fn hash(parts: &[&[u8]]) -> u128 {
    let mut hasher = Xxh3::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.digest128()
}

/// The time tells apart processes with one id, on machines that share a home folder.
fn unique_number() -> u128 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    hash(&[
        &std::process::id().to_le_bytes(),
        &COUNT.fetch_add(1, Ordering::Relaxed).to_le_bytes(),
        &time.to_le_bytes(),
    ])
}
