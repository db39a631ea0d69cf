//! Digits with no offsets beside them: `0A65`, `0a 65`, `0A-65`, `{0x0a, 0x65}`, `"\x0a\x65"`.

use super::{pairs, quoted, without_0x};

const SEPARATORS: &str = ",;:_\"'[]()，；：、";

pub fn parse(text: &str) -> Result<Vec<u8>, String> {
    // As `xxd -i` writes it, with a declaration round the braces.
    let braced = text.split_once('{').and_then(|(_, rest)| rest.split_once('}'));
    if braced.is_some_and(|(_, after)| after.contains(['{', '}'])) {
        return Err("it has several lists in braces; give one".to_owned());
    }
    let body = braced.map_or(text, |(inside, _)| inside);
    let body = body.strip_prefix("b'").or(body.strip_prefix("b\"")).unwrap_or(body);
    let spaced = body.replace("0x", " 0x").replace("0X", " 0x").replace('\\', " \\");
    let words: Vec<_> = spaced
        .split(|c: char| c.is_whitespace() || SEPARATORS.contains(c))
        .filter(|word| !word.is_empty())
        .collect();
    let has_escapes = body.contains("\\x");
    let is_code = braced.is_some() || body.starts_with('[') && body.contains(',');

    let mut bytes = Vec::new();
    for &word in &words {
        let complaint = |what: &str| Err(format!("{} {what}", quoted(word)));
        let marked = without_0x(word).or(word.strip_prefix("\\x"));
        let digits = match marked {
            _ if word.starts_with('-') && word.len() > 1 => {
                return complaint("is negative, which no byte is");
            }
            None if word == "\\" => continue,
            _ if has_escapes && (!word.starts_with("\\x") || word.len() > 4) => {
                return complaint("has characters that are not written as \\xNN; write every byte so");
            }
            None if is_code && word.len() == 1 && word.as_bytes()[0].is_ascii_digit() => format!("0{word}"),
            None if is_code && word.bytes().all(|byte| byte.is_ascii_digit()) => {
                return complaint(
                    "is decimal in such a list; write 0x before each byte, or leave the brackets out",
                );
            }
            Some("") => return complaint("has no digits"),
            Some(digits) if digits.trim_end_matches('-').len() == 1 => format!("0{digits}"),
            Some(digits) if digits.trim_end_matches('-').len() > 2 && words.len() > 1 => {
                return complaint(
                    "is a number of several bytes, whose order it does not say; write one byte a number",
                );
            }
            _ => marked.unwrap_or(word).to_owned(),
        };
        for group in digits.split('-') {
            if let Some(stray) = group.chars().find(|c| !c.is_ascii_hexdigit()) {
                return complaint(&format!(
                    "has {}, which is no hexadecimal digit",
                    quoted(&stray.to_string())
                ));
            }
            let Some(more) = pairs(group) else {
                return complaint("has an odd number of digits; a byte has two");
            };
            bytes.extend(more);
        }
    }
    Ok(bytes)
}
