//! The types that random records are made of.

use std::fmt::Write;

use padmap::Target;
use padmap_abi::Scalar;

use super::{Generator, Known};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// `bits` is its width, where that is not all of its size.
    Integer {
        bits: Option<u32>,
    },
    /// Clang's `ms_struct` rejects it where its size is no power of two.
    LongDouble,
    Array,
    Atomic,
    Record,
    Other,
}

const INTEGER: Kind = Kind::Integer { bits: None };

fn scalar(name: &str, kind: Kind) -> Known {
    Known { name: name.to_owned(), kind, bulk: 32, in_arrays: true }
}

pub fn scalars(target: &Target, cpp: bool) -> Vec<Known> {
    let common = [
        "char",
        "char",
        "unsigned char",
        "signed char",
        "short",
        "unsigned short",
        "int",
        "unsigned",
        "long",
        "unsigned long",
        "long long",
    ];
    let mut all: Vec<_> = common.iter().chain(&common).map(|name| scalar(name, INTEGER)).collect();
    all.extend(
        ["float", "double", "double", "_Complex float", "_Complex double", "_Complex long double"]
            .map(|name| scalar(name, Kind::Other)),
    );
    all.extend(
        ["_Complex char", "_Complex long long", "__typeof__(void *)", "__typeof__(char *)"]
            .map(|name| scalar(name, Kind::Other)),
    );
    all.extend(
        ["__SIZE_TYPE__", "__WCHAR_TYPE__", "__typeof__(sizeof 0)", "__typeof__(L'x')"]
            .map(|name| scalar(name, INTEGER)),
    );
    all.extend([
        scalar("_Bool", Kind::Integer { bits: Some(1) }),
        scalar("long double", Kind::LongDouble),
        scalar("__builtin_va_list", Kind::Array),
    ]);
    // Under Clang's `-malign-double` its 12 bytes align to 8.
    for ty in all.iter_mut().filter(|ty| ty.kind == Kind::LongDouble) {
        ty.in_arrays = target.allows_array_of(target.scalar(Scalar::LongDouble));
    }
    all.retain(|ty| !cpp || ty.kind != Kind::Array);
    for optional in super::OPTIONAL_SCALARS.iter().filter(|&&optional| target.has_scalar(optional) && !cpp) {
        let name = super::spelling(*optional, target);
        all.push(scalar(name, if *optional == Scalar::Int128 { INTEGER } else { Kind::Other }));
    }
    all
}

impl Generator {
    fn choose(&mut self, suits: impl Fn(&Known) -> bool) -> Known {
        loop {
            let from_declared = !self.declared.is_empty() && self.chance(35);
            let pool = if from_declared {
                &self.declared[self.declared.len().saturating_sub(40)..]
            } else {
                &self.scalars
            };
            let choice = &pool[self.rng.u32(0..pool.len() as u32) as usize];
            if suits(choice) {
                return choice.clone();
            }
        }
    }

    fn fits(&self, room: u64, ms_struct: bool) -> impl Fn(&Known) -> bool + use<> {
        let no_long_double = ms_struct && self.target.is_clang() && self.target.abi.long_double_size == 12;
        move |ty| ty.bulk <= room.max(32) && !(no_long_double && ty.kind == Kind::LongDouble)
    }

    pub(super) fn any_type(&mut self, room: u64, ms_struct: bool) -> Known {
        self.choose(self.fits(room, ms_struct))
    }

    pub(super) fn element_type(&mut self, room: u64, ms_struct: bool) -> Known {
        let fits = self.fits(room, ms_struct);
        self.choose(|ty| ty.in_arrays && fits(ty))
    }

    pub(super) fn integer_type(&mut self) -> Known {
        self.choose(|ty| matches!(ty.kind, Kind::Integer { .. }))
    }

