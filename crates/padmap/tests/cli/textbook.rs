//! The layouts with which alignment is usually taught.

use crate::{run, show};

pub const WINDOWS: &str = "i686-pc-windows-msvc";
pub const LINUX_32: &str = "i686-unknown-linux-gnu";
const BOTH: &[&str] = &[WINDOWS, LINUX_32];
const IOS: &[&str] = &["arm64-apple-ios"];

/// Each defines `t`.
pub const LAYOUTS: &[(&str, &[&str], &str)] = &[
    ("struct t { int a; char b[3]; int c; };", BOTH, "12/4: 0 4 8"),
    ("struct t { char a; int b; };", BOTH, "8/4: 0 4"),
    ("struct t { int a; char b; char c; };", BOTH, "8/4: 0 4 5"),
    ("struct t { char a; int b; char c; };", BOTH, "12/4: 0 4 8"),
    ("struct t { char a; char b; int c; };", BOTH, "8/4: 0 1 4"),
    ("struct { int a; char b; int c; } t;", BOTH, "12/4: 0 4 8"),
    ("struct t { char a[5]; int b; };", BOTH, "12/4: 0 8"),
    ("struct t { char a; double b; char c; };", &[WINDOWS], "24/8: 0 8 16"),
    ("struct t { char a; double b; char c; };", &[LINUX_32], "16/4: 0 4 12"),
    ("struct t { char a; short b; float c; char d; };", BOTH, "12/4: 0 2 4 8"),
    ("#pragma pack(1)\nstruct t { char a; short b; float c; char d; };", BOTH, "8/1: 0 1 3 7"),
    ("#pragma pack(2)\nstruct t { char a; short b; float c; char d; };", BOTH, "10/2: 0 2 4 8"),
    ("#pragma pack(8)\nstruct t { char a; short b; float c; char d; };", BOTH, "12/4: 0 2 4 8"),
    ("#pragma pack(1)\nstruct t { char a; int b; char c; };", BOTH, "6/1: 0 1 5"),
    ("struct t { double a; char b; int c; char d; };", IOS, "24/8: 0 8 12 16"),
    ("struct t { char a; char b; int c; double d; };", IOS, "16/8: 0 1 4 8"),
    ("struct t { char a; char b; struct inner { char x; double y; char z; } c; };", IOS, "32/8: 0 1 8"),
    ("struct t { int a:8; int b:2; int c:6; };", BOTH, "4/4: 0 1 1.2"),
    ("union t { char a[5]; int b; };", BOTH, "8/4: 0 0"),
    ("struct t { char a; int b; } __attribute__((packed));", &[LINUX_32], "5/1: 0 1"),
    ("struct t { char a; int b; } __attribute__((aligned(16)));", &[LINUX_32], "16/16: 0 4"),
];

#[test]
fn layouts() {
    for (source, targets, expected) in LAYOUTS {
        for target in *targets {
            assert_eq!(show(target, source).succeeds().layout("t"), *expected, "{source} on {target}");
        }
    }
}

#[test]
fn rounding_a_size_up_to_a_whole_int() {
    for (n, expected) in [("-Dn=char", "4\n"), ("-Dn=double", "8\n")] {
        let expression = "(sizeof(n) + sizeof(int) - 1) & ~(sizeof(int) - 1)";
        assert_eq!(run(&["eval", expression, n, "-t", LINUX_32], "").succeeds().stdout, expected);
    }
}

#[test]
fn eval_uses_the_targets_widths_and_the_inputs_names() {
    let eval = |expression, target| run(&["eval", expression, "-t", target], "").succeeds().stdout;
    assert_eq!(eval("-1u", "avr-none"), "65535\n");
    assert_eq!(eval("-1L < 1u", "x86_64-pc-windows-msvc"), "0\n");
    assert_eq!(eval("-1L < 1u", "arm64-apple-macos"), "1\n");
    assert_eq!(eval("(unsigned __int128)-1", "arm64-apple-macos"), format!("{}\n", u128::MAX));
    assert_eq!(eval("sizeof(size_t) + INT8_MAX + 0.5", "wasm32-unknown-unknown"), "131.5\n");

    let source = "#define N 3\nstruct s { char a; double b[N]; };";
    assert_eq!(run(&["eval", "sizeof(struct s) - N", "-", "-t", LINUX_32], source).succeeds().stdout, "25\n");
    for (expression, cause) in [
        ("1 / 0", "division by zero"),
        ("1 << 40", "shift count"),
        ("sizeof(foo_t)", "'foo_t'"),
        ("1 +", "expected"),
    ] {
        assert_eq!(run(&["eval", expression, "-t", LINUX_32], "").fails_with(cause).stdout, "");
    }
}
