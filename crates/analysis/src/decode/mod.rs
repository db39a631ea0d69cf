//! Bytes as values of a type. Every offset, size and sign comes from the model.

pub mod decimal;
mod float;
pub mod hex;
mod scalar;
mod shape;
mod stream;

use std::sync::Arc;

use padmap_model::{Endian, Field, Layouts, Text};

pub use self::float::Float;
pub use self::scalar::{Meaning, Scalar, Value};
pub use self::shape::{Form, Member, Shape, Step};
pub use self::stream::Elements;

/// Unions in unions, and arrays of empty records, make any number of values of one byte.
const MOST_VALUES: u64 = 1 << 20;
const MOST_VALUES_A_BYTE: u64 = 64;

/// How to read one type.
#[derive(Clone, Debug)]
pub struct Decoder {
    pub type_name: Text,
    /// In bytes; never zero.
    pub size: u64,
    pub shape: Arc<Shape>,
    /// As [`Layouts`] has them.
    pub target: String,
    pub endian: Endian,
    pub word_size: u32,
    /// For each member that has no value, which it is and why.
    pub unread: Vec<String>,
}

impl Decoder {
    /// For the type of `field`, whose records `layouts` has. The error says why no bytes can be read as it.
    pub fn new(field: &Field, layouts: &Layouts) -> Result<Self, String> {
        let (name, size) = (&field.type_name, field.bit_size / 8);
        if size == 0 {
            return Err(format!("'{name}' takes no bytes, so there is nothing to read"));
        }
        let (shape, unread) =
            shape::of(field, layouts).map_err(|why| format!("'{name}' cannot be read: {why}"))?;
        if shape.parts > MOST_VALUES.max(size.saturating_mul(MOST_VALUES_A_BYTE)) {
            return Err(format!("'{name}' has more than {MOST_VALUES} readings of its {size} bytes"));
        }
        let (target, endian, word_size) = (layouts.target.clone(), layouts.endian, layouts.word_size);
        Ok(Self { type_name: name.clone(), size, shape, target, endian, word_size, unread })
    }

    /// Each scalar of the element at the start of `bytes`, with its path, as in `points[1].x`. `None` if they are too
    /// few.
    pub fn values(&self, bytes: &[u8]) -> Option<Vec<(String, Value)>> {
        let (bytes, mut values) = (bytes.get(..self.size.try_into().ok()?)?, Vec::new());
        self.shape.visit(|path, offset, shape| {
            if let Form::Scalar(scalar) = &shape.form {
                values.push((path.to_owned(), scalar.read(&bytes[offset as usize..])));
            }
            Step::Open
        });
        Some(values)
    }

    /// The path of the first value that an element of only `length` bytes lacks; empty if it is the element itself.
    pub fn first_cut_off(&self, length: u64) -> Option<String> {
        let mut found = None;
        self.shape.visit(|path, offset, shape| match shape.form {
            _ if offset + shape.reach <= length => Step::Skip,
            Form::Array { .. } | Form::Record { .. } => Step::Open,
            _ => {
                found = Some(path.to_owned());
                Step::Stop
            }
        });
        found
    }
}
