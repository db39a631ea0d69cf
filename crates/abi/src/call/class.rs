//! What a C++ class's special members mean for a call.

use super::{Member, Type};
use crate::{Access, Class, ClassSpec, Declared};

/// From the class that travels most like a C struct to the one that travels least so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ClassKind {
    /// It has no base, special member or private member, nor does any class in it.
    Plain,
    /// Trivial for calls. Whether Microsoft's rules return it in registers is not settled.
    Unsettled {
        /// Whether it declares how it is copied or moved, so that it may only be moved.
        may_only_move: bool,
    },
    /// Trivial for calls, but Microsoft's rules return it in memory.
    Trivial { may_only_move: bool },
    /// Copying or destroying it runs code, or it cannot be copied, so it needs an address.
    NotTrivial,
}

impl ClassKind {
    /// `members` has its bases too. The error goes on from the class's name.
    pub fn of(
        class: &Class,
        spec: &ClassSpec,
        members: &[Member],
        has_const_member: bool,
    ) -> Result<Self, &'static str> {
        let holds = |test: fn(Self) -> bool| {
            members.iter().any(|member| member.ty.holds(&|ty: &Type| ty.class().is_some_and(test)))
        };
        let special = &spec.special;
        let is_copied_bitwise = match special.copy_constructor {
            Declared::No => special.move_assignment == Declared::No,
            declared => declared == Declared::Defaulted && !special.has_long_copy_constructor,
        };
        if !is_copied_bitwise
            || special.destructor == Declared::Provided
            || class.traits.is_polymorphic
            || !class.virtual_bases.is_empty()
            || holds(|kind| kind == Self::NotTrivial)
        {
            return Ok(Self::NotTrivial);
        }
        if spec.members.iter().any(|member| member.may_overlap) {
            return Err("has a [[no_unique_address]] member, which padmap does not model in a call");
        }
        let has_reference = spec.members.iter().any(|member| member.is_reference);
        let copying = special.copy_constructor.max(special.copy_assignment).max(special.destructor);
        if copying != Declared::No && (has_reference || holds(Self::may_only_move)) {
            return Err(
                "may have lost its constructors to one of its members, which padmap does not work out",
            );
        }
        let may_only_move = special.copy_constructor != Declared::No || has_reference;
        let making = special.default_constructor.max(special.other_constructor);
        Ok(
            if !spec.bases.is_empty()
                || making.max(special.copy_assignment) == Declared::Provided
                || spec.members.iter().any(|member| member.access != Access::Public)
            {
                Self::Trivial { may_only_move }
            } else if making.max(copying) != Declared::No
                || has_reference
                || has_const_member
                || spec.members.iter().any(|member| member.has_initializer)
                || holds(|kind| kind != Self::Plain)
            {
                Self::Unsettled { may_only_move }
            } else {
                Self::Plain
            },
        )
    }

    fn may_only_move(self) -> bool {
        matches!(self, Self::Unsettled { may_only_move: true } | Self::Trivial { may_only_move: true })
    }
}
