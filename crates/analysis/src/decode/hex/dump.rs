//! Lines of an offset, some bytes and perhaps their characters: `xxd`, `hexdump -C`, `od -tx1`, `tcpdump -X`.
//!
//! Characters may look like digits. They are told apart by being what the bytes before them print as, and each offset
//! must follow from the line before.

use super::{Bytes, pairs, quoted, without_0x};

/// No dump has more on a line.
const MOST_GROUPS: usize = 256;

/// With its number.
type Line<'t> = (usize, &'t str);

#[derive(Default)]
struct Reading {
    bytes: Bytes,
    has_characters: bool,
    /// The most bytes that stand together with no space.
    widest_group: usize,
}

/// `None` if it is no dump.
pub fn parse(lines: &[Line]) -> Option<Result<Bytes, String>> {
    let first = lines.first()?.1;
    let (offset, rest) = first.split_once(char::is_whitespace)?;
    let (has_colon, digits) = (offset.ends_with(':'), offset_digits(offset));
    if digits.len() < 4 || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    // Only `od` and plain `hexdump` write seven digits and no colon.
    let is_from_od = digits.len() == 7 && !has_colon;
    let has_single_bytes =
        rest.split_whitespace().take(2).all(|word| word.len() == 2 || word.starts_with(['|', '>']));
    if is_from_od && !has_single_bytes {
        let cure = "use `hexdump -C`, `xxd` or `od -tx1`";
        return Some(Err(format!(
            "this dump shows words in the byte order of the machine that made it; {cure}"
        )));
    }
    let radix = if is_from_od { 8 } else { 16 };
    let is_certain = has_colon || is_from_od || first.contains('|');
    let looks_like_offset = digits.starts_with("00") && digits.ends_with('0') && has_single_bytes;
    match (read(lines, radix, false), read(lines, radix, true)) {
        (Ok(own), Ok(swapped))
            if is_certain && own.widest_group > 2 && own.bytes.runs != swapped.bytes.runs =>
        {
            Some(Err("its groups may be bytes in order, or words as `xxd -e` shows them; use plain `xxd`"
                .to_owned()))
        }
        (Ok(own), _) if is_certain || own.has_characters || lines.len() > 1 && has_single_bytes => {
            Some(Ok(own.bytes))
        }
        (Ok(_), _) if looks_like_offset || lines.len() > 1 => Some(Err(format!(
            "{} may be an offset or bytes; leave it out or put a colon after it, or else group all the bytes alike",
            quoted(offset)
        ))),
        (Err(_), Ok(swapped)) if has_colon && swapped.has_characters && swapped.widest_group > 2 => {
            Some(Ok(swapped.bytes))
        }
        (Err(why), _) if is_certain || looks_like_offset => Some(Err(why)),
        _ => None,
    }
}

fn offset_digits(word: &str) -> &str {
    without_0x(word).unwrap_or(word).trim_end_matches(':')
}

/// With `is_swapped`, each group is a little-endian word.
fn read(lines: &[Line], radix: u32, is_swapped: bool) -> Result<Reading, String> {
    let (mut reading, mut end, mut last, mut is_repeated) = (Reading::default(), None, Vec::new(), false);
    for &(number, line) in lines {
        if line == "*" {
            is_repeated = true;
            continue;
        }
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let offset = u64::from_str_radix(offset_digits(word), radix)
            .map_err(|_| format!("line {number} starts with {}, which is no offset", quoted(word)))?;
        match offset.checked_sub(end.unwrap_or(offset)) {
            Some(0) => {}
            Some(gap) if is_repeated && gap.is_multiple_of(last.len() as u64) => {
                reading.bytes.push(last, gap)
            }
            _ => {
                let cause = "a line is missing, or is there twice";
                return Err(format!(
                    "the offset of line {number} does not follow from the lines before it: {cause}"
                ));
            }
        }
        last =
            reading.line(rest.trim_start(), is_swapped).map_err(|why| format!("on line {number}, {why}"))?;
        (end, is_repeated) = (Some(offset.saturating_add(last.len() as u64)), false);
        reading.bytes.push(last.clone(), last.len() as u64);
    }
    if is_repeated {
        Err("it ends in '*', with no offset to say how many lines that is".to_owned())
    } else {
        Ok(reading)
    }
}

impl Reading {
    /// The bytes of what follows an offset.
    fn line(&mut self, mut rest: &str, is_swapped: bool) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        for _ in 0..=MOST_GROUPS {
            let (word, after) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
            let digits = without_0x(word).filter(|digits| digits.len() == 2).unwrap_or(word);
            let Some(mut group) = pairs(digits) else { break };
            if is_swapped {
                group.reverse();
            }
            self.widest_group = self.widest_group.max(group.len());
            bytes.append(&mut group);
            rest = after.trim_start();
            if rest.is_empty() {
                return Ok(bytes);
            }
            if are_characters_of(&bytes, rest) {
                let is_set_apart = after.chars().take(2).all(char::is_whitespace);
                if !is_set_apart && rest.split_whitespace().all(|word| pairs(word).is_some()) {
                    return Err(format!(
                        "{} may be bytes or their characters; keep the dump's spaces",
                        quoted(rest)
                    ));
                }
                self.has_characters = true;
                return Ok(bytes);
            }
        }
        Err(format!("{} is neither bytes nor the characters of those before it", quoted(rest)))
    }
}

/// Spaces do not count, since pasting may have run them together.
fn are_characters_of(bytes: &[u8], text: &str) -> bool {
    let is_match = |text: &str| {
        let mut shown = text.chars().filter(|c| !c.is_whitespace());
        let is_shown = |&byte: &u8| match (shown.next(), byte.is_ascii_graphic()) {
            (Some(c), true) => c == char::from(byte),
            (Some(c), false) => c == '.' || !c.is_ascii(),
            (None, _) => false,
        };
        bytes.iter().filter(|&&byte| byte != b' ').all(is_shown) && shown.next().is_none()
    };
    let framed = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    is_match(text) || [('|', '|'), ('>', '<')].into_iter().filter_map(framed).any(is_match)
}
