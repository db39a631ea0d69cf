//! Times a capture's way to CSV.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::bench::race;
use crate::words;

const SAMPLE: &str = "#include <stdint.h>
struct sample { uint64_t time; uint32_t sequence; int16_t x, y, z; uint8_t flags; float temperature; double pressure; };";
const SAMPLE_SIZE: usize = 32;

/// Its loop runs in C, a megabyte at a time.
const SCRIPT: &str = "\
import csv, struct, sys
rows = csv.writer(sys.stdout, lineterminator='\\n')
rows.writerow('time sequence x y z flags temperature pressure'.split())
with open(sys.argv[1], 'rb') as capture:
    while chunk := capture.read(1 << 20):
        rows.writerows(struct.iter_unpack('<QIhhhBxfd', chunk))";

fn write_capture(path: &Path, bytes: usize) -> Result<()> {
    let (mut file, mut rng) = (BufWriter::new(std::fs::File::create(path)?), fastrand::Rng::with_seed(1));
    for index in 0..bytes / SAMPLE_SIZE {
        file.write_all(&(1_700_000_000_000_000 + 125 * index as u64).to_le_bytes())?;
        file.write_all(&(index as u32).to_le_bytes())?;
        file.write_all(&(rng.u64(..) >> 8).to_le_bytes())?;
        file.write_all(&(15.0 + 20.0 * rng.f32()).to_le_bytes())?;
        file.write_all(&(950.0 + 100.0 * rng.f64()).to_le_bytes())?;
    }
    Ok(file.flush()?)
}

/// Prints a Markdown table, once the two agree byte for byte on a megabyte.
pub fn against_python(padmap: &Path, megabytes: usize, runs: usize) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [header, capture] =
        ["sample.h", "capture"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&header, SAMPLE)?;
    let options = words("--type sample -t x86_64-linux-gnu --format csv --data");
    let commands = [
        [vec![padmap.display().to_string(), "decode".to_owned(), header], options, vec![capture.clone()]]
            .concat(),
        [words("python3 -c"), vec![SCRIPT.to_owned(), capture.clone()]].concat(),
    ];
    write_capture(capture.as_ref(), 1_000_000)?;
    let printed = |command: &Vec<String>| {
        let done = Command::new(&command[0]).args(&command[1..]).output();
        done.map(|done| done.stdout).with_context(|| format!("cannot run {}", command[0]))
    };
    ensure!(printed(&commands[0])? == printed(&commands[1])?, "padmap and Python write different CSV");

    write_capture(capture.as_ref(), megabytes * 1_000_000)?;
    let [(time, memory), (its_time, its_memory)] = race(&commands, runs)?[..] else {
        unreachable!("there are two commands")
    };
    println!(
        "| capture | padmap | Python | ratio | padmap's memory | Python's memory |\n| --- | --- | --- | --- | --- | --- |"
    );
    let (seconds, its_seconds, ratio) = (time / 1000.0, its_time / 1000.0, its_time / time);
    println!(
        "| {megabytes} MB | {seconds:.2} s | {its_seconds:.1} s | {ratio:.1}x | {memory:.0} MiB | {its_memory:.0} MiB |"
    );
    Ok(())
}
