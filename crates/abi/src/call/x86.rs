//! 32-bit x86: cdecl from the System V i386 psABI, and Microsoft's stdcall, fastcall and thiscall, which differ from it
//! in who pops and in the first two arguments.

use super::places::Bank;
use super::x86_result;
use super::{
    Assigned, Attribute, Call, Form, Origin, Passing, Prototype, Record, Returned, Rules, Setting, Stack,
    Type, X86,
};

pub(super) struct State<'s> {
    setting: &'s Setting,
    variant: X86,
    is_variadic: bool,
    pops_hidden_pointer: bool,
    general: Bank,
    vector: Bank,
    stack: Stack,
}

/// GCC's test for an argument that keeps an alignment of 16 or more.
fn holds_aligned_scalar(ty: &Type, align: u32) -> bool {
    align >= 16
        && match &ty.form {
            Form::Record(_) => {
                ty.members().iter().any(|it| holds_aligned_scalar(&it.ty, it.ty.typedef_align))
            }
            Form::Array(element, _) => holds_aligned_scalar(element, element.typedef_align),
            Form::Complex(part) => part.form != Form::Extended,
            form => *form != Form::Extended,
        }
}

impl<'s> State<'s> {
    pub fn new(setting: &'s Setting, variant: X86, function: &Prototype) -> Self {
        let general = Bank::new(match variant {
            X86::Fastcall => &["ecx", "edx"],
            X86::Thiscall => &["ecx"],
            X86::Cdecl | X86::Stdcall => &[],
        });
        let stack = Stack::aligned_to(if setting.target.platform.is_windows() { 4 } else { 16 });
        let vector = Bank::new(&["xmm0", "xmm1", "xmm2"]);
        // GCC goes by the attribute, even where a variadic function has fallen back to cdecl.
        let is_gcc_fastcall = setting.target.is_gcc() && function.attribute == Some(Attribute::Fastcall);
        let pops_hidden_pointer = !setting.target.platform.is_windows() && !is_gcc_fastcall;
        Self {
            setting,
            variant,
            is_variadic: function.is_variadic,
            pops_hidden_pointer,
            general,
            vector,
            stack,
        }
    }

    fn on_stack(&mut self, ty: &Type, reason: &str) -> Passing {
        let keeps_align = match self.setting.target.is_gcc() {
            true => holds_aligned_scalar(ty, ty.align),
            false => ty.is_vector(),
        };
        self.stack.pass(0..ty.size, 4, if keeps_align { ty.align } else { 4 }, reason)
    }

    /// For `ty`, which goes on the stack, uses up the registers that it would have filled. Says whether it has.
    fn waste_registers(&mut self, ty: &Type) -> Assigned<bool> {
        let target = &self.setting.target;
        let (scalar, words) = (ty.sole_scalar(target), ty.size.div_ceil(4));
        if scalar.is_some_and(Type::is_vector) {
            return Err("it is a record of one vector, and there are registers left".into());
        }
        if target.is_gcc() {
            let is_integer = scalar.is_none_or(Type::is_integer_or_pointer);
            self.general.skip(if is_integer { words } else { 0 });
            return Ok(is_integer);
        }
        let may_be_long = !target.abi.microsoft && target.abi.long_double_size == 8 && ty.record().is_some();
        if may_be_long && scalar.is_some_and(|scalar| scalar.form == Form::Float && scalar.size == 8) {
            return Err("Clang tells a double from a long double of the same size here".into());
        }
        if scalar.is_some_and(|scalar| scalar.form == Form::Float && matches!(scalar.size, 4 | 8)) {
            return Ok(false);
        }
        if target.is_clang() && !target.has_checked_major() {
            return Err("releases differ on whether it uses up registers, and this one is not checked".into());
        }
        if target.abi.microsoft || !ty.is_composite() || ty.is_flexible() {
            return Ok(false);
        }
        // Clang fills the register only for a word that it passes as a scalar. Otherwise it has one fewer to give.
        match ty.members() {
            [only]
                if only.width.is_none()
                    && only.ty.is_integer_or_pointer()
                    && only.ty.size == 4
                    && words == 1 =>
            {
                self.general.skip(1)
            }
            _ => self.general.drop_last(words),
        }
        Ok(true)
    }

