//! A function as debug info describes it.

use padmap_abi::call::Attribute;
use padmap_model::{Field, Layouts, Location, Text};

/// The functions of a name, and what is needed to call any.
pub struct Functions {
    pub functions: Vec<Function>,
    /// The target, and the records that the functions take or return.
    pub layouts: Layouts,
    /// What the first unit in C or C++ says of its compiler; empty without DWARF.
    pub producer: Text,
    /// The flag that the file's headers imply, such as `-mabi=lp64d`.
    pub abi_flag: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    pub name: Text,
    pub result: Option<Field>,
    pub parameters: Vec<Field>,
    pub is_variadic: bool,
    pub location: Option<Location>,
    pub facts: Facts,
}

/// What is known of a function besides its types.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// The compiler, with its version and perhaps its flags.
    pub producer: Text,
    pub is_cpp: bool,
    pub has_this: bool,
    pub is_static: bool,
    pub attribute: Option<Attribute>,
    /// Why its types do not say how it is called.
    pub fault: Option<&'static str>,
    /// On x86, for each parameter, where GCC says that it first lies.
    pub entries: Vec<Option<Entry>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Register(&'static str),
    /// From the stack pointer at the call.
    Stack(u64),
    /// In the function's own frame, where it has been copied.
    Frame,
}
