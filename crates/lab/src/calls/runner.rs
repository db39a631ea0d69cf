//! Runs compiled functions under qemu. Their code is linked for its own system and loaded as plain bytes, so that
//! Apple's and Microsoft's run as well as Linux's.

use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, ensure};
use object::{Object, ObjectSection};

use super::cpu::{CPUS, Cpu};
use super::memory::{CODE, MAPPED, TABLE};
use crate::compiler::{CLANG, RealCompiler};
use crate::words;

/// Obeys the steps of a [`Script`] on its standard input.
const RUNNER: &str = "
long system_call(long, long, long, long);
void enter_with_frame(void *), stand_in(void);
static void move(long call, long file, long address, long length) {
    for (long done; length > 0; address += done, length -= done)
        if ((done = system_call(call, file, address, length)) <= 0) system_call(EXIT, 0, 0, 0);
}
void _start(void) {
    system_call(MMAP, CODE, MAPPED, 7);
    *(void **)(TABLE + 8) = stand_in;
    for (unsigned step[3];;) {
        move(READ, 0, (long)step, sizeof step);
        if (step[0] == 2) enter_with_frame(*(void **)(long)step[1]);
        else move(step[0] ? WRITE : READ, step[0], step[1], step[2]);
    }
}";

#[derive(Default)]
pub struct Script {
    steps: Vec<u8>,
    printed: usize,
}

fn succeed(command: &mut Command) -> Result<()> {
    let done =
        command.output().with_context(|| format!("cannot run {command:?}; .ci/run lists the packages"))?;
    ensure!(done.status.success(), "{command:?} fails:\n{}", String::from_utf8_lossy(&done.stderr));
    Ok(())
}

/// Built once for each CPU.
fn runner(cpu: &Cpu) -> Result<&'static [u8]> {
    static BUILT: [OnceLock<Result<Vec<u8>, String>>; CPUS.len()] = [const { OnceLock::new() }; CPUS.len()];
    let build = || -> Result<_> {
        let folder = tempfile::tempdir()?;
        let [read, write, map, exit] = cpu.system_calls;
        let numbers = format!(
            "enum {{ READ = {read}, WRITE = {write}, MMAP = {map}, EXIT = {exit}, CODE = {CODE}, MAPPED = {MAPPED}, TABLE = {TABLE} }};"
        );
        std::fs::write(folder.path().join("runner.c"), numbers + RUNNER)?;
        let assembly = format!(".globl system_call, enter_with_frame, stand_in\n{}\n", (cpu.assembly)(cpu));
        std::fs::write(folder.path().join("frames.s"), assembly)?;
        let flags =
            format!("{} -w -O1 -static -nostdlib -fuse-ld=lld runner.c frames.s -o runner", cpu.flags);
        succeed(Command::new(CLANG).args(words(&flags)).current_dir(&folder))?;
        Ok(std::fs::read(folder.path().join("runner"))?)
    };
    let index = CPUS.iter().position(|other| other.name == cpu.name).unwrap_or(0);
    BUILT[index]
        .get_or_init(|| build().map_err(|error| error.to_string()))
        .as_deref()
        .map_err(|why| anyhow!("{why}"))
}

fn link(compiler: &RealCompiler, object: &[u8], folder: &Path) -> Result<Vec<u8>> {
    std::fs::write(folder.join("code.o"), object)?;
    let platform = compiler.target.platform;
    let command = match platform.libc {
        padmap_abi::Libc::Darwin => {
            let (cpu, system) = platform.triple.split_once("-apple-").unwrap_or_default();
            format!("ld64.lld-19 -arch {cpu} -platform_version {system} 14 14 -e _entry -o image")
        }
        _ if platform.is_windows() => {
            format!(
                "lld-link-19 -lldmingw -entry:entry -subsystem:console -base:{CODE} -nodefaultlib -safeseh:no -out:image"
            )
        }
        _ => format!("ld.lld-19 -e entry --image-base={CODE} -o image"),
    };
    let command = words(&command);
    succeed(Command::new(&command[0]).args(&command[1..]).arg("code.o").current_dir(folder))?;
    Ok(std::fs::read(folder.join("image"))?)
}

impl Script {
    /// One that starts by loading `source` and calling its `entry`.
    pub fn loading(compiler: &RealCompiler, flags: &[String], source: &str) -> Result<Self> {
        let own = words(
            "-c -O1 -fno-stack-protector -fno-strict-aliasing -fno-exceptions -fno-asynchronous-unwind-tables",
        );
        let object = compiler.run(&[&own, flags].concat(), source.as_bytes())?;
        let image = link(compiler, &object, tempfile::tempdir()?.path())?;
        let (file, mut script) = (object::File::parse(&*image)?, Self::default());
        // Only Mach-O lies elsewhere, and its code runs anywhere.
        let moved = |address: u64| CODE + address as usize % MAPPED;
        for section in file.sections().filter(|section| section.address() >= CODE as u64) {
            script.write(moved(section.address()), section.data()?);
        }
        script.write(TABLE, &moved(file.entry()).to_le_bytes());
        script.call(0);
        Ok(script)
    }

    pub fn fork(&self) -> Self {
        Self { steps: self.steps.clone(), printed: self.printed }
    }

    fn step(&mut self, kind: u32, address: usize, length: usize) {
        self.steps.extend([kind, address as u32, length as u32].into_iter().flat_map(u32::to_le_bytes));
    }

    pub fn write(&mut self, address: usize, bytes: &[u8]) {
        self.step(0, address, bytes.len());
        self.steps.extend(bytes);
    }

    /// Returns where the bytes will lie in the output.
    pub fn read(&mut self, address: usize, length: usize) -> std::ops::Range<usize> {
        self.step(1, address, length);
        self.printed += length;
        self.printed - length..self.printed
    }

    /// Calls the function that has this place in the table.
    pub fn call(&mut self, index: usize) {
        self.step(2, TABLE + 8 * index, 0);
    }

    /// The output, which is short if a function has crashed.
    pub fn run(&self, cpu: &Cpu) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        let [program, input, output] = ["runner", "input", "output"].map(|name| folder.path().join(name));
        std::fs::write(&program, runner(cpu)?)?;
        std::fs::set_permissions(&program, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        std::fs::write(&input, &self.steps)?;
        let mut qemu = Command::new(format!("qemu-{}", cpu.name));
        qemu.arg(program)
            .current_dir(&folder)
            .stdin(std::fs::File::open(input)?)
            .stdout(std::fs::File::create(&output)?);
        qemu.status().context("cannot run qemu; .ci/run lists the packages")?;
        Ok(std::fs::read(output)?)
    }
}
