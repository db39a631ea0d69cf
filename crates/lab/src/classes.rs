//! Holds C++ layouts against real compilers: Clang by its layout dump, and any by what `--compiler` reads back.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use padmap::{Input, Layouts, Options, Record, Report, Role};

use crate::compiler::RealCompiler;
use crate::words;

/// A class's size and alignment, and the bit offset of each base, member and hidden pointer.
#[derive(Debug, Default, PartialEq, Eq)]
struct Shape {
    size: u64,
    align: Option<u64>,
    parts: BTreeSet<(String, u64)>,
}

fn without_spaces(name: &str) -> String {
    name.replace("(anonymous namespace)::", "").replace(' ', "")
}

fn shape(record: &Record, name_of_base: impl Fn(&str) -> String) -> Shape {
    let part = |field: &padmap::Field| {
        let name = field.name.as_deref()?;
        Some((
            if field.is_base() {
                format!("{:?} {}", field.role?, name_of_base(name))
            } else {
                name.to_owned()
            },
            field.known_offset(0)?,
        ))
    };
    Shape {
        size: record.size,
        align: record.align.map(u64::from),
        parts: record.fields.iter().filter_map(part).collect(),
    }
}

/// From `-fdump-record-layouts`, whose lines are such as `  16:0-2 |   int b`.
fn dumped(dump: &str) -> Result<BTreeMap<String, Shape>> {
    let mut all = BTreeMap::new();
    for block in dump.split("*** Dumping AST Record Layout\n").skip(1) {
        let (mut shape, mut lines) =
            (Shape::default(), block.lines().filter_map(|line| line.split_once("| ")));
        let name =
            lines.next().and_then(|(_, title)| title.split(' ').nth(1)).context("a record has no name")?;
        for (place, text) in lines {
            let number = |key: &str| {
                text.split_once(key).and_then(|(_, rest)| rest.split([',', ']']).next()?.parse().ok())
            };
            (shape.size, shape.align) =
                (number("[sizeof=").unwrap_or(shape.size), number(" align=").or(shape.align));
            let Some(text) =
                text.strip_prefix("  ").filter(|text| !text.starts_with(' ') && !place.trim().is_empty())
            else {
                continue;
            };
            let text = text.trim_end_matches(" (empty)");
            let (byte, bit) = place.trim().split_once(':').map_or((place.trim(), "0"), |(byte, bits)| {
                (byte, bits.split('-').next().unwrap_or_default())
            });
            let base = text.split(' ').nth(1).unwrap_or_default();
            let part = match text {
                _ if text.ends_with("vbtable pointer)") => "(vbptr)".to_owned(),
                _ if text.ends_with("table pointer)") => "(vptr)".to_owned(),
                _ if text.starts_with("(vtordisp") => "(vtordisp)".to_owned(),
                _ if text.ends_with("virtual base)") => format!("VirtualBase {base}"),
                _ if text.ends_with("base)") => format!("Base {base}"),
                _ => text.rsplit(' ').next().unwrap_or_default().to_owned(),
            };
            if !part.is_empty() {
                shape.parts.insert((part, byte.parse::<u64>()? * 8 + bit.parse::<u64>()?));
            }
        }
        all.insert(name.to_owned(), shape);
    }
    Ok(all)
}

fn read(compiler: &RealCompiler, flags: &[String], source: &str, builds: bool) -> Result<Report> {
    let options = Options {
        target: Some(compiler.target),
        flags: flags.to_vec(),
        compiler: builds.then(|| compiler.command.clone()),
        ..Options::default()
    };
    Ok(padmap::show(vec![Input::text("input.cpp", source)], &options)?)
}

fn ensure_same(
    compiler: &RealCompiler,
    pairs: impl Iterator<Item = (String, Shape, Shape)>,
) -> Result<usize> {
    let (mut count, mut differing) = (0, Vec::new());
    for (name, ours, theirs) in pairs {
        count += 1;
        differing.extend(
            (ours != theirs).then(|| format!("\n  {name}\n    padmap    {ours:?}\n    compiler  {theirs:?}")),
        );
    }
    ensure!(
        differing.is_empty(),
        "{} of {count} classes differ on {}{}",
        differing.len(),
        compiler.target,
        differing[..differing.len().min(3)].concat()
    );
    Ok(count)
}

