//! The macros that a compiler defines before it reads a file.

use std::cell::LazyCell;
use std::fmt::Write;

use padmap_abi::{Compiler, Extras, Libc, Platform, Target, Version};

use super::flags::Flags;
use super::recorded::{Row, Section, labelled};
use super::{Dialect, Language};

/// The starts of the macros that a choice of CPU may define, and whether it may also take one away.
fn cpu_macros(platform: &Platform) -> (&'static [&'static str], bool) {
    match platform.cpu() {
        "x86_64" | "i686" => (
            &[
                "__SSE", "__SSSE", "__AVX", "__AMX", "__FMA", "__BMI", "__AES", "__PCLMUL", "__POPCNT",
                "__F16C", "__MMX",
            ],
            false,
        ),
        "avr" => (&["__AVR_"], true),
        "riscv32" | "riscv64" => (
            &[
                "__riscv_flen",
                "__riscv_v",
                "__riscv_z",
                "__riscv_atomic",
                "__riscv_compressed",
                "__riscv_mul",
                "__riscv_e",
            ],
            true,
        ),
        "powerpc64" | "powerpc64le" => (&["_ARCH_PWR", "__VSX", "__ALTIVEC"], true),
        "aarch64" => (&["__ARM_FEATURE_"], false),
        _ if platform.is_arm32() => (&["__ARM_ARCH", "__ARM_FEATURE_", "__thumb"], true),
        _ => (&["__VX__", "__mcoldfire", "__MSP430_", "__MSP430X", "__mips_isa_rev"], true),
    }
}

const ARM_FPU_MACROS: &[&str] = &["__ARM_FP", "__ARM_NEON", "__ARM_FEATURE_FMA", "__ARM_FEATURE_MVE"];

/// Directives, and the flags whose effect on them is unknown, each with the start of the names at stake.
pub(super) struct Predefined {
    pub text: String,
    pub unsettled: Vec<(String, String)>,
}

impl Predefined {
    fn undefine(&mut self, prefixes: &[&str]) {
        let defined = self.text.lines().filter_map(|line| line.strip_prefix("#define ")?.split(' ').next());
        let matching = defined.filter(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)));
        self.text += &matching.map(|name| format!("#undef {name}\n")).collect::<String>();
    }

    /// With `forget`, the macros that are defined so far are in doubt too.
    fn unsettle(&mut self, flag: &str, prefixes: &[&str], forget: bool) {
        if forget {
            self.undefine(prefixes);
        }
        self.unsettled.extend(prefixes.iter().map(|&prefix| (flag.to_owned(), prefix.to_owned())));
    }

    fn apply_flags(&mut self, platform: &Platform, flags: &[&str], recorded: &[Section]) {
        let has_fpu = |this: &Self| platform.is_arm32() && value(&this.text, "__SOFTFP__").is_none();
        let mut implies_fpu = None;
        for flag in effective(flags) {
            let mut sections = labelled(recorded, flag).peekable();
            if flag.starts_with("-mfpu=") {
                implies_fpu = Some(flag);
                if sections.peek().is_some() && has_fpu(self) {
                    self.undefine(ARM_FPU_MACROS);
                    self.text.extend(sections);
                    implies_fpu = None;
                }
                continue;
            }
            if chooses_cpu(flag) || flag.starts_with("-mfloat-abi=") {
                implies_fpu = Some(flag);
            }
            if sections.peek().is_some() {
                self.text.extend(sections);
            } else if chooses_cpu(flag) {
                let (prefixes, forget) = cpu_macros(platform);
                self.unsettle(flag, prefixes, forget);
            } else if flag.starts_with("-fstack-protector") {
                self.unsettle(flag, &["__SSP_"], true);
            } else if let Some(feature) =
                flag.strip_prefix("-m").filter(|feature| !feature.starts_with("no-"))
            {
                self.unsettle(
                    flag,
                    &[&format!("__{}__", feature.to_uppercase().replace(['.', '-'], "_"))],
                    false,
                );
            }
        }
        // Which FPU an Arm CPU brings is not recorded.
        if let Some(flag) = implies_fpu.filter(|_| has_fpu(self)) {
            self.unsettle(flag, ARM_FPU_MACROS, true);
        }
    }
}

fn chooses_cpu(flag: &str) -> bool {
    ["-march=", "-mcpu=", "-mmcu="].iter().any(|prefix| flag.starts_with(prefix))
}

