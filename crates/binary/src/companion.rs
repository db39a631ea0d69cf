//! Finds the files that hold a binary's debug info when it does not hold that itself. Each is checked against what
//! the binary says of it, since one from another build would give wrong numbers.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use object::{Object, ObjectSection};
use padmap_model::{Bytes, Files};

use crate::graph::Name;
use crate::{Error, container};

/// Where Linux distributions install debug files.
const SYSTEM_FOLDER: &str = "/usr/lib/debug";
const BESIDE: &str = "put it beside the binary, or name its folder with --debug-dir";

#[derive(Clone, Copy)]
pub struct Finder<'f> {
    pub files: &'f dyn Files,
    /// Searched before the system's.
    pub folders: &'f [PathBuf],
    pub btf_base: Option<&'f Path>,
}

/// A file, or the part of one that is meant.
#[derive(Clone)]
pub struct Found {
    pub path: PathBuf,
    pub bytes: Bytes,
    pub range: std::ops::Range<usize>,
}

impl Found {
    pub fn new(path: PathBuf, bytes: Bytes) -> Self {
        Self { path, range: 0..(*bytes).as_ref().len(), bytes }
    }

    pub fn data(&self) -> &[u8] {
        &(*self.bytes).as_ref()[self.range.clone()]
    }
}

/// What to say if nothing is found.
struct Wanted<'w> {
    what: &'static str,
    name: &'w str,
    cure: &'static str,
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// Of a path that any system may have written.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn by_build_id(id: &[u8]) -> Option<String> {
    let (first, rest) = id.split_first()?;
    let mut path = format!(".build-id/{first:02x}/");
    rest.iter().try_for_each(|byte| write!(path, "{byte:02x}")).ok()?;
    Some(path + ".debug")
}

