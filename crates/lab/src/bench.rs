//! Times whole processes side by side. Runs alternate, so that noise falls on all alike.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::compiler::CLANG;
use crate::header_sets::{self, HeaderSet};
use crate::words;

/// The median time in milliseconds and the peak memory in MiB of each command.
fn race(commands: &[Vec<String>], runs: usize) -> Result<Vec<(f64, f64)>> {
    let mut times = vec![Vec::new(); commands.len()];
    for _ in 0..runs {
        for (command, times) in commands.iter().zip(&mut times) {
            let start = Instant::now();
            let status = Command::new(&command[0])
                .args(&command[1..])
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .status();
            times.push(start.elapsed().as_secs_f64() * 1000.0);
            ensure!(
                status.with_context(|| format!("cannot run {}", command[0]))?.success(),
                "this fails: {}",
                command.join(" ")
            );
        }
    }
    let summary = |(command, mut times): (&Vec<String>, Vec<f64>)| {
        times.sort_by(f64::total_cmp);
        let measured = Command::new("time")
            .args(["-f", "%M"])
            .args(command)
            .stdout(Stdio::null())
            .output()
            .context("cannot run GNU time")?;
        let kibibytes: f64 =
            String::from_utf8_lossy(&measured.stderr).lines().last().unwrap_or_default().parse()?;
        Ok((times[times.len() / 2], kibibytes / 1024.0))
    };
    commands.iter().zip(times).map(summary).collect()
}

fn row(padmap: &Path, set: &HeaderSet, runs: usize) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("input.c").display().to_string();
    std::fs::write(&file, &set.source)?;
    let ours = |format: &str| {
        [
            vec![padmap.display().to_string()],
            words(&format!("show --all --format {format} -t {}", set.triple)),
            vec![file.clone(), "--".to_owned()],
        ]
        .concat()
    };
    let clang = [
        words(&format!(
            "{CLANG} --target={} -w -fsyntax-only -Xclang -fdump-record-layouts-complete",
            set.triple
        )),
        vec![file.clone()],
    ]
    .concat();
    let commands = [ours("text"), ours("json"), clang].map(|command| [command, set.flags.clone()].concat());
    let [(text, memory), (json, _), (clang, clang_memory)] = race(&commands, runs)?[..] else {
        unreachable!("there are three commands")
    };
    Ok(format!(
        "| {} | {text:.1} ms | {json:.1} ms | {clang:.0} ms | {:.1}x | {memory:.0} MiB | {clang_memory:.0} MiB |",
        set.name,
        clang / text
    ))
}

/// Prints a Markdown table.
pub fn run(padmap: &Path, runs: usize) -> Result<()> {
    println!(
        "| input | padmap | as JSON | clang | ratio | padmap's memory | clang's memory |\n| --- | --- | --- | --- | --- | --- | --- |"
    );
    let kernel = header_sets::kernel(header_sets::KERNEL_HEADERS)?;
    for set in
        [header_sets::gtk()?, header_sets::windows(), kernel, header_sets::vulkan(), header_sets::ten_lines()]
    {
        println!("{}", row(padmap, &set, runs)?);
    }
    Ok(())
}
