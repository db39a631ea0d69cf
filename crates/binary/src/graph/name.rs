use std::borrow::Cow;

use padmap_model::{Text, printable};

/// A name in the file's own bytes. It ends at the first zero, which is not looked for until it is needed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Name<'a>(pub &'a [u8]);

impl<'a> Name<'a> {
    /// The name at `offset` in a table of strings.
    #[inline]
    pub fn at(table: &'a [u8], offset: usize) -> Option<Self> {
        table.get(offset..).filter(|rest| !rest.is_empty()).map(Self)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.first().is_none_or(|&byte| byte == 0)
    }

    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        &self.0[..memchr::memchr(0, self.0).unwrap_or(self.0.len())]
    }

    pub fn as_str(self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes())
    }

    /// Safe to print.
    pub fn text(self) -> Text {
        printable(&self.as_str()).into()
    }
}

/// `name` without the namespaces, classes or Go package before it.
pub fn unqualified(name: &str) -> &str {
    let (mut start, mut depth) = (0, 0);
    for (index, byte) in name.bytes().enumerate() {
        match byte {
            b'<' | b'(' | b'[' => depth += 1,
            b'>' | b')' | b']' => depth -= 1,
            b':' | b'.' if depth == 0 => start = index + 1,
            _ => {}
        }
    }
    &name[start..]
}
