//! `diff`: each kind of change, its cause, and what is no change.

use crate::{LINUX, Run, folder, run_line};

fn diff(old: &str, new: &str, options: &str) -> Run {
    run_line(
        &folder(&[("old.h", old), ("new.h", new)]),
        &format!("diff old.h new.h --format json -t {LINUX}{options}"),
    )
}

/// As `what member (cause)`.
fn changes(run: &Run, record: &str) -> Vec<String> {
    let change = |change: &serde_json::Value| {
        let cause = change["cause"].as_str().map(|cause| format!(" ({cause})")).unwrap_or_default();
        format!("{} {}{cause}", change["what"].as_str().unwrap(), change["member"].as_str().unwrap_or("it"))
    };
    run.record(record)["changes"].as_array().unwrap().iter().map(change).collect()
}

#[test]
fn each_change_has_its_cause() {
    let cases: [(&str, &[&str]); 7] = [
        ("int a; int x; int b;", &["resized it (`x` was added)", "added x", "moved b (`x` was added)"]),
        ("int b;", &["resized it (`a` was removed)", "removed a", "moved b (`a` was removed)"]),
        (
            "int b; int a;",
            &["moved b (the members are in another order)", "moved a (the members are in another order)"],
        ),
        ("int a; short b;", &["resized b (its type has changed from `int` to `short`)"]),
        ("int a; float b;", &["retyped b"]),
        ("int a; unsigned b;", &["retyped b"]),
        ("int a; int c;", &["renamed c"]),
    ];
    for (members, expected) in cases {
        let run = diff("struct s { int a; int b; };", &format!("struct s {{ {members} }};"), "");
        assert_eq!((run.status, changes(&run, "s")), (1, expected.iter().map(|it| it.to_string()).collect()));
    }
}

#[test]
fn a_change_inside_is_traced() {
    let source = |members| format!("struct in {{ {members} }}; struct s {{ struct in in[2]; }};");
    let run = diff(&source("int a, b;"), &source("int a; float b;"), " --type s");
    assert_eq!(changes(&run, "s"), ["changed inside in (in struct in, `b` was retyped)"]);
}

#[test]
fn text_alone_is_no_change() {
    let new = "/* Moved. */\n\ntypedef int word;\nstruct t { int n; };\nstruct s {\n  word a;\n  char* p; // why\n  unsigned long int n; };";
    diff("struct s { int a; char *p; long unsigned n; };", new, "").succeeds();
    assert_eq!(diff("struct s { int a; };", "", "").status, 1);
}

#[test]
fn append_allows_only_growth_at_the_end() {
    let status = |members: &str| {
        diff("struct s { char a; int b; };", &format!("struct s {{ {members} }};"), " --allow append").status
    };
    assert_eq!(
        ["char a; int b; int c;", "char a, hole; int b;", "char a; long b;", "char a;"].map(status),
        [0, 1, 1, 1]
    );
}

#[test]
fn source_saved_json_and_a_binary_agree() {
    let examples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let project = folder(&[]);
    for name in ["firmware.c", "firmware.elf"] {
        std::fs::copy(examples.join(name), project.path().join(name)).unwrap();
    }
    let saved = run_line(&project, "firmware.c -t thumbv7em-none-eabi --format json").succeeds().stdout;
    std::fs::write(project.path().join("saved.json"), &saved).unwrap();
    for sides in ["firmware.c firmware.elf", "firmware.elf saved.json", "saved.json firmware.c"] {
        assert!(
            run_line(&project, &format!("diff {sides} --format json")).succeeds().json()["compared"].as_u64()
                > Some(0)
        );
    }
    std::fs::write(
        project.path().join("saved.json"),
        saved.replace("\"bit_offset\": 0", "\"bit_offset\": 8"),
    )
    .unwrap();
    assert_eq!(run_line(&project, "diff saved.json firmware.elf").status, 1);
}
