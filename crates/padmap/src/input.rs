use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use padmap_binary::{Binary, in_dsym, is_binary};
use padmap_model::{Files, MAX_FILE_SIZE};
use padmap_source::{Language, Source};

use crate::Error;
use crate::host::{self, Disk};

/// Where a translation unit or a binary comes from. Its first bytes tell which it is.
#[derive(Clone, Debug)]
pub enum Input {
    /// A file, or a `.dSYM` bundle.
    File(PathBuf),
    Stdin,
    /// A file in memory. Quoted includes and debug files are looked for beside `path`, which need not exist.
    Text {
        path: PathBuf,
        bytes: Vec<u8>,
    },
}

#[derive(Clone)]
pub enum Loaded {
    Source(Source),
    Binary(Binary),
}

impl Input {
    pub fn text(path: impl Into<PathBuf>, source: impl Into<Vec<u8>>) -> Self {
        Self::Text { path: path.into(), bytes: source.into() }
    }

    pub(crate) fn load(self) -> Result<Loaded, Error> {
        let (path, loaded) = match self {
            Self::Text { path, bytes } => return Ok(Loaded::from_memory(path, bytes)),
            Self::Stdin => {
                let path = PathBuf::from("<stdin>");
                (
                    path.clone(),
                    read_capped(io::stdin().lock(), 0).map(|bytes| Loaded::from_memory(path, bytes)),
                )
            }
            Self::File(path) => (path.clone(), Loaded::from_file(path)),
        };
        loaded.map_err(|cause| Error::Read { path, cause })
    }

    pub(crate) fn binary(self) -> Result<Binary, Error> {
        match self.load()? {
            Loaded::Binary(binary) => Ok(binary),
            Loaded::Source(source) => Err(Error::NotBinary(source.path)),
        }
    }

    pub(crate) fn source(self) -> Result<Source, Error> {
        match self.load()? {
            Loaded::Source(source) => Ok(source),
            Loaded::Binary(binary) => Err(Error::NotSource(binary.path)),
        }
    }
}

impl Loaded {
    fn from_memory(path: PathBuf, bytes: Vec<u8>) -> Self {
        match is_binary(&bytes) {
            true => Self::Binary(Binary { path, bytes: Arc::new(bytes) }),
            false => Self::Source(Source { path, bytes }),
        }
    }

    fn from_file(mut path: PathBuf) -> io::Result<Self> {
        if path.is_dir() {
            path = in_dsym(&path, &Disk).into_iter().next().ok_or(io::ErrorKind::IsADirectory)?;
        }
        let (file, mut head) = (File::open(&path)?, Vec::with_capacity(64));
        (&file).take(64).read_to_end(&mut head)?;
        let metadata = file.metadata()?;
        if metadata.is_file() && is_binary(&head) {
            return Ok(Self::Binary(Binary { bytes: Disk.map(&path)?, path }));
        }
        Ok(Self::from_memory(path, read_capped(head.chain(file), metadata.len())?))
    }
}

fn read_capped(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    if expected > MAX_FILE_SIZE {
        return Err(host::too_large());
    }
    // The front end appends a few bytes.
    let mut bytes = Vec::with_capacity(expected as usize + 64);
    let length = reader.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
    if length as u64 > MAX_FILE_SIZE { Err(host::too_large()) } else { Ok(bytes) }
}

/// The language that a file's extension names, in either case. A header's names none.
pub fn language(path: &Path) -> Option<Language> {
    Some(match &*path.extension()?.to_str()?.to_ascii_lowercase() {
        // `.C` is C++ to GCC and C to DOS, so its contents decide.
        "c" | "i" if path.extension()? != "C" => Language::C,
        "cc" | "cp" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "h++" => Language::Cpp,
        "m" => Language::ObjectiveC,
        "mm" => Language::ObjectiveCpp,
        "cu" | "cuh" => Language::Cuda,
        _ => return None,
    })
}
