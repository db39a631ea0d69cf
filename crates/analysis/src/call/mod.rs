//! A type as a binary or saved JSON records it, for a calling convention.
//!
//! Those do not say all that a convention may ask: whether a record is packed, or what lies in a gap. So a type is
//! read under each [`Guess`], and a call is settled only if it comes out the same under all.

use padmap_abi::call::{Budget, Form, Member, Record, Type};
use padmap_abi::{Scalar, Target};
use padmap_model::{self as model, Detail, Encoding, Field, FloatFormat, Known, Lane, Layouts, RecordKind};

/// No convention tells greater alignments apart.
const GREATEST_ALIGN: u32 = 64;

#[derive(Clone, Copy, Debug)]
pub struct Guess {
    /// Whether each alignment is the greatest that the offsets allow, or the least.
    is_strict: bool,
    /// Whether a gap that no alignment explains is a bit-field with no name, and an array of no elements flexible.
    is_full: bool,
}

impl Guess {
    /// The likeliest comes first.
    pub const ALL: [Self; 4] = [
        Self { is_strict: true, is_full: true },
        Self { is_strict: true, is_full: false },
        Self { is_strict: false, is_full: true },
        Self { is_strict: false, is_full: false },
    ];
}

#[derive(Clone, Copy)]
pub struct Recorded<'r> {
    pub layouts: &'r Layouts,
    pub target: &'r Target,
    /// Whether an alignment that an attribute asks for would be recorded, as it is in DWARF.
    pub has_alignments: bool,
    pub is_cpp: bool,
    pub guess: Guess,
}

/// The greatest alignment that `offset` has.
fn align_at(offset: u64) -> u32 {
    crate::lowest_bit(offset | u64::from(GREATEST_ALIGN)) as u32
}

