//! `compile_commands.json`, as Clang's "JSON Compilation Database Format Specification" gives it.

use std::path::{Path, PathBuf};

use padmap_abi::Target;
use serde::Deserialize;

use super::Unit;

const LAUNCHERS: [&str; 8] =
    ["ccache", "sccache", "distcc", "icecc", "icerun", "buildcache", "gomacc", "env"];

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// `path` is where it lies. Entries for other languages, such as assembly, are left out.
pub fn read(json: &str, path: &Path) -> Result<Vec<Unit>, String> {
    let entries: Vec<Entry> =
        serde_json::from_str(json).map_err(|error| format!("it is not a compilation database: {error}"))?;
    let home = path.parent().unwrap_or(Path::new(""));
    let is_source = |entry: &Entry| {
        crate::input::language(&entry.file).is_some()
            || super::is_header(&entry.file)
            || entry.file.extension() == Some("C".as_ref())
    };
    Ok(entries.into_iter().filter(is_source).map(|entry| unit(entry, home)).collect())
}

/// The name of a program, without its folder or `.exe`.
fn program(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    name.strip_suffix(".exe").unwrap_or(&name).to_owned()
}

/// As Windows splits a command line, where a backslash is special only before a quote.
fn split_as_windows(command: &str) -> Vec<String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    for c in command.chars() {
        let backslashes = word.as_deref().map_or(0, |word| word.len() - word.trim_end_matches('\\').len());
        match c {
            ' ' | '\t' if !is_quoted => words.extend(word.take()),
            '"' => {
                let word = word.get_or_insert_default();
                word.truncate(word.len() - backslashes.div_ceil(2));
                if backslashes % 2 == 1 { word.push('"') } else { is_quoted = !is_quoted }
            }
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.into_iter().chain(word).collect()
}

fn split(command: &str) -> Option<Vec<String>> {
    let as_windows = split_as_windows(command);
    let is_windows =
        |word: &String| word.to_lowercase().ends_with(".exe") || matches!(&*program(word), "cl" | "clang-cl");
    if as_windows.iter().take(2).any(is_windows) { Some(as_windows) } else { shlex::split(command) }
}

fn unit(entry: Entry, home: &Path) -> Unit {
    let folder = home.join(&entry.directory);
    let mut unit = Unit { path: folder.join(&entry.file), folder, ..Unit::default() };
    let words = entry.arguments.or_else(|| split(entry.command.as_deref()?)).unwrap_or_default();
    let is_launcher =
        |word: &String| LAUNCHERS.contains(&&*program(word)) || word.contains('=') && !word.starts_with('-');
    let mut words = words.into_iter().skip_while(is_launcher);
    let Some(compiler) = words.next() else {
        return Unit { fault: Some("its entry has no command that can be read".to_owned()), ..unit };
    };
    let is_own_file = |word: &String| Path::new(word) == entry.file || unit.folder.join(word) == unit.path;
    unit.flags = words
        .filter(|word| !is_own_file(word) && word != "--")
        .take_while(|word| !word.eq_ignore_ascii_case("/link"))
        .collect();
    if program(&compiler).contains("++") && entry.file.extension() == Some("c".as_ref()) {
        unit.flags.insert(0, "-xc++".to_owned());
    }
    match target_of(&compiler, &unit.flags) {
        Ok(target) => unit.target = target,
        Err(why) => unit.unknown_target = Some(why),
    }
    unit
}

/// From a name such as `arm-none-eabi-gcc-12`. `None` leaves it to the flags, or else to this machine.
fn target_of(compiler: &str, flags: &[String]) -> Result<Option<Target>, String> {
    let name = program(compiler);
    let has_triple =
        flags.iter().any(|flag| flag.starts_with("--target=") || flag == "-target" || flag == "-arch");
    let parts: Vec<_> = name.split('-').collect();
    let family = parts
        .iter()
        .rposition(|part| matches!(*part, "gcc" | "g++" | "clang" | "clang++" | "cc" | "c++" | "cl"));
    let triple = match (&*name, family) {
        _ if has_triple => return Ok(None),
        ("cl", _) => {
            // Visual Studio keeps each target's compiler in a folder of its name.
            let folder = compiler.to_lowercase().rsplit(['/', '\\']).nth(1).unwrap_or_default().to_owned();
            let cpu = if matches!(&*folder, "x86" | "arm64") { &folder } else { "x86_64" };
            format!("{cpu}-pc-windows-msvc")
        }
        _ if name.starts_with("clang-cl") => "x86_64-pc-windows-msvc:clang".to_owned(),
        ("emcc" | "em++", _) => "wasm32-unknown-emscripten".to_owned(),
        (_, None) => {
            return Err(format!("padmap does not know the compiler '{name}'; name the target with -t"));
        }
        (_, Some(at)) => {
            let triple = if at == 0 { env!("PADMAP_HOST").to_owned() } else { parts[..at].join("-") };
            let version = parts.get(at + 1).filter(|part| part.starts_with(|c: char| c.is_ascii_digit()));
            let version = version.map(|version| format!("-{version}")).unwrap_or_default();
            match parts[at] {
                "cc" | "c++" => triple,
                "gcc" | "g++" => format!("{triple}:gcc{version}"),
                _ => format!("{triple}:clang{version}"),
            }
        }
    };
    triple.parse().map(Some).map_err(|error| format!("its compiler is '{name}': {error}"))
}
