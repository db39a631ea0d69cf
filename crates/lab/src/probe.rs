//! Asks a compiler for layouts, with no emulator: the numbers are compiled into constant arrays and read out
//! of the object file. A bit-field is found by setting it to all ones in a record that is otherwise zero.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use anyhow::{Context, Result};
use padmap::{Field, Layouts, Record};

use crate::compiler::RealCompiler;

const MAGIC: &[u8] = b"\xF0PaDmAp\x0F";

/// One record as a line: `struct S: 8/4 tag@0+8 on@8+1`, with members' offsets and sizes in bits.
pub fn line(
    name: &str,
    size: u64,
    align: u64,
    members: impl Iterator<Item = (impl std::fmt::Display, u64, u64)>,
) -> String {
    members.fold(format!("{name}: {size}/{align}"), |line, (name, offset, size)| {
        format!("{line} {name}@{offset}+{size}")
    })
}

/// The records that C can name, each with that name.
pub fn nameable(layouts: &Layouts) -> impl Iterator<Item = (&str, &Record)> {
    layouts.records().filter_map(|record| Some((record.spelling.as_deref()?, record)))
}

fn members<'a>(layouts: &'a Layouts, record: &'a Record) -> Vec<(u64, &'a Field)> {
    layouts.members(record).map(|member| (member.bit_offset, member.field)).collect()
}

fn member_name(field: &Field) -> &str {
    field.name.as_deref().unwrap_or_default()
}

/// padmap's answer, a line for each record.
pub fn computed(layouts: &Layouts) -> Vec<String> {
    let describe = |(name, record): (&str, &Record)| {
        let members = self::members(layouts, record)
            .into_iter()
            .map(|(offset, field)| (member_name(field), offset, field.bit_size));
        line(name, record.size, record.align.map_or(0, u64::from), members)
    };
    nameable(layouts).map(describe).collect()
}

/// The `index`th that `PADMAP_N` has written in a block, whose id is the first.
pub fn number(block: &[u8], index: usize) -> u64 {
    block[4 * index..][..4].iter().rev().fold(0, |all, &byte| all << 8 | u64::from(byte))
}

/// By its id, each block that `PADMAP_ID` starts, with all that follows it.
pub fn blocks(data: &[u8]) -> HashMap<u64, &[u8]> {
    let blocks = memchr::memmem::find_iter(data, MAGIC).map(|at| &data[at + MAGIC.len()..]);
    blocks.map(|block| (number(block, 0), block)).collect()
}

/// Defines `PADMAP_ID` and `PADMAP_N`.
pub fn macros() -> String {
    let magic: Vec<_> = MAGIC.iter().map(u8::to_string).collect();
    format!(
        "#define PADMAP_BYTE(n, shift) (unsigned char)((unsigned long)(n) >> shift)
#define PADMAP_N(n) PADMAP_BYTE(n, 0), PADMAP_BYTE(n, 8), PADMAP_BYTE(n, 16), PADMAP_BYTE(n, 24)
#define PADMAP_ID(n) {}, PADMAP_N(n)
",
        magic.join(", ")
    )
}

/// Defines a block that holds a record of the type `name`.
pub fn value_block(id: usize, name: &str, initialisers: &str) -> String {
    let head = format!("PADMAP_ID({id}), PADMAP_N(__builtin_offsetof(struct padmap_{id}, padmap_value))");
    format!(
        "struct padmap_{id} {{ unsigned char padmap_head[16]; {name} padmap_value; }};
struct padmap_{id} padmap_{id} = {{ {{ {head} }}, {{ {initialisers} }} }};
"
    )
}

/// Such a block from its record on.
pub fn value_in(block: &[u8]) -> &[u8] {
    &block[number(block, 1) as usize - MAGIC.len()..]
}

