//! What `show` prints. `SNAPSHOTS=overwrite cargo test` rewrites the expected text.

use serde_json::json;
use snapbox::{assert_data_eq, file};

use crate::{LINUX, run, show, show_with};

const MIXED: &str = "\
typedef struct 点 { char 标记; double 横坐标; } point_t;
struct shape {
    unsigned visible : 1;
    unsigned : 2;
    unsigned layer : 6;
    union { int id; struct { char low; short high; }; };
    point_t corners[3];
    point_t centre;
    int (*draw)(const struct shape *, int flags[4], ...);
    struct { long unsigned int ticks; } timing;
    char name[];
};
int main(void) { union { char bytes[5]; int word; } local; }
";

#[test]
fn text() {
    assert_data_eq!(run(&["-", "-t", LINUX], MIXED).succeeds().stdout, file!["snapshots/mixed.txt"].raw());
    let expanded = run(&["-", "-t", LINUX, "--type", "shape", "--expand"], MIXED).succeeds().stdout;
    assert_data_eq!(expanded, file!["snapshots/expanded.txt"].raw());
}

#[test]
fn json() {
    let source = "typedef struct Flags { char tag; unsigned int on : 1; int : 3; union { int id; }; } flags_t;\nstruct Broken { foo_t x; };";
    let expected = json!({
        "schema": 1,
        "target": "x86_64-unknown-linux-gnu:gcc", "endian": "little", "word_size": 8, "cache_line": 64,
        "records": [{
            "name": "Flags", "kind": "struct", "aliases": ["flags_t"], "size": 8, "align": 4,
            "named_by": "tag", "location": { "file": "<stdin>", "line": 1 },
            "fields": [
                { "name": "tag", "type": "char", "bit_offset": 0, "bit_size": 8, "encoding": "signed", "character": true, "align": 1 },
                { "name": "on", "type": "unsigned int", "bit_offset": 8, "bit_size": 1, "bitfield": true,
                  "unit_size": 4, "encoding": "unsigned", "align": 4 },
                { "name": null, "type": "union", "bit_offset": 32, "bit_size": 32, "align": 4, "fields": [
                    { "name": "id", "type": "int", "bit_offset": 32, "bit_size": 32, "encoding": "signed", "align": 4 }] },
            ],
        }],
        "unresolved": [{ "name": "Broken", "kind": "struct", "reason": "unknown type 'foo_t'", "location": { "file": "<stdin>", "line": 2 } }],
    });
    assert_eq!(show(LINUX, source).json(), expected);
}

#[test]
fn a_record_takes_its_name_from_a_tag_a_typedef_or_a_variable() {
    let source = "typedef struct { char c; } *pointer_t, first_t __attribute__((aligned(8))); typedef first_t second_t;
                  struct { int i; } one, two; typedef struct { int i; } *only_pointer_t;
                  struct tag { char c; }; typedef struct tag wide_t __attribute__((aligned(16)));";
    let run = show(LINUX, source).succeeds();
    assert_eq!(run.names("records"), ["first_t", "one", "?", "tag", "wide_t"]);
    assert_eq!(run.record("first_t")["aliases"], json!(["first_t", "second_t"]));
    assert_eq!(
        [run.layout("first_t"), run.layout("tag"), run.layout("wide_t")],
        ["1/8: 0", "1/1: 0", "1/16: 0"]
    );
}

#[test]
fn records_in_functions_have_their_own_scopes() {
    let source = "struct s { char c; }; typedef char unit;
        int f(long argument) {
            struct s { long l; };
            for (short unit = 0; unit < 2; unit++) { struct in_loop { char bytes[sizeof unit]; }; }
            if (argument) { unknown_t x; goto end; } else switch (argument) { case 1: ; struct in_case { struct s s; unit u; }; }
            end: return ({ struct in_expression { char bytes[sizeof argument]; } e; 0; });
        }
        struct after { struct s s; };";
    let run = show(LINUX, source).succeeds();
    assert_eq!(run.names("records"), ["s", "s", "in_loop", "in_case", "in_expression", "after"]);
    assert_eq!(
        ["in_loop", "in_case", "in_expression", "after"].map(|name| run.layout(name)),
        ["2/1: 0", "16/8: 0 8", "8/1: 0", "1/1: 0"]
    );
    assert_eq!(run.record("in_loop")["function"], "f");
}

#[test]
fn sorting() {
    let source = "struct small { char c; }; struct big { char c[99]; }; struct holey { char c; long l; };";
    assert_eq!(show_with(LINUX, source, &["--sort", "size"]).names("records"), ["big", "holey", "small"]);
    assert_eq!(show_with(LINUX, source, &["--sort", "waste"]).names("records"), ["holey", "small", "big"]);
}

#[test]
fn a_type_that_matches_nothing_offers_near_names() {
    let run =
        show_with(LINUX, MIXED, &["--type", "shap", "--type", "point_t"]).fails_with("did you mean shape?");
    assert_eq!(run.names("records"), ["点"]);
}

/// Every key that is printed is in the schema, with a value that it allows, and none that it requires is missing.
fn holds(schema: &serde_json::Value, rule: &serde_json::Value, value: &serde_json::Value) {
    let rule = rule["$ref"].as_str().map_or(rule, |path| schema.pointer(&path[1..]).unwrap());
    assert!(
        rule["enum"].as_array().is_none_or(|allowed| allowed.contains(value)),
        "{value} is not in {rule}"
    );
    rule["required"]
        .as_array()
        .into_iter()
        .flatten()
        .for_each(|key| assert!(value.get(key.as_str().unwrap()).is_some(), "no {key}"));
    value.as_array().into_iter().flatten().for_each(|item| holds(schema, &rule["items"], item));
    for (key, inner) in value.as_object().into_iter().flatten() {
        holds(
            schema,
            rule["properties"].get(key).unwrap_or_else(|| panic!("{key} is not in the schema")),
            inner,
        );
    }
}

#[test]
fn json_follows_its_schema() {
    let schema = serde_json::from_str(include_str!("../../../../docs/schema.json")).unwrap();
    let source = format!(
        "{MIXED} struct more {{ _Alignas(8) _Atomic int a; struct {{ _Bool b; }} in[2]; }}; void f(void) {{ struct l {{ bad_t b; }}; }}"
    );
    holds(&schema, &schema, &show(LINUX, source).json());
    holds(&schema, &schema, &run(&["../../examples/firmware.elf", "--format", "json"], "").json());
}

#[test]
fn every_command_has_an_example_a_manual_page_and_completions() {
    let help = run(&["--help"], "").succeeds().stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> = listed.filter(|name| *name != "help").collect();
    assert!(commands.len() >= 15, "{help}");
    let script = run(&["completions", "fish"], "").succeeds().stdout;
    for name in commands {
        assert!(
            run(&[name, "--help"], "").succeeds().stdout.contains(&format!("  padmap {name} ")),
            "{name}"
        );
        assert!(
            run(&["man", name], "").succeeds().stdout.contains(&format!(".TH padmap-{name} 1")),
            "{name}"
        );
        assert!(script.contains(&format!("-a \"{name}\"")), "{name}");
    }
}
