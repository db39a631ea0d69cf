//! `show --explain`.

use serde_json::json;
use snapbox::{assert_data_eq, file};

use crate::textbook::{LAYOUTS, LINUX_32};
use crate::{LINUX, folder, run, run_in, show_with};

fn textbook(lang: &str) -> String {
    let explained = |(source, targets, _): &(&str, &[&str], &str)| {
        let text = run(&["-", "--explain", "--lang", lang, "--type", "t", "-t", targets[0]], source)
            .succeeds()
            .stdout;
        format!("{source}\n\n{text}\n----\n")
    };
    LAYOUTS.iter().map(explained).collect()
}

#[test]
fn the_textbook_in_english() {
    assert_data_eq!(textbook("en"), file!["snapshots/textbook.en.txt"].raw());
}

#[test]
fn the_textbook_in_chinese() {
    let text = textbook("zh");
    assert!(["对齐", "填充", "位域", "有效对齐值"].iter().all(|term| text.contains(term)));
    assert_data_eq!(text, file!["snapshots/textbook.zh.txt"].raw());
}

#[test]
fn each_rule_says_where_it_came_from() {
    let project = folder(&[
        ("leaky.h", "\n#define CACHE_ALIGNED __attribute__((aligned(64)))\n#pragma pack(push, 2)\n"),
        (
            "a.c",
            "#include \"leaky.h\"\nstruct leaked { char c; int i; };\n#pragma pack(pop)\ntypedef int loose __attribute__((aligned(2)));\n\
                 struct rest { char c; _Alignas(16) int i; int j CACHE_ALIGNED; int k __attribute__((packed)); loose l; };",
        ),
    ]);
    let text = run_in(project.path(), &["a.c", "--explain", "-t", LINUX], b"").succeeds().stdout;
    for sentence in [
        "`#pragma pack(2)` at leaky.h:3 caps it at the smaller of 4 and 2",
        "`_Alignas(16)` at a.c:5 raises it from 4 to 16",
        "`CACHE_ALIGNED` at a.c:5 raises it from 4 to 64",
        "`packed` at a.c:5 lowers it from 4 to 1",
        "set by an attribute on `loose`",
    ] {
        assert!(text.contains(sentence), "no '{sentence}' in\n{text}");
    }
    let by_flag =
        run(&["-", "--explain", "-t", LINUX, "--", "-fpack-struct=2"], "struct t { char c; int i; };").stdout;
    assert!(by_flag.contains("`-fpack-struct=2` caps it"));
}

#[test]
fn bit_fields_under_both_families_of_rules() {
    let source = "struct t { char a : 3; int b : 20; int c : 20; int : 0; char d; union { short e; }; };";
    let text =
        run(&["-", "--explain", "-t", LINUX, "-t", "x86_64-pc-windows-msvc"], source).succeeds().stdout;
    assert_data_eq!(text, file!["snapshots/bit-fields.txt"].raw());
}

#[test]
fn the_events_are_in_the_json() {
    let source = "#pragma pack(2)\nstruct t { char c; int i; };";
    assert_eq!(show_with(LINUX_32, source, &[]).record("t").get("events"), None);
    let events = show_with(LINUX_32, source, &["--explain"]).record("t")["events"].clone();
    let of_i: Vec<_> =
        events.as_array().unwrap().iter().filter(|event| event["member"] == "i").cloned().collect();
    let pragma = json!({ "text": "#pragma pack(2)", "location": { "file": "<stdin>", "line": 1 } });
    assert_eq!(
        json!(of_i),
        json!([
            { "position": 1, "member": "i", "step": "own", "align": 4 },
            { "position": 1, "member": "i", "step": "adjust", "from": 4, "to": 2, "rule": "pack", "source": pragma },
            { "position": 1, "member": "i", "step": "advance", "from_bit": 8, "to_bit": 16, "because": "alignment", "align": 2 },
            { "position": 1, "member": "i", "step": "place", "bit_offset": 16, "bit_size": 32 },
        ])
    );
}