/// The compiler's answer in the same form. `layouts` supplies names only.
pub fn measured(
    compiler: &RealCompiler,
    flags: &[String],
    source: &[u8],
    layouts: &Layouts,
) -> Result<Vec<String>> {
    let data = compiler.data(flags, &[source, probe_source(layouts)?.as_bytes()].concat())?;
    let blocks = blocks(&data);
    let mut ids = 0..;
    let mut next_block = || {
        ids.next().and_then(|id| blocks.get(&id).copied()).context("a probe is missing from the object file")
    };

    let big_endian = number(next_block()?, 1) != 0;
    let mut lines = Vec::new();
    for (name, record) in nameable(layouts) {
        let numbers = next_block()?;
        let (size, align) = (number(numbers, 1), number(numbers, 2));
        let mut members = Vec::new();
        for (index, (_, field)) in self::members(layouts, record).into_iter().enumerate() {
            let (mut offset, mut bits) =
                (8 * number(numbers, 3 + 2 * index), 8 * number(numbers, 4 + 2 * index));
            if field.bitfield {
                let image = &value_in(next_block()?)[..size as usize];
                let first = image
                    .iter()
                    .position(|&byte| byte != 0)
                    .with_context(|| format!("{name} has no bit set"))?;
                offset = 8 * first as u64
                    + u64::from(if big_endian {
                        image[first].leading_zeros()
                    } else {
                        image[first].trailing_zeros()
                    });
                bits = image.iter().map(|byte| u64::from(byte.count_ones())).sum();
            }
            members.push((member_name(field), offset, bits));
        }
        lines.push(line(name, size, align, members.into_iter()));
    }
    Ok(lines)
}

fn probe_source(layouts: &Layouts) -> Result<String> {
    let mut text = String::from("\n\n");
    // A header may go on to define a macro with a member's name.
    let members = nameable(layouts)
        .flat_map(|(_, record)| self::members(layouts, record))
        .map(|(_, field)| member_name(field));
    let in_names = nameable(layouts)
        .flat_map(|(name, _)| name.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$'));
    for word in members
        .chain(in_names)
        .filter(|word| !word.is_empty() && !word.starts_with(|c: char| c.is_ascii_digit()))
        .collect::<BTreeSet<_>>()
    {
        if word != "defined" {
            writeln!(text, "#undef {word}")?;
        }
    }
    text += &macros();
    writeln!(
        text,
        "unsigned char padmap_0[] = {{ PADMAP_ID(0), PADMAP_N(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) }};"
    )?;
    // C++ converts no integer to an enum unasked.
    writeln!(
        text,
        "#ifdef __cplusplus\n#undef _Alignof\n#define _Alignof alignof\n#define PADMAP_ONES(T, m) (decltype(((T *)0)->m))-1"
    )?;
    writeln!(text, "#else\n#define PADMAP_ONES(T, m) -1\n#endif")?;
    let mut id = 0;
    for (name, record) in nameable(layouts) {
        id += 1;
        let members = self::members(layouts, record);
        // A `__typeof__` may carry its variable's or member's qualifiers, but not their alignment.
        write!(
            text,
            "unsigned char padmap_{id}[] = {{ PADMAP_ID({id}), PADMAP_N(sizeof({name})), PADMAP_N(_Alignof({name}))"
        )?;
        for (_, field) in &members {
            let member = member_name(field);
            let offset = format!("PADMAP_N(__builtin_offsetof({name}, {member}))");
            match field.bit_size {
                _ if field.bitfield => write!(text, ", PADMAP_N(0), PADMAP_N(0)")?,
                // It may be a flexible array, which has no `sizeof`.
                0 => write!(text, ", {offset}, PADMAP_N(0)")?,
                _ => write!(text, ", {offset}, PADMAP_N(sizeof((({name} *)0)->{member}))")?,
            }
        }
        writeln!(text, " }};")?;
        for (_, field) in members.iter().filter(|(_, field)| field.bitfield) {
            id += 1;
            text += &value_block(id, name, &format!(".{0} = PADMAP_ONES({name}, {0})", member_name(field)));
        }
    }
    Ok(text)
}
