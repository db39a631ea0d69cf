//! Chooses the debug info of each object file, wherever that is kept, and has it read.

use std::path::Path;
use std::sync::OnceLock;

use object::{BinaryFormat, File, Object, ObjectSection};
use padmap_model::{Diagnostic, Layouts};
use rayon::prelude::*;

use crate::catalog::{Catalog, Finished, Wish};
use crate::codeview::{self, pdb};
use crate::companion::Found;
use crate::container::Contents;
use crate::graph::Name;
use crate::image::symbols::{self, Symbol};
use crate::machine::Machine;
use crate::{Context, Error, Request, btf, dwarf};

/// `wish` says what to gather, and `listing` what to list of that.
pub fn gather(contents: &Contents, wish: Wish, listing: Wish, request: &Request) -> Result<Finished, Error> {
    let (catalog, mut machine) = (Catalog::new(wish), contents.machine.clone());
    let read_member = |(number, member): (usize, &crate::container::Member)| {
        let context = Context {
            catalog: &catalog,
            finder: request.finder(),
            progress: request.progress,
            machine: &contents.machine,
            ivar: &|_| None,
            member: number as u32,
        };
        read(&member.file, request.prefers_btf, context)
    };
    let results: Vec<_> = contents.members.par_iter().enumerate().map(read_member).collect();

    // An archive is read as far as it can be.
    let mut lacking = Vec::new();
    for (number, (member, result)) in contents.members.iter().zip(results).enumerate() {
        match (result, &member.name) {
            (Ok(word), _) => machine.word = word.unwrap_or(machine.word),
            (Err(error), None) => return Err(error),
            (Err(error @ Error::NoDebugInfo(_)), Some(name)) => lacking.push((name, error)),
            (Err(error), Some(name)) => {
                catalog.report(
                    [number as u32, 0, 0],
                    error.inside(Path::new(name)).diagnostic(&member.file.path),
                );
            }
        }
    }
    // Rust's archives have a member that only describes the crate.
    lacking.retain(|(name, _)| !name.ends_with(".rmeta"));
    let (has_types, count) = (catalog.has_types(), lacking.len());
    let mut finished = finish(catalog, listing, &machine);
    match lacking.into_iter().next() {
        _ if !finished.problems.is_empty() => {}
        Some((_, error)) if !has_types => return Err(error),
        None if !has_types => return Err(Error::NoTypes),
        Some((name, _)) => finished.problems.push(Diagnostic::warning(format!(
            "{count} of the archive's {} members, such as {name}, have no debug info",
            contents.members.len()
        ))),
        None => {}
    }
    Ok(finished)
}

pub fn finish(catalog: Catalog, listing: Wish, machine: &Machine) -> Finished {
    let mut finished = catalog.finish(listing);
    let compiler = finished.compiler.map(|compiler| format!(":{}", compiler.name()));
    finished.layouts = Layouts {
        target: machine.triple.clone() + compiler.as_deref().unwrap_or_default(),
        endian: machine.endian,
        // It only sets the width of pictures.
        word_size: if matches!(machine.word, 1..=16) { machine.word } else { 8 },
        cache_line: machine.cache_line,
        is_from_binary: true,
        ..finished.layouts
    };
    finished
}

