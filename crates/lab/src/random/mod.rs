//! Seeded random records that mix everything that bears on a layout, and that the target's compiler accepts.

mod expression;
mod hierarchy;
mod types;

use std::fmt::Write;

use fastrand::Rng;
use padmap::Target;
use padmap_abi::Scalar;

pub use self::hierarchy::hierarchies;
use self::types::Kind;
use crate::check::{self, Scope};
use crate::compiler::RealCompiler;

/// The arithmetic types that only some targets have.
pub const OPTIONAL_SCALARS: &[Scalar] = {
    use Scalar::*;
    &[
        Int24, Int128, BFloat16, Fp16, Float16, Float32, Float32x, Float64, Float80, Float64x, Ibm128,
        Float128, Decimal32, Decimal64, Decimal128,
    ]
};

pub fn spelling(scalar: Scalar, target: &Target) -> &'static str {
    if scalar == Scalar::Float128 && target.is_clang() { "__float128" } else { scalar.name() }
}

const AS_CPP: &str = "#define _Bool bool\n#define _Alignas alignas\n#define _Alignof alignof\n";

/// No record may outgrow AVR's objects, even inside a probe.
const MAX_BULK: u64 = 2500;

/// A type that later declarations may use.
#[derive(Clone)]
struct Known {
    name: String,
    kind: Kind,
    /// More than its size on any target.
    bulk: u64,
    /// Whether its size is a multiple of its alignment for certain.
    in_arrays: bool,
}

struct Generator {
    rng: Rng,
    target: Target,
    /// Whether to keep to what is C++ too.
    cpp: bool,
    text: String,
    scalars: Vec<Known>,
    declared: Vec<Known>,
    /// Records, each with a member that is no bit-field.
    members: Vec<(String, String)>,
    enumerators: Vec<String>,
    last_plain_member: Option<String>,
    pushed_packs: Vec<Option<String>>,
    names: u32,
}

/// A source file with `count` records at its top level, named `S0` and on.
pub fn records(target: Target, flags: &[String], seed: u64, count: usize) -> String {
    let cpp = flags.iter().any(|flag| flag == "-xc++");
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        target,
        cpp,
        text: if cpp { AS_CPP } else { "" }.to_owned(),
        scalars: types::scalars(&target, cpp),
        declared: Vec::new(),
        members: Vec::new(),
        enumerators: Vec::new(),
        last_plain_member: None,
        pushed_packs: Vec::new(),
        names: 0,
    };
    for index in 0..count {
        if generator.chance(30) {
            generator.declare_type();
        }
        if generator.chance(25) {
            let pragma = generator.pack_pragma();
            generator.text += &pragma;
        }
        generator.top_level_record(index);
    }
    generator.text
}

/// Compares `count` records, and those inside them, with the compiler. Returns how many there were.
pub fn check(compiler: &RealCompiler, flags: &[String], seed: u64, count: usize) -> anyhow::Result<usize> {
    let source = records(
        compiler.target.with_flags(&flags.iter().map(String::as_str).collect::<Vec<_>>())?,
        flags,
        seed,
        count,
    );
    let agreed = check::against(compiler, flags, source.as_bytes(), Scope::Own);
    let agreed = agreed.map_err(|error| error.context(format!("seed {seed} {}", flags.join(" "))))?;
    anyhow::ensure!(agreed >= count, "padmap lists {agreed} of {count} records on {}", compiler.target);
    Ok(agreed)
}

impl Generator {
    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(0..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(0..choices.len() as u32) as usize].clone()
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn alignment(&mut self) -> u32 {
        self.pick(&[1, 2, 2, 4, 4, 8, 8, 16, 32, 64])
    }

    fn aligned(&mut self) -> String {
        match self.rng.u32(0..12) {
            0 => "__attribute__((aligned))".to_owned(),
            1 => format!("__attribute__((aligned({}), aligned({})))", self.alignment(), self.alignment()),
            _ => format!("__attribute__((aligned({})))", self.alignment()),
        }
    }

    fn maybe(&mut self, percent: u32, make: impl FnOnce(&mut Self) -> String) -> String {
        if self.chance(percent) { make(self) } else { String::new() }
    }

