//! Results on 32-bit x86, which all of its conventions return alike.

use super::{Assigned, Form, Passing, Place, Returned, Setting, Type};
use crate::Compiler;

pub(super) fn check_vector(ty: &Type, setting: &Setting) -> Assigned<()> {
    match (ty.size, setting.vector_size) {
        (16, 16..) => Ok(()),
        (16, _) => Err("it is a vector, and SSE2 is off; add `-- -msse2` if the compiler has it".into()),
        _ => Err("it is a vector that has not 16 bytes".into()),
    }
}

/// Whether it, and each of its members, has the size of an integer.
fn is_like_integer(ty: &Type) -> bool {
    let has_only_such = match &ty.form {
        Form::Array(element, length) => length.is_some() && is_like_integer(element),
        _ => ty.members().iter().all(|it| it.ty.size == 0 && !it.ty.is_flexible() || is_like_integer(&it.ty)),
    };
    matches!(ty.size, 1 | 2 | 4 | 8) && has_only_such
}

pub(super) fn of(ty: &Type, setting: &Setting) -> Assigned<Returned> {
    let target = &setting.target;
    let whole =
        |register, reason| Returned::Directly(Passing::new([Place::register(register, 0..ty.size)], reason));
    let as_integer = |reason| Returned::Directly(Passing::in_registers(&["eax", "edx"], ty.size, 4, reason));
    let in_memory = |reason: &str| Returned::InMemory(reason.to_owned());
    if ty.holds(&|ty| ty.is_half()) && ty.size <= 8 {
        return Err("compilers differ on _Float16".into());
    }
    Ok(match &ty.form {
        Form::Integer | Form::Pointer => {
            as_integer("An integer or a pointer is returned in eax, and then edx.")
        }
        Form::Float if ty.size == 16 => in_memory("A floating value of 128 bits is returned in memory."),
        Form::Float | Form::Extended => whole("st0", "A floating value is returned on the x87's stack."),
        Form::Vector(_) => {
            check_vector(ty, setting)?;
            whole("xmm0", "A vector is returned in xmm0.")
        }
        Form::Complex(_) if ty.size <= 8 => {
            as_integer("A complex value of up to 8 bytes is returned as an integer.")
        }
        Form::Complex(_) => in_memory("A complex value of more than 8 bytes is returned in memory."),
        _ if !target.platform.is_windows() => in_memory("System V returns every struct and union in memory."),
        _ if ty.holds(&Type::is_vector) && ty.size <= 16 => {
            return Err("it is a small record of a vector".into());
        }
        _ if target.is_clang() && ty.is_empty_for_clang() => Returned::Directly(Passing::empty()),
        _ if !target.abi.microsoft
            && ty
                .sole_scalar(target)
                .is_some_and(|it| it.is_floating() && it.size <= if target.is_gcc() { 12 } else { 8 }) =>
        {
            whole("st0", "MinGW returns a struct of one floating value as that value.")
        }
        _ if is_like_integer(ty) => {
            as_integer("Windows returns a record of 1, 2, 4 or 8 bytes as an integer.")
        }
        _ if !matches!(ty.size, 1 | 2 | 4 | 8) => {
            in_memory("Its size is not 1, 2, 4 or 8, so it is returned in memory.")
        }
        _ if target.compiler == Compiler::Msvc => {
            return Err("it has the size of an integer and a member that has not".into());
        }
        _ => in_memory("A member's size is not 1, 2, 4 or 8, so it is returned in memory."),
    })
}
