//! Seeded random hierarchies of classes, named `C0` and on.

use std::collections::BTreeSet;

use fastrand::Rng;
use padmap::Target;

/// Keeps objects small, since each may hold several of those before it.
const MAX_BULK: u32 = 40;

#[derive(Clone, Default)]
struct Class {
    /// How many classes it comes to.
    bulk: u32,
    is_union: bool,
    is_empty: bool,
    /// The virtual functions that it has, those that have been overridden on the way, and those that may be pure.
    functions: BTreeSet<u32>,
    overridden: BTreeSet<u32>,
    pure: BTreeSet<u32>,
}

struct Generator {
    rng: Rng,
    target: Target,
    classes: Vec<Class>,
}

pub fn hierarchies(target: Target, seed: u64, count: usize) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), target, classes: Vec::new() };
    (0..count).fold("struct Never;\n".to_owned(), |text, _| text + &generator.class())
}

impl Generator {
    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        choices[self.rng.usize(..choices.len())]
    }

    /// One of the last few, so that they meet again and again. Its bulk is added to `class`.
    fn earlier(&mut self, class: &mut Class, accepts: impl Fn(&Class) -> bool) -> Option<usize> {
        let recent = self.classes.len().saturating_sub(12)..self.classes.len();
        let fits = |&index: &usize| {
            accepts(&self.classes[index]) && class.bulk + self.classes[index].bulk <= MAX_BULK
        };
        let index = self.rng.choice(recent.filter(fits).collect::<Vec<_>>())?;
        class.bulk += self.classes[index].bulk;
        Some(index)
    }

    fn class(&mut self) -> String {
        let name = format!("C{}", self.classes.len());
        let mut class =
            Class { bulk: 1, is_union: self.chance(3), is_empty: self.chance(22), ..Class::default() };
        let (mut bases, mut written) = (Vec::new(), Vec::new());
        for _ in 0..if class.is_union { 0 } else { [0, 0, 0, 1, 1, 1, 2, 2, 3][self.rng.usize(..9)] } {
            let is_empty = class.is_empty;
            if let Some(base) = self
                .earlier(&mut class, |base| !base.is_union && (base.is_empty || !is_empty))
                .filter(|base| !bases.contains(base))
            {
                let is_virtual = !is_empty && self.chance(30);
                written.push(format!("{}public ::C{base}", if is_virtual { "virtual " } else { "" }));
                bases.push(base);
                class.functions.extend(&self.classes[base].functions);
                class.overridden.extend(&self.classes[base].overridden);
                class.pure.extend(&self.classes[base].pure);
            }
        }
        let mut body = self.special_members(&name, &class) + &self.functions(&mut class, bases.len());
        let count = if class.is_empty { self.rng.u32(..8) / 6 } else { self.rng.u32(..5) };
        for index in 0..count {
            body += if self.chance(8) { self.pick(&["public: ", "protected: ", "private: "]) } else { "" };
            body += &self.member(index, &mut class).map(|member| member + "; ").unwrap_or_default();
        }

        let mut head = if class.is_union {
            "union"
        } else if self.chance(15) {
            "class"
        } else {
            "struct"
        }
        .to_owned();
        if self.chance(6) {
            head += &if self.chance(30) {
                " alignas(32)".to_owned()
            } else {
                format!(" __attribute__((aligned({})))", 1 << self.rng.u32(..6))
            };
        }
        head += if self.chance(5) && !head.contains("alignas") { " __attribute__((packed))" } else { "" };
        head += if self.target.abi.microsoft && self.chance(20) && !head.contains("alignas") {
            " __declspec(empty_bases)"
        } else {
            ""
        };
        let text = format!(
            "{head} {name}{}{} {{ {body}}};\n",
            if written.is_empty() { "" } else { " : " },
            written.join(", ")
        );
        self.classes.push(class);
        if self.chance(8) {
            format!("#pragma pack(push, {})\n{text}#pragma pack(pop)\n", 1 << self.rng.u32(..5))
        } else {
            text
        }
    }

    fn special_members(&mut self, name: &str, class: &Class) -> String {
        let forms = [
            "@()",
            "@(int)",
            "explicit @()",
            "@(const @ &)",
            "@(@ &&)",
            "@(const @ &, int = 0)",
            "~@()",
            "@ &operator=(const @ &)",
            "@ &operator=(@ &&)",
            "@ &operator=(int)",
            "template <class T> @(T)",
        ];
        let mut chosen: Vec<_> =
            (0..[0, 0, 0, 1, 1, 2][self.rng.usize(..6)]).map(|_| self.pick(&forms)).collect();
        chosen.dedup_by_key(|form| form.trim_start_matches("explicit "));
        let declare = |form: &str| {
            let can_default = !form.contains("int") && !form.contains("template") && !class.is_union;
            let end = if form.starts_with('~') {
                self.pick(&["", " = default"])
            } else {
                self.pick(&["", "", " = default", " = delete"])
            };
            format!(
                "{}{}; ",
                form.replace('@', name),
                if can_default || end == " = delete" { end } else { "" }
            )
        };
        // A destructor that cannot be reached would delete those of the classes that use it.
        format!(
            "public: {}{}",
            chosen.into_iter().map(declare).collect::<String>(),
            if self.chance(10) { "private: " } else { "" }
        )
    }

    fn functions(&mut self, class: &mut Class, bases: usize) -> String {
        const FUNCTIONS: [&str; 4] =
            ["void f()", "void f() const", "int g(int)", "int g(const char *, long)"];
        // With several bases, only its own can be the final overrider.
        let mut own: BTreeSet<_> = class.overridden.iter().copied().filter(|_| bases > 1).collect();
        while !class.is_empty && !class.is_union && self.chance(25) {
            own.insert(self.rng.u32(..4));
        }
        let declare = |function: u32| {
            let (overrides, is_pure) = (!class.functions.insert(function), self.chance(10));
            class.overridden.extend(overrides.then_some(function));
            _ = if is_pure { class.pure.insert(function) } else { class.pure.remove(&function) };
            format!(
                "{}{}{}; ",
                if overrides && self.chance(50) { "" } else { "virtual " },
                FUNCTIONS[function as usize],
                if is_pure { " = 0" } else { "" }
            )
        };
        own.into_iter().map(declare).collect()
    }

    fn member(&mut self, index: u32, class: &mut Class) -> Option<String> {
        let overlaps =
            if self.target.abi.microsoft { "[[msvc::no_unique_address]] " } else { "[[no_unique_address]] " };
        if class.is_empty {
            return self
                .earlier(class, |held| held.is_empty && !held.is_union)
                .map(|held| format!("{overlaps}::C{held} m{index}"));
        }
        let scalar = self.pick(&[
            "char",
            "char",
            "bool",
            "short",
            "int",
            "long",
            "long long",
            "double",
            "long double",
            "void *",
            "char16_t",
        ]);
        Some(match self.rng.u32(..100) {
            ..30 if !class.is_union => {
                let held = self.earlier(class, |held| held.pure.is_empty())?;
                // Clang rejects an array of what 32-bit Windows does not round up.
                let array =
                    if self.chance(15) && !(self.target.abi.microsoft && self.target.abi.pointer_size == 4) {
                        "[2]"
                    } else {
                        ""
                    };
                let aligned = if self.chance(8) {
                    self.pick(&[" __attribute__((aligned(8)))", " __attribute__((packed))"])
                } else {
                    ""
                };
                format!("{}::C{held} m{index}{array}{aligned}", if self.chance(30) { overlaps } else { "" })
            }
            30..42 => format!(
                "{} m{index} : {}",
                self.pick(&["char", "short", "int", "unsigned long long"]),
                self.rng.u32(1..=8)
            ),
            42..44 => format!("{} : {}", self.pick(&["char", "int"]), self.rng.u32(..3)),
            44..47 if !class.is_union => format!("{scalar} &m{index}"),
            47..53 => {
                let owner = if self.chance(10) {
                    "Never".to_owned()
                } else {
                    format!("C{}", self.classes.len().saturating_sub(self.rng.usize(..12)))
                };
                if self.chance(50) {
                    format!("int ({owner}::*m{index})() const")
                } else {
                    format!("int {owner}::*m{index}")
                }
            }
            53..58 if !class.is_union => format!("{scalar} m{index}{}", self.pick(&["{}", " = 0"])),
            58..61 => format!("{scalar} m{index} __attribute__((aligned({})))", 1 << self.rng.u32(..6)),
            61..67 => format!("char m{index}[{}]", self.rng.u32(1..8)),
            67..70 => format!("static {scalar} m{index}"),
            _ => format!("{scalar} m{index}"),
        })
    }
}
