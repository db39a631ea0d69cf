//! Times every command in every format, and the library's call behind it, on a small input and a large one.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use padmap::compare::Comparison;
use padmap::{Address, Baseline, Config, Input, Options, Target, access, decode, report};

use crate::bench::{debug_file, race};
use crate::{in_workspace, random, words};

const TARGETS: [&str; 2] = ["aarch64-linux-musl", "aarch64-linux-gnu"];
const SAMPLE: &str =
    "struct sample { long time; short x, y; float level; };\nint send(struct sample, char);\n";

/// The files of one size, which the command lines name as `{source}` and so on.
struct Inputs {
    source: PathBuf,
    changed: PathBuf,
    saved: PathBuf,
    binary: PathBuf,
    data: PathBuf,
}

impl Inputs {
    fn new(folder: &Path, records: usize, binary: PathBuf, data_bytes: usize) -> Result<Self> {
        let [source, changed, saved, data] = ["a.c", "b.c", "a.json", "data"].map(|name| folder.join(name));
        let text = random::records(TARGETS[1].parse()?, &[], 2027, records) + SAMPLE;
        fs::write(&source, &text)?;
        fs::write(&changed, text.replace("short m", "int m"))?;
        let layouts = padmap::show(vec![Input::File(source.clone())], &options(&[]))?.layouts;
        report::write_json(&layouts, 0, &mut File::create(&saved)?)?;
        let mut bytes = vec![0; data_bytes];
        fastrand::Rng::with_seed(1).fill(&mut bytes);
        fs::write(&data, bytes)?;
        Ok(Self { source, changed, saved, binary, data })
    }

    fn spell(&self, word: &str) -> String {
        let path = match word {
            "{source}" => &self.source,
            "{changed}" => &self.changed,
            "{saved}" => &self.saved,
            "{binary}" => &self.binary,
            "{data}" => &self.data,
            _ => return word.to_owned(),
        };
        path.display().to_string()
    }
}

fn options(types: &[&str]) -> Options {
    Options {
        target: TARGETS[1].parse().ok(),
        types: types.iter().map(|&name| name.to_owned()).collect(),
        ..Options::default()
    }
}

fn file(path: &Path) -> Input {
    Input::File(path.to_owned())
}

/// The arguments, the formats, and the same work through the library with nothing printed.
type Row = (&'static str, &'static str, fn(&Inputs) -> Result<()>);