    fn vector(&mut self, ty: &Type) -> Assigned {
        x86_result::check_vector(ty, self.setting)?;
        let register = if self.is_variadic { None } else { self.vector.next(0..ty.size) };
        match register {
            Some(place) => Ok(Passing::new([place], "The first three vectors take xmm0 to xmm2.")),
            None if self.setting.target.platform.is_windows() && !self.setting.target.is_gcc() => {
                Err("it is a vector that gets no register".into())
            }
            None => {
                Ok(self
                    .on_stack(ty, "A vector after the third, or of a variadic function, goes on the stack."))
            }
        }
    }
}

impl Rules for State<'_> {
    fn result(&self, ty: &Type) -> Assigned<Returned> {
        x86_result::of(ty, self.setting)
    }

    fn result_pointer(&mut self, pointer: &Type, is_for_class: bool) -> Assigned {
        let takes_register = match self.variant {
            X86::Thiscall => !self.setting.target.abi.microsoft,
            _ => self.setting.target.is_gcc() || is_for_class,
        };
        let target = &self.setting.target;
        if self.variant == X86::Fastcall && target.is_clang() && !target.has_checked_major() {
            return Err("releases differ on fastcall's hidden pointer, and this one is not checked".into());
        }
        if takes_register && self.general.left() > 0 {
            return self.argument(pointer, Origin::Declared);
        }
        Ok(self.on_stack(pointer, "That comes first on the stack."))
    }

    fn argument(&mut self, ty: &Type, origin: Origin) -> Assigned {
        let target = &self.setting.target;
        if ty.is_vector() {
            return self.vector(ty);
        }
        if ty.size == 0 || target.is_clang() && !target.abi.microsoft && ty.is_empty_for_clang() {
            return Ok(Passing::empty());
        }
        let adds_up = |it: &Record| {
            it.members.len() > 1 && it.members.iter().map(|it| it.ty.size).sum::<u64>() == ty.size
        };
        if target.is_clang() && ty.size <= 16 && ty.record().is_some_and(|it| it.is_union && adds_up(it)) {
            return Err("Clang mistakes a union whose members' sizes add up to its own".into());
        }
        if let Some(record) = ty.record().filter(|_| target.abi.microsoft && origin != Origin::Variadic)
            && record.required_align > 4
            && !ty.is_flexible()
        {
            let reason =
                "It asks for more alignment than the stack has, so the caller passes a pointer to a copy.";
            return Ok(self.argument(&Type::pointer(target), origin)?.referring(reason));
        }
        if self.general.left() == 0 {
            let reason = match self.variant {
                X86::Cdecl | X86::Stdcall => {
                    "Arguments are pushed from right to left, so the first lies lowest."
                }
                X86::Fastcall | X86::Thiscall => "No register is left, so it goes on the stack.",
            };
            return Ok(self.on_stack(ty, reason));
        }
        if ty.is_integer_or_pointer() && ty.size <= 4 {
            let reason = match self.variant {
                X86::Fastcall => "The first two integers or pointers of up to 4 bytes take ecx and edx.",
                _ => "The first pointer takes ecx.",
            };
            return Ok(Passing::new(self.general.next(0..ty.size), reason));
        }
        let mut passing =
            self.on_stack(ty, "It is no integer or pointer of up to 4 bytes, so it goes on the stack.");
        if self.waste_registers(ty)? {
            passing
                .reasons
                .push("With this compiler it still uses up the registers that it would fill.".into());
        }
        Ok(passing)
    }

    fn stack(&self) -> &Stack {
        &self.stack
    }

    fn finish(&self, call: &mut Call) {
        call.pointer_returned_in = call.has_hidden_pointer().then_some("eax");
        if self.variant != X86::Cdecl {
            call.callee_pops = call.stack_size;
        } else if call.has_hidden_pointer() && self.pops_hidden_pointer {
            call.callee_pops = 4;
        }
    }
}
