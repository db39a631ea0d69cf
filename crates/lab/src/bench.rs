//! Times whole processes side by side. Runs alternate, so that noise falls on all alike.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::binaries::{self, Build};
use crate::compiler::CLANG;
use crate::header_sets::{self, HeaderSet};
use crate::{in_workspace, random, words};

/// Builds the command, and says where it is.
pub fn release_build() -> Result<PathBuf> {
    let built = Command::new(env!("CARGO"))
        .args(["build", "--release", "--quiet", "-p", "padmap"])
        .current_dir(in_workspace(""))
        .status()?;
    ensure!(built.success(), "padmap does not build");
    Ok(in_workspace("target/release/padmap"))
}

/// The median time in milliseconds and the peak memory in MiB of each command.
pub fn race(commands: &[Vec<String>], runs: usize) -> Result<Vec<(f64, f64)>> {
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
            let status = status.with_context(|| format!("cannot run {}", command[0]))?;
            // To padmap 1 is a difference or a finding.
            ensure!(
                status.success() || status.code() == Some(1) && command[0].ends_with("padmap"),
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
    let clang = words(&format!(
        "{CLANG} --target={} -w -fsyntax-only -Xclang -fdump-record-layouts-complete",
        set.triple
    ));
    let mut commands =
        [ours("text"), ours("json"), clang].map(|command| [command, set.flags.clone()].concat());
    // `-x` counts only before its file.
    commands[2].push(file.clone());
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
pub fn sources(padmap: &Path, runs: usize) -> Result<()> {
    println!(
        "| input | padmap | as JSON | clang | ratio | padmap's memory | clang's memory |\n| --- | --- | --- | --- | --- | --- | --- |"
    );
    let kernel = header_sets::kernel(header_sets::KERNEL_HEADERS)?;
    for set in
        [header_sets::gtk()?, header_sets::windows(), kernel, header_sets::vulkan(), header_sets::ten_lines()]
    {
        println!("{}", row(padmap, &set, runs)?);
    }
    header_sets::cpp_libraries()?
        .iter()
        .try_for_each(|(set, _)| row(padmap, set, runs).map(|row| println!("{row}")))
}

/// Prints a Markdown table. tcc reads only headers that have no need of GCC.
pub fn against_tcc(padmap: &Path, runs: usize) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [file, object] = ["input.c", "input.o"].map(|name| folder.path().join(name).display().to_string());
    println!("| input | padmap | tcc | ratio |\n| --- | --- | --- | --- |");
    let sets = ["gtk/gtk.h", "gio/gio.h", "pango/pangocairo.h vulkan/vulkan.h X11/Xlib.h X11/keysym.h elf.h"];
    for headers in sets {
        std::fs::write(&file, header_sets::including(headers))?;
        let ours = vec![padmap.display().to_string(), "--all".to_owned(), file.clone(), "--".to_owned()];
        let tcc = [words("tcc -w -c -o"), vec![object.clone(), file.clone()]].concat();
        let flags = header_sets::gtk()?.flags;
        let [(time, _), (its_time, _)] =
            race(&[ours, tcc].map(|command| [command, flags.clone()].concat()), runs)?[..]
        else {
            unreachable!("there are two commands")
        };
        println!("| {headers} | {time:.1} ms | {its_time:.1} ms | {:.2}x |", its_time / time);
    }
    Ok(())
}

/// Each unit of the benchmark's project has one of these, and some of their structs in one of its own.
const UNIT_HEADERS: &str = "linux/netdevice.h linux/fs.h linux/sched.h linux/skbuff.h linux/blkdev.h linux/pci.h linux/usb.h \
    linux/mm.h net/tcp.h net/sock.h linux/i2c.h linux/spi/spi.h linux/tty.h linux/input.h linux/device.h linux/module.h \
    linux/interrupt.h linux/platform_device.h linux/etherdevice.h linux/dma-mapping.h linux/seq_file.h scsi/scsi_host.h \
    sound/core.h linux/cdev.h";

/// A folder with `count` units over the kernel's headers, and their compilation database.
fn project(count: usize) -> Result<(tempfile::TempDir, Vec<String>)> {
    let (folder, flags) = (tempfile::tempdir()?, header_sets::kernel("")?.flags);
    let mut entries = Vec::new();
    for (unit, header) in UNIT_HEADERS.split_whitespace().cycle().take(count).enumerate() {
        let (file, includes) =
            (format!("{unit}.c"), header_sets::including(&format!("linux/module.h {header}")));
        std::fs::write(
            folder.path().join(&file),
            format!("{includes}struct own{unit} {{ char on; struct list_head list; }};\n"),
        )?;
        let own = format!("-DKBUILD_MODFILE=\"{unit}\"");
        let arguments = [&words(CLANG)[..], &flags, &[own, "-c".to_owned(), file.clone()]].concat();
        entries.push(serde_json::json!({ "directory": folder.path(), "file": file, "arguments": arguments }));
    }
    std::fs::write(folder.path().join("compile_commands.json"), serde_json::to_string(&entries)?)?;
    Ok((folder, flags))
}

/// Prints a Markdown table. Clang has the small project only, two units at a time.
pub fn projects(padmap: &Path, runs: usize) -> Result<()> {
    let ((small, flags), (large, _)) = (project(24)?, project(240)?);
    let ours = |command: &str, folder: &Path| {
        [vec![padmap.display().to_string()], words(command), vec![folder.display().to_string()]].concat()
    };
    let list = small.path().join("units").display().to_string();
    std::fs::write(
        &list,
        (0..24).map(|unit| format!("{}/{unit}.c\n", small.path().display())).collect::<String>(),
    )?;
    let clang = [
        words(&format!(
            "xargs -a {list} -P2 -n1 {CLANG} -w -fsyntax-only -Xclang -fdump-record-layouts-complete"
        )),
        flags,
    ]
    .concat();
    let rows = [
        ("clang, 24 units", clang),
        ("`show`, 24 units", ours("show", small.path())),
        ("`show`, 240 units", ours("show", large.path())),
        ("`optimize`, 24 units", ours("optimize --format json", small.path())),
    ];
    let results = race(&rows.clone().map(|row| row.1), runs)?;
    println!("| run | time | clang's time over it | memory |\n| --- | --- | --- | --- |");
    for ((name, _), (time, memory)) in rows.iter().zip(&results) {
        println!("| {name} | {time:.0} ms | {:.1}x | {memory:.0} MiB |", results[0].0 / time);
    }
    Ok(())
}

/// The largest file that `package` has installed under `/usr/lib/debug`.
pub fn debug_file(package: &str) -> Result<String> {
    let script = format!("dpkg -L {package} | grep ^/usr/lib/debug/ | xargs ls -dS | head -1");
    let path = Build::new(&[], "", "")?.run("", &script)?.trim().to_owned();
    ensure!(path.starts_with('/'), "install {package}");
    Ok(path)
}

/// A PDB of 100,000 random records, in 20 units.
fn large_pdb() -> Result<Build> {
    let build = Build::new(&[], "", "")?;
    for unit in 0..20 {
        let mut source: String =
            (0..5000).map(|index| format!("#define S{index} S{unit}_{index}\n")).collect();
        source += &random::records("x86_64-pc-windows-msvc:clang".parse()?, &[], unit, 5000);
        std::fs::write(build.path(&format!("{unit}.c")), source)?;
    }
    let script = "$CC -w -g -gcodeview -fno-eliminate-unused-debug-types -c *.c && lld-link-19 /debug /dll /noentry /nodefaultlib *.o /out:large.dll";
    build.run(&format!("{CLANG} --target=x86_64-pc-windows-msvc"), script)?;
    Ok(build)
}

/// Prints a Markdown table.
pub fn binaries(padmap: &Path, runs: usize) -> Result<()> {
    let depends =
        Build::new(&[], "", "")?.run("", "dpkg-query -W -f '${Depends}' linux-image-cloud-amd64-dbg")?;
    let kernel = debug_file(depends.split(' ').next().unwrap_or_default())?;
    println!(
        "All {} sizes that pahole prints for {kernel} agree.\n",
        binaries::agrees_with_pahole(Path::new(&kernel))?
    );
    let (cpp, pdb) = (debug_file("librbd1-dbg")?, large_pdb()?);
    let pdb = pdb.path("large.pdb").display().to_string();
    let rows = [
        ("kernel", &kernel, "", "pahole -F dwarf -j2"),
        ("kernel, one type", &kernel, "--type task_struct", "pahole -F dwarf -j2 -C task_struct"),
        ("kernel's BTF", &kernel, "--btf", "pahole -F btf"),
        ("C++", &cpp, "", "pahole -F dwarf -j2"),
        ("PDB", &pdb, "", "llvm-pdbutil-19 dump -types"),
    ];
    println!(
        "| input | padmap | against | its time | ratio | padmap's memory | its memory |\n| --- | --- | --- | --- | --- | --- | --- |"
    );
    for (name, path, options, rival) in rows {
        let ours = [vec![padmap.display().to_string()], words(options)].concat();
        let commands = [ours, words(rival)].map(|command| [command, vec![path.clone()]].concat());
        let [(time, memory), (its_time, its_memory)] = race(&commands, runs)?[..] else {
            unreachable!("there are two commands")
        };
        let ratio = its_time / time;
        println!(
            "| {name} | {time:.0} ms | `{rival}` | {its_time:.0} ms | {ratio:.2}x | {memory:.0} MiB | {its_memory:.0} MiB |"
        );
    }
    Ok(())
}
