//! `--compiler`: has a real compiler build a unit, and reads its debug info. Generated probes then supply what that lacks:
//! alignments, and the places of virtual bases.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use padmap_binary::{Binary, Reading};
use padmap_model::{Files, Known, Layouts, Naming, Record, RecordId, Role};
use padmap_source::Source;

use crate::host::{self, Disk};
use crate::selection::Patterns;
use crate::{Error, Options, binary};

/// Starts each probe's bytes in the object file.
const MAGIC: &[u8] = b"\xF0padmap\x0F";
/// The file that the compiler's messages say the probes are in.
const PROBES: &str = "padmap-probes";

/// The flags that take a value, and the starts of others, that are passed on. A project's own files give flags too, and
/// some of the rest would have the compiler load or run what they name.
const WITH_VALUE: [&str; 12] = [
    "-I",
    "-D",
    "-U",
    "-F",
    "-x",
    "-include",
    "-imacros",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-isysroot",
    "--sysroot",
];
const HARMLESS: &str = "-std= -stdlib= --target= -nostd -O -pthread -ansi -m -fshort- -fno-short- -fpack-struct -fsigned-char -funsigned-char -fms- \
    -fno-ms- -fdeclspec -fno-rtti -fno-exceptions -ffreestanding -fpermissive -fchar8_t -fno-char8_t -fopenmp -fPIC -fno-PIE";

fn passed_on(flags: &[String]) -> Vec<String> {
    let (mut flags, mut kept) = (flags.iter(), Vec::new());
    while let Some(flag) = flags.next() {
        match flag.as_str() {
            // Joined, so that no value is read as a response file.
            "--sysroot" | "-target" => {
                kept.extend(flags.next().map(|value| format!("--{}={value}", flag.trim_start_matches('-'))))
            }
            _ if WITH_VALUE.contains(&&**flag) => {
                kept.extend(flags.next().map(|value| format!("{flag}{value}")))
            }
            "-mllvm" | "-include-pch" => drop(flags.next()),
            _ if WITH_VALUE.into_iter().chain(HARMLESS.split(' ')).any(|start| flag.starts_with(start))
                && !flag.contains('@')
                && !flag.starts_with("-mllvm") =>
            {
                kept.push(flag.clone())
            }
            _ if flag.starts_with("-D") || flag.starts_with("-I") => kept.push(flag.clone()),
            _ => {}
        }
    }
    kept
}

/// One unit, and how to compile it.
pub struct Build<'b> {
    pub command: &'b [String],
    pub source: &'b Source,
    pub flags: &'b [String],
    /// Where its compiler runs.
    pub folder: &'b Path,
    pub is_cpp: bool,
}

/// An object file, and the user's files that went into it.
type Built = (Vec<u8>, HashSet<PathBuf>);

/// A number that a probe is to give.
#[derive(Clone, Copy)]
enum Question {
    Align(RecordId),
    /// With the field's index.
    VirtualBase(RecordId, usize),
}

