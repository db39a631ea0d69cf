//! The real compiler behind each target, by its name in Debian.

use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use padmap::{Compiler, Target};

use crate::words;

pub const CLANG: &str = "clang-19";

const GCC: &[(&str, &str)] = &[
    ("arm-unknown-linux-gnueabi", "arm-linux-gnueabi-gcc"),
    ("mipsel-unknown-linux-gnu", "mips-linux-gnu-gcc -EL"),
    ("riscv32-unknown-linux-gnu", "riscv64-linux-gnu-gcc -march=rv32gc -mabi=ilp32d"),
    ("x86_64-unknown-linux-musl", "x86_64-linux-gnu-gcc -mmusl"),
    ("i686-unknown-linux-musl", "i686-linux-gnu-gcc -mmusl"),
    ("aarch64-unknown-linux-musl", "aarch64-linux-gnu-gcc -mmusl"),
    ("arm-unknown-linux-musleabihf", "arm-linux-gnueabihf-gcc -mmusl"),
    ("arm-none-eabihf", "arm-none-eabi-gcc -march=armv7-a+fp -mfloat-abi=hard"),
    ("thumbv6m-none-eabi", "arm-none-eabi-gcc -mthumb -march=armv6s-m"),
    ("thumbv7m-none-eabi", "arm-none-eabi-gcc -mthumb -march=armv7-m"),
    ("thumbv7em-none-eabi", "arm-none-eabi-gcc -mthumb -march=armv7e-m"),
    ("thumbv7em-none-eabihf", "arm-none-eabi-gcc -mthumb -march=armv7e-m+fp -mfloat-abi=hard"),
    ("thumbv8m.base-none-eabi", "arm-none-eabi-gcc -mthumb -march=armv8-m.base"),
    ("thumbv8m.main-none-eabi", "arm-none-eabi-gcc -mthumb -march=armv8-m.main"),
    ("thumbv8m.main-none-eabihf", "arm-none-eabi-gcc -mthumb -march=armv8-m.main+fp -mfloat-abi=hard"),
];

/// A compiler's command, set to one target.
#[derive(Clone, Debug)]
pub struct RealCompiler {
    pub target: Target,
    pub command: Vec<String>,
}

impl RealCompiler {
    /// `None` for MSVC and IA-64, which Debian has no compiler for.
    pub fn of(target: Target) -> Option<Self> {
        let platform = target.platform;
        let command = match target.compiler {
            _ if !platform.checked => return None,
            Compiler::Msvc => return None,
            Compiler::Clang => format!("clang-{} --target={}", target.version.major, platform.triple),
            Compiler::Gcc => (GCC.iter().find(|(triple, _)| *triple == platform.triple))
                .map_or_else(|| format!("{}-gcc", platform.gnu_name), |(_, command)| (*command).to_owned()),
        };
        Some(Self { target, command: words(&command) })
    }

    pub fn named(target: &str) -> Result<Self> {
        Self::of(target.parse()?).with_context(|| format!("no compiler is at hand for {target}"))
    }

    pub fn all() -> Vec<Self> {
        Target::all().filter_map(Self::of).collect()
    }

    /// All, if there are no `targets`.
    pub fn of_each(targets: Vec<Target>) -> Result<Vec<Self>> {
        let compilers =
            if targets.is_empty() { Self::all() } else { targets.into_iter().filter_map(Self::of).collect() };
        ensure!(!compilers.is_empty(), "no compiler is at hand for that target");
        Ok(compilers)
    }

    /// What the compiler writes for the C `source` under `flags`, or its complaint if it rejects them.
    /// The outer error is that it could not be run at all.
    pub fn try_run(&self, flags: &[String], source: &[u8]) -> Result<Result<Vec<u8>, String>> {
        let folder = tempfile::tempdir()?;
        let (input, output) = (folder.path().join("input.c"), folder.path().join("output"));
        std::fs::write(&input, source)?;
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).args(flags).arg("-w").arg(&input).arg("-o").arg(&output);
        let done = command
            .output()
            .with_context(|| format!("cannot run {}; .ci/run lists the packages", self.command[0]))?;
        if !done.status.success() {
            return Ok(Err(String::from_utf8_lossy(&done.stderr)
                .lines()
                .filter(|line| line.contains("error"))
                .take(3)
                .collect::<Vec<_>>()
                .join("\n")));
        }
        Ok(Ok(std::fs::read(&output).unwrap_or(done.stdout)))
    }

    pub fn run(&self, flags: &[String], source: &[u8]) -> Result<Vec<u8>> {
        match self.try_run(flags, source)? {
            Ok(output) => Ok(output),
            Err(complaint) => bail!("{} rejects the input:\n{complaint}", self.command.join(" ")),
        }
    }

    /// What it prints under flags that make no file.
    pub fn printed(&self, flags: &[String], source: &[u8]) -> Result<String> {
        Ok(String::from_utf8(self.run(flags, source)?)?)
    }

    /// Bytes in which the initialised data of `source` lie as they would in memory.
    pub fn data(&self, flags: &[String], source: &[u8]) -> Result<Vec<u8>> {
        // There is no assembler for PTX here, but its text lists each object's bytes.
        let is_ptx = self.target.platform.cpu() == "nvptx64";
        let output = self.run(&[flags, &words(if is_ptx { "-S" } else { "-c" })].concat(), source)?;
        if is_ptx { ptx_data(&String::from_utf8(output)?) } else { Ok(output) }
    }
}

/// From lines such as `.global .b8 name[40] = {1, 2};`.
fn ptx_data(text: &str) -> Result<Vec<u8>> {
    let mut data = Vec::new();
    for (declaration, values) in
        text.lines().filter(|line| line.contains(".b8 ")).filter_map(|line| line.split_once("] = {"))
    {
        let end = data.len() + declaration.rsplit('[').next().unwrap_or_default().parse::<usize>()?;
        for value in values.trim_end_matches("};").split(", ") {
            data.push(value.parse()?);
        }
        data.resize(end, 0);
    }
    Ok(data)
}