impl Recorded<'_> {
    /// The error says what is not known.
    pub fn type_of(&self, field: &Field) -> Result<Type, String> {
        self.field(field, &mut Budget::default(), 0)
    }

    fn field(&self, field: &Field, budget: &mut Budget, depth: u32) -> Result<Type, String> {
        budget.spend(depth + field.dimensions.len() as u32)?;
        let unknown =
            || format!("the input does not say enough of '{}' to place it in a call", field.type_name);
        if field.known != Known::All || field.is_atomic {
            return Err(unknown());
        }
        let element = match field.record {
            Some(id) => self.record(&self.layouts[id], budget, depth + 1)?,
            None => self.scalar(field).ok_or_else(unknown)?,
        };
        let array = |element: Type, &length: &u64| {
            let (size, align) = (element.size.checked_mul(length)?, element.align);
            Some(Type::new(
                size,
                align,
                Form::Array(Box::new(element), (length > 0 || !self.guess.is_full).then_some(length)),
            ))
        };
        let ty = field.dimensions.iter().rev().try_fold(element, array).ok_or_else(unknown)?;
        let typedef_align = field.align.filter(|_| self.guess.is_strict).unwrap_or(ty.align);
        Some(Type { typedef_align, ..ty })
            .filter(|ty| field.bitfield || ty.size == field.bit_size / 8)
            .ok_or_else(unknown)
    }

    /// The target's own type of this size and format, or an integer for none.
    fn number(&self, format: Option<FloatFormat>, size: u64) -> Option<Scalar> {
        use Scalar::*;
        let is_it = |&scalar: &Scalar| {
            self.target.float_format(scalar) == format && u64::from(self.target.scalar_size(scalar)) == size
        };
        [Char, Short, Int, LongLong, Int128, Float16, Float, Double, LongDouble, Float80, Float128]
            .into_iter()
            .find(is_it)
    }

    fn scalar(&self, field: &Field) -> Option<Type> {
        let (size, target) = (field.element_size, self.target);
        let lane = |lane: &Lane, size| {
            self.number(if let Lane::Float(format) = lane { Some(*format) } else { None }, size)
        };
        match (field.encoding?, &field.detail) {
            (_, Detail::BitInt(_)) | (Encoding::Float | Encoding::Other, Detail::None) => None,
            (_, Detail::Float(format)) => Type::scalar(self.number(Some(*format), size)?, target),
            (_, Detail::Complex(part)) => {
                let part = Type::scalar(lane(part, size / 2)?, target)?;
                Some(Type::new(size, part.align, Form::Complex(Box::new(part))))
            }
            (_, Detail::Vector(element, count)) => {
                let element =
                    lane(element, size.checked_div((*count).into())?).filter(|_| size.is_power_of_two())?;
                let align = target.vector(element, size.try_into().ok()?).align;
                Some(Type::new(size, align, Form::Vector(Box::new(Type::scalar(element, target)?))))
            }
            (Encoding::Pointer, _) => Some(Type::pointer(target)).filter(|pointer| pointer.size == size),
            _ => Type::scalar(self.number(None, size)?, target),
        }
    }

    fn record(&self, record: &model::Record, budget: &mut Budget, depth: u32) -> Result<Type, String> {
        let is_class = |field: &Field| field.role.is_some() || field.is_private || field.is_reference;
        if self.is_cpp
            || record.fields.iter().any(is_class)
            || record.names().any(|name| name.contains([':', '<']))
        {
            return Err(format!(
                "only source says whether {} is trivial to copy, which decides how C++ passes it",
                record.title()
            ));
        }
        let is_union = record.kind == RecordKind::Union;
        let (mut members, mut gaps, mut end) = (Vec::new(), Vec::new(), 0u64);
        for field in &record.fields {
            let ty = self.field(field, budget, depth)?;
            let wanted = field.align.unwrap_or(if self.has_alignments { ty.align } else { GREATEST_ALIGN });
            let align = if field.bitfield { ty.align } else { wanted.min(align_at(field.bit_offset / 8)) };
            let width = field.bitfield.then_some(field.bit_size as u32);
            gaps.push((end..field.bit_offset / 8, field.align.unwrap_or(ty.align)));
            end = end.max((field.bit_offset + field.bit_size).div_ceil(8));
            members.push(Member {
                ty,
                bit_offset: field.bit_offset,
                width,
                align,
                is_named: !field.is_unnamed_bit_field(),
                is_base: false,
            });
        }

        // A gap shows an alignment greater than itself, and nothing else shows any.
        let natural = members.iter().map(|member| member.ty.align).chain(record.align).max().unwrap_or(1);
        gaps.push((end..record.size, natural));
        gaps.retain(|(gap, _)| !gap.is_empty());
        let explained = gaps.iter().filter(|(gap, align)| gap.end - gap.start < u64::from(*align));
        let shown =
            explained.map(|(gap, _)| (gap.end - gap.start + 1).next_power_of_two()).max().unwrap_or(1);
        let cap = match self.guess.is_strict {
            true => record.align.unwrap_or(align_at(record.size)),
            false => shown.min(GREATEST_ALIGN.into()) as u32,
        };
        members.iter_mut().for_each(|member| member.align = member.align.min(cap));
        let unexplained =
            gaps.iter().filter(|(gap, align)| self.guess.is_full && gap.end - gap.start >= u64::from(*align));
        for byte in unexplained.flat_map(|(gap, _)| gap.clone().take(GREATEST_ALIGN as usize)) {
            let ty = Type::new(1, 1, Form::Integer);
            members.push(Member {
                ty,
                bit_offset: 8 * byte,
                width: Some(8),
                align: 1,
                is_named: false,
                is_base: false,
            });
        }
        let of_members = members.iter().map(|member| member.align).max().unwrap_or(1);
        let asked = record.align.filter(|_| {
            self.guess.is_strict || !self.layouts.is_from_binary && record.naming == model::Naming::Tag
        });
        let align = asked.unwrap_or(of_members);
        let is_asked = record.align.is_some()
            || record.fields.iter().any(|field| field.align.is_some())
            || members
                .iter()
                .any(|it| it.ty.holds(&|ty| ty.record().is_some_and(|it| it.required_align > 1)));
        let is_required = self.guess.is_strict && (is_asked || !self.has_alignments);
        let record_form =
            Record { is_union, members, required_align: if is_required { align } else { 1 }, class: None };
        Ok(Type::new(record.size, align, Form::Record(record_form)))
    }
}
