//! Classification, from "Parameter Passing" in the System V x86-64 psABI: each eight bytes of a value get a class.

use super::{Form, Member, Setting, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// Padding.
    None,
    Integer,
    Sse,
    /// The upper part of the vector register before it.
    SseUp,
    X87,
    X87Up,
}

type Classes = [Class; 8];
/// The error is why the value has class MEMORY.
type Classified<T = Classes> = Result<T, &'static str>;

const MISALIGNED: &str = "A member is not aligned";
const SHARES_X87: &str = "A long double shares its bytes with another member";

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "NO_CLASS",
            Self::Integer => "INTEGER",
            Self::Sse => "SSE",
            Self::SseUp => "SSEUP",
            Self::X87 => "X87",
            Self::X87Up => "X87UP",
        }
    }

    fn merged(self, other: Self) -> Classified<Self> {
        match (self, other) {
            (Self::None, one) | (one, Self::None) => Ok(one),
            _ if self == other => Ok(self),
            (Self::Integer, _) | (_, Self::Integer) => Ok(Self::Integer),
            (Self::X87 | Self::X87Up, _) | (_, Self::X87 | Self::X87Up) => Err(SHARES_X87),
            _ => Ok(Self::Sse),
        }
    }
}

/// One class for each eightbyte.
pub(super) fn classify(ty: &Type, setting: &Setting) -> Classified<Vec<Class>> {
    Ok(at(ty, 0, setting)?[..ty.size.div_ceil(8) as usize].to_vec())
}

/// The eightbytes that `size` bytes at `offset` touch.
fn span(offset: u64, size: u64) -> std::ops::Range<usize> {
    (offset / 8).min(8) as usize..(offset + size).div_ceil(8).min(8) as usize
}

fn filled(span: std::ops::Range<usize>, first: Class, rest: Class) -> Classes {
    std::array::from_fn(|index| match span.contains(&index) {
        true if index == span.start => first,
        true => rest,
        false => Class::None,
    })
}

fn merge(into: &mut Classes, part: Classes) -> Classified<()> {
    into.iter_mut().zip(part).try_for_each(|(class, other)| class.merged(other).map(|both| *class = both))
}

/// The classes that `ty` gives a value in which it lies at `offset`.
fn at(ty: &Type, offset: u64, setting: &Setting) -> Classified {
    let (is_gcc, own) = (setting.target.is_gcc(), span(offset, ty.size));
    if ty.size > setting.vector_size.max(16) {
        return Err("It is larger than two eightbytes");
    }
    // GCC asks whether each scalar is aligned, and Clang whether each member is.
    let is_scalar = !matches!(ty.form, Form::Record(_) | Form::Array(..));
    if (is_scalar || !is_gcc) && !offset.is_multiple_of(ty.align.into()) {
        return Err(MISALIGNED);
    }
    let mut classes = [Class::None; 8];
    match &ty.form {
        Form::Integer | Form::Pointer => return Ok(filled(own, Class::Integer, Class::Integer)),
        Form::Float | Form::Vector(_) => return Ok(filled(own, Class::Sse, Class::SseUp)),
        Form::Extended => return Ok(filled(own, Class::X87, Class::X87Up)),
        Form::Complex(part) => {
            merge(&mut classes, at(part, offset, setting)?)?;
            merge(&mut classes, at(part, offset + part.size, setting)?)?;
        }
        Form::Array(_, None) if is_gcc => {}
        Form::Array(_, None) => return Err("It has a flexible array"),
        // GCC classifies the first element, even if there is none, and repeats that.
        Form::Array(element, _) if is_gcc && !own.is_empty() => {
            let (first, period) = (at(element, offset, setting)?, span(offset, element.size).len().max(1));
            own.clone().for_each(|index| classes[index] = first[own.start + (index - own.start) % period]);
        }
        Form::Array(element, _) => {
            for start in (offset..offset + ty.size).step_by(element.size.max(1) as usize) {
                merge(&mut classes, at(element, start, setting)?)?;
            }
        }
        Form::Record(_) if is_gcc && own.is_empty() => {}
        Form::Record(record) => {
            for member in &record.members {
                merge(&mut classes, of_member(member, record.is_union, offset, setting)?)?;
            }
        }
    }
    clean_up(&mut classes[own])?;
    Ok(classes)
}

fn of_member(member: &Member, is_in_union: bool, base: u64, setting: &Setting) -> Classified {
    let Some(width) = member.width.map(u64::from) else {
        return at(&member.ty, base + member.offset(), setting);
    };
    let is_gcc = setting.target.is_gcc();
    let size = match width {
        // In a union GCC takes it for the least integer that holds it.
        _ if is_gcc && is_in_union => Some(width.div_ceil(8).next_power_of_two())
            .filter(|&size| base.is_multiple_of(size))
            .ok_or(MISALIGNED)?,
        // Clang takes one with no name for padding.
        _ if width == 0 || !is_gcc && !member.is_named => return Ok([Class::None; 8]),
        _ => (member.bit_offset % 8 + width).div_ceil(8),
    };
    Ok(filled(span(base + member.offset(), size), Class::Integer, Class::Integer))
}

/// The "post merger cleanup".
fn clean_up(classes: &mut [Class]) -> Classified<()> {
    let is_one_vector =
        matches!(classes, [Class::Sse, rest @ ..] if rest.iter().all(|&it| it == Class::SseUp));
    if classes.len() > 2 && !is_one_vector {
        return Err("It is larger than two eightbytes");
    }
    for index in 1..classes.len() {
        match (classes[index - 1], classes[index]) {
            (Class::X87, Class::X87Up) | (Class::Sse | Class::SseUp, Class::SseUp) => {}
            (_, Class::X87Up) => return Err(SHARES_X87),
            (_, Class::SseUp) => classes[index] = Class::Sse,
            _ => {}
        }
    }
    Ok(())
}
