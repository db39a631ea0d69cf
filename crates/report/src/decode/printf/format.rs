//! Cuts a format of `printf`'s into text and conversions.

/// No width or precision is greater.
pub const MOST: usize = 1 << 16;

const LENGTHS: [&str; 9] = ["hh", "h", "ll", "l", "j", "z", "t", "L", "I64"];

#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Given(usize),
    /// `*`.
    FromArgument,
}

#[derive(Debug)]
pub struct Conversion {
    /// As it was written.
    pub text: String,
    pub flags: String,
    pub width: Option<Amount>,
    pub precision: Option<Amount>,
    pub length: &'static str,
    pub letter: char,
}

/// Each conversion with the text before it, and the text after the last, which ends a line.
pub fn parse(format: &str) -> Result<(Vec<(String, Conversion)>, String), String> {
    let (mut conversions, mut text, mut rest) = (Vec::new(), String::new(), format);
    while let Some(c) = rest.chars().next() {
        // A shell leaves these to the program, as it does for its own `printf`.
        let (meant, length) = match rest.get(..2) {
            Some("%%") => ('%', 2),
            Some("\\n") => ('\n', 2),
            Some("\\t") => ('\t', 2),
            Some("\\r") => ('\r', 2),
            Some("\\\\") => ('\\', 2),
            Some("\\\"") => ('"', 2),
            _ if c == '%' => {
                conversions.push((std::mem::take(&mut text), conversion(&mut rest)?));
                continue;
            }
            _ => (c, c.len_utf8()),
        };
        text.push(meant);
        rest = &rest[length..];
    }
    text.push_str(if text.ends_with('\n') { "" } else { "\n" });
    Ok((conversions, text))
}

fn take<'t>(rest: &mut &'t str, belongs: impl Fn(char) -> bool) -> &'t str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|c| !belongs(c)).unwrap_or(rest.len()));
    taken
}

fn eat(rest: &mut &str, start: &str) -> bool {
    rest.strip_prefix(start).map(|after| *rest = after).is_some()
}

fn amount(rest: &mut &str) -> Result<Option<Amount>, String> {
    if eat(rest, "*") {
        return Ok(Some(Amount::FromArgument));
    }
    match take(rest, |c| c.is_ascii_digit()) {
        "" => Ok(None),
        digits => match digits.parse() {
            Ok(number @ ..=MOST) => Ok(Some(Amount::Given(number))),
            _ => Err(format!("a width or a precision may be {MOST} at most, not {digits}")),
        },
    }
}

/// `%` flags width? (`.` precision?)? length? letter
fn conversion(rest: &mut &str) -> Result<Conversion, String> {
    let whole = std::mem::replace(rest, &rest[1..]);
    // In the C locale an apostrophe groups nothing.
    let flags = take(rest, |c| "-+ #0'".contains(c)).replace('\'', "");
    let width = amount(rest)?;
    let precision = if eat(rest, ".") { amount(rest)?.or(Some(Amount::Given(0))) } else { None };
    let length = LENGTHS.into_iter().find(|length| eat(rest, length)).unwrap_or("");
    let letter = rest.chars().next();
    *rest = &rest[letter.map_or(0, char::len_utf8)..];
    let text = padmap_model::printable(&whole[..whole.len() - rest.len()]).into_owned();
    match (letter, length) {
        (None, _) => Err(format!("the format ends inside `{text}`; write %% for a percent sign")),
        (Some('n'), _) => Err(format!("`{text}` writes to memory, and prints nothing")),
        (Some('d' | 'i' | 'u' | 'o' | 'x' | 'X'), "L") => Err(format!("`{text}` is no conversion of C's")),
        (Some(letter @ ('d' | 'i' | 'u' | 'o' | 'x' | 'X')), _)
        | (Some(letter @ ('f' | 'F' | 'e' | 'E' | 'g' | 'G' | 'a' | 'A')), "" | "l" | "L")
        | (Some(letter @ ('c' | 's')), "" | "l")
        | (Some(letter @ 'p'), "") => Ok(Conversion { text, flags, width, precision, length, letter }),
        _ => Err(format!("`{text}` is no conversion of C's")),
    }
}
