//! Targets as tables, and the rules that size types and place members.
//!
//! Nothing here matches on a target's name: every difference is a field of [`Abi`] or the [`Compiler`].

mod place;
mod scalar;
mod target;
mod type_layout;

pub use place::{
    BitFieldRules, Class, Member, Placement, Recipe, RecordSpec, Scratch, State, TooLarge, Trial, place,
};
pub use scalar::Scalar;
pub use target::{
    Abi, AbiFlagError, Compiler, Extras, Libc, Platform, Target, TargetError, Version, platforms,
};
pub use type_layout::{MAX_OBJECT_SIZE, TypeLayout};
