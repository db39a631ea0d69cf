//! The units of a project: those of its compilation database, or else its sources and headers.

pub mod database;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use padmap_abi::Target;

use crate::input::language;

/// One source file, and how it is compiled.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub path: PathBuf,
    pub flags: Vec<String>,
    /// Where its compiler runs.
    pub folder: PathBuf,
    pub target: Option<Target>,
    /// Why its compiler does not settle its target.
    pub unknown_target: Option<String>,
    /// Why it cannot be read at all.
    pub fault: Option<String>,
    /// A header, which is read alone only if nothing else includes it.
    pub is_spare: bool,
}

pub fn is_header(path: &Path) -> bool {
    let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default().to_ascii_lowercase();
    matches!(&*extension, "h" | "hh" | "hpp" | "hxx" | "h++" | "cuh")
}

pub fn database_in(folder: &Path) -> Option<PathBuf> {
    ["compile_commands.json", "build/compile_commands.json"]
        .into_iter()
        .map(|name| folder.join(name))
        .find(|path| path.is_file())
}

/// The files under `folder` that `.gitignore` does not exclude, in order.
pub fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    let entries = walk.require_git(false).git_global(false).sort_by_file_name(Ord::cmp).build().flatten();
    entries.map(ignore::DirEntry::into_path).filter(|path| path.is_file())
}

/// For a folder that has no database.
pub fn units_in(folder: &Path) -> Vec<Unit> {
    let files: Vec<_> = files_in(folder).filter(|path| is_header(path) || language(path).is_some()).collect();
    let headers = || files.iter().filter(|path| is_header(path));
    let mut namesakes: HashMap<_, u32> = HashMap::new();
    headers().for_each(|path| *namesakes.entry(path.file_name()).or_default() += 1);
    // A quoted name is looked for in another folder only where no two headers could answer to it.
    let mut quoted: BTreeSet<_> = headers().filter_map(|path| path.parent()).collect();
    headers()
        .filter(|path| namesakes[&path.file_name()] > 1)
        .filter_map(|path| path.parent())
        .for_each(|shared| _ = quoted.remove(shared));
    let public = ["include", "inc"].map(|name| folder.join(name)).into_iter().filter(|path| path.is_dir());
    let flags: Vec<_> = (public.map(|path| ("-I", path)).chain([("-iquote", folder.to_owned())]))
        .chain(quoted.into_iter().map(|path| ("-iquote", path.to_owned())))
        .flat_map(|(flag, path)| [flag.to_owned(), path.to_string_lossy().into_owned()])
        .collect();
    files
        .iter()
        .map(|path| Unit {
            path: path.clone(),
            flags: flags.clone(),
            is_spare: is_header(path),
            ..Unit::default()
        })
        .collect()
}

/// The top of the project that `path`, which is absolute, lies in, if anything marks one.
pub fn root_round(path: &Path) -> Option<&Path> {
    let has = |folder: &Path, names: &[&str]| names.iter().any(|name| folder.join(name).exists());
    let marked = path.ancestors().find(|folder| {
        has(folder, &["padmap.toml", ".git"])
            || folder.file_name() != Some("build".as_ref()) && database_in(folder).is_some()
    });
    // Each folder of a project may have one of these, so it is the highest.
    let builds = |folder: &&Path| has(folder, &["Makefile", "CMakeLists.txt", "meson.build", "configure.ac"]);
    marked.or_else(|| path.ancestors().take(3).find(builds)?.ancestors().take_while(builds).last())
}
