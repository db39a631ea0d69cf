//! Bytes with no type, under each of the common ones.

use std::io::{self, Write};

use padmap_analysis::decode::{Meaning, Scalar};
use padmap_model::{Endian, FloatFormat};

use super::json::{self, Frame};
use super::spell::{self, Base};
use super::{Printer, Style};
use crate::paint::{Canvas, FAINT, TITLE, TYPE};

/// As many bytes as the widest type has are shown together.
const BLOCK: usize = 8;
const LABEL_WIDTH: usize = 10;

pub struct CommonTypes {
    /// The target's.
    endian: Endian,
    has_wide_double: bool,
    base: Base,
    /// `None` for text.
    frame: Option<Frame>,
    canvas: Canvas,
    is_first: bool,
}

impl CommonTypes {
    /// Text has the target's byte order, and beside it the other.
    pub fn text(endian: Endian, double_size: u64, style: Style) -> Self {
        let (base, canvas) = (style.base.unwrap_or(Base::Decimal), Canvas::new(style.color));
        Self { endian, has_wide_double: double_size == 8, base, frame: None, canvas, is_first: true }
    }

    /// With `is_lines`, JSON Lines.
    pub fn json(endian: Endian, double_size: u64, is_lines: bool) -> Self {
        Self { frame: Some(Frame::new(is_lines)), ..Self::text(endian, double_size, Style::default()) }
    }

    /// Those that `length` bytes are enough for.
    fn types(&self, length: usize, endian: Endian) -> impl Iterator<Item = (&'static str, Scalar)> + use<> {
        let integers = [("uint8_t", 1), ("uint16_t", 2), ("uint32_t", 4), ("uint64_t", 8)].into_iter();
        let integers = integers.flat_map(move |(name, size)| {
            [(name, false), (&name[1..], true)]
                .map(|(name, is_signed)| (name, Scalar::new(Meaning::Integer, is_signed, size, endian)))
        });
        let floats = [("float", FloatFormat::Single, 4), ("double", FloatFormat::Double, 8)]
            .map(|(name, format, size)| (name, Scalar::new(Meaning::Float(format), true, size, endian)));
        let floats = floats.into_iter().take(1 + usize::from(self.has_wide_double));
        integers.chain(floats).filter(move |(_, scalar)| usize::from(scalar.span) <= length)
    }

    fn block(&mut self, bytes: &[u8], offset: u64) {
        let Some((before, after)) = self.frame.as_mut().map(Frame::next) else {
            return self.text_block(bytes, offset);
        };
        self.canvas.put(before).put("{\"offset\": ").number(offset);
        for (name, scalar) in self.types(bytes.len(), self.endian) {
            self.canvas.put(", \"").put(name).put("\": [");
            for (index, value) in bytes.chunks_exact(scalar.span.into()).enumerate() {
                json::number(&scalar, value, &mut self.canvas.put(if index == 0 { "" } else { "," }).text);
            }
            self.canvas.put("]");
        }
        self.canvas.put("}").put(after);
    }

    fn text_block(&mut self, bytes: &[u8], offset: u64) {
        // Each value stands under its first byte.
        let byte_width = match self.base {
            Base::Binary => 11,
            _ if bytes.len() < BLOCK => 6,
            Base::Octal => 6,
            _ => 5,
        };
        let other = if self.endian == Endian::Little { Endian::Big } else { Endian::Little };
        let half = (bytes.len() * byte_width).max(15) + 2;
        let cells = |spell: &dyn Fn(&[u8], &mut String), span: usize| {
            let mut row = Canvas::new(false);
            for value in bytes.chunks_exact(span) {
                let mut cell = String::new();
                spell(value, &mut cell);
                row.left(&cell, span * byte_width - 1).put(" ");
            }
            row.text
        };
        let numbers = |scalar: &Scalar| {
            cells(&|value, cell| spell::number(scalar, value, self.base, false, cell), scalar.span.into())
        };
        let character = |value: &[u8], cell: &mut String| {
            cell.push(if value[0].is_ascii_graphic() { value[0].into() } else { '.' })
        };
        let mut rows = vec![
            ("bytes", cells(&spell::hex, 1), String::new()),
            ("char", cells(&character, 1), String::new()),
        ];
        for ((name, own), (_, swapped)) in
            self.types(bytes.len(), self.endian).zip(self.types(bytes.len(), other))
        {
            rows.push((name, numbers(&own), if own.span == 1 { String::new() } else { numbers(&swapped) }));
        }

        let orders = [self.endian, other].map(|endian| format!("{}-endian", endian.name()));
        self.canvas.put(if std::mem::take(&mut self.is_first) { "" } else { "\n" });
        self.canvas.styled(TITLE, |canvas| {
            canvas.left(&format!("at {offset}"), LABEL_WIDTH - 1).put(" ").left(&orders[0], half)
        });
        self.canvas.styled(FAINT, |canvas| canvas.put(&orders[1])).put("\n");
        for (name, own, swapped) in rows {
            self.canvas.styled(TYPE, |canvas| canvas.left(name, LABEL_WIDTH));
            if swapped.is_empty() {
                self.canvas.put(own.trim_end());
            } else {
                self.canvas.left(&own, half).styled(FAINT, |canvas| canvas.put(swapped.trim_end()));
            }
            self.canvas.put("\n");
        }
    }
}

impl Printer for CommonTypes {
    fn size(&self) -> u64 {
        BLOCK as u64
    }

    fn begin(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.frame.iter().try_for_each(|frame| frame.begin(out))
    }

    fn elements(&mut self, bytes: &[u8], offset: u64, out: &mut dyn Write) -> io::Result<()> {
        for (index, block) in bytes.chunks(BLOCK).enumerate() {
            self.block(block, offset + (index * BLOCK) as u64);
            self.canvas.flush_if_large(out)?;
        }
        self.canvas.flush(out)
    }

    fn end(&mut self, rest: &[u8], offset: u64, out: &mut dyn Write) -> io::Result<()> {
        self.elements(rest, offset, out)?;
        self.frame.iter().try_for_each(|frame| frame.end(out))
    }
}