/// Returns the size of a pointer, if it is the debug info that tells it.
fn read(found: &Found, prefers_btf: bool, context: Context) -> Result<Option<u32>, Error> {
    let (data, path) = (found.data(), &*found.path);
    if pdb::is_pdb(data) {
        return pdb::read(data, None, 0, context).map(|()| None);
    }
    if btf::endian(data).is_some() {
        return btf::read(data, None, path, context);
    }
    let file = File::parse(data)?;
    let ivars = OnceLock::new();
    let context = Context {
        ivar: &|name| ivars.get_or_init(|| symbols::ivar_offsets(&file)).get(name).copied(),
        ..context
    };
    let btf = btf::section(&file, ".BTF")?;
    let read_btf = |data| btf::read(data, btf::section(&file, ".BTF.base")?, path, context);
    if prefers_btf {
        return read_btf(btf.ok_or(Error::Unsupported("it has no BTF; leave out --btf"))?);
    }

    // It is what `-g` means to GCC for AVR before version 12.
    let stabs = file.section_by_name(".stabstr").and_then(|section| section.data().ok()).unwrap_or_default();
    let has_stabs_records =
        stabs.split(|&byte| byte == b'=').any(|ty| matches!(ty, [b's' | b'u', b'0'..=b'9', ..]));
    if has_stabs_records && !matches!(context.catalog.wish, Wish::Variables) {
        let error = Error::Unsupported(
            "some of its types are in STABS, which padmap does not read; build it with -gdwarf-2",
        );
        context.catalog.report([context.member, 0, 0], error.diagnostic(path));
    }

    // A program may have both: its own types in a PDB, and its C library's as DWARF.
    let has_codeview = read_codeview(&file, path, context);
    let has_dwarf = match dwarf::is_in(&file) {
        true => dwarf::read(&file, path, path, context).map(|()| Some(Ok(true)))?,
        false => context
            .finder
            .debug_file(&file, path)
            .transpose()
            .map(|found| read_debug_file(&found?, path, context)),
    };
    match (has_dwarf.unwrap_or(Ok(false)), has_codeview, btf) {
        // DWARF may have only lines, or be in a file that is not at hand.
        (Ok(_) | Err(Error::Missing { .. }), _, Some(btf))
            if !context.catalog.has_types_from(context.member) =>
        {
            read_btf(btf)
        }
        (Ok(true), Err(error), _) => {
            context.catalog.report([context.member, u32::MAX, 0], error.diagnostic(path));
            Ok(None)
        }
        (Err(error), ..) | (_, Err(error), _) => Err(error),
        (Ok(false), Ok(false), _) if !has_stabs_records => Err(Error::NoDebugInfo(match file.format() {
            BinaryFormat::MachO if !file.object_map().objects().is_empty() => {
                "that is still in its object files: run dsymutil on it, or give those"
            }
            BinaryFormat::MachO => "build it with -g, and run dsymutil on it",
            BinaryFormat::Pe | BinaryFormat::Coff => {
                "build it with -g, or with /Zi and /DEBUG, and do not strip it"
            }
            _ => "build it with -g, and do not strip it",
        })),
        _ => Ok(None),
    }
}

/// Whether it has any DWARF.
fn read_debug_file(found: &Found, binary: &Path, context: Context) -> Result<bool, Error> {
    let read = || {
        let file = File::parse(found.data())?;
        if dwarf::is_in(&file) {
            dwarf::read(&file, &found.path, binary, context).map(|()| true)
        } else {
            Ok(false)
        }
    };
    read().map_err(|error| error.inside(&found.path))
}

/// The PDB that a PE file names. MinGW's linkers write such a record with no name, as a build's id.
fn pdb_named_by<'f>(file: &'f File) -> Option<object::CodeView<'f>> {
    file.pdb_info().ok().flatten().filter(|info| !info.path().is_empty())
}

/// Whether it has any.
fn read_codeview(file: &File, path: &Path, context: Context) -> Result<bool, Error> {
    match pdb_named_by(file) {
        Some(info) => context.finder.pdb(Name(info.path()), path, |found| {
            pdb::read(
                found.data(),
                Some((&info.guid(), Some(info.age()))),
                file.relative_address_base(),
                context,
            )
        })?,
        None if codeview::is_in(file) => codeview::read(file, path, context)?,
        None => return Ok(false),
    }
    Ok(true)
}

/// Its own symbols, or those that were stripped into its debug file. That one's absence has been reported.
pub fn symbols(file: &File, path: &Path, request: &Request) -> Vec<Symbol> {
    let (finder, mut all) = (request.finder(), symbols::of(file));
    if let Some(info) = pdb_named_by(file) {
        let read = |found: Found| pdb::public_symbols(found.data(), (&info.guid(), Some(info.age())));
        let symbol =
            |(name, rva)| Symbol::unsized_at(name, file.relative_address_base().wrapping_add(rva), file);
        all.extend(finder.pdb(Name(info.path()), path, read).into_iter().flatten().map(symbol));
    } else if let (false, Ok(Some(found))) = (dwarf::is_in(file), finder.debug_file(file, path)) {
        all.extend(File::parse(found.data()).iter().flat_map(symbols::of));
    }
    all
}
