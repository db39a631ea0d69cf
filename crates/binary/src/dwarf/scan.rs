//! Reads one unit's entries into a graph, in one pass.

use gimli::constants::*;
use gimli::{Endianity, Reader, UnitOffset};
use padmap_model::{FloatFormat, RecordKind, Role};

use super::cursor::Cursor;
use super::index::Index;
use super::plan::{Action, Outline, Slot};
use super::unit::Unit;
use super::value::{Foreign, Value};
use crate::catalog::{Selector, Wish};
use crate::graph::{
    Dialect, Encoding, Graph, Kind, Length, Member, Name, Node, Offset, Qualifier, Sigil, Storage, TypeId,
    float_format,
};
use crate::{Context, Error};

/// Until the unit is read, an id with this bit is an entry's position.
const POSITION: u32 = 1 << 31;

pub struct Scanned<'a> {
    pub graph: Graph<'a>,
    pub index: Index,
    /// The nodes that stand for entries of other units.
    pub foreign: Vec<(TypeId, Foreign)>,
}

/// What an entry is to its children.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Parent {
    Unit,
    Namespace,
    Struct,
    Class,
    ObjectiveCClass,
    /// Its members are the discriminant, and those of its variants belong to the record.
    VariantPart,
    Variant,
    Array,
    FunctionType,
    /// It gets a node only if something inside it needs a scope.
    Subprogram,
}

/// An entry whose children are being read. It is plain numbers, and is never copied: both show in the profile.
struct Frame {
    parent: Parent,
    id: TypeId,
    position: u32,
    first_member: u32,
    /// How many entries of no interest are open inside it.
    nested: u32,
}

/// The array whose dimensions are being read.
#[derive(Default)]
struct Dimensions {
    innermost: Option<TypeId>,
    stride: Option<u64>,
}

struct Scanner<'u, 'a> {
    unit: &'u Unit<'u, 'a>,
    context: Context<'u>,
    cursor: Cursor<'u, 'a>,
    scanned: Scanned<'a>,
    dialect: Dialect,
    header_size: u64,
    /// The unit's own is always there.
    frames: Vec<Frame>,
    dimensions: Dimensions,
    /// Those of the records and function types that are open.
    members: Vec<Member<'a>>,
}

pub fn scan<'u, 'a>(unit: &'u Unit<'u, 'a>, context: Context<'u>) -> Result<Scanned<'a>, Error> {
    if unit.entries.len() >= POSITION as usize {
        return Err(Error::Limit("a DWARF unit is larger than 2 GiB"));
    }
    let mut scanner = Scanner {
        unit,
        context,
        cursor: Cursor::new(unit, matches!(context.catalog.wish, Wish::Variables)),
        scanned: Scanned {
            graph: Graph { holds_declared: unit.is_cpp(), ..Graph::default() },
            index: Index::new(unit.entries.len()),
            foreign: Vec::new(),
        },
        dialect: unit.dialect(),
        header_size: unit.header.root_offset().0 as u64,
        frames: vec![Frame {
            parent: Parent::Unit,
            id: TypeId::VOID,
            position: 0,
            first_member: 0,
            nested: 0,
        }],
        dimensions: Dimensions::default(),
        members: Vec::new(),
    };
    // Enough for a unit that is mostly types, so that neither is moved as it grows.
    scanner.scanned.graph.nodes.reserve(unit.entries.len() / 32);
    scanner.scanned.graph.members.reserve(unit.entries.len() / 16);
    scanner.entries()?;
    // Free Pascal gives its own tables a size and no members.
    if scanner.is_pascal() {
        for node in scanner
            .scanned
            .graph
            .nodes
            .iter_mut()
            .filter(|node| node.members.is_empty() && node.size > Some(0))
        {
            node.kind = if let Kind::Record(kind) = node.kind { Kind::Declared(kind) } else { node.kind };
        }
    }
    let Scanned { graph, index, .. } = &mut scanner.scanned;
    graph.relink(|id| if id.0 & POSITION == 0 { id } else { index.get((id.0 ^ POSITION) as usize) });
    Ok(scanner.scanned)
}

