//! Reads bytes as values of any type of any target.
//!
//! ```
//! use padmap::decode::{Value, decoder};
//! use padmap::{Input, Options};
//!
//! let source = Input::text("reading.h", "struct reading { short tenths; int level : 3; };");
//! let options = Options { target: Some("mips-linux-gnu".parse()?), ..Options::default() };
//! let (decoder, _) = decoder("reading", vec![source], 0, &options)?;
//!
//! let values = decoder.expect("it is resolved").values(&[0x01, 0x02, 0xe0, 0x00]).expect("they are enough");
//! assert_eq!(values[0].0, "tenths");
//! assert!(matches!(values[..], [(_, Value::Signed(258)), (_, Value::Signed(-1))]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::io::{self, Read, Write};

use padmap_analysis::decode::Elements;
pub use padmap_analysis::decode::{Decoder, Float, Form, Meaning, Member, Scalar, Shape, Step, Value, hex};
use padmap_model::Diagnostic;
use padmap_report::decode::Printer;

use crate::{Error, Input, Options, Typed, type_named};

/// How to read the type that [`type_named`] finds, unless the diagnostics have an error that says why there is no way.
/// They also have one for each member that has no value. `flexible` is the length of a struct's flexible array member.
pub fn decoder(
    name: &str,
    inputs: Vec<Input>,
    flexible: u64,
    options: &Options,
) -> Result<(Option<Decoder>, Vec<Diagnostic>), Error> {
    let (typed, mut diagnostics) = type_named(name, inputs, options)?;
    let made = typed.map(|mut typed| {
        if flexible > 0 {
            lengthen(&mut typed, flexible)?;
        }
        Decoder::new(&typed.field, &typed.layouts)
    });
    let decoder = made.and_then(|made| made.map_err(|why| diagnostics.push(Diagnostic::error(why))).ok());
    diagnostics.extend(decoder.iter().flat_map(|decoder| &decoder.unread).map(Diagnostic::error));
    Ok((decoder, diagnostics))
}

/// An element then ends where its array does, if that is past the struct's own end.
fn lengthen(Typed { field, layouts }: &mut Typed, length: u64) -> Result<(), String> {
    let lacking = || format!("'{}' does not end in a flexible array member", field.type_name);
    let record =
        &mut layouts.pool[field.record.filter(|_| !field.is_array()).ok_or_else(lacking)?.0 as usize];
    let array =
        record.fields.last_mut().filter(|last| last.dimensions.first() == Some(&0)).ok_or_else(lacking)?;
    array.dimensions[0] = length;
    let size = array
        .element_count()
        .checked_mul(array.element_size)
        .filter(|&size| size <= padmap_abi::MAX_OBJECT_SIZE);
    array.bit_size = 8 * size.ok_or("that flexible array is too large")?;
    record.size = record.size.max((array.bit_offset + array.bit_size) / 8);
    (field.bit_size, field.element_size) = (8 * record.size, record.size);
    Ok(())
}

/// How the data ended.
#[derive(Debug)]
pub struct Ending {
    /// How many whole elements were printed.
    pub elements: u64,
    /// How many bytes came after those.
    pub rest: u64,
    /// Why no more could be read, if the data had not ended.
    pub error: Option<io::Error>,
}

/// Prints the elements of `data` as they arrive, in constant memory. `offset` is where `data` starts in its file. The
/// error is one of writing.
pub fn print(
    data: impl Read,
    offset: u64,
    printer: &mut dyn Printer,
    out: &mut dyn Write,
) -> io::Result<Ending> {
    let (mut elements, mut read) = (Elements::new(data, printer.size()), 0);
    printer.begin(out)?;
    let error = loop {
        match elements.next_batch() {
            Ok(Some(bytes)) => {
                printer.elements(bytes, offset + read, out)?;
                out.flush()?;
                read += bytes.len() as u64;
            }
            other => break other.err(),
        }
    };
    printer.end(elements.rest(), offset + read, out)?;
    Ok(Ending { elements: read / printer.size(), rest: elements.rest().len() as u64, error })
}

/// The bytes that `text` spells in hexadecimal, which is UTF-8 or has a byte-order mark. See [`hex::parse`].
pub fn from_hex(text: impl Read) -> Result<hex::Bytes, String> {
    let text = crate::input::read_capped(text, 0).map_err(|cause| cause.to_string())?;
    hex::parse(&crate::host::decode(&text))
}
