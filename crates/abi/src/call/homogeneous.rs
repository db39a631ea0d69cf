//! The Arm standards' homogeneous aggregates: up to four values of one floating or short vector type, and no padding.

use super::{Form, Member, Type};
use crate::Target;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Base {
    size: u64,
    is_vector: bool,
}

/// What goes in floating-point registers: such an aggregate, or one such value alone.
#[derive(Clone, Copy)]
pub(super) struct Homogeneous {
    /// Of one element.
    pub size: u64,
    pub count: u64,
}

impl Homogeneous {
    pub fn of(ty: &Type, target: &Target) -> Option<Self> {
        let mut base = None;
        let count = count(ty, &mut base, target).filter(|count| (1..=4).contains(count))?;
        Some(Self { size: base?.size, count })
    }

    pub fn describe(self, ty: &Type) -> String {
        match ty.is_composite() {
            true => format!("It is a homogeneous aggregate, of {} × {} bytes", self.count, self.size),
            false => format!("It is a {}", if ty.is_vector() { "short vector" } else { "floating value" }),
        }
    }
}

fn count(ty: &Type, base: &mut Option<Base>, target: &Target) -> Option<u64> {
    let count = match &ty.form {
        Form::Float | Form::Vector(_) if ty.size <= 16 => {
            let own = Base { size: ty.size, is_vector: ty.is_vector() };
            return (*base.get_or_insert(own) == own).then_some(1);
        }
        Form::Complex(part) => 2 * count(part, base, target)?,
        Form::Array(element, Some(length @ 1..)) => length * count(element, base, target)?,
        Form::Record(record) => {
            let mut members =
                record.members.iter().filter(|member| !is_ignored(member, record.is_union, target));
            members.try_fold(0, |all, member| {
                let own = count(&member.ty, base, target)?;
                Some(if record.is_union { own.max(all) } else { own + all })
            })?
        }
        _ => return None,
    };
    (count * base.map_or(0, |base| base.size) == ty.size).then_some(count)
}

fn is_ignored(member: &Member, is_in_union: bool, target: &Target) -> bool {
    let mut ty = &member.ty;
    while let Form::Array(element, Some(1..)) = &ty.form {
        ty = element;
    }
    match target.is_gcc() {
        true => member.width == Some(0) && !is_in_union || member.is_base && ty.has_no_data(),
        false => member.width == Some(0) || ty.record().is_some() && ty.is_empty_for_clang(),
    }
}