pub(super) fn macros(target: &Target, dialect: &Dialect, flags: &Flags) -> Predefined {
    let row = Row::nearest(target);
    let mut text = String::with_capacity(1 << 15);
    if target.compiler == Compiler::Msvc {
        msvc(target, flags, &mut text);
        language(target, dialect, flags, &mut text);
        return Predefined { text, unsettled: Vec::new() };
    }
    text.extend(row.macros());
    if !target.platform.checked {
        text = ia64(&text);
    }
    if !target.has_checked_version() {
        version(target, &mut text);
    }

    let by_flag = LazyCell::new(|| row.flag_macros());
    if flags.standard.is_some() || !target.has_checked_version() {
        let year = match dialect.standard {
            2017 if target.platform.checked_version(target.compiler).major < 8 => "11".to_owned(),
            2023 => "2x".to_owned(),
            year => format!("{:02}", year % 100),
        };
        text.extend(labelled(&by_flag, &format!("-std={}{year}", if dialect.gnu { "gnu" } else { "c" })));
        if dialect.is_c23() && target.is_gcc() && target.version.major >= 15 {
            text.push_str("#define __STDC_VERSION__ 202311L\n");
        }
    }
    language(target, dialect, flags, &mut text);
    let mut predefined = Predefined { text, unsettled: Vec::new() };
    if !flags.others.is_empty() {
        predefined.apply_flags(target.platform, &flags.others, &by_flag);
    }
    computed(target, &mut predefined.text);
    predefined
}

/// The macros that a compiler works out as it reads, and that its list of macros leaves out or misstates.
fn computed(target: &Target, text: &mut String) {
    if target.is_clang() {
        let uses_x87 = target.platform.cpu() == "i686" && value(text, "__SSE__").is_none();
        let _ = writeln!(text, "#define __FLT_EVAL_METHOD__ {}", if uses_x87 { 2 } else { 0 });
    } else if target.abi.extras.has(Extras::ALTIVEC) {
        // GCC spells these keywords as attributes.
        text.push_str("#define __vector __vector\n#define __bool __bool\n#define __pixel __pixel\n");
    }
}

/// The flags that no later flag overrides, each after those that it refines: a CPU, features, an FPU.
fn effective<'f>(flags: &[&'f str]) -> Vec<&'f str> {
    fn subject(flag: &str) -> String {
        let subject = flag
            .split('=')
            .next()
            .unwrap_or(flag)
            .replacen("no-", "", 1)
            .replace("unsigned", "signed")
            .to_lowercase();
        match &*subject {
            "-fpie" => "-fpic".to_owned(),
            "-fhosted" => "-ffreestanding".to_owned(),
            "-marm" => "-mthumb".to_owned(),
            _ if flag.starts_with("-O") => "-O".to_owned(),
            _ => subject,
        }
    }
    let mut seen = foldhash::HashSet::default();
    let relevant = flags
        .iter()
        .rev()
        .filter(|flag| ["-m", "-f", "-O", "-p", "-u"].iter().any(|prefix| flag.starts_with(prefix)));
    let mut kept: Vec<&str> = relevant.copied().filter(|flag| seen.insert(subject(flag))).collect();
    kept.reverse();
    kept.sort_by_key(|flag| (!chooses_cpu(flag), flag.starts_with("-mfpu=")));
    kept
}

/// The last definition of `name` in `directives`, unless it is undefined after that.
pub(super) fn value<'t>(directives: &'t str, name: &str) -> Option<&'t str> {
    let whole_name = |&at: &usize| directives[at + name.len()..].starts_with([' ', '\n']);
    let is_subject =
        |&at: &usize| directives[..at].ends_with("#define ") || directives[..at].ends_with("#undef ");
    let at = memchr::memmem::find_iter(directives.as_bytes(), name)
        .filter(whole_name)
        .filter(is_subject)
        .last()?;
    directives[at + name.len()..].strip_prefix(' ')?.lines().next()
}

fn version(target: &Target, text: &mut String) {
    let Version { major, minor, patch } = target.version;
    let names = match target.compiler {
        Compiler::Gcc => ["__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"],
        _ => ["__clang_major__", "__clang_minor__", "__clang_patchlevel__"],
    };
    for (name, number) in names.iter().zip([major, minor, patch]) {
        let _ = writeln!(text, "#define {name} {number}");
    }
}

