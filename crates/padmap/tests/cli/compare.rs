//! `compare` and `asserts`. The live suite compiles the assertions.

use serde_json::Value;

use crate::{LINUX, Run, run};

const I686: &str = "i686-linux-gnu";
const MIPS: &str = "mips-linux-gnu";
const MSVC: &str = "x86_64-pc-windows-msvc";

fn compare(source: &str, targets: &[&str], more: &[&str]) -> Run {
    let targets: Vec<_> = targets.iter().flat_map(|target| ["-t", target]).collect();
    run(&[&["compare", "-"], &targets[..], more].concat(), source)
}

#[test]
fn each_kind_of_difference_counts_and_has_its_cause() {
    for (source, targets, cause) in [
        (
            "struct t { int a; long long b; };",
            [I686, MIPS],
            "offset: `long long` aligns to 4 on i686 and 8 on mips",
        ),
        (
            "struct t { long long b; };",
            [I686, LINUX],
            "alignment: `long long` aligns to 4 on i686 and 8 on x86_64",
        ),
        ("struct t { long a; char b; };", [I686, LINUX], "offset: it follows from `a`"),
        (
            "struct t { long long pad; long a; };",
            [LINUX, MSVC],
            "size: `long` is 8 bytes on gcc and 4 bytes on msvc",
        ),
        (
            "struct t { double d; char c; };",
            [I686, "i686-pc-windows-msvc"],
            "it is rounded up to a multiple of 8",
        ),
        (
            "union t { long l; char c[9]; };",
            [I686, LINUX],
            "size: on i686 it is rounded up to a multiple of 4",
        ),
        (
            "struct t { long long l; enum { A } e; };",
            ["arm-none-eabi", I686],
            "also, on arm it is rounded up to a multiple of 8",
        ),
        (
            "struct t { int i; enum { A } e; char c; long long l; };",
            ["arm-none-eabi", I686],
            "offset: it follows from `e`; also, `long long` aligns",
        ),
        (
            "struct t { long a; _Alignas(8) int b; void *p; char c; };",
            [I686, LINUX],
            "offset: it follows from `p`\n",
        ),
        (
            "struct t { unsigned char on : 1; };",
            [I686, MIPS],
            "bit order: a byte's first bit is the lowest on i686",
        ),
        ("struct t { char a : 1; int b : 1; };", [LINUX, MSVC], "on msvc it opens a new unit"),
        (
            "struct t { enum e { A } e; };",
            ["arm-none-eabi", "arm-none-eabi:clang"],
            "`enum e` is 1 byte on gcc and 4 bytes on clang",
        ),
        (
            "#pragma pack(2)\nstruct t { char c; _Alignas(8) int i; };",
            [LINUX, MSVC],
            "2 (by `#pragma pack(2)` at <stdin>:1) on gcc",
        ),
        ("struct t { int a;\n#ifdef _WIN32\nchar b[0];\n#endif\n};", [LINUX, MSVC], "it is no member on gcc"),
        ("#ifdef _WIN32\nstruct t { int a; };\n#endif", [LINUX, MSVC], "does not define it on gcc"),
        (
            "struct i { char on : 1; }; struct t { struct i all[2]; };",
            [I686, MIPS],
            "inside: the members of `struct i[2]` lie differently",
        ),
    ] {
        let run = compare(source, &targets, &["--type", "t"]);
        assert!(run.stdout.contains(cause), "no '{cause}' in\n{}{}", run.stdout, run.stderr);
        assert_eq!(run.status, 1, "{source}");
    }
}

#[test]
fn only_differences_are_shown_unless_asked() {
    let source = "struct same { int i; }; struct other { int first; long l; };";
    let text = compare(source, &[I686, LINUX], &[]).stdout;
    assert!(
        !text.contains("same") && !text.contains(".first") && text.contains("1 of 2 records differs"),
        "{text}"
    );
    let full = compare(source, &[I686, LINUX], &["--full"]).stdout;
    assert!(full.contains("struct same is the same") && full.contains(".first"), "{full}");
}

#[test]
fn byte_order_is_stated_but_counts_only_on_request() {
    let source = "struct t { int i; unsigned whole : 16; };";
    assert!(compare(source, &[I686, MIPS], &[]).succeeds().stdout.contains("big-endian on mips"));
    assert_eq!(compare(source, &[I686, MIPS], &["--byte-order"]).status, 1);
    compare("struct t { char c[4]; };", &[I686, MIPS], &["--byte-order"]).succeeds();
}

#[test]
fn all_targets_are_grouped_by_layout() {
    let json = compare("struct t { char c; void *p; };", &["all"], &["--format", "json"]).json();
    let columns = json["records"][0]["columns"].as_array().unwrap();
    let layouts: Vec<_> =
        columns.iter().map(|column| format!("{}/{}", column["size"], column["align"])).collect();
    assert_eq!(layouts, ["16/8", "8/4", "6/2", "3/1", "4/2"]);
    let grouped: usize = columns.iter().map(|column| column["targets"].as_array().map_or(0, Vec::len)).sum();
    assert_eq!((grouped, &json["same"]), (padmap::Target::all().count(), &Value::Bool(false)));
}

#[test]
fn a_record_that_one_target_cannot_settle_is_an_error() {
    let run = compare("struct t { __int128 i; }; struct sound { long l; };", &[I686, LINUX], &[])
        .fails_with("has no '__int128'");
    assert!(run.stdout.contains("unresolved on i686") && run.stdout.contains("struct sound differs"));
    compare("", &[LINUX], &[]).fails_with("two or more targets");
}

#[test]
fn asserts_names_nothing_private() {
    let source =
        "class c { int hidden; struct inner { int i; }; union { int veiled; }; public: int shown; };";
    let text = run(&["asserts", "-", "-x", "c++", "-t", LINUX], source).succeeds().stdout;
    let asserted: String = text.lines().filter(|line| line.starts_with("PADMAP_ASSERT")).collect();
    assert!(
        asserted.contains("shown")
            && !["hidden", "inner", "veiled"].iter().any(|name| asserted.contains(name)),
        "{text}"
    );
}

#[test]
fn asserts_refuses_targets_that_no_macro_tells_apart() {
    let source = "#include <stdint.h>\nstruct t { int_fast16_t i; };";
    run(&["asserts", "-", "-t", LINUX, "-t", "x86_64-linux-musl", "--", "--sysroot=nowhere"], source)
        .fails_with("tells them apart");
}
