use serde_json::json;

use crate::{run, show_with};

const SCALARS: &str = "
    enum mode { OFF, ON = -2 };
    struct inner { char text[4]; long double wide; };
    struct all {
        struct inner inner; enum mode mode : 3; _Complex float z; short lanes __attribute__((vector_size(8)));
        _BitInt(37) odd; double rest[];
    };";

#[test]
fn saved_json_keeps_what_decoding_needs() {
    let saved = show_with("x86_64-linux-gnu:clang", SCALARS, &["--type", "all"]).succeeds();
    let (document, all) = (saved.json(), &saved.record("all")["fields"]);
    let enums =
        json!([{ "id": "mode", "name": "mode", "signed": true, "enumerators": [["OFF", 0], ["ON", -2]] }]);
    assert_eq!(document["enums"], enums);
    let inner = &document["held"][0]["fields"];
    assert_eq!(json!([inner[0]["character"], inner[1]["float"]]), json!([true, "x87"]));
    assert_eq!(
        json!([
            all[1]["enum"],
            all[2]["complex"],
            all[3]["vector"],
            all[4]["bit_int"],
            all[5]["element_size"]
        ]),
        json!(["mode", "single", ["signed", 4], 37, 8])
    );
    assert_eq!(run(&["-", "--format", "json"], &saved.stdout).succeeds().stdout, saved.stdout);
}
