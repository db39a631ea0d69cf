//! The "Procedure Call Standard for the Arm 64-bit Architecture", and where Apple and Microsoft depart from it.

use super::homogeneous::Homogeneous;
use super::places::Bank;
use super::{Aapcs64, Assigned, ClassKind, Origin, Passing, Place, Prototype, Returned, Rules, Stack, Type};
use crate::{Compiler, Target};

const GENERAL: &[&str] = &["x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7"];
const VECTOR: &[&str] = &["v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7"];

pub(super) struct State<'s> {
    target: &'s Target,
    variant: Aapcs64,
    is_variadic: bool,
    general: Bank,
    vector: Bank,
    stack: Stack,
}

impl<'s> State<'s> {
    pub fn new(target: &'s Target, variant: Aapcs64, function: &Prototype) -> Self {
        let (general, vector) = (Bank::new(GENERAL), Bank::new(VECTOR));
        Self {
            target,
            variant,
            is_variadic: function.is_variadic,
            general,
            vector,
            stack: Stack::aligned_to(16),
        }
    }

    fn align(&self, ty: &Type) -> u32 {
        if self.variant == Aapcs64::Standard { ty.natural_align(self.target) } else { ty.align }.min(16)
    }

    fn homogeneous(&self, ty: &Type) -> Assigned<Option<Homogeneous>> {
        let found = Homogeneous::of(ty, self.target);
        match found.is_some() && self.target.abi.microsoft && ty.class() > Some(ClassKind::Plain) {
            true => Err("it is a class of floating values that is not plain data".into()),
            false => Ok(found),
        }
    }

    fn is_ignored(&self, ty: &Type) -> bool {
        let is_dropped = ty.class().is_none() || self.variant == Aapcs64::Apple;
        ty.size == 0 || self.target.is_clang() && is_dropped && ty.is_empty_for_clang()
    }

    /// Apple gives a named argument only its own bytes, unless it is a composite that travels as integers.
    fn on_stack(&mut self, ty: &Type, align: u32, is_packable: bool, reason: String) -> Passing {
        if self.variant != Aapcs64::Apple || !is_packable {
            return self.stack.pass(0..ty.size, 8, align, reason);
        }
        let mut passing = self.stack.pass(0..ty.size, 1, align, reason);
        passing.reasons.insert(1, "Apple packs such an argument by its own size and alignment.".into());
        passing
    }

    fn floating(&mut self, ty: &Type, value: Homogeneous, origin: Origin) -> Passing {
        let what = value.describe(ty);
        if value.count <= self.vector.left() {
            let reason = format!("{what}, so it takes the next of v0 to v7, one for each element.");
            return Passing::new(self.vector.take(ty.size, value.size), reason);
        }
        self.vector.close();
        let align = if self.variant == Aapcs64::Standard { self.align(ty) } else { value.size as u32 };
        let reason = format!("{what}, and too few of v0 to v7 are left, so it goes on the stack.");
        self.on_stack(ty, align, origin != Origin::Variadic, reason)
    }

    fn general(&mut self, ty: &Type, origin: Origin) -> Passing {
        let align = self.align(ty);
        let has_skipped =
            align == 16 && ty.size > 8 && self.variant != Aapcs64::Apple && self.general.skip_to_even();
        let passing = if ty.size.div_ceil(8) <= self.general.left() {
            Passing::new(
                self.general.take(ty.size, 8),
                "It takes the next of x0 to x7, one for each 8 bytes.",
            )
        } else if self.general.left() > 0 && self.is_variadic && self.target.compiler == Compiler::Msvc {
            let reason =
                "A variadic function's arguments lie as if on one stack, whose first 64 bytes are x0 to x7.";
            self.stack.pass_split(&mut self.general, ty.size, 8, reason)
        } else {
            self.general.close();
            let reason = "Too few of x0 to x7 are left, so it goes on the stack.".to_owned();
            self.on_stack(ty, align, origin != Origin::Variadic && !ty.is_composite(), reason)
        };
        if has_skipped { passing.because("It aligns to 16, so an odd register is skipped.") } else { passing }
    }
}

impl Rules for State<'_> {
    fn result(&self, ty: &Type) -> Assigned<Returned> {
        Ok(Returned::Directly(match self.homogeneous(ty)? {
            Some(value) => {
                let reason = format!(
                    "{}, so it is returned from v0, a register for each element.",
                    value.describe(ty)
                );
                Passing::in_registers(VECTOR, ty.size, value.size, &reason)
            }
            None if ty.size == 0 || self.target.is_clang() && ty.is_empty_for_clang() => Passing::empty(),
            None if ty.size > 16 => {
                return Ok(Returned::InMemory(
                    "It is larger than 16 bytes, so it is returned in memory.".into(),
                ));
            }
            None => Passing::in_registers(GENERAL, ty.size, 8, "It is returned in x0, and then x1."),
        }))
    }

    fn result_pointer(&mut self, pointer: &Type, is_for_class: bool) -> Assigned {
        if is_for_class && self.target.abi.microsoft {
            return self.argument(pointer, Origin::Declared);
        }
        Ok(Passing::new([Place::register("x8", 0..8)], "That has x8 to itself."))
    }

    fn argument(&mut self, ty: &Type, origin: Origin) -> Assigned {
        if self.is_ignored(ty) {
            return Ok(Passing::empty());
        }
        let mut floating = self.homogeneous(ty)?;
        let is_demoted = self.variant == Aapcs64::Windows && self.is_variadic && floating.take().is_some();
        if self.variant == Aapcs64::Windows && self.is_variadic && (ty.is_vector() || ty.is_half()) {
            return Err("it is a vector or a 16-bit float, and the function is variadic".into());
        }
        if self.variant == Aapcs64::Windows && origin == Origin::Variadic && ty.size == 16 && ty.align == 16 {
            return Err("it aligns to 16, and callers and va_arg disagree on that".into());
        }
        let may_split = origin == Origin::Variadic && self.general.left() == 1 && (9..=16).contains(&ty.size);
        if may_split && self.variant == Aapcs64::Windows && self.target.is_clang() {
            return Err(
                "only x7 is left for it, and Clang's callers and its va_arg may disagree there".into()
            );
        }
        let passing = match floating {
            None if ty.size > 16 => self.argument(&Type::pointer(self.target), origin)?.referring(
                "It is larger than 16 bytes, so the caller makes a copy and passes a pointer to that.",
            ),
            _ if self.variant == Aapcs64::Apple && origin == Origin::Variadic => {
                let align = floating.map_or(self.align(ty), |value| value.size as u32);
                if floating.is_some() && ty.is_composite() && ty.align.max(align) > 8 {
                    return Err("it is a floating aggregate that aligns beyond 8, on which Clang's callers and its va_arg disagree".into());
                }
                self.stack.pass(0..ty.size, 8, align, "Apple passes everything for '...' on the stack.")
            }
            Some(value) => self.floating(ty, value, origin),
            None => self.general(ty, origin),
        };
        Ok(match is_demoted {
            true => passing.because("On Windows a variadic function takes nothing in v0 to v7."),
            false => passing,
        })
    }

    fn stack(&self) -> &Stack {
        &self.stack
    }
}
