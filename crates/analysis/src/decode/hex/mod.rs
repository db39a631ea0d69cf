//! Bytes from hexadecimal text, as people paste it. What could mean two things is refused.

mod dump;
mod list;

use std::collections::VecDeque;
use std::io::{self, Read};

/// Bytes to read. A dump's `*` may stand for more of them than any memory holds.
#[derive(Debug, Default)]
pub struct Bytes {
    /// Each with how many bytes its repetitions come to.
    runs: VecDeque<(Vec<u8>, u64)>,
    /// How many of the first run's have been read.
    taken: u64,
}

impl Bytes {
    fn push(&mut self, pattern: Vec<u8>, length: u64) {
        self.runs.extend((length > 0).then_some((pattern, length)));
    }
}

impl Read for Bytes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut count = 0;
        while let Some((pattern, length)) = self.runs.front().filter(|_| count < buffer.len()) {
            let mut rest = &pattern[(self.taken % pattern.len() as u64) as usize..];
            let more = rest.read(&mut buffer[count..])?;
            (count, self.taken) = (count + more, self.taken + more as u64);
            if self.taken == *length {
                self.taken = 0;
                self.runs.pop_front();
            }
        }
        Ok(count)
    }
}

/// Reads digits in any grouping, C's `0x` and `\x`, or the output of `xxd`, `hexdump -C` and their kin. The error says
/// what is wrong.
pub fn parse(text: &str) -> Result<Bytes, String> {
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.trim_end().split('\r'));
    // The command that made a dump is often pasted with it.
    let lines: Vec<_> = (1..)
        .zip(lines.map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with("$ "))
        .collect();
    match dump::parse(&lines) {
        Some(dump) => dump,
        None => {
            list::parse(&lines.iter().map(|&(_, line)| line).collect::<Vec<_>>().join("\n")).map(|list| {
                let (mut bytes, length) = (Bytes::default(), list.len() as u64);
                bytes.push(list, length);
                bytes
            })
        }
    }
}

/// `None` unless `digits` are pairs of hexadecimal digits.
fn pairs(digits: &str) -> Option<Vec<u8>> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let pair = |pair: &[u8]| Some((digit(pair[0])? << 4 | digit(*pair.get(1)?)?) as u8);
    digits.as_bytes().chunks(2).map(pair).collect()
}

fn without_0x(word: &str) -> Option<&str> {
    word.strip_prefix("0x").or(word.strip_prefix("0X"))
}

/// Enough of `text` to find it by, and safe to print.
fn quoted(text: &str) -> String {
    let start: String = text.chars().take(24).collect();
    format!("'{}{}'", padmap_model::printable(&start), if start.len() < text.len() { "..." } else { "" })
}
