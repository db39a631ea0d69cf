//! Whether a conversion fits a value, as C passes that to `printf` on the target.

use padmap_abi::{Scalar as CType, Target};
use padmap_analysis::decode::{Decoder, Meaning, Scalar};
use padmap_model::FloatFormat;

use super::format::Conversion;

/// In bytes.
pub struct Sizes {
    int: u8,
    long: u8,
    pointer: u8,
    double: u8,
    long_double: u8,
}

const BLIND: &str = "C passes an argument without its type, so printf";

impl Sizes {
    /// A binary may be for a CPU that has no row. Its `long` is then taken to be a word.
    pub fn of(decoder: &Decoder) -> Self {
        let (target, pointer) = (decoder.target.parse::<Target>().ok(), decoder.word_size as u8);
        let size = |scalar, usual: u8| target.map_or(usual, |target| target.scalar_size(scalar) as u8);
        Self {
            int: size(CType::Int, pointer.min(4)),
            long: size(CType::Long, pointer.max(4)),
            pointer,
            double: size(CType::Double, 8),
            long_double: size(CType::LongDouble, 8),
        }
    }

    /// How many bytes of an integer a conversion with this length modifier prints.
    pub fn printed(&self, length: &str) -> u8 {
        match length {
            "hh" => 1,
            "h" => 2,
            "" => self.int,
            "l" => self.long,
            "z" | "t" => self.pointer,
            _ => 8,
        }
    }

    /// Whether it is passed as an integer of `size` bytes. A narrow bit-field of a wide type may be as either.
    fn is_passed_as(&self, scalar: &Scalar, size: u8) -> bool {
        size == scalar.type_size.max(self.int) || size == self.int && scalar.width <= 8 * self.int
    }

    /// Whether it can stand for a `*`.
    pub fn is_int(&self, scalar: &Scalar) -> bool {
        !matches!(scalar.meaning, Meaning::Float(_) | Meaning::Pointer) && self.is_passed_as(scalar, self.int)
    }

    /// A conversion that fits `scalar`, if C has one.
    pub fn fitting(&self, scalar: &Scalar) -> Option<String> {
        Some(match scalar.meaning {
            Meaning::Float(_) if scalar.type_size > 8 => "%Lf".to_owned(),
            Meaning::Float(_) => "%f".to_owned(),
            Meaning::Pointer => "%p".to_owned(),
            _ => {
                let length = ["", "l", "ll"]
                    .into_iter()
                    .find(|length| self.is_passed_as(scalar, self.printed(length)))?;
                format!(
                    "%{length}{}",
                    if scalar.is_signed || scalar.width < 8 * self.int { 'd' } else { 'u' }
                )
            }
        })
    }

    /// Why C would not print `scalar` for `conversion`; `None` if it would.
    pub fn misfit(&self, conversion: &Conversion, scalar: &Scalar) -> Option<String> {
        let (letter, length, size) = (conversion.letter, conversion.length, scalar.type_size);
        let is_float = "fFeEgGaA".contains(letter);
        Some(match scalar.meaning {
            _ if letter == 's' && matches!(scalar.meaning, Meaning::Pointer) => {
                "the characters lie at the address that it holds, and not in these bytes".to_owned()
            }
            _ if letter == 's' => {
                format!("{BLIND} takes it for the address of a string, and prints garbage or crashes")
            }
            Meaning::Float(_) if !is_float => format!(
                "{BLIND} takes an integer from another register, or from a part of the floating number's bits, and prints garbage"
            ),
            Meaning::Float(format) if size > 8 && length != "L" => {
                let bits = if format == FloatFormat::X87 { 80 } else { 8 * size };
                format!("{BLIND} takes a double where a number of {bits} bits was passed, and prints garbage")
            }
            Meaning::Float(_) if size <= 8 && length == "L" && self.long_double > self.double => {
                format!("{BLIND} takes a long double where a double was passed, and prints garbage")
            }
            Meaning::Float(_) if size > 8 && "aA".contains(letter) => {
                "C libraries differ on the hexadecimal digits of a long double".to_owned()
            }
            Meaning::Float(_) => return None,
            _ if is_float => format!(
                "{BLIND} takes a floating number from another register, or from the integer's bits, and prints garbage"
            ),
            _ => {
                let taken = match letter {
                    'p' => self.pointer,
                    'c' => self.int,
                    _ => self.printed(length).max(self.int),
                };
                if self.is_passed_as(scalar, taken) {
                    return None;
                }
                let passed = size.max(self.int);
                let outcome = if taken < passed {
                    "a part of it, and perhaps garbage after that"
                } else {
                    "garbage with it"
                };
                format!("{BLIND} takes {taken} bytes where {passed} were passed, and prints {outcome}")
            }
        })
    }
}
