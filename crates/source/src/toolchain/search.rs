//! The directories in which headers are looked for.

use std::path::{Path, PathBuf};

use padmap_abi::{Libc, Target};

use super::built_in::BuiltIn;
use super::flags::Flags;
use super::{Dialect, Host};
use crate::preprocess::Origin;
use padmap_model::Files;

#[derive(Debug, PartialEq, Eq)]
pub enum Directory {
    Disk {
        path: PathBuf,
        system: bool,
    },
    /// Apple's frameworks: `<A/b.h>` is `A.framework/Headers/b.h`.
    Frameworks(PathBuf),
    BuiltIn(BuiltIn),
}

impl Directory {
    pub fn origin(&self) -> Origin {
        match self {
            Self::Disk { system: false, .. } => Origin::UserHeader,
            Self::BuiltIn(BuiltIn::Intrinsics | BuiltIn::StandIns | BuiltIn::Sdks | BuiltIn::CppLibrary) => {
                Origin::StandIn
            }
            _ => Origin::System,
        }
    }
}

#[derive(Debug)]
pub struct SearchPath {
    pub directories: Vec<Directory>,
    /// Those before this index serve quoted names only.
    pub first_angled: usize,
    /// Whether stand-ins take the place of the C library.
    pub lacks_library: bool,
    library: Vec<PathBuf>,
}

impl SearchPath {
    pub(super) fn new(
        target: &Target,
        dialect: &Dialect,
        flags: &Flags,
        host: &Host,
        files: &dyn Files,
    ) -> Self {
        let no_standard = flags.has("-nostdinc");
        let wants_library = !no_standard && !flags.has("-nostdlibinc");
        let library = if wants_library {
            library_directories(target, flags.sysroot.as_deref(), host, files)
        } else {
            Vec::new()
        };
        let in_sysroot =
            |path: &PathBuf| match (path.to_str().and_then(|path| path.strip_prefix('=')), &flags.sysroot) {
                (Some(rest), Some(sysroot)) => sysroot.join(rest.trim_start_matches('/')),
                _ => path.clone(),
            };
        let disk = |paths: &[PathBuf], system| {
            paths.iter().map(in_sysroot).map(|path| Directory::Disk { path, system }).collect::<Vec<_>>()
        };

        let mut system = disk(&flags.system, true);
        // A cross compiler without its library may still bring a folder, with the kernel's headers in it.
        let mut candidates = library.iter().chain(&flags.system).chain(&flags.after);
        let lacks_library = wants_library && !candidates.any(|path| files.is_file(&path.join("stdio.h")));
        if dialect.language.is_cpp() && !no_standard {
            system.push(Directory::BuiltIn(BuiltIn::CppLibrary));
        }
        if !no_standard && !flags.has("-nobuiltininc") {
            system.extend([BuiltIn::Compiler, BuiltIn::Intrinsics].map(Directory::BuiltIn));
        }
        system.extend(disk(&library, true));
        system.extend(disk(&flags.after, true));
        let system_frameworks = library
            .iter()
            .filter(|path| target.platform.libc == Libc::Darwin && path.ends_with("usr/include"));
        let system_frameworks = system_frameworks.map(|path| path.join("../../System/Library/Frameworks"));
        system.extend(flags.frameworks.iter().cloned().chain(system_frameworks).map(Directory::Frameworks));
        if lacks_library {
            system.push(Directory::BuiltIn(BuiltIn::StandIns));
        }
        if !no_standard {
            system.push(Directory::BuiltIn(BuiltIn::Sdks));
        }

        // A directory is searched once, and `-I` does not move a system directory or make it the user's.
        let path_of = |directory: &Directory| {
            if let Directory::Disk { path, .. } = directory { Some(path.clone()) } else { None }
        };
        let system_paths: Vec<_> = system.iter().filter_map(path_of).collect();
        let mut user = disk(&flags.user, false);
        user.retain(|directory| path_of(directory).is_none_or(|path| !system_paths.contains(&path)));
        let mut directories = disk(&flags.quote, false);
        let first_angled = directories.len();
        for directory in user.into_iter().chain(system) {
            if !directories[first_angled..].contains(&directory) {
                directories.push(directory);
            }
        }
        Self { directories, first_angled, lacks_library, library }
    }

    pub(super) fn has_library_file(&self, name: &Path, files: &dyn Files) -> bool {
        self.library.iter().any(|directory| files.is_file(&directory.join(name)))
    }
}

/// Where the target's C library is installed. The host's own headers serve no other target.
fn library_directories(
    target: &Target,
    sysroot: Option<&Path>,
    host: &Host,
    files: &dyn Files,
) -> Vec<PathBuf> {
    let platform = target.platform;
    let name = platform.gnu_name;
    let multiarch = name.replace("i686-linux", "i386-linux");
    let unix = |root: &Path| {
        let own = (!name.is_empty()).then(|| format!("usr/include/{multiarch}"));
        ["usr/local/include".to_owned()]
            .into_iter()
            .chain(own)
            .chain(["usr/include".to_owned()])
            .map(|path| root.join(path))
            .collect()
    };
    let existing =
        |paths: Vec<PathBuf>| paths.into_iter().filter(|path| files.is_dir(path)).collect::<Vec<_>>();
    if let Some(sysroot) = sysroot {
        let mut paths: Vec<PathBuf> = unix(sysroot);
        paths.extend([
            sysroot.join("include").join(name),
            sysroot.join("include"),
            sysroot.join(name).join("include"),
        ]);
        return existing(paths);
    }

    let host_platform = host.target.map(|host| host.platform);
    let is_host = host_platform == Some(platform);
    let on_mac = host_platform.is_some_and(|host| host.triple.ends_with("macos"));
    let installed = |path: String| existing(vec![path.into()]);
    match platform.libc {
        Libc::Ucrt => existing(host.msvc_includes.clone()),
        Libc::Darwin if on_mac && platform.triple.ends_with("macos") => {
            existing(unix(Path::new("/Library/Developer/CommandLineTools/SDKs/MacOSX.sdk")))
        }
        _ if name.is_empty() && !is_host => Vec::new(),
        Libc::Musl if files.is_dir(&Path::new("/usr/include").join(&multiarch)) => {
            installed(format!("/usr/include/{multiarch}"))
        }
        // A padmap that is linked with musl may well run on a system that has glibc.
        Libc::Musl
            if !files.is_dir(Path::new("/usr/include/gnu"))
                && is_host
                && files.is_dir(Path::new("/usr/include/bits")) =>
        {
            existing(unix(Path::new("/")))
        }
        Libc::Glibc | Libc::FreeBsd if is_host => existing(unix(Path::new("/"))),
        _ => {
            let cross = [
                format!("/usr/{name}/include"),
                format!("/usr/lib/{name}/include"),
                format!("/usr/{name}/sys-root/mingw/include"),
            ];
            match cross.into_iter().map(installed).find(|found| !found.is_empty()) {
                Some(found) => found,
                // With multiarch, `/usr/include` is shared with the CPUs whose own part is installed.
                None if platform.libc == Libc::Glibc
                    && files.is_dir(Path::new(&format!("/usr/include/{multiarch}/bits"))) =>
                {
                    existing(unix(Path::new("/")))
                }
                None => installed(format!("/usr/include/{name}"))
                    .into_iter()
                    .filter(|_| platform.libc == Libc::Unsettled)
                    .collect(),
            }
        }
    }
}
