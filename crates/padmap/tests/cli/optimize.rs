//! `optimize` without `--write`. The lab holds its orders against brute force.

use serde_json::{Value, json};

use crate::{LINUX, run};

fn best(source: &str, more: &[&str]) -> Value {
    run(&[&["optimize", "-", "--format", "json", "-t", LINUX], more].concat(), source).succeeds().record("s")
}

#[test]
fn it_beats_sorting_by_alignment() {
    let record = best("struct s { _Alignas(16) char a; _Alignas(16) char b; long x; int y; short z; };", &[]);
    assert_eq!(
        (&record["size"], &record["best_size"], &record["proven"]),
        (&json!(48), &json!(32), &json!(true))
    );
    assert_eq!(best("struct s { int a : 20; int b : 20; int c : 12; int d : 12; };", &[])["best_size"], 8);
}

#[test]
fn a_minimal_order_stays() {
    assert_eq!(
        best("struct s { char a; short b; int c; long d; };", &[])["order"],
        json!(["a", "b", "c", "d"])
    );
}

#[test]
fn open_arrays_and_pins_stay() {
    assert_eq!(best("struct s { char a; long b; char c; int tail[1]; };", &[])["order"][3], "tail");
    let source = "struct s { char a; long b; char c; };";
    assert_eq!(best(source, &["--pin", "s.a"])["order"], json!(["a", "c", "b"]));
    assert_eq!(best(source, &["--pin", "b"])["best_size"], 24);
    run(&["optimize", "-", "--pin", "s.z"], source).fails_with("names no member");
}

#[test]
fn one_order_serves_several_targets() {
    let record =
        best("struct s { int a; long b; char c; long long d; short e; };", &["-t", "x86_64-pc-windows-msvc"]);
    assert_eq!(record["sizes"], json!([[40, 24], [32, 24]]));
}

#[test]
fn a_binary_says_what_is_assumed() {
    let records = run(&["optimize", "../../examples/firmware.elf", "--format", "json"], "").succeeds().json();
    assert!(records["records"][0]["assumed"].is_string(), "{records}");
}
