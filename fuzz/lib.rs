//! What the fuzz targets share. An input's length chooses its target and its name, so that it stays a plain file.

use padmap::{Input, Target};
use padmap_lab::exercise;

fn target(bytes: &[u8]) -> Target {
    let all: Vec<_> = Target::all().collect();
    all[bytes.len() / 4 % all.len()]
}

pub fn text(names: &[&str], bytes: &[u8]) {
    let input = Input::text(format!("nowhere/{}", names[bytes.len() % names.len()]), bytes);
    exercise::records(input, &[target(bytes)]).unwrap();
}

pub fn header(bytes: &[u8]) {
    let name = format!("padmap-fuzz-{}.h", std::process::id());
    let path = std::env::temp_dir().join(&name);
    std::fs::write(&path, bytes).unwrap();
    let input = Input::text(path.with_extension("c"), format!("#include \"{name}\"\n"));
    exercise::records(input, &[target(bytes)]).unwrap();
    std::fs::remove_file(path).unwrap();
}

pub fn binary(bytes: &[u8]) {
    exercise::binary(Input::text("nowhere/a.out", bytes)).unwrap();
}