/// What a language other than C adds. The recorded macros are C's.
fn language(target: &Target, dialect: &Dialect, flags: &Flags, text: &mut String) {
    let language = dialect.language;
    let mut define = |wanted: bool, definition: &str| {
        text.extend(["#define ", definition, "\n"].into_iter().filter(|_| wanted))
    };
    define(language.is_objective_c(), "__OBJC__ 1");
    define(language.is_objective_c(), "__OBJC2__ 1");
    define(language == Language::Cuda, "__CUDACC__ 1");
    if !language.is_cpp() {
        return;
    }
    let number = match dialect.cpp_standard {
        1998 => "199711L",
        2011 => "201103L",
        2014 => "201402L",
        2017 => "201703L",
        2020 => "202002L",
        _ => "202302L",
    };
    let is_msvc = target.compiler == Compiler::Msvc;
    define(
        true,
        &format!("__cplusplus {}", if is_msvc && !flags.has("-Zc:__cplusplus") { "199711L" } else { number }),
    );
    define(target.abi.microsoft, &format!("_MSVC_LANG {number}"));
    // `and`, `or` and their kin are keywords, to Microsoft's compiler only since C++20.
    for line in include_str!("headers/compiler/iso646.h").lines() {
        define(!is_msvc || number >= "202002L", line.trim_start_matches("#define "));
    }
    define(flags.is_strict_cpp && !target.abi.microsoft, "__STRICT_ANSI__ 1");
    define(!target.abi.microsoft, "__GNUG__ __GNUC__");
    define(matches!(target.platform.libc, Libc::Glibc | Libc::Musl | Libc::Bionic), "_GNU_SOURCE 1");
    define(target.abi.microsoft, "_NATIVE_WCHAR_T_DEFINED 1");
    define(target.abi.microsoft, "_WCHAR_T_DEFINED 1");
    let destructive = match target.platform.cpu() {
        "x86_64" | "i686" => Some(64),
        "aarch64" => Some(256),
        _ => None,
    };
    if let Some(size) = destructive.filter(|_| target.is_gcc() && target.version.major >= 12) {
        text.push_str(&format!(
            "#define __GCC_DESTRUCTIVE_SIZE {size}\n#define __GCC_CONSTRUCTIVE_SIZE 64\n"
        ));
    }
    text.push_str(&super::cpp_features::macros(target.compiler.name(), dialect.cpp_standard));
    let absent = [
        (true, "__STDC_VERSION__"),
        (flags.is_strict_cpp, "linux unix"),
        (target.abi.microsoft, "__EXCEPTIONS __GXX_RTTI __GXX_WEAK__ __GXX_EXPERIMENTAL_CXX0X__"),
        (flags.has("-fno-exceptions"), "__EXCEPTIONS __cpp_exceptions"),
        (flags.has("-fno-rtti"), "__GXX_RTTI __cpp_rtti"),
    ];
    for name in absent.into_iter().filter(|names| names.0).flat_map(|names| names.1.split(' ')) {
        text.extend(["#undef ", name, "\n"]);
    }
    text.push_str(if is_msvc {
        "#pragma padmap omits __cpp_\n"
    } else {
        "#pragma padmap unsettled __STDCPP_DEFAULT_NEW_ALIGNMENT__\n"
    });
}

/// From Microsoft's page "Predefined macros".
fn msvc(target: &Target, flags: &Flags, text: &mut String) {
    let Version { major, minor, patch } = target.version;
    let mut define =
        |name: &str, value: &dyn std::fmt::Display| text.push_str(&format!("#define {name} {value}\n"));
    define("_MSC_VER", &(major * 100 + minor));
    define("_MSC_FULL_VER", &format_args!("{major}{minor:02}{patch:05}"));
    define("_INTEGRAL_MAX_BITS", &64);
    for name in ["_MSC_BUILD", "_MSC_EXTENSIONS", "_WIN32", "_MT", "__STDC_HOSTED__"] {
        define(name, &1);
    }
    let of_cpu: &[(&str, u32)] = match target.platform.cpu() {
        "x86_64" => &[("_WIN64", 1), ("_M_X64", 100), ("_M_AMD64", 100)],
        "aarch64" => &[("_WIN64", 1), ("_M_ARM64", 1)],
        _ => &[("_M_IX86", 600), ("_M_IX86_FP", 2)],
    };
    for (name, value) in of_cpu {
        define(name, value);
    }
    if !target.abi.char_is_signed {
        define("_CHAR_UNSIGNED", &1);
    }
    // Only `/std:` brings the conforming preprocessor, and with it a standard's number.
    let standard = flags.standard.map(|(year, _)| if year <= 2011 { "201112L" } else { "201710L" });
    define("_MSVC_TRADITIONAL", &u8::from(standard.is_none()));
    if let Some(standard) = standard {
        define("__STDC_VERSION__", &standard);
    }
}

/// IA-64 Linux has the types of x86-64 Linux, so it takes those macros and its own names.
fn ia64(x86_64: &str) -> String {
    let of_x86 = [
        "x86",
        "amd64",
        "k8",
        "SSE",
        "MMX",
        "FXSR",
        "SEG_",
        "HLE",
        "code_model",
        "FLT16",
        "__DEC",
        "pie",
        "PIE",
    ];
    let shared = x86_64
        .lines()
        .filter(|line| line.contains("DECIMAL_DIG") || !of_x86.iter().any(|word| line.contains(word)));
    let own = ["#define __ia64 1", "#define __ia64__ 1", "#define __itanium__ 1", "#define _LONGLONG 1"];
    shared.chain(own).flat_map(|line| [line, "\n"]).collect()
}