/// For each type but records.
#[inline]
#[allow(non_upper_case_globals)]
pub fn kind_of(tag: DwTag) -> Option<Kind> {
    Some(match tag {
        DW_TAG_base_type | DW_TAG_unspecified_type | DW_TAG_string_type | DW_TAG_file_type => {
            Kind::Scalar(Encoding::Other)
        }
        DW_TAG_set_type => Kind::Scalar(Encoding::Set),
        DW_TAG_enumeration_type => Kind::Enum,
        DW_TAG_pointer_type => Kind::Pointer(Sigil::Pointer),
        DW_TAG_reference_type => Kind::Pointer(Sigil::Reference),
        DW_TAG_rvalue_reference_type => Kind::Pointer(Sigil::RvalueReference),
        DW_TAG_ptr_to_member_type => Kind::MemberPointer { word: 0 },
        DW_TAG_const_type => Kind::Qualified(Qualifier::Const),
        DW_TAG_volatile_type => Kind::Qualified(Qualifier::Volatile),
        DW_TAG_restrict_type => Kind::Qualified(Qualifier::Restrict),
        DW_TAG_atomic_type => Kind::Qualified(Qualifier::Atomic),
        DW_TAG_packed_type | DW_TAG_shared_type | DW_TAG_immutable_type | LLVM_PTRAUTH_TYPE => Kind::Same,
        DW_TAG_typedef | DW_TAG_template_alias => Kind::Typedef,
        DW_TAG_array_type => Kind::Array(Length::Unknown),
        DW_TAG_subroutine_type => Kind::Function { variadic: false },
        _ => return None,
    })
}

const LLVM_PTRAUTH_TYPE: DwTag = DwTag(0x4300);