    fn declspec(&mut self, percent: u32) -> String {
        let percent = if self.target.abi.microsoft { percent } else { 0 };
        self.maybe(percent, |this| format!("__declspec(align({}))", this.alignment()))
    }

    fn pack_pragma(&mut self) -> String {
        let value = self.pick(&[1, 1, 2, 2, 4, 8, 16]);
        let operands = match self.rng.u32(0..12) {
            0 | 1 => value.to_string(),
            2 => {
                self.pushed_packs.push(None);
                if self.chance(80) { format!("push, {value}") } else { "push".to_owned() }
            }
            3 => {
                let label = self.fresh("label");
                self.pushed_packs.push(Some(label.clone()));
                format!("push, {label}, {value}")
            }
            4..8 if !self.pushed_packs.is_empty() => {
                let index = self.rng.u32(0..self.pushed_packs.len() as u32) as usize;
                let label = self.pushed_packs[index].clone();
                self.pushed_packs.truncate(if label.is_some() { index } else { self.pushed_packs.len() - 1 });
                label.map_or("pop".to_owned(), |label| format!("pop, {label}"))
            }
            _ => String::new(),
        };
        if self.chance(20) {
            format!("_Pragma(\"pack({operands})\")\n")
        } else {
            format!("\n#pragma pack({operands})\n")
        }
    }

    fn record_attributes(&mut self) -> String {
        let packed = self.maybe(7, |_| "__attribute__((packed))".to_owned());
        format!("{packed} {}", self.maybe(6, Self::aligned))
    }

    /// `struct TAG {...}`, and its bulk.
    fn record(&mut self, tag: &str, depth: u32, flexible: bool) -> (String, u64) {
        let keyword = if !flexible && self.chance(18) { "union" } else { "struct" };
        let rules = self.pick(&["ms_struct", "ms_struct", "gcc_struct"]);
        let rules = self.maybe(14, |_| format!("__attribute__(({rules}))"));
        let mut text =
            format!("{keyword} {} {rules} {} {tag} {{", self.declspec(8), self.record_attributes());
        let bit_fields = self.pick(&[0, 0, 25, 50, 90]);
        let ms_struct = rules.contains("ms_") || self.target.abi.ms_bitfields;
        let (mut bulk, mut embeds) = (64, false);
        for _ in 0..self.rng.u32(u32::from(depth > 0)..8) {
            let (member, more) = match self.rng.u32(0..100) {
                roll if roll < bit_fields => (self.bit_field(), 80),
                93..98 if depth < 2 => self.nested_record(depth),
                92 if depth == 0 && !embeds && !self.cpp => {
                    embeds = true;
                    self.embedded_record(MAX_BULK.saturating_sub(bulk))
                }
                98 if depth == 0 => (self.pack_pragma(), 0),
                _ => self.plain_member(MAX_BULK.saturating_sub(bulk), ms_struct),
            };
            let _ = write!(text, " {member}");
            bulk += more;
        }
        if flexible {
            let element = self.element_type(200, ms_struct).name;
            let _ = write!(text, " char {}; {element} {}[];", self.fresh("m"), self.fresh("m"));
        }
        (format!("{text} }} {}", self.record_attributes()), bulk)
    }

    fn nested_record(&mut self, depth: u32) -> (String, u64) {
        let outer = self.last_plain_member.take();
        // A tag with no member's name embeds the record only under Microsoft's extensions.
        let tag = self.maybe(if self.cpp { 0 } else { 15 }, |this| this.fresh("N"));
        let (record, bulk) = self.record(&tag, depth + 1, false);
        self.last_plain_member = outer;
        let before = self.maybe(5, Self::aligned)
            + &self.maybe(if tag.is_empty() && !self.cpp { 3 } else { 0 }, |_| " _Alignas(256)".to_owned());
        (
            format!("{before} {record} {};", self.maybe(40, |this| this.fresh("m"))),
            bulk + if before.contains('_') { 512 } else { 0 },
        )
    }

