//! C++ classes through the commands. The numbers are those of G++ 12 and Clang 19; the lab holds many more against them.

use serde_json::json;

use crate::{LINUX, Run, folder, run_line};

const MSVC: &str = "x86_64-pc-windows-msvc";

fn on(command: &str, source: &str) -> Run {
    run_line(&folder(&[("a.cpp", source)]), &format!("{command} a.cpp"))
}

fn show(target: &str, source: &str) -> Run {
    on(&format!("show --format json -t {target}"), source)
}

const DIAMOND: &str = "struct V { virtual void f(); short bus; }; struct L : virtual V { char l; }; struct R : virtual V { char r; };
    struct D : L, R { D(); void f() override; char d; };";

#[test]
fn bases_and_hidden_pointers_are_fields() {
    let roles = |run: &Run| {
        run.record("D")["fields"]
            .as_array()
            .unwrap()
            .iter()
            .map(|field| field["role"].as_str().unwrap_or("-").to_owned())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let (itanium, microsoft) = (show(LINUX, DIAMOND).succeeds(), show(MSVC, DIAMOND).succeeds());
    assert_eq!(
        (itanium.layout("D"), roles(&itanium)),
        ("48/8: 0 16 25 32".to_owned(), "base base - virtual-base".to_owned())
    );
    assert_eq!(
        (microsoft.layout("D"), roles(&microsoft)),
        ("64/8: 0 16 32 44 48".to_owned(), "base base - vtordisp virtual-base".to_owned())
    );
    assert_eq!(microsoft.record("L")["fields"][0]["role"], "vbptr");
}

#[test]
fn the_rule_for_tail_padding_depends_on_the_compiler() {
    let source = "class Hidden { int i; char c; }; struct A : Hidden { char d; };
        struct E {}; struct Handle { int i; char c; [[no_unique_address]] E e; }; struct B : Handle { char d; };";
    let sizes = |target| ["A", "B"].map(|name| show(target, source).succeeds().record(name)["size"].clone());
    assert_eq!(
        [LINUX, "x86_64-linux-gnu:clang", "arm64-apple-ios", MSVC].map(sizes),
        [[8, 8], [8, 12], [12, 12], [12, 12]].map(|row| row.map(|size| json!(size)))
    );
    let text = on(&format!("show --explain --type A -t {LINUX}"), source).succeeds().stdout;
    assert!(text.contains("no POD here, so it takes 5 of its 8 bytes"), "{text}");
    assert!(
        on("compare -t x86_64-linux-gnu -t arm64-apple-ios --type A", source).stdout.contains("tail padding")
    );
}

#[test]
fn every_picture_and_explanation_can_be_made() {
    for (target, options) in [LINUX, MSVC].into_iter().flat_map(|target| {
        ["--map --explain --expand", "--format html", "--format svg", "--format csv", "--explain --lang zh"]
            .map(|options| (target, options))
    }) {
        assert!(
            on(&format!("show {options} -t {target}"), DIAMOND).succeeds().stdout.contains("vptr"),
            "{options}"
        );
    }
}

#[test]
fn a_template_is_instantiated_on_request() {
    let source = "namespace n { template <class T, int N = 2> struct Ring { T items[N]; short head; }; using Bytes = Ring<char, 3>; }";
    let sizes = |name: &str| {
        let run = crate::run_in(
            folder(&[("a.h", source)]).path(),
            &["a.h", "--format", "json", "--type", name, "-t", LINUX],
            b"",
        )
        .succeeds();
        (run.names("records").join(" "), run.json()["records"][0]["size"].clone())
    };
    assert_eq!(sizes("n::Ring<char,5>"), ("n::Ring<char, 5>".to_owned(), json!(8)));
    assert_eq!(sizes("n::Ring<const char *>"), ("n::Ring<const char *>".to_owned(), json!(24)));
    assert_eq!(sizes("n::Bytes"), ("n::Ring<char, 3>".to_owned(), json!(6)));
}

#[test]
fn the_library_is_named_and_is_known_only_as_far_as_there_is_evidence() {
    let source = "#include <array>\n#include <string>\nstruct Named { std::string name; char c; }; struct Plain { std::array<short, 3> a; };";
    let library = |run: Run| (run.json()["library"].clone(), run.layout("Named"));
    assert_eq!(library(show(LINUX, source).succeeds()), (json!("libstdc++"), "40/8: 0 32".to_owned()));
    assert_eq!(
        library(show("arm64-apple-macos", source).succeeds()),
        (json!("libc++"), "32/8: 0 24".to_owned())
    );
    assert_eq!(show(MSVC, source).fails_with("no model of 'std::string'").layout("Plain"), "6/2: 0");
}

#[test]
fn what_is_beyond_it_is_refused_with_the_cure() {
    let cases = [
        "constexpr int f(int n) { int m = n; return m; } struct t { char c[f(2)]; };",
        "constexpr int f(int) { return 1; } constexpr int f(long) { return 2; } struct t { char c[f(1L)]; };",
        "constexpr int f(int) { return 1; } namespace n { enum e { x }; constexpr int f(e) { return 3; } } struct t { char c[f(n::x)]; };",
        "template <class> struct a { static constexpr int f() { return 1; } }; template <> constexpr int a<int>::f() { return 3; } struct t { char c[a<int>::f()]; };",
        "enum e { x = 1 }; constexpr int operator+(e, int) { return 7; } struct t { char c[x + 1]; };",
        "struct s { char c[3]; short operator&(); }; extern s v; struct t { char c[sizeof(&v)]; };",
        "template <class> struct a { template <class> struct b { char c; }; }; template <class U> template <class V> struct a<U>::b<V *> { U u; }; struct t { a<long>::b<int *> m; };",
        "template <class> struct __attribute__((aligned(16))) a; template <class> struct a { char c; }; struct t { a<int> m; };",
        "struct t { Q_OBJECT\npublic: int i; };",
        "struct t { Q_OBJECT\n t(); int i; };",
        "struct t { DECLARE_MEMBERS(t)\n void f(); };",
        "struct t : Unknown { int i; };",
        "template <class> struct e { char c; }; template <> struct e<int> { int i; }; struct t { e<Unknown> m; };",
        "template <class, class = void> struct d { char c; }; template <class T> struct d<T, decltype(T().f(), void())> { int i; }; struct u { void f(); }; struct t { d<u> m; };",
        "template <class> struct c { char c1; }; template <class T> requires (sizeof(T) > 1) struct c<T> { int i; }; struct t { c<char> m; };",
        "template <int N> struct r { r<N + 1> next; }; struct t { r<0> m; };",
        "#include <regex>\nstruct t { std::regex r; };",
        "struct t { int i };",
    ];
    for source in cases {
        let run = show(LINUX, &format!("{source}\nstruct sound {{ int i; }};")).fails_with("--compiler");
        assert_eq!(
            (run.names("unresolved"), run.layout("sound")),
            (vec!["t".to_owned()], "4/4: 0".to_owned()),
            "{source}"
        );
    }
    on("show --compiler no-such-compiler", "struct t {};").fails_with("cannot be run");
}

#[test]
fn optimize_fills_a_tail_and_leaves_hidden_fields_out() {
    let source = "struct B { virtual ~B(); int i; }; struct s : B { double d; int n; };";
    let record = on(&format!("optimize --format json -t {LINUX}"), source).succeeds().record("s");
    assert_eq!(
        (&record["size"], &record["best_size"], &record["order"]),
        (&json!(32), &json!(24), &json!(["n", "d"]))
    );
}

/// The new text, or why there is none.
fn rewritten(source: &str, flags: &str) -> Result<String, String> {
    let project = folder(&[("a.cpp", source)]);
    let record =
        run_line(&project, &format!("optimize a.cpp --write --format json --type s -t {LINUX} -- -w{flags}"))
            .succeeds()
            .record("s");
    let new = std::fs::read_to_string(project.path().join("a.cpp")).unwrap();
    if new == source { Err(record["reason"].to_string()) } else { Ok(new) }
}

#[test]
fn members_move_round_what_stays() {
    let class = |[a, b, c]: [&str; 3]| {
        format!(
            "#include <map>\nclass s {{\npublic:\n  int id;\n  s() {{}}\nprivate:\n  {a}\n  int get() const {{ return 1; }} // stays\n  {b}\n  static int n;\n  {c}\n  long last;\n}};\nint all[] = {{ 1, 2 }};"
        )
    };
    let members = ["std::map<int, int> m; // m", "char a = 1;", "double d{0};"];
    assert_eq!(rewritten(&class(members), ""), Ok(class([members[1], members[0], members[2]])));
}

#[test]
fn rewriting_declines_what_depends_on_the_order() {
    let with =
        |inside: &str, after: &str| format!("struct s {{ char a; double b; char c; {inside} }};\n{after}");
    let cases = [
        (with("", "s v{1, 2, 3};"), "", "braces"),
        (with("", "void f(s) {} void g() { f({1, 2}); }"), "", "braces"),
        (with("", "s v = { .a = 1, .b = 2 };"), " -std=c++20", "braces"),
        (with("", "s v(1, 2);"), " -std=c++20", "parentheses"),
        (with("", "double f(s v) { auto &[a, b, c] = v; return b; }"), "", "structured binding"),
        (with("auto operator<=>(const s &) const = default;", ""), " -std=c++20", "comparison"),
        (with("s() : a(1), b(a), c(b) {}", ""), "", "constructor"),
        (with("s();", "s::s() : b(1), c(b) {}"), "", "constructor"),
        ("struct s { char a = 1; double b = a; char c; };".to_owned(), "", "initialiser"),
        (
            "struct c { c() {} char x; }; struct d { ~d() {} double x; }; struct s { c a; d b; c e; };"
                .to_owned(),
            "",
            "constructed",
        ),
        ("struct s { char a; private: double b; public: char c; };".to_owned(), "", "label"),
        (with("", "char f(s &v) { return reinterpret_cast<char &>(v); }"), "", "bytes"),
        (with("void elsewhere();", ""), "", "outside the project"),
    ];
    for (source, flags, why) in cases {
        assert!(
            rewritten(&source, flags).is_err_and(|given| given.contains(why)),
            "{source}: {:?}",
            rewritten(&source, flags)
        );
    }
}

#[test]
fn diff_sees_bases_and_virtual_functions() {
    let project = folder(&[
        ("a.cpp", "struct s { void f(); int i; };"),
        ("b.cpp", "struct s { virtual void f(); int i; };"),
    ]);
    let run = run_line(&project, &format!("diff a.cpp b.cpp -t {LINUX}"));
    assert!(
        run.status == 1 && run.stdout.contains(".i moved: from 0 to 8, because `(vptr)` was added"),
        "{}",
        run.stdout
    );
}
