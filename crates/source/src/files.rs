use std::io;
use std::path::{Path, PathBuf};

/// The greatest source file, in bytes.
pub const MAX_FILE_SIZE: u64 = 1 << 30;

/// How files reach the front end, which does no I/O of its own.
pub trait Files: Sync {
    /// The bytes of a regular file. `spare` bytes will be appended; room for them saves a copy.
    fn read(&self, path: &Path, spare: usize) -> io::Result<Vec<u8>>;

    fn is_file(&self, path: &Path) -> bool;

    fn is_dir(&self, path: &Path) -> bool;

    /// One name for a file that has several, as through links. `#pragma once` needs it.
    fn canonical(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}
