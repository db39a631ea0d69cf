//! The machine that padmap runs on: its files, and which target it is.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use padmap_model::{Bytes, Files, MAX_FILE_SIZE};
use padmap_source::Host;

pub struct Disk;

pub fn too_large() -> io::Error {
    io::Error::other(format!("it is larger than {} MiB", MAX_FILE_SIZE >> 20))
}

/// A regular file, and its length.
fn open(path: &Path) -> io::Result<(File, u64)> {
    // Looked at before it is opened, since opening a pipe can wait for ever.
    match fs::metadata(path)? {
        metadata if metadata.is_dir() => Err(ErrorKind::IsADirectory.into()),
        metadata if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        metadata => Ok((File::open(path)?, metadata.len())),
    }
}

impl Files for Disk {
    fn read(&self, path: &Path, spare: usize) -> io::Result<Vec<u8>> {
        let (file, length) = open(path)?;
        if length > MAX_FILE_SIZE {
            return Err(too_large());
        }
        let mut bytes = Vec::with_capacity(length as usize + spare);
        file.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    #[allow(unsafe_code)]
    fn map(&self, path: &Path) -> io::Result<Bytes> {
        // SAFETY: the map is only read. As with any debugger or linker, the file must not be cut while it is.
        match unsafe { memmap2::Mmap::map(&open(path)?.0) } {
            Ok(map) => Ok(Arc::new(map)),
            // Linux's `/sys`, where a running kernel's BTF is, can only be read.
            Err(_) => Ok(Arc::new(self.read(path, 0)?)),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut paths =
            fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        Ok(paths)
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
    Host {
        target: env!("PADMAP_HOST").parse().ok(),
        msvc_includes: msvc_includes.unwrap_or_default(),
        folder: PathBuf::new(),
    }
}

/// As UTF-8, or as its byte-order mark says.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub fn read_text(path: &Path) -> Result<String, crate::Error> {
    Disk.read(path, 0)
        .map(|bytes| decode(&bytes))
        .map_err(|cause| crate::Error::Read { path: path.to_owned(), cause })
}

/// `flags` with `folder` before each relative path.
pub fn with_paths_from(flags: &[String], folder: &Path) -> Vec<String> {
    const TAKE_PATHS: [&str; 8] =
        ["-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros", "--sysroot=", "--sysroot"];
    let mut is_path = false;
    let anchor = |flag: &String| {
        let name = TAKE_PATHS.into_iter().find(|name| flag.starts_with(name));
        let name = if std::mem::replace(&mut is_path, name == Some(flag)) {
            Some("")
        } else {
            name.filter(|name| name != flag)
        };
        let path =
            name.map(|name| (name, folder.join(&flag[name.len()..]))).filter(|(_, path)| path.exists());
        path.map_or_else(|| flag.clone(), |(name, path)| format!("{name}{}", path.display()))
    };
    flags.iter().map(anchor).collect()
}

/// The user's `flags`, for a compiler that runs in `folder`.
pub fn anchored(flags: &[String], folder: &Path) -> Vec<String> {
    if folder.as_os_str().is_empty() {
        flags.to_vec()
    } else {
        with_paths_from(flags, &Disk.canonical(Path::new(".")))
    }
}
