//! The values of number, character and string literals.

use padmap_abi::{Scalar, Target};

use crate::integer::Width;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegerSuffix {
    /// The least type that the literal may have: `int`, `long` or `long long`.
    Rank(Scalar),
    /// Microsoft's `i8` to `i64`.
    Bits(u32),
    BitInt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntegerLiteral {
    pub value: u128,
    pub decimal: bool,
    pub unsigned: bool,
    pub suffix: IntegerSuffix,
}

/// `None` if `text` is no integer, or overflows 128 bits.
pub fn integer(text: &[u8]) -> Option<IntegerLiteral> {
    let (radix, mut rest) = match text {
        [b'0', b'x' | b'X', rest @ ..] if rest.first().is_some_and(u8::is_ascii_hexdigit) => (16, rest),
        [b'0', b'b' | b'B', rest @ ..] if rest.first().is_some_and(u8::is_ascii_digit) => (2, rest),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let mut value = 0u128;
    while let [byte, after @ ..] = rest {
        match char::from(*byte).to_digit(radix) {
            Some(digit) => value = value.checked_mul(radix.into())?.checked_add(digit.into())?,
            None if *byte == b'\'' => {}
            None => break,
        }
        rest = after;
    }
    let (unsigned, rest) = match rest {
        [b'u' | b'U', rest @ ..] | [rest @ .., b'u' | b'U'] => (true, rest),
        _ => (false, rest),
    };
    let suffix = match rest {
        b"" => IntegerSuffix::Rank(Scalar::Int),
        b"l" | b"L" => IntegerSuffix::Rank(Scalar::Long),
        b"ll" | b"LL" => IntegerSuffix::Rank(Scalar::LongLong),
        b"wb" | b"WB" => IntegerSuffix::BitInt,
        [b'i' | b'I', bits @ ..] => IntegerSuffix::Bits(
            str::from_utf8(bits).ok()?.parse().ok().filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?,
        ),
        _ => return None,
    };
    Some(IntegerLiteral { value, decimal: radix == 10, unsigned, suffix })
}

/// The value, as near as a `double` comes, and the type.
pub fn floating(text: &[u8]) -> Option<(f64, Scalar)> {
    const SUFFIXES: [(&str, Scalar); 10] = [
        ("f16", Scalar::Float16),
        ("f32x", Scalar::Float32x),
        ("f32", Scalar::Float32),
        ("f64x", Scalar::Float64x),
        ("f64", Scalar::Float64),
        ("f128", Scalar::Float128),
        ("q", Scalar::Float128),
        ("f", Scalar::Float),
        ("l", Scalar::LongDouble),
        ("", Scalar::Double),
    ];
    let text = str::from_utf8(text).ok()?.replace('\'', "").to_ascii_lowercase();
    let (digits, scalar) =
        SUFFIXES.iter().find_map(|&(suffix, scalar)| Some((text.strip_suffix(suffix)?, scalar)))?;
    let Some(hex) = digits.strip_prefix("0x") else {
        return Some((digits.parse().ok().filter(|_| digits.contains(['.', 'e']))?, scalar));
    };
    let (mantissa, exponent) = hex.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mantissa = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(4 * fraction.len() as i32)?;
    Some((mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2), scalar))
}

/// The prefix of a character or string literal, and what stands between its quotes.
fn split_quoted(text: &[u8]) -> (&[u8], &[u8]) {
    let quote = text.iter().position(|byte| matches!(byte, b'"' | b'\'')).unwrap_or(0);
    (&text[..quote], text.get(quote + 1..text.len().saturating_sub(1)).unwrap_or_default())
}

pub fn between_quotes(text: &[u8]) -> &[u8] {
    split_quoted(text).1
}

/// The type of one code unit; `None` if the literal has no prefix that chooses one.
pub fn unit_type(text: &[u8], target: &Target) -> Option<Scalar> {
    match split_quoted(text).0 {
        [b'L', ..] => Some(target.abi.wchar),
        [b'u', b'8', ..] => None,
        [b'u', ..] => target.integer_of_size(2, false),
        [b'U', ..] => Some(target.abi.char32),
        _ => None,
    }
}

/// Appends the code units of a literal, each `unit_size` bytes wide.
pub fn push_units(text: &[u8], unit_size: u32, units: &mut Vec<u32>) {
    let (prefix, mut rest) = split_quoted(text);
    let raw = prefix.ends_with(b"R");
    if raw {
        let delimiter = rest.iter().position(|&byte| byte == b'(').map_or(0, |open| open + 1);
        rest = rest.get(delimiter..rest.len() - delimiter).unwrap_or_default();
    }
    let push_char = |character: char, units: &mut Vec<u32>| match unit_size {
        1 => units.extend(character.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
        2 => units.extend(character.encode_utf16(&mut [0; 2]).iter().map(|&unit| u32::from(unit))),
        _ => units.push(character.into()),
    };
    while !rest.is_empty() {
        let (plain, escaped) =
            rest.split_at(memchr::memchr(b'\\', rest).filter(|_| !raw).unwrap_or(rest.len()));
        match unit_size {
            1 => units.extend(plain.iter().map(|&byte| u32::from(byte))),
            _ => String::from_utf8_lossy(plain).chars().for_each(|character| push_char(character, units)),
        }
        let [_, letter, after @ ..] = escaped else { return };
        let value;
        (value, rest) = match letter {
            b'0'..=b'7' => digits(&escaped[1..], 8, 3),
            b'x' => digits(after, 16, usize::MAX),
            b'u' => digits(after, 16, 4),
            b'U' => digits(after, 16, 8),
            _ => (simple_escape(*letter).into(), after),
        };
        match letter {
            b'u' | b'U' => push_char(char::from_u32(value).unwrap_or(char::REPLACEMENT_CHARACTER), units),
            _ => units.push(value & (u32::MAX >> (32 - 8 * unit_size))),
        }
    }
}

pub fn digits(text: &[u8], radix: u32, most: usize) -> (u32, &[u8]) {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (value, count) = digits
        .fold((0u32, 0), |(value, count), digit| (value.wrapping_mul(radix).wrapping_add(digit), count + 1));
    (value, &text[count..])
}

fn simple_escape(letter: u8) -> u8 {
    match letter {
        b'a' => 7,
        b'b' => 8,
        b't' => 9,
        b'n' => 10,
        b'v' => 11,
        b'f' => 12,
        b'r' => 13,
        b'e' | b'E' => 27,
        other => other,
    }
}

/// The value and type of a character constant; `None` if it is empty.
pub fn character(text: &[u8], target: &Target) -> Option<(i128, Scalar)> {
    let width = |scalar| Width { bits: 8 * target.scalar_size(scalar), signed: target.is_signed(scalar) };
    let unit = unit_type(text, target).or(text.starts_with(b"u8").then_some(Scalar::UnsignedChar));
    let mut units = Vec::new();
    push_units(
        text,
        if text.starts_with(b"U") { 4 } else { unit.map_or(1, |unit| target.scalar_size(unit)) },
        &mut units,
    );
    let last = i128::from(*units.last()?);
    Some(match (unit, units.len()) {
        // Clang holds every character constant in an `int`, even where that has 16 bits.
        (Some(unit), _) if target.is_clang() => {
            (width(unit).wrap(width(Scalar::UnsignedInt).wrap(last)), unit)
        }
        (Some(unit), _) => (width(unit).wrap(last), unit),
        (None, 1) => (width(Scalar::Char).wrap(last), Scalar::Int),
        (None, _) => (
            width(Scalar::Int).wrap(units.iter().fold(0, |all, &unit| all << 8 | i128::from(unit))),
            Scalar::Int,
        ),
    })
}
