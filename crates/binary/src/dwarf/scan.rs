//! Reads one unit's entries into a graph, in one pass.

use gimli::constants::*;
use gimli::{Endianity, Reader, UnitOffset};
use padmap_model::{RecordKind, Role};

use super::entry::{Action, Cursor, Foreign, Plan, Slot, Value};
use super::index::Index;
use super::unit::Unit;
use crate::catalog::Wish;
use crate::graph::{
    Dialect, Encoding, Graph, Kind, Length, Member, Name, Node, Offset, Qualifier, Sigil, Storage, TypeId,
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

/// An entry whose children are being read.
#[derive(Clone, Copy)]
enum Parent {
    Unit,
    Namespace,
    Record {
        is_class: bool,
        is_objective_c: bool,
    },
    /// Its members are the discriminant, and those of its variants belong to the record.
    VariantPart,
    Variant,
    /// `last` is the innermost dimension so far.
    Array {
        last: Option<TypeId>,
        stride: Option<u64>,
    },
    FunctionType,
    /// It gets a node only if something inside it needs a scope.
    Subprogram {
        position: usize,
    },
}

#[derive(Clone, Copy)]
struct Frame {
    parent: Parent,
    id: TypeId,
    first_member: usize,
    /// How many entries of no interest are open inside it.
    nested: usize,
}

struct Scanner<'u, 'a> {
    unit: &'u Unit<'u, 'a>,
    context: Context<'u>,
    cursor: Cursor<'u, 'a>,
    scanned: Scanned<'a>,
    dialect: Dialect,
    header_size: u64,
    frame: Frame,
    outer: Vec<Frame>,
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
        frame: Frame { parent: Parent::Unit, id: TypeId::VOID, first_member: 0, nested: 0 },
        outer: Vec::new(),
        members: Vec::new(),
    };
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

#[allow(non_upper_case_globals)]
fn encoding(number: u32) -> Encoding {
    match DwAte(number as u8) {
        DW_ATE_signed | DW_ATE_signed_char => Encoding::Signed,
        DW_ATE_unsigned | DW_ATE_unsigned_char | DW_ATE_UTF => Encoding::Unsigned,
        DW_ATE_boolean => Encoding::Bool,
        DW_ATE_float => Encoding::Float,
        _ => Encoding::Other,
    }
}

impl<'a> Scanner<'_, 'a> {
    fn entries(&mut self) -> Result<(), Error> {
        while !self.cursor.is_done() {
            let position = self.cursor.position();
            let Some(plan) = self.cursor.next()? else {
                self.close();
                continue;
            };
            let is_child = self.frame.nested == 0;
            let opened = match (plan.action, self.frame.parent) {
                (Action::Parameter, Parent::FunctionType) if is_child => self.parameter(plan)?,
                (Action::Skip | Action::Parameter, _) => self.cursor.skip(plan).map(|()| None)?,
                (Action::Subprogram, _) => {
                    self.cursor.skip(plan)?;
                    Some((Parent::Subprogram { position }, TypeId::VOID))
                }
                _ => {
                    self.cursor.read(plan)?;
                    self.entry(plan, position)
                }
            };
            match opened {
                _ if !plan.has_children => {}
                None => self.frame.nested += 1,
                Some((parent, id)) => {
                    let frame = Frame { parent, id, first_member: self.members.len(), nested: 0 };
                    self.outer.push(std::mem::replace(&mut self.frame, frame));
                }
            }
        }
        // A record whose list of children never ends would look as if it had none.
        if self.outer.is_empty() {
            Ok(())
        } else {
            Err(Error::Damaged("a DWARF unit ends inside an entry".into()))
        }
    }

    #[inline]
    fn close(&mut self) {
        if self.frame.nested > 0 {
            self.frame.nested -= 1;
            return;
        }
        let (Frame { parent, id, first_member, .. }, graph) = (self.frame, &mut self.scanned.graph);
        match parent {
            Parent::Record { .. } | Parent::FunctionType => {
                graph[id].members = graph.add_members(self.members.drain(first_member..));
            }
            Parent::Array { last: Some(last), stride } => take_size_from(&mut graph[last], stride),
            _ => {}
        }
        self.frame = self.outer.pop().unwrap_or(self.frame);
    }

    /// Returns what the entry is to its children, if they matter.
    #[inline]
    fn entry(&mut self, plan: Plan, position: usize) -> Option<(Parent, TypeId)> {
        match (plan.action, self.frame.parent) {
            (Action::Member, Parent::Record { .. } | Parent::VariantPart | Parent::Variant) => {
                self.member(plan, position)
            }
            (Action::Type, _) => return self.ty(plan, position),
            (Action::Record, _) => return Some(self.record(plan, position)),
            (Action::Variable, _) => self.variable(position),
            (Action::Subrange, Parent::Array { last, stride }) => self.dimension(last, stride),
            (Action::Subrange, _) => {
                let has_size = self.size().is_some();
                self.node(if has_size { Kind::Scalar(Encoding::Other) } else { Kind::Typedef }, position);
            }
            (Action::Namespace, _) => return Some((Parent::Namespace, self.node(Kind::Namespace, position))),
            (Action::Variant, Parent::Record { .. } | Parent::Variant) => {
                let record = &mut self.scanned.graph[self.frame.id];
                if self.unit.language == Some(DW_LANG_Rust) && matches!(record.kind, Kind::Record(_)) {
                    record.kind = Kind::Record(RecordKind::Union);
                }
                return Some((Parent::VariantPart, self.frame.id));
            }
            (Action::Variant, Parent::VariantPart) => return Some((Parent::Variant, self.frame.id)),
            (Action::TemplateParameter, Parent::Record { .. }) => {
                // Under `-gsimple-template-names` a name does not say which instance is meant.
                let record = &mut self.scanned.graph[self.frame.id];
                if matches!(record.kind, Kind::Declared(_)) && !record.name.bytes().contains(&b'<') {
                    record.kind = Kind::Unknown;
                }
            }
            (Action::Import, _) => drop(self.reference(Slot::Origin)),
            _ => {}
        }
        None
    }

    #[inline]
    fn reference(&mut self, slot: Slot) -> TypeId {
        match self.cursor.entry.get(slot) {
            None => TypeId::VOID,
            Some(Value::Local(offset)) => {
                TypeId(POSITION | offset.wrapping_sub(self.header_size).min(u32::MAX.into()) as u32)
            }
            Some(Value::Foreign(foreign)) => {
                let id = self.scanned.graph.add(Node {
                    kind: Kind::Same,
                    target: TypeId::UNKNOWN,
                    ..Node::default()
                });
                self.scanned.foreign.push((id, foreign));
                id
            }
            Some(_) => TypeId::UNKNOWN,
        }
    }

    #[inline]
    fn size(&self) -> Option<u64> {
        let entry = &self.cursor.entry;
        entry.number(Slot::ByteSize).or_else(|| Some(entry.number(Slot::BitSize)?.div_ceil(8)))
    }

    /// In bits.
    fn stride(&self) -> Option<u64> {
        let entry = &self.cursor.entry;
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
        if let (Parent::Subprogram { position }, TypeId::VOID) = (self.frame.parent, self.frame.id) {
            let name = self.function_name(position).unwrap_or_default();
            self.frame.id = self.scanned.graph.add(Node { kind: Kind::Subprogram, name, ..Node::default() });
        }
        self.frame.id
    }

    /// A definition may leave the name to its declaration, and an inlined copy to the original.
    #[cold]
    fn function_name(&self, position: usize) -> Option<Name<'a>> {
        let mut offset = position as u64 + self.header_size;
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

    #[inline]
    fn node(&mut self, kind: Kind, position: usize) -> TypeId {
        let target = self.reference(Slot::Type);
        let is_scoped = match kind {
            Kind::Variable(Storage::None) => self.cursor.entry.get(Slot::File).is_some(),
            _ => {
                self.cursor.entry.get(Slot::Name).is_some()
                    || matches!(kind, Kind::Record(_) | Kind::Namespace)
            }
        };
        let scope = if is_scoped { self.scope() } else { TypeId::VOID };
        let entry = &self.cursor.entry;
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
        };
        let id = self.scanned.graph.add(node);
        self.scanned.index.insert(position, id);
        id
    }

    /// Has `id` stand for the entry in `slot`, if there is one.
    #[inline]
    fn forward(&mut self, id: TypeId, slot: Slot) -> bool {
        let is_there = self.cursor.entry.get(slot).is_some();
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

    #[inline]
    fn ty(&mut self, plan: Plan, position: usize) -> Option<(Parent, TypeId)> {
        let entry = &self.cursor.entry;
        let kind = match kind_of(plan.tag)? {
            Kind::Scalar(Encoding::Other) => Kind::Scalar(encoding(entry.small(Slot::Encoding))),
            Kind::Array(length) if entry.flag(Slot::Vector) => Kind::Vector(length),
            // Microsoft's depend on how the class inherits.
            Kind::MemberPointer { .. } if !self.context.machine.is_microsoft() => {
                Kind::MemberPointer { word: self.word() }
            }
            kind => kind,
        };
        let (id, word) = (self.node(kind, position), self.word().into());
        match kind {
            Kind::Array(_) | Kind::Vector(_) => {
                return Some((Parent::Array { last: None, stride: self.stride() }, id));
            }
            Kind::Function { .. } => {
                // A value of a procedural type is the procedure's address.
                if self.is_pascal() {
                    self.scanned.graph[id].size.get_or_insert(word);
                }
                return Some((Parent::FunctionType, id));
            }
            Kind::Enum => self.follow_signature(id),
            Kind::MemberPointer { .. } => self.scanned.graph[id].scope = self.reference(Slot::Origin),
            Kind::Pointer(_) => drop(self.scanned.graph[id].size.get_or_insert(word)),
            Kind::Scalar(_) if plan.tag == DW_TAG_unspecified_type => {
                let node = &mut self.scanned.graph[id];
                node.size = node.size.or((node.name.bytes() == b"decltype(nullptr)").then_some(word));
            }
            _ => {}
        }
        None
    }

    fn record(&mut self, plan: Plan, position: usize) -> (Parent, TypeId) {
        let entry = &self.cursor.entry;
        let kind = if plan.tag == DW_TAG_union_type { RecordKind::Union } else { RecordKind::Struct };
        let is_declared = entry.flag(Slot::Declaration) || self.size().is_none() && !plan.has_children;
        let parent = Parent::Record {
            is_class: plan.tag == DW_TAG_class_type,
            is_objective_c: entry.flag(Slot::ObjectiveC),
        };
        let id = self.node(if is_declared { Kind::Declared(kind) } else { Kind::Record(kind) }, position);
        self.forward(id, Slot::Origin);
        self.follow_signature(id);
        (parent, id)
    }

    #[inline]
    fn parameter(&mut self, plan: Plan) -> Result<Option<(Parent, TypeId)>, Error> {
        self.cursor.read(plan)?;
        if plan.tag == DW_TAG_unspecified_parameters {
            self.scanned.graph[self.frame.id].kind = Kind::Function { variadic: true };
        } else if !self.cursor.entry.flag(Slot::Artificial) {
            let ty = self.reference(Slot::Type);
            self.members.push(Member { ty, ..Member::default() });
        }
        Ok(None)
    }

    #[inline]
    fn variable(&mut self, position: usize) {
        let storage = match self.cursor.entry.get(Slot::Location) {
            Some(Value::Expression(bytes)) => self.unit.storage(bytes),
            _ => Storage::None,
        };
        let id = self.node(Kind::Variable(storage), position);
        // A definition's own type may complete its declaration's, as with `extern int table[]`.
        if self.cursor.entry.get(Slot::Origin).is_some() {
            self.scanned.graph[id].scope = self.reference(Slot::Origin);
        }
    }

    #[inline]
    fn member(&mut self, plan: Plan, position: usize) {
        if self.cursor.entry.flag(Slot::Declaration) {
            // Before DWARF 5 this is how a static member is declared.
            let id = self.node(Kind::Variable(Storage::None), position);
            return self.scanned.graph[id].scope = self.frame.id;
        }
        let ty = self.reference(Slot::Type);
        let entry = &self.cursor.entry;
        let (name, width) = (entry.name(), entry.small(Slot::BitSize));
        let role = match self.frame.parent {
            _ if plan.tag == DW_TAG_inheritance && entry.flag(Slot::Virtuality) => Some(Role::VirtualBase),
            _ if plan.tag == DW_TAG_inheritance => Some(Role::Base),
            Parent::VariantPart => Some(Role::Discriminant),
            Parent::Variant if self.unit.language == Some(DW_LANG_Rust) => Some(Role::Variant),
            _ if entry.flag(Slot::Artificial) && name.0.starts_with(b"_vptr") => Some(Role::Vptr),
            _ => None,
        };
        let is_class = matches!(self.frame.parent, Parent::Record { is_class: true, .. });
        let is_private =
            entry.number(Slot::Accessibility).map_or(is_class, |access| access != DW_ACCESS_public.0.into());
        let offset = match (role, self.frame.parent) {
            (Some(Role::VirtualBase), _) => Offset::AtRunTime,
            (None, Parent::Record { is_objective_c: true, .. }) => self.ivar_offset(name),
            _ => self.offset(0),
        };
        match role {
            Some(Role::Vptr) => return self.vptr(offset),
            // In the Itanium ABI a class with a virtual base starts with a vptr, which a base may bring.
            Some(Role::VirtualBase) if !self.context.machine.is_microsoft() => self.vptr(Offset::Bits(0)),
            _ if width == 0 && entry.get(Slot::BitSize).is_some() => return,
            _ => {}
        }
        self.members.push(Member { name, ty, offset, width, role, is_private });
    }

    /// Compilers differ on whether it comes before a virtual base, and on its name and type.
    #[cold]
    fn vptr(&mut self, offset: Offset) {
        let is_there = |member: &Member| member.role == Some(Role::Vptr) && member.offset == offset;
        if !self.members[self.frame.first_member..].iter().any(is_there) {
            let (word, graph) = (self.word().into(), &mut self.scanned.graph);
            let ty = graph.add_pointer(TypeId::VOID, word);
            self.members.insert(
                self.frame.first_member,
                Member { ty, offset, role: Some(Role::Vptr), ..Member::default() },
            );
        }
    }

    /// A modern runtime places an Objective-C class's members when the program starts. Each is then recorded as if
    /// in the first byte, and a variable of the runtime's has its true byte.
    #[cold]
    fn ivar_offset(&self, name: Name) -> Offset {
        let recorded = self.offset(0);
        if self.members.len() == self.frame.first_member || !matches!(recorded, Offset::Bits(..8)) {
            return recorded;
        }
        let class = self.scanned.graph[self.frame.id].name;
        (self.context.ivar)(&[class.bytes(), b".", name.bytes()].concat())
            .map_or(Offset::AtRunTime, |byte| self.offset(byte))
    }

    /// A member's offset, counted from byte `base`.
    #[inline]
    fn offset(&self, base: u64) -> Offset {
        let entry = &self.cursor.entry;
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
        let is_in_union = self.scanned.graph[self.frame.id].kind == Kind::Record(RecordKind::Union);
        if is_in_union && entry.get(Slot::Location).is_none() {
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
    fn dimension(&mut self, last: Option<TypeId>, stride: Option<u64>) {
        let (length, own_stride, graph) = (self.length(), self.stride(), &mut self.scanned.graph);
        let id = last.map_or(self.frame.id, |last| {
            let inner = graph.add(Node { target: graph[last].target, ..Node::default() });
            graph[last].target = inner;
            inner
        });
        let node = &mut graph[id];
        node.kind =
            if matches!(node.kind, Kind::Vector(_)) { Kind::Vector(length) } else { Kind::Array(length) };
        take_size_from(node, own_stride);
        self.frame.parent = Parent::Array { last: Some(id), stride };
    }

    fn length(&self) -> Length {
        let entry = &self.cursor.entry;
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