    /// An earlier record with no member's name, which only Microsoft's extensions embed.
    fn embedded_record(&mut self, room: u64) -> (String, u64) {
        let last = self.declared.iter().rev().find(|ty| ty.kind == Kind::Record && ty.bulk <= room);
        last.map_or_else(Default::default, |ty| (format!("{};", ty.name), ty.bulk))
    }

    fn member_attributes(&mut self) -> String {
        format!(
            "{} {}",
            self.maybe(4, Self::aligned),
            self.maybe(3, |_| "__attribute__((packed))".to_owned())
        )
    }

    fn bit_field(&mut self) -> String {
        let ty = self.integer_type();
        let bits = match ty.kind {
            Kind::Integer { bits: Some(bits) } => bits.to_string(),
            _ => format!("(8 * sizeof({}))", ty.name),
        };
        let (name, width) = match self.rng.u32(0..20) {
            0 | 1 => (String::new(), "0".to_owned()),
            roll => {
                let wanted = match self.rng.u32(0..4) {
                    0 => self.pick(&[8, 16, 32, 64]),
                    1 => self.rng.u32(1..=128),
                    _ => self.rng.u32(1..=9),
                };
                (
                    if roll < 4 { String::new() } else { self.fresh("m") },
                    format!("{} % {bits} + 1", wanted - 1),
                )
            }
        };
        format!("{} {} {name} : {width} {};", self.declspec(4), ty.name, self.member_attributes())
    }

    fn plain_member(&mut self, room: u64, ms_struct: bool) -> (String, u64) {
        let name = self.fresh("m");
        self.last_plain_member = Some(name.clone());
        let (ty, declarator, count) = match self.rng.u32(0..40) {
            0..5 => {
                let length = self.pick(&[0, 1, 1, 2, 3, 3, 5, 8]);
                (self.element_type(room / 8, ms_struct), format!("{name}[{length}]"), length)
            }
            5 => (self.element_type(room / 6, ms_struct), format!("{name}[2][3]"), 6),
            6 | 7 => {
                return (format!("char {name}[(unsigned long long)({}) % 61 + 1];", self.expression(3)), 61);
            }
            8 => (self.any_type(room, ms_struct), format!("* {} {name}", self.member_attributes()), 1),
            9 => return (format!("int (*{name})(void *, int, ...);"), 16),
            10 => {
                let ty = self.element_type(room, ms_struct);
                let alignas =
                    self.pick(&["256", "0", &format!("__alignof__({})", ty.name)].map(str::to_owned));
                return (format!("_Alignas({alignas}) {} {name};", ty.name), ty.bulk + 512);
            }
            _ => (self.any_type(room, ms_struct), name, 1),
        };
        let qualifier = self.pick(&["", "", "", "", "", "", if self.cpp { "" } else { "const" }, "volatile"]);
        let before = format!("{} {}", self.declspec(4), self.maybe(2, Self::aligned));
        (
            format!("{before} {qualifier} {} {declarator} {};", ty.name, self.member_attributes()),
            ty.bulk * count + 64,
        )
    }

    fn top_level_record(&mut self, index: usize) {
        let (name, flexible, by_typedef) = (format!("S{index}"), self.chance(5), self.chance(30));
        self.last_plain_member = None;
        let (record, bulk) = self.record(if by_typedef { "" } else { &name }, 0, flexible);
        let realigned = self.maybe(if by_typedef && !self.cpp { 15 } else { 0 }, Self::aligned);
        let before = self.declspec(5);
        let (definition, name) = match by_typedef {
            true => (format!("typedef {before} {record} {name} {realigned};"), name),
            false => (
                format!("{before} {record};"),
                format!("{} {name}", record.split(' ').next().unwrap_or_default()),
            ),
        };
        for line in definition.lines() {
            let _ = writeln!(self.text, "{}", line.split_whitespace().collect::<Vec<_>>().join(" "));
        }
        self.members.extend(self.last_plain_member.take().map(|member| (name.clone(), member)));
        if !flexible {
            self.declared.push(Known {
                name,
                kind: Kind::Record,
                bulk,
                in_arrays: realigned.is_empty() && !self.target.abi.microsoft,
            });
        }
    }
}