#[rustfmt::skip]
const ROWS: [Row; 15] = [
    ("show {source}", "text json csv svg html", |it| Ok(padmap::show(vec![file(&it.source)], &options(&[])).map(drop)?)),
    ("show {source} --explain", "text json", |it| {
        Ok(padmap::show(vec![file(&it.source)], &Options { explain: true, ..options(&[]) }).map(drop)?)
    }),
    ("show {saved}", "text", |it| Ok(padmap::show(vec![file(&it.saved)], &Options::default()).map(drop)?)),
    ("show {binary}", "text json", |it| Ok(padmap::show(vec![file(&it.binary)], &Options::default()).map(drop)?)),
    ("compare {source}", "text json csv html", |it| {
        let targets = TARGETS.iter().map(|name| name.parse()).collect::<Result<Vec<Target>, _>>()?;
        let (all, _) = padmap::show_each(vec![file(&it.source)], &targets, &Options { explain: true, ..options(&[]) })?;
        drop(Comparison::new(&all, Default::default()));
        Ok(())
    }),
    ("asserts {source}", "text", |it| {
        Ok(report::assertions(&[padmap::show(vec![file(&it.source)], &options(&[]))?.layouts]).map(drop)?)
    }),
    ("eval sizeof(int) {source}", "text json", |it| Ok(padmap::eval("sizeof(int)", Some(file(&it.source)), &options(&[])).map(drop)?)),
    ("optimize {source}", "text json", |it| {
        Ok(padmap::optimize(vec![file(&it.source)], &[], &options(&[]), &Config::default(), true).map(drop)?)
    }),
    ("check {source}", "text json sarif markdown", |it| {
        Ok(padmap::check(vec![file(&it.source)], &[], &options(&[]), &Config::default(), &Baseline::default()).map(drop)?)
    }),
    ("diff {source} {changed}", "text json markdown", |it| {
        Ok(padmap::diff(file(&it.source), file(&it.changed), None, &options(&[]), Default::default()).map(drop)?)
    }),
    ("globals {binary}", "text json csv", |it| Ok(padmap::globals(file(&it.binary), &Options::default()).map(drop)?)),
    ("addr {binary} --offset 128", "text json", |it| {
        Ok(padmap::place(file(&it.binary), Address::Offset(128), None, &Options::default()).map(drop)?)
    }),
    ("decode {source} --type sample --data {data}", "text json jsonl csv", |it| {
        let decoder = decode::decoder("sample", vec![file(&it.source)], 0, &options(&[]))?.0.context("no sample")?;
        let mut csv = report::decode::Csv::new(&decoder, Default::default()).map_err(anyhow::Error::msg)?;
        Ok(decode::print(File::open(&it.data)?.by_ref(), 0, &mut csv, &mut io::sink()).map(drop)?)
    }),
    ("call {source} --function send", "text json", |it| {
        Ok(padmap::call::call("send", "", Some(file(&it.source)), &options(&[])).map(drop)?)
    }),
    ("access {source} --type sample", "text json", |it| {
        let layouts = access::read(file(&it.source), &options(&["sample"]))?.layouts;
        let (record, (_, cpu)) = (layouts.record("sample").context("no sample")?, access::cpu_of(&options(&[]))?);
        drop(access::cpu::of_record(&cpu, access::leaves(&layouts, record, &[])?, record.size, 0));
        Ok(())
    }),
];

fn cells(padmap: &Path, (arguments, formats, call): Row, inputs: &Inputs, runs: usize) -> Result<String> {
    let targets = match arguments {
        _ if arguments.starts_with("compare") => &TARGETS[..],
        _ if arguments.contains("{source}") => &TARGETS[1..],
        _ => &[],
    };
    let command = |format: &str| {
        let given =
            words(&format!("{arguments} --format {format}")).into_iter().map(|word| inputs.spell(&word));
        [padmap.display().to_string()]
            .into_iter()
            .chain(given)
            .chain(targets.iter().map(|name| format!("-t{name}")))
            .collect()
    };
    let times = race(&formats.split(' ').map(command).collect::<Vec<_>>(), runs)?;
    let timed = |_| {
        let start = Instant::now();
        call(inputs).map(|()| start.elapsed().as_secs_f64() * 1000.0)
    };
    let mut library = (0..runs).map(timed).collect::<Result<Vec<_>>>()?;
    library.sort_by(f64::total_cmp);
    let shown = |time: f64| if time < 10.0 { format!("{time:.1}") } else { format!("{time:.0}") };
    let times: Vec<_> = times.iter().map(|&(time, _)| shown(time)).collect();
    Ok(format!("{} | {}", times.join(", "), shown(library[runs / 2])))
}

/// Prints a Markdown table, in milliseconds.
pub fn time_all(padmap: &Path, runs: usize) -> Result<()> {
    let folders = [tempfile::tempdir()?, tempfile::tempdir()?];
    let small = Inputs::new(folders[0].path(), 10, in_workspace("examples/firmware.elf"), 160)?;
    let large = Inputs::new(folders[1].path(), 20_000, debug_file("libc6-dbg")?.into(), 16_000_000)?;
    println!(
        "| Command | Formats | Small | Library | Large | Library |\n| --- | --- | --- | --- | --- | --- |"
    );
    for row in ROWS {
        let [small, large] = [cells(padmap, row, &small, runs)?, cells(padmap, row, &large, runs)?];
        println!(
            "| `{}` | {} | {small} | {large} |",
            row.0.replace(['{', '}'], ""),
            row.1.replace(' ', ", ")
        );
    }
    Ok(())
}
