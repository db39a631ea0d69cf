use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use padmap_source::{MAX_FILE_SIZE, Source};

use crate::{Error, host};

/// Where a translation unit comes from.
#[derive(Clone, Debug)]
pub enum Input {
    File(PathBuf),
    Stdin,
    /// Source in memory. Quoted includes are looked for beside `path`, which need not exist.
    Text {
        path: PathBuf,
        bytes: Vec<u8>,
    },
}

impl Input {
    pub fn text(path: impl Into<PathBuf>, source: impl Into<Vec<u8>>) -> Self {
        Self::Text { path: path.into(), bytes: source.into() }
    }

    /// With `forces_c`, a file's extension is not looked at.
    pub(crate) fn load(self, forces_c: bool) -> Result<Source, Error> {
        let (path, bytes) = match self {
            Self::Text { path, bytes } => (path, Ok(bytes)),
            Self::Stdin => ("<stdin>".into(), read_capped(io::stdin().lock(), 0)),
            Self::File(path) => {
                let bytes = File::open(&path).and_then(|file| read_capped(&file, file.metadata()?.len()));
                (path, bytes)
            }
        };
        match bytes {
            Err(cause) => Err(Error::Read { path, cause }),
            Ok(bytes) => match binary_kind(&bytes).or_else(|| language(&path).filter(|_| !forces_c)) {
                Some(kind) => Err(Error::NotC { path, kind }),
                None => Ok(Source { path, bytes }),
            },
        }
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

fn binary_kind(bytes: &[u8]) -> Option<&'static str> {
    let magics: [&[u8]; 5] =
        [b"\x7fELF", b"!<arch>\n", b"MZ\x90\0", b"\xcf\xfa\xed\xfe", b"Microsoft C/C++ MSF"];
    magics.iter().any(|magic| bytes.starts_with(magic)).then_some("a binary")
}

/// The same declarations can lie differently in C++, so reading such a file as C could mislead.
fn language(path: &Path) -> Option<&'static str> {
    match &*path.extension()?.to_str()?.to_ascii_lowercase() {
        "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "h++" | "mm" | "cu" | "cuh" => {
            Some("C++ by its name")
        }
        _ => None,
    }
}