    /// Declares a typedef or an enum.
    pub(super) fn declare_type(&mut self) {
        let name = self.fresh("T");
        let (declaration, known) = match self.rng.u32(0..14) {
            0..4 => {
                // padmap refuses a typedef that lowers a class's alignment.
                let (fits, cpp) = (self.fits(600, true), self.cpp);
                let (base, aligned) =
                    (self.choose(|ty| fits(ty) && !(cpp && ty.kind == Kind::Record)), self.aligned());
                let declaration = match self.rng.u32(0..5) {
                    0 => format!("{} {aligned} {name} {}", base.name, self.maybe(30, Self::aligned)),
                    1 => format!("{} {} {name}", self.declspec(100), base.name),
                    _ => format!("{} {name} {aligned}", base.name),
                };
                (declaration, Known { in_arrays: false, bulk: base.bulk + 64, ..base })
            }
            4..7 => self.enumeration(&name),
            7 => {
                let (base, length) = (self.element_type(100, true), self.rng.u64(1..5));
                (
                    format!("{} {name}[{length}]", base.name),
                    Known { kind: Kind::Array, bulk: base.bulk * length, ..base },
                )
            }
            8 | 9 => self.vector(&name),
            10 | 11 if !self.cpp => {
                let base = self.choose(|ty| {
                    !matches!(ty.kind, Kind::Array | Kind::Atomic | Kind::Integer { bits: Some(2..) })
                        && ty.bulk < 600
                });
                let declaration = if self.chance(50) {
                    format!("_Atomic({}) {name}", base.name)
                } else {
                    format!("_Atomic {} {name}", base.name)
                };
                // Clang gives an empty atomic record one byte, whatever its alignment.
                let in_arrays = base.in_arrays && !(base.kind == Kind::Record && self.target.is_clang());
                (declaration, Known { kind: Kind::Atomic, in_arrays, ..base })
            }
            12 if self.target.bit_int(2).is_some() && !self.cpp => {
                // Clang 19 writes a 12-byte `_BitInt` as 16 bytes, over the member that a probe sets.
                let bits = if self.chance(70) { self.rng.u32(2..=64) } else { self.rng.u32(97..=128) };
                (
                    format!("{} _BitInt({bits}) {name}", self.pick(&["signed", "unsigned"])),
                    scalar("", Kind::Integer { bits: Some(bits) }),
                )
            }
            _ => {
                let mode = self.pick(&["QI", "HI", "__SI__", "DI", "word", "pointer", "byte"]);
                (
                    format!("{} {name} __attribute__((mode({mode})))", self.pick(&["int", "unsigned"])),
                    scalar("", INTEGER),
                )
            }
        };
        let _ = writeln!(self.text, "typedef {declaration};");
        self.declared.push(Known { name, ..known });
    }

    fn vector(&mut self, name: &str) -> (String, Known) {
        let element = self.pick(&["char", "short", "int", "long long", "float", "double"]);
        let attribute = match self.target.is_clang() && self.chance(30) {
            true => format!("ext_vector_type({})", self.rng.u32(2..=7)),
            false => format!("vector_size({} * sizeof({element}))", self.pick(&[1, 2, 2, 4, 4, 8])),
        };
        let aligned = self.maybe(20, Self::aligned);
        let attribute = format!("__attribute__(({attribute}))");
        let (first, second) = if self.chance(70) { (&attribute, &aligned) } else { (&aligned, &attribute) };
        (
            format!("{element} {name} {first} {second}"),
            Known { bulk: 128, in_arrays: aligned.is_empty(), ..scalar("", Kind::Other) },
        )
    }

    fn enumeration(&mut self, name: &str) -> (String, Known) {
        const VALUES: &[&str] = &[
            "0",
            "1",
            "127",
            "128",
            "255",
            "256",
            "32767",
            "32768L",
            "65535L",
            "65536L",
            "0x7fffffff",
            "0x80000000",
            "0xffffffff",
            "0x100000000",
            "-1",
            "-128",
            "-129",
            "-32768L",
            "-32769L",
            "-0x80000000LL",
            "-0x80000001LL",
        ];
        let (first, second) = (self.fresh("E"), self.fresh("E"));
        let (fixed, values) = match self.target.is_clang() && self.chance(20) {
            true => (
                format!(": {}", self.pick(&["char", "unsigned short", "long", "unsigned long long"])),
                ("1", "2"),
            ),
            false => (String::new(), (self.pick(VALUES), self.pick(&VALUES[..10]))),
        };
        let packed = self.maybe(30, |_| "__attribute__((packed))".to_owned());
        let aligned = self.maybe(if self.cpp { 0 } else { 10 }, Self::aligned);
        let (before, after) = if self.chance(50) { (&packed, &aligned) } else { (&aligned, &packed) };
        let declaration = format!(
            "enum {before} {fixed} {{ {first} = {}, {second} = {} }} {after} {name}",
            values.0, values.1
        );
        self.enumerators.push(first);
        // GCC 5 pads an aligned enum, and its size then says nothing of its width.
        let kind = if aligned.is_empty() || self.target.version.major > 5 { INTEGER } else { Kind::Other };
        (declaration, Known { in_arrays: aligned.is_empty(), bulk: 64, ..scalar("", kind) })
    }
}
