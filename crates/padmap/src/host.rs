//! The machine that padmap runs on: its files, and which target it is.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use padmap_source::{Files, Host, MAX_FILE_SIZE};

pub struct Disk;

pub fn too_large() -> io::Error {
    io::Error::other(format!("it is larger than {} MiB", MAX_FILE_SIZE >> 20))
}

impl Files for Disk {
    fn read(&self, path: &Path, spare: usize) -> io::Result<Vec<u8>> {
        // Looked at before it is opened, since opening a pipe can wait for ever.
        let metadata = fs::metadata(path)?;
        match metadata.len() {
            _ if metadata.is_dir() => Err(ErrorKind::IsADirectory.into()),
            _ if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
            length if length > MAX_FILE_SIZE => Err(too_large()),
            length => {
                let mut bytes = Vec::with_capacity(length as usize + spare);
                File::open(path)?.take(length).read_to_end(&mut bytes)?;
                Ok(bytes)
            }
        }
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_dir(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }
}

pub fn host() -> Host {
    let msvc_includes = std::env::var_os("INCLUDE").map(|list| std::env::split_paths(&list).collect());
    Host { target: env!("PADMAP_HOST").parse().ok(), msvc_includes: msvc_includes.unwrap_or_default() }
}
