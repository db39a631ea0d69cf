//! Writes initialisers that store random values in records.
//!
//! The compiler converts each random integer to its member's type, and writes the result again a byte at a time, so that
//! no sign or size of padmap's goes into the truth. A floating number has so few digits that its type gives them back.

use std::fmt::Write;

use fastrand::Rng;
use padmap::{Detail, Encoding, Field, FloatFormat, Lane, Layouts, Record, RecordKind, Target};
use padmap_abi::Scalar;

use crate::probe;

/// How many 32-bit numbers the compiler writes for an integer: its sign, and then its two's complement.
const NUMBERS: usize = 5;

pub enum Truth {
    /// Its place among those that the compiler writes for this record.
    Integer(usize),
    Decimal(String),
}

impl Truth {
    /// `said` is the block in which the compiler has written the record's integers.
    pub fn spelled(&self, said: &[u8]) -> String {
        match *self {
            Self::Decimal(ref literal) => Self::canonical(literal),
            Self::Integer(place) => {
                let number = |index: usize| u128::from(probe::number(said, 1 + NUMBERS * place + index));
                let bits = (1..NUMBERS).rev().fold(0, |bits, index| bits << 32 | number(index));
                if number(0) == 1 { (bits as i128).to_string() } else { bits.to_string() }
            }
        }
    }

    /// `-1.50e3` as `-15e2`.
    pub fn canonical(decimal: &str) -> String {
        let (digits, power) = decimal.split_once('e').unwrap_or((decimal, "0"));
        let (whole, fraction) =
            digits.trim_start_matches('-').split_once('.').unwrap_or((digits.trim_start_matches('-'), ""));
        let all = [whole, fraction].concat();
        let kept = all.trim_end_matches('0');
        let power = power.parse().unwrap_or(0) + (all.len() - kept.len()) as i32 - fraction.len() as i32;
        format!("{}{}e{power}", if decimal.starts_with('-') { "-" } else { "" }, kept.trim_start_matches('0'))
    }
}

pub struct StoredRecord {
    pub name: String,
    /// With the paths of their members.
    pub truths: Vec<(String, Truth)>,
}

pub struct Stored {
    /// To follow the records' source. Block `2n` has the `n`th record, and the next block its integers.
    pub text: String,
    pub records: Vec<StoredRecord>,
}

/// Fills one record. `layouts` supplies the members' names and kinds.
struct Filler<'f> {
    layouts: &'f Layouts,
    target: Target,
    rng: &'f mut Rng,
    /// An lvalue of the record's type.
    object: String,
    initialisers: String,
    integers: Vec<String>,
    truths: Vec<(String, Truth)>,
}

impl Stored {
    pub fn new(layouts: &Layouts, target: Target, seed: u64) -> Self {
        let (mut rng, mut stored) =
            (Rng::with_seed(seed), Self { text: probe::macros(), records: Vec::new() });
        for (name, record) in probe::nameable(layouts).filter(|(_, record)| record.name.is_some()) {
            let mut filler = Filler {
                layouts,
                target,
                rng: &mut rng,
                object: format!("(*({name} *)0)"),
                initialisers: String::new(),
                integers: Vec::new(),
                truths: Vec::new(),
            };
            filler.record(record, "");
            if !filler.truths.is_empty() {
                let id = 2 * stored.records.len();
                stored.text += &probe::value_block(id, name, &filler.initialisers);
                let _ = writeln!(
                    stored.text,
                    "unsigned char padmap_said_{id}[] = {{ PADMAP_ID({}), {} }};",
                    id + 1,
                    filler.integers.concat()
                );
                stored.records.push(StoredRecord { name: name.to_owned(), truths: filler.truths });
            }
        }
        stored
    }
}

