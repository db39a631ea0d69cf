//! A JSON value for each element: in one document, or one on each line.

use std::fmt::Write as _;
use std::io::{self, Write};

use padmap_analysis::decode::{Decoder, Form, Scalar, Shape, Value};

use super::spell::{self, Base};
use super::{Printer, Style, starts};
use crate::paint::Canvas;

/// What goes round the elements.
pub(super) struct Frame {
    is_lines: bool,
    is_empty: bool,
}

impl Frame {
    pub fn new(is_lines: bool) -> Self {
        Self { is_lines, is_empty: true }
    }

    pub fn begin(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(if self.is_lines { b"" } else { b"{\"values\": [" })
    }

    /// What comes before the next element, and what after it.
    pub fn next(&mut self) -> (&'static str, &'static str) {
        match (self.is_lines, std::mem::take(&mut self.is_empty)) {
            (true, _) => ("", "\n"),
            (false, true) => ("\n  ", ""),
            (false, false) => (",\n  ", ""),
        }
    }

    pub fn end(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(if self.is_lines { b"" } else { b"]}\n" })
    }
}

pub struct Json<'d> {
    decoder: &'d Decoder,
    has_names: bool,
    frame: Frame,
    canvas: Canvas,
}

fn quoted(text: &str, out: &mut String) {
    out.push('"');
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        out.push_str(text);
    } else {
        // serde_json would leave DEL and the controls after it as they are.
        for c in text.chars() {
            let _ = match c {
                '"' | '\\' => write!(out, "\\{c}"),
                _ if spell::is_unsafe(c) => write!(out, "\\u{:04x}", c as u32),
                _ => out.write_char(c),
            };
        }
    }
    out.push('"');
}

/// JSON has no number for an infinity or a NaN.
#[inline]
pub(super) fn number(scalar: &Scalar, bytes: &[u8], out: &mut String) {
    match scalar.read(bytes) {
        Value::Float(value) if value.special().is_some() => quoted(value.special().unwrap_or_default(), out),
        _ => spell::number(scalar, bytes, Base::Decimal, true, out),
    }
}

impl<'d> Json<'d> {
    /// With `is_lines`, JSON Lines.
    pub fn new(decoder: &'d Decoder, style: Style, is_lines: bool) -> Self {
        let (has_names, frame) = (style.has_names == Some(true), Frame::new(is_lines));
        Self { decoder, has_names, frame, canvas: Canvas::new(false) }
    }

    /// `None` unless it is an array of characters that are all valid.
    fn string(&self, shape: &Shape, bytes: &[u8]) -> Option<String> {
        let ((unit, length), mut text) =
            (shape.characters().filter(|_| self.has_names)?, Some(String::new()));
        spell::each_character(unit, spell::until_zero(unit, length, bytes), |read| match (read, &mut text) {
            (Ok(c), Some(text)) => text.push(c),
            _ => text = None,
        });
        text
    }

    fn value(&mut self, shape: &Shape, bytes: &[u8], out: &mut dyn Write) -> io::Result<()> {
        match (&shape.form, self.string(shape, bytes)) {
            (_, Some(string)) => quoted(&string, &mut self.canvas.text),
            (Form::Scalar(scalar), _) => match self.has_names.then(|| scalar.name(bytes)).flatten() {
                Some(name) => quoted(name, &mut self.canvas.text),
                None => number(scalar, bytes, &mut self.canvas.text),
            },
            (Form::Array { element, length, stride }, _) => {
                self.canvas.put("[");
                for index in 0..*length {
                    self.canvas.put(if index == 0 { "" } else { "," });
                    self.value(element, bytes.get((index * stride) as usize..).unwrap_or_default(), out)?;
                }
                self.canvas.put("]");
            }
            (Form::Record { members, .. }, _) => {
                self.canvas.put("{");
                for (index, member) in members.iter().enumerate() {
                    quoted(&member.name, &mut self.canvas.put(if index == 0 { "" } else { ", " }).text);
                    self.canvas.put(": ");
                    self.value(
                        &member.shape,
                        bytes.get((member.bits.start / 8) as usize..).unwrap_or_default(),
                        out,
                    )?;
                }
                self.canvas.put("}");
            }
            (Form::Unread, _) => _ = self.canvas.put("null"),
        }
        self.canvas.flush_if_large(out)
    }
}

impl Printer for Json<'_> {
    fn size(&self) -> u64 {
        self.decoder.size
    }

    fn begin(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.frame.begin(out)
    }

    fn elements(&mut self, bytes: &[u8], _: u64, out: &mut dyn Write) -> io::Result<()> {
        let decoder = self.decoder;
        for element in starts(bytes, decoder.size) {
            let (before, after) = self.frame.next();
            self.canvas.put(before);
            self.value(&decoder.shape, element, out)?;
            self.canvas.put(after);
        }
        self.canvas.flush(out)
    }

    fn end(&mut self, _: &[u8], _: u64, out: &mut dyn Write) -> io::Result<()> {
        self.frame.end(out)
    }
}
