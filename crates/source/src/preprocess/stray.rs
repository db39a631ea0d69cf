//! Characters that start no token. Most were pasted from a web page or typed with an input method.

use super::Preprocessor;
use crate::problems::Cause;
use crate::token::Token;

/// The ASCII character that `typed` stands for.
fn meant(typed: char) -> Option<char> {
    match typed {
        '\u{FF01}'..='\u{FF5E}' => char::from_u32(u32::from(typed) - 0xFEE0),
        '\u{201C}' | '\u{201D}' => Some('"'),
        '\u{2018}' | '\u{2019}' => Some('\''),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        '\u{3001}' => Some(','),
        '\u{3002}' => Some('.'),
        '\u{3010}' => Some('['),
        '\u{3011}' => Some(']'),
        _ => None,
    }
}

impl Preprocessor<'_> {
    pub fn stray(&mut self, token: Token) -> Cause {
        if let Some(cause) = self.stopped {
            return cause;
        }
        let bytes = self.symbols.bytes(token.symbol);
        let is_quote = bytes.iter().any(|byte| matches!(byte, b'"' | b'\''));
        let (message, help) = match str::from_utf8(bytes).ok().and_then(|text| text.chars().next()) {
            None if is_quote => {
                let help = "a GBK or Shift JIS character may end in a backslash, which hides the quote; save the file as UTF-8";
                ("this quote is never closed".to_owned(), Some(help.to_owned()))
            }
            Some(_) if is_quote => ("this quote is never closed".to_owned(), None),
            None => {
                let help = "save the file as UTF-8, and write any full-width punctuation in ASCII";
                ("this byte is neither ASCII nor UTF-8".to_owned(), Some(help.to_owned()))
            }
            Some('\x1B') => (
                "stray terminal colour code in the program".to_owned(),
                Some("copy the text without its colours".to_owned()),
            ),
            Some('@') => (
                "stray '@' in the program".to_owned(),
                Some("if this is Objective-C, pass `-x objective-c`".to_owned()),
            ),
            Some(typed) => match meant(typed) {
                Some(ascii) => (
                    format!("'{typed}' is a full-width or typographic character"),
                    Some(format!("write '{ascii}'")),
                ),
                None => (format!("stray '{}' in the program", typed.escape_debug()), None),
            },
        };
        let cause = self.problems.hard_error(token.at, message);
        help.map_or(cause, |help| self.problems.help(cause, help))
    }
}
