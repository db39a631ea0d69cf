//! `addr`: an image's sections, and the arithmetic between a byte's three names.

use std::io::{self, Write};

use padmap_model::{Address, Image, ImageFormat, Mapping, Place};
use serde_json::{Value, json};

use crate::json::{SCHEMA, write_value};
use crate::paint::{Canvas, FAINT, TITLE};
use crate::parts;

pub(crate) fn hex(number: u64) -> String {
    format!("{number:#X}")
}

/// The three lines, from the name that was given to the others.
fn steps(place: &Place) -> [[String; 3]; 3] {
    let Place { base, va, rva, within, mapping: Mapping { offset: start, .. }, .. } = *place;
    let own_rva = rva.wrapping_sub(within);
    let row = |name: &str, value: Option<u64>, how: String| {
        [name.to_owned(), value.map_or("none".to_owned(), hex), how]
    };
    let va_from_rva = row("VA", Some(va), format!("= image base + RVA = {base:#X} + {rva:#X}"));
    let offset_from_rva = row(
        "offset",
        place.offset,
        match place.offset {
            Some(_) => format!("= its offset + RVA - its RVA = {start:#X} + {rva:#X} - {own_rva:#X}"),
            None if within < place.mapping.file_size || place.mapping.file_size == 0 => {
                "the section has no bytes in the file, and starts as zeros".to_owned()
            }
            None => format!(
                "the file has only its first {:#X} bytes, and the loader fills the rest with zeros",
                place.mapping.file_size
            ),
        },
    );
    match place.asked {
        Address::Virtual(_) => [
            row("VA", Some(va), String::new()),
            row("RVA", Some(rva), format!("= VA - image base = {va:#X} - {base:#X}")),
            offset_from_rva,
        ],
        Address::Relative(_) => [row("RVA", Some(rva), String::new()), va_from_rva, offset_from_rva],
        Address::Offset(offset) => [
            row("offset", Some(offset), String::new()),
            row(
                "RVA",
                Some(rva),
                format!("= its RVA + offset - its offset = {own_rva:#X} + {offset:#X} - {start:#X}"),
            ),
            va_from_rva,
        ],
    }
}

pub fn write_place_text(place: &Place, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let (mut canvas, mapping) = (Canvas::new(color), &place.mapping);
    let title = match &place.section {
        Some(section) if mapping.title.ends_with(section.as_str()) => mapping.title.clone(),
        Some(section) => format!("section {section}, in {}", mapping.title),
        None if mapping.title.starts_with("section") => format!("the padding after {}", mapping.title),
        None => mapping.title.clone(),
    };
    canvas.styled(TITLE, |canvas| canvas.put("In ").put(&title)).put("\n");
    let steps = steps(place);
    let width = steps.iter().map(|step| step[1].len()).max().unwrap_or(0);
    for step in &steps {
        canvas
            .put("  ")
            .columns(&step[..2 + usize::from(!step[2].is_empty())], &["offset".len(), width])
            .put("\n");
    }
    if let (Some(written), Some(_)) = (mapping.rounded_from, place.offset) {
        let note =
            format!("  Its header says {written:#X}, which Windows rounds down to a multiple of 512.\n");
        canvas.styled(FAINT, |canvas| canvas.put(&note));
    }
    if let Some(at) = &place.variable {
        let (global, within) = (&at.global, at.within);
        let type_name =
            global.value.iter().map(|value| format!(" ({})", value.type_name)).collect::<String>();
        let (verb, most) = if global.size_is_bound { ("Perhaps in", "at most ") } else { ("In", "") };
        canvas.styled(TITLE, |canvas| canvas.put(verb).put(" variable ").put(&global.name));
        canvas.put(&format!("{type_name}, at byte {within} of {most}{}\n", global.size));
        parts::lines(&mut canvas, &at.parts, within);
    }
    out.write_all(canvas.text.as_bytes())
}

pub fn write_place_json(place: &Place, out: &mut dyn Write) -> io::Result<()> {
    let variable = place.variable.as_ref();
    let (members, padding) = parts::json(variable.map_or(&[], |at| &at.parts));
    let document = json!({
        "schema": SCHEMA,
        "va": place.va,
        "rva": place.rva,
        "offset": place.offset,
        "section": place.section,
        "base": place.base,
        "variable": variable.map(|at| &at.global.name),
        "variable_offset": variable.map(|at| at.within),
        "variable_is_certain": variable.map(|at| !at.global.size_is_bound || at.within == 0),
        "member": members.get(0).map(|member| &member["path"]),
        "members": members,
        "padding": padding,
    });
    write_value(&document, out)
}

/// `base` is where the image is loaded.
pub fn write_sections_text(image: &Image, base: u64, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let heading = ["section", "VA", "RVA", "size", "offset", "in the file", "alignment", "file alignment"];
    let mut rows = vec![heading.map(str::to_owned).to_vec()];
    for section in &image.sections {
        let rva = section.address.wrapping_sub(image.base);
        let offset = section.offset.map_or("none".to_owned(), hex);
        let numbers = [base.wrapping_add(rva), rva, section.size].map(hex).into_iter().chain([offset]);
        let numbers = numbers.chain([section.file_size, section.align, section.file_align].map(hex));
        rows.push([section.name.to_string()].into_iter().chain(numbers).collect());
    }
    let mut canvas = Canvas::new(color);
    canvas.put(&match image.mappings.is_empty() {
        true => "It is not linked, so its sections have no addresses yet.\n\n".to_owned(),
        false => format!("Image base {base:#X}\n\n"),
    });
    canvas.table(&rows);
    // PE maps its sections, and the others map segments.
    if image.format != ImageFormat::Pe && !image.mappings.is_empty() {
        let heading = ["segment", "VA", "RVA", "size", "offset", "in the file", "alignment"]
            .map(str::to_owned)
            .to_vec();
        let row = |mapping: &Mapping| {
            let rva = mapping.address.wrapping_sub(image.base);
            let numbers = [base.wrapping_add(rva), rva, mapping.size, mapping.offset, mapping.file_size];
            [mapping.title.trim_start_matches("segment ").to_owned()]
                .into_iter()
                .chain(numbers.map(hex))
                .chain([mapping.align.map(hex).unwrap_or_default()])
                .collect()
        };
        canvas
            .put("\n")
            .table(&[heading].into_iter().chain(image.mappings.iter().map(row)).collect::<Vec<_>>());
    }
    out.write_all(canvas.text.as_bytes())
}

pub fn write_sections_json(image: &Image, base: u64, out: &mut dyn Write) -> io::Result<()> {
    let sections = image.sections.iter().map(|section| {
        let rva = section.address.wrapping_sub(image.base);
        json!({
            "name": section.name,
            "va": base.wrapping_add(rva),
            "rva": rva,
            "size": section.size,
            "offset": section.offset,
            "file_size": section.file_size,
            "align": section.align,
            "file_align": section.file_align,
        })
    });
    write_value(
        &json!({ "schema": SCHEMA, "format": image.format, "base": base, "sections": sections.collect::<Value>() }),
        out,
    )
}
