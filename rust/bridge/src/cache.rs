//! Lists and clears the caches, for `gpuCache()`.

use crate::fault::Fault;
use crate::r::Object;
use crate::session::Session;
use runtime::{DiskCache, DiskEntry};
use serde::Serialize;
use std::time::UNIX_EPOCH;

#[derive(Serialize)]
struct CacheFile {
    file: String,
    kind: &'static str,
    bytes: u64,
    /// In seconds since 1970.
    last_used: f64,
}

/// The files that the disk cache holds. To clear is to forget them, and all that is in memory, once they are listed.
pub fn files(session: &Session, disk: Option<DiskCache>, clear: bool) -> Result<Object, Fault> {
    let entries = disk.as_ref().map(DiskCache::list).unwrap_or_default();
    if clear {
        session.plans.clear();
        session.runtime()?.release();
        disk.as_ref().map(DiskCache::clear);
    }
    let file = |entry: &DiskEntry| CacheFile {
        file: entry.path.to_string_lossy().into(),
        kind: entry.kind.name(),
        bytes: entry.bytes,
        last_used: entry.last_used.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64(),
    };
    Ok(Object::written(&entries.iter().map(file).collect::<Vec<_>>()))
}