impl Filler<'_> {
    fn record(&mut self, record: &Record, path: &str) {
        let fields: Vec<_> = record.fields.iter().filter(|field| !field.is_unnamed_bit_field()).collect();
        let chosen = match record.kind {
            RecordKind::Union if !fields.is_empty() => &fields[self.rng.usize(..fields.len())..][..1],
            _ => &fields[..],
        };
        for field in chosen {
            let own = field.name.as_ref().map_or(String::new(), |name| format!(".{name}"));
            self.elements(field, &field.dimensions, &[path, &own].concat());
        }
    }

    fn elements(&mut self, field: &Field, lengths: &[u64], path: &str) {
        match (lengths.split_first(), field.record) {
            (Some((&length, inner)), _) => {
                let first_and_last = [0, length.max(2) - 1].into_iter().filter(|&index| index < length);
                first_and_last.for_each(|index| self.elements(field, inner, &format!("{path}[{index}]")));
            }
            // Clang takes no braces for an atomic record.
            (None, Some(_)) if field.is_atomic => {}
            (None, Some(id)) => self.record(&self.layouts[id], path),
            (None, None) => {
                if let Some(value) = self.value(field, path) {
                    let _ = write!(self.initialisers, "{path} = {value}, ");
                }
            }
        }
    }

    /// `None` for a type that takes no constant here.
    fn value(&mut self, field: &Field, path: &str) -> Option<String> {
        let lvalue = format!("{}{path}", self.object);
        // The comma drops the qualifiers.
        let type_of = |lvalue: &str| format!("__typeof__(((void)0, {lvalue}))");
        let bits = 8 * field.element_size;
        match (field.encoding?, &field.detail) {
            (_, Detail::Complex(_) | Detail::Vector(..)) if field.is_atomic => None,
            // GCC 5 crashes on their constants.
            (_, Detail::Complex(Lane::Signed | Lane::Unsigned)) if self.target.version.major == 5 => None,
            (_, &Detail::Complex(lane)) => {
                let ty = type_of(&format!("__real__ {lvalue}"));
                let [real, imaginary] =
                    ["real", "imag"].map(|part| self.lane(lane, &ty, &format!("{path}.{part}")));
                Some(match lane {
                    Lane::Float(_) => format!("__builtin_complex({}, {})", real?, imaginary?),
                    _ => format!("{} + {} * 1i", real?, imaginary?),
                })
            }
            (_, &Detail::Vector(lane, count)) => {
                // More than half of the lanes are real ones, even in a vector of five.
                let ty = type_of(&format!("{lvalue}[0]"));
                let lanes = (0..=count / 2).map(|index| self.lane(lane, &ty, &format!("{path}[{index}]")));
                Some(format!("{{{}}}", lanes.collect::<Option<Vec<_>>>()?.join(", ")))
            }
            (_, &Detail::Float(format)) => self.lane(Lane::Float(format), &type_of(&lvalue), path),
            (Encoding::Other, _) | (Encoding::Enum, Detail::None) => None,
            // With a pointer in it, PTX does not list an object as bytes.
            (Encoding::Pointer, _) if self.target.platform.cpu() == "nvptx64" => None,
            (Encoding::Pointer, _) => {
                Some(format!("({}){}", type_of(&lvalue), self.integer("__UINTPTR_TYPE__", false, path)))
            }
            (Encoding::Bool, _) => {
                let truth = self.rng.u8(..2).to_string();
                Some(self.said(truth, false, path))
            }
            (_, detail) if field.bitfield => {
                let (ty, bits) =
                    (&field.type_name, if let Detail::BitInt(width) = *detail { width.into() } else { bits });
                let value = if bits > 64 {
                    format!("({} >> {})", self.random(ty, true), bits - field.bit_size)
                } else {
                    let (random, spare) = (self.rng.u64(..), 64 - field.bit_size);
                    let (signed, unsigned) = (random as i64 >> spare, random >> spare);
                    format!("({ty})((double)({ty})-1 < 0 ? {signed:#x}ULL : {unsigned:#x}ULL)")
                };
                Some(self.said(value, bits > 64, path))
            }
            _ => Some(self.integer(&type_of(&lvalue), bits > 64, path)),
        }
    }

    fn lane(&mut self, lane: Lane, ty: &str, path: &str) -> Option<String> {
        let Lane::Float(format) = lane else { return Some(self.integer(ty, false, path)) };
        let (digits, powers) = match format {
            FloatFormat::Decimal => return None,
            // GCC 12 converts nothing to it.
            FloatFormat::Bfloat16 if self.target.is_gcc() => return None,
            FloatFormat::Bfloat16 => (2, 30),
            FloatFormat::Half => (3, 3),
            FloatFormat::Single => (6, 30),
            FloatFormat::Double => (15, 300),
            FloatFormat::X87 | FloatFormat::M68k => (18, 4900),
            FloatFormat::DoubleDouble => (31, 250),
            FloatFormat::Quad => (33, 4900),
        };
        let is_wider =
            format == FloatFormat::Quad && self.target.float_format(Scalar::LongDouble) != Some(format);
        let suffix = match format {
            _ if is_wider && self.target.is_gcc() => "f128",
            _ if is_wider => "Q",
            _ if digits > 15 => "L",
            _ => "",
        };
        let fraction: String = (1..digits).map(|_| self.rng.digit(10)).collect();
        let power = if self.rng.bool() { self.rng.i32(-3..=3) } else { self.rng.i32(-powers..=powers) };
        let literal =
            format!("{}{}.{fraction}e{power}", if self.rng.bool() { "-" } else { "" }, self.rng.u8(1..=9));
        self.truths.push((path[1..].to_owned(), Truth::Decimal(literal.clone())));
        Some(format!("({ty}){literal}{suffix}"))
    }

    fn random(&mut self, ty: &str, is_wide: bool) -> String {
        let [low, high] = [(); 2].map(|()| format!("{:#x}ULL", self.rng.u64(..)));
        let wide = if self.target.has_scalar(Scalar::Int128) { "__int128" } else { "_BitInt(128)" };
        if is_wide {
            format!("({ty})((unsigned {wide}){high} << 64 | {low})")
        } else {
            format!("({ty}){low}")
        }
    }

    fn integer(&mut self, ty: &str, is_wide: bool, path: &str) -> String {
        let value = self.random(ty, is_wide);
        self.said(value, is_wide, path)
    }

    /// Has the compiler write `value` out. Promotion to `int` could change the sign of an enum's.
    fn said(&mut self, value: String, is_wide: bool, path: &str) -> String {
        let upper = if is_wide {
            format!("({value} >> 32 >> 32)")
        } else {
            format!("((double){value} < 0 ? -1 : 0)")
        };
        let halves = |it: &str| {
            format!("PADMAP_N((unsigned long long){it}), PADMAP_N((unsigned long long){it} >> 32),")
        };
        self.truths.push((path[1..].to_owned(), Truth::Integer(self.integers.len())));
        self.integers.push(format!("PADMAP_N((double){value} < 0), {} {}\n", halves(&value), halves(&upper)));
        value
    }
}
