//! Source as people save it.

use crate::{LINUX, folder, run, run_in, show};

const CLEAN: &str = "// note\n#define WIDTH \\\n  3\n#pragma pack(2)\nstruct t {\n  char c[WIDTH]; /* note */\n  int i;\n};\n";

#[test]
fn encodings_and_line_ends_change_nothing() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let commented = |note: &[u8]| CLEAN.split("note").map(str::as_bytes).collect::<Vec<_>>().join(note);
    let variants: [Vec<u8>; 12] = [
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace("\\\n", "\\  \n").into(),
        CLEAN.trim_end().into(),
        format!("\u{FEFF}{CLEAN}\u{1A}").into(),
        CLEAN.replace(' ', "\u{A0}").replace("\n#", "\n\u{3000}#").into(),
        CLEAN.bytes().map(|byte| if byte == b' ' { 0xA0 } else { byte }).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        commented(b"\xB6\xD4\xC6\xEB"),
        commented(b"gr\xF6\xDFe"),
        commented("对齐".as_bytes()),
    ];
    let clean = show(LINUX, CLEAN).succeeds();
    assert_eq!(clean.layout("t"), "8/2: 0 4");
    for variant in variants {
        assert_eq!(show(LINUX, &variant).succeeds().stdout, clean.stdout, "{}", variant.escape_ascii());
    }
}

#[test]
fn what_is_ambiguous_is_named() {
    show(LINUX, b"struct t {\n  char c; // \xD5\x5C\n  int i;\n};").fails_with("second byte is a backslash");
    show(LINUX, CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .fails_with("byte-order mark");
    show(LINUX, b"struct \xD1\xA7\xC9\xFA { int i; };").fails_with("UTF-8");
}

#[test]
fn names_may_be_chinese_however_they_are_spelled() {
    assert_eq!(
        show(LINUX, "typedef int 年龄; struct 学生 { char 性别; \\u5e74\\u9f84 岁; };")
            .succeeds()
            .layout("学生"),
        "8/4: 0 4"
    );
}

#[test]
fn several_inputs_list_a_shared_record_once() {
    let project = folder(&[
        ("my dir/shared.h", "struct shared { int i; };"),
        ("my dir/a.c", "#include \"shared.h\"\nstruct a { int i; };"),
        ("my dir/B.H", "#include \"shared.h\"\nstruct b { struct shared s; };"),
    ]);
    let run = run_in(project.path(), &["my dir/a.c", "my dir/B.H", "--format", "json", "-t", LINUX], b"")
        .succeeds();
    assert_eq!(run.names("records"), ["shared", "a", "b"]);
}

#[test]
fn an_input_that_is_no_source_is_refused() {
    run(&["absent.h"], "").fails_with("cannot read absent.h");
    run(&["-"], b"\x7fELF\x02\x01").fails_with("cut short");
}

#[test]
fn preprocessed_input_keeps_its_files() {
    let source = "# 1 \"main.c\"\n# 1 \"lib.h\" 1 3\nstruct lib { int i; };\n# 1 \"own.h\" 1\nvoid f(void) { struct hidden { int i; }; }\n\
                  # 7 \"main.c\" 2\n# 9 \"main.c\" 2\nvoid g(void) { struct local { int i; }; }";
    let run = show(LINUX, source).succeeds();
    assert_eq!(run.names("records"), ["local"]);
    assert_eq!(run.record("local")["location"], serde_json::json!({ "file": "main.c", "line": 9 }));
}
