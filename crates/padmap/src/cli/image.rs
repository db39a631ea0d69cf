//! The commands that take one binary.

use padmap::report;

use super::arguments::{Addr, Format, Globals};
use super::progress::watching;
use super::{Failure, Outcome, complain, print};

pub fn globals(arguments: Globals) -> Result<Outcome, Failure> {
    let format = arguments.binary.format.allowed(&[Format::Text, Format::Json, Format::Csv])?;
    let (input, options) = arguments.binary.into_parts();
    let globals = watching(&options.progress, || padmap::globals(input, &options))?;
    let (outcome, target) = (complain(&globals.diagnostics), &globals.layouts.target);
    print(|color, out| match format {
        Format::Json => report::write_globals_json(target, &globals.sections, out),
        Format::Csv => report::write_globals_csv(&globals.sections, out),
        _ => report::write_globals_text(target, &globals.sections, color, out),
    })?;
    Ok(outcome)
}

pub fn addr(arguments: Addr) -> Result<Outcome, Failure> {
    let is_json = arguments.binary.format.allowed(&[Format::Text, Format::Json])? == Format::Json;
    let (address, base) = (arguments.address(), arguments.base);
    let (input, options) = arguments.binary.into_parts();
    let Some(address) = address else {
        let (image, diagnostics) = padmap::image(input, &options)?;
        let (outcome, base) = (complain(&diagnostics), base.unwrap_or(image.base));
        print(|color, out| match is_json {
            true => report::write_sections_json(&image, base, out),
            false => report::write_sections_text(&image, base, color, out),
        })?;
        return Ok(outcome);
    };
    let (place, diagnostics) = watching(&options.progress, || padmap::place(input, address, base, &options))?;
    let outcome = complain(&diagnostics);
    print(|color, out| match is_json {
        true => report::write_place_json(&place, out),
        false => report::write_place_text(&place, color, out),
    })?;
    Ok(outcome)
}
