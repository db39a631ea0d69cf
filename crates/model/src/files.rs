use std::io;
use std::path::{Path, PathBuf};

/// The greatest source file, in bytes.
pub const MAX_FILE_SIZE: u64 = 1 << 30;

/// A file's contents, read or mapped.
pub type Bytes = std::sync::Arc<dyn AsRef<[u8]> + Send + Sync>;

/// How files reach the readers, which do no I/O of their own.
pub trait Files: Sync {
    /// The bytes of a regular file. `spare` bytes will be appended; room for them saves a copy.
    fn read(&self, path: &Path, spare: usize) -> io::Result<Vec<u8>>;

    /// The bytes of a regular file of any size, of which only some may be needed.
    fn map(&self, path: &Path) -> io::Result<Bytes> {
        Ok(std::sync::Arc::new(self.read(path, 0)?))
    }

    /// The paths of what a folder holds, in order.
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;

    fn is_file(&self, path: &Path) -> bool;

    fn is_dir(&self, path: &Path) -> bool;

    /// One name for a file that has several, as through links. `#pragma once` needs it.
    fn canonical(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}