impl<'a> Scanner<'_, 'a> {
    fn entries(&mut self) -> Result<(), Error> {
        while let Some(position) = self.cursor.position() {
            let Some(outline) = self.cursor.advance() else {
                self.close();
                continue;
            };
            let (parent, id) = self.entry(outline, position);
            match parent {
                _ if !outline.has_children => {}
                None => self.frame_mut().nested += u32::from(!self.cursor.skip_children(self.header_size)),
                Some(parent) => {
                    let first_member = self.members.len() as u32;
                    self.frames.push(Frame {
                        parent,
                        id,
                        position: position as u32,
                        first_member,
                        nested: 0,
                    });
                }
            }
        }
        self.cursor.finish()?;
        // A record whose list of children never ends would look as if it had none.
        if self.frames.len() == 1 {
            Ok(())
        } else {
            Err(Error::Damaged("a DWARF unit ends inside an entry".into()))
        }
    }

    #[inline(always)]
    fn frame(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    #[inline(always)]
    fn frame_mut(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    #[inline(always)]
    fn close(&mut self) {
        let &Frame { parent, id, first_member, nested, .. } = self.frame();
        let graph = &mut self.scanned.graph;
        match parent {
            _ if nested > 0 => return self.frame_mut().nested -= 1,
            Parent::Unit => return,
            Parent::Struct | Parent::Class | Parent::ObjectiveCClass | Parent::FunctionType => {
                let start = graph.members.len() as u32;
                graph.members.extend_from_slice(&self.members[first_member as usize..]);
                graph[id].members = start..graph.members.len() as u32;
                self.members.truncate(first_member as usize);
            }
            Parent::Array => self
                .dimensions
                .innermost
                .into_iter()
                .for_each(|id| take_size_from(&mut graph[id], self.dimensions.stride)),
            _ => {}
        }
        self.frames.truncate(self.frames.len() - 1);
    }

    /// Returns what the entry is to its children, if they matter, and its node.
    #[inline(always)]
    fn entry(&mut self, outline: Outline, position: usize) -> (Option<Parent>, TypeId) {
        use Parent::*;
        let (parent, holder) = (self.frame().parent, self.frame().id);
        // Most entries are one of these two.
        if outline.action == Action::Member {
            if matches!(parent, Struct | Class | ObjectiveCClass | VariantPart | Variant) {
                self.member(outline.tag, position);
            }
            return (None, holder);
        }
        if outline.action == Action::Parameter {
            if parent == FunctionType {
                self.parameter(outline.tag);
            }
            return (None, holder);
        }
        match (outline.action, parent) {
            (Action::Subprogram, _) => {
                if let Wish::Function(accepts) = self.context.catalog.wish {
                    self.function(position, accepts);
                }
                return (Some(Subprogram), TypeId::VOID);
            }
            (Action::Type, _) => return self.ty(outline.tag, position),
            (Action::Record, _) => return self.record(outline.tag, outline.has_children, position),
            (Action::Variable, _) => self.variable(position),
            (Action::Subrange, Array) => self.dimension(),
            (Action::Subrange, _) => {
                let has_size = self.size().is_some();
                self.node(if has_size { Kind::Scalar(Encoding::Other) } else { Kind::Typedef }, position);
            }
            (Action::Namespace, _) => return (Some(Namespace), self.node(Kind::Namespace, position)),
            (Action::Variant, Struct | Variant) => {
                let record = &mut self.scanned.graph[holder];
                if self.unit.language == Some(DW_LANG_Rust) && matches!(record.kind, Kind::Record(_)) {
                    record.kind = Kind::Record(RecordKind::Union);
                }
                return (Some(VariantPart), holder);
            }
            (Action::Variant, VariantPart) => return (Some(Variant), holder),
            (Action::TemplateParameter, Struct | Class) => {
                // Under `-gsimple-template-names` a name does not say which instance is meant.
                let record = &mut self.scanned.graph[holder];
                if matches!(record.kind, Kind::Declared(_)) && !record.name.bytes().contains(&b'<') {
                    record.kind = Kind::Unknown;
                }
            }
            (Action::Import, _) => drop(self.reference(Slot::Origin)),
            _ => {}
        }
        (None, holder)
    }

    #[inline(always)]
    fn reference(&mut self, slot: Slot) -> TypeId {
        self.referent(self.cursor.get(slot))
    }

    #[inline(always)]
    fn referent(&mut self, value: Option<Value>) -> TypeId {
        match value {
            None => TypeId::VOID,
            Some(Value::Local(offset)) => {
                TypeId(POSITION | offset.wrapping_sub(self.header_size).min(u32::MAX.into()) as u32)
            }
            Some(Value::Foreign(foreign)) => self.stand_in(foreign),
            Some(_) => TypeId::UNKNOWN,
        }
    }

    #[inline(never)]
    fn stand_in(&mut self, foreign: Foreign) -> TypeId {
        let id =
            self.scanned.graph.add(Node { kind: Kind::Same, target: TypeId::UNKNOWN, ..Node::default() });
        self.scanned.foreign.push((id, foreign));
        id
    }

    #[inline(always)]
    fn size(&self) -> Option<u64> {
        let entry = &self.cursor;
        entry.number(Slot::ByteSize).or_else(|| Some(entry.number(Slot::BitSize)?.div_ceil(8)))
    }

    /// In bits.
    fn stride(&self) -> Option<u64> {
        let entry = &self.cursor;
        entry.number(Slot::BitStride).or_else(|| entry.number(Slot::ByteStride)?.checked_mul(8))
    }

    fn is_pascal(&self) -> bool {
        self.unit.language == Some(DW_LANG_Pascal83)
    }

    /// The size of a pointer. On 16-bit CPUs DWARF's own addresses may be wider.
    fn word(&self) -> u8 {
        self.unit.header.address_size().min(self.context.machine.word as u8)
    }

    #[inline]
    fn scope(&mut self) -> TypeId {
        if let &Frame { parent: Parent::Subprogram, id: TypeId::VOID, position, .. } = self.frame() {
            let name = self.function_name(position).unwrap_or_default();
            self.frame_mut().id =
                self.scanned.graph.add(Node { kind: Kind::Subprogram, name, ..Node::default() });
        }
        self.frame().id
    }

    #[cold]
    fn function(&mut self, position: usize, accepts: Selector) {
        let offset = UnitOffset(position + self.header_size as usize);
        let found =
            match self.unit.function(offset, self.context.machine.is_x86(), |name| accepts(name, false)) {
                Ok(Some(found)) => found,
                Ok(None) => return,
                Err(error) => return self.cursor.stop(error),
            };
        let parameter = |(name, ty)| Member { name, ty: self.referent(ty), ..Member::default() };
        let parameters: Vec<_> = found.parameters.into_iter().map(parameter).collect();
        let node = Node {
            kind: Kind::Function { variadic: found.is_variadic },
            name: found.name,
            target: self.referent(found.result),
            scope: self.scope(),
            members: self.scanned.graph.add_members(parameters),
            file: found.place[0],
            line: found.place[1],
            dialect: self.dialect,
            ..Node::default()
        };
        let id = self.scanned.graph.add(node);
        self.scanned.graph.functions.push((id, found.facts));
    }

    /// A definition may leave the name to its declaration, and an inlined copy to the original.
    #[cold]
    fn function_name(&self, position: u32) -> Option<Name<'a>> {
        let mut offset = u64::from(position) + self.header_size;
        for _ in 0..3 {
            let entry = self.unit.header.entry(&self.unit.abbreviations, UnitOffset(offset as usize)).ok()?;
            let naming = [DW_AT_name, DW_AT_specification, DW_AT_abstract_origin];
            match self.unit.value(naming.into_iter().find_map(|name| entry.attr_value_raw(name))?).ok()? {
                Value::Name(name) => return Some(name),
                Value::Local(origin) => offset = origin,
                _ => break,
            }
        }
        None
    }

    #[inline(always)]
    fn node(&mut self, kind: Kind, position: usize) -> TypeId {
        let target = self.reference(Slot::Type);
        let is_scoped = match kind {
            Kind::Variable(Storage::None) => {
                self.frame().parent != Parent::Subprogram || self.cursor.has(Slot::File)
            }
            _ => self.cursor.has(Slot::Name) || matches!(kind, Kind::Record(_) | Kind::Namespace),
        };
        let scope = match kind {
            _ if is_scoped => self.scope(),
            // Nothing needs the name of its function.
            Kind::Variable(_) => TypeId::UNKNOWN,
            _ => TypeId::VOID,
        };
        let entry = &self.cursor;
        let node = Node {
            kind,
            name: entry.name(),
            target,
            scope,
            size: self.size(),
            align: entry.small(Slot::Alignment),
            members: 0..0,
            file: entry.small(Slot::File),
            line: entry.small(Slot::Line),
            dialect: self.dialect,
            is_reversed: false,
        };
        let id = self.scanned.graph.add(node);
        self.scanned.index.insert(position, id);
        id
    }

    /// Has `id` stand for the entry in `slot`, if there is one.
    #[inline]
    fn forward(&mut self, id: TypeId, slot: Slot) -> bool {
        let is_there = self.cursor.has(slot);
        if is_there {
            self.scanned.graph[id].target = self.reference(slot);
        }
        is_there
    }

    /// A declaration may only point to the type unit that has the definition.
    #[inline]
    fn follow_signature(&mut self, id: TypeId) {
        if self.forward(id, Slot::Signature) {
            let node = &mut self.scanned.graph[id];
            (node.kind, node.size) = (Kind::Same, None);
        }
    }

    #[allow(non_upper_case_globals)]
    fn encoding(&self) -> Encoding {
        let format = |parts: u64| {
            let long_double = self.unit.long_double(self.context.machine.long_double);
            float_format(self.cursor.name(), self.size()? / parts, long_double)
        };
        match DwAte(self.cursor.small(Slot::Encoding) as u8) {
            DW_ATE_signed | DW_ATE_signed_char => Encoding::Signed,
            DW_ATE_unsigned | DW_ATE_unsigned_char | DW_ATE_UTF => Encoding::Unsigned,
            DW_ATE_boolean => Encoding::Bool,
            DW_ATE_float => Encoding::Float(format(1)),
            DW_ATE_decimal_float => Encoding::Float(Some(FloatFormat::Decimal)),
            DW_ATE_complex_float => Encoding::Complex(format(2)),
            _ => Encoding::Other,
        }
    }

    #[inline]
    fn ty(&mut self, tag: DwTag, position: usize) -> (Option<Parent>, TypeId) {
        let entry = &self.cursor;
        let kind = match kind_of(tag).unwrap_or_default() {
            Kind::Scalar(Encoding::Other) => Kind::Scalar(self.encoding()),
            Kind::Array(length) if entry.flag(Slot::Vector) => Kind::Vector(length),
            // Microsoft's depend on how the class inherits.
            Kind::MemberPointer { .. } if !self.context.machine.is_microsoft() => {
                Kind::MemberPointer { word: self.word() }
            }
            kind => kind,
        };
        let (id, word) = (self.node(kind, position), self.word().into());
        if self.cursor.has(Slot::Endianity) {
            let other = if self.unit.entries.endian().is_big_endian() { DW_END_little } else { DW_END_big };
            self.scanned.graph[id].is_reversed = self.cursor.small(Slot::Endianity) == other.0.into();
        }
        match kind {
            Kind::Array(_) | Kind::Vector(_) => {
                self.dimensions = Dimensions { innermost: None, stride: self.stride() };
                return (Some(Parent::Array), id);
            }
            Kind::Function { .. } => {
                // A value of a procedural type is the procedure's address.
                if self.is_pascal() {
                    self.scanned.graph[id].size.get_or_insert(word);
                }
                return (Some(Parent::FunctionType), id);
            }
            Kind::Enum => {
                self.scanned.graph[id].file = position as u32;
                self.follow_signature(id);
            }
            Kind::MemberPointer { .. } => self.scanned.graph[id].scope = self.reference(Slot::Origin),
            Kind::Pointer(_) => drop(self.scanned.graph[id].size.get_or_insert(word)),
            Kind::Scalar(_) if tag == DW_TAG_unspecified_type => {
                let node = &mut self.scanned.graph[id];
                node.size = node.size.or((node.name.bytes() == b"decltype(nullptr)").then_some(word));
            }
            _ => {}
        }
        (None, id)
    }

    #[inline]
    fn record(&mut self, tag: DwTag, has_children: bool, position: usize) -> (Option<Parent>, TypeId) {
        let entry = &self.cursor;
        let kind = if tag == DW_TAG_union_type { RecordKind::Union } else { RecordKind::Struct };
        let is_declared = entry.flag(Slot::Declaration) || self.size().is_none() && !has_children;
        let parent = match tag == DW_TAG_class_type {
            _ if entry.flag(Slot::ObjectiveC) => Parent::ObjectiveCClass,
            true => Parent::Class,
            false => Parent::Struct,
        };
        let id = self.node(if is_declared { Kind::Declared(kind) } else { Kind::Record(kind) }, position);
        // Records with no name share a type unit if their members are alike, whatever their alignments.
        if self.scanned.graph[id].name.is_empty() && self.unit.is_type_unit() {
            self.scanned.graph[id].align = 0;
        }
        self.forward(id, Slot::Origin);
        self.follow_signature(id);
        (Some(parent), id)
    }

    #[inline(always)]
    fn parameter(&mut self, tag: DwTag) {
        if tag == DW_TAG_unspecified_parameters {
            let id = self.frame().id;
            self.scanned.graph[id].kind = Kind::Function { variadic: true };
        } else if !self.cursor.flag(Slot::Artificial) {
            let ty = self.reference(Slot::Type);
            self.members.push(Member { ty, ..Member::default() });
        }
    }

    #[inline]
    fn variable(&mut self, position: usize) {
        let storage = match self.cursor.get(Slot::Location) {
            Some(Value::Expression(bytes)) => self.unit.storage(bytes),
            _ => Storage::None,
        };
        let id = self.node(Kind::Variable(storage), position);
        // A definition's own type may complete its declaration's, as with `extern int table[]`.
        if self.cursor.has(Slot::Origin) {
            self.scanned.graph[id].scope = self.reference(Slot::Origin);
        }
    }

    #[inline(always)]
    fn member(&mut self, tag: DwTag, position: usize) {
        let is_plain =
            tag == DW_TAG_member && self.frame().parent == Parent::Struct && self.cursor.is_plain_member();
        match self.cursor.number(Slot::Location).filter(|_| is_plain) {
            Some(bytes) => {
                let (ty, offset) = (self.reference(Slot::Type), Offset::Bits(bytes.saturating_mul(8)));
                self.members.push(Member { name: self.cursor.name(), ty, offset, ..Member::default() });
            }
            None => self.any_member(tag, position),
        }
    }

    #[inline(never)]
    fn any_member(&mut self, tag: DwTag, position: usize) {
        if self.cursor.flag(Slot::Declaration) {
            // Before DWARF 5 this is how a static member is declared.
            let id = self.node(Kind::Variable(Storage::None), position);
            return self.scanned.graph[id].scope = self.frame().id;
        }
        let ty = self.reference(Slot::Type);
        let entry = &self.cursor;
        let (name, width) = (entry.name(), entry.small(Slot::BitSize));
        let role = match self.frame().parent {
            _ if tag == DW_TAG_inheritance && entry.flag(Slot::Virtuality) => Some(Role::VirtualBase),
            _ if tag == DW_TAG_inheritance => Some(Role::Base),
            Parent::VariantPart => Some(Role::Discriminant),
            Parent::Variant if self.unit.language == Some(DW_LANG_Rust) => Some(Role::Variant),
            _ if entry.flag(Slot::Artificial) && name.0.starts_with(b"_vptr") => Some(Role::Vptr),
            _ => None,
        };
        let is_class = self.frame().parent == Parent::Class;
        let is_private =
            entry.number(Slot::Accessibility).map_or(is_class, |access| access != DW_ACCESS_public.0.into());
        let offset = match (role, self.frame().parent) {
            (Some(Role::VirtualBase), _) => Offset::AtRunTime,
            (None, Parent::ObjectiveCClass) => self.ivar_offset(name),
            _ => self.offset(0),
        };
        match role {
            Some(Role::Vptr) => return self.vptr(offset),
            // In the Itanium ABI a class with a virtual base starts with a vptr, which a base may bring.
            Some(Role::VirtualBase) if !self.context.machine.is_microsoft() => self.vptr(Offset::Bits(0)),
            _ if width == 0 && entry.has(Slot::BitSize) => return,
            _ => {}
        }
        self.members.push(Member {
            name,
            ty,
            offset,
            width,
            align: self.cursor.small(Slot::Alignment),
            role,
            is_private,
        });
    }

    /// Compilers differ on whether it comes before a virtual base, and on its name and type.
    #[cold]
    fn vptr(&mut self, offset: Offset) {
        let is_there = |member: &Member| member.role == Some(Role::Vptr) && member.offset == offset;
        if !self.members[self.frame().first_member as usize..].iter().any(is_there) {
            let (word, graph) = (self.word().into(), &mut self.scanned.graph);
            let ty = graph.add_pointer(TypeId::VOID, word);
            self.members.insert(
                self.frame().first_member as usize,
                Member { ty, offset, role: Some(Role::Vptr), ..Member::default() },
            );
        }
    }

    /// A modern runtime places an Objective-C class's members when the program starts. Each is then recorded as if
    /// in the first byte, and a variable of the runtime's has its true byte.
    #[cold]
    fn ivar_offset(&self, name: Name) -> Offset {
        let recorded = self.offset(0);
        if self.members.len() == self.frame().first_member as usize || !matches!(recorded, Offset::Bits(..8))
        {
            return recorded;
        }
        let class = self.scanned.graph[self.frame().id].name;
        (self.context.ivar)(&[class.bytes(), b".", name.bytes()].concat())
            .map_or(Offset::AtRunTime, |byte| self.offset(byte))
    }

    /// A member's offset, counted from byte `base`.
    #[inline]
    fn offset(&self, base: u64) -> Offset {
        let entry = &self.cursor;
        let bytes = match entry.get(Slot::Location) {
            None => Some(0),
            Some(Value::Number(bytes)) => Some(bytes),
            Some(Value::Expression(expression)) => self.unit.member_offset(expression),
            Some(_) => None,
        };
        let Some(bytes) = bytes else { return Offset::AtRunTime };
        // Up to DWARF 4, from the top bit of a storage unit to the top bit of the field. It is negative if the
        // field sticks out of the unit.
        let Some(from_top) = entry.number(Slot::BitOffset) else {
            let start = bytes.saturating_add(base).saturating_mul(8);
            return Offset::Bits(start.saturating_add(entry.number(Slot::DataBitOffset).unwrap_or(0)));
        };
        // GCC may start the unit before the record, and in a union it then leaves out by how much.
        let is_in_union = self.scanned.graph[self.frame().id].kind == Kind::Record(RecordKind::Union);
        if is_in_union && !entry.has(Slot::Location) {
            return Offset::Bits(0);
        }
        let start = bytes.wrapping_add(base).wrapping_mul(8);
        if self.unit.entries.endian().is_big_endian() {
            return Offset::Bits(start.wrapping_add(from_top));
        }
        let bits = start.wrapping_sub(from_top).wrapping_sub(entry.small(Slot::BitSize).into());
        match entry.number(Slot::ByteSize) {
            Some(unit_size) => Offset::Bits(bits.wrapping_add(unit_size.wrapping_mul(8))),
            None => Offset::BitsPastType(bits as i64),
        }
    }

    /// One subrange of an array. Each after the first makes an array inside the last.
    fn dimension(&mut self) {
        let array = self.frame().id;
        let (length, own_stride, graph) = (self.length(), self.stride(), &mut self.scanned.graph);
        let id = self.dimensions.innermost.map_or(array, |last| {
            let inner = graph.add(Node { target: graph[last].target, ..Node::default() });
            graph[last].target = inner;
            inner
        });
        let node = &mut graph[id];
        node.kind =
            if matches!(node.kind, Kind::Vector(_)) { Kind::Vector(length) } else { Kind::Array(length) };
        take_size_from(node, own_stride);
        self.dimensions.innermost = Some(id);
    }

    fn length(&self) -> Length {
        let entry = &self.cursor;
        let default_lower = self.unit.language.and_then(DwLang::default_lower_bound).unwrap_or(0) as u64;
        let lower = entry.get(Slot::LowerBound).unwrap_or(Value::Number(default_lower));
        match (entry.get(Slot::Count), lower, entry.get(Slot::UpperBound)) {
            (None, _, None) | (Some(Value::Number(u64::MAX)), ..) => Length::Open,
            (Some(Value::Number(count)), ..) => Length::Count(count),
            (None, Value::Number(lower), Some(Value::Number(upper))) => {
                // GCC gives an empty array an upper bound of -1, as an unsigned number of the target's width.
                let unused_bits = 64 - 8 * u32::from(self.word().clamp(1, 8));
                Length::Count(upper.wrapping_sub(lower).wrapping_add(1) << unused_bits >> unused_bits)
            }
            _ => Length::Unknown,
        }
    }
}

/// Where elements do not simply follow one another, `stride` is the bits from each to the next.
fn take_size_from(array: &mut Node, stride: Option<u64>) {
    if let (None, Kind::Array(Length::Count(count)), Some(stride)) = (array.size, array.kind, stride) {
        array.size = count.checked_mul(stride).map(|bits| bits.div_ceil(8));
    }
}
