//! `decode` against compilers, the C library's `printf`, and the tools that make hex dumps.

use std::fmt::Write;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use padmap::decode::{Decoder, decoder, from_hex, print};
use padmap::report::decode::{Json, Printer, Printf, Style};
use padmap::{Input, Options};
use padmap_lab::binaries::Build;
use padmap_lab::compiler::{CLANG, RealCompiler};
use padmap_lab::{check, decoding, probe, words};
use rayon::prelude::*;

fn seed() -> Result<u64> {
    Ok(std::env::var("PADMAP_SEED").map_or(Ok(1), |seed| seed.parse())?)
}

fn found(name: &str, input: Input, options: &Options) -> Result<Decoder> {
    let (decoder, problems) = decoder(name, vec![input], 0, options)?;
    decoder.filter(|_| problems.is_empty()).with_context(|| format!("{name}: {problems:?}"))
}

fn printed(mut printer: impl Printer, bytes: &[u8]) -> Result<String> {
    let mut text = Vec::new();
    print(bytes, 0, &mut printer, &mut text)?;
    Ok(String::from_utf8(text)?)
}

/// The first element, with names.
fn json(decoder: &Decoder, bytes: &[u8]) -> Result<String> {
    let style = Style { has_names: Some(true), ..Style::default() };
    Ok(printed(Json::new(decoder, style, true), &bytes[..decoder.size as usize])?.trim_end().to_owned())
}

#[test]
fn values_that_every_compiler_stores() -> Result<()> {
    let (seed, compilers) = (seed()?, RealCompiler::all());
    // Each target gets records of its own.
    let check =
        |(index, compiler): (usize, &RealCompiler)| decoding::check(compiler, 1000 * seed + index as u64, 40);
    let values = check::all_pass(compilers.par_iter().enumerate().map(check).collect())?;
    println!("{values} values agree on {} targets", compilers.len());
    Ok(())
}

/// Has the compiler store `initialisers` in a `struct s`, which must read as `expected` by its source and by what `debug`
/// makes it record.
fn stores(
    target: &str,
    [flags, debug]: [&str; 2],
    source: &str,
    initialisers: &str,
    expected: &str,
) -> Result<()> {
    let (compiler, flags) = (RealCompiler::named(target)?, words(flags));
    let whole = [source, "\n", &probe::macros(), &probe::value_block(0, "struct s", initialisers)].concat();
    let object = compiler.data(&[flags.clone(), words(debug)].concat(), whole.as_bytes())?;
    let for_source = Options { target: Some(compiler.target), flags, ..Options::default() };
    for (input, options) in
        [(Input::text("a.c", source), for_source), (Input::text("a.o", object.clone()), Options::default())]
    {
        let read = json(&found("s", input, &options)?, probe::value_in(probe::blocks(&object)[&0]))?;
        ensure!(read == expected, "on {target} with {debug} {:?}: {read}", options.flags);
    }
    Ok(())
}

#[test]
fn enums_and_strings_in_every_format_of_debug_info() -> Result<()> {
    let source =
        "enum level { LOW = -300, HIGH = 70000, ALSO_HIGH = 70000 }; typedef enum { NO, YES } answer;
        struct s { enum level levels[3]; answer sure : 2; char text[6]; char sign; };";
    let expected = r#"{"levels": ["LOW","HIGH",5], "sure": "YES", "text": "abc", "sign": -2}"#;
    let builds = [
        ("x86_64-linux-gnu", "-gdwarf-2 -gstrict-dwarf"),
        ("x86_64-linux-gnu", "-gdwarf-4 -fdebug-types-section"),
        ("mips-linux-gnu", "-gdwarf-5"),
        ("arm64-apple-macos", "-g"),
        ("x86_64-pc-windows-msvc:clang", "-gcodeview -g"),
        ("bpfeb-unknown-none", "-g -Xclang -debug-info-kind=limited"),
    ];
    let values = r#"{LOW, HIGH, 5}, YES, "abc", -2"#;
    builds
        .into_iter()
        .try_for_each(|(target, debug)| stores(target, ["", debug], source, values, expected))?;

    let script = "$CC --target=bpfel -g -c a.c -o a.o && llvm-objcopy-19 --dump-section .BTF=btf a.o";
    let build = Build::new(&[("a.c", &format!("{source} struct s value;"))], CLANG, script)?;
    for (name, bytes, expected) in [("level", -300i32, "\"LOW\""), ("answer", 1, "\"YES\"")] {
        let read = json(&found(name, build.input("btf"), &Options::default())?, &bytes.to_le_bytes())?;
        ensure!(read == expected, "BTF's {name} reads as {read}");
    }
    Ok(())
}

