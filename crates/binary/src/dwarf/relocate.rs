//! Applies an object file's relocations to a debug section. Until then every name in it is the first string of its
//! table, which is the compiler's version.

use std::borrow::Cow;

use gimli::Reader;
use object::{
    Architecture, BinaryFormat, Object, ObjectSection, ObjectSymbol, Relocation, RelocationFlags,
    RelocationKind, RelocationTarget, Section, SectionIndex,
};

use super::Slice;
use crate::Error;

enum Change {
    Set,
    Add,
    Subtract,
}

/// `starts` says where each section is taken to be.
pub fn relocate(
    file: &object::File,
    section: &Section,
    starts: &foldhash::HashMap<SectionIndex, u64>,
    bytes: &mut Cow<[u8]>,
) -> Result<(), Error> {
    // A WebAssembly object has its values in place already.
    if file.format() == BinaryFormat::Wasm {
        return Ok(());
    }
    for (offset, relocation) in section.relocations() {
        let symbol = match relocation.target() {
            RelocationTarget::Symbol(index) => Some(file.symbol_by_index(index)?),
            // Mach-O has the section's address in place already.
            _ => None,
        };
        let home = symbol.as_ref().and_then(ObjectSymbol::section_index);
        let start = home.and_then(|home| starts.get(&home)).copied().unwrap_or(0);
        let value =
            symbol.filter(|_| home.is_some()).map_or(0, |symbol| symbol.address().wrapping_add(start));
        let value = value.wrapping_add_signed(relocation.addend());
        let is_offset = || {
            home.and_then(|home| file.section_by_index(home).ok())
                .is_some_and(|home| !crate::image::is_loaded(&home))
        };
        let Some((change, size)) = change(file.architecture(), &relocation, is_offset) else { continue };

        let outside = || Error::Damaged("a relocation lies outside its section".into());
        let place = bytes
            .to_mut()
            .get_mut(offset as usize..)
            .and_then(|rest| rest.get_mut(..size))
            .ok_or_else(outside)?;
        let old = Slice::new(place, crate::endian(file)).read_uint(size)?;
        let new = match change {
            Change::Set => value,
            Change::Add => old.wrapping_add(value),
            Change::Subtract => old.wrapping_sub(value),
        };
        match file.is_little_endian() {
            true => place.copy_from_slice(&new.to_le_bytes()[..size]),
            false => place.copy_from_slice(&new.to_be_bytes()[8 - size..]),
        }
    }
    Ok(())
}

/// What a relocation does, and to how many bytes; `None` if nothing that padmap reads can depend on it.
fn change(
    cpu: Architecture,
    relocation: &Relocation,
    is_offset: impl Fn() -> bool,
) -> Option<(Change, usize)> {
    use Architecture::*;
    // SuperH has room for an addend in the relocation, and yet keeps it in the section.
    let store = if relocation.has_implicit_addend() || cpu == SuperH { Change::Add } else { Change::Set };
    let number = match (relocation.kind(), relocation.flags()) {
        _ if relocation.subtractor().is_some() => return None,
        (RelocationKind::Absolute | RelocationKind::SectionOffset, _)
            if matches!(relocation.size(), 8 | 16 | 32 | 64) =>
        {
            return Some((store, usize::from(relocation.size() / 8)));
        }
        (RelocationKind::Unknown, RelocationFlags::Elf { r_type }) => r_type.0,
        _ => return None,
    };
    match (cpu, number) {
        // Where the linker may shorten code, even a line table's length is a difference that it works out:
        // R_RISCV_ADD8 to ADD64, and SUB8 to SUB64; R_LARCH_ADD32 and ADD64, SUB32 and SUB64.
        (Riscv32 | Riscv64, 33..=36) => Some((Change::Add, 1 << (number - 33))),
        (Riscv32 | Riscv64, 37..=40) => Some((Change::Subtract, 1 << (number - 37))),
        (LoongArch32 | LoongArch64, 50 | 51) => Some((Change::Add, 4 << (number - 50))),
        (LoongArch32 | LoongArch64, 55 | 56) => Some((Change::Subtract, 4 << (number - 55))),
        // R_BPF_64_ABS64.
        (Bpf, 2) => Some((store, 8)),
        // Whatever a CPU calls it, a reference from one debug section into another is a 32-bit offset.
        _ => is_offset().then_some((store, 4)),
    }
}