impl Finder<'_> {
    fn roots(&self) -> impl Iterator<Item = &Path> + Clone {
        self.folders.iter().map(PathBuf::as_path).chain([Path::new(SYSTEM_FOLDER)])
    }

    /// Beside `near`, and in each folder.
    fn by_name<'s>(&'s self, name: &'s str, near: &'s Path) -> impl Iterator<Item = PathBuf> {
        [folder_of(near)].into_iter().chain(self.roots()).map(move |folder| folder.join(file_name(name)))
    }

    /// Has `take` try each of `paths` that exists, until one is not from another build.
    fn first<T>(
        &self,
        wanted: Wanted,
        paths: impl IntoIterator<Item = PathBuf>,
        take: impl Fn(Found) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut stale = None;
        // Windows would sign in to whatever server a file names.
        let is_remote =
            |path: &Path| matches!(path.as_os_str().as_encoded_bytes(), [b'\\' | b'/', b'\\' | b'/', ..]);
        let is_trusted = |path: &Path| self.folders.iter().any(|folder| path.starts_with(folder));
        for path in paths.into_iter().filter(|path| {
            (!cfg!(windows) || !is_remote(path) || is_trusted(path)) && self.files.is_file(path)
        }) {
            match self
                .files
                .map(&path)
                .map_err(Error::from)
                .and_then(|bytes| take(Found::new(path.clone(), bytes)))
            {
                Err(Error::OtherBuild) => stale = stale.or(Some(path)),
                result => return result.map_err(|error| error.inside(&path)),
            }
        }
        let name = padmap_model::printable(wanted.name).into_owned();
        Err(Error::Missing { what: wanted.what, name, stale, cure: wanted.cure })
    }

    /// The file that `file`'s debug info was stripped into; `None` if there is no sign of one.
    pub fn debug_file(&self, file: &object::File, path: &Path) -> Result<Option<Found>, Error> {
        if let Some(uuid) = file.mach_uuid()? {
            return self.dsym(uuid, path);
        }
        let id = file.build_id()?;
        // A name, zeros up to a multiple of four, and a checksum.
        let link = file.section_by_name(".gnu_debuglink").map(|section| section.data()).transpose()?;
        let name = link.map(|link| Name(link).as_str());
        let checksum = link.and_then(|link| {
            link.get((Name(link).bytes().len() + 1).next_multiple_of(4)..)?.first_chunk().copied()
        });
        let checksum =
            checksum.map(if file.is_little_endian() { u32::from_le_bytes } else { u32::from_be_bytes });

        let id_path = id.and_then(by_build_id);
        let mut paths: Vec<_> = self.roots().filter_map(|root| Some(root.join(id_path.as_ref()?))).collect();
        if let Some(name) = name.as_deref().map(file_name) {
            let real = self.files.canonical(path);
            let mirror: PathBuf = folder_of(&real)
                .components()
                .filter(|part| matches!(part, std::path::Component::Normal(_)))
                .collect();
            paths.extend(self.by_name(name, &real).filter(|other| *other != real));
            paths.push(folder_of(&real).join(".debug").join(name));
            paths.extend(self.roots().map(|root| root.join(&mirror).join(name)));
        }
        let wanted = Wanted {
            what: "it has no debug info of its own, and its debug file",
            name: name.as_deref().unwrap_or_default(),
            cure: "install its -dbg or debuginfo package, put the file beside it, or name the folder with --debug-dir",
        };
        let check = |found: Found| {
            let is_its_own = match (id, object::File::parse(found.data())?.build_id()?) {
                (Some(id), Some(other)) => id == other,
                _ => checksum == Some(crc32fast::hash(found.data())),
            };
            if is_its_own { Ok(found) } else { Err(Error::OtherBuild) }
        };
        match self.first(wanted, paths, check) {
            Err(Error::Missing { .. }) if name.is_none() => Ok(None),
            result => result.map(Some),
        }
    }

    fn dsym(&self, uuid: [u8; 16], path: &Path) -> Result<Option<Found>, Error> {
        // That of `A.app/Contents/MacOS/A` is `A.app.dSYM`.
        let bundles: Vec<_> = path.ancestors().take(5).map(|owner| with_suffix(owner, ".dSYM")).collect();
        let elsewhere = self
            .folders
            .iter()
            .flat_map(|folder| bundles.iter().filter_map(|bundle| Some(folder.join(bundle.file_name()?))));
        let paths = bundles
            .iter()
            .cloned()
            .chain(elsewhere)
            .flat_map(|bundle| container::in_dsym(&bundle, self.files));
        let name = bundles[0].to_string_lossy();
        let wanted = Wanted { what: "its debug file", name: &name, cure: "run dsymutil on it again" };
        let check = |found: Found| {
            let has_uuid = |slice: &Found| {
                object::File::parse(slice.data()).and_then(|file| file.mach_uuid()) == Ok(Some(uuid))
            };
            container::slices(found)?.into_iter().find(has_uuid).ok_or(Error::OtherBuild)
        };
        match self.first(wanted, paths, check) {
            Err(Error::Missing { stale: None, .. }) => Ok(None),
            result => result.map(Some),
        }
    }

    /// The file into which `dwz` moved what `file` shares with others.
    pub fn supplement(&self, file: &object::File, path: &Path) -> Result<Option<Found>, Error> {
        // DWARF 5: a version, whether this file is the supplement, a name, and a checksum with its length.
        let link_in = |file: &object::File| -> Result<_, Error> {
            let link = file
                .section_by_name(".debug_sup")
                .map(|section| crate::dwarf::contents(&section))
                .transpose()?;
            Ok(link.and_then(|link| {
                let (&[_, _, is_supplement], rest) = link.split_first_chunk()?;
                let name = Name(rest).bytes();
                Some((is_supplement != 0, name.to_vec(), rest.get(name.len() + 2..)?.to_vec()))
            }))
        };
        let (name, id) = match (file.gnu_debugaltlink()?, link_in(file)?) {
            (Some((name, id)), _) => (name.to_vec(), id.to_vec()),
            (_, Some((false, name, id))) => (name, id),
            _ => return Ok(None),
        };
        let (name, real) = (String::from_utf8_lossy(&name), self.files.canonical(path));
        // A package that was unpacked elsewhere still names the system's folder.
        let roots = || real.ancestors().skip(1).chain(self.roots());
        let within = [
            name.strip_prefix(SYSTEM_FOLDER).map(|rest| rest.trim_start_matches('/').to_owned()),
            by_build_id(&id),
        ];
        let moved = within.iter().flatten().flat_map(|within| roots().map(move |root| root.join(within)));
        let paths =
            [folder_of(&real).join(&*name)].into_iter().chain(moved).chain(self.by_name(&name, &real));
        let check = |found: Found| {
            let other = object::File::parse(found.data())?;
            let is_its_own =
                other.build_id()? == Some(&id) || link_in(&other)?.is_some_and(|link| link.0 && link.2 == id);
            if is_its_own { Ok(Some(found)) } else { Err(Error::OtherBuild) }
        };
        self.first(Wanted { what: "its shared debug file", name: &name, cure: BESIDE }, paths, check)
    }

    /// Has `read` read the package of `binary`'s split units. `path` is where its skeletons are.
    pub fn package(
        &self,
        path: &Path,
        binary: &Path,
        read: impl Fn(Found) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let beside = with_suffix(binary, ".dwp");
        let name = beside.to_string_lossy();
        let paths = self.by_name(&name, binary).chain([with_suffix(path, ".dwp")]);
        self.first(Wanted { what: "its package of split DWARF", name: &name, cure: BESIDE }, paths, read)
    }

    /// `folder` is where the compiler ran.
    pub fn split_unit(
        &self,
        folder: Name,
        name: Name,
        binary: &Path,
        read: impl Fn(Found) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let name = name.as_str();
        let as_named = [Path::new(&*folder.as_str()), folder_of(binary)].map(|folder| folder.join(&*name));
        let in_folders = self.folders.iter().map(|folder| folder.join(&*name));
        let paths = as_named.into_iter().chain(in_folders).chain(self.by_name(&name, binary));
        self.first(Wanted { what: "its split DWARF file", name: &name, cure: BESIDE }, paths, read)
    }

    /// `name` is the path at which the PDB was written.
    pub fn pdb<T>(
        &self,
        name: Name,
        binary: &Path,
        read: impl Fn(Found) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let name = name.as_str();
        let paths = self.by_name(&name, binary).chain([binary.with_extension("pdb"), PathBuf::from(&*name)]);
        self.first(Wanted { what: "its PDB", name: &name, cure: BESIDE }, paths, read)
    }

    pub fn btf_base<T>(&self, binary: &Path, read: impl Fn(Found) -> Result<T, Error>) -> Result<T, Error> {
        let wanted = Wanted {
            what: "it has split BTF, and the base",
            name: self.btf_base.and_then(Path::to_str).unwrap_or("vmlinux"),
            cure: "name its kernel's vmlinux, or that one's BTF, with --btf-base",
        };
        match self.btf_base {
            Some(base) => self.first(wanted, [base.to_owned()], read),
            None => self.first(wanted, self.by_name("vmlinux", binary), read),
        }
    }
}
