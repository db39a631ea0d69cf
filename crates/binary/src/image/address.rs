//! From any of a byte's three names to the others.

use padmap_model::{Address, Image, Mapping, Place};

use crate::Error;

/// `loaded_at` is the image's base, if that is not the one in its headers.
pub fn place(image: &Image, asked: Address, loaded_at: Option<u64>) -> Result<Place, Error> {
    if image.mappings.is_empty() {
        return Err(Error::Unsupported(
            "it is not linked, so it has no addresses yet; give the program that it is part of",
        ));
    }
    let base = loaded_at.unwrap_or(image.base);
    let within = |mapping: &Mapping| {
        let rva = mapping.address.wrapping_sub(image.base);
        let (within, size) = match asked {
            Address::Virtual(va) => (va.checked_sub(base)?.checked_sub(rva)?, mapping.size),
            Address::Relative(asked) => (asked.checked_sub(rva)?, mapping.size),
            Address::Offset(offset) => (offset.checked_sub(mapping.offset)?, mapping.file_size),
        };
        (within < size).then_some(within)
    };
    let section_at =
        |address| image.sections.iter().find(|section| !section.takes_no_room && section.holds(address));
    // Bytes of the file may be mapped twice, and a PE section may be followed by padding that the next one has.
    let candidates = image.mappings.iter().filter_map(|mapping| Some((mapping, within(mapping)?)));
    let with_section = candidates
        .map(|(mapping, within)| (mapping, within, section_at(mapping.address.wrapping_add(within))));
    let is_before_its_start =
        |mapping: &Mapping, within| mapping.rounded_from.is_some_and(|start| mapping.offset + within < start);
    let best = with_section
        .min_by_key(|&(mapping, within, section)| (section.is_none(), is_before_its_start(mapping, within)));
    let (mapping, within, section) = best.ok_or_else(|| outside(image, asked, base))?;

    // A page of the file may reach into a section of zeros, whose bytes it still does not hold.
    let is_zeros = section.is_some_and(|section| section.offset.is_none());
    let is_in_file = matches!(asked, Address::Offset(_)) || within < mapping.file_size && !is_zeros;
    let rva = mapping.address.wrapping_sub(image.base).wrapping_add(within);
    Ok(Place {
        asked,
        base,
        va: base
            .checked_add(rva)
            .ok_or_else(|| Error::Outside(format!("{base:#X} + {rva:#X} is past the last address")))?,
        rva,
        offset: mapping.offset.checked_add(within).filter(|_| is_in_file),
        mapping: mapping.clone(),
        within,
        section: section.map(|section| section.name.clone()),
        variable: None,
    })
}

fn outside(image: &Image, asked: Address, base: u64) -> Error {
    let ends = image
        .mappings
        .iter()
        .map(|mapping| mapping.address.wrapping_sub(image.base).saturating_add(mapping.size));
    let size = ends.max().unwrap_or(0);
    let (noun, address, start) = match asked {
        Address::Virtual(va) => ("address", va, base),
        Address::Relative(rva) => ("RVA", rva, 0),
        Address::Offset(offset) => {
            return Error::Outside(format!("offset {offset:#X} is in no part of the file that is loaded"));
        }
    };
    let end = start.saturating_add(size);
    Error::Outside(match (start..end).contains(&address) {
        true => format!(
            "{noun} {address:#X} is outside the image: nothing is mapped there; `padmap addr` alone lists what is"
        ),
        false => {
            format!("{noun} {address:#X} is outside the image, which runs from {start:#X} up to {end:#X}")
        }
    })
}
