use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use padmap_source::{Language, MAX_FILE_SIZE, Source};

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

    pub(crate) fn load(self) -> Result<Source, Error> {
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
            Ok(bytes) if is_binary(&bytes) => Err(Error::Binary(path)),
            Ok(bytes) => Ok(Source { path, bytes }),
        }
    }

    /// The same input, in a form that can be read many times.
    pub(crate) fn in_memory(self) -> Result<Self, Error> {
        self.load().map(|Source { path, bytes }| Self::Text { path, bytes })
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

fn is_binary(bytes: &[u8]) -> bool {
    let magics: [&[u8]; 5] =
        [b"\x7fELF", b"!<arch>\n", b"MZ\x90\0", b"\xcf\xfa\xed\xfe", b"Microsoft C/C++ MSF"];
    magics.iter().any(|magic| bytes.starts_with(magic))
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