impl Build<'_> {
    fn failure(&self, why: impl std::fmt::Display) -> Error {
        Error::Input { path: self.source.path.clone(), why: format!("`{}` {why}", self.command.join(" ")) }
    }

    fn run(&self, arguments: &[String]) -> Result<std::process::Output, Error> {
        let (program, own) = self.command.split_first().ok_or_else(|| self.failure("is no command"))?;
        let program = if program.contains(std::path::is_separator) {
            Disk.canonical(Path::new(program))
        } else {
            program.into()
        };
        let mut command = Command::new(program);
        command.args(own).args(arguments).current_dir(Path::new(".").join(self.folder)).env("LC_ALL", "C");
        command.output().map_err(|cause| self.failure(format!("cannot be run: {cause}")))
    }

    /// Compiles the source with `more` after it. The inner error is the compiler's complaint.
    fn compile(&self, more: &str, options: &str) -> Result<Result<Built, String>, Error> {
        let io = |cause: std::io::Error| self.failure(format!("has no folder to work in: {cause}"));
        let (folder, path) = (tempfile::tempdir().map_err(io)?, Disk.canonical(&self.source.path));
        let [input, object, depends] = ["input", "input.o", "input.d"]
            .map(|name| folder.path().join(name).to_string_lossy().into_owned());
        let name = serde_json::Value::from(path.to_string_lossy());
        let own = if path.is_file() {
            format!("#include {name}")
        } else {
            format!("#line 1 {name}\n{}", host::decode(&self.source.bytes))
        };
        std::fs::write(&input, format!("{own}\n\n#line 1 \"{PROBES}\"\n{more}")).map_err(io)?;
        let language = if self.is_cpp { "-xc++" } else { "-xc" };
        let last = ["-MMD", "-MF", &depends, "-c", &input, "-o", &object];
        let arguments = [language.to_owned()]
            .into_iter()
            .chain(passed_on(self.flags))
            .chain(options.split_whitespace().chain(last).map(str::to_owned));
        let done = self.run(&arguments.collect::<Vec<_>>())?;
        if !done.status.success() {
            return Ok(Err(host::decode(&done.stderr)));
        }
        let listed =
            shlex::split(&host::read_text(Path::new(&depends))?.replace("\\\n", " ")).unwrap_or_default();
        let files = listed.iter().map(|file| Disk.canonical(&self.folder.join(file))).chain([path]).collect();
        Ok(Ok((std::fs::read(object).map_err(io)?, files)))
    }

    pub fn layouts(&self, patterns: &Patterns, options: &Options) -> Result<Reading<Layouts>, Error> {
        let is_clang = host::decode(&self.run(&["--version".to_owned()])?.stdout).contains("clang");
        let own = if is_clang {
            "-fstandalone-debug -ferror-limit=0"
        } else if self.is_cpp {
            "-femit-class-debug-always"
        } else {
            ""
        };
        let debug = format!("-w -gdwarf-5 -fno-lto -fno-eliminate-unused-debug-types {own}");
        let instance =
            |(index, name)| format!("struct padmap_{index} {{ char size[sizeof({name})]; {name} *to; }};\n");
        let instances: String =
            patterns.instances().into_iter().enumerate().filter(|_| self.is_cpp).map(instance).collect();
        // A name that it does not know may be a glob, or another unit's.
        let built = self.compile(&instances, &debug)?;
        let built = if built.is_err() && !instances.is_empty() { self.compile("", &debug)? } else { built };
        let (object, files) = built.map_err(|complaint| {
            self.failure(format!(
                "rejects it: {}",
                complaint.lines().find(|line| line.contains("error")).unwrap_or(complaint.trim())
            ))
        })?;
        let object = Binary { path: self.source.path.clone(), bytes: Arc::new(object) };
        let mut reading = binary::layouts(&object, patterns, false, options)?;
        let layouts = &mut reading.result;
        let is_own = |record: &Record| {
            record.location.as_ref().is_some_and(|at| {
                files.contains(&Disk.canonical(&self.folder.join(&*at.file))) || at.file.ends_with("<stdin>")
            })
        };
        let listed = std::mem::take(&mut layouts.listed);
        layouts.listed = listed
            .into_iter()
            .filter(|&id| options.all || !patterns.is_empty() || is_own(&layouts[id]))
            .collect();
        layouts.built_by = Some(self.command.join(" ").into());
        self.probe(layouts, if is_clang { "-ferror-limit=0" } else { "" })?;
        Ok(reading)
    }

    fn name_of(&self, record: &Record) -> Option<String> {
        let name = record
            .name
            .as_ref()
            .filter(|_| record.function.is_none())?
            .replace("(anonymous namespace)::", "");
        let scope = if self.is_cpp { "::" } else { "" };
        match record.naming {
            _ if name.contains(['{', '\n', '#', '"']) || name.contains("lambda") => None,
            Naming::Tag => Some(format!("{} {scope}{name}", record.kind.keyword())),
            Naming::Typedef => Some(format!("{scope}{name}")),
            _ => Some(format!("__typeof__({scope}{name})")),
        }
    }

    /// Each probe has a line, and one that the compiler rejects is left out the next time.
    fn probe(&self, layouts: &mut Layouts, own_options: &str) -> Result<(), Error> {
        let mut probes = Vec::new();
        for (&id, name) in layouts.listed.iter().filter_map(|id| Some((id, self.name_of(&layouts[*id])?))) {
            probes.push((
                Question::Align(id),
                String::new(),
                format!("{}({name})", if self.is_cpp { "alignof" } else { "_Alignof" }),
            ));
            let bases = layouts[id]
                .fields
                .iter()
                .enumerate()
                .filter(|(_, field)| field.role == Some(Role::VirtualBase));
            for (index, base) in
                bases.filter_map(|(index, field)| Some((index, self.name_of(&layouts[field.record?])?)))
            {
                let object = format!("padmap_object_{}", probes.len());
                let offset = format!("((char *)({base} *)&{object} - (char *)&{object})");
                probes.push((Question::VirtualBase(id, index), format!("extern {name} {object};"), offset));
            }
        }
        let options =
            format!("-w -fno-lto {own_options} {}", if self.is_cpp { "-fno-access-control" } else { "" });
        let magic: String = MAGIC.iter().map(|byte| format!("{byte},")).collect();
        while !probes.is_empty() {
            // One is added, so that what the compiler leaves to run time reads as nothing.
            let text = probes.iter().enumerate().fold(
                String::new(),
                |mut text, (number, (_, declaration, value))| {
                    let bytes = |value: &str| {
                        [0, 8, 16, 24]
                            .map(|shift| format!("(unsigned char)((unsigned long)({value}) >> {shift}),"))
                            .concat()
                    };
                    let _ = writeln!(
                        text,
                        "{declaration} unsigned char padmap_probe_{number}[] = {{{magic}{}{}}};",
                        bytes(&number.to_string()),
                        bytes(&format!("{value} + 1"))
                    );
                    text
                },
            );
            match self.compile(&text, &options)? {
                Ok((object, _)) => {
                    let number =
                        |at: usize| Some(u32::from_le_bytes(*object.get(at + MAGIC.len()..)?.first_chunk()?));
                    let answers = memchr::memmem::find_iter(&object, MAGIC).filter_map(|at| {
                        Some((probes.get(number(at)? as usize)?.0, number(at + 4)?.checked_sub(1)?))
                    });
                    answers.for_each(|(question, answer)| question.settle(answer, layouts));
                    break;
                }
                Err(complaint) => {
                    let line = |after: &str| {
                        after
                            .strip_prefix([':', '('])?
                            .split(|c: char| !c.is_ascii_digit())
                            .next()?
                            .parse::<usize>()
                            .ok()
                    };
                    let (rejected, mut lines): (HashSet<_>, _) =
                        (complaint.split(PROBES).filter_map(line).collect(), 1..);
                    let before = probes.len();
                    probes.retain(|_| lines.next().is_some_and(|line| !rejected.contains(&line)));
                    if probes.len() == before {
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}

impl Question {
    fn settle(self, answer: u32, layouts: &mut Layouts) {
        match self {
            Self::Align(id) => layouts.pool[id.0 as usize].align = Some(answer),
            Self::VirtualBase(id, index) => {
                let bit_size = layouts[id].fields[index]
                    .record
                    .map_or(0, |base| padmap_binary::size_as_base(&layouts[base]));
                let record = &mut layouts.pool[id.0 as usize];
                let (bit_offset, end) = (u64::from(answer) * 8, record.size * 8);
                let field = &mut record.fields[index];
                (field.bit_offset, field.bit_size, field.known) =
                    (bit_offset, bit_size.min(end.saturating_sub(bit_offset)), Known::All);
            }
        }
    }
}
