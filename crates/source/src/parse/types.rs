//! C types. A typedef is its type with a name attached, so nothing is ever resolved through a chain.

use std::cell::OnceCell;
use std::ops::Range;

use foldhash::HashMap;
use padmap_abi::{Member, Placement, RecordSpec, Scalar, Target, TypeLayout};
use padmap_model::RecordKind;

use super::attribute::{Align, Written};
use crate::integer::Width;
use crate::problems::Cause;
use crate::symbol::Symbol;
use crate::token::Position;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers(u8);

impl Qualifiers {
    pub const NONE: Self = Self(0);
    pub const CONST: Self = Self(1);
    pub const VOLATILE: Self = Self(1 << 1);
    pub const RESTRICT: Self = Self(1 << 2);
    pub const ATOMIC: Self = Self(1 << 3);
    pub const UNALIGNED: Self = Self(1 << 4);
    /// AVR's `__memx`, whose pointers take three bytes.
    pub const FAR: Self = Self(1 << 5);
    /// In C++, `wchar_t`, `charN_t` and `nullptr_t` are types of their own.
    pub const WIDE: Self = Self(1 << 6);
    pub const UNICODE: Self = Self(1 << 7);

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

macro_rules! indices {
    ($($id:ident in $table:ident: $item:ty, $add:ident;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $id(pub u32);

        impl std::ops::Index<$id> for Types {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for Types {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.0 as usize]
            }
        }

        impl Types {
            pub fn $add(&mut self, item: $item) -> $id {
                self.$table.push(item);
                $id(self.$table.len() as u32 - 1)
            }
        }
    )*};
}

indices! {
    PointeeId in pointees: Type, add_pointee;
    ArrayId in arrays: Array, add_array;
    FunctionId in functions: Function, add_function;
    RecordId in records: Record, add_record;
    EnumId in enums: Enum, add_enum;
    MemberPointerId in member_pointers: MemberPointer, add_member_pointer;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Void,
    Scalar(Scalar),
    Complex(Scalar),
    BitInt {
        bits: u32,
        signed: bool,
    },
    /// `size` is in bytes.
    Vector {
        element: Scalar,
        size: u32,
    },
    /// `size` is zero for the target's usual one.
    Pointer {
        to: PointeeId,
        size: u8,
    },
    Reference {
        to: PointeeId,
        is_rvalue: bool,
    },
    MemberPointer(MemberPointerId),
    Array(ArrayId),
    Function(FunctionId),
    Record(RecordId),
    Enum(EnumId),
    VaList,
    Unknown(Cause),
}

/// An alignment that an attribute gave a type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Realignment {
    align: Align,
    only_raises: bool,
}

impl Realignment {
    pub fn to(bytes: u32, only_raises: bool) -> Self {
        Self { align: Align::of(bytes), only_raises }
    }

    pub fn bytes(self) -> Option<u32> {
        self.align.bytes()
    }