/// Every class of `source` must be resolved, and have a name with no spaces. Returns how many agree.
pub fn against(compiler: &RealCompiler, flags: &[String], source: &str) -> Result<usize> {
    let Report { layouts, diagnostics } = read(compiler, flags, source, false)?;
    ensure!(diagnostics.is_empty(), "padmap refuses on {}:\n{}", compiler.target, diagnostics[0]);
    if !compiler.target.is_clang() {
        return Ok(by_debug_info(compiler, flags, source, &layouts)?.agreed);
    }
    let named = || {
        layouts
            .records()
            .filter_map(|record| Some((record.spelling.as_deref()?, record.name.as_deref()?, record)))
    };
    let uses: String =
        named().map(|(spelling, ..)| format!("static_assert(sizeof({spelling}) >= 0, \"\");\n")).collect();
    let flags =
        [flags, &words("-xc++ -fno-access-control -fsyntax-only -Xclang -fdump-record-layouts")].concat();
    let mut theirs = dumped(&compiler.printed(&flags, format!("{source}\n{uses}").as_bytes())?)?;
    ensure_same(
        compiler,
        named().map(|(_, name, record)| {
            (name.to_owned(), shape(record, str::to_owned), theirs.remove(name).unwrap_or_default())
        }),
    )
}

/// How padmap has done on the classes that a compiler finds in some source.
#[derive(Debug, Default)]
pub struct Shares {
    pub agreed: usize,
    /// Those that are no instances of templates, and those of them that padmap lacks.
    pub plain: usize,
    pub missing: Vec<String>,
}

fn by_debug_info(compiler: &RealCompiler, flags: &[String], source: &str, ours: &Layouts) -> Result<Shares> {
    let built = read(compiler, flags, source, true)?.layouts;
    let by_name: BTreeMap<_, _> =
        ours.records().filter_map(|record| Some((without_spaces(record.name.as_ref()?), record))).collect();
    let (mut shares, mut pairs) = (Shares::default(), Vec::new());
    for (name, record) in built
        .records()
        .filter(|record| record.function.is_none())
        .filter_map(|record| Some((without_spaces(record.name.as_ref()?), record)))
    {
        let is_plain = !name.contains(['<', '{']);
        shares.plain += usize::from(is_plain);
        let Some(own) = by_name.get(&name) else {
            shares.missing.extend(is_plain.then_some(name));
            continue;
        };
        // Debug info spells arguments otherwise, may leave out what no probe could find, and has no displacements.
        let template = |name: &str| {
            let plain = padmap::unqualified(name).split('<').next().unwrap_or_default();
            // The library's own parts have other names in its model.
            if plain.starts_with('_') { String::new() } else { plain.to_owned() }
        };
        let (mut own, mut theirs) = (shape(own, template), shape(record, template));
        let is_placed = |name: &str| {
            record.fields.iter().any(|field| {
                field.role == Some(Role::VirtualBase)
                    && field.known_offset(0).is_some()
                    && name.ends_with(&format!(" {}", template(field.name.as_deref().unwrap_or_default())))
            })
        };
        own.parts.retain(|(name, _)| {
            !name.starts_with('(') && (!name.starts_with("VirtualBase") || is_placed(name))
        });
        theirs.parts.retain(|(name, _)| !name.starts_with('('));
        theirs.align = theirs.align.or(own.align);
        pairs.push((name, own, theirs));
    }
    Ok(Shares { agreed: ensure_same(compiler, pairs.into_iter())?, ..shares })
}

/// For real headers, in which some classes may be beyond padmap. None may be wrong.
pub fn shares(compiler: &RealCompiler, flags: &[String], source: &str) -> Result<Shares> {
    by_debug_info(compiler, flags, source, &read(compiler, flags, source, false)?.layouts)
}
