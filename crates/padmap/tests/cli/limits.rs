//! Past a limit comes a short message, and no crash.

use crate::{LINUX, folder, run, run_in, show};

fn doubling(first: &str, step: impl Fn(usize) -> String) -> String {
    (1..=60).fold(format!("{first}\n"), |text, level| text + &step(level) + "\n")
}

#[test]
fn deep_nesting_is_refused() {
    let deep = |open: &str, middle: &str, close: &str| {
        format!("{}{middle}{}", open.repeat(20_000), close.repeat(20_000))
    };
    for source in [
        format!("char a[{}];", deep("(", "1", ")")),
        format!("char a[{}];", deep("sizeof -", "1", "")),
        format!("char a[{}];", deep("1 ? 1 : ", "1", "")),
        format!("#if {}\n#endif", deep("(", "1", ")")),
        format!("int {};", deep("(*", "p", ")")),
        format!("void f(void) {}", deep("{", "", "}")),
        format!("void f(void) {{ {} }}", deep("for (;;) ", ";", "")),
        deep("struct { ", "int i;", "} m;"),
        format!("#define F(x) x\n{}", deep("F(", "", ")")),
        format!("int i = {};", deep("__has_attribute(", "", ")")),
    ] {
        let run = show(LINUX, &source);
        assert!(
            run.status == 2 && run.stderr.contains("more than") && run.stderr.len() < 20_000,
            "{}: {}",
            &source[..40],
            run.stderr
        );
    }
    assert_eq!(
        show(LINUX, format!("struct t {{ char a[{}2{}]; }};", "(".repeat(900), ")".repeat(900)))
            .succeeds()
            .layout("t"),
        "2/1: 0"
    );
}

#[test]
fn runaway_macros_and_includes_are_refused() {
    let tokens = doubling("#define A0 ;", |level| format!("#define A{level} A{0} A{0}", level - 1)) + "A60";
    show(LINUX, tokens).fails_with("expansion takes more than");
    let pasted =
        doubling("#define P0(x) x", |level| format!("#define P{level}(x) P{}(x##x)", level - 1)) + "P60(a)";
    show(LINUX, pasted).fails_with("makes a token of more than");
    let repeated = doubling("#define A0", |level| format!("#define A{level} A{0} A{0}", level - 1))
        + &"A23 ".repeat(3000);
    show(LINUX, repeated).fails_with("tokens in all");
    show(LINUX, "R\"a(\n".repeat(100_000)).fails_with("raw string is never closed");
    let project = folder(&[("self.h", "#include \"self.h\"\n#include \"self.h\"")]);
    run_in(project.path(), &["self.h"], b"").fails_with("include itself");
    #[cfg(unix)]
    show(LINUX, "#include \"/dev/zero\"").fails_with("not a regular file");
}

#[test]
fn runaway_records_are_refused() {
    let records =
        |first| doubling(first, |level| format!("struct s{level} {{ struct s{} a, b; }};", level - 1));
    show(LINUX, records("struct s0 { char c; };")).fails_with("larger than");
    run(&["-", "--expand"], records("struct s0 {};")).fails_with("give --expand a depth");
}

#[test]
fn runaway_classes_are_refused() {
    let chain: String =
        (1..2000).map(|level| format!("struct s{level} : virtual s{} {{}};", level - 1)).collect();
    for source in [
        format!(
            "template <class> struct r {{}}; struct t {{ {}int{} m; }};",
            "r<".repeat(20_000),
            ">".repeat(20_000)
        ),
        "template <class... T> struct r { r<T..., T...> next; }; struct t { r<int> m; };".to_owned(),
        format!("struct s0 {{ int i; }}; {chain}"),
    ] {
        run(&["-", "-x", "c++", "--type", "t", "--type", "s1999"], source).fails_with("more than");
    }
}

#[test]
fn errors_are_capped_and_hold_no_control_characters() {
    let run = show(LINUX, "#line 1 \"\x1b[31m\"\n".to_owned() + &"#error \x1b]0;title\x07\n".repeat(500))
        .fails_with("470 more errors");
    assert!(!run.stderr.contains(['\x1b', '\x07']));
}