#[test]
fn flags_and_attributes_that_change_what_bits_mean() -> Result<()> {
    let (source, values) = ("struct s { long double x; char c; };", "-1.000000000000000001e-30L, 200");
    let builds = [
        ("x86_64-linux-gnu", "-mlong-double-128", -56),
        ("x86_64-linux-gnu", "-funsigned-char", 200),
        ("powerpc64le-linux-gnu", "-mabi=ieeelongdouble -fsigned-char", -56),
        ("powerpc64le-linux-gnu", "-mabi=ibmlongdouble", 200),
    ];
    for (target, flags, c) in builds {
        stores(
            target,
            [flags, "-g"],
            source,
            values,
            &format!(r#"{{"x": -1.000000000000000001e-30, "c": {c}}}"#),
        )?;
    }
    let reversed = r#"struct inner { short own; };
        struct __attribute__((scalar_storage_order("big-endian"))) s { int a[2]; float f; enum { E = 9 } e; struct inner i; };"#;
    let expected = r#"{"a": [1,-2], "f": 0.5, "e": "E", "i": {"own": 3}}"#;
    stores("x86_64-linux-gnu", ["", "-g"], reversed, "{1, -2}, 0.5, E, {3}", expected)
}

#[test]
fn a_class_with_virtual_bases() -> Result<()> {
    let classes = "struct Top { int t = 1; }; struct Left : virtual Top { short l = 2; }; struct Right : virtual Top { char r = 3; };
        namespace n { enum class Mode : signed char { Off = -1 }; } struct Both : Left, Right { n::Mode mode = n::Mode::Off; };";
    let program = format!(
        "#include <stdio.h>\n{classes} int main() {{ static Both both; fwrite(&both, sizeof both, 1, stdout); }}"
    );
    let build = Build::new(&[("a.cpp", &program)], "g++", "$CC a.cpp && ./a.out > bytes")?;
    let decoder = found("Both", Input::text("a.cpp", classes), &Options::default())?;
    let read: serde_json::Value =
        serde_json::from_str(&json(&decoder, &std::fs::read(build.path("bytes"))?)?)?;
    let values = serde_json::json!([
        read["Top"]["t"],
        read["Left"]["l"],
        read["Right"]["r"],
        read["mode"],
        read["Left"].get("Top")
    ]);
    ensure!(values == serde_json::json!([1, 2, 3, "Off", null]), "{read}");
    Ok(())
}

fn random_conversion(rng: &mut fastrand::Rng, length: &str, letters: &str) -> String {
    let letter = rng.choice(letters.chars().collect::<Vec<_>>()).unwrap_or_default();
    let allowed = match letter {
        's' => "-",
        'd' | 'i' | 'u' => "-+ 0",
        // glibc drops the zeros that `%#g` should keep where rounding carries into a new digit.
        'g' | 'G' => "-+ 0",
        _ => "-+ 0#",
    };
    let flags: String = allowed.chars().filter(|_| rng.u8(..4) == 0).collect();
    let width = if rng.bool() { rng.u8(1..30).to_string() } else { String::new() };
    let precision = if rng.bool() { format!(".{}", rng.u8(..30)) } else { String::new() };
    format!("%{flags}{width}{precision}{length}{letter}")
}

#[test]
fn printf_prints_what_the_c_library_does() -> Result<()> {
    let header = "struct row { signed char c; unsigned short h; int i; long l; float f; double d; long double w; char s[12]; };";
    let members = [
        ("hh", "dixu"),
        ("", "duoX"),
        ("", "diuoxX"),
        ("l", "diuox"),
        ("", "fFeEgG"),
        ("l", "feEgGaA"),
        ("L", "feEgG"),
        ("", "s"),
    ];
    let mut rng = fastrand::Rng::with_seed(seed()?);
    let formats: Vec<_> = (0..300)
        .map(|_| members.map(|(length, letters)| random_conversion(&mut rng, length, letters)).join("|"))
        .collect();
    let mut program = format!("#include <stdio.h>\n{header} struct row rows[] = {{");
    for special in
        ["0.0", "-0.0", "1.0 / 0", "-1.0 / 0", "__builtin_nan(\"\")", "0.5", "2.5", "999999.5", "1e-5"]
    {
        write!(program, "{{0, 0, 0, 0, {special}, {special}, {special}, \"\"}},")?;
    }
    for _ in 0..20 {
        let (bits, real) = (rng.u64(..) >> rng.u8(..8), format!("{}7e{}L", rng.f64() - 0.5, rng.i8(-12..24)));
        write!(
            program,
            "{{{bits}u, {bits}u, {bits}u, {bits}u, {real}, {real}, {real}, \"{}\"}},",
            &"eleven char"[rng.usize(..11)..]
        )?;
    }
    program += "}; int main(void) { fwrite(rows, sizeof rows, 1, stderr);";
    for format in &formats {
        write!(
            program,
            "for (struct row *r = rows; r < (&rows)[1]; r++) printf(\"{format}\\n\", r->c, r->h, r->i, r->l, r->f, r->d, r->w, r->s);"
        )?;
    }
    let build = Build::new(&[("a.c", &(program + "}"))], "", "")?;
    let (theirs, rows) =
        (build.run("gcc", "$CC -w a.c && ./a.out 2> rows")?, std::fs::read(build.path("rows"))?);
    let (decoder, mut theirs) =
        (found("row", Input::text("row.h", header), &Options::default())?, theirs.lines());
    for format in &formats {
        for line in printed(Printf::new(&decoder, format).map_err(anyhow::Error::msg)?, &rows)?.lines() {
            let expected = theirs.next().unwrap_or_default();
            ensure!(line == expected, "{format} gives\n{line}\nand not\n{expected}");
        }
    }
    ensure!(theirs.next().is_none(), "padmap prints too few lines");
    Ok(())
}

#[test]
fn the_dumps_of_real_tools_read_back() -> Result<()> {
    let tools = [
        "xxd",
        "xxd -a",
        "xxd -u -g1 -c7",
        "xxd -p",
        "xxd -i",
        "hexdump -C",
        "hexdump -Cv",
        "od -tx1",
        "od -Ax -tx1z",
        "od -An -v -tx1",
    ];
    let (mut rng, build) = (fastrand::Rng::with_seed(seed()?), Build::new(&[], "", "")?);
    for _ in 0..40 {
        // Characters that look like digits, frames and spaces, and runs that make a `*`.
        let run = |_| match rng.u8(..4) {
            0 => vec![rng.choice([0, b' ', b'a']).unwrap_or(0); rng.usize(1..70)],
            1 => (0..rng.usize(1..20)).map(|_| rng.u8(..)).collect(),
            _ => (0..rng.usize(1..20)).filter_map(|_| rng.choice(*b"0123abcdef  |*:><")).collect(),
        };
        let bytes: Vec<u8> = (0..4).flat_map(run).collect();
        std::fs::write(build.path("bytes"), &bytes)?;
        for tool in tools {
            let dump = build.run("", &format!("LC_ALL=C {tool} bytes"))?;
            for text in [dump.clone(), format!("\u{feff}$ {tool} bytes\n{dump}").replace('\n', "\r\n  ")] {
                let mut read = Vec::new();
                from_hex(text.as_bytes())
                    .map_err(|why| anyhow::anyhow!("{why}:\n{text}"))?
                    .read_to_end(&mut read)?;
                ensure!(read == bytes, "this reads as {read:02x?}:\n{text}");
            }
        }
    }
    Ok(())
}