    fn apply(self, layout: TypeLayout, target: &Target) -> TypeLayout {
        match self.bytes() {
            Some(align) if self.only_raises => target.realigned(layout, align.max(layout.preferred_align)),
            Some(align) => target.realigned(layout, align),
            None => layout,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub shape: Shape,
    /// The typedef name or the specifiers with which it was written; may be empty.
    pub name: Symbol,
    pub qualifiers: Qualifiers,
    /// Those of `qualifiers` that the name already implies.
    pub named_qualifiers: Qualifiers,
    pub realigned: Realignment,
    /// One that it had before it was made `_Atomic`.
    realigned_within: Realignment,
}

impl From<Shape> for Type {
    fn from(shape: Shape) -> Self {
        let (none, natural) = (Qualifiers::NONE, Realignment::default());
        Self {
            shape,
            name: Symbol::EMPTY,
            qualifiers: none,
            named_qualifiers: none,
            realigned: natural,
            realigned_within: natural,
        }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Shape::Scalar(scalar).into()
    }
}

impl Type {
    pub fn qualified(mut self, more: Qualifiers) -> Self {
        if more.has(Qualifiers::ATOMIC) && !self.qualifiers.has(Qualifiers::ATOMIC) {
            self.realigned_within = std::mem::take(&mut self.realigned);
        }
        Self { qualifiers: self.qualifiers.with(more), ..self }
    }

    pub fn unqualified(self) -> Self {
        let own = Qualifiers(self.qualifiers.0 & (Qualifiers::WIDE.0 | Qualifiers::UNICODE.0));
        if self.named_qualifiers.without(own) != Qualifiers::NONE || self.qualifiers.has(Qualifiers::ATOMIC) {
            return Self::from(self.shape).qualified(own);
        }
        Self { qualifiers: own, ..self }
    }

    pub fn named(self, name: Symbol) -> Self {
        Self { name, named_qualifiers: self.qualifiers, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Known(u64),
    Unspecified,
    Unknown(Cause),
}

pub struct Array {
    pub element: Type,
    innermost: Type,
    pub length: Length,
    /// With no length, that of an array of no elements.
    pub layout: Result<TypeLayout, Cause>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parameters {
    /// Stepped over unread; with where they can be read after all, if they can.
    Skipped(Option<Position>),
    /// `()`, or a list of names.
    Unspecified,
    Listed {
        range: Range<u32>,
        variadic: bool,
    },
}

#[derive(Clone)]
pub struct Function {
    pub result: Type,
    pub parameters: Parameters,
    pub suffix: Suffix,
    /// Kept only when a call is asked about.
    pub convention: Option<padmap_abi::call::Attribute>,
}

/// What C++ writes after a function's parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Suffix {
    pub qualifiers: Qualifiers,
    /// Zero, or one for `&`, or two for `&&`.
    pub ampersands: u8,
    pub is_noexcept: bool,
}

#[derive(Clone, Copy)]
pub struct MemberPointer {
    pub class: Type,
    pub to: Type,
    pub at: Position,
    /// Whether its class was only declared where it was written.
    pub was_incomplete: bool,
    /// `None` until it is needed.
    pub layout: Option<Result<TypeLayout, Cause>>,
}

pub struct Enum {
    pub tag: Symbol,
    /// In C++, with its namespaces and classes.
    pub full_name: Symbol,
    /// `None` until it is known.
    pub integer: Option<Result<Scalar, Cause>>,
    pub aligned: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Field {
    /// Empty for an anonymous member and an unnamed bit-field.
    pub name: Symbol,
    pub ty: Type,
    pub written: Written,
    pub is_private: bool,
}

impl Field {
    pub fn parameter(name: Symbol, ty: Type) -> Self {
        Self { name, ty, written: Written::default(), is_private: false }
    }
}

pub struct Record {
    pub kind: RecordKind,
    /// Empty if it has none.
    pub tag: Symbol,
    /// In C++, with its namespaces, classes and arguments.
    pub full_name: Symbol,
    /// Whether a body for it has begun.
    pub defined: bool,
    /// `None` until the body ends.
    pub layout: Option<Result<TypeLayout, Cause>>,
    /// Into `fields`, `members` and `placements`.
    pub fields: Range<usize>,
    /// Made when a member is first looked up.
    pub fields_by_name: OnceCell<Box<HashMap<Symbol, FoundField>>>,
    pub spec: RecordSpec,
    pub written: Written,
    /// The pragma that set `spec.pack`.
    pub pack_at: Position,
    /// The record in whose body it is defined.
    pub enclosing: Option<RecordId>,
    pub at: Position,
    /// The function in whose body it is defined; else empty.
    pub function: Symbol,
    pub typedefs: Vec<(Symbol, Type)>,
    /// The first thing that is declared with it, where it has no tag.
    pub first_use: Option<Use>,
    /// Whether it is, or holds, a record with no members, which C and C++ size differently.
    pub holds_empty_record: bool,
    /// In C++: whether its name can be used only inside some class.
    pub is_private: bool,
    /// How deep its anonymous members nest, and how many members they come to.
    pub flattened: (u32, u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum User {
    Variable,
    Typedef,
    MemberOf(RecordId),
}

#[derive(Clone, Copy)]
pub struct Use {
    pub user: User,
    /// Empty for an anonymous member.
    pub name: Symbol,
    /// How many pointers and arrays lie between; `None` if a function does.
    pub indirections: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct FoundField {
    /// The record, perhaps an anonymous one, that declares it.
    pub holder: RecordId,
    pub index: usize,
    /// From the start of the record in which it was looked for.
    pub bit_offset: u64,
}

/// Why a type has no layout.
#[derive(Clone, Copy)]
pub enum NoLayout {
    Incomplete,
    Spoiled(Cause),
}

#[derive(Default)]
pub struct Types {
    pointees: Vec<Type>,
    arrays: Vec<Array>,
    functions: Vec<Function>,
    pub records: Vec<Record>,
    enums: Vec<Enum>,
    member_pointers: Vec<MemberPointer>,
    pub parameters: Vec<Field>,
    pub fields: Vec<Field>,
    pub members: Vec<Member>,
    pub placements: Vec<Placement>,
}

impl Types {
    pub fn array_of(&mut self, element: Type, length: Length, layout: Result<TypeLayout, Cause>) -> Type {
        Shape::Array(self.add_array(Array {
            element,
            innermost: self.innermost_element(element),
            length,
            layout,
        }))
        .into()
    }

    pub fn pointer_to(&mut self, pointee: Type) -> Type {
        let size = if pointee.qualifiers.has(Qualifiers::FAR) { 3 } else { 0 };
        Shape::Pointer { to: self.add_pointee(pointee), size }.into()
    }

    /// A reference to a reference is one to what that refers to.
    pub fn reference_to(&mut self, ty: Type, is_rvalue: bool) -> Type {
        match ty.shape {
            Shape::Reference { to, is_rvalue: was_rvalue } => {
                Shape::Reference { to, is_rvalue: is_rvalue && was_rvalue }
            }
            _ => Shape::Reference { to: self.add_pointee(ty), is_rvalue },
        }
        .into()
    }

    /// What a reference refers to; any other type itself.
    pub fn referent(&self, ty: Type) -> Type {
        if let Shape::Reference { to, .. } = ty.shape { self[to] } else { ty }
    }

    /// What `*x` or `x[0]` has as its type.
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        match ty.shape {
            Shape::Pointer { to, .. } => Some(self[to]),
            Shape::Array(array) => Some(self[array].element.qualified(ty.qualifiers)),
            _ => None,
        }
    }

    /// What an array of any number of dimensions holds; any other type itself.
    pub fn innermost_element(&self, ty: Type) -> Type {
        match ty.shape {
            Shape::Array(id) => self[id].innermost,
            _ => ty,
        }
    }

    /// An array's lengths, the outermost first; zero where there is none.
    pub fn dimensions(&self, mut ty: Type) -> impl Iterator<Item = u64> {
        std::iter::from_fn(move || {
            let Shape::Array(id) = ty.shape else { return None };
            ty = self[id].element;
            Some(if let Length::Known(length) = self[id].length { length } else { 0 })
        })
    }

    pub fn parameters_of(&self, function: FunctionId) -> &[Field] {
        match &self[function].parameters {
            Parameters::Listed { range, .. } => &self.parameters[range.start as usize..range.end as usize],
            _ => &[],
        }
    }

    /// The type with an enum replaced by its integer.
    pub fn underlying(&self, ty: Type) -> Shape {
        match ty.shape {
            Shape::Enum(id) => self[id]
                .integer
                .map_or(ty.shape, |integer| integer.map_or_else(Shape::Unknown, Shape::Scalar)),
            shape => shape,
        }
    }

    /// `None` for a type that is no integer.
    pub fn width(&self, ty: Type, target: &Target) -> Option<Width> {
        match self.underlying(ty) {
            Shape::Scalar(Scalar::Bool) => Some(Width { bits: 1, signed: false }),
            Shape::Scalar(scalar) if scalar.is_integer() => {
                Some(Width { bits: 8 * target.scalar_size(scalar), signed: target.is_signed(scalar) })
            }
            Shape::BitInt { bits, signed } => Some(Width { bits, signed }),
            _ => None,
        }
    }

    /// An array with no length has none here; see [`Array::layout`].
    pub fn layout(&self, ty: Type, target: &Target) -> Result<TypeLayout, NoLayout> {
        self.layout_with(ty, target, Target::atomic)
    }

    /// The layout from which an array of `element` is built.
    pub fn element_layout(&self, element: Type, target: &Target) -> Result<TypeLayout, NoLayout> {
        // GCC strips a qualified typedef to its plain type first, and its alignment goes with the name.
        let stripped = target.is_gcc() && element.named_qualifiers != Qualifiers::NONE;
        let element =
            if stripped { Type::from(element.shape).qualified(element.qualifiers) } else { element };
        self.layout_with(element, target, Target::atomic_element)
    }

    fn layout_with(
        &self,
        ty: Type,
        target: &Target,
        atomic: fn(&Target, TypeLayout) -> TypeLayout,
    ) -> Result<TypeLayout, NoLayout> {
        let mut layout = match ty.shape {
            Shape::Void | Shape::Function(_) => return Err(NoLayout::Incomplete),
            Shape::Unknown(cause) => return Err(NoLayout::Spoiled(cause)),
            Shape::Scalar(scalar) => target.scalar(scalar),
            Shape::Complex(part) => target.complex(target.scalar(part)),
            Shape::BitInt { bits, .. } => target.bit_int(bits).ok_or(NoLayout::Incomplete)?,
            Shape::Vector { element, size } => target.vector(element, size),
            Shape::Pointer { size: 0, .. } | Shape::Reference { .. } => target.pointer(),
            Shape::MemberPointer(id) => {
                self[id].layout.ok_or(NoLayout::Incomplete)?.map_err(NoLayout::Spoiled)?
            }
            Shape::Pointer { size, .. } => target.pointer_of_size(size.into()),
            Shape::VaList => target.va_list(),
            Shape::Array(id) if self[id].length == Length::Unspecified => return Err(NoLayout::Incomplete),
            Shape::Array(id) => self[id].layout.map_err(NoLayout::Spoiled)?,
            Shape::Record(id) => self[id].layout.ok_or(NoLayout::Incomplete)?.map_err(NoLayout::Spoiled)?,
            Shape::Enum(id) => {
                let integer = self[id].integer.ok_or(NoLayout::Incomplete)?.map_err(NoLayout::Spoiled)?;
                let layout = target.scalar(integer).as_enum();
                self[id].aligned.map_or(layout, |align| target.realigned_enum(layout, align))
            }
        };
        if ty.qualifiers.has(Qualifiers::ATOMIC) {
            layout = atomic(target, ty.realigned_within.apply(layout, target));
        }
        layout = ty.realigned.apply(layout, target);
        // Each time GCC qualifies an atomic type, it raises it to its atomic alignment again.
        let requalified = target.is_gcc()
            && ty.named_qualifiers.has(Qualifiers::ATOMIC)
            && ty.qualifiers != ty.named_qualifiers;
        Ok(if requalified { atomic(target, layout) } else { layout })
    }

    /// The layout of a flexible array member of this type; `None` if it is no array without a length.
    pub fn flexible_layout(&self, ty: Type, target: &Target) -> Option<Result<TypeLayout, Cause>> {
        let Shape::Array(id) = ty.shape else { return None };
        // GCC makes the member a new array type, which lacks the alignment of any typedef.
        let realigned = if target.is_gcc() { Realignment::default() } else { ty.realigned };
        (self[id].length == Length::Unspecified)
            .then(|| self[id].layout.map(|layout| realigned.apply(layout, target)))
    }

    /// Looks through anonymous members too. The record's body has ended.
    pub fn find_field(&self, record: RecordId, name: Symbol) -> Option<FoundField> {
        let by_name = self[record].fields_by_name.get_or_init(|| {
            let (mut by_name, mut open) = (HashMap::default(), vec![(record, 0)]);
            while let Some((holder, base)) = open.pop() {
                for index in self[holder].fields.clone() {
                    let bit_offset = base + self.placements[index].bit_offset;
                    match (self.fields[index].name, self.fields[index].ty.shape) {
                        (Symbol::EMPTY, Shape::Record(inner)) => open.push((inner, bit_offset)),
                        (name, _) => _ = by_name.insert(name, FoundField { holder, index, bit_offset }),
                    }
                }
            }
            Box::new(by_name)
        });
        by_name.get(&name).copied()
    }
}
