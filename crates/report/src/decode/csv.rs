//! A row for each element, and a column for each of its scalars and strings.

use std::io::{self, Write};

use padmap_analysis::decode::{Decoder, Form, Shape, Step};

use super::spell::{self, Base};
use super::{Printer, Style, starts};
use crate::csv::{inert, io_error};

/// The heading is written before any byte is read, however large the type.
const MOST_COLUMNS: usize = 1 << 17;

pub struct Csv<'d> {
    size: u64,
    /// Each with its byte offset.
    columns: Vec<(usize, &'d Shape)>,
    heading: csv::StringRecord,
    base: Base,
    has_names: bool,
}

impl<'d> Csv<'d> {
    /// The error says why the type makes no table.
    pub fn new(decoder: &'d Decoder, style: Style) -> Result<Self, String> {
        let (has_names, mut columns, mut heading) =
            (style.has_names != Some(false), Vec::new(), csv::StringRecord::new());
        decoder.shape.visit(|path, offset, shape| {
            let is_string = has_names && shape.characters().is_some();
            if !is_string && matches!(shape.form, Form::Array { .. } | Form::Record { .. }) {
                return Step::Open;
            }
            let start = if path.is_empty() || path.starts_with('[') { "value" } else { "" };
            heading.push_field(&inert([start, path].concat()));
            columns.push((offset as usize, shape));
            if columns.len() > MOST_COLUMNS { Step::Stop } else { Step::Skip }
        });
        match columns.len() {
            0 => Err(format!("'{}' has no values to make columns of", decoder.type_name)),
            1..=MOST_COLUMNS => Ok(Self {
                size: decoder.size,
                columns,
                heading,
                base: style.base.unwrap_or(Base::Decimal),
                has_names,
            }),
            _ => Err(format!(
                "'{}' would take more than {MOST_COLUMNS} columns; give the type of an element, or use --format jsonl",
                decoder.type_name
            )),
        }
    }

    #[inline]
    fn cell(&self, shape: &Shape, bytes: &[u8], cell: &mut String) {
        cell.clear();
        if let Form::Scalar(scalar) = &shape.form {
            match scalar.name(bytes).filter(|_| self.has_names) {
                Some(name) => cell.push_str(name),
                None => return spell::number(scalar, bytes, self.base, true, cell),
            }
        } else if let Some((unit, length)) = shape.characters() {
            spell::string(unit, spell::until_zero(unit, length, bytes), &['\\'], cell);
        }
        *cell = inert(std::mem::take(cell));
    }
}

impl Printer for Csv<'_> {
    fn size(&self) -> u64 {
        self.size
    }

    fn begin(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(&self.heading).map_err(io_error)?;
        writer.flush()
    }

    fn elements(&mut self, bytes: &[u8], _: u64, out: &mut dyn Write) -> io::Result<()> {
        let mut writer = csv::WriterBuilder::new().buffer_capacity(1 << 18).from_writer(out);
        let (mut row, mut cell) = (csv::ByteRecord::new(), String::new());
        for element in starts(bytes, self.size) {
            row.clear();
            for &(offset, shape) in &self.columns {
                self.cell(shape, &element[offset..], &mut cell);
                row.push_field(cell.as_bytes());
            }
            writer.write_byte_record(&row).map_err(io_error)?;
        }
        writer.flush()
    }
}
